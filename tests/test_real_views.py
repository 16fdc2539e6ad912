"""On every corpus, a view holds no secret and nothing from the future."""

import random

import polars as pl
import pytest

import turncoat as tc
from turncoat import schema
from turncoat.datasets.catalog import GAMES

# What nobody but the actor, or the actor's team, may learn of.
PRIVATE_EVENTS = ("night_action", "quest_card", "information", "unparsed_vote", "role_change", "state", "execution")


def moments(corpus, count=25):
    rng = random.Random(0)
    for game_id in rng.choices(corpus.games["game_id"], k=count):
        game = corpus.select(game_id)
        yield game, game_id, rng.choice(game.players["player"]), rng.choice(game.events["seq"])


def tables_of(view):
    return [getattr(view, name) for name in ("players", *schema.OBSERVABLE)]


@pytest.mark.parametrize("name", GAMES)
def test_a_view_is_the_same_without_the_future_and_the_secrets(name, public):
    for game, game_id, player, seq in moments(public(name)):
        tables = {table: getattr(game, table).filter(pl.col("seq") <= seq) for table in schema.OBSERVABLE}
        tables |= {stored: game.inherited(table) for table, stored in schema.INHERITED.items()}
        tables["audiences"] = game.audiences.filter(pl.col("learned_seq") <= seq)
        tables["players"] = game.players.with_columns(role=pl.lit("x"), team=pl.lit("x"), meta=pl.lit("x"))
        tables["games"] = game.games.with_columns(winner=None, meta=None)
        whole, cut = (tables_of(corpus.view(game_id, player, seq=seq)) for corpus in (game, tc.Corpus(tables)))
        assert all(left.equals(right) for left, right in zip(whole, cut, strict=True))


@pytest.mark.parametrize("name", GAMES)
def test_no_private_reasoning_is_in_what_others_hear(name, public):
    corpus = public(name)
    shown = pl.concat(
        [corpus.events.select("game_id", "ref", "text"), corpus.events.select("game_id", "ref", text="detail")]
    )
    thoughts = corpus.reasoning.filter(pl.col("text").str.len_chars() > 40).select("game_id", "ref", thought="text")
    pairs = shown.join(thoughts, on=["game_id", "ref"])
    assert pairs.filter(pl.col("text").str.contains(pl.col("thought").str.slice(0, 40), literal=True)).is_empty()
    assert corpus.reasoning.join(corpus.audiences, on=["game_id", "seq"], how="semi").is_empty()


@pytest.mark.parametrize("name", GAMES)
def test_secret_acts_reach_only_those_entitled(name, public):
    corpus = public(name)
    listeners = corpus.audiences.explode("listeners").join(
        corpus.players.select("game_id", "team", listeners="player"), on=["game_id", "listeners"]
    )
    events = corpus.events.join(listeners, on=["game_id", "seq"])
    assert events.filter(pl.col("kind").is_in(PRIVATE_EVENTS), pl.col("listeners") != pl.col("actor")).is_empty()
    assert events.filter(pl.col("kind").is_in(["state", "execution"])).is_empty()
    assert events.filter(kind="night_vote", team="good").is_empty()
    secret_talk = corpus.utterances.filter(pl.col("phase").is_in(["night", "ending"]))
    assert secret_talk.join(listeners.filter(team="good"), on=["game_id", "seq"]).is_empty()


@pytest.mark.parametrize("name", GAMES)
def test_an_ordinary_good_player_knows_only_what_the_rules_reveal(name, public):
    corpus = public(name)
    seers = ["merlin", "Sheriff", "SEER", "MEDIUM"]
    players = corpus.players.filter(pl.col("team") == "good", ~pl.col("role").is_in(seers)).sample(20, seed=0)
    for game_id, player in players.select("game_id", "player").iter_rows():
        view = corpus.view(game_id, player)
        known = view.players.filter(pl.col("player") != player, pl.any_horizontal(pl.col("role", "team").is_not_null()))
        if name in ("llmafia", "revac"):  # These reveal the role of the dead.
            known = known.filter("alive")
        assert known.is_empty() or "Detective" in view.players["role"]
        assert view.players.filter(role="Drunk").is_empty()
        assert name != "avalon-agents" or set(view.votes["voter"]) == {player}
