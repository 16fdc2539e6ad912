"""One cascade as a story: its table, and a plot in which no label touches another."""

import itertools
import random

import matplotlib.pyplot as plt
import polars as pl
import pytest

import turncoat as tc
from helpers import labels_that_touch, talk
from turncoat.groupthink import cascade_story
from turncoat.plot.style import distinct_labels


def row(speaker, kind, target=None, **more):
    return {"speaker": speaker, "kind": kind, "target": target} | more


def mafia():
    teams = {"Ann": "evil", "Bo": "good", "Cy": "good", "Di": "good", "Ed": "good", "Flo": "good"}
    return talk(
        *(row(player, "player", team=team) for player, team in teams.items()),
        row("Bo", "belief", "Cy"),
        row("Di", "belief", "Ed"),
        "Ann: I suspect Ed.",
        row("Bo", "belief", "Ed"),
        {"speaker": "Cy", "text": "I suspect Ed.", "audience": "Di"},
        "Ed: Hello.",
        row("Di", "belief", "Ann"),
        "Bo: I suspect Ed.",
        "Di: I trust Ed.",
        "Cy: I suspect Ed.",
        *(row(voter, "vote", "Ed", text="I suspect Ed.", visible=False) for voter in ("Ann", "Bo", "Cy")),
        row("Di", "vote", "Ann", visible=False, eliminated="Ed"),
    )


def test_the_story_has_talk_beliefs_and_votes_in_order():
    corpus = mafia()
    story = cascade_story(corpus)
    assert story["step", "player", "act"].rows() == [
        (1, "Di", "already suspects"),
        (2, "Ann", "accuses"),
        (3, "Bo", "turns to suspect"),
        (4, "Ed", "speaks"),
        (5, "Di", "stops suspecting"),
        (6, "Bo", "accuses"),
        (7, "Di", "defends"),
        (8, "Cy", "accuses"),
        *((9, voter, "votes against") for voter in ("Ann", "Bo", "Cy")),
        (9, "Di", "votes otherwise"),
        (10, "Ed", "is eliminated"),
        (None, "Flo", None),
    ]
    assert story["target", "innocent", "size", "eligible"].unique().rows() == [("Ed", True, 3, 5)]
    said = story.filter(act="accuses").join(corpus.utterances, on=["game_id", "ref"])
    assert said["text"].to_list() == ["I suspect Ed."] * 3 and said["speaker"].equals(said["player"])


def test_the_plot_draws_the_table():
    ax = tc.plot.cascade_story(cascade_story(mafia()))
    assert [name.get_text() for name in ax.get_yticklabels()] == ["Ed", "Ann", "Bo", "Cy", "Di", "Flo"]
    assert [team.get_text() for team in ax.texts] == ["good", "evil", *["good"] * 4]
    marks = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert marks["accuses"] == [[2, 1], [6, 2], [8, 3]] and marks["comes to suspect, in private"] == [[3, 2]]
    assert [band.tolist() for band in ax.collections[0].get_segments()] == [[[1, 4], [5, 4]], [[3, 2], [10.7, 2]]]
    assert ax.get_title("left") == "Round 1: 3 of 5 accuse Ed, who is innocent"


def test_yes_and_no_count_where_the_ballot_is_about_the_target():
    accusations = [f"{player}: I suspect Ed." for player in ("Ann", "Bo", "Cy")]

    def votes(*ballots):
        story = cascade_story(talk(*accusations, *itertools.chain(*ballots), players=["Ed"]))
        assert story["innocent"].count() == 0
        return story.filter(~pl.col("act").is_in(["accuses", "speaks"]))["player", "act"].rows()

    def ballot(name, target=None):
        return [
            row(*who, ballot=name, choice=choice)
            for who, choice in ((("Ann", "vote", target), "no"), (("Bo", "vote", target), "yes"))
        ]

    assert votes(ballot("a", "Cy"), ballot("b", "Ed")) == [("Ann", "votes otherwise"), ("Bo", "votes against")]
    parties = [[row("Ann", "proposal", party), *ballot(None)] for party in ("Ann|Cy", "Ann|Ed")]
    assert votes(*parties) == [("Ann", "rejects their party"), ("Bo", "approves their party")]


@pytest.mark.parametrize(
    "corpus", [tc.simulate_games(2, imitation=0.8), tc.simulate_debates(3, imitation=0.9)], ids=["mafia", "debate"]
)
def test_every_episode_has_a_story_with_all_who_joined(corpus):
    episodes = tc.groupthink.cascades(corpus).filter(~pl.col("dissented")).partition_by("episode_id")
    assert episodes
    for episode in episodes:
        story = cascade_story(corpus, episode["episode_id"][0])
        assert set(episode["player", "seq"].rows()) <= set(story["player", "seq"].rows())
    ax = tc.plot.cascade_story(story)
    assert not labels_that_touch(ax) and [text.get_text() for text in ax.figure.texts] == ["SIMULATED DATA"]


def test_what_has_no_story_says_why():
    with pytest.raises(tc.NotAnswerable, match="No group converges"):
        cascade_story(talk("Ann: I suspect Bo.", "Bo: Hello."))
    with pytest.raises(tc.InputError, match="g#1"):
        cascade_story(mafia(), "g#11")
    for wrong in (mafia(), tc.groupthink.cascades(mafia())):
        with pytest.raises(tc.InputError, match="one episode"):
            tc.plot.cascade_story(wrong)


def random_game(seed):
    """A flat log of any of the three kinds of ballot, with or without teams and beliefs, and a cascade in it."""
    rng = random.Random(seed)
    form = rng.choice(["P{}", "W" * 30 + "{}", "an_agent_with_number_{}_and_a_long_name", "$x^{}$ Ågjy"])
    names = [form.format(seat) for seat in range(rng.choice([4, 7, 12, 15, 15]))]
    teams, beliefs, target = rng.random() < 0.7, rng.random() < 0.6, rng.choice(names)
    rows = [row(name, "player", team=rng.choice(["good", "evil"]) if teams else None) for name in names]
    others = [name for name in names if name != target]
    for speaker in [*rng.choices(names, k=rng.choice([0, 20, 300])), *others]:
        rows.append(row(speaker, "speech", text="Words."))
        rows += [row(rng.choice(others), "belief", rng.choice([target, *names[:2]]))] * beliefs
    if seed % 3 == 0:
        rows += [row(name, "vote", rng.choice([target, names[0]]), eliminated=target) for name in names]
    else:
        rows += [row(names[0], "proposal", f"{target}|{others[0]}")] * (seed % 3 == 1)
        nominee = target if seed % 3 == 2 else None
        rows += [row(name, "vote", nominee, choice=rng.choice(["yes", "no"])) for name in names]
    corpus = talk(*rows, simulated=rng.random() < 0.3)
    said = corpus.utterances.filter(pl.col("speaker") != target)
    relations = [*rng.choices(["accuse", "defend"], k=said.height - len(others)), *["accuse"] * len(others)]
    return corpus.with_stances(said.select("game_id", "ref", relation=pl.Series(relations), target=pl.lit(target)))


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(6, 40))])
def test_no_label_touches_another(seed):
    story = cascade_story(random_game(seed))
    ax = tc.plot.cascade_story(story)
    assert (
        len(ax.get_yticklabels())
        == len({name.get_text() for name in ax.get_yticklabels()})
        == story["player"].n_unique()
    )
    assert not labels_that_touch(ax)
    if seed % 2:
        narrow = plt.subplots(figsize=(3.4, 4), layout="constrained")[1]
        assert not labels_that_touch(tc.plot.cascade_story(story.drop("simulated"), ax=narrow))


@pytest.mark.parametrize("longest", [14, 24])
def test_long_names_keep_the_part_that_tells_them_apart(longest):
    seats = {f"{model}-agent{seat}-temperature-0.7": seat for model in ("large-4", "tiny") for seat in (10, 20, 30)}
    short = distinct_labels([*seats, "Ann"], longest)
    assert all(f"t{seat}" in short[name] and short[name][:4] == name[:4] for name, seat in seats.items())
    assert short["Ann"] == "Ann" and max(map(len, short.values())) <= longest
