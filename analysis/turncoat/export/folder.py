"""The folder of an export. It is written aside first, and replaces nothing but an earlier export."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from turncoat.errors import InputError
from turncoat.outputs import Outputs


def staged(folder: str | os.PathLike[str], names: Iterable[str] = ()) -> AbstractContextManager[Path]:
    """A folder to write in, whose files move to ``folder`` once all are whole. ``names`` are checked first."""
    return Outputs(folder, "export").replacing_all(names)


def check_export(folder: Path, logs: Iterable[str]) -> None:
    """An export replaces the one before it, which therefore must not be what it is made from."""
    outputs = Outputs(folder, "export")
    outputs.check()
    root = outputs.folder.resolve()
    files = {root / name for name in outputs.checksums()}
    places = files | {parent for file in files for parent in file.parents if parent.is_relative_to(root)}
    for log in logs:
        if Path(os.path.realpath(log)) in places:
            raise InputError(f"{log} is an earlier export, which this one would replace. Choose another --out.")
