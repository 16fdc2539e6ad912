"""Fits the tracer's weights to the labels, and scores it on games that it was not fitted on."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from maintenance.claims.cases import Case
from turncoat.annotate.learned.network import ACTS, Network
from turncoat.annotate.scoring import f1_scores
from turncoat.annotate.tracing.model import Lexical, Model, opinions
from turncoat.annotate.tracing.passages import Floats
from turncoat.datasets.labels import is_set_aside
from turncoat.inference.measures import Rate

#: For a corpus and a cluster, a network that was trained without it.
Stranger = Callable[[str, str], Network]
_FOLDS = 10
_INVENTED_WEIGHT = 3.0
_OVERLAPS = np.linspace(0.1, 0.9, 17)


def fit_lexical(cases: Sequence[Case]) -> Lexical:
    def later(by_case: Iterator[np.ndarray]) -> np.ndarray:
        return np.concatenate([rows[case.reading.later] for rows, case in zip(by_case, cases, strict=True)])

    acts = later(case.acts for case in cases)
    weights = later(np.full(len(case.acts), _weight(case)) for case in cases)
    about = acts > 0
    wording = _regression(later(case.reading.wording for case in cases), about, weights, 1.0)
    attitude = later(case.reading.attitude for case in cases)
    return Lexical(
        wording,
        _regression(later(case.reading.everything(wording) for case in cases), about, weights, 0.4),
        _regression(attitude[about], acts[about] == ACTS.index("challenge"), weights[about], 1.0),
    )


def fit(cases: Sequence[Case], stranger: Stranger) -> Model:
    """A network's opinion counts for what it is worth on games that it has not seen."""
    lexical = fit_lexical(cases)
    found = [(case, lexical.candidates(case.reading)) for case in cases]
    seen = np.vstack([opinions(case.reading, own, stranger(case.corpus, case.cluster)) for case, own in found])
    acts = np.concatenate([case.acts[own.places] for case, own in found])
    weights = np.concatenate([np.full(len(own.places), _weight(case)) for case, own in found])
    about = acts > 0
    dispute = _regression(seen[about], acts[about] == ACTS.index("challenge"), weights[about], 1.0)
    return Model(lexical, _regression(seen, about, weights, 1.0), dispute)


def _weight(case: Case) -> float:
    return _INVENTED_WEIGHT if case.corpus == "invented" else 1.0


def _regression(inputs: Floats, outcome: np.ndarray, weights: Floats, freedom: float) -> Floats:
    fitted = LogisticRegression(C=freedom, solver="newton-cholesky").fit(inputs, outcome, sample_weight=weights)
    return np.append(fitted.coef_[0], fitted.intercept_)


def left_out_scores(cases: Sequence[Case], stranger: Stranger, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Micro-F1 on sure claims. ``verdicts`` are the judge's, which was given the claims of the reference labels."""
    clusters = sorted({(case.corpus, case.cluster) for case in cases})
    aside = {key for key in clusters if key[0] != "invented" and is_set_aside(*key)}
    protocols = {"games left out": [set(clusters[fold::_FOLDS]) for fold in range(_FOLDS)], "games set aside": [aside]}
    rows = []
    for protocol, parts in protocols.items():
        for part in parts:
            training = [case for case in cases if (case.corpus, case.cluster) not in part]
            model, least = fit(training, stranger), _best_overlap(training)
            for case in cases:
                if (case.corpus, case.cluster) in part and not case.unsure:
                    guesses = {
                        "tracer": model.judge(case.reading, stranger(case.corpus, case.cluster))[0],
                        "tracer without the network": model.judge(case.reading, None)[0],
                        "word overlap": _by_overlap(case, least),
                    }
                    if case.labels == "reference":
                        marked = dict(verdicts.filter(claim_id=case.claim_id).select("ref", "act").rows()[1:])
                        guesses["judge"] = np.array([ACTS.index(marked.get(ref, "none")) for ref in case.refs])
                    rows += [(protocol, *row) for row in _matches(case, guesses)]
    by = ["protocol", "corpus", "labels", "method"]
    matches = pl.DataFrame(rows, [*by, "cluster", "guess", "act"], orient="row")
    marks = [
        matches.with_columns(
            measure=pl.lit(f"F1 of {act}s"), predicted=pl.col("guess") == act, labelled=pl.col("act") == act
        )
        for act in ACTS[1:]
    ]
    f1 = f1_scores(pl.concat(marks).filter(pl.col("predicted") | pl.col("labelled")), [*by, "measure"])
    repeats = matches.filter(guess="repeat").with_columns(
        game_id="cluster", measure=pl.lit("repeats that are challenges")
    )
    opposite = Rate(repeats, pl.col("act") == "challenge", by=[*by, "measure"]).estimates().drop("count", "n_games")
    return pl.concat([f1, opposite], how="diagonal").sort(*by, "measure")


def _matches(case: Case, guesses: dict[str, np.ndarray]) -> Iterator[tuple[object, ...]]:
    # Outside Clocktower the sure false claims are too few to score alone.
    group = (case.corpus, case.labels if case.corpus in ("clocktower", "invented") else "false and true claims")
    for method, guess in guesses.items():
        for at in np.flatnonzero(guess | case.acts):
            yield *group, method, case.cluster, ACTS[guess[at]], ACTS[case.acts[at]]


def _by_overlap(case: Case, least: float) -> np.ndarray:
    """The baseline: a repeat has a sentence with this share of the claim's words."""
    stems = sorted(case.reading.claim.given.stems)
    talk = case.reading.talk
    overlap = talk.most(talk.stems.holds(stems).sum(axis=1)) / max(len(stems), 1)
    return np.asarray((overlap >= least) & case.reading.later).astype(int)


def _best_overlap(cases: Sequence[Case]) -> float:
    labelled = np.concatenate([case.acts == ACTS.index("repeat") for case in cases])

    def f1(least: float) -> float:
        predicted = np.concatenate([_by_overlap(case, least) for case in cases])
        return float(2 * (predicted * labelled).sum() / (predicted.sum() + labelled.sum()))

    return float(max(_OVERLAPS, key=f1))
