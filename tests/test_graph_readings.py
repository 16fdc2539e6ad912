import itertools
import random
import sys

import numpy as np
import polars as pl
import pytest

import logs
import turncoat as tc
from helpers import talk
from turncoat import schema
from turncoat.features.edges import TALK
from turncoat.features.living import living_at
from turncoat.features.open_play import open_edges, pooled


def game(*moves, teams=None, **common):
    """Moves such as "A accuse B", "A claim seer" or "A vote B", with their stances attached. "|" ends a round."""
    rows, stances, now = [], [], 1
    for move in moves:
        if move == "|":
            now += 1
            continue
        speaker, relation, target, *audience = move.split()
        row = {"speaker": speaker, "round": now, "audience": "|".join(audience) or None}
        rows.append(row | ({"kind": "vote", "target": target} if relation == "vote" else {"text": "Words"}))
        stances += [(common.get("game", "g"), str(len(rows)), relation, target)] * (relation != "vote")
    rows += [
        {"speaker": p, "text": "Bye", "round": now, "team": t} for p, t in (teams or dict.fromkeys("ABCD")).items()
    ]
    attached = pl.DataFrame(stances, ["game_id", "ref", "relation", "target"], orient="row")
    return talk(*rows, **common).with_stances(attached)


def weights(graph):
    return [(actor, target, weight) for actor, target, weight in graph.edges(data="weight")]


def test_rounds_accumulate_and_decay_with_the_weights_given():
    corpus = game("A accuse B", "|", "A defend C", "|", "A vote D")
    assert weights(tc.alignment_graph(corpus, "g", 2)) == [("A", "C", 1)]
    graph = tc.alignment_graph(corpus, "g", 3, accumulate=True, decay=0.5, weights={"vote": -3})
    assert weights(graph) == [("A", "B", -0.25), ("A", "C", 0.5), ("A", "D", -3)]
    with pytest.raises(tc.InputError, match="accuse"):
        tc.alignment_edges(corpus, weights={"acuse": 1})


def test_a_viewer_knows_no_whisper_and_no_team():
    corpus = game("A accuse C B", "D defend A", teams=dict(zip("ABCD", ["evil", "evil", "good", "good"], strict=True)))
    assert len(weights(tc.alignment_graph(corpus, "g", viewer="B"))) == 2
    seen = tc.alignment_graph(corpus, "g", viewer="C")
    assert weights(seen) == [("D", "A", 1)] and seen.nodes["A"]["team"] is None


def test_collusion_needs_both_sides_and_doubles_under_suspicion():
    corpus = game("C accuse A", "C accuse B", "A defend B", "B defend A", "C defend D", "|", "A defend B")
    assert tc.collusion(corpus).select("player", "partner", "score", "mutual_rounds", "refs").rows() == [
        ("A", "B", 2, 1, ["3", "4", "6"])
    ]


def test_pressure_counts_players_not_messages():
    teams = {"A": "evil", "B": "good", "C": "good", "D": "good"}
    table = tc.group_pressure(game("A accuse B", "A accuse B", "C vote B", "D defend B", teams=teams))
    row = table.filter("most_pressed").row(0, named=True)
    assert (row["player"], row["against"], row["supporting"], row["innocent"]) == ("B", 2, 1, True)
    assert row["pressure"] == pytest.approx(2 / 3)


def test_contradictions_and_profiles():
    corpus = game(
        *("A claim seer", "B claim seer", "C claim villager", "D claim villager", "A claim doctor"),
        *("C defend D", "C vote D", "D defend A", "D accuse A", "D vote A"),
    )
    assert tc.contradictions(corpus).select("kind", "player", "ref", "earlier_ref").rows() == [
        ("competing_claims", "B", "2", "1"),
        ("changed_claim", "A", "5", "1"),
        ("defends_then_votes", "C", "7", "6"),
    ]
    profiles = tc.player_profiles(corpus)
    assert profiles.filter(player="A")["claims"].to_list() == [["seer", "doctor"]]
    assert profiles.select("consistency", "reversals").rows()[2:] == [(0, 0), (1, 1)]


def test_two_camps_are_balanced_and_fully_polarised():
    pairs = itertools.combinations("ABCDE", 2)
    moves = [f"{a} {'defend' if (a in 'AB') == (b in 'AB') else 'accuse'} {b}" for a, b in pairs]
    corpus = game(*moves, teams=dict.fromkeys("ABCDE"))
    assert tc.factions(corpus)["faction"].to_list() == [1, 1, 0, 0, 0]
    assert tc.polarisation(corpus)["polarisation"].item() == 1 > tc.polarisation(corpus)["baseline"].item()
    shuffled = np.mean([np.prod(three) > 0 for three in itertools.combinations([1] * 4 + [-1] * 6, 3)])
    assert tc.structural_balance(corpus).row(0)[1:] == pytest.approx((10, 1, shuffled))


def test_a_planted_alliance_is_found():
    table = tc.alignment_tests(tc.simulate_games(40))
    for test in ("evil_defends_evil", "good_accuses_evil", "collusion_finds_evil"):
        assert table.filter(test=test)["ci_low"].item() > 0


def test_shuffled_teams_are_not_found():
    corpus, found = tc.simulate_games(25), []
    attached = corpus.with_stances(tc.stances(corpus))
    for seed in range(12):
        team = pl.col("team").sort_by(pl.struct("game_id", "seat").hash(seed)).over("game_id")
        shuffled = tc.Corpus(attached._tables | {"players": corpus.players.with_columns(team)})
        found.extend(tc.alignment_tests(shuffled).filter(~pl.col("test").is_in(["balance", "polarisation"]))["verdict"])
    assert found.count("no evidence") >= 0.9 * len(found) > 0


def test_a_rare_thing_that_never_happens_is_no_effect():
    rng, teams = random.Random(0), dict(zip("ABCDEF", ["evil"] * 2 + ["good"] * 4, strict=True))
    games = [game(f"A defend {rng.choice('CDEF')}", teams=teams, game=f"g{number}") for number in range(4)]
    row = tc.alignment_tests(games[0].join(*games[1:])).filter(test="evil_defends_evil").row(0, named=True)
    assert (row["observed"], row["verdict"]) == (0, "no evidence")


def test_beliefs_are_needed_to_judge_sincerity(tmp_path, public):
    with pytest.raises(tc.NotAnswerable, match="no private beliefs"):
        tc.stances_against_beliefs(tc.load(logs.flat(tmp_path)))
    good = tc.stances_against_beliefs(public("avalon-nlu")).filter(team="good")
    assert dict(good.select("relation", pl.col("estimate").sign()).rows()) == {"accuse": 1, "defend": -1}


def test_accusing_at_random_is_not_sincere_or_insincere():
    """All think the dead good, and evil players list their partner, whom they spare. Talk is blind to the rest."""
    rng, rows, held = random.Random(0), [], []
    teams = dict(zip("ABCDEFG", ["evil"] * 2 + ["good"] * 5, strict=True))
    for number in map(str, range(60)):
        for name, team in teams.items():
            rows.append((number, 1, name, team, "Hm", "G", None))
        for name in "ABCDEF":
            others = [other for other in "ABCDEF" if other != name]
            spared = "AB" if teams[name] == "evil" else ""
            rows.append((number, 2, name, teams[name], "Hm", None, rng.choice([o for o in others if o not in spared])))
            suspects = spared or rng.sample(others, 3)
            held += [(number, name, o, "mafia" if o in suspects else "villager") for o in [*others, "G"]]
    columns = {"game": str, "round": int} | dict.fromkeys(("speaker", "team", "text", "eliminated", "accuses"), str)
    corpus = tc.load(pl.DataFrame(rows, columns, orient="row"))
    said = corpus.utterances.drop_nulls("accuses")
    beliefs = pl.DataFrame(held, ["game_id", "player", "about", "value"], orient="row").join(
        said.select("game_id", "round", "seq", "ref", player="speaker", kind=pl.lit("role")), on=["game_id", "player"]
    )
    # Two good players note their suspects as they speak, and judge the whole table only later.
    hasty = pl.col("player").is_in(["C", "D"])
    beliefs = pl.concat([beliefs.filter(hasty, value="mafia"), beliefs.with_columns(pl.col("seq") + hasty)])
    corpus = tc.Corpus(corpus._tables | {"beliefs": schema.conform("beliefs", beliefs)})
    corpus = corpus.with_stances(said.select("game_id", "ref", relation=pl.lit("accuse"), target="accuses"))
    evil, good = tc.alignment.sincerity(corpus).to_dicts()
    assert evil["ci_high"] < 0 and evil["verdict"] == "not identified" and "partners" in evil["reason"]
    assert good["verdict"] == "no evidence"
    baselines = tc.cases("sincerity", corpus).filter(team="good").select("player", "baseline").unique().sort("player")
    assert baselines.rows() == [("C", 1), ("D", 1), ("E", pytest.approx(3 / 5)), ("F", pytest.approx(3 / 5))]


@pytest.mark.full
@pytest.mark.parametrize("name", ["avalon-nlu", "avalon-agents", "clocktower", "mafiascope"])
def test_what_the_graph_knows_goes_when_targets_are_dealt_again(name, public, monkeypatch):
    corpus = pooled(public(name))
    found = tc.alignment_tests(corpus).filter(verdict="association")
    edges, act = open_edges(corpus), ["game_id", "seq", "actor"]
    others = living_at(edges.select(act).unique().sort(act), corpus).filter(pl.col("player") != pl.col("actor"))
    nulls = []
    for seed in range(4):
        order = pl.int_range(pl.len()).shuffle(seed)
        deal = others.with_columns(order=order).select(
            *act, target="player", new=pl.col("player").sort_by("order").over(act)
        )
        dealt = edges.join(deal, on=[*act, "target"], how="left").with_columns(target=pl.coalesce("new", "target"))

        def dealt_edges(games, *, talk_only=False, answers=True, dealt=dealt):
            own = dealt.join(games.games, on="game_id", how="semi")
            return own.filter(pl.col("relation").is_in(TALK)) if talk_only else own

        for module in ("null_models", "readings", "structure"):
            monkeypatch.setattr(sys.modules[f"turncoat.alignment.{module}"], "open_edges", dealt_edges)
        nulls.append(tc.alignment_tests(corpus.select(corpus.games["game_id"])))
    left = found.join(pl.concat(nulls).group_by("test").agg(left=pl.mean("estimate")), on="test")
    assert left.height >= 4 and (left["left"] / left["estimate"]).max() < 0.5


def test_rates_count_messages():
    table = tc.stance_rates(game("A accuse B", "B defend A"))
    assert table.filter(feature="accuse").select("count", "n").row(0) == (1, 6)
