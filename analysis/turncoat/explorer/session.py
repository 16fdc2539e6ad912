"""``explore``: read games turn by turn, correct what was misread, and send them to a colleague."""

import os
import warnings
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.errors import InputError, unknown
from turncoat.explorer.corrections import FILE, Corrections
from turncoat.explorer.desk import Desk
from turncoat.explorer.page import MOST_GAMES, SECRETS, page
from turncoat.explorer.still import still
from turncoat.explorer.target import checked_target, write_page
from turncoat.explorer.viewpoint import Json, Viewpoint

_NEEDS_LAB = (
    'To explore it here, run pip install ".[lab]" in a clone of turncoat, and restart Jupyter. export() works without.'
)


def explore(
    corpus: Corpus,
    game_id: str | None = None,
    *,
    ref: str | int | None = None,
    viewer: str | None = None,
    public: bool = False,
    corrections: str | os.PathLike[str] = FILE,
    labels: bool = False,
) -> "Explorer":
    """Search games and step through them in Jupyter, with their graphs, votes, cascades and false claims.

    Nothing is worked out for a game until it is opened. ``docs/explorer.md`` shows the way round.

    Parameters
    ----------
    game_id, ref : str, optional
        The game to open, and the place in its log. By default the list of games.
    viewer : str, optional
        Open the game as this player knew it.
    public : bool
        Open it as every living player knew it. By default the view is all-seeing.
    corrections : path
        Where corrections to stances and claims are kept. The file is made at the first one.
    labels : bool
        Show the false claims of :func:`labelled_claims` in the games that have them, which is far more than the
        offline detector finds. Each game names the source that it shows.

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.explore(tc.simulate_games(3), "sim-0-00001")
    <Explorer of 3 games, at sim-0-00001. Show it in JupyterLab, or call export("games.html")>
    """
    if not isinstance(corpus, Corpus):
        raise InputError(f"explore takes a corpus, not a {type(corpus).__name__}. Write tc.explore(tc.load(...)).")
    viewpoint = Viewpoint(viewer, public)
    start: Json = {"game": None, "at": None, "view": viewpoint.key, "labels": labels}
    if game_id is None and len(corpus) == 1:
        game_id = corpus.games["game_id"].item()
    if game_id is not None:
        game = corpus.select([str(game_id)])
        if viewer is not None and viewer not in game.players["player"].to_list():
            raise unknown(f"player of game {game_id}", viewer, game.players["player"])
        start |= {"game": str(game_id)} | ({} if ref is None else {"ref": str(ref), "at": _moment(game, str(ref))})
    elif ref is not None or viewer is not None:
        raise InputError("A ref or a viewer belongs to one game. Give its game_id too.")
    if labels:
        if (claims := labelled_claims(corpus)).is_empty():
            raise InputError("None of these games has shipped labels. Leave that option out, or see judge_claims.")
        corpus = corpus.with_claims(claims, partial=True)
    saved = Corrections(corrections)
    saved.read()
    return Explorer(corpus, saved, start)


def _moment(game: Corpus, ref: str) -> int:
    tables = [getattr(game, name) for name in (*schema.OBSERVABLE, "reasoning", "beliefs")]
    rows = pl.concat(table.select("seq", "ref") for table in tables)
    # A fork's past has the refs of another log, so its own come first.
    if ref not in rows["ref"]:
        rows = pl.concat([rows, *(game.inherited(name).select("seq", "ref") for name in schema.OBSERVABLE)])
    if (found := rows.filter(ref=ref)).is_empty():
        raise unknown(
            f"place in game {game.games['game_id'].item()}: ref", ref, rows["ref"].drop_nulls().unique().sort()
        )
    return int(found.select(pl.col("seq").max()).item() or 0)


class Explorer:
    """What :func:`explore` returns. A notebook shows it as the last value of a cell."""

    def __init__(self, corpus: Corpus, corrections: Corrections, start: Json) -> None:
        self._corpus, self._corrections, self._start = corpus, corrections, start

    @property
    def corpus(self) -> Corpus:
        """The corpus with every correction made so far, for any study. See :func:`with_corrections`."""
        return self._corrections.applied_to(self._corpus)

    def export(
        self,
        path: str | os.PathLike[str],
        games: str | Iterable[str] | None = None,
        *,
        viewer: str | None = None,
        public: bool | None = None,
    ) -> Path:
        """Write the explorer as one HTML file that works offline, with the corrections made so far.

        Parameters
        ----------
        games : str or list of str, optional
            At most 200. By default the game that ``explore`` was given, or else all. An all-seeing file also
            gets the parents of its forks.
        viewer, public : optional
            Put only what this player, or the public, could know into the file. By default as given to ``explore``.
            The all-seeing file (``public=False``) holds every secret, and warns of that.
        """
        asked = viewer is not None or public is not None
        viewpoint = Viewpoint(viewer, bool(public)) if asked else Viewpoint.of(self._start["view"])
        games = self._start["game"] if games is None else games
        chosen = self._corpus if games is None else self._corpus.select(games)
        if not 0 < len(chosen) <= MOST_GAMES:
            raise InputError(f"A file takes 1 to {MOST_GAMES} games, not {len(chosen):,}. Name those that you want.")
        target = checked_target(path)
        ids = chosen.games["game_id"].to_list()
        start = self._start if self._start["game"] in ids else {"game": ids[0] if len(ids) == 1 else None, "at": None}
        if viewpoint.sees_all:
            parents = self._corpus.games.join(chosen.games, left_on="game_id", right_on="parent_id", how="semi")
            ids = list(dict.fromkeys([*ids, *parents["game_id"]]))
        write_page(target, page(self._corpus, ids, viewpoint, self._corrections, start))
        if viewpoint.sees_all:
            warnings.warn(f"{target.name}: {SECRETS} With public=True or a viewer, they are left out.", stacklevel=2)
        return target

    def __repr__(self) -> str:
        at = f", at {self._start['game']}" if self._start["game"] else ""
        return f'<Explorer of {len(self._corpus):,} games{at}. Show it in JupyterLab, or call export("games.html")>'

    def _ipython_display_(self) -> None:
        from IPython.display import display

        show: Any = display
        advice = _NEEDS_LAB
        if find_spec("anywidget"):
            from turncoat.explorer.widget import Widget

            show(Widget(Desk(self._corpus, self._corrections), self._start))
            advice = "Run this cell to explore."
        # An output of its own, since JupyterLab shows only an error for a widget whose kernel has gone.
        show({"text/html": still(self._corpus, self._start, advice), "text/plain": repr(self)}, raw=True)
