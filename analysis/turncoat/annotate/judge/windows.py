"""A game in pieces that fit a prompt: some messages to judge, and what had been said and done before them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from turncoat.annotate.checks.detector import Row
from turncoat.annotate.stance.talk import talk_of
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.record import Record, records
from turncoat.errors import InputError

# For each token of context: characters of talk to judge, characters of earlier talk, and facts.
_NOW, _EARLIER, _FACTS = 0.3, 0.75, 1 / 80
# However much a model can hold, it overlooks less in a short stretch.
_MOST_AT_ONCE = 12_000
_LEAST_CONTEXT = 2000
_LASTING = ("death", "role_shown", "ability", "saved", "quest", "nomination", "ballot_result")


class Window(NamedTuple):
    """``messages`` are those to judge, and ``evidence`` gives when each id became known, and how to cite it."""

    game_id: str
    messages: dict[str, Row]
    evidence: dict[str, tuple[int, str]]
    shown: dict[str, Any]


def windows_of(corpus: Corpus, context: int) -> list[Window]:
    if isinstance(context, bool) or not isinstance(context, int) or context < _LEAST_CONTEXT:
        raise InputError(f"context is the number of tokens that the model can read, at least {_LEAST_CONTEXT:,}.")
    whole, record, place = with_past(corpus), records(corpus), ["game_id", "seq"]
    starts = dict(corpus.games.select("game_id", pl.col("fork_seq").fill_null(-1)).iter_rows())
    heard = whole.audiences.group_by(place).agg(pl.col("listeners").explode().drop_nulls().unique().sort())
    talk = (
        talk_of(whole)
        .filter(pl.col("text").str.strip_chars() != "")
        .join(whole.utterances.select(*place, spoken_as="kind"), on=place, maintain_order="left")
        .join(heard, on=place, how="left", maintain_order="left")
    )
    return [
        _window(game_id, earlier, now, record[game_id], int(context * _FACTS))
        for (game_id,), said in talk.group_by("game_id", maintain_order=True)
        for earlier, now in _stretches(said.to_dicts(), starts[game_id], context)
    ]


def _stretches(talk: list[Row], fork_seq: int, context: int) -> Iterator[tuple[list[Row], list[Row]]]:
    start = sum(said["seq"] <= fork_seq for said in talk)
    while start < len(talk):
        end, size = start + 1, len(talk[start]["text"])
        while end < len(talk) and (size := size + len(talk[end]["text"])) <= min(context * _NOW, _MOST_AT_ONCE):
            end += 1
        first, size = start, 0
        while first and (size := size + len(talk[first - 1]["text"])) <= context * _EARLIER:
            first -= 1
        yield talk[first:start], talk[start:end]
        start = end


def _window(game_id: str, earlier: list[Row], now: list[Row], record: Record, most: int) -> Window:
    facts = record.at(now[-1]["seq"] - 1).facts()
    facts = [fact for fact in facts[:-most] if fact.kind in _LASTING][-most:] + facts[-most:]
    # Ids come from `seq`, since one ref can name a vote and its reason, and a fork's refs repeat its parent's.
    events = [(fact.known, {"event": f"e{fact.seq}", "round": fact.round, "fact": str(fact)}) for fact in facts]
    evidence = {f"e{fact.seq}": (fact.known, f"event {fact.ref}") for fact in facts}
    evidence |= {id_of(said): (said["seq"], f"utterance {said['ref']}") for said in (*earlier, *now)}
    timeline = [entry for entry in events if entry[0] >= now[0]["seq"]] + [(s["seq"], _message(s)) for s in now]
    shown = {
        "seating": record.players,
        "record": [event for known, event in events if known < now[0]["seq"]],
        "earlier": [_message(said) for said in earlier],
        "now": [entry for _, entry in sorted(timeline, key=lambda entry: entry[0])],
    }
    return Window(game_id, {id_of(said): said for said in now}, evidence, shown)


def id_of(said: Row) -> str:
    return f"m{said['seq']}"


def _message(said: Row) -> dict[str, Any]:
    message = {"message": id_of(said), "round": said["round"], "speaker": said["speaker"], "text": said["text"]}
    if said["spoken_as"] != "speech":
        return message | {"given_as": said["spoken_as"]} | ({"about": said["subject"]} if said["subject"] else {})
    return message if said["public"] else message | {"heard_by": said["listeners"]}


def statement(window: Window, item: dict[str, Any]) -> Row:
    """The place of the message that a reply names. A quotation that the model made up does not pass for its words."""
    said = window.messages[item["message"]]
    words = item["words"] if item["words"] and item["words"] in said["text"] else said["text"]
    return {column: said[column] for column in ("game_id", "seq", "ref", "round", "speaker")} | {"words": words}
