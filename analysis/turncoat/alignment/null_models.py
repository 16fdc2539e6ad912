"""Does the graph know anything? It is set against shuffled roles and shuffled signs."""

import polars as pl

from turncoat.alignment.consistency import contradicting_moves
from turncoat.alignment.readings import collusion, group_pressure
from turncoat.alignment.structure import factions, polarisation, structural_balance
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features.answers import with_few_answers
from turncoat.features.declaration import study
from turncoat.features.living import STILL_ALIVE, lifetimes, with_living, with_team
from turncoat.features.open_play import open_edges, pooled
from turncoat.inference.measures import Excess, Measure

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


def _table(tests: Measure) -> pl.DataFrame:
    measured = pl.col("test").replace_strict(TESTS)
    table = tests.results(in_family=False, measures=pl.format("{}: the excess over chance", measured))
    places = {test: place for place, test in enumerate(TESTS)}
    return table.with_columns(measured=measured).sort(pl.col("test").replace_strict(places))


def _among_few(corpus: Corpus) -> pl.DataFrame:
    return null_model_tests(with_few_answers(corpus))


@study(
    question="Do talk and votes tell more about the teams, and have more structure, than chance?",
    title="graphs against chance",
    trial=_among_few,
    table=_table,
)
def null_model_tests(corpus: Corpus, *, seed: int = 0) -> Excess:
    """Whether open talk and the graph tell more about the teams, and have more structure, than chance.

    Each estimate is the mean, over cases, of what was observed less what chance would give.
    For a stance, chance is the exact expectation with the roles shuffled within its game, among the other
    players alive at that moment. The dead are left out because night kills fall on good players, which would
    otherwise pass for insight. Balance and polarisation are set against shuffled signs. Forks, excluded games
    and unread games are left out, and the tests are not corrected for their number.

    Returns
    -------
    polars.DataFrame
        For each ``test``: ``observed``, ``baseline``, their difference as ``estimate`` with a 95% interval over
        clusters, the other result columns, and what is ``measured``. A real difference is an ``association``.

    See Also
    --------
    group_pressure, collusion, contradictions, factions, structural_balance, polarisation : what is tested.
    compare : only stances and contradictions have a player. The other cases are whole rounds or games.

    References
    ----------
    .. [1] Leskovec, Huttenlocher and Kleinberg (2010). Signed networks in social media. CHI. It shuffles signs so.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.alignment.null_model_tests(tc.simulate_games(20))
    >>> table.select("test", pl.col("observed", "baseline").round(2), "verdict").row(0)
    ('evil_defends_evil', 0.69, 0.13, 'association')
    """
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
    kept = ("game_id", "test", pl.col("^(player|ref|round|target)$"), pl.col("observed", "baseline").cast(pl.Float64))
    rows = pl.concat((part.select(kept) for part in cases), how="diagonal")
    if rows.is_empty():
        raise NotAnswerable("These games have too few edges for a triangle, and no stance between known teams.")
    return Excess(rows.rename({"observed": "value"}), "value", baseline="baseline", by="test")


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
        .rename({"actor": "player"})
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
    caught = contradicting_moves(games).group_by(*key, "player").agg(pl.first("ref"), caught=True)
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
