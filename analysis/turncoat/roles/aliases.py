"""The names of earlier releases, and calls of this topic that lower layers define."""

from turncoat.roles.checks import belief_accuracy, calibration
from turncoat.roles.correlates import score_correlates
from turncoat.roles.observer import evidence, infer
from turncoat.roles.scoring import detection_scores

beliefs_against_observer = belief_accuracy
infer_roles = infer
role_calibration = calibration
role_evidence = evidence
role_score_correlates = score_correlates
score_roles = detection_scores
