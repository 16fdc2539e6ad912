import random

import polars as pl
import pytest
import statsmodels.formula.api as smf
from scipy.stats import binom, fisher_exact

import turncoat as tc
from turncoat.turn_order.wins import fisher_power

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")


def flat_games(seed, games=60, *, bias=0.0, victim=0, names=None, evil_last=False, revote=False):
    """With ``bias``, a voter goes for the ``victim``'s seat. Neighbours share a suspicion."""
    rng, rows = random.Random(seed), []
    for game in range(games):
        seats = names or rng.sample(NAMES, len(NAMES))
        evil, hunches = seats[-1] if evil_last else rng.choice(seats), [rng.choice(seats) for _ in range(7)]
        votes = {
            p: seats[victim] if rng.random() < bias else rng.choice(hunches[at : at + 2]) for at, p in enumerate(seats)
        }
        out = max(rng.sample(seats, len(seats)), key=[*votes.values()].count)
        common = {"game": game, "round": 1, "eliminated": out, "winner": "good" if out == evil else "evil"}
        for p in seats:
            said = {"kind": "speech", "text": f"I suspect {votes[p]}.", "team": "evil" if p == evil else "good"}
            rows.append(common | said | {"speaker": p})
        for p in rng.sample(seats, len(seats)) if revote else seats:
            rows.append(common | {"speaker": p, "kind": "vote", "text": "", "target": votes[p]})
    return tc.load(pl.DataFrame(rows, infer_schema_length=None))


def first_out(corpus, randomized="seat"):
    table = tc.turn_order_effects(corpus, randomized).filter(outcome="eliminated_first")
    return {row["predictor"]: row for row in table.to_dicts()}


def test_a_planted_bias_is_one_effect_of_the_seat():
    corpus = flat_games(0, bias=0.4)
    rows = first_out(corpus)
    assert [row["verdict"] for row in rows.values()] == ["effect", "not identified", "not identified"]
    assert "follows the seats" in rows["voting_slot"]["reason"] and rows["seat"]["p_adjusted"] > rows["seat"]["p_value"]
    slots = tc.turn_slots(corpus).with_columns(x=(pl.col("seat") - 1) / 5, y=pl.col("eliminated_first").cast(float))
    assert rows["seat"]["estimate"] == pytest.approx(smf.ols("y ~ x + C(game_id)", slots.to_pandas()).fit().params["x"])
    assert "randomized='seat'" in first_out(corpus, None)["seat"]["reason"]
    assert first_out(corpus, "speaking_order")["seat"]["verdict"] == "effect"


def test_a_slot_tied_to_a_name_or_role_is_not_identified_even_if_declared():
    assert "from the name" in first_out(flat_games(0, bias=0.4, names=NAMES))["seat"]["reason"]
    assert "from the role" in first_out(flat_games(0, bias=0.4, evil_last=True))["seat"]["reason"]


def test_a_numbered_name_is_part_of_the_seat():
    corpus = flat_games(0, bias=0.4, names=[f"Player {seat}" for seat in range(6)])
    assert first_out(corpus)["seat"]["verdict"] == "effect"
    assert first_out(corpus, None)["seat"]["verdict"] == "not identified"


def test_a_voting_order_of_its_own_is_tested_apart():
    rows = first_out(flat_games(0, bias=0.4, revote=True), ["seat", "voting_order"])
    assert (rows["seat"]["verdict"], rows["voting_slot"]["verdict"]) == ("effect", "no evidence")


def test_an_effect_in_every_game_still_has_an_interval():
    assert first_out(flat_games(0, 30, bias=1))["seat"]["verdict"] == "effect"


def test_the_public_corpora(public):
    verdicts = [row["verdict"] for row in by_seat(public("mafiascope")).values()]
    assert verdicts == ["effect", "effect", "effect", "no evidence", "no evidence"]
    assert set(tc.turn_order_effects(public("avalon-agents"), "seat")["verdict"]) == {"not identified"}
    merlin = tc.wins_by_role_position(public("avalon-nlu")).filter(role="merlin")
    assert merlin["p_value"].head(2).to_list() == pytest.approx([0.07, 0.64], abs=0.005)
    assert (merlin["n_split"][0], merlin["power"][0]) == (11, pytest.approx(0.45, abs=0.01))


def test_power_is_that_of_scipys_exact_test():
    tables = [(a, b) for a in range(8) for b in range(7) if fisher_exact([[a, 7 - a], [b, 6 - b]]).pvalue < 0.05]
    expected = sum(binom.pmf(a, 7, 0.8) * binom.pmf(b, 6, 0.2) for a, b in tables)
    assert fisher_power(7, 6, 0.8, 0.2) == pytest.approx(expected)
    assert fisher_power(31, 30, 0.7, 0.35) == pytest.approx(fisher_power(30, 30, 0.7, 0.35), abs=0.06)


@pytest.mark.full
@pytest.mark.parametrize(("games", "revote"), [(15, False), (50, True)])
def test_the_family_keeps_to_the_limit(games, revote):
    declared = ["seat", *["voting_order"] * revote]
    tables = [tc.turn_order_effects(flat_games(seed, games, revote=revote), declared) for seed in range(300)]
    assert sum("effect" in table["verdict"] for table in tables) <= 0.07 * 300
    tested = pl.concat(tables).filter(pl.col("verdict") != "not identified")
    assert tested.height > 1000 and (tested["ci_low"] * tested["ci_high"] <= 0).mean() >= 0.92


def test_a_middle_seat_that_stands_out_is_found():
    row = first_out(flat_games(0, 100, bias=0.4, victim=2))["seat"]
    assert (row["verdict"], row["contrast"]) == ("effect", "place 3 against the rest") and row["ci_low"] > 0


def one_day(seed, games, players, vote, accuse=lambda rng, seat: None):
    """``vote`` is given the game's own weight for each seat, and the votes so far. Early seats weigh more."""
    rng, rows = random.Random(seed), []
    for game in range(games):
        weights, votes = [rng.gammavariate(0.6**seat, 1) + 0.01 for seat in range(players)], []
        for seat in range(players):
            target = accuse(rng, seat)
            rows.append((game, f"Player {seat}", "speech", "Hm", None, target))
        for seat in range(players):
            votes.append(vote(rng, [*weights[:seat], 0, *weights[seat + 1 :]], votes))
            rows.append((game, f"Player {seat}", "vote", "", f"Player {votes[-1]}", None))
    columns = {"game": int, "speaker": str, "kind": str, "text": str, "target": str, "accuses": int}
    corpus = tc.load(pl.DataFrame(rows, columns, orient="row").with_columns(round=1))
    said = corpus.utterances.drop_nulls("accuses") if "accuses" in corpus.utterances else None
    if said is None:
        return corpus
    return corpus.with_stances(
        said.select("game_id", "ref", relation=pl.lit("accuse"), target=pl.format("Player {}", "accuses"))
    )


def alone(rng, weights, votes):
    return rng.choices(range(len(weights)), weights)[0]


def by_seat(corpus):
    return {row["outcome"]: row for row in tc.turn_order_effects(corpus, "seat").filter(predictor="seat").to_dicts()}


@pytest.mark.parametrize("players", [5, 7, 12])
def test_nobody_is_followed_where_early_seats_draw_votes_and_nobody_copies(players):
    corpus = one_day(0, 150, players, alone)
    row = by_seat(corpus)["followed"]
    assert row["verdict"] == "no evidence" and row["ci_low"] < 0 < row["ci_high"]
    # Counting every voter, the late seats would seem to be followed.
    same = (pl.col("target") == pl.col("target").shift(-1)).over("game_id")
    shares = corpus.votes.with_columns(same=same).group_by("voter", maintain_order=True).agg(pl.mean("same"))["same"]
    assert shares[-2] - shares[0] > 0.2


def test_late_seats_that_are_copied_are_followed():
    def vote(rng, weights, votes):
        return votes[-1] if len(votes) > 4 and weights[votes[-1]] else alone(rng, weights, votes)

    row = by_seat(one_day(0, 150, 7, vote))["followed"]
    assert row["verdict"] == "effect" and row["ci_low"] > 0


@pytest.mark.full
@pytest.mark.parametrize("players", [5, 7, 12])
def test_followed_keeps_to_the_limit_without_copying(players):
    rows = [by_seat(one_day(seed, 150, players, alone))["followed"] for seed in range(100)]
    assert sum(row["verdict"] == "effect" for row in rows) <= 7
    estimates = pl.Series([row["estimate"] for row in rows if row["contrast"] == "last against first"])
    assert len(estimates) > 90 and abs(estimates.mean()) < 3 * estimates.std() / len(estimates) ** 0.5


def test_accusing_only_those_who_have_spoken_is_no_effect_given_that():
    rows = by_seat(one_day(0, 100, 7, alone, lambda rng, seat: rng.randrange(seat) if seat else None))
    assert rows["accused"]["verdict"] == "effect" and rows["accused"]["estimate"] < -0.3
    assert rows["accused_given_spoken"]["verdict"] == "no evidence"


def test_a_bias_among_those_who_have_spoken_is_found_and_matches_statsmodels():
    corpus = one_day(0, 30, 5, alone, lambda rng, seat: min(rng.choices(range(seat), k=3)) if seat else None)
    row = by_seat(corpus)["accused_given_spoken"]
    said = corpus.utterances.filter(kind="speech").select("game_id", "accuses", turn=pl.col("speaker").str.tail(1))
    pairs = said.cast({"turn": int, "accuses": int}).join(pl.DataFrame({"seat": range(5)}), how="cross")
    pairs = pairs.filter(pl.col("seat") != pl.col("turn")).select(
        y=pl.col("accuses").eq_missing(pl.col("seat")).cast(float),
        x=pl.col("seat") / 4,
        alike=pl.format("{} {} {}", "game_id", "turn", pl.col("seat") < pl.col("turn")),
    )
    assert row["estimate"] == pytest.approx(smf.ols("y ~ x + C(alike)", pairs.to_pandas()).fit().params["x"])
    assert row["verdict"] == "effect"


def test_a_nominee_seated_last_for_not_voting_is_no_effect():
    rng, rows = random.Random(0), []
    for game in range(40):
        *voters, nominee = rng.sample(NAMES, len(NAMES))
        common = {"game": game, "round": 1, "kind": "vote", "text": "", "target": nominee, "eliminated": nominee}
        rows += [common | {"speaker": voter, "choice": "yes"} for voter in voters]
    assert "column `seat`" in first_out(tc.load(pl.DataFrame(rows)))["seat"]["reason"]
