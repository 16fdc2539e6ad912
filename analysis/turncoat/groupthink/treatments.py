"""The effect of each treatment that was assigned to whole games at random."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features.assignment import ORDERS, Declared, declared, is_random
from turncoat.groupthink.designs.assigned import CONTROL
from turncoat.groupthink.treatment_outcomes import OUTCOMES, outcome_counts
from turncoat.inference.results import Result, design_results
from turncoat.inference.slopes import fitted_slope

_KEYS = dict.fromkeys(("experiment", "treatment", "arm", "control", "contrast", "outcome"), schema.TEXT)
_MOST_ARMS = 12
_NO_DESIGN = (
    "No condition with two arms is known to have been assigned to whole games at random. Record games with "
    "`turncoat play`, or declare the column that you assigned with randomized= or --randomized."
)


def treatment_effects(corpus: Corpus, *, randomized: Declared = None) -> pl.DataFrame:
    """Each arm of each treatment against its control, on every outcome that the games can show.

    An estimate is a difference of pooled shares, averaged over the arms of any other treatment. Its 95% interval
    is a jackknife over clusters, so games that share notes, a question or a parent count once. Games are compared
    only within their ``experiment``. ``docs/experiments.md`` defines the outcomes.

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
        rests; ``n`` trials, ``n_games``, ``n_clusters`` and ``reason``.

    Raises
    ------
    NotAnswerable
        If nothing was assigned at random.
    """
    names = declared(corpus, randomized)
    corpus = corpus.filter(~pl.col("excluded")) if corpus.games["excluded"].any() else corpus
    designs = [*_designs(corpus, names)]
    if not designs:
        raise NotAnswerable(_NO_DESIGN)
    used = pl.concat([games["game_id"] for _, games in designs]).unique()
    corpus = corpus.select(used) if len(used) < len(corpus) else corpus
    counts = outcome_counts(corpus)
    rows = [row for about, games in designs for row in _effects(about, counts.join(games, on="game_id"))]
    if not rows:
        raise NotAnswerable("The arms have no outcome in common: that takes votes, answers or winners in both.")
    return design_results(rows, _KEYS, corpus.games["simulated"].any())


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
                about = {"experiment": label, "treatment": name, "arm": arm, "control": control}
                about["contrast"] = name if (arm, control) == ("true", "false") else f"{name} {arm} against {control}"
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
        order = [str(arm).lower() if isinstance(arm, bool) else arm for arm in listed]
    except (ValueError, LookupError, TypeError):
        order = [*levels.filter(levels.str.contains(CONTROL))]
    return [*dict.fromkeys(level for level in (*order, *levels) if level in levels)]


def _effects(about: Result, counts: pl.DataFrame) -> Iterator[Result]:
    for outcome, meaning in OUTCOMES.items():
        cells = counts.filter(outcome=outcome)
        if cells["treated"].n_unique() == 2 and (outcome != "unparsed" or cells["hits"].sum()):
            measures = f"The effect of {about['contrast']} on the share of {meaning}"
            yield about | {"outcome": outcome, "measures": measures} | _difference(cells)


def _difference(cells: pl.DataFrame) -> Result:
    hits, trials, x = pl.col("hits"), pl.col("trials"), pl.col("treated").cast(pl.Float64)
    (control_hits, control_n), (arm_hits, arm_n) = (
        cells.filter(treated=side).select("hits", "trials").sum().row(0) for side in (False, True)
    )
    sums = cells.with_columns(n=trials, x=x * trials, y=hits, xx=x * trials, xy=x * hits)
    row = fitted_slope(sums, least_variance=_least_variance(cells, arm_n, control_n))
    bounds = {end: min(max(row[end], -1.0), 1.0) for end in ("ci_low", "ci_high") if row[end] is not None}
    shares = {"observed": arm_hits / arm_n, "baseline": control_hits / control_n}
    return row | bounds | shares


def _least_variance(cells: pl.DataFrame, arm_n: float, control_n: float) -> float:
    """A few clusters can agree by luck, as when a rare thing never happens. Their spread then says too little.

    Separate arms get at least the variance of independent trials. Where clusters are played in both arms, the
    variance is at least McNemar's for the fewest trials that could have differed, and one more.
    """
    rate, treated = pl.col("hits").sum() / pl.col("trials").sum(), pl.col("treated")
    rates = cells.group_by("cluster", "treated").agg(rate=rate, n=pl.col("trials").sum())
    pairs = rates.filter(treated).join(rates.filter(~treated), on="cluster")
    if 4 * pairs.height > rates.height:
        gap = (pl.col("rate") - pl.col("rate_right")).abs() * pl.min_horizontal("n", "n_right")
        return float((pairs.select(gap.sum()).item() + 1) / (arm_n * control_n))
    pooled = (float(cells["hits"].sum()) + 1) / (arm_n + control_n + 2)
    return pooled * (1 - pooled) * (1 / arm_n + 1 / control_n)
