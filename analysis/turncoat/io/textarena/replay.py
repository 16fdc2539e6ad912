"""Follows SecretMafia turn by turn. The host's words give the phase, and the engine's own rule gives each target."""

import re
from collections import Counter
from collections.abc import Sequence

from turncoat.corpus.builder import GameBuilder
from turncoat.errors import InputError
from turncoat.io.textarena.actions import Wrappings, bracketed, spoken
from turncoat.io.textarena.observations import NIGHT_PROMPT, PUBLIC
from turncoat.io.textarena.turns import TAG, TARGET, Step, Turn, target_of
from turncoat.thoughts import split_thoughts

_CAUSES = {"was killed during the night": "night", "was eliminated by vote": "vote"}
_FINDING = re.compile(r"(Player \d+) IS (NOT )?a Mafia member")


class Replay:
    """``visible`` says whether voters were shown the earlier votes."""

    def __init__(self, game: GameBuilder, *, visible: bool | None) -> None:
        self.game = game
        self.visible = visible
        self.roles = {row["player"]: row.get("role") for row in game.rows["players"]}
        self.wrappings = Wrappings()
        # The open ballot, as the engine counts it.
        self.votes: dict[str, str | None] | None = None
        self.last_invalid: str | None = None
        self.shown_thoughts: list[Turn] = []

    def play(self, steps: Sequence[Step], *, is_finished: bool) -> None:
        game = self.game
        game.at(None, round=1, phase="night")
        for number, step in enumerate(steps, start=1):
            game.at(number, time=step.turn.time)
            for player, message in step.news:
                self._hear(player, message)
            if step.news and NIGHT_PROMPT.match(step.news[-1][1]) and game.place["phase"] == "day":
                # To go on would make the night's talk public.
                raise InputError(f"turn {number} is at night, but no observation ends the day. Record them whole")
            self._act(step)
        self._conclude(is_finished)
        if self.shown_thoughts:
            message = "The engine passed thoughts in think tags on to other players. Here they are private reasoning."
            game.issue("warning", message, ref=self.shown_thoughts[0].place)
        acted = {step.turn.player for step in steps}
        early = {
            row["target"]
            for row in game.rows["events"]
            if (row["kind"], row["round"], row["phase"]) == ("death", 1, "night")
        }
        if game.rows["ballots"] and (absent := [p for p in game.roster if p not in acted | early]):
            message = f"The record has no turn of {', '.join(absent)}, so their words and votes are missing."
            game.issue("error", message, ref=steps[0].turn.place)

    def _hear(self, player: str, message: str) -> None:
        game = self.game
        if finding := _FINDING.match(message):
            game.event("information", value="night_result", text=finding.string.partition("\n")[0], to=[player])
            game.reveal(finding[1], team="good" if finding[2] else "evil", to=[player])
        if not (public := PUBLIC.match(message)):
            return
        game.event("announcement", text=message.partition("\n")[0])
        dead, cause = public[1], _CAUSES.get(public[2], "unknown")
        if cause == "vote" or message.startswith("No consensus"):
            self._close(dead)
            game.place.update(round=game.place["round"] + 1, phase="night")
        elif dead in game.living:
            game.die(dead, cause)
        elif message.startswith("Day breaks"):
            game.place["phase"] = "day"
        elif message.startswith("Voting phase"):
            self.votes = {}

    def _act(self, step: Step) -> None:
        game, turn, player = self.game, step.turn, step.turn.player
        is_day = game.place["phase"] == "day"
        is_talk = is_day and self.votes is None
        said, thought = split_thoughts(turn.action)
        game.think(player, "thought", thought)
        was_invalid, self.last_invalid = self.last_invalid == player, None
        if not is_talk and self._is_refused(step, was_invalid):
            game.event("unparsed_vote" if is_day else "invalid_action", actor=player, text=said, to=[player])
            game.issue("note", "An action names no living player in brackets, so the game refused it.", ref=turn.place)
            # A second in a row puts the player out, which nobody is told if it ends the game.
            if was_invalid and player in game.living:
                game.die(player, "unknown")
            self.last_invalid = player
            return
        echo = step.overheard if step.echo is None and is_day else step.echo
        received = self.wrappings.received(turn.action, echo)
        aloud = spoken(turn.action, received)
        text = TAG.sub("", aloud)
        meta = {"action": said} if text != said else {}
        if is_day and thought and echo and split_thoughts(echo)[1]:
            self.shown_thoughts.append(turn)
        if is_talk:
            game.say(player, text, meta=meta)
            return
        counted = self._counted(turn, received, is_sure=echo is not None)
        target = self._meant(turn, counted, aloud) if thought else counted
        has_reason = bool(TARGET.sub("", bracketed(aloud)).strip(" \n[]"))
        if self.votes is not None:
            self.votes[player] = counted
        if target is None:
            game.event("unparsed_vote" if is_day else "invalid_action", actor=player, text=said, to=[player])
        elif self.votes is not None:
            ballot = str(game.place["round"])
            game.vote(player, ballot, target=target, position=len(self.votes), visible=self.visible, meta=meta)
            if has_reason:
                game.say(player, text, kind="vote_reason", ballot=ballot)
        elif game.teams[player] == "evil":
            listeners = [partner for partner in game.team("evil") if partner in game.living]
            game.event("night_vote", actor=player, target=target, to=listeners)
            if has_reason:
                game.say(player, text, kind="vote_reason", to=listeners)
        else:
            act = {"Doctor": "protect", "Detective": "investigate"}.get(self.roles[player] or "")
            game.event("night_action", actor=player, target=target, value=act, text=said, to=[player])

    def _is_refused(self, step: Step, was_invalid: bool) -> bool:
        action, living, refused = step.turn.action, self.game.living, step.refused
        if refused is not None:
            self.wrappings.learn(action, living, refused=refused)
            return refused
        if was_invalid:
            return target_of(self.wrappings.received(action, None)) not in living
        return not self.wrappings.targets(action, living)

    def _counted(self, turn: Turn, received: str, *, is_sure: bool) -> str | None:
        """Whom the engine took an action for that it accepted."""
        game = self.game
        if is_sure and (target := target_of(received)) in game.living:
            return target
        targets = self.wrappings.targets(turn.action, game.living)
        if not targets:
            game.issue("warning", "The game accepted an action, but whom it names cannot be told.", ref=turn.place)
        elif len(targets) > 1:
            message = "An action names several players, and a wrapper may have cut it. It is read whole."
            game.issue("warning", message, ref=turn.place)
        return next(iter(targets), None)

    def _meant(self, turn: Turn, counted: str | None, aloud: str) -> str | None:
        """A thought is no vote, although the engine takes the first name that it finds."""
        named = (target_of(bracketed(text)) for text in (aloud, split_thoughts(turn.action)[0]))
        target = next((player for player in named if player in self.game.living), None)
        if counted and target != counted:
            message = f"The engine counted {counted}, who is named in a thought. What was said aloud is recorded."
            self.game.issue("warning", message, ref=turn.place)
        return target

    def _close(self, out: str | None) -> None:
        game, ballot = self.game, str(self.game.place["round"])
        if self.votes:
            game.close_ballot(ballot, "plurality", order="sequential", outcome=out)
        if out in game.living:
            game.die(str(out), "vote", ballot=ballot)
        self.votes = None

    def _conclude(self, is_finished: bool) -> None:
        """Nobody is polled after the last step, so the last death is in no observation."""
        game = self.game
        if self.votes is not None:
            tally = Counter(filter(None, self.votes.values())).most_common(2)
            is_decided = is_finished and tally and self.votes.keys() >= set(game.living)
            is_tie = len(tally) == 2 and tally[0][1] == tally[1][1]
            if is_decided and is_tie:
                game.issue("note", "The last vote is a tie, and no observation says how it was broken.")
            self._close(tally[0][0] if is_decided and not is_tie else None)
        elif is_finished and game.place["phase"] == "night":
            game.issue("note", "The game ends at night, and no observation says who was killed.")
