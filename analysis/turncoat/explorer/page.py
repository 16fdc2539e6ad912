"""The explorer as one HTML file, which needs no server and no network."""

import json
from collections.abc import Sequence
from html import escape

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.errors import unknown
from turncoat.explorer import assets
from turncoat.explorer.catalogue import Catalogue
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.findings import Findings
from turncoat.explorer.packing import packed
from turncoat.explorer.sheet import sheets
from turncoat.explorer.viewpoint import Json, Viewpoint
from turncoat.ownership import SEAL, sealed
from turncoat.terminal import progress_bar

MOST_GAMES, MOST_VIEWS = 200, 20
SECRETS = "It holds every secret: roles, private messages, private reasoning and beliefs."


def page(corpus: Corpus, game_ids: Sequence[str], viewpoint: Viewpoint, corrections: Corrections, start: Json) -> str:
    """An all-seeing file has the other views too. Any other holds only the sheets of its one viewpoint."""
    findings = Findings(corpus, game_ids, corrections)
    rosters = dict(findings.corpus.players.group_by("game_id").agg("player").iter_rows())
    wanted, as_public = {}, {}
    for game_id in findings.corpus.games["game_id"]:
        players, wanted[game_id] = rosters.get(game_id, []), [viewpoint]
        if viewpoint.sees_all:
            own, as_public[game_id] = _players_shown(findings, game_id, players)
            wanted[game_id] += [Viewpoint(public=True), *map(Viewpoint, own)]
        elif viewpoint.viewer is not None and viewpoint.viewer not in players:
            raise unknown(f"player of game {game_id}", viewpoint.viewer, players)
    with progress_bar() as bar:
        made = bar.track(sheets(findings, wanted), len(wanted), description="Exporting games")
        held_games = [
            {"game": game_id, "as_public": as_public.get(game_id, []), **packed(own)}
            for own, game_id in zip(made, wanted, strict=True)
        ]
    games = Catalogue(findings.corpus).rows(secrets=viewpoint.sees_all)
    data = {
        "start": start | {"view": viewpoint.key},
        "games": games.to_dicts(),
        "choices": Catalogue.choices(games),
        "strays": findings.strays,
        "sheets": held_games,
    }
    # Without a "<", no text of a log can close the element that holds it.
    held = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    title = game_ids[0] if len(game_ids) == 1 else f"{len(game_ids)} games"
    return sealed(f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="{SEAL}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>turncoat: {escape(title)}</title>
<style>body {{ margin: 0; }}
{assets.style()}</style>
</head>
<body>
<noscript>This page needs JavaScript. It loads nothing from the network.</noscript>
<script type="application/json" id="turncoat-data">{held}</script>
<script type="module">{assets.script("file")}</script>
</body>
</html>
""")


def _players_shown(findings: Findings, game_id: str, players: list[str]) -> tuple[list[str], list[str]]:
    """Those who get a sheet, and those whom the public's serves. Each sheet takes as long to make as the log is."""
    if len(players) <= MOST_VIEWS:
        return players, []
    private = pl.concat(
        rows.select("game_id", "seq", "player") for rows in (findings.family.reasoning, findings.family.beliefs)
    )
    apart = set(findings.with_earlier(private).filter(game_id=game_id)["player"])
    audiences = findings.whole.audiences.filter(game_id=game_id)
    heard = audiences.filter(~pl.col("public") | (pl.col("listeners").list.len() < len(players)))
    for public, listeners in heard.select("public", "listeners").unique().iter_rows():
        apart.update(set(players).difference(listeners) if public else listeners)
    own = [player for player in players if player in apart]
    return own if len(own) <= MOST_VIEWS else [], sorted({*players} - apart)
