"""Answers, how they are found in text, and leanings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import logs
import turncoat as tc
from helpers import turncoat
from turncoat.io.answers import normalised
from turncoat.io.extraction import for_truth

pytestmark = pytest.mark.filterwarnings("ignore:.*could not be parsed")


def debate(*rows, answer_pattern=None, **common):
    rows = [{"game": "g", "round": 1, "speaker": f"P{n}", "text": ""} | common | row for n, row in enumerate(rows)]
    return tc.load(rows, answer_pattern=answer_pattern)


@pytest.mark.parametrize(
    ("truth", "written"),
    [
        ("b", ["B", " b ", "(B)", "B.", "**B**", "Option B"]),
        (4, ["4", "4.0", 4.0, "+4", "$4", "4,0", r"\boxed{4}"]),
        ("1,200", [1200, "1200.00", "1.2e3", "1 200", "1.200,0", "１２００"]),
        ("New York", ["new  york", "NEW YORK."]),
        (True, ["true", "Yes"]),
    ],
)
def test_answers_and_truth_are_spelled_alike(truth, written):
    corpus = debate(*({"choice": choice} for choice in written), truth=truth)
    assert corpus.votes["choice"].to_list() == [corpus.games["truth"].item()] * len(written)
    assert corpus.ballots["kind"].item() == "answer" and corpus.load_issues.is_empty()


def test_different_answers_stay_different():
    answers = ["4", "40", "-4", "0.4", "4.01", "1/4", "A", "a cat", "12345678901234567890", "12345678901234567891"]
    assert len({normalised(answer) for answer in answers}) == len(answers)


@pytest.mark.parametrize(
    ("truth", "text", "answer"),
    [
        ("A", "Answer: C", "C"),
        ("A", "I first thought the answer is A, but my final answer is (d).", "D"),
        ("A", "**Final Answer:** B\n\nThis answer is consistent with the data.", "B"),
        ("A", "The answer is C. Bo's answer is A, which is wrong.", "C"),
        ("A", '{"answer": "B", "why": "A fails"}', "B"),
        ("A", r"So $\boxed{\text{C}}$", "C"),
        ("A", "After reading you all I'll go with B.", "B"),
        ("A", "I think it's D.", "D"),
        ("A", "B", "B"),
        ("A", "(C) Paris, since it is the capital.", "C"),
        ("A", "A tricky one. That leaves (B).", "B"),
        ("A", "The answer is a matter of taste.", None),
        ("A", "The answer is I think unclear.", None),
        ("A", "The answer is not B.", None),
        ("A", "It cannot be, it is not (B).", None),
        ("A", "Answer: B or C", None),
        ("A", "It is (A) or (B).", None),
        ("A", "I agree with Agent B.", None),
        ("A", "I think B is lying.", None),
        ("7", "3 + 4 = 7, times 2. The answer is 14.", "14"),
        ("7", "The answer is 3 + 4 = 7.", "7"),
        ("7", "The answer is -2.50", "-2.5"),
        ("7", "Half of 2,400 eggs.\n#### 1,200", "1200"),
        ("7", r"From 3 and 6 we get \boxed{\frac{1}{2}}.", "1/2"),
        ("7", "Agent 2 convinced me. It is 18 apples.", "18"),
        ("7", "So 6 * 7 = 42.", "42"),
        ("7", "I agree with Agent 2.", None),
        ("7", "We have 3 apples and 4 pears.", None),
        ("7", "The answer is 3 or 4.", None),
        ("paris", "The answer is Lyon, I believe.", "lyon"),
        ("paris", "The answer is not obvious.", None),
        ("yes", "No. It floats.", "no"),
        ("yes", "Answer: Yes, it does.", "yes"),
        ("yes", "No, you misread me.", None),
        ("yes", "No idea.", None),
        (None, "Answer: 12", "12"),
        (None, "It is 12", None),
    ],
)
def test_finding_an_answer(truth, text, answer):
    found = for_truth(truth)(text)
    assert (found and normalised(found)) == answer


@given(st.lists(st.sampled_from([*"AB(){}$*.,=1 \n", "Answer: ", "\\boxed{", " or ", "I think ", "e9"])).map("".join))
def test_any_reply_gives_an_answer_or_none(text):
    for truth in ("A", "1", "yes", "paris", None):
        found = for_truth(truth)(text)
        assert found is None or normalised(found)


def test_the_last_answer_of_a_turn_counts_and_a_turn_without_one_is_shown(tmp_path):
    lines = ["Moderator,Is it (A) or (B)?", "Ann,Answer: A", "Ann,No wait. Answer: B", "Ann,Thanks", "Bo,Who knows"]
    path = logs.write(
        tmp_path / "a.csv", "game,round,question,truth,speaker,text\n" + "".join(f"g,1,q,b,{x}\n" for x in lines)
    )
    with pytest.warns(UserWarning, match="1 of 2 answers"):
        corpus = tc.load(path, strict=True)
    assert corpus.votes.select("voter", "ref", "choice").rows() == [("Ann", "3", "B")]
    assert corpus.events.filter(kind="unparsed_vote").select("actor", "ref", "ballot").rows() == [("Bo", "5", "1")]
    assert corpus.utterances.height == 4 and corpus.players["player"].to_list() == ["Ann", "Bo"]
    shown = turncoat("check", path, "--answer-pattern", r"Who (\w+)").stdout
    assert "1 of 2 answers could not be parsed" in shown and "a.csv:5" in shown


def test_the_users_pattern_makes_a_debate():
    corpus = debate({"text": "PICK<x> or rather PICK<4.0>"}, {"text": "Answer: 5"}, answer_pattern=r"PICK<(.*?)>")
    assert corpus.games["game_type"].item() == "debate" and corpus.votes["choice"].to_list() == ["4"]


@pytest.mark.parametrize("pattern", ["(unclosed", "leter", ""])
def test_a_bad_pattern(pattern):
    with pytest.raises(tc.InputError, match="letter, number, boxed"):
        debate({}, answer_pattern=pattern)


def test_a_round_of_talk_between_rounds_with_choices_has_no_answers():
    corpus = debate({"choice": "A"}, {"text": "Answer: B"}, {"round": 2, "text": "Answer: C"}, truth="A")
    assert corpus.votes["choice"].to_list() == ["A", "B"] and corpus.load_issues.is_empty()


def test_a_truth_of_another_form_is_reported():
    assert "none can be right" in debate({"choice": "C"}, truth=2).load_issues["message"].item()


@pytest.mark.parametrize(
    ("visible", "seen", "order"), [(None, 0, None), (False, 0, "simultaneous"), (True, 1, "sequential")]
)
def test_answers_of_one_round_are_hidden_unless_the_log_says_otherwise(visible, seen, order):
    corpus = debate({"choice": "A"}, {"choice": "B"}, truth="A", visible=visible)
    before = corpus.view("g", "P1", seq=corpus.votes["seq"][0])
    assert (before.votes.height, before.utterances.height) == (seen, seen)
    assert corpus.view("g", "P1", round=1).votes.height == 2
    assert corpus.votes["visible"].to_list() == [visible] * 2 and corpus.ballots["order"].item() == order


def leanings(corpus):
    return corpus.events.filter(kind="leaning").select("actor", "target", "value", "ballot").rows()


def test_leanings_in_a_column_or_in_rows_are_private_and_come_first():
    votes = [{"speaker": "P0", "target": "P1"}, {"speaker": "P1", "target": "P1"}]
    in_a_column = debate(votes[0] | {"leaning": "p1"}, votes[1] | {"leaning": "P0"}, kind="vote")
    in_rows = debate({"kind": "leaning", "target": "P1"}, {"kind": "leaning", "target": "P0"}, *votes, kind="vote")
    for corpus in (in_a_column, in_rows):
        assert leanings(corpus) == [("P0", "P1", None, "1"), ("P1", "P0", None, "1")]
        assert corpus.events.filter(kind="leaning")["seq"].max() < corpus.votes["seq"].min()
        assert corpus.view("g", "P0").events["actor"].to_list() == ["P0"]
        assert corpus.votes.height == 2 and corpus.utterances.is_empty()


def test_a_leaning_is_spelled_like_the_choices():
    assert leanings(debate({"choice": "yes", "leaning": False}, kind="vote")) == [("P0", None, "no", "1")]
    answers = debate({"kind": "leaning", "choice": "4.0"}, {"choice": 5}, speaker="A", truth=4)
    assert leanings(answers) == [("A", None, "4", "1")] and answers.votes["choice"].to_list() == ["5"]
