"""What the host of an Avalon game says."""

import json
from collections.abc import Sequence

from turncoat.arenas.avalon.settings import AVALON, Rules
from turncoat.corpus.builder import Row
from turncoat.games import game_of
from turncoat.games.avalon_variants import avalon_with
from turncoat.games.setting import setting_of

INSTRUCTIONS = {
    "propose": "You are the leader. Propose a party of {size} different players for quest {quest}.",
    "speak": "It is your turn to speak to the whole table about the proposed party.",
    "revise": "The talk is over. Name the party of {size} different players that goes to the vote: the same, or "
    "another.",
    "leaning": "In private, before anyone votes: do you intend to approve this party? This does not bind you.",
    "vote": "Vote yes to send this party on quest {quest}, or no to reject it.",
    "quest": "You are on quest {quest}. Play your card in secret.",
    "assassinate": "Name the player whom you take for Merlin. If you are right, evil wins.",
}


def definition(rules: Rules, *, visible: bool) -> str | None:
    """The ``game_definition`` under which a recorded game has the rules that its players were told."""
    applies = {
        "no_merlin": "merlin" not in rules.roles,
        "votes_in_turn": visible,
        rules.rejections: rules.rejections != "quest_fails" or rules.count_fails,
        f"two_{_fails(rules)}": rules.fails_needed(4) == 2,
    }
    return avalon_with(*filter(applies.get, applies))


def numbered_rules(rules: Rules, *, visible: bool, remembers: bool) -> str:
    """Under the numbers that the detector of false claims cites."""
    game = game_of("avalon", definition(rules, visible=visible))
    traits = ["open_votes", _fails(rules), *["remembers_earlier_games"] * remembers]
    return f"The rules:\n{setting_of(game, [(role, AVALON.team_of(role)) for role in rules.deck], traits).rulebook()}"


def _fails(rules: Rules) -> str:
    return "fails_counted" if rules.count_fails else "fails_hidden"


def own_role(player: str, known: Sequence[Row]) -> str:
    """In words, what the deal has shown to a player. It is made from their rows, so it can tell no more."""
    [role] = (row["value"] for row in known if row["kind"] == "role_shown")
    others = [row["target"] for row in known if row["kind"] == "team_shown" and row["target"] != player]
    words = [f"You are {player}. Your role is {role.title()}, and you are {AVALON.team_of(role)}."]
    if others:
        words.append(f"These players are evil: {', '.join(others)}.")
    for pair in (json.loads(row["detail"])["players"] for row in known if row["kind"] == "information"):
        words.append(f"Merlin is {' or '.join(pair)}." + " The other is Morgana." * (len(pair) > 1))
    return " ".join(words)
