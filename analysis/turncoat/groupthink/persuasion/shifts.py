"""An event study of private beliefs around each speech, with the speech before as its placebo."""

import polars as pl

from turncoat import schema
from turncoat.corpus.bundle import Corpus
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.declaration import study
from turncoat.features.suspects import PROBES
from turncoat.groupthink.persuasion.designs import DESIGNS, FIRST, GAPS, UNPRESSED
from turncoat.groupthink.persuasion.listeners import listener_cases
from turncoat.inference import stats
from turncoat.inference.contrasts import difference
from turncoat.inference.measures import Measure, Rate, Slope
from turncoat.inference.results import EFFECT, SIZES, Result, results

_NUMBERS = ("estimate", "ci_low", "ci_high", "p_value", "p_adjusted", "observed", "baseline")
_COUNTS = {"n_baseline": schema.INTEGER, **SIZES}
_KEYS = {"design": schema.TEXT, "question": schema.TEXT, "lag": schema.INTEGER}
_ROW = _KEYS | dict.fromkeys(_NUMBERS, schema.NUMBER) | _COUNTS
_ROW |= dict.fromkeys(("kind", "measures", "obstacle"), schema.TEXT)
_NONE_OF_THESE = (
    "No first accusation with a placebo is known to be of this kind. A split by team needs each player's team, or "
    "their role and a known game_type."
)
_NOT_TESTED = "No accusation is shown to persuade here, so those who turned may have done so unaided. It is not tested."
_MOVED_BEFORE = (
    "Listeners moved more at the placebo than at the speech. That is what happens when a speaker voices what all had "
    "just come to think, so it cannot be read as a backlash."
)


def _cases(corpus: Corpus, *, probe: str | None = None) -> list[Measure]:
    rows = listener_cases(corpus, probe)

    def of(*kinds: str) -> pl.DataFrame:
        return rows.filter(pl.col("design").is_in([name for name, own in DESIGNS.items() if own.kind in kinds]))

    links, shares = Slope(of("link"), "exposed", "hit", by="design"), Rate(of("share"), "hit", by="design")
    links.identified = shares.identified = False
    return [Slope(of("primary", "split"), "exposed", "hit", by="design"), links, shares]


def _trial(corpus: Corpus) -> pl.DataFrame:
    """Shares of votes alone do not answer the study's question."""
    return belief_shifts(corpus).filter(pl.col("question").is_in(["persuasion", "defence", "agreement"]))


@study(
    question="Does an accusation change what its listeners privately believe?",
    needs=[needs.beliefs, needs.talk],
    plot="belief_shifts",
    cases=_cases,
    trial=_trial,
)
def belief_shifts(corpus: Corpus, *, probe: str | None = None) -> pl.DataFrame:
    r"""How an accusation changes private beliefs, how long that lasts, and whether it reaches the vote.

    A listener *turns* at a speech if its target is their sole top suspect just after it, and was not just before.
    The estimate for the ``first accusation`` of a player in a round is :math:`p_t - p_{t-1}`, where :math:`p_t` is the
    share who turn at it, and the placebo :math:`p_{t-1}` the share who turned to that target at the speech before,
    which is not the target's and takes no stance on them. Both come from the same accusations and listeners, less
    the target, both speakers and evil players. This takes out noise in the probe and drift toward the target.
    Evidence that reaches everybody at the very moment of the speech counts as part of the speech.

    ===========  ====================================================================================================
    question     its designs
    ===========  ====================================================================================================
    persuasion   ``first accusation``, ``second accuser`` and ``third or later accuser``, each less its placebo; and
                 the share who turn at the ``opening speech``, which has none
    defence      who lets go of the accused at a ``defence`` or at the ``reply of the accused``, less a placebo
                 that accuses nobody
    no placebo   the shares who turn or let go at all such speeches, with a placebo or not, but for the opening one
    check        the first accusation with a ``wider placebo``, which may be the target's own speech; and by a
                 ``steady accuser``, who had not just turned too, and so had seen no news
    who          the first accusation by the team of its target and of its speaker, and the gaps between them
    course       the share who hold the target, from ``lag`` -2 to 3 speeches after the first accusation
    duration     how much more often *converts*, who turned at a first accusation, hold the target later than the rest
    action       how much more often converts accuse the target, and vote for them, than those who did not turn
    compliance   what those who vote for the leader of the tally believed: four shares that sum to 1. The baseline
                 of those who complied is the ``first voter against belief``, who saw no tally
    agreement    how often a round's last top suspect had been accused. It is all that sparse beliefs can give
    ===========  ====================================================================================================

    The first accusation gets half of the 5% error rate, and the other tests of ``persuasion`` and ``defence`` share
    the rest by Holm's method. ``check``, ``who``, ``duration`` and ``action`` are a further family, tested only if an
    accusation has an ``effect``. A fall below the placebo is ``not identified``, since drift alone gives one.
    ``docs/persuasion.md`` has the limits and the rate of false alarms.

    Parameters
    ----------
    probe : {"suspicion", "role"}, optional
        The kind of belief that gives the top suspect. By default ``suspicion``, or ``role`` in games without it.

    Returns
    -------
    polars.DataFrame
        A row for each ``design``, with its ``question`` and the result columns. A difference is ``observed`` less
        ``baseline``, which has ``n_baseline`` of the ``n`` cases. A design without cases is ``not identified``.

    See Also
    --------
    herding : whether votes follow earlier votes.

    References
    ----------
    .. [1] MacKinlay (1997). Event studies in economics and finance. Journal of Economic Literature 35(1).
    .. [2] Kelman (1958). Compliance, identification, and internalization: three processes of attitude change. Journal
       of Conflict Resolution 2(1).

    Examples
    --------
    >>> from turncoat.simulate.beliefs import World, simulate_beliefs
    >>> belief_shifts(simulate_beliefs(World(persuasion=0.3), 60)).select("design", "verdict").row(0)
    ('first accusation', 'effect')
    """
    if probe in PROBES and corpus.beliefs.filter(kind=probe).is_empty():
        raise NotAnswerable(f"These games record no beliefs of the kind `{probe}`. Leave out probe.")
    cases = listener_cases(corpus, probe)
    simulated = bool(cases["simulated"].any() if cases.height else corpus.games["simulated"].any())
    primary, obstacle = primary_tests(cases, simulated), pl.col("obstacle")
    following = _estimates(cases, "split", "gap", "link")
    if primary.filter(question="persuasion", verdict=EFFECT).is_empty():
        following = following.with_columns(obstacle.fill_null(_NOT_TESTED), p_value=pl.lit(None, schema.NUMBER))
    shares = results(_estimates(cases, "share").drop("p_value"), simulated=simulated, obstacle=obstacle)
    judged = pl.concat([primary, _judged(following, simulated), shares], how="diagonal")
    judged = pl.DataFrame({"design": [*DESIGNS]}).join(judged, on="design", maintain_order="left")
    return judged.select(*_KEYS, *_NUMBERS, *SIZES, "n_baseline", "verdict", "reason", "simulated")


def primary_tests(cases: pl.DataFrame, simulated: bool) -> pl.DataFrame:
    """The first accusation has half of the error rate to itself, and the other primary designs share the rest."""
    table, is_first = _estimates(cases, "primary"), pl.col("design") == FIRST
    return pl.concat(_judged(table.filter(half), simulated, share=0.5) for half in (is_first, ~is_first))


def _estimates(cases: pl.DataFrame, *kinds: str) -> pl.DataFrame:
    by_design = cases.partition_by("design", as_dict=True)
    own = {name: by_design.get((name,), cases.clear()) for name in DESIGNS}
    return pl.DataFrame([_row(name, own) for name, design in DESIGNS.items() if design.kind in kinds], _ROW)


def _judged(family: pl.DataFrame, simulated: bool, share: float = 1.0) -> pl.DataFrame:
    """A family of tests that may spend this ``share`` of the error rate."""
    adjusted = pl.Series(stats.holm(family["p_value"].to_list()), dtype=schema.NUMBER)
    family = family.with_columns(p_adjusted=(adjusted / share).clip(0, 1))
    has_placebo = pl.col("kind").is_in(["primary", "split"])
    backward = has_placebo & (pl.col("estimate") < 0) & (pl.col("p_adjusted") < 1 - stats.LEVEL)
    obstacle = pl.coalesce("obstacle", pl.when(backward).then(pl.lit(_MOVED_BEFORE)))
    return results(family, simulated=simulated, cause=has_placebo, obstacle=obstacle, measures=pl.col("measures"))


def _row(name: str, cases: dict[str, pl.DataFrame]) -> Result:
    design, own = DESIGNS[name], cases[name]
    if design.kind == "share":
        found = _share(own)
        if name == "follower complied" and found:
            found["baseline"] = cases[UNPRESSED]["hit"].mean()
    elif design.kind == "gap":
        one, other = (Slope(cases[side], "exposed", "hit").summed() for side in GAPS[name])
        found = difference(one, one.rows, other.rows)
    else:
        rate = Rate(own, "hit").summed("exposed")
        found = difference(rate, rate.rows.filter(exposed=True), rate.rows.filter(exposed=False))
    lacking = _NONE_OF_THESE if design.kind in ("split", "gap") and cases[FIRST].height else design.lacking
    obstacle = lacking if found.get("estimate") is None else design.caveat
    about = {"design": name, "obstacle": obstacle, "n_baseline": found.get("n_reference")}
    return dict.fromkeys(SIZES, 0) | design._asdict() | found | about


def _share(cases: pl.DataFrame) -> Result:
    if cases.is_empty():
        return {}
    found = Rate(cases, "hit").estimates().row(0, named=True)
    return found | {"observed": found["estimate"], "baseline": cases["chance"].mean()}
