"""What each character may be told (rules 9, 16 to 23, 25 and 35).

A healthy player gets a result that holds for some way in which the Recluse and the Spy register. A drunk or poisoned
one may get any result of the right form.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, product

from turncoat.arenas.clocktower.characters import EVIL, KINDS, TITLES, of_kind
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.steps import Pick, Rules, Told, rule

NONE, TRUTH = "none", "the truth"
_SOUGHT = {"Washerwoman": "townsfolk", "Librarian": "outsider", "Investigator": "minion"}
_BLUFFS = 3


def evil_team(game: Grimoire) -> Rules[None]:
    [demon], minions = game.of_kind("demon"), game.of_kind("minion")
    # Nobody can claim to be the Drunk, and the Drunk will claim what they were shown.
    taken, bluffs = {"Drunk", *game.characters.values(), *game.believed.values()}, list[str]()
    for _ in range(_BLUFFS):
        free = [other for other in of_kind("townsfolk", "outsider") if other not in taken and other not in bluffs]
        bluffs.append(
            (yield from rule("bluff", demon, "Which good character is the Demon shown as not in play?", free))
        )
    yield Told(demon, "evil_team", {"demon": demon, "minions": minions, "not_in_play": bluffs})
    for minion in minions:
        yield Told(minion, "evil_team", {"demon": demon, "minions": minions})


def one_of_two(game: Grimoire, player: str) -> Rules[None]:
    """The Washerwoman, the Librarian and the Investigator."""
    own, impaired = game.shown(player), game.is_impaired(player)
    sought, others = of_kind(_SOUGHT[own]), [other for other in game.players if other != player]
    real = [other for other in others if game.characters[other] in sought]
    truths = [game.characters[other] for other in real]
    may_be = {
        shown: [o for o in others if impaired or shown in game.registers_as(o)] for shown in sought if shown != own
    }
    if own == "Washerwoman" and not any(may_be.values()):
        # The Baron can leave her the only Townsfolk.
        may_be[own] = [player]
    options = [shown for shown, players in may_be.items() if players]
    if own == "Librarian" and (impaired or all(len(game.registers_as(other)) > 1 for other in real)):
        options, truths = [*options, NONE], truths or [NONE]
    shown = yield from rule("character", player, f"Which character is the {TITLES[own]} shown?", options, truths)
    if shown == NONE:
        yield Told(player, own.lower(), {"players": []})
        return
    holders = [other for other in may_be[shown] if game.characters[other] == shown]
    first = yield from rule("player", player, f"Who is pointed out as the {TITLES[shown]}?", may_be[shown], holders)
    decoys = [other for other in others if other != first]
    second = yield from rule("decoy", player, f"Who is pointed out beside {first}?", decoys)
    # In seat order, which does not give away who is meant.
    pair = [other for other in game.players if other in (first, second)]
    yield Told(player, own.lower(), {"shown_character": shown, "players": pair})


def chef(game: Grimoire, player: str) -> Rules[None]:
    def pairs(evil: Mapping[str, bool]) -> int:
        return sum(evil[other] and evil[game.players[at - 1]] for at, other in enumerate(game.players))

    most = sum(map(game.is_evil, game.players))
    count = yield from _number(game, player, "How many evil pairs is the Chef told of?", game.players, pairs, most)
    yield Told(player, "chef", {"evil_pairs": count})


def empath(game: Grimoire, player: str) -> Rules[None]:
    question, neighbours = "How many evil neighbours is the Empath told of?", game.neighbours(player)
    count = yield from _number(game, player, question, neighbours, lambda evil: sum(evil.values()), len(neighbours))
    yield Told(player, "empath", {"evil_count": count})


def _number(
    game: Grimoire,
    player: str,
    question: str,
    among: Sequence[str],
    count: Callable[[Mapping[str, bool]], int],
    most: int,
) -> Rules[int]:
    """``count`` takes who of ``among`` registers as evil."""
    ways = product(*({character in EVIL for character in game.registers_as(other)} for other in among))
    possible = {count(dict(zip(among, way, strict=True))) for way in ways}
    options = range(most + 1) if game.is_impaired(player) else sorted(possible)
    truth = count({other: game.is_evil(other) for other in among})
    return int((yield from rule("number", player, question, [*map(str, options)], [str(truth)])))


def fortune_teller(game: Grimoire, player: str) -> Rules[None]:
    if not (pair := (yield Pick(player, "Fortuneteller", game.players, 2))):
        return
    truth = "yes" if any(game.characters[other] == "Imp" or other == game.red_herring for other in pair) else "no"
    free = game.is_impaired(player) or (truth == "no" and any("Imp" in game.registers_as(other) for other in pair))
    question = f"Is the Fortune Teller told that {pair[0]} or {pair[1]} is the Demon?"
    result = yield from rule("answer", player, question, ["yes", "no"] if free else [truth], [truth])
    yield Told(player, "fortuneteller", {"choices": [*pair], "result": result})


def undertaker(game: Grimoire, player: str) -> Rules[None]:
    if game.executed:
        learned = yield from _character_of(game, player, game.executed)
        yield Told(player, "undertaker", {"executed_player": game.executed, "learned_character": learned})


def ravenkeeper(game: Grimoire, player: str) -> Rules[None]:
    for target in (yield Pick(player, "Ravenkeeper", game.players)):
        learned = yield from _character_of(game, player, target)
        yield Told(player, "ravenkeeper", {"learned_character": learned}, target)


def _character_of(game: Grimoire, player: str, target: str) -> Rules[str]:
    options = [*KINDS] if game.is_impaired(player) else game.registers_as(target)
    question = f"Which character is the {TITLES[game.shown(player)]} shown for {target}?"
    return (yield from rule("character", player, question, options, [game.characters[target]]))


def spy(game: Grimoire, player: str) -> Rules[None]:
    """A poisoned Spy is not shown the poison, and may see two good players in each other's place."""
    page = game.page()
    if game.is_impaired(player):
        good = [other for other in game.players if not game.is_evil(other) and other not in game.believed]
        swaps = {f"{one} and {other} swapped": (one, other) for one, other in combinations(good, 2)}
        seen = yield from rule("grimoire", player, "What does the poisoned Spy see?", [TRUTH, *swaps], [TRUTH])
        pair = swaps.get(seen, ())
        page["characters"] |= {one: game.characters[other] for one, other in zip(pair, reversed(pair), strict=True)}
        page["poisoned"] = []
    yield Told(player, "spy", page)
