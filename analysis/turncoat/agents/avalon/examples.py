"""The benchmark's prompts with their right answers, for fine-tuning."""

import polars as pl

from turncoat import schema
from turncoat.agents.avalon.moments import evil_viewers, moments_of, playable
from turncoat.agents.avalon.prompts import Choice, Condition, conditions, request_for
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.files import sha256
from turncoat.llm.client import as_data, as_messages
from turncoat.roles.decks import PLAIN_ROLE
from turncoat.roles.observer import infer
from turncoat.roles.scoring import decided

# The paper trains on 14 of its 20 games.
_TEST_SHARE = 0.3
_COLUMNS: schema.Columns = {
    **dict.fromkeys(("split", "game_id", "ref", *Condition._fields), schema.TEXT),
    "round": schema.INTEGER,
    "messages": pl.List(pl.Struct({"role": schema.TEXT, "content": schema.TEXT})),
}


def held_out(corpus: Corpus) -> list[str]:
    """The test games. They depend on nothing but the clusters' names, so that no seed can put them into training."""
    games = playable(corpus).games
    clusters = sorted(set(games["cluster"]), key=lambda cluster: sha256(cluster.encode()))
    if len(clusters) < 2:
        raise NotAnswerable("A split into training and test games needs at least two independent games.")
    test = clusters[: round(_TEST_SHARE * len(clusters))]
    return games.filter(pl.col("cluster").is_in(test))["game_id"].to_list()


def avalon_examples(
    corpus: Corpus, *, task: Choice = "roles", context: Choice = "full", evidence: Choice = "both"
) -> pl.DataFrame:
    """The prompts of :func:`run_avalon`, which has the same options, each with its right answer.

    Three clusters in ten are held out, always the same ones. Round by round, a prompt carries earlier beliefs.
    The truth there would give the answer away, so they are those of ``tc.roles.infer``, fitted on the other
    training games.

    Returns
    -------
    polars.DataFrame
        ``split`` (``train`` or ``test``), ``game_id``, ``round``, ``ref``, the condition, and ``messages`` in the
        chat format that fine-tuning tools take.
    """
    chosen, games = conditions(task, context, evidence), playable(corpus)
    test, followed = set(held_out(games)), moments_of(games)
    train = games.select(set(games.games["game_id"]) - test)
    truth = pl.when(PLAIN_ROLE == "merlin").then(pl.lit("merlin")).otherwise("team")
    labels = {
        (game_id, player): label for game_id, player, label in games.players.select("game_id", "player", truth).rows()
    }
    rows = []
    for condition in chosen:
        guesses = _guesses(games, train, condition) if condition.context == "rounds" else {}
        for moments in followed:
            game_id, players = moments[0].game_id, moments[0].players
            answer = {player: labels[game_id, player] for player in players}
            if condition.task == "merlin":
                answer = {"merlin": next(player for player in players if answer[player] == "merlin")}
            split = "test" if game_id in test else "train"
            beliefs: dict[str, str] = {}
            for moment in moments:
                prompt = as_messages(request_for(moment, condition, beliefs))
                messages = [*prompt, {"role": "assistant", "content": as_data(answer)}]
                rows.append((split, game_id, moment.ref, *condition, moment.round, messages))
                # The observer does not guess at those whom its evil viewer was shown.
                beliefs = {player: guesses.get((game_id, moment.round, player), "unknown") for player in players}
                beliefs |= dict.fromkeys(moment.evil if condition.task == "merlin" else (), "evil")
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def _guesses(games: Corpus, train: Corpus, condition: Condition) -> dict[tuple[str, int, str], str]:
    viewer = evil_viewers(games) if condition.task == "merlin" else None
    named = decided(games, infer(games, train, viewer=viewer, evidence=condition.evidence))
    return {
        (game_id, number, player): label
        for game_id, number, player, label in named["game_id", "round", "player", "predicted"].rows()
    }
