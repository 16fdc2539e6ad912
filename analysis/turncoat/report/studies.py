"""Which studies some logs can support."""

import warnings
from collections.abc import Callable

import polars as pl

from turncoat.annotate.coverage import claim_gaps, stance_gaps
from turncoat.corpus.bundle import Corpus
from turncoat.debates.flips import answer_flips
from turncoat.errors import NotAnswerable
from turncoat.graphs.alignment import alignment_edges
from turncoat.graphs.answers import with_few_answers
from turncoat.graphs.sincerity import stances_against_beliefs
from turncoat.graphs.validity import alignment_tests
from turncoat.groupthink.episodes import cascade_rates
from turncoat.groupthink.herding import herding
from turncoat.groupthink.treatments import treatment_effects
from turncoat.groupthink.vote_order import support_by_place
from turncoat.hallucination.rates import claim_rates
from turncoat.roles.observer import infer_roles
from turncoat.roles.ratings import skill_ratings
from turncoat.turn_order.effects import turn_order_effects
from turncoat.turn_order.first_day import eliminations_by_slot

_MOST_GAMES, _GAMES_TRIED = 2000, 500
_STUDIES: dict[str, Callable[[Corpus], pl.DataFrame]] = {
    "alignment graphs": lambda corpus: alignment_edges(with_few_answers(corpus)),
    "graphs against chance": lambda corpus: alignment_tests(with_few_answers(corpus)),
    "stances against beliefs": stances_against_beliefs,
    "votes in the order cast": support_by_place,
    "cascades": cascade_rates,
    "herding": herding,
    "treatments": treatment_effects,
    "answer flips": answer_flips,
    "turn order": turn_order_effects,
    "first-day eliminations by slot": eliminations_by_slot,
    "false claims": claim_rates,
    "role inference": infer_roles,
    "skill ratings": skill_ratings,
}


def applicable_studies(corpus: Corpus) -> dict[str, str | None]:
    """For each study, None if it applies, or else why it does not. A large corpus is judged by its first clusters."""
    sample = next(corpus.partitions(_GAMES_TRIED), corpus) if len(corpus) > _MOST_GAMES else corpus
    reasons: dict[str, str | None] = {}
    with warnings.catch_warnings(action="ignore"):
        for name, study in _STUDIES.items():
            try:
                reasons[name] = _obstacle(study(sample))
            except NotAnswerable as reason:
                reasons[name] = str(reason)
    return reasons


def not_checked(corpus: Corpus) -> list[str]:
    """What the studies of talk leave out, though they apply."""
    return [gaps for gaps in (stance_gaps(corpus), claim_gaps(corpus)) if gaps]


def _obstacle(table: pl.DataFrame) -> str | None:
    if table.is_empty():
        return "These games hold nothing for it."
    if "reason" in table and (table["verdict"] == "not identified").all():
        estimated = table.drop_nulls("estimate")
        return f"{'Only described. ' * bool(estimated.height)}{(estimated if estimated.height else table)['reason'][0]}"
    return None
