"""The options of every command that asks a model."""

from typing import Annotated, Any

import typer


def _option(name: str, explanation: str) -> Any:
    return typer.Option(name, help=explanation, rich_help_panel="Model")


Model = Annotated[str | None, _option("--model", "The model's name at the endpoint.")]
Local = Annotated[
    str | None, _option("--local", "In place of an endpoint: an open model on the hub or in a folder, run here.")
]
BaseUrl = Annotated[str | None, _option("--base-url", "Such as http://localhost:8080/v1. By default OPENAI_BASE_URL.")]
KeyVariable = Annotated[str, _option("--key-variable", "The environment variable that holds the key.")]
Concurrency = Annotated[int, _option("--concurrency", "The most requests under way at once.")]
Temperature = Annotated[float, _option("--temperature", "The sampling temperature.")]
MaxTokens = Annotated[int, _option("--max-tokens", "The longest reply. A model that reasons first needs thousands.")]
Timeout = Annotated[float, _option("--timeout", "Seconds to wait for one reply.")]
Budget = Annotated[
    int | None, _option("--budget", "Send nothing if the prompts are estimated at more tokens. 0 only estimates.")
]
