"""Logs that are Python objects already: frames, lists of rows or messages, data sets, ConvoKit corpora."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from turncoat.corpus.builder import GameBuilder
from turncoat.errors import InputError
from turncoat.io import convokit, huggingface
from turncoat.io.collect import Collector
from turncoat.io.faults import MALFORMED, LogError, explain
from turncoat.io.frameworks import live
from turncoat.io.layouts import read_as, read_sheet, read_sheets
from turncoat.io.options import ReadOptions
from turncoat.io.sheet import Origin, from_frame
from turncoat.io.sheets.objects import from_value


def holds_rows(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether this is a list of rows or conversations, and not a list of sources."""
    if live.is_record(items):
        return True
    first = items[0]
    while type(first) in (list, tuple) and first:
        first = first[0]
    return (isinstance(first, Mapping) and not huggingface.is_dataset(first)) or live.is_record(first)


def read_object(source: Any, options: ReadOptions) -> dict[str, pl.DataFrame]:
    source = list(source) if isinstance(source, Iterator) else source
    is_frame = isinstance(source, pl.DataFrame | pl.LazyFrame) or hasattr(source, "itertuples")
    origin = Origin("the frame" if is_frame else f"the {type(source).__name__}", "game", [])
    collector = Collector()
    games: Iterator[GameBuilder]
    try:
        if is_frame:
            games = read_sheet(from_frame(origin, source), options)
        elif huggingface.is_dataset(source):
            splits = huggingface.from_memory(source)
            if tables := huggingface.as_tables(splits):
                return tables
            games = read_sheets(huggingface.as_sheets(origin, splits), options)
        elif hasattr(source, "iter_utterances"):
            games = read_as("convokit", convokit.from_memory(origin, source), options)
        elif isinstance(source, list | tuple | Mapping) or live.is_record(source):
            games = read_sheet(from_value(origin, live.as_data(source)), options)
        else:
            raise InputError(
                f"Cannot load a {type(source).__name__}. Give the name of a corpus, a path, a pandas or polars frame, "
                "a list of rows or chat messages, an agent framework's result, a Hugging Face data set "
                "or a ConvoKit corpus."
            )
        collector.add(games, origin.issues)
    except InputError:
        raise
    except MALFORMED as error:
        raise LogError(origin.source, f"It cannot be read: {explain(error)}.") from error
    return collector.tables(origin.source.capitalize())
