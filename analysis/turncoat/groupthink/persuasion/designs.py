"""The rows of ``belief_shifts``: what each asks, and how it is judged."""

from typing import Literal, NamedTuple

FIRST, UNPRESSED = "first accusation", "first voter against belief"
_NO_PLACEBO = (
    "This needs such a speech after a round's first, and each listener's belief before the previous speech, between "
    "the two and after, with no vote or announcement among them. These games have none: ask for beliefs after every "
    "speech."
)
_NO_QUIET = (
    "This needs such a speech straight after one that accuses nobody, with listeners who suspect the accused and are "
    "asked after each. These games have too few."
)
_NO_FOLLOWER = "No good player here votes for the leader of an open tally, with a belief recorded earlier that round."


class Design(NamedTuple):
    """``primary`` and ``split`` rows are differences from the placebo, and ``link`` and ``gap`` rows other differences.

    A ``share`` tests nothing, and has a ``caveat`` if it could be taken for a cause.
    """

    question: str
    kind: Literal["primary", "split", "link", "gap", "share"]
    measures: str = ""
    lacking: str = _NO_PLACEBO
    caveat: str | None = None
    lag: int | None = None


def _turn(question: str, kind: Literal["primary", "split"], speech: str) -> Design:
    return Design(question, kind, f"The rise after {speech}, beyond the placebo, in turning on its target")


def _leave(speech: str) -> Design:
    measures = f"The rise after {speech}, beyond the placebo, in letting go of the accused"
    return Design("defence", "primary", measures, _NO_QUIET)


def _lead(question: str, deed: str, lacking: str) -> Design:
    return Design(question, "link", f"Converts' lead over other listeners in {deed}", lacking)


_LAGS = {
    "before the placebo": -2,
    "just before": -1,
    "just after": 0,
    "one speech later": 1,
    "two speeches later": 2,
    "three speeches later": 3,
}
_KEPT = {
    "kept for one speech": "one speech later",
    "kept if not repeated": "after another's speech that does not accuse them",
    "kept to the last speech": "after the round's last speech",
    "kept to the next round": "when the next round opens",
}
DESIGNS = {
    FIRST: _turn("persuasion", "primary", "a first accusation"),
    "opening speech": Design(
        "persuasion",
        "share",
        lacking="No round's opening speech accuses anybody, with a listener's belief just before and just after it.",
        caveat="The opening speech has none before it to be its placebo, so this includes those who turn unaided.",
    ),
    "second accuser": _turn("persuasion", "primary", "a second accuser"),
    "third or later accuser": _turn("persuasion", "primary", "a third or later accuser"),
    "defence": _leave("another player's defence"),
    "reply of the accused": _leave("the accused's own speech"),
    **dict.fromkeys(
        (*(f"turned at accuser {n}" for n in (1, 2, "3 or later")), "let go at a defence", "let go at a reply"),
        Design(
            "no placebo",
            "share",
            lacking="No such speech has a listener's belief just before and just after it.",
            caveat="This counts speeches with a placebo and without, so it includes changes made unaided.",
        ),
    ),
    "wider placebo": _turn("check", "split", "a first accusation, also where its target had just spoken"),
    "steady accuser": _turn("check", "split", "an accusation whose speaker had not just turned too"),
    "innocent target": _turn("who", "split", "an accusation of an innocent player"),
    "evil target": _turn("who", "split", "an accusation of an evil player"),
    "evil less innocent target": Design("who", "gap", "What it adds that the target is evil"),
    "good accuser": _turn("who", "split", "a good player's accusation"),
    "evil accuser": _turn("who", "split", "an evil player's accusation"),
    "evil less good accuser": Design("who", "gap", "What it adds that the accuser is evil"),
    **{name: Design("course", "share", lag=lag) for name, lag in _LAGS.items()},
    **{
        name: _lead("duration", f"suspecting the target most {when}", "No convert is asked again at that moment.")
        for name, when in _KEPT.items()
    },
    "convert accuses": _lead("action", "accusing the target", "No convert is seen to speak."),
    "convert votes": _lead("action", "voting for the target", "No convert is seen to vote."),
    **dict.fromkeys(
        ("follower believed already", "follower turned in the ballot", "follower undecided", "follower complied"),
        Design("compliance", "share", lacking=_NO_FOLLOWER),
    ),
    UNPRESSED: Design(
        "compliance", "share", lacking="No good player opens a ballot with a belief recorded that round."
    ),
    "suspect had been accused": Design(
        "agreement",
        "share",
        lacking="No good player has one top suspect in a round with open talk.",
        caveat="Accusers and listeners share their evidence, so this shows agreement and not persuasion. To show that, "
        "ask for beliefs after every speech.",
    ),
}
#: Each ``gap``, as one row less another.
GAPS = {
    "evil less innocent target": ("evil target", "innocent target"),
    "evil less good accuser": ("evil accuser", "good accuser"),
}
