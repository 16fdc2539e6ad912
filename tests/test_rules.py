import pytest

import scenes
import turncoat as tc
from helpers import talk
from turncoat.corpus.record import records
from turncoat.corpus.setting import rulebooks
from turncoat.datasets.labels import unreserved


def texts(corpus, game_id="g"):
    return {rule.key: rule.text for rule in tc.rulebook(corpus, game_id).rules}


def test_the_variant_follows_the_tables_and_keeps_its_number():
    hidden, shown = (scenes.corpus_of(scenes.mafia(reveal)) for reveal in (False, True))
    assert "not revealed" in texts(hidden)["reveal"] and "everyone is told their role" in texts(shown)["reveal"]
    assert [r.number for r in tc.rulebook(hidden, "g").rules] == [r.number for r in tc.rulebook(shown, "g").rules]
    assert texts(hidden)["roles"] == "The roles in play are: 1 Doctor, 2 Mafia, 4 Villager."
    assert "2, 3, 2, 3, 3" in texts(scenes.corpus_of(scenes.avalon()))["parties"]


def test_what_a_flat_log_cannot_show_is_left_out():
    corpus = talk({"speaker": "Ann", "text": "Hi", "eliminated": "Bo"}, players=["Bo"], game_type="mafia")
    assert not {"reveal", "roles", "ties"} & texts(corpus).keys()
    assert {"night", "voting"} <= texts(corpus).keys()


def test_the_setup_does_not_give_away_the_baron():
    usual = dict(zip("ABCDEFG", ["Chef", "Monk", "Mayor", "Empath", "Slayer", "Spy", "Imp"], strict=True))
    books = [
        texts(scenes.corpus_of(scenes.seated("clocktower", deal)))
        for deal in (usual, usual | {"A": "Saint", "B": "Recluse", "F": "Baron"})
    ]
    assert books[0] == books[1] and "5 Townsfolk, 0 Outsider(s), 1 Minion(s)" in books[0]["setup"]


def test_the_public_games_get_the_variants_that_their_sources_document(public):
    corpus = public("clocktower")
    early, late = ({r.key: r for r in tc.rulebook(corpus, g).rules} for g in ("20250524_202903", "20250602_230550"))
    assert not early["reveal"].told and "vote goes on" in early["virgin"].text
    assert all(rule.told for rule in late.values()) and "the day ends" in late["virgin"].text
    for name, words in (("avalon-nlu", "all the votes are shown"), ("avalon-agents", "Only the totals")):
        assert all(words in str(book) for book in rulebooks(public(name)).values())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rules.txt", "\ufeff1. The dead cannot vote.\r\n\r\n4) Ties spare\r\n"),
        ("rules.toml", '[[rule]]\ntext = "The dead cannot vote."\n[[rule]]\nnumber = 4\ntext = "Ties  spare"'),
    ],
)
def test_own_rules_are_read_from_text_and_toml(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert str(tc.load_rules(tmp_path / name)) == "1. The dead cannot vote.\n4. Ties spare"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[[rule]\n", "not valid TOML.*line 1"),
        (b"", "holds no rules"),
        (b'rule = "x"', "holds no rules"),
        (b"\x89PNG\x00\x01\x02", "Save it as UTF-8"),
        (b'version = 2\n[[rule]]\ntext = "x"', "version 2"),
        (b'[[rules]]\ntext = "x"', "Did you mean 'rule'"),
        (b'[[rule]]\ntxt = "x"', "rule 1.*Did you mean 'text'"),
        (b'[[rule]]\ntext = "x"\nnumber = "one"', "whole number"),
        (b'[[rule]]\ntext = "x"\n[[rule]]\ntext = "y"\nnumber = 1', "rule 2: the number 1 is taken"),
        (b'[[rule]]\ntext = "x"\ncontradicted_by = ["("]', "mend the regular expression"),
        (b'[[rule]]\ntext = "x"\ncontradicted_by = ["a*"]', "matches any text"),
    ],
)
def test_a_bad_rulebook_names_the_file_and_the_fault(tmp_path, content, message):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(tc.InputError, match=message) as error:
        tc.load_rules(tmp_path / "mine.toml")
    assert "mine.toml" in str(error.value)


@pytest.mark.parametrize("source", ["The dead cannot vote.", [], [1], {"a": "b"}, 3])
def test_what_is_no_list_of_sentences_is_refused(source):
    with pytest.raises(tc.InputError):
        tc.load_rules(source)


def test_the_record_holds_no_secret_and_nothing_from_the_future():
    game = scenes.mafia()
    game.vote("Cat", "secret", target="Ann", to=["Dan"])
    corpus = scenes.corpus_of(game)
    record = tc.public_record(corpus, "g")
    assert record["fact"][[0, 1, -1]].to_list() == [
        "Eva was killed at night.",
        "Ann voted for Fay.",
        "Gus was attacked at night and saved.",
    ]
    assert set(record["kind"]) == {"death", "vote", "saved"}
    assert tc.public_record(corpus, "g", seq=record["seq"][1]).equals(record.head(2))
    assert tc.public_record(corpus, "g", seq=0).is_empty()
    with pytest.raises(tc.InputError, match="whole number"):
        tc.public_record(corpus, "g", seq="3")


@pytest.mark.parametrize("name", ["clocktower", "llmafia", "mafiascope"])
def test_the_living_agree_with_the_public_view(public, name):
    corpus = unreserved(public(name))
    corpus = corpus.select(corpus.games.sort("parent_id", "game_id").gather_every(len(corpus) // 3)["game_id"])
    for game_id, record in records(corpus).items():
        for seq in corpus.utterances.filter(game_id=game_id)["seq"].gather_every(40):
            assert record.at(seq).alive == corpus.view(game_id, seq=seq).players.filter("alive")["player"].to_list()
