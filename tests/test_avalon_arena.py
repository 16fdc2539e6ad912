"""The Avalon arena: its rules under any moves, its secrets, its conditions, and its games in the studies."""

import json
import re
from collections import Counter
from random import Random

import polars as pl
import pytest

import turncoat as tc
from experiments import Talkers, play, sent_to
from turncoat.arenas.avalon.arena import Avalon
from turncoat.arenas.player import Move
from turncoat.corpus.pooling import IS_PLAY
from turncoat.groupthink.treatment_outcomes import outcome_counts
from turncoat.play.design import assign
from turncoat.play.experiment import experiment_from
from turncoat.play.journal import as_corpus
from turncoat.play.match import Match
from turncoat.play.models import request_for

ARENA = 'arena = "avalon"\n'
ALL_ROLES = ["merlin", "percival", "assassin", "morgana", "mordred", "oberon"]
# The board game's numbers, written out so that the game's file is tested too.
EVIL = {5: 2, 6: 2, 7: 3, 8: 3, 9: 3, 10: 4}
PARTIES = {5: "23233", 6: "23434", 7: "23344", 8: "34455", 9: "34455", 10: "34455"}


def matches(games=1, **document):
    experiment = experiment_from({"name": "x", "arena": "avalon", "games": games} | document, scripted=True)
    return [Match(experiment, assignment, {}) for [assignment] in assign(experiment)]


def scripted(entrant, arena):
    return arena.script(entrant.scripted)


def played(games, **document):
    return as_corpus([match.play(scripted) for match in matches(games, **document)])


def always(**choices):
    """Scripts, but for these acts: each has a choice, or a function of the turn that gives the move."""

    def hire(entrant, arena):
        def player(turn):
            given = choices.get(turn.act, scripted(entrant, arena))
            return given(turn) if callable(given) else Move(chosen=[given if given in turn.options else "success"])

        return player

    return hire


def of_kind(rows, kind):
    return [row for row in rows["events"] if row["kind"] == kind]


def any_table(seed):
    rng = Random(seed)
    players = 5 + seed % 6
    roles = ["merlin", "percival"][: rng.choice([0, 1, 2, 2])] + rng.sample(
        ALL_ROLES[2:], rng.randint(0, EVIL[players])
    )
    rules = {"players": players, "roles": roles, "rejections": rng.choice(["quest_fails", "evil_wins", "unopposed"])}
    rules |= {key: rng.random() < 0.5 for key in ("two_fails", "count_fails", "leanings")}
    orders = {name: rng.choice(Avalon.conditions[name].arms) for name in ("speaking", "voting", "visible")}
    return {"seed": seed, "avalon": rules, "conditions": orders}


def at_random(turn):
    """Any legal move or a fault. A fault's own choice must count for nothing."""
    rng = Random(turn.seed)
    if rng.random() < 0.1:
        return Move("UNHEARD", turn.options[-1:], fault="timeout")
    return Move(f"said at {turn.ref}" * turn.speaks, rng.sample(turn.options, turn.picks[0]), reasoning="THOUGHT")


@pytest.mark.parametrize("seed", range(24))
def test_any_moves_end_in_a_legal_game_that_its_seed_repeats(seed):
    document = any_table(seed)
    rules, [match], [again] = document["avalon"], matches(**document), matches(**document)
    record = match.play(lambda *_: at_random)
    assert record == again.play(lambda *_: at_random)
    rows, n = record["rows"], rules["players"]
    seats = {row["player"]: row for row in rows["players"]}
    assert sum(seat["team"] == "evil" for seat in seats.values()) == EVIL[n] and len(seats) == n
    assert Counter(seat["role"] for seat in seats.values()) >= Counter(rules["roles"])
    for party in rows["proposals"]:
        assert len({*party["members"]} & seats.keys()) == int(PARTIES[n][party["round"] - 1])
    leaders = [seats[party["proposer"]]["seat"] for party in rows["proposals"] if "ballot" in party]
    if not of_kind(rows, "party_unopposed"):
        assert leaders == [(leaders[0] + step) % n for step in range(len(leaders))]
    for ballot in rows["ballots"]:
        votes = [vote for vote in rows["votes"] if vote["ballot"] == ballot["ballot"]]
        assert sorted(vote["voter"] for vote in votes) == sorted(seats)
        assert (ballot["outcome"] == "approved") == (sum(vote["choice"] == "yes" for vote in votes) > n / 2)
    for quest in of_kind(rows, "quest"):
        cards = {c["actor"]: c["value"] for c in of_kind(rows, "quest_card") if c["round"] == quest["round"]}
        failers = [player for player, card in cards.items() if card == "fail"]
        assert [*cards] == json.loads(quest["detail"])["members"] and all(seats[p]["team"] == "evil" for p in failers)
        needed = 2 if rules["two_fails"] and n >= 7 and quest["round"] == 4 else 1
        assert (quest["value"] == "fail") == (len(failers) >= needed or not cards)
    results = Counter(quest["value"] for quest in of_kind(rows, "quest"))
    named = [seats[row["target"]]["role"] for row in of_kind(rows, "assassination") if "target" in row]
    assert (rows["games"][0]["winner"] == "good") == (results["success"] == 3 and named != ["merlin"])
    assert max(results.values(), default=0) == 3 or rows["ballots"][-1]["ballot"].endswith(".5")
    assert all("UNHEARD" not in row["text"] for row in rows["utterances"])


def may_see(seer, other):
    if seer["role"] == "merlin":
        return other["team"] == "evil" and other["role"] != "mordred"
    return seer["team"] == other["team"] == "evil" and "oberon" not in (seer["role"], other["role"])


@pytest.mark.parametrize("seed", range(12))
def test_no_turn_holds_a_secret_or_the_future(seed):
    document = any_table(seed) if seed else {"avalon": {"players": 10, "roles": ALL_ROLES}}
    [match] = matches(**document)
    arena, table = match.arena, match.arena.table
    seats = {row["player"]: row for row in table.rows["players"]}

    def watched(turn):
        me, kinds = seats[turn.player], {}
        for row in turn.known:
            kinds.setdefault(row.get("kind", "vote"), []).append(row)
        shown = {player for player, other in seats.items() if may_see(me, other)} - {turn.player}
        assert {row["target"] for row in kinds["team_shown"]} == shown | {turn.player}
        assert [row["target"] for row in kinds["role_shown"]] == [turn.player]
        pair = [player for player in seats if seats[player]["role"] in ("merlin", "morgana")] * (
            me["role"] == "percival"
        )
        assert [p for row in kinds.get("information", ()) for p in json.loads(row["detail"])["players"]] == pair
        [told] = (row["text"] for row in kinds["announcement"] if row["value"] == "role")
        assert {*re.findall(r"Player \d+", told)} == {turn.player, *shown, *pair}
        assert all(row["actor"] == turn.player for row in kinds.get("quest_card", ()))
        assert not kinds.keys() & {"leaning", "invalid_action", "unparsed_vote", "game_end"}
        closed = {row["ballot"] for row in kinds.get("ballot_result", ())}
        assert arena.arms["visible"] or all(row["ballot"] in closed for row in kinds.get("vote", ()))
        prompt = request_for(arena, turn).user
        assert "THOUGHT" not in prompt and all(int(ref) < turn.ref for ref in re.findall(r"said at (\d+)", prompt))
        assert arena.settings.avalon.count_fails or "Fail cards" not in prompt
        if turn.act == "assassinate":
            assert {*turn.options} == seats.keys() - shown - {turn.player}
        return at_random(turn)

    assert match.play(lambda *_: watched)["rows"]["games"][0]["winner"]


def test_an_illegal_move_is_refused():
    [match] = matches(avalon={"discussion_rounds": 0})
    arena, tried = match.arena, set()
    arena.advance()
    while arena.waiting:
        player, turn = next(iter(arena.waiting.items()))
        wrong = {"propose": [player] * turn.picks[0], "vote": ["maybe"], "quest": ["fail"], "assassinate": [player]}
        if turn.act != "quest" or arena.table.teams[player] == "good":
            with pytest.raises(tc.InputError, match="cannot make that move"):
                arena.move(player, Move(chosen=wrong[turn.act]))
            tried.add(turn.act)
        arena.move(player, Move(chosen=turn.options[: turn.picks[0]]))
    assert tried == wrong.keys()


@pytest.mark.parametrize(
    ("rejections", "ballots", "quests", "rule"),
    [("evil_wins", 5, 0, "win the game"), ("quest_fails", 15, 3, "fail that quest"), ("unopposed", 12, 3, "without a")],
)
def test_five_rejections(rejections, ballots, quests, rule):
    [match] = matches(avalon={"rejections": rejections})
    corpus = as_corpus([match.play(always(vote="no", quest="success"))])
    assert (corpus.ballots.height, corpus.events.filter(kind="quest").height) == (ballots, quests)
    assert corpus.events.filter(kind="assassination").height == (rejections == "unopposed")
    assert rejections == "unopposed" or corpus.games["winner"].item() == "evil"
    assert rule in corpus.events.filter(value="rules")["text"].item()
    assert rejections != "quest_fails" or tc.infer_roles(corpus).height


def test_the_players_are_told_the_rules_by_which_their_claims_are_checked():
    def speak(turn):
        return Move("Five rejections and evil wins. This quest needs two fails.")

    board = {"players": 7, "rejections": "evil_wins", "count_fails": True}
    for rules, visible, false in (({}, False, {"rule 11", "rule 13"}), (board, True, set())):
        [match] = matches(avalon=rules, conditions={"visible": visible})
        corpus = as_corpus([match.play(always(speak=speak))])
        book = [f"{rule.number}. {rule.text}" for rule in tc.rulebook(corpus, "x-00000").rules if rule.key != "memory"]
        assert corpus.events.filter(value="rules")["text"].item().splitlines()[1:] == book
        assert {*tc.false_claims(corpus)["contradicts"]} == false


def test_a_fault_gives_a_flagged_move_that_no_study_counts():
    [match] = matches(avalon={"leanings": True, "beliefs": True})
    corpus = as_corpus([match.play(lambda *_: lambda turn: Move(fault="timeout"))])
    assert corpus.games["winner"].item() == "good" and corpus.votes["automatic"].all()
    chosen = corpus.events.filter(pl.col("kind").is_in(["quest_card", "assassination", "pass", "leaning"]))
    for rows in (corpus.votes, corpus.proposals, chosen):
        assert rows.height and rows.filter(IS_PLAY).is_empty()
    assert corpus.events.filter(flag="unparsed").height == corpus.probes.filter(pl.col("kind") != "belief").height
    counts = outcome_counts(corpus)
    assert {*counts["outcome"]} == {"unparsed", "good_wins", "quests_succeed"}
    assert counts.filter(outcome="unparsed").select("hits", "trials").row(0) == (18, 18)


def test_a_model_gets_one_repair_and_then_passes(tmp_path, chat_server):
    asked = Counter()

    def answer(body):
        facts = sent_to(body)
        size = re.search(r"party of (\d)", facts["instruction"])
        if not size:
            return "no JSON" if facts["you"] == "Player 1" else {"reasoning": "", "target": facts["targets"][0]}
        asked[body["seed"]] += 1
        mended = len(body["messages"]) > 2 and "quest 1" in facts["instruction"]
        return {
            "reasoning": "",
            "target": facts["targets"][: int(size[1])] if mended else [facts["you"]] * int(size[1]),
        }

    chat_server.answer = answer
    corpus = play(tmp_path, ARENA + "games = 1\n[avalon]\ndiscussion_rounds = 0", server=chat_server)
    assert asked.total() == 6 and corpus.proposals["flag"].to_list() == [None, "fallback", "fallback"]
    assert corpus.votes.filter("automatic")["voter"].to_list() == ["Player 1"] * 3
    assert (
        corpus.probes.filter(player="Player 1", kind="vote")["answer", "flag"].rows() == [("no JSON", "unparsed")] * 3
    )


@pytest.mark.parametrize("speaking", ["leader", "random"])
def test_merlin_speaks_at_his_place_in_an_order_that_does_not_show_him(speaking):
    corpus = played(12, conditions={"speaking": speaking, "merlin": ["first", "early", "late", "last"]})
    slots = tc.turn_order.turn_slots(corpus).join(corpus.games["game_id", "merlin"], on="game_id")
    places = dict(slots.filter(role="merlin").group_by("merlin").agg("speaking_slot").rows())
    assert {*places["first"]} == {1} and {*places["last"]} == {6} and max(places["early"]) <= 3 < min(places["late"])
    if speaking == "leader":
        assert slots["speaking_slot"].equals(slots["leader_slot"])
    else:
        assert (
            corpus.utterances.group_by("game_id")
            .agg(same=pl.col("speaker") == pl.col("speaker").shift(6))["same"]
            .list.all()
            .all()
        )
    placed_by = "first_leader" if speaking == "leader" else "speaking_order"
    assert placed_by not in corpus.games["randomized"].explode()


def test_games_have_the_shape_of_real_ones(public):
    ours, real = played(4), public("avalon-nlu")
    shapes = {
        "votes": ["phase", "target", "choice", "automatic", "position", "visible"],
        "ballots": ["phase", "kind", "order", "outcome"],
        "proposals": ["phase", "kind"],
        "utterances": ["phase", "kind", "ballot"],
    }
    for table, columns in shapes.items():
        assert {*getattr(ours, table)[columns].rows()} <= {*getattr(real, table)[columns].rows()}

    def events(corpus):
        rows = corpus.events.filter(pl.col("kind") != "announcement")["kind", "phase", "value", "detail"].rows()
        return {(kind, phase, value, *json.loads(detail or "{}")) for kind, phase, value, detail in rows}

    assert {row[0] for row in events(ours) - events(real) - events(public("avalon-agents"))} <= {"role_shown"}
    assert ours.games["game_definition"].is_null().all()


def test_each_side_wins_a_fifth_and_the_planted_effects_are_found():
    conditions = {"visible": [False, True], "planted_rule": True, "cite_rules": [False, True]}
    tendencies = {"imitation": 0.8, "credulity": 0.6, "checking": 0.6}
    corpus = played(40, conditions=conditions, scripted=tendencies, avalon={"leanings": True})
    assert 0.2 <= (corpus.games["winner"] == "good").mean() <= 0.8
    found = {
        *tc.treatment_effects(corpus).filter(pl.col("estimate") > 0, verdict="effect")["treatment", "outcome"].rows()
    }
    planted = {("visible", "agreement"), ("visible", "switching")}
    assert found == planted | {("cite_rules", "challenges_rule"), ("cite_rules", "cites_rule")}
    assert tc.groupthink.support_by_place(corpus)["place"].to_list() == [2, 3, 4, 5, 6]


def test_right_votes_are_those_of_the_good_but_merlin():
    def knowing(entrant, arena):
        def vote(turn):
            party = arena.table.rows["proposals"][-1]["members"]
            clean = not {*party} & {*arena.table.team("evil")}
            return Move(chosen=["yes" if clean == (arena.table.roles[turn.player] == "servant") else "no"])

        return always(vote=vote)(entrant, arena)

    counts = outcome_counts(as_corpus([matches()[0].play(knowing)]))
    hits, trials = counts.filter(outcome="right_votes").select("hits", "trials").row(0)
    assert 3 * hits == 2 * trials > 0


def test_beliefs_change_nothing_in_the_game():
    plain, asked = (played(2, avalon={"beliefs": beliefs}, scripted={"persuasion": 0.5}) for beliefs in (False, True))
    assert all(getattr(plain, table).equals(getattr(asked, table)) for table in ("utterances", "votes", "events"))
    assert asked.beliefs.height == 6 * (asked.utterances.height + asked.ballots.height)


@pytest.mark.parametrize(
    ("at", "condition"), [("vote", "visible"), pytest.param("discussion", "planted_rule", marks=pytest.mark.full)]
)
def test_forks_go_on_from_a_quest(tmp_path, at, condition):
    parents = play(tmp_path, ARENA + "games = 2\n[avalon]\nbeliefs = true")
    text = f'[fork]\nof = "out"\nday = 2\nat = "{at}"\n[conditions]\n{condition} = [false, true]'
    forks = play(tmp_path, text, out="forks", name="forks")
    for game_id, parent_id, arm in forks.games["game_id", "parent_id", condition].rows():
        fork, parent = forks.select(game_id), parents.select(parent_id)
        past = fork.inherited("proposals")["members", "ballot"]
        assert past.equals(parent.proposals["members", "ballot"].head(past.height))
        assert fork.votes["ballot"][0] == "2.1" and fork.games["winner"].item()
        if condition == "visible":
            assert fork.votes["visible"].all() == arm == ("one by one" in str(tc.rulebook(forks, game_id)))
        else:
            assert fork.utterances.filter(flag="injected").height == arm
    assert "right_votes" in tc.treatment_effects(forks)["outcome"]


def test_models_get_wording_advice_and_their_notes(tmp_path, chat_server):
    talkers = Talkers()

    def answer(body):
        facts = sent_to(body)
        size = re.search(r"party of (\d)", facts["instruction"])
        chosen = facts.get("targets", [""])[: int(size[1])] if size else facts.get("targets", [None])[0]
        return talkers(body) | ({"target": chosen} if chosen else {})

    chat_server.answer = answer
    text = 'games = 2\n[avalon]\nplayers = 5\ndiscussion_rounds = 0\n[notes]\nseries = 2\n[advice]\nto = "evil"\n'
    text += '[conditions]\nnotes = true\nadvice = true\nwording = "spies"\n[wording.spies]\nuest = "uery"'
    corpus = play(tmp_path, ARENA + text, server=chat_server, concurrency=1)
    prompts = [json.dumps(sent_to(body)) for body in chat_server.bodies]
    assert all("uest" not in prompt and ("as a bloc" in prompt) == ("you are evil" in prompt) for prompt in prompts)
    assert corpus.events.filter(kind="notes")["game_id"].to_list() == ["trial-00001"] * 5
    assert "SAID-" not in prompts[0] and "SAID-" in prompts[-1] and "earlier games together" in prompts[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[avalon]\nplayers = 4", "`avalon.players` must be from 5 to 10"),
        ('[avalon]\nroles = ["merlin", "merlin"]', "a role twice"),
        ('[avalon]\nroles = ["percival"]', "Percival but no Merlin"),
        ('[avalon]\nroles = ["merlyn"]', "merlin"),
        ('[avalon]\nroles = ["morgana", "mordred", "oberon"]', "6 players have 2 evil seats"),
        ("[avalon]\nbeliefs = true\ndiscussion_rounds = 0", "Raise `discussion_rounds`"),
        ('[avalon]\nroles = []\n[conditions]\nmerlin = "early"', "nobody to place"),
        ('[conditions]\nmerlin = "early"\nspeaking = "seat"', '"leader" or "random"'),
        ('[conditions]\nvoting = ["seat", "random"]', "Add visible = true"),
        ('[avalon]\ndiscussion_rounds = 0\n[conditions]\nspeaking = "seat"', "with no talk"),
    ],
)
def test_a_table_that_cannot_be_played_is_refused(tmp_path, text, message):
    with pytest.raises(tc.InputError, match=rf"trial\.toml.*{message}"):
        play(tmp_path, f"{ARENA}games = 2\n{text}")


@pytest.mark.full
@pytest.mark.parametrize("players", EVIL)
def test_each_side_wins_a_fifth_at_every_table(players):
    assert 0.2 <= (played(300, avalon={"players": players}).games["winner"] == "good").mean() <= 0.8


@pytest.mark.full
@pytest.mark.parametrize(("persuasion", "verdict"), [(0.8, "effect"), (0.0, "no evidence")])
def test_the_shipped_experiment_finds_merlins_place_only_where_talk_sways(tmp_path, persuasion, verdict):
    corpus = tc.run_experiment("avalon", tmp_path, scripted=True, settings={"scripted": {"persuasion": persuasion}})
    first = tc.treatment_effects(corpus).row(0, named=True)
    assert first["primary"] and first["verdict"] == verdict and (first["estimate"] > 0 or not persuasion)
    early = tc.turn_order.wins_by_position(corpus).filter(role="merlin", split="speaks early")
    assert early["n_split"].item() == 100 and early["verdict"].item() != "not identified"
