"""Whom or what a voter favoured before a ballot."""

from collections import defaultdict
from collections.abc import Mapping

from turncoat.corpus.builder import NOBODY
from turncoat.io import answers
from turncoat.io.flat import cells as values
from turncoat.io.flat.ballots import Ballot
from turncoat.io.flat.setup import Setup


class Leanings:
    def __init__(
        self, setup: Setup, times: Mapping[int, tuple[int, str | None]], ballot_of: Mapping[int, Ballot]
    ) -> None:
        self.roster, self.game, self.rows, self.times = setup.roster, setup.game, setup.rows, times
        self.ballots_in: defaultdict[int, list[Ballot]] = defaultdict(list)
        for index, ballot in ballot_of.items():
            if index == ballot.rows[0]:
                self.ballots_in[times[index][0]].append(ballot)
        self.written: set[tuple[object, ...]] = set()
        self.refs = setup.refs

    def write_before(self, index: int, ballot: Ballot | None) -> None:
        """The leanings written beside a ballot's votes were measured before any of them was cast."""
        if ballot is None:
            self._leaning(index, self._ballot_ahead(index))
        elif index == ballot.rows[0]:
            for later in ballot.rows:
                self._leaning(later, ballot)

    def _ballot_ahead(self, index: int) -> Ballot | None:
        label = self.rows[index].cells.get("ballot")
        for ballot in self.ballots_in[self.times[index][0]]:
            if self.rows[ballot.rows[0]].cells.get("ballot") == label if label else ballot.rows[-1] > index:
                return ballot
        return None

    def _leaning(self, index: int, ballot: Ballot | None) -> None:
        game, (line, cells) = self.game, self.rows[index]
        target, value = None, cells.get("leaning")
        if value is None and cells.get("kind") == "leaning":
            target, value = cells.get("target"), cells.get("choice")
            if values.UNREAD in cells:
                game.issue(
                    "warning", f"The leaning {cells[values.UNREAD]!r:.40} is no player. A misspelling?", ref=line
                )
            elif target is None and value is None:
                game.issue("note", "A leaning toward nothing and nobody was left out.", ref=line)
        elif value is not None and not game.is_debate and not (ballot and ballot.yes_or_no):
            if target := self.roster.find(value):
                value = None
            elif value in values.MISSING:
                return
            elif ballot and "target" in self.rows[ballot.rows[0]].cells:
                game.issue("warning", f"The leaning {value!r:.40} is no player. A misspelling?", ref=line)
        if value in values.MISSING - {"None"}:
            value = None
        if value is not None and game.is_debate:
            value = answers.like(game.rows["games"][0].get("truth"), value)
        elif value is not None and ballot and ballot.yes_or_no and value.lower() in values.TRUTH_VALUES:
            value = "yes" if values.TRUTH_VALUES[value.lower()] else "no"
        event = {
            "kind": "leaning",
            "actor": cells.get("speaker"),
            "target": target,
            "value": value,
            "ballot": ballot and ballot.name,
        }
        # A log may repeat it on each of the player's rows.
        if (
            (target or value)
            and event["actor"] in game.teams
            and (key := (self.times[index][0], *event.values())) not in self.written
        ):
            self.written.add(key)
            game.put("events", cells["speaker"], NOBODY, event)["ref"] = self.refs[index]
