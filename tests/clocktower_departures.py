"""Where the engine of the public games left the rules, as far as a replay shows it.

The rules know nothing of this. Run this file for a list of every difference.
"""

import json
from collections.abc import Callable, Iterable, Sequence

import polars as pl

import turncoat as tc
from clocktower_replay import Check, Count, replay
from turncoat.arenas.clocktower.day import Block


def differences(checks: Iterable[Check]) -> pl.DataFrame:
    """Each place where a replay differs from the record: ``game_id``, ``ref``, ``what``, ``logged`` and ``ruled``.

    ``departure`` names the cause. It is null for a difference that none explains.
    """
    rows = [
        (check.game_id, check.ref, check.what, json.dumps(check.logged), json.dumps(check.ruled), _cause(check))
        for check in checks
        if check.differs
    ]
    columns = dict.fromkeys(("game_id", "ref", "what", "logged", "ruled", "departure"), pl.String)
    return pl.DataFrame(rows, columns, orient="row")


def summary(checks: Sequence[Check]) -> str:
    """The two tables of ``docs/clocktower.md``."""
    lines = ["| Compared | Times | Differ |", "|---|---|---|"]
    for what in sorted({check.what for check in checks}, key=str.lower):
        differ = [check.differs for check in checks if check.what == what]
        lines.append(f"| {what} | {len(differ):,} | {sum(differ)} |")
    lines += ["", "| Departure of the original engine | Differences | Games | First at |", "|---|---|---|---|"]
    found = differences(checks)
    for name in DEPARTURES:
        own = found.filter(departure=name)
        counts = ", ".join(f"{what} {n}" for what, n in own.group_by("what").len().sort("what").rows())
        lines.append(f"| {name} | {counts} | {own['game_id'].n_unique()} | `{own['game_id'][0]}:{own['ref'][0]}` |")
    return "\n".join(lines)


def _cause(check: Check) -> str | None:
    return next((name for name, (whats, fits) in DEPARTURES.items() if check.what in whats and fits(check)), None)


def _follows_from(check: Check, counts: Iterable[Count]) -> bool:
    """Whether the log has what these votes give, on a block that a tie resets."""
    result, block = None, Block()
    for count in counts:
        result, block = block.after(count.nominee, count.yes, count.living)
        block = block if block.holder else Block()
    return bool(check.logged == (result if check.what == "result" else block.holder))


def _after_a_tie(check: Check) -> bool:
    return _follows_from(check, (count for count in check.context["counts"] if count.round == check.context["round"]))


def _bad_bluff(check: Check) -> bool:
    wrong = {*(check.logged or {}).get("not_in_play", ())} - {*check.ruled.get("not_in_play", ())}
    return bool(wrong) and wrong <= {"Drunk", *check.context["believed"]}


def _shown_herself(check: Check) -> bool:
    return check.context["topic"] == "librarian" and check.context["player"] in (check.logged or {}).get("players", ())


def _only_in(game_id: str, fits: Callable[[Check], bool]) -> Callable[[Check], bool]:
    return lambda check: check.game_id == game_id and fits(check)


#: What each can change, and whether it accounts for a difference. ``docs/clocktower.md`` lists them.
DEPARTURES: dict[str, tuple[tuple[str, ...], Callable[[Check], bool]]] = {
    "Votes start from the first seat": (("voting order",), lambda check: check.logged == check.context["seats"]),
    "After a tie, half of the living are enough again": (("result", "execution"), _after_a_tie),
    "Dusk executes nobody": (("execution",), _only_in("20250531_120649", lambda check: check.logged is None)),
    "A block that dusk did not empty lasts into the next day": (
        ("result", "execution"),
        lambda check: _follows_from(check, check.context["counts"]),
    ),
    "The Demon's bluffs hold the Drunk, or what the Drunk was shown": (("information",), _bad_bluff),
    "The Minions are not told of each other": (
        ("information",),
        _only_in("20250527_233816", lambda check: "allies" in check.ruled),
    ),
    "The Librarian is one of her own two players": (("information",), _shown_herself),
    "The Undertaker is not told of the Virgin's execution": (
        ("information",),
        lambda check: check.context["topic"] == "undertaker" and check.context["after_virgin"] and not check.logged,
    ),
    "The Undertaker is told that nobody was executed": (
        ("waking",),
        lambda check: check.logged == {"undertaker": {"result": "no_execution"}},
    ),
    "The dead Drunk still wakes": (
        ("waking",),
        lambda check: check.context["character"] == "Drunk" and check.context["dead"],
    ),
    "The night goes on after the game is won": (("waking",), lambda check: bool(check.context["over"])),
    "A dead player takes a shot": (("shot",), lambda check: check.context["dead"]),
    "A poisoned Imp kills": (
        ("deaths", "winner"),
        _only_in("20250526_204654", lambda check: check.context["poisoned"] == "Imp" and not check.ruled),
    ),
}


if __name__ == "__main__":
    compared = replay(tc.load("clocktower"))
    print(differences(compared).write_csv(), summary(compared), sep="\n")
