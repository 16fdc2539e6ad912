"""The labels on messages: a user's own, and those that came with the log."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import as_corpus
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.needs import Need

# A log's own labels have a kind and a value, as in "persuasion: appeal".
FULL_NAME = pl.concat_str("name", "value", separator=": ", ignore_nulls=True)
_NO_LABELS = (
    "No message of these games has a label, or all are unread. In Python, attach your own with corpus.with_labels."
)
labelled = Need(lambda corpus: not message_labels(corpus)["unread"].all(), _NO_LABELS)


def message_labels(corpus: Corpus) -> pl.DataFrame:
    """The rows of ``labels`` that are about a message. ``unread`` is true or false."""
    return corpus.labels.drop_nulls("seq").with_columns(pl.col("unread").fill_null(False))


def label_names(corpus: Corpus, label: str | None) -> list[str]:
    """That label, if some message has it. For None, every label, with the commonest first."""
    rows = message_labels(as_corpus(corpus))
    names = rows.filter(~pl.col("unread")).group_by(label=FULL_NAME).len().sort(-pl.col("len").cast(pl.Int64), "label")
    if names.is_empty():
        raise NotAnswerable(_NO_LABELS)
    if label is None:
        return names["label"].to_list()
    if not isinstance(label, str):
        raise InputError(f"Give the name of one label, such as {names['label'][0]!r}, or none for all.")
    if uses_of(corpus, [label]).is_empty():
        raise unknown("label", label, names["label"])
    return [label]


def uses_of(corpus: Corpus, labels: list[str]) -> pl.DataFrame:
    """``game_id``, ``label``, ``seq``, ``unread`` and ``source``. A label of the log also answers to its kind."""
    rows = message_labels(corpus)
    named = pl.concat(rows.with_columns(label=name) for name in (FULL_NAME, pl.col("name")))
    named = named.filter(pl.col("label").is_in(labels)).sort("game_id", "label", "seq", "unread", maintain_order=True)
    named = named.select("game_id", "label", "seq", "unread", pl.col("source").fill_null("log"))
    return named.unique(["game_id", "label", "seq"], keep="first", maintain_order=True)
