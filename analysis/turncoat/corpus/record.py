"""The public record: who died, voted, nominated and went on a quest, as far as the table knew at any moment."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.pooling import IS_PLAY, public_rows
from turncoat.errors import InputError

_EVENTS = (
    *("death", "role_shown", "team_shown", "ability", "saved", "ballot_result", "party_unopposed", "quest"),
    *("announcement", "game_end"),
)
_CAUSES = {
    "vote": "was voted out",
    "night": "was killed at night",
    "execution": "was executed",
    "slayer": "was killed by a Slayer shot",
    "virgin": "was executed for nominating the Virgin",
    "before_log": "died before the log begins",
}
_RESULTS = {"success": "put on the block", "failed": "not put on the block", "tie": "tied, which empties the block"}


class Fact(NamedTuple):
    """Something that happened at ``seq``, and was public from ``known`` on.

    ``kind`` is ``vote``, ``nomination``, ``party`` or the kind of an event. A vote's ``value`` is its choice.
    """

    known: int
    seq: int
    ref: str
    round: int
    kind: str
    actor: str | None
    target: str | None
    value: str | None
    ballot: str | None
    members: Sequence[str]
    detail: dict[str, Any]

    @property
    def against(self) -> bool:
        """For a vote: whether it is one to put its target out."""
        return self.value != "no"

    @property
    def is_answer(self) -> bool:
        """For a vote: whether it is a choice that is about no player."""
        return bool(self.value) and self.target is None

    def __str__(self) -> str:
        members, detail = ", ".join(self.members), self.detail
        tally = ", ".join(f"{detail[side]} {side}" for side in ("yes", "no") if detail.get(side) is not None)
        match self.kind:
            case "vote" if self.target and not self.value:
                return f"{self.actor} voted for {self.target}."
            case "vote":
                return f"{self.actor} voted {self.value}{f' on {self.target}' if self.target else ''}."
            case "nomination":
                return f"{self.actor} nominated {members}."
            case "party":
                return f"{self.actor} proposed the party {members}."
            case "death":
                return f"{self.target} {_CAUSES.get(self.value or '', 'died')}."
            case "role_shown" | "team_shown":
                return f"{self.target} was shown to be {self.value}."
            case "ability" if self.value == "slayer":
                effect = "who died" if detail.get("success") else "and nothing happened"
                return f"{self.actor} took a Slayer shot at {self.target}, {effect}."
            case "ability":
                return f"{self.actor}'s {self.value} ability acted on {self.target}."
            case "saved":
                return f"{self.target} was attacked at night and saved."
            case "ballot_result":
                outcome = _RESULTS.get(self.value or "", self.value)
                return f"{self.target or 'The party'} was {outcome}{f' ({tally})' if tally else ''}."
            case "party_unopposed":
                return "The party went without a vote."
            case "quest":
                fails = f", with {detail['fails']} fail card(s)" if "fails" in detail else ""
                return f"Quest {self.round} ({members}) {'failed' if self.value == 'fail' else 'succeeded'}{fails}."
            case "game_end":
                return f"The game ended{f', and {self.value} won' if self.value else ''}."
        return f"The host said: {self.value}"


class Record:
    """One game's public facts up to a moment, in the order that they became known. ``players`` are in seat order."""

    def __init__(self, players: Sequence[str], facts: Iterable[Fact] = ()) -> None:
        self.players, self._moment, self._facts = players, float("inf"), [*facts]
        # What is worked out from the facts serves every moment.
        self._shared: dict[Hashable, Any] = {}

    def at(self, seq: float) -> "Record":
        """As it stood just after ``seq``."""
        earlier = Record(self.players)
        earlier._facts, earlier._shared, earlier._moment = self._facts, self._shared, seq
        return earlier

    def facts(self, kind: str | None = None, **equal: Hashable) -> list[Fact]:
        """Those of a kind, whose fields have these values. An index finds them, so a long game is not gone through."""
        listed, known = self._matching(kind, equal)
        return listed[:known]

    def latest(self, kind: str | None = None, **equal: Hashable) -> Fact | None:
        listed, known = self._matching(kind, equal)
        return listed[known - 1] if known else None

    def firsts(self, *fields: str) -> "Record":
        """With only the first of the facts of a kind that agree in these fields."""
        if ("firsts", fields) not in self._shared:
            alike = self._index(("kind", *fields)).values()
            self._shared["firsts", fields] = Record(self.players, (facts[0] for facts in alike))
        narrowed: Record = self._shared["firsts", fields]
        return narrowed.at(self._moment)

    def _matching(self, kind: str | None, equal: dict[str, Hashable]) -> tuple[list[Fact], int]:
        equal = equal if kind is None else equal | {"kind": kind}
        listed = self._index((*equal,)).get((*equal.values(),), [])
        return listed, bisect_right(listed, self._moment, key=lambda fact: fact.known)

    def _index(self, fields: tuple[str, ...]) -> dict[tuple[Hashable, ...], list[Fact]]:
        if fields not in self._shared:
            self._shared[fields] = {}
            for fact in self._facts:
                self._shared[fields].setdefault(tuple(getattr(fact, name) for name in fields), []).append(fact)
        index: dict[tuple[Hashable, ...], list[Fact]] = self._shared[fields]
        return index

    @property
    def deaths(self) -> dict[str, Fact]:
        return self._table[0]

    @property
    def alive(self) -> list[str]:
        return self._table[1]

    @cached_property
    def _table(self) -> tuple[dict[str, Fact], list[str]]:
        listed, known = self._matching("death", {})
        if known not in self._shared:
            deaths = {death.target: death for death in reversed(listed[:known]) if death.target}
            self._shared[known] = deaths, [player for player in self.players if player not in deaths]
        table: tuple[dict[str, Fact], list[str]] = self._shared[known]
        return table

    def neighbours(self, player: str, without: Iterable[str] = ()) -> set[str]:
        """The nearest player on each side, passing over those in ``without``."""
        gone = set(without) - {player}
        ring = [other for other in self.players if other not in gone]
        seat = ring.index(player)
        return {ring[seat - 1], ring[(seat + 1) % len(ring)]} - {player}


def records(corpus: Corpus) -> dict[str, Record]:
    """Each game's whole record, a fork's past included."""
    whole = with_past(corpus)
    learned = public_rows(whole).group_by("game_id", "seq").agg(known=pl.col("learned_seq").min())

    def public(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.filter(IS_PLAY).join(learned, on=["game_id", "seq"])

    in_the_open = pl.col("visible").any().over("game_id", "ballot")
    votes = public(whole.votes.filter(~pl.col("automatic").fill_null(False))).select(
        *("game_id", "seq", "ref", "round", "target", "ballot"),
        known=pl.when(in_the_open).then("seq").otherwise("known"),
        kind=pl.lit("vote"),
        actor="voter",
        value="choice",
    )
    place = ("game_id", "known", "seq", "ref", "round", "kind", "ballot")
    proposals = public(whole.proposals).select(*place, "members", actor="proposer")
    events = public(whole.events.filter(pl.col("kind").is_in(_EVENTS))).select(
        *place,
        *("actor", "target", "detail"),
        value=pl.when(kind="announcement").then(pl.coalesce("text", "value")).otherwise("value"),
    )
    rows = pl.concat([votes, proposals, events], how="diagonal").sort("game_id", "known", "seq")
    facts = defaultdict(list)
    for game_id, *fields, members, text in rows.select("game_id", *Fact._fields).iter_rows():
        detail = json.loads(text) if text else {}
        facts[game_id].append(Fact._make([*fields, members or detail.get("members", ()), detail]))
    seated = dict(corpus.players.group_by("game_id").agg(pl.col("player").sort_by("seat")).iter_rows())
    return {game_id: Record(seated.get(game_id, []), facts[game_id]) for game_id in corpus.games["game_id"]}


def public_record(corpus: Corpus, game_id: str, *, seq: int | None = None) -> pl.DataFrame:
    """What the table knew to have happened in one game, in plain sentences. It holds no talk and no secret.

    Parameters
    ----------
    seq : int, optional
        The moment: just after this ``seq``. By default the end of the log. A vote cast in the open counts from
        when it was cast, and a night's death from when it was announced.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``seq``, ``ref``, ``round``, ``kind``, ``actor``, ``target``, ``value`` and ``fact``, the sentence.

    Examples
    --------
    >>> import turncoat as tc
    >>> record = public_record(tc.simulate_games(1, seed=1), "sim-1-00000")
    >>> " voted for " in record.filter(kind="vote")["fact"][0]
    True
    """
    if seq is not None and (isinstance(seq, bool) or not hasattr(seq, "__index__")):
        raise InputError(f"seq is a whole number from the tables' column `seq`, not {seq!r}.")
    record = records(corpus.select([game_id]))[game_id]
    facts = (record if seq is None else record.at(seq)).facts()
    columns = dict.fromkeys(("game_id", "seq", "ref", "round", "kind", "actor", "target", "value", "fact"), schema.TEXT)
    rows = [(game_id, *fact[1:8], str(fact)) for fact in facts]
    return pl.DataFrame(rows, columns | {"seq": schema.INTEGER, "round": schema.INTEGER}, orient="row")
