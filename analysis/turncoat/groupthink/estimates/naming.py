"""What the names of an experiment's arms, or of their column, say about which is the control."""

import re
from collections.abc import Sequence
from typing import Any

_UNSEEING = (
    r"controls?|ctr?l|cntrl|baseline|placebo|hidden|blind|secret|private|alone|solo|solitary|isolat(ed|ion)"
    r"|independent|individual|nominal|self|own|none|nothing"
)
_SEEING = (
    r"visible|seen?|sees|saw|shown?|expos(ed|ure)|treat(ed|ment)|social|info(rmation|rmed)?|feedback|influenced?"
    r"|peers?|others|network(ed)?|public|chat|talk|discussion|communication|interaction|advice|history"
)
_FILLER = r"is|was|has|had|in|n|worked|only|group|arm|cond(ition)?|estimates?|guess(es)?|answers?"
_NOT = r"(?:without|not|non|no|un) ?(.+)"
_SWITCH = dict.fromkeys(("true", "t", "yes", "y", "on", "1", "1.0"), True)
_SWITCH |= dict.fromkeys(("false", "f", "no", "n", "off", "0", "0.0"), False)


def _sees(name: str) -> bool | None:
    """
    >>> [_sees(name) for name in ("is_control", "NoSocial", "not alone", "social info", "noisy", "social control")]
    [False, False, True, True, None, None]
    """
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    words = [word for word in words if not re.fullmatch(_FILLER, word)]
    if (negated := re.fullmatch(_NOT, " ".join(words))) and (rest := _sees(negated[1])) is not None:
        return not rest
    if words and all(re.fullmatch(_SEEING, word) for word in words):
        return True
    return False if words and all(re.fullmatch(_UNSEEING, word) for word in words) else None


def named_controls(column: str, levels: Sequence[Any]) -> list[Any]:
    """True and 0 mean nothing by themselves: the control is true in ``alone``, and false in ``social``."""
    # By convention, arm 0 is the control.
    sees = bool(re.fullmatch("(?i)arm|cond(ition)?", column)) or _sees(column)
    switches = [_SWITCH.get(str(level).lower()) for level in levels]
    if sees or (sees is False and None not in switches):
        found = [level for level, is_on in zip(levels, switches, strict=True) if is_on is (not sees)]
        if found:
            return found
    found = [level for level in levels if _sees(str(level)) is False]
    return [level for level in found if re.search("(?i)control|ctrl", str(level))] or found
