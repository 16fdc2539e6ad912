"""Fine-tunes the encoder of stances, writes it at 8 bits, and scores it with each corpus left out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
import torch
from transformers import AutoModel, AutoTokenizer

from maintenance.finetuning import PRETRAINED, descend, write_network
from turncoat.annotate.encoder.network import ENCODER_FILE, Encoder, splitter
from turncoat.annotate.encoder.passages import LIST_SIZES, Integers, Passages, passages_of
from turncoat.annotate.scoring import score_stances
from turncoat.annotate.stance.fitting import Examples
from turncoat.annotate.stance.mentions import WAYS
from turncoat.annotate.stance.model import Model, stored_model
from turncoat.annotate.stance.offline import read_stances
from turncoat.annotate.stance.refit import labelled_examples
from turncoat.annotate.stances import READER
from turncoat.cache import cache_folder
from turncoat.corpus.bundle import Corpus
from turncoat.datasets.labels import labelled_stances
from turncoat.files import fingerprint, sha256, write_atomically

# Usual values, set before any score was seen. Each pass draws so many tokens from each corpus at most, so that
# monologues neither drown short lines nor take all the time.
_PASSES, _TOKENS_OF_A_CORPUS, _TOKENS_OF_A_BATCH = 4, 36_000, 800
_RATE, _UNITS = 1e-4, 128


class Network(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(PRETRAINED, add_pooling_layer=False, attn_implementation="eager")
        self.encoder.embeddings.requires_grad_(False)
        self.hidden, self.output = torch.nn.Linear(self.encoder.config.hidden_size, _UNITS), torch.nn.Linear(_UNITS, 4)
        self.way, self.listed = torch.nn.Embedding(len(WAYS), _UNITS), torch.nn.Embedding(LIST_SIZES, _UNITS)
        for table in (self.way, self.listed):
            torch.nn.init.normal_(table.weight, std=0.1)

    def forward(
        self, tokens: torch.Tensor, place: torch.Tensor, way: torch.Tensor, listed: torch.Tensor
    ) -> torch.Tensor:
        padding = (tokens == 0)[:, None, None, :] * -1e4
        read = self.encoder.encoder(self.encoder.embeddings(tokens), attention_mask=padding).last_hidden_state
        hidden = self.hidden(read.flatten(0, 1)[place]) + self.way(way) + self.listed(listed)
        return self.output(hidden.relu())


def refit(public: Corpus) -> pl.DataFrame:
    """Writes the encoder, and returns the scores. Each network is kept in the cache, so a stopped run resumes."""
    labelled, examples = labelled_examples(public)

    def without(name: str) -> Path:
        if not (path := networks_folder(examples) / f"{name}.onnx").exists():
            fine_tune(examples, pl.col("corpus") != name, path)
        return path

    write_atomically(ENCODER_FILE, without("none").read_bytes())
    scores = []
    for name in labelled.games["corpus"].unique().sort():
        games = labelled.filter(corpus=name)
        encoder, linear = Encoder(without(name)), linear_without(examples, name)
        for reader, judge in {"encoder alone": encoder.judge, "encoder and default": encoder.beside(linear)}.items():
            table = score_stances(games, read_stances(games, linear, judge), labelled_stances(games))
            keys = pl.lit(reader).alias("reader"), pl.lit(name).alias("corpus_left_out")
            scores.append(table.filter(pl.col("relation") != "claim").select(*keys, pl.all()))
    return pl.concat(scores)


def linear_without(examples: Examples, name: str) -> Model:
    if not (path := networks_folder(examples) / f"{name}.npz").exists():
        examples.fit(pl.col("corpus") != name).save(path)
    return stored_model(path)


def networks_folder(examples: Examples) -> Path:
    code = fingerprint(*READER, "annotate/encoder/*.py").encode() + Path(__file__).read_bytes()
    folder = cache_folder() / "encoders" / sha256(code + examples.of_pairs.tobytes())[:16]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fine_tune(examples: Examples, chosen: pl.Expr, path: Path) -> None:
    """On the utterances that ``chosen`` picks, as in ``Examples.fit``."""
    torch.manual_seed(0)
    found, tokenizer = examples.candidates, AutoTokenizer.from_pretrained(PRETRAINED).backend_tokenizer.to_str()
    passages = passages_of(found.stream, splitter(tokenizer))
    weight = examples.weight * examples.talk.with_columns(chosen=chosen)["chosen"].to_numpy()
    batches = [*_batches(examples, passages, weight > 0)]
    network = Network()

    def loss(batch: Integers) -> torch.Tensor:
        mentions, inputs = passages.inputs(batch)
        with torch.autocast("cpu", enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
            outputs = network(**{name: torch.from_numpy(values) for name, values in inputs.items()}).float()
        pairs = np.unique(found.pair_of[mentions])
        apart = torch.from_numpy(pairs[:, None] != found.pair_of[mentions])
        scores = outputs[:, 0].masked_fill(apart, -torch.inf).softmax(dim=1) @ outputs[:, 1:]
        losses = torch.nn.functional.cross_entropy(scores, torch.from_numpy(examples.of_pairs[pairs]), reduction="none")
        return (losses * torch.from_numpy(weight[found.utterance[pairs]])).mean()

    descend(network, batches, loss, _RATE, f"Fine-tuning, with {path.stem} left out")
    inputs = passages.inputs(batches[0])[1]
    axes = {name: {0: "mentions"} for name in (*inputs, "scores")} | {"tokens": {0: "passages", 1: "tokens"}}
    write_network(network, inputs, axes, {"tokenizer": tokenizer}, path)


def _batches(examples: Examples, passages: Passages, used: np.ndarray) -> Iterator[Integers]:
    """The passages of some whole utterances, alike in length so that little is padding."""
    rng, sizes = np.random.default_rng(0), [*map(len, passages.pieces)]
    rows = pl.DataFrame({"passage": passages.passage, "utterance": examples.candidates.features.utterance}).unique()
    rows = rows.sort("passage").with_columns(size=pl.Series(sizes)).filter(used[rows.sort("passage")["utterance"]])
    utterances = rows.group_by("utterance", maintain_order=True).agg("passage", pl.sum("size"), longest=pl.max("size"))
    utterances = utterances.with_columns(examples.talk["corpus"].gather(utterances["utterance"]))
    for _ in range(_PASSES):
        drawn = utterances[rng.permutation(utterances.height)]
        drawn = drawn.filter(pl.col("size").cum_sum().over("corpus") <= _TOKENS_OF_A_CORPUS)
        drawn = drawn.sort(pl.col("longest") // 6, maintain_order=True)
        batches = drawn.group_by(batch=pl.col("size").cum_sum() // _TOKENS_OF_A_BATCH, maintain_order=True)
        lists = [np.sort(np.concatenate(part["passage"].to_list())) for _, part in batches]
        yield from (lists[at] for at in rng.permutation(len(lists)))
