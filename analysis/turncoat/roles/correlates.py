"""Section 5.2 of the Avalon-NLU paper: who speaks, who lies, and whether that helps an observer."""

from typing import Any

import numpy as np
import polars as pl
from scipy import special

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import analysable, public_rows
from turncoat.errors import NotAnswerable
from turncoat.features.declaration import study
from turncoat.features.speaking_order import speaking_order
from turncoat.inference import stats
from turncoat.inference.measures import Mean, Measure, Rate
from turncoat.inference.results import ASSOCIATION, EFFECT, NO_EVIDENCE, SIZES, results
from turncoat.roles.decks import PLAIN_ROLE
from turncoat.roles.message_features import ROW, spoken
from turncoat.roles.messages import labelled_messages
from turncoat.roles.observer import rough_guess
from turncoat.roles.scoring import CLASSES, decided

_ROLES = ("merlin", "percival", "morgana", "assassin")
_EARLY, _LIES = "Merlin among the first three to speak", "share of evil's messages that deceive"
_SHARES = {role: f"{role.title()}'s share of the talk" for role in _ROLES}
_PUBLISHED = {("good", _EARLY), ("good", _SHARES["morgana"]), ("good", _SHARES["percival"]), ("merlin", _LIES)}
_LEAST_CLUSTERS = 6


@by_partition_sorted
def _talk_by_player(corpus: Corpus) -> pl.DataFrame:
    """Each player's count of public ``messages``, their ``slot`` from 1, and how many were ``judged`` and ``lies``."""
    said = spoken(corpus).join(public_rows(corpus), on=ROW, how="semi")
    said = said.join(labelled_messages(corpus, "deception").select(*ROW, "truth"), on=ROW, how="left")
    counts = said.group_by("game_id", player="speaker").agg(
        messages=pl.len(),
        judged=pl.col("truth").count(),
        lies=(pl.col("truth") == "deceptive").sum(),
    )
    slots = speaking_order(said).select("game_id", "player", slot="speaking_slot")
    return (
        corpus.players.select("game_id", "player", role=pl.coalesce(PLAIN_ROLE, "team"))
        .join(corpus.games.select("game_id", "cluster", "simulated"), on="game_id")
        .join(counts, on=["game_id", "player"], how="left")
        .join(slots, on=["game_id", "player"], how="left")
        .with_columns(pl.col("messages", "judged", "lies").fill_null(0))
        .with_columns(share=(pl.col("messages") / pl.col("messages").sum().over("game_id")).fill_nan(None))
        .with_columns(even=1 / pl.len().over("game_id"))
        .sort("game_id", "player")
    )


def _talk_and_lies(corpus: Corpus) -> list[Mean]:
    games = analysable(corpus)
    players = _talk_by_player(games).drop_nulls(["role", "share"])
    if players.is_empty():
        raise NotAnswerable("These games have no public talk by players of known role.")
    about, keys = ("game_id", "cluster", "simulated"), ["measure", "role"]
    talk = players.select(*about, "player", "role", "even", value="share", measure=pl.lit("share of the talk"))
    measures = [Mean(talk, "value", by=keys, who=["role"])]
    if players["judged"].sum():
        judged = labelled_messages(games, "deception").select(
            *(*about, "ref"),
            player="speaker",
            role=pl.coalesce(PLAIN_ROLE, "team"),
            measure=pl.lit("messages that deceive"),
            value=pl.col("truth") == "deceptive",
        )
        measures.append(Rate(pl.concat([judged, judged.with_columns(role=pl.lit("all evil"))]), "value", by=keys))
    return measures


@study(question="Which roles speak more, and how often do evil players lie?", cases=_talk_and_lies)
def talk_by_role(corpus: Corpus) -> pl.DataFrame:
    """Who speaks more, and how often evil players lie by their own labels.

    A role's share is the mean of :math:`m / M` over its players, who sent m of their game's M public messages.

    Returns
    -------
    polars.DataFrame
        For each ``role`` and ``measure``, the ``estimate`` with a 95% interval over clusters. ``share of the talk``
        is a player's share of their game's public messages, with the even share as ``baseline``. ``messages that
        deceive`` is given for each evil role and for ``all evil``, where the games have such labels.

    See Also
    --------
    score_correlates : whether that helps an observer.

    References
    ----------
    .. [1] Stepputtis et al. (2023). Long-horizon dialogue understanding for role identification in the game of Avalon
       with large language models. Findings of EMNLP.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> log = {"speaker": ["Al", "Bo", "Al", "Al"], "role": ["mafia", "villager", "mafia", "mafia"], "text": "Hello"}
    >>> corpus = tc.load(pl.DataFrame(log).with_columns(game=pl.lit("g"), round=1))
    >>> tc.roles.talk_by_role(corpus).select("role", "estimate", "baseline").rows()
    [('mafia', 0.75, 0.5), ('villager', 0.25, 0.5)]
    """
    talk, *lies = _talk_and_lies(corpus)
    even = talk.rows.group_by("role").agg(baseline=pl.mean("even"))
    shares = talk.estimates().join(even, on="role", maintain_order="left").with_columns(pl.col(pl.Float64).round(10))
    table = pl.concat([shares, *(own.estimates().drop("count") for own in lies)], how="diagonal")
    return results(table, simulated=talk.rows["simulated"].any())


class _Correlation(Measure):
    """Pearson's correlation of ``x`` and ``y``, tested on the scale of Fisher's z."""

    sums = ("n", "x", "y", "xx", "yy", "xy")

    def __init__(self, pairs: pl.DataFrame, **about: Any) -> None:
        x, y = pl.col("x"), pl.col("y")
        super().__init__(pairs.with_columns(n=1.0, xx=x * x, yy=y * y, xy=x * y), **about)

    def estimates(self) -> pl.DataFrame:
        rows = [key | self.test(cells)._asdict() | self.sizes(cells) for key, cells in self.groups()]
        numbers = dict.fromkeys(stats.Test._fields, schema.NUMBER)
        return pl.DataFrame(rows, dict.fromkeys(self.by, schema.TEXT) | numbers | SIZES)

    def jackknife(self, cells: pl.DataFrame) -> stats.Jackknife:
        sums = cells.group_by("cluster").agg(pl.sum(*self.sums)).sort("cluster").drop("cluster").to_numpy()
        n, x, y, xx, yy, xy = (sums.sum(axis=0) - np.vstack([np.zeros(6), sums])).T
        with np.errstate(divide="ignore", invalid="ignore"):
            spreads = np.array([xx - x**2 / n, yy - y**2 / n])
            r = (xy - x * y / n) / np.sqrt(spreads.prod(axis=0))
        varies = spreads.min(axis=0) > 1e-11 * n
        return stats.Jackknife(float(r[0]) if varies[0] else None, r[1:] if varies.all() else None, sums[:, 0])

    def test(self, cells: pl.DataFrame) -> stats.Test:
        fit = self.jackknife(cells)
        if fit.estimate is None or fit.left_out is None:
            return stats.Test(None, None, None, None)
        z = np.arctanh(np.clip([fit.estimate, *fit.left_out], -0.999999, 0.999999))
        # A jackknife on few games can be small by luck, so it may not undercut the variance for independent ones.
        variance = max(stats.jackknife_variance(z[1:]), 1 / (cells["n"].sum() - 3))
        test = stats.t_test(z[0], float(variance), len(z) - 2)
        estimate, low, high = (None if value is None else round(float(np.tanh(value)), 10) for value in test[:3])
        return stats.Test(estimate, low, high, None if test.p_value is None else round(test.p_value, 10))


def _correlations(corpus: Corpus, predicted: Any = None) -> list[_Correlation]:
    rows = decided(corpus, predicted)
    if "merlin" not in rows["truth"]:
        raise NotAnswerable("These games have no Merlin.")
    role = pl.col("role")
    games = (
        _talk_by_player(analysable(corpus))
        .group_by("game_id", "cluster", "simulated")
        .agg(
            (pl.col("slot").filter(role == "merlin").first() <= 3).cast(pl.Float64).alias(_EARLY),
            *(
                (pl.col("share") / pl.col("even")).filter(role == name).mean().alias(title)
                for name, title in _SHARES.items()
            ),
            (pl.col("lies").sum() / pl.col("judged").sum()).fill_nan(None).alias(_LIES),
        )
    )
    found = []
    for outcome in CLASSES:
        true, named = pl.col("truth") == outcome, pl.col("predicted").eq_missing(outcome)
        scores = rows.group_by("game_id").agg(y=(2 * (true & named).sum() / (true.sum() + named.sum())).fill_nan(None))
        for predictor in (_EARLY, *_SHARES.values(), _LIES):
            keys = {"outcome": pl.lit(outcome), "predictor": pl.lit(predictor)}
            pairs = games.select("game_id", "cluster", "simulated", **keys, x=predictor).join(scores, on="game_id")
            own = _Correlation(pairs.drop_nulls().sort("game_id"), by=[*keys])
            if own.rows["cluster"].n_unique() >= _LEAST_CLUSTERS and own.jackknife(own.rows).left_out is not None:
                found.append(own)
    if not found:
        raise NotAnswerable(f"A correlation needs at least {_LEAST_CLUSTERS} independent games whose scores differ.")
    return found


@study(
    question="Are roles found more easily when Merlin speaks early, or when evil lies more?",
    plot=None,
    title="correlates of role detection",
    cases=_correlations,
    trial=lambda corpus: _correlations(corpus, rough_guess(corpus))[0].rows,
)
def score_correlates(corpus: Corpus, predicted: Any = None) -> pl.DataFrame:
    """Are roles found more easily when Merlin speaks early, when a role speaks more, or when evil lies more?

    This repeats section 5.2 of Stepputtis et al. (2023). It is Pearson's r over games between a ``predictor`` and an
    ``outcome``, which is the game's F1 for good, evil or Merlin over all rounds. Only Merlin's place is dealt at
    random, so any other real correlation is an ``association``.

    Parameters
    ----------
    predicted : polars or pandas frame, optional
        As for :func:`detection_scores`. By default ``infer(corpus)``.

    Returns
    -------
    polars.DataFrame
        For each ``outcome`` and ``predictor``: the correlation over games as ``estimate``, with a 95% interval and
        ``p_value`` by the cluster jackknife of Fisher's z; Holm's ``p_adjusted``; the correlation ``detectable`` with
        80% power before that correction; whether the paper reports it as ``published``; ``verdict`` and ``reason``.

    See Also
    --------
    talk_by_role, detection_scores

    References
    ----------
    .. [1] Stepputtis et al. (2023). Long-horizon dialogue understanding for role identification in the game of Avalon
       with large language models. Findings of EMNLP.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> roles = ["merlin", "servant", "percival", "morgana", "assassin"]
    >>> log = [(game, role, role, "Hello") for game in range(10) for role in roles[game % 5 :] + roles[: game % 5]]
    >>> corpus = tc.load(pl.DataFrame(log, ["game", "speaker", "role", "text"], orient="row").with_columns(round=1))
    >>> first = corpus.utterances.group_by("game_id").first()
    >>> guess = first.select("game_id", player="speaker", predicted=pl.lit("merlin"))
    >>> table = tc.roles.score_correlates(corpus, guess)
    >>> table.select("predictor", pl.col("estimate").round(2)).row(0)
    ('Merlin among the first three to speak', 0.41)
    """
    measures = _correlations(corpus, predicted)
    table = pl.concat(own.estimates() for own in measures)
    published = pl.Series("published", [key in _PUBLISHED for key in table.select("outcome", "predictor").rows()])
    detectable = (special.ndtri([0.975, 0.8]).sum() / (pl.col("n_clusters") - 3).sqrt()).tanh()
    return results(
        table.insert_column(2, published).with_columns(detectable=detectable),
        simulated=measures[0].rows["simulated"].any(),
        cause=pl.col("predictor") == _EARLY,
        unit="",
        reasons={
            NO_EVIDENCE: "The correlation does not survive Holm's correction.",
            EFFECT: "Roles are dealt at random, so Merlin's place in the order is too.",
            ASSOCIATION: "They go together, but players choose how much to say, and the game's course drives both.",
        },
    )
