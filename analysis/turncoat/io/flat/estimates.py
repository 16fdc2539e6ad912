"""Tells a log of estimates, where near counts, from one of answers that are right or wrong."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from turncoat.io import answers
from turncoat.io.flat.cells import UNREAD, FlatRow
from turncoat.io.flat.game import FlatGame
from turncoat.io.sheet import Sheet
from turncoat.schema import ESTIMATES

# `also` is a debate that keeps its right and wrong, and whose answers are studied as numbers too.
Reading = Literal["only", "also"] | None
_OF_GAMES = ("target", "role", "team", "winner", "eliminated")
# Guesses of a count or a risk coincide about one time in ten, and the answers to a sum far more often.
_RARELY = 0.2
_FEWEST = 10
_NOTES = {
    "only": "The answers are numbers that are rarely exact, so they are read as estimates, and none is right or wrong. "
    "For a debate with exact answers, set game_type to debate.",
    "also": "The answers are numbers that rarely coincide, so they are studied both as exact and as estimates. "
    "To choose, set game_type to debate or to estimates.",
}


def reading(sheet: Sheet, frame: pl.DataFrame) -> Reading:
    """For the games that name no ``game_type``. A few answers say little, so the whole log decides."""
    if "choice" not in frame:
        return None
    if "game_type" in frame:
        frame = frame.filter(pl.col("game_type").is_null().all().over("game"))
    if any(frame[name].count() for name in _OF_GAMES if name in frame) or not frame["choice"].count():
        return None
    lacking = (pl.lit(None, pl.String).alias(name) for name in ("truth", "question", "text") if name not in frame)
    rows = frame.with_columns(lacking).with_columns(pl.col("truth").drop_nulls().first().over("game"))
    has_talk = rows["text"].str.contains(r"\p{L}{3}").any()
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
    if first.select(hits if is_plain else pl.max_horizontal(alike, hits)).item() >= _RARELY:
        return None
    # Weak agents on hard sums rarely coincide either. They reason aloud, and mostly end on whole numbers.
    is_debate = has_talk and is_whole and (rows["truth"].count() or rows["question"].count())
    found: Literal["only", "also"] = "also" if is_debate else "only"
    sheet.origin.issue("note", _NOTES[found], sheet.header_place)
    return found


def _spelled(cells: pl.Series) -> pl.Series:
    return cells.replace({cell: answers.normalised(cell) for cell in cells.drop_nulls().unique()})


def with_points(sheet: Sheet, frame: pl.DataFrame) -> pl.DataFrame:
    """Alone, 1,234 is a thousand and 1.234 is not. In a log that has 12,5 and no 12.5, it is the other way round."""
    names = [name for name in ("choice", "truth") if name in frame]
    cells = pl.concat([frame[name] for name in names]) if names else pl.Series(dtype=pl.String)
    comma, point = (cells.str.contains(rf"^[-−]?(0{m}\d+|[\d., ]+{m}(\d\d?|\d{{4,}}))\D*$").any() for m in (",", r"\."))
    if comma and not point:
        numbers = (pl.col(name).str.replace_all(".", "", literal=True).str.replace(",", ".") for name in names)
        return frame.with_columns(numbers)
    doubtful = cells.str.contains(r"^-?[1-9]\d{0,2}\.\d{3}$")
    if doubtful.any() and not point and not frame[names[0]].str.contains(r"\d,\d|\d{4}").any():
        place = doubtful.arg_max() or 0
        message = f"It is not clear whether the point in {cells[place]} marks thousands. If so, take such points out."
        sheet.origin.issue("warning", message, sheet.places[place % frame.height])
    return frame


def mark(game: FlatGame, rows: Sequence[FlatRow], found: Reading) -> None:
    """Call it before the game is described. What the game says of itself goes before what was ``found``."""
    named = next((cells["game_type"].lower() for _, cells in rows if "game_type" in cells), None)
    if named or game.given:
        found = "only" if named in ("estimate", ESTIMATES) else None
    if found:
        game.flag_game(ESTIMATES)
    game.has_estimates = found == "only"
    for _, cells in rows if game.has_estimates else ():
        cells.pop("game_type", None)
        # A row without words says nothing aloud.
        if "speaker" in cells and "text" not in cells:
            cells.setdefault("kind", "vote")


def drop_words(game: FlatGame, rows: Sequence[FlatRow]) -> None:
    """Once the answers are settled. One that is no number becomes an ``unparsed_vote``."""
    for _, cells in rows if game.has_estimates else ():
        if "choice" in cells and not answers.is_amount(cells["choice"]):
            cells[UNREAD] = cells.pop("choice")
            cells["kind"] = "vote"
