"""The explorer as a file, in real Chromium with no network."""

import itertools
import json
from urllib.parse import quote

import polars as pl
import pytest
from playwright.sync_api import expect

import logs
import turncoat as tc
from browsing import CLAIM, MARKUP, THOUGHT, WHISPER, chromium, firefox, offline_page, press, secretive_game, settled
from helpers import talk
from turncoat import schema
from turncoat.explorer import assets
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.sheet import sheet
from turncoat.explorer.viewpoint import Viewpoint
from turncoat.plot import graphs, style

pytestmark = pytest.mark.filterwarnings("ignore:.*holds every secret")
ODD_ID, LONG_NAME = "set 1/é&#+x", "claude-3-5-sonnet-20241022-v2"
LONG_CLAIM = "A Slayer who has been poisoned may shoot once more on the next day"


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
    """Opens a file at an address, or exports an explorer first."""
    monkeypatch.chdir(tmp_path)
    numbers = itertools.count()

    def open_page(what, address="", **options):
        path = what.export(tmp_path / f"{next(numbers)}.html", **options) if hasattr(what, "export") else what
        page.goto(path.as_uri() + address)
        return settled(page)

    with offline_page(browser) as page:
        yield open_page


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
    for words in (
        "The experimenter wrote a message for a player.",
        "First difference, in the fork: Lou votes against Kit",
        "Nat votes against Kit (parent: votes against Nat)",
        "Its parent: Nat is voted out; evil wins",
    ):
        expect(page.locator(".tc-changes")).to_contain_text(words)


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


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """A small game of each kind, and one file that holds them all."""
    folder = tmp_path_factory.mktemp("shelf")
    tower = tc.load(logs.clocktower(folder))
    rumour = tower.utterances.filter(pl.col("text").is_in(["A whisper", "Reason of Ida", "Reason of Sal"]))
    claims = rumour.with_columns(
        claim_id=pl.lit("c"), claim=pl.lit(LONG_CLAIM), act=pl.Series(["origin", "repeat", "repeat"])
    )
    rows = [
        "game,round,speaker,kind,text,target,human",
        *(f"{ODD_ID},1,{name},speech,Hello,,{name != LONG_NAME}" for name in ("Al", "Bo", LONG_NAME)),
        f"{ODD_ID},1,Al,speech,{'A long story. ' * 700}The end.,,",  # 4
        f"{ODD_ID},1,Bo,speech,Let us talk of 3 things,,",
        f"{ODD_ID},1,Bo,nonsense,Lost words,,",  # 6, on line 7
        f"{ODD_ID},1,Al,belief,,Bo,",
        *(f"{ODD_ID},1,{name},speech,I suspect Al,," for name in ("Bo", LONG_NAME)),
    ]
    answers = [
        {"speaker": name, "round": number, "kind": "vote", "choice": choice, "visible": False}
        for number, choices in ((1, "ABB"), (2, "AAA"))
        for name, choice in zip(("Al", "Bo", "Cy"), choices, strict=True)
    ]
    corpus = tower.with_claims(claims.select("game_id", "ref", "claim_id", "claim", "act")).join(
        tc.load(logs.avalon_nlu(folder)), talk(*answers, truth="A", game="debate")
    )
    with pytest.warns(UserWarning):
        flat = tc.load(logs.write(folder / "odd.csv", "\n".join(rows)))
    tables = {name: getattr(flat, name) for name in schema.OWN_TABLES}
    flat = tc.Corpus(tables | {"games": flat.games.with_columns(excluded=True)})
    corpus = corpus.join(flat.with_claims(tc.trace_claim(flat, ODD_ID, "I suspect Al", "8")))
    return corpus, tc.explore(corpus, corrections=folder / "none.json").export(folder / "all.html")


def test_a_link_leads_to_a_line_and_survives_reload_and_back(visit, shelf):
    game = f"#game={quote(ODD_ID, safe='')}"
    page = visit(shelf[1], f"{game}&ref=5")
    assert press(page) == "5"
    press(page, "ArrowRight", "v")
    press(page, "2")
    assert page.url.endswith(f"{game}&ref=8&view=public&panel=cascades")
    page.reload()
    assert press(settled(page), "l") == "8"
    expect(page.get_by_role("textbox")).to_have_value(page.url)
    expect(page.get_by_label("View", exact=True)).to_have_value("public")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Cascades")
    for key in ("Escape", "g"):
        page.keyboard.press(key)
    page.get_by_role("button", name="nlu", exact=True).click()
    # The votes of one ballot share their ref.
    page.locator(".tc-screen:not(.tc-library)").wait_for()
    assert press(page, *["ArrowRight"] * 3) == "5"
    place = page.locator(".tc-place").inner_text()
    page.go_back()
    expect(page.locator(".tc-open")).to_have_count(4)
    page.go_back()
    expect(page.locator(".tc-now")).to_have_attribute("data-ref", "8")
    page.evaluate("history.go(2)")
    expect(page.locator(".tc-place")).to_have_text(place)


def test_a_link_that_leads_nowhere_says_so(visit, shelf, secrets_file):
    for address, words in (
        ("#game=h&ref=1", "This file has no game “h”."),
        ("#game=g&ref=99", "Game “g” has no ref “99”."),
        ("#game=g&ref=6&view=public", "This view of game “g” has no ref “6”."),
        ("#game=g&panel=constructor", "There is no panel “constructor”."),
        ("#game=g&view=player:Zed", "Game “g” has no view “player:Zed”."),
    ):
        page = visit(secrets_file, address)
        expect(page.get_by_role("alert")).to_have_text(words)
    expect(page.get_by_label("View", exact=True)).to_have_value("public")
    expect(visit(shelf[1], f"#game={quote(ODD_ID)}&ref=6").get_by_role("alert")).to_contain_text("was skipped")


def test_the_quest_track_moves_with_the_game(visit, shelf):
    page = visit(shelf[1], "#game=nlu&ref=3")
    expect(page.locator(".tc-quest")).to_contain_text(
        ["proposedplayer-1, player-4", *(f"party of {n}" for n in "3434")]
    )
    press(page, "End")
    expect(page.locator(".tc-quest").first).to_have_text("Quest 1 failplayer-2, player-1")
    page.locator(".tc-quest").first.click()
    assert press(page) == "7"


def test_beliefs_show_only_to_their_holder(visit, shelf):
    page = visit(shelf[1], "#game=nlu&ref=belief:1")
    expect(page.locator(".tc-now .tc-beliefs")).to_contain_text("player-3 takes for evil: player-2")
    press(page, "b")
    expect(page.locator(".tc-beliefs")).to_be_hidden()
    for view, count in (("public", 0), ("player:player-2", 0), ("player:player-3", 1)):
        page = visit(shelf[1], f"#game=nlu&ref=8&view={view}")
        expect(page.get_by_label("View", exact=True)).to_have_value(view)
        assert page.locator(".tc-beliefs").count() == count


def test_agents_excluded_games_and_skipped_rows_are_marked(visit, shelf):
    page = visit(shelf[1])
    row = page.get_by_role("row").filter(has_text=ODD_ID)
    expect(row.locator(".tc-chip")).to_have_text(["excluded from studies", "1 record skipped"])
    row.click()
    expect(page.locator(".tc-bar .tc-chip")).to_contain_text(["2 people, 1 agent", "excluded", "1 record skipped"])
    expect(page.locator(".tc-head:has(.tc-agent) b")).to_have_text([LONG_NAME] * 2)
    expect(page.locator("[data-ref='8'] .tc-gap")).to_contain_text("nonsense")
    press(page, "End", "v")
    expect(page.locator(".tc-gap")).to_have_text("Ref 6 could not be read.")
    assert page.locator(".tc-agent").count() == 0


def test_a_tall_message_is_read_by_keyboard(visit, shelf):
    page = visit(shelf[1], f"#game={quote(ODD_ID)}&ref=4")
    hidden = """line => {
        const [inner, outer] = [line, line.parentNode].map(node => node.getBoundingClientRect());
        return [outer.top - inner.top, inner.bottom - outer.bottom];
    }"""
    line = page.locator("[data-ref='4']")
    line.locator(".tc-text").click(position={"x": 5, "y": 5})
    seen = [line.evaluate(hidden)]
    while press(page, "ArrowDown") == "4":
        seen.append(line.evaluate(hidden))
    assert len(seen) > 2 and seen[0][0] <= 0 and seen[-1][1] <= 2
    assert press(page) == "5"


def test_the_keys_outlive_whatever_had_the_focus(visit, secrets_file):
    page = visit(secrets_file, "#game=g&ref=2")
    page.add_style_tag(content=".tc-thoughts p { height: 30em }")
    page.locator(".tc-thoughts").click()
    page.locator(".tc-thoughts").focus()
    assert press(page, "ArrowDown", "ArrowDown", "ArrowDown") == "5"
    page.locator("[data-ref='8'] .tc-false").focus()
    page.locator("[data-ref='8'] .tc-false").evaluate("chip => chip.hidden = true")
    expect(page.locator(".tc")).to_be_focused()


def test_a_number_is_found_as_a_ref_and_as_words(visit, shelf):
    page = visit(shelf[1], f"#game={quote(ODD_ID)}")
    assert press(page, "/", "3", "Enter") == "3"
    assert press(page, "Enter") == "5"
    expect(page.locator(".tc-now mark")).to_have_text("3")
    assert press(page, "Enter") == "3"


def test_a_debates_cascade_and_results_are_told_as_they_happened(visit, shelf):
    page = visit(shelf[1], "#game=debate&panel=cascades")
    expect(page.get_by_label("Cascade", exact=True)).to_have_text("Round 2: 3 of 3 answer A")
    expect(page.locator(".tc-event .tc-act")).to_have_text(
        [f"Result of the vote: {n}" for n in ("B (2), A (1)", "A (3)")]
    )


def test_an_open_vote_is_told_apart_from_its_reason(visit, shelf):
    page = visit(shelf[1], "#game=20990101_000000&ref=8&panel=claims")
    for place in (".tc-entry.tc-now", ".tc-quote.tc-now"):
        expect(page.locator(f"{place} .tc-private")).to_have_text(["its reason told to nobody"])
    expect(page.locator(".tc-under")).to_contain_text("could not have heard it: Wes's message at 3 reached only Sal")


def test_no_label_is_cut(visit, shelf):
    cut = """() => [...document.querySelectorAll(".tc svg text, .tc td, .tc .tc-chip, .tc .tc-title")].filter(node => {
        const inner = node.getBoundingClientRect(), outer = node.closest("svg, .tc").getBoundingClientRect();
        const outside = inner.left < outer.left - 1 || inner.right > outer.right + 1;
        const overflows = !node.closest("svg") && node.scrollWidth > node.clientWidth + 1;
        return outside || overflows || node.textContent.includes("…");
    }).map(node => node.textContent)"""
    for game in ("20990101_000000", ODD_ID):
        page = visit(shelf[1], f"#game={quote(game)}")
        expect(page.locator(".tc-title")).to_have_text(game)
        for panel in "13":
            press(page, "End", panel)
            assert page.evaluate(cut) == []
    expect(page.locator(".tc-chart")).to_contain_text(LONG_NAME)


def test_lines_shapes_and_colours_mean_what_they_do_in_the_plots(visit, secrets_file):
    def rgb(colour):
        return f"rgb({', '.join(map(str, bytes.fromhex(colour[1:])))})"

    page = visit(secrets_file, "#game=g&ref=15")
    page.get_by_label("Rounds in the graph").select_option("game")
    for words, look in (("for", graphs._FOR), ("against", graphs._AGAINST)):
        key = page.locator(".tc-legend").get_by_text(words, exact=True)
        for line in (page.locator(f".tc-tie.tc-{words} .tc-curve").first, key.locator("path")):
            expect(line).to_have_css("stroke", rgb(look["color"]))
            assert (line.evaluate("line => getComputedStyle(line).strokeDasharray") == "none") == (
                look["linestyle"] == "-"
            )
    marker = """shape => {
        const { width } = shape.getBBox();
        const inside = (share) => shape.isPointInFill(new DOMPoint(share * width, share * width));
        return [inside(0.45) ? "s" : inside(0.3) ? "o" : "D", getComputedStyle(shape).fill === "rgb(255, 255, 255)"];
    }"""
    for view, name, team in (("all", "Eve", "evil"), ("all", "Ann", "good"), ("public", "Ann", None)):
        page.get_by_label("View", exact=True).select_option(view)
        shape, fill = graphs._MARKERS[team]
        assert settled(page).locator(f".tc-node[aria-label^={name}] .tc-mark").evaluate(marker) == [
            shape,
            fill == "white",
        ]
    page = visit(secrets_file, "#game=g&ref=9&panel=claims")
    expect(page.locator(".tc-legend span")).to_contain_text(["origin", "adopts", "could have heard it"])
    expect(page.locator(".tc-point .tc-mark").last).to_have_css("fill", rgb(style.VERMILION))


def test_a_file_gives_back_every_sheet_as_it_was_made(visit, shelf, tmp_path):
    corpus, path = shelf
    page, script = visit(path), assets.WEB.joinpath("held.js").read_text(encoding="utf-8")
    for game, viewer in (("20990101_000000", "Sal"), ("nlu", None), ("debate", "Bo")):
        viewpoint = Viewpoint(viewer)
        held = page.evaluate(
            f"asked => {{ {script}; return heldSheet(asked); }}", {"game": game, "view": viewpoint.key}
        )
        assert held == sheet(corpus, game, viewpoint, Corrections(tmp_path / "none.json"))


@pytest.mark.full
def test_a_file_works_in_firefox(secrets_file, tmp_path):
    with firefox(tmp_path / "profile") as send:

        def text(selector):
            (found,) = send("FindElement", using="css selector", value=selector)["value"].values()
            return send("GetElementText", id=found)["value"]

        def keys(*letters):
            strokes = [{"type": kind, "value": letter} for letter in letters for kind in ("keyDown", "keyUp")]
            send("PerformActions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

        send("Navigate", url=f"{secrets_file.as_uri()}#game=g&ref=9")
        assert "I don't trust Bo" in text(".tc-now[data-ref='9']")
        assert "Bo" in text(".tc-graph")
        keys("\ue015", "3")  # Down
        assert text(".tc-now[data-ref='10'] .tc-text") == MARKUP
        assert text(".tc-claim b") == CLAIM
        send("Refresh")
        assert text(".tc-now[data-ref='10'] .tc-ref") == "ref 10"
        keys("v")
        assert WHISPER not in text(".tc:has(option[value=public]:checked)")
        keys("g")
        assert text(".tc-open") == "g"
        send("Back")
        assert text(".tc-now[data-ref='10'] .tc-ref") == "ref 10"
        assert send("GetCurrentURL")["value"].endswith("#game=g&ref=10&view=public&panel=claims")
