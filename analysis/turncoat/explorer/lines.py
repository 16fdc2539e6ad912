"""A game as the lines of a transcript, in the order in which they were learned. Each line is one step."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping

from turncoat import schema
from turncoat.explorer import wording
from turncoat.explorer.history import SHOWN, History
from turncoat.explorer.viewpoint import Json, Viewpoint

_NEVER_TOLD = ("leaning", "injection", "state", "ruling")


class Transcript:
    """A vote, its spoken reason and the thoughts behind it are one line. ``steps`` gives the line of each ``seq``."""

    def __init__(self, history: History, viewpoint: Viewpoint, learned: Mapping[int, int]) -> None:
        self.lines: list[Json] = []
        self.steps: dict[int, int] = {}
        self._history, self._sees_all = history, viewpoint.sees_all
        known = [*_in_order(history, viewpoint, learned)]
        self.votes = [row for _, row in known if row["table"] == "votes"]
        # That a proposal will come to a vote is itself news from the future.
        self._held = {row["ballot"] for _, row in known if row["table"] in ("votes", "events")}
        self._cast: dict[str, dict[str, Json]] = defaultdict(dict)
        self._hidden = {row["ballot"] for row in history.rows if row["table"] == "votes" and row["seq"] not in learned}
        self._told: list[tuple[Json, Json]] = []
        for at, row in known:
            if not (self.lines and _continues(self.lines[-1], row)):
                self._begin(row)
            self._add(self.lines[-1], row, at)
            self.steps[row["seq"]] = len(self.lines) - 1
        for line, row in self._told:
            if reach := self._reach(row, line["at"]):
                line["text_reach" if row["table"] == "utterances" else "reach"] = reach
        self.moments = [line["at"] for line in self.lines]
        for seq, belief in history.beliefs if self.lines else ():
            if self._sees_all or belief["player"] == viewpoint.viewer:
                self.lines[max(0, bisect_right(self.moments, seq) - 1)].setdefault("beliefs", []).append(belief)

    def _begin(self, row: Json) -> None:
        # A row that is learned late belongs to the round in which it is learned.
        number = max(row["round"] or 0, self.lines[-1]["round"] if self.lines else 0)
        line = {"round": number, "phase": row["phase"], "who": row["who"], "ref": row["ref"]}
        self.lines.append(line | {"inherited": True} if row["inherited"] else line)

    def _add(self, line: Json, row: Json, at: int) -> None:
        if line["ref"] != row["ref"]:
            line.setdefault("refs", []).append(line["ref"])
        line["at"], line["ref"] = at, row["ref"]
        table, flag = row["table"], row["flag"]
        if flag and (self._sees_all or (table != "reasoning" and flag in schema.OBSERVABLE_FLAGS)):
            line["flag"] = flag
        if table == "reasoning" or row["kind"] in SHOWN:
            line.setdefault("thoughts" if table == "reasoning" else "shown", []).append(row["content"])
            return
        line |= row["content"]
        if row["kind"] not in _NEVER_TOLD:
            self._told.append((line, row))
        if table == "utterances":
            self._annotate(line, row["seq"])
        elif table == "votes":
            self._cast[row["ballot"]][row["who"]] = row
        elif table == "proposals" and not self._sees_all and row["ballot"] not in self._held:
            line["proposal"] = line["proposal"] | {"ballot": None}
        elif row["kind"] == "unvote":
            self._cast[row["ballot"]].pop(row["who"], None)
        elif row["kind"] == "ballot_result" and row["value"] is None:
            line["act"] = wording.of_tally(self._cast[row["ballot"]].values(), whole=row["ballot"] not in self._hidden)

    def _annotate(self, line: Json, seq: int) -> None:
        if stances := self._history.stances.get(seq):
            line["stances"] = stances
        for label in self._history.labels.get(seq, ()):
            # A log's own labels, such as Avalon-NLU's of deception, give the teams away.
            if self._sees_all or label["source"] is not None:
                line.setdefault("labels", []).append([label["name"], label["unread"]])

    def _reach(self, row: Json, at: int) -> str | None:
        """Who learned of it, unless all did at once. A player is told only that it was not said in the open."""
        audiences = self._history.audiences.get(row["seq"], [])
        made_public = next((audience["learned_seq"] for audience in audiences if audience["public"]), None)
        # A vote that goes round the table is open, though those who have voted see it only with the result.
        if made_public is not None and (made_public <= at or (row.get("visible") and _told_at_once(audiences, row))):
            return None
        if not self._sees_all:
            return "not public"
        if made_public is not None:
            return "made public later"
        names = listeners(self._history, row["seq"], but=row["who"])
        return f"only to {', '.join(names)}" if names else "told to nobody"


def listeners(history: History, seq: int, *, but: str | None) -> list[str]:
    """Those who were ever told of a row apart from the public."""
    return list({name: None for told in history.audiences.get(seq, []) for name in told["listeners"] if name != but})


def _told_at_once(audiences: list[Json], vote: Json) -> bool:
    return bool(audiences[0]["learned_seq"] == vote["seq"])


def _in_order(history: History, viewpoint: Viewpoint, learned: Mapping[int, int]) -> Iterator[tuple[int, Json]]:
    known = []
    for row in history.rows:
        if row["table"] != "reasoning":
            if row["seq"] in learned:
                known.append((learned[row["seq"]], row))
        elif viewpoint.sees_all or (viewpoint.viewer is not None and row["who"] == viewpoint.viewer):
            known.append((row["seq"], row))
    state = None
    for at, row in sorted(known, key=lambda pair: (pair[0], pair[1]["seq"])):
        if row["kind"] == "state" and row["table"] == "events":
            if row["detail"] == state:
                continue
            state = row["detail"]
        yield at, row


def _continues(line: Json, row: Json) -> bool:
    if line.get("inherited", False) != row["inherited"] or (row["round"] or 0) > line["round"]:
        return False
    if "shown" in line or row["kind"] in SHOWN:
        return "shown" in line and row["kind"] in SHOWN
    if row["who"] is None or row["who"] != line["who"]:
        return False
    if row["table"] == "reasoning":
        return bool(row["ref"] == line["ref"])
    if "act" not in line and "text" not in line:
        return True
    return row["ref"] == line["ref"] and ("text" if row["table"] == "utterances" else "act") not in line
