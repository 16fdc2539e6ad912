"""What a run will cost when each prompt depends on earlier replies, and so cannot be listed beforehand."""

import copy
import sys
from typing import Any

from turncoat.errors import InputError
from turncoat.llm.client import ChatModel
from turncoat.llm.completion import Completion, count_tokens
from turncoat.terminal import printable

NOT_SENT = "it was not sent"


class Rehearsal:
    """Hands out stand-ins for models. They give the replies that are on disk, and note the rest without sending it."""

    def __init__(self) -> None:
        self._unsent: list[dict[str, Any]] = []

    def stand_in(self, model: ChatModel) -> ChatModel:
        def note(body: dict[str, Any]) -> Completion:
            self._unsent.append(body)
            return Completion("", refused=NOT_SENT)

        double = copy.copy(model)
        double._endpoint = copy.copy(model._endpoint)
        double._endpoint.complete = note  # type: ignore[method-assign]
        return double

    def announce(self, budget: int | None) -> None:
        """Say what is still to be sent, and refuse if its prompts alone exceed the budget."""
        bodies = self._unsent
        prompts = sum(count_tokens(message["content"]) for body in bodies for message in body["messages"])
        estimate = (
            f"Up to {len(bodies):,} request(s) to send: about {prompts:,} tokens of prompts, and at most "
            f"{sum(body['max_tokens'] for body in bodies):,} of replies, before repairs and replies quoted in prompts."
        )
        if budget is not None and prompts > budget:
            raise InputError(f"{estimate} That is over the budget of {budget:,}, so nothing was sent.")
        print(printable(estimate) if bodies else "Every reply is on disk already.", file=sys.stderr)
