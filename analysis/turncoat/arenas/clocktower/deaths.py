"""A death, and what follows from it (rules 4, 34, 36 and 38)."""

from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.steps import BecameImp, Died, Rules, rule

_ENOUGH_FOR_THE_SCARLET_WOMAN, _LAST_ALIVE = 5, 2


def die(game: Grimoire, player: str, cause: str) -> Rules[None]:
    was_enough = len(game.living) >= _ENOUGH_FOR_THE_SCARLET_WOMAN
    game.living.remove(player)
    yield Died(player, cause)
    if game.characters[player] == "Imp":
        heirs = [other for other in game.living if was_enough and game.works(other, "Scarlet_Woman")]
        # At night only the Imp kills.
        if not heirs and cause == "night":
            heirs = [other for other in game.of_kind("minion") if other in game.living]
        if heirs:
            heir = yield from rule("heir", player, "Which Minion becomes the Imp?", heirs)
            game.characters[heir] = "Imp"
            yield BecameImp(heir)
    alive = [game.characters[other] for other in game.living]
    if "Poisoner" not in alive:
        game.poisoned = None
    if "Imp" not in alive:
        game.winner = "good"
    elif len(alive) <= _LAST_ALIVE:
        game.winner = "evil"
