"""Does the graph know anything? It is set against shuffled roles and shuffled signs."""

import polars as pl

from turncoat.alignment.consistency import contradicting_moves
from turncoat.alignment.readings import collusion, group_pressure
from turncoat.alignment.structure import factions, polarisation, structural_balance
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import with_game
from turncoat.errors import NotAnswerable
from turncoat.features.living import STILL_ALIVE, lifetimes, with_living, with_team
from turncoat.features.open_play import open_edges, pooled
from turncoat.inference.summaries import excess, verdict

TESTS = {
    "evil_defends_evil": "Defences by evil players that go to evil",
    "evil_accuses_evil": "Accusations by evil players that go to evil",
    "good_defends_evil": "Defences by good players that go to evil",
    "good_accuses_evil": "Accusations by good players that go to evil",
    "pressure_finds_evil": "Rounds whose most accused player is evil",
    "collusion_finds_evil": "Games whose closest pair is evil",
    "contradictions_find_evil": "Players with a contradiction who are evil",
    "factions_match_teams": "Pairs that the factions put rightly together or apart",
    "balance": "Balanced triangles",
    "polarisation": "Polarisation",
}
_EVIL = pl.col("team") == "evil"


def alignment_tests(corpus: Corpus, *, seed: int = 0) -> pl.DataFrame:
    """Whether open talk and the graph tell more about the teams, and have more structure, than chance.

    For a stance, chance is the exact expectation with the roles shuffled within its game, among the other
    players alive at that moment. The dead are left out because night kills fall on good players, which would
    otherwise pass for insight. Balance and polarisation are set against shuffled signs. Forks, excluded games
    and unread games are left out, and the tests are not corrected for their number.

    Returns
    -------
    polars.DataFrame
        For each ``test``: ``observed``, ``baseline``, their difference as ``estimate`` with a 95% interval over
        clusters, ``p_value``, ``n``, ``n_games``, ``n_clusters``, ``verdict``, and what is ``measured``.
    """
    rows = _cases(corpus, seed)
    if rows.is_empty():
        raise NotAnswerable("These games have too few edges for a triangle, and no stance between known teams.")
    table = excess(rows, pl.col("observed"), pl.col("baseline"), by=["test"])
    table = table.with_columns(verdict=verdict(pl.col("p_value")), measured=pl.col("test").replace_strict(TESTS))
    return table.sort(pl.col("test").replace_strict({test: place for place, test in enumerate(TESTS)}))


@by_partition
def _cases(corpus: Corpus, seed: int) -> pl.DataFrame:
    games = pooled(corpus)
    unknown = games.players.filter(pl.col("team").is_null())["game_id"]
    dealt = games.filter(~pl.col("game_id").is_in(unknown.implode()))
    cases = [
        _stances(dealt),
        _pressure(dealt),
        _collusion(dealt),
        _contradictions(dealt),
        _factions(dealt),
        structural_balance(games).select("game_id", "baseline", observed="balance", test=pl.lit("balance")),
        polarisation(games, seed=seed).select(
            "game_id", "baseline", observed="polarisation", test=pl.lit("polarisation")
        ),
    ]
    rows = pl.concat(part.select("game_id", "test", pl.col("observed", "baseline").cast(pl.Float64)) for part in cases)
    return with_game(rows, games)


def _stances(games: Corpus) -> pl.DataFrame:
    edges = with_team(open_edges(games, talk_only=True), games, "actor")
    targets = lifetimes(games).select("game_id", "died_seq", target="player", observed=_EVIL)
    return (
        with_living(edges, games, but="actor")
        .join(targets, on=["game_id", "target"])
        .filter(STILL_ALIVE)
        .with_columns(
            test=pl.format("{}_{}s_evil", "actor_team", "relation"), baseline=pl.col("evil") / pl.col("alive")
        )
        .unique(["game_id", "seq", "target", "test"])
        .sort("game_id", "seq", "target")
    )


def _pressure(games: Corpus) -> pl.DataFrame:
    evil = ~pl.col("innocent")
    rounds = group_pressure(games, talk_only=True).group_by("game_id", "round", maintain_order=True)
    table = rounds.agg(observed=evil.filter("most_pressed").mean(), baseline=evil.mean()).drop_nulls("observed")
    return table.with_columns(test=pl.lit("pressure_finds_evil"))


def _collusion(games: Corpus) -> pl.DataFrame:
    """Chance is taken among those who take any stance, since the early dead can be in no pair."""
    edges = open_edges(games, talk_only=True)
    active = games.players.join(edges, left_on=["game_id", "player"], right_on=["game_id", "actor"], how="semi")
    evil, size = _EVIL.sum().cast(pl.Float64), pl.len().cast(pl.Float64)
    chance = active.group_by("game_id").agg(baseline=evil * (evil - 1) / (size * (size - 1)))
    closest = collusion(games).filter(pl.col("score") == pl.col("score").max().over("game_id"))
    table = closest.group_by("game_id").agg(observed=pl.col("both_evil").mean()).join(chance, on="game_id")
    return table.with_columns(test=pl.lit("collusion_finds_evil"))


def _contradictions(games: Corpus) -> pl.DataFrame:
    """Each player counts once in a round, against those who were alive and took a stance in it."""
    key = ["game_id", "round"]
    talkers = open_edges(games, talk_only=True).select(*key, player="actor").unique()
    caught = contradicting_moves(games).select(*key, "player", caught=True).unique()
    players = with_team(talkers.join(caught, on=[*key, "player"], how="left"), games, "player")
    evil = pl.col("player_team") == "evil"
    table = players.with_columns(observed=evil, baseline=evil.mean().over(key)).filter("caught")
    return table.with_columns(test=pl.lit("contradictions_find_evil")).sort(*key, "player")


def _factions(games: Corpus) -> pl.DataFrame:
    members = with_team(factions(games), games, "player")

    def pairs(name: str, *alike: str) -> pl.DataFrame:
        size = pl.col("len").cast(pl.Float64)
        groups = members.group_by("game_id", *alike).len()
        return groups.group_by("game_id").agg((size * (size - 1) / 2).sum().alias(name))

    counts = pairs("all")
    for name, alike in {"together": ["faction"], "allied": ["player_team"], "both": ["faction", "player_team"]}.items():
        counts = counts.join(pairs(name, *alike), on="game_id")
    together, allied = (pl.col(name) / pl.col("all") for name in ("together", "allied"))
    table = counts.with_columns(
        observed=(pl.col("all") - pl.col("together") - pl.col("allied") + 2 * pl.col("both")) / pl.col("all"),
        baseline=together * allied + (1 - together) * (1 - allied),
    )
    return table.with_columns(test=pl.lit("factions_match_teams"))
