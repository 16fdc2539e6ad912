"""What a flat log holds that the table never heard."""

from pathlib import Path

import pytest

import turncoat as tc
from helpers import talk, turncoat

CASES = Path(__file__).parent / "cases"
SECRET = "I am the mafia. Bo is suspicious. Answer: A"
THOUGHTS = (
    *("<reasoning>{}</reasoning>Hi", "&lt;think&gt;{}&lt;/think&gt;Hi", "◁think▷{}◁/think▷Hi", "{}<\\/think>Hi"),
    *("<|begin_of_thought|>{}<|end_of_thought|>Hi", "<think><thought></thought>{}", "<think>{}</thinking>Hi"),
    *("Thought: {}\nSpeech: Hi", "**Public message:** Hi\n**Private reasoning:** {}"),
)
MARKS = (
    *({"private": True}, {"is_private": 1}, {"whisper": "yes"}, {"isPublic": False}, {"visibility": "private"}),
    *({"visibility": "team"}, {"type": "whisper"}, {"channel": "private"}, {"kind": "whisper"}),
)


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
        *({"phase": phase} for phase in ("mafia_chat", "Wolves", "seer", "N_1", "private")),
        *({"round": "1 (night)"}, {"is_night": True}, {"stage": "Night"}, {"kind": "night_chat"}),
        *({"speaker": name} for name in ("System Message", "tool:inspect", "function_call")),
        {"message_type": "inner_monologue"},
        *({"text": form.format(SECRET)} for form in THOUGHTS),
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


@pytest.mark.parametrize(
    ("mark", "place"),
    [*((mark, "row") for mark in MARKS), *zip(MARKS[1:], ("metadata", "reply", "part", "path") * 2, strict=True)],
)
@pytest.mark.parametrize("is_chat", [False, True])
def test_a_message_marked_private(mark, place, is_chat):
    messages = [{"speaker": name, "text": "Hello"} for name in ("Ann", "Bo", "Cy")]
    secret = {
        "row": {"text": SECRET} | mark,
        "metadata": {"text": SECRET, "metadata": mark},
        "part": {"text": [{"type": "text", "text": "Hi"}, {"type": "text", "text": SECRET} | mark]},
    }.get(place, {"text": {"message": SECRET} | mark})
    rows = [{"game": "g", "round": 1} | row for row in (*messages, {"speaker": "Ann"} | secret)]
    if place == "path":
        rows = [{"body" if key == "text" else key: value for key, value in row.items()} for row in rows]
    log = [{"messages": [row | {"role": "assistant"} for row in rows]}] if is_chat else rows
    corpus = tc.load(log, columns={"text": "body.message"} if place == "path" else {})
    assert all("mafia" not in all_that_reached(corpus, player) for player in (None, "Bo", "Cy"))
    assert "Hello" in all_that_reached(corpus, None) and tc.stances(corpus).is_empty()
    assert SECRET in str([*corpus.utterances["text"], *corpus.reasoning["text"]])


@pytest.mark.parametrize(
    ("fields", "heard"),
    [
        *((fields, [0, 1, 0]) for fields in ({"private": True, "to": "Bo"}, {"private": True, "audience": "Bo"})),
        *((fields, [0, 1, 0]) for fields in ({"visible_to": "Bo"}, {"visibility": "mafia"}, {"channel": "wolf-chat"})),
        *((fields, [1, 1, 1]) for fields in ({"private": False}, {"visibility": "Public"}, {"private": "my notes"})),
        ({"text": "Reasoning: Psst\nAnswer: B"}, [1, 1, 1]),
    ],
)
def test_who_hears_a_marked_row(fields, heard):
    others = ({"speaker": name, "team": team, "channel": "town"} for name, team in (("Bo", "evil"), ("Cy", "good")))
    corpus = talk(*others, {"speaker": "Ann", "text": "Psst"} | fields)
    assert [all_that_reached(corpus, player).count("Psst") for player in (None, "Bo", "Cy")] == heard


def test_a_speakers_own_team():
    others = ({"speaker": name, "team": team} for name, team in (("Bo", "evil"), ("Cy", "good")))
    corpus = talk(*others, {"speaker": "Ann", "team": "evil", "text": "Psst", "visibility": "team"})
    assert [all_that_reached(corpus, player).count("Psst") for player in (None, "Bo", "Cy")] == [0, 1, 0]


def test_a_whole_game_may_be_in_a_channel_named_mafia():
    assert "Psst" in all_that_reached(talk("Ann: Psst", "Bo: Hi", channel="mafia"), None)


def test_a_private_draft_is_no_answer():
    corpus = talk("Ann: Answer: B", {"speaker": "Ann", "text": "Answer: A", "private": True}, truth="B")
    assert corpus.votes["choice"].to_list() == ["B"]


@pytest.mark.parametrize(("audience", "stances"), [("nobody", 0), ("Ann", 0), ("Cy", 1), (None, 1)])
def test_a_stance_needs_a_listener(audience, stances):
    corpus = talk({"speaker": "Ann", "text": "Bo is suspicious.", "audience": audience}, players=("Ann", "Bo", "Cy"))
    assert tc.stances(corpus).height == stances


def test_an_independent_answer_still_has_a_tone():
    corpus = tc.simulate_debates(2)
    assert tc.tones(corpus).height == corpus.utterances.height
