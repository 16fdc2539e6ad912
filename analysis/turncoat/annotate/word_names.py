"""Tells a name from the common word that is spelled like it: "Hope is mafia" from "I hope so"."""

from collections.abc import Sequence

from turncoat.annotate.text import Handle, sentences, words


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# These turn up in any sentence, so that they are names only with a capital, or before what a person does.
GRAMMAR = _set("a an i am is it he she we me my you the no so to do can who what one not all any and or")
# A verb can open a sentence or follow a name, so it is a name only where its neighbours say so.
_OPENERS = _set("will may hope mark grant skip wish guess trust doubt look watch mind bet lead pass miss judge")
_VERBS = _OPENERS | _set(
    "chase rob bill sue pat nick chuck wade drew rose don pierce chip bob trace dash hunt cook mike max rush"
)
_NOUNS = _set(
    "grace faith joy charity chance destiny harmony honor honour justice liberty mercy patience prudence victor "
    "frank rich young long little best sunny rusty sandy misty rocky lucky happy smart quick sharp wise noble true "
    "red blue green yellow orange purple pink brown black white gray grey cyan lime tan coral gold silver amber violet "
    "april june august summer autumn winter spring dawn day night eve sky star sun moon rain storm snow river brook "
    "lake stone wood hill cliff dale forest ash reed ivy lily daisy holly iris olive sage ginger pepper cherry angel "
    "art ace bud buddy guy man miles page penny ray jack king queen prince major hunter fox bear wolf hawk robin "
    "shadow ghost echo reason logic truth story case lane price cash"
)
COMMON_WORDS = GRAMMAR | _VERBS | _NOUNS
_PAUSES = _set(', . ! ? : ; - — ( ) / & + " and or nor but') | {""}
_HEDGES = _set("probably maybe def")
_SUBJECTS = _set("i we i'd i'll we'd we'll")
_BEFORE_A_WORD = _SUBJECTS | _set(
    "the a an my your our their his no any some every each another much little last next good bad big false full"
)
_BEFORE_A_VERB = _set(
    "he she they it who there lets can't don't dont didn't won't can could should must would might really just still "
    "also only do truly sincerely please gonna will"
)
_BEFORE_A_NOUN = _set("have has had lose lost losing in be being very see seeing pure blind")
_BEFORE_A_PERSON = _set(
    "vote votes voted voting trust trusts trusted suspect suspects accuse accused believe kill killed lynch execute "
    "eliminate nominate protect save saved check checked defend defending against with for on about from than out "
    "think its sus hi hey hello thanks sorry bye agree"
)
_AFTER_A_NAME = _set("is 's was has seems looks lied voted and or , . ! ?")
_OF_A_PERSON = _set(
    "is isn't isnt 's was wasn't has hasn't had did didn't does doesn't can can't could might must should would will "
    "won't may said says seems seemed looks sounds feels acts keeps kept knows knew thinks wants claims votes lies "
    "told went got never always sus suspicious mafia evil innocent lying acting why"
)
_PHRASES = _set("flag flags herring herrings handed area areas period light lights sheep time shot story enough")


def is_a_name(sentence: Sequence[str], at: int) -> bool:
    """Whether the word at this place, which spells a player's name, is used as one.

    >>> [is_a_name(text.split(), 1) for text in ("I hope so", "vote hope", "think hope is evil", "a red flag")]
    [False, True, True, False]
    """
    written = sentence[at]
    word, has_capital = written.lower(), written[0].isupper() and not written.isupper()
    before = sentence[at - 1].lower() if at else ""
    after = sentence[at + 1].lower() if at + 1 < len(sentence) else ""
    if isinstance(written, Handle):
        return True
    if word not in COMMON_WORDS:
        # No list holds every word, but no name follows "I" or "we" in lower case.
        return has_capital or before not in _SUBJECTS or after in _OF_A_PERSON - {"why"}
    if has_capital and at and before not in (":", '"', "-", "—", "(", ".", ")"):
        return before != "i" and not (word in ("may", "april", "june", "august") and before in ("in", "last", "since"))
    if word in GRAMMAR:
        return (after in _AFTER_A_NAME and before not in _BEFORE_A_WORD) or (at > 0 and written.isupper())
    is_a_verb = word in _VERBS
    if (
        before in _BEFORE_A_WORD
        or after in _PHRASES
        or (at > 1 and sentence[at - 2].lower() == "let" and before == "'s")
    ):
        return False
    if after in _OF_A_PERSON or (after.endswith("ed") and after != "need"):
        return True
    if before in (_BEFORE_A_VERB if is_a_verb else _BEFORE_A_NOUN):
        return False
    # A capital opens every sentence, but seldom on these words. In "the Ann—Will pair" it opens none.
    if has_capital and (word not in _OPENERS or (before == "—" and at > 1 and sentence[at - 2].istitle())):
        return True
    # Someone who writes capitals would have given the name one.
    if not is_a_verb and not (at and sentence[0][0].isupper()):
        return True
    if before in _BEFORE_A_PERSON:
        return True
    return (after in _PAUSES or after in _HEDGES) and (before in _PAUSES or before in _HEDGES | {"is", "'s", "not"})


def is_a_name_in(text: str, start: int, end: int) -> bool:
    """The same for a span of a text that has not been split into words."""
    opening = words(sentences(text[max(0, start - 200) : end])[-1])
    rest = words(text[end : end + 40].partition("\n")[0])
    return not opening or is_a_name([*opening, *rest], len(opening) - 1)
