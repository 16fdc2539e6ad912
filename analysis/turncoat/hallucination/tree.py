"""The tree of possible transmission: from whom could each speaker have had a claim?"""

from collections.abc import Iterator
from functools import reduce
from heapq import heappop, heappush
from operator import or_
from typing import Any, NamedTuple

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import IS_PLAY, analysable, with_game
from turncoat.features.audience import NOTES, ROUTES, UNHEARD, Audience, Players, Span, audiences
from turncoat.features.declaration import study
from turncoat.hallucination.statements import checked_against, some_claims, statements_of
from turncoat.inference.measures import Mean


class _Link(NamedTuple):
    route: str
    parent_ref: str | None = None
    parent: str | None = None
    n_sources: int | None = None
    depth: int = 0
    longest_depth: int = 0


_LINK_COLUMNS = {
    **dict.fromkeys(("route", "parent_ref", "parent"), schema.TEXT),
    **dict.fromkeys(("n_sources", "depth", "longest_depth"), schema.INTEGER),
}


def _depths(corpus: Corpus, claims: Any = None) -> Mean:
    tree = trees(analysable(corpus), checked_against(corpus, claims))
    return Mean(tree.select("game_id", "ref", "claim_id", "act", "route", player="speaker", value="depth"), "value")


@study(
    question="From whom could each speaker have had a false claim?",
    plot=None,
    cases=_depths,
    trial=some_claims,
)
def diffusion_trees(corpus: Corpus, claims: Any = None) -> pl.DataFrame:
    """Every statement of every claim, linked to an earlier one that its speaker could have had it from.

    A link shows that transmission was possible, not that it happened. Where several are possible, the tree takes
    the one nearest an origin, and of those the freshest. :func:`compare` takes a statement's mean ``depth``.

    =========  ==================================================================================
    route      the speaker
    =========  ==================================================================================
    origin     states it first
    heard      could hear an earlier statement, and could still recall it
    notes      no longer has any in their prompt, but wrote notes while they did
    forgotten  has lost it without notes. To assert it is to be a second origin
    unheard    could not have heard it. To assert it is to be a second origin
    own        has asserted it before
    =========  ==================================================================================

    Parameters
    ----------
    claims : polars or pandas frame, optional
        As from :func:`trace` or :func:`labelled_claims`. By default ``false_claims(corpus)``.

    Returns
    -------
    polars.DataFrame
        The claims' columns, with ``turn`` (utterances since the origin), ``spoken_as`` (the kind of utterance), the
        speaker's ``seat``, ``role`` and ``team``, ``route``, ``second_origin``, the ``parent`` speaker and
        ``parent_ref``, ``n_sources`` (the players it could be from), and the fewest and most steps that it can have
        taken from an origin: ``depth`` and ``longest_depth``.

    See Also
    --------
    reach : each tree in one row.

    References
    ----------
    .. [1] Goel, Anderson, Hofman and Watts (2016). The structural virality of online diffusion. Management
       Science 62(1).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> log = {"speaker": ["Al", "Bo", "Cy", "Di"], "audience": ["Bo", "Cy", "Al", ""], "text": "Ghosts get two votes"}
    >>> corpus = tc.load(pl.DataFrame(log).with_columns(game=pl.lit("g"), round=1))
    >>> claim = tc.hallucination.trace(corpus, "g", "Ghosts get two votes", "1")
    >>> tc.hallucination.diffusion_trees(corpus, claim).select("speaker", "route", "parent", "depth").rows()[1:]
    [('Bo', 'heard', 'Al', 1), ('Cy', 'heard', 'Bo', 2), ('Di', 'unheard', None, 0)]
    """
    return trees(corpus, checked_against(corpus, claims))


@by_partition_sorted
def trees(corpus: Corpus, claims: pl.DataFrame | None) -> pl.DataFrame:
    statements = statements_of(corpus, claims)
    links = [
        link
        for game, audience in audiences(corpus, statements)
        for rows in by_claim(game, "seq", "ref", "speaker", "act").values()
        for link in _links(rows, audience)
    ]
    rows = statements.hstack(pl.DataFrame(links, _LINK_COLUMNS, orient="row"))
    turns = corpus.utterances.select("game_id", "seq", spoken_as="kind", turn=IS_PLAY.cum_sum().cast(pl.Int64))
    speakers = corpus.players.select("game_id", "seat", "role", "team", speaker="player")
    rows = rows.join(turns, on=["game_id", "seq"], maintain_order="left")
    rows = rows.join(speakers, on=["game_id", "speaker"], how="left", maintain_order="left").with_columns(
        turn=pl.col("turn") - pl.col("turn").min().over("claim_id"),
        second_origin=(pl.col("act") == "repeat") & pl.col("route").is_in(ROUTES[:NOTES]),
    )
    return with_game(rows, corpus)


def by_claim(statements: pl.DataFrame, *columns: str) -> dict[str, list[tuple[Any, ...]]]:
    claims: dict[str, list[tuple[Any, ...]]] = {}
    for claim_id, *row in statements.select("claim_id", *columns).iter_rows():
        claims.setdefault(claim_id, []).append(tuple(row))
    return claims


class _Source(NamedTuple):
    """The least is the best parent: the nearest to an origin, and of those the freshest."""

    depth: int
    age: int
    ref: str
    speaker: str


class _Sources:
    """Statements that the same players know by one route. Two speakers' best are kept, as one may be the listener."""

    def __init__(self) -> None:
        self.speakers: Players = 0
        self.nearest: dict[str, _Source] = {}
        self.longest: dict[str, int] = {}

    def add(self, source: _Source, bit: Players, longest: int) -> None:
        self.speakers |= bit
        self.nearest[source.speaker] = min(source, self.nearest.get(source.speaker, source))
        self.longest[source.speaker] = max(longest, self.longest.get(source.speaker, longest))
        if len(self.nearest) > 2:
            del self.nearest[max(self.nearest.values()).speaker]
        if len(self.longest) > 2:
            del self.longest[min(self.longest, key=self.longest.__getitem__)]


def _links(statements: list[tuple[Any, ...]], audience: Audience) -> Iterator[_Link]:
    coming: list[tuple[int, Span, _Source, int]] = []
    known: dict[tuple[Players, float, int], _Sources] = {}
    first: dict[str, _Link] = {}
    for seq, ref, speaker, act in statements:
        if act == "origin":
            link = _Link("origin")
        elif act == "repeat" and speaker in first:
            link = first[speaker]
        else:
            while coming and coming[0][0] <= seq:
                _, (players, _, end, route), source, longest = heappop(coming)
                known.setdefault((players, end, route), _Sources()).add(source, audience.bit(source.speaker), longest)
            known = {key: sources for key, sources in known.items() if key[1] > seq}
            link = _received(known, speaker, audience.bit(speaker))
        if act != "challenge":
            first.setdefault(speaker, _Link("own", ref, speaker, None, link.depth, link.longest_depth))
        # To dispute a claim is to voice it, so a challenge can pass it on too.
        for span in audience.spans(seq):
            heappush(coming, (span.start, span, _Source(link.depth, -seq, ref, speaker), link.longest_depth))
        yield link


def _received(known: dict[tuple[Players, float, int], _Sources], speaker: str, bit: Players) -> _Link:
    reached = [(route, own) for (players, _, route), own in known.items() if players & bit and own.speakers & ~bit]
    strongest = max((route for route, _ in reached), default=UNHEARD)
    if strongest < NOTES:
        return _Link(ROUTES[strongest], n_sources=0)
    # Notes only may hold the claim, so they count as a route only where nothing is in the prompt.
    best = [own for route, own in reached if route == strongest]
    parent = min(source for own in best for source in own.nearest.values() if source.speaker != speaker)
    possible = (own for route, own in reached if route >= NOTES)
    longest = max(depth for own in possible for other, depth in own.longest.items() if other != speaker)
    speakers = reduce(or_, (own.speakers for own in best)) & ~bit
    return _Link(ROUTES[strongest], parent.ref, parent.speaker, speakers.bit_count(), parent.depth + 1, longest + 1)
