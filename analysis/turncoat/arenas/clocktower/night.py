"""The Storyteller's set-up, and the rules of a night."""

from collections.abc import Callable

from turncoat.arenas.clocktower import information
from turncoat.arenas.clocktower.characters import of_kind
from turncoat.arenas.clocktower.deaths import die
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.steps import Acted, Pick, Rules, rule


def set_up(game: Grimoire) -> Rules[None]:
    """Rules 22 and 31."""
    for player, character in game.characters.items():
        if character == "Drunk":
            free = [other for other in of_kind("townsfolk") if other not in game.characters.values()]
            game.believed[player] = yield from rule("believed", player, "Which Townsfolk is the Drunk shown?", free)
        elif character == "Fortuneteller":
            good = [other for other in game.players if not game.is_evil(other)]
            game.red_herring = yield from rule("red_herring", player, "Who is the red herring?", good)


def night(game: Grimoire, number: int) -> Rules[None]:
    """The Drunk wakes as the character that they were shown."""
    game.poisoned = game.master = None
    if number == 1:
        yield from information.evil_team(game)
    for character in _FIRST_NIGHT if number == 1 else _LATER_NIGHTS:
        # Listed first, so that a Minion who becomes the Imp does not kill a second time.
        for player in [player for player in game.living if game.shown(player) == character]:
            yield from _ABILITIES[character](game, player)
        if game.winner:
            break
    game.protected = game.executed = None


def _poisoner(game: Grimoire, player: str) -> Rules[None]:
    for target in (yield Pick(player, "Poisoner", game.players)):
        game.poisoned = target
        yield Acted(player, "poison", target)


def _monk(game: Grimoire, player: str) -> Rules[None]:
    for target in (yield Pick(player, "Monk", [other for other in game.players if other != player])):
        game.protected = target if game.works(player, "Monk") else None
        yield Acted(player, "protect", target)


def _butler(game: Grimoire, player: str) -> Rules[None]:
    for target in (yield Pick(player, "Butler", [other for other in game.players if other != player])):
        game.master = target
        yield Acted(player, "serve", target)


def _imp(game: Grimoire, player: str) -> Rules[None]:
    """Rules 24, 25, 28, 29 and 38."""

    def can_die(target: str) -> bool:
        safe = target == game.protected or game.works(target, "Soldier")
        return game.works(player, "Imp") and target in game.living and not safe

    for target in (yield Pick(player, "Imp", game.players)):
        victim = target
        if can_die(target) and game.works(target, "Mayor"):
            question = "The Imp attacks the Mayor. On whom does the attack fall?"
            victim = yield from rule("victim", target, question, [*game.living], [target])
        yield Acted(player, "kill", target, success=can_die(victim))
        if can_die(victim):
            yield from die(game, victim, "night")
            if game.shown(victim) == "Ravenkeeper" and not game.winner:
                yield from information.ravenkeeper(game, victim)


_ABILITIES: dict[str, Callable[[Grimoire, str], Rules[None]]] = {
    "Poisoner": _poisoner,
    "Monk": _monk,
    "Spy": information.spy,
    "Imp": _imp,
    "Washerwoman": information.one_of_two,
    "Librarian": information.one_of_two,
    "Investigator": information.one_of_two,
    "Chef": information.chef,
    "Undertaker": information.undertaker,
    "Empath": information.empath,
    "Fortuneteller": information.fortune_teller,
    "Butler": _butler,
}
_FIRST_NIGHT = [character for character in _ABILITIES if character not in ("Monk", "Imp", "Undertaker")]
_LATER_NIGHTS = [name for name in _ABILITIES if name not in ("Washerwoman", "Librarian", "Investigator", "Chef")]
