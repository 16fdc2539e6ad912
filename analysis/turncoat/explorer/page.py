"""The explorer as one HTML file, which needs no server and no network."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from turncoat.corpus.bundle import Corpus
from turncoat.explorer import assets
from turncoat.explorer.catalogue import Catalogue
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.sheet import Game
from turncoat.explorer.viewpoint import Json, Viewpoint
from turncoat.ownership import SEAL, sealed
from turncoat.terminal import progress_bar

MOST_GAMES, MOST_VIEWS = 200, 20
SECRETS = "It holds every secret: roles, private messages and private reasoning."
_SHARED_FROM = 40  # characters


def page(corpus: Corpus, game_ids: Sequence[str], viewpoint: Viewpoint, corrections: Corrections, start: Json) -> str:
    """An all-seeing file has the other views too. Any other holds only the sheets of its one viewpoint."""
    chosen, texts = corpus.select(game_ids), dict[str, int]()
    sheets = []
    with progress_bar() as bar:
        for game_id in bar.track(chosen.games["game_id"], description="Exporting games"):
            game = Game(corpus, game_id, corrections)
            viewpoints = [viewpoint]
            if viewpoint.sees_all:
                own, as_public = _players_shown(game)
                viewpoints += [Viewpoint(public=True), *map(Viewpoint, own)]
                sheets += [{"game": game_id, "view": Viewpoint(player).key, "as": "public"} for player in as_public]
            sheets += [{"game": game_id, "view": v.key, "sheet": _packed(game.sheet(v), texts)} for v in viewpoints]
    games = Catalogue(chosen).rows(secrets=viewpoint.sees_all)
    data = {
        "start": start | {"view": viewpoint.key},
        "games": games.to_dicts(),
        "choices": Catalogue.choices(games),
        "sheets": sheets,
        "texts": list(texts),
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


def _players_shown(game: Game) -> tuple[list[str], list[str]]:
    """Those who get a sheet, and those whom the public's serves. Each sheet is as long as the log."""
    players = game.corpus.players["player"].to_list()
    if len(players) <= MOST_VIEWS:
        return players, []
    apart = game.with_own_view()
    return apart if len(apart) <= MOST_VIEWS else [], sorted({*players} - {*apart})


def _packed(value: Any, texts: dict[str, int]) -> Any:
    """A long text is stored once, however many views have it."""
    if isinstance(value, str) and len(value) >= _SHARED_FROM:
        return {"$": texts.setdefault(value, len(texts))}
    if isinstance(value, dict):
        return {name: _packed(inner, texts) for name, inner in value.items()}
    return [_packed(inner, texts) for inner in value] if isinstance(value, list) else value
