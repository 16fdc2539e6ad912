"""Who accuses and defends whom, who claims which role, and in what tone."""

import warnings

import polars as pl

from turncoat.annotate.stance.model import shipped_model
from turncoat.annotate.stance.offline import SOURCE, read_stances, read_tones
from turncoat.corpus.bundle import Corpus, per_game
from turncoat.corpus.parts import by_partition, worked_out_once
from turncoat.files import fingerprint

_UTTERANCE = ["game_id", "seq"]
READER = ("annotate/stance/*", "annotate/*names.py", "annotate/text.py", "games/*")


def stances(corpus: Corpus, *, unread: bool = False) -> pl.DataFrame:
    """Accusations, defences and role claims, in everything that another player could hear.

    Stances attached with :meth:`Corpus.with_stances` are used where there are any, and the offline reader
    elsewhere. It reads English only, and warns of what it leaves unread. ``docs/stances.md`` has its error rates.

    Parameters
    ----------
    unread : bool
        In place of the warning, give each utterance that could not be read a row with the relation ``unread``.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``seq``, ``ref``, ``round``, ``speaker``, ``relation`` (``accuse``, ``defend`` or ``claim``),
        ``target`` (a player, or the role claimed), the ``words`` that carry it, ``confidence`` and ``source``.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> talk = {"speaker": ["P3", "P5", "P1"], "text": ["hi", "I trust P3", "3 and 5 are sus"]}
    >>> corpus = tc.load(pl.DataFrame(talk).with_columns(game=pl.lit("g"), round=1))
    >>> tc.stances(corpus).select("speaker", "relation", "target").rows()
    [('P5', 'defend', 'P3'), ('P1', 'accuse', 'P3'), ('P1', 'accuse', 'P5')]
    """
    rows = _with_unread(corpus)
    if unread:
        return rows
    for (source,), skipped in rows.filter(relation="unread").group_by("source", maintain_order=True):
        why = "the offline reader knows only English"
        if source != SOURCE:
            why = f"the stances attached from {source!r} mark them as not judged"
        warnings.warn(
            f"{skipped.height:,} utterance(s) in {skipped['game_id'].n_unique():,} game(s) are unread, not neutral: "
            f"{why}. stances(corpus, unread=True) lists them.",
            stacklevel=2,
        )
    return rows.filter(pl.col("relation") != "unread")


@by_partition
@worked_out_once
def _with_unread(corpus: Corpus) -> pl.DataFrame:
    attached = corpus.stances
    uncovered = corpus.utterances.join(attached, on=_UTTERANCE, how="anti")["game_id"].unique()
    if len(uncovered) and corpus.games.filter(pl.col("game_id").is_in(uncovered.implode()), game_type="debate").height:
        warnings.warn("The offline reader was fitted on games of hidden roles, not on debates.", stacklevel=5)
    read = per_game(
        corpus.select(uncovered), "stances", fingerprint(*READER), lambda games: read_stances(games, shipped_model())
    )
    rows = pl.concat([attached.filter(pl.col("relation") != "none"), read.join(attached, on=_UTTERANCE, how="anti")])
    order = corpus.games.select("game_id").with_row_index("order")
    return rows.join(order, on="game_id").sort("order", "seq", "relation", "target").drop("order")


@by_partition
def tones(corpus: Corpus) -> pl.DataFrame:
    """The tone of each utterance, by the four of the Revac report (section 3.4).

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``seq``, ``ref``, ``round``, ``speaker``, ``confidence``, ``source`` and ``tone``:
        ``aggressive``, ``withdrawing``, ``anchoring``, ``contrarian``, ``none`` or ``unread``.
    """
    return per_game(corpus, "tones", fingerprint(*READER), lambda games: read_tones(games, shipped_model()))


def in_scope(corpus: Corpus) -> Corpus:
    """Without the debates that have no stances attached: the offline reader was not fitted on such talk."""
    attached = pl.col("game_id").is_in(corpus.stances["game_id"].unique().implode())
    kept = pl.col("game_type").ne_missing("debate") | attached
    return corpus if corpus.games.select(kept.all()).item() else corpus.filter(kept)


def readable(corpus: Corpus) -> Corpus:
    """The games whose talk was read, but for a tenth at most. In the others, silence would pass for neutrality."""
    return mostly_read(corpus, _unread_counts(corpus), "neutral")


def mostly_read(corpus: Corpus, skipped: pl.DataFrame, mistaken_for: str) -> Corpus:
    """Without the games in which over a tenth is unread. ``skipped`` counts the ``unread`` by game."""
    if skipped.is_empty():
        return corpus
    counts = corpus.select(skipped["game_id"]).utterances.group_by("game_id").len().join(skipped, on="game_id")
    left_out = counts.filter(10 * pl.col("unread") > pl.col("len"))["game_id"]
    games = f", and all the talk of {len(left_out):,} game(s) in which they are over a tenth" if len(left_out) else ""
    warnings.warn(
        f"{skipped['unread'].sum():,} utterance(s) in {skipped.height:,} game(s) are unread, not {mistaken_for}. This "
        f"result leaves them out{games}.",
        stacklevel=3,
    )
    return corpus.filter(~pl.col("game_id").is_in(left_out.implode()))


@by_partition
@worked_out_once
def _unread_counts(corpus: Corpus) -> pl.DataFrame:
    return _with_unread(in_scope(corpus)).filter(relation="unread").group_by("game_id").len("unread")
