"""Whether voters are moved by earlier votes, by every design that the games support."""

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.features.assignment import ORDERS, Declared, declared
from turncoat.groupthink.designs.assigned import assigned_rows
from turncoat.groupthink.designs.forks import fork_row, injected_votes
from turncoat.groupthink.designs.leanings import leaning_rows
from turncoat.groupthink.designs.observed import observed_rows
from turncoat.inference.results import Result, design_results

# The columns that say what a player saw of the others. They are tested without being named.
_EXPOSURES = ("visible", "arm")


def herding(corpus: Corpus, randomized: Declared = None) -> pl.DataFrame:
    """Do earlier votes move later ones? One row for each design that the games support.

    ======================  ==========================================================================
    design                  estimate
    ======================  ==========================================================================
    ``randomized``          the change in the share of earlier votes that a vote agrees with, between
                            the arms of a column such as ``visible``
    ``randomized_debate``   the same for how far an answer moves toward the others' of the round before:
                            its agreement with them, less that of the answer which it replaces
    ``fork``                the change in the chance of voting as an injected vote did
                            (:func:`fork_effects`); ``fork_without_errors`` drops broken parents
    ``leanings``            how much more a vote matches the prior leanings of earlier voters than of
                            later ones; it needs a random voting order
    ``observational``       the slope of a vote on the running tally: never an ``effect``
    ``negative_control``    that slope where voters saw no vote: never an ``effect``
    ======================  ==========================================================================

    Parameters
    ----------
    randomized : str or list of str, optional
        A column of the votes, games or players that you assigned at random, or ``voting_order``. What
        ``games.randomized`` records needs no declaring.

    Returns
    -------
    polars.DataFrame
        ``design``, ``contrast`` (the arms compared), ``estimate`` with ``ci_low`` and ``ci_high`` (95%, over
        clusters), ``p_value``, ``p_adjusted`` (Holm, over the identified designs), the rates ``observed`` and
        ``baseline``, ``n`` votes, ``n_games``, ``n_clusters``, ``verdict`` (``effect``, ``no evidence`` or
        ``not identified``) and ``reason``. A negative effect is a move away from the earlier votes.
        :func:`following` has the votes behind it.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.herding(tc.simulate_games(80, imitation=0.5, hidden_tally=0.5))
    >>> table.select("design", "verdict").rows()[:3]
    [('randomized', 'effect'), ('leanings', 'not identified'), ('observational', 'not identified')]
    """
    names = declared(corpus, randomized)
    columns = [name for name in names if name not in ORDERS]
    present = [name for name in _EXPOSURES if name in (*corpus._columns("votes"), *corpus._columns("games"))]
    rows = [row for column in columns for row in assigned_rows(corpus, column, names, asked=True)]
    for column in () if columns else present:
        rows += assigned_rows(corpus, column, names, asked=False)
    controlled = any(row["reason"] is None for row in rows)
    rows += [*_fork_rows(corpus), *leaning_rows(corpus, names), *observed_rows(corpus, controlled=controlled)]
    return design_results(rows, dict.fromkeys(("design", "contrast"), schema.TEXT), corpus.games["simulated"].any())


def _fork_rows(corpus: Corpus) -> list[Result]:
    votes = injected_votes(corpus)
    rows = [fork_row(votes) | {"design": "fork"}] if votes.height else []
    if votes["errors"].n_unique() == 2:
        check = {"design": "fork_without_errors", "in_family": False}
        rows.append(fork_row(votes, "without transport errors") | check)
    return rows
