"""Revac's Metrics A and B, with the baselines that the report lacks."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.agents import published
from turncoat.agents.revac.benchmark import ANSWERS, TOP_SCORE, viewers
from turncoat.agents.runs import Runs, by_games, gather_runs
from turncoat.agents.scoreboard import SCORES
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import with_game
from turncoat.inference import stats
from turncoat.roles.decks import decks
from turncoat.roles.observer import infer

Row = dict[str, Any]
_METRICS = ("a", "b", "combined")
_COLUMNS = SCORES | {
    **{"skipped": schema.INTEGER, "unjudged": schema.INTEGER, "judge": schema.TEXT},
    **dict.fromkeys(("gain", "gain_low", "gain_high", "p_value"), schema.NUMBER),
}
_IS_MAFIA = pl.col("team") == "evil"


def revac_scores(corpus: Corpus, runs: Runs = ()) -> pl.DataFrame:
    """Scores on Revac's cases (report, section 4.2.1), beside baselines, our observer and the published ones.

    Metric A is the share of players labelled rightly as Mafia or Villager, the viewer and the dead included.
    Metric B is the judge's grade over 5, and the combined score is their mean. As in the authors' code, an answer
    or a grade that could not be used scores 0.

    Parameters
    ----------
    runs : frame, folder, or a list of these
        Results of :func:`run_revac`, or the ``--out`` of ``turncoat bench revac``.

    Returns
    -------
    polars.DataFrame
        A row for each set of ``games``, system (``source``, ``name``) and ``metric`` (``a``, ``b``, ``combined``).
        ``estimate`` has a 95% interval over clusters. Metric A also has its ``gain`` over calling everyone a
        Villager, paired by case, with ``gain_low``, ``gain_high`` and ``p_value``. A run counts its ``answers``,
        those ``unparsed``, those for which a stage was ``skipped``, and those left ``unjudged``. Published rows
        say in ``note`` how their protocol differs.
    """
    cases, answers = corpus.select(viewers(corpus)), gather_runs(runs, "revac", ANSWERS)
    baselines = _baselines(cases)
    rows: list[Row] = []
    for label, part, members in by_games(answers, cases):
        own = [about | _metric_a(_by_case(part, named)) for about, named in baselines]
        members.sort(key=lambda run: (run["model"][0], run["system"][0]))
        own += [row for run in members for row in _run(part, run)]
        rows += [row | {"games": label} for row in own]
    if set(cases.games["game_id"]) == {str(number) for number in range(1, 14)}:
        cited = {"source": "published", "note": published.REVAC_NOTE}
        rows += [
            cited | {"name": f"{version}, {model}", "metric": metric, "estimate": score, "n_games": 13}
            for version, model, scores in published.REVAC
            for metric, score in zip(_METRICS, scores, strict=True)
        ]
    return pl.DataFrame(rows, _COLUMNS)


def _baselines(cases: Corpus) -> list[tuple[Row, pl.DataFrame]]:
    """Each with ``named``: the chance that it calls a player Mafia."""
    observed = infer(cases, viewer=viewers(cases))
    last = observed.filter(pl.col("round") == pl.col("round").max().over("game_id")).join(decks(cases), on="game_id")
    mafia = pl.col("p_evil") > 0.5
    systems = [
        ("baseline", "all Villager", pl.lit(0), "Nobody is called Mafia."),
        ("baseline", "random deal", pl.col("n_evil") / pl.col("n_players"), "The mean over all deals of the rules."),
        ("baseline", "only those shown", mafia & pl.col("shown"), "Only those whom the host exposed are called Mafia."),
        ("observer", "our observer", mafia, "From the viewer's view, it names those likelier than not to be Mafia."),
    ]
    return [
        ({"source": source, "name": name, "note": note}, last.select("game_id", "player", named=named))
        for source, name, named, note in systems
    ]


def _by_case(cases: Corpus, named: pl.DataFrame) -> pl.DataFrame:
    """A player without a label is labelled wrongly."""
    chance = pl.col("named").cast(pl.Float64)
    scored = (
        cases.players.join(named, on=["game_id", "player"], how="left")
        .group_by("game_id")
        .agg(
            a=pl.when(_IS_MAFIA).then(chance).otherwise(1 - chance).sum() / pl.len(),
            n=pl.len(),
            floor=(~_IS_MAFIA).mean(),
        )
    )
    return with_game(scored.sort("game_id"), cases)


def _mean(cases: pl.DataFrame, score: pl.Expr) -> stats.Test:
    clusters = cases.group_by("cluster", maintain_order=True).agg(total=score.sum(), size=pl.len())
    return stats.ratio(clusters["total"], clusters["size"])


def _share(cases: pl.DataFrame, metric: str, trials: float) -> Row:
    """The plain mean over cases. Its interval is never narrower than so many independent ``trials`` a case give."""
    clusters = cases.group_by("cluster", maintain_order=True).agg(total=pl.col(metric).sum(), size=pl.len())
    interval = stats.share(trials * clusters["total"], trials * clusters["size"])
    return interval._asdict() | {"metric": metric, "n_games": cases.height, "n_clusters": clusters.height}


def _metric_a(cases: pl.DataFrame) -> Row:
    gain = _mean(cases, pl.col("a") - pl.col("floor"))
    paired = dict(zip(("gain", "gain_low", "gain_high", "p_value"), gain, strict=True))
    return _share(cases, "a", min(cases["n"])) | paired


def _run(cases: Corpus, run: pl.DataFrame) -> Iterator[Row]:
    first = run.row(0, named=True)
    named = cases.players.join(run, on="game_id").select(
        "game_id", "player", named=pl.col("mafia").list.contains(pl.col("player"))
    )
    grades = run.select("game_id", b=pl.col("judge_score").fill_null(0) / TOP_SCORE)
    scored = _by_case(cases, named).join(grades, on="game_id", maintain_order="left")
    scored = scored.with_columns(combined=pl.mean_horizontal("a", "b"))
    judged = f", judged by {first['judge']}" if first["judge"] else ""
    about = {
        **{"source": "run", "name": f"{first['system']}, {first['model']}{judged}", "note": first["settings"]},
        **{"run": first["run"], "judge": first["judge"], "answers": run.height, "unparsed": run["fault"].count()},
        "skipped": (run["skipped"].list.len() > 0).sum(),
        "unjudged": run["judge_fault"].count() if judged else None,
    }
    yield about | _metric_a(scored)
    if judged:
        yield about | _share(scored, "b", TOP_SCORE)
        yield about | _share(scored, "combined", TOP_SCORE + min(scored["n"]))
