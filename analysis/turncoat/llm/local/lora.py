"""Fine-tunes a local model on chats with LoRA, through peft. A stopped run goes on from its last checkpoint."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from turncoat.cache import cache_folder
from turncoat.errors import InputError
from turncoat.files import sha256, write_atomically
from turncoat.llm.local.chat import Chat, Messages
from turncoat.llm.local.weights import Weights
from turncoat.terminal import progress_bar

#: Usual values, set before any score was seen. A step takes one example.
SETTINGS: dict[str, Any] = {"rank": 16, "alpha": 32, "learning_rate": 3e-4, "warm_up": 0.1}
_STEPS_TO_A_CHECKPOINT = 10


def fine_tune(weights: Weights, chats: Sequence[Messages], epochs: int, seed: int, folder: Path) -> list[float]:
    """Write the merged model to ``folder``, and give the mean loss of each epoch. Only the last message is learned."""
    chat, base = Chat(weights.tokenizer()), weights.network()
    examples = [(len(chat.tokens(messages[:-1])), chat.tokens(messages)) for messages in chats]
    context = getattr(base.config.get_text_config(), "max_position_embeddings", None)
    if context and (longest := max(len(tokens) for _, tokens in examples)) > context:
        raise InputError(
            f"An example has {longest:,} tokens, and {weights.name} reads {context:,}. "
            "Use --context rounds or --evidence state, or another model."
        )
    torch.manual_seed(seed)
    adapter = LoraConfig(r=SETTINGS["rank"], lora_alpha=SETTINGS["alpha"], target_modules="all-linear")
    network, rng = get_peft_model(base, adapter).train(), Random(seed)
    order = [example for _ in range(epochs) for example in rng.sample(examples, len(examples))]
    key = sha256(json.dumps([weights.revision, SETTINGS, seed, order]).encode())
    checkpoint = cache_folder() / "tuning" / f"{key[:32]}.safetensors"
    losses = _train(network, order, checkpoint)
    network.merge_and_unload().save_pretrained(folder)
    chat.tokenizer.save_pretrained(folder)
    return [round(float(own.mean()), 4) for own in torch.tensor(losses).reshape(epochs, -1)]


def _train(network: Any, order: Sequence[tuple[int, list[int]]], checkpoint: Path) -> list[float]:
    values = [value for value in network.parameters() if value.requires_grad]
    optimiser = torch.optim.AdamW(values, weight_decay=0.0)
    losses, steps = _restore(optimiser, values, checkpoint), len(order)
    with progress_bar() as bar:
        task = bar.add_task("Fine-tuning", total=steps, completed=len(losses))
        for step in range(len(losses), steps):
            share = min((step + 1) / (SETTINGS["warm_up"] * steps), 1 - step / steps)
            optimiser.param_groups[0]["lr"] = SETTINGS["learning_rate"] * share
            (loss := _loss(network, *order[step])).backward()
            torch.nn.utils.clip_grad_norm_(values, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
            bar.advance(task)
            if len(losses) % _STEPS_TO_A_CHECKPOINT == 0 or len(losses) == steps:
                _keep(optimiser, values, losses, checkpoint)
                if bar.disable:
                    print(f"{len(losses):,} of {steps:,} steps, loss {losses[-1]:.3f}", file=sys.stderr, flush=True)
    return losses


def _loss(network: Any, start: int, tokens: list[int]) -> Any:
    given, device = torch.tensor([tokens], device=network.device), network.device.type
    with torch.autocast(device, enabled=device == "cpu" and torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        logits = network(input_ids=given[:, :-1], logits_to_keep=len(tokens) - start, use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits[0].float(), given[0, start:])


def _keep(optimiser: Any, values: Sequence[Any], losses: list[float], checkpoint: Path) -> None:
    tensors = {"losses": torch.tensor(losses)}
    for at, value in enumerate(values):
        tensors |= {f"{at}.{name}": own for name, own in {"value": value.data, **optimiser.state[value]}.items()}
    write_atomically(checkpoint, save(tensors))


def _restore(optimiser: Any, values: Sequence[Any], checkpoint: Path) -> list[float]:
    try:
        tensors = load_file(checkpoint)
    except (OSError, SafetensorError):
        return []
    state = {at: {n: tensors[f"{at}.{n}"] for n in ("step", "exp_avg", "exp_avg_sq")} for at in range(len(values))}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    for at, value in enumerate(values):
        value.data.copy_(tensors[f"{at}.value"])
    return [*tensors["losses"].tolist()]
