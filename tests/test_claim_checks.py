"""Each kind of error is flagged with its evidence, and its true neighbour is not."""

import re
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scenes
import turncoat as tc
from turncoat.annotate.checks.misreadings import listed_misreadings
from turncoat.annotate.checks.sentence import pattern
from turncoat.games import SHIPPED

SCENES = {
    "clocktower day 1": lambda: scenes.clocktower(day=1),
    "clocktower": scenes.clocktower,
    "avalon": scenes.avalon,
    "mafia": scenes.mafia,
    "mafia with reveals": lambda: scenes.mafia(reveal=True),
}
TEXT = Path(__file__).with_name("claim_cases.txt").read_text(encoding="utf-8")
CASES = [
    (scene, *line.split(" | "))
    for scene, lines in re.findall(r"\[(.+)\]\n([^[]+)", TEXT)
    for line in lines.strip().split("\n")
]


@cache
def flagged():
    games = []
    for number, (scene, false, _, true) in enumerate(CASES):
        for name, line in (("false", false), ("true", f"{false.split(':')[0]}: {true}")):
            games.append(game := scenes.say(SCENES[scene](), line))
            for row in (row for rows in game.rows.values() for row in rows):
                row["game_id"] = f"{name}-{number}"
    return tc.false_claims(scenes.corpus_of(*games), learned=False)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case[1] for case in CASES])
def test_the_false_statement_is_flagged_and_its_neighbour_is_not(number):
    cited = flagged().filter(game_id=f"false-{number}")["contradicts"]
    assert any(f"{place} ".startswith(f"{CASES[number][2]} ") for place in cited), cited.to_list()
    assert flagged().filter(game_id=f"true-{number}")["claim"].to_list() == []


def test_every_misreading_compiles_and_names_a_rule():
    for game_type, entries in listed_misreadings().items():
        keys = {rule.key for rule in SHIPPED[game_type].rule}
        for entry in entries:
            assert entry["rule"] in keys
            for source in filter(None, (*entry["forms"], entry.get("unless"), entry.get("echo"))):
                assert not re.search(r"(?<!\?)<[A-Za-z]+>|~", pattern(source).pattern)


WORDS = sorted({*TEXT.split(), "@0", "@99", "he", "you", "(", "999999", "²", "٣", "\\", "İ", "/"})
PIECES = sorted({piece for _, false, _, true in CASES for piece in (false.split(": ", 1)[1][:-1], true[:-1])})


@given(st.sampled_from(sorted(SCENES)), st.lists(st.lists(st.sampled_from(WORDS + PIECES), max_size=12), max_size=20))
def test_no_talk_breaks_a_check_and_every_claim_starts_with_its_origin(scene, lines):
    game = SCENES[scene]()
    scenes.say(game, *(f"{game.roster[n % 5]}: The {' '.join(line)}" for n, line in enumerate(lines)))
    corpus = scenes.corpus_of(game)
    claims = tc.false_claims(corpus, unread=True, bluffs=True).filter(act="origin")
    assert claims["claim_id"].is_unique().all() and not claims["contradicts"].has_nulls()
    said = dict(corpus.utterances.select("ref", "text").iter_rows())
    assert all(words in said[ref] for ref, words in claims.select("ref", "words").iter_rows())
