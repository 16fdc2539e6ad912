"""The rows of games as plain objects, which all the views of a game share."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from turncoat import schema
from turncoat.explorer import wording
from turncoat.explorer.findings import Findings
from turncoat.explorer.viewpoint import Json
from turncoat.features.labels import FULL_NAME, message_labels

SHOWN = {"role_shown": "role", "team_shown": "team"}
_ACTORS = {
    "utterances": "speaker",
    "votes": "voter",
    "proposals": "proposer",
    "events": "actor",
    "reasoning": "player",
}


@dataclass
class History:
    """One game with its past and all its secrets. Each of its ``rows`` has the ``content`` that it gives a line."""

    facts: Json
    players: list[Json] = field(default_factory=list)
    rows: list[Json] = field(default_factory=list)
    audiences: dict[int, list[Json]] = field(default_factory=dict)
    stances: dict[int, list[Json]] = field(default_factory=dict)
    labels: dict[int, list[Json]] = field(default_factory=dict)
    beliefs: list[tuple[int, Json]] = field(default_factory=list)
    issues: list[Json] = field(default_factory=list)


def histories(findings: Findings, game_ids: Sequence[str]) -> dict[str, History]:
    whole, family = findings.whole.select(game_ids), findings.family
    games = {facts["game_id"]: History(facts) for facts in whole.games.iter_rows(named=True)}

    def of_these(rows: pl.DataFrame, *columns: str | pl.Expr) -> list[tuple[History, Json]]:
        chosen = rows.filter(pl.col("game_id").is_in(game_ids)).select("game_id", *columns).to_dicts()
        return [(games[row.pop("game_id")], row) for row in chosen]

    for game, player in of_these(whole.players.sort("seat"), "player", "role", "team", "model", "human"):
        game.players.append(player)
    motions = set(whole.proposals.drop_nulls("ballot").select("game_id", "ballot").iter_rows())
    for name, actor in _ACTORS.items():
        table = (
            findings.with_earlier(family.reasoning).drop_nulls("text") if name == "reasoning" else getattr(whole, name)
        )
        for game, row in of_these(table, *schema.TABLES[name].keys() - {"game_id", "meta", "time"}):
            if name == "votes" and row["choice"] is None and (game.facts["game_id"], row["ballot"]) in motions:
                row["choice"] = wording.NO_VOTE
            inherited = row["seq"] <= (game.facts["fork_seq"] or -1)
            row |= {"table": name, "who": row[actor], "kind": row.get("kind"), "inherited": inherited}
            game.rows.append(row | {"content": _content(row)})
    # Public rows have far the most listeners, and nothing here needs their names.
    listeners = pl.col("listeners").list.head(pl.when("public").then(0).otherwise(pl.col("listeners").list.len()))
    for game, audience in of_these(whole.audiences.sort("learned_seq"), "seq", "public", "learned_seq", listeners):
        game.audiences.setdefault(audience["seq"], []).append(audience)
    for game, stance in of_these(findings.stances, "seq", "relation", "target", "source"):
        game.stances.setdefault(stance.pop("seq"), []).append(stance)
    for game, label in of_these(findings.with_earlier(message_labels(family)), "seq", FULL_NAME, "unread", "source"):
        game.labels.setdefault(label["seq"], []).append(label)
    held: dict[tuple[str, int, str, str], list[Json]] = defaultdict(list)
    for game, belief in of_these(
        findings.with_earlier(family.beliefs), "seq", "ref", "player", "kind", "about", "value", "score"
    ):
        held[game.facts["game_id"], belief["seq"] or 0, belief["player"], belief["kind"]].append(belief)
    for (game_id, seq, holder, kind), own in held.items():
        refs = list(dict.fromkeys(belief["ref"] for belief in own))
        games[game_id].beliefs.append((seq, {"player": holder, "text": wording.of_beliefs(kind, own), "refs": refs}))
    for game, issue in of_these(whole.load_issues.filter(pl.col("severity") != "note"), "ref", "message", "severity"):
        game.issues.append(issue)
    return games


def _content(row: Json) -> Json:
    if row["table"] == "reasoning":
        return {"kind": row["kind"], "text": row["text"]}
    if row["kind"] in SHOWN:
        return {"player": row["target"], SHOWN[row["kind"]]: row["value"]}
    if row["table"] == "utterances":
        return {"text": row["text"] or "", "kind": row["kind"]}
    if row["table"] == "votes":
        return {"act": wording.of_vote(row), "vote": {name: row[name] for name in ("ballot", "target", "choice")}}
    if row["table"] == "proposals":
        party = {"members": row["members"] or []} if row["kind"] == "party" else {}
        return {"act": wording.of_proposal(row), "proposal": {"ballot": row["ballot"], **party}}
    content: Json = {"act": wording.of_event(row), "event": row["kind"]}
    if row["text"]:
        content["notice"] = row["text"]
    if row["kind"] == "death":
        content["death"] = row["target"]
    if row["kind"] == "role_change":
        content["change"] = {"player": row["target"], "role": row["value"]}
    if row["kind"] == "quest":
        detail = json.loads(row["detail"] or "{}")
        content["quest"] = {
            "result": row["value"],
            "members": detail.get("members") or [],
            "fails": detail.get("fails"),
        }
    if row["kind"] == "ballot_result" and row["value"] is not None:
        content["outcome"] = row["value"]
    if row["kind"] in ("ballot_result", "death") and row["ballot"] is not None:
        content["closes"] = row["ballot"]
    return content
