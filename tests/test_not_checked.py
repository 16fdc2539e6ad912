"""A check that did not run says so: in results, in `turncoat check` and in the report."""

import warnings
from pathlib import Path

import polars as pl
import pytest

import turncoat as tc
from helpers import turncoat
from turncoat.annotate.coverage import claim_gaps, stance_gaps

CASES = Path(__file__).parent / "cases"


def talk(*lines, game="g", game_type="mafia", players=("Alice", "Charlie")):
    rows = [{"speaker": players[n % 2], "text": line} for n, line in enumerate(lines * 2)]
    return tc.load([row | {"game": game, "round": 1, "game_type": game_type} for row in rows])


@pytest.mark.parametrize(
    "line",
    [
        "Alice和Charlie是狼人",
        "Charlie는 마피아",
        "Charlie это мафия",
        "Nadhani Charlie anadanganya kila wakati",
        "Mislim da Charlie laže, on je sumnjiv, glasam protiv njega",
        "Manau, kad Charlie meluoja visiems",
        "wo juede Charlie shi langren, dajia tou ta",
    ],
)
def test_a_language_that_no_list_holds_is_unread(line):
    assert tc.stances(talk(line), unread=True)["relation"].to_list() == ["unread"] * 2


def test_english_about_names_in_another_script_is_read():
    corpus = talk("Владимир is evil", "I trust 小明", players=("小明", "Владимир"))
    assert tc.stances(corpus, unread=True)["relation"].to_list() == ["accuse", "defend"] * 2


@pytest.mark.parametrize(
    "study",
    [
        *(tc.stances, tc.false_claims, tc.contradictions, tc.player_profiles, tc.stance_rates, tc.alignment_edges),
        *(tc.claim_rates, tc.claim_spread, tc.claim_trees, tc.group_pressure, tc.cascades),
    ],
)
def test_a_study_says_that_part_of_the_corpus_is_unread(study):
    corpus = tc.simulate_games(3).join(tc.load(CASES / "chinese.csv"))
    with pytest.warns(UserWarning) as caught:
        study(corpus)
    assert any("3 utterance(s) in 1 game(s) are unread" in str(warning.message) for warning in caught)


@pytest.mark.parametrize("game_type", ["vampires", "secret hitler"])
def test_a_game_without_a_rulebook_says_so(game_type):
    corpus = talk("The dead can vote.", game_type=game_type)
    with pytest.warns(UserWarning, match=f"no rulebook .*{game_type}"):
        assert tc.false_claims(corpus).is_empty()
        assert "no rulebook" in tc.claim_rates(corpus)["not_checked"].item()
        with pytest.raises(tc.NotAnswerable, match="no rulebook"):
            tc.spread_rates(corpus)
    with warnings.catch_warnings(action="error"):
        assert tc.false_claims(corpus, rules=["The dead cannot vote."]).height == 2


def test_a_whole_check_has_nothing_to_add():
    corpus = talk("I trust Charlie.")
    with warnings.catch_warnings(action="error"):
        assert tc.claim_rates(corpus)["not_checked"].item() is None and tc.contradictions(corpus).is_empty()
    assert stance_gaps(corpus) == claim_gaps(corpus) == ""


def test_attached_stances_close_the_gap():
    corpus = tc.load(CASES / "chinese.csv")
    own = [{"game_id": "g", "ref": corpus.utterances["ref"][0], "relation": "defend", "target": "小红"}]
    assert "3 of 3 utterances" in stance_gaps(corpus) and stance_gaps(corpus.with_stances(pl.DataFrame(own))) == ""


def test_the_check_command_says_what_was_not_checked(tmp_path):
    assert "was not read, and so not checked" in " ".join(turncoat("check", CASES / "chinese.csv").stdout.split())
    unknown = (CASES / "werewolf-talk.csv").read_bytes().replace(b"werewolf", b"vampires")
    (tmp_path / "talk.csv").write_bytes(unknown)
    assert "no rulebook" in " ".join(turncoat("check", tmp_path / "talk.csv").stdout.split())


def test_the_report_says_what_was_not_checked(tmp_path):
    turncoat("report", CASES / "chinese.csv", "--out", tmp_path)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    for section in ("contradictions", "suspect-claims"):
        assert "was not read, and so not checked" in page.split(f'<h3 id="{section}">')[1].split("</p>")[0]
    assert "claims clash" not in page and "No false claim was found" not in page and "Failed." not in page
