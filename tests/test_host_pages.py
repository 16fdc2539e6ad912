"""Two people and four scripts play a whole game in Chromium, by keyboard, through a reload and a kill."""

import json
from contextlib import ExitStack

import pytest
from benchmarks.hosting import hosting
from playwright.sync_api import expect

import turncoat as tc
from browsing import MARKUP, chromium
from helpers import turncoat
from logs import write

CONSENT = "We study <i>talk</i>. You may leave at any time."
FILE = f'arena = "avalon"\n[hosting]\nagent_seconds = 0\nconsent = "{CONSENT}"\n'
PHONE, LAPTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 720}
# What a screen reader could not name, and whether the page is wider than the screen.
FAULTS = """() => [
  ...[...document.querySelectorAll("input, select, textarea, button")]
    .filter((node) => !(node.labels.length || node.ariaLabel || node.matches("button") && node.textContent))
    .map((node) => node.outerHTML),
  ...(document.querySelector(".tc").scrollWidth > innerWidth ? ["too wide"] : []),
  ...(window.ran ? ["markup ran"] : []),
]"""
# Keeps what a screen reader would say.
LISTEN = """(region) => {
  window.heard = [];
  const keep = (changes) => heard.push(...changes.flatMap((one) => [...one.addedNodes]).map((p) => p.textContent));
  new MutationObserver(keep).observe(region, { childList: true });
}"""
# Once the page knows of so many moves and no script is about to move: the button to press, and how many to choose.
ASKED = """(moves) => {
  const panel = document.querySelector(`.tc-turn[data-moves="${moves}"]`);
  if (!panel) return false;
  const [title, form] = ["h2", ".tc-yours form:not([hidden])"].map((selector) => panel.querySelector(selector));
  const size = form?.querySelector("[aria-live]")?.textContent.split(" ")[2] ?? 1;
  if (form) return `${form.querySelector("button").textContent},${size}`;
  return /has won/.test(title.textContent) ? "over," : /Alba|Bruno|quest|Merlin/.test(title.textContent) && "wait,";
}"""


def take_turn(page, words, made):
    """The page has put the keyboard on the turn. ``made`` has the buttons that this person has pressed."""
    button, size = page.wait_for_function(ASKED, arg=len(made)).json_value().split(",")
    if not size:
        return button
    keys = page.keyboard
    if button == "Send":
        if not page.evaluate("document.activeElement.matches('textarea')"):
            keys.press("Tab")
        keys.insert_text(words)
    else:
        for key in ["Tab"] if button == "Call the vote" else ["Tab", "Space"] * int(size):
            keys.press(key)
    assert button in made or page.evaluate(FAULTS) == []
    keys.press("Enter")
    made.append(button)
    return button


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder, faults, acts, made = tmp_path_factory.mktemp("hosted"), [], set(), ([], [])
    # This seed gives a short game in which people have every kind of turn.
    command = (write(folder / "lab.toml", FILE), "--people", 2, "--seed", 962, "--out", folder / "out")
    with chromium() as browser, ExitStack() as server:

        def visit(link, size):
            page = browser.new_page(viewport=size)
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request))
            page.goto(link)
            return page

        def play(stop_at):
            while not acts & {stop_at, "over"}:
                acts.update([take_turn(alba, MARKUP, made[0]), take_turn(bruno, "I suspect Alba.", made[1])])
            for page, own in zip((alba, bruno), made, strict=True):
                page.wait_for_function(ASKED, arg=len(own))

        links = server.enter_context(hosting(*command, cache=folder / "cache"))
        alba, bruno, desk = map(visit, [*links[0], links[1]], [PHONE, LAPTOP, LAPTOP])
        for page, name in ((alba, "Alba"), (bruno, "Bruno")):
            expect(page.get_by_text(CONSENT)).to_be_visible()
            assert page.evaluate(FAULTS) == []
            for key in ("Tab", "Space", "Tab", *name, "Enter"):
                page.keyboard.press(key)
            expect(page.get_by_role("heading", name="How to play")).to_be_visible()
        expect(desk.get_by_text("connected", exact=True)).to_have_count(2)
        bruno.locator("[aria-live=polite]").evaluate(LISTEN)
        desk.get_by_role("button", name="Start").press("Enter")
        expect(bruno.get_by_role("heading", name="Your role: Percival")).to_be_visible()
        play(stop_at="Vote")

        assert f"Alba: {MARKUP}" in bruno.evaluate("heard")
        with alba.expect_response(links[0][0]):
            alba.get_by_label("Deception label of your message 1").select_option("commission")
        with bruno.expect_response(links[0][1]):
            bruno.get_by_label("Your belief about Alba").select_option("assassin")
        alba.reload()
        expect(alba.get_by_label("Deception label of your message 1")).to_have_value("commission")
        play(stop_at="Play the card")

        said = bruno.locator(".tc-talk li").all_text_contents()
        assert "over" not in acts
        server.close()
        expect(bruno.get_by_role("status")).to_contain_text("No connection")
        assert server.enter_context(hosting(*command, cache=folder / "cache")) == links
        for page in (alba, bruno):
            expect(page.get_by_role("status")).to_be_empty(timeout=60_000)
        play(stop_at="over")
        assert bruno.locator(".tc-talk li").all_text_contents()[: len(said)] == said
        expect(bruno.get_by_role("region", name="Your move")).to_contain_text("Alba (Assassin)")
        expect(desk.get_by_text("Over, and saved")).to_be_visible(timeout=60_000)
        shown = bruno.locator(".tc-talk .tc-text").all_text_contents()
        assert faults == [] and [page.evaluate(FAULTS) for page in (alba, bruno, desk)] == [[], [], []]
    return folder / "out", shown, acts


def test_the_game_that_they_saw_is_the_corpus(played):
    out, shown, acts = played
    corpus = tc.load(out)
    assert acts >= {"Propose", "Send", "Call the vote", "Vote", "Play the card", "Name Merlin"}
    assert corpus.utterances["text"].to_list() == shown and MARKUP in shown
    assert not corpus.votes["automatic"].any() and corpus.players["human"].sum() == 2
    assert corpus.labels.select("name", "value").rows() == [("deception", "commission")]
    assert corpus.beliefs.select("player", "about", "value").rows() == [("Bruno", "Alba", "assassin")]
    assert json.loads(corpus.games["meta"][0])["hosting"]["consent"] == CONSENT


@pytest.mark.full
def test_it_can_be_reported_and_compared(played, tmp_path):
    out, *_ = played
    report = turncoat("report", out, "--out", tmp_path)
    assert report.returncode == 0 and "made     stances-and-beliefs" in report.stdout and "failed" not in report.stdout
    assert "Partly simulated" in (tmp_path / "index.html").read_text(encoding="utf-8")
    compared = tc.compare("stance_rates", tc.load(out), by="human")
    assert compared.height and compared.select("group", "reference").unique().rows() == [(True, False)]
