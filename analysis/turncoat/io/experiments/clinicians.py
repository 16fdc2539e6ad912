"""Clinicians estimate a patient's risk three times, in a network of peers or alone."""

from collections.abc import Iterator

from turncoat.corpus.builder import GameBuilder
from turncoat.errors import InputError
from turncoat.io.experiments.table import Cells, by_game, estimate, has_header, new_game, number
from turncoat.io.faults import skipping_faults
from turncoat.io.logfile import LogFile

_COLUMNS = ("clinician_id", "experimental_cond", "numans", "numtruth", "trial_id", "round_num", "race", "gender")
_SHOWN = "the average of their peers, which is not recorded"
_COPIES = "Controls worked alone, and the file copies some into several groups. Copies are flagged, and count once."


def recognises(log: LogFile) -> bool:
    return has_header(log, *_COLUMNS[:3])


def read(log: LogFile) -> Iterator[GameBuilder]:
    homes: dict[tuple[str, str], str] = {}
    for game_id, records in by_game(log, _COLUMNS, _group).items():
        first = records[0][1]
        condition, patient = game_id.split("-")[:2]
        alone = condition == "control"
        own = {"condition": condition, "scale": "linear", "nominal": str(alone)}
        # The control groups of one patient share their people.
        facts = {"cluster": f"control-{patient}" if alone else game_id, "truth": number("numtruth", first["numtruth"])}
        game = new_game(log, game_id, "clinicians", own, question=first.get("patient_demo", patient), **facts)
        answered = set()
        for now in sorted({_round(cells) for _, cells in records}):
            for line, cells in (record for record in records if _round(record[1]) == now):
                with skipping_faults(game, line):
                    person = cells["clinician_id"]
                    answer = number("numans", cells["numans"]) if "numans" in cells else None
                    if (person, now) in answered:
                        raise InputError("this clinician has answered in this round already")
                    answered.add((person, now))
                    is_copy = alone and homes.setdefault((patient, person), game_id) != game_id
                    game.at(line, round=now, phase="day", flag="copy" if is_copy else None)
                    estimate(game, person, answer, None if alone or now == 1 else _SHOWN, position=1, visible=False)
                    if "treat_rec" in cells:
                        right = {"guideline": cells.get("guideline_treat")}
                        game.add_here("probes", player=person, kind="treatment", answer=cells["treat_rec"], meta=right)
            game.at(game.place["ref"], round=now, phase="day", flag=None)
            game.close_ballot(str(now), "estimate", order="simultaneous", outcome=None)
        if copies := [vote["ref"] for vote in game.rows["votes"] if vote.get("flag")]:
            game.issue("note", _COPIES, ref=copies[0])
        yield game


def _round(cells: Cells) -> int:
    return int(number("round_num", cells["round_num"]))


def _group(cells: Cells) -> str:
    """It also checks what a group's first row must give."""
    _round(cells)
    number("numtruth", cells["numtruth"])
    if (condition := cells["experimental_cond"].lower()) not in ("network", "control"):
        raise InputError(f"experimental_cond is {condition!r:.40}, not Network or Control")
    return f"{condition}-{cells['race']}{cells['gender']}-{number('trial_id', cells['trial_id'])}"
