"""Turns a request into an entry of the log, or refuses it. Nothing here changes a table."""

from collections.abc import Mapping

from turncoat.arenas.player import Move
from turncoat.corpus.builder import Row
from turncoat.host.live import Live
from turncoat.host.requests import LABELS, MOST_CHARACTERS, Believe, Join, Label, Order, Play, Refusal, one_line
from turncoat.host.seats import checked_name
from turncoat.host.sitting import Person, Sitting, move_entry

NOTICE = (
    "This game is recorded for research: your name at the table, your messages and moves with their times, and any "
    "labels and beliefs that you give. The record may be shared with others. Some players may be computer programs, "
    "and what you write may be sent to the provider of a language model.\n\n"
    "You may stop at any time by closing this page. Ask the researcher if you have questions."
)


def consent_text(sitting: Sitting) -> str:
    return (sitting.experiment.hosting.consent or NOTICE).strip()


def labels_for(sitting: Sitting, person: Person) -> dict[str, dict[str, str]]:
    evil = sitting.match.arena.table.teams[person.name] == "evil"
    return {name: values for name, values in LABELS.items() if evil or name != "deception"}


def beliefs_for(sitting: Sitting) -> list[str]:
    return ["undecided", "good", "evil", *dict.fromkeys(sitting.match.arena.settings.avalon.deck)]


def from_person(table: Live, person: Person, asked: Join | Play | Label | Believe) -> Row:
    sitting = table.sitting
    if person.handed_over:
        raise Refusal("Your seat has been given to an agent.")
    if isinstance(asked, Join):
        if person.name:
            raise Refusal("You have joined already.")
        if not asked.consent:
            raise Refusal("You can play only if you agree to take part.", 422)
        name = checked_name(asked.name, [other.name for other in sitting.people])
        return {"do": "join", "person": person.number, "name": name, "consent": consent_text(sitting)}
    if not sitting.started:
        raise Refusal("The game has not started.")
    if isinstance(asked, Label):
        if not 0 <= asked.message < len(person.labels):
            raise Refusal("You have sent no such message.", 422)
        _check_labels(sitting, person, {asked.name: asked.value})
        if person.labels[asked.message].get(asked.name, "") == asked.value:
            raise Refusal("The message has that label already.")
    elif sitting.over:
        raise Refusal("The game is over.")
    elif isinstance(asked, Play):
        return _move(table, person, asked)
    elif asked.about not in {*sitting.match.entrants} - {person.name} or asked.value not in beliefs_for(sitting):
        raise Refusal("A belief gives another player a role or a side of this game.", 422)
    elif person.beliefs.get(asked.about, "undecided") == asked.value:
        raise Refusal("That belief is on record already.")
    return asked.model_dump() | {"person": person.number}


def _move(table: Live, person: Person, asked: Play) -> Row:
    turn, words = table.sitting.waiting.get(person.name), one_line(asked.words)
    if table.held:
        raise Refusal("The game is paused.")
    if asked.turn < person.moves:
        raise Refusal("That turn is over: your move has arrived already, or the time ran out.")
    if turn is None or asked.turn != person.moves:
        raise Refusal("It is not your turn.")
    if len(words) > MOST_CHARACTERS:
        raise Refusal(f"That is too long. A message may have {MOST_CHARACTERS:,} characters.", 413)
    if words and not turn.speaks:
        raise Refusal("This is no turn to speak.", 422)
    if objection := turn.objection(asked.chosen):
        raise Refusal(f"That move is not allowed: {objection}.", 422)
    _check_labels(table.sitting, person, asked.labels)
    return move_entry(turn, Move(words, asked.chosen), "person") | ({"labels": asked.labels} if words else {})


def _check_labels(sitting: Sitting, person: Person, labels: Mapping[str, str]) -> None:
    allowed = labels_for(sitting, person)
    if any(name not in allowed or value not in ("", *allowed[name]) for name, value in labels.items()):
        raise Refusal("That is not one of your labels.", 422)


def from_researcher(table: Live, order: Order) -> Row:
    sitting = table.sitting
    if sitting.over:
        raise Refusal("That game is over.")
    if order.do == "hand_over":
        if order.person not in [person.number for person in sitting.playing]:
            raise Refusal("No person has that seat.")
        return {"do": order.do, "person": order.person}
    if order.do == "start":
        if sitting.started:
            raise Refusal("That game has started already.")
        if absent := [person.number + 1 for person in sitting.playing if not person.name]:
            raise Refusal(f"Person {absent[0]} has not joined. Wait, or hand the seat to an agent.")
        settings = sitting.experiment.hosting.model_dump(exclude={"tables"}) | {"consent": consent_text(sitting)}
        return {"do": order.do, "settings": settings}
    if order.do == "pause" and not sitting.started:
        raise Refusal("That game has not started.")
    if table.held == (order.do == "pause"):
        raise Refusal("That game is paused already." if table.held else "That game is not paused.")
    return {"do": order.do}
