"""A game in progress. The record is the only source of what a player is shown."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from turncoat.corpus.builder import NOBODY, Audience, GameBuilder, Row, to_frames
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.view import View
from turncoat.play.design import Assignment, seed_from
from turncoat.play.experiment import design_of
from turncoat.play.settings import Entrant, Experiment

Act = Literal["speak", "leaning", "vote", "kill", "protect", "investigate", "notes", "answer"]


class Turn(NamedTuple):
    """All that a player gets. ``known`` has the rows that have reached them, and ``view`` gives the same as tables."""

    player: str
    act: Act
    instruction: str
    targets: Sequence[str]
    living: Sequence[str]
    round: int
    seed: int
    known: Sequence[Row]
    view: Callable[[], View]


class Move(NamedTuple):
    """With a ``fault``, the move has no words and no target. ``raw`` is the reply as it came.

    ``dropped`` names the model's options that its server does not support.
    """

    words: str = ""
    target: str | None = None
    reasoning: str = ""
    raw: str = ""
    fault: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    dropped: Sequence[str] = ()


Player = Callable[[Turn], Move]
# Makes the player of one entrant for one game.
Hire = Callable[[Entrant, Assignment], Player]


class Table(GameBuilder):
    """A builder that also asks the players, and keeps each question and reply as a row of ``probes``."""

    def __init__(self, experiment: Experiment, assignment: Assignment) -> None:
        facts = {"game_type": experiment.arena, "cluster": assignment.cluster, "language": "en"}
        super().__init__(assignment.game_id, source=experiment.name, dead_listen=False, **facts)
        self.players: dict[str, Player] = {}
        #: The game's own columns of ``games``, and its ``meta``.
        self.columns: Row = {}
        self.about: Row = {}
        self.steps = 0
        self._heard: defaultdict[str, list[tuple[Row, Row]]] = defaultdict(list)
        self.join_experiment(experiment, assignment)

    def join_experiment(self, experiment: Experiment, assignment: Assignment) -> None:
        """A fork does this a second time, when it leaves its parent."""
        self.seed = assignment.seed
        self.columns |= {"experiment": experiment.name, "seed": assignment.seed, "tokens": 0, **assignment.arms}
        self.about |= {"design": design_of(experiment), "arms": self.about.get("arms", {}) | assignment.arms}
        scripted = any(entrant.kind == "scripted" for entrant in experiment.players)
        self.describe(corpus=experiment.name, simulated=scripted or self._game["simulated"])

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

    def ask(self, player: str, act: Act, instruction: str, targets: Sequence[str] = ()) -> Move:
        self.step()
        seed = seed_from(self.seed, self.steps)
        known = {row["seq"]: row for row, heard in self._heard[player] if "forgotten_seq" not in heard}

        def view() -> View:
            return Corpus(to_frames([self])).view(self.game_id, player, seq=self.seq + 1, remembered=True)

        living, now = [*self.living], self.place["round"]
        move = self.players[player](Turn(player, act, instruction, targets, living, now, seed, [*known.values()], view))
        self.columns["tokens"] += move.prompt_tokens + move.completion_tokens
        used = {"seed": seed, "prompt_tokens": move.prompt_tokens, "completion_tokens": move.completion_tokens}
        if move.dropped:
            dropped = self.about.setdefault("dropped_options", {})
            dropped[player] = sorted({*dropped.get(player, ()), *move.dropped})
        self.add_here(
            "probes",
            player=player,
            kind=act,
            question=instruction,
            answer=move.raw,
            parsed={"words": move.words, "target": move.target, "fault": move.fault},
            flag="unparsed" if move.fault else None,
            meta=used,
        )
        self.think(player, act, move.reasoning)
        return move

    def record(self) -> Row:
        """The finished game, as JSON can hold it."""
        self.describe(meta=self.about)
        return {"rows": dict(self.rows), "columns": self.columns}
