"""Numeric estimates in flat logs, and the weight put on the others', where the truth is known."""

import warnings

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal
from scipy import stats

import turncoat as tc
from estimate_logs import estimate_log
from turncoat.corpus import parts
from turncoat.groupthink import crowd_effects, herding_yardstick

PEERS = pl.col("arm") == "peers"
# In these the planted weight is the answer. In the others people also think again, which the control takes out.
WORLDS = {
    "again": {"shared": 1, "drift": 0.5},
    "again, in logs": {"logs": True, "truths": True},
    "once": {"rounds": 1, "truths": True},
    "once, each game with its own bias": {"rounds": 1, "shared": 1},
    "once, each game with a slight bias": {"rounds": 1, "shared": 0.2},
    "once, seeing the last three": {"rounds": 1, "shared": 1, "sees": 3},
}
RETHINKING = {
    "again, thinking again": {"rethink": 0.5, "shared": 1, "drift": 0.5, "rounds": 3},
    "again, seeing two neighbours": {"rethink": 0.5, "sees": 2},
}


def answer(log, randomized="arm"):
    return tc.herding(tc.load(log), randomized).row(0, named=True)


@pytest.mark.parametrize("world", WORLDS)
def test_a_planted_weight_is_recovered(world):
    row = answer(estimate_log(weight=0.6, games=60, **WORLDS[world]))
    assert (row["design"], row["verdict"], row["simulated"]) == ("randomized_estimates", "effect", True)
    assert row["ci_low"] < 0.6 < row["ci_high"] and row["estimate"] == pytest.approx(row["observed"] - row["baseline"])
    assert ("in logs" in row["reason"]) == ("logs" in world)


@pytest.mark.parametrize("world", [*RETHINKING, "once, each game with its own bias"])
def test_a_shared_bias_is_no_effect_where_nobody_looks(world):
    table = tc.herding(tc.load(estimate_log(games=40, **(WORLDS | RETHINKING)[world])), "arm")
    assert table["verdict"][0] == "no evidence" and "effect" not in table["verdict"]
    assert world not in RETHINKING or table.filter(design="observational")["ci_low"].item() > 0.2


@pytest.mark.full
@pytest.mark.parametrize("world", WORLDS | RETHINKING)
def test_false_alarms_and_coverage(world):
    def tables(weight):
        logs = (estimate_log(seed, weight=weight, **(WORLDS | RETHINKING)[world]) for seed in range(300))
        return [tc.herding(tc.load(log), "arm") for log in logs]

    alarms = np.mean(["effect" in table["verdict"] for table in tables(0)])
    planted = pl.concat(table.head(1) for table in tables(0.4)) if world in WORLDS else None
    covered = planted is None or ((planted["ci_low"] < 0.4) & (planted["ci_high"] > 0.4)).mean()
    print(world, alarms, covered, planted is None or planted["estimate"].mean())
    assert alarms <= 0.07 and covered >= 0.92


@pytest.mark.full
@pytest.mark.parametrize("rounds", [1, 2])
def test_false_alarms_in_spread_and_error(rounds):
    worlds = (tc.simulate_estimates(24, seed=seed, rounds=rounds, bias=15, second_thoughts=0.5) for seed in range(300))
    alarms = np.mean(["effect" in crowd_effects(world)["verdict"] for world in worlds])
    print(rounds, alarms)
    assert alarms <= 0.07


def test_the_weight_is_an_interaction_with_its_jackknife():
    log = estimate_log(weight=0.3, games=12, rethink=0.3)
    wide = log.pivot("round", index=["game", "speaker", "arm"], values="choice")
    first = pl.col("1")
    x, y, peers = wide.select(x=(first.sum().over("game") - first) / 9 - first, y=pl.col("2") - first, p=PEERS)
    design, game = np.column_stack([np.ones(120), peers, x, x * peers]), wide["game"].to_numpy()
    slopes = [sm.OLS(y.to_numpy()[game != out], design[game != out]).fit().params[3] for out in range(-1, 12)]
    row = answer(log)
    assert row["estimate"] == pytest.approx(slopes[0])
    # At most the degrees of freedom of one arm's six games.
    quantile = (row["ci_high"] - row["estimate"]) / np.sqrt(11 * np.var(slopes[1:]))
    assert stats.t.ppf(0.975, 5) <= quantile <= stats.t.ppf(0.975, 3)


def test_three_rounds_give_the_whole_move_and_the_first():
    table = tc.herding(tc.load(estimate_log(weight=0.4, rounds=3)), "arm")
    assert table["contrast"][1].endswith("second answer")
    assert table["estimate"][:2].to_list() == pytest.approx([0.62, 0.4], abs=0.05)


def test_each_way_of_saying_who_saw_others_gives_one_answer():
    log = estimate_log(weight=0.4, games=8)
    bare, expected = log.drop("arm"), answer(log)["estimate"]
    for column, values in (
        ("visible", log.select(PEERS & (pl.col("round") > 1)).to_series()),
        ("condition", log["arm"].replace({"peers": "exposed", "alone": "unexposed"})),
    ):
        assert answer(bare.with_columns(values.alias(column)), column)["estimate"] == pytest.approx(expected)
    undeclared = answer(log, None)
    assert (undeclared["estimate"], undeclared["verdict"]) == (pytest.approx(expected), "not identified")
    singly = pl.when(PEERS).then(pl.col("game").cast(pl.String)).otherwise(pl.format("{} {}", "game", "speaker"))
    assert answer(log.with_columns(game=singly))["ci_low"] > 0.2


@pytest.mark.parametrize("rounds", [1, 2])
def test_without_a_control_nothing_is_identified(rounds):
    corpus = tc.load(estimate_log(weight=0.5, games=8, rounds=rounds).filter(PEERS).drop("arm", "truth"))
    row = tc.herding(corpus).row(0, named=True)
    assert row["verdict"] == "not identified" and "missing control" in row["reason"] and row["estimate"] > 0
    for study in (crowd_effects, herding_yardstick):
        with pytest.raises(tc.NotAnswerable, match="missing control"):
            study(corpus)


def test_what_the_log_says_was_shown_is_used():
    log = estimate_log(weight=0.5, games=8, rounds=1, sees=1).drop("audience")
    shown = pl.when(PEERS).then(pl.format("[{}]", pl.col("choice").shift().over("game"))).fill_null("[]")
    expected = answer(estimate_log(weight=0.5, games=8, rounds=1, sees=1))["estimate"]
    assert answer(log.with_columns(shown_estimates=shown))["estimate"] == pytest.approx(expected)


def test_numbers_as_people_write_them(tmp_path):
    def read(*cells):
        rows = (f'g,1,P{seat},"{cell}",1000' for seat, cell in enumerate(cells))
        (tmp_path / "log.csv").write_text("\n".join(["game,round,speaker,choice,truth", *rows, ""]), "utf-8")
        with warnings.catch_warnings(action="ignore"):
            return tc.load(tmp_path / "log.csv")

    corpus = read("1,200", "-1", "0", "1", "2.50", "1.2e3", "3 000", "−4.5", "NA", "no idea")
    assert corpus.votes["choice"].to_list() == ["1200", "-1", "0", "1", "2.5", "1200", "3000", "-4.5"]
    assert corpus.load_issues.filter(severity="warning")["ref"].to_list() == ["10", "11"]
    assert corpus.events["kind"].to_list().count("unparsed_vote") == 2 and corpus.utterances.is_empty()
    assert read("12,5", "1.234", "7,125").votes["choice"].to_list() == ["12.5", "1234", "7.125"]
    assert "marks thousands" in read("900", "1.234").load_issues.filter(severity="warning")["message"].item()


def test_a_column_of_estimates_under_another_name_is_proposed():
    for name in ("guess", "value"):
        with pytest.raises(tc.InputError, match=f"--column choice={name}"):
            tc.load(estimate_log(games=2).rename({"choice": name}))


def test_estimates_are_never_right_or_wrong():
    table = tc.studies(tc.load(estimate_log(games=4)))
    exact = table.filter((pl.col("topic") == "debates") | pl.col("study").is_in(["conformity", "wrong_cascades"]))
    assert exact["reason"].str.contains("numeric estimates").all()


def test_a_debate_on_sums_keeps_its_rows():
    log = estimate_log(weight=0.5, games=8).with_columns(pl.col("choice").round(), text=pl.lit("Let me see."))
    named, hard = (tc.herding(tc.load(own), "arm") for own in (log.with_columns(game_type=pl.lit("debate")), log))
    assert hard["design"][0] == "randomized_estimates" and tc.debates.accuracy(tc.load(log)).height == 2
    assert_frame_equal(hard.tail(named.height), named)
    easy = log.with_columns(choice=pl.when(pl.col("choice") < 70).then("truth").otherwise("choice"))
    assert tc.herding(tc.load(easy), "arm")["design"].to_list() == named["design"].to_list()
    assert answer(easy.with_columns(game_type=pl.lit("Estimates")))["design"] == "randomized_estimates"


def test_a_log_scale_refuses_what_has_no_log():
    with pytest.raises(tc.NotAnswerable, match="Set scale to linear"):
        answer(estimate_log(games=8).with_columns(scale=pl.lit("log")))


def test_spread_and_error_against_students_test():
    log = estimate_log(weight=0.5, games=12)
    table = crowd_effects(tc.load(log), "arm")
    spreads = log.group_by("game", "arm", "round").agg(pl.std("choice")).sort("game", "round")
    ratios = spreads.group_by("game", "arm").agg(pl.col("choice").log().diff().last())
    expected = np.exp(stats.ttest_1samp(ratios.filter(PEERS)["choice"], 0).confidence_interval())
    assert table.select("observed_low", "observed_high").row(0) == pytest.approx(tuple(expected))
    assert table["verdict"].to_list()[::2] == ["effect", "no evidence"]


def test_cases_compare_and_parts(monkeypatch):
    corpus = tc.simulate_estimates(16, weight=0.5).join(tc.simulate_estimates(16, seed=1))
    halves = corpus.games.with_columns(later=pl.col("game_id").str.starts_with("estimates-1"))
    corpus = tc.Corpus(corpus._tables | {"games": halves})
    cases = tc.cases("herding", corpus).filter(design="randomized_estimates")
    assert cases.join(corpus.votes, on=["game_id", "ref"]).height == cases.height == tc.herding(corpus)["n"][0]
    assert tc.compare("herding", corpus, by="later")["estimate"][0] == pytest.approx(-0.5, abs=0.01)
    whole = [study(corpus) for study in (tc.herding, crowd_effects, herding_yardstick)]
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 9)
    for study, table in zip((tc.herding, crowd_effects, herding_yardstick), whole, strict=True):
        assert_frame_equal(study(corpus), table)


@pytest.mark.parametrize(
    ("column", "control", "exposed"),
    [
        *[("alone", True, False), ("is_control", 1, 0), ("control", "yes", "no"), ("social", False, True)],
        *[("arm", "ctrl", "chat"), ("arm", "noinfo", "info"), ("arm", "solitary", "network")],
        *[("arm", "own", "aggregate"), ("arm", "alone", "not alone"), ("n_shown", 0, 9), ("arm", 0, 1)],
    ],
)
def test_the_control_is_known_by_its_name(column, control, exposed):
    log = estimate_log(weight=0.4, games=8)
    arms = log.select(pl.when(PEERS).then(pl.lit(exposed)).otherwise(pl.lit(control)).alias(column))
    row = answer(log.drop("arm").hstack(arms), column)
    assert row["estimate"] == pytest.approx(0.4, abs=0.05) and f"{column} {control} is taken as" in row["reason"]


@pytest.mark.parametrize("arms", [("B", "A"), ("2", "1"), ("private", "own")])
def test_the_control_is_never_guessed(arms):
    log = estimate_log(weight=0.4, games=8)
    coded = log.with_columns(pl.col("arm").replace(["alone", "peers"], arms))
    row = answer(coded)
    assert (row["estimate"], row["verdict"]) == (None, "not identified") and "Name that arm control" in row["reason"]
    for study in (crowd_effects, herding_yardstick):
        with pytest.raises(tc.NotAnswerable, match="Name that arm control"):
            study(tc.load(coded), "arm")
    marked = coded.with_columns(shown_estimates=pl.when(arm=arms[0]).then(pl.lit("[]")))
    assert answer(marked)["estimate"] == pytest.approx(answer(log)["estimate"])


def test_an_experimenters_header_is_proposed_whole():
    names = {"game": "group", "speaker": "participant", "choice": "estimate", "truth": "true_value"}
    with pytest.raises(tc.InputError) as refusal:
        tc.load(estimate_log(games=4).rename(names | {"arm": "condition"}))
    assert all(f"--column {ours}={theirs} " in str(refusal.value) for ours, theirs in names.items())


@pytest.mark.parametrize(("decimals", "text"), [(2, "Let me see."), (0, None), (0, "Let me see.")])
def test_a_debate_on_hard_sums_stays_one(decimals, text):
    solves = (pl.col("game") + pl.col("speaker").str.slice(1).cast(int)) % 7 == 0
    log = estimate_log(games=40, players=3, rounds=3, truths=True).drop("arm")
    choice = pl.when(solves).then("truth").otherwise(pl.col("choice").round(decimals))
    log = log.with_columns(choice=choice, text=pl.lit(text, pl.String), question=pl.col("game") // 2)
    found, named = tc.load(log), tc.load(log.with_columns(game_type=pl.lit("debate")))
    assert found.utterances.height == 360
    for study in (tc.answer_flips, tc.flip_rates):
        assert_frame_equal(study(found), study(named))
    both, exact = tc.herding(found), tc.herding(named)
    assert_frame_equal(both.head(exact.height), exact)
    assert both["contrast"][-1].startswith("weight")


def test_guesses_with_talk_on_one_question_give_the_weight_first():
    log = estimate_log(weight=0.4, games=8)
    row = answer(log.with_columns(text=pl.lit("Hard to say."), question=pl.lit("beans")))
    assert (row["estimate"], row["verdict"]) == (pytest.approx(answer(log)["estimate"]), "effect")


@pytest.mark.parametrize("without", [[], ["truth"]])
def test_rounded_percentages_give_the_weight(without):
    tens = ((pl.col("choice") - 70) / 25).round() * 10 + 50
    corpus = tc.load(estimate_log(weight=0.4).with_columns(choice=tens, truth=50).drop(without))
    assert corpus.load_issues["message"].str.contains("both as exact and as estimates").any()
    assert tc.herding(corpus, "arm")["estimate"][0] == pytest.approx(0.4, abs=0.06)


def three_questions(step=0, **world):
    logs = (estimate_log(n, weight=0.4, games=8, **world) for n in range(3))
    return pl.concat(
        log.with_columns(pl.col("choice", "truth") + 500 * n, pl.col("round") + step * n, question=pl.lit(f"q{n}"))
        for n, log in enumerate(logs)
    )


@pytest.mark.parametrize(("step", "without"), [(0, []), (2, []), (0, ["truth"]), (2, ["question"])])
def test_a_group_that_answers_several_questions(step, without):
    by_hand = three_questions().with_columns(cluster="game", game=pl.format("{} {}", "game", "question"))
    # The arm is on one row of each group.
    log = three_questions(step).with_columns(arm=pl.when(pl.col("game").is_first_distinct()).then("arm"))
    found, expected = tc.load(log.drop(without)), tc.load(by_hand.drop(without))
    for study in (tc.herding, crowd_effects):
        assert_frame_equal(study(found, "arm"), study(expected, "arm"))
    assert tc.herding(found, "arm").select("estimate", "n_clusters").row(0) == (pytest.approx(0.4, abs=0.03), 8)


def test_questions_of_one_group_are_never_independent():
    assert set(crowd_effects(tc.load(three_questions(rounds=1)), "arm")["n_clusters"]) == {8}
    assert answer(three_questions().with_columns(nominal=~PEERS))["n_clusters"] == 4 + 40


def test_a_debate_with_several_questions_gets_no_weight():
    log = three_questions(2).with_columns(text=pl.lit("Hard to say."))
    with warnings.catch_warnings(action="ignore"):
        corpus = tc.load(log)
    assert corpus.games.height == 8 and "randomized_estimates" not in tc.herding(corpus, "arm")["design"]
    assert corpus.load_issues["message"].str.contains("split by question, set game_type").any()
    assert answer(log.with_columns(game_type=pl.lit("estimates")))["estimate"] == pytest.approx(0.4, abs=0.03)


def test_what_was_shown_as_people_write_it():
    def read(cell, *choices):
        rows = [{"game": "g", "round": 1, "speaker": f"P{n}", "choice": own} for n, own in enumerate(choices)]
        with warnings.catch_warnings(action="ignore"):
            corpus = tc.load([row | {"shown_estimates": cell, "game_type": "estimates"} for row in rows])
        return str(corpus.votes["shown_estimates"][0]), corpus.load_issues.filter(severity="warning").height > 0

    for cell, expected in {"1,523": "1523", "$1,523; 1,600": "[1523, 1600]", "[1,523]": "[1523]"}.items():
        assert read(cell, "1400", "1700") == (expected, False)
    for cell in ("549,611", "[549,611]", "[549. 611.]", "549|611", [549, 611], "['549', '611']"):
        assert read(cell, "500", "600") == ("[549, 611]", False)
    assert read("7,125; 1.200", "12,5", "8") == ("[7.125, 1200]", False)
    assert read("12,5", "10", "14") == ("unclear: 12,5", True) and read("false", "1", "2") == ("[]", False)


def test_a_number_among_words_is_no_estimate():
    log = estimate_log(weight=0.4, games=8).with_columns(pl.col("choice", "truth") + 1500)
    first = pl.col("choice").filter(pl.col("round") == 1)
    means = log.select((first.sum().over("game") - first.first().over("game", "speaker")) / 9).to_series()
    for cells in (pl.Series([f"{mean:,.0f}" for mean in means]), pl.lit("mean of 7 peers"), pl.lit("7 peers")):
        row = answer(log.with_columns(shown_estimates=pl.when(PEERS, round=2).then(cells)))
        assert row["estimate"] == pytest.approx(answer(log)["estimate"], abs=0.005)
        assert ("stands in" in row["reason"]) == isinstance(cells, pl.Expr)


@pytest.mark.parametrize(("sees", "decimals"), [(3, 0), (3, 9), (10, 1)])
def test_one_number_may_be_the_mean_of_the_latest(sees, decimals):
    log = estimate_log(weight=0.5, rounds=1, sees=sees)
    before = pl.col("choice").shift()
    mean, highest = (
        answer(log.drop("audience").with_columns(shown_estimates=pl.when(PEERS).then(own.over("game").round(decimals))))
        for own in (before.rolling_mean(sees, min_samples=1), before.cum_max())
    )
    assert mean["estimate"] == pytest.approx(answer(log)["estimate"]) and mean["verdict"] == answer(log)["verdict"]
    assert highest["verdict"] == "not identified"


def test_a_view_holds_what_was_shown_and_no_more():
    log = estimate_log(games=2, rounds=1)
    shown = pl.when(PEERS).then(pl.format("[{}]", pl.col("choice").shift().over("game"))).fill_null("[]")
    corpus = tc.load(log.with_columns(shown_estimates=shown))
    for game, expected in (("0", []), ("1", [f"[{log['choice'][13]}]"])):
        view = corpus.view(game, "P4")
        assert view.votes["voter"].to_list() == ["P4"]
        assert view.events.filter(kind="information")["value"].to_list() == expected
