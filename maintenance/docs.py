"""Brings the generated parts of ``docs/`` up to date: the API reference, the findings and the tables of scores."""

import json
import re
from pathlib import Path

from maintenance import reference
from maintenance.claims import tables
from turncoat.files import write_atomically
from turncoat.report.pages import VERDICTS

ROOT = Path(__file__).resolve().parents[1]
_GENERATED = re.compile(r"(<!-- written by scripts/docs: (.+?) -->\n).*?(?=<!-- end -->)", re.DOTALL)


def main_findings(folder: str) -> str:
    """The paper's first screen, with links into ``folder``."""
    entries = json.loads((ROOT / "figures" / "report.json").read_bytes())["entries"]
    return "".join(
        f"1. **[{entry['title']}]({folder}/{entry['name']}.png).** {headline['statement']} "
        f"*{VERDICTS[headline['verdict']]}.*\n"
        for entry in entries
        for headline in entry.get("headlines", ())
    )


def pages() -> dict[Path, str]:
    docs, scores = ROOT / "docs", ROOT / "data" / "scores"
    parts = {
        "findings": main_findings("../figures"),
        "findings for the README": main_findings("figures"),
        "sources of claims": tables.sources(scores),
        "claims in games set aside": tables.set_aside(scores),
        "tracing": tables.tracing(scores),
    }
    texts = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted(docs.glob("*.md")))}
    filled = {
        path: _GENERATED.sub(lambda marked: f"{marked[1]}\n{parts[marked[2]]}\n", text)
        for path, text in texts.items()
        if _GENERATED.search(text)
    }
    return filled | {docs / "api.md": reference.page()}


if __name__ == "__main__":
    for path, text in pages().items():
        write_atomically(path, text)
