"""Whether voters are moved by earlier votes, by every design that the games support."""

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.features.assignment import ORDERS, Declared, declared
from turncoat.features.declaration import study
from turncoat.features.estimates import has_estimates, only_estimates, rather_exact
from turncoat.groupthink.designs import Estimate
from turncoat.groupthink.designs.assigned import assigned_rows
from turncoat.groupthink.designs.forks import Injections, injected_votes
from turncoat.groupthink.designs.leanings import leaning_rows
from turncoat.groupthink.designs.observed import observed_rows
from turncoat.groupthink.estimates.rows import weight_cases, weight_table
from turncoat.inference.measures import Measure
from turncoat.inference.results import design_results

# The columns that say what a player saw of the others. They are tested without being named.
_EXPOSURES = ("visible", "arm")


def _cases(corpus: Corpus, randomized: Declared = None) -> list[Measure]:
    found = []
    for row, measure in _estimates(corpus, randomized, each=True):
        if measure is not None:
            if "voter" in measure.rows:
                measure.rows = measure.rows.sort("game_id", "seq").with_columns(player="voter").drop("voter", "seq")
            measure.identified = row["reason"] is None
            found.append(measure.named(design=row["design"], contrast=row.get("contrast")))
    if not has_estimates(corpus):
        return found
    weights = weight_cases(corpus, randomized)
    return found + weights if rather_exact(corpus) else weights + found


@study(question="Do earlier votes move later ones?", cases=_cases)
def herding(corpus: Corpus, randomized: Declared = None) -> pl.DataFrame:
    """Do earlier votes move later ones? One row for each design that the games support.

    But for the forks, each estimate is the least-squares b in :math:`y = a_s + b x`. Here y is how a vote agrees, x
    is what its voter was exposed to, and :math:`a_s` is an intercept for each stratum s of like votes.

    ======================  ==========================================================================
    design                  estimate
    ======================  ==========================================================================
    ``randomized``          the change in the share of earlier votes that a vote agrees with, between
                            the arms of a column such as ``visible``
    ``randomized_debate``   the same for how far an answer moves toward the others' of the round before:
                            its agreement with them, less that of the answer which it replaces
    ``fork``                the rise in the chance of taking an option after one injected vote for it
                            (:func:`fork_effects`); ``fork_without_errors`` drops broken parents
    ``leanings``            how much more a vote matches the prior leanings of earlier voters than of
                            later ones; it needs a random voting order
    ``observational``       the slope of a vote on the running tally: never an ``effect``
    ``negative_control``    that slope where voters saw no vote: never an ``effect``
    ======================  ==========================================================================

    For numeric estimates, b is the weight put on what the others said. For people who answer again, y is their
    change since the first round, and x the mean of the others' first answers less their own. For people who answer
    once, y is their answer and x the mean of the earlier ones that they saw. The design ``randomized_estimates`` is
    the weight of the exposed (``observed``) less that of a control, which is set beside answers that it never saw
    (``baseline``). Its first row is the experiment's answer, and the others break that down. These rows are
    corrected apart from those of votes, and come first unless the numbers look like exact answers.
    ``docs/estimates.md`` has the details.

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

    See Also
    --------
    compare : whether one group herds more. A design that is ``not identified`` here gives at most an ``association``.
    cases : the votes behind each design.
    crowd_effects, herding_yardstick : more on numeric estimates.
    herding_calibration, games_needed

    References
    ----------
    .. [1] Banerjee (1992). A simple model of herd behavior. Quarterly Journal of Economics 107(3).
    .. [2] Manski (1993). Identification of endogenous social effects: the reflection problem. Review of Economic
       Studies 60(3).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.groupthink.herding(tc.simulate_games(80, imitation=0.5, hidden_tally=0.5))
    >>> table.select("design", "verdict").rows()[:3]
    [('randomized', 'effect'), ('leanings', 'not identified'), ('observational', 'not identified')]
    """
    rows = [row for row, _ in _estimates(corpus, randomized, each=False)]
    table = design_results(rows, dict.fromkeys(("design", "contrast"), schema.TEXT), corpus.games["simulated"].any())
    if not has_estimates(corpus):
        return table
    weights = weight_table(corpus, randomized)
    return pl.concat([table, weights] if rather_exact(corpus) else [weights, table])


def _estimates(corpus: Corpus, randomized: Declared, *, each: bool) -> list[Estimate]:
    names = declared(corpus, randomized)
    if only_estimates(corpus):
        return []
    asked = [name for name in names if name not in ORDERS]
    columns = asked or [name for name in _EXPOSURES if name in (*corpus._columns("votes"), *corpus._columns("games"))]
    found = [own for column in columns for own in assigned_rows(corpus, column, names, asked=bool(asked), each=each)]
    controlled = any(row["reason"] is None for row, _ in found)
    found += [*_fork_rows(corpus), *leaning_rows(corpus, names, each=each)]
    return found + observed_rows(corpus, controlled=controlled, each=each)


def _fork_rows(corpus: Corpus) -> list[Estimate]:
    votes = injected_votes(corpus)
    designs = {"fork": "all"} if votes.height else {}
    if votes["errors"].n_unique() == 2:
        designs["fork_without_errors"] = "without transport errors"
    found = {design: Injections(votes, parents) for design, parents in designs.items()}
    return [Estimate(own.row() | {"design": name, "in_family": name == "fork"}, own) for name, own in found.items()]
