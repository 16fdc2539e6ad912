"""The explorer in a real JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

import turncoat as tc
from browsing import MARKUP, THOUGHT, WHISPER, chromium, jupyter_lab, secretive_game

pytestmark = pytest.mark.full
CELLS = (
    'import turncoat as tc\nexplorer = tc.explore(tc.load("games"), "g", ref=7)\nexplorer',
    'print("corrected:", tc.stances(explorer.corpus).filter(source="correction").select("relation", "target").rows())',
)


def command(page, name, **arguments):
    page.evaluate("([name, given]) => void window.jupyterapp.commands.execute(name, given)", [name, arguments])


def opened(browser, address):
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    page.set_default_timeout(120_000)
    page.goto(address)
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'")
    return page


def test_a_session_from_opening_to_reopening(tmp_path):
    secretive_game().join(tc.simulate_games(60)).save(tmp_path / "games")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, CELLS)], metadata=kernel)
    nbformat.write(notebook, tmp_path / "look.ipynb")
    expect.set_options(timeout=120_000)
    with jupyter_lab(tmp_path) as address, chromium() as browser:
        page = opened(browser, address("look.ipynb"))
        errors, hosts = [], set()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(request.url.removeprefix("blob:").split("/")[2]))
        command(page, "notebook:run-cell")
        now = page.locator(".tc-entry.tc-now")
        expect(now).to_have_attribute("data-ref", "7")
        expect(page.locator(".tc-still")).to_be_hidden()
        expect(page.locator(".tc [data-ref='10'] .tc-text")).to_have_text(MARKUP)

        # JupyterLab has uses of its own for all these keys.
        now.locator(".tc-text").click()
        for key in ("ArrowDown", "ArrowDown", "ArrowUp", "ArrowLeft", "2", "1", "r", "r", "c"):
            page.keyboard.press(key)
        assert page.locator(".jp-CodeCell").count() == 2
        page.get_by_label("Stance on Bo").select_option("")
        page.get_by_label("Stance on Cy").select_option("defend")
        page.get_by_role("button", name="Save stances").click()
        expect(now).to_contain_text("defends Cy")
        expect(page.locator(".tc-tie[aria-label^='Ann for Cy']")).to_have_count(1)
        expect(page.locator(".tc-tie[aria-label^='Ann against Bo']")).to_have_count(0)

        page.keyboard.press("c")
        page.get_by_label("What is claimed").fill("Bo is mafia")
        page.keyboard.press("Enter")
        expect(page.locator(".tc-claim b")).to_have_text("Bo is mafia")
        page.get_by_label("False claim", exact=True).select_option(index=1)
        page.get_by_role("button", name="Not false").click()
        expect(page.get_by_label("False claim", exact=True).locator("option")).to_have_count(1)
        corrected = tc.with_corrections(tc.load(tmp_path / "games"), tmp_path / "turncoat-corrections.json")
        assert set(tc.false_claims(corrected.select("g"))["claim"]) == {"Bo is mafia"}

        page.get_by_role("button", name="Export").click()
        with page.expect_download() as download:
            page.get_by_role("dialog").get_by_role("button", name="Public view").click()
        sent = download.value.path().read_text(encoding="utf-8")
        assert "I think Bo is mafia." in sent
        assert WHISPER not in sent and THOUGHT not in sent

        page.keyboard.press("g")
        expect(page.locator(".tc-foot")).to_contain_text("1 to 50 of 61 games")
        page.get_by_label("Search games").fill("GANG UP")
        expect(page.locator(".tc-open")).to_have_text(["g"])
        page.locator(".tc-open").click()
        expect(now).to_have_attribute("data-ref", "6")

        command(page, "apputils:change-theme", theme="JupyterLab Dark")
        expect(page.locator(".tc")).to_have_css("color-scheme", "dark")
        command(page, "notebook:move-cursor-down")
        command(page, "notebook:run-cell")
        expect(page.locator(".jp-OutputArea").last).to_contain_text("corrected: [('defend', 'Cy')]")
        assert page.evaluate("window.ran") is None
        assert errors == []
        assert hosts <= {address("").split("/")[2]}

        address_before = page.url
        page.get_by_label("View", exact=True).select_option("public")
        expect(page.locator(".tc")).not_to_contain_text(WHISPER)
        page.locator(".tc").focus()
        with page.expect_response(lambda response: response.request.method == "PUT" and "look.ipynb" in response.url):
            page.keyboard.press("Control+s")
        assert page.url == address_before
        assert WHISPER not in (tmp_path / "look.ipynb").read_text(encoding="utf-8")
        page.close()

        # While the kernel lives, the explorer comes back as it was left.
        page = opened(browser, address("look.ipynb"))
        expect(page.get_by_label("View", exact=True)).to_have_value("public")
        page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        page.get_by_label("View", exact=True).select_option("all")
        expect(page.locator(".tc-message")).to_contain_text(
            "its kernel was restarted or shut down. Run this cell again"
        )
        page.close()

        page = opened(browser, address("look.ipynb"))
        expect(page.locator(".tc-still")).to_be_visible()
        expect(page.locator(".tc-still")).to_contain_text("I think Bo is mafia.")
        expect(page.get_by_text("model not found")).to_be_attached()
        expect(page.get_by_text("model not found")).to_be_hidden()
        assert page.evaluate("window.ran") is None
