"""The ``turncoat`` command. It imports no library until Ctrl-C is taken care of."""

import lazy_loader

from turncoat.interrupts import ending_promptly

__getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"commands": ["app"]})


def main() -> None:
    with ending_promptly():
        from turncoat.cli.commands import run

        run()
