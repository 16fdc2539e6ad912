"""Finds the role that a speaker says they hold."""

import re
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from turncoat.annotate.clauses import I_DO, WITHDRAW
from turncoat.annotate.text import plain, sentence_spans
from turncoat.games import ANY, Game, game_of

_ADJECTIVES = (
    r"(?:(?:the|a|an|your|just|also|actually|really|indeed|still|definitely|truly|only|real|true|actual|confirmed|"
    r"proven|dead|ghost|executed|simple|plain|regular|normal|ordinary|humble|honest|innocent|loyal|good|town's|"
    r"vanilla|former|verified|legitimate|fellow|literally|telling you|in fact),? ){0,4}"
)
_FORMS = (
    (0.95, r"\b(?:i (?:\w+ly )?am|i'm|im|i was|i m|my (?:role|character) is|my role:) {role}"),
    (0.9, r"\bi(?:'m| am|'ll| will|'ve| have)? (?:\w+ )?(?:claim(?:ing|ed)?|revealed) (?:to be |as |being )?{role}"),
    (0.9, r"(?:^|[,;:—-] |\b(?:and|but|speaking|so|because|since|that) )as {role}[^.]*\b(?:i|my|me)\b"),
    (0.85, r"\bmy (?:\w+ ){{0,2}}as {role}"),
    (0.85, r"\bmy (?:(?:own|last|first|previous|consistent|earlier|initial|original|night \d) )?{role} \w"),
    (0.85, r"^{role} here\b"),
    (0.8, r"^as {role}(?: who\b|, [^ysh])"),
)
_UNMEANT = re.compile(
    r"\b(?:if|whether|unless|suppose|thinks?|thought|thinking|says?|said|saying|claims?|claiming|claimed|believes?|"
    r"assum\w+|pretend\w*|bluff\w*|means?|accus\w+|doubts?|suggest\w*|shows?|showed|prove|why|how|not)"
    r"\b(?: \w+){0,2} ?$"
)
# Only the speaker can withdraw it: "I refuse to drop" and "Bo dropped" leave it standing.
_WITHDRAWN_BEFORE = re.compile(
    rf"(?:{I_DO}|^(?:\w+, |so |please |let me )?){WITHDRAW} $|^(?:please )?(?:forget|ignore|disregard) $"
    r"|\bi (?:lied|was (?:lying|bluffing)) (?:when|about|that|in) +$"
)
_TAKEN_BACK = re.compile(rf"{I_DO}tak\w+ my [\w ]+ claim back\b")
_WITHDRAWN_AFTER = re.compile(
    r"^(?: ?claim)?,? (?:(?:\w+ )?but (?:that|it|this) )?(?:was|is) (?:\w+ly |just |all )?"
    r"(?:a |an )?(?:lie|bluff|fake|false|untrue|mistake|ruse|trick|withdrawn|retracted|not true)\b(?!.*\?)"
    rf"|\b(?:but|and|now) i (?:now |hereby |must )?(?:{WITHDRAW} (?:that|it)\b|take (?:that|it) back|lied|was lying)"
)


class RoleClaims:
    """Knows the roles that can be claimed in a game, and those ``dealt`` in one that is not known.

    >>> RoleClaims().find("Fine. I'm the real Fortune Teller!")
    ('fortuneteller', "I'm the real Fortune Teller!", 0.95)
    >>> RoleClaims().find("If I was the doctor, I would say so") is None
    True
    """

    def __init__(self, game: Game = ANY, dealt: Iterable[str] = ()) -> None:
        others = filter(game.can_claim, dealt)
        spellings = {"[ _-]?".join(re.findall(r"[^\W\d_]+", role.lower())) for role in (*game.claimable, *others)}
        roles = "|".join(sorted(spellings - {""}, key=lambda role: (-len(role), role))) or r"[^\s\S]"
        self._game = game
        # The quick test knows only ASCII word ends, and a role may end in any letter.
        self._sources = [form.format(role=rf"{_ADJECTIVES}({roles})") for _, form in _FORMS]
        self._forms = [(sure, re.compile(form.format(role=rf"{_ADJECTIVES}({roles})\b"))) for sure, form in _FORMS]

    def worth_a_look(self, text: pl.Expr) -> pl.Expr:
        """A quick test that passes every text with a claim."""
        simple = text.str.to_lowercase().str.replace_many(["*", "’", "‘", "ʼ", "\u00a0"], ["", "'", "'", "'", " "])
        anywhere = "|".join(self._sources).replace("|^", "|").replace(":^", ":").replace(r"\b", r"(?-u:\b)")
        return simple.str.contains(anywhere.replace(r"\w", "[a-z0-9_]"))

    def find(self, text: str) -> tuple[str, str, float] | None:
        """The role, the sentence and a confidence, which ranks the forms of claim and is no fitted probability."""
        found = []
        for start, end in sentence_spans(text):
            sentence = plain(text[start:end]).lower().replace("*", "")
            for sure, form in self._forms:
                match = form.search(sentence)
                if not match or sentence.startswith("'s", match.end(1)):
                    continue
                before = re.sub(r"\bi (?:said|believe|think)\b", "", sentence[: match.start()])
                # "You say that my claim is false" withdraws nothing.
                disowned = not _UNMEANT.search(before) and _WITHDRAWN_AFTER.search(sentence[match.end(1) :])
                if disowned or _WITHDRAWN_BEFORE.search(before) or _TAKEN_BACK.search(sentence):
                    continue
                if match[0].startswith("my") or not _UNMEANT.search(before):
                    found.append((self._game.role_name(match[1]), text[start:end], sure))
                    break
        return max(found, key=lambda claim: claim[2], default=None)


def role_claims(game: Game) -> RoleClaims:
    return _role_claims(game.game_type, game.definition)


@lru_cache(maxsize=64)
def _role_claims(game_type: str, definition: str | None) -> RoleClaims:
    return RoleClaims(game_of(game_type, definition))
