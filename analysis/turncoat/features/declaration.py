"""The record beside each study, which ``check``, ``report``, ``compare``, the reference and runs in parts all read."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.contests import within_contests
from turncoat.corpus.parts import Tabulate, as_corpus, in_parts
from turncoat.corpus.pooling import analysable, with_game
from turncoat.errors import NotAnswerable
from turncoat.features.needs import Need
from turncoat.features.trials import only_trials
from turncoat.inference.measures import Cases, Measure

Options = ParamSpec("Options")
Kind = TypeVar("Kind", bound=Cases)
#: Every study whose module has been imported, by its module and name.
DECLARED: dict[tuple[str, str], "Study"] = {}
_OF_TRIALS = ("conformity_curve", "error_reach", "treatment_effects", "accuracy", "herding")


@dataclass(frozen=True)
class Study:
    """What :func:`study` was told, and the public function as ``run``."""

    name: str
    topic: str
    title: str
    question: str
    needs: Sequence[Need]
    plot: str | None
    run: Callable[..., pl.DataFrame]
    trial: Callable[[Corpus], pl.DataFrame]
    measure: Callable[..., Cases | Sequence[Cases]]
    #: Whether ``measure`` is the whole study, and may be given the games part by part.
    in_parts: bool
    table: Callable[[Measure], pl.DataFrame] | None

    def require(self, corpus: Corpus) -> None:
        if self.topic != "own" and self.name not in _OF_TRIALS and only_trials(as_corpus(corpus)):
            raise NotAnswerable(
                "These are trials, whose peers are scripted, so this would describe the design and not the model. "
                "See conformity_curve, error_reach and treatment_effects."
            )
        for need in self.needs:
            if not need.holds(as_corpus(corpus)):
                raise NotAnswerable(need.reason)

    def cases(self, corpus: Corpus, *args: Any, **options: Any) -> list[Cases]:
        """One set for each kind of estimate that the study makes."""
        # The function of its cases may take more than the study does, and is not the one that the user called.
        try:
            inspect.signature(self.run).bind(corpus, *args, **options)
        except TypeError as error:
            raise TypeError(f"{self.name}() {error}") from None
        self.require(corpus)
        if self.in_parts:
            return [_gathered(self, corpus, args, options, summed=False)]
        found = self.measure(as_corpus(corpus), *args, **options)
        return [_with_clusters(own, corpus) for own in ([found] if isinstance(found, Cases) else found)]


class _Declare(Protocol):
    def __call__(self, work: Callable[Concatenate[Corpus, Options], Any], /) -> Tabulate[Options]: ...


def study(
    *,
    question: str,
    needs: Sequence[Need] = (),
    plot: str | None = "estimates",
    title: str | None = None,
    topic: str | None = None,
    cases: Callable[..., Cases | Sequence[Cases]] | None = None,
    trial: Callable[[Corpus], pl.DataFrame] | None = None,
    table: Callable[[Measure], pl.DataFrame] | None = None,
) -> _Declare:
    """Declare a study, so that :func:`studies`, :func:`cases`, :func:`compare`, ``check`` and ``report`` know it.

    The function takes a corpus and returns a :class:`Rate`, a :class:`Mean` or an :class:`Excess`. It is given the
    games without forks and excluded ones, in parts if they are many or on Dask, so its cases for one cluster must
    not depend on any other. Its caller gets the table of results. ``docs/development.md`` has a worked example.

    Parameters
    ----------
    question : str
        What it answers, in a newcomer's words.
    needs : sequence
        What the games must hold, from ``turncoat.features.needs``. Without it, the study is not answerable.
    plot : str, optional
        The function of ``tc.plot`` that draws its result, or None for a table.
    title, topic : str, optional
        Its name in ``check``, and its namespace. By default, the function's name and its package.
    cases : callable, optional
        For a study that returns its own table: the function that gives its cases, from the same arguments.
    trial : callable, optional
        A cheaper run that shows whether it applies, if a whole one can be slow.
    table : callable, optional
        For a study that returns a measure: what makes the table of it, in place of its ``results()``.

    Examples
    --------
    >>> import turncoat as tc
    >>> @tc.study(question="How often does a message ask a question?")
    ... def questions(corpus):
    ...     return tc.Rate(corpus.utterances, pl.col("text").str.contains("?", literal=True), player="speaker")
    >>> questions(tc.simulate_games(5))["n_games"].item()
    5
    """

    def declare(work: Callable[..., Any]) -> Any:
        @wraps(work)
        def run(corpus: Corpus, *args: Any, **options: Any) -> pl.DataFrame:
            if not isinstance(corpus, Corpus):
                return _run(run, corpus, args, options)
            return within_contests(lambda games: _run(run, games, args, options), corpus)

        public: Any = run
        if not cases:
            public.__signature__ = inspect.signature(work).replace(return_annotation=pl.DataFrame)
        name, package = work.__name__, work.__module__.split(".")
        own_topic = topic or (package[1] if package[0] == "turncoat" else "own")
        words = (name, own_topic, title or name.replace("_", " "), question)
        record = Study(*words, needs, plot, public, trial or public, cases or work, in_parts=not cases, table=table)
        public.study = DECLARED[work.__module__, name] = record
        return public

    return declare


def _run(public: Any, corpus: Corpus, args: tuple[Any, ...], options: dict[str, Any]) -> pl.DataFrame:
    declared: Study = public.study
    declared.require(corpus)
    if not declared.in_parts:
        return public.__wrapped__(corpus, *args, **options)  # type: ignore[no-any-return]
    measure = _gathered(declared, corpus, args, options, summed=True)
    return declared.table(measure) if declared.table else measure.results()


def _gathered(own: Study, corpus: Corpus, args: tuple[Any, ...], options: dict[str, Any], *, summed: bool) -> Measure:
    parts: list[Measure] = in_parts(partial(_measured, own.run, args, options, summed), corpus, own.name)
    rows = pl.concat((part.rows for part in parts), how="diagonal_relaxed")
    if rows.is_empty():
        raise NotAnswerable("These games hold no case of it.")
    return parts[0].with_rows(rows.sort("game_id", maintain_order=True))


def _measured(public: Any, args: tuple[Any, ...], options: dict[str, Any], summed: bool, part: Corpus) -> Measure:
    """This takes the public function, which is the one that another process can import."""
    measure = public.study.measure(analysable(part), *args, **options)
    if not isinstance(measure, Measure):
        raise TypeError(f"{public.__name__} must return a Rate, a Mean or an Excess, or be declared with cases=.")
    measure = _with_clusters(measure, part)
    return measure.summed() if summed else measure


def _with_clusters(cases: Kind, corpus: Corpus) -> Kind:
    rows = cases.rows
    whole = "cluster" in rows and "simulated" in rows
    return cases if whole else cases.with_rows(with_game(rows.drop("cluster", "simulated", strict=False), corpus))
