import polars as pl
import pytest
from polars.testing import assert_frame_equal

import turncoat as tc
from turncoat.features.suspects import top_suspects

LOG = """game,round,speaker,kind,text,target,score,team,audience
g,1,Cy,belief,,Ann,,,
g,1,Ann,speech,Bo is lying.,,,good,
g,1,Cy,belief,Ann is mafia.,Bo,,,everyone
g,1,Bo,speech,I am not.,,,evil,
g,1,Cy,belief,,Ann,0.7,,
g,1,Cy,belief,,Bo,"0,2",,
g,1,Cy,belief,,Cy,1,,
g,1,Cy,speech,Hello.,,,good,
g,1,Cy,belief,,Ann,50%,,
g,1,Cy,belief,,Bo,0.5,,
g,1,Ann,vote,,Bo,,,
g,1,Cy,belief,,nobody,,,
"""


@pytest.fixture
def load(tmp_path):
    def loaded(text, **options):
        (tmp_path / "log.csv").write_text(text)
        return tc.load(tmp_path / "log.csv", **options)

    return loaded


def test_the_top_suspect_is_the_one_named_or_the_one_other_player_rated_highest(load):
    corpus = load(LOG)
    assert corpus.load_issues.is_empty()
    readings = top_suspects(corpus)
    assert readings["suspect"].to_list() == ["Ann", "Bo", "Ann", None, None]
    assert readings["turned"].to_list() == [False, True, True, False, False]
    assert readings["seq"][1:4].to_list() == corpus.utterances["seq"].to_list()


def test_beliefs_change_no_seat_and_no_view(load):
    corpus, without = load(LOG), load("".join(line for line in LOG.splitlines(True) if "belief" not in line))
    assert_frame_equal(corpus.players, without.players)
    for player in (None, "Ann", "Cy"):
        for table in ("utterances", "votes", "events"):
            assert_frame_equal(*(getattr(own.view("g", player), table).drop("ref") for own in (corpus, without)))
    assert_frame_equal(corpus.audiences, without.audiences)
    assert_frame_equal(tc.stances(corpus).drop("ref"), tc.stances(without).drop("ref"))


def test_a_belief_may_be_marked_private():
    rows = pl.read_csv(LOG.encode(), infer_schema=False).with_columns(private=pl.col("kind") == "belief")
    assert tc.load(rows).load_issues.is_empty()


@pytest.mark.parametrize(
    "row", ["g,1,Zed,belief,,Ann,,,", "g,1,Cy,belief,,Zed,,,", "g,1,Cy,belief,,Ann|Bo,,,Zed", "g,1,Cy,belief,Bo,,,,"]
)
def test_a_belief_that_cannot_be_read_is_reported_and_seats_nobody(load, row):
    corpus = load(LOG + row)
    assert corpus.players["player"].to_list() == ["Ann", "Bo", "Cy"]
    assert corpus.beliefs.height == LOG.count("belief")
    assert corpus.load_issues.select("ref", "severity").rows() == [("14", "warning")]


@pytest.mark.parametrize("score", ["high", "inf", "1e999"])
def test_a_score_that_is_no_number_is_an_error(load, score):
    with pytest.raises(tc.InputError, match="not a number"):
        load(LOG + f"g,1,Cy,belief,,Ann,{score},,", strict=True)


@pytest.mark.parametrize(("header", "columns"), [("Score", None), ("rating", {"score": "rating"})])
def test_the_score_may_have_another_header(load, header, columns):
    assert load(LOG.replace("score", header), columns=columns).beliefs["score"].count() == 5


def test_a_score_on_other_rows_stays_the_logs_own():
    rows = {"game": "g", "round": 1, "speaker": ["Ann", "Bo"], "kind": "speech", "text": "Hi", "Score": ["high", "low"]}
    assert tc.load(pl.DataFrame(rows)).utterances["Score"].to_list() == ["high", "low"]
