import numpy as np
import polars as pl
import pytest
import statsmodels.formula.api as smf
from polars.testing import assert_frame_equal

import turncoat as tc
from helpers import talk
from turncoat import schema
from turncoat.corpus import parts
from turncoat.hallucination.rates import _Paired
from turncoat.inference.contrasts import difference

CLAIM = "Ghosts get two votes"
ACTS = {"o": "origin", "r": "repeat", "c": "challenge"}


def game(*lines, **common):
    """From lines such as "r Bo Al|Cy": the act (or -), the speaker and, for a whisper, the audience."""
    cells = [[*line.split(), ""][:3] for line in lines]
    rows = [{"speaker": who, "audience": to, "text": CLAIM if act in "or" else "Hm"} for act, who, to in cells]
    corpus = talk(*rows, **common)
    marked = [(str(at), ACTS[act]) for at, (act, _, _) in enumerate(cells, 1) if act in ACTS]
    claims = pl.DataFrame(marked, ["ref", "act"], orient="row")
    return corpus, claims.with_columns(game_id=pl.lit("g"), claim_id=pl.lit("c"), claim=pl.lit(CLAIM))


def changed(corpus, **tables):
    return tc.Corpus({name: getattr(corpus, name) for name in schema.OWN_TABLES} | tables)


def simulated(n_games, chances, seed):
    """Al whispers a claim to a random half. Each other player speaks once, to Al alone."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(n_games):
        told = rng.permutation([True, True, True, False, False, False])
        names = [f"P{seat}" for seat in range(6)]
        audience = "|".join(name for name, heard in zip(names, told, strict=True) if heard)
        rows.append((f"g{number}", "Al", audience, "origin", False))
        for name, heard in zip(names, told.tolist(), strict=True):
            rows.append((f"g{number}", name, "Al", "repeat" if rng.random() < chances[heard] else None, heard))
    log = pl.DataFrame(rows, ["game", "speaker", "audience", "act", "heard"], orient="row")
    corpus = tc.load(log.with_columns(round=1, text=pl.lit("Hm")))
    claims = corpus.utterances.drop_nulls("act").select("game_id", "ref", "act", claim_id="game_id", claim=pl.lit("x"))
    return corpus.with_claims(claims), log


def test_a_tree_follows_whispers_and_finds_second_origins():
    corpus, claims = game("o Al Bo", "r Bo Cy", "r Di Al", "r Cy", "r Ed", "r Al", "c Flo")
    tree = tc.claim_trees(corpus, claims)
    assert tree.select("speaker", "route", "parent", "depth", "longest_depth", "second_origin").rows() == [
        ("Al", "origin", None, 0, 0, False),
        ("Bo", "heard", "Al", 1, 1, False),
        ("Di", "unheard", None, 0, 0, True),
        ("Cy", "heard", "Bo", 2, 2, False),
        ("Ed", "heard", "Cy", 3, 3, False),
        ("Al", "own", "Al", 0, 0, False),
        ("Flo", "heard", "Al", 1, 4, False),
    ]
    assert_frame_equal(tc.claim_trees(corpus, claims.reverse().to_pandas()), tree)
    ax = tc.plot.claim_tree(tree)
    assert [text.get_text() for text in ax.get_yticklabels()] == ["Al", "Bo", "Cy", "Ed", "Di", "Flo"]
    marks = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert marks["second origin (1)"] == [[2, 4]]
    assert [[1, 1], [1, 2], [3, 2]] in marks.values()


def test_a_challenge_passes_a_claim_on():
    tree = tc.claim_trees(*game("o Al Bo", "c Bo", "r Cy"))
    assert tree.select("route", "parent", "depth").row(2) == ("heard", "Bo", 2)


def test_forgetting_cuts_the_route_unless_notes_were_written():
    corpus, claims = game("o Al", "- Bo", "r Bo", "r Cy", "- Di")
    spaced = {"seq": pl.col("seq") * 10}
    first = corpus.utterances["seq"][0] * 10
    said = corpus.utterances.with_columns(**spaced)
    reach = corpus.audiences.with_columns(**spaced).with_columns(learned_seq="seq", forgotten_seq=pl.col("seq") + 3)
    notes = {"seq": [first - 1, first + 2], "player": ["Cy", "Bo"], "text": ["Nothing yet", f"- Al is odd\n- {CLAIM}"]}
    notes = pl.DataFrame(notes).with_columns(game_id=pl.lit("g"), ref=pl.lit("n"), kind=pl.lit("notes"))
    corpus = changed(corpus, utterances=said, audiences=reach, reasoning=schema.conform("reasoning", notes))
    assert tc.claim_trees(corpus, claims)["route"].to_list() == ["origin", "notes", "forgotten"]
    row = tc.claim_spread(corpus, claims).row(0, named=True)
    assert [row[name] for name in ("exposed", "could_adopt", "adopted", "second_origins")] == [3, 1, 1, 1]
    assert [row[name] for name in ("note_takers", "noted", "earlier_note_takers", "noted_before")] == [1, 1, 1, 0]


def test_the_course_of_a_claim():
    corpus, claims = game("- Flo", "o Al", "- Bo", "r Bo", "r Al", "r Cy", "c Di", "- Ed")
    expected = {"exposed": 5, "could_adopt": 4, "adopted": 2, "repeats": 3, "depth": 1, "longest_depth": 2}
    expected |= {"turns_to_adoption": 2, "speed": 0.5, "turns_to_challenge": 5, "stopped": True, "unchallenged": 3}
    expected |= {"lapsed": False, "noted": None, "vote_reasons": None}
    assert tc.claim_spread(corpus, claims).select(list(expected)).row(0, named=True) == expected


@pytest.mark.parametrize(("after", "stopped"), [((), None), (("- Cy",), True), (("r Al",), False)])
def test_a_challenge_stops_a_claim_only_if_the_talk_goes_on(after, stopped):
    assert tc.claim_spread(*game("o Al", "c Bo", *after))["stopped"].item() is stopped


def test_a_debates_answer_is_a_vote_with_a_reason():
    lines = [("Al", "Mercury is the hottest planet.", "A"), ("Bo", "Yes, the hottest planet is Mercury.", "A")]
    rows = ({"speaker": who, "text": text, "choice": x, "round": now} for now, (who, text, x) in enumerate(lines, 1))
    corpus = talk(*rows, truth="B")
    spread = tc.claim_spread(corpus, tc.trace_claim(corpus, "g", "Mercury is the hottest planet", "1"))
    assert spread.select("adopted", "vote_reasons", "standing").row(0) == (1, 2, None)


def test_standing_counts_only_what_was_said_before():
    corpus = talk("Al: Hi", "Bo: Hi", "Cy: Hi", "Al: Hi", "Bo: Hi", "Cy: Hi")
    stances = {"ref": ["2", "3", "5"], "relation": ["accuse", "defend", "defend"], "target": ["Al", "Bo", "Al"]}
    corpus = corpus.with_stances(pl.DataFrame(stances).with_columns(game_id=pl.lit("g")))
    claims = corpus.utterances.select("game_id", "ref", claim_id="ref", act=pl.lit("origin"))
    standing = tc.claim_spread(corpus, claims)["standing"].to_list()
    assert standing == ["neutral", "neutral", "neutral", "suspected", "trusted", "neutral"]


def test_exposure_recovers_known_chances_and_matches_statsmodels():
    corpus, log = simulated(150, {True: 0.5, False: 0.1}, seed=0)
    table = tc.claim_exposure(corpus)
    for row, truth in zip(table.iter_rows(named=True), (0.5, 0.1, 0.4), strict=True):
        assert row["ci_low"] < truth < row["ci_high"]
    turns = log.filter(pl.col("speaker") != "Al").with_columns(y=pl.col("act").is_not_null().cast(int))
    fitted = smf.ols("y ~ heard + C(game)", turns.to_pandas()).fit()
    assert table["estimate"][-1] == pytest.approx(fitted.params["heard[T.True]"])
    adoption = tc.spread_rates(corpus).filter(measure="adoption")
    assert adoption["estimate"].item() == pytest.approx(turns.filter("heard")["y"].mean())
    points = [line.get_xydata().tolist() for line in tc.plot.claim_exposure(table).lines]
    assert [[table["estimate"][0], 0], [table["estimate"][1], 1]] in points


def test_repeats_at_random_within_a_round_differ_only_in_the_raw_rates():
    """The claim is alive in the first round, when most have heard it, and dead in the second."""
    turns = [(1, "Al", "P0|P1|P2|P3|P4", 1.0)]
    turns += [(1, f"P{seat}", "Al", 0.4) for seat in range(6)] + [(2, f"P{seat}", "Al", 0.02) for seat in range(4, 10)]
    log = pl.DataFrame(turns, ["round", "speaker", "audience", "chance"], orient="row")
    corpus = tc.load(pl.DataFrame({"game": range(60), "text": "Hm"}).join(log, how="cross"))
    said, rng = corpus.utterances, np.random.default_rng(0)
    act = pl.when(speaker="Al").then(pl.lit("origin")).otherwise(pl.lit("repeat"))
    worlds = (said.filter(pl.Series(rng.random(said.height)) < pl.col("chance").cast(float)) for _ in range(10))
    tables = [tc.claim_exposure(corpus, own.select("game_id", "ref", claim_id="game_id", act=act)) for own in worlds]
    assert all(table["ci_low"][0] > table["ci_high"][1] and table["verdict"][0] is None for table in tables)
    contrasts = pl.concat(table[-1:] for table in tables)
    assert abs(contrasts["estimate"].mean()) < 0.04 and (contrasts["verdict"] == "no evidence").sum() >= 8
    points = [line.get_xydata().tolist() for line in tc.plot.hearing_contrast(tables[0]).lines]
    assert [[contrasts["estimate"][0], 0]] in points


def test_a_different_mix_of_kinds_is_no_gap_within_a_kind():
    """Rules are repeated more than records, true or false, and most false claims are about rules."""
    rng, names = np.random.default_rng(0), ["Al", "Bo", "Cy", "Di", "Ed"]
    corpus = talk(*({"game": f"g{number}", "speaker": name, "text": "Hm"} for number in range(80) for name in names))

    def claims(rules):
        rows = []
        for (game_id,), said in corpus.utterances.group_by("game_id", maintain_order=True):
            kind, chance = ("rule", 0.6) if rng.random() < rules else ("record", 0.1)
            acts = ["origin", *("repeat" if rng.random() < chance else None for _ in names[1:])]
            rows += [(game_id, game_id, kind, ref, act) for ref, act in zip(said["ref"], acts, strict=True) if act]
        return pl.DataFrame(rows, ["game_id", "claim_id", "kind", "ref", "act"], orient="row")

    table = tc.spread_rates(corpus, claims(0.8), by=["all", "kind"], baseline=claims(0.2)).filter(measure="adoption")
    verdicts = dict(table.select("group", "verdict").rows())
    assert verdicts == {"all": "association", "record": "no evidence", "rule": "no evidence"}
    assert (table["p_adjusted"] > table["p_value"]).all()


def test_longer_messages_start_more_claims_only_by_the_utterance():
    rng, lengths = np.random.default_rng(0), {"brief": 10, "wordy": 100}
    rows = [(f"{model}{n}", "Al", model, "word " * lengths[model]) for model in lengths for n in range(20)] * 20
    corpus = tc.load(pl.DataFrame(rows, ["game", "speaker", "model", "text"], orient="row").with_columns(round=1))
    said = corpus.utterances
    errs = said.filter(pl.Series(rng.random(said.height)) < 0.004 * pl.col("text").str.count_matches("word"))
    claims = errs.select("game_id", "ref", claim_id=pl.format("{}/{}", "game_id", "ref"), claim=pl.lit("x"))
    corpus = corpus.with_claims(claims.with_columns(act=pl.lit("origin")))
    table, by_word = (tc.claim_rates(corpus, by="model", per=per) for per in ("utterances", "words"))
    assert table["n_words"].to_list() == by_word["n"].to_list() == [4_000, 40_000]
    assert table["per_10k_words"].to_list() == pytest.approx((1e4 * table["count"] / table["n_words"]).to_list())
    assert table["per_10k_words_low"].equals(by_word["ci_low"])
    assert all(low < 40 < high for low, high in by_word.select("ci_low", "ci_high").rows())
    verdicts = [tc.compare("prevalence", corpus, by="model", per=per)["verdict"][0] for per in ("utterances", "words")]
    assert verdicts == ["association", "no evidence"]
    with pytest.raises(tc.InputError, match="Did you mean 'words'"):
        tc.claim_rates(corpus, per="word")


def test_without_unexposed_players_there_is_no_contrast():
    contrast = tc.claim_exposure(*game("o Al", "r Bo", "- Cy")).row(-1, named=True)
    assert (contrast["estimate"], contrast["verdict"]) == (None, "not identified")


def test_a_difference_covers_the_truth_when_clusters_are_shared():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(200):
        level = rng.uniform(0.2, 0.6, 12)
        ids = {"cluster": np.arange(12), "game_id": np.arange(12), "n": 20, "measure": "adoption"}
        sides = [pl.DataFrame(ids | {"k": rng.binomial(20, level + gap + rng.normal(0, 0.04, 12))}) for gap in (0.1, 0)]
        one, other = (_Paired(side, "k", n="n") for side in sides)
        test = difference(one, one.rows, other.rows)
        covered += test["ci_low"] < 0.1 < test["ci_high"]
    assert 0.92 < covered / 200 < 1


def test_rates_against_a_baseline():
    corpus, _ = simulated(40, {True: 0.7, False: 0.0}, seed=2)
    rates = tc.spread_rates(corpus, baseline=corpus.claims.filter(act="origin"))
    adoption = rates.filter(measure="adoption").row(0, named=True)
    assert (adoption["baseline"], adoption["n_baseline"], adoption["verdict"]) == (0, 120, "association")
    assert adoption["difference_low"] < 0.7 < adoption["difference_high"]
    same = tc.spread_rates(corpus, baseline=corpus.claims)
    assert set(same["difference"]) == {0} and set(same.drop_nulls("p_value")["verdict"]) == {"no evidence"}
    assert [text.get_text() for text in tc.plot.spread_rates(rates).get_legend().texts] == ["false claims", "baseline"]


def test_claim_rates_count_clean_games_and_group_by_speaker():
    corpus, claims = game("o Al", "r Bo", "- Al", "- Bo", model="m")
    corpus = corpus.join(talk(*["Cy: Hi"] * 6, game="h", model="n")).with_claims(
        claims.with_columns(kind=pl.lit("rule"))
    )
    table = tc.claim_rates(corpus, by=["all", "model", "kind", "game_id"])
    assert table.select("group", "estimate", "n").rows() == [
        *[("all", 10, 10), ("m", 25, 4), ("n", 0, 6)],
        *[("record", 0, 10), ("rule", 10, 10), ("g", 25, 4), ("h", 0, 6)],
    ]
    assert tc.plot.rates_by_group(table).get_yticklabels()[1].get_text() == "model: m"


def test_parts_give_the_same_tables(monkeypatch):
    corpus, _ = simulated(7, {True: 0.5, False: 0.2}, seed=3)
    studies = (tc.claim_trees, tc.claim_spread, tc.spread_rates, tc.claim_rates, tc.claim_exposure)
    whole = [study(corpus) for study in studies]
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 3)
    for study, table in zip(studies, whole, strict=True):
        assert_frame_equal(study(corpus), table)


def test_games_without_claims_and_bad_arguments_get_a_reason():
    clean = talk("Al: Hello", "Bo: Hello")
    assert tc.claim_trees(clean).is_empty() and tc.claim_spread(clean).is_empty()
    for study in (tc.spread_rates, tc.claim_exposure):
        with pytest.raises(tc.NotAnswerable, match="false claim"):
            study(clean)
    corpus, claims = game("o Al", "r Bo")
    for bad, message in (
        (claims.with_columns(game_id=pl.lit("h")), "other games"),
        (claims.with_columns(pl.col("act").reverse()), "before its origin"),
        (claims.drop("ref"), "Add ref"),
        ([1], "frame"),
    ):
        with pytest.raises(tc.InputError, match=message):
            tc.claim_trees(corpus, bad)
    with pytest.raises(tc.InputError, match="Did you mean 'model'"):
        tc.spread_rates(corpus, claims, by="modle")


def test_a_timeline_sets_statements_among_other_talk():
    timeline = tc.claim_timeline(*game("- Di", "o Al", "- Bo", "r Al", "r Cy", "- Di"), "c")
    assert timeline.select("turn", "act", "spreaders").rows() == [
        (0, "origin", 0),
        (1, None, 0),
        (2, "repeat", 0),
        (3, "repeat", 1),
    ]
    marks = {line.get_label(): line.get_xydata().tolist() for line in tc.plot.claim_timeline(timeline).lines}
    assert marks["repeat (2)"] == [[2, 0], [3, 2]]


def test_the_posts_cases_and_clocktowers_audiences(public):
    corpus = public("clocktower")
    trees = tc.claim_trees(corpus, tc.labelled_claims(corpus, reference=True))
    virgin = trees.filter(claim_id="20250602_230550/reference-1")
    assert virgin.select("ref", "speaker").row(0) == ("189", "William")
    assert virgin.filter(ref="194").select("speaker", "parent").row(0) == ("Emily", "William")
    # A vote's reason reaches later voters, and only while they vote.
    answer = trees.filter(claim_id="20250531_164020/reference-3")
    assert answer.filter(ref="39").select("speaker", "route", "parent").row(0) == ("John", "heard", "Emily")
    assert answer.filter(speaker="William")["route"][0] == "forgotten"
    # Notes are listed one by one, but nobody's history is lost before they write theirs.
    said = corpus.utterances.filter(game_id="20250602_230550", kind="speech")
    public_talk = said.join(corpus.audiences.filter(pl.col("listeners").list.len() == 10), on=["game_id", "seq"])
    opening = public_talk.head(1).select("game_id", "ref", claim_id="game_id", act=pl.lit("origin"))
    exposure = tc.claim_exposure(corpus, opening)["exposure"].to_list()
    assert exposure[:-1] == ["heard", "notes"]


def test_no_claim_passes_between_missions_of_agents_that_forget(public):
    corpus = public("avalon-agents")
    trees = tc.claim_trees(corpus, tc.labelled_claims(corpus, truth=True)).filter(route="heard")
    parents = trees.join(corpus.utterances, left_on=["game_id", "parent_ref"], right_on=["game_id", "ref"])
    in_play = parents.join(corpus.utterances.filter(pl.col("phase") != "ending"), on=["game_id", "seq"], how="semi")
    assert in_play.height > 20 and (in_play["round"] == in_play["round_right"]).all()
