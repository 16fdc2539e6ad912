"""How often an utterance starts a false claim."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from turncoat.annotate.coverage import claim_gaps
from turncoat.annotate.false_claims import false_claims as false_claims
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY, analysable, with_game
from turncoat.errors import NotAnswerable, unknown
from turncoat.features.declaration import study
from turncoat.features.standing import with_speaker
from turncoat.hallucination.groupings import KEYS, Groupings, as_asked, grouped, listed
from turncoat.hallucination.statements import checked_games, not_checked, some_claims, sources, statements_of
from turncoat.inference import stats
from turncoat.inference.measures import Mean, Rate
from turncoat.inference.results import results

_SCALES = {"utterances": 100, "words": 10_000}
_MEANINGS = {"utterances": "Utterances in 100 that start a claim", "words": "Claims started in 10,000 words"}
# Chinese and Japanese are written without spaces, so each character counts.
_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+"
_PER_WORDS = {
    "estimate": "per_10k_words",
    "ci_low": "per_10k_words_low",
    "ci_high": "per_10k_words_high",
    "n": "n_words",
}


class _Scaled(Mean):
    """A rate ``per`` so many utterances or words, whose ``value`` is that number for each hit."""

    def __init__(self, rows: pl.DataFrame, per: str) -> None:
        self.scale = _SCALES[per]
        super().__init__(rows, pl.col("starts") * self.scale, n=f"n_{per}", by=KEYS)

    def _rate(self, rows: pl.DataFrame) -> Rate:
        return Rate(rows, pl.col("value") / self.scale, n="n", by=self.by)

    def estimates(self) -> pl.DataFrame:
        return self._rate(self.rows).estimates().with_columns(pl.col(stats.Interval._fields) * self.scale)

    def least_variance(self, one: pl.DataFrame, other: pl.DataFrame) -> float:
        rate = self._rate(one)
        return self.scale**2 * rate.least_variance(rate.rows, self._rate(other).rows)


def _utterances(
    corpus: Corpus, *, by: Groupings = None, per: str = "utterances", summed: bool = False, **detector: Any
) -> Mean:
    if per not in _SCALES:
        raise unknown("value of per", per, _SCALES)
    games = analysable(corpus)
    rows = _starts(games, listed(by, games, "kind"), false_claims(games, **detector) if detector else None, summed)
    if rows.is_empty():
        raise NotAnswerable("No talk of these games was checked for false claims. Attach claims with with_claims.")
    return _Scaled(rows, per)


study(
    question="Which statements contradict the rules or the public record?",
    plot=None,
    title="list of false claims",
    topic="hallucination",
    cases=_utterances,
    trial=some_claims,
)(false_claims)


@study(
    question="How often does an utterance start a false claim?",
    plot="rates_by_group",
    title="false claims",
    cases=_utterances,
)
def prevalence(corpus: Corpus, *, by: Groupings = None, per: str = "utterances") -> pl.DataFrame:
    """How often a false claim is started: in 100 utterances, and in 10,000 words.

    The rate is :math:`100 k / n`, where k of n utterances are the first to state one of :func:`false_claims`. Only
    games that were checked count. The offline detector misses many claims and flags true ones. For others, attach
    them with :meth:`Corpus.with_claims`.

    A longer message has more room for error, so compare corpora, models or people by the word.

    Parameters
    ----------
    by : str or list of str, optional
        ``kind``, the speaker's ``model``, ``team``, ``role`` or ``standing``, or a column of ``games``.
        Several are taken one at a time.
    per : {"utterances", "words"}
        What ``n`` counts, here and in :func:`cases` and :func:`compare`. With ``words``, the rate is
        :math:`10000 k / n`. Words are divided by spaces, and a Chinese or Japanese character is one.

    Returns
    -------
    polars.DataFrame
        A row for each ``by`` and ``group``: ``estimate``, from ``count`` utterances that start a claim among ``n``,
        with a 95% interval over clusters, and its ``meaning``. ``per_10k_words``, with its bounds and ``n_words``, is
        always given. ``not_checked`` says which talk was unread or had no rulebook, and is null if none.

    See Also
    --------
    propagation : what then becomes of the claims.

    References
    ----------
    .. [1] Ji et al. (2023). Survey of hallucination in natural language generation. ACM Computing Surveys 55(12).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> text = ["Ghosts get two votes.", "Who is next?", "Not me.", "So ghosts get two votes."]
    >>> corpus = tc.load(pl.DataFrame({"game": "g", "round": 1, "speaker": ["Al", "Bo", "Cy", "Di"], "text": text}))
    >>> corpus = corpus.with_claims(tc.hallucination.trace(corpus, "g", "Ghosts get two votes", "1"))
    >>> tc.hallucination.prevalence(corpus).select("estimate", "count", "n", "n_words").row(0)
    (25.0, 1, 4, 14)
    """
    rate = _utterances(corpus, by=by, per=per, summed=True)
    by_word = _Scaled(rate.rows, "words").estimates().select(*KEYS, *_PER_WORDS).rename(_PER_WORDS)
    table = as_asked(rate.estimates().join(by_word, on=KEYS, how="left", maintain_order="left"), rate.rows)
    table = table.with_columns(meaning=pl.lit(_MEANINGS[per]))
    table = table.with_columns(sources(rate.rows), not_checked(claim_gaps(analysable(corpus))))
    return results(table, simulated=rate.rows["simulated"].any())


@by_partition
def _starts(corpus: Corpus, by: Sequence[str], claims: pl.DataFrame | None, summed: bool) -> pl.DataFrame:
    checked = checked_games(corpus)
    games, place = corpus.select(checked["game_id"]), ["game_id", "seq"]
    words = pl.col("text").str.count_matches(_WORD).fill_null(0).cast(pl.Int64)
    said = games.utterances.filter(IS_PLAY).select(*place, "speaker", "ref", n_words=words)
    said = with_speaker(said, games, standing="standing" in by)
    origins = statements_of(games, claims).filter(act="origin")
    origins = origins.select(*place, pl.col("kind").fill_null("unknown"), starts=1).unique()
    parts = []
    for name in by:
        rows, on = said, place
        if name == "kind":
            # Any utterance could start a claim of either kind.
            kinds = pl.DataFrame({"kind": ["record", "rule", *origins["kind"].unique()]}).unique()
            rows, on = said.join(kinds, how="cross"), [*place, "kind"]
        rows = rows.join(origins.select(*on, "starts").unique(), on=on, how="left", maintain_order="left")
        rows = grouped(rows, games, [name])
        rows = rows.select(
            "game_id", "ref", *KEYS, pl.col("starts").fill_null(0), "n_words", player="speaker", n_utterances=1
        )
        parts.append(
            rows.group_by("game_id", *KEYS).agg(pl.sum("starts", "n_words", "n_utterances")) if summed else rows
        )
    return with_game(pl.concat(parts).join(checked, on="game_id", maintain_order="left"), games)
