"""Follows a claim that the user names, offline or with a model."""

import warnings

import polars as pl

from turncoat import schema
from turncoat.annotate.llm_claims import judged_trace
from turncoat.annotate.tracing.trace import COLUMNS, is_worded_like_its_origin, traced
from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError, unknown
from turncoat.llm.client import ChatModel


def trace_claim(corpus: Corpus, game_id: str, claim: str, ref: str, *, model: ChatModel | None = None) -> pl.DataFrame:
    """Who repeats a claim after its first statement, and who challenges it.

    It runs offline, on any game or debate, and for true claims as well as false ones. It is made for English.
    ``docs/spread.md`` has its error rates.

    Parameters
    ----------
    claim : str
        One sentence that says what is claimed, in any words. Use names in place of "he" or "you".
    ref : str
        The utterance that first states it.
    model : ChatModel, optional
        Let this model read the talk, as in :func:`judge_claims`. A capable one is far better, and reads any language.

    Returns
    -------
    polars.DataFrame
        A row for each statement, in order: ``game_id``, ``claim_id``, ``claim``, ``seq``, ``ref``, ``round``,
        ``speaker``, ``act`` (``origin``, ``repeat`` or ``challenge``), the ``words`` that carry it, ``confidence``
        and ``source``. :meth:`Corpus.with_claims` and the studies of spread take this table.

    See Also
    --------
    diffusion_trees, timeline

    References
    ----------
    .. [1] Qazvinian, Rosengren, Radev and Mei (2011). Rumor has it: identifying misinformation in microblogs. EMNLP.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> text = ["The Seer is immune to poison.", "Who is next?", "So poison won't work on the Seer.",
    ...         "No, the Seer is not immune to poison."]
    >>> corpus = tc.load(pl.DataFrame({"game": "g", "round": 1, "speaker": ["Al", "Bo", "Cy", "Di"], "text": text}))
    >>> tc.hallucination.trace(corpus, "g", "Poison cannot affect the Seer", "1").select("speaker", "act").rows()
    [('Al', 'origin'), ('Cy', 'repeat'), ('Di', 'challenge')]
    """
    if not isinstance(claim, str) or not any(map(str.isalnum, claim)):
        raise InputError(f"Give the claim as a sentence, not as {claim!r}.")
    game_id, ref = str(game_id), str(ref)
    game = corpus.select([game_id])
    if ref not in (refs := game.utterances["ref"].to_list()):
        raise unknown(f"utterance of game {game_id}: ref", ref, refs)
    origin = pl.DataFrame({"game_id": game_id, "claim_id": f"{game_id}/{ref}", "claim": claim, "ref": ref})
    if model is not None:
        judged = judged_trace(game, origin, model)
        return judged.with_columns(confidence=pl.lit(None, schema.NUMBER)).select(*COLUMNS, "source")
    if not is_worded_like_its_origin(game, origin):
        warnings.warn(
            f"The claim shares no word with ref {ref} of game {game_id}. Check the ref, and word the claim in the "
            "language of the talk.",
            stacklevel=2,
        )
    return traced(game, origin)
