"""Corrections in real Chromium. The notebook's page talks to a real desk, with no JupyterLab between them."""

import json

import pytest
from playwright.sync_api import expect

import turncoat as tc
from browsing import CLAIM, chromium, offline_page, press, secretive_game, settled
from turncoat.explorer import assets
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.desk import Desk

MODEL = """
const listeners = [], state = { start: { game: "g", ref: "7", view: "all" } };
window.model = {
  get: (name) => state[name],
  set: (name, value) => (state[name] = value),
  save_changes() {},
  on: (name, listener) => listeners.push(listener),
  async send({ id, ask, given }) {
    const reply = await answer(ask, given);
    await window.delay;
    listeners[0]({ id, ...JSON.parse(reply) });
  },
};
render({ model, el: document.body });
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def corpus():
    game = secretive_game()
    other = tc.trace_claim(game, "g", "Cy can be trusted", "15")
    return game.with_claims(game.claims.vstack(game.with_claims(other).claims))


@pytest.fixture
def saved(tmp_path):
    return tmp_path / "corrections.json"


@pytest.fixture
def asked():
    return []


@pytest.fixture
def page(browser, corpus, saved, asked):
    desk = Desk(corpus, Corrections(saved))

    def answer(ask, given):
        asked.append(ask)
        return json.dumps({"answer": desk.answer(ask, given)})

    with offline_page(browser) as page:
        page.expose_function("answer", answer)
        page.add_style_tag(content=assets.style())
        page.add_script_tag(content=assets.script("notebook") + MODEL, type="module")
        settled(page).locator(".tc").focus()
        yield page


def claims(corpus, saved):
    return set(tc.false_claims(tc.with_corrections(corpus, saved))["claim"])


def test_one_gesture_saves_once_and_drops_nothing_typed(page, corpus, saved, asked):
    press(page, "c")
    page.get_by_label("What is claimed").fill("Bo is mafia")
    page.evaluate("void (window.delay = new Promise((resolve) => (window.reply = resolve)))")
    page.get_by_role("button", name="Mark and trace").dblclick()
    page.keyboard.press("Enter")
    page.evaluate("reply()")
    expect(page.locator(".tc-claim b")).to_have_text("Bo is mafia")
    assert asked.count("add_claim") == 1

    press(page, "c")
    page.get_by_label("Stance on Cy").select_option("defend")
    page.get_by_label("Why it is false").fill("Nobody said so")
    page.get_by_role("button", name="Save stances").click()
    page.locator(".tc-cover").click(position={"x": 2, "y": 2})
    assert "stances" not in asked
    page.get_by_label("What is claimed").fill("Ann knows it")
    page.get_by_role("button", name="Save stances").click()
    expect(page.locator(".tc-claim b")).to_have_text("Ann knows it")
    expect(page.locator(".tc-entry.tc-now")).to_contain_text("defends Cy")
    assert claims(corpus, saved) == {CLAIM, "Cy can be trusted", "Bo is mafia", "Ann knows it"}


def test_not_false_is_undone_by_itself(page, corpus, saved):
    press(page, "3")
    # The second half of a slow double click meets the next claim's button.
    page.get_by_role("button", name="Not false").click()
    expect(page.locator(".tc-undos")).to_contain_text(CLAIM)
    page.get_by_role("button", name="Not false").dispatch_event("click", {"detail": 2})
    settled(page)
    assert claims(corpus, saved) == {"Cy can be trusted"}
    page.get_by_role("button", name="Not false").click()
    expect(page.locator(".tc-undos button")).to_have_count(2)
    page.get_by_label(f"Undo: {CLAIM}").click()
    expect(page.locator(".tc-claim b")).to_have_text(CLAIM)
    assert claims(corpus, saved) == {CLAIM}
    page.get_by_label("Undo: Cy can be trusted").click()
    expect(page.locator(".tc-undos")).to_have_count(0)
    assert Corrections(saved).read()["claims"] == []


def test_a_notebook_keeps_its_view_offers_a_call_and_explains_a_lost_kernel(page):
    press(page, "v")
    press(page, "ArrowDown", "l")
    expect(page.get_by_role("textbox")).to_have_value('tc.explore(corpus, "g", ref="8", public=True)')
    assert page.evaluate("[model.get('start').view, location.hash]") == ["public", ""]
    page.evaluate("void (model.send = () => { throw new Error('Cannot send') })")
    press(page, "Escape", "v")
    expect(page.get_by_role("alert")).to_contain_text("Run this cell again")
