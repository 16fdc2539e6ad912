"""One declared family of tests: three orders against five outcomes."""

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.features import needs
from turncoat.features.assignment import Declared, declared
from turncoat.features.declaration import study
from turncoat.inference import stats
from turncoat.inference.measures import Slope
from turncoat.inference.results import Result, design_results
from turncoat.inference.slopes import SUMS, fitted_slope
from turncoat.turn_order.identification import follows_seats, in_random_orders, obstacle, with_turns_from_the_leader
from turncoat.turn_order.slots import GIVEN_SPOKEN, MOST_SPEAKERS, OUTCOMES, PREDICTORS, speaker_pairs, turn_slots

_TREND_SHARE, _MOST_PLACES = 0.8, 15
# Below this a trend survives the correction for the whole family.
_CLEAR = (1 - stats.LEVEL) / (len(PREDICTORS) * len(OUTCOMES))
_TREND = "last against first"
_ALONG = (pl.col("place") - 1) / (pl.col("place").max().over("game_id") - 1)
_KEPT = ("game_id", "cluster", "simulated", "player", "ref")
_LACKING = {
    "seat": "No game has two seats.",
    "speaking_slot": "In no game do two players speak on the first day.",
    "voting_slot": "In no game is the first ballot cast in an order that the voters can see.",
    "accused": "Nobody is accused on a first day, as far as the talk can be read.",
    GIVEN_SPOKEN: f"On no first day with up to {MOST_SPEAKERS} speakers is one player accused and a like one spared.",
    "eliminated_first": "Nobody with a place in this order is voted out; a flat log needs the column `eliminated`.",
    "followed": "Among voters who drew no vote, no first ballot has some followed by the next voter and others not.",
    "won": "No game has both a winner and known teams.",
}
_SUBJECTS = {
    "accused": "the share of speakers who accuse a player",
    GIVEN_SPOKEN: "the chance that a speaker accuses a player, given whether the player has yet spoken,",
    "eliminated_first": "the chance of being eliminated first",
    "followed": "the chance that the next voter votes the same",
    "won": "the chance of winning",
}


def _slots(corpus: Corpus, names: list[str]) -> pl.DataFrame:
    return in_random_orders(with_turns_from_the_leader(turn_slots(corpus)), corpus, names)


def _trends(corpus: Corpus, randomized: Declared = None) -> list[Slope]:
    slots, pairs = _slots(corpus, declared(corpus, randomized)), speaker_pairs(corpus)
    return [
        _within_games(_placed(slots, pairs, order, outcome), pl.col("along"), outcome, _TREND)
        for outcome in OUTCOMES
        for order in PREDICTORS
    ]


@study(
    question="Does it matter who sits, speaks or votes first?",
    title="turn order",
    needs=[needs.exact_answers],
    cases=_trends,
)
def order_effects(corpus: Corpus, randomized: Declared = None) -> pl.DataFrame:
    r"""Does a place in the order matter? Seat, speaking slot and voting slot, each against five outcomes.

    The estimate is the trend :math:`\sum xy / \sum x^2`, where x runs from 0 in the first place to 1 in the last, y is
    the outcome, and each is taken from its game's mean. Below 0, the outcome falls on early places. Where no trend is
    clear but one place stands out, as a middle one can, the row gives that place against the rest, and ``contrast``
    says so. ``p_value`` allows for both searches.

    - ``accused``: the share of the first day's other speakers who accuse the player in it.
    - ``accused_given_spoken``: the same, less what is due to not having spoken yet. It compares one speaker's possible
      targets who all first spoke before that speaker, or all after. Its ``n`` counts such pairs, and only its trend
      is tested.
    - ``eliminated_first``: the player is the first whom the table puts out.
    - ``followed``: in the first ballot, the next voter sees the player's vote and votes the same. Both drew
      no vote themselves: a player who did would break the run even if nobody copied.
    - ``won``: the player's team wins.

    Only the first day's and the first ballot's orders count, since later ones depend on who has survived.

    An order identifies an effect only if it was random, and is tied to no name, role or model. An order that follows
    the seats cannot be told from them, so its effect is reported once, as the seat's. Where talk goes round from a
    leader, the speaking slot is the turn counted from the first leader. Where only some games of a source record a
    random order, they alone count for it.

    Parameters
    ----------
    randomized : str or list of str, optional
        Which of ``seat``, ``speaking_order`` and ``voting_order`` you assigned at random. What ``games.randomized``
        records needs no declaring.

    Returns
    -------
    polars.DataFrame
        For each ``outcome`` and ``predictor``, the result columns. ``baseline`` is the outcome's
        mean, ``n`` counts players, and ``p_adjusted`` is Holm's correction over all the distinct tests.

    See Also
    --------
    eliminations_by_slot, wins_by_position
    cases, compare : they always take the trend. Each case has its ``place``, and the ``ref`` of the player's first
        message that day.

    References
    ----------
    .. [1] Holm (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics
       6(2).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.turn_order.order_effects(tc.simulate_games(50)).filter(outcome="eliminated_first")
    >>> table.select("predictor", "verdict").rows()
    [('seat', 'no evidence'), ('speaking_slot', 'not identified'), ('voting_slot', 'not identified')]
    """
    names = declared(corpus, randomized)
    slots = _slots(corpus, names)
    same = [predictor for predictor in PREDICTORS if follows_seats(slots, predictor)]
    orders = {"speaking_slot": "speaking_order", "voting_slot": "voting_order"}
    # A flat log's seats are its order of appearance, so to declare that order random is to declare them so.
    names += ["seat"] * any(orders[predictor] in names for predictor in same)
    rows, pairs = [], speaker_pairs(corpus)
    for predictor in PREDICTORS:
        reason = obstacle(corpus, slots, predictor, names)
        if predictor in same:
            reason = "This order follows the seats, so any effect of it is reported as the seat's."
        for outcome in OUTCOMES:
            row = _test(_placed(slots, pairs, predictor, outcome), outcome, identified=reason is None)
            row = row or {"reason": _LACKING[predictor]}
            if predictor in same:
                row["p_value"] = None
            also = " and ".join(name.replace("_", " ") for name in same)
            fixes = f" (which also fixes the {also})" if same else ""
            cause = f"seat{fixes}" if predictor == "seat" else predictor.replace("_", " ")
            measures = f"The effect of the {cause}, {row.get('contrast')}, on {_SUBJECTS[outcome]}"
            rows.append({"outcome": outcome, "predictor": predictor, "measures": measures, "reason": reason} | row)
    table = design_results(
        rows, dict.fromkeys(("outcome", "predictor", "contrast"), schema.TEXT), corpus.games["simulated"].any()
    )
    return table.sort("outcome", maintain_order=True)


def _test(placed: pl.DataFrame, outcome: str, *, identified: bool) -> Result:
    """The trend gets most of the test's level. The rest goes to single places, which a trend can miss."""
    if placed.is_empty():
        return {}
    trend = _slope(placed, pl.col("along"), outcome, _TREND)
    if trend.get("p_value") is None:
        return trend | {"contrast": None}
    if outcome == GIVEN_SPOKEN:
        return trend
    trend["p_value"] = min(1, trend["p_value"] / _TREND_SHARE)
    if not identified or trend["p_value"] < _CLEAR:
        return trend
    places = range(1, min(max(placed["place"]), _MOST_PLACES) + 1)
    singles = [_slope(placed, pl.col("place") == one, outcome, f"place {one} against the rest") for one in places]
    best = min(singles, key=lambda single: 1 if single.get("p_value") is None else single["p_value"])
    p_value = 1 if best.get("p_value") is None else best["p_value"] * len(places) / (1 - _TREND_SHARE)
    return best | {"p_value": p_value} if p_value < min(trend["p_value"], 1 - stats.LEVEL) else trend


def _placed(slots: pl.DataFrame, pairs: pl.DataFrame, predictor: str, outcome: str) -> pl.DataFrame:
    rows = slots.select(*_KEPT, pl.col(f"^{outcome}$"), predictor=pl.lit(predictor), place=predictor)
    rows = rows.filter(pl.col("place").is_not_null(), pl.col("place").max().over("game_id") > 1)
    rows = rows.with_columns(along=_ALONG)
    if outcome == GIVEN_SPOKEN:
        return rows.join(pairs, on=["game_id", "player"], how="left", maintain_order="left_right")
    return rows


def _alike(outcome: str) -> list[str]:
    """Places are compared among the rows that share these."""
    return ["game_id", "speaker", "spoken"] if outcome == GIVEN_SPOKEN else ["game_id"]


def _within_games(placed: pl.DataFrame, x: pl.Expr, outcome: str, contrast: str) -> Slope:
    alike = _alike(outcome)
    kept = (*_KEPT, *alike[1:], "predictor", "place")
    rows = placed.select(*kept, outcome=pl.lit(outcome), contrast=pl.lit(contrast), x=x, observed=outcome)
    rows = rows.cast({"x": schema.NUMBER, "observed": schema.NUMBER}).drop_nulls("observed")
    x, y = (pl.col(name) - pl.col(name).mean().over(alike) for name in ("x", "observed"))
    varies = pl.col("x").max().over(alike) > pl.col("x").min().over(alike)
    return Slope(rows.filter(varies), x, y, by=["outcome", "predictor", "contrast"])


def _slope(placed: pl.DataFrame, x: pl.Expr, outcome: str, contrast: str) -> Result:
    rows = _within_games(placed, x, outcome, contrast).rows
    cells = rows.group_by(*_alike(outcome), "cluster").agg(pl.sum(*SUMS), yy=(pl.col("y") ** 2).sum())
    if cells["yy"].sum() < 1e-12:
        return {"reason": _LACKING[outcome]}
    # A few games can agree by luck, so the variance is at least that of places shuffled within each game.
    shuffled = cells.select((pl.col("xx") * pl.col("yy") / (pl.col("n") - 1)).sum() / pl.col("xx").sum() ** 2).item()
    baseline = placed[outcome].cast(schema.NUMBER).mean()
    return fitted_slope(cells, least_variance=shuffled) | {"contrast": contrast, "baseline": baseline}
