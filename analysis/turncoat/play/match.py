"""One game of an experiment: an arena, with entrants in its seats and its place in the design on record."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from turncoat.arenas.arena import Arena
from turncoat.arenas.player import Player
from turncoat.arenas.table import Table
from turncoat.corpus.builder import Row
from turncoat.play.design import Assignment, line_up
from turncoat.play.settings import Entrant, Experiment

# Makes the player of one entrant for one game.
Hire = Callable[[Entrant, Arena[Any]], Player]


class Match:
    """``notes`` are what each copy of an entrant wrote after its last game. ``kind`` is a subclass of the arena."""

    def __init__(
        self,
        experiment: Experiment,
        assignment: Assignment,
        notes: Mapping[str, str],
        kind: type[Arena[Any]] | None = None,
    ) -> None:
        facts = {"game_type": experiment.arena, "cluster": assignment.cluster, "language": "en"}
        rules, seed = kind or experiment.rules, assignment.seed
        table = Table(assignment.game_id, seed, source=experiment.name, dead_listen=rules.dead_listen, **facts)
        self.arena = rules(table, experiment, assignment.arms, assignment.subject)
        seated = dict(zip(table.roster, line_up(experiment.seated, [*table.teams.values()], seed), strict=True))
        self._places = {player: experiment.players.index(entrant) for player, (entrant, _) in seated.items()}
        self._keepers = {player: keeper for player, (_, keeper) in seated.items()}
        self._notes = notes
        if "notes" in rules.conditions:
            table.about["notes"] = dict(notes)
            self.arena.notes = {player: notes[keeper] for player, keeper in self._keepers.items() if keeper in notes}
            for seat in table.rows["players"]:
                seat["meta"] = json.dumps({"notes_of": self._keepers[seat["player"]]}, ensure_ascii=False)
        self.join(experiment, assignment)

    def join(self, experiment: Experiment, assignment: Assignment) -> None:
        """A fork does this a second time, when it leaves its parent."""
        table, self._experiment = self.arena.table, experiment
        self.entrants = {player: experiment.players[place] for player, place in self._places.items()}
        for seat in table.rows["players"]:
            seat["human"] = False
            if seat.get("model") != "confederate":
                seat["model"] = self.entrants[seat["player"]].name
        table.seed = assignment.seed
        table.columns |= {"experiment": experiment.name, "seed": assignment.seed, "tokens": 0, **assignment.arms}
        table.about |= {"design": experiment.design(), "arms": table.about.get("arms", {}) | assignment.arms}
        scripted = any(entrant.kind == "scripted" for entrant in experiment.players)
        table.describe(corpus=experiment.name, simulated=scripted or table.rows["games"][0]["simulated"])

    def play(self, hire: Hire) -> Row:
        """Play to the end, and give the record."""
        arena = self.arena
        players = {player: hire(entrant, arena) for player, entrant in self.entrants.items()}
        if arena.host_name:
            players[arena.host_name] = hire(self._experiment.host, arena)
        arena.advance()
        while arena.waiting:
            player, turn = next(iter(arena.waiting.items()))
            arena.move(player, players[player](turn))
        return self.record()

    def record(self) -> Row:
        """The finished game, as JSON can hold it."""
        table, experiment = self.arena.table, self._experiment
        any_role = self.arena.has_teams and all(entrant.team == "any" for entrant in experiment.seated)
        shuffled = ["seat", *["role"] * any_role, *table.rows["games"][0]["randomized"]]
        table.describe(randomized=[*shuffled, *experiment.treatments], meta=table.about)
        notes = {**self._notes, **{self._keepers[player]: words for player, words in self.arena.notes.items()}}
        record = {"rows": dict(table.rows), "columns": table.columns}
        return record | {"notes": notes} if "notes" in table.about else record
