"""How well evil is found at matched points of a game, on a scale that games with different decks share."""

from typing import Any

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.features.declaration import study
from turncoat.inference.measures import Mean
from turncoat.roles.observer import rough_guess
from turncoat.roles.scoring import MOMENT, decided, with_truth

_LAST = pl.col("round").max().over("game_id")
_POINTS = {"after round 1": pl.lit(1), "at half time": (_LAST + 1) // 2, "at the end": _LAST}


def _found(corpus: Corpus, predicted: Any = None) -> Mean:
    evil = pl.col("truth") == "evil"
    # Players whose team was shown are not scored, so chance is worked out among the others.
    rows = decided(corpus, predicted).with_columns(chance=pl.col("predicted").eq_missing("evil").mean().over(MOMENT))
    rows = pl.concat(
        rows.filter(pl.col("round") == number).with_columns(when=pl.lit(when)) for when, number in _POINTS.items()
    )
    rows = rows.filter(evil, pl.col("chance") < 1).with_columns(found=pl.col("predicted").eq_missing("evil"))
    gain = (pl.col("found") - pl.col("chance")) / (1 - pl.col("chance"))
    kept = rows.select(*MOMENT, "cluster", "simulated", "player", "when", "found", "chance")
    return Mean(kept, gain, baseline=0.0, by="when")


@study(
    question="How far beyond chance is evil found after one round, at half time and at the end?",
    cases=_found,
    trial=lambda corpus: with_truth(corpus, rough_guess(corpus)),
)
def evil_found(corpus: Corpus, predicted: Any = None) -> pl.DataFrame:
    """The share of the way from chance to certainty, so that :func:`compare` can set one game against another.

    As many players are named as are evil. The estimate is the mean over evil players of :math:`(f - c) / (1 - c)`,
    where f is 1 if the player is named, and c is the share of their table that is. It is 0 for naming at random
    and 1 if all are found, whatever the deck. Half time is after the middle round, rounded up.

    Parameters
    ----------
    predicted : polars or pandas frame, optional
        As for :func:`detection_scores`, with a row for each round. By default ``infer(corpus)``.

    Returns
    -------
    polars.DataFrame
        For each ``when``: the result columns, the share of evil players ``found``, and that share by ``chance``.

    See Also
    --------
    detection_scores : F1, as the Avalon-NLU paper reports it.

    References
    ----------
    .. [1] Cohen (1960). A coefficient of agreement for nominal scales. Educational and Psychological Measurement 20(1).

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.roles.evil_found(tc.simulate_games(20, seed=1))["when"].to_list()
    ['after round 1', 'at half time', 'at the end']
    """
    gains = _found(corpus, predicted)
    shares = gains.rows.group_by("when").agg(pl.col("found", "chance").mean())
    table = gains.results(measures="The gain over chance")
    return table.join(shares, on="when", maintain_order="left")
