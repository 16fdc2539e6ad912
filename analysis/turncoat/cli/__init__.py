"""The ``turncoat`` command. It imports no library until Ctrl-C is taken care of."""

from typing import Any

from turncoat.interrupts import ending_promptly
from turncoat.lazy import find


def main() -> None:
    with ending_promptly():
        from turncoat.cli.commands import run

        run()


def __getattr__(name: str) -> Any:
    return find(__name__, {"commands": ("app",)}, name)
