"""The probabilities of the next token for many prompts, with the network's memory of each prefix used again."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers import DynamicCache

from turncoat.llm.local.prefixes import ROOM, Pack, Tree


def alone(network: Any, prompt: Sequence[int]) -> Any:
    """The plain way: one whole prompt."""
    with torch.inference_mode():
        output = network(input_ids=torch.tensor([prompt], device=network.device), logits_to_keep=1, use_cache=False)
        return output.logits[0, -1].float().softmax(-1).cpu()


class Sharing:
    def __init__(self, network: Any) -> None:
        self._network, self._tree = network, Tree()
        # The keys and values of each layer, at every place of the tree.
        self._memory: list[list[Any]] = []

    def together(self, prompts: Sequence[Sequence[int]]) -> Iterator[tuple[int, Any]]:
        """As :func:`alone` for each, by the prompt's number."""
        for pack in self._tree.packs(prompts):
            try:
                with torch.inference_mode():
                    chances = self._forward(pack)
            except BaseException:
                self._tree.clear()
                raise
            yield from zip(pack.ends, chances, strict=True)

    def _forward(self, pack: Pack) -> Any:
        network, cache, count = self._network, DynamicCache(), len(pack.tokens)

        def tensor(values: Any) -> Any:
            return torch.tensor(values, device=network.device)

        for layer, kept in enumerate(self._memory if pack.past else ()):
            cache.update(*(part[:, :, pack.past] for part in kept), layer)
        output = network(
            input_ids=tensor([pack.tokens]),
            position_ids=tensor([pack.positions]),
            attention_mask=tensor(~pack.sees)[None, None].to(network.dtype) * torch.finfo(network.dtype).min,
            cache=cache,
            use_cache=True,
            logits_to_keep=tensor([*pack.ends.values()]),
        )
        layers = [(layer.keys, layer.values) for layer in cache.layers]
        self._memory = self._memory or [[p.new_empty(1, p.shape[1], ROOM, p.shape[3]) for p in own] for own in layers]
        for kept, computed in zip(self._memory, layers, strict=True):
            for part, new in zip(kept, computed, strict=True):
                part[:, :, pack.start : pack.start + count] = new[:, :, -count:]
        return output.logits[0].float().softmax(-1).cpu()
