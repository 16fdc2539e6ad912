"""Names that are also words, and names with decorations, wherever talk is read."""

from pathlib import Path

import pytest

import turncoat as tc
from turncoat.annotate.checks.sentence import Cast
from turncoat.annotate.names import Roster
from turncoat.annotate.text import words
from turncoat.annotate.tracing.terms import roster_of, terms
from turncoat.roles.anonymous import STAND_IN, renamer

CASES = Path(__file__).parent / "cases"
PLAYERS = ("Hope", "Will", "May", "Mark", "Grace", "Red", "Frank", "Bo")
pytestmark = pytest.mark.filterwarnings("ignore:.*no rulebook")


def named(text, players=PLAYERS):
    return [found.player for found in Roster(players, {"and", "are", "the"}).find(words(text))]


def test_to_hope_accuses_nobody():
    assert tc.stances(tc.load(CASES / "hope.csv")).is_empty()


@pytest.mark.parametrize(
    "text",
    [
        *("I hope the liar is caught.", "Hope you are right.", "let's hope so", "there is no hope", "I hoped so"),
        *("My hope is that we win.", "hope that helps", "I HOPE SO", "Will you vote?", "I will, too", "it will."),
        *("we will find them", "May I speak?", "that may be a lie", "It was in May", "Mark my words, he lies."),
        *("that is off the mark", "Give him some grace.", "that is a red flag", "Red flags everywhere", "to be frank"),
    ],
)
def test_a_word_is_no_name_to_any_reader(text):
    assert named(text) == []
    assert "@" not in Cast(PLAYERS).plain(text) and STAND_IN not in renamer(PLAYERS)(text)
    assert not any(term.startswith("@") for term in terms(text, None, roster_of(PLAYERS)).meanings)


@pytest.mark.parametrize(
    ("text", "player"),
    [
        *((text, "Hope") for text in ("I think Hope is mafia", "i think hope is mafia", "vote hope", "Hope lied.")),
        *((text, "Hope") for text in ("I hope Hope is good", "@hope you lie", "Hope, why?", "HOPE IS MAFIA", "hope")),
        *((text, "Will") for text in ("will is sus", "i trust will", "I will vote for Will.", "will's vote is odd")),
        *(("may voted late", "May"), ("its mark", "Mark"), ("red sus", "Red"), ("grace what now", "Grace")),
    ],
)
def test_a_name_is_one_to_every_reader(text, player):
    assert named(text) == [player]
    assert Cast(PLAYERS).plain(text).count("@") == renamer(PLAYERS)(text).count(STAND_IN) == 1


@pytest.mark.parametrize("text", ["Drew ok", "I think it's sage maybe", "The Bo–Eve pair", "The Bo–Will pair"])
def test_a_name_needs_no_telling_neighbour_where_the_word_is_unlikely(text):
    assert len(named(text, ["Drew", "Sage", "Eve", "Will"])) == 1


def test_a_word_that_no_list_holds_is_no_name_after_i():
    assert named("i wonder why", ["Wonder"]) == [] and named("wonder is sus", ["Wonder"]) == ["Wonder"]


def test_a_discord_export():
    columns = {"game": None, "round": None, "speaker": "Author", "text": "Content"}
    found = tc.stances(tc.load(CASES / "discord.csv", columns=columns)).select("speaker", "relation", "target")
    assert [[cell.partition("#")[0] for cell in row] for row in found.rows()] == [
        ["bo", "accuse", "ann"],
        ["cy", "defend", "bo"],
    ]


@pytest.mark.parametrize(
    "speaker",
    ["ann#1234", "@ann", "**Ann**", "[mod] Ann", "Ann (Seer)", "ann_99", "Ann 🐺", "Ａｎｎ", "Player 1 (Ann)"],
)
def test_a_decorated_speaker_is_known_by_the_plain_name(speaker):
    assert named("the seer says 1234 and ann is sus", [speaker, "Bo"]) == [speaker]


@pytest.mark.parametrize(
    "written", ["@Zoë", "**Zoë**", r"\_zoë\_", "<@Zoë>", "Zo&euml;", r"Zo\u00eb", "zoe", "Z\u200boë", "Zoë#1234", "𝐙𝐨𝐞"]
)
def test_a_decorated_or_escaped_name_in_talk(written):
    assert named(f"{written} is sus", ["Zoë", "Bo"]) == ["Zoë"]


def test_a_name_that_two_tags_share_means_neither():
    players = ["ann#1111", "ann#2222"]
    assert named("ann is sus", players) == [] and named("ann#2222 is sus", players) == ["ann#2222"]


def test_werewolf_talk():
    corpus = tc.load(CASES / "werewolf-talk.csv")
    first_day = tc.stances(corpus).filter(round=1).select("speaker", "relation", "target")
    assert first_day.rows() == [("Ann", "claim", "bodyguard"), ("Ben", "accuse", "Mia")]
    assert tc.false_claims(corpus).is_empty()
