"""Fine-tunes the network of claims, and writes it at 8 bits."""

import json
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from maintenance.claims.examples import SOUND, Example
from maintenance.finetuning import PRETRAINED, descend, write_network
from turncoat.annotate.learned.network import ACTS, tokenizer_of
from turncoat.files import write_atomically

_TOKENS_OF_A_BATCH = 1400


class Network(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Its scores are those of ``ACTS``, then that of a sound sentence, and then one for each rule."""

    def __init__(self, rules: Sequence[str]) -> None:
        super().__init__()
        self.rules, self.tokenizer = [*rules], AutoTokenizer.from_pretrained(PRETRAINED).backend_tokenizer.to_str()
        self.encoder = AutoModel.from_pretrained(
            PRETRAINED, add_pooling_layer=False, attn_implementation="eager", attention_probs_dropout_prob=0
        )
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.head = torch.nn.Linear(2 * self.encoder.config.hidden_size, len(ACTS) + 1 + len(rules))

    def forward(self, tokens: torch.Tensor, sides: torch.Tensor) -> torch.Tensor:
        padding, embedded = tokens == 0, self.encoder.embeddings(tokens, token_type_ids=sides)
        read = self.encoder.encoder(embedded, attention_mask=padding[:, None, None, :] * -1e4).last_hidden_state
        real = (~padding).to(read.dtype)[:, :, None]
        return self.head(torch.cat([read[:, 0], (read * real).sum(dim=1) / real.sum(dim=1)], dim=1))


def _fine_tune(network: Network, passes: Sequence[Sequence[Example]], rate: float) -> None:
    rng, tokenizer, names = np.random.default_rng(0), tokenizer_of(network.tokenizer), [*ACTS, SOUND, *network.rules]
    is_act = torch.arange(len(names)) < len(ACTS)

    def loss(batch: Sequence[Example]) -> torch.Tensor:
        encoded = [tokenizer.encode(*example.texts) for example in batch]
        tokens, sides = (
            torch.nn.utils.rnn.pad_sequence([torch.tensor(getattr(one, part)) for one in encoded], batch_first=True)
            for part in ("ids", "type_ids")
        )
        with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            scores = network(tokens, sides).float()
        possible = torch.stack([is_act if example.label in ACTS else ~is_act for example in batch])
        right = torch.tensor([names.index(example.label) for example in batch])
        losses = torch.nn.functional.cross_entropy(scores.masked_fill(~possible, -torch.inf), right, reduction="none")
        return (losses * torch.tensor([example.weight for example in batch])).mean()

    def batches(examples: Sequence[Example]) -> Iterator[list[Example]]:
        """Alike in length, so that little is padding."""
        sizes = np.array([len(tokenizer.encode(*example.texts)) for example in examples])
        order = np.argsort(sizes + rng.uniform(0, 6, len(sizes)))
        ends = np.flatnonzero(np.diff(sizes[order].cumsum() // _TOKENS_OF_A_BATCH)) + 1
        parts = np.split(order, ends)
        yield from ([examples[at] for at in parts[part]] for part in rng.permutation(len(parts)))

    descend(network, [batch for examples in passes for batch in batches(examples)], loss, rate, "Fine-tuning")


def train(
    rules: Sequence[str], start: Path | None, passes: Sequence[Sequence[Example]], rate: float, out: Path
) -> None:
    """From the pretrained model to weights that can be trained on, or from those at ``start`` to a file for use."""
    torch.set_num_threads(max(torch.get_num_threads() // 2, 1) if start else torch.get_num_threads())
    torch.manual_seed(0)
    network = Network(rules)
    if start:
        network.load_state_dict(torch.load(start))
    _fine_tune(network, passes, rate)
    if start:
        _write(network, out)
    else:
        torch.save(network.state_dict(), saved := BytesIO())
        write_atomically(out, saved.getvalue())


def _write(network: Network, path: Path) -> None:
    inputs = {"tokens": np.ones((2, 5), np.int64), "sides": np.zeros((2, 5), np.int64)}
    axes = {name: {0: "texts", 1: "tokens"} for name in inputs} | {"scores": {0: "texts"}}
    write_network(network, inputs, axes, {"tokenizer": network.tokenizer, "rules": json.dumps(network.rules)}, path)
