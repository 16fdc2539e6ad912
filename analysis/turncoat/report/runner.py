"""Runs notebooks in fresh kernels, and gathers what they hand in."""

import asyncio
import json
import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from turncoat.errors import unknown
from turncoat.files import scratch_folder
from turncoat.interrupts import as_finished, holding
from turncoat.report.kept import NOT_TO_KEEP, Kept
from turncoat.terminal import PLAN_VARIABLE, progress_bar

Outcome = dict[str, Any]
_FIGURE = re.compile(r'run\.figure\(\s*"([^"]+)"')
# What each way of handing in writes, besides its numbers and their evidence.
_WRITES = {".save(": ("pdf", "png"), ".save_table(": ("tex",)}
# Kernels already run side by side, and their small matrices gain nothing from more threads.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Notebook:
    """A cell that opens ``run.figure`` must need no other such cell, so that each can be rebuilt alone."""

    def __init__(self, path: Path) -> None:
        self.path, self.document = path, nbformat.read(path, as_version=4)
        # Each figure, with the heading that it stands under.
        self.headings: dict[str, str] = {}
        heading = path.stem
        for cell in self.document.cells:
            if cell.cell_type == "markdown" and cell.source.startswith("#"):
                heading = cell.source.partition("\n")[0].lstrip("# ")
            self.headings |= dict.fromkeys(_figures_of(cell), heading)
        self.figures, self.last_heading = [*self.headings], heading

    @property
    def files(self) -> list[str]:
        """All that a run may write."""
        files = []
        for cell in self.document.cells:
            ways = [way for way in _WRITES if way in cell.source] or _WRITES
            suffixes = ["csv", "evidence.csv", *(suffix for way in ways for suffix in _WRITES[way])]
            files += [f"{name}.{suffix}" for name in _figures_of(cell) for suffix in suffixes]
        return files

    def keep_only(self, names: Collection[str]) -> None:
        cells = self.document.cells
        cells[:] = [cell for cell in cells if not (own := _figures_of(cell)) or any(name in names for name in own)]


def _figures_of(cell: Any) -> list[str]:
    return _FIGURE.findall(cell.source) if cell.cell_type == "code" else []


def chosen(notebooks: Sequence[Notebook], only: Collection[str]) -> list[Notebook]:
    """``only`` names figures, tables or whole notebooks. Empty means all."""
    known = [name for notebook in notebooks for name in (*notebook.figures, notebook.path.stem)]
    for name in only:
        if name not in known:
            raise unknown("figure or notebook", name, known)
    kept = [notebook for notebook in notebooks if not only or {notebook.path.stem, *notebook.figures} & {*only}]
    for notebook in kept:
        if only and notebook.path.stem not in only:
            notebook.keep_only(only)
    return kept


def run_notebooks(notebooks: Sequence[Notebook], plan: Mapping[str, Any]) -> tuple[list[Outcome], dict[str, bytes]]:
    """Each outcome names its ``files``, whose contents come second, or says why it was ``skipped`` or ``failed``.

    With ``groundwork`` in the plan, a notebook that has run on the same plan is not run again.
    """
    pool, files = ThreadPoolExecutor(min(4, os.cpu_count() or 1)), dict[str, bytes]()
    try:
        jobs = [pool.submit(_execute, notebook, plan, files) for notebook in notebooks]
        with progress_bar() as bar:
            for job in bar.track(as_finished(jobs), total=len(jobs), description="Running notebooks"):
                job.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [outcome for job in jobs for outcome in job.result()], files


def _execute(notebook: Notebook, plan: Mapping[str, Any], files: dict[str, bytes]) -> list[Outcome]:
    kept = Kept(notebook.path.stem, [cell.source for cell in notebook.document.cells], plan)
    if "groundwork" in plan and (made := kept.read()):
        files.update(made[1])
        return made[0]
    # A socket's path may have about 100 characters, which a user's own temporary folder can exceed.
    short = Path("/tmp") if os.access("/tmp", os.W_OK) else None
    with scratch_folder() as scratch, scratch_folder(scratch) as temporary, scratch_folder(short) as sockets:
        # A kernel that is killed cannot clear its own temporary files.
        own = {PLAN_VARIABLE: json.dumps({**plan, "folder": str(scratch)}), "TMPDIR": str(temporary)}
        failure = _run_kernel(notebook, _ONE_THREAD | os.environ | own, sockets)
        outcomes = [json.loads(path.read_bytes()) for path in sorted(scratch.glob("*.json"))]
        written = {file: (scratch / file).read_bytes() for one in outcomes for file in one.get("files", ())}
        worth_keeping = "groundwork" in plan and not failure and not (scratch / NOT_TO_KEEP).exists()
    files.update(written)
    if failure:
        reached = {outcome["name"] for outcome in outcomes}
        left = [name for cell in notebook.document.cells for name in _figures_of(cell) if name not in reached]
        reason = f"{failure} Open {notebook.path} in Jupyter to see where."
        outcomes += [{"name": name, "title": name, "failed": reason} for name in left or [notebook.path.stem]]
    outcomes = [one | {"question": notebook.headings.get(one["name"], notebook.last_heading)} for one in outcomes]
    if worth_keeping:
        kept.write((outcomes, written))
    return outcomes


def _run_kernel(notebook: Notebook, environment: Mapping[str, str], sockets: Path) -> str | None:
    # With no kernel folders, a user's own `python3` kernel cannot stand in for this interpreter.
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.connection_file = str(sockets / "connection.json")
    if os.name == "posix":
        # Unlike TCP, a socket file works on a machine that has no network at all.
        manager.transport, manager.ip = "ipc", str(sockets / "kernel")
    client = NotebookClient(notebook.document, km=manager, timeout=None, startup_timeout=180)

    def kill(_: None) -> None:
        if manager.has_kernel and manager.provisioner:
            asyncio.run(manager.provisioner.kill())
            asyncio.run(manager.provisioner.wait())

    try:
        with holding(lambda: client.start_new_kernel(env=dict(environment), stderr=subprocess.DEVNULL), kill):
            client.execute(cleanup_kc=True)
    except CellExecutionError as error:
        return re.sub(r"\x1b\[[0-9;]*m", "", f"{error.ename}: {error.evalue}")
    except RuntimeError as error:
        return f"Its kernel stopped ({error})."
    return None
