"""The pages that present a run: the paper with its supplement, a report, and ``findings.md``."""

import re
from collections.abc import Sequence
from itertools import count, groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from turncoat.datasets.catalog import TITLES
from turncoat.inference.results import ASSOCIATION, EFFECT, FEWEST_CASES, NO_EVIDENCE, NOT_IDENTIFIED
from turncoat.report.runner import Outcome

INDEX, SUPPLEMENT, FINDINGS, LINES = "index.html", "supplement.html", "findings.md", "local"
VERDICTS = {
    EFFECT: "A cause",
    ASSOCIATION: "A pattern, cause unknown",
    NO_EVIDENCE: "Could be chance",
    NOT_IDENTIFIED: "Cause cannot be told",
    None: "A description",
}
_TITLE = "How suspicion, votes and false claims spread among people and language models"
_KINDS = {"pdf": "PDF", "png": "PNG", "tex": "LaTeX", "csv": "Numbers", "evidence.csv": "The cases behind them"}
_MIXED = "Some players are people and some are scripts, which count as models here. Most figures mix the two."
_MOST_HEADLINES = 6


def rendered(template: str, **values: Any) -> str:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    jinja = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    jinja.globals |= {"verdicts": VERDICTS, "kinds": _KINDS}
    return jinja.get_template(f"{template}.html.jinja").render(values)


def paper_pages(outcomes: Sequence[Outcome], summary: str, gaps: Sequence[str]) -> dict[str, str]:
    """``gaps`` say what this run lacks."""
    main = [outcome for outcome in outcomes if outcome.get("main")]
    shared = {"sections": _sections([outcome for outcome in outcomes if not outcome.get("main")]), "lines": LINES}
    tables = count(1)
    numbers = {
        outcome["name"]: f"Figure {found[1]}"
        if (found := re.match(r"figure-(\d+)", outcome["name"]))
        else f"Table {next(tables)}"
        for outcome in main
    }
    opening = {"main": main, "numbers": numbers, "summary": summary, "gaps": gaps, "supplement": SUPPLEMENT}
    return {
        INDEX: rendered("paper", title=_TITLE, **opening, **shared),
        SUPPLEMENT: rendered("supplement", title="Supplement", corpora=TITLES, fewest=FEWEST_CASES, **shared),
        FINDINGS: findings_page(outcomes, simulated=False),
    }


def report_pages(outcomes: Sequence[Outcome], *, simulated: bool, people: bool, **opening: Any) -> dict[str, str]:
    made, unmade = [outcome for outcome in outcomes if "files" in outcome], dict[str, list[Outcome]]()
    for outcome in (outcome for outcome in outcomes if "files" not in outcome):
        unmade.setdefault(outcome.get("skipped") or f"Failed. {outcome['failed']}", []).append(outcome)
    headlines = [(outcome, headline) for outcome in made for headline in outcome.get("headlines", ())]
    order = [EFFECT, ASSOCIATION, None, NOT_IDENTIFIED, NO_EVIDENCE]
    headlines.sort(key=lambda pair: (not pair[1]["test"], order.index(pair[1]["verdict"])))
    body = {"sections": _sections(made), "unmade": [*unmade.items()], "headlines": headlines[:_MOST_HEADLINES]}
    return {
        INDEX: rendered("report", simulated=simulated, people=people, mixed=_MIXED, **body, **opening),
        FINDINGS: findings_page(outcomes, simulated, people=people),
    }


def findings_page(everything: Sequence[Outcome], simulated: bool, *, people: bool = False) -> str:
    notice = (
        f"**Partly simulated data.** {_MIXED}"
        if people
        else "**Simulated data.** None of this is about people or models."
    )
    lines = [notice, ""] * simulated
    for question, outcomes in _sections(everything):
        found = [
            f"- {_as_text(finding)} ([{outcome['name']}]({_shown(outcome)}))"
            for outcome in outcomes
            for finding in (*(one["statement"] for one in outcome.get("headlines", ())), *outcome.get("findings", ()))
        ]
        lines += [f"## {question}", "", *found, ""] * bool(found)
    return "\n".join(lines)


def _sections(outcomes: Sequence[Outcome]) -> list[tuple[str, list[Outcome]]]:
    return [(question, [*own]) for question, own in groupby(outcomes, lambda outcome: outcome["question"])]


def _shown(outcome: Outcome) -> str:
    return f"{outcome['name']}.{'csv' if 'rows' in outcome else 'png'}"


def _as_text(statement: str) -> str:
    return re.sub(r"[\\`*\[\]]|<(?=\S)", r"\\\g<0>", statement)
