import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn.metrics import f1_score, roc_auc_score

import turncoat as tc
from helpers import talk
from turncoat import schema
from turncoat.roles import messages
from turncoat.roles.checks import evil_found_beyond
from turncoat.roles.correlates import _Correlation

ROLES = {"Ann": "merlin", "Bo": "servant", "Cy": "servant", "Di": "morgana", "Ed": "assassin"}
TRUTH = ["merlin", "good", "good", "evil", "evil"]


def avalon(n_games):
    rows = [
        {"game": f"g{n}", "speaker": name, "role": role, "text": "Hello", "game_type": "avalon"}
        for n in range(n_games)
        for name, role in ROLES.items()
    ]
    return talk(*rows)


def with_tables(corpus, **tables):
    return tc.Corpus({name: getattr(corpus, name) for name in schema.OWN_TABLES} | tables)


def test_f1_is_scikit_learns_and_unparsed_or_missing_answers_are_misses():
    corpus = avalon(12)
    guesses = np.random.default_rng(0).choice(["good", "evil", "merlin", "unknown"], 60).tolist()
    predicted = corpus.players.select("game_id", "player", predicted=pl.Series(guesses))
    expected = f1_score(TRUTH * 12, guesses, labels=["good", "evil", "merlin"], average=None)
    for table in (predicted, predicted.filter(pl.col("predicted") != "unknown"), predicted.to_pandas()):
        scores = tc.score_roles(corpus, table).filter(when="end")
        assert scores["estimate"].to_numpy() == pytest.approx(expected)
        assert scores["baseline"].to_list() == [0.4, 0.4, 0.2] and scores["skill"].count() == 0


def test_probabilities_become_a_whole_deal_or_each_players_likeliest_role():
    corpus = avalon(1)
    predicted = pl.DataFrame(
        {
            "game_id": "g0",
            "player": [*ROLES],
            "p_evil": [0.2, 0.3, 0.3, 0.8, 0.4],
            "p_merlin": [0.3, 0.2, 0.2, 0.2, 0.1],
        }
    )
    whole = tc.score_roles(corpus, predicted).filter(when="end")
    assert whole["estimate"].to_list() == [1, 1, 1]
    assert whole["skill"][1] == pytest.approx(1 - (0.04 + 0.09 + 0.09 + 0.04 + 0.36) / 1.2)
    each = tc.score_roles(corpus, predicted, decide="player").filter(when="end")
    assert each["estimate"].to_numpy() == pytest.approx([2 / 3, 2 / 3, 0])
    assert evil_found_beyond(corpus, predicted, predicted.with_columns(pl.col("p_evil").reverse())).estimate == 1


def test_the_end_is_each_games_last_round_and_shown_players_are_not_scored():
    corpus = avalon(1)
    right = corpus.players.select(
        "game_id", "player", round=2, predicted=pl.Series(TRUTH), shown=pl.col("player") == "Ed"
    )
    table = tc.score_roles(corpus, pl.concat([right, right.with_columns(round=1, predicted=pl.lit("good"))]))
    assert table.filter(role="evil").select("recall", "n").rows() == [(1, 1), (0.5, 2)]


def test_a_log_that_names_only_its_evil_players_is_scored_on_everyone():
    corpus = talk({"speaker": "Bo", "text": "Hello", "team": "evil"}, players=[*ROLES])
    scores = tc.score_roles(corpus, corpus.players.select("game_id", "player", predicted=pl.lit("evil")))
    assert scores.filter(when="end", role="evil").select("precision", "baseline").row(0) == (0.2, 0.2)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"player": ["Ann"]}, "needs a column"),
        ({"player": ["Anne"], "p_evil": [0.5]}, "Did you mean 'Ann'"),
        ({"player": ["Ann"], "p_evil": [50.0]}, "between 0 and 1"),
        ({"player": ["Ann"], "p_evil": ["high"]}, "numbers"),
        ({"player": ["Ann", "Ann"], "predicted": ["good", "evil"]}, "several rows"),
    ],
)
def test_bad_predictions_are_refused(columns, message):
    with pytest.raises(tc.InputError, match=message):
        tc.score_roles(avalon(1), pl.DataFrame({"game_id": "g0", **columns}))


def test_correlation_is_pearsons_and_keeps_its_level():
    rng, rejected = np.random.default_rng(0), 0
    for _ in range(300):
        x, y = rng.integers(0, 2, 20) * 1.0, rng.normal(size=20)
        pairs = _Correlation(pl.DataFrame({"cluster": range(20), "x": x, "y": y}))
        test = pairs.test(pairs.rows)
        assert test.estimate == pytest.approx(stats.pearsonr(x, y).statistic)
        rejected += test.p_value < 0.05
    assert 2 <= rejected <= 22


def test_a_planted_link_with_merlins_place_is_found():
    rng, rows, guesses = np.random.default_rng(0), [], []
    for n in range(30):
        order = rng.permutation([*ROLES]).tolist()
        rows += [{"game": str(n), "speaker": name, "role": ROLES[name], "text": "Hello"} for name in order]
        found = (order.index("Ann") < 3) != (n < 3)
        guesses += [
            (str(n), *pair)
            for pair in zip(ROLES, TRUTH if found else ["good", "evil", "evil", "good", "merlin"], strict=True)
        ]
    predicted = pl.DataFrame(guesses, ["game_id", "player", "predicted"], orient="row")
    row = tc.role_score_correlates(talk(*rows), predicted).row(0, named=True)
    assert row["published"] and row["verdict"] == "effect" and row["estimate"] > 0.6


def test_talk_and_lies_match_the_corpus(public):
    table = tc.talk_by_role(public("avalon-nlu"))
    assert table.filter(role="all evil").select("estimate", "n").row(0) == (pytest.approx(428 / 711), 711)
    shares = table.filter(measure="share of the talk")
    assert (shares["estimate"] * shares["n"]).sum() == pytest.approx(20)


def test_players_who_know_everything_beat_the_observer():
    corpus = tc.simulate_games(15, seed=2)
    seats = corpus.players.select("game_id", "player")
    beliefs = seats.join(corpus.players.select("game_id", about="player", value="role"), on="game_id")
    beliefs = schema.conform("beliefs", beliefs.with_columns(round=2, seq=0, kind=pl.lit("role")))
    table = tc.beliefs_against_observer(with_tables(corpus, beliefs=beliefs))
    assert table["estimate"][0] == 1 and 0.5 < table["estimate"][1] < 1 and table["difference"][1] < 0


@pytest.mark.parametrize("study", ["beliefs_against_observer", "score_messages", "classify_messages", "talk_by_role"])
def test_bare_logs_get_a_reason(study):
    with pytest.raises(tc.NotAnswerable):
        getattr(tc, study)(talk(players=[*ROLES]))


def test_nested_ridge_equals_refitting():
    rng = np.random.default_rng(1)
    x, folds = rng.normal(size=(48, 30)), np.arange(48) % 4
    kernel, y = x @ x.T, x[:, :2] * 0.9 + rng.normal(size=(48, 2))

    def predict(train, test, penalty):
        return kernel[np.ix_(test, train)] @ np.linalg.solve(
            kernel[np.ix_(train, train)] + penalty * np.eye(train.sum()), y[train]
        )

    duals = messages.nested_ridge(kernel, y, folds)
    for outer in range(4):
        rest, inner = folds != outer, [folds == fold for fold in range(4) if fold != outer]
        errors = {p: sum(((predict(rest & ~i, i, p) - y[i]) ** 2).sum() for i in inner) for p in messages._PENALTIES}
        assert kernel[~rest] @ duals[outer] == pytest.approx(predict(rest, ~rest, min(errors, key=errors.get)))


@pytest.fixture
def few(public):
    corpus = public("avalon-nlu")
    return corpus.select(corpus.games["game_id"][:5])


def test_a_games_own_labels_do_not_reach_its_predictions(few):
    game_id = few.games["game_id"][0]
    swapped = pl.when(pl.col("game_id") == game_id).then(pl.lit("agreement")).otherwise("value")
    first, second = (
        tc.classify_messages(corpus).filter(game_id=game_id)
        for corpus in (few, with_tables(few, labels=few.labels.with_columns(value=swapped)))
    )
    assert first["predicted"].equals(second["predicted"]) and first["predicted"].n_unique() > 3


def test_message_scores_are_scikit_learns_and_carry_over_to_other_logs(few):
    scores = tc.score_messages(few)
    rows = messages.labelled_messages(few, "deception").join(
        tc.classify_messages(few, "deception"), on=["game_id", "seq"]
    )
    lie = rows["truth"] == "deceptive"
    areas = [roc_auc_score(lie, score) for score in (rows["score"], rows["text"].str.len_chars())]
    assert scores.filter(label="deception")["estimate"][:2].to_list() == pytest.approx(areas)
    own = tc.classify_messages(talk("Ann: why did you vote no, Bo?", "Bo: I agree with Ann"), train=few)
    assert own["predicted"].to_list() == ["questioning", "agreement"]


def test_plots_draw_the_tables_numbers():
    corpus = tc.simulate_games(14, seed=1)
    roles = tc.infer_roles(corpus)
    ax = tc.plot.role_probabilities(roles, marked=[roles["player"][0]])
    assert ax.images[0].get_array()[:, 0].tolist() == roles["p_evil"][:7].to_list()
    assert ax.get_yticklabels()[0].get_text() == f"★ {roles['player'][0]}"
    assert [text.get_text() for text in ax.figure.texts] == ["SIMULATED DATA"]
    table = tc.role_calibration(corpus, roles)
    assert (
        tc.plot.role_calibration(table).lines[1].get_xydata().tolist()
        == table.select("baseline", "estimate").to_numpy().tolist()
    )
    with pytest.raises(tc.NotAnswerable, match="Merlin"):
        tc.plot.role_probabilities(roles, role="merlin")


@pytest.mark.full
def test_the_observer_and_the_classifier_beat_their_baselines_on_people(public):
    corpus = public("avalon-nlu")
    scores = tc.score_roles(corpus, tc.infer_roles(corpus)).filter(pl.col("role") != "merlin")
    assert (scores["ci_low"] > scores["baseline"]).all()
    assert tc.score_messages(corpus).filter(label="persuasion", method="difference")["ci_low"].item() > 0
