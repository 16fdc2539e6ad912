"""Tells a log of estimates, where near counts, from one of answers that are right or wrong."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from turncoat.io import answers
from turncoat.io.flat import shown
from turncoat.io.flat.cells import UNREAD, FlatRow
from turncoat.io.flat.game import FlatGame
from turncoat.io.sheet import Sheet
from turncoat.schema import ESTIMATES, SHOWN

# Two of them are debates that keep their right and wrong, and whose answers are studied as numbers too: `also` is a
# bare table, and `beside` has text, and keeps its games, numbers and audiences as any debate would have them.
Reading = Literal["only", "also", "beside"] | None
_OF_GAMES = ("target", "role", "team", "winner", "eliminated")
# Guesses of a count or a risk coincide about one time in ten, and the answers to a sum far more often.
_RARELY = 0.2
_FEWEST = 10
# Fewer different numbers may be the labels of options.
_FEWEST_VALUES = 5
_NOTES = {
    "only": "The answers are numbers that are rarely exact, so they are read as estimates, and none is right or wrong. "
    "For a debate with exact answers, set game_type to debate.",
    "also": "The answers are numbers, so they are studied both as exact and as estimates. "
    "To choose, set game_type to debate or to estimates.",
}


def reading(sheet: Sheet, frame: pl.DataFrame, *, has_pattern: bool) -> Reading:
    """For the games that name no ``game_type``. A few answers say little, so the whole log decides."""
    if "choice" not in frame:
        return None
    if "game_type" in frame:
        frame = frame.filter(pl.col("game_type").is_null().all().over("game"))
    if any(frame[name].count() for name in _OF_GAMES if name in frame) or not frame["choice"].count():
        return None
    lacking = (pl.lit(None, pl.String).alias(name) for name in ("truth", "question", "text") if name not in frame)
    rows = frame.with_columns(lacking).with_columns(pl.col("truth").drop_nulls().first().over("game"))
    first = rows.drop_nulls("choice").unique(["game", "speaker"], keep="first", maintain_order=True).head(5000)
    first = first.with_columns(_spelled(first["choice"]), _spelled(first["truth"]))
    are_numbers = sum(map(answers.is_amount, first["choice"])) >= 0.8 * first.height
    if not are_numbers or (first.height < _FEWEST and "text" in frame):
        return None
    alike = (pl.len().over("game", "choice") - 1).sum() / (pl.len().over("game") - 1).sum().clip(1)
    hits = (pl.col("choice") == pl.col("truth")).mean().fill_null(0)
    is_whole = 2 * first["choice"].str.contains(r"^-?\d+$").sum() > first.height
    # People who copy coincide too. In a bare table of numbers, the truth or the decimals settle it.
    is_plain = "text" not in frame and (first["truth"].count() or not is_whole)
    found: Reading = "only"
    if first.select(hits if is_plain else pl.max_horizontal(alike, hits)).item() >= _RARELY:
        # Rounded guesses, such as percentages in tens, are often exact by chance.
        if "text" in frame or first.height < _FEWEST or first["choice"].n_unique() < _FEWEST_VALUES:
            return None
        found = "also"
    elif "text" in frame and (has_pattern or rows["truth"].count() or rows["question"].count()):
        # Weak agents on hard sums rarely coincide either.
        found = "beside"
    sheet.origin.issue("note", _NOTES["only" if found == "only" else "also"], sheet.header_place)
    return found


def _spelled(cells: pl.Series) -> pl.Series:
    return cells.replace({cell: answers.normalised(cell) for cell in cells.drop_nulls().unique()})


def with_points(sheet: Sheet, frame: pl.DataFrame, found: Reading) -> pl.DataFrame:
    """Alone, 1,234 is a thousand and 1.234 is not. In a log that has 12,5 and no 12.5, it is the other way round."""
    names = [name for name in ("choice", "truth") if name in frame]
    cells = pl.concat([frame[name] for name in names]) if names else pl.Series(dtype=pl.String)
    comma, point = (cells.str.contains(rf"^[-−]?(0{m}\d+|[\d., ]+{m}(\d\d?|\d{{4,}}))\D*$").any() for m in (",", r"\."))
    if comma and not point and found == "beside":
        if (grouped := cells.str.contains(r"^-?[1-9]\d{0,2}[.,]\d{3}$")).any():
            place = grouped.arg_max() or 0
            message = f"To read {cells[place]} by the decimal commas of this log, set game_type to estimates."
            sheet.origin.issue("warning", message, sheet.places[place % frame.height])
        return frame
    if comma and not point:
        numbers = (pl.col(name).str.replace_all(".", "", literal=True).str.replace(",", ".") for name in names)
        if SHOWN in frame:
            cell = pl.col(SHOWN).str
            # A list in brackets, with only commas between its numbers, is JSON whatever the log's own way.
            is_kept = cell.contains(r"\p{L}|^\[[^;|]*\]$")
            pointed = cell.replace_all(".", "", literal=True).str.replace_all(r"(\d),(\d)", "$1.$2")
            frame = frame.with_columns(pl.when(is_kept).then(SHOWN).otherwise(pointed))
        return frame.with_columns(numbers)
    doubtful = cells.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$")
    if found != "beside" and doubtful.any() and not point and not frame[names[0]].str.contains(r"\d,\d|\d{4}").any():
        place = doubtful.arg_max() or 0
        message = f"It is not clear whether the point in {cells[place]} marks thousands. If so, take such points out."
        sheet.origin.issue("warning", message, sheet.places[place % frame.height])
    return frame


def of_game(rows: Sequence[FlatRow], found: Reading) -> Reading:
    """What a game says of itself goes before what was ``found`` for the log."""
    named = next((cells["game_type"].lower() for _, cells in rows if "game_type" in cells), None)
    return found if named is None else "only" if named in ("estimate", ESTIMATES) else None


def mark(game: FlatGame, rows: Sequence[FlatRow], found: Reading) -> None:
    """Call it before the game is described."""
    game.has_estimates = found == "only"
    for _, cells in rows if found == "also" else ():
        if cells:
            cells["game_type"] = "debate"
    for _, cells in rows if game.has_estimates else ():
        cells.pop("game_type", None)
        # A row without words says nothing aloud.
        if "speaker" in cells and "text" not in cells:
            cells.setdefault("kind", "vote")


def settle(game: FlatGame, rows: Sequence[FlatRow], found: Reading) -> None:
    """Call it once the answers are settled. An estimate that is no number becomes an ``unparsed_vote``."""
    if not (found and game.is_debate):
        return
    game.flag_game(ESTIMATES)
    shown.settle(game, rows)
    if found != "beside":
        shown.narrow_audiences(game, rows)
    for _, cells in rows if game.has_estimates else ():
        if "choice" in cells and not answers.is_amount(cells["choice"]):
            cells[UNREAD] = cells.pop("choice")
            cells["kind"] = "vote"
