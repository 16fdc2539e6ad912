"""The list of all studies, and what works for every one of them: its cases, and comparisons of groups."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import as_corpus
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.assignment import Declared
from turncoat.features.comparison import compared, groups_of, only_among
from turncoat.features.declaration import DECLARED, Study
from turncoat.inference.measures import Measure
from turncoat.inference.results import NOT_IDENTIFIED
from turncoat.namespaces import studies_in

TOPICS = ("alignment", "groupthink", "debates", "turn_order", "hallucination", "roles")
_MOST_GAMES, _GAMES_TRIED = 2000, 500
_FIRST = ("game_id", "cluster", "player", "ref")


def all_studies() -> list[Study]:
    """By topic and name. Last come those of the entry point group ``turncoat.studies``, and the user's own."""
    for topic in TOPICS:
        studies_in(f"turncoat.{topic}")
    for entry in entry_points(group="turncoat.studies"):
        entry.load()
    return sorted(DECLARED.values(), key=lambda own: ([*TOPICS, own.topic].index(own.topic), own.name))


def studies(corpus: Corpus) -> pl.DataFrame:
    """Which questions can these games answer? Each study is tried, on the first clusters if the games are many.

    Returns
    -------
    polars.DataFrame
        For each ``study``: its ``topic``, which is its namespace, its ``question``, whether it ``applies``, and if
        not the ``reason``. A study that can only describe these games, and test nothing, does not apply.

    See Also
    --------
    cases, compare

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.studies(tc.simulate_debates(5))
    >>> table.filter(study="consensus").select("topic", "applies").row(0)
    ('debates', True)
    """
    rows = [(own.name, own.topic, own.question, why is None, why) for own, why in obstacles(corpus)]
    columns = dict.fromkeys(("study", "topic", "question", "applies", "reason"), schema.TEXT)
    return pl.DataFrame(rows, columns | {"applies": schema.BOOLEAN}, orient="row")


def obstacles(corpus: Corpus) -> list[tuple[Study, str | None]]:
    """Each study, with why it does not apply, or None."""
    sample = next(corpus.partitions(_GAMES_TRIED)) if len(as_corpus(corpus)) > _MOST_GAMES else corpus
    with warnings.catch_warnings(action="ignore"):
        return [(own, _obstacle(own, sample)) for own in all_studies()]


def _obstacle(own: Study, corpus: Corpus) -> str | None:
    try:
        own.require(corpus)
        table = own.trial(corpus)
    except NotAnswerable as reason:
        return str(reason)
    if table.is_empty():
        return "These games hold nothing for it."
    if "verdict" in table and table["verdict"].eq_missing(NOT_IDENTIFIED).all():
        estimated = table.drop_nulls("estimate")
        return f"{'Only described. ' * bool(estimated.height)}{(estimated if estimated.height else table)['reason'][0]}"
    return None


def cases(study: str | Callable[..., Any], corpus: Corpus, *args: Any, **options: Any) -> pl.DataFrame:
    """The rows behind a study's estimates: the way back from a number to the log.

    Parameters
    ----------
    study : function or str
        A study, under any of its names. Other arguments go to it.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``cluster``, the ``player`` who acted and the ``ref`` of the log's row, which are null for a case
        of a whole game. Then the study's key columns and its own. For a rate or a mean, the estimate is the sum of
        ``value`` over the sum of ``n``; for an excess, ``baseline`` is first taken from ``value``; for a slope it is
        that of ``y`` on ``x``.

    See Also
    --------
    studies, compare

    Examples
    --------
    >>> import turncoat as tc
    >>> votes = tc.cases(tc.groupthink.conformity, tc.simulate_games(20, imitation=0.5))
    >>> votes.columns[:4]
    ['game_id', 'cluster', 'player', 'ref']
    """
    found = _named(study).cases(corpus, *args, **options)
    rows = pl.concat((own.rows for own in found), how="diagonal_relaxed").drop("noise", strict=False)
    first = dict.fromkeys((*_FIRST, *(key for own in found for key in own.by)))
    return rows.select(*first, pl.exclude(*first))


def compare(
    study: str | Callable[..., Any],
    corpus: Corpus,
    by: str = "human",
    *,
    reference: Any = None,
    among: Mapping[str, Any] | None = None,
    randomized: Declared = None,
    **options: Any,
) -> pl.DataFrame:
    r"""A study's estimate in each group, less that in a reference group: people against agents, or model against model.

    The estimate is :math:`d = \theta_g - \theta_r`, each from the cases of that group alone. Its variance is the
    jackknife's, :math:`\frac{k-1}{k} \sum_c (d_{-c} - \bar d)^2` over the k clusters, where :math:`d_{-c}` leaves
    cluster c out of both groups at once. So groups may share tables. Student's quantile has the degrees of freedom
    of the group with fewer clusters, and shares get at least the variance of independent trials.

    A difference is an ``association``: groups differ in other ways too. It is an ``effect`` only where ``by`` was
    assigned to whole games at random.

    Parameters
    ----------
    study : function or str
        A study, under any of its names. Other keyword arguments go to it.
    by : str
        A column of ``games``, or of ``players``, which groups each case by the player who acted.
    reference : optional
        The group to subtract. By default, the first in sorted order.
    among : mapping, optional
        Count only the cases of players with these values, as in ``{"team": "good"}``. Where one group holds a team
        that the other lacks, a warning asks for this.
    randomized : str or list of str, optional
        Columns that you assigned at random. What ``games.randomized`` records needs no declaring.

    Returns
    -------
    polars.DataFrame
        The study's key columns, ``group``, ``reference`` and the result columns. ``observed`` is the group's own
        estimate and ``baseline`` the reference's, which has ``n_reference`` of the ``n`` cases. ``p_adjusted`` is
        Holm's, over all rows.

    See Also
    --------
    cases : the rows that are compared.

    References
    ----------
    .. [1] MacKinnon, Nielsen and Webb (2023). Fast and reliable jackknife and bootstrap methods for cluster-robust
       inference. Journal of Applied Econometrics 38(5).

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.compare(tc.groupthink.conformity, tc.simulate_games(60), by="team")
    >>> table.select("rate", "group", "reference").row(0)
    ('conformity', 'good', 'evil')
    """
    own, groups = _named(study), groups_of(as_corpus(corpus), by)
    if randomized and "randomized" in inspect.signature(own.measure).parameters:
        options["randomized"] = randomized
    measures = [found for found in own.cases(corpus, **options) if isinstance(found, Measure)]
    if not measures:
        raise NotAnswerable(f"{own.name} has no estimate that groups can be compared on. tc.cases gives its rows.")
    measures = [only_among(found, corpus, among) for found in measures] if among else measures
    if among and not any(found.rows.height for found in measures):
        raise NotAnswerable(f"No case of {own.name} is that of a player with {dict(among)}. Leave out among.")
    return compared(measures, corpus, groups, by, reference, randomized)


def _named(study: str | Callable[..., Any]) -> Study:
    known = all_studies()
    if isinstance(study, str):
        name = study.rpartition(".")[2]
        runs: dict[str, Any] = {own.name: own.run for own in reversed(known)}
        study = runs[name] if name in runs else getattr(import_module("turncoat"), name, study)
    if not isinstance(declared := getattr(study, "study", None), Study):
        if callable(study) or isinstance(study, Corpus):
            given = getattr(study, "__name__", "A corpus")
            raise InputError(f"{given} is no study. Give first one that tc.studies lists, and then the corpus.")
        raise unknown("study", study, [own.name for own in known])
    return declared
