"""Counts the tokens that an experiment pays for, across runs, and stops it at its budget."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from turncoat.errors import TurncoatError
from turncoat.llm.completion import Completion, count_tokens
from turncoat.llm.source import Body, Source

# A chat template adds a few tokens to each message.
_TOKENS_AROUND_A_MESSAGE = 16


class OverBudget(TurncoatError):
    """The next request might pass the budget."""


class Budget:
    """``ledger`` gets a line for each paid reply, so that a game which was cut off still counts."""

    def __init__(self, limit: int, ledger: Path) -> None:
        self.limit, self._ledger = limit, ledger
        lines = ledger.read_bytes() if ledger.exists() else b""
        self.spent = sum(map(int, re.findall(rb"\d+", lines)))
        self._held, self._changed = 0, threading.Condition()

    @contextmanager
    def holding(self, tokens: int) -> Iterator[None]:
        """Set aside the most that a request can cost, so that requests under way cannot pass the limit together."""
        with self._changed:
            self._changed.wait_for(lambda: not self._held or self.spent + self._held + tokens <= self.limit)
            if self.spent + tokens > self.limit:
                raise OverBudget(f"The budget of {self.limit:,} tokens is used up. Raise it with `budget` or --budget.")
            self._held += tokens
        try:
            yield
        finally:
            with self._changed:
                self._held -= tokens
                self._changed.notify_all()

    def pay(self, tokens: int) -> None:
        with self._changed, self._ledger.open("a", encoding="utf-8") as ledger:
            self.spent += tokens
            ledger.write(f"\n{tokens}")


class Meter:
    """Stands between a model and its endpoint for one turn. A reply from the cache is counted, but costs nothing."""

    def __init__(self, endpoint: Source, budget: Budget) -> None:
        self.completions: list[Completion] = []
        self._endpoint, self._budget = endpoint, budget

    def cached(self, body: Body) -> Completion | None:
        kept = self._endpoint.cached(body)
        return kept and self._counted(kept, body)

    def complete(self, body: Body) -> Completion:
        with self._budget.holding(_prompt_tokens(body) + body["max_tokens"]):
            completion = self._counted(self._endpoint.complete(body), body)
            self._budget.pay(completion.prompt_tokens + completion.completion_tokens)
        return completion

    def keep(self, body: Body, completion: Completion) -> None:
        self._endpoint.keep(body, completion)

    def _counted(self, completion: Completion, body: Body) -> Completion:
        """Some servers report no use."""
        if not completion.refused and not completion.prompt_tokens:
            written = count_tokens(completion.thought + completion.text)
            completion = completion._replace(prompt_tokens=_prompt_tokens(body), completion_tokens=written)
        self.completions.append(completion)
        return completion


def _prompt_tokens(body: Body) -> int:
    tools = count_tokens(str(body.get("tools", "")))
    return tools + sum(count_tokens(message["content"]) + _TOKENS_AROUND_A_MESSAGE for message in body["messages"])
