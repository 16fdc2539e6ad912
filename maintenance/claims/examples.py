"""What the network of claims learns from: invented statements first, and then the labelled games."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from maintenance.claims.cases import Case
from turncoat.annotate.learned.network import ACTS
from turncoat.annotate.learned.reader import GAME_TYPE
from turncoat.annotate.learned.wording import Input, against, alone
from turncoat.annotate.tracing.model import Lexical
from turncoat.annotate.tracing.terms import roster_of
from turncoat.corpus.bundle import Corpus
from turncoat.files import shipped

#: The label of a sentence that breaks no rule.
SOUND = "sound"
CAST = roster_of(["Ann", "Bo", "Cy", "Di", "Ed", "Fay", "Gus", "Hal"])
_ACTS = {"r": "repeat", "c": "challenge", "q": "none", "t": "none"}
_STRANGERS = 3
_WEIGHT_IF_UNSURE, _WEIGHT_IF_TRUE = 0.6, 2.0


class Example(NamedTuple):
    """One text is labelled with the rule that it breaks, and a claim and a passage with an act."""

    texts: Input
    label: str
    weight: float = 1.0


class Block(NamedTuple):
    """An invented claim, and lines of a mark, a speaker and a sentence. ``tag`` is a rule's key and its traits."""

    subject: str
    tag: str
    claim: str
    lines: list[tuple[str, str, str]]


def blocks() -> Iterator[Block]:
    for path in sorted(shipped("data/labels/invented/statements").glob("*.txt")):
        for tag, claim, lines in re.findall(r"(?m)^\[(.+?)\] (.+)\n((?:.+\n)+)", path.read_text(encoding="utf-8")):
            yield Block(path.stem.split("-")[0], tag, claim, re.findall(r"(?m)^([rcqt]) (\w+): (.+)", lines))


def invented() -> Iterator[Example]:
    rng, alike = random.Random(0), defaultdict(list)
    for block in blocks():
        alike[block.subject, block.tag].append(block)
    for group in alike.values():
        for block in group:
            others = [("t", *line[1:]) for other in group if other is not block for line in other.lines]
            for mark, speaker, text in (*block.lines, *rng.sample(others, min(_STRANGERS, len(others)))):
                yield Example(against(block.claim, speaker, text, CAST), _ACTS[mark])
            if block.subject == GAME_TYPE:
                yield Example(alone(block.claim, CAST), block.tag)
                for mark, _, text in block.lines:
                    yield Example(alone(text, CAST), block.tag if mark == "r" else SOUND)


def plain_statements() -> Iterator[Example]:
    """The false claims, and true ones in the same flat style. Alone, the former teach that a flat sentence is false."""
    yield from (Example(alone(block.claim, CAST), block.tag) for block in blocks() if block.subject == GAME_TYPE)
    for line in shipped("data/labels/invented/true_rules.txt").read_text(encoding="utf-8").splitlines():
        yield Example(alone(line, CAST), SOUND, _WEIGHT_IF_TRUE)


def labelled_passages(cases: Sequence[Case], lexical: Lexical) -> Iterator[Example]:
    """The passages that the tracer's first stage passes on."""
    for case in cases:
        places = lexical.candidates(case.reading)[0]
        # A claim that is repeated eighty times should not teach eighty times as much.
        weight = min(1, 3 / np.sqrt(max(len(places), 1))) * (_WEIGHT_IF_UNSURE if case.unsure else 1)
        for place in places:
            act = ACTS[case.acts[place]]
            yield Example(case.reading.passage(place), act, 1.0 if act == "challenge" else weight)


def read_sentences(corpus: Corpus) -> pl.DataFrame:
    """The sentences of ``rule_errors.csv`` that are of these games, each with its ``text``."""
    place = ["game_id", "ref", "player", "kind"]
    said = corpus.utterances.select("game_id", "ref", player="speaker", kind=pl.lit("said"), text="text")
    labels = pl.read_csv(shipped("data/labels/rule_errors.csv"), schema_overrides=dict.fromkeys(place, pl.String))
    rows = labels.join(pl.concat([said, corpus.reasoning.select(said.columns)]), on=place, maintain_order="left")
    return rows.with_columns(pl.col("text").str.slice("start", pl.col("end") - pl.col("start")))


def labelled_sentences(corpus: Corpus) -> Iterator[Example]:
    rosters = {
        game_id: roster_of(players) for game_id, players in corpus.players.group_by("game_id").agg("player").rows()
    }
    for game_id, text, rule, unsure in read_sentences(corpus).select("game_id", "text", "rule", "unsure").rows():
        yield Example(alone(text, rosters[game_id]), rule or SOUND, 2.0 if unsure is False else 1.0)
