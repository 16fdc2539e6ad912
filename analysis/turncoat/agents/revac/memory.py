"""The agent's memory: a profile of each player, and the alignment graph with what can be read from it."""

from copy import deepcopy
from functools import lru_cache

import polars as pl

from turncoat.agents.knowledge import Facts, as_corpus
from turncoat.alignment.consistency import contradictions, player_profiles
from turncoat.alignment.readings import collusion, group_pressure
from turncoat.annotate.stances import readable
from turncoat.corpus.view import View
from turncoat.features.open_play import open_edges

_PROFILE = ("player", "n_utterances", "claims", "accused", "defended", "voted_against", "reversals", "consistency")


def remember(view: View) -> Facts:
    """It is worked out afresh from the view, so a resumed or forked game remembers exactly what a whole one does."""
    return deepcopy(_remembered(view))


# A benchmark shows one view to several versions, and to each of them twice: first to estimate the cost.
@lru_cache(maxsize=32)
def _remembered(view: View) -> Facts:
    game = as_corpus(view)
    graph = (
        open_edges(game)
        .group_by("actor", "target", maintain_order=True)
        .agg(
            pl.col("weight").sum().round(2),
            acts=pl.format("{} (round {})", "relation", "round").unique(maintain_order=True),
        )
    )
    if not len(readable(game)):
        return {"graph": graph.to_dicts(), "warning": "The talk could not be read, so the graph may hold only acts."}
    pressed = group_pressure(game).filter(pl.col("round") == pl.col("round").max(), pl.col("against") > 0)
    tables = {
        "profiles": player_profiles(game).select(_PROFILE).with_columns(pl.col("consistency").round(2)),
        "graph": graph,
        "mutual_defence": collusion(game).select("player", "partner", "defences", "under_suspicion"),
        "pressure": pressed.select("round", "player", "against", "supporting"),
        "contradictions": contradictions(game).select("round", "player", "kind", "about", "role"),
    }
    return {name: table.to_dicts() for name, table in tables.items()}
