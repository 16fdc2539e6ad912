"""How much wording messages share with those before them, beside a shuffled order."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import IS_PLAY, IS_UNSPACED, analysable, public_rows, with_game
from turncoat.errors import InputError, NotAnswerable
from turncoat.features import needs
from turncoat.features.declaration import study
from turncoat.features.standing import MODEL_OR_PEOPLE
from turncoat.inference.measures import Excess
from turncoat.inference.results import results

_GROUP = ("game_id", "kind", "occasion")
_MESSAGE = ("game_id", "seq")
_MEASURES = ("previous", "any_earlier")
_KEYS = ("kind", "model", "measure")


@by_partition_sorted
def echoes(corpus: Corpus, *, words: int = 4) -> pl.DataFrame:
    """For each message, the share of its phrases that others used before it. See :func:`lexical_entrainment`.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``seq``, ``ref``, ``speaker``, ``model`` and ``kind``. ``previous`` and ``any_earlier`` are null
        for a first message, and each has its expectation in a shuffled order as ``..._shuffled``, where
        ``weight`` is the chance of not coming first.
    """
    if words < 1:
        raise InputError("A phrase has at least 1 word.")
    games = analysable(corpus)
    public = public_rows(games)
    is_reason = pl.col("kind") == "vote_reason"
    said = games.utterances.filter(IS_PLAY, ~IS_UNSPACED, pl.col("kind").is_in(["speech", "vote_reason"]))
    messages = (
        said.filter(is_reason | pl.struct(_MESSAGE).is_in(public.select(pl.struct(_MESSAGE)).to_series().implode()))
        .select(
            *_MESSAGE,
            *("ref", "speaker", "kind"),
            occasion=pl.when(is_reason).then("ballot").otherwise(pl.col("round").cast(pl.String)),
            word=pl.col("text").str.to_lowercase().str.extract_all(r"[\w']+"),
        )
        .filter(pl.col("word").list.len() >= words)
        # A speaker's later messages would echo their own first.
        .unique([*_GROUP, "speaker"], keep="first", maintain_order=True)
        .with_columns(place=pl.int_range(pl.len()).over(_GROUP), size=pl.len().over(_GROUP).cast(pl.Float64))
        .filter(pl.col("size") > 1)
        .with_row_index("message")
        .with_columns(group=pl.col("message").first().over(_GROUP))
    )
    models = games.players.select("game_id", model=MODEL_OR_PEOPLE.fill_null("unknown"), speaker="player")
    table = messages.join(_overlaps(messages, words), on="message").join(models, on=["game_id", "speaker"])
    measures = (name + suffix for name in _MEASURES for suffix in ("", "_shuffled"))
    columns = (*_MESSAGE, "ref", "speaker", "model", "kind", *measures)
    return with_game(table.select(*columns, weight=1 - 1 / pl.col("size")).sort(_MESSAGE), games)


def _overlaps(messages: pl.DataFrame, words: int) -> pl.DataFrame:
    place, size, holders = pl.col("place"), pl.col("size"), pl.col("holders")
    phrase = pl.struct(pl.col("word").shift(-step).alias(str(step)) for step in range(words)).hash()
    starts_a_run = (pl.col("group") != pl.col("group").shift()) | (pl.col("phrase") != pl.col("phrase").shift())
    return (
        messages.select("message", "group", "place", "size", "word")
        .explode("word")
        .with_columns(pl.col("word").hash())
        .with_columns(phrase=phrase)
        .filter(pl.col("message") == pl.col("message").shift(1 - words))
        .unique(["message", "phrase"])
        .sort("group", "phrase", "place")
        .with_columns(new=starts_a_run.fill_null(True))
        .with_columns(holders=pl.len().over(pl.col("new").cum_sum()), adjacent=~pl.col("new") & (place.diff() == 1))
        .group_by("message")
        .agg(
            previous=pl.col("adjacent").filter(place > 0).mean(),
            any_earlier=(~pl.col("new")).filter(place > 0).mean(),
            # Both expectations are given that the message does not come first.
            previous_shuffled=((holders - 1) / (size - 1)).mean(),
            any_earlier_shuffled=((holders - 1) / holders * size / (size - 1)).mean(),
        )
    )


def _shares(corpus: Corpus, words: int) -> pl.DataFrame:
    messages = echoes(corpus, words=words)
    if messages.is_empty():
        raise NotAnswerable(f"No round or ballot has two open messages of {words} words or more.")
    # A first message has no overlap of its own, but is not first in most other orders.
    return pl.concat(
        messages.select(
            *("game_id", "cluster", "simulated", "ref", "kind", "model"),
            player="speaker",
            measure=pl.lit(measure),
            value=pl.col(measure).fill_null(0),
            n=pl.col(measure).is_not_null(),
            baseline=pl.col(f"{measure}_shuffled") * pl.col("weight"),
        )
        for measure in _MEASURES
    )


def _excess(shares: pl.DataFrame) -> Excess:
    rows = shares.filter(pl.col("n").any().over(*_KEYS, "cluster"))
    return Excess(rows, "value", n="n", baseline="baseline", trials=False, by=_KEYS, who=["model"])


@study(
    question="Do speakers take up the wording of those before them?",
    needs=[needs.talk],
    cases=lambda corpus, words=4: _excess(_shares(corpus, words)),
)
def lexical_entrainment(corpus: Corpus, *, words: int = 4) -> pl.DataFrame:
    """The share of a message's phrases that were in the ``previous`` message, or in ``any_earlier`` one.

    The estimate is :math:`s - E[s]`, where s is that share's mean over messages, and E its exact expectation if
    they came in a shuffled order. Vote reasons are compared within their ballot, and each speaker's first open
    message within its round. Players with one prompt and one model write alike unaided, so read s as similarity:
    only the excess depends on who came after whom. For ``any_earlier`` it is next to nothing by construction, and
    reflects only whether the longer messages come first. Messages in a script with no spaces are left out.

    Parameters
    ----------
    words : int
        The length of a phrase.

    Returns
    -------
    polars.DataFrame
        For each ``kind`` of message, ``model`` and ``measure``: ``observed``, the shuffled ``baseline``, and their
        difference as ``estimate``, with a 95% interval over clusters, an uncorrected ``p_value`` and a ``verdict``.

    See Also
    --------
    conformity, herding

    References
    ----------
    .. [1] Brennan and Clark (1996). Conceptual pacts and lexical choice in conversation. Journal of Experimental
       Psychology: Learning, Memory, and Cognition 22(6).

    Examples
    --------
    >>> import turncoat as tc
    >>> said = ["Ann is too quiet", "Ann is too quiet", "I trust her fully"]
    >>> log = pl.DataFrame({"game": 1, "round": 1, "speaker": ["Bo", "Cy", "Di"], "text": said})
    >>> table = tc.groupthink.lexical_entrainment(tc.load(log))
    >>> table.select("measure", "observed", pl.col("baseline").round(2)).row(0)
    ('previous', 0.5, 0.33)
    """
    shares = _shares(corpus, words)
    # These also count the clusters in which a model only ever speaks first.
    over_all = shares.group_by(_KEYS).agg(
        baseline=pl.col("baseline").sum() / pl.col("n").sum(),
        n_games=pl.col("game_id").n_unique().cast(pl.Int64),
        n_clusters=pl.col("cluster").n_unique().cast(pl.Int64),
    )
    table = _excess(shares).estimates().update(over_all, on=_KEYS).sort(_KEYS, descending=[False, False, True])
    return results(table, simulated=shares["simulated"].any(), in_family=False, measures="The excess of shared phrases")
