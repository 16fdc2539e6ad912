"""What a notebook uses to get its games."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from turncoat.cache import cache_folder
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.memo import Memo
from turncoat.datasets.catalog import GAMES, NAMES, dataset
from turncoat.errors import DownloadError, NotAnswerable
from turncoat.files import fingerprint
from turncoat.loading import open_source
from turncoat.report.entry import Entry
from turncoat.report.kept import NOT_TO_KEEP
from turncoat.terminal import PLAN_VARIABLE


def start() -> "Run":
    """Set the project's style, and find out whether a command or a person runs this notebook.

    Under ``turncoat paper`` and ``turncoat report``, figures are saved. In Jupyter they are only shown.
    """
    import matplotlib as mpl

    from turncoat.plot.style import STYLE

    mpl.rcParams.update(STYLE)
    return Run(json.loads(os.environ.get(PLAN_VARIABLE, "{}")))


class Run:
    """One run of a notebook. Get it from :func:`start`."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self._missing: dict[str, str] = plan.get("missing", {})
        self._logs: str | None = plan.get("logs")
        self._probes: bool = plan.get("probes", True)
        self._folder = Path(plan["folder"]) if "folder" in plan else None
        self._loaded: dict[tuple[str, bool], Corpus] = {}
        self._entries = 0
        #: What ``turncoat report --randomized`` declared.
        self.randomized: list[str] = plan.get("randomized", [])

    @property
    def names(self) -> list[str]:
        """The public corpora that this run has."""
        return [name for name in NAMES if name not in self._missing]

    def corpus(self, *names: str, probes: bool = True) -> Corpus:
        """Those of the named public corpora that this run has, joined. By default all the corpora of games.

        MafiaScope comes with its belief probes, if the run has them.
        """
        return open_source([*self._corpora(names, probes).values()])

    def each(self, study: Callable[[Corpus], pl.DataFrame], *names: str, probes: bool = True) -> pl.DataFrame:
        """A study's table for each of these corpora that can answer it, stacked, with the column ``corpus``."""
        tables, reasons = [], []
        for name, corpus in self._corpora(names, probes).items():
            try:
                tables.append(study(corpus).select(pl.lit(name).alias("corpus"), pl.exclude("corpus")))
            except NotAnswerable as reason:
                reasons.append(f"{name}: {reason}")
        if not tables:
            raise NotAnswerable(" ".join(reasons))
        return pl.concat(tables, how="diagonal_relaxed")

    def logs(self, otherwise: Any) -> Corpus:
        """The logs that ``turncoat report`` was given. In Jupyter, ``otherwise``: anything that ``load`` takes."""
        return open_source(self._logs or otherwise)

    def cached(self, name: str, work: Callable[..., pl.DataFrame], **arguments: Any) -> pl.DataFrame:
        """The slow table ``work(**arguments)``, kept on disk until the arguments or the package's code change.

        Arguments are plain values. Nothing else that ``work`` uses may vary, but for the corpora of this run.
        """
        key = json.dumps([arguments, self.names, self._probes], sort_keys=True)

        def boxed(_: list[str]) -> pl.DataFrame:
            return work(**arguments).select(game_id=pl.lit(key), row=pl.struct(pl.all()))

        rows = Memo(cache_folder() / "notebooks").rows(name, fingerprint("**/*"), [key], boxed)
        return rows["row"].struct.unnest()

    def reads_own_files(self) -> None:
        """Say that this notebook reads files of yours, so that its figures are never taken from the cache."""
        if self._folder:
            (self._folder / NOT_TO_KEEP).touch()

    @contextmanager
    def figure(self, name: str, title: str, *, main: bool = False) -> Iterator[Entry]:
        """A block that makes one figure or table. If the games cannot support it, the report says why and goes on.

        In the paper, all but the ``main`` ones go to the supplement.
        """
        self._entries += 1
        entry = Entry(name, title, self._entries, self._folder, quoting=bool(self._logs), main=main)
        try:
            yield entry
        except NotAnswerable as reason:
            entry._skip(str(reason))
        finally:
            if self._folder:
                with suppress(KeyError):
                    sys.modules["matplotlib.pyplot"].close("all")

    def _corpora(self, names: tuple[str, ...], probes: bool) -> dict[str, Corpus]:
        present = [name for name in names or GAMES if name not in self._missing]
        if not present:
            raise NotAnswerable(" ".join(self._missing[name] for name in names or GAMES))
        probes = probes and self._probes
        for name in present:
            if (name, probes) not in self._loaded:
                self._loaded[name, probes] = self._open(name, probes)
        return {name: self._loaded[name, probes] for name in present}

    def _open(self, name: str, probes: bool) -> Corpus:
        """In Jupyter, no command has tried the probes beforehand."""
        try:
            return open_source(name, probes=probes)
        except DownloadError as error:
            if not (probes and any(file.is_probe for file in dataset(name).files)):
                raise
            corpus, self._probes = open_source(name), False
            print(f"{error} Going on without its belief probes.")
            return corpus
