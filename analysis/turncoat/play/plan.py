"""An experiment made ready to play: its settings, its assignment, and how each game is played."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turncoat.corpus.builder import Row
from turncoat.errors import naming
from turncoat.files import sha256
from turncoat.play.design import Assignment, assign
from turncoat.play.experiment import Document, experiment_from, locate, parsed, read_document
from turncoat.play.forks import fork_document, forked, read_parents
from turncoat.play.match import Hire, Match
from turncoat.play.settings import Experiment


@dataclass(frozen=True)
class Plan:
    """``subjects`` are the arena's, or the parents of forks."""

    path: Path
    experiment: Experiment
    subjects: Sequence[Any]
    series: list[list[Assignment]]

    @property
    def games(self) -> list[Assignment]:
        return [game for series in self.series for game in series]

    @property
    def fingerprint(self) -> dict[str, str]:
        """Of the subjects, under the key that names their file. The file may move, but not change."""
        key = "fork.of" if self.experiment.fork else self.experiment.rules.subjects_key
        return {key: sha256(repr(self.subjects).encode())} if self.subjects else {}

    def play(self, series: Sequence[Assignment], hire: Hire, notes: Mapping[str, str]) -> Iterator[tuple[str, Row]]:
        """Each game's id and record. ``notes`` are those from the game before the first."""
        experiment = self.experiment
        for game in series:
            match = forked(experiment, experiment.fork, game) if experiment.fork else Match(experiment, game, notes)
            record = match.play(hire)
            notes = record.get("notes", {})
            yield game.game_id, record


def make_plan(file: str | os.PathLike[str], settings: Mapping[str, Any], *, scripted: bool) -> Plan:
    """``settings`` replace those of the file. Paths in it start from its own folder."""
    path = locate(file)
    document, parents = _merged(read_document(path), settings), []
    with naming(path):
        if document.get("fork") is not None and ("arena" not in document or parsed(document).fork):
            parents = read_parents(document, path.parent)
            document = fork_document(document, parents[0])
        experiment = experiment_from(document, scripted=scripted)
        subjects = parents or experiment.rules.subjects(experiment, experiment.conditions, path.parent)
        return Plan(path, experiment, subjects, assign(experiment, subjects))


def _merged(document: Mapping[str, Any], settings: Mapping[str, Any]) -> Document:
    def both(key: str) -> bool:
        return isinstance(document.get(key), dict) and isinstance(settings[key], dict)

    return {**document, **{key: _merged(document[key], new) if both(key) else new for key, new in settings.items()}}
