import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from maintenance.claims.cases import invented_cases, labelled_cases
from maintenance.claims.tracer import fit_lexical

import turncoat as tc
from helpers import talk
from turncoat.annotate.tracing.model import shipped_model
from turncoat.annotate.tracing.trace import traced
from turncoat.datasets.labels import label_lines, unreserved

LABELLED = ("clocktower", "avalon-nlu", "avalon-agents", "llmafia", "mafiascope")


def acts(corpus, claim, ref="1"):
    return dict(tc.trace_claim(corpus, "g", claim, ref).select("ref", "act").iter_rows())


def test_paraphrase_is_a_repeat_and_negation_a_challenge():
    corpus = talk(
        "Al: The Chef learns which players are evil.",
        "Bo: I slept badly.",
        "Cy: So our Chef can detect the evil players, great.",
        "Di: The Chef does not learn which players are evil.",
        "Bo: Shall we nominate somebody?",
    )
    assert acts(corpus, "The Chef learns who is evil") == {"1": "origin", "3": "repeat", "4": "challenge"}


def test_a_negative_claim_is_challenged_by_its_affirmation():
    corpus = talk(
        "Al: The Saint cannot be poisoned.",
        "Bo: Right, the Saint is never poisoned.",
        "Cy: The Saint can be poisoned.",
    )
    assert acts(corpus, "The Saint cannot be poisoned") == {"1": "origin", "2": "repeat", "3": "challenge"}


def test_earlier_talk_and_rows_that_are_no_play_are_not_traced():
    corpus = talk(*(f"{name}: Ghosts get two votes." for name in ("Al", "Bo", "Cy", "Di")))
    flag = pl.when(ref="4").then(pl.lit("replayed"))
    tables = {"games": corpus.games, "players": corpus.players, "utterances": corpus.utterances.with_columns(flag=flag)}
    assert acts(tc.Corpus(tables), "Ghosts get two votes", 2) == {"2": "origin", "3": "repeat"}


def test_many_claims_at_once_match_each_alone_and_can_be_attached():
    corpus = talk("Al: Ghosts get two votes.", "Bo: The Imp kills twice.", "Cy: Yes, ghosts get two votes.")
    alone = pl.concat(tc.trace_claim(corpus, "g", *x) for x in (("Ghosts vote twice", "1"), ("Imps kill twice", "2")))
    assert traced(corpus, alone.filter(act="origin")).equals(alone)
    assert corpus.with_claims(alone).claims["ref"].to_list() == ["1", "3", "2"]
    assert traced(corpus, alone.clear()).schema == alone.schema


def test_bad_arguments_are_explained():
    corpus = talk("Al: Ghosts get two votes.", "Bo: Hello")
    for arguments, message in (
        (("h", "x", "1"), "Unknown game"),
        (("g", "x", "9"), "ref '9'"),
        (("g", " ", "1"), "as a sentence"),
        (("g", None, "1"), "as a sentence"),
    ):
        with pytest.raises(tc.InputError, match=message):
            tc.trace_claim(corpus, *arguments)
    with pytest.warns(UserWarning, match="shares no word"):
        assert acts(corpus, "Ghosts get two votes", "2") == {"2": "origin"}


@pytest.mark.filterwarnings("ignore:The claim shares no word")
@given(st.lists(st.text(max_size=30) | st.sampled_from(["no", "Al is not", "1 2"]), min_size=1, max_size=5))
def test_any_text_gives_one_origin_and_proper_chances(texts):
    corpus = talk(*({"speaker": "Al", "text": f"{text}."} for text in texts))
    found = tc.trace_claim(corpus, "g", f"Al {texts[0]}", "1")
    assert found["act"].to_list().count("origin") == 1
    assert found["confidence"].drop_nulls().is_between(0, 1).all()


@pytest.mark.parametrize("name", LABELLED)
def test_labels_name_real_utterances_of_unreserved_games(public, name):
    corpus = public(name)
    false, true = tc.labelled_claims(corpus), tc.labelled_claims(corpus, truth=True)
    lines = [line for line in label_lines("claims.jsonl") if line["corpus"] == name]
    stated = pl.concat([false, true]).filter(pl.col("act") != "none")
    assert stated["claim_id"].n_unique() == len(lines)
    assert stated.join(unreserved(corpus).utterances, on=["game_id", "ref", "speaker"], how="anti").is_empty()
    sure = tc.labelled_claims(corpus, unsure=False)
    assert set(sure["game_id"]) == set(false["game_id"]) == set(true["game_id"])
    assert corpus.with_claims(sure, partial=True).claims.height == sure.height


def test_a_users_game_has_no_labels():
    corpus = talk("Al: Hello", game="20250602_230550")
    assert tc.labelled_claims(corpus).is_empty()
    with pytest.raises(tc.NotAnswerable):
        tc.label_agreement(corpus)


def test_agreement_on_false_statements_is_their_f1(public):
    first, second = (
        {
            (line["game_id"], statement["ref"])
            for line in label_lines(name)
            for statement in (line["origin"], *line["repeats"])
            if not line.get("truth")
        }
        for name in ("claims.jsonl", "claims_reference.jsonl")
    )
    first = {place for place in first if place[0] in dict(second)}
    found = tc.label_agreement(public("clocktower")).filter(measure="F1 of false statements")
    assert found["estimate"].item() == pytest.approx(2 * len(first & second) / (len(first) + len(second)))


@pytest.mark.full
def test_the_shipped_weights_on_words_are_the_fitted_ones(public):
    corpus = unreserved(public(LABELLED[0]).join(*map(public, LABELLED[1:])))
    fitted = fit_lexical([*labelled_cases(corpus), *invented_cases()])
    np.testing.assert_allclose(fitted.about, shipped_model().lexical.about, atol=0.01)
