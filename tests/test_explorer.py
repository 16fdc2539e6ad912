"""What the explorer hands to its page, and what it saves."""

import json

import pytest

import logs
import turncoat as tc
from browsing import CLAIM, MARKUP, MODEL, THOUGHT, WHISPER, secretive_game
from helpers import talk, turncoat
from turncoat.corpus.display import corpus_html, view_html
from turncoat.explorer import findings, session
from turncoat.explorer.corrections import FILE, Corrections
from turncoat.explorer.desk import Desk


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def corpus():
    return secretive_game()


def ask(corpus, what, **given):
    return Desk(corpus, Corrections(FILE)).answer(what, given)


def sheet(corpus, view="all", game="g"):
    return ask(corpus, "sheet", game=game, view=view)


def stances_at(corpus, ref):
    return tc.stances(corpus).filter(ref=ref).select("relation", "target", "source").rows()


@pytest.mark.parametrize("write", logs.WRITERS)
def test_every_format_gives_each_view_its_own_words(write, tmp_path):
    write(tmp_path / "logs")
    corpus = tc.load(tmp_path / "logs")
    game = corpus.games["game_id"][0]
    player = corpus.players["player"][0]
    everything = sheet(corpus, game=game)
    own = [edge for edge in everything["edges"]["items"] if "inherited" not in everything["lines"][edge["line"]]]
    assert len(own) == tc.alignment_edges(corpus.select(game)).height
    for view, viewer in (("public", None), (f"player:{player}", player)):
        shown = sheet(corpus, view, game)
        heard = corpus.view(game, viewer).utterances.sort("learned_seq", "seq")
        assert [line["text"] for line in shown["lines"] if "text" in line] == heard["text"].to_list()
        assert {line["who"] for line in shown["lines"] if "thoughts" in line} <= {viewer}
        json.dumps(shown, allow_nan=False)


def test_its_numbers_are_those_of_the_studies(corpus):
    shown = sheet(corpus)
    last = tc.infer_roles(corpus, "shipped").filter(round=2)
    assert shown["roles"]["items"][-1]["evil"] == pytest.approx(last["p_evil"].to_list(), abs=0.001)
    assert shown["roles"]["items"][0]["evil"] == [0.4] * 5
    marks = [mark for episode in shown["cascades"]["items"] for mark in episode["marks"]]
    assert [(m["player"], m["act"]) for m in marks] == tc.cascades(corpus).select("player", "act").rows() != []


def test_a_vote_moves_nothing_by_the_votes_after_it():
    def chances(last):
        choices = zip(("Al", "Bo", "Cy", "Di"), ("yes", "no", "yes", last), strict=True)
        votes = [{"speaker": name, "kind": "vote", "target": "Ed", "choice": c, "visible": True} for name, c in choices]
        shown = sheet(talk(*votes, players=("Al", "Bo", "Cy", "Di", "Ed"), game_type="clocktower"), "public")
        step = next(step for step, line in enumerate(shown["lines"]) if line["ref"] == "9")
        moves = shown["roles"]["items"]
        return [move for move in moves if move["step"] < step], moves[-1]

    (early, late), (other_early, other_late) = chances("yes"), chances("no")
    assert early == other_early
    assert late != other_late


def test_agreement_does_not_give_a_hidden_answer_away():
    answers = [{"speaker": name, "kind": "vote", "choice": "A", "visible": False} for name in ("Al", "Bo", "Cy")]
    shown = sheet(talk(*answers, truth="B"), "player:Bo")
    learned = {line["who"]: step for step, line in enumerate(shown["lines"]) if "vote" in line}
    assert learned["Bo"] < learned["Al"]
    assert len(shown["edges"]["items"]) == 3
    assert all(edge["step"] >= learned[edge["target"]] for edge in shown["edges"]["items"])
    assert "truth" not in shown["about"]


def test_a_restricted_file_holds_no_secret(corpus, recwarn):
    def held(**options):
        text = tc.explore(corpus).export("out.html", **options).read_text(encoding="utf-8")
        return [secret for secret in (WHISPER, THOUGHT, "godfather", "doctor", MODEL, '"winner"') if secret in text]

    assert held(public=True) == []
    assert held(viewer="Ann") == ["doctor"]
    assert held(viewer="Bo") == [WHISPER, THOUGHT, "godfather"]
    assert not recwarn.list
    with pytest.warns(UserWarning, match="holds every secret"):
        assert len(held()) == 6
    assert WHISPER not in tc.explore(corpus, public=True).export("out.html").read_text(encoding="utf-8")


def test_an_export_asks_once_for_all_its_games_and_stores_each_line_once(monkeypatch):
    asked = []
    for name in ("stances", "false_claims", "said_in"):
        real = getattr(findings, name)
        monkeypatch.setattr(
            findings, name, lambda games, real=real, **given: asked.append(len(games)) or real(games, **given)
        )
    explorer = tc.explore(tc.simulate_games(3))
    with pytest.warns(UserWarning, match="holds every secret"):
        everything = explorer.export("all.html")
    assert asked == [3, 3, 3]
    sizes = [
        len(path.read_text(encoding="utf-8").split('id="turncoat-data">')[1].split("</script>")[0])
        for path in (everything, explorer.export("public.html", public=True))
    ]
    # Each game has nine views.
    assert sizes[0] < 3 * sizes[1]


def test_a_view_has_the_observers_chances_and_only_its_own_beliefs(tmp_path):
    logs.mafiascope(tmp_path / "logs")
    corpus = tc.load(tmp_path / "logs", probes=True)
    for game, viewer in (("root", "Nat"), ("root", "Kit"), ("branch", "Nat"), ("branch", None)):
        shown = sheet(corpus, f"player:{viewer}" if viewer else "public", game)
        held = [belief["text"] for line in shown["lines"] for belief in line.get("beliefs", [])]
        assert held == ["suspects Kit (8)"] * (viewer == "Nat")
        last = tc.roles.evidence(corpus, game, "shipped", viewer=viewer)["p_evil"].tail(4)
        assert shown["roles"]["items"][-1]["evil"] == pytest.approx(last.to_list(), abs=0.001)


def test_the_list_is_searched_without_secrets_when_asked(corpus):
    def found(query="", secrets=True, filters=(), sort=None):
        both = corpus.join(tc.simulate_games(60))
        options = {"filters": dict(filters), "sort": sort, "descending": False, "start": 0}
        page = ask(both, "games", query=query, secrets=secrets, **options)
        return page["total"], [row["game_id"] for row in page["rows"][:1]], len(page["rows"])

    assert found() == (61, ["g"], 50)
    assert found("GANG up") == found(MODEL) == found("$x$</b") == found("godfather") == (1, ["g"], 1)
    assert found("gang up", secrets=False)[0] == found("godfather", secrets=False)[0] == found("(.*")[0] == 0
    assert found(filters={"winner": "good"})[0] < found(filters={"winner": "good"}, secrets=False)[0] == 61


def test_a_corrected_stance_reaches_the_studies_and_can_be_undone(corpus):
    explorer, before = tc.explore(corpus), tc.stances(corpus)
    ask(corpus, "stances", game="g", ref="7", rows=[{"relation": "defend", "target": "Bo"}])
    ask(corpus, "stances", game="g", ref="8", rows=[])
    for corrected in (explorer.corpus, tc.with_corrections(corpus)):
        assert stances_at(corrected, "7") == [("defend", "Bo", "correction")]
        assert stances_at(corrected, "8") == []
        assert stances_at(corrected, "9") == stances_at(corpus, "9") != []
        assert tc.cascades(corrected).is_empty()
    for ref in "78":
        ask(corpus, "stances", game="g", ref=ref, rows=None)
    assert tc.stances(explorer.corpus).equals(before)


def test_a_correction_to_a_parent_shows_in_its_fork(tmp_path):
    logs.mafiascope(tmp_path / "logs")
    corpus = tc.load(tmp_path / "logs")
    ask(corpus, "stances", game="root", ref="5", rows=[{"relation": "defend", "target": "Lou"}])
    edges = sheet(corpus, game="branch")["edges"]["items"]
    assert [(edge["actor"], edge["target"]) for edge in edges if edge["relation"] == "defend"] == [("Kit", "Lou")]


def test_one_correction_does_not_have_a_debate_read():
    answers = [
        {"speaker": "Al", "text": "I suspect Bo.", "choice": "A"},
        {"speaker": "Bo", "text": "Hm", "choice": "B"},
    ]
    corpus = talk(*answers, truth="B")
    ask(corpus, "stances", game="g", ref="2", rows=[{"relation": "defend", "target": "Al"}])
    assert tc.stances(tc.with_corrections(corpus))["ref"].to_list() == ["2"]


def test_claims_are_marked_traced_changed_and_dismissed(corpus):
    def statements():
        return tc.claim_trees(tc.with_corrections(corpus)).select("claim", "ref", "act").rows()

    ask(corpus, "dismiss_claim", game="g", claim_id="g/8")
    assert statements() == []
    ask(corpus, "add_claim", game="g", ref="8", claim=CLAIM, kind="rule", why_false="")
    assert statements() == [(CLAIM, "8", "origin"), (CLAIM, "9", "repeat")]
    for ref, act in (("15", "challenge"), ("7", "repeat"), ("9", "none")):
        ask(corpus, "mark", game="g", claim_id="g/marked-1", ref=ref, act=act)
    assert statements() == [(CLAIM, "7", "origin"), (CLAIM, "8", "repeat"), (CLAIM, "15", "challenge")]
    with pytest.raises(tc.InputError, match="cannot open with a challenge"):
        ask(corpus, "mark", game="g", claim_id="g/marked-1", ref="1", act="challenge")
    ask(corpus, "restore_claims", game="g")
    assert tc.with_corrections(corpus).claims.equals(corpus.claims)


def test_corrections_never_land_on_other_words(corpus):
    other = talk("Ann: I suspect Bo.", "Bo: Why?")
    ask(corpus, "stances", game="g", ref="1", rows=[{"relation": "defend", "target": "Bo"}])
    with pytest.warns(UserWarning, match="made on other words"):
        assert stances_at(tc.with_corrections(other), "1") == [("accuse", "Bo", "offline")]
    ask(other, "stances", game="g", ref="1", rows=[])
    with pytest.warns(UserWarning, match="made on other words"):
        assert stances_at(tc.with_corrections(corpus), "1") == [("defend", "Bo", "correction")]


def test_version_1_of_the_corrections_still_opens(tmp_path):
    entry = {"game_id": "g", "ref": "2", "checksum": "70ee606db6c5", "rows": [{"relation": "accuse", "target": "Ann"}]}
    stored = {"format": "turncoat-corrections", "version": 1, "stances": [entry], "claims": []}
    (tmp_path / FILE).write_text(json.dumps(stored), encoding="utf-8-sig")
    assert stances_at(tc.with_corrections(talk("Ann: Hi", "Bo: Why?")), "2") == [("accuse", "Ann", "correction")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": "turncoat-corrections", "version": 2}', "Upgrade turncoat"),
        ('{"format": "turncoat-corrections", "version": 1, "stances": [{}], "claims": []}', r"stances\[0\]"),
        ('{"format": "turncoat-corr', "not valid JSON"),
        ("[]", "holds no corrections"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_overwritten(corpus, tmp_path, content, message):
    (tmp_path / FILE).write_text(content, encoding="utf-8")
    for attempt in (lambda: tc.explore(corpus), lambda: Corrections(FILE).set_stances(corpus, "7", [])):
        with pytest.raises(tc.InputError, match=message):
            attempt()
    assert (tmp_path / FILE).read_text(encoding="utf-8") == content


def test_mistakes_name_their_cure(corpus, tmp_path):
    for attempt, message in (
        (lambda: tc.explore("clocktower"), "tc.load"),
        (lambda: tc.explore(corpus, "gg"), "Did you mean 'g'"),
        (lambda: tc.explore(corpus, viewer="Anne"), "Did you mean 'Ann'"),
        (lambda: tc.explore(corpus, ref=999), "ref '999'"),
        (lambda: tc.explore(corpus, viewer="Ann", public=True), "not both"),
        (lambda: tc.explore(corpus).export("games.csv"), r"\.html"),
        (lambda: tc.explore(tc.simulate_games(201)).export("all.html"), "1 to 200 games"),
        (lambda: tc.with_corrections(corpus, "typo.json"), "does not exist"),
        (lambda: ask(corpus, "stances", game="g", ref="7", rows=[{"relation": "accuse", "target": "Bob"}]), "'Bo'"),
    ):
        with pytest.raises(tc.InputError, match=message):
            attempt()
    assert list(tmp_path.iterdir()) == []


def test_without_the_lab_extra_a_notebook_gets_a_stand_in_with_no_secret(corpus, monkeypatch):
    shown = []
    monkeypatch.setattr(session, "find_spec", lambda name: None)
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle["text/html"]))
    tc.explore(corpus)._ipython_display_()
    (html,) = shown
    assert ".[lab]" in html and "I think Bo is mafia." in html
    assert WHISPER not in html and "<img" not in html


def test_reprs_keep_markup_as_text(corpus):
    view = view_html(corpus.view("g", "Ann"))
    assert "&lt;img" in view and "<img" not in view
    assert "doctor" in view and "godfather" not in view
    named = talk("Ann: Hello", game=MARKUP)
    html = corpus_html(named)
    assert "&lt;img" in html and "<img" not in html and "utterances" in html
    assert "0 games" in corpus_html(named.select([]))


def test_the_command_writes_a_file(tmp_path):
    path = logs.flat(tmp_path)
    assert "every secret" in turncoat("explore", path, "--game", "g1", check=True).stderr
    assert "Let us pick Ann" in (tmp_path / "explorer.html").read_text(encoding="utf-8")
    assert turncoat("explore", path, "--public", "--out", "public.html", check=True).stderr == ""
    assert "Let us pick Ann" not in (tmp_path / "public.html").read_text(encoding="utf-8")


def test_the_shipped_labels_are_shown_on_request_and_every_source_is_named(public, corpus):
    game = public("clocktower").select("20250602_230550")

    def claims(**options):
        return sheet(tc.explore(game, **options).corpus, game="20250602_230550")["claims"]

    assert "offline detector" in claims()["source"] and "labels=True" in claims()["source"]
    labelled = claims(labels=True)
    assert "shipped model labels" in labelled["source"] and "labels=True" not in labelled["source"]
    assert {item["id"] for item in labelled["items"]} == set(tc.labelled_claims(game)["claim_id"])
    with pytest.raises(tc.InputError, match="None of these games has shipped labels"):
        tc.explore(corpus, labels=True)
