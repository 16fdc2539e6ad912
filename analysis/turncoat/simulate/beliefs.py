"""Talk with private beliefs after each speech, from worlds whose truth is known, fast enough to try thousands."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from turncoat import schema
from turncoat.corpus.bundle import Corpus

Array = NDArray[Any]
_EVIL = 2
_ACCUSES = _DEFENDS = 0.6


class World(NamedTuple):
    """Each player suspects most whoever has the most evidence against them, and may accuse that player in turn.

    Sizes of evidence are standard deviations. The chances are for each listener and speech.
    """

    private: float = 1.0  # the evidence that is a player's own
    shared: float = 0.0  # that which all have
    drift: float = 0.0  # the shared evidence that arrives during each speech, too late for its speaker
    early_drift: float = 0.0  # that which arrives just before each speech, so that its speaker acts on it first
    tell: float = 0.0  # the shared evidence about a speaker that their own speech gives
    own_drift: float = 0.3  # the private evidence that arrives during each speech
    reaction: float = 0.0  # the chance that a speaker repeats the last accusation, whatever they believe
    noise: float = 0.0  # the chance that a probe gets a random answer
    stickiness: float = 0.0  # the chance that it gets the previous answer
    misreading: float = 0.0  # the chance that a stance is missed, and half the chance that a false one is read
    persuasion: float = 0.0  # the chance that an accusation converts a listener
    threshold: int = 1  # the number of accusers that it takes
    undoing: float = 0.0  # the chance that a defence makes a listener let go


_FLAWS = {"reaction": 0.4, "noise": 0.15, "stickiness": 0.3, "misreading": 0.15}
_ALL = World(shared=1, drift=0.4, tell=1)._replace(**_FLAWS)  # type: ignore[arg-type]
WORLDS = {
    "independent players": World(),
    "shared evidence": World(shared=1.5),
    "drifting evidence": World(shared=1, drift=0.6),
    "telling speeches": World(shared=1, drift=0.4, tell=1.5),
    "reacting accusers": World(shared=1, drift=0.4, reaction=0.5),
    "noisy probes": World(shared=1, drift=0.4, noise=0.3),
    "sticky probes": World(shared=1, drift=0.4, stickiness=0.5),
    "erring reader": World(shared=1, drift=0.4, misreading=0.25),
    "identical players": World(private=0, own_drift=0, shared=1, drift=0.6),
    "all flaws": _ALL,
    "evidence with the speech": World(shared=1, early_drift=0.6),
    "simple contagion": World(shared=1, drift=0.4, persuasion=0.2),
    "simple contagion, all flaws": _ALL._replace(persuasion=0.2),
    "threshold contagion": World(shared=1, drift=0.4, persuasion=0.2, threshold=2),
    "contagion and defence": World(shared=1, drift=0.4, persuasion=0.2, undoing=0.2),
}


def simulate_beliefs(world: World, n_games: int, *, players: int = 7, rounds: int = 2, seed: int = 0) -> Corpus:
    """In each round all speak once, in seat order, and then vote for their top suspect. Nobody is eliminated.

    All are probed before the talk and after each speech. The stances are attached, so no text needs reading.
    """
    rng, days = np.random.default_rng(seed), n_games * rounds
    day, seat, shape = np.arange(days), np.arange(players), (days, players, players)

    def common(size: float) -> Array:
        return size * rng.normal(size=(days, 1, players))

    def anyone_but(own: Array) -> Array:
        return (own + rng.integers(1, players, own.shape)) % players

    def happens(chance: float, *size: int) -> Array:
        return rng.random((days, *size)) < chance

    def probed(last: Array | None) -> Array:
        answer = evidence.argmax(2)
        answer = np.where(happens(world.noise, players), anyone_but(np.broadcast_to(seat, answer.shape)), answer)
        return answer if last is None else np.where(happens(world.stickiness, players), last, answer)

    evidence = world.private * rng.normal(size=shape) + common(world.shared)
    evidence[:, seat, seat] = -np.inf
    answers, read = [probed(None)], []
    accusers, latest = np.zeros((days, players), int), np.full(days, -1)
    for speaker in seat:
        evidence += common(world.early_drift)
        view, is_speaker = evidence[:, speaker], seat == speaker
        repeats = happens(world.reaction) & (latest >= 0) & (latest != speaker)
        target = np.where(repeats, latest, view.argmax(1))
        accuses = repeats | happens(_ACCUSES)
        # A defence is of the accused whom the speaker suspects least, and never of their top suspect.
        cleared = np.where((accusers > 0) & ~is_speaker, view, np.inf)
        defends = ~accuses & happens(_DEFENDS) & (cleared.min(1) < view.max(1))
        target = np.where(accuses, target, cleared.argmin(1))
        accusers[day, target] += accuses
        latest = np.where(accuses, target, latest)
        evidence += common(world.drift) + world.own_drift * rng.normal(size=shape)
        evidence[:, :, speaker] += world.tell * rng.normal(size=(days, 1))
        listens = ~is_speaker & (seat != target[:, None])
        enough = accuses & (accusers[day, target] >= world.threshold)
        against = evidence[day, :, target]
        turns = listens & enough[:, None] & happens(world.persuasion, players)
        against = np.where(turns, np.maximum(against, evidence.max(2) + 0.5), against)
        evidence[day, :, target] = against - 10 * (listens & defends[:, None] & happens(world.undoing, players))
        answers.append(probed(answers[-1]))
        invented, missed = happens(world.misreading / 2), happens(world.misreading)
        relation = np.select([invented, missed, accuses, defends], [1, 0, 1, 2])
        read.append((relation, np.where(invented, anyone_but(np.full(days, speaker)), target)))
    relations, targets = np.transpose(read, (1, 2, 0))
    evil = rng.permuted(np.broadcast_to(seat < _EVIL, (n_games, players)), axis=1)
    return _as_corpus(np.stack(answers, 1), relations, targets, evidence.argmax(2), evil)


def _as_corpus(answers: Array, relations: Array, targets: Array, votes: Array, evil: Array) -> Corpus:
    n_games, players = evil.shape
    rounds = len(votes) // n_games

    def name(seat: str) -> pl.Expr:
        return pl.format("P{}", pl.col(seat) + 1)

    def rows(**arrays: Array) -> pl.DataFrame:
        """The first axis is the day, and the second its ``turn``."""
        day, turn = np.indices(next(iter(arrays.values())).shape)[:2]
        frame = pl.DataFrame({key: values.ravel() for key, values in (arrays | {"day": day, "turn": turn}).items()})
        game, now = pl.col("day") // rounds, pl.col("day") % rounds
        seq = now * 2 * players + pl.col("turn") + 1
        return frame.with_columns(game_id=game.cast(pl.String), round=now + 1, seq=seq, phase=pl.lit("day"))

    ref, words = pl.col("seq").cast(pl.String), dict(enumerate(("none", "accuse", "defend")))
    turns = rows(relation=relations, about=targets, vote=votes).with_columns(ref=ref, speaker=name("turn"))
    relation = pl.col("relation").replace_strict(words, return_dtype=pl.String)
    said = turns.with_columns(relation, target=pl.when(relation != "none").then(name("about")))
    text = pl.format("I {} {}.", "relation", "target").fill_null("I pass.")
    cast = turns.with_columns(pl.col("seq") + players, ballot=pl.col("round").cast(pl.String))
    seated = turns.filter(round=1).with_columns(team=np.where(evil, "evil", "good").ravel())
    roster = [f"P{seat + 1}" for seat in range(players)]
    probes = rows(about=answers, seat=np.indices(answers.shape)[2]).with_columns(pl.col("seq") - 1)
    place = ("game_id", "round", "phase", "seq", ref.alias("ref"))
    facts: dict[str, Any] = {
        "corpus": pl.lit("simulated"),
        "language": pl.lit("en"),
        "simulated": True,
        "excluded": False,
    }
    tables = {
        "games": seated.filter(turn=0).select("game_id", cluster="game_id", **facts),
        "players": seated.select("game_id", "team", player="speaker", seat="turn"),
        "utterances": said.select(*place, "speaker", text=text, kind=pl.lit("speech")),
        "stances": said.select(
            "game_id", "seq", "ref", "round", "speaker", "relation", "target", source=pl.lit("simulated")
        ),
        "votes": cast.select(
            *place, "ballot", voter="speaker", target=name("vote"), position=pl.col("turn") + 1, automatic=False
        ),
        "audiences": pl.concat(part.select("game_id", "seq") for part in (turns, cast)).with_columns(
            listeners=pl.lit(roster, schema.NAMES), public=True, learned_seq="seq"
        ),
        "beliefs": probes.select(*place, player=name("seat"), about=name("about"), kind=pl.lit("suspicion")),
    }
    return Corpus({table: schema.conform(table, frame) for table, frame in tables.items()})
