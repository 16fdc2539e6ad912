"""The explorer as a file, in real Chromium with no network."""

import itertools
import json

import polars as pl
import pytest
from playwright.sync_api import expect

import logs
import turncoat as tc
from browsing import CLAIM, MARKUP, THOUGHT, WHISPER, chromium, secretive_game
from helpers import talk
from turncoat import schema
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.sheet import sheet
from turncoat.explorer.viewpoint import Viewpoint

pytestmark = pytest.mark.filterwarnings("ignore:.*holds every secret")


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def secrets_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorer")
    return tc.explore(secretive_game(), ref=7, corrections=folder / "none.json").export(folder / "all.html")


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Opens a file, or exports an explorer first. No page may fail, run a log's script or ask for anything."""
    monkeypatch.chdir(tmp_path)
    context = browser.new_context(offline=True, viewport={"width": 1200, "height": 800})
    page, faults, numbers = context.new_page(), [], itertools.count()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(what, **options):
        path = what.export(tmp_path / f"{next(numbers)}.html", **options) if hasattr(what, "export") else what
        page.goto(path.as_uri())
        page.wait_for_selector(".tc[aria-busy=false]")
        return page

    yield open_page
    assert page.evaluate("window.ran") is None
    assert faults == []
    context.close()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.locator(".tc-left .tc-entry.tc-now").get_attribute("data-ref")


def ties(page):
    return sorted(page.eval_on_selector_all(".tc-tie", "ties => ties.map(tie => tie.getAttribute('aria-label'))"))


def seats(page):
    return page.eval_on_selector_all(".tc-node", "nodes => nodes.map(node => node.getAttribute('transform'))")


def test_all_parts_move_together(visit, secrets_file):
    page = visit(secrets_file)
    places, chances = seats(page), page.locator(".tc-chance .tc-number").all_inner_texts()
    assert ties(page) == ["Ann against Bo: accuse", "Bo against Ann: accuse"]
    assert press(page, "ArrowRight") == "8"
    assert "Cy against Bo: accuse" in ties(page)
    assert press(page, "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight") == "12"
    assert page.locator(".tc-vote").all_inner_texts() == ["Bo", "", "Bo", "", ""]
    press(page, "]")
    assert page.locator(".tc-node.tc-dead .tc-name").text_content() == "Bo†"
    assert page.locator(".tc-chance .tc-number").all_inner_texts() != chances
    press(page, "End")
    assert ties(page) == ["Ann for Cy: defend"]
    page.get_by_label("Rounds in the graph").select_option("game")
    assert "Ann against Bo: accuse, vote" in ties(page)
    assert seats(page) == places


def test_an_edge_shows_its_lines_by_mouse_and_by_keyboard(visit, secrets_file):
    page = visit(secrets_file)
    press(page, "]")
    middle = """curve => {
        const { x, y } = curve.getPointAtLength(curve.getTotalLength() / 2).matrixTransform(curve.getScreenCTM());
        return [x, y];
    }"""
    page.mouse.click(*page.locator(".tc-tie[aria-label^='Di against Bo'] .tc-curve").evaluate(middle))
    expect(page.locator(".tc-quote")).to_contain_text(["I don't trust Bo.", "votes against Bo"])
    page.locator(".tc-quote").first.click()
    assert press(page, "Escape") == "9"
    expect(page.locator(".tc-evidence")).to_have_count(0)
    press(page, "e")
    expect(page.locator(".tc-quote")).to_contain_text([WHISPER])


def test_cascades_and_claims_are_charted(visit, secrets_file):
    page = visit(secrets_file)
    press(page, "2")
    expect(page.get_by_label("Cascade", exact=True)).to_contain_text("3 of 4 accuse Bo")
    page.get_by_label("Di joined, at 9").click()
    assert press(page) == "9"
    page.locator(".tc-false").first.click()
    expect(page.locator(".tc-claim b")).to_have_text(CLAIM)
    expect(page.get_by_label("Di repeats it; could have heard Cy, at 9")).to_be_visible()
    assert page.locator(".tc-link-line").count() == 1
    expect(page.locator(".tc-claim")).to_contain_text("repeated by 1 other, no challenge found")
    expect(page.locator(".tc-under")).to_contain_text("Source: the tracer.")


def test_a_view_shows_nothing_unknown_or_still_to_come(visit, secrets_file):
    page = visit(secrets_file)
    root = page.locator(".tc")
    assert all(secret in root.inner_html() for secret in (WHISPER, THOUGHT, "godfather", "good won"))
    for view, known in (("public", []), ("player:Eve", [WHISPER]), ("player:Bo", [WHISPER, THOUGHT, "godfather"])):
        page.get_by_label("View", exact=True).select_option(view)
        for panel in "4321":
            assert press(page, panel) == "7"
            html = root.inner_html()
            assert [secret for secret in (WHISPER, THOUGHT, "godfather") if secret in html] == known
            assert not any(later in html for later in (CLAIM, "good won", "doctor", "3 of 4"))
    page.get_by_label("View", exact=True).select_option("public")
    assert ties(page) == ["Ann against Bo: accuse"]
    root.focus()
    press(page, "End", "2")
    expect(page.get_by_label("Cascade", exact=True)).to_contain_text("3 of 4 accuse Bo")
    expect(root).not_to_contain_text("they were right")
    page.keyboard.press("g")
    expect(page.locator(".tc-list")).not_to_contain_text("good")


def test_markup_stays_text_wherever_it_is(visit, secrets_file):
    expect(visit(secrets_file).locator("[data-ref='10'] .tc-text")).to_have_text(MARKUP)
    names = [MARKUP, "__proto__", "all", "$"]
    votes = [{"speaker": name, "kind": "vote", "target": MARKUP, "visible": True} for name in names]
    page = visit(tc.explore(talk(*votes, players=names, game=MARKUP, role=MARKUP)))
    press(page, "End", "e", "2", "3", "4", "1", "v", "v", "v")
    expect(page.locator(".tc-title")).to_have_text(MARKUP)
    assert page.locator(".tc-node").count() == 4
    assert page.locator("img").count() == 0


def test_games_are_searched_and_a_fork_stands_beside_its_parent(visit, tmp_path):
    logs.mafiascope(tmp_path / "logs")
    page = visit(tc.explore(tc.load(tmp_path / "logs").join(tc.simulate_debates(1))))
    expect(page.locator(".tc-open")).to_have_count(3)
    page.get_by_label("Search games").fill("a SHAME")
    expect(page.locator(".tc-open")).to_have_text(["root"])
    page.get_by_label("Search games").fill("")
    page.get_by_label("Originals and forks").select_option("fork")
    expect(page.locator(".tc-open")).to_have_text(["branch"])
    page.get_by_label("Search games").press("ArrowDown")
    press(page, "Enter", "4")
    page.get_by_role("button", name="Go to the split").click()
    expect(page.locator(".tc-entry.tc-now")).to_contain_text(["votes against Kit", "could not be read"])
    press(page, "ArrowRight")
    expect(page.locator(".tc-entry.tc-now")).to_contain_text(["votes against Kit", "votes against Nat"])
    expect(page.locator(".tc-changes")).to_contain_text("Its parent: Nat is voted out; evil wins")


def test_parts_that_cannot_be_answered_say_why(visit):
    page = visit(tc.explore(tc.simulate_debates(1)))
    for words in ("simulated", "right answer", "no game of hidden roles"):
        expect(page.locator(".tc")).to_contain_text(words)
    page = visit(tc.explore(talk("Ann: Hello")))
    for key, words in zip("1234c", ("no votes", "No cascade", "No false claim", "no fork", "Jupyter"), strict=True):
        press(page, key)
        expect(page.locator(".tc")).to_contain_text(words)
    page = visit(tc.explore(talk("Ann: Hello", {"speaker": "Bo", "text": "Hi"}, audience="Bo")), public=True)
    for key in ("End", "]", "2", "e", "v"):
        page.keyboard.press(key)
    assert page.get_by_label("View", exact=True).locator("option").all_inner_texts() == ["Public view"]


def test_a_long_game_keeps_the_page_small(visit):
    page = visit(tc.explore(talk(*(f"{'AB'[n % 2]}l: line {n + 1}" for n in range(1500)))), public=True)
    assert press(page, "End") == "1500"
    assert page.locator(".tc-entry").count() <= 600
    page.keyboard.press("/")
    page.keyboard.type("line 77")
    assert press(page, "Enter", "Enter", "Escape", "ArrowLeft") == "769"
    expect(page.locator(".tc-entry.tc-now")).to_be_in_viewport()


def test_it_follows_the_theme(visit, secrets_file):
    page = visit(secrets_file)
    expect(page.locator(".tc")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".tc")).to_have_css("background-color", "rgb(22, 24, 28)")
    page.get_by_label("Light or dark").click()
    expect(page.locator(".tc")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_labels_are_text_and_show_only_with_their_message(visit):
    marks = {"game_id": "g", "ref": ["6", "7", "7", "8"], "label": ["scheming", "hedging", MARKUP, "hedging"]}
    corpus = secretive_game().with_labels(pl.DataFrame(marks).with_columns(unread=pl.col("ref") == "8"))
    logged = corpus.labels.filter(ref="8").with_columns(
        name=pl.lit("deception"), value=pl.lit("lie"), unread=None, source=None
    )
    tables = {name: getattr(corpus, name) for name in schema.OWN_TABLES}
    corpus = tc.Corpus(tables | {"labels": pl.concat([corpus.labels, logged])})
    public = [MARKUP, "hedging", "not judged: hedging"]
    for options, shown in (
        ({}, ["scheming", *public, "deception: lie"]),
        ({"viewer": "Eve"}, ["scheming", *public]),
        ({"viewer": "Ann"}, public),
        ({"public": True}, public),
    ):
        page = visit(tc.explore(corpus, ref=9), **options)
        expect(page.locator(".tc-left .tc-label")).to_have_text(shown)
        sent = sheet(corpus, "g", Viewpoint(**options), Corrections("none.json"))
        assert ("scheming" in json.dumps(sent)) == ("scheming" in shown)
