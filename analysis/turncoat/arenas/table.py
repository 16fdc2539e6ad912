"""The record of a game in progress. It is the only source of what a player is shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from turncoat.arenas.player import Move, Turn
from turncoat.corpus.builder import NOBODY, Audience, GameBuilder, Row, to_frames
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.view import View
from turncoat.files import sha256

#: The act of a private question about beliefs.
BELIEF = "belief"


def seed_from(*parts: object) -> int:
    """Small enough for every model server."""
    return int(sha256(repr(parts).encode())[:8], 16) >> 1


class Table(GameBuilder):
    """A builder that also makes each player's turn, and keeps it with their move as a row of ``probes``."""

    def __init__(self, game_id: str, seed: int, **facts: Any) -> None:
        super().__init__(game_id, **facts)
        self.seed, self.steps = seed, 0
        #: The game's own columns of ``games``, and its ``meta``.
        self.columns: Row = {}
        self.about: Row = {}
        #: What each player's turns show beside their history.
        self.facts: dict[str, Row] = {}
        self._heard: defaultdict[str, list[tuple[Row, Row]]] = defaultdict(list)

    def step(self, **place: Any) -> None:
        """``ref`` counts the turns and the host's messages."""
        self.steps += 1
        self.at(self.steps, **({"flag": None} | place))

    def tell(self, row: Row, to: Audience = None) -> Row | None:
        heard = super().tell(row, to)
        for listener in heard["listeners"] if heard else ():
            self._heard[listener].append((row, heard or {}))
        return heard

    def announce(self, text: str, *, topic: str | None = None, to: Audience = None, raw: str = "") -> Row:
        self.step()
        return self.event("announcement", value=topic, text=text, to=to, meta={"raw": raw} if raw else None)

    def jot(self, kind: str, actor: str, **more: Any) -> None:
        """An event for the experimenter, which no prompt will hold."""
        self.forget([self.event(kind, actor=actor, to=NOBODY, **more)])

    def lost(self, player: str, move: Move, failure: str = "invalid_action", **more: Any) -> bool:
        """Whether the move has a fault, which then goes on record."""
        if move.fault:
            self.jot(failure, player, flag="unparsed", meta={"fault": move.fault, "raw": move.raw}, **more)
        return bool(move.fault)

    def inject(self, player: str, move: Move) -> Move:
        """The experimenter moves in a player's name. What is written until the next step is flagged."""
        self.step(flag="injected")
        self.event("injection", target=player, to=NOBODY)
        return move

    def known_to(self, player: str) -> list[Row]:
        """The rows that have reached a player and are not forgotten, in the order in which they first came."""
        return [*{row["seq"]: row for row, heard in self._heard[player] if "forgotten_seq" not in heard}.values()]

    def turn(
        self,
        player: str,
        act: str,
        instruction: str,
        options: Sequence[str] = (),
        *,
        picks: tuple[int, int] = (1, 1),
        speaks: bool = True,
    ) -> Turn:
        self.step()
        return self._turn(self.steps, player, act, instruction, options, picks, speaks)

    def belief_turn(self, player: str, instruction: str) -> Turn:
        """Whom a player suspects most. It takes no step and no ``seq``, so the game goes as it would without it."""
        others = [other for other in self.living if other != player]
        ref = f"{BELIEF}:{self.steps}:{self.roster.index(player)}"
        return self._turn(ref, player, BELIEF, instruction, others, (1, 1), speaks=False)

    def _turn(
        self,
        ref: int | str,
        player: str,
        act: str,
        instruction: str,
        options: Sequence[str],
        picks: tuple[int, int],
        speaks: bool,
    ) -> Turn:
        def view() -> View:
            return Corpus(to_frames([self])).view(self.game_id, player, seq=self.seq + 1, remembered=True)

        return Turn(
            player=player,
            act=act,
            instruction=instruction,
            options=[*options],
            picks=picks if options else (0, 0),
            speaks=speaks,
            living=[*self.living],
            round=self.place["round"],
            ref=ref,
            seed=seed_from(self.seed, ref),
            known=self.known_to(player),
            view=view,
            facts=self.facts.get(player, {}),
        )

    def keep(self, turn: Turn, move: Move) -> Move:
        """Go to the turn's place, and write down the move as it came. Nobody learns of it by that."""
        self.place["ref"] = str(turn.ref)
        if turn.player in self.teams:
            self._write_down(turn, move)
            self.think(turn.player, turn.act, move.reasoning)
        else:
            self._write_down(turn, move, reasoning=move.reasoning)
        return move

    def keep_belief(self, turn: Turn, move: Move) -> None:
        """Write the answer to a :meth:`belief_turn` where no view reaches, and leave the table at its place."""
        place, self.place = self.place, self.place | {"ref": turn.ref, "flag": None}
        self._write_down(turn, move, reasoning=move.reasoning)
        if move.target:
            self.add_here("beliefs", player=turn.player, about=move.target, kind="suspicion")
        self.place = place

    def _write_down(self, turn: Turn, move: Move, **more: str) -> None:
        tokens = {"prompt_tokens": move.prompt_tokens, "completion_tokens": move.completion_tokens}
        self.columns["tokens"] += sum(tokens.values())
        if move.dropped:
            dropped = self.about.setdefault("dropped_options", {})
            dropped[turn.player] = sorted({*dropped.get(turn.player, ()), *move.dropped})
        target = [*move.chosen] if len(move.chosen) > 1 else move.target
        action = {"action": move.action} if move.action else {}
        probe = self.add_here(
            "probes",
            kind=turn.act,
            question=turn.instruction,
            answer=move.raw,
            parsed={"words": move.words, "target": target, "fault": move.fault, **action},
            flag="unparsed" if move.fault else None,
            meta={"seed": turn.seed, **tokens, **more},
        )
        # It may be the host, whom the builder would not find in the roster.
        probe["player"] = turn.player
