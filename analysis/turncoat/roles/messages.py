"""Classifiers of persuasion strategy and of deception, which need no language model."""

from itertools import combinations

import numpy as np
import polars as pl
from numpy.typing import NDArray

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.declaration import study
from turncoat.inference import stats
from turncoat.inference.measures import Cases, Excess, Rate
from turncoat.inference.results import SIZES, results
from turncoat.roles.choice import Array
from turncoat.roles.message_features import ROW, Likeness, described, spoken
from turncoat.roles.training import shuffled_folds

LABELS = ("persuasion", "deception")
_PENALTIES = (2.0, 6.0, 18.0)
_MOST_EXAMPLES, _LEAST_CLUSTERS, _GAMES_AT_ONCE = 4000, 3, 20
_ALL_FOLDS = -1
_KEYS = ("label", "measure", "method")


def _classes(corpus: Corpus, label: str = "persuasion", *, train: Corpus | None = None) -> Rate:
    said = classify_messages(analysable(corpus), label, train=train).select("game_id", "ref", "speaker", "predicted")
    kinds = said.select(kind=pl.col("predicted").unique().sort())
    rows = said.rename({"speaker": "player"}).join(kinds, how="cross")
    return Rate(rows, pl.col("predicted") == pl.col("kind"), by="kind")


@study(
    question="Which strategy of persuasion does each message use?",
    plot=None,
    title="message classes",
    cases=_classes,
    trial=lambda corpus: _examples(analysable(corpus), "persuasion")[1],
)
def classify_messages(corpus: Corpus, label: str = "persuasion", *, train: Corpus | None = None) -> pl.DataFrame:
    """Each chat message's persuasion strategy, or whether it deceives, by kernel ridge regression.

    A message's scores are :math:`k^T (K + p I)^{-1} Y`, where k is its likeness to each labelled message, K theirs to
    each other, and Y their classes. The penalty p is chosen in nested cross-validation, and a message is never
    predicted from its own cluster's labels. :func:`compare` takes the share of messages of each ``kind``.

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

    See Also
    --------
    score_messages : how often it is right.

    References
    ----------
    .. [1] Stepputtis et al. (2023). Long-horizon dialogue understanding for role identification in the game of Avalon
       with large language models. Findings of EMNLP.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> from turncoat import schema
    >>> log = {"game": [*"aabbcc"], "round": 1, "speaker": ["Al", "Bo"] * 3, "text": ["Why me?", "I agree."] * 3}
    >>> games = tc.load(pl.DataFrame(log))
    >>> kind = pl.col("text").replace({"Why me?": "questioning", "I agree.": "agreement"})
    >>> labels = games.utterances.select("game_id", "seq", name=pl.lit("persuasion"), value=kind)
    >>> labels = schema.conform("labels", labels)
    >>> corpus = tc.Corpus({name: getattr(games, name) for name in schema.OWN_TABLES} | {"labels": labels})
    >>> tc.roles.classify_messages(corpus)["predicted"].to_list()[:2]
    ['questioning', 'agreement']
    """
    if label not in LABELS:
        raise unknown("label", label, LABELS)
    if not (train is None or isinstance(train, Corpus)):
        raise InputError("train is a corpus from turncoat.load, or None for the corpus's other clusters.")
    source = analysable(corpus if train is None else train)
    folds, chosen = _examples(source, label)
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


def _examples(source: Corpus, label: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each game's fold, and the messages to learn from."""
    folds = shuffled_folds(source.games.select("game_id", "cluster"))
    labelled = folds.join(labelled_messages(source, label).drop("cluster"), on="game_id", maintain_order="left_right")
    chosen = labelled.head(_MOST_EXAMPLES)
    if chosen["fold"].n_unique() < _LEAST_CLUSTERS or chosen["truth"].n_unique() < 2:
        raise NotAnswerable(
            f"The classifier needs {label} labels of two kinds or more, in at least {_LEAST_CLUSTERS} independent "
            "games. In Python, pass train=turncoat.load('avalon-nlu')."
        )
    return folds, chosen


def labelled_messages(corpus: Corpus, label: str) -> pl.DataFrame:
    """Messages with their ``truth``. For deception: all that evil players say, in games that label any."""
    logged = corpus.labels.filter(pl.col("source").is_null())
    given = logged.filter(name=label).drop_nulls("seq").select(*ROW, truth="value").unique(ROW, keep="first")
    if label == "persuasion":
        return spoken(corpus).join(given, on=ROW, maintain_order="left")
    labelled = logged.filter(pl.col("name").is_in(LABELS))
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


def _truths(corpus: Corpus) -> dict[str, pl.DataFrame]:
    truths = {label: labelled_messages(analysable(corpus), label) for label in LABELS if corpus.labels.height}
    if not (truths := {label: truth for label, truth in truths.items() if truth["truth"].n_unique() > 1}):
        raise NotAnswerable("These games have no labels of persuasion or deception, or of one value only.")
    return truths


def _scored(corpus: Corpus, *, train: Corpus | None = None) -> list[Cases]:
    found: list[Cases] = []
    for label, truth in _truths(corpus).items():
        rows = truth.join(classify_messages(corpus, label, train=train).select(*ROW, "predicted", "score"), on=ROW)
        rows = rows.sort(ROW).select(
            *("game_id", "cluster", "simulated", "ref", "truth", "predicted", "score"),
            player="speaker",
            length=pl.col("text").str.len_chars(),
            label=pl.lit(label),
            measure=pl.lit("micro-F1" if label == "persuasion" else "AUC"),
        )
        found += _micro_f1(rows) if label == "persuasion" else [Cases(rows, by=_KEYS[:2])]
    return found


@study(
    question="How well can persuasion and deception be told from a message?",
    title="message classes against labels",
    cases=_scored,
    trial=lambda corpus: pl.concat(_examples(analysable(corpus), label)[1] for label in _truths(corpus)),
)
def score_messages(corpus: Corpus, *, train: Corpus | None = None) -> pl.DataFrame:
    """How well :func:`classify_messages` finds these games' labels, beside the plainest baselines.

    Micro-F1 is the share of messages classed rightly. The area under the ROC curve is the chance that a lie scores
    above another message. It is no sum over messages, so :func:`compare` takes only the former.

    Returns
    -------
    polars.DataFrame
        For each ``label`` and ``method``, the ``measure`` as ``estimate``, with a 95% interval over clusters.
        Persuasion has micro-F1 beside the commonest class. Deception has the area under the ROC curve, among evil
        players' messages, beside message length. The ``difference`` is paired, and has
        an uncorrected ``p_value``.

    See Also
    --------
    classify_messages

    References
    ----------
    .. [1] Stepputtis et al. (2023). Long-horizon dialogue understanding for role identification in the game of Avalon
       with large language models. Findings of EMNLP.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> from turncoat import schema
    >>> log = {"game": [*"aabbcc"], "round": 1, "speaker": ["Al", "Bo"] * 3, "text": ["Why me?", "I agree."] * 3}
    >>> games = tc.load(pl.DataFrame(log))
    >>> kind = pl.col("text").replace({"Why me?": "questioning", "I agree.": "agreement"})
    >>> labels = games.utterances.select("game_id", "seq", name=pl.lit("persuasion"), value=kind)
    >>> labels = schema.conform("labels", labels)
    >>> corpus = tc.Corpus({name: getattr(games, name) for name in schema.OWN_TABLES} | {"labels": labels})
    >>> tc.roles.score_messages(corpus).select("method", "estimate").rows()
    [('classifier', 1.0), ('commonest class', 0.5), ('difference', 0.5)]
    """
    found = _scored(corpus, train=train)
    simulated, tables = found[0].rows["simulated"].any(), []
    for own in found:
        table = own.estimates() if isinstance(own, Rate | Excess) else _areas(own.rows)
        for row in table.iter_slices(1):
            tested = ["p_value"] * (row["method"][0] == "difference")
            row = row.select(*_KEYS, *stats.Interval._fields, *tested, *SIZES)
            lead = pl.format("The classifier's lead in {} for {}", "measure", "label")
            tables.append(results(row, simulated=simulated, in_family=False, measures=lead))
    return pl.concat(tables, how="diagonal")


def _micro_f1(rows: pl.DataFrame) -> list[Cases]:
    truth = pl.col("truth")
    right, commonest = truth == pl.col("predicted"), truth == truth.mode().min()
    return [
        Rate(rows.with_columns(method=pl.lit("classifier")), right, by=_KEYS),
        Rate(rows.with_columns(method=pl.lit("commonest class")), commonest, by=_KEYS),
        Excess(rows.with_columns(method=pl.lit("difference")), right, baseline=commonest, trials=False, by=_KEYS),
    ]


def _areas(rows: pl.DataFrame) -> pl.DataFrame:
    lie = pl.col("truth") == "deceptive"
    n_lies, n_others = lie.sum().cast(pl.Float64), (~lie).sum().cast(pl.Float64)

    def areas(part: pl.DataFrame) -> Array:
        ranks = (pl.col("score").rank(), pl.col("length").rank())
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
    methods = pl.DataFrame({"method": ["classifier", "message length", "difference"]})
    table = methods.hstack(pl.DataFrame(tests, dict.fromkeys(stats.Test._fields, schema.NUMBER), orient="row"))
    sizes = {"n": pl.len(), "n_games": pl.n_unique("game_id"), "n_clusters": pl.n_unique("cluster")}
    return rows.select(pl.first("label", "measure"), **sizes).cast({pl.UInt32: pl.Int64}).join(table, how="cross")
