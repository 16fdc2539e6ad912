"""The Storyteller's words."""

from collections.abc import Sequence

from turncoat.arenas.clocktower.characters import GAME, KINDS, TITLES
from turncoat.arenas.clocktower.day import Block
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.settings import Rules
from turncoat.arenas.clocktower.steps import Acted, Told
from turncoat.games.rules import Rule, Rulebook
from turncoat.games.setting import setting_of

WORDINGS = {
    "dead": {},
    "ghost": {
        "The dead": "Ghost players",
        "Dead players": "Ghost players",
        "dead player": "ghost player",
        "even when dead": "even as a ghost",
        "is dead": "is a ghost",
    },
}
DAY_ACTIONS = {
    "message": "Send what you `say` to the players in `target`. Nobody else learns of it.",
    "nominate": "Put one player to the vote. Everyone hears what you `say` as your reason.",
    "slayer_shot": "Shoot one player as the Slayer, once in the game. Everyone hears what you `say`.",
    "pass": "Do nothing this turn.",
}
NIGHT = {
    "Poisoner": "Choose a player to poison.",
    "Monk": "Choose a player to protect.",
    "Imp": "Choose a player to kill.",
    "Ravenkeeper": "You were killed tonight. Choose a player, to learn their character.",
    "Fortuneteller": "Choose two players, to learn whether either is the Demon.",
    "Butler": "Choose your master for tomorrow.",
}
NOTES = (
    "Rewrite your `notes`, and give them as what you `say`. Nobody else reads them. Your history is about to be "
    "cleared, so keep all that you will need: what you have been told, who claims what, and whom you trust. End with "
    "five things that you will do to help your team win."
)
WHO_READS = {True: "Later voters read what you `say`.", False: "Nobody reads what you `say`."}
BUTLER = "As the Butler, you cannot vote Yes unless your master has done so before you."
_HIDDEN_VOTES = (
    "Everyone votes Yes or No in turn, and sees the votes only once all are cast. The living may vote on every "
    "nomination."
)
_ACTS = {
    "poison": "You poison {target}.",
    "protect": "You protect {target}.",
    "kill": "You attack {target}.",
    "serve": "Your master is {target}.",
    "slayer": "{player} takes a Slayer shot at {target}. {effect}",
    "virgin": "{target} has nominated {player}, and is executed at once. {target} is dead, and the day is over.",
}


def numbered_rules(rules: Rules, *, visible: bool, nominee_first: bool) -> str:
    """Under the numbers that the detector of false claims cites, and then what that rulebook leaves open."""
    book = setting_of(GAME, [(None, None)] * rules.players, ()).rulebook()
    told = [rule._replace(text=_HIDDEN_VOTES) if rule.key == "voting" and not visible else rule for rule in book.rules]
    more = (
        f"A day has {rules.cycles} cycle(s), in each of which every player has one turn. Nominations open with cycle "
        f"{rules.talk_cycles + 1}. If everyone then passes for a whole cycle, the day ends early.",
        "Players may nominate themselves or a dead player. After a tie, a nominee needs more votes than the tie had."
        + " The nominee votes first, and then the others in seat order." * nominee_first,
        "The Minions also learn who the other Minions are. The Spy may register falsely even when dead. A living "
        "player may try one shot in the game.",
        f"If neither team has won after day {rules.max_days}, nobody wins.",
    )
    told += [Rule(number, text) for number, text in enumerate(more, told[-1].number + 1)]
    return f"The rules:\n{Rulebook(book.name, tuple(told))}"


def own_character(character: str, team: str | None) -> str:
    return f"You are the {TITLES[character]} ({KINDS[character].title()}), on the {team} team."


def town_square(game: Grimoire, living: Sequence[str]) -> str:
    """What everyone can always see. ``living`` are those whose death is not known."""
    dead = [f"{p} (vote {'spent' if p in game.votes_spent else 'left'})" for p in game.players if p not in living]
    return f"Alive: {', '.join(living)}." + f" Dead players: {', '.join(dead)}." * bool(dead)


def on_the_block(block: Block, living: int) -> str:
    holder = f"{block.holder} is on the block with {block.votes} votes" if block.holder else "The block is empty"
    return f"{holder}, and a nominee needs {block.needed(living)}."


def of_result(result: str, nominee: str, yes: int) -> str:
    outcome = {
        "success": "is now on the block",
        "tie": "ties, which empties the block",
        "failed": "is not put on the block",
    }
    return f"With {yes} Yes vote(s), {nominee} {outcome[result]}."


def of_dawn(died: Sequence[str]) -> str:
    return f"It is morning. {f'{died[0]} is dead.' if died else 'Nobody died in the night.'}"


def of_act(act: Acted) -> str:
    effect = f"{act.target} is dead." if act.success else "Nothing happens."
    return _ACTS[act.action].format(player=act.player, target=act.target, effect=effect)


def of_information(told: Told) -> str:
    match told.detail:
        case {"not_in_play": bluffs, "minions": minions}:
            return f"Your Minions: {', '.join(minions)}. Not in play: {', '.join(map(TITLES.__getitem__, bluffs))}."
        case {"demon": demon, "minions": minions}:
            return f"The Demon: {demon}. The Minions: {', '.join(minions)}."
        case {"players": [one, other], "shown_character": shown}:
            return f"One of {one} and {other} is the {TITLES[shown]}."
        case {"players": []}:
            return "No Outsider is in play."
        case {"evil_pairs": count}:
            return f"Pairs of evil players who sit together: {count}."
        case {"evil_count": count}:
            return f"Evil players among your two living neighbours: {count}."
        case {"choices": [one, other], "result": result}:
            return (
                f"One of {one} and {other} is the Demon."
                if result == "yes"
                else f"Neither {one} nor {other} is the Demon."
            )
        case {"learned_character": learned}:
            return f"{told.target or told.detail['executed_player']} is the {TITLES[learned]}."
    page = told.detail
    parts = [
        *(f"{player}: {TITLES[character]}" for player, character in page["characters"].items()),
        *(f"{player} was shown the {TITLES[character]}" for player, character in page["believed"].items()),
        *(f"{player} is poisoned" for player in page["poisoned"]),
        *(f"{token.replace('_', ' ')} is on {player}" for token, player in page["reminder_tokens"].items()),
    ]
    return f"The Grimoire: {'; '.join(parts)}."
