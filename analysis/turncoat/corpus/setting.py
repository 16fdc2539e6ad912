"""Which game and variant each game is, judged by what the tables hold and never by the name of its corpus."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator

import polars as pl

from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.pooling import public_rows
from turncoat.games import ANY, SHIPPED, Game, Role, game_of
from turncoat.games.rules import Rulebook
from turncoat.games.setting import Setting, setting_of


def games_played(corpus: Corpus) -> Iterator[tuple[Game, pl.Series]]:
    """Each :class:`Game` of a corpus, with the ids of the games that were played by it."""
    keys = ["game_type", "game_definition"]
    for key, rows in corpus.games.select("game_id", *keys).partition_by(keys, as_dict=True).items():
        yield game_of(*key), rows["game_id"]


def played_as(corpus: Corpus, game: Game) -> Corpus:
    """The corpus with this game for all its games, and the teams that follow from it. Who heard what stays as read."""
    if others := sorted({*corpus.games["game_type"]} & SHIPPED.keys() - {game.game_type}):
        warnings.warn(
            f"Games of {' and '.join(others)} are now read as {game.game_type}, without their own rules and checks. "
            f'For a variant, write game_type = "{others[0]}" in its file. Otherwise load them apart, and join.',
            stacklevel=4,
        )
    phases = corpus.utterances["phase"].drop_nulls().unique().sort()
    for phase in phases.filter(phases != "night"):
        if (name := game.phase_name(phase)) and not game.phases[name].is_public:
            message = f"The phase {phase!r} was read as public, and stays so. Load the flat log itself with game=."
            warnings.warn(message, stacklevel=4)
    teams = {role: game.team_of(role) for role in corpus.players["role"].drop_nulls().unique()}
    team = pl.coalesce("team", pl.col("role").replace_strict(teams, default=None, return_dtype=pl.String))
    facts = {"game_type": pl.lit(game.game_type), "game_definition": pl.lit(game.definition, pl.String)}
    changed = {"games": corpus.games.with_columns(**facts), "players": corpus.players.with_columns(team=team)}
    return Corpus(corpus._tables | changed)


def role_is(corpus: Corpus, role: pl.Expr, test: Callable[[Role], bool]) -> pl.Expr:
    """Whether a role, by its plain name, is one that passes the test in the game of its row's ``game_id``."""
    return pl.any_horizontal(
        pl.lit(False),
        *(
            role.is_in([name for name, known in game.known_roles.items() if test(known)])
            & pl.col("game_id").is_in(ids.implode())
            for game, ids in games_played(corpus)
        ),
    )


def rulebook(corpus: Corpus, game_id: str) -> Rulebook:
    """The numbered rules of one game, in the variant that its tables show.

    A rule keeps its number in every variant, and one that the tables cannot settle is left out. Some variants
    show only in play, such as what a tie does, so the book can depend on the whole game.
    For an unknown ``game_type`` it is empty, with a warning: see :class:`Game`.

    Examples
    --------
    >>> import turncoat as tc
    >>> rulebook(tc.simulate_games(1, seed=1), "sim-1-00000").rules[0].text[:30]
    'Of the 7 players, 2 are Mafia,'
    """
    setting = settings(corpus.select([game_id]))[game_id]
    if setting.game is ANY:
        warnings.warn(f"{game_id!r} is of no known game, so it has no rules. Load it with game=.", stacklevel=2)
    return setting.rulebook()


def rulebooks(corpus: Corpus) -> dict[str, Rulebook]:
    """Every game's rulebook, in one pass over the tables."""
    return {game_id: setting.rulebook() for game_id, setting in settings(corpus).items()}


def settings(corpus: Corpus) -> dict[str, Setting]:
    whole = with_past(corpus)
    traits: defaultdict[str, set[str]] = defaultdict(set)
    for trait, rows in _evidence(whole):
        for game_id in rows["game_id"].unique():
            traits[game_id].add(trait)
    seats = {row[0]: row[1:] for row in corpus.players.group_by("game_id").agg("role", "team", "model").iter_rows()}
    dates = dict(whole.utterances.group_by("game_id").agg(pl.col("time").min()).iter_rows())
    sizes = whole.proposals.filter(pl.col("flag").is_null(), kind="party")
    parties = sizes.group_by("game_id", "round").agg(pl.col("members").list.len().mode().max()).sort("round")
    played: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for game_id, quest, size in parties.iter_rows():
        played[game_id][quest] = size
    found = {}
    for game_id, flags, *kind in corpus.games.select("game_id", "flags", "game_type", "game_definition").iter_rows():
        roles, teams, models = seats.get(game_id, ([], [], []))
        own = traits[game_id] | set(flags or ()) | ({"all_models"} if models and all(models) else set())
        if "some_votes" in own and "open_votes" not in own:
            own.add("secret_votes")
        if {"hosted", "some_deaths"} <= own and "roles_revealed" not in own:
            own.add("roles_hidden")
        date = re.match(r"\d{4}-\d\d-\d\d", dates.get(game_id) or "")
        dealt = [*zip(roles, teams, strict=True)]
        found[game_id] = setting_of(game_of(*kind), dealt, own, played[game_id], date[0] if date else None)
    return found


def _evidence(corpus: Corpus) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each trait, with the rows that show it."""
    public = public_rows(corpus).select("game_id", "seq")
    told = corpus.events.join(public, on=["game_id", "seq"], how="semi")
    yield "open_votes", corpus.votes.join(public, on=["game_id", "seq"], how="semi")
    yield "some_votes", corpus.votes
    counted = pl.col("detail").str.contains('"fails"', literal=True).fill_null(False)
    yield "fails_counted", told.filter(counted, kind="quest")
    yield "fails_hidden", told.filter(~counted, kind="quest")
    yield "saves_named", told.filter(kind="saved")
    deaths = told.filter(kind="death")
    shown = told.filter(pl.col("kind").is_in(["role_shown", "team_shown"]))
    yield "roles_revealed", deaths.join(shown, on=["game_id", "target"], how="semi")
    yield "some_deaths", deaths
    # A log that records the deal records the host's other acts too. A column of roles is no such record.
    declared = pl.col("detail").str.contains('"declared"', literal=True).fill_null(False)
    yield "hosted", corpus.events.filter(~declared, kind="role_shown")
    yield "day_zero", corpus.events.filter(kind="night_action", round=0)
    day = corpus.utterances.filter(phase="day").group_by("game_id").agg(day=pl.col("seq").min())
    nights = corpus.events.filter(phase="night").group_by("game_id").agg(night=pl.col("seq").min())
    starts = day.join(nights, on="game_id")
    yield "night_first", starts.filter(pl.col("night") < pl.col("day"))
    yield "day_first", starts.filter(pl.col("night") > pl.col("day"))
    by_round = corpus.utterances.filter(phase="day").group_by("game_id", "round").agg(day=pl.col("seq").min())
    killed = deaths.filter(value="night").join(by_round, on=["game_id", "round"])
    yield "night_ends_round", killed.filter(pl.col("seq") > pl.col("day"))
    tallies = corpus.votes.drop_nulls("target").group_by("game_id", "ballot", "target").len()
    ties = tallies.group_by("game_id", "ballot").agg(tied=(pl.col("len") == pl.col("len").max()).sum() > 1)
    spared = corpus.ballots.filter(pl.col("outcome").is_null(), pl.col("flag").is_null(), kind="plurality")
    spared = spared.join(deaths.filter(value="vote"), on="game_id", how="semi")
    yield "ties_spare", spared.join(ties.filter("tied"), on=["game_id", "ballot"], how="semi")
    yield "ties_broken", corpus.ballots.drop_nulls("outcome").join(ties.filter("tied"), ["game_id", "ballot"], "semi")
