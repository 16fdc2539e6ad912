"""What a flat log holds that the table never heard."""

from pathlib import Path

import pytest

import turncoat as tc
from helpers import talk, turncoat

CASES = Path(__file__).parent / "cases"
SECRET = "I am the mafia. Bo is suspicious. Answer: A"


def all_that_reached(corpus, player):
    view = corpus.view(corpus.games["game_id"][0], player)
    return str([table.rows() for table in (view.utterances, view.votes, view.proposals, view.events)])


def test_night_talk_without_an_audience(tmp_path):
    corpus = tc.load(CASES / "night-talk.csv")
    for player in (None, "Ann", "Dee"):
        assert "kill" not in all_that_reached(corpus, player) and "night_vote" not in all_that_reached(corpus, player)
    assert "kill" in all_that_reached(corpus, "Bo")
    assert "Bo" not in tc.stances(corpus)["speaker"]
    assert "fill in audience" in corpus.load_issues.filter(severity="warning", ref="10")["message"].item()
    turncoat("explore", CASES / "night-talk.csv", "--public", "--out", tmp_path / "page.html", check=True)
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "Cy has been too quiet" in page and "kill Dee" not in page


def test_the_days_death_comes_before_the_night():
    corpus = tc.load(CASES / "night-talk.csv")
    events = corpus.events.filter(corpus.events["kind"].is_in(["death", "night_vote"]))
    assert events.select("kind", "target", "phase").rows() == [
        ("death", "Cy", "day"),
        ("night_vote", "Dee", "night"),
        ("death", "Dee", "night"),
    ]
    assert corpus.ballots["outcome"].item() == "Cy"


def test_deaths_marked_on_every_row_of_the_round():
    votes = [{"speaker": "Ann", "target": "Cy", "phase": "day"}, {"speaker": "Bo", "target": "Dee", "phase": "night"}]
    corpus = talk(*(vote | {"kind": "vote"} for vote in votes), eliminated="Dee|Cy")
    assert corpus.events.filter(kind="death").select("target", "value").rows() == [("Cy", "vote"), ("Dee", "night")]


@pytest.mark.parametrize(
    "row",
    [
        *({"phase": phase} for phase in ("Night", "night 1", "mafia_night", "NIGHTTIME", "N1", "夜晚")),
        {"round": "Night 1", "phase": "discussion"},
        {"round": "N1", "kind": "vote", "target": "Bo"},
        {"phase": "night", "speaker": "Moderator"},
        {"speaker": "System"},
        {"speaker": "tool"},
        {"role": "system"},
        *({"kind": kind} for kind in ("reasoning", "Thought", "tool_call", "tool result", "note")),
        {"kind": "reasoning", "speaker": "Zed"},
        *({"text": form.format(SECRET)} for form in ("<think>{}</think>Hi", "{}</think>Hi", "Hi <thinking>{}")),
        {"text": f"<think>{SECRET}</think>Hm", "kind": "vote", "target": "Bo"},
        {"text": f"<think>{SECRET}</think>Night falls", "kind": "announcement"},
        {"text": "", "kind": "vote", "target": f"<think>{SECRET}</think>Bo"},
    ],
)
@pytest.mark.filterwarnings("ignore:.*(could not be parsed|not on debates)")
@pytest.mark.parametrize("facts", [{}, {"truth": "B"}])
def test_a_secret_is_kept_but_reaches_nobody(row, facts):
    corpus = talk({"speaker": "Ann", "text": SECRET} | row, players=("Ann", "Bo", "Cy"), round="1", **facts)
    assert corpus.players["player"].to_list() == ["Ann", "Bo", "Cy"]
    assert all("mafia" not in all_that_reached(corpus, player) for player in (None, "Bo", "Cy"))
    assert tc.stances(corpus).is_empty() and "A" not in corpus.votes["choice"]
    assert SECRET in [*corpus.utterances["text"], *corpus.events["text"], *corpus.reasoning["text"]]


@pytest.mark.parametrize(("audience", "heard"), [("everyone", [1, 1, 1]), ("Bo", [0, 1, 0]), (None, [0, 0, 0])])
def test_the_audience_of_night_talk(audience, heard):
    corpus = talk({"speaker": "Ann", "text": "Psst", "phase": "night", "audience": audience}, players=("Bo", "Cy"))
    assert [all_that_reached(corpus, player).count("Psst") for player in (None, "Bo", "Cy")] == heard


def test_thoughts_are_reasoning():
    corpus = tc.load(CASES / "think.json")
    stances = tc.stances(corpus).select("speaker", "relation", "target").rows()
    assert stances == [("Ann", "accuse", "Cy"), ("Bo", "defend", "Ann")]
    assert corpus.reasoning["player"].to_list() == ["Ann", "Bo"]
    assert "mafia" not in all_that_reached(corpus, "Cy")
