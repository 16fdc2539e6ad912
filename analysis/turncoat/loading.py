"""``tc.load``: whatever holds games becomes a corpus."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from turncoat.corpus.builder import to_frames
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.setting import played_as
from turncoat.corpus.store import MANIFEST, is_saved_corpus, scan_tables
from turncoat.datasets.catalog import NAMES
from turncoat.datasets.public import public_corpus
from turncoat.datasets.recorded import RUNS, recorded_corpus
from turncoat.errors import InputError, unknown
from turncoat.games import Game
from turncoat.io.faults import LogError, issue_row, nothing_read, place_of
from turncoat.io.flat.debate import IS_UNPARSED
from turncoat.io.folders import read_path
from turncoat.io.memory import holds_rows, read_object
from turncoat.io.options import ReadOptions, read_options


def load(
    source: str | os.PathLike[str] | Sequence[Any] | Any,
    *,
    columns: Mapping[str, str | None] | None = None,
    answer_pattern: str | None = None,
    encoding: str | None = None,
    game: Game | str | os.PathLike[str] | None = None,
    probes: bool = False,
    strict: bool = False,
) -> Corpus:
    """Load games from a public corpus, a file, a folder, a saved corpus or a frame. The format is detected.

    Parameters
    ----------
    source
        The name of a public corpus, which is downloaded once: ``aiwolf-nlp``, ``avalon-agents``, ``avalon-nlu``,
        ``clinicians``, ``clocktower``, ``grail-avalon``, ``llmafia``, ``mafiascope``, ``revac`` or
        ``wisdom-of-threads``. Or our runs of real models, which ship: ``conformity-trials`` or ``cascade-chains``.
        Or a path; a pandas or polars frame; a list of rows or chat messages; a Hugging Face data set; a ConvoKit
        corpus; or a list of these, to be joined. For a folder with the name of a corpus, write ``./revac``.
    columns : mapping, optional
        Your own names for a flat log's columns, as in ``{"speaker": "agent"}``. None says that there is no such
        column: for ``game``, that each file is one game, and for ``round``, that rounds follow from turn-taking.
    answer_pattern : str, optional
        How to find a debate's answers in its text: ``letter``, ``number``, ``boxed``, or a regular expression with
        the answer in a group. By default it follows from the form of ``truth``.
    encoding : str, optional
        The encoding of text files, such as ``gbk`` or ``cp1250``. By default it is detected.
    game : path, str or Game, optional
        What was played: your own game's TOML file, or the name of a shipped game. It gives teams, private phases,
        role names and rules, and stays with the corpus. See :class:`Game`.
    probes : bool
        Also read MafiaScope's belief probes, which are large.
    strict : bool
        Raise if any file or record has to be skipped. By default that gives a warning and a row of ``load_issues``.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> rows = {"game": ["g", "g"], "round": [1, 1], "speaker": ["Ann", "Bo"], "text": ["Hello", "Hm"]}
    >>> tc.load(pl.DataFrame(rows))
    <Corpus flat: 1 games, 2 utterances, 0 votes, 0 load_issues>
    """
    corpus = open_source(
        source, columns=columns, answer_pattern=answer_pattern, encoding=encoding, game=game, probes=probes
    )
    if isinstance(source, Corpus):
        return corpus
    errors = corpus.load_issues.filter(pl.col("severity") == "error")
    if errors.height:
        first = errors.row(0, named=True)
        summary = f"{errors.height} file(s) or record(s) could not be read, first {place_of(first)}: {first['message']}"
        if strict:
            raise InputError(summary)
        warnings.warn(f"{summary} See corpus.load_issues.", stacklevel=2)
    if unparsed := unparsed_answers(corpus):
        warnings.warn(f"{unparsed} See corpus.load_issues.", stacklevel=2)
    return corpus


def unparsed_answers(corpus: Corpus) -> str | None:
    """A sentence on how many of the debates' answers were not found, if any."""
    if not (count := corpus.load_issues.filter(IS_UNPARSED).height):
        return None
    debates = corpus.games.filter(game_type="debate")
    total = count + corpus.votes.join(debates, on="game_id", how="semi").height
    return f"{count:,} of {total:,} answers could not be parsed, and count as neither right nor wrong."


def open_source(
    source: Any,
    *,
    columns: Mapping[str, str | None] | None = None,
    answer_pattern: str | None = None,
    encoding: str | None = None,
    game: Game | str | os.PathLike[str] | None = None,
    probes: bool = False,
) -> Corpus:
    """As :func:`load`, for callers that show ``load_issues`` themselves."""
    options = read_options(probes, columns, answer_pattern, encoding, game)
    corpus = _open(source, options)
    return played_as(corpus, options.game) if options.game else corpus


def _open(source: Any, options: ReadOptions) -> Corpus:
    if isinstance(source, Corpus):
        return source
    if isinstance(source, list | tuple):
        if not source:
            raise InputError("The list of sources is empty. Name at least one corpus, file or folder.")
        if not holds_rows(source):
            return _open_each(source, options)
    if isinstance(source, str) and source in (*NAMES, *RUNS) and is_saved_corpus(Path(source)):
        warnings.warn(f"{source} is a public corpus. For your folder of that name, write ./{source}.", stacklevel=4)
    if isinstance(source, str) and source in NAMES:
        return public_corpus(source, probes=options.probes)
    if isinstance(source, str) and source in RUNS:
        return recorded_corpus(source)
    if isinstance(source, str | os.PathLike):
        return _open_path(os.fspath(source), options)
    return Corpus(read_object(source, options))


def _open_each(sources: Sequence[Any], options: ReadOptions) -> Corpus:
    """As in a folder, a bad file loses no other. A mistyped name or a damaged save stops everything."""
    parts, failures, issues = [], [], []
    for source in sources:
        try:
            parts.append(_open(source, options))
        except InputError as error:
            if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):  # noqa: PTH113
                raise
            failures.append(error)
            issues.append(error.row if isinstance(error, LogError) else issue_row("error", str(source), str(error)))
    if not parts:
        raise failures[0] if len(failures) == 1 else nothing_read("The list", issues)
    first, *rest = [*parts, Corpus(to_frames([], issues))] if issues else parts
    return first.join(*rest) if rest else first


def _open_path(typed: str, options: ReadOptions) -> Corpus:
    path = Path(os.path.expanduser(typed))  # noqa: PTH111  (Path.expanduser raises on an unknown ~name)
    if not os.path.exists(path) or not typed:  # noqa: PTH110  (Path.exists raises on a name that is too long)
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"{typed}: no such file or folder. Check the path.")
        raise InputError(f"There is no file or folder {typed!r}. {unknown('corpus', typed, (*NAMES, *RUNS))}")
    folder = path.parent if path.name == MANIFEST else path
    if is_saved_corpus(folder):
        return Corpus(scan_tables(folder))
    if (folder / "journal" / "design.json").is_file():
        raise InputError(f"{typed} holds an experiment with no saved game yet. Run its command again, and finish one.")
    return Corpus(read_path(path, options))
