"""Statements that contradict the rules or the public record."""

import warnings

import polars as pl

from turncoat.annotate.checks.detector import detect, detect_bluffs
from turncoat.annotate.coverage import without_rules
from turncoat.annotate.learned.reader import GAME_TYPE, shipped_reader
from turncoat.annotate.stances import mostly_read
from turncoat.annotate.tracing.trace import traced
from turncoat.corpus.bundle import Corpus, per_game
from turncoat.corpus.parts import by_partition
from turncoat.files import fingerprint
from turncoat.games.rules import Rules, load_rules

_DETECTOR = (
    *(
        "annotate/checks/**/*",
        "annotate/learned/*",
        "annotate/tracing/*",
        "annotate/false_claims.py",
        "annotate/stance/*",
        "annotate/*names.py",
    ),
    *("annotate/text.py", "corpus/record.py", "corpus/setting.py", "games/*"),
)


def false_claims(
    corpus: Corpus, *, rules: Rules | None = None, bluffs: bool = False, unread: bool = False, learned: bool = True
) -> pl.DataFrame:
    """Statements that contradict the rules or the public record, with the rule or event that each contradicts.

    Claims attached with :meth:`Corpus.with_claims` are used for the games that they cover, and the offline detector
    elsewhere. It reads English only, and warns of what it leaves unread and of games without a rulebook. It misses
    many false claims, and some of what it flags is true: ``docs/false-claims.md`` has its error rates, and those of
    :func:`judge_claims`, which is far better. A wrong guess, an opinion and bad information honestly passed on are no
    false claims.

    Parameters
    ----------
    rules : list of str, path or Rulebook, optional
        Your own rules, in place of those of each game's :class:`Game`. See :func:`load_rules`.
    bluffs : bool
        Add claims to a role that the speaker was not given, with the kind ``bluff``.
    unread : bool
        In place of the warning, give each utterance that could not be read a row with the act ``unread``.
    learned : bool
        In Clocktower, add the learned reader's flags, which are ``unsure``, and the tracer's challenges. Without them
        it finds less, errs less and is much faster.

    Returns
    -------
    polars.DataFrame
        A row for each statement: ``game_id``, ``claim_id``, ``claim``, ``kind`` (``rule`` or ``record``), ``seq``,
        ``ref``, ``round``, ``speaker``, ``act`` (``origin``, ``repeat`` or ``challenge``), ``contradicts``,
        ``why_false``, the speaker's ``words``, ``deliberate`` (whether the origin's private reasoning shows a lie or a
        belief; null if neither), ``unsure`` (the wording may be merely loose) and ``source``.

    See Also
    --------
    prevalence : how many utterances in 100 start one, which is also what :func:`compare` takes for this study.
    trace : follow a claim of your own.

    References
    ----------
    .. [1] Ji et al. (2023). Survey of hallucination in natural language generation. ACM Computing Surveys 55(12).

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> talk = {"speaker": ["Ann", "Bo"], "text": ["Hello.", "Remember, the dead can vote."]}
    >>> corpus = tc.load(pl.DataFrame(talk).with_columns(game=pl.lit("g"), round=1))
    >>> tc.hallucination.false_claims(corpus, rules=["The dead cannot vote."]).select("speaker", "contradicts").rows()
    [('Bo', 'rule 1')]
    """
    book = None if rules is None else load_rules(rules)
    attached, version = corpus.claims, fingerprint(*_DETECTOR)
    uncovered = corpus.select(corpus.games.join(attached, on="game_id", how="anti")["game_id"])
    found = by_partition(detect)(uncovered, book) if book else detected(uncovered, learned=learned)
    parts = [attached.filter(pl.col("act") != "none", pl.col("kind").ne_missing("bluff") | bluffs), found]
    if bluffs:
        parts.append(
            per_game(corpus, "bluffs", version, by_partition(detect_bluffs)).join(attached, on="claim_id", how="anti")
        )
    rows = corpus.games.select("game_id").join(pl.concat(parts), on="game_id", maintain_order="left_right")
    if not book and (gap := without_rules(corpus)):
        warnings.warn(gap, stacklevel=2)
    if unread:
        return rows
    if (skipped := rows.filter(act="unread")).height:
        warnings.warn(
            f"{skipped.height:,} utterance(s) in {skipped['game_id'].n_unique():,} game(s) are unread, not clean: "
            "the offline detector knows only English, and a model's reply may be unusable. "
            "false_claims(corpus, unread=True) lists them.",
            stacklevel=2,
        )
    return rows.filter(pl.col("act") != "unread")


def detected(corpus: Corpus, *, learned: bool = True) -> pl.DataFrame:
    """What the offline detector finds, whatever is attached."""
    version, readable = fingerprint(*_DETECTOR), pl.col("game_type").eq_missing(GAME_TYPE) & learned
    plain = per_game(corpus.filter(~readable), "claims", version, by_partition(detect))
    return pl.concat([plain, per_game(corpus.filter(readable), "learned-claims", version, _with_learning)])


@by_partition
def _with_learning(corpus: Corpus) -> pl.DataFrame:
    found = detect(corpus, None, shipped_reader)
    origins = found.filter(act="origin")
    challenges = traced(corpus, origins).filter(act="challenge").join(found, on=["claim_id", "seq"], how="anti")
    own = ("seq", "ref", "round", "speaker", "act", "words")
    challenges = origins.drop(own).join(challenges.select("claim_id", *own), on="claim_id").select(found.columns)
    rows = pl.concat([found, challenges]).with_row_index("place")
    return rows.sort(pl.col("place").min().over("game_id", "claim_id"), "seq", maintain_order=True).drop("place")


def checked(corpus: Corpus) -> Corpus:
    """The games whose talk was read, but for a tenth at most. Only these belong in a rate of false claims."""
    skipped = false_claims(corpus, unread=True).filter(act="unread").group_by("game_id").len("unread")
    return mostly_read(corpus, skipped, "clean")
