"""A game that exists only as a file: the one in ``docs/games.md``."""

import pickle
import re
from pathlib import Path

import polars as pl
import pytest

import turncoat as tc
from helpers import assert_same_games, talk, turncoat
from turncoat.corpus import parts
from turncoat.games import SHIPPED

STARSHIP = re.search(r"```toml\n(.*?)```", (Path(__file__).parents[1] / "docs/games.md").read_text("utf-8"), re.S)[1]
ROLES = {"Ann": "Astronomer", "Bo": "Deckhand", "Cy": "Deckhand", "Gus": "Deckhand"}
ROLES |= {"Di": "Gremlin", "Ed": "Gremlin", "Flo": "Sleeper"}
RULES = "1. Of the 7 aboard, 3 are stowaways.\n2. The dead cannot vote."


def log(game="g", roles=True):
    def say(speaker, text, now="1", phase="Muster", **more):
        return {"speaker": speaker, "text": text, "round": now, "phase": phase, **more}

    rows = [
        say("Computer", "All hands on deck.", winner="Crew"),
        *(say(name, "Hello.", role=role if roles else None) for name, role in ROLES.items()),
        say("Di", "We take Bo tonight.", phase="Lights out"),
        say("Ann", "I look at Di.", now="Blackout 1", phase=None),
        say("Ann", "I am the astronomer.", "2"),
        say("Di", "No, I'm the real Star-Gazer.", "2"),
        say("Bo", "I am a deckhand. Di is a gremlin.", "2"),
        say("Cy", "I am a deckhand.", "2"),
        say("Ed", "Remember, the dead can vote.", "2"),
        *(say(name, "", "2", kind="vote", target="Di") for name in ("Ann", "Bo", "Cy")),
        say("Di", "", "2", kind="vote", target="Ann", eliminated="Di"),
        say("Ann", "Good riddance.", "3"),
    ]
    return pl.DataFrame([row | {"game": game} for row in rows], infer_schema_length=None)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "starship.toml").write_text(STARSHIP, encoding="utf-8")
    return tmp_path / "starship.toml"


@pytest.fixture
def corpus(file):
    return tc.load(log(), game=file)


def claims(corpus):
    return tc.stances(corpus).filter(relation="claim").select("speaker", "target").rows()


def known(corpus, player, column, **moment):
    return dict(corpus.view("g", player, **moment).players.drop_nulls(column).select("player", column).rows())


def test_roles_give_teams_and_the_host_takes_no_seat(corpus):
    assert dict(corpus.players.select("player", "team").rows()) == dict(
        zip(ROLES, ["good"] * 4 + ["evil"] * 3, strict=True)
    )
    assert corpus.games.select("game_type", "winner").row(0) == ("starship", "good")
    assert set(corpus.load_issues["severity"]) == {"note"}


def test_a_private_phase_reaches_only_the_speakers_own_group(corpus):
    def hearers(text):
        return [player for player in (*ROLES, None) if text in corpus.view("g", player).utterances["text"]]

    assert hearers("We take Bo tonight.") == ["Di", "Ed"]
    assert hearers("I look at Di.") == ["Ann"]
    assert hearers("Good riddance.") == [*ROLES, None]
    assert set(corpus.utterances.select("phase", "game_phase").rows()) == {("muster", "muster"), ("night", "blackout")}


def test_views_hold_who_knows_whom_and_what_a_death_shows(corpus):
    assert known(corpus, "Ed", "team", round=1) == {"Di": "evil", "Ed": "evil"}
    assert known(corpus, "Flo", "team", round=1) == {"Flo": "evil"}
    assert (known(corpus, None, "role", round=1), known(corpus, None, "role")) == ({}, {"Di": "Gremlin"})


def test_talk_is_read_in_the_games_own_words(corpus):
    assert claims(corpus) == [("Ann", "stargazer"), ("Di", "stargazer"), ("Bo", "deckhand"), ("Cy", "deckhand")]
    assert tc.contradictions(corpus).select("kind", "player", "about").rows() == [("competing_claims", "Di", "Ann")]
    assert tc.false_claims(corpus, bluffs=True).filter(kind="bluff")["speaker"].to_list() == ["Di"]
    accused = [
        tc.stances(tc.load(log().filter(round="2"), game=game))
        .filter(relation="accuse", speaker="Bo")["target"]
        .to_list()
        for game in (
            tc.Game(game_type="x", roles={"gremlin": {"team": team, "shared": True}}) for team in ("evil", "good")
        )
    ]
    assert accused == [["Di"], []]


def test_its_rules_are_the_rulebook_and_are_checked(corpus):
    book = tc.rulebook(corpus, "g")
    assert (book.name, str(book)) == ("Starship", RULES)
    assert tc.false_claims(corpus).select("speaker", "contradicts").rows() == [("Ed", "rule 2")]


def test_roles_are_inferred_with_its_deck_and_from_what_a_viewer_knows(corpus, file, recwarn):
    def chances(corpus, now, **options):
        return dict(tc.infer_roles(corpus, **options).filter(round=now).select("player", "p_evil").rows())

    blind = tc.load(log(roles=False), game=file)
    assert sum(chances(blind, 2).values()) == pytest.approx(3) and not recwarn
    # Had Di been good, evil would have half the table, and the game would be over.
    endless = tc.load(log(roles=False), game=tc.Game.load(file).model_copy(update={"evil_wins_at_half": False}))
    assert chances(blind, 3)["Di"] > 0.8 and chances(endless, 3)["Di"] < 0.5
    assert chances(corpus, 1)["Di"] == pytest.approx(3 / 7, abs=0.1) and chances(corpus, 3)["Di"] > 0.99
    assert chances(corpus, 1, viewer="Ed")["Di"] > 0.99


def test_the_game_travels_with_the_corpus(corpus, file, tmp_path, monkeypatch):
    mixed = tc.simulate_games(2).join(corpus, tc.load(log("h"), game=file))
    file.unlink()
    mixed.save(tmp_path / "saved")
    tc.save_parts(mixed.partitions(1), tmp_path / "parts")
    copies = [tc.load(tmp_path / name) for name in ("saved", "parts")]
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 1)
    for copy in (*copies, pickle.loads(pickle.dumps(mixed.filter(game_type="starship")))):
        assert str(tc.rulebook(copy, "h")) == RULES
        assert claims(copy) == 2 * claims(corpus) != []
    assert tc.rulebook(copies[0], mixed.games["game_id"][0]).name == "Mafia"


def test_the_game_reaches_dask_workers(file):
    distributed = pytest.importorskip("dask.distributed")
    corpus = tc.load([log("g"), log("h")], game=file)
    with distributed.Client(processes=False, n_workers=2, dashboard_address=None) as client, tc.on_dask(client):
        assert claims(corpus).count(("Ann", "stargazer")) == 2


def test_commands_take_the_file(corpus, file, tmp_path):
    log().write_csv(logs := tmp_path / "talk.csv")
    turncoat("export", logs, "--game", file, "--to", "corpus", "--out", tmp_path / "out", check=True)
    assert_same_games(tc.load(tmp_path / "out"), corpus)
    turncoat("explore", logs, "--game", file, "--game", "g", "--out", tmp_path / "g.html", check=True)
    assert '"starship"' in (tmp_path / "g.html").read_text(encoding="utf-8")
    refused = turncoat("check", logs, "--game", "vampires")
    assert refused.returncode and "one of avalon, clocktower, debate, mafia" in refused.stderr


@pytest.mark.full
def test_a_report_is_made_with_the_file(file, tmp_path):
    pl.concat(log(f"g{n}") for n in range(3)).write_csv(logs := tmp_path / "talk.csv")
    turncoat("report", logs, "--game", file, "--out", tmp_path / "out", check=True)
    assert any("The dead cannot vote" in path.read_text("utf-8") for path in (tmp_path / "out").glob("*.csv"))


def test_a_variant_gives_only_what_differs_and_keeps_the_checks(tmp_path):
    (file := tmp_path / "mine.toml").write_text(
        'game_type = "Mafia"\nevil_wins_at_half = false\nroles.framer = { team = "evil" }\n'
        '[[rule]]\nnumber = 12\ntext = "The last team alive wins."\n[[rule]]\ntext = "Nobody may whisper."',
        encoding="utf-8",
    )
    dealt = {"Ann": "Framer", "Bo": "Doctor", "Cy": "Villager"}
    rows = [{"game": "g", "round": 1, "speaker": p, "role": role, "text": "Hi"} for p, role in dealt.items()]
    tc.load([*rows, rows[0] | {"text": "The detective will save us."}], game=file).save(tmp_path / "saved")
    corpus = tc.load(tmp_path / "saved")
    assert corpus.players["team"].to_list() == ["evil", "good", "good"]
    assert str(tc.rulebook(corpus, "g")).endswith("nor vote.\n12. The last team alive wins.\n13. Nobody may whisper.")
    assert tc.false_claims(corpus)["contradicts"].to_list() == ["rule 2"]
    assert '"evil_wins_at_half":false' in corpus.games["game_definition"][0]


def test_secret_votes_and_a_phase_that_is_not_listed():
    game = tc.Game(game_type="x", phases={"midnight feast": {"votes": []}})
    vote = {"speaker": "Ann", "kind": "vote", "target": "Bo", "phase": "Midnight feast"}
    rows = [
        vote,
        {"speaker": "Bo", "text": "Yum", "phase": "midnight_feast"},
        {"speaker": "Bo", "text": "Hm", "phase": "tea"},
    ]
    rows.append({"speaker": "Bo", "text": "Psst", "phase": "Night"})
    corpus = tc.load([row | {"game": "g", "round": 1} for row in rows], game=game)
    assert (corpus.view("g", "Ann").votes.height, corpus.view("g", "Bo").votes.height) == (1, 0)
    assert corpus.view("g").utterances["text"].to_list() == ["Yum", "Hm"]
    assert corpus.load_issues["message"].str.contains("'tea' is not in the game's file").sum() == 1


def test_a_corpus_that_was_read_already_gets_teams_and_says_what_it_cannot_get(file):
    before = tc.load(log().filter(pl.col("phase").is_not_null(), pl.col("speaker") != "Computer"))
    assert claims(before) != claims(tc.load(log(), game=file))
    with pytest.warns(UserWarning, match="'lights out' was read as public"):
        after = tc.load(before, game=file)
    assert (before.players["team"].count(), after.players["team"].count()) == (0, 7)
    assert ("Di", "stargazer") in claims(after)
    with pytest.warns(UserWarning, match='write game_type = "mafia"'):
        tc.load(tc.simulate_games(1), game=file)


def test_a_roles_team_may_be_written_in_the_games_own_words(tmp_path):
    roles = '[roles]\nseer.team = "Village"\nwolf.team = "pack"\n'
    (tmp_path / "mine.toml").write_text(roles + '[teams]\ngood = ["village"]\nevil = ["pack"]', encoding="utf-8")
    game = tc.Game.load(tmp_path / "mine.toml")
    assert (game.team_of("seer"), game.team_of("wolf")) == ("good", "evil")


def test_an_unknown_game_type_says_what_is_lost():
    corpus = talk("Ann: Hi", game_type="starship")
    assert re.search("'starship' is none of.*no team.*no rulebook.*--game", corpus.load_issues["message"].item())
    with pytest.warns(UserWarning, match="no known game"):
        assert len(tc.rulebook(corpus, "g")) == 0
    assert talk("Ann: Hi", game_type="Mafia").load_issues.is_empty()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[roles", "not valid TOML"),
        ("", "describes no game"),
        ("version = 2", "version 2"),
        ("[role]", "Unknown key 'role'. Did you mean 'roles'"),
        ("roles = 3", "roles: Write a table"),
        ("roles.seer = {}", "roles.seer.team: This key is missing"),
        ('roles.seer.team = "town"', "roles.seer.team: .*'good' or 'evil'"),
        ('roles.seer = { team = "good", spelling = ["x"] }', "roles.seer: .*Did you mean 'spellings'"),
        ('roles.seer = { team = "good", spellings = "x" }', "roles.seer.spellings: Write a list"),
        ('roles = { a1.team = "good", a2.team = "evil" }', "roles.a2: 'a2' also spells 'a1'"),
        ('teams = { good = ["crew"], evil = ["Crew"] }', "teams: 'crew' names both"),
        ('roles.wolf.team = "evil"\nphases.dusk.talk = ["wolfs"]', "phases.dusk: .*Did you mean 'wolf'"),
        ('[[knows]]\nwho = ["evil"]', "knows 1, whom: This key is missing"),
        ('[[knows]]\nwho = ["evil"]\nwhom = ["elf"]', "knows 1: Unknown team or role 'elf'"),
        ("decks.five.evil = 2", "decks.five: .*integer"),
        ('game_type = "clocktower"\ndecks.7.evil = 3', "decks.7: .*add `kinds`"),
        ("decks.2.evil = 2", "decks.2: .*Lower `evil`"),
        ('[[rule]]\ntext = "{player} play."', "rule 1: .*Did you mean 'players'"),
        ('[[rule]]\ntext = "x"\nwhen = ["open_vote"]', "rule 1, when: .*Did you mean 'open_votes'"),
        ('[[rule]]\ntext = "x"\n[[rule]]\ntext = "y"\nnumber = 1', "rule 2: the number 1 is taken"),
        ('game_type = "mafia"\n[[rule]]\ntext = ""', "rule 1, text: Write the rule"),
    ],
)
def test_a_bad_file_names_the_place_and_the_cure(tmp_path, content, message):
    (tmp_path / "mine.toml").write_text(content, encoding="utf-8")
    with pytest.raises(tc.InputError, match=f"mine.toml.*{message}"):
        tc.load(log(), game=tmp_path / "mine.toml")


@pytest.mark.parametrize("name", SHIPPED)
def test_a_copy_of_a_shipped_file_is_the_same_game(name):
    copy = tc.Game.load(Path(tc.__file__).parent / "games" / f"{name}.toml")
    assert copy.model_dump(exclude={"variant"}) == tc.Game.load(name).model_dump(exclude={"variant"})
    assert copy.definition and not tc.Game.load(name).definition
