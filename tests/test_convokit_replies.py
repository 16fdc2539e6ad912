"""ConvoKit's chains of replies."""

import json
import random
from pathlib import Path

import pytest

import turncoat as tc

CASES = Path(__file__).with_name("cases")


def corpus_of(folder, links, key="reply-to"):
    """``links`` has each utterance's id, parent and conversation."""
    rows = [{"id": i, key: to, "conversation_id": own, "speaker": "Ann", "text": f"Text {i}"} for i, to, own in links]
    (folder / "utterances.jsonl").write_bytes("\n".join(map(json.dumps, rows)).encode())
    (folder / "speakers.json").write_bytes(b"{}")
    return tc.load(folder, strict=True)


def warnings_of(corpus):
    return corpus.load_issues.filter(severity="warning").select("ref", "message").rows()


def test_bad_links_are_named_and_lose_nothing():
    corpus = tc.load(CASES / "convokit-bad-links", strict=True)
    (first, missing), (second, own) = warnings_of(corpus)
    assert (first, second) == ("2", "3") and "'gone', which is missing" in missing and "'u3' replies to itself" in own
    assert corpus.utterances["reply_to"].to_list() == [None, "gone", "u3"]


def test_without_ids_each_chain_is_a_conversation():
    said = tc.load(CASES / "convokit-no-ids", strict=True).utterances
    assert said.select("game_id", "speaker").rows() == [("a1", "Ann"), ("a1", "Bo"), ("b1", "Cy"), ("b1", "Di")]


@pytest.mark.parametrize(
    ("links", "games", "words"),
    [
        ([("a", "b", None), ("b", "a", None)], ["b", "b"], "closes a circle"),
        ([("a", "x", None), ("b", "x", None)], ["x", "x"], "'x', which is missing"),
        ([("a", None, "one"), ("b", "a", "two")], ["one", "two"], "in another conversation"),
        ([("a", None, "one"), ("a", None, "one")], ["one", "one"], "id of an earlier one"),
    ],
)
def test_other_faults_of_links(links, games, words, tmp_path):
    corpus = corpus_of(tmp_path, links)
    assert corpus.utterances["game_id"].to_list() == games and words in warnings_of(corpus)[0][1]


def test_with_no_ids_and_no_replies_it_is_one_conversation(tmp_path):
    corpus = corpus_of(tmp_path, [("a", None, None), ("b", None, None)])
    assert len(corpus) == 1 and "one conversation" in warnings_of(corpus)[0][1]


@pytest.mark.parametrize("seed", range(8))
def test_chains_give_the_conversations_in_any_order_and_with_any_ids_missing(seed, tmp_path):
    rng, roots, links = random.Random(seed), {}, []
    for key in range(60):
        parent = None if key < 3 else rng.randrange(key)
        roots[key] = roots.get(parent, key)
        links.append((key, parent, roots[key] if rng.random() < seed / 10 else None))
    rng.shuffle(links)
    corpus = corpus_of(tmp_path, links, rng.choice(["reply-to", "reply_to"]))
    assert dict(corpus.utterances.select("utterance_id", "game_id").rows()) == {k: str(r) for k, r in roots.items()}
    assert not warnings_of(corpus)
