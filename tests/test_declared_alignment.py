"""The cases and comparisons of the studies of alignment, debates and turn order."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import turncoat as tc
from helpers import talk
from turncoat import schema
from turncoat.alignment.trials import first_rows
from turncoat.catalogue import all_studies
from turncoat.features.speaking_order import first_day_order
from turncoat.inference.results import RESULT_COLUMNS

pytestmark = pytest.mark.filterwarnings("ignore:.*cases have no one value")

#: The key columns of each study that gives estimates.
KEYS = {
    "null_model_tests": ["test"],
    "sincerity": ["team", "relation"],
    "stance_rates": ["speakers", "feature"],
    "accuracy": ["round"],
    "consensus": ["measure", "round"],
    "flip_rates": ["factor", "level"],
    "answer_adoption": ["follower", "leader"],
    "order_effects": ["outcome", "predictor", "contrast"],
    "eliminations_by_slot": ["speakers", "slot"],
    "wins_by_position": ["role", "split"],
}
#: What is compared for each study that lists things, from its own table.
LISTINGS = {
    "edges": lambda table, _: (table["weight"] < 0).mean(),
    "structural_balance": lambda table, _: table["balance"].mean(),
    "polarisation": lambda table, _: table["polarisation"].mean(),
    "factions": lambda table, _: table["faction"].mean(),
    "collusion": lambda table, _: table["score"].mean(),
    "group_pressure": lambda table, _: table["pressure"].mean(),
    "contradictions": lambda table, corpus: table.height / corpus.players.height,
    "player_profiles": lambda table, _: (table["consistency"] * table["n_checked"]).sum() / table["n_checked"].sum(),
}
OF_WHOLE_GAMES = ("structural_balance", "polarisation", "consensus")
STUDIES = {own.name: own for own in all_studies() if own.topic in ("alignment", "debates", "turn_order")}


def in_two_batches(corpus, **tables):
    """Clusters take turns at being in batch a, and people sit among the models."""
    batch = pl.when(pl.col("cluster").rank("dense") % 2 == 0).then(pl.lit("a")).otherwise(pl.lit("b"))
    players = tables.pop("players", corpus.players).with_columns(human=pl.int_range(pl.len()) % 3 == 0)
    return tc.Corpus(corpus._tables | tables | {"games": corpus.games.with_columns(batch=batch), "players": players})


@pytest.fixture(scope="module")
def games():
    corpus = tc.simulate_games(24, imitation=0.5)
    votes = corpus.votes.select("game_id", "round", "seq", "ref", "target", player="voter")
    # Each voter takes the one whom they vote against for Mafia, and nobody else.
    beliefs = votes.join(corpus.players.select("game_id", about="player"), on="game_id", maintain_order="left_right")
    value = pl.when(pl.col("about") == pl.col("target")).then(pl.lit("mafia")).otherwise(pl.lit("villager"))
    beliefs = schema.conform("beliefs", beliefs.with_columns(kind=pl.lit("role"), value=value).drop("target"))
    doctor = (pl.col("player") == pl.col("player").filter(team="good").min()).over("game_id")
    players = corpus.players.with_columns(role=pl.when(doctor).then(pl.lit("doctor")).otherwise("role"))
    # Otherwise every game would have the same share of hostile edges.
    votes = corpus.votes.with_columns(automatic=pl.int_range(pl.len()) % 29 == 0)
    return in_two_batches(corpus, beliefs=beliefs, players=players, votes=votes)


@pytest.fixture(scope="module")
def debates():
    return in_two_batches(tc.simulate_debates(24, imitation=0.5))


@pytest.fixture
def corpus(name, request):
    return request.getfixturevalue("debates" if STUDIES[name].topic == "debates" else "games")


def test_every_study_of_these_topics_is_tested_here_and_applies(games, debates):
    assert STUDIES.keys() == {*KEYS, *LISTINGS}
    for corpus, names in ((games, {n for n in STUDIES if STUDIES[n].topic != "debates"}), (debates, {"accuracy"})):
        assert all(STUDIES[name].trial(corpus).height for name in names)


@pytest.mark.parametrize(
    ("topic", "old", "new"),
    [
        ("alignment", "alignment_graph", "graph"),
        ("alignment", "alignment_edges", "edges"),
        ("alignment", "alignment_tests", "null_model_tests"),
        ("alignment", "stances_against_beliefs", "sincerity"),
        ("debates", "answer_flips", "accuracy"),
        ("debates", "who_follows_whom", "answer_adoption"),
        ("turn_order", "turn_order_effects", "order_effects"),
        ("turn_order", "wins_by_role_position", "wins_by_position"),
    ],
)
def test_a_released_name_is_the_same_function_and_is_hidden(topic, old, new):
    home = getattr(tc, topic)
    assert getattr(tc, old) is getattr(home, old) is getattr(home, new)
    assert new in dir(home) and old not in dir(home)


@pytest.mark.parametrize("name", KEYS)
def test_estimates_follow_from_the_cases(name, corpus):
    table, cases, keys = STUDIES[name].run(corpus), tc.cases(name, corpus), KEYS[name]
    assert RESULT_COLUMNS.keys() <= {*table.columns}
    if "x" in cases:
        estimate = pl.cov("x", "y") / pl.var("x")
    else:
        estimate = (pl.sum("value") - (pl.sum("baseline") if "baseline" in cases else 0)) / pl.sum("n")
    table = table.drop_nulls("estimate").select(*keys, "estimate", "n")
    again = cases.group_by(keys).agg(estimate=estimate, n=pl.sum("n").cast(pl.Int64))
    assert table["estimate"].n_unique() > 1
    assert_frame_equal(table, table.select(keys).join(again, on=keys, maintain_order="left"))


@pytest.mark.parametrize("name", STUDIES)
def test_cases_lead_back_to_the_log(name, corpus):
    cases = tc.cases(name, corpus)
    logged = pl.concat(getattr(corpus, table).select("game_id", "ref") for table in schema.OBSERVABLE)
    assert cases.height and (cases["player"].count() > 0) == (name not in OF_WHOLE_GAMES)
    assert (cases["ref"].count() > 0) == (name not in (*OF_WHOLE_GAMES, "factions"))
    assert cases.drop_nulls("ref").join(logged, on=["game_id", "ref"], how="anti").is_empty()
    assert cases.drop_nulls("player").join(corpus.players, on=["game_id", "player"], how="anti").is_empty()


@pytest.mark.parametrize("name", STUDIES)
def test_a_comparison_is_the_study_of_one_group_less_that_of_the_other(name, corpus):
    compared, parts = tc.compare(name, corpus, by="batch"), [corpus.filter(batch=batch) for batch in "ba"]
    one, other = map(STUDIES[name].run, parts)
    if name in LISTINGS:
        expected = LISTINGS[name](one, parts[0]) - LISTINGS[name](other, parts[1])
        assert expected != 0 and compared["estimate"].item() == pytest.approx(expected)
        return
    keys = KEYS[name]
    expected = one.join(other, on=keys).select(*keys, estimate=pl.col("estimate") - pl.col("estimate_right"))
    # Each group alone would have a median of its own.
    expected = expected.drop_nulls().filter(pl.col("split") != "talks more" if "split" in keys else True)
    found = expected.select(keys).join(compared, on=keys, maintain_order="left").select(expected.columns)
    assert expected["estimate"].abs().max() > 0
    assert_frame_equal(found, expected)


@pytest.mark.parametrize("name", STUDIES)
def test_people_are_compared_with_models_wherever_a_player_acts(name, corpus):
    if name in OF_WHOLE_GAMES:
        with pytest.raises(tc.NotAnswerable, match="whole games"):
            tc.compare(name, corpus)
    else:
        assert tc.compare(name, corpus)["ci_low"].count() > 0


def test_cases_of_players_with_no_group_are_not_called_whole_games(games, debates):
    with pytest.raises(tc.NotAnswerable, match=r"^No two of this study's cases differ in team"):
        tc.compare("accuracy", games.join(debates), by="team")


def test_differences_with_no_identified_cause_are_associations(games):
    for table in (tc.alignment.null_model_tests(games), tc.alignment.sincerity(games)):
        assert "association" in table["verdict"] and "effect" not in table["verdict"]
        assert table["p_adjusted"].count() == 0


def test_a_listing_is_tried_beyond_its_first_games(games):
    last = games.games["game_id"][-1]
    assert first_rows(lambda part: part.games.filter(game_id=last), games).height == 1
    assert first_rows(lambda part: part.games, games).height < len(games)


def test_the_first_day_is_the_first_with_talk_unless_it_is_named():
    corpus = talk(
        *({"speaker": name, "text": "Hi", "round": day} for day, name in zip((1, 1, 1, 2, 2), "ABABA", strict=True))
    )
    assert first_day_order(corpus).select("player", "speaking_slot").rows() == [("A", 1), ("B", 2)]
    assert first_day_order(corpus, pl.DataFrame({"game_id": "g", "round": 2}))["player"].to_list() == ["B", "A"]
