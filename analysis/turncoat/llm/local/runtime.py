"""Runs a loaded network: the probabilities of a reply's first token, or a whole reply."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import torch

from turncoat.llm.completion import Completion
from turncoat.llm.local.chat import Chat, Messages
from turncoat.llm.local.prefixes import PACK
from turncoat.llm.local.sharing import Sharing, alone
from turncoat.llm.local.weights import Weights
from turncoat.llm.source import Body
from turncoat.web import Stopped

_LIKELIEST_TOKENS = 100
# Half precision, as on a GPU, moves so much probability by itself.
_MOST_MOVED = 0.05


class Runtime:
    """For one thread at a time. Once ``stop`` is set, it raises ``Stopped`` before the next forward pass."""

    def __init__(self, weights: Weights, stop: threading.Event) -> None:
        self._go_on(stop)
        self.chat, self.network, self._stop = Chat(weights.tokenizer()), weights.network().eval(), stop
        config = self.network.config.get_text_config()
        self._context = getattr(config, "max_position_embeddings", None) or 2**31
        # The mask of a pack knows no sliding window.
        self._longest_shared = min(PACK, self._context, getattr(config, "sliding_window", None) or PACK)

    def first_tokens(self, chats: Sequence[Messages], *, share: bool = True) -> Iterator[tuple[int, Completion]]:
        """By the chat's number, as they are done."""
        self._go_on(self._stop)
        prompts, sharing = [*map(self.chat.tokens, chats)], self.sharing if share else None
        short = [at for at, prompt in enumerate(prompts) if sharing and len(prompt) < self._longest_shared]
        for at, chances in sharing.together([prompts[at] for at in short]) if sharing else ():
            yield short[at], self._likeliest(prompts[short[at]], chances)
            self._go_on(self._stop)
        for at, prompt in enumerate(prompts):
            if len(prompt) >= self._context:
                yield at, self._too_long(prompt)
            elif at not in short:
                yield at, self._likeliest(prompt, alone(self.network, prompt))
                self._go_on(self._stop)

    def _likeliest(self, prompt: Sequence[int], chances: Any) -> Completion:
        top = chances.topk(min(_LIKELIEST_TOKENS, len(chances)))
        texts = self.chat.tokenizer.batch_decode(top.indices[:, None].tolist())
        return Completion(texts[0], len(prompt), 1, first_tokens=[*zip(texts, top.values.tolist(), strict=True)])

    @cached_property
    def sharing(self) -> Sharing | None:
        """A recurrent network would let one prompt leak into the next, so sharing is tried against the plain way."""
        texts = ("Name one colour of the rainbow.", "Name the sum of two and two.", "Name one kind of fish.")
        prompts = [self.chat.tokens([{"role": "user", "content": text}]) for text in texts]
        sharing = Sharing(self.network)
        with suppress(RuntimeError, ValueError, LookupError, TypeError, AttributeError):
            found = [(part[at], p) for part in (prompts[:2], prompts[2:]) for at, p in sharing.together(part)]
            if all((p - alone(self.network, prompt)).abs().sum() / 2 < _MOST_MOVED for prompt, p in found):
                return sharing
        return None

    def write(self, body: Body) -> Completion:
        """Sampling has no other cut than the temperature, whatever the model's own defaults."""
        self._go_on(self._stop)
        prompt = self.chat.tokens(body["messages"])
        if (room := min(body["max_tokens"], self._context - len(prompt))) < 1:
            return self._too_long(prompt)
        torch.manual_seed(body["seed"])
        given, tokenizer = torch.tensor([prompt], device=self.network.device), self.chat.tokenizer
        own = self.network.generation_config.eos_token_id
        ends = [end for end in (tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])) if end is not None]
        sampling = {"temperature": body["temperature"], "top_k": 0, "top_p": 1.0} if body["temperature"] else {}
        reply = self.network.generate(
            given,
            attention_mask=torch.ones_like(given),
            max_new_tokens=room,
            do_sample=bool(sampling),
            eos_token_id=ends,
            pad_token_id=ends[0],
            stopping_criteria=[lambda *_, **__: self._go_on(self._stop)],
            **sampling,
        )[0, len(prompt) :].tolist()
        text = tokenizer.decode(reply, skip_special_tokens=True)
        return Completion(text, len(prompt), len(reply), cut_off=reply[-1] not in ends)

    def _too_long(self, prompt: Sequence[int]) -> Completion:
        return Completion("", refused=f"its {len(prompt):,} tokens do not fit the model's context of {self._context:,}")

    @staticmethod
    def _go_on(stop: threading.Event) -> bool:
        if stop.is_set():
            raise Stopped
        return False
