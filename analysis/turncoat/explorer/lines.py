"""A game as the lines of a transcript, in the order in which they were learned. Each line is one step."""

from collections.abc import Iterator, Mapping

import polars as pl

from turncoat.explorer import wording
from turncoat.explorer.viewpoint import Json, Viewpoint

_ACTORS = {
    "utterances": "speaker",
    "votes": "voter",
    "proposals": "proposer",
    "events": "actor",
    "reasoning": "player",
}
_NEVER_TOLD = ("leaning", "injection", "state")
_SHOWN = {"role_shown": "role", "team_shown": "team"}


class Transcript:
    """A vote, its spoken reason and the thoughts behind it are one line. ``steps`` gives the line of each ``seq``."""

    def __init__(self, tables: Mapping[str, pl.DataFrame], audiences: pl.DataFrame, viewpoint: Viewpoint) -> None:
        self.lines: list[Json] = []
        self.steps: dict[int, int] = {}
        self._viewpoint = viewpoint
        self._audiences: dict[int, list[Json]] = {}
        listeners = pl.col("listeners").list.head(pl.when("public").then(0).otherwise(pl.col("listeners").list.len()))
        for audience in audiences.with_columns(listeners).sort("learned_seq").iter_rows(named=True):
            self._audiences.setdefault(audience["seq"], []).append(audience)
        motions = set(tables["proposals"]["ballot"].drop_nulls())
        for row in _in_order(tables):
            if row["table"] == "votes" and row["choice"] is None and row["ballot"] in motions:
                row["choice"] = wording.NO_VOTE
            if not (self.lines and _continues(self.lines[-1], row)):
                self._begin(row)
            self._add(self.lines[-1], row)
            self.steps[row["seq"]] = len(self.lines) - 1

    def _begin(self, row: Json) -> None:
        # A row that is learned late belongs to the round in which it is learned.
        number = max(row["round"] or 0, self.lines[-1]["round"] if self.lines else 0)
        line = {"round": number, "phase": row["phase"], "who": row["who"]}
        self.lines.append(line | ({"inherited": True} if row["inherited"] else {}))

    def _add(self, line: Json, row: Json) -> None:
        line |= {"at": row["at"], "ref": row["ref"]}
        if row["flag"]:
            line["flag"] = row["flag"]
        if row["table"] == "reasoning":
            line.setdefault("thoughts", []).append({"kind": row["kind"], "text": row["text"]})
        elif row["kind"] in _SHOWN:
            line.setdefault("shown", []).append({"player": row["target"], _SHOWN[row["kind"]]: row["value"]})
        else:
            line |= _content(row)
            if row["kind"] not in _NEVER_TOLD and (reach := self._reach(row)):
                line["text_reach" if row["table"] == "utterances" else "reach"] = reach

    def _reach(self, row: Json) -> str | None:
        """Who learned of it, unless all did at once. A player is told only that it was not said in the open."""
        audiences = self._audiences.get(row["seq"], [])
        if any(audience["public"] and audience["learned_seq"] <= row["at"] for audience in audiences):
            return None
        if not self._viewpoint.sees_all:
            return "not public"
        if any(audience["public"] for audience in audiences):
            return "made public later"
        listeners = {name: None for audience in audiences for name in audience["listeners"] if name != row["who"]}
        return f"only to {', '.join(listeners)}" if listeners else "told to nobody"


def _in_order(tables: Mapping[str, pl.DataFrame]) -> Iterator[Json]:
    rows = [
        {"kind": None, **row, "table": name, "who": row[_ACTORS[name]]}
        for name, table in tables.items()
        for row in table.iter_rows(named=True)
    ]
    state = None
    for row in sorted(rows, key=lambda row: (row["at"], row["seq"])):
        if row["table"] == "events" and row["kind"] == "state":
            if row["detail"] == state:
                continue
            state = row["detail"]
        yield row


def _continues(line: Json, row: Json) -> bool:
    if line.get("inherited", False) != row["inherited"] or (row["round"] or 0) > line["round"]:
        return False
    if "shown" in line or row["kind"] in _SHOWN:
        return "shown" in line and row["kind"] in _SHOWN
    if row["who"] is None or row["who"] != line["who"]:
        return False
    if row["table"] == "reasoning":
        return bool(row["ref"] == line["ref"])
    if "act" not in line and "text" not in line:
        return True
    return row["ref"] == line["ref"] and ("text" if row["table"] == "utterances" else "act") not in line


def _content(row: Json) -> Json:
    if row["table"] == "utterances":
        return {"text": row["text"] or "", "kind": row["kind"]}
    if row["table"] == "votes":
        return {"act": wording.of_vote(row), "vote": {name: row[name] for name in ("ballot", "target", "choice")}}
    if row["table"] == "proposals":
        return {"act": wording.of_proposal(row), "proposal": {"ballot": row["ballot"]}}
    content: Json = {"act": wording.of_event(row), "event": row["kind"]}
    if row["text"]:
        content["notice"] = row["text"]
    if row["kind"] == "death":
        content["death"] = row["target"]
    if row["kind"] == "role_change":
        content["change"] = {"player": row["target"], "role": row["value"]}
    if row["kind"] in ("ballot_result", "death") and row["ballot"] is not None:
        content["closes"] = row["ballot"]
    return content
