"""What a user can say about how their logs are to be read."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from turncoat.decoding import checked_encoding
from turncoat.games import Game
from turncoat.io.columns import ColumnMap, checked_map
from turncoat.io.extraction import Extractor, extractor


@dataclass(frozen=True)
class ReadOptions:
    # The folder that the user named, or else the file's own.
    root: Path = Path()
    probes: bool = False
    columns: ColumnMap = field(default_factory=dict)
    extract: Extractor | None = None
    encoding: str | None = None
    game: Game | None = None
    # A public corpus is read alike whatever else is installed.
    plugins: bool = False


def read_options(
    probes: bool,
    columns: Mapping[str, str | None] | None,
    answer_pattern: str | None,
    encoding: str | None,
    game: Game | str | os.PathLike[str] | None = None,
) -> ReadOptions:
    """The arguments of :func:`turncoat.load`, checked before any file is opened."""
    extract = None if answer_pattern is None else extractor(answer_pattern)
    encoding = None if encoding is None else checked_encoding(encoding)
    return ReadOptions(
        probes=probes,
        columns=checked_map(columns or {}),
        extract=extract,
        encoding=encoding,
        game=None if game is None else Game.load(game),
        plugins=True,
    )
