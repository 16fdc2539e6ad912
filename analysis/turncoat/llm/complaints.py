"""What a server's error means. Servers agree on no codes, so their words are read."""

import json
import re
from collections.abc import Collection
from typing import Any

_OPTIONS = {
    "response_format": r"response.format|json.schema|structured.outputs?",
    "max_tokens": r"max_tokens",
    "temperature": r"temperature",
    "seed": r"\bseed\b",
}
_ANY_OPTION = "|".join(_OPTIONS.values())
# Some servers quote the request, which names every option and may hold any words.
_ECHO = re.compile(
    rf"""(["'])(?:{_ANY_OPTION}|type|(?:top_)?logprobs|tools|tool_choice)\1: ?"""
    r"""(?:[-\d{\[]|true|["'](?:json_schema|required|function))"""
    r"""|(["'])content\2: ?(["'])(?:\\.|(?!\3).)*"""
)
_UNSUPPORTED = re.compile(
    r"unsupported|unavailable|unknown|unrecogni[sz]ed|unexpected|deprecated|\bextra.(?:field|input|forbidden|param)"
    r"|(?:not|n't|no longer) (?:\w+ )?(?:support|available|allow|permit|accept|implement|recogni[sz]e)"
    rf"|\bno (?=such (?:param|field|option|arg)|support|{_ANY_OPTION})"
)
_ABOUT_A_VALUE = re.compile(
    r"(?:must|should) be|between|at (?:most|least)|range|m(?:ax|in)imum|(?:greater|less|more|higher|lower) than"
    r"|above|below|exceed|negative|too (?:large|high|low|small|big)|\bvalues?\b|unsupported_value"
    rf"|invalid.schema|keyword|(?:{_ANY_OPTION}|support)\W{{1,4}}(?:of )?-?\d"
)
# These speak of a value, but leave no value to choose.
_NO_CHOICE = {
    "temperature": r"only (?:supports )?(?:the )?default",
    "response_format": r"(?:must|should) be (?:one of|text|or|\W)*json_object(?!(?:text|or|\W)*json_schema)",
    "max_tokens": r"\buse\W+max_completion_tokens",
}
_TOO_LONG = re.compile(
    r"context(?! deadline| cancel|=)|(?:prompt|input|message|request)s?\b.{0,40}(?:too (?:long|large)|exceeds)"
    r"|too many (?:input )?tokens|maximum prompt length|reduce the length|`inputs` (?:tokens|must)"
)
_FILTERED = re.compile(r"content.?(?:filter|policy|management)|moderation|flagged|usage polic|data_inspection")
_NO_VALID_JSON = re.compile(r"json_validate_failed|failed to (?:generate|validate) json|tool_use_failed")
_TOOLS = re.compile(r"\btools?\b|tool.(?:choice|call|use)|function.call")
_NEEDS_MORE = re.compile(r"requires?\b|no endpoints|must be|invalid|incompatible")
_NO_CREDIT = re.compile(r"insufficient.(?:quota|credit|balance|funds)")


def message_of(error: Any) -> str:
    """The words of an error, in any of the usual envelopes.

    >>> message_of({"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs are not permitted", "input": 0}]})
    'body.seed: Extra inputs are not permitted'
    """
    if isinstance(error, list):
        return "; ".join(map(message_of, error))
    if not isinstance(error, dict):
        return str(error or "")
    inner = [error[name] for name in ("error", "message", "msg", "detail", "raw") if error.get(name)]
    if not inner:
        return json.dumps(error, ensure_ascii=False)
    # A router wraps the provider's own error.
    if isinstance(error.get("metadata"), dict) and error["metadata"].get("raw"):
        inner.append(error["metadata"]["raw"])
    place = error.get("param") or error.get("loc")
    place = ".".join(map(str, place)) if isinstance(place, list) else place
    code = f" ({error['code']})" if isinstance(error.get("code"), str) else ""
    return f"{place}: " * bool(place) + message_of(inner) + code


def status_of(error: Any) -> int | None:
    """The status that an error names inside a reply."""
    codes = [str(error.get(name)) for name in ("code", "status", "status_code")] if isinstance(error, dict) else []
    return next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), None)


def unsupported_option(message: str, sent: Collection[str]) -> str | None:
    """The option that the server says it does not take at all.

    >>> [unsupported_option(said, ["seed"]) for said in ("Unknown field: seed", "A negative seed is not supported")]
    ['seed', None]
    """
    words = _own_words(message)
    options = {name: sign for name, sign in _OPTIONS.items() if name in sent}
    for name, sign in options.items():
        named = name == "max_tokens" or re.search(sign, words)
        if named and name in _NO_CHOICE and re.search(_NO_CHOICE[name], words):
            return name
    if _ABOUT_A_VALUE.search(words):
        return None
    near = [
        (min(abs(option.start() - denial.end()), abs(denial.start() - option.end())), name)
        for sentence in re.split(r"[.;!]\s", words)
        for denial in _UNSUPPORTED.finditer(sentence)
        for name, sign in options.items()
        for option in re.finditer(sign, sentence)
    ]
    return min(near)[1] if near else None


def option_named(message: str) -> str | None:
    words = _own_words(message).replace("max_completion_tokens", "max_tokens")
    return next((name for name, sign in _OPTIONS.items() if re.search(sign, words)), None)


def is_about_logprobs(message: str) -> bool:
    return bool(re.search(r"log.?prob", _own_words(message)))


def lacks_tools(status: int | None, message: str) -> bool:
    """Whether the server takes no tools, or will not make the model call one.

    >>> lacks_tools(400, "tiny does not support tools"), lacks_tools(500, "the tool server is down")
    (True, False)
    """
    words = _own_words(message)
    denies = _TOOLS.search(words) and (_UNSUPPORTED.search(words) or _NEEDS_MORE.search(words))
    return bool(denies) and status in (None, 400, 404, 422, 500, 501) and not concerns_one_request(status, message)


def concerns_one_request(status: int | None, message: str) -> bool:
    """Whether other prompts may fare better: this one is too long or filtered, or its reply was no JSON."""
    words = _own_words(message)
    if status not in (None, 400, 422):
        return status == 413 or (status in (403, 451) and bool(_FILTERED.search(words)))
    if _FILTERED.search(words) or _NO_VALID_JSON.search(words):
        return True
    if option_named(message) in (None, "max_tokens") and _TOO_LONG.search(words):
        return True
    return not option_named(message) and bool(re.search("too (?:long|large)", words))


def lacks_credit(status: int | None, message: str) -> bool:
    return status == 402 or bool(_NO_CREDIT.search(_own_words(message)))


def _own_words(message: str) -> str:
    return _ECHO.sub(" ", message.lower())
