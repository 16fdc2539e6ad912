"""What the training of both networks shares: the descent, and the file at 8 bits."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from turncoat.files import write_atomically
from turncoat.terminal import track

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
_RATE_OF_THE_HEAD, _WARM_UP = 1e-3, 0.06
Batch = TypeVar("Batch")


def descend(
    network: torch.nn.Module,
    batches: Sequence[Batch],
    loss: Callable[[Batch], torch.Tensor],
    rate: float,
    description: str,
) -> None:
    """One step for each batch. ``rate`` is that of the network's pretrained part, its ``encoder``."""
    body = [value for value in network.train().encoder.parameters() if value.requires_grad]
    head = [value for name, value in network.named_parameters() if not name.startswith("encoder.")]
    optimiser = torch.optim.AdamW([{"params": body}, {"params": head, "lr": _RATE_OF_THE_HEAD}], rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * len(batches)), 1 - step / len(batches))
    )
    for batch in track(batches, description):
        loss(batch).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def write_network(
    network: torch.nn.Module,
    inputs: Mapping[str, Any],
    axes: Mapping[str, Mapping[int, str]],
    notes: Mapping[str, str],
    path: Path,
) -> None:
    """``inputs`` are an example, ``axes`` name the sizes that may vary, and ``notes`` go into the file."""
    with tempfile.TemporaryDirectory() as folder:
        whole, small = Path(folder, "whole.onnx"), Path(folder, "small.onnx")
        given, names = tuple(map(torch.from_numpy, inputs.values())), {"output_names": ["scores"], "dynamic_axes": axes}
        torch.onnx.export(network.eval(), given, whole, input_names=[*inputs], opset_version=17, dynamo=False, **names)
        # Seven bits of the eight, since processors without VNNI overflow on the full range.
        quantize_dynamic(whole, small, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True)
        model = onnx.load(small)
    onnx.helper.strip_doc_string(model)
    onnx.helper.set_model_props(model, {**notes, "pretrained": PRETRAINED})
    write_atomically(path, model.SerializeToString())
