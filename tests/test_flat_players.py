"""Who gets a seat in a flat log, and who does not."""

from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import turncoat as tc
from helpers import assert_same_games, talk

CASES = Path(__file__).parent / "cases"
TABLE = ("Ann", "Bo", "Cy")


def seated(corpus):
    return corpus.players["player"].to_list()


def actors(corpus, kind):
    return corpus.events.filter(kind=kind)["actor"].to_list()


def deaths(corpus):
    return corpus.events.filter(kind="death").select("target", "value", "round").rows()


def vote(voter, target, **more):
    return {"speaker": voter, "kind": "vote", "target": target, **more}


def test_an_unreadable_target():
    corpus = tc.load(CASES / "unreadable-target.jsonl")
    assert len(seated(corpus)) == 6
    assert actors(corpus, "unparsed_vote") == ["Bo"] and corpus.votes["voter"].to_list() == ["Ann"]
    assert "wait and see" in corpus.load_issues.filter(severity="warning", ref="2")["message"].item()


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        *((words, "abstention") for words in ("Skip Elimination", "AFK", "Refused", "no eviction", "Nothing")),
        *((words, "unvote") for words in ("vote withdrawn", "Cleared", "take back my vote")),
        ("Neutral", "unparsed_vote"),
    ],
)
def test_words_in_place_of_a_name(words, kind):
    corpus = talk(vote("Ann", words), players=TABLE)
    assert (seated(corpus), actors(corpus, kind)) == ([*TABLE], ["Ann"])


@pytest.mark.parametrize("name", ["Mod (Sam)", "Host_1", "Game Moderator", "Facilitator", "Ann 💀", "Ann [Mafia]"])
def test_speakers_who_add_no_seat(name):
    assert seated(talk({"speaker": name, "text": "Day begins"}, players=TABLE)) == [*TABLE]


def test_no_lynch_and_unvote():
    corpus = tc.load(CASES / "no-lynch.jsonl")
    assert len(seated(corpus)) == 5
    assert actors(corpus, "abstention") == ["Bo", "Cy", "Di", "Ed"]
    assert corpus.votes.select("voter", "target", "position").rows() == [("Ann", "Cy", 1)]
    assert corpus.events.filter(actor="Ann").select("kind", "target").rows() == [("void_vote", "Bo"), ("unvote", None)]


@pytest.mark.parametrize(
    "words",
    ["Abstain.", "I abstain", "NO_LYNCH", "no-one", "Nobody", "[Skip]", "skip vote", "Pass", "—", "-1", "N/A", "弃票"],
)
def test_abstentions(words):
    corpus = talk(vote("Ann", words), players=TABLE)
    assert (seated(corpus), actors(corpus, "abstention")) == ([*TABLE], ["Ann"])


@pytest.mark.parametrize(
    "row", [{"target": "UNVOTE"}, {"target": "unvote Bo"}, {"target": "Retract"}, {"kind": "unvote"}]
)
def test_a_withdrawn_vote_does_not_count(row):
    corpus = talk(vote("Ann", "Bo"), vote("Cy", "Bo"), {"speaker": "Ann", "kind": "vote"} | row, players=TABLE)
    assert seated(corpus) == [*TABLE] and not actors(corpus, "abstention")
    assert corpus.votes.select("voter", "position").rows() == [("Cy", 1)]


@pytest.mark.parametrize(
    "words",
    [
        *("undecided", "Unknown", "True", "yes", "Mafia", "the werewolves", "Moderator", "Bo or Cy", "Bo|Cy", "Not Bo"),
        *("Bo (or Cy)", "Error: timeout", "???", "I need more time.", "Wait And See", "3", "get_role", "{}"),
    ],
)
def test_what_is_not_plainly_a_name_is_an_unparsed_vote(words):
    corpus = talk(vote("Ann", words), players=TABLE)
    assert (seated(corpus), actors(corpus, "unparsed_vote"), corpus.votes.height) == ([*TABLE], ["Ann"], 0)


@pytest.mark.parametrize(
    ("player", "spelling"),
    [
        *(("Bo", each) for each in ("@Bo", "**Bo**", "[Bo]", "<Bo>", '"bo"', "Bo.", "Bo!", "BO 🐺", "Bo (mafia)")),
        *(("Bo", each) for each in ("vote: Bo", "I vote for Bo", "Bo#0042", "Ｂｏ", "<b>Bo</b>", r"Bo\n", "['Bo']")),
        *(("O'Neil", each) for each in ("O&#39;Neil", r"O\'Neil", "O’Neil", "O%27Neil")),
        *(("Player 3", each) for each in ("player_3", r"Player\_3", "[3]", "3", "P3", "Player #3")),
        *(("Zoë", r"Zo\u00eb"), ("Zoë", "Zo&euml;"), ("Dee Lee", "Dee"), ("dee#0042", "@Dee"), ("007", "7")),
    ],
)
def test_spellings_of_a_known_name(player, spelling):
    corpus = talk(vote("Ann", spelling, eliminated=spelling, audience=spelling), players=("Ann", player, "Cy"))
    assert seated(corpus) == ["Ann", player, "Cy"]
    assert corpus.votes["target"].item() == deaths(corpus)[0][0] == player
    assert [corpus.view("g", name).votes.height for name in (player, "Cy")] == [1, 0]


@pytest.mark.parametrize(
    ("players", "spelling"),
    [(("bo#0001", "bo#0002"), "bo"), (("1", "2", "12"), "1|2"), (("Dee Lee", "Dee Roe"), "Dee")],
)
def test_a_spelling_that_fits_several_is_not_guessed(players, spelling):
    corpus = talk(vote("Ann", spelling), players=("Ann", *players))
    assert corpus.votes.is_empty() and len(seated(corpus)) == 1 + len(players)


@pytest.mark.parametrize("spelling", ["**Bo**", "@Bo", "Bo:", "[Bo]", "Bo (dead)"])
def test_a_decorated_speaker(spelling):
    corpus = talk({"speaker": spelling, "text": "Hm"}, "Ann: Hi", "Bo: Yes")
    assert corpus.utterances["speaker"].to_list() == ["Bo", "Ann", "Bo"] and seated(corpus) == ["Bo", "Ann"]


def test_speakers_who_differ_in_more_than_markup_stay_apart():
    names = ["Agent", "Agent (2)", "bo#0001", "bo#0002", "_x_"]
    assert seated(talk(players=names)) == names


@pytest.mark.parametrize(
    ("players", "name"),
    [(TABLE, "Zed"), (TABLE, "Mary de Vries"), (("p1", "p2"), "p7"), (("1", "2"), "5"), (("张三",), "李四")],
)
def test_a_silent_player_is_seated_by_a_plain_name(players, name):
    corpus = talk(vote(players[0], f"@{name}"), vote(players[-1], name, ballot="second"), players=players)
    assert seated(corpus) == [*players, name] and corpus.votes["target"].to_list() == [name, name]


def test_eliminated_as_a_flag():
    corpus = tc.load(CASES / "eliminated-as-flag.csv")
    assert (seated(corpus), deaths(corpus)) == (["Ann", "Bo"], [("Bo", "vote", 1)])


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("no", "Yes"), (None, "x"), ("alive", "dead")])
@pytest.mark.parametrize("players", [TABLE, ("0", "1", "2")])
def test_other_flags(players, no, yes):
    corpus = talk(*({"speaker": name, "eliminated": yes if name == players[2] else no} for name in players))
    assert (seated(corpus), deaths(corpus)) == ([*players], [(players[2], "vote", 1)])


def test_a_flag_on_the_winning_votes_is_about_their_target():
    votes = [vote("Ann", "Bo", eliminated=True), vote("Cy", "Bo", eliminated=True), vote("Bo", "Cy", eliminated=False)]
    assert deaths(talk(*votes)) == [("Bo", "vote", 1)]


def test_a_flag_on_all_of_a_players_rows_counts_in_their_last_round():
    rows = [{"speaker": name, "round": now, "eliminated": name == "Bo"} for now in (1, 2) for name in TABLE]
    assert deaths(talk(*rows)) == [("Bo", "vote", 2)]


def test_a_team_whose_members_are_unknown():
    corpus = tc.load(CASES / "team-as-audience.csv")
    assert seated(corpus) == [*TABLE] and corpus.view("g1").utterances.is_empty()
    assert "Fill in team" in corpus.load_issues.filter(severity="warning")["message"].item()


@pytest.mark.parametrize(
    ("column", "sides", "audience"),
    [
        ("team", ("good", "evil"), "Mafia"),
        ("team", ("town", "mafia"), "#wolf-chat"),
        ("team", ("blue", "red"), "Team Red"),
        ("role", ("Villager", "Werewolf"), "werewolves"),
        ("role", ("Villager", "Mason"), "masons|Moderator"),
    ],
)
def test_a_teams_name_means_its_members(column, sides, audience):
    roster = [{"speaker": name, "kind": "player", column: sides[name != "Ann"]} for name in TABLE]
    corpus = talk(*roster, {"speaker": "Bo", "text": "Psst", "audience": audience})
    assert [corpus.view("g", name).utterances.height for name in seated(corpus)] == [0, 1, 1]


@pytest.mark.parametrize(
    "host",
    [*({"speaker": s} for s in ("Moderator", "the narrator", "GM", "Game Master")), {"speaker": "Max", "role": "host"}],
)
def test_a_host_takes_no_seat(host):
    corpus = talk(host | {"text": "Bo is suspicious."}, players=TABLE)
    assert seated(corpus) == [*TABLE] and tc.stances(corpus).is_empty()
    assert corpus.view("g").events.filter(kind="announcement")["text"].item() == "Bo is suspicious."


@pytest.mark.parametrize("proof", [{"kind": "player"}, {"kind": "vote", "target": "Ann"}, {"team": "good"}])
def test_a_player_may_have_a_hosts_name(proof):
    assert seated(talk({"speaker": "Mod"} | proof, players=("Ann", "Mod"))) == ["Ann", "Mod"]


def test_a_roster_seats_the_silent():
    corpus = talk(
        {"speaker": "zed", "kind": "player", "round": None, "team": "evil", "human": "no"}, vote("Ann", "zed")
    )
    assert corpus.players.select("player", "team", "human").rows() == [("zed", "evil", False), ("Ann", None, None)]
    assert corpus.load_issues.is_empty() and corpus.utterances.is_empty()


def test_a_question_without_answers_makes_no_debate():
    corpus = talk("Planner: Split the task.", "Coder: Done.", "Planner: Good.", question="Write a parser")
    assert corpus.games["game_type"].item() == "other" and not actors(corpus, "unparsed_vote")
    assert corpus.load_issues["severity"].to_list() == ["note"]


FAULTS = [
    {"round": "soon"},
    {"round": None},
    {"kind": "shout"},
    {"speaker": None},
    {"kind": "vote", "visible": "maybe"},
]
CLAIMS = {
    **{"speaker": "Zed", "target": "Yan", "eliminated": "Ann", "audience": "Xi", "team": "evil", "winner": "evil"},
    **{"truth": "B", "choice": "no", "leaning": "Bo", "ballot": "x", "human": "true", "phase": "night", "seat": "9"},
}


@pytest.mark.filterwarnings("ignore:.*could not be read")
@given(fault=st.sampled_from(FAULTS), columns=st.sets(st.sampled_from(sorted(CLAIMS))), at=st.integers(0, 4))
def test_a_skipped_row_changes_nothing(fault, columns, at):
    rows = [{"speaker": "Ann"}, {"speaker": "Bo"}, vote("Ann", "Bo"), vote("Cy", "Bo", eliminated="Bo")]
    bad = {"speaker": "Bo", "text": "Hi"} | {column: CLAIMS[column] for column in columns} | fault

    def load(inserted):
        rows_of_game = [{"round": "1", "text": "Hm"} | row for row in rows]
        rows_of_game.insert(at, inserted)
        return tc.load(pl.DataFrame(rows_of_game, infer_schema_length=None).with_columns(game=pl.lit("g")))

    corpus = load({"round": "1"} | bad)
    assert_same_games(corpus, load({}))
    assert corpus.load_issues["severity"].to_list() == ["error"]
