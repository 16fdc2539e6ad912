"""How a result names the model that gave it."""

from typing import Any

from turncoat.llm.client import ChatModel
from turncoat.llm.local.model import LocalModel


def identity(model: ChatModel) -> dict[str, Any]:
    """All that decides a model's replies. It holds no key."""
    return model._options | {"endpoint": model._endpoint.name}


def settings_of(model: ChatModel, seed: int, judge: ChatModel | None = None) -> str:
    """The options that a run was made with. Those that were dropped are known only once it is over."""
    given = {"temperature": f"{model._options['temperature']:g}", "max_tokens": model._max_tokens, "seed": seed}
    given |= {"revision": model.revision} if isinstance(model, LocalModel) else {}
    sent = ", ".join(f"{name} {value}" for name, value in given.items() if name not in model.dropped_options)
    dropped = [*model.dropped_options, *(f"the judge's {name}" for name in (judge.dropped_options if judge else ()))]
    return f"{sent}; dropped as unsupported: {', '.join(dropped)}" if dropped else sent


def as_source(model: ChatModel) -> str:
    """The ``source`` of the stances or claims that it has read."""
    return f"llm:{model.model}" + "".join(f", without {option}" for option in model.dropped_options)
