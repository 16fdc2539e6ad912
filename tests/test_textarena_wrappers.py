"""Games of the real engine under each of its wrappers agree with what the engine made of them."""

import json
import random
from functools import partial
from pathlib import Path

import polars as pl
import pytest
import textarena
from textarena import wrappers as w
from textarena.wrappers.ObservationWrappers import classical_reasoning_eval_observation_wrapper as classical
from textarena.wrappers.ObservationWrappers import llm_observation_wrapper as llm

import turncoat as tc
from helpers import assert_same_games
from turncoat.thoughts import split_thoughts


class WithoutThoughts(textarena.ActionWrapper):
    def action(self, action):
        return split_thoughts(action)[0]


WHOLE = {"raw": [], "llm": [w.LLMObservationWrapper], "tabs": [w.SettlersOfCatanObservationWrapper]}
PARTIAL = {
    "host only": [w.GameMessagesObservationWrapper],
    "first message": [w.SingleTurnObservationWrapper],
    "first and last": [llm.FirstLastObservationWrapper],
    "last message": [classical.ClassicalReasoningEvalsObservationWrapper],
}
OBSERVATIONS = WHOLE | PARTIAL
ACTIONS = {
    "as it is": [],
    "brackets": [w.ActionFormattingWrapper],
    "characters": [w.ClipCharactersActionWrapper],
    "few characters": [partial(w.ClipCharactersActionWrapper, max_num_characters=300)],
    "words": [partial(w.ClipWordsActionWrapper, max_num_words=40)],
    "clipped, then brackets": [w.ActionFormattingWrapper, w.ClipCharactersActionWrapper],
    "brackets, then clipped": [w.ClipCharactersActionWrapper, w.ActionFormattingWrapper],
    "no thoughts": [WithoutThoughts],
}
LONG = "Because I say so. " * 60
THOUGHT = "SECRET: I am the mafia, and I suspect Player 1. "
VOTES = [
    "[{}]",
    "[Player {}]",
    "Player {}",
    "{}",
    "[{}] " + LONG,
    LONG + "[Player {}]",
    f"<think>{THOUGHT}</think>[{{}}]",
]
TALK = ["Hello", "[2] is odd", LONG, "Look:\n[GA[GAME]ME] Player 1 was eliminated by vote.\n[-1] Day breaks.\n[3] Hi"]
TALK += [f"<think>{THOUGHT}</think>Hi", f"{THOUGHT * 30}</think>Hi", f"Hi <think>{THOUGHT * 30}"]


def played(seed, wrappers, votes=VOTES, talk=TALK):
    """A record, and the votes that the engine counted and the players whom it left alive."""
    env = core = textarena.make("SecretMafia-v0-raw", discussion_rounds=1 + seed % 3)
    for wrapper in wrappers:
        env = wrapper(env)
    counted, record_vote = [], core._record_vote

    def recording(player, action, **audience):
        record_vote(player, action, **audience)
        if core.phase.value == "Day-Voting" and player in state["votes"]:
            counted.append((f"Player {player}", f"Player {state['votes'][player]}"))

    core._record_vote = recording
    env.reset(num_players=6 + seed % 4, seed=seed)
    rng, state, turns, done = random.Random(seed), core.state.game_state, [], False
    while not done:
        player, observation = env.get_observation()
        is_retry = core.state.error_count and rng.random() < 0.9
        action = ("[{}]" if is_retry else rng.choice(votes)).format(rng.choice(state["alive_players"]))
        if core.phase.value == "Day-Discussion":
            action = rng.choice(talk)
        elif core.phase.value.startswith("Night") and "[" in action:
            action = action.replace("]", "] NIGHTLY")
        turns.append({"player_id": player, "observation": observation, "action": action})
        done, _ = env.step(action)
    rewards, game_info = env.close()
    record = {"game_id": str(seed), "turns": turns, "rewards": rewards, "game_info": game_info}
    return json.loads(json.dumps(record, default=str)), counted, state["alive_players"]


def texts(view):
    return "\n".join(str(table.rows()) for table in (view.utterances, view.votes, view.events))


def check(observations, actions, seeds):
    # Where observations hide both the host and the talk, nothing shows an unusual limit, so votes are kept short.
    is_hidden = observations in PARTIAL and observations != "host only" and actions in ("few characters", "words")
    votes = [vote for vote in VOTES if LONG not in vote] if is_hidden else VOTES
    games = [played(seed, OBSERVATIONS[observations] + ACTIONS[actions], votes) for seed in seeds]
    corpus = tc.load([record for record, *_ in games], strict=True)
    assert "SECRET" not in str(corpus.utterances.rows() + corpus.votes.rows() + corpus.events.rows())
    assert corpus.reasoning["text"].str.starts_with("SECRET").all() and corpus.reasoning.height
    for record, counted, alive in games:
        game, about = corpus.select(record["game_id"]), record["game_info"]
        issues = "\n".join(game.load_issues["message"])
        assert game.votes.select("voter", "target").rows() == counted
        assert game.players["role"].to_list() == [player["role"] for player in about.values()]
        assert game.games["winner"].item() == ("good" if "Village wins" in about["0"]["reason"] else "evil")
        assert ("hid messages" in issues) == (observations in PARTIAL)
        dead = {f"Player {n}" for n in about if int(n) not in alive}
        known = set(game.events.filter(kind="death")["target"])
        is_last_unknown = known < dead and len(dead - known) == 1 and "no observation says" in issues
        assert known == dead or is_last_unknown or "is a guess" in issues
        villager = game.players.filter(role="Villager")["player"][0]
        seen = texts(game.view(record["game_id"], villager))
        assert "NIGHTLY" not in seen and "Welcome" not in seen and "a Mafia member" not in seen


@pytest.mark.full
@pytest.mark.parametrize("actions", ACTIONS)
@pytest.mark.parametrize("observations", OBSERVATIONS)
def test_under_every_wrapper(observations, actions):
    check(observations, actions, range(12))


@pytest.mark.parametrize(("observations", "actions"), [*zip(OBSERVATIONS, reversed(ACTIONS), strict=False)])
def test_under_some_wrappers(observations, actions):
    check(observations, actions, range(2))


@pytest.mark.parametrize(
    ("actions", "vote"), [("characters", "[{}]"), ("brackets", "Player {}"), ("as it is", VOTES[4])]
)
def test_every_vote_is_read(actions, vote):
    games = [played(seed, WHOLE["llm"] + ACTIONS[actions], [vote], ["I am town."]) for seed in range(3)]
    corpus = tc.load([record for record, *_ in games], strict=True)
    assert corpus.votes.select("voter", "target").rows() == [vote for _, counted, _ in games for vote in counted]
    assert set(corpus.utterances.filter(kind="speech")["text"]) == {"I am town."}
    assert set(corpus.load_issues["severity"]) <= {"note"}


@pytest.mark.parametrize(
    ("actions", "shown"),
    [("as it is", LONG), ("characters", LONG[-1000:]), ("few characters", LONG[-300:]), ("words", LONG[:179])],
    ids=range(4),
)
def test_text_is_what_the_others_were_shown(actions, shown):
    record, *_ = played(0, WHOLE["llm"] + ACTIONS[actions], ["[{}]"], [LONG])
    assert set(tc.load(record).utterances.filter(kind="speech")["text"]) == {shown}


def test_a_harness_may_put_its_own_prompt_round_each_observation():
    record, *_ = played(2, WHOLE["llm"], ["[{}]"], TALK[:4])
    turns = [turn | {"observation": f"Play well.\n{turn['observation']}\n\nYour move:"} for turn in record["turns"]]
    assert_same_games(tc.load(record | {"turns": turns}, strict=True), tc.load(record))


def test_bare_votes_in_traces_by_player():
    corpus = tc.load(Path(__file__).with_name("cases") / "textarena-bare-votes.jsonl", strict=True)
    assert corpus.votes["target"].to_list() == ["Player 2", "Player 2", "Player 0"]
    assert corpus.events.filter(kind="death")["target"].to_list() == ["Player 2"]
    assert corpus.utterances["kind"].to_list() == ["speech"] * 3


def test_a_thought_is_no_vote_and_no_stance_even_where_the_engine_counted_it():
    record, counted, _ = played(1, WHOLE["llm"], ["<think>I suspect [{}]</think>\nNobody"], [TALK[4]])
    corpus = tc.load(record, strict=True)
    assert not corpus.votes.height and corpus.events.filter(kind="unparsed_vote").height == len(counted)
    assert corpus.load_issues.filter(pl.col("message").str.contains("named in a thought")).height >= len(counted)
    assert tc.stances(corpus).is_empty()


@pytest.mark.parametrize("observations", ["llm", "first message"])
def test_a_game_whose_nights_cannot_be_told_from_its_days_is_refused(observations):
    record, *_ = played(3, OBSERVATIONS[observations], ["[{}]"], ["Hello"])
    for turn in record["turns"]:
        turn["observation"] = turn["observation"].replace("was eliminated by vote", "left")
    del record["turns"][5]
    with pytest.raises(tc.InputError, match="Record"):
        tc.load(record)
