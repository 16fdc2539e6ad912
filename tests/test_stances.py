import json

import polars as pl
import pytest
from sklearn.metrics import f1_score

import turncoat as tc
from helpers import talk
from turncoat.annotate.encoder.network import ENCODER_FILE
from turncoat.annotate.stance import offline
from turncoat.datasets.catalog import GAMES
from turncoat.datasets.labels import label_lines, unreserved

NAMED = ("Alexander", "Morgan", "Kennedy", "Remi", "Sam")
NUMBERED = tuple(f"player-{number}" for number in range(1, 7))


def read(*lines, players=NAMED):
    corpus = talk(*lines, players=players)
    return set(tc.stances(corpus).filter(ref=corpus.utterances["ref"][-1]).select("relation", "target").rows())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I think Morgan is mafia", {("accuse", "Morgan")}),
        ("I don't think Morgan is mafia", {("defend", "Morgan")}),
        ("I don't trust Morgan", {("accuse", "Morgan")}),
        ("alex is sus", {("accuse", "Alexander")}),
        ("kenedy is lying", {("accuse", "Kennedy")}),
        ("I trust Remi, but Morgan is lying.", {("defend", "Remi"), ("accuse", "Morgan")}),
        ("Either Morgan or Remi is evil.", {("accuse", "Morgan"), ("accuse", "Remi")}),
        ("Remi said that Morgan is mafia.", set()),
        ("Morgan, what time is it?", set()),
        ("I am the detective.", {("claim", "detective")}),
        ("I am not the detective.", set()),
        ("I am good.", set()),
    ],
)
def test_plain_talk(text, expected):
    assert read(f"Sam: {text}") == expected


def test_numbers_are_players_only_where_they_stand_for_one():
    assert read("player-1: 3 and 5 are sus", players=NUMBERED) == {("accuse", "player-3"), ("accuse", "player-5")}
    assert read("player-1: quest 2 was bad", players=NUMBERED) == set()


def test_you_is_the_one_addressed():
    assert read("Sam: Morgan, you are lying and I think you are mafia.") == {("accuse", "Morgan")}


def test_each_row_has_its_words_source_and_confidence():
    corpus = talk("Sam: The weather is fine today. I am sure that Morgan is evil. Let us go on.", players=NAMED)
    row = tc.stances(corpus).row(0, named=True)
    assert (row["words"], row["source"]) == ("I am sure that Morgan is evil.", "offline")
    assert offline.THRESHOLD < row["confidence"] <= 1


@pytest.mark.parametrize(
    "text", ["Я уверен, что Morgan сегодня врёт нам всем.", "Ich glaube wirklich, dass Morgan uns heute anlügt. " * 4]
)
def test_another_language_is_unread_not_neutral(text):
    corpus = talk(f"Sam: {text}", f"Morgan: {text}")
    with pytest.warns(UserWarning, match="unread, not neutral"):
        assert tc.stances(corpus).is_empty()
    assert set(tc.stances(corpus, unread=True)["relation"]) == set(tc.tones(corpus)["tone"]) == {"unread"}
    with pytest.raises(tc.NotAnswerable, match="unread"):
        tc.alignment_tests(corpus)


def test_a_games_stances_depend_on_no_other_game_and_are_read_once(monkeypatch):
    alone = tc.stances(tc.simulate_games(6).select("sim-0-00004"))
    corpus, other = tc.simulate_games(6), talk("Sam: Morgan is evil", players=NAMED)
    assert tc.stances(corpus).filter(game_id="sim-0-00004").equals(alone)
    expected = pl.concat([tc.stances(other), alone])
    monkeypatch.setattr(offline, "talk_of", None)
    assert tc.stances(other.join(corpus.select("sim-0-00004"))).equals(expected)


def test_attached_stances_replace_the_readers_and_are_saved(tmp_path):
    corpus = talk("Sam: Morgan is evil", "Morgan: Sam is evil")
    own = pl.DataFrame({"game_id": "g", "ref": "1", "relation": "defend", "target": "Morgan"})
    corpus.with_stances(own.to_pandas()).save(tmp_path)
    assert tc.alignment_edges(tc.load(tmp_path)).select("relation", "source").rows() == [("defend", "user")]
    assert tc.stances(corpus.with_stances(own, partial=True))["source"].to_list() == ["user", "offline"]
    assert tc.stances(corpus)["relation"].to_list() == ["accuse", "accuse"]
    for wrong, words in (({"target": "Morgn"}, "Morgan"), ({"ref": "9"}, "no utterance"), ({"relation": "x"}, "Known")):
        with pytest.raises(tc.InputError, match=words):
            corpus.with_stances(own.with_columns(**{column: pl.lit(value) for column, value in wrong.items()}))


def test_scores_are_micro_f1_on_the_labelled_utterances():
    corpus = tc.simulate_games(8)
    gold = tc.stances(corpus).filter(pl.col("round") == 1)
    guessed = tc.stances(corpus).with_columns(relation=pl.lit("accuse"))
    score = tc.score_stances(corpus, guessed, gold).filter(relation="edges").row(0, named=True)
    edges = [set(t.filter(round=1).select("game_id", "ref", "relation", "target").rows()) for t in (gold, guessed)]
    assert score["estimate"] == pytest.approx(f1_score(*([e in own for e in edges[0] | edges[1]] for own in edges)))
    assert score["ci_low"] < score["estimate"] < score["ci_high"] < 1


@pytest.mark.parametrize("name", sorted({label["corpus"] for label in label_lines("stances_reference.jsonl")}))
def test_the_shipped_weights_beat_keywords_on_independent_labels(public, name):
    corpus = public(name)
    labels = tc.labelled_stances(corpus, reference=True)
    games = corpus.select(labels["game_id"].unique())
    score = tc.score_stances(games, tc.stances(games, unread=True), labels).filter(relation="edges")
    assert score["estimate"].item() > 0.6


def test_no_reserved_game_is_labelled(public):
    allowed = {game for name in GAMES for game in unreserved(public(name)).games.select("corpus", "game_id").rows()}
    for file in ("stances.jsonl", "claims.jsonl"):
        assert {(label["corpus"], label["game_id"]) for label in label_lines(file)} <= allowed
    assert "text" not in json.dumps(sorted({key for label in label_lines("stances.jsonl") for key in label}))


def test_the_russian_games_are_unread(public):
    corpus = public("mafiascope").filter(pl.col("parent_id").is_null())
    russian = set(corpus.games.filter(language="ru")["game_id"])
    found = tc.stances(corpus, unread=True)
    assert len(russian) == 48 and russian <= set(found.filter(relation="unread")["game_id"])
    assert found.filter(pl.col("game_id").is_in(russian), pl.col("relation") != "unread").is_empty()


@pytest.mark.parametrize(
    "lines",
    [
        ("Je vote contre Remi, il est suspect.", "Morgan n'est pas mafia, on peut le croire.", "Remi innocent"),
        ("Remi is geen mafia, dat weet ik zeker.", "We moeten op Morgan stemmen.", "Kennedy is mafia"),
        ("Remi to nie mafia, ufam jej.", "On cały czas milczy, to podejrzane."),
        ("Remi no es mafia", "Morgan miente", "Voto por Remi"),
        ("Saya percaya Remi, dia bukan mafia", "Morgan bohong"),
    ],
)
def test_short_talk_in_latin_letters_is_unread_too(lines):
    found = tc.stances(talk(*(f"Sam: {line}" for line in lines), players=NAMED), unread=True)
    assert found["relation"].to_list() == ["unread"] * len(lines)


def test_terse_english_is_read_whatever_the_names_and_whatever_follows():
    terse = ("Dan, Ella sus", "vote gray", "3 and 5 are sus", "teh mafai si dan", "hola", "gray sus")
    later = ("Je pense que Dan est le tueur, il ne dit pas la vérité.",) * 5
    corpus = talk(*(f"Sam: {line}" for line in terse + later), players=("Sam", "Dan", "Ella", "Gray"))
    assert tc.stances(corpus, unread=True).filter(relation="unread")["ref"].equals(corpus.utterances["ref"].tail(5))


def test_attached_unread_rows_are_not_blamed_on_the_language():
    corpus = talk("Sam: Morgan is evil", players=NAMED)
    rows = corpus.utterances.select("game_id", "ref", relation=pl.lit("unread"), target=pl.lit(None, pl.String))
    with pytest.warns(UserWarning, match="attached from 'my-model'") as caught:
        tc.stances(corpus.with_stances(rows, source="my-model"))
    assert not any("English" in str(warning.message) for warning in caught)


def test_neither_nor_denies_both_and_keeps_the_speakers_words():
    found = tc.stances(talk("Sam: Hm. I trust neither Remi nor Morgan. Go on.", players=NAMED))
    assert found.select("relation", "target").rows() == [("accuse", "Morgan"), ("accuse", "Remi")]
    assert set(found["words"]) == {"I trust neither Remi nor Morgan."}


def test_the_encoder_reads_each_game_alike_alone_and_in_company_whatever_the_names():
    lines = (
        "Sam: Something about Remi's story smells off to me.",
        "Remi: I trust Morgan.",
        "Morgan: What do you think, Sam?",
    )
    corpus = talk(*lines, players=NAMED)
    found = tc.encoder_stances(corpus)
    assert found.select("relation", "target").rows() == [("accuse", "Remi"), ("defend", "Morgan")]
    renamed = talk(*(line.replace("Remi", "Quillon") for line in lines), players=("Quillon", *NAMED))
    assert tc.encoder_stances(renamed)["confidence"].equals(found["confidence"])
    joined = tc.encoder_stances(tc.simulate_games(7).join(corpus))
    assert joined.join(corpus.games, on="game_id", how="semi").equals(found)
    assert ENCODER_FILE.stat().st_size < 25e6
