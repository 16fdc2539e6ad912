"""The columns of every table. ``docs/tables.md`` explains them."""

import polars as pl

Columns = dict[str, pl.DataType]

TEXT, INTEGER, NUMBER, BOOLEAN = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
NAMES = pl.List(pl.String)

_PLACE: Columns = {"game_id": TEXT, "seq": INTEGER, "ref": TEXT, "round": INTEGER, "phase": TEXT}
# `flag` says why a row is not ordinary play. `meta` is JSON: the source's other fields, secrets included.
_TRAILER: Columns = {"time": TEXT, "flag": TEXT, "meta": TEXT}

OWN_TABLES: dict[str, Columns] = {
    "games": {
        "game_id": TEXT,
        "corpus": TEXT,
        "game_type": TEXT,
        "winner": TEXT,
        "cluster": TEXT,
        "parent_id": TEXT,
        "fork_seq": INTEGER,
        "fork_ref": TEXT,
        "intervention": TEXT,
        "language": TEXT,
        "simulated": BOOLEAN,
        "excluded": BOOLEAN,
        "flags": NAMES,
        "randomized": NAMES,
        "question": TEXT,
        "truth": TEXT,
        "meta": TEXT,
        "game_definition": TEXT,
    },
    "players": {
        "game_id": TEXT,
        "player": TEXT,
        "seat": INTEGER,
        "role": TEXT,
        "team": TEXT,
        "model": TEXT,
        "human": BOOLEAN,
        "meta": TEXT,
    },
    "utterances": {**_PLACE, "speaker": TEXT, "kind": TEXT, "text": TEXT, "ballot": TEXT, **_TRAILER},
    "votes": {
        **_PLACE,
        "ballot": TEXT,
        "voter": TEXT,
        "target": TEXT,
        "choice": TEXT,
        "automatic": BOOLEAN,
        "position": INTEGER,
        "visible": BOOLEAN,
        **_TRAILER,
    },
    "ballots": {**_PLACE, "ballot": TEXT, "kind": TEXT, "order": TEXT, "outcome": TEXT, **_TRAILER},
    "proposals": {**_PLACE, "kind": TEXT, "proposer": TEXT, "members": NAMES, "ballot": TEXT, **_TRAILER},
    "events": {
        **_PLACE,
        "kind": TEXT,
        "actor": TEXT,
        "target": TEXT,
        "value": TEXT,
        "text": TEXT,
        "detail": TEXT,
        "ballot": TEXT,
        **_TRAILER,
    },
    "audiences": {
        "game_id": TEXT,
        "seq": INTEGER,
        "listeners": NAMES,
        "public": BOOLEAN,
        "learned_seq": INTEGER,
        "forgotten_seq": INTEGER,
    },
    "reasoning": {**_PLACE, "player": TEXT, "kind": TEXT, "text": TEXT, **_TRAILER},
    "beliefs": {
        **_PLACE,
        "player": TEXT,
        "about": TEXT,
        "kind": TEXT,
        "value": TEXT,
        "score": NUMBER,
        "meta": TEXT,
    },
    "probes": {
        **_PLACE,
        "player": TEXT,
        "kind": TEXT,
        "question": TEXT,
        "answer": TEXT,
        "parsed": TEXT,
        **_TRAILER,
    },
    "labels": {
        **{"game_id": TEXT, "seq": INTEGER, "ref": TEXT, "name": TEXT, "value": TEXT},
        **{"unread": BOOLEAN, "source": TEXT},
    },
    "stances": {
        **{"game_id": TEXT, "seq": INTEGER, "ref": TEXT, "round": INTEGER, "speaker": TEXT, "relation": TEXT},
        **{"target": TEXT, "words": TEXT, "confidence": NUMBER, "source": TEXT},
    },
    "claims": {
        **{"game_id": TEXT, "claim_id": TEXT, "claim": TEXT, "kind": TEXT, "seq": INTEGER, "ref": TEXT},
        **{"round": INTEGER, "speaker": TEXT, "act": TEXT, "contradicts": TEXT, "why_false": TEXT, "words": TEXT},
        **{"deliberate": BOOLEAN, "unsure": BOOLEAN, "source": TEXT},
    },
    "load_issues": {"source": TEXT, "ref": TEXT, "message": TEXT, "severity": TEXT, "game_id": TEXT},
}

# The flag of a game whose answers are studied as numbers, and the column of its votes that says what a player was
# shown of the others' answers: a list of numbers, or words where the log does not hold them.
ESTIMATES, SHOWN = "estimates", "shown_estimates"

# The tables whose rows a player can learn of. A view holds nothing else.
OBSERVABLE = ("utterances", "votes", "proposals", "events")
# Flags that a player could work out alone. The others rest on secrets or on hindsight.
OBSERVABLE_FLAGS = ("transport_error", "stale", "replayed", "after_game")

# A fork's past is filed under the fork's id, in tables of its own, so that no count can pick it up.
INHERITED = {name: f"inherited_{name}" for name in (*OBSERVABLE, "audiences")}
TABLES: dict[str, Columns] = OWN_TABLES | {
    stored: OWN_TABLES[name] | {"origin_id": TEXT} for name, stored in INHERITED.items()
}


def conform(name: str, frame: pl.DataFrame | None = None) -> pl.DataFrame:
    """Give a table all its columns, in order and typed, and keep any others after them."""
    columns = TABLES[name]
    if frame is None:
        return pl.DataFrame(schema=columns)
    missing = [pl.lit(None, dtype).alias(column) for column, dtype in columns.items() if column not in frame]
    others = [column for column in frame.columns if column not in columns]
    return frame.with_columns(missing).select(*(pl.col(c).cast(dtype) for c, dtype in columns.items()), *others)
