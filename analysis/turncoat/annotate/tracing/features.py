"""What the tracer sees of each text: its likeness to the claim, and its place in the talk."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from turncoat.annotate.text import plain
from turncoat.annotate.tracing.passages import Floats, Passages
from turncoat.annotate.tracing.terms import NAME, Terms, roster_of, terms

_CUES = {
    "dispute": r"\b(?:wrong|incorrect|mistaken?|flaw\w*|misunderst\w+|misrepresent\w*|misread\w*|misremember\w*|myth"
    r"|nonsense|untrue|disagree|backwards|correction|made (?:that|it) up|no such|rubbish|false that|doubt)\b"
    r"|(?:\bnot|n't) (?:true|right|correct|how|what|the case|so\b|necessarily|automatically|prove|mean|make sense)"
    r"|\bnever (?:said|claimed|happened)",
    "objection": r"^\W*(?:\w+\W+)?(?:(?:no|nope|nah)\s*[,.!:—-]|wait\b|actually\b|hold on|hang on|that's not)",
    "assent": r"\b(?:agreed?|exactly|indeed|yes|yeah|yep|good point|(?:is|are|'s|'re) (?:\w+ly )?(?:right|correct)"
    r"|as \w+ (?:said|says|noted|pointed))\b",
    "denial": r"^\W*(?:no|nope|wrong|false|not true)\s*[,.!:—-]"
    r"|\b(?:false|untrue|not true|not the case|myth|wrong|mistake) (?:that|to (?:say|think))\b"
    r"|\b(?:claim|idea|notion) that .*\bis (?:false|wrong|untrue)\b",
    "inquiry": r"^\W*(?:is|are|was|were|do|does|did|can|has|have|will|who|what|where|when)\b[^,;]*\?\W*$",
    "question": r"\?\W*$",
    "hedge": r"\b(?:could|might|maybe|possible|possibly|perhaps|unless|what if|whether)\b",
}
# Reports of what was said are repeated less than inferences and rules, however much of the talk resembles them.
_SORTS_OF_CLAIM = (
    r"\b(?:had|said|already|named|claimed|told|earlier|before)\b",
    r"\b(?:so|prove\w*|because|confirm\w*|show\w*)\b",
    r"\b(?:can|cannot|must|would|could)\b",
)
_SEEDS = 8
# The weight left to a word of the claim that no player uses.
_UNUSED_WEIGHT = 0.3
# The first columns of a likeness measure the claim as given. These are also compared with the talk before it.
_COMPARED = 6


class Talk(Passages):
    """One game's utterances, in order."""

    def __init__(self, said: pl.DataFrame, players: list[str]) -> None:
        super().__init__(said["text"].to_list(), said["speaker"].to_list(), roster_of(players))
        self.rounds = said["round"].fill_null(0).to_numpy()
        self.is_reason = (said["kind"] != "speech").to_numpy()
        self.ballots = said["ballot"].rank("dense").fill_null(0).to_numpy()
        lowered = pl.Series([plain(sentence).lower() for sentence in self.sentences])
        self.cues = np.column_stack([lowered.str.contains(cue).to_numpy() for cue in _CUES.values()]).astype(float)


class Claim(NamedTuple):
    """A claim in the user's words, and in those of the sentence that first states it."""

    origin: int
    sentence: int
    given: Terms
    spoken: Terms
    sorts: tuple[bool, ...]
    text: str

    @classmethod
    def at(cls, talk: Talk, origin: int, text: str) -> "Claim":
        given = terms(text, talk.authors[origin], talk.roster)
        wanted = sorted(given.meanings)
        overlap = talk.meanings.holds(wanted) @ term_weights(talk, "meanings", wanted)
        sentence = int(talk.best(overlap)[origin])
        sorts = tuple(bool(re.search(sort, text.lower())) for sort in _SORTS_OF_CLAIM)
        return cls(origin, sentence, given, talk.terms[sentence], sorts, text)


def term_weights(talk: Talk, kind: str, wanted: list[str], before: int = 0, *, sharp: bool = False) -> Floats:
    """Rare terms weigh most. With ``before``, so do those that were new then. ``sharp`` leaves little to the rest."""
    index = getattr(talk, kind)
    places = index.places(wanted)
    weights = index.rarity[places] * np.where(places == len(index.columns), 0 if sharp else _UNUSED_WEIGHT, 1)
    if before:
        weights = weights / np.sqrt(1 + index.uses_before(places, before))
    weights = weights**3 if sharp else weights
    return np.asarray(weights / (weights.sum() or 1))


def likeness(talk: Talk, claim: Claim, texts: Passages) -> tuple[Floats, NDArray[np.intp]]:
    """How far each text says what the claim says, by its words alone, and its likest sentence."""

    def cover(kind: str, wanted: Collection[str], before: int = 0, *, sharp: bool = False) -> tuple[Floats, Floats]:
        """The weighted share of these terms in each sentence, and in each text."""
        listed = sorted(wanted)
        held, weights = getattr(texts, kind).holds(listed), term_weights(talk, kind, listed, before, sharp=sharp)
        return held @ weights, texts.most(held) @ weights

    def news(kind: str) -> Floats:
        """How many terms of the claim each text has that nobody had used before it."""
        index, listed = getattr(talk, kind), sorted(getattr(given, kind) | getattr(spoken, kind))
        is_new = index.uses_before(index.places(listed), origin) == 0
        return np.asarray(np.log1p(texts.most(getattr(texts, kind).holds(listed)) @ is_new))

    origin, _, given, spoken, sorts, _ = claim
    whole = [talk.terms[at].meanings for at in np.flatnonzero(talk.owner == origin)]
    core = given.meanings & frozenset().union(*whole) or given.meanings
    names = {term for term in given.meanings if term.startswith(NAME)}
    covers = [
        cover("meanings", given.meanings),
        cover("meanings", core),
        cover("meanings", core - names),
        cover("meanings", given.meanings, origin),
        cover("meanings", given.meanings, origin, sharp=True),
        cover("meanings", core, origin, sharp=True),
        cover("meanings", spoken.meanings),
        cover("meanings", spoken.meanings, origin),
        cover("meanings", spoken.meanings, origin, sharp=True),
        cover("meanings", given.meanings - names),
        cover("stems", given.stems),
        cover("stems", spoken.stems, origin),
        cover("pairs", given.pairs),
        cover("pairs", spoken.pairs, origin),
    ]
    named = cover("meanings", names & core or names)
    best = texts.best(covers[0][0] + covers[1][0] + covers[_COMPARED][0] / 2)
    shared = texts.meanings.holds(sorted(given.meanings | spoken.meanings)).sum(axis=1)
    columns = [
        *(texts.most(sentence) for sentence, _ in covers),
        *(text for _, text in covers),
        *((named[0][best], named[1]) if names else (np.ones(len(texts)),) * 2),
        news("meanings"),
        news("pairs"),
        shared[best] / (texts.sizes[best] + 2),
        np.log1p(texts.sizes[best]) / 3,
        np.full(len(texts), np.log1p(len(core)) / 2),
        *(np.full(len(texts), float(fact)) for fact in (bool(names), *sorts)),
    ]
    return np.column_stack(columns), best


def compared(alike: Floats, in_talk: Floats, origin: int) -> Floats:
    """A likeness, with its excess over all talk before the first statement, and its ratio to that statement's."""
    own, earlier = alike[:, :_COMPARED], in_talk[:origin, :_COMPARED].max(axis=0, initial=0)
    return np.hstack([alike, np.maximum(own - earlier, 0), np.minimum(own / (in_talk[origin, :_COMPARED] + 0.05), 1.2)])


def context(talk: Talk, claim: Claim, chance: Floats) -> Floats:
    """Each utterance's place in the talk, and its likeness to the others that seem to be about the claim."""
    n, origin = len(talk), claim.origin
    place = np.arange(n) - origin
    # Nothing before the first statement states the claim, so whatever resembles it there is a decoy.
    decoys, later = np.where(place < 0, chance, 0), np.where(place > 0, chance, 0)
    seeds = np.where(place == 0, 1, later)
    columns = [chance, chance / (later.max() + 0.05)]
    for index in (talk.meanings, talk.pairs):
        vectors = index.unit_texts
        own = vectors.power(2).sum(axis=1)
        for weights in (seeds**2, decoys**2):
            columns.append(3 * (vectors @ (vectors.T @ weights) - own * weights) / (weights.sum() - weights + 0.5))
        top = np.argsort(-seeds, kind="stable")[:_SEEDS]
        alike = vectors @ vectors[top].toarray().T
        columns.append(2 * alike[:, 0])
        alike[top, np.arange(len(top))] = 0
        columns.append(2 * (alike * seeds[top]).max(axis=1))
    for reach in (2, 8):
        kernel = np.exp(-np.abs(np.arange(-3 * reach, 3 * reach + 1)) / reach)
        kernel[3 * reach] = 0
        columns.append(2 * np.convolve(seeds, kernel / kernel.sum())[3 * reach : 3 * reach + n])
    for group in (np.unique(talk.authors.astype(str), return_inverse=True)[1], talk.ballots):
        columns.append((np.bincount(group, seeds)[group] - seeds) / np.bincount(group)[group])
    columns[-1] *= talk.ballots > 0
    columns += [
        np.log1p(np.abs(place)) / 4,
        np.clip(talk.rounds - talk.rounds[origin], 0, 2) / 2,
        talk.authors == talk.authors[origin],
        talk.is_reason,
    ]
    return np.column_stack(columns)
