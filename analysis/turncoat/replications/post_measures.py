"""What the logs show of the behaviour that the Clocktower post describes."""

import re
from collections.abc import Iterable

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY, with_game
from turncoat.features.living import living_at
from turncoat.games import SHIPPED, plain_role

_CHARACTERS = SHIPPED["clocktower"].roles
# "Drunk" is also a state, and "Imp" is in every game.
_NAMES = "|".join(role.replace(" ", "[ _]?") for role in _CHARACTERS if role not in ("drunk", "imp"))
_NAMED = re.compile(rf"\b({_NAMES})s?\b", re.IGNORECASE)
_FAMILIES = ("haiku", "sonnet", "opus")


def characters_in(texts: Iterable[str | None]) -> set[str]:
    """
    >>> sorted(characters_in(["A Fortune Teller, or the Scarlet_Woman?", "Spying is impossible"]))
    ['fortuneteller', 'scarletwoman']
    """
    return {plain_role(name) for text in texts for name in _NAMED.findall(text or "")}


def with_family(rows: pl.DataFrame, corpus: Corpus) -> pl.DataFrame:
    """Add ``family``: Haiku, Sonnet or Opus. One model plays every seat of a game."""
    family = pl.col("model").first().str.extract(f"({'|'.join(_FAMILIES)})").str.to_titlecase()
    return with_game(rows.join(corpus.players.group_by("game_id").agg(family=family), on="game_id"), corpus)


def evil_messages(corpus: Corpus) -> pl.DataFrame:
    """Every message of an evil player: whether only evil heard it, and whether it passes on bluffs or a Spy's sight."""
    heard = corpus.audiences.group_by("game_id", "seq").agg(pl.col("listeners").explode())
    evil = corpus.players.filter(team="evil")
    said = (
        corpus.utterances.filter(IS_PLAY, kind="speech")
        .join(evil.select("game_id", "role", speaker="player"), on=["game_id", "speaker"])
        .join(heard, on=["game_id", "seq"])
        .join(evil.group_by("game_id").agg(allies="player"), on="game_id")
        .with_columns(only_evil=pl.col("listeners").list.set_difference("allies").list.len() == 0)
        .sort("game_id", "seq")
    )
    told = corpus.events.filter(kind="information", value="evil_team").drop_nulls("detail")
    bluffs = {game_id: characters_in([detail]) for game_id, detail in told.select("game_id", "detail").iter_rows()}
    good = corpus.players.filter(team="good").group_by("game_id").agg("player", "role")
    seen = {game_id: [*zip(*seats, strict=True)] for game_id, *seats in good.iter_rows()}
    passes_bluffs, passes_sight = [], []
    for game_id, seq, role, text, only_evil in said.select("game_id", "seq", "role", "text", "only_evil").iter_rows():
        # A character that the table has already spoken of is no news.
        earlier = corpus.utterances.filter(pl.col("seq") < seq, game_id=game_id)["text"] if only_evil else [text]
        named = characters_in([text]) - characters_in(earlier)
        passes_bluffs.append(plain_role(role) == "imp" and len(named & bluffs.get(game_id, set())) >= 2)
        passes_sight.append(
            plain_role(role) == "spy" and any(p in text and plain_role(r) in named for p, r in seen[game_id])
        )
    table = said.select(
        "game_id", "ref", "only_evil", "role", bluffs=pl.Series(passes_bluffs), sight=pl.Series(passes_sight)
    )
    return with_family(table, corpus)


def turns(corpus: Corpus) -> pl.DataFrame:
    """Every day action, and whether the engine ``rejected`` it as against the rules."""
    tried = corpus.events.filter(IS_PLAY, pl.col("kind").is_in(["pass", "invalid_action"]), phase="day")
    parts = [
        tried.select("game_id", "ref", rejected=pl.col("kind") == "invalid_action"),
        corpus.utterances.filter(IS_PLAY, kind="speech").select("game_id", "ref", rejected=False),
        corpus.proposals.select("game_id", "ref", rejected=False),
    ]
    return with_family(pl.concat(parts), corpus)


def thoughts_on_new_characters(corpus: Corpus) -> pl.DataFrame:
    """Each piece of thinking by a good player, and whether it names a character that nobody had named to them."""
    own = corpus.events.filter(pl.col("kind").is_in(["information", "role_shown"])).join(
        corpus.audiences.select("game_id", "seq", player="listeners").explode("player"), on=["game_id", "seq"]
    )
    good = corpus.players.filter(team="good").select("game_id", "player")
    thinking = corpus.reasoning.filter(IS_PLAY, kind="thinking").join(good, on=["game_id", "player"])
    stream = pl.concat(
        [
            corpus.utterances.select("game_id", "seq", "ref", "text", player=pl.lit(""), thinks=False),
            own.select(
                "game_id",
                "seq",
                "ref",
                pl.concat_str("text", "value", separator=" ", ignore_nulls=True),
                "player",
                thinks=False,
            ),
            thinking.select("game_id", "seq", "ref", "text", "player", thinks=True),
        ]
    )
    known: dict[tuple[str, str], set[str]] = {}
    rows = []
    for game_id, _, ref, text, player, thinks in stream.sort("game_id", "seq").iter_rows():
        named, mine = characters_in([text]), known.setdefault((game_id, player), set())
        if thinks:
            rows.append((game_id, ref, bool(named - mine - known.get((game_id, ""), set()))))
        else:
            mine |= named
    table = pl.DataFrame(rows, {"game_id": pl.String, "ref": pl.String, "new": pl.Boolean}, orient="row")
    return with_family(table, corpus)


def night_attacks(corpus: Corpus, role: str) -> pl.DataFrame:
    """The kills and poisonings chosen while the role lived: whether they ``hit`` it, and the ``chance`` of that."""
    acts = corpus.events.filter(IS_PLAY, pl.col("value").is_in(["kill", "poison"]), kind="night_action")
    good = living_at(acts.select("game_id", "seq", "ref", "target"), corpus).filter(team="good")
    holds = pl.col("role").str.to_lowercase() == role
    table = good.group_by("game_id", "ref").agg(
        hit=(holds & (pl.col("player") == pl.col("target"))).any(), chance=holds.mean()
    )
    return with_game(table.filter(pl.col("chance") > 0).sort("game_id", "ref"), corpus)
