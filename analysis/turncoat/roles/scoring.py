"""Scores any source of role predictions as the Avalon-NLU paper does."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.attach import as_frame
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.declaration import study
from turncoat.inference import stats
from turncoat.inference.measures import Rate
from turncoat.inference.results import SIZES, results
from turncoat.roles.decks import PLAIN_ROLE, TEAM, deals, decks
from turncoat.roles.observer import infer, rough_guess

CLASSES = ("good", "evil", "merlin")
MOMENT = ["game_id", "round"]
_DECISIONS = ("deal", "player")


def _f1s(rows: pl.DataFrame) -> Iterator[Rate]:
    """F1 is a rate: a player counts half for holding the role, half for being named for it, and is a hit if both."""
    for when, part in (("end", rows.filter("last")), ("all rounds", rows)):
        for role in (role for role in CLASSES if role in part["truth"]):
            true, named = pl.col("truth") == role, pl.col("predicted").eq_missing(role)
            given = pl.col(f"p_{role}") if role != "good" else 1 - pl.col("p_evil") - pl.col("p_merlin").fill_null(0)
            calls = part.select(
                *(*MOMENT, "cluster", "simulated", "player"),
                when=pl.lit(when),
                role=pl.lit(role),
                holds=true,
                named=named,
                p=given,
            )
            holds, named = pl.col("holds"), pl.col("named")
            yield Rate(calls, holds & named, n=holds / 2 + named / 2, by=["when", "role"])


@study(
    question="How well can the evil players be named?",
    plot=None,
    title="role detection",
    cases=lambda corpus, *args, **options: [*_f1s(decided(corpus, *args, **options))],
    trial=lambda corpus: with_truth(corpus, rough_guess(corpus)),
)
def detection_scores(corpus: Corpus, predicted: Any = None, *, decide: str = "deal") -> pl.DataFrame:
    """F1 for good, evil and Merlin, at the end of each game and over all its rounds, beside chance.

    :math:`F_1 = 2 k / (m + n)`, where m players are named for a role, n hold it, and k are both.
    As in Stepputtis et al. (2023), Merlin is a class of its own and is not counted as good. Forks, games whose
    evil players are not all known and rows marked ``shown`` are left out.

    Parameters
    ----------
    predicted : polars or pandas frame, optional
        ``game_id``, ``player``, optionally ``round``, and either the probabilities of :func:`infer` or a
        column ``predicted`` with ``good``, ``evil`` or ``merlin``. Any other value, or a player left out of
        their round, counts as a miss. By default ``infer(corpus)``.
    decide : {"deal", "player"}
        How probabilities become roles. ``deal`` names as many evil players as the deck has, and one Merlin.
        ``player`` gives each their likeliest role, and so seldom names a Merlin. Ties go to the earlier seat.

    Returns
    -------
    polars.DataFrame
        For each ``when`` (``end``, ``all rounds``) and ``role``: ``precision``, ``recall``, F1 as ``estimate`` with
        a 95% interval over clusters, the ``baseline`` F1 of a random deal, and the ``n`` true cases.
        Probabilities also get their Brier ``skill``, from ``skill_low`` to ``skill_high``: 0 for even chances, and
        1 for certainty that is always right. A case's ``player`` is the one who is judged.

    See Also
    --------
    calibration : whether the probabilities can be taken at their word.

    References
    ----------
    .. [1] Stepputtis et al. (2023). Long-horizon dialogue understanding for role identification in the game of Avalon
       with large language models. Findings of EMNLP.
    .. [2] Brier (1950). Verification of forecasts expressed in terms of probability. Monthly Weather Review 78(1).

    Examples
    --------
    >>> import turncoat as tc
    >>> corpus = tc.simulate_games(3, seed=1)
    >>> truth = corpus.players.select("game_id", "player", predicted="team")
    >>> tc.roles.detection_scores(corpus, truth).filter(when="end").select("role", "estimate").rows()
    [('good', 1.0), ('evil', 1.0)]
    """
    rows = decided(corpus, predicted, decide)
    table = pl.concat(map(_scores, _f1s(rows))).with_columns(pl.col(pl.Float64).round(10))
    return results(table, simulated=rows["simulated"].any())


def _scores(f1: Rate) -> pl.DataFrame:
    holds = pl.col("holds")
    even = holds.mean().over(MOMENT)
    clusters = (
        f1.rows.with_columns(chance=holds * even, blind=(holds - even) ** 2, error=(holds - pl.col("p")) ** 2)
        .group_by("cluster")
        .agg(pl.sum("chance", "blind", "error", "value", "named", "holds"))
        .sort("cluster")
    )
    chance, right, named, n = clusters.select("chance", "value", "named", "holds").sum().row(0)
    skill = stats.ratio(clusters["blind"] - clusters["error"], clusters["blind"])[:3]
    skill = (None, None, None) if f1.rows["p"].has_nulls() else skill
    names = ("precision", "recall", "baseline", "skill", "skill_low", "skill_high")
    own: tuple[float | None, ...] = (right / named if named else None, right / n, chance / n, *skill)
    own += (n, f1.rows["game_id"].n_unique(), clusters.height)
    extra = pl.DataFrame([own], dict.fromkeys(names, schema.NUMBER) | SIZES, orient="row")
    table = f1.estimates().with_columns(extra)
    return table.select(*f1.by, *names[:2], *stats.Interval._fields, *names[2:], *SIZES)


def with_truth(corpus: Corpus, predicted: Any) -> pl.DataFrame:
    """The predictions with each player's ``seat`` and ``truth``, which is null where they are not to be scored."""
    rows = as_frame(infer(corpus) if predicted is None else predicted, "predicted", ["game_id", "player"])
    kinds = {"round": schema.INTEGER, "p_evil": schema.NUMBER, "p_merlin": schema.NUMBER, "shown": schema.BOOLEAN}
    kinds |= dict.fromkeys(("game_id", "player", "predicted"), schema.TEXT)
    if "predicted" not in rows and "p_evil" not in rows:
        raise InputError("predicted needs a column predicted (good, evil or merlin), or a column p_evil.")
    try:
        rows = rows.select((pl.col(c) if c in rows else pl.lit(None)).cast(kind).alias(c) for c, kind in kinds.items())
    except pl.exceptions.PolarsError as error:
        raise InputError("In predicted, round must hold whole numbers, and p_evil and p_merlin numbers.") from error
    rows = rows.with_columns(pl.col("round").fill_null(0), pl.col("p_evil", "p_merlin").fill_nan(None))
    if rows.select((~pl.col("p_evil").is_between(0, 1) | ~pl.col("p_merlin").is_between(0, 1)).any()).item():
        raise InputError("In predicted, p_evil and p_merlin must lie between 0 and 1.")
    seat = ["game_id", "player"]
    for game_id, player in rows.join(corpus.players, on=seat, how="anti").select(seat).head(1).iter_rows():
        raise unknown(f"player of game {game_id}", player, corpus.select([game_id]).players["player"])
    if (twice := rows.filter(pl.struct(*MOMENT, "player").is_duplicated())).height:
        raise InputError(
            f"predicted has several rows for {twice['player'][0]!r} in one round of game {twice['game_id'][0]!r}. "
            "Score each model or condition by itself."
        )
    games = analysable(corpus)
    # A player who is missing from a round that was answered is a miss, not one case fewer.
    asked = rows.select(MOMENT).unique().join(corpus.players.select(seat), on="game_id")
    rows = asked.join(rows, on=[*MOMENT, "player"], how="left")
    truth = pl.when(PLAIN_ROLE == "merlin").then(pl.lit("merlin")).otherwise("team")
    # Where every evil player is named, the rest are good. Any other partly known game would flatter the scores.
    settled = pl.col("game_id").is_in(deals(games, decks(games))["game_id"].implode())
    players = games.players.with_columns(TEAM).filter(settled | pl.col("team").is_not_null().all().over("game_id"))
    rows = rows.join(players.select(*seat, "seat", truth=truth.fill_null("good")), on=seat).with_columns(
        truth=pl.when(~pl.col("shown").fill_null(False)).then("truth"),
        last=pl.col("round") == pl.col("round").max().over("game_id"),
    )
    if rows["truth"].count() == 0:
        raise NotAnswerable("No predicted game has known teams to be scored against. Add a role or team column.")
    return with_game(rows, games).sort(*MOMENT, "seat")


def decided(corpus: Corpus, predicted: Any = None, decide: str = "deal") -> pl.DataFrame:
    """The rows to be scored, each with its ``truth`` and the role ``predicted``."""
    if decide not in _DECISIONS:
        raise unknown("decide", decide, _DECISIONS)
    rows = with_truth(corpus, predicted)
    evil, merlin, evil_given = pl.col("p_evil"), pl.col("p_merlin"), rows["p_evil"].count() > 0
    if rows["predicted"].count() or not evil_given:
        return rows.with_columns(pl.col("predicted").str.to_lowercase().str.strip_chars()).drop_nulls("truth")
    if decide == "deal":
        rows = rows.join(decks(corpus).select("game_id", "n_evil"), on="game_id", how="left", maintain_order="left")
        rows = rows.with_columns(is_evil=evil.rank("ordinal", descending=True).over(MOMENT) <= pl.col("n_evil"))
        is_merlin = pl.when(~pl.col("is_evil")).then(merlin).rank("ordinal", descending=True).over(MOMENT) == 1
    else:
        good = 1 - evil - merlin.fill_null(0)
        rows = rows.with_columns(is_evil=(evil > good) & (evil >= merlin.fill_null(0)))
        is_merlin = merlin > good
    named = pl.when("is_evil").then(pl.lit("evil")).when(is_merlin).then(pl.lit("merlin"))
    return rows.with_columns(predicted=named.when(evil.is_not_null()).then(pl.lit("good"))).drop_nulls("truth")
