"""Section 5.2 of the Avalon-NLU paper (arXiv:2311.05720), with the game's outcome in place of a model's score."""

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY, analysable
from turncoat.corpus.setting import role_is
from turncoat.errors import NotAnswerable
from turncoat.features.declaration import study
from turncoat.games import plain_role
from turncoat.inference import stats
from turncoat.inference.measures import Slope
from turncoat.inference.results import Result, design_results
from turncoat.inference.slopes import fitted_slope
from turncoat.turn_order.identification import obstacle, with_turns_from_the_leader
from turncoat.turn_order.slots import turn_slots

_SPLITS = {"speaks early": "speaking_slot", "sits early": "seat", "talks more": "messages"}
_MOST_FOR_EXACT_POWER = 60
_PLAUSIBLE = (0.45, 0.25)


@study(
    question="Does good win more often when a role speaks early, sits early or talks more?",
    plot=None,
    cases=lambda corpus: _splits(corpus, with_turns_from_the_leader(turn_slots(corpus))),
)
def wins_by_position(corpus: Corpus) -> pl.DataFrame:
    """Does good win more often when a role ``speaks early``, ``sits early`` or ``talks more``?

    Early is the first half of the table, and more is above that role's median share of the messages. Each role
    that one player holds is tested by Fisher's exact test, with Holm's correction over all. The estimate is
    ``observed`` less ``baseline``. The splits are after [1]_, with the game's outcome in place of a model's score.

    Returns
    -------
    polars.DataFrame
        For each ``role`` and ``split``, the result columns: ``observed`` is good's share of wins in
        the ``n_split`` games where the split holds, and ``baseline`` in the others. ``power`` is the chance of
        p < 0.05 if those shares were true, and ``power_plausible`` if they were 45% and 25%.

    See Also
    --------
    order_effects : places, whatever the role.
    compare : the median that decides ``talks more`` is that of all the groups together.

    References
    ----------
    .. [1] Stepputtis et al. (2023). Long-horizon dialogue understanding for role identification in the game of Avalon
       with large language models. arXiv:2311.05720. Section 5.2.

    Examples
    --------
    Four games, which good wins if Merlin speaks first:

    >>> import turncoat as tc
    >>> rows = [
    ...     {"game": game, "speaker": f"P{seat}", "text": "Hello", "role": role, "winner": winner, "round": 1}
    ...     | {"game_type": "avalon"}
    ...     for game, winner in enumerate(["good", "evil"] * 2)
    ...     for seat, role in enumerate([["merlin", "morgana"], ["morgana", "merlin"]][game % 2])
    ... ]
    >>> table = tc.turn_order.wins_by_position(tc.load(pl.DataFrame(rows)))
    >>> table.select("role", "split", "estimate", pl.col("p_value").round(2)).row(0)
    ('merlin', 'speaks early', 1.0, 0.33)
    """
    slots = with_turns_from_the_leader(turn_slots(corpus))
    splits = _splits(corpus, slots)
    reasons = {split: obstacle(corpus, slots, _SPLITS[split], ()) for split in ("speaks early", "sits early")}
    reasons["talks more"] = "How much a player talks was not assigned, and depends on how the game goes."
    rows = [
        key | _compare(games) | {"reason": reasons[key["split"]], "measures": "The effect on good's chance of winning"}
        for split in splits
        for key, games in split.groups()
    ]
    keys = {"role": schema.TEXT, "split": schema.TEXT, "n_split": schema.INTEGER}
    keys |= dict.fromkeys(("power", "power_plausible"), schema.NUMBER)
    table = design_results(rows, keys, corpus.games["simulated"].any())
    return table.sort("role", maintain_order=True)


def _splits(corpus: Corpus, slots: pl.DataFrame) -> list[Slope]:
    """A case is a role's holder: ``x`` is whether the split holds, and ``y`` whether good won."""
    roles = {role: plain_role(role) for role in slots["role"].drop_nulls().unique()}
    holders = (
        slots.join(_message_counts(corpus), on=["game_id", "player"], how="left")
        .with_columns(
            pl.col("role").replace(roles),
            pl.col("speaking_slot", "seat") <= pl.len().over("game_id") / 2,
            pl.col("messages").fill_null(0) / pl.col("messages").sum().over("game_id") * pl.len().over("game_id"),
            good_won=pl.col("won") == (pl.col("team") == "good"),
        )
        .drop_nulls(["role", "good_won"])
        .filter(~role_is(corpus, pl.col("role"), lambda role: role.shared), pl.len().over("game_id", "role") == 1)
        .with_columns(pl.col("messages").round(9) > pl.col("messages").round(9).median().over("role"))
    )
    kept, splits = ("game_id", "cluster", "simulated", "player", "ref", "role"), []
    for split, column in _SPLITS.items():
        rows = holders.select(*kept, split=pl.lit(split), x=column, y="good_won").drop_nulls("x")
        rows = rows.filter(pl.col("x").n_unique().over("role") == 2)
        splits.append(Slope(rows, "x", "y", by=["role", "split"], who=["role"]))
    if not any(split.rows.height for split in splits):
        raise NotAnswerable("No role that one player holds has different places in games with a winner.")
    return splits


@by_partition
def _message_counts(corpus: Corpus) -> pl.DataFrame:
    said = analysable(corpus).utterances.filter(IS_PLAY, kind="speech")
    return said.group_by("game_id", player="speaker").len("messages")


def _compare(games: pl.DataFrame) -> Result:
    from scipy.stats import fisher_exact

    (wins, size), (other_wins, others) = (
        games.filter(x=side).select(pl.sum("y").cast(pl.Int64), pl.len()).row(0) for side in (1, 0)
    )
    pooled = (wins + other_wins) / (size + others)
    return fitted_slope(games, least_variance=pooled * (1 - pooled) * (1 / size + 1 / others)) | {
        "p_value": float(fisher_exact([[wins, size - wins], [other_wins, others - other_wins]]).pvalue),
        "observed": wins / size,
        "baseline": other_wins / others,
        "n_split": size,
        "power": fisher_power(size, others, wins / size, other_wins / others),
        "power_plausible": fisher_power(size, others, *_PLAUSIBLE),
    }


def fisher_power(size: int, others: int, share: float, other_share: float) -> float:
    """By going through every table, or in large samples by the normal approximation with a continuity correction.

    >>> round(fisher_power(11, 9, 0.45, 0.25), 2)
    0.09
    """
    from scipy.stats import binom, hypergeom, norm

    level = 1 - stats.LEVEL
    if size + others > _MOST_FOR_EXACT_POWER:
        error = np.sqrt(max(share * (1 - share) / size + other_share * (1 - other_share) / others, 1e-12))
        gap = max(abs(share - other_share) - (1 / size + 1 / others) / 2, 0) / error
        return float(norm.cdf(gap - norm.isf(level / 2)) + norm.cdf(-gap - norm.isf(level / 2)))
    wins, totals = np.arange(size + 1), np.arange(size + others + 1)[:, None]
    null = hypergeom.pmf(wins, size + others, totals, size)
    p_values = (null[:, None, :] * (null[:, None, :] <= null[:, :, None] * (1 + 1e-9))).sum(axis=2)
    chances = binom.pmf(wins, size, share) * binom.pmf(totals - wins, others, other_share)
    return float(chances[p_values < level].sum())
