"""What a server's reply holds: speech, thought, and whether the model got to the end."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from turncoat.llm.tools import as_answer

_CHARACTERS_IN_A_TOKEN = 3.5
_SMALLEST_USUAL_CONTEXT = 2048
_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_FAILED = ("error", "abort", "aborted", "cancelled", "timeout", "network_error", "insufficient_system_resource")
_FILTERED = ("content_filter", "refusal", "safety", "sensitive", "recitation", "prohibited_content", "blocklist")


class Completion(NamedTuple):
    """One reply, as the cache holds it.

    ``refused`` says why this one request got no reply, such as its length. ``thought`` is reasoning that came apart
    from the text, ``dropped`` names the options that were not sent, and ``repaired`` marks a second try.
    ``first_tokens`` are some with which the reply could have begun, each with its probability.
    """

    text: str
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cut_off: bool = False
    refused: str | None = None
    thought: str = ""
    dropped: tuple[str, ...] = ()
    repaired: bool = False
    first_tokens: Sequence[tuple[str, float]] = ()

    @property
    def is_whole(self) -> bool:
        return bool(self.first_tokens or (self.text.strip() and not self.cut_off)) and not self.refused

    def after(self, earlier: "Completion") -> "Completion":
        """With the tokens of an earlier try added to its own."""
        return self._replace(
            prompt_tokens=earlier.prompt_tokens + self.prompt_tokens,
            completion_tokens=earlier.completion_tokens + self.completion_tokens,
        )


def error_in(reply: Any) -> Any:
    """The error that a reply with status 200 holds, if any."""
    if not isinstance(reply, dict):
        return None
    return reply.get("error") or (reply if reply.get("object") == "error" else None)


def failure_of(choice: Mapping[str, Any]) -> Any:
    """The error with which the model broke off, if it did."""
    return choice.get("error") or (f"finish_reason is {_ending(choice)}" if _ending(choice) in _FAILED else None)


def read_completion(choice: Mapping[str, Any], usage: Mapping[str, Any], clean: Callable[[str], str]) -> Completion:
    """``clean`` is applied to every text."""
    used = (int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0))
    if (ending := _ending(choice)).startswith(_FILTERED):
        return Completion("", *used, refused=f"it was refused by the server's content filter ({clean(ending):.100})")
    message = choice["message"]
    content = message.get("content") or ""
    parts = [{"text": content}] if isinstance(content, str) else content
    if refusal := message.get("refusal") or "".join(part.get("refusal") or "" for part in parts):
        return Completion("", *used, refused=f"the model refused (refusal: {clean(refusal):.300})")
    said = "".join(part.get("text") or "" for part in parts if _is_speech(part))
    thoughts = [message.get("reasoning_content") or message.get("reasoning"), *(p for p in parts if not _is_speech(p))]
    if calls := message.get("tool_calls"):
        # What a model writes beside a call is not meant for others.
        said, thoughts = as_answer(calls), [*thoughts, said]
    completion = Completion(clean(said), *used, cut_off=ending in _CUT_OFF, thought=clean(_words(thoughts)))
    return completion._replace(first_tokens=[(clean(token), chance) for token, chance in _first_tokens(choice)])


def _first_tokens(choice: Mapping[str, Any]) -> list[tuple[str, float]]:
    first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
    known = [own for own in first.get("top_logprobs") or () if own["logprob"] is not None]
    return [(own["token"], math.exp(min(own["logprob"], 0))) for own in known]


def _ending(choice: Mapping[str, Any]) -> str:
    return str(choice.get("finish_reason")).lower()


def _is_speech(part: Mapping[str, Any]) -> bool:
    return part.get("type", "text") in ("text", "output_text") and not part.get("thought")


def _words(thought: Any) -> str:
    if isinstance(thought, dict):
        return _words([thought.get(name) for name in ("text", "thinking", "reasoning")])
    if isinstance(thought, list):
        return "\n".join(filter(None, map(_words, thought)))
    return thought.strip() if isinstance(thought, str) else ""


def count_tokens(text: str) -> int:
    """A rough count, without the model's own tokeniser."""
    return round(len(text.encode(errors="replace")) / _CHARACTERS_IN_A_TOKEN)


def seems_cut(prompt: str, tokens_read: int) -> bool:
    """Whether the server read much less than was sent, as Ollama does in silence when its context is full.

    >>> [seems_cut("word " * 4000, tokens) for tokens in (0, 2000, 4096, 4400)]
    [False, True, True, False]
    """
    # Characters and not bytes, since a good tokeniser packs many bytes of Cyrillic or Devanagari into a token.
    estimate = len(prompt) / _CHARACTERS_IN_A_TOKEN
    if not tokens_read or (estimate < _SMALLEST_USUAL_CONTEXT and tokens_read < 256):
        return False
    fills_a_context = tokens_read >= _SMALLEST_USUAL_CONTEXT and tokens_read.bit_count() == 1
    return tokens_read < estimate * (0.85 if fills_a_context else 0.6)
