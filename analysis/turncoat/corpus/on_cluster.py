"""Sends the parts of a study to a Dask cluster."""

import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.memo import Memo
from turncoat.corpus.parts import RUNNER, Runner, Task
from turncoat.errors import InputError, TurncoatError

# Python has one set of warning filters for all threads, and polars uses every core by itself.
_one_part_at_a_time = threading.Lock()


@contextmanager
def on_dask(cluster: Any = None) -> Iterator[Any]:
    """Within this block, studies send their parts to a Dask cluster. The calls and their results stay the same.

    The workers need this version of turncoat, and no access to your files. The work of a lost worker is done again.

    Parameters
    ----------
    cluster : optional
        A ``distributed.Client``, a cluster, or a scheduler's address. By default, a local cluster for this block.

    Yields
    ------
    distributed.Client

    Examples
    --------
    >>> import turncoat as tc
    >>> with tc.on_dask():  # doctest: +SKIP
    ...     table = tc.groupthink.herding(tc.load("folder"))
    """
    try:
        import distributed
    except ImportError:
        raise InputError("Running on a cluster needs Dask. In a clone of turncoat: pip install '.[dask]'") from None
    dask: Any = distributed
    with ExitStack() as stack:
        if cluster is None:
            cluster = stack.enter_context(dask.LocalCluster(threads_per_worker=1, dashboard_address=None))
        is_client = isinstance(cluster, dask.Client)
        client = cluster if is_client else stack.enter_context(dask.Client(cluster, set_as_default=False))
        runner = Runner(partial(_map, client), n_parts=2 * max(len(client.nthreads()), 1))
        stack.callback(RUNNER.reset, RUNNER.set(runner))
        yield client


def _map(client: Any, task: Task, parts: Iterable[Corpus]) -> Iterator[Any]:
    """A few parts for each worker are under way at a time, so that the scheduler never holds the whole corpus."""
    from distributed import KilledWorker

    running: deque[tuple[Corpus, Any]] = deque()
    try:
        for part in parts:
            # The part goes inside its task, which the scheduler keeps. Scattered data would die with its worker.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                running.append((part, client.submit(partial(_work, task, part, version("turncoat")), pure=False)))
            while len(running) > 3 * max(len(client.nthreads()), 1):
                yield _received(*running.popleft())
        while running:
            yield _received(*running.popleft())
    except KilledWorker as error:
        raise TurncoatError("Several workers died on one part of the games. Give each more memory.") from error
    finally:
        client.cancel([future for _, future in running])


def _work(task: Task, part: Corpus, wanted: str) -> tuple[Any, list[Memo], list[Warning | str]]:
    if version("turncoat") != wanted:
        raise InputError(f"A worker has turncoat {version('turncoat')}, and you have {wanted}. Install the same.")
    with _one_part_at_a_time, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        outcome = task(part)
    return outcome, [memo for memo, _, _ in part._memos], [warning.message for warning in caught]


def _received(part: Corpus, future: Any) -> Any:
    outcome, memos, caught = future.result()
    for (memo, _, _), theirs in zip(part._memos, memos, strict=True):
        memo.learn_from(theirs)
    for warning in caught:
        warnings.warn(warning, stacklevel=1)
    return outcome
