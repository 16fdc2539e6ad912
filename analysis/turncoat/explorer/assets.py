"""Joins the page's scripts and styles, which need no build and load nothing."""

from pathlib import Path

WEB = Path(__file__).with_name("web")
# They share one scope, since a page that is opened as a file cannot import its siblings.
_SCRIPTS = (
    *("dom", "moment", "places", "library", "transcript", "marks", "graph", "table", "chart", "cascades", "claims"),
    *("forks", "quests", "badges", "editor", "transport", "keys", "game", "app"),
)
_STYLES = ("base", "transcript", "panels")
_ENTRIES = {"notebook": ("notebook",), "file": ("held", "file")}


def script(entry: str) -> str:
    """``entry`` is ``notebook`` or ``file``: where the page gets its data."""
    return "\n".join((WEB / f"{name}.js").read_text(encoding="utf-8") for name in (*_SCRIPTS, *_ENTRIES[entry]))


def style() -> str:
    return "\n".join((WEB / f"{name}.css").read_text(encoding="utf-8") for name in _STYLES)
