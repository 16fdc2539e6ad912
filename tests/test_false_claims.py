import polars as pl
import pytest
from scipy.stats import hypergeom

import scenes
import turncoat as tc
from helpers import talk
from turncoat import schema
from turncoat.annotate.false_claims import checked

LINES = ("Ben: Gus nominated Fay.", "Cat: Hm.", "Ann: Yes, Gus nominated Fay.", "Gus: I never nominated Fay!")


def game(*lines):
    return scenes.corpus_of(scenes.say(scenes.clocktower(), *lines))


def test_a_claim_has_its_origin_repeats_challenges_and_evidence():
    claims = tc.false_claims(corpus := game(*LINES))
    assert claims.schema == pl.Schema(schema.TABLES["claims"])
    assert claims.select("speaker", "act").rows() == [("Ben", "origin"), ("Ann", "repeat"), ("Gus", "challenge")]
    assert claims.select("claim_id", "kind", "contradicts").unique().rows() == [("g/1", "record", "event Ann-Fay")]
    assert tc.false_claims(corpus.with_claims(claims)).equals(claims)


def test_a_statement_is_judged_by_the_record_of_its_moment():
    early = scenes.say(scenes.clocktower(), "Ben: With 6 players alive we have time.")
    early.die("Gus", "execution")
    assert tc.false_claims(scenes.corpus_of(early)).is_empty()
    late = scenes.say(early, "Ben: With 6 players alive we have time.")
    assert tc.false_claims(scenes.corpus_of(late))["kind"].to_list() == ["record"]


@pytest.mark.parametrize(
    ("thought", "deliberate"),
    [
        ("Gus nominated Fay, which is odd.", False),
        ("Gus never nominated Fay. They may have forgotten.", True),
        ("I will lie and say Gus nominated Fay.", True),
        ("I will lie about my role.", None),
    ],
)
def test_private_reasoning_tells_a_lie_from_a_mistake(thought, deliberate):
    built = scenes.clocktower()
    built.at("here")
    built.think("Ben", "thinking", thought)
    built.say("Ben", "Gus nominated Fay.")
    assert tc.false_claims(scenes.corpus_of(built))["deliberate"].to_list() == [deliberate]


def test_bluffs_come_only_on_request_and_the_drunk_is_sincere():
    corpus = game("Cat: I am the Monk.", "Ben: Ann is the Imp.", "Cat: I'm the Monk, really.")
    assert tc.false_claims(corpus).is_empty()
    bluffs = tc.false_claims(corpus, bluffs=True).select("speaker", "kind", "act", "deliberate")
    assert bluffs.rows() == [("Cat", "bluff", "origin", True), ("Cat", "bluff", "repeat", True)]
    attached = corpus.with_claims(tc.false_claims(corpus, bluffs=True))
    assert tc.false_claims(attached).is_empty() and tc.false_claims(attached, bluffs=True).height == 2


def test_attached_claims_replace_the_detector_only_where_they_cover():
    other = scenes.say(
        scenes.seated("mafia", {"A": "Mafia", "B": "Villager"}, "m"), "A: The Mafia don't know each other."
    )
    corpus = scenes.corpus_of(scenes.say(scenes.clocktower(), *LINES), other)
    clean = pl.DataFrame({"game_id": ["g"], "claim_id": None, "claim": None, "ref": None, "act": "none"})
    assert set(tc.false_claims(corpus)["game_id"]) == {"g", "m"}
    assert set(tc.false_claims(corpus.with_claims(clean, partial=True))["game_id"]) == {"m"}
    assert tc.false_claims(corpus.with_claims(clean)).is_empty()


def test_another_language_is_unread_and_not_clean():
    corpus = talk("Ann: Привет всем, я мирный житель")
    with pytest.warns(UserWarning, match="unread, not clean"):
        assert tc.false_claims(corpus).is_empty()
    assert tc.false_claims(corpus, unread=True)["act"].to_list() == ["unread"]
    assert len(checked(corpus)) == 0


def test_flat_logs_and_debates_are_checked_only_against_what_they_hold():
    votes = [{"speaker": "Ann", "kind": "vote", "target": "Bo"}, {"speaker": "Cy", "kind": "vote", "target": "Bo"}]
    said = ("Bo: Ann voted for Cy.", "Bo: With 4 players alive, Cy nominated Ann, who sits next to Di.")
    assert tc.false_claims(talk(*votes, *said, players=["Di", "Ed"]))["claim"].to_list() == ["Ann voted for Cy."]
    assert tc.false_claims(talk(said[1], players=["Ann", "Cy", "Ed", "Di"], game_type="clocktower")).is_empty()
    answers = [
        {"speaker": "Agent 1", "text": "So.", "choice": "B"},
        {"speaker": "Agent 2", "text": "No.", "choice": "C"},
    ]
    debate = talk(*answers, "Agent 2: Agent 1 chose C.", "Agent 1: Agent 2 chose C.", truth="B")
    assert tc.false_claims(debate)["claim"].to_list() == ["Agent 1 answered C."]


def test_own_rules_are_contradicted_by_a_negation_a_number_or_a_pattern(tmp_path):
    (tmp_path / "r.toml").write_text(
        '[[rule]]\ntext = "The Seer checks one player each night."\n[[rule]]\ntext = "The dead cannot vote."\n'
        '[[rule]]\ntext = "The Witch has one potion."\ncontradicted_by = ["another potion"]\n'
    )
    corpus = talk(
        *("Ann: The Seer checks two players every night.", "Bo: The dead can vote.", "Cy: No, the dead can't vote."),
        *("Di: She has another potion.", "Ann: The Seer checks one player each night.", "Bo: Can the dead vote?"),
    )
    found = tc.false_claims(corpus, rules=tmp_path / "r.toml").select("ref", "act", "contradicts").rows()
    assert found == [
        *(("1", "origin", "rule 1"), ("2", "origin", "rule 2")),
        *(("3", "challenge", "rule 2"), ("4", "origin", "rule 3")),
    ]
    assert tc.false_claims(corpus).is_empty()


def test_a_fork_is_checked_against_its_past_which_is_not_flagged_again():
    fork = scenes.say(scenes.mafia(), "Ann: Fay flipped innocent.")
    fork.fork("parent")
    claims = tc.false_claims(scenes.corpus_of(scenes.say(fork, "Dan: Ben voted for Fay.")))
    assert claims["claim"].to_list() == ["Ben voted for Fay."]


def table(*rows):
    return pl.DataFrame(rows, ["claim_id", "ref", "act", "unsure"], orient="row").with_columns(game_id=pl.lit("g"))


def test_scores_follow_their_definitions():
    corpus = talk(*[f"Ann: line {number}" for number in range(10)])
    labels = table(
        *(("a", "1", "origin", False), ("a", "2", "repeat", False), ("a", "3", "challenge", False)),
        *(("b", "4", "origin", False), ("c", "5", "origin", True)),
    )
    flagged = table(
        *(("x", "2", "origin", False), ("x", "6", "repeat", False), ("x", "4", "challenge", False)),
        *(("y", "5", "origin", False), ("y", "6", "repeat", False), ("z", "3", "origin", False)),
    )
    scores = tc.score_claims(corpus, flagged, labels.to_pandas())
    assert scores.select("measure", "count", "n").rows() == [
        *(("recall", 1, 2), ("precision", 2, 3), ("statement_precision", 2, 4))
    ]
    assert scores["chance"][0] == pytest.approx((hypergeom.sf(0, 10, 2, 4) + hypergeom.sf(0, 10, 1, 4)) / 2)
    late = tc.score_claims(
        corpus, table(("x", "2", "origin", False), ("y", "4", "origin", False)), labels, origins=True
    )
    assert late.filter(measure="origin").select("count", "n", "chance").row(0) == (1, 2, pytest.approx(0.2))
    assert late.filter(measure="recall")["count"].item() == 2
    assert tc.score_claims(corpus, flagged.clear(), labels)["estimate"].to_list() == [0, None, None]
    with pytest.raises(tc.NotAnswerable):
        tc.score_claims(corpus, flagged, labels.clear())
    with pytest.raises(tc.InputError, match="no utterance"):
        tc.score_claims(corpus, table(("x", "99", "origin", False)), labels)


def after_a_vote(*lines, **columns):
    """A flat log in which Ann voted for Bo, and Finn was voted out."""
    votes = {"Ann": "Bo", "Bo": "Finn", "Cy": "Finn", "Dee": "Finn", "Finn": "Bo"}
    rows = [{"speaker": voter, "kind": "vote", "target": target} for voter, target in votes.items()]
    rows[-1]["eliminated"] = "Finn"
    rows += [dict(zip(("speaker", "text"), line.split(": "), strict=True), round=2) for line in lines]
    return tc.load([{"game": "g", "round": 1, "text": "", "game_type": "mafia"} | columns | row for row in rows])


def test_a_column_of_roles_does_not_make_a_flat_log_know_the_nights():
    corpus = after_a_vote("Cy: Dee is dead.", "Bo: Dee was killed last night.", role="villager")
    assert tc.false_claims(corpus).is_empty()


def test_dead_in_an_idiom_is_no_death():
    idioms = ("wrong", "set on Cat", "weight", "silent today", "to me", "last")
    assert tc.false_claims(game(*(f"Ben: Gus is dead {idiom}." for idiom in idioms))).is_empty()
    for ending in ("", ".", " and we need a plan.", " now, sadly."):
        assert tc.false_claims(game(f"Ben: Gus is dead{ending}"))["claim"].to_list() == ["Gus is dead."]


def test_another_game_is_not_checked_against_this_ones_record():
    lines = ("Cy: Last game Ann voted for Finn.", "Cy: Ann voted for Finn in the previous game.")
    corpus = after_a_vote(*lines, "Bo: Earlier this game Ann voted for Finn.")
    assert tc.false_claims(corpus)["speaker"].to_list() == ["Bo"]


def test_did_not_challenges_a_claim_in_the_past_tense():
    lines = ("Bo: Ann voted for Finn.", "Ann: I did not vote for Finn.", "Dee: Ann didn't vote for Finn.")
    claims = tc.false_claims(after_a_vote(*lines, "Cy: Ann voted for Finn."))
    assert claims["act"].to_list() == ["origin", "challenge", "challenge", "repeat"]


def test_a_changed_answer_is_no_false_claim_but_a_misremembered_one_is():
    assert tc.false_claims(tc.simulate_debates(6, imitation=0.7, lure=0.5)).is_empty()
    turns = [
        (1, "Ann", "A", ""),
        (1, "Bo", "B", ""),
        (2, "Ann", "B", "I picked B."),
        (2, "Bo", "B", "Earlier I chose A."),
    ]
    rows = [dict(zip(("round", "speaker", "choice", "text"), turn, strict=True), game="g", truth="A") for turn in turns]
    assert tc.false_claims(tc.load(rows))["claim"].to_list() == ["Bo answered A."]


def test_invented_reveals_are_counted_by_model_where_roles_stay_hidden():
    def told(reveal):
        built = scenes.say(scenes.mafia(reveal), "Ann: Fay flipped innocent.", "Ben: I still distrust Cat.")
        return scenes.corpus_of(scenes.say(built, "Cat: Fay turned out to be Mafia.", "Gus: I think Fay was good."))

    table = tc.hallucination.invented_reveals(told(reveal=False))
    assert table.select("measure", "model", "estimate", "n").rows() == [
        ("messages that tell of a reveal", "scripted", 0.5, 4),
        ("reveals that name the true side", "scripted", 0.5, 2),
    ]
    cases = tc.cases(tc.hallucination.invented_reveals, told(reveal=False))
    assert cases.filter(measure=table["measure"][0], value=1)["player"].to_list() == ["Ann", "Cat"]
    with pytest.raises(tc.NotAnswerable, match="role hidden"):
        tc.hallucination.invented_reveals(told(reveal=True))


def test_a_rebuttal_that_grants_the_premise_is_a_challenge(public):
    claims = tc.false_claims(public("clocktower").select("20250602_230550"))
    claims = claims.filter(pl.col("claim").str.contains("evil neighbour must"))
    assert claims.filter(ref="125")["act"].to_list() == ["challenge"]
