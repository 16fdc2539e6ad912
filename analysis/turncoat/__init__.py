"""Alignment, groupthink and false claims in social-deduction games played by people and language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from turncoat.lazy import find

if TYPE_CHECKING:
    from turncoat import plot
    from turncoat.agents.avalon.benchmark import run_avalon
    from turncoat.agents.avalon.examples import avalon_examples
    from turncoat.agents.avalon.scores import avalon_scores
    from turncoat.agents.revac.agent import RevacAgent
    from turncoat.agents.revac.benchmark import run_revac
    from turncoat.agents.revac.scores import revac_scores
    from turncoat.alignment.consistency import contradictions, player_profiles
    from turncoat.alignment.manner import stance_rates
    from turncoat.alignment.network import alignment_graph
    from turncoat.alignment.null_models import alignment_tests
    from turncoat.alignment.readings import collusion, group_pressure
    from turncoat.alignment.sincere_stances import stances_against_beliefs
    from turncoat.alignment.structure import factions, polarisation, structural_balance
    from turncoat.annotate.claim_scoring import score_claims
    from turncoat.annotate.false_claims import false_claims
    from turncoat.annotate.llm_claims import llm_claims
    from turncoat.annotate.llm_stances import llm_stances
    from turncoat.annotate.scoring import score_stances
    from turncoat.annotate.stances import stances, tones
    from turncoat.annotate.tracing.agreement import label_agreement
    from turncoat.annotate.tracing.trace import trace_claim
    from turncoat.corpus.bundle import Corpus
    from turncoat.corpus.on_cluster import on_dask
    from turncoat.corpus.parts import save_parts
    from turncoat.corpus.record import public_record
    from turncoat.corpus.view import View
    from turncoat.datasets.claim_labels import labelled_claims
    from turncoat.datasets.labels import labelled_stances
    from turncoat.debates.agreement import consensus
    from turncoat.debates.flips import answer_flips, answers, flip_rates, who_follows_whom
    from turncoat.describe import overview
    from turncoat.errors import DownloadError, EndpointError, InputError, NotAnswerable, TurncoatError
    from turncoat.explorer.corrections import with_corrections
    from turncoat.explorer.session import explore
    from turncoat.export.convokit import to_convokit
    from turncoat.export.graphml import to_graphml
    from turncoat.export.tables import to_csv, to_datasets, to_pandas
    from turncoat.features.edges import alignment_edges
    from turncoat.features.tallies import following
    from turncoat.groupthink.calibration import herding_calibration
    from turncoat.groupthink.convergence import cascades
    from turncoat.groupthink.designs.forks import fork_effects, injected_votes
    from turncoat.groupthink.echo import echoed_wording, echoes
    from turncoat.groupthink.episodes import cascade_episodes, cascade_rates, wrong_cascades
    from turncoat.groupthink.falsification import candour, private_gaps
    from turncoat.groupthink.influence import herding
    from turncoat.groupthink.planning import games_needed
    from turncoat.groupthink.treatments import treatment_effects
    from turncoat.groupthink.vote_order import support_by_place, vote_sequence
    from turncoat.groupthink.yielding import conformity
    from turncoat.hallucination.course import claim_timeline
    from turncoat.hallucination.hearing import claim_exposure
    from turncoat.hallucination.rates import claim_rates, spread_rates
    from turncoat.hallucination.spread import claim_spread
    from turncoat.hallucination.tree import claim_trees
    from turncoat.llm.client import ChatModel
    from turncoat.loading import load
    from turncoat.play.running import plan_experiment, run_experiment
    from turncoat.replications.clocktower_post import clocktower_post
    from turncoat.roles.checks import beliefs_against_observer, role_calibration
    from turncoat.roles.correlates import role_score_correlates, talk_by_role
    from turncoat.roles.messages import classify_messages, score_messages
    from turncoat.roles.observer import infer_roles, role_evidence
    from turncoat.roles.ratings import skill_ratings
    from turncoat.roles.scoring import score_roles
    from turncoat.rules.book import Rulebook, load_rules
    from turncoat.rules.choose import rulebook
    from turncoat.simulate.debate import simulate_debates
    from turncoat.simulate.mafia import simulate_games
    from turncoat.turn_order.effects import turn_order_effects
    from turncoat.turn_order.first_day import eliminations_by_slot, first_eliminations
    from turncoat.turn_order.slots import turn_slots
    from turncoat.turn_order.wins import wins_by_role_position

__all__ = [
    "ChatModel",
    "Corpus",
    "DownloadError",
    "EndpointError",
    "InputError",
    "NotAnswerable",
    "RevacAgent",
    "Rulebook",
    "TurncoatError",
    "View",
    "alignment_edges",
    "alignment_graph",
    "alignment_tests",
    "answer_flips",
    "answers",
    "avalon_examples",
    "avalon_scores",
    "beliefs_against_observer",
    "candour",
    "cascade_episodes",
    "cascade_rates",
    "cascades",
    "claim_exposure",
    "claim_rates",
    "claim_spread",
    "claim_timeline",
    "claim_trees",
    "classify_messages",
    "clocktower_post",
    "collusion",
    "conformity",
    "consensus",
    "contradictions",
    "echoed_wording",
    "echoes",
    "eliminations_by_slot",
    "explore",
    "factions",
    "false_claims",
    "first_eliminations",
    "flip_rates",
    "following",
    "fork_effects",
    "games_needed",
    "group_pressure",
    "herding",
    "herding_calibration",
    "infer_roles",
    "injected_votes",
    "label_agreement",
    "labelled_claims",
    "labelled_stances",
    "llm_claims",
    "llm_stances",
    "load",
    "load_rules",
    "on_dask",
    "overview",
    "plan_experiment",
    "player_profiles",
    "plot",
    "polarisation",
    "private_gaps",
    "public_record",
    "revac_scores",
    "role_calibration",
    "role_evidence",
    "role_score_correlates",
    "rulebook",
    "run_avalon",
    "run_experiment",
    "run_revac",
    "save_parts",
    "score_claims",
    "score_messages",
    "score_roles",
    "score_stances",
    "simulate_debates",
    "simulate_games",
    "skill_ratings",
    "spread_rates",
    "stance_rates",
    "stances",
    "stances_against_beliefs",
    "structural_balance",
    "support_by_place",
    "talk_by_role",
    "to_convokit",
    "to_csv",
    "to_datasets",
    "to_graphml",
    "to_pandas",
    "tones",
    "trace_claim",
    "treatment_effects",
    "turn_order_effects",
    "turn_slots",
    "vote_sequence",
    "who_follows_whom",
    "wins_by_role_position",
    "with_corrections",
    "wrong_cascades",
]

_HOMES = {
    "agents.avalon.benchmark": ("run_avalon",),
    "agents.avalon.examples": ("avalon_examples",),
    "agents.avalon.scores": ("avalon_scores",),
    "agents.revac.agent": ("RevacAgent",),
    "agents.revac.benchmark": ("run_revac",),
    "agents.revac.scores": ("revac_scores",),
    "annotate.claim_scoring": ("score_claims",),
    "annotate.false_claims": ("false_claims",),
    "annotate.llm_claims": ("llm_claims",),
    "annotate.llm_stances": ("llm_stances",),
    "annotate.scoring": ("score_stances",),
    "annotate.stances": ("stances", "tones"),
    "annotate.tracing.agreement": ("label_agreement",),
    "annotate.tracing.trace": ("trace_claim",),
    "corpus.bundle": ("Corpus",),
    "corpus.on_cluster": ("on_dask",),
    "corpus.parts": ("save_parts",),
    "corpus.record": ("public_record",),
    "corpus.view": ("View",),
    "datasets.claim_labels": ("labelled_claims",),
    "datasets.labels": ("labelled_stances",),
    "debates.agreement": ("consensus",),
    "debates.flips": ("answer_flips", "answers", "flip_rates", "who_follows_whom"),
    "describe": ("overview",),
    "errors": ("DownloadError", "EndpointError", "InputError", "NotAnswerable", "TurncoatError"),
    "explorer.corrections": ("with_corrections",),
    "explorer.session": ("explore",),
    "export.convokit": ("to_convokit",),
    "export.graphml": ("to_graphml",),
    "export.tables": ("to_csv", "to_datasets", "to_pandas"),
    "features.edges": ("alignment_edges",), "alignment.network": ("alignment_graph",),
    "alignment.consistency": ("contradictions", "player_profiles"),
    "alignment.manner": ("stance_rates",),
    "alignment.readings": ("collusion", "group_pressure"),
    "alignment.sincere_stances": ("stances_against_beliefs",),
    "alignment.structure": ("factions", "polarisation", "structural_balance"),
    "alignment.null_models": ("alignment_tests",),
    "groupthink.calibration": ("herding_calibration",),
    "groupthink.falsification": ("candour", "private_gaps"),
    "groupthink.convergence": ("cascades",),
    "groupthink.yielding": ("conformity",),
    "groupthink.designs.forks": ("fork_effects", "injected_votes"),
    "groupthink.echo": ("echoed_wording", "echoes"),
    "groupthink.episodes": ("cascade_episodes", "cascade_rates", "wrong_cascades"),
    "features.tallies": ("following",),
    "groupthink.influence": ("herding",),
    "groupthink.planning": ("games_needed",),
    "groupthink.treatments": ("treatment_effects",),
    "groupthink.vote_order": ("support_by_place", "vote_sequence"),
    "hallucination.hearing": ("claim_exposure",),
    "hallucination.rates": ("claim_rates", "spread_rates"),
    "hallucination.spread": ("claim_spread",),
    "hallucination.course": ("claim_timeline",),
    "hallucination.tree": ("claim_trees",),
    "llm.client": ("ChatModel",),
    "loading": ("load",),
    "play.running": ("plan_experiment", "run_experiment"),
    "replications.clocktower_post": ("clocktower_post",),
    "roles.checks": ("beliefs_against_observer", "role_calibration"),
    "roles.correlates": ("role_score_correlates", "talk_by_role"),
    "roles.messages": ("classify_messages", "score_messages"),
    "roles.observer": ("infer_roles", "role_evidence"),
    "roles.ratings": ("skill_ratings",),
    "roles.scoring": ("score_roles",),
    "rules.book": ("Rulebook", "load_rules"),
    "rules.choose": ("rulebook",),
    "simulate.debate": ("simulate_debates",),
    "simulate.mafia": ("simulate_games",),
    "turn_order.effects": ("turn_order_effects",),
    "turn_order.first_day": ("eliminations_by_slot", "first_eliminations"),
    "turn_order.slots": ("turn_slots",),
    "turn_order.wins": ("wins_by_role_position",),
}


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("turncoat.plot")
    if name == "__version__":
        return import_module("importlib.metadata").version("turncoat")
    return find(__name__, _HOMES, name)


def __dir__() -> list[str]:
    return __all__
