"""The pinned commit and the checksums of each public corpus."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from turncoat.io.mafiascope_probes import FILE as PROBE_FILE

GAMES = ("avalon-nlu", "llmafia", "avalon-agents", "clocktower", "mafiascope", "revac", "aiwolf-nlp", "grail-avalon")
# People who give estimates, with or without seeing those of others. They have no talk and no teams.
EXPERIMENTS = ("wisdom-of-threads", "clinicians")
NAMES = (*GAMES, *EXPERIMENTS)
#: What the paper calls them.
TITLES = {
    "avalon-nlu": "Avalon (people)",
    "llmafia": "Mafia (mixed)",
    "avalon-agents": "Avalon (agents)",
    "clocktower": "Clocktower (agents)",
    "mafiascope": "Mafia (agents)",
    "revac": "Mafia (Revac's cases)",
    "aiwolf-nlp": "Werewolf (agents)",
    "grail-avalon": "Avalon (mixed)",
    "wisdom-of-threads": "Guessers of dots",
    "clinicians": "Clinicians",
}


class RemoteFile(NamedTuple):
    path: str
    sha256: str
    bytes: int

    @property
    def is_probe(self) -> bool:
        return self.path.endswith(PROBE_FILE)


class Dataset(NamedTuple):
    name: str
    repository: str
    commit: str
    files: tuple[RemoteFile, ...]

    @property
    def upstream(self) -> str:
        owner_and_name = self.repository.removeprefix("https://github.com/")
        return f"https://raw.githubusercontent.com/{owner_and_name}/{self.commit}"

    @property
    def archives(self) -> str:
        """Below this, a commit's name gives its whole tree as one packed file."""
        return f"https://codeload.github.com/{self.repository.removeprefix('https://github.com/')}/tar.gz"


@cache
def dataset(name: str) -> Dataset:
    entry = json.loads(Path(__file__).with_name("manifest.json").read_bytes())[name]
    files = tuple(RemoteFile(path, file["sha256"], file["bytes"]) for path, file in entry["files"].items())
    return Dataset(name, entry["repository"], entry["commit"], files)
