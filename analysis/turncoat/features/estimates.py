"""Numeric estimates: what each person answered, and the mean of the others' answers that they saw or could have."""

import numpy as np
import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition_sorted
from turncoat.corpus.pooling import IS_PLAY, analysable
from turncoat.errors import NotAnswerable
from turncoat.features.ballots import confederates
from turncoat.features.exactness import look_exact

_HAS_ESTIMATES = pl.col("flags").list.contains(pl.lit(schema.ESTIMATES))
_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_PERSON = ["game_id", "player"]
_SKEWED = 0.5
_WIDEST = 50


def has_estimates(corpus: Corpus) -> bool:
    return bool(corpus.games.select(_HAS_ESTIMATES.any()).item())


def only_estimates(corpus: Corpus) -> bool:
    """Whether there are estimates, and no vote or answer that can agree with another."""
    return has_estimates(corpus) and bool(corpus.ballots["kind"].eq_missing("estimate").all())


def rather_exact(corpus: Corpus) -> bool:
    """Whether numbers that are studied both ways look like exact answers."""
    return not only_estimates(corpus) and look_exact(_given(corpus))


def _number(column: str) -> pl.Expr:
    text = pl.col(column).str
    below = text.extract(r"^-?\d+/(\d+)").cast(pl.Float64).fill_null(1)
    return text.extract(rf"^({_NUMBER})(?:/\d+)?\D*(?:\^-?\d)?$").cast(pl.Float64) / below


def _own(table: pl.DataFrame, column: str) -> pl.Expr:
    """A column that only some logs have, as text."""
    return (pl.col(column) if column in table else pl.lit(None)).cast(pl.String).str.to_lowercase()


@by_partition_sorted
def _given(corpus: Corpus) -> pl.DataFrame:
    """Each player's last estimate of each round, and whom it ``reached``: null is everyone."""
    corpus = analysable(corpus).filter(_HAS_ESTIMATES)
    games = corpus.games.select(
        *("game_id", "cluster", "simulated"),
        truth=_number("truth"),
        question=pl.coalesce("question", "truth", pl.lit("")),
        scale=_own(corpus.games, "scale"),
        nominal=_own(corpus.games, "nominal").is_in(["true", "yes", "1"]).fill_null(False),
    )
    votes = corpus.votes.filter(~pl.col("automatic"), IS_PLAY).select(
        *("game_id", "seq", "ref", "round", "visible"),
        player="voter",
        given=_number("choice"),
        shown=_own(corpus.votes, schema.SHOWN),
    )
    told = corpus.audiences.join(votes, on=["game_id", "seq"], how="semi")
    told = told.filter(~pl.col("public").any().over("game_id", "seq")).select("game_id", "seq", reached="listeners")
    planted = confederates(corpus).select("game_id", player="voter", confederate=True)
    return (
        votes.drop_nulls("given")
        .sort("game_id", "seq")
        .unique([*_PERSON, "round"], keep="last", maintain_order=True)
        .join(told.unique(["game_id", "seq"], keep="last"), on=["game_id", "seq"], how="left")
        .join(planted, on=_PERSON, how="left")
        .join(games, on="game_id")
        .with_columns(pl.col("confederate").fill_null(False))
        .sort("game_id", "seq")
    )


def estimators(corpus: Corpus) -> list[pl.DataFrame]:
    """One table for each shape of game and ``scale`` that the corpus has, with a row for each person.

    Where people answer again (``revised``), they have a ``first``, a ``second`` and a ``last`` answer, any of which
    may be null. Where they answer once, in turn, it is their ``last``. ``others`` is the mean of the ``n_others``
    first or earlier answers that they ``saw``, or if they saw none, of all those in their ``group``. It is a
    ``stand_in`` if they saw something that the log does not hold. All but ``given`` are on the ``scale``.

    A group is a game. People who were ``alone``, in a game of one or a nominal group, form one for each question.
    """
    rows = _given(corpus)
    # A debate's cluster is its question, and an experiment on estimates often has only one.
    by_question = pl.col("cluster") == pl.format("question:{}", "question")
    if rows.select(by_question.any()).item() and not look_exact(rows):
        rows = rows.with_columns(cluster=pl.when(by_question).then("game_id").otherwise("cluster"))
    alone = pl.col("nominal") | (pl.col("player").n_unique().over("game_id") == 1)
    rows = rows.with_columns(alone=alone).with_columns(
        group=pl.when("alone").then(pl.format("alone: {}", "question")).otherwise("game_id"),
        cluster=pl.when("nominal").then(pl.format("{}: {}", "cluster", "player")).otherwise("cluster"),
    )
    again = pl.len().over(_PERSON) > 1
    rows = rows.with_columns(again=again).with_columns(revised=pl.col("again").mean().over("group") >= 0.5)
    parts = _scaled(rows).sort("revised", "scale", descending=True, maintain_order=True)
    shaped = ((_again if part["revised"][0] else _in_turn)(part) for part in parts.partition_by("revised", "scale"))
    return [_with_shown(part).drop("reached", "again", "shown") for part in shaped]


def _scaled(rows: pl.DataFrame) -> pl.DataFrame:
    """Unless the games name their scale, it is the log where that takes a long right tail out of the first answers."""
    named = pl.col("scale").is_in(["log", "linear"]).fill_null(False)
    open_rows = rows.filter(~named)
    ratios = open_rows.unique(_PERSON, keep="first").select(pl.col("given") / pl.col("given").mean().over("group"))
    plain, logged = ratios["given"].skew() or 0, ratios["given"].log().skew() or 0
    is_log = (open_rows["given"] > 0).all() and plain > max(_SKEWED, 2 * abs(logged))
    rows = rows.with_columns(scale=pl.when(named).then("scale").otherwise(pl.lit("log" if is_log else "linear")))
    if (bad := rows.filter(pl.col("given") <= 0, scale="log")).height:
        game_id, ref, value = bad.select("game_id", "ref", "given").row(0)
        raise NotAnswerable(f"Game {game_id} is on the log scale, but has {value:g} at {ref}. Set scale to linear.")
    return rows.with_columns(value=on_scale(pl.col("given")), truth=on_scale(pl.col("truth")))


def on_scale(number: pl.Expr) -> pl.Expr:
    return pl.when(scale="linear").then(number).when(number > 0).then(number.log())


def _again(rows: pl.DataFrame) -> pl.DataFrame:
    step = pl.col("round").rank("dense").over("group")
    rows = rows.with_columns(step=step).with_columns(steps=pl.col("step").max().over("group"))
    steps = {"first": pl.col("step") == 1, "second": pl.col("step") == 2, "last": pl.col("step") == pl.col("steps")}
    # A log that marks every revision as not visible says only that a round's answers were given at once.
    hides = rows.filter(pl.col("step") > 1)["visible"].any()
    people = (
        rows.group_by(_PERSON, maintain_order=True)
        .agg(
            pl.exclude("value", "given", "reached", "shown", "step").last(),
            pl.col("reached").first(),
            pl.col("shown").filter(pl.col("step") > 1).first(),
            second_ref=pl.col("ref").filter(steps["second"]).first(),
            **{name: pl.col("value").filter(at).first() for name, at in steps.items()},
        )
        .with_columns(blind=pl.col("visible").eq_missing(False) & hides)
    )
    first = pl.col("first")
    count = first.count().over("group") - first.is_not_null()
    people = people.with_columns(n_others=count, others=(first.sum().over("group") - first.fill_null(0)) / count)
    return _with_heard(people, "first", pl.lit(True))


def _in_turn(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.rename({"value": "last"}).with_columns(
        n_others=pl.int_range(pl.len()).over("group"), blind=pl.col("visible").eq_missing(False)
    )
    rows = rows.with_columns(others=latest(pl.col("n_others")))
    return _with_heard(rows, "last", pl.col("source") < pl.col("seq"))


def latest(count: pl.Expr | int) -> pl.Expr:
    """For people who answer in turn: the mean of so many answers before theirs, or of as many as there are."""
    place = pl.int_range(pl.len())
    taken = pl.min_horizontal(place, count)
    before = pl.col("last").cum_sum().shift(fill_value=0)
    return ((before - before.gather(place - taken)) / taken).over("group").fill_nan(None)


def _with_heard(people: pl.DataFrame, answer: str, in_time: pl.Expr) -> pl.DataFrame:
    """Only games in which some answers had an audience of their own need a row for each pair."""
    people = people.with_columns(pl.col("others").fill_nan(None))
    is_open = pl.col("reached").is_null().all().over("game_id") & ~pl.col("alone")
    everyone = people.filter(~is_open).group_by("game_id").agg(everyone="player")
    sources = people.filter(~is_open).drop_nulls(answer).join(everyone, on="game_id")
    pairs = (
        sources.select("game_id", by="player", source="seq", theirs=answer, player=pl.coalesce("reached", "everyone"))
        .explode("player")
        .filter(pl.col("by") != pl.col("player"))
        .join(people.select(*_PERSON, "seq"), on=_PERSON)
        .filter(in_time)
    )
    heard = pairs.group_by("game_id", "seq").agg(heard=pl.col("theirs").sort().mean(), n_heard=pl.len())
    people = people.join(heard, on=["game_id", "seq"], how="left", maintain_order="left")
    has_heard = pl.col("heard").is_not_null() & ~pl.col("blind")
    return people.with_columns(
        saw=has_heard | (is_open & ~pl.col("blind")),
        others=pl.when(has_heard).then("heard").otherwise("others"),
        n_others=pl.when(has_heard).then("n_heard").otherwise("n_others").cast(pl.Int64),
    ).drop("heard", "n_heard", "blind")


def _listed() -> pl.Expr:
    """The numbers that a person was shown. One among words is no estimate."""
    is_list = pl.col("shown").str.contains(rf"^\[?{_NUMBER}(, {_NUMBER})*\]?$")
    return pl.when(is_list).then("shown").str.extract_all(_NUMBER).cast(pl.List(pl.Float64))


def _with_shown(people: pl.DataFrame) -> pl.DataFrame:
    """What the log says that a person was shown goes before what its order implies."""
    numbers = _listed()
    if people["scale"][0] == "log":
        numbers = numbers.list.eval(pl.element().filter(pl.element() > 0).log())
    saw = ~pl.col("shown").str.contains(r"^[\[\]\s]*(none|nothing)?$")
    listed = numbers.list.len().fill_null(0) > 0
    people = people.with_columns(
        saw=pl.coalesce(saw, "saw"),
        stand_in=saw.fill_null(False) & ~listed,
        others=pl.when(listed).then(numbers.list.mean()).otherwise("others"),
        n_others=pl.when(listed).then(numbers.list.len()).otherwise("n_others").cast(pl.Int64),
    )
    return people if people["revised"][0] else _with_means(people)


def _with_means(people: pl.DataFrame) -> pl.DataFrame:
    """One number that is the mean of the latest answers stands for those answers, which a control has too."""
    people = people.with_columns(mean=pl.when(_listed().list.len() == 1).then(_listed().list.first()))
    games = people.filter(pl.col("mean").is_not_null().any().over("group")).group_by("group").agg("given", "mean")
    windows = {group: _window(np.array(given), np.array(means, float)) for group, given, means in games.rows()}
    people = people.with_columns(window=pl.col("group").replace_strict(windows, default=1, return_dtype=pl.Int64))
    averaged = pl.when(pl.col("mean").is_not_null(), pl.col("window") > 1)
    count = pl.min_horizontal(pl.int_range(pl.len()).over("group"), "window")
    return people.with_columns(
        others=averaged.then(latest(pl.col("window"))).otherwise("others"),
        n_others=averaged.then(count).otherwise("n_others"),
    ).drop("mean", "window")


def _window(given: np.ndarray, shown: np.ndarray) -> int:
    """How many of the latest answers were averaged, but for rounding, for nine people in ten. 1 if no number fits."""
    places = np.flatnonzero(~np.isnan(shown[1:])) + 1
    if not places.size:
        return 1
    shown, sums = shown[places], np.concatenate([[0], given.cumsum()])
    decimals = next((count for count in range(6) if (shown.round(count) == shown).all()), 6)
    windows = np.array([*range(1, min(len(given), _WIDEST)), len(given)])
    taken = np.minimum(places, windows[:, None])
    misses = np.abs((sums[places] - sums[places - taken]) / taken - shown)
    fits = (misses <= 0.501 * 10.0**-decimals).mean(axis=1)
    return int(windows[fits.argmax()]) if fits.max() >= 0.9 else 1
