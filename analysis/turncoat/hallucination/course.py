"""One claim's statements, set among everything else that was said."""

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import with_game
from turncoat.errors import InputError, unknown


def timeline(corpus: Corpus, claims: pl.DataFrame, claim_id: str) -> pl.DataFrame:
    """Every utterance from a claim's first statement to its last, with what each does to the claim.

    Parameters
    ----------
    claims : polars.DataFrame
        Statements with ``game_id``, ``claim_id``, ``ref`` and ``act``, as from :func:`labelled_claims`.

    Returns
    -------
    polars.DataFrame
        ``turn`` (0 at the first statement), ``ref``, ``round``, ``kind``, ``speaker`` with ``seat``, ``role`` and
        ``team``, ``act`` (null where the claim does not come up), and ``spreaders``: how many players other
        than its origin have repeated it so far.

    See Also
    --------
    diffusion_trees : who could have had the claim from whom.

    References
    ----------
    .. [1] Leskovec, Backstrom and Kleinberg (2009). Meme-tracking and the dynamics of the news cycle. KDD.

    Examples
    --------
    >>> import polars as pl
    >>> import turncoat as tc
    >>> text = ["Ghosts get two votes.", "Who is next?", "So ghosts get two votes."]
    >>> corpus = tc.load(pl.DataFrame({"game": "g", "round": 1, "speaker": ["Al", "Bo", "Cy"], "text": text}))
    >>> claim = tc.hallucination.trace(corpus, "g", "Ghosts get two votes", "1")
    >>> tc.hallucination.timeline(corpus, claim, "g/1").select("speaker", "act", "spreaders").rows()
    [('Al', 'origin', 0), ('Bo', None, 0), ('Cy', 'repeat', 1)]
    """
    statements = claims.filter(claim_id=claim_id)
    if statements.is_empty():
        raise unknown("claim", claim_id, claims["claim_id"].unique(maintain_order=True))
    game = corpus.select(statements["game_id"].unique())
    said = game.utterances.select("game_id", "seq", "ref", "round", "kind", "speaker")
    if strays := sorted(set(statements["ref"]).difference(said["ref"])):
        raise InputError(f"Claim {claim_id} cites ref {strays[0]!r}, which is no utterance of its game.")
    said = said.join(statements.select("ref", "act"), on="ref", how="left", maintain_order="left")
    stated = pl.col("seq").filter(pl.col("act").is_not_null())
    origins = said.filter(act="origin")["speaker"].to_list()
    spreader = pl.when((pl.col("act") == "repeat") & ~pl.col("speaker").is_in(origins)).then("speaker")
    table = said.filter(pl.col("seq").is_between(stated.min(), stated.max())).with_columns(
        claim_id=pl.lit(claim_id),
        turn=pl.col("seq").rank("dense").cast(pl.Int64) - 1,
        spreaders=(spreader.is_first_distinct() & spreader.is_not_null()).cum_sum().cast(pl.Int64),
    )
    speakers = game.players.select("seat", "role", "team", speaker="player")
    return with_game(table.join(speakers, on="speaker", maintain_order="left"), game).drop("cluster")
