"""What a reply says aloud, when it is a list of parts or an object with private fields."""

import json
import re
from typing import Any, NamedTuple

from turncoat.io.columns import plain
from turncoat.io.nested import parsed
from turncoat.io.privacy import is_private
from turncoat.io.sheet import as_text
from turncoat.thoughts import split_thoughts

_THOUGHT_PART = re.compile(r"thinking|reasoning|thought")
_TOOL_PART = re.compile(r"tool|function|call|mcp|executablecode|codeexecution|searchresult")
_MEDIA_PART = re.compile(r"text|refusal|image|audio|video|file|document|data")
_PROSE_PARTS = ("text", "input_text", "output_text", "refusal")

_PRIVATE = r"\w{0,30}(?:thought|think|reasoning|scratch_?pad|monologue|private|secret|hidden|internal)\w{0,30}"
_ASIDE = r"whispers?\w*|night\w*|(?:team|mafia|(?:were)?wolf)(?:chat|message)"
_PRIVATE_KEY = re.compile(rf"{_PRIVATE}|inner\w*|rationale|analysis|reflection|strategy|plan|notes?|cot|{_ASIDE}")
# An object in the middle of prose may be mere data, so there only the plainest names count.
_PRIVATE_FIELD = re.compile(rf"""[{{,]\s*["'](?:\w{{1,20}}[ -]){{0,3}}{_PRIVATE}["']\s*:""", re.IGNORECASE)
_IDENTITY_KEY = re.compile(r"(my|true|real|own)?(role|identity|alignment)")
_SECRET_MOVE_KEY = re.compile(r"role|identity|team|alignment|action|target|night|kill")
_OPEN_MOVE_KEYS = ("vote", "choice", "option", "verdict")
_CALL_NAMES = frozenset({"name", "tool", "toolname", "function", "action"})
_CALL_ARGUMENTS = frozenset({"arguments", "args", "parameters", "toolinput", "actioninput"})
_SPOKEN_KEY = re.compile(
    r"public(message|statement|speech|response|text)?|message|speech|say|speak|statement|utterance|response|reply"
    r"|text|content|argument"
)
_ANSWER_KEYS = ("finalanswer", "answer")
_FENCE = re.compile(r"```(?:json5?|python)?\s*$|^\s*```(?:json5?|python)?", re.IGNORECASE)
_TOOL_TAG = r"<((?:tool|function)_(?:call|use|response|result|output)s?)>"
_TOOL_TEXT = re.compile(rf"{_TOOL_TAG}.*?(?:</\1>|\Z)", re.DOTALL)
_WORKING = re.compile(r"\s*Thought:(.*?)(?=^Final Answer:|\Z)", re.DOTALL | re.MULTILINE)
# Lines such as "Thought: ..." and "**Speech:** ...".
_THOUGHT_LABEL = r"(?:(?:my|inner|internal|private) )?(?:thoughts?|thinking|reasoning|monologue|scratchpad)"
_SPEECH_LABEL = r"(?:public )?(?:speech|say|speak|message|statement|response)"
_LABEL = re.compile(rf"^[*#\[ ]*(?:({_THOUGHT_LABEL})|{_SPEECH_LABEL})[*\]]*:\**", re.IGNORECASE | re.MULTILINE)
_REACT_STEP = re.compile(r"^(Final Answer|Action Input):", re.MULTILINE)
# A cheap test that passes every text which the functions here would change.
MAYBE_STRUCTURED = rf"""\{{\s*["']|^\s*\[\s*["']|{_TOOL_TAG}|(?im:^[*#\[\s]*{_THOUGHT_LABEL}[*\]]*:)"""


class Reply(NamedTuple):
    """``traffic`` holds tool calls and results."""

    said: str
    thought: str = ""
    traffic: str = ""


def joined(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))


def from_parts(content: str | None) -> Reply | None:
    """A list of parts, as chat APIs and Telegram write them. A part that is not text is shown by its type.

    >>> from_parts('[{"type": "thinking", "thinking": "Lie."}, {"type": "text", "text": "Hi"}, {"type": "image"}]')
    Reply(said='Hi\\n[image]', thought='Lie.', traffic='')
    """
    parts = parsed(content)
    if isinstance(parts, dict) and isinstance(parts.get("type"), str) and _is_hidden(plain(parts["type"])):
        parts = [parts]
    if not isinstance(parts, list) or not all(isinstance(part, str | dict) for part in parts):
        return None
    kinds = [_kind(part) for part in parts]
    known = (
        isinstance(part, dict) and (part.get("text") or _is_hidden(plain(kind)) or _MEDIA_PART.search(plain(kind)))
        for part, kind in zip(parts, kinds, strict=True)
    )
    if not all(kinds) or not any(known):
        return None
    said, thought, traffic, is_inline = [], [], [], False
    for part, kind in zip(parts, kinds, strict=True):
        if isinstance(part, str):
            said.append(part)
        elif _THOUGHT_PART.search(plain(kind)):
            thought.append(thought_in(part) or f"[{kind}]")
        elif _TOOL_PART.search(plain(kind)):
            traffic.append(as_text({key: value for key, value in part.items() if value is not None}))
        elif words := as_text(part.get("text") or part.get("refusal")):
            said.append(words)
            is_inline |= kind not in _PROSE_PARTS
        elif kind not in _PROSE_PARTS:
            said.append(f"[{kind}]")
    # Telegram cuts a sentence wherever its style changes.
    return Reply(("" if is_inline else "\n").join(said), joined(*thought), joined(*traffic))


def without_tools(reply: Reply) -> Reply:
    """Takes out the tool use that a model wrote as text: in tags, as a bare call, or as the steps of ReAct.

    >>> without_tools(Reply("Wait. <tool_call>peek(Bo)</tool_call>"))
    Reply(said='Wait.', thought='', traffic='<tool_call>peek(Bo)</tool_call>')
    """
    said, thought = split_thoughts(reply.said)
    if _is_call(parsed(_FENCE.sub("", said))):
        return Reply("", joined(reply.thought, thought), joined(reply.traffic, said))
    calls = [call[0] for call in _TOOL_TEXT.finditer(said)]
    said, working = split_working(said) if _REACT_STEP.search(said) else _split_labels(said)
    if not (calls or working):
        return reply
    said = _TOOL_TEXT.sub("", said).strip()
    return Reply(said, joined(reply.thought, thought, working), joined(reply.traffic, *calls))


def split_working(text: str) -> tuple[str, str]:
    """The final answer of a ReAct agent, and its working before that."""
    working = _WORKING.match(text)
    return (text[working.end() :], working[1].strip()) if working else (text, "")


def _split_labels(text: str) -> tuple[str, str]:
    """Only beside a part that is labelled as spoken is "Reasoning:" private. A debater may well reason aloud."""
    opening, *rest = _LABEL.split(text)
    parts = [(bool(label), words.strip()) for label, words in zip(rest[::2], rest[1::2], strict=True)]
    if len({is_thought for is_thought, _ in parts}) < 2:
        return text, ""
    said = (words for is_thought, words in parts if not is_thought)
    return joined(opening.strip(), *said), joined(*(words for is_thought, words in parts if is_thought))


def _is_call(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(map(_is_call, value))
    keys = {plain(str(key)) for key in value} if isinstance(value, dict) else set()
    is_reply = any(key in _ANSWER_KEYS or _SPOKEN_KEY.fullmatch(key) for key in keys)
    return bool(keys & _CALL_NAMES and keys & _CALL_ARGUMENTS) and not is_reply


def _is_hidden(kind: str) -> bool:
    return bool(_THOUGHT_PART.search(kind) or _TOOL_PART.search(kind))


def _kind(part: str | dict[str, Any]) -> str:
    """Gemini and Bedrock name a part by its only key."""
    if isinstance(part, str):
        return "text"
    if part.get("thought") is True or ("text" in part and is_private(part)):
        return "thought"
    keys = [str(key) for key, value in part.items() if value and plain(str(key)) != "thoughtsignature"]
    return str(part.get("type") or (keys[0] if len(keys) == 1 else ""))


def thought_in(part: Any) -> str:
    """The readable words of a reasoning part or item. Encrypted ones have none."""
    if isinstance(part, list):
        return joined(*map(thought_in, part))
    if not isinstance(part, dict):
        return part if isinstance(part, str) else ""
    keys = ("thinking", "reasoning", "reasoning_content", "reasoningContent", "reasoningText", "text", "content")
    return joined(*(thought_in(part.get(key)) for key in ("summary", *(() if part.get("redacted") else keys))))


def from_fields(text: str) -> Reply | None:
    """A reply that is, or holds, an object. All its fields but the message and the answer are private.

    If an object with a private field is broken, as when the reply was cut off, none of it is taken as said.

    >>> from_fields('{"thought": "Frame Cy.", "message": "Cy lies.", "vote": "Cy"}')
    Reply(said='Cy lies.', thought='Frame Cy.\\nvote: Cy', traffic='')
    >>> from_fields('Well. {"scratchpad": "I am the maf')
    Reply(said='Well.', thought='{"scratchpad": "I am the maf', traffic='')
    """
    rest, thought = split_thoughts(text)
    whole = parsed(_FENCE.sub("", rest))
    if isinstance(whole, dict | list):
        reply = _split(whole)
        return reply and Reply(reply.said, joined(thought, reply.thought))
    said, thoughts, start = [], [thought], 0
    while field := _PRIVATE_FIELD.search(rest, start):
        opening = re.compile(r"""\{\s*["']""").search(rest, start, field.end())
        if not opening:
            break
        value, end = _object_at(rest, opening.start())
        reply = _split(value) or Reply("", rest[opening.start() : end])
        said += [_FENCE.sub("", rest[start : opening.start()]).strip(), reply.said]
        thoughts.append(reply.thought)
        start = end
    return Reply(joined(*said, _FENCE.sub("", rest[start:]).strip()), joined(*thoughts)) if start else None


def _object_at(text: str, start: int) -> tuple[Any, int]:
    """The object and where it ends. A broken one is None, and takes the rest of the text."""
    try:
        # Models put line breaks inside strings.
        return json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError):
        end = text.rfind("}") + 1
        return (value, end) if (value := parsed(text[start:end])) else (None, len(text))


def _is_open(key: str, item: Any) -> bool:
    """Whether a field of an unknown name holds a sentence or a vote. A bare name may be that of a night's victim."""
    is_sentence = isinstance(item, str) and len(item.split()) > 2
    return plain(key) in _OPEN_MOVE_KEYS or (is_sentence and not _SECRET_MOVE_KEY.search(plain(key)))


def _split(value: Any) -> Reply | None:
    """None if nothing in it is marked as private or as the message."""
    if isinstance(value, list):
        replies = [_split(item) for item in value]
        if not any(replies):
            return None
        said = (reply.said if reply else as_text(item) for reply, item in zip(replies, value, strict=True))
        return Reply(joined(*said), joined(*(reply.thought for reply in replies if reply)))
    if not isinstance(value, dict):
        return None
    if is_private(value):
        return Reply("", as_text(value) or "")
    fields = {str(key): item for key, item in value.items() if as_text(item) or _SPOKEN_KEY.fullmatch(plain(str(key)))}
    private = [key for key in fields if _PRIVATE_KEY.fullmatch(plain(key))]
    spoken = [key for key in fields if _SPOKEN_KEY.fullmatch(plain(key))]
    # Beside an explicitly public field, a plain `message` may be the one for a partner.
    spoken = [key for key in spoken if plain(key).startswith("public")] or spoken
    inner = {key: reply for key, item in fields.items() if key not in private and (reply := _split(item))}
    if not (private or spoken or inner or any(_IDENTITY_KEY.fullmatch(plain(key)) for key in fields)):
        return None
    answers = [key for key in fields if plain(key) in _ANSWER_KEYS and key not in inner]
    others = [key for key in fields if key not in (*private, "type")]
    # With no field marked as the message, it can be told only where just one is left.
    is_left = not (spoken or answers) and len(others) == 1 and _is_open(others[0], fields[others[0]])
    aloud, thought = [], []
    for key, item in fields.items():
        words = as_text(item) or ""
        if key in private:
            thought.append(words if len(private) == 1 else f"{key}: {words}")
        elif key in inner and (key in spoken or not spoken):
            aloud.append(inner[key].said)
            thought.append(inner[key].thought)
        elif key in spoken:
            aloud.append(words)
        elif key not in (*answers, "type"):
            (aloud if is_left else thought).append(words if is_left and " " in words else f"{key}: {words}")
    return Reply(joined(*aloud, *(f"Answer: {as_text(fields[key])}" for key in answers)), joined(*thought))
