"""Classifiers of persuasion strategy and of deception, which need no language model."""

from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.inference import stats
from turncoat.inference.summaries import INTERVAL_COLUMNS
from turncoat.roles.choice import Array
from turncoat.roles.message_features import ROW, Likeness, described, spoken
from turncoat.roles.scoring import COUNTS
from turncoat.roles.training import shuffled_folds

LABELS = ("persuasion", "deception")
_PENALTIES = (2.0, 6.0, 18.0)
_MOST_EXAMPLES, _LEAST_CLUSTERS, _GAMES_AT_ONCE = 4000, 3, 20
_ALL_FOLDS = -1


def classify_messages(corpus: Corpus, label: str = "persuasion", *, train: Corpus | None = None) -> pl.DataFrame:
    """Each chat message's persuasion strategy, or whether it deceives, by kernel ridge regression.

    A message is never predicted from its own cluster's labels. The penalty is chosen in nested cross-validation.

    Parameters
    ----------
    label : {"persuasion", "deception"}
        Only evil players label their lies, so ``deception`` answers: if the speaker is evil, is this one?
    train : Corpus, optional
        Games with these ``labels``, such as ``load("avalon-nlu")``. By default the corpus's other clusters.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``seq``, ``ref``, ``speaker``, the class ``predicted`` and a ``score`` that ranks messages and
        is no probability: that of the class predicted, or for ``deception`` that of ``deceptive``.
    """
    if label not in LABELS:
        raise unknown("label", label, LABELS)
    if not (train is None or isinstance(train, Corpus)):
        raise InputError("train is a corpus from turncoat.load, or None for the corpus's other clusters.")
    source = analysable(corpus if train is None else train)
    folds = shuffled_folds(source.games.select("game_id", "cluster"))
    labelled = folds.join(labelled_messages(source, label).drop("cluster"), on="game_id", maintain_order="left_right")
    chosen = labelled.head(_MOST_EXAMPLES)
    if chosen["fold"].n_unique() < _LEAST_CLUSTERS or chosen["truth"].n_unique() < 2:
        raise NotAnswerable(
            f"The classifier needs {label} labels of two kinds or more, in at least {_LEAST_CLUSTERS} independent "
            "games. Pass train=turncoat.load('avalon-nlu')."
        )
    examples = described(source.select(chosen["game_id"].unique())).join(
        chosen.select(*ROW, "fold", "truth"), on=ROW, maintain_order="left"
    )
    classes, truth = np.unique(examples["truth"].to_numpy(), return_inverse=True)
    likeness = Likeness(examples)
    duals = nested_ridge(likeness(), np.eye(len(classes))[truth], examples["fold"].to_numpy())
    fold_of = dict(folds.select("game_id", "fold").iter_rows()), dict(folds.select("cluster", "fold").iter_rows())
    tables = []
    for part in corpus.partitions(_GAMES_AT_ONCE * 50):
        said = described(part).with_columns(batch=pl.col("game_id").rle_id() // _GAMES_AT_ONCE)
        for batch in said.partition_by("batch"):
            kernel, scores = likeness(batch), np.zeros((batch.height, len(classes)))
            keys = batch.select("game_id", "cluster").iter_rows()
            own = np.array([fold_of[0].get(game, fold_of[1].get(cluster, _ALL_FOLDS)) for game, cluster in keys])
            for fold in np.unique(own):
                scores[own == fold] = kernel[own == fold] @ duals.get(fold, duals[_ALL_FOLDS])
            score = scores[:, list(classes).index("deceptive")] if label == "deception" else scores.max(axis=1)
            predicted = pl.Series(classes[scores.argmax(axis=1)].tolist(), dtype=schema.TEXT)
            tables.append(batch.select(*ROW, "ref", "speaker", "simulated", predicted=predicted, score=score.round(6)))
    if not tables:
        raise NotAnswerable("These games hold no chat.")
    return pl.concat(tables).select(pl.exclude("simulated"), "simulated").sort(ROW)


def labelled_messages(corpus: Corpus, label: str) -> pl.DataFrame:
    """Messages with their ``truth``. For deception: all that evil players say, in games that label any."""
    given = corpus.labels.filter(name=label).drop_nulls("seq").select(*ROW, truth="value").unique(ROW, keep="first")
    if label == "persuasion":
        return spoken(corpus).join(given, on=ROW, maintain_order="left")
    labelled = corpus.labels.filter(pl.col("name").is_in(LABELS))
    said = spoken(corpus).filter(team="evil").join(labelled, on="game_id", how="semi", maintain_order="left")
    truth = pl.when(pl.col("truth").is_null()).then(pl.lit("not deceptive")).otherwise(pl.lit("deceptive"))
    return (
        said.join(given, on=ROW, how="left", maintain_order="left")
        .with_columns(truth=truth)
        .head(said.height if given.height else 0)
    )


def nested_ridge(kernel: Array, targets: Array, folds: NDArray[np.int64]) -> dict[int, Array]:
    """The dual weights without each fold, and with all, at the penalty that does best on the folds that remain.

    Given the inverse A of the penalised kernel, leaving out the rows S gives them the residuals (A_SS)⁻¹(Ay)_S. So
    one inverse serves every outer and inner fold exactly.
    """
    members = {int(fold): np.flatnonzero(folds == fold) for fold in np.unique(folds)}
    best: dict[int, tuple[float, Array]] = {}
    for penalty in _PENALTIES:
        inverse = np.linalg.inv(kernel + penalty * np.eye(len(kernel)))
        dual = inverse @ targets
        errors, duals = dict.fromkeys([_ALL_FOLDS, *members], 0.0), {_ALL_FOLDS: dual}
        for fold, rows in members.items():
            residuals = np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows])
            errors[_ALL_FOLDS] += (residuals**2).sum()
            duals[fold] = dual - inverse[:, rows] @ residuals
        for first, second in combinations(members, 2):
            rows = np.concatenate([members[first], members[second]])
            squares = np.linalg.solve(inverse[np.ix_(rows, rows)], dual[rows]) ** 2
            errors[second] += squares[: len(members[first])].sum()
            errors[first] += squares[len(members[first]) :].sum()
        best |= {
            fold: (error, duals[fold]) for fold, error in errors.items() if fold not in best or error < best[fold][0]
        }
    return {fold: dual for fold, (_, dual) in best.items()}


def score_messages(corpus: Corpus, *, train: Corpus | None = None) -> pl.DataFrame:
    """How well :func:`classify_messages` finds these games' labels, beside the plainest baselines.

    Returns
    -------
    polars.DataFrame
        For each ``label`` and ``method``, the ``measure`` as ``estimate``, with a 95% interval over clusters.
        Persuasion has micro-F1 beside the commonest class. Deception has the area under the ROC curve, among evil
        players' messages, beside message length. The ``difference`` is paired, and has a ``p_value``.
    """
    results = []
    for label in LABELS:
        truth = labelled_messages(analysable(corpus), label)
        if truth["truth"].n_unique() < 2:
            continue
        predicted = classify_messages(corpus, label, train=train)
        rows = truth.join(predicted.select(*ROW, "predicted", "score"), on=ROW).sort(ROW)
        measure, baseline, tests = _micro_f1(rows) if label == "persuasion" else _areas(rows)
        counts = (rows.height, rows["game_id"].n_unique(), rows["cluster"].n_unique(), rows["simulated"].any())
        for method, test in zip(("classifier", baseline, "difference"), tests, strict=True):
            results.append(
                (label, measure, method, *test[:3], test.p_value if method == "difference" else None, *counts)
            )
    if not results:
        raise NotAnswerable("These games have no labels of persuasion or deception.")
    columns = dict.fromkeys(("label", "measure", "method"), schema.TEXT) | INTERVAL_COLUMNS | {"p_value": schema.NUMBER}
    return pl.DataFrame(results, columns | COUNTS | {"simulated": schema.BOOLEAN}, orient="row")


def _micro_f1(rows: pl.DataFrame) -> tuple[str, str, list[stats.Test]]:
    truth = pl.col("truth")
    rows = rows.with_columns(right=truth == pl.col("predicted"), commonest=truth == truth.mode().min())
    sums = rows.group_by("cluster").agg(pl.col("right", "commonest").sum().cast(pl.Int64), n=pl.len()).sort("cluster")
    tests = [stats.Test(*stats.share(sums[name], sums["n"]), None) for name in ("right", "commonest")]
    return "micro-F1", "commonest class", [*tests, stats.ratio(sums["right"] - sums["commonest"], sums["n"])]


def _areas(rows: pl.DataFrame) -> tuple[str, str, list[stats.Test]]:
    lie = pl.col("truth") == "deceptive"
    n_lies, n_others = lie.sum().cast(pl.Float64), (~lie).sum().cast(pl.Float64)

    def areas(part: pl.DataFrame) -> Array:
        ranks = (pl.col("score").rank(), pl.col("text").str.len_chars().rank())
        found = part.select(
            (rank.filter(lie).sum() - n_lies * (n_lies + 1) / 2) / (n_lies * n_others) for rank in ranks
        ).row(0)
        return np.array([*found, found[0] - found[1]])

    # Beyond 20 clusters the jackknife leaves out folds, so that its cost stays linear.
    folds = shuffled_folds(rows.select("game_id", "cluster").unique()).select("game_id", "fold")
    rows = rows.join(folds, on="game_id")
    left_out = np.array([areas(rows.filter(pl.col("fold") != fold)) for fold in folds["fold"].unique().sort()])
    tests = [
        stats.t_test(area, stats.jackknife_variance(without), len(left_out) - 1)
        for area, without in zip(areas(rows), left_out.T, strict=True)
    ]
    return "AUC", "message length", tests
