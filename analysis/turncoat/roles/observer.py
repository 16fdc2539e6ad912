"""Each player's role probabilities after every round, and the evidence that moved them."""

import warnings
from collections.abc import Mapping
from typing import Any

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition, by_partition_sorted, worked_out_once
from turncoat.corpus.pooling import analysable
from turncoat.errors import InputError, NotAnswerable, unknown
from turncoat.features.declaration import study
from turncoat.inference.measures import Mean
from turncoat.roles.anonymous import nameless_stances
from turncoat.roles.clues import CLUES
from turncoat.roles.decks import MOST_DEALS, decks
from turncoat.roles.enumeration import posteriors
from turncoat.roles.heard import Heard
from turncoat.roles.knowledge import shown_teams
from turncoat.roles.signs import SOURCES, clues_in
from turncoat.roles.training import Fitted, weights_for

Viewer = str | Mapping[str, str] | None
_PIECE = ["game_id", "round", "seq", "ref", "evidence"]


def _chances(corpus: Corpus, *args: Any, **options: Any) -> Mean:
    chances = infer(corpus, *args, **options).join(analysable(corpus).games, "game_id", "semi", maintain_order="left")
    return Mean(chances.select("game_id", "player", "round", "shown", value="p_evil"), "value")


@worked_out_once
def rough_guess(corpus: Corpus) -> pl.DataFrame:
    """The observer without talk or fitting: enough to show whether a study of its predictions applies."""
    return infer(corpus, "shipped", evidence="state")


@study(
    question="How likely is each player to be evil, by what the game has shown?",
    plot=None,
    title="role inference",
    cases=_chances,
    trial=rough_guess,
)
def infer(
    corpus: Corpus,
    train: Corpus | str | None = None,
    *,
    viewer: Viewer = None,
    evidence: str = "both",
    n_evil: int | None = None,
) -> pl.DataFrame:
    r"""Each player's chance of being evil, and of being Merlin, after every round. No language model is used.

    Every deal :math:`d` of the deck gets the probability :math:`P(d) \propto \exp \sum_c w_c x_c(d)`, where
    :math:`x_c(d)` counts the clues of kind :math:`c` so far that fit it, such as a failed quest with an evil
    member or a defence of one evil player by another. ``docs/roles.md`` has the method and its scores.
    :func:`compare` takes the mean ``p_evil`` over players and rounds: whom the observer suspects.

    Parameters
    ----------
    train : Corpus or "shipped", optional
        The games with known roles that the weights are fitted on, less any of a predicted game's own cluster.
        By default the corpus's other clusters, or the shipped weights where those are too few.
    viewer : str or mapping, optional
        Use all that this player had learned, their own role included. A mapping gives one for each ``game_id``.
        Games without the viewer are left out. By default only public play is used.
    evidence : {"both", "chat", "state"}
        Talk, or quests, proposals, votes and deaths, or both. What the game showed of a role always counts.
    n_evil : int, optional
        How many players are evil. By default as many as the log has, or else as the rules usually deal.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``round``, ``player``, ``p_evil``, ``p_merlin`` (null with no Merlin), whether the game had
        ``shown`` this player's team, what the weights were ``fitted_on``, and ``simulated``.

    See Also
    --------
    evidence : what moved each probability.
    detection_scores, calibration : how far to trust them.

    References
    ----------
    .. [1] Serrino, Kleiman-Weiner, Parkes and Tenenbaum (2019). Finding friend and foe in multi-agent games. NeurIPS.

    Examples
    --------
    >>> import turncoat as tc
    >>> roles = tc.roles.infer(tc.simulate_games(20, seed=1))
    >>> round(roles.filter(game_id="sim-1-00000", round=1)["p_evil"].sum(), 6)
    2.0
    """
    viewers = _viewers(corpus, viewer)
    fitted = weights_for(corpus, countable_games(corpus, viewers, evidence, n_evil), train, evidence, n_evil)
    predicted = corpus if fitted.games.height == len(corpus) else corpus.select(fitted.games["game_id"])
    table = by_round(predicted, fitted, viewers, evidence)
    if evidence != "state" and (unread := _unread(predicted).height):
        message = (
            f"The talk of {unread:,} game(s) is unread, so it gives no evidence. Attach stances with with_stances."
        )
        warnings.warn(message, stacklevel=2)
    return corpus.games.select("game_id").join(table, on="game_id", maintain_order="left_right")


def evidence(
    corpus: Corpus,
    game_id: str,
    train: Corpus | str | None = None,
    *,
    viewer: str | None = None,
    evidence: str = "both",
    n_evil: int | None = None,
) -> pl.DataFrame:
    """What moved each probability of :func:`infer` in one game. The options are the same.

    The evidence is taken in the order in which it was learned, so a player's changes add up to the distance from
    the even chance at the start. A clue gets no credit for what earlier ones had already shown.

    Returns
    -------
    polars.DataFrame
        For each piece of ``evidence`` (such as ``accusation`` or ``failed quest``) and each ``player``: its
        ``game_id``, ``round``, ``seq`` and ``ref``, who was the ``actor``, ``p_evil`` and ``p_merlin`` after it,
        and the changes ``evil_change`` and ``merlin_change``.

    See Also
    --------
    infer

    References
    ----------
    .. [1] Serrino, Kleiman-Weiner, Parkes and Tenenbaum (2019). Finding friend and foe in multi-agent games. NeurIPS.

    Examples
    --------
    >>> import turncoat as tc
    >>> moves = tc.roles.evidence(tc.simulate_games(1, seed=1), "sim-1-00000")
    >>> "accusation" in moves["evidence"]
    True
    """
    game = corpus.select([game_id])
    viewers = _viewers(game, viewer)
    fitted = weights_for(corpus, countable_games(game, viewers, evidence, n_evil), train, evidence, n_evil)
    heard = Heard(game, viewers)
    moments, chances = piece_by_piece(heard, fitted, evidence)
    if moments.is_empty():
        raise NotAnswerable(f"Nothing in game {game_id} bears on the roles.")
    actors = pl.concat(
        rows.select("seq", actor=column)
        for rows, column in (
            (heard.utterances, "speaker"),
            (heard.votes, "voter"),
            (heard.proposals, "proposer"),
            (heard.events, "actor"),
        )
    )
    deck: dict[str, Any] = fitted.games.row(0, named=True)
    starts = {"evil": deck["n_evil"] / deck["n_players"], "merlin": 1 / deck["n_players"]}
    changes = {
        f"{role}_change": (pl.col(f"p_{role}") - pl.col(f"p_{role}").shift(fill_value=start).over("place")).round(10)
        for role, start in starts.items()
    }
    return (
        chances.join(moments.join(actors, on="seq", how="left"), on=["game_id", "moment"])
        .join(heard.places, on=["game_id", "place"])
        .sort("moment", "place")
        .select(*_PIECE, "actor", "player", "p_evil", "p_merlin", **changes, simulated=pl.lit(deck["simulated"]))
    )


def piece_by_piece(heard: Heard, fitted: Fitted, evidence: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ``moment`` of each piece of evidence in any number of games, and each place's chances after it."""
    acts = pl.col("clue").replace_strict(dict(enumerate(kind.act for kind in CLUES.values())), return_dtype=pl.String)
    clues = _weighed(heard, fitted, evidence).with_columns(evidence=acts)
    moments = clues.select(_PIECE).unique(maintain_order=True).with_columns(moment=pl.int_range(pl.len()))
    if moments.is_empty():
        return moments, moments.select("game_id", "moment", place=0, p_evil=0.0, p_merlin=0.0)
    clues = clues.join(moments, on=_PIECE, nulls_equal=True, maintain_order="left")
    return moments, posteriors(moments.join(fitted.games, on="game_id", maintain_order="left"), clues)


def _viewers(corpus: Corpus, viewer: Viewer) -> dict[str, str] | None:
    if viewer is None:
        return None
    if isinstance(viewer, str):
        games = corpus.players.filter(player=viewer)["game_id"]
        if games.is_empty():
            raise unknown("viewer", viewer, corpus.players["player"].unique(maintain_order=True))
        return dict.fromkeys(games, viewer)
    if not isinstance(viewer, Mapping):
        raise InputError("viewer is a player's name, or a mapping from each game_id to one.")
    rosters = dict(corpus.players.group_by("game_id").agg("player").iter_rows())
    for game_id, player in viewer.items():
        if game_id not in rosters:
            raise unknown("game", game_id, corpus.games["game_id"])
        if player not in rosters[game_id]:
            raise unknown(f"player of game {game_id}", player, rosters[game_id])
    return dict(viewer)


def countable_games(
    corpus: Corpus, viewers: Mapping[str, str] | None, evidence: str, n_evil: int | None
) -> pl.DataFrame:
    if evidence not in SOURCES:
        raise unknown("evidence", evidence, SOURCES)
    if n_evil is not None and (not isinstance(n_evil, int) or n_evil < 1):
        raise InputError(f"n_evil is a whole number of at least 1, not {n_evil!r}.")
    games = decks(corpus, n_evil)
    if viewers is not None:
        games = games.filter(pl.col("game_id").is_in(list(viewers)))
    if games.is_empty():
        raise NotAnswerable("These logs hold no game of hidden roles.")
    needs = f"at least 3 players, some of them good, and at most {MOST_DEALS:,} possible deals"
    if not games["countable"].any():
        raise NotAnswerable(f"The observer needs {needs}.")
    if (skipped := games.filter(~pl.col("countable"))).height:
        message = f"{skipped.height:,} game(s), such as {skipped['game_id'][0]!r}, are left out: a game needs {needs}."
        warnings.warn(message, stacklevel=3)
    games = games.filter("countable")
    if (assumed := games.filter("assumed")).height:
        warnings.warn(
            f"{assumed.height:,} game(s) do not give every team, so about a quarter of their players are taken to "
            f"be evil ({assumed['n_evil'][0]} of {assumed['n_players'][0]}). Pass n_evil to say how many are.",
            stacklevel=3,
        )
    return games


def _weighed(heard: Heard, fitted: Fitted, evidence: str) -> pl.DataFrame:
    clues = clues_in(heard, fitted.games, evidence)
    models = clues.join(fitted.games.select("game_id", "model"), on="game_id", maintain_order="left")["model"]
    weights = fitted.weights[models.to_numpy(), clues["clue"].to_numpy()]
    return clues.with_columns(clues["value"] * pl.Series(weights)).filter(pl.col("value") != 0)


@by_partition
def _unread(corpus: Corpus) -> pl.DataFrame:
    """The games in which more than a tenth of the talk could not be read."""
    skipped = nameless_stances(corpus).filter(relation="unread").group_by("game_id").len("unread")
    counts = corpus.utterances.group_by("game_id").len().join(skipped, on="game_id")
    return counts.filter(10 * pl.col("unread") > pl.col("len"))


@by_partition_sorted
def by_round(corpus: Corpus, fitted: Fitted, viewers: Mapping[str, str] | None, evidence: str) -> pl.DataFrame:
    heard = Heard(corpus, viewers)
    if heard.rounds.is_empty():
        raise NotAnswerable("No round of these games was played.")
    moments = heard.rounds.rename({"round": "moment"}).join(fitted.games, on="game_id", maintain_order="left")
    chances = posteriors(moments, _weighed(heard, fitted, evidence).rename({"round": "moment"}))
    seat = ["game_id", "place"]
    return (
        chances.rename({"moment": "round"})
        .join(heard.places, on=seat)
        .join(shown_teams(heard).select("game_id", place="b", since="round"), on=seat, how="left")
        .join(fitted.games, on="game_id")
        .with_columns(shown=(pl.col("since") <= pl.col("round")).fill_null(False))
        .sort("game_id", "round", "place")
        .select("game_id", "round", "player", "p_evil", "p_merlin", "shown", "fitted_on", "simulated")
    )
