"""Writes ``docs/api.md`` from the docstrings of the public names."""

import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from turncoat.catalogue import TOPICS

# The top level's names, by the package that defines them.
_GENERAL = {
    "Games and tables": ("loading", "corpus", "describe", "export", "simulate", "explorer", "games"),
    "Every study": ("catalogue", "features", "inference"),
    "Reading talk, and labels": ("annotate", "datasets"),
    "Models, benchmarks and experiments": ("llm", "agents", "play", "groupthink", "replications"),
    "Errors": ("errors",),
}
_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)


def page() -> str:
    sections = _sections()
    lines = ["# API reference", "", "Made from the docstrings by `scripts/docs`. `tc` is `import turncoat as tc`.", ""]
    for title, own in sections.items():
        links = ", ".join(f"[`{name.rpartition('.')[2]}`](#{name.replace('.', '').lower()})" for name in own)
        lines.append(f"- **{title}:** {links}")
    for title, own in sections.items():
        lines += ["", f"## {title}", *(line for name, thing in own.items() for line in _entry(name, thing, "###"))]
    return "\n".join([*lines, "", *_earlier_names(sections)]) + "\n"


def _sections() -> dict[str, dict[str, Any]]:
    topics = {topic.replace("_", " ").capitalize(): _shown(f"turncoat.{topic}", f"tc.{topic}.") for topic in TOPICS}
    in_topics = {thing for own in topics.values() for thing in own.values()}
    general, top = {}, {name: thing for name, thing in _shown("turncoat", "tc.").items() if thing not in in_topics}
    for title, packages in _GENERAL.items():
        general[title] = {name: top.pop(name) for name in [*top] if top[name].__module__.split(".")[1] in packages}
    if top:
        raise LookupError(f"No section of the reference takes {', '.join(top)}.")
    rest = {"Plots": _shown("turncoat.plot", "tc.plot."), "Notebooks": _shown("turncoat.report", "turncoat.report.")}
    return dict([*general.items()][:2]) | topics | general | rest


def _shown(package: str, prefix: str) -> dict[str, Any]:
    module = import_module(package)
    names = dir(module) if "__dir__" in vars(module) else module.__all__
    return {prefix + name: thing for name in names if not inspect.ismodule(thing := getattr(module, name))}


def _earlier_names(sections: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Those that are not just the same name in a namespace."""
    top = import_module("turncoat")
    today = {thing: name for own in sections.values() for name, thing in own.items()}
    earlier = {name: getattr(top, name) for name in top.__all__ if name not in dir(top)}
    yield from ("## Earlier names", "", "These keep working, as does `tc.NAME` for each study that is not renamed.", "")
    yield from ("| Earlier | Today |", "|---|---|")
    for name, thing in earlier.items():
        if not (new := today.get(thing, "")).endswith(f".{name}"):
            yield f"| `tc.{name}` | `{new}` |" if new else f"| `tc.{name}` | `tc.cases` of its study |"


def _entry(name: str, thing: Any, level: str) -> Iterator[str]:
    yield from ("", f"{level} {name}", "")
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    if callable(thing) and not is_error:
        yield from ("```python", _signature(name.rpartition(".")[2], thing), "```", "")
    if declared := getattr(thing, "study", None):
        drawn = f" Drawn by `tc.plot.{declared.plot}`." if declared.plot else ""
        yield from (f"*{declared.question}*{drawn}", "")
    yield _markdown(inspect.getdoc(thing) or "")
    for member, value in vars(thing).items() if inspect.isclass(thing) else ():
        is_member = inspect.isfunction(value) or isinstance(value, property | classmethod | staticmethod)
        if is_member and not member.startswith("_") and inspect.getdoc(getattr(thing, member)):
            yield from _entry(f"{thing.__name__}.{member}", getattr(thing, member), "####")


def _signature(name: str, function: Any) -> str:
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    plain = inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters])
    return textwrap.fill(
        f"{name}{plain}", 110, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def _markdown(docstring: str) -> str:
    summary, *sections = _SECTION.split(docstring)
    blocks = [_prose(summary)]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            blocks.append(f"```pycon\n{body.strip()}\n```")
        elif title in ("Parameters", "Attributes", "Returns", "Raises", "Yields"):
            items = (item.partition("\n") for item in re.split(r"\n(?=\S)", body.strip()))
            listed = (f"- `{head}`" + f": {_inline(' '.join(text.split()))}" * bool(text) for head, _, text in items)
            blocks += [f"**{title}**", "\n".join(listed)]
        elif title in ("See Also", "References"):
            entries = (re.sub(r"^\.\. \[\w+\] ", "", item) for item in re.split(r"\n(?=\S)", body.strip()))
            blocks += [f"**{title}**", "\n".join(f"- {_inline(' '.join(entry.split()))}" for entry in entries)]
        else:
            blocks += [f"**{title}**", _prose(body)]
    return "\n\n".join(blocks)


def _prose(text: str) -> str:
    """Tables and examples keep their layout."""
    text = re.sub(r"\.\. math::\s*(.*?)(?=\n\n|\Z)", lambda m: f"$${' '.join(m[1].split())}$$", text, flags=re.DOTALL)
    paragraphs = text.strip().split("\n\n")
    return "\n\n".join(f"```\n{p}\n```" if p.startswith(("===", ">>>")) else _inline(p) for p in paragraphs)


def _inline(text: str) -> str:
    text = re.sub(r":math:`(.*?)`", r"$\1$", text, flags=re.DOTALL)
    text = re.sub(r"\s*\[\d+\]_", "", text)
    return re.sub(r":\w+:`~?(?:turncoat\.)?", "`", text).replace("``", "`")
