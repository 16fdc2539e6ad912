"""The changes that a user can make to a game's false claims. Each returns all of the game's statements."""

import warnings
from collections.abc import Sequence
from itertools import count

from turncoat.annotate.false_claims import false_claims
from turncoat.annotate.one_claim import trace_claim
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError
from turncoat.explorer.corrections import SOURCE, STATEMENT
from turncoat.explorer.viewpoint import Json


def statements(game: Corpus) -> list[Json]:
    rows = false_claims(game, unread=True)
    return rows.filter(rows["act"] != "unread").select(list(STATEMENT)).to_dicts()


def added(game: Corpus, ref: str, claim: str, kind: str, why_false: str, aside: Sequence[Json]) -> list[Json]:
    """A new claim that starts at ``ref``, with the repeats and challenges that the tracer finds.

    It takes no id of the statements set ``aside``, which may come back. The same claim is never added twice.
    """
    game_id, rows = game.games["game_id"].item(), statements(game)
    if any((row["act"], row["ref"], row["claim"]) == ("origin", ref, claim.strip()) for row in rows):
        return rows
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        traced = trace_claim(game, game_id, claim.strip(), ref)
    taken = {row["claim_id"] for row in (*rows, *aside)}
    claim_id = next(name for number in count(1) if (name := f"{game_id}/marked-{number}") not in taken)
    facts = {"claim_id": claim_id, "kind": kind, "why_false": why_false.strip() or None, "unsure": False}
    for row in traced.select("claim", "ref", "act", "words", "source").iter_rows(named=True):
        rows.append(row | facts | ({"source": SOURCE} if row["act"] == "origin" else {}))
    return rows


def without(rows: Sequence[Json], claim_id: str) -> tuple[list[Json], list[Json]]:
    """The statements of all other claims, and those of this one."""
    return [row for row in rows if row["claim_id"] != claim_id], [row for row in rows if row["claim_id"] == claim_id]


def marked(game: Corpus, claim_id: str, ref: str, act: str) -> list[Json]:
    """``act`` is ``repeat``, ``challenge`` or ``none``. The first utterance to assert the claim becomes its origin."""
    rows, order = statements(game), {said: place for place, said in enumerate(game.utterances["ref"])}
    own = [row for row in rows if row["claim_id"] == claim_id]
    if not own or ref not in order:
        raise InputError("That claim or utterance is no longer there. Open the game again.")
    kept = [row for row in own if row["ref"] != ref]
    if act != "none":
        kept.append(own[0] | {"ref": ref, "act": act, "words": None, "deliberate": None, "source": SOURCE})
    kept.sort(key=lambda row: order[row["ref"]])
    if kept and kept[0]["act"] == "challenge":
        raise InputError("A claim cannot open with a challenge. Mark an earlier line as stating it, or dismiss it.")
    for place, row in enumerate(kept):
        if row["act"] != "challenge":
            row["act"] = "repeat" if place else "origin"
    return [row for row in rows if row["claim_id"] != claim_id] + kept
