"""Measures, the builder of results, and comparisons of groups."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from polars.testing import assert_frame_equal
from scipy import special
from scipy import stats as scipy_stats
from statsmodels.stats.multitest import multipletests

import turncoat as tc
from turncoat.catalogue import all_studies
from turncoat.corpus import parts
from turncoat.features import declaration, needs
from turncoat.inference.contrasts import contrasts
from turncoat.inference.measures import Slope
from turncoat.inference.results import RESULT_COLUMNS, results


@pytest.fixture(autouse=True)
def own_studies():
    """Studies that a test declares are forgotten after it."""
    all_studies()
    before = dict(declaration.DECLARED)
    yield
    declaration.DECLARED.clear()
    declaration.DECLARED.update(before)


def asking():
    @tc.study(question="How often does a message ask?", needs=[needs.talk])
    def questions(corpus, mark="?"):
        return tc.Rate(corpus.utterances, pl.col("text").str.contains(mark, literal=True), player="speaker")

    return questions


def mixed_tables(games=12, seed=0):
    """Ann is a person and asks in 3 of 4 messages; the agents in 1 of 4."""
    random = np.random.default_rng(seed)
    rows = [
        {"game": f"g{game}", "round": 1, "speaker": name, "human": name == "Ann", "persona": name.lower()}
        | {"arm": "ab"[game % 2], "text": "Why?" if random.random() < (0.75 if name == "Ann" else 0.25) else "Hm."}
        for game in range(games)
        for name in ("Ann", "Bo", "Cy") * 6
    ]
    return pl.DataFrame(rows)


def with_keys(rows):
    return rows.with_columns(game_id="cluster", simulated=True)


def test_each_verdict():
    table = pl.DataFrame(
        [
            (0.1, 0.3, 0.001, True, None),
            (0.1, 0.3, 0.001, False, None),
            (0.01, 0.3, 0.04, True, None),
            (-0.1, 0.3, 0.4, True, None),
            (0.1, 0.3, 0.001, True, "Nothing was assigned."),
            (None, None, None, True, None),
        ],
        ["ci_low", "ci_high", "p_value", "random", "why"],
        orient="row",
    )
    table = results(table, simulated=True, cause=pl.col("random"), obstacle=pl.col("why"))
    assert table["verdict"].to_list() == ["effect", "association", *["no evidence"] * 2, *["not identified"] * 2]
    assert table["p_adjusted"][:5].to_list() == pytest.approx(multipletests(table["p_value"][:5], method="holm")[1])
    assert "number of tests" in table["reason"][2] and table["reason"][4] == "Nothing was assigned."


def test_a_rate_that_tests_nothing_has_every_column_and_no_verdict():
    row = asking()(tc.load(mixed_tables())).row(0, named=True)
    assert set(RESULT_COLUMNS) <= set(row) and row["ci_low"] < row["estimate"] < row["ci_high"]
    assert [row[name] for name in ("p_value", "p_adjusted", "verdict", "reason")] == [None] * 4


def test_a_mean_against_a_baseline_is_students_test():
    values = np.random.default_rng(0).normal(1.8, 1, 15)
    rows = with_keys(pl.DataFrame({"cluster": [*map(str, range(15))], "v": values}))
    row, expected = tc.Mean(rows, "v", baseline=1.0).results().row(0, named=True), scipy_stats.ttest_1samp(values, 1)
    assert (row["p_value"], row["ci_low"]) == pytest.approx((expected.pvalue, expected.confidence_interval().low))
    assert row["verdict"] == "association" and row["baseline"] == 1


def test_groups_that_share_every_cluster_get_the_paired_test():
    one, other = np.random.default_rng(0).normal(size=(2, 12)) + np.arange(12)
    rows = pl.DataFrame({"cluster": [*map(str, range(12))] * 2, "group": [*"a" * 12, *"b" * 12], "v": [*one, *other]})
    (row,), expected = contrasts(tc.Mean(with_keys(rows), "v"), "a"), scipy_stats.ttest_rel(other, one)
    assert (row["p_value"], row["ci_high"]) == pytest.approx((expected.pvalue, expected.confidence_interval().high))


def test_a_difference_of_slopes_is_the_interaction_with_its_jackknife():
    random = np.random.default_rng(0)
    cluster, group, x = np.arange(200) % 10, random.integers(2, size=200), random.random(200)
    y = x * (1 + group) + random.normal(size=200)
    rows = with_keys(pl.DataFrame({"cluster": cluster.astype(str), "group": group, "x": x, "y": y}))
    (row,) = contrasts(Slope(rows, "x", "y"), 0)
    design = np.column_stack([np.ones(200), group, x, x * group])
    left_out = [sm.OLS(y[cluster != c], design[cluster != c]).fit().params[3] for c in range(10)]
    assert row["estimate"] == pytest.approx(sm.OLS(y, design).fit().params[3])
    # Somewhat fewer than 9 degrees of freedom, since the clusters carry unequal information.
    quantile = (row["ci_high"] - row["estimate"]) / np.sqrt(9 * np.var(left_out))
    assert scipy_stats.t.ppf(0.975, 9) <= quantile <= scipy_stats.t.ppf(0.975, 6)


def test_people_against_agents_at_one_table():
    log = mixed_tables()
    row = tc.compare(asking(), tc.load(log)).row(0, named=True)
    people, agents = ((log.filter(human=side)["text"] == "Why?").mean() for side in (True, False))
    assert (row["group"], row["reference"], row["verdict"]) == (True, False, "association")
    assert (row["observed"], row["baseline"], row["estimate"]) == pytest.approx((people, agents, people - agents))
    assert (row["n"], row["n_reference"], row["n_clusters"]) == (216, 144, 12) and row["ci_low"] < 0.5 < row["ci_high"]
    assert tc.compare("questions", tc.load(log), reference=True)["ci_low"].item() == pytest.approx(-row["ci_high"])


def test_a_flat_logs_own_column_groups_its_speakers():
    table = tc.compare(asking(), tc.load(mixed_tables()), by="persona", reference="cy")
    assert table.select("group", "verdict").rows() == [("ann", "association"), ("bo", "no evidence")]


def test_people_are_compared_with_each_of_two_models():
    """The study has a row for people and one for models, and neither holds all three groups."""
    log = mixed_tables().with_columns(text=pl.col("text").replace("Why?", "I suspect Di."))
    corpus = tc.load(pl.concat([log, log.filter(speaker="Cy").with_columns(speaker=pl.lit("Di"))]))
    rows = tc.cases("stance_rates", corpus).filter(feature="accuse", speakers="people")
    table = tc.compare("stance_rates", corpus, by="persona").filter(feature="accuse")
    assert table.select("speakers", "group", "verdict").rows() == [("all", p, "association") for p in ("bo", "cy")]
    assert table["baseline"].to_list() == pytest.approx([rows["value"].mean()] * 2)
    table = tc.compare("stance_rates", corpus, by="persona", reference="bo").filter(feature="accuse")
    assert (
        table.select("speakers", "group").rows() == [("all", "ann"), ("models", "cy")] and table["ci_low"].count() == 2
    )


def test_only_what_was_assigned_to_whole_games_is_an_effect():
    log = mixed_tables(30)
    corpus = tc.load(log.with_columns(text=pl.when(arm="b").then(pl.lit("Why?")).otherwise("text")))
    assert tc.compare(asking(), corpus, by="arm")["verdict"].item() == "association"
    assert tc.compare(asking(), corpus, by="arm", randomized="arm")["verdict"].item() == "effect"
    assert tc.compare(asking(), corpus, by="human", randomized="human")["verdict"].item() == "association"


def test_one_cluster_in_a_group_gives_no_interval():
    log = mixed_tables().with_columns(arm=pl.col("game") == "g0")
    row = tc.compare(asking(), tc.load(log), by="arm").row(0, named=True)
    assert row["verdict"] == "not identified" and row["ci_low"] is None and row["estimate"] is not None


def test_cases_of_unknown_players_are_left_out_aloud():
    log = mixed_tables().with_columns(human=pl.when(pl.col("speaker") != "Cy").then("human"))
    with pytest.warns(UserWarning, match="72 of 216 cases"):
        assert tc.compare(asking(), tc.load(log))["n"].item() == 144


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"by": "humans"}, tc.InputError, "Did you mean 'human'"),
        ({"by": "text"}, tc.InputError, "changes within"),
        ({"by": "flags"}, tc.InputError, "holds lists"),
        ({"by": "model"}, tc.NotAnswerable, "not recorded"),
        ({"by": "simulated"}, tc.NotAnswerable, "always False"),
        ({"reference": "people"}, tc.InputError, r"\[False, True\]"),
    ],
)
def test_what_cannot_be_compared_says_why(options, error, words):
    with pytest.raises(error, match=words):
        tc.compare(asking(), tc.load(mixed_tables()), **options)


def test_a_study_is_found_by_any_name_and_says_what_it_lacks():
    corpus = tc.simulate_games(8)
    rows = tc.cases(tc.groupthink.lexical_entrainment, corpus)
    for name in ("lexical_entrainment", "groupthink.lexical_entrainment", "echoed_wording", tc.echoed_wording):
        assert_frame_equal(tc.cases(name, corpus), rows)
    with pytest.raises(tc.InputError, match="Did you mean 'herding'"):
        tc.cases("herdin", corpus)
    with pytest.raises(tc.InputError, match=r"tc\.load"):
        tc.cases("herding", corpus.votes)
    asking()
    votes = {"speaker": ["Ann", "Bo"], "kind": "vote", "text": "", "target": ["Bo", "Ann"]}
    silent = tc.load(pl.DataFrame({"game": "g", "round": 1} | votes))
    row = tc.studies(silent).filter(study="questions").select("applies", "reason").row(0)
    assert row == (False, "Nobody speaks in these games.")


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda games: tc.cases(tc.alignment.graph, games), tc.InputError, "graph is no study"),
        (lambda games: tc.cases("following", games), tc.InputError, "following is no study"),
        (lambda games: tc.cases(games, "herding"), tc.InputError, "A corpus is no study"),
        (lambda games: tc.compare("stance_rates", games, refrence=True), TypeError, "stance_rates.*'refrence'"),
        (lambda games: tc.cases("prevalence", games, summed=True), TypeError, "prevalence.*'summed'"),
    ],
)
def test_a_wrong_call_is_named_as_the_user_wrote_it(call, error, words):
    with pytest.raises(error, match=words):
        call(tc.load(mixed_tables(2)))


def test_a_comparison_is_drawn_as_a_difference():
    ax = tc.plot.estimates(tc.compare(asking(), tc.load(mixed_tables()), by="persona"))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["bo less ann", "cy less ann"]


def test_no_study_applies_to_no_games():
    table = tc.studies(tc.Corpus({}))
    assert table.height > 30 and not table["applies"].any() and not table["reason"].null_count()


def test_a_declared_study_is_the_same_in_parts(monkeypatch):
    corpus, study = tc.load(mixed_tables()), asking()
    calls = (lambda: study(corpus, "W"), lambda: tc.cases(study, corpus, mark="W"), lambda: tc.compare(study, corpus))
    whole = [call() for call in calls]
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 5)
    for call, expected in zip(calls, whole, strict=True):
        assert_frame_equal(call(), expected)
    assert whole[1].height == 216 and whole[1]["value"].sum() == whole[0]["count"].item() > 0


def simulated_contrast(random, clusters, shared, rates):
    """Tables differ in size and in their rate, and so do the two groups at a table. Each group's mean is as given."""
    sizes = (clusters[0], clusters[0] if shared else clusters[1])
    tables = [np.arange(sizes[0]), np.arange(sizes[1]) + (0 if shared else sizes[0])]
    mood, length = random.normal(size=sum(sizes)), np.ceil(random.lognormal(2, 0.8, sum(sizes))).astype(int)
    rows = []
    for group, (own, rate) in enumerate(zip(tables, rates, strict=True)):
        spread = 0.4 * mood[own] + 0.3 * random.normal(size=own.size)
        n = length[own] * (4 if group == 0 else 1)
        hits = random.binomial(n, special.ndtr(special.ndtri(rate) * np.sqrt(1.25) + spread))
        rows.append(pl.DataFrame({"cluster": own.astype(str), "group": group, "hits": hits, "trials": n}))
    return next(contrasts(tc.Rate(with_keys(pl.concat(rows)), "hits", n="trials"), 0))


def error_rates(clusters, shared, rate, runs):
    random = np.random.default_rng(0)
    nulls = [simulated_contrast(random, clusters, shared, (rate, rate)) for _ in range(runs)]
    gaps = [simulated_contrast(random, clusters, shared, (rate, rate + 0.2)) for _ in range(runs)]
    false_alarms, found = (np.mean([row["p_value"] < 0.05 for row in rows]) for rows in (nulls, gaps))
    return false_alarms, np.mean([row["ci_low"] <= 0.2 <= row["ci_high"] for row in gaps]), found


def test_false_alarms_coverage_and_power_at_shared_tables():
    false_alarms, coverage, power = error_rates((30, 30), True, 0.3, 200)
    assert false_alarms <= 0.07 and coverage >= 0.92 and power >= 0.8


@pytest.mark.full
@pytest.mark.parametrize("rate", [0.05, 0.4])
@pytest.mark.parametrize(
    ("clusters", "shared"),
    [((5, 5), True), ((20, 20), True), ((60, 60), True), ((5, 5), False), ((60, 5), False), ((30, 30), False)],
)
def test_false_alarms_and_coverage(clusters, shared, rate):
    false_alarms, coverage, _ = error_rates(clusters, shared, rate, 1000)
    print(clusters, shared, rate, false_alarms, coverage)
    assert false_alarms <= 0.07 and coverage >= 0.92
