"""The pages that present a run: ``index.html`` and ``findings.md``."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from turncoat.report.runner import Outcome


def index_page(outcomes: Sequence[Outcome], **page: Any) -> str:
    template = Path(__file__).with_name("index.html.jinja").read_text(encoding="utf-8")
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return jinja.from_string(template).render(sections=_sections(outcomes), **page)


def findings_page(everything: Sequence[Outcome], simulated: bool) -> str:
    lines = ["**Simulated data.** None of this is about people or models.", ""] * simulated
    for question, outcomes in _sections(everything):
        found = [
            f"- {_as_text(finding)} ([{outcome['name']}]({_shown(outcome)}))"
            for outcome in outcomes
            for finding in outcome.get("findings", ())
        ]
        lines += [f"## {question}", "", *found, ""] * bool(found)
    return "\n".join(lines)


def _sections(outcomes: Sequence[Outcome]) -> list[tuple[str, list[Outcome]]]:
    return [(question, [*own]) for question, own in groupby(outcomes, lambda outcome: outcome["question"])]


def _shown(outcome: Outcome) -> str:
    return f"{outcome['name']}.{'csv' if 'rows' in outcome else 'png'}"


def _as_text(statement: str) -> str:
    return re.sub(r"[\\`*\[\]]|<(?=\S)", r"\\\g<0>", statement)
