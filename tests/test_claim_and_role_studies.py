"""The cases of each study of false claims and of roles give its estimates, lead back to the log, and compare."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import turncoat as tc
from turncoat import schema
from turncoat.catalogue import all_studies

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROLES = {"Ann": "merlin", "Bo": "servant", "Cy": "percival", "Di": "morgana", "Ed": "assassin"}
TEXTS = {"Why me?": "questioning", "I agree.": "agreement", "Trust me.": "appeal"}
STUDIES = {own.name: own.run for own in all_studies() if own.topic in ("hallucination", "roles")}
# Nobody is voted out in Avalon. test_false_claims.py has this study.
del STUDIES["invented_reveals"]


@pytest.fixture(scope="module")
def corpus():
    """Avalon with whispers, claims, labels and beliefs, all at random. Half the games are in each arm."""
    rng, log = np.random.default_rng(3), []
    for game in range(16):
        for speaker in [*rng.permutation([*ROLES]), *rng.choice([*ROLES], 10)]:
            to = rng.choice([name for name in ROLES if name != speaker]) if len(log) % 15 in (5, 6, 7) else ""
            log.append((f"g{game:02}", speaker, ROLES[speaker], to, rng.choice([*TEXTS]), 1 + (len(log) % 15 > 11)))
    columns = ["game", "speaker", "role", "audience", "text", "round"]
    rows = pl.DataFrame([(*map(str, row[:5]), row[5]) for row in log], columns, orient="row")
    plain = tc.load(rows.with_columns(game_type=pl.lit("avalon")))

    def drawn(table, values):
        return pl.Series(rng.choice(values, table.height).tolist())

    games = plain.games.with_columns(arm=pl.int_range(pl.len()) % 2, winner=drawn(plain.games, ["good", "evil"]))
    players = plain.players.with_columns(model=drawn(plain.players, ["a", "b"]))
    said = plain.utterances.with_columns(turn=pl.int_range(pl.len()).over("game_id"))
    kinds = pl.when(drawn(said, [True, True, False])).then(pl.col("text").replace(TEXTS)).otherwise(pl.lit("appeal"))
    labels = said.select("game_id", "seq", name=pl.lit("persuasion"), value=kinds)
    beliefs = said.filter(turn=14).select("game_id", "seq", "ref", "round", kind=pl.lit("role"))
    beliefs = beliefs.join(players.select("game_id", "player"), on="game_id", maintain_order="left_right")
    beliefs = beliefs.join(players.select("game_id", about="player"), on="game_id", maintain_order="left_right")
    beliefs = beliefs.with_columns(value=drawn(beliefs, ["servant", "morgana"]))
    tables = {name: getattr(plain, name) for name in schema.OWN_TABLES} | {"games": games, "players": players}
    tables |= {"labels": schema.conform("labels", labels), "beliefs": schema.conform("beliefs", beliefs)}
    later = drawn(said, ["none", "none", "none", "repeat", "repeat", "challenge"])
    acts = said.with_columns(act=pl.when(turn=5).then(pl.lit("origin")).otherwise(later)).filter(pl.col("turn") >= 5)
    claims = acts.filter(pl.col("act") != "none").select("game_id", "ref", "act", claim_id="game_id", claim=pl.lit("x"))
    return tc.Corpus(tables).with_claims(claims)


@pytest.fixture(scope="module")
def options(corpus):
    """What keeps a game's cases the same, whichever other games are there."""
    players = corpus.players.select("game_id", "player")
    guess = players.with_columns(p_evil=np.random.default_rng(1).uniform(0, 0.6, players.height), p_merlin=0.2)

    def of(name, games):
        if name == "evil_found":
            return {"predicted": guess.join(games.games, on="game_id", how="semi").with_columns(round=2)}
        if name in ("detection_scores", "calibration", "score_correlates"):
            return {"predicted": guess.join(games.games, on="game_id", how="semi")}
        trained = {"infer": "shipped", "belief_accuracy": "shipped", "classify_messages": corpus}
        trained["score_messages"] = corpus
        return {"train": trained[name]} if name in trained else {}

    return of


def stated(name, games, **options):
    """The study's own table, cut down to its keys and the estimate that its cases are for."""
    table = STUDIES[name](games, **options)
    listed = {"reach": "adopted", "diffusion_trees": "depth", "infer": "p_evil"}
    if name in listed:
        return table.select(estimate=pl.mean(listed[name]))
    if name == "false_claims":
        return pl.DataFrame({"estimate": 100 * table.filter(act="origin").height / games.utterances.height})
    if name == "classify_messages":
        return table.group_by(kind="predicted").agg(estimate=pl.len() / table.height)
    if name == "skill_ratings":
        return table.select("agent", estimate="win_rate")
    if name == "score_messages":
        # The commonest class is that of the games at hand.
        table = table.filter(method="classifier")
    keys = ("measure", "exposure", "when", "role", "band", "judge", "outcome", "predictor", "method")
    return table.select(*(key for key in keys if key in table), "estimate")


def recomputed(name, cases):
    if name == "score_correlates":
        return stats.pearsonr(cases["x"], cases["y"]).statistic
    if name == "belief_accuracy":
        return cases.group_by("evil").agg(pl.mean("right"))["right"].mean()
    if cases["value"].count():
        return cases["value"].sum() / cases["n"].sum()
    sums = cases.group_by("claim_id", "round").agg(pl.sum("n", "x", "y", "xx", "xy"))
    n, x, y, xx, xy = map(pl.col, ("n", "x", "y", "xx", "xy"))
    return sums.select((xy - x * y / n).sum() / (xx - x * x / n).sum()).item()


def where(table, keys):
    return table.filter(**keys) if keys else table


def test_every_study_is_declared_and_applies(corpus):
    assert set(STUDIES) == {*dir(tc.hallucination), *dir(tc.roles)} - {
        "trace",
        "timeline",
        "evidence",
        "invented_reveals",
    }
    assert all(own.trial(corpus).height for own in all_studies() if own.name in STUDIES)
    assert tc.claim_rates is tc.hallucination.prevalence and tc.score_roles is tc.roles.detection_scores


@pytest.mark.parametrize("name", STUDIES)
def test_estimates_follow_from_cases_that_cite_the_log(name, corpus, options):
    cases = tc.cases(STUDIES[name], corpus, **options(name, corpus))
    rows = stated(name, corpus, **options(name, corpus)).to_dicts()
    assert rows
    for row in rows:
        estimate = row.pop("estimate")
        assert recomputed(name, where(cases, row)) == pytest.approx(estimate, abs=1e-8), row
    of_players = ("infer", "detection_scores", "calibration", "score_correlates", "talk_by_role", "skill_ratings")
    of_players += ("evil_found",)
    cited = cases.join(corpus.utterances, on=["game_id", "ref"])
    assert cited.height == (0 if name in of_players else cases.height)
    assert name == "belief_accuracy" or (cited["player"] == cited["speaker"]).all()
    seated = cases.join(corpus.players, on=["game_id", "player"], how="semi")
    assert seated.height == (0 if name == "score_correlates" else cases.height)


@pytest.mark.parametrize("name", STUDIES)
def test_a_comparison_is_one_groups_estimate_less_the_others(name, corpus, options):
    table = tc.compare(STUDIES[name], corpus, by="arm", **options(name, corpus))
    first, second = (stated(name, own, **options(name, own)) for own in (corpus.filter(arm=arm) for arm in (0, 1)))
    checked = 0
    for row in second.drop_nulls("estimate").to_dicts():
        estimate = row.pop("estimate")
        for reference in where(first, row)["estimate"].drop_nulls():
            assert where(table, row)["estimate"].item() == pytest.approx(estimate - reference, abs=1e-8), row
            checked += 1
    assert checked and "effect" not in table["verdict"]
    if name != "score_correlates":
        assert tc.compare(STUDIES[name], corpus, by="model", **options(name, corpus))["ci_low"].count()


def test_predictions_are_the_observers_by_default():
    corpus = tc.simulate_games(4)
    assert tc.roles.calibration(corpus).equals(tc.roles.calibration(corpus, tc.roles.infer(corpus)))
