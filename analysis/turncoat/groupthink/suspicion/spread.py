"""The chance of accusing, by the accusers heard before. This describes agreement; it cannot show influence."""

from functools import partial
from itertools import groupby

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted, worked_out_once
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import InputError, NotAnswerable
from turncoat.features import needs
from turncoat.features.declaration import study
from turncoat.groupthink.suspicion.rounds import chances, rounds_of
from turncoat.groupthink.suspicion.twins import counted, shuffled, without_copying
from turncoat.inference.contrasts import difference
from turncoat.inference.measures import Mean, Measure, Rate, Slope
from turncoat.inference.results import RESULT_COLUMNS, results

_HEARD = "earlier_accusers"
_STRATA = (_HEARD, "earlier_speeches")
_SITUATION = {_HEARD: schema.INTEGER, "just_accused": schema.BOOLEAN, "earlier_speeches": schema.INTEGER}
_CELL = _SITUATION | {"n": schema.NUMBER, "value": schema.NUMBER}
_GAP = dict.fromkeys(("baseline", "gap", "gap_low", "gap_high", "p_value"), schema.NUMBER)
_GAMES_REPLAYED, _GAMES_SHUFFLED, _SHUFFLES, _MOST = 1000, 20_000, 20, 100
_CURE = "Talk alone cannot tell copying from shared evidence: record private beliefs, or assign who hears what."


def _check(most: int, shuffles: int | None, seed: int) -> None:
    if not (isinstance(most, int) and 1 <= most <= _MOST):
        raise InputError(f"Give as most a whole number of accusers from 1 to {_MOST}, not {most!r}.")
    if not (shuffles is None or (isinstance(shuffles, int) and shuffles > 0)):
        raise InputError(f"Give as shuffles a whole number of at least 1, not {shuffles!r}.")
    if not (isinstance(seed, int) and seed >= 0):
        raise InputError(f"Give as seed a whole number of at least 0, not {seed!r}.")


@by_partition_sorted
def _by_speech(corpus: Corpus, most: int) -> pl.DataFrame:
    rows = [
        (talk.game_id, talk.number, said.ref, said.speaker, *key, own.bit_count(), (own & said.accused).bit_count())
        for talk in rounds_of(corpus)
        for said, key, own in chances(talk.speeches, most)
    ]
    place = {"game_id": schema.TEXT, "round": schema.INTEGER, "ref": schema.TEXT, "player": schema.TEXT}
    return with_game(pl.DataFrame(rows, place | _CELL, orient="row"), corpus)


@by_partition_sorted
@worked_out_once
def _by_game(corpus: Corpus, most: int, shuffles: int, seed: int) -> pl.DataFrame:
    """Each game's counts in the real order, and their means over the shuffled ones."""
    rows = []
    for game_id, own in groupby(rounds_of(corpus), lambda talk: talk.game_id):
        rounds = [*own]
        real = counted((talk.speeches for talk in rounds), most)
        mixed = counted((order for talk in rounds for order in shuffled(talk, shuffles, seed)), most)
        rows += [(game_id, False, *key, *cell) for key, cell in real.items()]
        rows += [(game_id, True, *key, n / shuffles, hits / shuffles) for key, (n, hits) in mixed.items()]
    columns = {"game_id": schema.TEXT, "shuffled": schema.BOOLEAN} | _CELL
    return with_game(pl.DataFrame(rows, columns, orient="row"), corpus)


def _with_accusations(cells: pl.DataFrame) -> pl.DataFrame:
    if not cells["value"].sum():
        raise NotAnswerable("Nobody accuses another player by day in these games.")
    return cells


def _curve(cells: pl.DataFrame) -> Rate:
    return Rate(cells, "value", n="n", by=_HEARD)


def _recency(cells: pl.DataFrame, *by: str) -> Slope:
    """Two accusers in two speeches mark a likelier target than two in six, and a more recent one: hence the strata."""
    x, y = pl.col("just_accused") * pl.col("n"), pl.col("value")
    cells = cells.filter(pl.col(_HEARD) > 0).with_columns(cases="n", x=x, y=y, xx=x, xy=pl.col("just_accused") * y)
    return Slope(cells, strata=_STRATA, by=by)


def _followed(cells: pl.DataFrame) -> pl.DataFrame:
    if not cells[_HEARD].sum():
        raise NotAnswerable("Nobody speaks after hearing a third player accused in these games.")
    return cells


def _curve_cases(corpus: Corpus, *, most: int = 3, shuffles: int | None = None, seed: int = 0) -> Rate:
    _check(most, shuffles, seed)
    return _curve(_with_accusations(_by_speech(corpus, most)))


def _recency_cases(corpus: Corpus, *, most: int = 3, shuffles: int | None = None, seed: int = 0) -> Slope:
    return _recency(_followed(_curve_cases(corpus, most=most, shuffles=shuffles, seed=seed).rows))


def _orders(corpus: Corpus, most: int, shuffles: int | None, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    _check(most, shuffles, seed)
    # The shuffles' own noise is in the jackknife, so many games need few.
    shuffles = shuffles or max(1, min(_SHUFFLES, _GAMES_SHUFFLED // len(corpus)))
    cells = _with_accusations(_by_game(corpus, most, shuffles, seed))
    return cells.filter(shuffled=False), cells.filter(shuffled=True)


def _gap(real: Measure, mixed: Measure) -> tuple[float | None, ...]:
    """The columns of ``_GAP``. A cluster is left out of both orders at once."""
    found = difference(real, real.rows, mixed.rows)
    return tuple(found.get(name) for name in ("baseline", "estimate", "ci_low", "ci_high", "p_value"))


def _judged(table: pl.DataFrame, simulated: bool, measures: str | pl.Expr) -> pl.DataFrame:
    table = results(table, simulated=simulated, bounds=("gap_low", "gap_high"), measures=measures)
    return table.with_columns(reason=pl.col("reason") + f" {_CURE}")


def _no_copying(corpus: Corpus, used: pl.Series, most: int, seed: int) -> pl.DataFrame:
    ids = used.unique().sort()
    step = -(-len(ids) // _GAMES_REPLAYED)
    rounds = [*rounds_of(analysable(corpus).select(ids.gather_every(step)))]
    rows = [(*key, *cell) for key, cell in counted(without_copying(rounds, seed), most).items()]
    share = pl.sum("value") / pl.sum("n")
    return pl.DataFrame(rows, _CELL, orient="row").group_by(_HEARD).agg(no_copying=share)


def _trial(corpus: Corpus, *, recency: bool) -> pl.DataFrame:
    """Two shuffles show whether there is anything to test."""
    return (_recency_table if recency else _curve_table)(*_orders(corpus, 3, 2, 0))


def _curve_table(real: pl.DataFrame, mixed: pl.DataFrame) -> pl.DataFrame:
    table = _curve(real).estimates()
    gaps = [
        _gap(*(Mean(cells.filter(pl.col(_HEARD) == heard), "value", n="n") for cells in (real, mixed)))
        for heard in table[_HEARD]
    ]
    table = table.hstack(pl.DataFrame(gaps, _GAP, orient="row"))
    subject = pl.format("The chance of accusing after {} accuser(s), less that in a shuffled order,", _HEARD)
    return _judged(table, real["simulated"].any(), subject)


def _recency_table(real: pl.DataFrame, mixed: pl.DataFrame) -> pl.DataFrame:
    slope = _recency(_followed(real))
    gap = _gap(slope, _recency(mixed))
    table = slope.estimates().drop("p_value").hstack(pl.DataFrame([gap], _GAP, orient="row"))
    return _judged(table, real["simulated"].any(), "What an accusation just before adds, beyond a shuffled order,")


@study(
    question="Is a player accused more often after others have accused them?",
    title="how suspicion spreads in talk",
    needs=[needs.talk],
    plot="suspicion_spread",
    cases=_curve_cases,
    trial=partial(_trial, recency=False),
)
def suspicion_spread(corpus: Corpus, *, most: int = 3, shuffles: int | None = None, seed: int = 0) -> pl.DataFrame:
    """The chance of accusing a player, by how many of their accusers the speaker has heard. It cannot show influence.

    The chance is :math:`k / n`. Each speech by day gives one of the n chances for every other living player whom
    the speaker has not yet accused in that round, and k of them are taken. An earlier accuser is another player
    whose accusation in that round had reached the speaker: a whisper counts only for those who heard it.

    The curve rises even if nobody listens, since a player who looks suspicious to one looks so to the next. So it
    comes with two twins. One has each round's speeches in a shuffled order. The other is a simulated world with no
    copying, in which players are accused as often and as unevenly as in the log, by speakers who share their
    evidence and ignore each other. Copying can hide in both, and evidence that arrives during a round can beat both.
    No row is ever an ``effect``.

    Parameters
    ----------
    most : int
        Larger numbers of earlier accusers are pooled with this one.
    shuffles : int, optional
        How often each round is shuffled: by default 20 times, and fewer beyond 1,000 games. Where the table speaks in
        laps, each lap is shuffled alone.

    Returns
    -------
    polars.DataFrame
        For each number of ``earlier_accusers`` (``or_more`` in the pooled row): ``count`` of ``n`` chances as
        ``estimate``, with a 95% interval over clusters. ``baseline`` is the shuffled order's. The test is of their
        ``gap``, from ``gap_low`` to ``gap_high``. ``no_copying`` is the simulated world's, fitted to at most 1,000
        games. ``recency``, from ``recency_low`` to ``recency_high``, is what it adds to the chance that the last
        speech heard accused the player, and ``recency_baseline`` is the shuffled order's.

    See Also
    --------
    suspicion_recency : one test of recency, over all rows.
    belief_shifts : whether an accusation persuades, where private beliefs were recorded.
    treatment_effects : the effect of something that was assigned.

    References
    ----------
    .. [1] Anagnostopoulos, Kumar and Mahdian (2008). Influence and correlation in social networks. KDD 2008.
    .. [2] Shalizi and Thomas (2011). Homophily and contagion are generically confounded in observational social
       network studies. Sociological Methods & Research 40(2).

    Examples
    --------
    Nobody listens to the talk in these games.

    >>> import turncoat as tc
    >>> table = tc.suspicion_spread(tc.simulate_games(30))
    >>> table["earlier_accusers"].to_list(), table["verdict"].unique().to_list()
    ([0, 1, 2, 3], ['no evidence'])
    """
    real, mixed = _orders(corpus, most, shuffles, seed)
    recency = {"recency": "estimate", "recency_low": "ci_low", "recency_high": "ci_high"}
    table = _curve_table(real, mixed).with_columns(or_more=pl.col(_HEARD) == most)
    for more in (
        _no_copying(corpus, real["game_id"], most, seed),
        _recency(real, _HEARD).estimates().select(_HEARD, **recency),
        _recency(mixed, _HEARD).estimates().select(_HEARD, recency_baseline="estimate"),
    ):
        table = table.join(more, on=_HEARD, how="left", maintain_order="left")
    first = (_HEARD, "or_more", "estimate", "ci_low", "ci_high", "baseline", "no_copying")
    return table.select(*first, pl.exclude(*first))


@study(
    question="Is an accusation taken up more often by the very next speaker?",
    title="accusing just after an accuser",
    needs=[needs.talk],
    plot=None,
    cases=_recency_cases,
    trial=partial(_trial, recency=True),
)
def suspicion_recency(corpus: Corpus, *, most: int = 3, shuffles: int | None = None, seed: int = 0) -> pl.DataFrame:
    r"""How much likelier a player is to be accused when the last speech heard accused them. It cannot show influence.

    The chances to accuse, and the arguments, are those of :func:`suspicion_spread`. The estimate is
    :math:`\sum_s w_s (p_{s1} - p_{s0}) / \sum_s w_s`. A stratum s has the speakers who had heard equally many
    accusers, equally far into the round. In it, :math:`p_{s1}` is the share taken of the :math:`n_{s1}` chances just
    after an accusation, :math:`p_{s0}` that of the :math:`n_{s0}` others, and
    :math:`w_s = n_{s1} n_{s0} / (n_{s1} + n_{s0})`. Evidence that drifts raises it as copying does, so it is at most
    an ``association``.

    Returns
    -------
    polars.DataFrame
        One row. ``baseline`` is the shuffled order's estimate, and the test is of their ``gap``, from ``gap_low`` to
        ``gap_high``. ``odds_ratio`` and ``odds_ratio_baseline`` give both as Mantel and Haenszel's odds ratios.

    See Also
    --------
    suspicion_spread, belief_shifts

    References
    ----------
    .. [1] Mantel and Haenszel (1959). Statistical aspects of the analysis of data from retrospective studies of
       disease. Journal of the National Cancer Institute 22(4).

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.groupthink.suspicion_recency(tc.simulate_games(30))["verdict"].item()
    'no evidence'
    """
    real, mixed = _orders(corpus, most, shuffles, seed)
    table = _recency_table(real, mixed).hstack(_odds_ratio(real, "odds_ratio"))
    table = table.hstack(_odds_ratio(mixed, "odds_ratio_baseline"))
    return table.select(*RESULT_COLUMNS, pl.exclude(*RESULT_COLUMNS))


def _odds_ratio(cells: pl.DataFrame, name: str) -> pl.DataFrame:
    recent, taken, passed = pl.col("just_accused"), pl.col("value"), pl.col("n") - pl.col("value")
    strata = cells.group_by(_STRATA).agg(
        above=taken.filter(recent).sum() * passed.filter(~recent).sum() / pl.sum("n"),
        below=taken.filter(~recent).sum() * passed.filter(recent).sum() / pl.sum("n"),
    )
    return strata.sort(_STRATA).select(pl.when(pl.sum("below") > 0).then(pl.sum("above") / pl.sum("below")).alias(name))
