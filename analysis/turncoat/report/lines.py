"""The way from the paper's refs to the lines of the logs. These pages quote the corpora, so git ignores them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.datasets.catalog import TITLES
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.page import page
from turncoat.explorer.viewpoint import Viewpoint
from turncoat.files import scratch_folder
from turncoat.outputs import Outputs
from turncoat.report.pages import LINES, rendered
from turncoat.report.runner import Outcome

# All games would add minutes to a run. These are for each corpus behind a figure.
_GAMES_IF_MAIN, _GAMES_OTHERWISE = 4, 1
_GAMES_IN_A_FILE, _COLUMNS_SHOWN = 20, 7
_TOO_LONG = r"(?s)^(.{160}).+"


def lines_folder(out: Path) -> Outputs:
    return Outputs(out / LINES, "lines")


def write_lines(out: Path, outcomes: Sequence[Outcome], corpora: Mapping[str, Corpus], *, every_game: bool) -> None:
    """A page for each outcome that has refs, and the explorer for the games that these pages list."""
    homes = pl.concat(corpus.games.select("game_id", home=pl.lit(name)) for name, corpus in corpora.items())
    listed = [(outcome, *_refs(out, outcome, homes, every_game)) for outcome in outcomes if outcome.get("has_refs")]
    wanted = pl.concat([homes.clear(), *(rows.select(homes.columns) for _, rows, _ in listed)]).unique()
    files, places = dict[str, str](), dict[str, str]()
    for (name,), own in wanted.sort("home", "game_id").group_by("home", maintain_order=True):
        for games in own.iter_slices(_GAMES_IN_A_FILE):
            # Named for its games, so that a rebuild of one figure breaks no other's links.
            file = f"games/{name}-{games['game_id'].hash().sum() % 16**8:08x}.html"
            files[file] = _explorer(corpora[name], games["game_id"].to_list())
            places |= dict.fromkeys(games["game_id"], quote(file))
    for outcome, rows, total in listed:
        games_shown = [*_games(rows, corpora, places)]
        about = {"name": outcome["name"], "file": outcome["has_refs"], "total": total, "games": games_shown}
        files[f"{outcome['name']}.html"] = rendered("lines", title=f"The lines behind: {outcome['title']}", **about)
    lines_folder(out).write(files | {".gitignore": "*\n"})


def _refs(out: Path, outcome: Outcome, homes: pl.DataFrame, every_game: bool) -> tuple[pl.DataFrame, int]:
    """The rows to list, and how many games there are."""
    rows = pl.read_csv(out / outcome["has_refs"], infer_schema=False)
    # An id that starts like a formula was guarded for spreadsheets.
    rows = rows.with_columns(pl.col("game_id").str.strip_prefix("'")).join(homes, on="game_id", maintain_order="left")
    games = rows.select("game_id", "home").unique(maintain_order=True)
    most = games.height if every_game else _GAMES_IF_MAIN if outcome.get("main") else _GAMES_OTHERWISE
    chosen = games.filter(pl.int_range(pl.len()).over("home") < most)
    return rows.join(chosen, on="game_id", how="semi", maintain_order="left"), games.height


def _explorer(corpus: Corpus, game_ids: list[str]) -> str:
    parents = corpus.games.join(corpus.select(game_ids).games, left_on="game_id", right_on="parent_id", how="semi")
    games = corpus.select([*dict.fromkeys([*game_ids, *parents["game_id"]])])
    games = games.with_claims(labels, partial=True) if (labels := labelled_claims(games)).height else games
    with scratch_folder() as empty:
        start = {"game": None, "at": None}
        return page(games, games.games["game_id"].to_list(), Viewpoint(), Corrections(empty / "none"), start)


def _games(rows: pl.DataFrame, corpora: Mapping[str, Corpus], places: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    for (home,), part in rows.group_by("home", maintain_order=True):
        said = corpora[home].select(part["game_id"].unique()).utterances.unique(["game_id", "ref"], keep="first")
        said = said.select("game_id", "ref", said=pl.col("text").str.replace(_TOO_LONG, "$1…"))
        quoted = part.join(said, on=["game_id", "ref"], how="left", maintain_order="left")
        for (game_id,), own in quoted.group_by("game_id", maintain_order=True):
            facts = own.drop("game_id", "ref", "home", "said", "cluster", "corpus", "seq", strict=False)
            header = [*[column.name for column in facts if column.count()][:_COLUMNS_SHOWN], "said"]
            link = f"{places[game_id]}#{urlencode({'game': game_id}, quote_via=quote)}"
            listed = [
                (ref or "whole game", link + f"&ref={quote(ref or '', safe='')}" * bool(ref), [c or "" for c in cells])
                for ref, *cells in own.select("ref", *header).rows()
            ]
            headings = [name.replace("_", " ").capitalize() for name in header]
            yield {"id": game_id, "corpus": TITLES.get(home, home), "link": link, "header": headings, "rows": listed}
