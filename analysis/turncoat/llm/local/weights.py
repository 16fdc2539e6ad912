"""Finds a model's files, on the hub or in a folder, and loads them."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from turncoat.errors import InputError
from turncoat.files import sha256
from turncoat.ownership import checksum

#: The record that `turncoat tune` leaves beside a model.
TUNING, TUNING_VERSION = "tuning.json", 1
_EXAMPLE = "HuggingFaceTB/SmolLM2-135M-Instruct"
_FILES = ("*.safetensors", "config.json", "generation_config.json", "tokenizer*", "*.jinja")


class Weights(NamedTuple):
    """``revision`` is a commit on the hub, or else a checksum of the ``folder``."""

    name: str
    revision: str
    folder: Path | None

    @property
    def tuned_on(self) -> list[str]:
        """The games that ``turncoat tune`` has shown it."""
        if not self.folder or not (path := self.folder / TUNING).exists():
            return []
        with suppress(ValueError, LookupError, TypeError):
            if (record := json.loads(path.read_bytes()))["version"] == TUNING_VERSION:
                return [*map(str, record["games"])]
        raise InputError(f"{path} is damaged, or from a newer turncoat. Tune the model again, or upgrade.")

    def tokenizer(self) -> Any:
        from transformers import AutoTokenizer

        tokenizer = self._load(AutoTokenizer)
        if not tokenizer.chat_template:
            raise InputError(f"{self.name} has no chat template. Choose a model tuned to chat, such as {_EXAMPLE}.")
        with _explaining(self.name):
            tokenizer.apply_chat_template([{"role": "user", "content": "Hello"}], tokenize=False)
        return tokenizer

    def network(self) -> Any:
        """On a processor it has 32 bits, so that probabilities agree between computers."""
        import torch
        from transformers import AutoModelForCausalLM

        device = torch.accelerator.current_accelerator(check_available=True)
        how = {"dtype": "auto" if device else torch.float32, "use_safetensors": True, "output_loading_info": True}
        network, loading = self._load(AutoModelForCausalLM, **how)
        if missing := sorted(loading["missing_keys"]):
            raise InputError(f"{self.name} lacks weights, such as {missing[0]}. Fetch or save the whole model again.")
        return network.to(device or "cpu")

    def _load(self, kind: Any, **options: Any) -> Any:
        from transformers.utils import logging

        # The hub's own bar shows a download. This one would draw over ours.
        usual = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))
        place = {} if self.folder else {"revision": self.revision}
        try:
            with _explaining(self.name):
                return kind.from_pretrained(self.folder or self.name, trust_remote_code=False, **place, **options)
        finally:
            logging.set_tqdm_hook(usual)


def find_weights(name: str, revision: str | None = None) -> Weights:
    """Of a model on the hub, only the configuration is fetched yet."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise InputError("A local model needs PyTorch and transformers. In a clone of turncoat: pip install '.[local]'")
    folder = Path(os.path.expanduser(name))  # noqa: PTH111  (Path.expanduser raises on an unknown ~name)
    if name and os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
        if revision:
            raise InputError(f"{name} is a folder, which has no revisions. Leave out the revision.")
        if not ((folder / "config.json").is_file() and any(folder.glob("*.safetensors"))):
            raise InputError(f"{name} holds no model. Give a folder with config.json and weights as safetensors.")
        files = sorted(path for pattern in _FILES for path in folder.glob(pattern) if path.is_file())
        return Weights(folder.resolve().name, sha256("".join(map(checksum, files)).encode())[:40], folder)
    if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name) or os.path.lexists(folder):
        raise InputError(f"{name}: no such folder. Give a model's folder, or its name on the hub, such as {_EXAMPLE}.")
    from huggingface_hub import hf_hub_download

    with _explaining(name):
        return Weights(name, Path(hf_hub_download(name, "config.json", revision=revision)).parent.name, None)


@contextmanager
def _explaining(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub, transformers and safetensors share no narrower class.
        said = " ".join(str(error).split())[:300]
        raise InputError(
            f"{name} cannot be loaded ({said}). If it is a folder, check its path, and if a name, that "
            "huggingface.co has it and can be reached. It must be a model for transformers, with weights as "
            f"safetensors, such as {_EXAMPLE}."
        ) from error
