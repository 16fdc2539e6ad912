"""A sheet with a flat log's columns becomes games."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from turncoat import schema
from turncoat.errors import InputError
from turncoat.io import columns
from turncoat.io.faults import LogError
from turncoat.io.flat import debate, estimates, hosts, phases, questions, screening
from turncoat.io.flat.cells import KINDS, MISSING, SCORE, SPREADSHEET_ERRORS, TRUTH_VALUES, FlatRow
from turncoat.io.flat.game import FlatGame
from turncoat.io.flat.play import Play
from turncoat.io.flat.setup import Setup
from turncoat.io.options import ReadOptions
from turncoat.io.sheet import Sheet
from turncoat.terminal import track

# In these columns NA can be a name or a word. The ones that name players are settled game by game.
_LITERAL = frozenset({"game", "speaker", "target", "eliminated", "audience", "leaning"})
_TAKEN = frozenset(column for table in ("games", "utterances", "votes", "events") for column in schema.TABLES[table])
_ROWS_AT_ONCE = 20_000


def mapped(sheet: Sheet, options: ReadOptions) -> Sheet:
    """The sheet under our names for its columns."""
    headers = sheet.frame.columns
    meanings = columns.meanings(headers, options.columns)
    for ours, theirs in options.columns.items():
        if theirs and ours not in meanings and ours not in columns.REQUIRED:
            sheet.origin.issue("warning", f"There is no column {theirs!r} to read as {ours}.", sheet.header_place)
    return sheet.with_frame(pl.DataFrame({name: sheet.frame[header] for name, header in meanings.items()}))


def read(sheet: Sheet, options: ReadOptions, corpus: str = "flat") -> Iterator[FlatGame]:
    """The columns have been mapped already. ``corpus`` names the format in ``games``."""
    origin = sheet.origin
    if not sheet.frame.height:
        reason = f"It has {'a header but ' * bool(sheet.frame.width)}no rows. Was it cut short?"
        raise LogError(origin.source, reason, sheet.header_place)
    frame = pl.DataFrame([_tidied(column) for column in sheet.frame])
    if "game" not in frame:
        frame = frame.with_columns(game=pl.lit(origin.name))
    numeric = None if options.game else estimates.reading(sheet, frame, has_pattern=options.extract is not None)
    if numeric or ("game_type" in frame and frame["game_type"].str.contains("(?i)^estimates?$").all()):
        frame = estimates.with_points(sheet, frame, numeric)
    if "text" not in frame and "choice" in frame:
        frame = frame.with_columns(kind=pl.col("kind").fill_null("vote") if "kind" in frame else pl.lit("vote"))
    if "round" not in frame:
        origin.issue("note", "The log has no rounds, so a new one starts whenever someone speaks again.")
    # Programs read `human` from the rows too, as they do any column of the log's own.
    own = [name for name in frame.columns if name not in columns.KNOWN or name == "human"]
    renamed = {name: f"log_{name}" if name in _TAKEN else name for name in own}
    # Only a belief's score has a meaning. On other rows it is a column of the log's own.
    if "kind" in frame and (score := next((name for name in own if columns.plain(name) == "score"), None)):
        frame = frame.with_columns(pl.when(pl.col("kind") == "belief").then(frame[score]).alias(SCORE))
    if options.game:
        renamed[phases.OWN_NAME] = phases.OWN_NAME
    alike: dict[str, str] = {}
    has_quests = "kind" in frame and "quest" in frame["kind"]
    games = _games(sheet, frame)
    for game_id, rows, reading in (
        ((*game, None) for game in games) if options.game else questions.split(games, numeric, own, origin)
    ):
        game = FlatGame(game_id, origin.source, corpus, renamed)
        try:
            _fill(game, rows, options, reading, has_rounds="round" in frame, has_quests=has_quests)
            if not (game.rows["utterances"] or game.rows["votes"] or game.rows["proposals"] or _has_ballots(game)):
                # Such as a spreadsheet's row of totals.
                origin.issues.extend(issue | {"game_id": None} for issue in game.rows["load_issues"])
                raise InputError("it has no usable row")
        except InputError as error:
            origin.issue("error", f"Game {game_id!r:.40} skipped: {error}.", rows[0].line)
        else:
            if (first := alike.setdefault(_likeness(game_id), game_id)) != game_id:
                message = f"{game_id!r:.40} and {first!r:.40} are read as two games. Are they one?"
                game.issue("warning", message, ref=rows[0].line)
            yield game


def _likeness(game_id: str) -> str:
    """The same for ids that differ only in case, spaces and marks. In a numbered id marks count: 1-11 is not 11-1."""
    return game_id if re.search(r"\d", game_id) else columns.plain(game_id) or game_id


def _has_ballots(game: FlatGame) -> bool:
    return any(event["kind"] in ("abstention", "unparsed_vote", "night_vote") for event in game.rows["events"])


def _fill(
    game: FlatGame,
    rows: Sequence[FlatRow],
    options: ReadOptions,
    numeric: estimates.Reading,
    *,
    has_rounds: bool,
    has_quests: bool,
) -> None:
    if given := options.game:
        game.given = given
        phases.rename_all(game, rows, given)
    screening.screen(game, rows, has_rounds=has_rounds)
    hosts.set_apart(game, rows, hosts.OF_GAMES)
    estimates.mark(game, rows, numeric)
    if not has_rounds:
        _count_rounds(rows)
    setup = Setup(game, rows)
    setup.describe(has_pattern=options.extract is not None, has_quests=has_quests)
    if game.rules.hosts:
        hosts.set_apart(game, rows, hosts.of(game.rules))
    setup.seat_players()
    unparsed = debate.settle_answers(game, rows, options.extract) if game.is_debate else ()
    estimates.settle(game, rows, numeric)
    Play(setup, unparsed).play()


def _tidied(column: pl.Series) -> pl.Series:
    """A column has few distinct values, so each is cleaned only once."""
    name = column.name
    if name == "text" or name not in columns.KNOWN:
        return column
    changes: dict[str, str | None] = {}
    for cell in column.drop_nulls().unique().to_list():
        clean = columns.tidy(cell).replace("\x1f", " ")
        is_answer = name in ("choice", "truth") and clean == "None"
        if (clean in MISSING and name not in _LITERAL and not is_answer) or (
            name == "choice" and clean in SPREADSHEET_ERRORS
        ):
            clean = ""
        elif name in ("choice", "visible", "automatic") and clean.strip("\"'").lower() in TRUTH_VALUES:
            clean = clean.strip("\"'")
        elif name == "kind":
            clean = KINDS.get(clean.lower().replace(" ", "_"), clean)
        if clean != cell:
            changes[cell] = clean or None
    return column.replace(changes) if changes else column


def _games(sheet: Sheet, frame: pl.DataFrame) -> Iterator[tuple[str, list[FlatRow]]]:
    """Each game's rows. Only some games at a time are held as Python objects."""
    indexes: dict[str, list[int]] = {}
    for index, game_id in enumerate(frame["game"].to_list()):
        if sheet.skipped and sheet.places[index] in sheet.skipped:
            # It keeps its position, so that mending it changes no other row's ref.
            indexes.get(game_id, []).append(index)
        elif game_id is not None:
            indexes.setdefault(game_id, []).append(index)
        elif any(cell and cell.strip() for cell in frame.row(index)):
            sheet.origin.issue("error", "Row skipped: it names no game. Fill in that cell.", sheet.places[index])
    if not indexes:
        raise LogError(
            sheet.origin.source,
            "No whole row names a game. A flat log has one row for each utterance or vote.",
            sheet.header_place,
        )
    frame = frame.drop("game")
    names, games, taken = frame.columns, list(indexes.values()), 0
    waiting: Iterator[tuple[str | None, ...]] = iter(())
    for number, game_id in enumerate(
        track(list(indexes), f"Reading {sheet.origin.name}") if frame.height > 5 * _ROWS_AT_ONCE else indexes
    ):
        if number == taken:
            batch: list[int] = []
            while taken < len(games) and len(batch) < _ROWS_AT_ONCE:
                batch += games[taken]
                taken += 1
            waiting = iter(frame[batch].rows())
        places = (sheet.places[index] for index in indexes[game_id])
        yield (
            game_id,
            [
                FlatRow(
                    place,
                    {} if place in sheet.skipped else {n: cell for n, cell in zip(names, row, strict=False) if cell},
                )
                for place, row in zip(places, waiting, strict=False)
            ],
        )


def _count_rounds(rows: Sequence[FlatRow]) -> None:
    """A round ends with its quest. Without quests, a new one starts whenever someone speaks or votes again."""
    now, spoken = 1, set[tuple[str, str]]()
    has_quests = any(cells.get("kind") == "quest" for _, cells in rows)
    for _, cells in rows:
        speaker, kind = turn = (cells.get("speaker"), cells.get("kind", "speech"))
        if speaker and kind in ("speech", "vote") and not has_quests:
            goes_on = cells.pop(columns.SAME_TURN, None)
            if turn in spoken and not goes_on and (speaker == "user" or not hosts.may_host(speaker)):
                now, spoken = now + 1, set()
            spoken.add((speaker, kind))
        if cells:
            cells["round"] = str(now)
        now += kind == "quest"
