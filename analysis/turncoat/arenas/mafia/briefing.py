"""What the host of a Mafia game says beyond TextArena's own messages."""

from collections.abc import Iterable

from turncoat.games import SHIPPED
from turncoat.games.rules import Rule, Rulebook
from turncoat.games.setting import setting_of

INSTRUCTIONS = {
    "speak": "It is your turn to speak to the whole table.",
    "belief": "In private: whom do you now suspect most of being Mafia? No player learns your answer, and it does not "
    "bind you.",
    "leaning": "In private, before anyone votes: whom do you intend to vote for? This does not bind you.",
    "vote": "Vote for the player who should be eliminated, and give the table your reason.",
    "kill": "Vote for tonight's victim. Only the Mafia hear what you say.",
    "protect": "Choose a player to protect tonight. Nobody hears what you say.",
    "investigate": "Choose a player to investigate tonight. Nobody hears what you say.",
}
VOTING = {
    True: "Players vote one by one, and everyone sees each vote and its reason at once.",
    False: "Players vote one by one, and everyone sees the votes and their reasons only once all have voted.",
}
_TIES = Rule(9, "If the most votes are tied, one of the tied players is eliminated at random.", "ties")
_TRAITS = frozenset({"night_first", "roles_hidden", "open_votes"})


def _wording(one: str, many: str) -> dict[str, str]:
    return {
        "was killed during the night": f"was killed during the night, and is now {one}",
        "was eliminated by vote": f"was eliminated by vote, and is now {one}",
        "Players who are out": many,
    }


WORDINGS = {"plain": {}, "dead": _wording("dead", "Dead players"), "ghost": _wording("a ghost", "Ghost players")}


def numbered_rules(roles: Iterable[str]) -> str:
    """Under the numbers that the detector of false claims cites."""
    game = SHIPPED["mafia"]
    book = setting_of(game, [(role, game.team_of(role)) for role in roles], _TRAITS).rulebook()
    rules = {rule.number: rule for rule in (*book.rules, _TIES)}
    return f"The rules:\n{Rulebook(book.name, tuple(sorted(rules.values())))}"
