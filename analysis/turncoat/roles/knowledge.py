"""Clues from what the game itself shows: teams, roles, and the private results of powers."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from turncoat.corpus.setting import games_played, role_is
from turncoat.games import Game
from turncoat.roles.clues import clue
from turncoat.roles.decks import PLAIN_ROLE
from turncoat.roles.heard import Heard

# Some players, how many of them at least are evil, and whether that is affirmed (1) or denied (-1).
Statement = tuple[list[str], int, int]


def shown_teams(heard: Heard) -> pl.DataFrame:
    rows = heard.placed(heard.events.filter(pl.col("value").is_in(["good", "evil"]), kind="team_shown"), b="target")
    return rows.drop_nulls("b").unique(["game_id", "b"], keep="first", maintain_order=True)


def knowledge(heard: Heard) -> Iterator[pl.DataFrame]:
    yield clue(shown_teams(heard), "team shown", subject="b", value=_sign(pl.col("value") == "evil"))
    roles = heard.placed(heard.events.filter(kind="role_shown"), b="target").rename({"value": "role"})
    yield clue(roles.drop_nulls("role"), "Merlin shown", subject="b", value=_sign(PLAIN_ROLE == "merlin"))

    told = heard.events.filter(kind="information")
    members = pl.col("detail").str.json_path_match("$.players").str.json_decode(pl.List(pl.String))
    pairs = heard.grouped(told.filter(value="merlin_or_morgana").with_columns(members=members))
    size = pl.col("members").list.len()
    yield clue(pairs.filter(size > 1), "team shown", group="party")
    yield clue(pairs, "team shown", group="party", least=size, value=-1)
    yield clue(heard.members(pairs), "Merlin shown", subject="member")
    results = told.filter(role_is(heard.corpus, pl.col("value"), lambda role: role.result is not None)).drop_nulls(
        "detail"
    )
    if results.height:
        yield clue(_stated(heard, results), "result holds", group="party", least="least", value="sign")


def _sign(holds: pl.Expr) -> pl.Expr:
    return 2 * holds.cast(pl.Int64) - 1


def _stated(heard: Heard, results: pl.DataFrame) -> pl.DataFrame:
    seated = dict(heard.places.sort("place").group_by("game_id").agg("player").iter_rows())
    deaths = heard.events.filter(kind="death")
    died = {(game, player): seq for game, player, seq in deaths.select("game_id", "target", "seq").iter_rows()}
    played = {game_id: game for game, ids in games_played(heard.corpus) for game_id in ids}
    rows = []
    for number, told in enumerate(results.iter_rows(named=True)):
        game, players = told["game_id"], seated[told["game_id"]]
        living = [player for player in players if died.get((game, player), told["seq"]) >= told["seq"]]
        for group, least, sign in _statements(played[game], told, living):
            rows.append((number, sum(1 << players.index(p) for p in set(group) if p in players), least, sign))
    stated = pl.DataFrame(rows, dict.fromkeys(("number", "party", "least", "sign"), pl.Int64), orient="row")
    return results.with_columns(number=pl.int_range(pl.len())).join(stated, on="number")


def _statements(game: Game, told: Mapping[str, Any], living: list[str]) -> list[Statement]:
    result, detail = game.known_roles[told["value"]].result, json.loads(told["detail"])
    if result == "evil neighbours" and told["actor"] in living and isinstance(count := detail.get("evil_count"), int):
        at = living.index(told["actor"])
        neighbours = [living[at - 1], living[(at + 1) % len(living)]]
        return [(neighbours, count, 1), (neighbours, count + 1, -1)]
    if result == "one is evil" and detail.get("players"):
        return [(detail["players"], 1, 1)]
    if result == "one is good" and detail.get("players"):
        return [(detail["players"], len(detail["players"]), -1)]
    if result == "whether one is evil" and detail.get("result") == "yes":
        return [(detail.get("choices") or [], 1, 1)]
    if team := game.team_of(detail.get("learned_character") or ""):
        return [([detail.get("executed_player") or told["target"]], 1, 1 if team == "evil" else -1)]
    return []
