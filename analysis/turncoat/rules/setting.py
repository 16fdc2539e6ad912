"""Which variant of its game each game is, judged by what the tables hold and never by the name of its corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.pooling import public_rows
from turncoat.games import plain_role

CHARACTER_TYPES = {
    "townsfolk": (
        *("washerwoman", "librarian", "investigator", "chef", "empath", "fortuneteller", "undertaker", "monk"),
        *("ravenkeeper", "virgin", "slayer", "mayor", "soldier"),
    ),
    "outsider": ("butler", "drunk", "recluse", "saint"),
    "minion": ("poisoner", "spy", "scarletwoman", "baron"),
    "demon": ("imp",),
}
TYPE_OF = {character: kind for kind, characters in CHARACTER_TYPES.items() for character in characters}
INVESTIGATORS = ("detective", "sheriff", "seer", "cop")
SMALLEST_TABLE = 5
_PARTY_SIZES = {5: (2, 3, 2, 3, 3), 6: (2, 3, 4, 3, 4), 7: (2, 3, 3, 4, 4)}
_LARGE_PARTIES = (3, 4, 4, 5, 5)
_EVIL_IN_AVALON = {5: 2, 6: 2, 7: 3, 8: 3, 9: 3}


class Setting(NamedTuple):
    """What every player knows before play. ``roles`` counts the deal, and is empty where that is secret or unknown."""

    game_type: str | None
    traits: frozenset[str]
    counts: dict[str, int]
    roles: dict[str, int]
    party_sizes: tuple[int, ...]
    date: str | None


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
    for game_id, game_type, flags in corpus.games.select("game_id", "game_type", "flags").iter_rows():
        roles, teams, models = seats.get(game_id, ([], [], []))
        own = traits[game_id] | set(flags or ()) | ({"all_models"} if models and all(models) else set())
        date = re.match(r"\d{4}-\d\d-\d\d", dates.get(game_id) or "")
        found[game_id] = _setting(game_type, own, roles, teams, played[game_id], date[0] if date else None)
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
    day = corpus.utterances.filter(phase="day").group_by("game_id").agg(day=pl.col("seq").min())
    nights = corpus.events.filter(phase="night").group_by("game_id").agg(night=pl.col("seq").min())
    starts = day.join(nights, on="game_id")
    yield "night_first", starts.filter(pl.col("night") < pl.col("day"))
    yield "day_first", starts.filter(pl.col("night") > pl.col("day"))
    tallies = corpus.votes.drop_nulls("target").group_by("game_id", "ballot", "target").len()
    ties = tallies.group_by("game_id", "ballot").agg(tied=(pl.col("len") == pl.col("len").max()).sum() > 1)
    spared = corpus.ballots.filter(pl.col("outcome").is_null(), pl.col("flag").is_null(), kind="plurality")
    spared = spared.join(deaths.filter(value="vote"), on="game_id", how="semi")
    yield "ties_spare", spared.join(ties.filter("tied"), on=["game_id", "ballot"], how="semi")


def _setting(
    game_type: str | None,
    traits: set[str],
    roles: list[str | None],
    teams: list[str | None],
    played: dict[int, int],
    date: str | None,
) -> Setting:
    n, deal = len(roles), Counter(plain_role(role) for role in roles if role)
    # One player's view of a game holds no more of the deal than its sides.
    known = bool(roles) and all(roles) and all(teams) and "one_view" not in traits
    if "some_votes" in traits and "open_votes" not in traits:
        traits.add("secret_votes")
    if {"hosted", "some_deaths"} <= traits and "roles_revealed" not in traits:
        traits.add("roles_hidden")
    counts = {"players": n}
    if game_type == "clocktower":
        counts |= _character_counts(n, deal if known else Counter())
        return Setting(game_type, frozenset(traits), counts, {}, (), date)
    if known:
        traits |= {"deal_known", *(f"role:{role}" for role in deal)}
        traits |= {"has_investigator"} if deal.keys() & INVESTIGATORS else set()
        counts["evil"] = teams.count("evil")
    if game_type == "avalon":
        counts.setdefault("evil", _EVIL_IN_AVALON.get(max(n, SMALLEST_TABLE), 4))
        usual = _PARTY_SIZES.get(max(n, SMALLEST_TABLE), _LARGE_PARTIES)
        sizes = tuple(played.get(quest) or size for quest, size in enumerate(usual, 1))
        return Setting(game_type, frozenset(traits), _with_good(counts), dict(deal) if known else {}, sizes, date)
    return Setting(game_type, frozenset(traits), _with_good(counts), dict(deal) if known else {}, (), date)


def _with_good(counts: dict[str, int]) -> dict[str, int]:
    return counts | ({"good": counts["players"] - counts["evil"]} if "evil" in counts else {})


def _character_counts(n: int, deal: Counter[str]) -> dict[str, int]:
    """Before the Baron's change: from the deal, or else by the board game's table."""
    if deal and deal.keys() <= TYPE_OF.keys():
        types = Counter(TYPE_OF[character] for character in deal.elements())
        outsiders, minions = max(types["outsider"] - 2 * deal["baron"], 0), types["minion"]
    else:
        outsiders, minions = (max(n - 5, 0), 1) if n < 7 else ((n - 7) % 3, (n - 4) // 3)
    townsfolk = max(n - outsiders - minions - 1, 0)
    return _with_good({"players": n, "evil": minions + 1}) | {
        "townsfolk": townsfolk,
        "outsiders": outsiders,
        "minions": minions,
    }
