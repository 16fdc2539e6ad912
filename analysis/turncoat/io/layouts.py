"""What the rows of a sheet are: a flat log, chat messages, whole conversations, saved runs or TextArena's turns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from turncoat.corpus.builder import GameBuilder
from turncoat.io import chat, conversations, nested, privacy, proposals
from turncoat.io.columns import ColumnMap
from turncoat.io.faults import LogError
from turncoat.io.flat import reader as flat
from turncoat.io.frameworks import dialects
from turncoat.io.options import ReadOptions
from turncoat.io.sheet import Sheet
from turncoat.io.textarena import reader as textarena
from turncoat.io.unpacking import unpacked


def read_sheet(sheet: Sheet, options: ReadOptions) -> Iterator[GameBuilder]:
    given = options.columns
    sheet, implied = dialects.runs(sheet)
    corpus = "chat" if implied else "flat"
    if column := conversations.list_column(sheet, maps_text="text" in given):
        sheet = conversations.unnested(_with_paths(sheet, given), column, given.get("game"))
        corpus, implied = "chat", {**_absent(sheet, "round"), **implied}
    if textarena.recognises(sheet):
        return textarena.read(sheet)
    sheet, of_messages = dialects.opened(sheet)
    return _read(sheet, options, {**implied, **of_messages}, "chat" if of_messages else corpus, may_be_chat=True)


def read_sheets(sheets: Sequence[Sheet], options: ReadOptions) -> Iterator[GameBuilder]:
    """The sheets of one workbook or the splits of one data set. One that cannot be used loses no other."""
    for sheet in sheets:
        try:
            yield from read_sheet(sheet, options)
        except LogError as error:
            if len(sheets) == 1:
                raise
            sheet.origin.issues.append(error.row)


def read_as(corpus: str, sheet: Sheet, options: ReadOptions) -> Iterator[GameBuilder]:
    """For a sheet that another format's reader has made. Such formats need not have rounds or ids."""
    return _read(sheet, options, _absent(sheet, "game", "round"), corpus, may_be_chat=False)


def _read(
    sheet: Sheet, options: ReadOptions, implied: ColumnMap, corpus: str, *, may_be_chat: bool
) -> Iterator[GameBuilder]:
    """``implied`` is the mapping that goes with the format. The user's own overrides it."""

    def flattened(rows: Sheet, given: ColumnMap) -> tuple[Sheet, ColumnMap, str]:
        mapping, name = {**implied, **given}, corpus
        rows = flat.mapped(_with_paths(rows, mapping), replace(options, columns=mapping))
        rows = privacy.with_audiences(rows, mapping)
        if may_be_chat and chat.recognises(rows, was_nested=corpus == "chat"):
            rows, name = chat.as_flat(rows), "chat"
            mapping = {**_absent(rows, "round"), **mapping}
        return rows, mapping, name

    def trial(rows: Sheet, given: ColumnMap) -> Iterator[GameBuilder]:
        rows, mapping, name = flattened(rows, given)
        return iter(()) if proposals.missing(rows, mapping) else flat.read(unpacked(rows, mapping), options, name)

    rows, mapping, name = flattened(sheet, options.columns)
    if rows.frame.width:
        proposals.advise(sheet, rows, options.columns, mapping, trial)
    return flat.read(unpacked(rows, mapping), options, name)


def _with_paths(sheet: Sheet, mapping: ColumnMap) -> Sheet:
    return nested.with_paths(sheet, mapping.values(), wording=mapping.get("text"))


def _absent(sheet: Sheet, *names: str) -> ColumnMap:
    """Allows the sheet to lack columns that a flat log must have."""
    return {name: None for name in names if name not in sheet.frame}
