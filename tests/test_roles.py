import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import optimize

import turncoat as tc
from helpers import talk
from turncoat import schema
from turncoat.corpus import parts
from turncoat.roles import anonymous, choice, refit, training
from turncoat.roles.clues import CLUES
from turncoat.roles.decks import decks
from turncoat.roles.heard import Heard
from turncoat.roles.signs import clues_in

CHANCES = ["game_id", "round", "player", "p_evil", "p_merlin"]
FIVE = ["Ann", "Bo", "Cy", "Di", "Ed"]


@pytest.fixture(scope="module")
def simulated():
    return tc.simulate_games(21, seed=3)


@pytest.fixture(
    params=["simulated", "avalon-nlu", *(pytest.param(n, marks=pytest.mark.full) for n in ("clocktower", "llmafia"))]
)
def corpus(request, public, simulated):
    return simulated if request.param == "simulated" else public(request.param)


def changed(corpus, **tables):
    return tc.Corpus({name: getattr(corpus, name) for name in schema.OWN_TABLES} | tables)


def next_seat(column):
    return column.shift().fill_null(column.last()).over("game_id")


def in_game(corpus, game_id, **options):
    return tc.infer_roles(corpus, **options).filter(game_id=game_id).select(CHANCES)


def test_hidden_roles_and_private_records_change_nothing(corpus):
    game_id = corpus.games["game_id"][3]
    own, others = pl.col("game_id") == game_id, pl.col("game_id") != game_id
    redealt = pl.when(own).then(next_seat(pl.col("team"))).otherwise("team")
    hidden = corpus.events.filter(own).join(corpus.audiences.filter("public"), on=["game_id", "seq"], how="anti")
    secret = changed(
        corpus,
        players=corpus.players.with_columns(redealt, pl.when(own).then(next_seat(pl.col("role"))).otherwise("role")),
        games=corpus.games.with_columns(winner=None, cluster="renamed " + pl.col("cluster")),
        events=corpus.events.join(hidden, on=["game_id", "seq"], how="anti"),
        **{name: getattr(corpus, name).filter(others) for name in ("labels", "beliefs", "reasoning")},
    )
    assert not secret.players.equals(corpus.players)
    assert_frame_equal(in_game(secret, game_id), in_game(corpus, game_id), check_exact=True)


@pytest.mark.full
def test_unknown_roles_change_nothing(public):
    corpus = public("avalon-nlu")
    game_id = corpus.games["game_id"][0]
    unknown = corpus.players.with_columns(pl.when(pl.col("game_id") != game_id).then(pl.col("role", "team")))
    assert_frame_equal(in_game(changed(corpus, players=unknown), game_id), in_game(corpus, game_id), check_exact=True)


def test_later_rounds_change_nothing(corpus):
    game_id = corpus.events.filter(pl.col("round") > 1)["game_id"][0]
    kept = (pl.col("game_id") != game_id) | (pl.col("round") <= 1)
    cut = changed(corpus, **{name: getattr(corpus, name).filter(kept) for name in schema.OBSERVABLE})
    assert_frame_equal(in_game(cut, game_id), in_game(corpus, game_id).filter(pl.col("round") <= 1), check_exact=True)


def test_names_change_nothing(corpus):
    old = corpus.players["player"].unique().sort().to_list()
    new = dict(zip(old, [f"Zu{chr(122 - n // 26)}{chr(122 - n % 26)}ra" for n in range(len(old))], strict=True))

    def renamed(text):
        for name, other in new.items():
            seated = pl.col("game_id").is_in(corpus.players.filter(player=name)["game_id"].to_list())
            text = text.str.replace_all(
                rf"(?i)\b{name}(s?)\b", pl.when(seated).then(pl.lit(other + "${1}")).otherwise(pl.lit("${0}"))
            )
        return text

    tables = {}
    for name in ("players", "audiences", *schema.OBSERVABLE):
        rows = getattr(corpus, name)
        single = {"player", "speaker", "voter", "target", "proposer", "actor", "text", "detail"} & set(rows.columns)
        lists = {"members", "listeners"} & set(rows.columns)
        tables[name] = rows.with_columns(
            *(renamed(pl.col(column)) for column in single),
            *(pl.col(column).list.eval(pl.element().replace(new)) for column in lists),
        )
    expected = tc.infer_roles(corpus).with_columns(pl.col("player").replace(new))
    assert_frame_equal(tc.infer_roles(changed(corpus, **tables)), expected, check_exact=True)


def test_a_cluster_never_teaches_itself_even_as_train(simulated):
    first, twin = simulated.games["game_id"][:2]
    games = simulated.games.with_columns(cluster=pl.col("game_id").replace({twin: first}))
    redealt = pl.when(pl.col("game_id") == twin).then(next_seat(pl.col("team"))).otherwise("team")
    honest = changed(simulated, games=games)
    other = changed(honest, players=simulated.players.with_columns(team=redealt))
    assert_frame_equal(in_game(honest, first), in_game(other, first), check_exact=True)
    assert_frame_equal(in_game(honest.select(first), first, train=other), in_game(honest, first), check_exact=True)
    third = games["game_id"][2]
    assert not in_game(honest, third).equals(in_game(other, third))


def test_probabilities_are_those_of_a_plain_enumeration(public):
    game = public("avalon-nlu").select("1aKReQ")
    weights, rules = training.shipped_weights("avalon", "both"), list(CLUES)
    clues = clues_in(Heard(game), decks(game)).filter(pl.col("round") <= 2).rows(named=True)

    def score(evil, merlin=None):
        return sum(
            weights[c["clue"]] * c["value"]
            for c in clues
            if rules[c["clue"]].startswith("Merlin") == (merlin is not None)
            and (c["subject"] == merlin if merlin is not None else c["subject"] in (-1, *evil))
            and sum(c["group"] >> place & 1 for place in evil) >= c["least"]
        )

    chances = np.zeros((6, 2))
    for evil in combinations(range(6), 2):
        good = [place for place in range(6) if place not in evil]
        merlin = np.exp([score(evil, place) for place in good])
        chances[list(evil), 0] += np.exp(score(evil))
        chances[good, 1] += np.exp(score(evil)) * merlin / merlin.sum()
    found = tc.infer_roles(game).filter(round=2).select("p_evil", "p_merlin").to_numpy()
    assert found == pytest.approx(chances / chances[:, 1].sum())


@pytest.mark.parametrize("name", ["avalon-agents", "clocktower", "llmafia", "revac", "mafiascope"])
def test_what_is_heard_is_what_a_view_holds(public, name):
    corpus = public(name)
    game = corpus.select(corpus.games["game_id"][-1])
    game_id, player = game.players.row(1)[:2]
    for viewer in (None, player):
        heard = Heard(game, viewer and {game_id: viewer})
        for now in heard.rounds["round"]:
            view = game.view(game_id, viewer, round=now)
            for table in schema.OBSERVABLE:
                assert set(getattr(heard, table).filter(pl.col("round") <= now)["seq"]) <= set(
                    getattr(view, table)["seq"]
                )
        assert heard.utterances.height


def test_every_size_of_avalon_sums_to_its_deck(public):
    corpus = public("avalon-agents").filter(pl.col("game_id").str.ends_with("game_01"))
    sums = tc.infer_roles(corpus, "shipped").group_by("game_id", "round").agg(pl.col("^p_.*$").sum(), n=pl.len())
    assert set(sums.select("n", pl.col("p_evil", "p_merlin").round(6)).rows()) == {
        (n, k, 1) for n, k in {5: 2, 6: 2, 7: 3, 8: 3, 9: 3, 10: 4}.items()
    }


def test_a_view_knows_what_its_player_was_shown(public):
    game = public("avalon-nlu").select("1aKReQ")
    seats = dict(game.players.select("role", "player").rows())

    def last(role, column):
        rows = tc.infer_roles(game, viewer=seats[role]).filter(pl.col("round") == pl.col("round").max())
        return {role: rows.filter(player=player)[column].item() for role, player in seats.items()}

    assert {role for role, p in last("merlin", "p_evil").items() if p} == {"morgana", "assassin"}
    assert last("merlin", "p_merlin")["merlin"] == 1
    assert {role for role, p in last("percival", "p_merlin").items() if p} == {"merlin", "morgana"}
    assert last("servant-1", "p_evil")["servant-1"] == last("servant-1", "p_merlin")["servant-1"] == 0
    assert 0 < last("assassin", "p_merlin")["merlin"] < 1


def test_an_empath_uses_a_private_result(public):
    corpus = public("clocktower")
    told = corpus.events.filter(pl.col("detail").str.contains('"evil_count": 0'), value="empath", round=1).row(
        0, named=True
    )
    moves = tc.role_evidence(corpus, told["game_id"], "shipped", viewer=told["actor"])
    moves = moves.filter(evidence="private result", seq=told["seq"])
    at = moves["player"].index_of(told["actor"])
    assert set((moves["evil_change"] < 0).arg_true()) == {(at - 1) % moves.height, (at + 1) % moves.height}
    assert "private result" not in tc.role_evidence(corpus, told["game_id"], "shipped")["evidence"]


def test_unfinished_cases_do_not_learn_the_deck_from_their_labels(public):
    corpus = public("revac")
    viewers = {game: json.loads(meta)["viewer"] for game, meta in corpus.games.select("game_id", "meta").rows()}
    roles = tc.infer_roles(corpus, viewer=viewers)
    assert set(roles["game_id"]) == set(viewers) and set(roles["fitted_on"]) == {"shipped"}
    assert roles.group_by("game_id", "round").agg(pl.col("p_evil").sum())["p_evil"].to_numpy() == pytest.approx(2)


def test_a_wrong_log_does_not_exclude_the_truth(public):
    game = public("avalon-nlu").select("3YjxjN")
    roles = tc.infer_roles(game).join(game.players.filter(team="evil"), on="player")
    assert roles["p_evil"].min() > 0.001


def test_a_fork_is_read_alike_with_and_without_its_parent(public):
    corpus = public("mafiascope")
    fork, parent = corpus.games.drop_nulls("parent_id").filter(language="en").select("game_id", "parent_id").row(0)
    alone = in_game(corpus.select(fork), fork)
    assert_frame_equal(alone, in_game(corpus.select([fork, parent]), fork))
    assert (
        alone.filter(round=0)
        .drop("game_id")
        .equals(in_game(corpus.select(parent), parent).filter(round=0).drop("game_id"))
    )


def test_evidence_adds_up_and_leads_back_to_the_log(corpus):
    game_id = corpus.games["game_id"][1]
    moves, roles = tc.role_evidence(corpus, game_id), in_game(corpus, game_id)
    final = roles.filter(pl.col("round") == pl.col("round").max()).sort("player")["p_evil"].to_numpy()
    summed = moves.group_by("player").agg(pl.col("evil_change").sum()).sort("player")["evil_change"].to_numpy()
    assert summed + final.mean() == pytest.approx(final, abs=1e-6)
    said = moves.filter(evidence="accusation").select("game_id", "ref", speaker="actor")
    assert said.height and said.join(corpus.utterances, on=said.columns, how="anti").is_empty()


def test_each_source_is_used_alone(simulated):
    game_id = simulated.games["game_id"][0]
    kinds = {way: set(tc.role_evidence(simulated, game_id, evidence=way)["evidence"]) for way in ("chat", "state")}
    assert "accusation" in kinds["chat"] - kinds["state"] and "vote" in kinds["state"] - kinds["chat"]


@pytest.mark.full
def test_it_is_skilled_and_calibrated_where_the_answer_is_known(monkeypatch):
    corpus = tc.simulate_games(300, seed=5)
    roles = tc.infer_roles(corpus)
    assert tc.score_roles(corpus, roles).filter(role="evil")["skill_low"].min() > 0.2
    bands = tc.role_calibration(corpus, roles)
    assert np.average((bands["estimate"] - bands["baseline"]).abs(), weights=bands["n"]) < 0.03
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 110)
    assert_frame_equal(tc.infer_roles(corpus), roles)


@pytest.mark.full
def test_it_finds_nothing_in_roles_that_were_dealt_afterwards():
    corpus = tc.simulate_games(120, seed=6)
    corpus, scores = corpus.with_stances(tc.stances(corpus)), []
    for seed in range(5):
        teams = np.random.default_rng(seed).permuted(corpus.players["team"].to_numpy().reshape(120, 7), axis=1)
        redealt = changed(corpus, players=corpus.players.with_columns(team=pl.Series(teams.ravel().tolist())))
        scores.append(tc.score_roles(redealt, tc.infer_roles(redealt, evidence="chat"))[-1])
    mean = pl.concat(scores).mean().row(0, named=True)
    assert mean["estimate"] == pytest.approx(mean["baseline"], abs=0.03) and abs(mean["skill"]) < 0.01


def test_the_fit_is_scipys_optimum(monkeypatch):
    rng = np.random.default_rng(0)
    options = rng.normal(size=(200, 4, 3))
    true = (options @ [1, -1, 0] + rng.gumbel(size=(200, 4))).argmax(axis=1)
    options -= options[np.arange(200), true][:, None]
    centre, spread = np.array([0.5, 0, 0.2]), np.array([1, 0.5, 0])
    monkeypatch.setattr(choice, "STRENGTHS", (1.0,))
    choices = choice.Choices(options.reshape(-1, 3), np.full(200, 4), np.ones(200))

    def loss(w):
        return np.log(np.exp(options @ [*w, 0.2]).sum(axis=1)).sum() + (((w - centre[:2]) / spread[:2]) ** 2).sum() / 2

    expected = [*optimize.minimize(loss, [0, 0]).x, 0.2]
    assert choice.fit(choices, np.arange(200), centre, spread) == pytest.approx(expected, abs=1e-3)


def test_logs_without_roles_use_shipped_weights_and_say_what_is_assumed():
    corpus = talk("Ann: I suspect Bo, Bo is mafia", "Cy: Bo is lying, vote Bo", players=FIVE)
    with pytest.warns(UserWarning, match="1 of 5.*n_evil"):
        roles = tc.infer_roles(corpus)
    assert roles.sort("p_evil")["player"][-1] == "Bo" and set(roles["fitted_on"]) == {"shipped"}
    assert roles["p_merlin"].count() == 0
    assert tc.infer_roles(corpus, n_evil=2)["p_evil"].sum() == pytest.approx(2)
    with pytest.raises(tc.NotAnswerable, match="known team"):
        tc.score_roles(corpus, roles)
    with pytest.raises(tc.NotAnswerable, match="train"):
        tc.infer_roles(corpus, corpus, n_evil=1)


def test_attached_stances_are_used_and_whispers_only_by_their_hearers():
    corpus = talk({"speaker": "Ann", "text": "hm", "audience": "Cy"}, players=FIVE)
    corpus = corpus.with_stances(pl.DataFrame({"game_id": "g", "ref": "6", "relation": "accuse", "target": "Bo"}))
    heard = {
        v: "accusation" in tc.role_evidence(corpus, "g", viewer=v, n_evil=1)["evidence"] for v in (None, "Cy", "Di")
    }
    assert heard == {None: False, "Cy": True, "Di": False}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evidence": "chats"}, "Did you mean 'chat'"),
        ({"viewer": "Ashe"}, "Did you mean 'Ash'"),
        ({"viewer": {"nowhere": "Ash"}}, "Unknown game"),
        ({"train": "avalon-nlu"}, "turncoat.load"),
        ({"n_evil": 0}, "at least 1"),
    ],
)
def test_bad_options_name_their_cure(simulated, options, message):
    with pytest.raises(tc.InputError, match=message):
        tc.infer_roles(simulated, **options)


@pytest.mark.filterwarnings("ignore:.*could not be parsed")
def test_games_that_cannot_be_counted_get_a_reason():
    crowd = talk(players=[f"P{n}" for n in range(40)], game="crowd")
    for corpus in (crowd, talk(players=["Ann", "Bo"]), talk(players=FIVE, game_type="debate")):
        with pytest.raises(tc.NotAnswerable):
            tc.infer_roles(corpus)
    with pytest.warns(UserWarning, match="'crowd', are left out"):
        assert set(tc.infer_roles(crowd.join(talk(players=FIVE, game_type="avalon")))["game_id"]) == {"g"}


@pytest.mark.full
@pytest.mark.parametrize("name", ["avalon-agents", "mafiascope", "clocktower", "llmafia"])
def test_reused_stances_equal_those_read_without_names(public, name):
    corpus = public(name)
    assert set(anonymous.nameless_stances(corpus).rows()) == set(anonymous._read(corpus).rows())


def test_a_refit_writes_weights_that_load(public, tmp_path, monkeypatch):
    for module in (training, refit):
        monkeypatch.setattr(module, "WEIGHTS_FILE", tmp_path / "weights.json")
    try:
        table = refit.refit(public("avalon-nlu"))
        assert set(table["n_games"]) == {11}
        fitted = dict(zip(CLUES, training.shipped_weights("avalon", "both"), strict=True))
        assert all(fitted[name] == w for name, w in table.filter(evidence="both").select("clue", "weight").rows())
    finally:
        training.shipped_weights.cache_clear()
