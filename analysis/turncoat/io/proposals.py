"""Says which columns a flat log lacks, and proposes a mapping that has been tried on the log's first rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from turncoat.corpus.builder import GameBuilder
from turncoat.io import columns, nested
from turncoat.io.columns import REQUIRED, ColumnMap
from turncoat.io.faults import MALFORMED, LogError
from turncoat.io.sheet import Origin, Sheet
from turncoat.io.unpacking import STILL_NESTED

Reading = Callable[[Sheet, ColumnMap], Iterable[GameBuilder]]
_ROWS_TRIED = 1_000
_IF_ABSENT = {"game": "one game to a file", "round": "a new round whenever someone speaks again"}


def missing(flat: Sheet, mapping: ColumnMap) -> list[str]:
    """A log of answers needs no text, unless the user has named a column for it."""
    needed = [name for name in REQUIRED if name != "text" or "choice" not in flat.frame or name in mapping]
    return [name for name in needed if name not in flat.frame and mapping.get(name, name) is not None]


def advise(original: Sheet, flat: Sheet, given: ColumnMap, mapping: ColumnMap, read: Reading) -> None:
    """Raises if a required column is missing, and warns if another would be understood under our name.

    ``flat`` is ``original`` under ``mapping``, which is the user's ``given`` one with what the format implies.
    """
    lacking = missing(flat, mapping)
    head = _head(flat)
    if lacking:
        head = nested.with_paths(head, nested.paths_in(head.frame))
    guess = columns.propose(head.frame)
    if (words := guess.get("text")) and not head.frame[words].str.contains(r"[^-+\d\s.,eNA]").any():
        # A column of numbers is no talk.
        guess = {"choice": guess.pop("text")} | guess if "choice" not in head.frame else guess
    if "text" in guess and "text" not in lacking and "text" not in flat.frame and "text" not in mapping:
        # Talk under another name must not be lost because the answers can do without it.
        lacking = [*lacking, "text"] if columns.is_guessable(guess["text"]) else lacking
    elif lacking and "text" not in guess and "choice" in guess:
        lacking = ["choice" if name == "text" else name for name in lacking]
    needed = {ours: guess[ours] for ours in lacking if ours in guess}
    extra = {ours: theirs for ours, theirs in guess.items() if ours not in (*REQUIRED, *lacking, *mapping)}
    if not (lacking or extra):
        return
    working = {**given, **needed}
    faults = _faults(original, working, read) if len(needed) == len(lacking) else None
    if lacking and faults is None:
        raise LogError(flat.origin.source, f"{_lacks(lacking, flat, given)} {_cure(lacking)}", flat.header_place)
    understood = []
    for ours, theirs in extra.items():
        tried = _faults(original, working | {ours: theirs}, read)
        if tried is not None and (faults is None or tried <= faults):
            working[ours], faults = theirs, tried
            understood.append(repr(theirs))
    advice = f"Proposed mapping: {columns.spelled_out(working)}."
    if lacking:
        empty = (f" An empty {name} means {_IF_ABSENT[name]}." for name in lacking if needed[name] is None)
        raise LogError(
            flat.origin.source, f"{_lacks(lacking, flat, given)} {advice}{''.join(empty)}", flat.header_place
        )
    if understood:
        flat.origin.issue("warning", f"Kept but not understood: {', '.join(understood)}. {advice}", flat.header_place)


def _head(sheet: Sheet, rows: int = _ROWS_TRIED) -> Sheet:
    """The first rows, with a list of issues of their own."""
    origin = Origin(sheet.origin.source, sheet.origin.name, [])
    return replace(
        sheet, origin=origin, frame=sheet.frame.head(rows), places=sheet.places[:rows], skipped={*sheet.skipped}
    )


def _faults(sheet: Sheet, mapping: ColumnMap, read: Reading) -> int | None:
    """How many rows are lost or doubtful under a mapping. None if it does not work: most are, or talk is JSON."""
    head = _head(sheet)
    try:
        games = list(read(head, mapping))
    except MALFORMED:
        return None
    issues = [*head.origin.issues, *(issue for game in games for issue in game.rows["load_issues"])]
    errors = sum(issue["severity"] == "error" for issue in issues)
    nests = [issue["message"] for issue in issues if STILL_NESTED in issue["message"]]
    kept = sum(len(game.rows["utterances"]) + len(game.rows["votes"]) for game in games)
    is_json = any(message.startswith(repr(mapping.get("text"))) for message in nests)
    return errors + len(nests) if kept > errors and not is_json else None


def _lacks(lacking: list[str], flat: Sheet, given: ColumnMap) -> str:
    present = flat.frame.columns
    absent = " or ".join(f"{name} (given as {given[name]!r})" if name in given else name for name in lacking)
    names = ", ".join(f"{name!r:.40}" for name in present[:30]) + ", ..." * (len(present) > 30)
    needed = ", ".join(REQUIRED) + " or choice" * ("choice" in lacking)
    return f"A flat log needs the columns {needed}, and this has no {absent}. It has {names}."


def _cure(lacking: list[str]) -> str:
    empty = "".join(f" An empty {name} means {_IF_ABSENT[name]}." for name in lacking if name in _IF_ABSENT)
    empty += " A log of answers may have choice in place of text." * ("text" in lacking)
    return (
        "No mapping that was tried reads it. Save it with a row for each message, or name the columns yourself with "
        f"--column (in Python, columns=), which takes paths such as author.name too.{empty}"
    )
