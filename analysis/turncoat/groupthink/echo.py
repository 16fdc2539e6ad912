"""How much wording messages share with those before them, beside a shuffled order."""

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import IS_PLAY, analysable, public_rows, with_game
from turncoat.errors import InputError, NotAnswerable
from turncoat.inference import stats

_GROUP = ("game_id", "kind", "occasion")
_MESSAGE = ("game_id", "seq")
_MEASURES = ("previous", "any_earlier")


@by_partition_sorted
def echoes(corpus: Corpus, *, words: int = 4) -> pl.DataFrame:
    """For each message, the share of its phrases that others used before it: the rows behind :func:`echoed_wording`.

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
    said = games.utterances.filter(IS_PLAY, pl.col("kind").is_in(["speech", "vote_reason"]))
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
    models = games.players.select("game_id", "model", "human", speaker="player")
    table = messages.join(_overlaps(messages, words), on="message").join(models, on=["game_id", "speaker"])
    model = pl.when("human").then(pl.lit("people")).otherwise(pl.col("model").fill_null("unknown"))
    measures = (name + suffix for name in _MEASURES for suffix in ("", "_shuffled"))
    columns = (*_MESSAGE, "ref", "speaker", "model", "kind", *measures)
    return with_game(
        table.with_columns(model=model).select(*columns, weight=1 - 1 / pl.col("size")).sort(_MESSAGE), games
    )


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


def echoed_wording(corpus: Corpus, *, words: int = 4) -> pl.DataFrame:
    """The share of a message's phrases that were in the ``previous`` message, or in ``any_earlier`` one.

    Vote reasons are compared within their ballot, and each speaker's first open message within its round. Players
    with one prompt and one model write alike unaided, so read ``observed`` as similarity. Only its excess over
    the shuffled order, which is an exact expectation, depends on who came after whom. For ``any_earlier`` that
    excess is next to nothing by construction, and reflects only whether the longer messages come first.

    Parameters
    ----------
    words : int
        The length of a phrase.

    Returns
    -------
    polars.DataFrame
        For each ``kind`` of message, ``model`` and ``measure``: ``observed``, the shuffled ``baseline``, and their
        difference as ``estimate``, with a 95% interval over clusters and ``p_value``.
    """
    messages = echoes(corpus, words=words)
    if messages.is_empty():
        raise NotAnswerable(f"No round or ballot has two open messages of {words} words or more.")
    rows = []
    for key, part in messages.sort("kind", "model", "cluster").group_by("kind", "model", maintain_order=True):
        for measure in _MEASURES:
            # A first message has no overlap of its own, but is not first in most other orders.
            shuffled = pl.col(f"{measure}_shuffled")
            own = part.group_by("cluster", maintain_order=True).agg(
                seen=pl.col(measure).sum(), chance=(shuffled * pl.col("weight")).sum(), n=pl.col(measure).count()
            )
            seen, chance, n = own.drop("cluster").sum().row(0)
            if n:
                test = stats.ratio(own["seen"] - own["chance"], own["n"])
                rows.append((*key, measure, seen / n, chance / n, *test, n, part["game_id"].n_unique(), len(own)))
    columns: schema.Columns = dict.fromkeys(("kind", "model", "measure"), schema.TEXT)
    columns |= dict.fromkeys(("observed", "baseline", *stats.Test._fields), schema.NUMBER)
    columns |= dict.fromkeys(("n", "n_games", "n_clusters"), schema.INTEGER)
    return pl.DataFrame(rows, columns, orient="row").with_columns(simulated=messages["simulated"].any())
