"""Where people sit, and under which names."""

import unicodedata
from collections.abc import Iterable
from random import Random

from turncoat.annotate.word_names import GRAMMAR
from turncoat.arenas.avalon.arena import Avalon
from turncoat.arenas.avalon.seating import Deal
from turncoat.arenas.avalon.settings import AVALON
from turncoat.arenas.table import seed_from
from turncoat.host.requests import Refusal, one_line
from turncoat.play.design import Assignment
from turncoat.play.match import Match
from turncoat.play.settings import Experiment

LONGEST_NAME = 20
# A name stands in the host's own sentences, where these would mislead.
_GAME_WORDS = {*AVALON.roles, *AVALON.teams, "host", "player", "researcher", "nobody", "everyone", "you", "yes", "no"}


class NamedAvalon(Avalon):
    """Its subject gives the name in each seat that has one. Talk then names players as the tables do."""

    def draw(self) -> Deal:
        roles, leader, speakers = super().draw()
        name = {player: self.subject.get(seat, player) for seat, player in enumerate(roles)}
        return Deal({name[p]: role for p, role in roles.items()}, name[leader], [name[p] for p in speakers])


def open_seats(experiment: Experiment, game: Assignment) -> list[int]:
    """The seats that people may take, in the random order in which they do."""
    rehearsal = Match(experiment, game._replace(arms=game.arms | {"planted_rule": False}), {}).arena
    roster = rehearsal.table.roster
    seats = Random(seed_from(game.seed, "people")).sample(range(len(roster)), len(roster))
    if "planted_rule" in game.arms:
        # No words are put in a person's mouth, so the first speaker is an agent in both arms.
        script = rehearsal.script(experiment.scripted)
        rehearsal.advance()
        while (turn := next(iter(rehearsal.waiting.values()))).act != "speak":
            rehearsal.move(turn.player, script(turn))
        seats.remove(roster.index(turn.player))
    return seats


def checked_name(typed: str, taken: Iterable[str]) -> str:
    name = one_line(typed)
    words = _folded(name).replace("-", " ").split()
    spelled = all(unicodedata.category(sign)[0] in "LMN" or sign in " -'’" for sign in name)
    if not (2 <= len(name) <= LONGEST_NAME and name[0].isalpha() and spelled and len(words) <= 2):
        raise Refusal(f"A name is one or two words, with 2 to {LONGEST_NAME} letters or digits in all.", 422)
    if _GAME_WORDS.intersection(words) or _folded(name) in GRAMMAR:
        raise Refusal("That name would be confusing in the game. Choose another.", 422)
    if _folded(name) in map(_folded, taken):
        raise Refusal("Somebody at your table has that name. Choose another.")
    return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()
