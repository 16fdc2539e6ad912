"""Chat messages as the tokens that one model reads."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import TemplateError

Messages = Sequence[Mapping[str, str]]


class Chat:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        added = (token.content for token in tokenizer.added_tokens_decoder.values())
        marks = [re.escape(mark) for mark in added if len(mark.strip()) > 1]
        self._mark = re.compile("|".join(marks) or "(?!)")

    def tokens(self, messages: Messages) -> list[int]:
        """Unless the last message is the assistant's, they end where its reply begins."""
        # A mark such as <|im_end|> in a log would end the message, and what follows could pose as the host.
        plain = [
            {**own, "content": self._mark.sub(lambda m: f"{m[0][0]} {m[0][1:]}", own["content"])} for own in messages
        ]
        try:
            text = self._text(plain)
        except TemplateError:
            # Some templates know no system prompt.
            system, user, *rest = plain
            text = self._text([user | {"content": f"{system['content']}\n\n{user['content']}"}, *rest])
        return [*self.tokenizer.encode(text, add_special_tokens=False, verbose=False)]

    def _text(self, messages: Messages) -> str:
        open_ended = messages[-1]["role"] != "assistant"
        how = {"tokenize": False, "add_generation_prompt": open_ended, "enable_thinking": False}
        return str(self.tokenizer.apply_chat_template(messages, **how))
