"""What is public about a game's roles (the deck) and, kept apart from it, what is secret (the deal)."""

from math import comb

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.games import ANY, SHIPPED, game_of

MOST_DEALS, MOST_PLAYERS = 100_000, 60
# A game of which nothing is known is read as this one. So are the clues of one that has no weights of its own.
LIKELIEST = "mafia"
PLAIN_ROLE = pl.col("role").str.to_lowercase().str.replace_all(r"\P{L}", "")
_SIDES = {name: role.team for name, role in ANY.known_roles.items()}
# A flat log may give roles, and neither teams nor the game's name.
TEAM = pl.coalesce("team", PLAIN_ROLE.replace_strict(_SIDES, default=None, return_dtype=pl.String))
BIT = pl.lit(2, pl.Int64).pow(pl.col("place"))
# A log whose roles are only sides does not say that there is no Merlin.
_MAY_BE_MERLIN = ["merlin", "good", "resistance"]
_TELLING_ROLES = {name: game.telling_roles for name, game in SHIPPED.items() if game.telling_roles}


def places(corpus: Corpus) -> pl.DataFrame:
    """Each player's ``place`` from 0, by seat. Nothing downstream sees a name, so no name can break a tie."""
    place = pl.col("seat").rank("ordinal").over("game_id").cast(pl.Int64) - 1
    return corpus.players.select("game_id", "player", "role", TEAM, place=place)


def decks(corpus: Corpus, n_evil: int | None = None) -> pl.DataFrame:
    """For each game, the ``rules`` that it is read by, ``n_players``, ``n_evil``, ``has_merlin`` and ``countable``.

    The number of evil players is the log's where it gives every team, and otherwise the deck's, or else ``assumed``.
    """
    evil = pl.col("team") == "evil"
    counts = (
        corpus.players.with_columns(TEAM)
        .group_by("game_id")
        .agg(
            *(PLAIN_ROLE.is_in(roles).any().alias(f"is {name}") for name, roles in _TELLING_ROLES.items()),
            n_players=pl.len().cast(pl.Int64),
            logged=evil.sum().cast(pl.Int64),
            merlinless=pl.col("role").is_not_null().all() & ~PLAIN_ROLE.is_in(_MAY_BE_MERLIN).any(),
            complete=pl.col("team").is_not_null().all(),
        )
    )
    is_known = pl.col("game_type").is_in(list(SHIPPED)) | pl.col("game_definition").is_not_null()
    rules = pl.coalesce(
        pl.when(is_known).then("game_type"),
        *(pl.when(f"is {name}").then(pl.lit(name)) for name in _TELLING_ROLES),
        pl.lit(LIKELIEST),
    )
    n, logged = pl.col("n_players"), pl.col("logged")
    quarter = pl.when(n <= 5).then(1).otherwise(((n + 2 - (n == 10).cast(pl.Int64)) // 4).clip(2))
    usual = pl.coalesce("dealt", quarter)
    # The labels of one player's view may name fewer evil players than were dealt, which the viewer cannot know.
    one_view = pl.col("flags").list.contains("one_view").fill_null(False)
    plausible = logged.is_between(1, n - 1) & ~one_view
    seated = corpus.games.filter(pl.col("game_type").ne_missing("debate")).join(
        counts, on="game_id", maintain_order="left"
    )
    table = (
        _with_rules(seated.with_columns(rules=rules))
        .with_columns(is_logged=plausible & (pl.col("complete") | (logged > usual)))
        .select(
            *("game_id", "cluster", "simulated", "rules", "n_players", "wins_at_half"),
            has_merlin=(pl.col("rules") == "avalon") & ~pl.col("merlinless"),
            n_evil=pl.lit(n_evil, pl.Int64) if n_evil else pl.when("is_logged").then(logged).otherwise(usual),
            assumed=~pl.col("is_logged") & ~one_view & pl.col("dealt").is_null() & (n_evil is None),
        )
    )
    shapes = table.select("n_players", "n_evil").unique()
    small = [k < size <= MOST_PLAYERS and size > 2 and comb(size, k) <= MOST_DEALS for size, k in shapes.iter_rows()]
    shapes = shapes.with_columns(countable=pl.Series(small, dtype=pl.Boolean))
    return table.join(shapes, on=["n_players", "n_evil"], maintain_order="left")


def _with_rules(games: pl.DataFrame) -> pl.DataFrame:
    """Adds how many evil players are ``dealt`` at such a table, and whether evil ``wins_at_half``."""
    keys = ["rules", "game_definition", "n_players"]
    tables = games.select(keys).unique()
    played = [(game_of(rules, definition), n) for rules, definition, n in tables.iter_rows()]
    tables = tables.with_columns(
        dealt=pl.Series([deck.evil if (deck := game.deck(n)) else None for game, n in played], dtype=pl.Int64),
        wins_at_half=pl.Series([game.evil_wins_at_half for game, _ in played], dtype=pl.Boolean),
    )
    return games.join(tables, on=keys, nulls_equal=True, maintain_order="left")


def deals(corpus: Corpus, games: pl.DataFrame) -> pl.DataFrame:
    """Those of these decks whose evil players are all known, with their bits as ``deal`` and Merlin's place."""
    evil, is_merlin = pl.col("team") == "evil", (PLAIN_ROLE == "merlin") & (pl.col("team") == "good")
    truth = (
        places(corpus)
        .join(games.filter("countable"), on="game_id", how="semi")
        .group_by("game_id")
        .agg(
            deal=BIT.filter(evil).sum(),
            known=evil.sum(),
            merlin=pl.when(is_merlin.sum() == 1).then(pl.col("place").filter(is_merlin).first()),
        )
    )
    return games.join(truth, on="game_id", maintain_order="left").filter(pl.col("known") == pl.col("n_evil"))
