"""Replays a recorded game up to one moment, and goes on from there with one thing changed."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from turncoat.arenas import ARENAS
from turncoat.arenas.player import Move, as_chosen
from turncoat.arenas.settings import parse
from turncoat.corpus.builder import Row
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.store import is_saved_corpus
from turncoat.errors import InputError, unknown
from turncoat.loading import open_source
from turncoat.play.design import Assignment
from turncoat.play.experiment import Document, experiment_from, parsed, set_in
from turncoat.play.match import Match
from turncoat.play.settings import Experiment, Fork


class Recorded(NamedTuple):
    """A move, with the ``seq`` that it followed."""

    player: str
    act: str
    seq: int
    move: Move

    def __repr__(self) -> str:
        """Journals know their parents by a hash of this, so it must stay as it is whatever a move comes to hold."""
        move = self.move
        words = f"words={move.words!r}, target={move.target!r}, reasoning={move.reasoning!r}, raw={move.raw!r}"
        rest = f"fault={move.fault!r}, prompt_tokens=0, completion_tokens=0"
        return f"({self.player!r}, {self.act!r}, {self.seq}, Move({words}, {rest}))"


class Parent(NamedTuple):
    """``moves`` are those before the fork point."""

    cluster: str
    game_id: str
    seed: int
    about: Row
    moves: list[Recorded]


def read_parents(document: Document, folder: Path) -> list[Parent]:
    """The recorded games that reach the fork point."""
    fork = parse(Fork, document["fork"], "fork")
    source = folder / Path(fork.of).expanduser()
    if not fork.of or not is_saved_corpus(source):
        raise InputError(f"`fork.of` must be a folder that `turncoat play` wrote, and {source} is none.")
    corpus = open_source(source)
    for game_id in set(fork.games).difference(corpus.games["game_id"]):
        raise unknown("game in `fork.games`:", game_id, corpus.games["game_id"])
    corpus = corpus.select(fork.games) if fork.games else corpus
    forkable = [name for name, rules in ARENAS.items() if rules.stages]
    recorded = pl.col("meta").str.json_path_match("$.design.arena").is_in(forkable) & pl.col("parent_id").is_null()
    corpus = corpus.filter(recorded)
    if not len(corpus) or corpus.games["experiment"].n_unique() > 1:
        raise InputError(
            f"`fork.of`: {source} must hold one experiment of {' or '.join(forkable)} by `turncoat play`, and not its "
            "forks."
        )
    moves = _moves(corpus, fork)
    games = corpus.games.select("cluster", "game_id", "seed", "meta").sort("game_id").rows()
    parents = [Parent(row[0], row[1], row[2], json.loads(row[3]), moves[row[1]]) for row in games if row[1] in moves]
    if not parents:
        raise InputError(f"`fork.day`: no game of {source} reaches day {fork.day}. Choose an earlier one.")
    return parents


def _moves(corpus: Corpus, fork: Fork) -> dict[str, list[Recorded]]:
    """For each game that reaches the fork point."""
    stages = ARENAS[corpus.games["game_type"][0]].stages
    if fork.at not in stages:
        raise unknown("value of `fork.at`:", fork.at, stages)
    thoughts = corpus.reasoning.unique(["game_id", "ref"], keep="first").select("game_id", "ref", thought="text")
    turns = corpus.probes.join(thoughts, on=["game_id", "ref"], how="left", maintain_order="left")
    opens = (pl.col("round") == fork.day) & pl.col("kind").is_in(stages[fork.at])
    moves: dict[str, list[Recorded]] = {game_id: [] for game_id in turns.filter(opens)["game_id"]}
    for row in turns.filter((opens.any() & (opens.cum_sum() == 0)).over("game_id")).iter_rows(named=True):
        made = json.loads(row["parsed"])
        move = Move(made["words"], as_chosen(made["target"]), row["thought"] or "", row["answer"], made["fault"])
        move = move._replace(action=made.get("action", ""))
        moves[row["game_id"]].append(Recorded(row["player"], row["kind"], row["seq"], move))
    return moves


def fork_document(document: Document, parent: Parent) -> Document:
    """A fork's file says only what changes, and where the models are. The rest is the parents' design."""
    earlier = parsed(parent.about["design"])
    design, rules = earlier.design(), earlier.rules
    given = parsed(document | {"arena": earlier.arena})
    fixed = [name for name, condition in rules.conditions.items() if not condition.in_forks]
    if len(given.conditions) != 1 or given.conditions.keys() & fixed:
        only_here = [name for name, condition in rules.conditions.items() if not condition.in_new_games]
        raise InputError(
            "`conditions` must name exactly one condition in a fork."
            + f" These cannot begin in mid-game: {', '.join(fixed)}." * bool(fixed)
            + "".join(f" To put in a move, use {name} = [false, true]." for name in only_here)
        )
    rules.check(earlier, earlier.conditions | given.conditions)
    addresses, inherited = _addresses(given, design["players"]), ["arena", "notes", *rules.tables.model_fields]
    own = [condition.table for name, condition in rules.conditions.items() if name in given.conditions]
    for key in inherited:
        if key in document and key not in own and given.model_dump()[key] != design.get(key):
            raise InputError(f"`{key}` is taken from the parents, since a fork changes one thing. Remove it.")
    if document["name"] == design["name"]:
        raise InputError("`name` is that of the parents' experiment. Give the forks another.")
    players = [entrant | addresses[entrant["name"]] for entrant in design["players"]]
    return {key: design[key] for key in inherited if key in design} | document | {"players": players}


def _addresses(given: Experiment, entrants: list[Row]) -> dict[str, Row]:
    """The parents' players stay as they were. Only where their models are reached is not on record."""
    own, known = {entrant.name: entrant for entrant in given.players}, {row["name"]: row for row in entrants}
    for name in own.keys() - known.keys():
        raise unknown("player of the parents in `players.name`:", name, known)
    found: dict[str, Row] = {}
    for name, entrant in known.items():
        found[name] = {}
        for table in ("model", "scripted"):
            asked = set_in(getattr(given, table)) | set_in(getattr(own.get(name, given), table))
            recorded = entrant.get(table, {})
            for key in (key for key in recorded if asked.get(key, recorded[key]) != recorded[key]):
                raise InputError(
                    f"`{table}.{key}` is taken from the parents, since a fork changes one thing. Remove it."
                )
            found[name][table] = asked | recorded
    return found


def forked(experiment: Experiment, fork: Fork, assignment: Assignment) -> Match:
    """The parent's game at the fork point, under the fork's arms."""
    parent: Parent = assignment.subject
    start = assignment._replace(seed=parent.seed, arms=parent.about["arms"], subject=None)
    match = Match(experiment_from(parent.about["design"]), start, parent.about.get("notes", {}))
    arena = match.arena
    arena.stop_at = fork.day, fork.at
    arena.advance()
    with suppress(InputError):
        for player, _, _, move in parent.moves:
            arena.move(player, move)
    replayed = [(row["player"], row["kind"], row["seq"]) for row in arena.table.rows["probes"]]
    if arena.stop_at or replayed != [move[:3] for move in parent.moves]:
        raise InputError(
            f"{parent.game_id} does not replay as it was recorded. Fork it with the turncoat that played it."
        )
    [(name, arm)] = assignment.arms.items()
    arena.table.describe(intervention="resample" if arena.arms[name] == arm else f"{name}={arm}".lower())
    match.join(experiment, assignment)
    arena.fork(parent.game_id, experiment, assignment.arms)
    return match
