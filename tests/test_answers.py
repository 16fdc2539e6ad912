"""The answer that a reply ends on, in the spellings that models use."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import turncoat as tc
from turncoat.io.answers import like, normalised
from turncoat.io.extraction import for_truth

HERE = Path(__file__).parent
LINES = (HERE / "answer_cases.txt").read_text(encoding="utf-8").splitlines()


def read(truth, text):
    truth = normalised(truth) if truth else None
    found = for_truth(truth)(text)
    return found and like(truth, found)


@pytest.mark.parametrize(("file", "choices"), [("numbers.csv", ["1200"] * 6), ("worked-answer.csv", ["14"] * 3)])
def test_every_debater_of_a_log_is_read(file, choices):
    corpus = tc.load(HERE / "cases" / file)
    assert corpus.votes["choice"].to_list() == choices and corpus.load_issues.is_empty()


@pytest.mark.parametrize("line", [line for line in LINES if line and not line.startswith("#")])
def test_the_answer_of_a_reply(line):
    truth, answer, text = line.split(" | ", 2)
    assert read(truth, text.replace("⏎", "\n")) == (None if answer == "-" else answer)


@pytest.mark.parametrize("truth", [None, "7", "3/2", "1.5"])
def test_equal_answers_are_one_answer(truth):
    spellings = ["1.5", "1,5", "3/2", "6/4", "1 1/2", "1½", r"\frac{3}{2}", "15e-1", "$1.50"]
    rows = [{"game": "g", "round": 1, "speaker": f"P{n}", "choice": choice} for n, choice in enumerate(spellings)]
    corpus = tc.load([row | {"truth": truth, "question": "q", "text": "Hm."} for row in rows])
    assert corpus.votes["choice"].to_list() == ["3/2" if truth == "3/2" else "1.5"] * len(spellings)


@settings(derandomize=True, max_examples=60)
@given(
    st.integers(-(10**10), 10**10),
    st.sampled_from([",", " ", "\u202f", "'", "{,}", r"\,", r",\!", ""]),
    st.sampled_from(["Answer: @", r"So $\boxed{@}$.", "**@**", "3 and 4 give @ apples.", "Work.\n#### @"]),
)
def test_a_whole_number_is_read_however_it_is_grouped(value, separator, reply):
    assert read("7", reply.replace("@", f"{value:,}".replace(",", separator))) == str(value)


@settings(derandomize=True, max_examples=60)
@given(st.integers(1, 99), st.sampled_from([*"+-*×÷^", r"\times", "plus", "or", "to"]), st.integers(101, 999))
def test_the_start_of_an_expression_is_never_the_answer(first, operator, second):
    for reply in ("Answer: @", r"\boxed{@}", "So it is @."):
        assert read("7", reply.replace("@", f"{first} {operator} {second}")) is None


PIECES = [
    *"(){}$*.,=/^-%01 \n",
    "Answer: ",
    "\\boxed{",
    "\\frac",
    " or ",
    "e9",
    "99",
    "k",
    "½",
    "²",
    "٣",
    " is ",
    "one",
]


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_reply_gives_a_number_or_none(text):
    found = read("7", text)
    assert found is None or like("7", str(Fraction(found))) == found


def test_the_sample_has_no_wrong_answer_and_few_unparsed():
    lines = (HERE / "answer_sample.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split(" | ", 2) for line in lines if line and not line.startswith("#")]
    found = [(answer, read(truth, text.replace("⏎", "\n")) or "-") for truth, answer, text in rows]
    assert [(answer, given) for answer, given in found if given not in (answer, "-")] == []
    assert len(found) == 100 and sum(answer == given for answer, given in found) >= 86
