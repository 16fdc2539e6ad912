"""Tells a lie from a mistake by the speaker's private reasoning, and finds bluffs about a role."""

from collections.abc import Iterable, Iterator

from turncoat.annotate.checks.hearsay import Said
from turncoat.annotate.checks.scene import STEM, Finding, title
from turncoat.annotate.checks.sentence import Sentence
from turncoat.annotate.stance.role_claims import role_claims
from turncoat.games import ANY
from turncoat.games.setting import Setting

_DECEIT = (
    r"<p> (?:will|should|can|need to|could|must|is going to) "
    r"(?:\w+ ){0,2}(?:lie|pretend|falsely \w+|fabricate|invent|make up|misrepresent|twist|mislead)"
    r"|even though (?:<p> know|it is (?:not true|false)|that is (?:not true|false))"
    r"|<p> know (?:this|that|it) is (?:false|not true|wrong)"
)
_LEAST_SHARED = 0.6


def _terms(sentence: Sentence) -> set[str]:
    return {word[:STEM] for word in sentence.text.split() if len(word) > 3 or word[0] == "@" or word.isdigit()}


def deliberate(spoken: Sentence, thought: Said, *, repeats: bool, denies: bool) -> bool | None:
    """True if the reasoning denies the claim or plans a falsehood on its subject, and False if it holds the claim."""
    said = _terms(spoken)
    shared = [(len(said & _terms(s)) / max(len(said), 1), s) for s in thought.sentences]
    if any(overlap >= _LEAST_SHARED / 2 and any(s.holds(_DECEIT)) for overlap, s in shared):
        return True
    if repeats or denies:
        return None if repeats and denies else denies
    planned = r"claim|say|tell|argue|suggest|frame|push|make|cast|deflect|sow|create"
    agrees = [s for overlap, s in shared if overlap >= _LEAST_SHARED and bool(s.has("not")) == bool(spoken.has("not"))]
    return False if any(not s.has(planned) for s in agrees) else None


def bluffs(said: Said, setting: Setting, told: Iterable[str]) -> Iterator[tuple[Finding, str]]:
    """A claim to another role than any that the speaker was told. The Drunk's claim is therefore sincere."""
    game = setting.game
    roles = [game.role_name(role) for role in told]
    if not roles or not (claim := role_claims(game).find(said.text)):
        return
    if "one_view" in setting.traits:
        false = game is not ANY and game.team_of(claim[0]) not in (None, game.team_of(roles[-1]))
    else:
        false = game.kin(claim[0]) not in map(game.kin, roles) and roles != ["drunk"]
    if false:
        speaker = said.speaker
        why = f"{speaker} had been given the role {title(roles[-1])}."
        yield Finding("bluff", f"{speaker} is the {title(claim[0])}.", "own role", why, True), claim[1]
