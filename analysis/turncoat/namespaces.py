"""Public names load on first use, so that ``import turncoat`` and ``turncoat --help`` wait for no library.

A package's ``__init__.pyi`` lists its names. A study that is declared in a topic's package needs no line there.
"""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import isfunction
from pkgutil import walk_packages
from typing import Any

import lazy_loader

Namespace = tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]


def namespace(package: str, file: str, contents: Sequence[str] | None = None, *, topic: bool = False) -> Namespace:
    """A package's ``__getattr__``, ``__dir__`` and ``__all__``.

    Tab completion and the docs show only its ``contents``. Its other names are those of earlier releases.
    """
    load, _, names = lazy_loader.attach_stub(package, file)

    def unlisted() -> dict[str, Any]:
        return {name: own for name, own in studies_in(package).items() if name not in names} if topic else {}

    def shown() -> list[str]:
        return [*(contents or names), *unlisted()]

    def find(name: str) -> Any:
        if name in names:
            return load(name)
        if name == "__version__":
            return import_module("importlib.metadata").version("turncoat")
        # Python asks for a module here before it imports it.
        if not name.startswith("_") and not find_spec(f"{package}.{name}") and name in unlisted():
            return unlisted()[name]
        near = "".join(f" Did you mean {n!r}?" for n in get_close_matches(name, names, n=1))
        raise AttributeError(f"module {package!r} has no attribute {name!r}.{near}")

    return find, shown, names


@cache
def studies_in(package: str) -> dict[str, Any]:
    """The studies that are declared anywhere in a package, by name."""
    home = import_module(package)
    found: dict[str, Any] = {}
    for module in walk_packages(home.__path__, f"{package}."):
        declared = (value for value in vars(import_module(module.name)).values() if isfunction(value))
        found |= {own.__name__: own for own in declared if hasattr(own, "study") and own.__module__ == module.name}
    # A study outranks a file of the same name.
    vars(home).update(found)
    return found
