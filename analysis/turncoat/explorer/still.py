"""What stands in for the explorer where it cannot run, as in a notebook that is opened again."""

from html import escape

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.display import html_table
from turncoat.explorer.viewpoint import Json

_LINES, _GAMES = 12, 10
# Where a widget's kernel has gone, JupyterLab puts the bare words "model not found". The advice here says it better.
_WITHOUT_THE_ERROR = (
    "<style>.jp-OutputArea-child:has(> .jupyter-widgets):not(:has(> .jupyter-widgets *)):has(+ * .tc-still) "
    "{ display: none; }</style>"
)


def still(corpus: Corpus, start: Json, advice: str) -> str:
    """A few lines up to where the explorer opens, or else the first games.

    They are saved in the notebook whatever view is chosen later, so they hold only what was public.
    """
    if start["game"] is None:
        title = f"{len(corpus):,} games"
        rows = corpus.games.select("game_id", "corpus", "game_type").head(_GAMES)
        simulated = corpus.games["simulated"].any()
    else:
        said = corpus.view(start["game"]).utterances.sort("learned_seq", "seq")
        if start["at"] is not None:
            said = said.filter(pl.col("learned_seq") <= start["at"]).tail(_LINES)
        rows = said.head(_LINES).select("ref", "round", "speaker", "text")
        title = f"game {start['game']}, {rows.height} utterances of the public view"
        simulated = corpus.select([start["game"]]).games["simulated"].item()
    heading = f"<b>turncoat explorer:</b> {escape(title)}{' (SIMULATED)' * bool(simulated)}. {escape(advice)}"
    words = f'<p class="tex2jax_ignore mathjax_ignore">{heading}</p>'
    return f'<div class="tc-still">{words}{html_table(rows)}{_WITHOUT_THE_ERROR}</div>'
