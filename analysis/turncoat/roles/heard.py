"""The rows that have reached the public, or one player, for many games at once. It follows ``Corpus.view``."""

from collections.abc import Mapping

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.pooling import IS_PLAY
from turncoat.roles.anonymous import inherited_stances, nameless_stances
from turncoat.roles.clues import bit
from turncoat.roles.decks import places

_ROW = ["game_id", "seq"]


def said_in(corpus: Corpus) -> pl.DataFrame:
    """The stances that the observer goes by, with those of forks' pasts."""
    own = nameless_stances(corpus)
    return pl.concat([own, inherited_stances(corpus, own)])


class Heard:
    """Its tables have the ``round`` in which a row was learned, and no role or team that the game did not show.

    Talk at night and all that follows the last move are left out: there, evil players need not pretend.
    ``said`` is what :func:`said_in` gives, for a caller who has it already.
    """

    def __init__(
        self, corpus: Corpus, viewers: Mapping[str, str] | None = None, said: pl.DataFrame | None = None
    ) -> None:
        whole = with_past(corpus)
        self.corpus, self._said = corpus, said
        self.places = places(corpus).select("game_id", "player", "place")
        happened = pl.concat([getattr(whole, name).select(*_ROW, "round", "phase") for name in schema.OBSERVABLE])
        ends = (
            happened.drop_nulls("round")
            .group_by("game_id", "round")
            .agg(end=pl.col("seq").max(), played=pl.col("phase").ne_missing("setup").any())
            .sort("game_id", "round")
            .with_columns(pl.col("end").cum_max().over("game_id"))
            .filter("played")
        )
        self.rounds = ends.select("game_id", "round")
        audiences, reached = whole.audiences, pl.col("public")
        if viewers is not None:
            own = {game: viewers[game] for game in corpus.games["game_id"]}
            audiences = audiences.with_columns(viewer=pl.col("game_id").replace_strict(own, return_dtype=pl.String))
            reached = pl.col("listeners").list.contains(pl.col("viewer"))
        learned = audiences.filter(reached).group_by(_ROW).agg(pl.col("learned_seq").min()).sort("learned_seq")
        self._learned = learned.join_asof(
            ends.unique(["game_id", "end"], keep="first").select("game_id", "end", learned_round="round").sort("end"),
            left_on="learned_seq",
            right_on="end",
            by="game_id",
            strategy="forward",
            check_sortedness=False,
        ).drop_nulls("learned_round")
        by_day = pl.col("phase").ne_missing("night")
        self.utterances = self._known(whole.utterances.filter(by_day), "speaker", "kind")
        self.votes = self._known(
            whole.votes.filter(by_day, ~pl.col("automatic")), "ballot", "voter", "target", "choice"
        )
        self.proposals = self._known(whole.proposals, "kind", "proposer", "members", "ballot")
        self.events = self._known(whole.events, "kind", "actor", "target", "value", "detail", "ballot")

    def stances(self) -> pl.DataFrame:
        said = said_in(self.corpus) if self._said is None else self._said
        rows = self.utterances.join(said, on=_ROW).unique([*_ROW, "relation", "target"])
        return rows.sort("game_id", "learned_seq", "seq", "relation", "target")

    def placed(self, rows: pl.DataFrame, **columns: str) -> pl.DataFrame:
        """``placed(votes, a="voter")`` adds the voter's place as ``a``. It is null for a name of no player."""
        for new, column in columns.items():
            seats = self.places.rename({"player": column, "place": new})
            rows = rows.join(seats, on=["game_id", column], how="left", maintain_order="left")
        return rows

    def members(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Each row once for each of its ``members``, whose place is ``member``."""
        single = self.placed(rows.filter(pl.col("members").list.len() > 0).explode("members"), member="members")
        return single.drop_nulls("member").unique([*_ROW, "member"], maintain_order=True)

    def grouped(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Adds the bits of each row's ``members`` as ``party``."""
        parties = self.members(rows).group_by(_ROW).agg(party=bit("member").sum())
        return rows.join(parties, on=_ROW, maintain_order="left")

    def _known(self, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
        rows = rows.filter(IS_PLAY, pl.col("phase").ne_missing("ending")).select(*_ROW, "ref", "round", *columns)
        return (
            rows.join(self._learned, on=_ROW)
            .with_columns(round=pl.max_horizontal("round", "learned_round"))
            .drop("end", "learned_round")
            .sort("game_id", "learned_seq", "seq")
        )
