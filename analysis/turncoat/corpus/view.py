"""What one player, or the table as a whole, could know at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from turncoat import schema
from turncoat.corpus.display import view_html
from turncoat.errors import InputError, unknown


@dataclass(frozen=True, repr=False, eq=False)
class View:
    """A game as far as one player had learned of it. Made by :meth:`Corpus.view`.

    Attributes
    ----------
    player : str or None
        Whose view it is. None is the public one: what every living player had learned.
    seq : int or None
        The moment. None is the end of the log.
    players : polars.DataFrame
        ``player``, ``seat`` and ``alive`` as far as known; ``role`` and ``team`` only where the game showed them.
    utterances, votes, proposals, events : polars.DataFrame
        The rows that had reached the player, with ``learned_seq``, and ``inherited`` for a fork's past.
    """

    game_id: str
    game_type: str | None
    player: str | None
    seq: int | None
    players: pl.DataFrame
    utterances: pl.DataFrame
    votes: pl.DataFrame
    proposals: pl.DataFrame
    events: pl.DataFrame
    game_definition: str | None = None

    def __repr__(self) -> str:
        counts = ", ".join(f"{getattr(self, name).height} {name}" for name in schema.OBSERVABLE)
        moment = "the end" if self.seq is None else f"seq {self.seq}"
        return f"<View of {self.game_id} for {self.player or 'the public'} at {moment}: {counts}>"

    def _repr_html_(self) -> str:
        return view_html(self)


def build_view(
    tables: Mapping[str, pl.DataFrame],
    player: str | None,
    seq: int | None,
    round: int | None,
    remembered: bool,
) -> View:
    """The view into the tables of a single game."""
    game = tables["games"].row(0, named=True)
    if player is not None and player not in tables["players"]["player"].to_list():
        raise unknown(f"player of game {game['game_id']}", player, tables["players"]["player"])
    if seq is not None and round is not None:
        raise InputError("Give the moment as seq or as round, not both.")
    history = {name: _with_past(tables, name) for name in schema.INHERITED}
    happened = pl.concat([history[name].select("seq", "round") for name in schema.OBSERVABLE])
    if round is not None:
        seq = happened.filter(pl.col("round") <= round).select(pl.col("seq").max()).item() or 0
    moment = (happened.select(pl.col("seq").max()).item() or 0) if seq is None else seq

    reached = pl.col("public") if player is None else pl.col("listeners").list.contains(pl.lit(player))
    heard = history["audiences"].filter(reached, pl.col("learned_seq") <= moment)
    if remembered:
        heard = heard.filter(pl.col("forgotten_seq").is_null() | (pl.col("forgotten_seq") > moment))
    learned = heard.group_by("seq").agg(pl.col("learned_seq").min())
    known = {name: _without_secrets(history[name].join(learned, on="seq")) for name in schema.OBSERVABLE}

    # That a proposal will come to a vote is itself news from the future.
    held = pl.concat([known["votes"]["ballot"], known["events"]["ballot"]]).drop_nulls().to_list()
    for name in ("proposals", "utterances"):
        known[name] = known[name].with_columns(pl.when(pl.col("ballot").is_in(held)).then("ballot"))
    roster = _roster(tables["players"], known["events"])
    return View(
        game["game_id"], game["game_type"], player, seq, roster, **known, game_definition=game["game_definition"]
    )


def _with_past(tables: Mapping[str, pl.DataFrame], name: str) -> pl.DataFrame:
    # Naming the columns leaves out a flat log's own ones, which may hold anything.
    columns = list(schema.TABLES[name])
    past = tables[schema.INHERITED[name]].select(*columns, inherited=pl.lit(True))
    return pl.concat([past, tables[name].select(*columns, inherited=pl.lit(False))])


def _without_secrets(rows: pl.DataFrame) -> pl.DataFrame:
    flag = pl.when(pl.col("flag").is_in(schema.OBSERVABLE_FLAGS)).then("flag")
    return rows.drop("meta").with_columns(flag).sort("seq")


def _roster(players: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
    def latest(kind: str) -> pl.Expr:
        shown = dict(events.filter(pl.col("kind") == kind).select("target", "value").iter_rows())
        return pl.lit(pl.Series([shown.get(name) for name in players["player"]], dtype=schema.TEXT))

    return players.select(
        "player",
        "seat",
        alive=latest("death").is_null(),
        role=latest("role_shown"),
        team=latest("team_shown"),
    )
