"""What an experiment can find and what it will cost, from a pilot with scripted players. Nothing is sent."""

from dataclasses import replace
from functools import partial
from math import prod, sqrt
from typing import Any

import polars as pl
from scipy import special

from turncoat.agents.revac.agent import VERSIONS
from turncoat.arenas.arena import Arena
from turncoat.arenas.player import Move, Player, Turn
from turncoat.errors import NotAnswerable
from turncoat.features.trials import has_trials
from turncoat.groupthink.planning import games_needed
from turncoat.groupthink.treatment_outcomes import PROBABILITIES
from turncoat.groupthink.treatments import treatment_effects
from turncoat.inference import stats
from turncoat.llm.client import as_data
from turncoat.llm.completion import count_tokens
from turncoat.play.journal import as_corpus
from turncoat.play.models import request_for
from turncoat.play.plan import Plan
from turncoat.play.settings import Entrant

_PILOT_BLOCKS, _MOST_PILOT_SERIES = 20, 120
# Guesses at a model's reply, at the part of it that others hear, and at the directions and memory of a Revac stage.
_REPLY, _SPOKEN, _STAGE, _MEMORY = 200, 60, 700, 600


def forecast(plan: Plan, finished: int) -> str:
    experiment, games = plan.experiment, plan.games
    clusters = len({game.cluster for game in games})
    lines = [
        f"{experiment.name} ({plan.path}): {len(games):,} games of {experiment.arena} in {clusters:,} independent "
        f"cluster(s){f', {finished:,} played already' if finished else ''}.",
        f"Players: {', '.join(entrant.name for entrant in experiment.players)}.",
    ]
    for name, arms in experiment.conditions.items():
        sizes = [f"{str(arm).lower()} ({sum(game.arms[name] == arm for game in games):,})" for arm in arms]
        lines.append(f"{'At random' if len(arms) > 1 else 'Fixed'}: {name} = {', '.join(sizes)}.")
    if own := experiment.primary:
        among = "".join(f", where {name} is {str(arm).lower()}" for name, arm in own.among.items())
        pair = f"{own.arm} against {own.control}".lower()
        lines.append(f"Primary contrast: {own.outcome} with {own.condition} {pair}{among}.")
    tokens: list[int] = []
    pilot = _pilot_of(plan)
    records = [record for series in pilot.series for _, record in pilot.play(series, partial(_counting, tokens), {})]
    played = as_corpus(records)
    if asked := played.beliefs.height / len(records):
        use = "leaves forks out" if experiment.fork else "tests them, and needs no arms"
        lines.append(f"Beliefs: about {_round(asked)} private questions a game. tc.belief_shifts {use}.")
    try:
        effects = treatment_effects(played)
        if experiment.primary and not effects["primary"].any():
            known = ", ".join(effects["outcome"].unique(maintain_order=True))
            lines.append(f"WARNING: a rehearsal of this design gave no `primary.outcome`. It gave {known}.")
        lines += _power(plan, effects, len(games) / len(records))
    except NotAnswerable:
        lines += [] if asked and len(experiment.seated) < 2 else _power_of_a_contest(plan)
    if not tokens:
        return "\n".join([*lines, "Tokens: none. Scripted games are SIMULATED, and no finding about any model."])
    replies = "" if has_trials(played) else f", if replies take {_REPLY} tokens"
    each, left = sum(tokens) / len(records), max(len(games) - finished, 0)
    lines.append(
        f"Tokens: about {_round(each * left)} in {_round(len(tokens) / len(records) * left)} requests "
        f"({_round(each)} a game){replies}. The budget is {experiment.budget:,}."
    )
    if each * len(games) > experiment.budget:
        lines.append(f"The budget will stop the run after about {experiment.budget // each:,.0f} games.")
    return "\n".join(lines)


def _pilot_of(plan: Plan) -> Plan:
    """The first blocks of the design. Its games are thrown away."""
    cells = prod(map(len, plan.experiment.treatments.values()))
    series = max(cells * min(_PILOT_BLOCKS, _MOST_PILOT_SERIES // cells), min(2 * cells, 4 * _MOST_PILOT_SERIES))
    return replace(plan, series=plan.series[:series])


def _counting(tokens: list[int], entrant: Entrant, arena: Arena[Any]) -> Player:
    """A scripted player, which notes the size of each request that its entrant would have made."""
    script = arena.script(entrant.scripted)

    def counted(turn: Turn) -> Move:
        tokens.extend(_requests(entrant, arena, turn))
        return script(turn)

    return script if entrant.kind == "scripted" else counted


def _requests(entrant: Entrant, arena: Arena[Any], turn: Turn) -> list[int]:
    if posed := arena.posed(turn):
        return [count_tokens(as_data(posed.messages))]
    request, reply = request_for(arena, turn), min(_REPLY, entrant.model.max_tokens)
    # A script says little, and gives no reason for its vote against a player.
    heard = sum("speaker" in row or ("voter" in row and "target" in row) for row in turn.known)
    size = count_tokens(request.system + request.user + as_data(request.schema)) + reply
    size += heard * (reply if arena.plain_text else min(_SPOKEN, reply))
    size += count_tokens(as_data(request.tools)) * bool(request.tools) + reply * ("notes" in turn.facts)
    if entrant.kind == "model":
        return [size]
    parts = [part for part in VERSIONS[entrant.version] if part != "tone" or not turn.options]
    return [size + _STAGE + _MEMORY * ("memory" in parts) for part in parts if part != "memory"]


def _power(plan: Plan, pilot: pl.DataFrame, scale: float) -> list[str]:
    """For each outcome, the weakest of its comparisons."""
    effect, tested = plan.experiment.effect, pilot.drop_nulls("ci_low")
    if tested.is_empty():
        return ["Power: the design has too few independent clusters for any test."]
    clusters = len({game.cluster for game in plan.games})
    scripted = all(entrant.kind == "scripted" for entrant in plan.experiment.players)
    tests, powers = tested.filter(primary=False).height, dict[str, tuple[float, float]]()
    for row in tested.iter_rows(named=True):
        error = (row["ci_high"] - row["ci_low"]) / (2 * stats.t_quantile(max(row["n_clusters"] - 1, 1)))
        # What scripts never do, models may do half of the time.
        error = max(error, 0 if scripted or row["outcome"] in PROBABILITIES else sqrt(1 / row["n"])) / sqrt(scale)
        found = _detectable(error, (1 - stats.LEVEL) / (1 if row["primary"] else tests), clusters, effect)
        name = "primary contrast" if row["primary"] else row["outcome"]
        powers[name] = max(found, powers.get(name, found))
    lines = [f"Power, at the 5% level over {tests} tests, with the noise of scripted players:"]
    for outcome, (smallest, power) in powers.items():
        lines.append(f"  {outcome:<16} {power:>4.0%} for {100 * effect:g} points; 80% for {_points(smallest)}")
    return lines if scripted else [*lines, "  Models may be noisier. tc.games_needed(pilot=...) takes a real pilot."]


def _detectable(error: float, level: float, clusters: int, effect: float) -> tuple[float, float]:
    """The smallest difference that is found with 80% power, and the power for ``effect``."""
    freedom = max(clusters - 2, 1)
    critical = special.stdtrit(freedom, 1 - level / 2)
    return (critical + special.stdtrit(freedom, 0.8)) * error, special.stdtr(freedom, effect / error - critical)


def _points(difference: float) -> str:
    return f"{100 * difference:.0f} points" if difference <= 1 else "none: it needs more games"


def _power_of_a_contest(plan: Plan) -> list[str]:
    experiment = plan.experiment
    if len(experiment.seated) < 2:
        return ["Power: no condition has two arms, so these games can describe, but not compare."]
    effect = min(experiment.effect, 0.5)
    needed = games_needed(effect, question="rate", tests=len(experiment.seated))["games"].item()
    return [
        f"Power: telling apart players whose sides win {100 * effect:g} points more often takes about {needed:,} "
        "games for 80% power, or more where they share a side."
    ]


def _round(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"
