"""What a study may need of a corpus, and what to say where it is lacking."""

from collections.abc import Callable
from typing import NamedTuple

from turncoat.corpus.bundle import Corpus
from turncoat.features.estimates import has_estimates, only_estimates
from turncoat.features.trials import has_trials


class Need(NamedTuple):
    holds: Callable[[Corpus], bool]
    reason: str


def rows_in(*tables: str, reason: str) -> Need:
    """Any row in any of these tables. It reads none of them."""
    return Need(lambda corpus: any(map(corpus._height, tables)), reason)


talk = rows_in("utterances", reason="Nobody speaks in these games.")
votes = rows_in("votes", reason="Nobody votes or answers in these games.")
beliefs = rows_in(
    "beliefs",
    reason="These games record no private beliefs. For MafiaScope's, use tc.load('mafiascope', probes=True) or "
    "--probes. A log of your own gives them in rows of the kind `belief`, and an experiment with "
    "`mafia.beliefs = true`, or the same under `avalon` or `clocktower`.",
)
estimates = Need(
    has_estimates,
    "Nobody gives a numeric estimate in these games. If the answers in `choice` are such, set game_type to estimates.",
)
exact_answers = Need(
    lambda corpus: not only_estimates(corpus),
    "These answers are numeric estimates, so it means little whether one equals another or the truth. For their pull "
    "on each other see herding, and for their spread and error crowd_effects.",
)


def trials_of(condition: str, experiment: str) -> Need:
    return Need(
        lambda corpus: has_trials(corpus) and condition in corpus._columns("games"),
        f"These are no trials of `turncoat play {experiment}`, which records a model's probability for each answer.",
    )


known_teams = Need(lambda corpus: corpus.players["team"].count() > 0, "No player's team is known in these games.")
open_ballots = Need(
    lambda corpus: bool(corpus.ballots["order"].ne_missing("simultaneous").any()),
    "No ballot of these games is cast in turn, so no voter sees an earlier vote.",
)
