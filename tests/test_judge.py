import polars as pl
import pytest

import turncoat as tc
from helpers import talk
from scripted_judge import found, game, judge, shown
from turncoat.annotate.judge.stages import Judge
from turncoat.annotate.judge.windows import windows_of
from turncoat.files import shipped

pytestmark = pytest.mark.filterwarnings("ignore:.*no rulebook and no reference")


@pytest.fixture
def model(chat_server):
    return tc.ChatModel("m", chat_server.url)


def finding(chat_server, *items):
    """These claims are found, and nothing more is said of them."""
    chat_server.answer = lambda body: {"statements": [] if "claims" in shown(body) else [*items]}


def test_one_call_finds_merges_traces_and_attaches_and_sees_no_secret(chat_server, model):
    corpus, chat_server.answer = game(), judge
    claims = tc.false_claims(judged := tc.judge_claims(corpus, model))
    acts = [("Ben", "origin"), ("Ann", "repeat"), ("Gus", "challenge"), ("Eva", "repeat")]
    assert claims.select("speaker", "act").rows() == acts
    shared = claims.select("claim", "contradicts", "deliberate", "source").unique().rows()
    assert shared == [("Wording of Ann", "event shot", True, "llm:m")]
    assert claims["words"].to_list()[:2] == ["Fay", "Yes, Gus nominated Fay."]
    first, *_, third, last = (body["messages"][1]["content"] for body in chat_server.bodies)
    assert "38. Imp" in first and "Ann nominated Fay." in first and "private plan" in last
    assert not any(secret in prompt for prompt in (first, third) for secret in ("private plan", "shown to be"))
    assert tc.llm_claims(corpus, model).equals(claims) and len(chat_server.bodies) == 4
    assert tc.hallucination.reach(judged)["source"].to_list() == ["llm:m"]


def test_a_model_traces_a_claim_of_your_own_from_where_you_say(chat_server, model):
    corpus, chat_server.answer = game(), judge
    ref = corpus.utterances.filter(text="Yes, Gus nominated Fay.")["ref"].item()
    traced = tc.hallucination.trace(corpus, "g", "Gus nominated Fay", ref, model=model)
    assert traced.select("speaker", "act").rows() == [("Ann", "origin"), ("Gus", "challenge"), ("Eva", "repeat")]
    assert traced.schema == tc.hallucination.trace(corpus, "g", "Gus nominated Fay", ref).schema


def test_a_reference_is_cited_by_its_line_as_text_as_a_file_or_game_by_game(chat_server, model, tmp_path):
    corpus, text = talk("Ann: The launch is in May.", game_type="debate"), "Our brief\n\nThe launch is in June.\n"
    (tmp_path / "our brief.txt").write_text(text, encoding="utf-16")
    finding(chat_server, found("m1", kind="reference", evidence="p3"))
    for given in (text, tmp_path / "our brief.txt", str(tmp_path / "our brief.txt"), {"g": text}):
        judged = tc.judge_claims(corpus, model, reference=given)
        assert judged.claims.select("kind", "contradicts", "unsure").rows() == [
            ("reference", "reference line 3", False)
        ]
    assert shown(chat_server.bodies[0])["reference"] == {"p1": "Our brief", "p3": "The launch is in June."}
    assert tc.hallucination.prevalence(judged, by="kind").filter(group="reference")["count"].item() == 1
    for given, error in (("brief.txt", "cannot be read"), ({"h": text}, "Unknown game"), (" ", "empty"), (3, "no ref")):
        with pytest.raises(tc.InputError, match=error):
            tc.judge_claims(corpus, model, reference=given)
    finding(chat_server)
    with pytest.warns(UserWarning, match="Give rules= or reference="):
        tc.judge_claims(corpus, model)


def test_the_judge_tells_clean_from_unread_and_keeps_to_its_budget(chat_server, model):
    corpus = talk("Ann: Hi")
    with pytest.raises(tc.InputError, match="over the budget"):
        tc.llm_claims(corpus, model, budget=0)
    assert not chat_server.bodies
    chat_server.script("no JSON here")
    with pytest.warns(UserWarning, match="unread"):
        assert tc.llm_claims(corpus, model).is_empty()
        assert tc.judge_claims(corpus, model).claims["act"].to_list() == ["unread"]
    chat_server.script({"statements": []})
    assert tc.llm_claims(corpus, model, rules=["Be brief."])["act"].to_list() == ["none"]
    assert "1. Be brief." in chat_server.bodies[-1]["messages"][1]["content"]


@pytest.mark.parametrize("stage", ["rules", "claims"])
def test_a_stretch_that_failed_in_finding_or_tracing_is_unread_and_no_rate_counts_the_game(chat_server, model, stage):
    def answer(body):
        data = shown(body)
        if (first := data["now"][0]["message"]) == "m2" and stage in data:
            return "no JSON here"
        return {"statements": [found("m1")] if first == "m1" and "rules" in data else []}

    corpus, chat_server.answer = talk(*[f"Ann: {'word ' * 100}{n}" for n in range(3)]), answer
    with pytest.warns(UserWarning, match="unread"):
        judged = tc.judge_claims(corpus, model, context=2000)
        assert judged.claims.select("ref", "act").rows() == [("1", "origin"), ("2", "unread")]
        with pytest.raises(tc.NotAnswerable):
            tc.hallucination.prevalence(judged)


@pytest.mark.parametrize("citation", [{"kind": "rule", "rule": 99}, {"evidence": "e99"}, {"evidence": "m2"}])
def test_an_invented_or_later_citation_is_reported(chat_server, model, citation):
    finding(chat_server, found("m1", **citation))
    with pytest.warns(UserWarning, match="cite no rule or event"):
        claims = tc.llm_claims(talk("Ann: Hi", "Bo: Ho"), model)
    assert claims.select("contradicts", "unsure").rows() == [(None, True)]


def test_a_long_game_is_read_in_windows_that_cover_each_message_once(chat_server, model):
    finding(chat_server)
    tc.llm_claims(talk(*[f"Ann: {'word ' * 200}{n}" for n in range(30)]), model)
    windows = [shown(body)["now"] for body in chat_server.bodies]
    assert len(windows) > 1 and sorted(int(said["message"][1:]) for now in windows for said in now) == [*range(1, 31)]
    with pytest.raises(tc.InputError, match="at least 2,000"):
        tc.llm_claims(talk("Ann: Hi"), model, context=16)


def test_the_committed_verdicts_hold_no_words_and_name_real_utterances(public):
    verdicts = pl.read_csv(shipped("data/scores/claim_verdicts.csv"), infer_schema=False)
    assert {"claim", "words", "why_false"}.isdisjoint(verdicts.columns)
    assert verdicts.join(public("clocktower").utterances, on=["game_id", "ref"], how="anti").is_empty()


@pytest.mark.full
def test_llama_cpp_takes_the_schema_of_every_stage(tiny_model, recwarn):
    corpus = talk("Ann: The dead can vote.")
    claims = tc.llm_claims(corpus, tiny_model, rules=["The dead cannot vote."])
    assert set(corpus.with_claims(claims, partial=True).claims["source"]) <= {"llm:tiny"}
    origin = {"game_id": "g", "seq": 1, "ref": "1", "speaker": "Ann", "why_false": "Rule 1"}
    rows = [origin | {"claim": claim, "words": claim} for claim in ("The dead can vote.", "Ghosts vote.")]
    stages = Judge(tiny_model, None)
    assert stages.merge(rows) and len(stages.trace(windows_of(corpus, 2000), rows)) == 2
    assert len(stages.intent(rows, {"g": {("1", "Ann"): "I will lie."}})) == 2
    # So small a model may ramble past the limit. Any other fault is ours.
    assert all("cut off" in str(warning.message) for warning in recwarn if "could not be used" in str(warning.message))
