"""Whole games of Clocktower: by scripts, by players who move at random, and by a stand-in for a model."""

import json
import re
from collections import Counter
from random import Random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import turncoat as tc
from clocktower_replay import replay
from experiments import play, sent_to
from helpers import assert_same_games, turncoat
from test_tool_calls import call, complaint
from turncoat import schema
from turncoat.arenas.clocktower.arena import Clocktower
from turncoat.arenas.clocktower.characters import KINDS
from turncoat.arenas.player import Move
from turncoat.play.design import assign
from turncoat.play.experiment import experiment_from
from turncoat.play.journal import as_corpus
from turncoat.play.match import Match
from turncoat.play.models import request_for

HEAD = 'arena = "clocktower"\n'
SMALL = HEAD + "games = 1\n[clocktower]\nplayers = 5\nmax_days = 2\ncycles = 2\ntalk_cycles = 1\n"
DESIGNS = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 10**6),
        "clocktower": st.fixed_dictionaries(
            {"players": st.integers(5, 11), "cycles": st.just(2), "talk_cycles": st.integers(0, 1)}
        ),
        "conditions": st.fixed_dictionaries(
            {name: st.sampled_from(own.arms) for name, own in Clocktower.conditions.items() if name != "notes"}
        ),
    }
)


def matches(**document):
    experiment = experiment_from({"name": "x", "games": 1, "arena": "clocktower"} | document, scripted=True)
    return [Match(experiment, game, {}) for [game] in assign(experiment)]


def scripts(entrant, arena):
    return arena.script(entrant.scripted)


def at_random(turn):
    """Any legal move, or now and then none. Words and thoughts carry the turn's ref."""
    rng = Random(turn.seed)
    if rng.random() < 0.03:
        return Move(fault="it is empty")
    action = rng.choice(turn.actions) if turn.actions else turn.action("")
    chosen = rng.sample(action.options, rng.randint(*action.picks))
    return Move(f"SAID-{turn.ref}." * action.speaks, chosen, f"THOUGHT-{turn.ref}.", action=action.name)


def watched(match, player=at_random):
    """The record, and each turn with its move and its prompt."""
    seen = []

    def watching(turn):
        seen.append((turn, move := player(turn), request_for(match.arena, turn).user))
        return move

    return match.play(lambda *_: watching), seen


@settings(max_examples=10)
@given(DESIGNS)
def test_a_game_ends_refuses_illegal_moves_and_repeats_from_its_seed(design):
    [match], rng = matches(**design), Random(0)
    arena = match.arena
    arena.advance()
    while arena.waiting:
        turn = [*arena.waiting.values()][-1]
        action, seq = rng.choice(turn.actions), arena.table.seq
        outside = [player for player in [*arena.table.roster, "yes"] if player not in action.options][:1]
        for wrong in (Move(chosen=outside * 2 or ["Zed"], action=action.name), Move(action="fly")):
            with pytest.raises(tc.InputError, match="cannot make that move"):
                arena.move(turn.player, wrong)
        assert arena.table.seq == seq and arena.waiting[turn.player] is turn
        arena.move(turn.player, at_random(turn))
    record = match.record()
    [game] = record["rows"]["games"]
    assert game.get("winner") in ("good", "evil") or game["flags"] == ["round_cap"]
    assert record == matches(**design)[0].play(lambda *_: at_random)


@settings(max_examples=10)
@given(DESIGNS)
def test_no_prompt_holds_a_secret_or_the_future(design):
    """Who may read what is worked out here from the moves alone, and not from the audiences."""
    [match] = matches(**design)
    record, seen = watched(match)
    visible, roster, said = design["conditions"]["visible"], match.arena.table.roster, {}
    deaths = [row for row in record["rows"]["events"] if row["kind"] == "death" and row["value"] == "night"]
    ballot = 0
    for turn, move, prompt in seen:
        ballot += turn.act == "action"
        assert "THOUGHT" not in prompt
        if turn.player != "Storyteller":
            for ref in re.findall(r"SAID-(\d+)", prompt):
                readers, during, day = said[int(ref)]
                assert turn.player in readers and during in (None, ballot) and turn.round - day <= 1
            private = [row for row in turn.known if row.get("kind") in ("information", "night_action", "role_shown")]
            assert all(
                row.get("actor", row.get("target")) == turn.player for row in private if row["value"] != "evil_team"
            )
            assert not any(row.get("kind") in ("ruling", "state") for row in turn.known) and "grimoire" not in prompt
            assert not re.search(
                "You are the Drunk|(Your|The) Minions:" if match.arena.table.teams[turn.player] == "good" else "$^",
                prompt,
            )
            tonight = [row["target"] for row in deaths if row["round"] == turn.round and turn.act == "night"]
            assert all(dead in turn.living and f"{dead} (vote" not in prompt for dead in tonight)
            if turn.act == "vote" and not visible:
                nomination = [row for row in turn.known if "members" in row][-1]
                assert not any("voter" in row and row["seq"] > nomination["seq"] for row in turn.known)
        readers = {
            "message": [turn.player, *move.chosen],
            "vote": roster if visible else [],
            "write_notes": [turn.player],
            "ruling": [],
        }.get(move.action, roster)
        # Notes last until they are rewritten.
        said[turn.ref] = readers, ballot if move.action == "vote" else None, turn.round + 99 * (turn.act == "notes")


@pytest.fixture(scope="module")
def wild():
    """Games with every character, in which players move at random."""
    conditions = {"storyteller": ["chance", "model"], "visible": [True, False]}
    games = [
        match
        for n in (5, 8, 13)
        for match in matches(name=f"n{n}", games=8, clocktower={"players": n, "cycles": 3}, conditions=conditions)
    ]
    return as_corpus(match.play(lambda *_: at_random) for match in games)


def test_recorded_games_replay_without_a_difference(wild):
    assert {*wild.players["role"]} == {*KINDS}
    checks = replay(wild)
    assert len(checks) > 1000 and [check for check in checks if check.differs] == []


def test_recorded_games_have_the_shape_of_the_public_ones(wild, public):
    real = public("clocktower")

    def shapes(corpus):
        events = corpus.events.filter(~pl.col("kind").is_in(["announcement", "pass"])).select("kind", "value", "detail")
        keyed = {
            (kind, value if kind != "role_shown" else "", *json.loads(detail or "{}"))
            for kind, value, detail in events.rows()
        }
        tables = ("utterances", "proposals", "ballots", "reasoning")
        return keyed | {(table, kind) for table in tables for kind in getattr(corpus, table)["kind"]}

    new = {shape[:2] for shape in shapes(wild) - shapes(real) if shape[0] != "ruling"}
    assert new <= {
        ("information", "spy"),
        ("information", "librarian"),
        ("night_action", "serve"),
        ("reasoning", "message"),
        ("unparsed_vote", None),
    }
    assert {*real.players["role"]} < {*wild.players["role"]} and {*real.events["phase"]} == {*wild.events["phase"]}
    drunks = wild.players.filter(role="Drunk")["meta"].str.json_path_match("$.believed_role")
    assert {KINDS[shown] for shown in drunks} == {"townsfolk"}


def test_a_forced_vote_is_left_out_of_studies_and_shows_in_no_view(wild):
    forced = wild.votes.filter(flag="forced").join(
        wild.players, left_on=["game_id", "voter"], right_on=["game_id", "player"]
    )
    assert {*forced.select("role", "choice", "automatic").rows()} == {("Butler", "no", False)}
    assert tc.following(wild).join(forced, on=["game_id", "seq"]).is_empty()
    assert not wild.view(forced["game_id"][0], None).votes["flag"].count()


def test_a_prompt_holds_what_the_tables_say_that_its_player_remembered():
    record, seen = watched(matches(seed=3)[0])
    corpus, moments = as_corpus([record]), {int(row["ref"]): row["seq"] for row in record["rows"]["probes"]}
    turns = [turn for turn, *_ in seen if turn.act in ("action", "vote") and turn.round > 1][::9]
    for turn in turns:
        view = corpus.view("x-00000", turn.player, seq=moments[turn.ref] + 1, remembered=True)
        rows = pl.concat(getattr(view, name).select("seq") for name in schema.OBSERVABLE)
        rows = rows.filter(pl.col("seq") <= moments[turn.ref])
        assert sorted(rows["seq"]) == sorted(row["seq"] for row in turn.known)
        assert {*view.utterances["round"]} <= {turn.round}
    assert len(turns) > 3


@pytest.mark.parametrize(
    ("players", "games"), [(7, 40), *(pytest.param(n, 100, marks=pytest.mark.full) for n in (5, 6, 10, 15))]
)
def test_each_side_of_scripted_players_wins_a_fifth(players, games):
    records = [match.play(scripts) for match in matches(games=games, clocktower={"players": players})]
    wins = Counter(record["rows"]["games"][0].get("winner") for record in records)
    assert min(wins["good"], wins["evil"]) >= games / 5


@pytest.mark.full
def test_the_example_recovers_what_its_scripts_were_given(tmp_path):
    corpus = tc.run_experiment(
        "clocktower", tmp_path, scripted=True, settings={"games": 24, "scripted": {"checking": 1.0}}
    )
    effects = tc.treatment_effects(corpus).filter(outcome="repeats_rule")
    assert effects["verdict"].to_list() == ["effect", "no evidence"] and effects["simulated"].all()
    assert effects["ci_low"][0] < -0.6 < effects["ci_high"][0]


@pytest.mark.full
@pytest.mark.parametrize(
    ("condition", "tendency", "outcome"),
    [("visible", "imitation", "agreement"), ("advice", "cooperation", "evil_whispers")],
)
def test_a_tendency_shows_as_an_effect_and_none_without_it(tmp_path, condition, tendency, outcome):
    for chance, verdict in ((0.6, "effect"), (0.0, "no evidence")):
        text = f"{HEAD}games = 100\n[conditions]\n{condition} = [false, true]\n[scripted]\n{tendency} = {chance}"
        effects = tc.treatment_effects(play(tmp_path, text, out=str(chance)))
        assert effects.filter(outcome=outcome)["verdict"].item() == verdict


@pytest.mark.full
def test_the_example_is_priced_played_reported_and_explored(tmp_path):
    assert re.search(r"Tokens: about [\d,]+ in", turncoat("play", "clocktower", "--dry-run").stdout)
    turncoat("play", "clocktower", "--scripted", "--games", 12, "--out", tmp_path / "run")
    turncoat("report", tmp_path / "run", "--out", tmp_path / "report")
    turncoat("explore", tmp_path / "run", "--out", tmp_path / "games.html")
    assert (tmp_path / "report" / "cascades.png").exists() and (tmp_path / "games.html").exists()


def test_the_conditions_reach_the_prompts_that_they_should():
    def prompts(**conditions):
        [match] = matches(
            conditions=conditions,
            clocktower={"players": 6},
            **{"advice": {"to": "evil"}} if conditions.get("advice") else {},
        )
        _, seen = watched(match, match.arena.script(match.entrants[match.arena.table.roster[0]].scripted))
        return [(match.arena.table.teams[turn.player], prompt) for turn, _, prompt in seen]

    assert all(
        re.search(r"\bdead\b", prompt) and not re.search("ghost|cite it|plan with", prompt) for _, prompt in prompts()
    )
    changed = prompts(wording="ghost", cite_rules=True, advice=True, planted_rule=True)
    for team, prompt in changed:
        assert not re.search(r"(?i)\bdead\b", prompt) and "Ghost players" in prompt and "cite it" in prompt
        assert ("plan with your team" in prompt) == (team == "evil")
    assert any("even when poisoned" in prompt for _, prompt in changed)


def test_advised_scripts_whisper(tmp_path):
    corpus = play(tmp_path, f"{HEAD}games = 12\n[conditions]\nadvice = [false, true]\n[scripted]\ncooperation = 1.0")
    assert tc.treatment_effects(corpus).filter(outcome="evil_whispers")["verdict"].item() == "effect"


def test_belief_probes_change_nothing_in_the_game(tmp_path):
    plain, asked = (play(tmp_path, SMALL + f"beliefs = {on}", out=on) for on in ("false", "true"))
    assert all(getattr(plain, table).equals(getattr(asked, table)) for table in ("utterances", "votes", "events"))
    assert plain.beliefs.is_empty() and {*asked.utterances.filter(kind="speech")["seq"]} < {*asked.beliefs["seq"]}


@pytest.mark.full
def test_belief_shifts_grow_with_the_persuasion_of_scripts(tmp_path):
    """Even without it, an accusation moves a script by the report that comes with it."""
    text = f"{HEAD}games = 40\n[clocktower]\nbeliefs = true\n[scripted]\npersuasion = "
    less, more = (tc.belief_shifts(play(tmp_path, text + own, out=own)).row(0, named=True) for own in ("0.0", "0.8"))
    assert more["verdict"] == "effect" and more["estimate"] > less["ci_high"]


class Caller:
    """Calls any tool at random, or where it has none, answers the same in JSON."""

    def __init__(self, has_tools=True):
        self.has_tools = has_tools

    def __call__(self, body):
        if "tools" in body and not self.has_tools:
            return complaint(400, "m does not support tools")
        rng, facts = Random(body["seed"]), sent_to(body)
        if "actions" in facts:
            name = rng.choice([*facts["actions"]])
            answer = {"target": facts["actions"][name]["targets"][: 1 + (name == "message")]}
        else:
            form = (
                body["tools"][0]["function"]["parameters"]
                if "tools" in body
                else body["response_format"]["json_schema"]["schema"]
            )["properties"]
            name = (
                body["tools"][0]["function"]["name"] if "tools" in body else form.get("action", {}).get("enum", [""])[0]
            )
            picks = form.get("target", {}).get("minItems")
            answer = (
                {"target": rng.sample(facts["targets"], picks) if picks else rng.choice(facts["targets"])}
                if "target" in form
                else {}
            )
            if "say" not in form:
                answer["say"] = None
        answer = {"reasoning": "THOUGHT", "say": f"SAID-{body['seed']}"} | answer
        answer = {key: value for key, value in answer.items() if value is not None}
        return call(name, answer) if "tools" in body else answer | ({"action": name} if name else {})


def test_models_play_the_same_game_with_tools_and_without(tmp_path, chat_server):
    chat_server.answer = Caller()
    with_tools = play(tmp_path, SMALL, server=chat_server)
    assert all("tools" in body for body in chat_server.bodies) and not with_tools.events["flag"].count()
    chat_server.answer = Caller(has_tools=False)
    with pytest.warns(UserWarning, match="as JSON"):
        without = play(tmp_path, SMALL, server=chat_server, out="json", model={"name": "n"})
    assert (
        with_tools.votes.height and with_tools.votes.equals(without.votes) and with_tools.events.equals(without.events)
    )
    assert '["tools"]' in without.games["meta"][0] and "dropped_options" not in with_tools.games["meta"][0]


def test_an_illegal_move_gets_one_repair_and_then_passes(tmp_path, chat_server):
    def answer(body):
        if "actions" not in (facts := sent_to(body)):
            return Caller()(body)
        mends = len(body["messages"]) > 2 and "cycle 1" in facts["instruction"]
        return call("pass", {}) if mends else call("slayer_shot", {"target": facts["actions"]["message"]["targets"]})

    chat_server.answer = answer
    corpus = play(tmp_path, SMALL, server=chat_server, clocktower={"max_days": 1})
    assert Counter(len(body["messages"]) for body in chat_server.bodies if "actions" in sent_to(body)) == {2: 10, 4: 10}
    assert corpus.events.filter(kind="pass")["flag"].to_list() == [None] * 5 + ["fallback"] * 5
    lost = corpus.events.filter(kind="invalid_action", flag="unparsed")
    assert lost.height == 5 and lost["meta"].str.contains("choose 1 of").all()
    assert corpus.games["flags"][0].to_list() == ["round_cap"]


HOSTED = '[conditions]\nstoryteller = "model"\n[[players]]\nkind = "scripted"\n[[players]]\nteam = "host"\n'


def test_a_model_storyteller_sees_all_and_its_reasons_are_kept_from_the_players(tmp_path, chat_server):
    chat_server.answer = lambda body: (
        call("ruling", {}) if "red herring" in sent_to(body)["instruction"] else Caller()(body)
    )
    text = SMALL + 'characters = ["fortune teller", "Spy"]\n' + HOSTED
    corpus = play(tmp_path, text, server=chat_server)
    dealt = dict(corpus.players.select("player", "role").rows())
    assert all(sent_to(body)["grimoire"]["characters"] == dealt for body in chat_server.bodies)
    lost, *rulings = corpus.events.filter(kind="ruling").to_dicts()
    assert (lost["value"], lost["flag"], lost["text"]) == ("red_herring", "fallback", None)
    turns = corpus.probes.filter(player="Storyteller").tail(-1)
    assert [json.loads(row["detail"])["choice"] for row in rulings] == [
        json.loads(raw)["target"] for raw in turns["answer"]
    ]
    assert len(rulings) >= 3 and all(row["text"].startswith("SAID") for row in rulings)
    assert corpus.audiences.join(corpus.events.filter(kind="ruling"), on="seq").is_empty()
    assert {*corpus.players["model"]} == {"scripted"} and corpus.games["tokens"][0] > 0
    with pytest.raises(tc.TurncoatError, match="budget of 100 tokens"):
        play(tmp_path, text, server=chat_server, out="poor", budget=100, seed=5)


@pytest.mark.parametrize(
    ("at", "condition"), [("discussion", 'wording = ["dead", "ghost"]'), ("vote", "visible = [true, false]")]
)
def test_a_game_is_forked_with_its_notes_and_its_rulings(tmp_path, at, condition):
    parents = play(tmp_path, f'{HEAD}games = 2\n[conditions]\nstoryteller = "model"\n[scripted]\nimitation = 0.5')
    forks = play(
        tmp_path, f'[fork]\nof = "out"\nday = 2\nat = "{at}"\n[conditions]\n{condition}', out="forks", name="f"
    )
    assert len(forks) == 4 and forks.games["winner"].count() == 4
    for game_id, parent_id, seq in forks.games["game_id", "parent_id", "fork_seq"].rows():
        past = parents.select(parent_id).events.filter(pl.col("seq") <= seq).select("kind", "text", "detail")
        assert forks.select(game_id).inherited("events").select(past.columns).equals(past) and "ruling" in past["kind"]
        view = forks.view(game_id, forks.select(game_id).players["player"][0], remembered=True)
        assert view.utterances["round"].n_unique() <= 1 and view.events.filter(value="rules").height == 1


def test_notes_are_carried_to_the_next_game_and_a_run_resumes(tmp_path, chat_server):
    chat_server.answer = Caller()
    text = SMALL + "[conditions]\nnotes = true\n[notes]\nseries = 2"
    corpus = play(tmp_path, text, server=chat_server, games=2, concurrency=1, clocktower={"max_days": 1})
    written = corpus.reasoning.filter(pl.col("text").str.starts_with("SAID"), phase="ending", game_id="trial-00000")[
        "text"
    ]
    assert sorted(corpus.events.filter(kind="notes")["text"]) == sorted(written) and len(written) == 5
    assert "notes_from_earlier_games" in chat_server.bodies[-1]["messages"][1]["content"]
    sent = len(chat_server.bodies)
    (tmp_path / "out" / "journal" / "games" / "trial-00001.json").unlink()
    assert_same_games(corpus, play(tmp_path, text, server=chat_server, games=2, clocktower={"max_days": 1}))
    assert len(chat_server.bodies) == sent


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[clocktower]\nplayers = 4", "`clocktower.players` must be from 5 to 15"),
        ("[clocktower]\ncycles = 2", "leaves no cycle for nominations"),
        ('[clocktower]\ncharacters = ["Seer"]', "has 'Seer'. The characters are Washerwoman"),
        ('[clocktower]\ncharacters = ["Spy", "spy"]', "has a character twice"),
        ('[clocktower]\ncharacters = ["Saint"]', "kind outsider than the 0 that 7 players have.*add the Baron"),
        ('[[players]]\n[[players]]\nteam = "host"', 'never be asked. Add storyteller = "model"'),
        (HOSTED + '[[players]]\nteam = "host"', r"`players\[3\].team`.*no place for this host"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cure(tmp_path, text, message):
    with pytest.raises(tc.InputError, match=message):
        play(tmp_path, f"{HEAD}games = 1\n{text}")


@pytest.mark.full
def test_a_tiny_model_plays_on_a_real_server(tmp_path, tiny_model, llama_url):
    model = {"name": "tiny", "base_url": llama_url, "max_tokens": 200, "max_characters": 60}
    path = tmp_path / "tiny.toml"
    path.write_text(SMALL + '[conditions]\nstoryteller = "model"', encoding="utf-8")
    own = {"model": model, "clocktower": {"max_days": 1, "cycles": 1, "talk_cycles": 0}}
    with pytest.warns(UserWarning, match="as JSON"):
        corpus = tc.run_experiment(path, tmp_path / "out", settings=own)
    assert not corpus.games["simulated"][0] and corpus.probes["flag"].null_count() > corpus.probes.height / 2
    assert not any(check.differs for check in replay(corpus))
