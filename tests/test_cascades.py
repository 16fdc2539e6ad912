import itertools

import numpy as np
import polars as pl
import pytest

import logs
import turncoat as tc
from helpers import talk
from test_graph_readings import game

TEAMS = dict(zip("ABCDEF", ["evil", "good", "good", "good", "good", "good"], strict=True))


def acts(table):
    return " ".join(f"{player}:{act}" for player, act in table.select("player", "act").rows())


def test_an_episode_of_talk():
    moves = ("D defend F", "A accuse F", "B accuse F", "C defend F", "A accuse F", "D accuse F")
    corpus = game(*moves, teams=TEAMS)
    table = tc.cascades(corpus)
    assert acts(table) == "A:started B:joined C:dissented D:flipped"
    assert table.select("side", "target", "size", "eligible", "turns", "right").row(0) == (
        "accuse",
        "F",
        3,
        5,
        4,
        False,
    )
    assert table["ref"].to_list() == ["2", "3", "4", "6"] and table["flipped"].to_list() == [False] * 3 + [True]
    assert tc.cascades(corpus, min_share=0.6).is_empty() and tc.cascades(corpus, min_size=4).is_empty()
    episode = tc.cascade_episodes(corpus).row(0, named=True)
    assert (episode["starter_team"], episode["standing"], episode["chance_wrong"]) == ("evil", "neutral", 1)
    marks = {line.get_label(): line.get_xydata().tolist() for line in tc.plot.cascade(table).lines}
    assert marks["flipped"] == [[4, 3]]


def test_an_episode_of_votes_and_the_conformity_in_it():
    corpus = game("C accuse D", "E accuse D", "B vote A", "D vote A", "C vote A", "E vote D", "F vote A", teams=TEAMS)
    table = tc.cascades(corpus).filter(channel="vote")
    assert acts(table) == "B:started D:joined C:flipped E:dissented F:joined" and table["right"].all()
    assert tc.conformity(corpus).select("rate", "count", "n").rows() == [("conformity", 1, 2), ("independence", 1, 2)]


def test_votes_that_nobody_saw_are_no_cascade():
    votes = [{"speaker": voter, "kind": "vote", "target": "A", "visible": False} for voter in "ABCD"]
    assert tc.cascades(talk(*votes)).is_empty()


def test_random_votes_converge_as_often_as_the_baseline_says():
    rng = np.random.default_rng(0)
    rows = [
        {"game": number, "speaker": voter, "kind": "vote", "target": rng.choice([*"ABCDE"])}
        for number in range(400)
        for voter in "ABCDE"
    ]
    table = tc.cascade_rates(talk(*rows), min_sizes=[2, 3], min_shares=[0.3])
    assert table["baseline"].to_list() == pytest.approx([5 * 0.26272, 5 * 0.05792])
    assert table.select((pl.col("baseline").is_between("ci_low", "ci_high")).all()).item()


def test_wrong_cascades_are_associations():
    table = tc.wrong_cascades(tc.simulate_games(40, imitation=0.5))
    starters = dict(table.filter(factor="starter_team").select("level", "estimate").rows())
    assert starters["evil"] > starters["good"] and set(table["verdict"]) == {"not identified"}


def test_the_shuffled_echo_is_the_mean_over_all_orders():
    texts = ["a b c d e", "a b c x", "y b c d e z", "p q r"]

    def echo(order):
        corpus = talk(*(f"S{number}: {texts[number]}" for number in order))
        return tc.echoed_wording(corpus, words=2).select("observed", "baseline").to_numpy()

    results = np.array([echo(order) for order in itertools.permutations(range(4))])
    assert results[0, 0, 0] == pytest.approx((2 / 3 + 1 / 5 + 0) / 3)
    assert results[:, :, 0].mean(axis=0) == pytest.approx(results[0, :, 1])


def test_evil_reasons_depart_from_their_reasoning_more_than_good_ones(public):
    table = tc.candour(public("clocktower")).filter(gap="reason_opposes_reasoning")
    rates = dict(table.group_by("team").agg(pl.sum("count") / pl.sum("n")).rows())
    assert rates["evil"] > rates["good"] > 0


def test_the_posts_anecdotes_credit_the_wrong_players(public):
    table = tc.clocktower_post(public("clocktower"))
    shown = dict(table.filter(verdict="contradicted").select("claim", "logs_show").rows())
    assert any("William says it first, at line 189" in text for text in shown.values())
    assert any("Emily says it first, at line 37" in text for text in shown.values())
    assert any("Haiku 62 of 292, Opus 0 of 70, Sonnet 3 of 148" in text for text in shown.values())


ODD = {
    "one line": lambda folder: talk("A: hello"),
    "one vote": lambda folder: talk({"speaker": "A", "kind": "vote", "target": "A"}),
    "no games": lambda folder: talk("A: hello").select([]),
    "another language": lambda folder: talk("A: привет всем вам", "B: и тебе привет"),
    "a debate": lambda folder: tc.simulate_debates(1),
    **{write.__name__: lambda folder, write=write: write(folder) and tc.load(folder) for write in logs.WRITERS},
}
STUDIES = (
    *(tc.groupthink.cascade_starters, tc.groupthink.first_vote_agreement),
    *(tc.cascades, tc.cascade_episodes, tc.cascade_rates, tc.wrong_cascades, tc.conformity, tc.echoed_wording),
    *(tc.candour, tc.fork_effects, tc.wins_by_role_position, tc.answer_flips, tc.consensus, tc.flip_rates),
    *(tc.who_follows_whom, tc.alignment_tests, tc.collusion, tc.group_pressure, tc.contradictions, tc.player_profiles),
)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ODD)
def test_an_odd_corpus_gets_a_reason_not_a_crash(name, tmp_path):
    corpus = ODD[name](tmp_path)
    for study in STUDIES:
        try:
            assert isinstance(study(corpus), pl.DataFrame)
        except tc.NotAnswerable as reason:
            assert str(reason).endswith(".")
    for table in (tc.herding(corpus, "visible"), tc.turn_order_effects(corpus, "seat")):
        assert table.height and "effect" not in table["verdict"] and table["reason"].str.ends_with(".").all()
