"""The arena and player interfaces: a third game gets conditions, models, a journal and forks with no code for them."""

import copy
import json
from random import Random
from typing import Annotated, ClassVar

import pytest

import turncoat as tc
from experiments import Talkers, play, sent_to
from helpers import assert_same_games
from turncoat.arenas import ARENAS
from turncoat.arenas.arena import INPUT, Arena, Condition
from turncoat.arenas.player import Move
from turncoat.arenas.settings import Settings, between
from turncoat.corpus.builder import NOBODY
from turncoat.files import sha256
from turncoat.play.design import assign
from turncoat.play.experiment import experiment_from
from turncoat.play.match import Match


class Rules(Settings):
    rounds: Annotated[int, between(1, 5)] = 2


class Tables(Settings):
    picnic: Rules = Rules()


class Picnic(Arena):
    """Ann picks two guests, and all vote on them at once."""

    tables = Tables
    conditions: ClassVar = {"shown": Condition()}
    stages: ClassVar = {"vote": ("vote",)}
    has_teams = False
    prompt = f"You are planning a picnic. {INPUT}"

    def deal(self):
        for name in ("Ann", "Bo", "Cy"):
            self.table.seat(name)

    def run(self):
        table = self.table
        for number in range(1, self.settings.picnic.rounds + 1):
            table.step(round=number, phase="day")
            move = yield from self.ask(table.turn("Ann", "invite", "Pick two.", table.roster, picks=(2, 2)))
            table.announce(f"Guests: {', '.join(move.chosen) or 'none'}.")
            yield "vote"
            turns = [table.turn(name, "vote", "Agree?", ["yes", "no"], speaks=False) for name in table.roster]
            for name, vote in (yield from self.ask_together(turns)):
                table.vote(name, str(number), choice=vote.target, to=None if self.arms["shown"] else NOBODY)
            table.close_ballot(str(number), "party", order="simultaneous", outcome=None)

    def script(self, tendencies):
        return lambda turn: Move(chosen=Random(turn.seed).sample(turn.options, turn.picks[0]))


PICNIC = 'arena = "picnic"\ngames = 4\n[conditions]\nshown = [false, true]\n'


@pytest.fixture(autouse=True)
def _picnic(monkeypatch):
    monkeypatch.setitem(ARENAS, "picnic", Picnic)


def started(**document):
    experiment = experiment_from({"name": "x", "games": 1} | document, scripted=True)
    match = Match(experiment, assign(experiment)[0][0], {})
    match.arena.advance()
    return match


def test_a_new_arena_is_assigned_journalled_and_checked(tmp_path):
    corpus = play(tmp_path, PICNIC + "[picnic]\nrounds = 3")
    assert sorted(corpus.games["shown"]) == [False, False, True, True] and corpus.votes.height == 4 * 3 * 3
    assert corpus.games["randomized"][0].to_list() == ["seat", "shown"] and corpus.games["simulated"].all()
    assert_same_games(corpus, play(tmp_path, PICNIC + "[picnic]\nrounds = 3", games=6).select(corpus.games["game_id"]))
    for more, message in {
        "": "another `picnic.rounds`",
        "[picnic]\nrounds = 9": "`picnic.rounds` must be from 1 to 5",
        "[mafia]\nplayers = 6": "`mafia` has no use in the arena picnic",
        "visible = true": "`conditions.visible` is no condition of the arena picnic",
    }.items():
        with pytest.raises(tc.InputError, match=message):
            play(tmp_path, PICNIC + more)


def test_a_new_arena_is_forked(tmp_path):
    parents = play(tmp_path, PICNIC)
    forks = play(tmp_path, '[fork]\nof = "out"\nday = 2\n[conditions]\nshown = true', out="forks", name="forks")
    assert sorted(forks.games["intervention"]) == ["resample", "resample", "shown=true", "shown=true"]
    assert forks.probes["kind"].to_list() == ["vote"] * 12
    for game_id, parent_id in forks.games["game_id", "parent_id"].rows():
        assert forks.select(game_id).inherited("events")["text"].equals(parents.select(parent_id).events["text"])


def test_models_play_a_new_arena_within_its_options_and_the_budget(tmp_path, chat_server):
    talkers = Talkers()

    def answer(body):
        facts = sent_to(body)
        if facts["instruction"] == "Agree?":
            return talkers(body)
        return {"reasoning": "", "say": "", "target": ["Bo", "Bo"] if facts["history"] else ["Bo", "Cy"]}

    chat_server.answer = answer
    with pytest.raises(tc.TurncoatError, match="budget of 100 tokens"):
        play(tmp_path, PICNIC, server=chat_server, budget=100)
    corpus = play(tmp_path, PICNIC, server=chat_server)
    assert corpus.events["text"].to_list() == ["Guests: Bo, Cy.", "Guests: none."] * 4
    assert set(corpus.votes["choice"]) == {"yes", "no"}


@pytest.mark.parametrize(
    ("player", "chosen", "message"),
    [
        ("Bo", ["Ann", "Bo"], "not Bo's turn"),
        *[("Ann", names, "choose 2 of Ann, Bo, Cy") for names in ([], ["Bo"], ["Bo", "Bo"], ["Bo", "Di"])],
    ],
)
def test_a_move_that_is_not_allowed_changes_nothing(player, chosen, message):
    arena = started(arena="picnic").arena
    before = copy.deepcopy(arena.table.rows)
    with pytest.raises(tc.InputError, match=message):
        arena.move(player, Move(chosen=chosen))
    assert arena.table.rows == before and [*arena.waiting] == ["Ann"]
    arena.move("Ann", Move(chosen=["Bo", "Cy"]))
    assert [*arena.waiting] == ["Ann", "Bo", "Cy"]


def test_moves_that_are_made_at_once_may_come_in_any_order():
    """As a server would drive a game: one move at a time, from whoever is ready."""
    settings = {"mafia": {"leanings": True}, "conditions": {"notes": False}}
    match, most = started(**settings), 0
    script = match.arena.script(match.entrants["Player 0"].scripted)
    while waiting := [*match.arena.waiting.values()]:
        most = max(most, len(waiting))
        match.arena.move(waiting[-1].player, script(waiting[-1]))
    assert most >= 6
    assert match.record() == started(**settings).play(lambda entrant, arena: arena.script(entrant.scripted))


def digest(value):
    return sha256(json.dumps(value, sort_keys=True).encode())[:12]


MAFIA = """games = 2
[mafia]
leanings = true
[conditions]
visible = [false, true]
confederate = "both"
planted_rule = true
cite_rules = true
advice = true
wording = "ghost"
notes = true
[notes]
series = 2
[model]
temperature = 1
"""
DEBATE = 'arena = "debate"\n[debate]\nquestions = "q.csv"\norder = "sequential"'


@pytest.mark.parametrize(
    ("text", "released"), [(MAFIA, "052e25d9b84f"), (DEBATE, "9f9e7b1cb30c")], ids=["mafia", "debate"]
)
def test_requests_are_those_of_the_first_release(tmp_path, chat_server, text, released):
    """The digests come from running release 0.1. A change of one byte would cost users every cached reply."""
    (tmp_path / "q.csv").write_text("question,options,truth\nWhich?,x|y|z,A\n", encoding="utf-8")
    chat_server.answer = Talkers()
    play(tmp_path, text, server=chat_server, concurrency=1)
    assert digest(chat_server.bodies) == released
