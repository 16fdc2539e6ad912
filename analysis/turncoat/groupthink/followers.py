"""Who follows, who is followed and who is suspected, from the accusations of each round."""

from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.features import needs
from turncoat.features.audience import Players
from turncoat.features.declaration import study
from turncoat.groupthink.suspicion.rounds import Round, Speech, rounds_of
from turncoat.inference.measures import Excess

# The measure, the player, the ref, the trials, the hits, and the hits that chance gives.
Case = tuple[str, str, str | None, int, int, float]
_COLUMNS = {
    **{"game_id": schema.TEXT, "round": schema.INTEGER, "measure": schema.TEXT, "player": schema.TEXT},
    **{"ref": schema.TEXT, "n": schema.INTEGER, "value": schema.INTEGER, "baseline": schema.NUMBER},
}


@study(question="Who joins others' accusations, whose are joined, and who is accused?", needs=[needs.talk])
def follow_rates(corpus: Corpus) -> Excess:
    """Following, being followed and being suspected in open talk, for :func:`compare` to set group against group.

    Each estimate is :math:`k / n - b`, for k hits in n trials. The baseline b is the rate if every speaker
    accused as many players as they did, but chose them at random among the living. A speaker counts once for each
    round and target, so long, split and repeated messages weigh no more. Those who follow may only have seen the
    same evidence: this is agreement, not influence. Over all players, ``is suspected`` is 0 by construction.

    ================  =============================================================================
    measure           a trial, and when it is a hit
    ================  =============================================================================
    ``follows``       the player accuses someone, when others have accused some of the table but
                      not all: the target is one of those
    ``is followed``   the player is the round's first to accuse someone, and another player then
                      accuses anybody anew: they accuse that target too
    ``is suspected``  another player accuses anybody in the round: they accuse this player
    ================  =============================================================================

    See Also
    --------
    compare : people against agents, with ``among={"team": "good"}`` where the groups differ in team.
    conformity : the same question of votes cast in turn.
    suspicion_spread, belief_shifts : whether accusations spread, and what would show a cause.

    References
    ----------
    .. [1] Manski (1993). Identification of endogenous social effects: the reflection problem. Review of Economic
       Studies 60(3).

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.groupthink.follow_rates(tc.simulate_games(20))["measure"].to_list()
    ['follows', 'is followed', 'is suspected']
    """
    rows = [(own.game_id, own.number, *case) for own in rounds_of(corpus) for case in _cases(own)]
    return Excess(pl.DataFrame(rows, _COLUMNS, orient="row"), "value", n="n", baseline="baseline", by="measure")


def _cases(talk: Round) -> Iterator[Case]:
    speeches = _first_accusations(talk)
    accused: Players = 0
    first_refs: dict[int, str] = {}
    for place, speech in enumerate(speeches):
        made, joinable = speech.accused.bit_count(), speech.candidates & accused
        if joinable and joinable != speech.candidates:
            chance = made * joinable.bit_count() / speech.candidates.bit_count()
            yield "follows", speech.speaker, speech.ref, made, (speech.accused & accused).bit_count(), chance
        if opened := speech.accused & ~accused:
            later = _by_speaker([own for own in speeches[place + 1 :] if own.speaker != speech.speaker])
            yield "is followed", speech.speaker, speech.ref, *_hits(opened, later)
            first_refs |= {seat: speech.ref for seat in range(len(talk.players)) if opened >> seat & 1}
        accused |= speech.accused
    accusers = _by_speaker(speeches)
    for seat, player in enumerate(talk.players):
        if (found := _hits(1 << seat, accusers))[0]:
            yield "is suspected", player, first_refs.get(seat), *found


def _first_accusations(talk: Round) -> list[Speech]:
    """The open speeches that accuse anybody anew. Whom the speaker has accused already is no candidate."""
    own: defaultdict[str, Players] = defaultdict(int)
    found = []
    for speech in talk.speeches:
        before = own[speech.speaker]
        is_open = any(listeners is None for listeners, _ in speech.hearings)
        if is_open and (new := speech.accused & speech.candidates & ~before):
            found.append(speech._replace(accused=new, candidates=speech.candidates & ~before))
            own[speech.speaker] |= new
    return found


def _by_speaker(speeches: list[Speech]) -> list[tuple[Players, Players]]:
    """For each speaker, whom they could have accused in these speeches, and whom they did."""
    found: dict[str, tuple[Players, Players]] = {}
    for speech in speeches:
        candidates, accused = found.get(speech.speaker, (0, 0))
        found[speech.speaker] = (candidates | speech.candidates, accused | speech.accused)
    return [*found.values()]


def _hits(targets: Players, accusers: list[tuple[Players, Players]]) -> tuple[int, int, float]:
    trials, hits, chance = 0, 0, 0.0
    for candidates, accused in accusers:
        possible = (targets & candidates).bit_count()
        trials, hits = trials + possible, hits + (targets & accused).bit_count()
        chance += possible * accused.bit_count() / candidates.bit_count()
    return trials, hits, chance
