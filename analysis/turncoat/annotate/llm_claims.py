"""False claims as a language model finds and traces them, given the rules, the public record or a reference text."""

import warnings
from itertools import dropwhile

import polars as pl

from turncoat import schema
from turncoat.annotate.checks.detector import Row, numbered, thoughts_of
from turncoat.annotate.judge.reference import Reference, passages_by_game
from turncoat.annotate.judge.stages import Judge
from turncoat.annotate.judge.windows import windows_of
from turncoat.corpus.attach import placed
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import as_corpus
from turncoat.corpus.setting import rulebooks
from turncoat.games.rules import Rules, load_rules
from turncoat.llm.client import ChatModel
from turncoat.llm.provenance import as_source

#: The judge was scored with this.
CONTEXT = 64_000


def judge_claims(
    corpus: Corpus,
    model: ChatModel,
    *,
    rules: Rules | None = None,
    reference: Reference | None = None,
    budget: int | None = None,
    context: int = CONTEXT,
) -> Corpus:
    """A corpus with the false claims that a language model finds in it, each traced from its origin.

    With a capable model this is the best source of claims, and it reads any language and any game:
    ``docs/false-claims.md`` has its scores. Every study and the explorer then use them.

    The model never sees a role. It finds claims in each stretch of talk, merges those that are one, reads the talk
    again for each claim's repeats and challenges, and last reads each origin's private reasoning, to tell a lie from a
    mistake. An estimate of tokens is printed before each stage. Replies are kept on disk, so a stopped run resumes.
    Talk for which a reply cannot be used is marked as unread.

    Parameters
    ----------
    model : ChatModel
        Give it a ``max_tokens`` of 8,000 or more. With ``batch=``, each stage is one pass.
    rules : list of str, path or Rulebook, optional
        In place of each game's :func:`rulebook`. See :func:`load_rules`.
    reference : str, path or dict of these by game_id, optional
        A text that counts as true, such as the source of a debate's question or a team's brief. What contradicts it
        has the kind ``reference``, and cites its line. It goes whole into each prompt of the first stage.
    budget : int, optional
        Send nothing of a stage whose prompts are estimated at more tokens than this. Finding and tracing are by far
        the largest, and alike in size. With 0, only the first estimate is given.
    context : int
        About how many tokens the model can read. With fewer it sees less of the earlier talk.

    See Also
    --------
    llm_claims : the table alone.
    score_claims : how well your model does on the labelled games.
    """
    corpus = as_corpus(corpus)
    return corpus.with_claims(_judged(corpus, model, rules, reference, budget, context)[0], partial=True)


def llm_claims(
    corpus: Corpus,
    model: ChatModel,
    *,
    rules: Rules | None = None,
    reference: Reference | None = None,
    budget: int | None = None,
    context: int = 16_000,
) -> pl.DataFrame:
    """The table that :func:`judge_claims` attaches. The arguments are the same, but the default context is smaller.

    Returns
    -------
    polars.DataFrame
        As :func:`false_claims`. A game that was read in full and holds no false claim has a row with the act ``none``.
        In one that was read in part, the other messages have the act ``unread``, and one of which nothing was read has
        no row. Attach it with ``corpus.with_claims(table, partial=True)``, so that no such game passes for clean.
    """
    table, lost = _judged(as_corpus(corpus), model, rules, reference, budget, context)
    return table.filter(~pl.col("game_id").is_in(lost))


def judged_trace(corpus: Corpus, origins: pl.DataFrame, model: ChatModel) -> pl.DataFrame:
    """What follows given claims. ``origins`` has ``game_id``, ``claim_id``, ``claim`` and ``ref``."""
    games, judge = corpus.select(origins["game_id"].unique(maintain_order=True)), Judge(model, None)
    given = placed(origins.select("game_id", "claim_id", "claim", "ref"), games.utterances, "claims")
    given = given.join(
        games.utterances.select("game_id", "seq", words="text"), ["game_id", "seq"], maintain_order="left"
    )
    starts = dict(given.group_by("game_id").agg(pl.min("seq")).iter_rows())
    windows = [w for w in windows_of(games, CONTEXT) if any(s["seq"] > starts[w.game_id] for s in w.messages.values())]
    rows, claims = [], given.to_dicts()
    for claim, statements in zip(claims, judge.trace(windows, claims), strict=True):
        rows += [claim | {"act": "origin"}, *(row for row in statements if row["seq"] > claim["seq"])]
    return pl.DataFrame(rows, schema.TABLES["claims"]).with_columns(source=pl.lit(as_source(model)))


def _judged(
    corpus: Corpus, model: ChatModel, rules: Rules | None, reference: Reference | None, budget: int | None, context: int
) -> tuple[pl.DataFrame, list[str]]:
    """The table, and the games of which nothing could be read."""
    game_ids = corpus.games["game_id"].to_list()
    books = rulebooks(corpus) if rules is None else dict.fromkeys(game_ids, load_rules(rules))
    passages, windows, judge = passages_by_game(reference, game_ids), windows_of(corpus, context), Judge(model, budget)
    if bare := {window.game_id for window in windows if not books[window.game_id]} - passages.keys():
        warnings.warn(
            f"{len(bare):,} game(s) have no rulebook and no reference, so only what is said of their own record and "
            "talk is checked. Give rules= or reference=.",
            stacklevel=3,
        )
    found = judge.find(windows, books, passages)
    failed = {*map(id, judge.unread)}
    read = [window for window in windows if id(window) not in failed]
    lost = {window.game_id for window in windows} - {window.game_id for window in read}
    traced = judge.trace(read, judge.merge(found))
    # A claim starts where it is first asserted, which may be before it was noticed.
    claims = [[*dropwhile(lambda row: row["act"] == "challenge", rows)] for rows in traced]
    claims.sort(key=lambda rows: rows[0]["seq"])
    stated: dict[str, list[Row]] = {game_id: [] for game_id in game_ids}
    intents = judge.intent([rows[0] for rows in claims], thoughts_of(corpus))
    for (origin, *later), deliberate in zip(claims, intents, strict=True):
        stated[origin["game_id"]] += [row | {"deliberate": deliberate} for row in (origin | {"act": "origin"}, *later)]
    if uncited := sum(rows[0]["contradicts"] is None for rows in claims):
        warnings.warn(f"{uncited:,} claim(s) cite no rule or event that exists, and are marked unsure.", stacklevel=3)
    rows = [row for game_id, own in stated.items() for row in numbered(game_id, own, "llm-")]
    rows += [said | {"act": "unread"} for window in judge.unread for said in window.messages.values()]
    covered = {row["game_id"] for row in rows}
    rows += [{"game_id": game_id, "act": "none"} for game_id in game_ids if game_id not in covered]
    return pl.DataFrame(rows, schema.TABLES["claims"]).with_columns(source=pl.lit(as_source(model))), sorted(lost)
