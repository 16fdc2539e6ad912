"""Whether a text asserts a claim or disputes it: first by its words and place in the talk, then by the network."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from turncoat.annotate.learned.network import Network
from turncoat.annotate.learned.wording import Input, against, passage_around
from turncoat.annotate.tracing.attitude import attitude, reversal
from turncoat.annotate.tracing.features import Claim, Talk, compared, context, likeness
from turncoat.annotate.tracing.passages import Floats, Passages
from turncoat.files import write_atomically

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# For calibrated chances, F1 is highest at a threshold of about half its own value.
_FOR_A_REPEAT, _FOR_A_CHALLENGE = 0.3, 0.18
# A rebuttal that is shown as a repeat misleads more than one that is missed.
_MOST_DISPUTE = 0.35
# This lets nineteen of twenty statements through to the network, and spares it three quarters of the other talk.
_WORTH_READING = 0.04
# The columns of a likeness up to here measure words shared with the claim, as given or as spoken.
_SHARING = 7
_SUREST = 6.0
_VERSION = 2


class Reading:
    """What is known of one claim in one game's talk before any weights apply."""

    def __init__(self, talk: Talk, claim: Claim) -> None:
        self.talk, self.claim = talk, claim
        self.alike, self.best = likeness(talk, claim, talk)
        self.wording = compared(self.alike, self.alike, claim.origin)
        self.attitude = attitude(talk, claim, self.best)
        self.later = np.arange(len(talk)) > claim.origin

    def passage(self, place: int) -> Input:
        """The claim, and the part of an utterance that is likest it."""
        talk, first = self.talk, self.talk.first[place]
        own = talk.sentences[first : np.searchsorted(talk.owner, place, side="right")]
        return against(self.claim.text, talk.authors[place], passage_around(own, self.best[place] - first), talk.roster)

    def everything(self, wording_weights: Floats) -> Floats:
        chance = special.expit(_odds(self.wording, wording_weights))
        return np.hstack([self.wording, context(self.talk, self.claim, chance), self.attitude])


class Candidates(NamedTuple):
    """Later utterances, with the log odds that each is about the claim, and that it would then dispute it."""

    places: NDArray[np.intp]
    about: Floats
    dispute: Floats


@dataclass(frozen=True)
class Lexical:
    """Three logistic regressions. Each vector of weights ends with its bias."""

    wording: Floats
    about: Floats
    dispute: Floats

    def candidates(self, reading: Reading) -> Candidates:
        about = _odds(reading.everything(self.wording), self.about)
        shares_a_word = reading.alike[:, :_SHARING].any(axis=1)
        places = np.flatnonzero(reading.later & shares_a_word & (special.expit(about) >= _WORTH_READING))
        return Candidates(places, about[places], _odds(reading.attitude[places], self.dispute))

    def states(self, reading: Reading, texts: Passages) -> np.ndarray:
        """Whether each of some other texts, such as the lines of a note, more likely than not states the claim."""
        alike, best = likeness(reading.talk, reading.claim, texts)
        odds = _odds(compared(alike, reading.alike, reading.claim.origin), self.wording)
        return np.asarray((odds >= 0) & (reversal(reading.talk, reading.claim, texts, best)[:, 0] == 0))


def opinions(reading: Reading, found: Candidates, network: Network) -> Floats:
    """Both readers' odds for each candidate, and how far its speaker's other candidates dispute the claim."""
    none, repeat, challenge = network.acts([reading.passage(place) for place in found.places]).T
    odds = np.column_stack([found.about, found.dispute, np.logaddexp(repeat, challenge) - none, challenge - repeat])
    speakers = reading.talk.authors[found.places]
    others = (speakers[:, None] == speakers) * (1 - np.eye(len(speakers))) * special.expit(found.about)
    return np.column_stack(
        [odds.clip(-_SUREST, _SUREST), others @ special.expit(found.dispute) / (others.sum(axis=1) + 1)]
    )


@dataclass(frozen=True)
class Model:
    """``about`` and ``dispute`` weigh the :func:`opinions`."""

    lexical: Lexical
    about: Floats
    dispute: Floats

    def judge(self, reading: Reading, network: Network | None) -> tuple[NDArray[np.intp], Floats]:
        """Each utterance's place in ``ACTS``, and the chance of that act. With no network, by the words alone."""
        places, about, dispute = found = self.lexical.candidates(reading)
        if network:
            seen = opinions(reading, found, network)
            about, dispute = _odds(seen, self.about), _odds(seen, self.dispute)
        disputes = special.expit(dispute) > _MOST_DISPUTE
        acts, chances = np.zeros(len(reading.talk), np.intp), np.zeros(len(reading.talk))
        chances[places] = special.expit(about) * special.expit(np.where(disputes, dispute, -dispute))
        acts[places] = (1 + disputes) * (chances[places] >= np.where(disputes, _FOR_A_CHALLENGE, _FOR_A_REPEAT))
        return acts, chances

    def save(self, path: Path) -> None:
        stored = json.dumps({"version": _VERSION} | asdict(self), default=lambda weights: weights.round(4).tolist())
        write_atomically(path, stored + "\n")


def _odds(inputs: Floats, weights: Floats) -> Floats:
    return np.asarray(inputs @ weights[:-1] + weights[-1])


@cache
def shipped_model() -> Model:
    stored = json.loads(WEIGHTS_FILE.read_bytes())
    lexical = Lexical(**{name: np.array(weights) for name, weights in stored["lexical"].items()})
    return Model(lexical, np.array(stored["about"]), np.array(stored["dispute"]))
