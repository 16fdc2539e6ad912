import itertools
import subprocess
import sys

import polars as pl
from matplotlib.text import Text
from polars.testing import assert_frame_equal

import turncoat as tc
from turncoat import schema


def assert_same_games(left, right):
    for table in schema.OWN_TABLES.keys() - {"load_issues"}:
        assert_frame_equal(getattr(left, table), getattr(right, table))
    for table in schema.INHERITED:
        assert_frame_equal(left.inherited(table), right.inherited(table))


def labels_that_touch(ax):
    """Pairs of drawn texts whose boxes overlap, and texts that leave the figure."""
    ax.figure.canvas.draw()
    spare = {tick.label1 for axis in (ax.xaxis, ax.yaxis) for tick in axis.majorTicks[len(axis.get_ticklocs()) :]}
    texts = [text for text in ax.figure.findobj(Text) if text.get_visible() and text.get_text() and text not in spare]
    boxes = [(text.get_text(), text.get_window_extent()) for text in texts]
    outside = [words for words, box in boxes if ax.figure.bbox.padded(1).count_contains(box.corners()) < 4]
    return outside + [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)]


def turncoat(*arguments, python=sys.executable, **options):
    command = [str(python), "-m", "turncoat", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
    assert "Traceback" not in result.stderr
    return result


def talk(*lines, players=(), **common):
    """A game from lines such as "Ann: hello", or rows of a flat log. ``players`` say hello first."""
    rows = [{"speaker": player, "text": "Hello"} for player in players]
    for line in lines:
        rows.append(dict(zip(("speaker", "text"), line.split(": ", 1), strict=True)) if isinstance(line, str) else line)
    rows = [{"game": "g", "round": 1, "text": ""} | common | row for row in rows]
    return tc.load(pl.DataFrame(rows, infer_schema_length=None))
