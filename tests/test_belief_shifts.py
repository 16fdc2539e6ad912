import io
import itertools
import warnings
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import turncoat as tc
from turncoat import catalogue, schema
from turncoat.corpus import parts
from turncoat.groupthink.persuasion.calibration import belief_calibration
from turncoat.report.tables import as_csv
from turncoat.simulate.beliefs import WORLDS, World, simulate_beliefs

ROOT = Path(__file__).parents[1]
PUBLISHED = ROOT / "data/scores/belief_calibration.csv"
FOUND = ["effect", "association"]
PLAYERS = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus")
# Each speech, and whom Di, Ed and Flo suspect after it. Gus is evil, and would count as a convert.
DAY = [
    (None, None, "Ann Ann Ann"),
    ("Ann", "Good morning.", "Ann Ann Cy"),
    ("Bo", "I think Cy is lying. Cy is mafia.", "Cy Cy Cy"),
    ("Di", "I agree, Cy is suspicious.", "Cy Cy Cy"),
    ("Ed", "Nothing to add.", "Cy Ann Cy"),
    ("Ann", "I trust Cy.", "Cy Ann Bo"),
]


def rows_of(day=DAY, game="g", between=()):
    rows = [{"speaker": name, "kind": "player", "team": "evil" if name == "Gus" else "good"} for name in PLAYERS]
    for turn, (speaker, text, suspects) in enumerate(day):
        rows += [{"speaker": speaker, "kind": "speech", "text": text}] * bool(speaker)
        rows += between * (turn == 2) if between else []
        held = zip(("Di", "Ed", "Flo", "Gus"), [*suspects.split(), "Cy" if turn > 1 else "Ann"], strict=True)
        rows += [{"speaker": name, "kind": "belief", "target": suspect} for name, suspect in held]
    votes = {"Bo": "Cy", "Di": "Cy", "Ed": "Cy", "Flo": "Bo"}
    rows += [{"speaker": name, "kind": "vote", "target": target} for name, target in votes.items()]
    return [{"game": game, "round": 1, "text": ""} | row for row in rows]


def by_design(table):
    return {row["design"]: row for row in table.to_dicts()}


@pytest.fixture(scope="module")
def persuaded():
    return simulate_beliefs(World(persuasion=0.3, undoing=0.5), 150)


@pytest.fixture(scope="module")
def table(persuaded):
    return tc.belief_shifts(persuaded)


def test_a_day_counted_by_hand():
    found = by_design(tc.belief_shifts(tc.load(rows_of())))
    shown = {name: (row["observed"], row["baseline"], row["n"]) for name, row in found.items()}
    # Di and Ed turn at the accusation. Of the three, Flo had turned at the speech before.
    assert shown["first accusation"] == shown["innocent target"] == shown["good accuser"] == (1, 1 / 3, 5)
    assert found["first accusation"]["estimate"] == pytest.approx(2 / 3)
    assert [row["estimate"] for row in found.values() if row["lag"] is not None] == [0, 1 / 3, 1, 1, 2 / 3, 1 / 3]
    assert shown["defence"] == (0.5, 0, 4)
    assert shown["kept for one speech"] == shown["turned at accuser 1"] == (1, None, 2)
    assert shown["kept to the last speech"] == shown["follower complied"] == shown["let go at a defence"]
    assert shown["follower complied"] == (0.5, None, 2)
    assert shown["convert accuses"] == (0.5, None, 2)
    assert shown["convert votes"] == (1, None, 2)
    # The second accuser speaks straight after the first, and so has no placebo.
    assert shown["second accuser"][2] == shown["opening speech"][2] == shown["evil target"][2] == 0
    assert {row["verdict"] for row in found.values()} == {None, "not identified"}


def test_those_who_follow_are_set_beside_a_first_voter():
    rows = [row for row in rows_of() if row["kind"] != "vote"]
    votes = [rows[-1] | {"speaker": name, "kind": "vote", "target": "Cy"} for name in ("Flo", "Di", "Ed")]
    complied = by_design(tc.belief_shifts(tc.load(rows + votes)))["follower complied"]
    assert (complied["estimate"], complied["baseline"]) == (0.5, 1)


def test_an_accusation_of_another_is_no_placebo_for_a_defence():
    day = [*DAY[:4], ("Ed", "I think Bo is mafia.", DAY[4][2]), DAY[5]]
    found = by_design(tc.belief_shifts(tc.load(rows_of(day))))
    assert (found["defence"]["n"], found["let go at a defence"]["n"]) == (0, 2)


def test_only_the_wider_placebo_may_be_the_targets_own_speech():
    cases = tc.cases("belief_shifts", tc.load(rows_of([DAY[0], ("Cy", *DAY[1][1:]), DAY[2]])))
    assert set(cases.drop_nulls("placebo_ref").select("design", "placebo_ref", "ref").rows()) == {
        ("wider placebo", "12", "17")
    }


def test_the_opening_speech_is_apart():
    found = by_design(tc.belief_shifts(tc.load(rows_of([DAY[0], DAY[2]]))))
    assert (found["opening speech"]["estimate"], found["opening speech"]["verdict"]) == (1, "not identified")
    assert found["first accusation"]["n"] == 0


@pytest.mark.parametrize(
    "rows",
    [
        rows_of(between=[{"kind": "announcement", "text": "Cy's glove is found by the body."}]),
        rows_of(between=[{"speaker": "Ann", "kind": "speech", "text": "Hello."}]),
        rows_of(between=[{"speaker": "Ann", "kind": "vote", "target": "Cy"}]),
        [row | {"audience": "Ann"} if row["kind"] == "speech" and row["speaker"] == "Bo" else row for row in rows_of()],
    ],
    ids=["with news", "with another speech", "with a vote", "whispered"],
)
def test_an_accusation_counts_only_alone_and_with_an_inert_placebo(rows):
    cases = tc.cases("belief_shifts", tc.load(rows))
    assert cases.filter(design="first accusation", speaker="Bo").is_empty()


def test_neither_speaker_is_a_listener(persuaded):
    cases = tc.cases(tc.belief_shifts, persuaded).filter(design="first accusation")
    previous = persuaded.utterances.select("game_id", pl.col("seq") + 1, previous="speaker")
    cases = cases.join(previous, on=["game_id", "seq"])
    assert cases.height > 500
    assert cases.filter(pl.any_horizontal(pl.col("speaker", "previous", "target") == pl.col("player"))).is_empty()


def test_planted_persuasion_and_defence_are_found(table):
    found = by_design(table)
    assert found["first accusation"]["ci_low"] < 0.3 < found["first accusation"]["ci_high"]
    assert found["defence"]["ci_low"] < 0.5 < found["defence"]["ci_high"]
    verdicts = {name: found[name]["verdict"] for name in ("first accusation", "defence", "convert votes")}
    assert verdicts == {"first accusation": "effect", "defence": "effect", "convert votes": "association"}
    assert found["evil less good accuser"]["verdict"] == "no evidence"
    # The accused mostly reply by accusing another, which draws listeners away.
    assert 0 < found["reply of the accused"]["estimate"] < found["defence"]["estimate"]
    assert table.filter(question="compliance")["estimate"].sum() == pytest.approx(1)


@pytest.mark.parametrize("world", ["drifting evidence", "identical players"])
def test_without_persuasion_nothing_is_found_although_those_who_turn_vote_so(world):
    table = tc.belief_shifts(simulate_beliefs(WORLDS[world], 200))
    assert table.filter(pl.col("verdict").is_in(FOUND)).is_empty()
    found = by_design(table)
    assert found["convert votes"]["ci_low"] > 0
    assert found["suspect had been accused"]["ci_low"] > found["suspect had been accused"]["baseline"]


def test_threshold_contagion_shows_at_the_second_accuser():
    found = by_design(tc.belief_shifts(simulate_beliefs(WORLDS["threshold contagion"], 100)))
    assert found["first accusation"]["verdict"] != "effect" == found["second accuser"]["verdict"]


def test_cases_comparisons_and_parts_agree_with_the_table(persuaded, table, monkeypatch):
    found = by_design(table)
    arms = tc.cases(tc.belief_shifts, persuaded).filter(design="first accusation").group_by("x").agg(pl.mean("y"))
    first = found["first accusation"]
    assert dict(arms.rows()) == pytest.approx({1: first["observed"], 0: first["baseline"]})
    deaf = simulate_beliefs(World(), 150, seed=1)
    renamed = {name: getattr(deaf, name).with_columns(pl.col("game_id") + "d") for name in schema.OWN_TABLES}
    renamed["games"] = renamed["games"].with_columns(cluster="game_id", corpus=pl.lit("deaf"))
    gap = by_design(tc.compare("belief_shifts", persuaded.join(tc.Corpus(renamed)), by="corpus"))["first accusation"]
    assert (gap["observed"], gap["verdict"]) == (pytest.approx(first["estimate"]), "association")
    monkeypatch.setattr(parts, "GAMES_IN_A_PART", 60)
    assert_frame_equal(tc.belief_shifts(persuaded), table)


def test_games_that_cannot_answer_say_why():
    with pytest.raises(tc.NotAnswerable, match="no beliefs of the kind `role`"):
        tc.belief_shifts(simulate_beliefs(World(), 2), probe="role")
    with pytest.raises(tc.NotAnswerable, match="no private beliefs"):
        tc.belief_shifts(tc.load([row for row in rows_of() if row["kind"] != "belief"]))
    with pytest.raises(tc.InputError, match="probe"):
        tc.belief_shifts(tc.load(rows_of()), probe="ranking")
    table = tc.belief_shifts(tc.load([row for row in rows_of(DAY[:2]) if row["kind"] != "vote"]))
    assert table.filter(pl.col("n") > 0)["question"].to_list() == ["agreement"]
    with pytest.raises(tc.NotAnswerable, match="after every speech"):
        tc.plot.belief_shifts(table)
    once = tc.load(rows_of(DAY[2:3]))
    assert "after every speech" in catalogue._obstacle(tc.belief_shifts.study, once)


def test_the_plot_draws_the_table_and_no_label_touches_another(table):
    ax = tc.plot.belief_shifts(table)
    course = table.drop_nulls("lag")
    assert [*map(tuple, ax.lines[-1].get_xydata())] == course.select("lag", "estimate").rows()
    assert [tuple(line[:, 1]) for line in ax.collections[0].get_segments()] == course.select("ci_low", "ci_high").rows()
    assert f"{table['baseline'][0]:.1%} turn" in ax.texts[0].get_text()
    assert [text.get_text() for text in ax.figure.texts] == ["SIMULATED DATA"]
    ax.figure.savefig(io.BytesIO())
    boxes = [text.get_window_extent() for text in (*ax.texts, *ax.get_xticklabels(), ax.xaxis.label, ax.yaxis.label)]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert min(box.y0 for box in boxes[:3]) > ax.transData.transform((0, course["ci_high"].max()))[1]


def test_a_flat_log_with_beliefs_has_a_case():
    log = """game,round,speaker,kind,text,target,team
g1,1,Di,player,,,good
g1,1,Di,belief,,Ann,
g1,1,Ann,speech,Good morning.,,good
g1,1,Di,belief,,Ann,
g1,1,Bo,speech,I think Cy is mafia.,,evil
g1,1,Di,belief,,Cy,
g1,1,Cy,speech,I am not.,,good
g1,1,Di,belief,,Cy,
"""
    corpus = tc.load(pl.read_csv(log.encode()))
    assert corpus.load_issues.is_empty()
    assert tc.belief_shifts(corpus).select("observed", "baseline").row(0) == (1, 0)


def test_the_published_calibration_has_every_world():
    assert pl.read_csv(PUBLISHED)["world"].unique(maintain_order=True).to_list() == [*WORLDS]


def test_a_calibration_counts_what_the_study_says_of_each_corpus():
    row = belief_calibration(["simple contagion"], corpora=2, n_games=30).row(0, named=True)
    games = simulate_beliefs(WORLDS["simple contagion"], 60)
    halves = [tc.belief_shifts(games.select([str(n) for n in range(start, start + 30)]))[0] for start in (0, 30)]
    shown = pl.concat(halves).select((pl.col("verdict") == "effect").mean(), pl.mean("estimate")).row(0)
    assert (row["estimate"], row["mean_estimate"]) == pytest.approx(shown)
    with pytest.raises(tc.InputError, match="simple contagion"):
        belief_calibration(["simple contagoin"])


@pytest.mark.full
@pytest.mark.parametrize("world", WORLDS)
def test_calibration(world):
    table = belief_calibration([world])
    assert set(as_csv(table).splitlines()) <= set(PUBLISHED.read_text().splitlines()), "Run scripts/refit beliefs."
    # The docs state the exceptions: evidence that comes with the speech, and the power of the rarer designs.
    if not WORLDS[world].early_drift:
        assert (table.filter(planted=False)["estimate"] <= 0.07).all()
    power = table.filter("planted", design="first accusation")["ci_high" if "flaws" in world else "ci_low"]
    assert (power >= 0.8).all()


@pytest.mark.full
def test_real_beliefs():
    with warnings.catch_warnings(action="ignore"):
        agents = by_design(tc.belief_shifts(tc.load("mafiascope", probes=True)))
    assert agents["first accusation"]["verdict"] == "effect"
    assert agents["first accusation"]["baseline"] < 0.03 < 0.4 < agents["opening speech"]["estimate"]
    people = tc.belief_shifts(tc.load("avalon-nlu"))
    assert set(people["verdict"]) == {"not identified"}
    assert people.drop_nulls("estimate")["design"].to_list() == ["suspect had been accused"]
