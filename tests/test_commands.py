import json
import os
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from maintenance import docs
from playwright.sync_api import expect
from polars.testing import assert_frame_equal

import logs
from browsing import chromium
from helpers import turncoat
from turncoat.datasets.catalog import NAMES
from turncoat.errors import OfflineError
from turncoat.report import builds

ROOT = Path(__file__).parents[1]


def test_check_shows_what_was_read_skipped_and_applies(tmp_path):
    logs.flat(tmp_path)
    assert turncoat("check", tmp_path).returncode == 0
    logs.write(tmp_path / "cut.json", '{\n"users": {"1": ')
    result = turncoat("check", tmp_path)
    assert result.returncode == 1
    for words in ("2 games", "4 votes", "cut.json:2", "yes  alignment graphs", "no   votes in the order cast"):
        assert words in result.stdout


@pytest.mark.parametrize("arguments", [("check", "nowhere.csv"), ("report", "nowhere.csv"), ("paper", "clocktowr")])
def test_bad_input_is_one_clear_line(arguments, tmp_path):
    result = turncoat(*arguments, cwd=tmp_path)
    assert result.returncode == 1 and arguments[1] in result.stderr and result.stderr.count("\n") == 1
    assert not list(tmp_path.iterdir())


def code_in(page):
    """A column that the user must write stands in quotes."""
    words = re.sub(r"(?s)<style.*?</style>|<[^>]+>|“[^”]*”|--randomized \w+", " ", page)
    return re.findall(r"\w+_\w+|`|\w\(s\)|\b(?:tc|turncoat|corpus)\.\w+|\w=|:func:|clusters", words)


def test_a_report_says_why_a_figure_is_missing_and_keeps_markup_as_text(tmp_path):
    logs.write(tmp_path / "talk.csv", logs.FLAT.replace("g1", "<script>g1"))
    assert turncoat("report", "talk.csv", "--out", "out", cwd=tmp_path).returncode == 0
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert "no yes-or-no ballots" in page and "&lt;script&gt;g1" in page and "<script>" not in page
    assert (tmp_path / "out" / "alignment-rounds.pdf").read_bytes().startswith(b"%PDF")
    opening = ("What was read", "What was skipped", "Findings", "could not run, and why", "<figure")
    assert sorted(opening, key=page.index) == [*opening] and code_in(page) == []


def test_a_page_of_the_users_is_not_overwritten(tmp_path):
    logs.write(tmp_path / "index.html", "mine")
    assert "would be lost" in turncoat("report", logs.flat(tmp_path), "--out", tmp_path).stderr


@pytest.fixture
def offline(monkeypatch):
    def refuse(name, **_):
        raise OfflineError(f"Cannot fetch {name}: no network.")

    monkeypatch.setattr(builds, "public_corpus", refuse)
    monkeypatch.delenv("TURNCOAT_MIRROR", raising=False)


def test_without_a_network_the_paper_is_a_stamped_demo(offline, tmp_path):
    said = []
    out, entries = builds.build_paper([], tmp_path, require_data=False, say=said.append)
    assert "no network" in said[0] and "SIMULATED" in said[1]
    assert list(tmp_path.iterdir()) == [out] and (out / ".gitignore").read_bytes() == b"*\n"
    page = (out / "index.html").read_text(encoding="utf-8")
    assert "Simulated data" in page and code_in(page) == []
    assert any("files" in entry for entry in entries) and not any("failed" in entry for entry in entries)


def test_require_data_makes_that_an_error(offline, tmp_path):
    with pytest.raises(OfflineError):
        builds.build_paper([], tmp_path, require_data=True, say=print)


def test_a_missing_corpus_costs_only_its_own_figures(public, tmp_path):
    public("clocktower")
    result = turncoat(
        "paper",
        "clocktower",
        "revac",
        "--only",
        "06_turn_order",
        "--only",
        "votes-in-order",
        "--out",
        tmp_path,
        env=os.environ | {"TURNCOAT_MIRROR": str(tmp_path)},
    )
    assert result.returncode == 0
    assert "skipped  first-day-by-slot" in result.stdout and "made     votes-in-order" in result.stdout


def follow_each_finding_to_its_lines(paper):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto((paper / "index.html").as_uri())
        findings, box = page.locator(".findings li"), page.locator(".findings").bounding_box()
        assert findings.count() == 6 and box["y"] + box["height"] < 720
        for name in [link.get_attribute("href") for link in findings.locator("a").all()]:
            page.goto((paper / "index.html").as_uri())
            page.locator(f"{name} + figure").get_by_text("Read the lines").click()
            # A belief's ref opens the line that it follows.
            ref = (link := page.locator("td a").filter(has_not_text="probe").first).inner_text()
            link.click()
            expect(page.locator(".tc-left .tc-entry.tc-now")).to_have_attribute("data-ref", ref)
    assert (paper / "local" / ".gitignore").read_bytes() == b"*\n"


def test_the_committed_tables_are_what_the_code_makes(public, tmp_path):
    for name in NAMES:
        public(name)
    result = turncoat("paper", "--require-data", "--out", tmp_path)
    assert result.returncode == 0 and "skipped" not in result.stdout
    assert json.loads((tmp_path / "report.json").read_bytes())["probes"]
    committed = {path.name for path in (ROOT / "figures").glob("[!.]*.*")}
    assert {path.name for path in tmp_path.glob("[!.]*")} == committed | {"local"}
    assert (tmp_path / "findings.md").read_bytes() == (ROOT / "figures" / "findings.md").read_bytes()
    follow_each_finding_to_its_lines(tmp_path)
    for table in tmp_path.glob("*.csv"):
        made, kept = (pl.read_csv(path, infer_schema_length=None) for path in (table, ROOT / "figures" / table.name))
        assert_frame_equal(made, kept, check_exact=False)


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebooks_are_committed_without_outputs(path):
    assert not any(
        cell.get("outputs") or cell.get("execution_count") for cell in json.loads(path.read_bytes())["cells"]
    )


@pytest.mark.full
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_makes_figures_outside_the_checkout(route, public, tmp_path):
    public("clocktower")

    def uv(*arguments):
        subprocess.run([sys.executable, "-m", "uv", *map(str, arguments)], check=True, cwd=tmp_path)

    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    uv("venv", "--python", sys.executable, "env")
    if route == "wheel":
        uv("build", ROOT, "--out-dir", "dist")
    uv("pip", "install", "--python", python, next(tmp_path.glob("dist/*.whl"), f"git+{ROOT.as_uri()}"))
    result = turncoat("paper", "clocktower", python=python, cwd=tmp_path)
    assert result.returncode == 0 and (tmp_path / "figures" / "claim-trees.png").exists()


def test_the_generated_docs_are_current():
    for path, text in docs.pages().items():
        assert path.read_text(encoding="utf-8") == text, f"Run scripts/docs to bring {path.name} up to date."


def test_every_link_in_the_docs_leads_somewhere():
    for page in (
        ROOT / "README.md",
        *(page for folder in ("benchmarks", "data", "docs") for page in (ROOT / folder).glob("*.md")),
    ):
        for target in re.findall(r"(?<!\w)\[[^][]*\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_committed_figures_quote_no_corpus(public):
    def phrases(text):
        words = re.findall(r"[a-z']+", text.lower())
        return set(zip(*(words[step:] for step in range(9)), strict=False))

    files = [path for path in (ROOT / "figures").glob("*.*") if path.suffix not in (".png", ".pdf")]
    ours = set().union(*(phrases(path.read_text(encoding="utf-8")) for path in files))
    assert ours and not any(phrases(text) & ours for name in NAMES for text in public(name).utterances["text"])


def test_one_figure_is_rebuilt_and_the_others_stay_in_the_index(public, tmp_path):
    public("avalon-nlu")
    for name in ("corpora", "avalon-wins"):
        assert turncoat("paper", "avalon-nlu", "--only", name, "--out", tmp_path).stdout.count("made") == 1
    manifest = json.loads((tmp_path / "report.json").read_bytes())
    assert [entry["name"] for entry in manifest["entries"]] == ["corpora", "avalon-wins"]
    assert "avalon-wins.csv" in manifest["tables_sha256"] and manifest["corpora"]["avalon-nlu"]["commit"]
    assert r"\toprule" in (tmp_path / "avalon-wins.tex").read_text(encoding="utf-8")
    assert "Did you mean 'corpora'" in turncoat("paper", "--only", "corpra", "--out", tmp_path).stderr
