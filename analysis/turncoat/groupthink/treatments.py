"""The effect of each treatment that was assigned to whole games at random."""

import json
from collections.abc import Iterator
from itertools import product
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.assignment import ORDERS, Declared, declared, is_random
from turncoat.features.declaration import study
from turncoat.groupthink.designs.assigned import CONTROL
from turncoat.groupthink.treatment_outcomes import OUTCOMES, PROBABILITIES, outcome_counts
from turncoat.inference.measures import Slope
from turncoat.inference.results import Result, design_results
from turncoat.inference.slopes import fitted_slope

_KEYS = dict.fromkeys(("experiment", "treatment", "arm", "control", "contrast", "outcome"), schema.TEXT)
_MOST_ARMS = 12
_NO_DESIGN = (
    "No condition with two arms is known to have been assigned to whole games at random. Record games with "
    "`turncoat play`, or declare the column that you assigned with randomized= or --randomized."
)


class _Effect(Slope):
    """The slope of a share on being ``treated``, from each game's ``hits`` and ``trials``."""

    sums = (*Slope.sums, "hits", "trials")

    def __init__(self, cells: pl.DataFrame) -> None:
        hits, trials, x = pl.col("hits"), pl.col("trials"), pl.col("treated").cast(pl.Float64)
        super().__init__(cells.with_columns(cases=trials, n=trials, x=x * trials, y=hits, xx=x * trials, xy=x * hits))

    def least_variance(self, one: pl.DataFrame, other: pl.DataFrame) -> float:
        return sum(_least_variance(own.with_columns(treated=pl.col("x") > 0)) for own in (one, other))

    def row(self) -> Result:
        row = fitted_slope(self.rows, least_variance=_least_variance(self.rows))
        bounds = {end: min(max(row[end], -1.0), 1.0) for end in ("ci_low", "ci_high") if row[end] is not None}
        sides = self.rows.group_by("treated").agg(share=pl.col("hits").sum() / pl.col("trials").sum()).sort("treated")
        return row | bounds | dict(zip(("baseline", "observed"), sides["share"], strict=True))


def _effects(corpus: Corpus, *, randomized: Declared = None) -> list[_Effect]:
    names = declared(corpus, randomized)
    corpus = corpus.filter(~pl.col("excluded")) if corpus.games["excluded"].any() else corpus
    designs = [*_designs(corpus, names)]
    if not designs:
        raise NotAnswerable(_NO_DESIGN)
    used = pl.concat([games["game_id"] for _, games in designs]).unique()
    corpus = corpus.select(used) if len(used) < len(corpus) else corpus
    counts, effects = outcome_counts(corpus), []
    contrasts = [(about | {"outcome": outcome}, games) for (about, games), outcome in product(designs, OUTCOMES)]
    primary = [*_primary(corpus)]
    named = [about for about, _ in primary]
    for about, games in (*primary, *(own for own in contrasts if own[0] not in named)):
        outcome = about["outcome"]
        cells = counts.filter(outcome=outcome).join(games, on="game_id").sort("game_id")
        if cells["treated"].n_unique() == 2 and (outcome != "unparsed" or cells["hits"].sum()):
            effects.append(_Effect(cells.with_columns(primary=about in named)).named(**about))
    if not effects:
        reason = "The arms have no outcome in common: that takes votes, answers or winners in both."
        raise NotAnswerable(reason if needs.exact_answers.holds(corpus) else needs.exact_answers.reason)
    return effects


@study(
    question="What did each randomised treatment change?", title="treatments", plot="treatment_effects", cases=_effects
)
def treatment_effects(corpus: Corpus, *, randomized: Declared = None) -> pl.DataFrame:
    """Each arm of each treatment against its control, on every outcome that the games can show.

    An estimate is :math:`k_1 / n_1 - k_0 / n_0`, for k hits in n trials over the games of the arm (1) and of the
    control (0), whatever their other treatments. Its 95% interval is a jackknife over clusters, so games that share
    notes, a question or a parent count once. Games are compared only within their ``experiment``, and the cases are
    whole games. ``docs/experiment-files.md`` defines the outcomes.

    Parameters
    ----------
    randomized : str or list of str, optional
        Columns that you assigned at random, with one value in each game. What ``games.randomized`` records needs
        no declaring. The control is the recorded one, or else an arm such as false, ``none`` or ``control``.

    Returns
    -------
    polars.DataFrame
        ``experiment``, ``treatment``, ``arm``, ``control``, both in words as ``contrast``, and ``outcome``; its
        share in the arm (``observed``) and in the control (``baseline``); their difference ``estimate`` with
        ``ci_low`` and ``ci_high``; ``p_value`` and ``p_adjusted`` (Holm, over all rows), on which the ``verdict``
        rests; ``n`` trials, ``n_games``, ``n_clusters`` and ``reason``. A contrast that the experiment's file named
        beforehand comes first, is marked ``primary``, and is not corrected.

    Raises
    ------
    NotAnswerable
        If nothing was assigned at random.

    See Also
    --------
    games_needed, compare

    References
    ----------
    .. [1] Gerber and Green (2012). Field Experiments: Design, Analysis, and Interpretation. W. W. Norton.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.treatment_effects(tc.simulate_games(60, imitation=0.5, hidden_tally=0.5))
    >>> table.select("contrast", "outcome", pl.col("estimate").round(2), "verdict").row(0)
    ('visible', 'agreement', 0.17, 'effect')
    """
    effects = _effects(corpus, randomized=randomized)
    rows = [own.rows.select(*_KEYS, "primary").row(0, named=True) | own.row() for own in effects]
    for row in rows:
        row["in_family"] = not row["primary"]
        row["measures"] = f"The effect of {row['contrast']} on the share of {OUTCOMES[row['outcome']]}"
    table = design_results(rows, _KEYS, corpus.games["simulated"].any())
    return table.with_columns(primary=pl.Series([row["primary"] for row in rows]))


def _primary(corpus: Corpus) -> Iterator[tuple[Result, pl.DataFrame]]:
    """The contrast that each experiment's file named before the run."""
    for games in corpus.games.sort("experiment").partition_by("experiment") if "experiment" in corpus.games else ():
        try:
            own = json.loads(games["meta"][0])["design"]["primary"]
            name, among = own["condition"], {other: _spelled(arm) for other, arm in own["among"].items()}
        except (ValueError, LookupError, TypeError):
            continue
        level, arm, control = pl.col(name).cast(pl.String), _spelled(own["arm"]), _spelled(own["control"])
        pair = games.filter(level.is_in([arm, control]), *(pl.col(k).cast(pl.String) == v for k, v in among.items()))
        about = _contrast(games["experiment"][0], name, arm, control) | {"outcome": own["outcome"]}
        about["contrast"] += "".join(f", where {other} is {fixed}" for other, fixed in among.items())
        yield about, pair.select("game_id", "cluster", treated=level == arm)


def _contrast(experiment: Any, name: str, arm: str, control: str) -> Result:
    words = name if (arm, control) == ("true", "false") else f"{name} {arm} against {control}"
    return {"experiment": experiment, "treatment": name, "arm": arm, "control": control, "contrast": words}


def _spelled(arm: bool | str) -> str:
    return str(arm).lower() if isinstance(arm, bool) else arm


def _designs(corpus: Corpus, names: list[str]) -> Iterator[tuple[Result, pl.DataFrame]]:
    """Each comparison, with its games and whether they are ``treated``."""
    games = corpus.games
    recorded = games["randomized"].explode().drop_nulls().unique(maintain_order=True)
    experiment = pl.col("experiment").cast(pl.String) if "experiment" in games else pl.lit(None, pl.String)
    for name in dict.fromkeys(name for name in (*recorded, *names) if name not in ORDERS):
        # Forks of one's own experiment are compared among themselves. Other forks have no arm, and are left out.
        own = pl.col("parent_id").is_null() | experiment.is_not_null()
        random = games.filter(is_random(name, names), own).select("game_id", "cluster", "meta", experiment=experiment)
        arms = random.join(_arms(corpus, name), on="game_id").sort("experiment", "game_id")
        for (label,), part in arms.group_by("experiment", maintain_order=True):
            control, *others = _in_order(name, part)
            for arm in others if len(others) < _MOST_ARMS else ():
                about = _contrast(label, name, arm, control)
                pair = part.filter(pl.col("level").is_in([arm, control]))
                yield about, pair.select("game_id", "cluster", treated=pl.col("level") == arm)


def _arms(corpus: Corpus, name: str) -> pl.DataFrame:
    """A flat log has a game's arm on each of its rows. A column that varies within a game is no such treatment."""
    for table in ("games", "votes", "players"):
        if name in corpus._columns(table):
            values = getattr(corpus, table).select("game_id", level=pl.col(name).cast(pl.String)).drop_nulls().unique()
            if values.height and values["game_id"].is_unique().all():
                return values  # type: ignore[no-any-return]
    return pl.DataFrame(schema={"game_id": schema.TEXT, "level": schema.TEXT})


def _in_order(name: str, games: pl.DataFrame) -> list[str]:
    """The arms that occur, the control first."""
    levels = games["level"].unique().sort()
    try:
        listed: Any = json.loads(games["meta"][0])["design"]["conditions"][name]
        order = [*map(_spelled, listed)]
    except (ValueError, LookupError, TypeError):
        order = [*levels.filter(levels.str.contains(CONTROL))]
    return [*dict.fromkeys(level for level in (*order, *levels) if level in levels)]


def _least_variance(cells: pl.DataFrame) -> float:
    """A few clusters can agree by luck, as when a rare thing never happens. Their spread then says too little.

    Separate arms get at least the variance of independent trials. Where clusters are played in both arms, the
    variance is at least McNemar's for the fewest trials that could have differed, and one more. A probability is
    no such toss of a coin.
    """
    if "outcome" in cells and cells["outcome"][0] in PROBABILITIES:
        return 0.0
    rate, treated = pl.col("hits").sum() / pl.col("trials").sum(), pl.col("treated")
    arm_n, control_n = (float(cells.filter(treated=side)["trials"].sum()) for side in (True, False))
    rates = cells.group_by("cluster", "treated").agg(rate=rate, n=pl.col("trials").sum())
    pairs = rates.filter(treated).join(rates.filter(~treated), on="cluster")
    if 4 * pairs.height > rates.height:
        gap = (pl.col("rate") - pl.col("rate_right")).abs() * pl.min_horizontal("n", "n_right")
        return float((pairs.select(gap.sum()).item() + 1) / (arm_n * control_n))
    pooled = (float(cells["hits"].sum()) + 1) / (arm_n + control_n + 2)
    return pooled * (1 - pooled) * (1 / arm_n + 1 / control_n)
