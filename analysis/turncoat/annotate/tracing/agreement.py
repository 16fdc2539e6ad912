"""How far two independent labellings of the same games agree."""

import polars as pl

from turncoat.annotate.scoring import f1_scores, matched
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import with_game
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.errors import NotAnswerable
from turncoat.inference.measures import Rate

_PLACE = ["game_id", "ref"]
_ASSERTS = pl.col("act").is_in(["origin", "repeat"])


def label_agreement(corpus: Corpus) -> pl.DataFrame:
    """The agreement between the two labellings of :func:`labelled_claims`, on the games that have both.

    Two claims are paired if they have the same first statement; where several do, those that share most
    statements. A claim is found by the other labelling if that marks any of its statements as false.

    Returns
    -------
    polars.DataFrame
        A row for each ``measure``: ``estimate`` with a 95% interval over clusters, ``n`` and ``n_clusters``.
    """
    second = labelled_claims(corpus, reference=True)
    if second.is_empty():
        raise NotAnswerable("None of these games was labelled twice.")
    first = labelled_claims(corpus.select(second["game_id"].unique()))
    rows = []
    for name, own, other in (("first", first, second), ("second", second, first)):
        marked = other.filter(_ASSERTS).select(*_PLACE, found=True).unique()
        sure = own.filter(_ASSERTS, ~pl.col("unsure")).join(marked, on=_PLACE, how="left")
        found = sure.group_by("game_id", "claim_id").agg(pl.col("found").any())
        rows.append(found.with_columns(measure=pl.lit(f"sure claims of the {name} found by the other")))
    pairs = _pairs(first, second)
    for column, name in (("kind", "kind"), ("unsure", "being sure")):
        same = pairs.select("game_id", "claim_id", found=pl.col(column) == pl.col(f"{column}_right"))
        rows.append(same.with_columns(measure=pl.lit(f"paired claims alike in {name}")))
    statements = matched(first.filter(_ASSERTS), second.filter(_ASSERTS), _PLACE)
    matches = [statements.with_columns(measure=pl.lit("F1 of false statements"))]
    renamed = second.join(pairs.select(paired="claim_id", claim_id="claim_id_right"), on="claim_id")
    sides = first.join(pairs, on="claim_id", how="semi"), renamed.with_columns(claim_id="paired")
    for act in ("repeat", "challenge"):
        both = matched(sides[0].filter(act=act), sides[1].filter(act=act), ["claim_id", *_PLACE])
        matches.append(both.drop("claim_id").with_columns(measure=pl.lit(f"F1 of {act}s, in paired claims")))
    tables = [
        Rate(with_game(pl.concat(rows), corpus), pl.col("found"), by="measure").estimates(),
        f1_scores(with_game(pl.concat(matches), corpus), ["measure"]),
    ]
    return pl.concat(table.select("measure", "estimate", "ci_low", "ci_high", "n", "n_clusters") for table in tables)


def _pairs(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    ids = ["claim_id", "claim_id_right"]
    shared = first.join(second, on=_PLACE).group_by(ids).len()
    pairs = first.filter(act="origin").join(second.filter(act="origin"), on=_PLACE).join(shared, on=ids)
    pairs = pairs.sort(-pl.col("len").cast(pl.Int64), pl.col("kind") != pl.col("kind_right"), *ids)
    for own in ids:
        pairs = pairs.unique(own, keep="first", maintain_order=True)
    return pairs
