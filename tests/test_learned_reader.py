"""The learned reader of rule errors, on sentences that it was not trained on."""

import subprocess
import sys
from pathlib import Path

import pytest

import scenes
import turncoat as tc
from turncoat.annotate.learned.network import NETWORK_FILE
from turncoat.annotate.learned.reader import THRESHOLD, WORDS_FILE, shipped_reader
from turncoat.annotate.learned.wording import alone
from turncoat.annotate.tracing.model import WEIGHTS_FILE
from turncoat.annotate.tracing.terms import roster_of

LINES = Path(__file__).with_name("rule_errors.txt").read_text(encoding="utf-8").splitlines()
PAIRS = [line.split(" | ") for line in LINES if line and not line.startswith("#")]
PLAYERS = ["Ann", "Ben", "Cat", "Dan", "Eva", "Fay", "Gus", "Hal"]


def chances(sentences, players=PLAYERS):
    return shipped_reader().chances([alone(sentence, roster_of(players)) for sentence in sentences])


def test_a_false_sentence_mostly_ranks_above_its_sound_neighbour_and_names_its_rule():
    keys, false, sound = zip(*PAIRS, strict=True)
    (wrong, named), (right, _) = chances(false), chances(sound)
    assert (wrong > right).sum() > 2 * (wrong < right).sum()
    flagged = [round(100 * (own >= THRESHOLD).mean()) for own in (wrong, right)]
    assert flagged == pytest.approx([49, 30], abs=2), "docs/false-claims.md gives these shares"
    hits = [name == key for name, key in zip(named, keys, strict=True) if name]
    assert sum(hits) > len(hits) / 2


def test_the_players_names_do_not_matter():
    sentences, others = [false for _, false, _ in PAIRS if "Ann" in false], ["Zork", *PLAYERS[1:]]
    renamed = [sentence.replace("Ann", "Zork") for sentence in sentences]
    assert len(sentences) > 3 and chances(sentences)[0].tolist() == chances(renamed, others)[0].tolist()


def test_it_adds_unsure_claims_to_those_of_the_patterns():
    corpus = scenes.corpus_of(scenes.say(scenes.clocktower(), *(f"Ben: {false}" for _, false, _ in PAIRS[::4])))
    patterns, both = tc.false_claims(corpus, learned=False), tc.false_claims(corpus)
    added = both.filter(act="origin").join(patterns, on="ref", how="anti")
    assert {*patterns.filter(act="origin")["ref"]} < {*both["ref"]}
    assert added.height and added["unsure"].all() and added["contradicts"].str.starts_with("rule ").all()


def test_it_is_small_and_runs_without_torch():
    assert sum(path.stat().st_size for path in (NETWORK_FILE, WORDS_FILE, WEIGHTS_FILE)) < 25_000_000
    code = (
        "import sys; sys.modules['torch'] = None; from turncoat.annotate.learned.network import shipped_network; "
        "assert shipped_network().errors([('the imp cannot kill itself',)]).sum() > 0"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
