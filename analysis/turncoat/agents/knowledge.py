"""A view as a model is shown it, and as a corpus that the graphs can read."""

import json
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY
from turncoat.corpus.view import View

Facts = dict[str, Any]
# `seq` and `ref` are left out, since their gaps show when something hidden happened.
_SHOWN = {
    "utterances": {"speaker": "speaker", "text": "says"},
    "votes": {"voter": "voter", "target": "votes_on", "choice": "choice"},
    "proposals": {"proposer": "proposer", "kind": "proposes", "members": "members"},
    "events": {
        "kind": "host",
        "actor": "actor",
        "target": "about",
        "value": "value",
        "text": "text",
        "detail": "detail",
    },
}


def history(view: View) -> list[tuple[str, Facts]]:
    """Each row of play with its table's name, in the order in which the viewer learned of them."""
    rows = [(name, row) for name in schema.OBSERVABLE for row in getattr(view, name).filter(IS_PLAY).to_dicts()]
    return sorted(rows, key=lambda pair: (pair[1]["learned_seq"], pair[1]["seq"]))


def observation(view: View) -> Facts:
    """Who the viewer is, what they know of each player, and all that has reached them, phase by phase."""
    phases: list[Facts] = []
    for table, row in history(view):
        if not phases or (phases[-1]["round"], phases[-1]["phase"]) != (row["round"], row["phase"]):
            phases.append({"round": row["round"], "phase": row["phase"], "log": []})
        if row.get("detail"):
            row["detail"] = json.loads(row["detail"])
        # Words that come with a player's act, such as a night vote, are that player's and not the host's.
        keys = _SHOWN[table] | ({"text": "says"} if row.get("actor") else {})
        phases[-1]["log"].append(_filled({key: row[column] for column, key in keys.items()}))
    players = view.players.select("player", "alive", known_role="role", known_team="team").to_dicts()
    return {"you": view.player, "players": [*map(_filled, players)], "history": phases}


def as_corpus(view: View) -> Corpus:
    """One game that holds just what the viewer knows, so that no study of it can reach a secret."""
    tables = {name: getattr(view, name).drop("inherited", "learned_seq") for name in schema.OBSERVABLE}
    about = {"game_id": view.game_id, "cluster": view.game_id, "game_type": view.game_type}
    about["game_definition"] = view.game_definition
    tables["games"] = pl.DataFrame([about | {"corpus": "view", "simulated": False, "excluded": False}])
    tables["players"] = view.players.drop("alive").with_columns(game_id=pl.lit(view.game_id))
    # A view does not say who else heard a line, and a whisper counts as evidence for the one who heard it.
    tables["audiences"] = pl.concat(
        getattr(view, name).select("game_id", "seq", "learned_seq", public=True) for name in schema.OBSERVABLE
    )
    return Corpus({name: schema.conform(name, rows) for name, rows in tables.items()})


def _filled(facts: Facts) -> Facts:
    return {key: value for key, value in facts.items() if value is not None}
