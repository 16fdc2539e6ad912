"""Names that are also words, and names with decorations, wherever talk is read."""

from pathlib import Path

import polars as pl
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


def heard(text):
    rows = [("g", 1, who, text if who == "Ben" else "Hello there", "werewolf") for who in ("Ann", "Mia", "Cy", "Ben")]
    log = pl.DataFrame(rows, ["game", "round", "speaker", "text", "game_type"], orient="row")
    return tc.stances(tc.load(log)).select("relation", "target").rows()


@pytest.mark.parametrize(
    "text",
    [
        "Ann we should vote out Mia.",
        "@Ann I think Mia is a werewolf.",
        "@Ann Mia is the wolf",
        "Ok Ann we need to execute Mia",
        "Ann and Cy let's execute Mia",
        "Ann please don't trust Mia",
        "Vote Mia today, Ann.",
        "Let's vote out Mia, Ann.",
        "Hey Ann Mia is a werewolf.",
        "Mr. Cy, I suspect Mia.",
    ],
)
def test_to_be_spoken_to_is_no_stance(text):
    assert heard(text) == [("accuse", "Mia")]


def test_whoever_is_spoken_to_can_still_be_accused():
    assert heard("Ann I think you are lying about Mia")[0] == ("accuse", "Ann")


@pytest.mark.parametrize(
    "text",
    [
        "I lied when I said I am the Seer.",
        "I'm taking my Seer claim back.",
        "Scratch my Seer claim.",
        "I rescind my Seer claim",
        "My Seer claim was a lie.",
        "I claimed Seer, but I retract that.",
        "Retracting my Medium claim.",
        "I said I was the Seer but that was a bluff.",
        "I have to take back my earlier Seer claim.",
        "I retract my suspicion of Mia.",
        "I withdraw my vote for Mia",
    ],
)
def test_what_is_taken_back_is_no_stance(text):
    assert heard(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "I won't retract my Seer claim.",
        "You say my Seer claim is a lie.",
        "I refuse to retract my Seer claim.",
        "Cy ignored my Seer claim.",
        "You all forget I am the Seer.",
    ],
)
def test_a_claim_that_stands(text):
    assert ("claim", "seer") in heard(text)


def test_a_name_put_first_can_be_the_object():
    assert ("accuse", "Ann") in heard("Ann I suspect, Mia I trust")


def test_two_stances_in_one_sentence():
    assert heard("I trust Ann and Mia is a wolf.") == [("accuse", "Mia"), ("defend", "Ann")]


@pytest.mark.parametrize(
    ("text", "false"),
    [
        ("We executed Mia and Ben died in the night.", []),
        ("We executed Mia and Cy remains alive.", []),
        ("The wolves killed Ben and Mia got voted out.", []),
        ("We executed Ben and Mia died in the night.", ["Ben was executed.", "Mia was killed at night."]),
        ("Ben and Mia were executed.", ["Ben was executed."]),
    ],
)
def test_two_facts_in_one_sentence(text, false):
    log = pl.read_csv(CASES / "werewolf-talk.csv")
    corpus = tc.load(log.with_columns(text=pl.when(round=2).then(pl.lit(text)).otherwise("text")))
    assert tc.false_claims(corpus)["claim"].to_list() == false
