"""Each round's speeches, and the chances to accuse that they gave.

A set of players is an integer with a bit for each, so that no speech needs a row for every possible target.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import polars as pl

from turncoat.annotate.stances import in_scope
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY
from turncoat.features.audience import Players
from turncoat.features.edges import alignment_edges
from turncoat.features.living import lifetimes
from turncoat.features.open_play import TALK_ONLY, pooled
from turncoat.features.speaking_order import BY_DAY

#: How many of a player's accusers the speaker has heard, whether the last speech that they heard accused that
#: player, and how many speeches the round has had. From 8 on, these are rounded down to a power of two.
Situation = tuple[int, bool, int]
_EXACT_PLACES = 8
_ROW = ["game_id", "seq"]


class Speech(NamedTuple):
    ref: str
    speaker: str
    #: The other living players, or nobody if the speaker is dead.
    candidates: Players
    accused: Players
    #: Who hears it, with None for all, and the place of the speech after which they do, or 0 for at once.
    hearings: Sequence[tuple[Sequence[str] | None, int]]
    #: How many of the game's players had died by then.
    deaths: int


class Round(NamedTuple):
    game_id: str
    number: int
    #: In the order of their bits.
    players: Sequence[str]
    speeches: list[Speech]


def rounds_of(corpus: Corpus) -> Iterator[Round]:
    """The talk by day, whispers included. Introductions are no debate, and a vote's reason says the vote again."""
    games = pooled(in_scope(corpus))
    seats = lifetimes(games).select("game_id", "player", "died_seq").group_by("game_id").agg("player", "died_seq")
    tables = {game_id: (players, died) for game_id, players, died in seats.iter_rows()}
    for game_id, rows in groupby(_speeches(games).iter_rows(), itemgetter(0)):
        players, died = tables[game_id]
        bits = {player: 1 << place for place, player in enumerate(players)}
        deaths = sorted((seq, bits[player]) for player, seq in zip(players, died, strict=True) if seq is not None)
        living = [sum(bits.values())]
        for _, bit in deaths:
            living.append(living[-1] & ~bit)
        moments = [seq for seq, _ in deaths]
        for number, said in groupby(rows, itemgetter(1)):
            yield Round(game_id, number, players, [*_read([*said], bits, moments, living)])


def _speeches(games: Corpus) -> pl.DataFrame:
    said = games.utterances.filter(IS_PLAY, BY_DAY, kind="speech").select("game_id", "round", "seq", "ref", "speaker")
    accused = alignment_edges(games, weights=TALK_ONLY).filter(relation="accuse").group_by(_ROW).agg("target")
    heard = games.audiences.join(said, on=_ROW, how="semi")
    private = heard.filter(~pl.col("public")).select(*_ROW, "learned_seq", "listeners")
    heard = pl.concat([private, heard.filter("public").select(*_ROW, "learned_seq")], how="diagonal")
    return (
        said.join(games.players.select("game_id", speaker="player"), on=["game_id", "speaker"], how="semi")
        .join(accused, on=_ROW, how="left")
        .join(heard.group_by(_ROW).agg("listeners", "learned_seq"), on=_ROW)
        .sort("game_id", "round", "seq")
    )


def _read(rows: list[Any], bits: dict[str, Players], deaths: list[int], living: list[Players]) -> Iterator[Speech]:
    seqs = [row[2] for row in rows]
    for _, _, seq, ref, speaker, targets, listeners, learned in rows:
        dead = bisect_right(deaths, seq)
        others = living[dead] & ~bits[speaker]
        accused = sum(bits.get(target, 0) for target in set(targets or ()))
        places = (bisect_right(seqs, moment) - 1 if moment > seq else 0 for moment in learned)
        hearings = [*zip(listeners, places, strict=True)]
        yield Speech(ref, speaker, others if living[dead] & bits[speaker] else 0, accused & others, hearings, dead)


def chances(speeches: Iterable[Speech], most: int) -> Iterator[tuple[Speech, Situation, Players]]:
    """For each speech, the players whom its speaker has yet to accuse, in groups that share a situation."""
    own: defaultdict[str, Players] = defaultdict(int)
    aloud: defaultdict[str, Players] = defaultdict(int)
    whispered: defaultdict[str, dict[str, Players]] = defaultdict(dict)
    due: defaultdict[int, list[tuple[Sequence[str] | None, Speech]]] = defaultdict(list)
    # Entry k holds the players who have more than k accusers.
    public = [0] * most
    last, last_whisper = (-1, 0), dict[str, tuple[int, Players]]()
    for place, speech in enumerate(speeches):
        speaker, levels, recent = speech.speaker, public, last[1]
        if speaker in last_whisper:
            recent = max(last, last_whisper[speaker])[1]
            for accuser, accused in whispered[speaker].items():
                levels = _with_accuser(levels, accused & ~aloud[accuser])
        rest = speech.candidates & ~own[speaker]
        stage = place if place < _EXACT_PLACES else 1 << place.bit_length() - 1
        for heard in range(most + 1):
            if not rest:
                break
            group = rest & ~levels[heard] if heard < most else rest
            rest ^= group
            if fresh := group & recent:
                yield speech, (heard, True, stage), fresh
            if group != fresh:
                yield speech, (heard, False, stage), group ^ fresh
        own[speaker] |= speech.accused
        for listeners, held_until in speech.hearings:
            due[max(place, held_until)].append((listeners, speech))
        for listeners, said in due.pop(place, ()):
            if listeners is None:
                last = (place, said.accused)
                if new := said.accused & ~aloud[said.speaker]:
                    public = _with_accuser(public, new)
                    aloud[said.speaker] |= new
            for listener in listeners or ():
                last_whisper[listener] = (place, said.accused)
                if said.accused:
                    whispered[listener][said.speaker] = whispered[listener].get(said.speaker, 0) | said.accused


def _with_accuser(levels: list[Players], accused: Players) -> list[Players]:
    return [level | below & accused for below, level in zip([accused, *levels], levels, strict=False)]
