"""How alike two messages are, in their words and in their place in the game. Only what was public counts."""

import numpy as np
import polars as pl
from scipy import sparse

from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY, with_game
from turncoat.roles.anonymous import STAND_IN, anonymous_texts, nameless_stances, stand_in
from turncoat.roles.choice import Array
from turncoat.roles.decks import places

ROW = ["game_id", "seq"]
_CUES = (
    r"\b(agree|agreed|same here|makes sense|good point|true|exactly|right|second)\b",
    r"^(yes|yeah|yea|yep|ok|okay|sure|alright|cool|great|nice|sounds)\b",
    r"\b(fine|good|okay|ok|happy|cool|down|comfortable) with\b|\b(sounds|looks|seems) (good|fine|great|ok)|\bi like\b",
    r"\b(let'?s|we can|we could|how about|what about|suggest|propos\w+|recommend|maybe|prefer|should|try|add|swap)\b",
    r"\b(because|since|therefore|means|thus|hence|implies|given|based on|must be|has to be|which|cause)\b",
    r"\b(if|then|either|one of|at least|otherwise|between|both|chance|likely|probab\w+)\b",
    r"\b(sus|suspicious|weird|strange|odd|fishy|lying|liar|disagree|reject|against)\b"
    r"|\bdon't (trust|like|buy|agree|think)\b",
    r"\b(i am|i'?m) (\w+ ){0,2}(good|servant|loyal|not evil|percival|innocent)|\b(trust|believe) me|\b(please|promise)",
    r"\b(me|my|myself)\b",
    r"\b(i guess|willing|although|though|but|however|for now|fair|sorry|understand|anyway|don't mind|open to)\b",
    r"^(why|what|who|how|can|could|do|does|did|is|are|any|would)\b|\b(why|thoughts|explain|curious|wonder\w*|hear)\b",
    r"\?\s*$",
    r"\b(you|your)\b",
    r"\b(evil|morgana|assassin|minion|bad)\b",
    r"\b(fail\w*|voted|succe\w+|previous|last)\b",
    r"\b(no (info\w*|opinion|idea)|not much|nothing|first (round|quest|turn))\b",
    r"\b(i will|i'll|i'm going to|i am going to)\b",
    r"\b(not|no|never)\b|n't",
)


def spoken(corpus: Corpus) -> pl.DataFrame:
    """Free chat in order, with each speaker's ``place``, ``role`` and ``team``."""
    said = corpus.utterances.filter(IS_PLAY, kind="speech").select(*ROW, "ref", "round", "speaker", "text")
    said = said.join(places(corpus).rename({"player": "speaker"}), on=["game_id", "speaker"], maintain_order="left")
    return with_game(said, corpus)


def described(corpus: Corpus) -> pl.DataFrame:
    """:func:`spoken`, with the ``masked`` text, its ``turn``, and lists of its ``setting`` and its ``cues``."""
    said = spoken(corpus)
    own = [
        text.replace(stand_in(at), "myself")
        for text, at in zip(anonymous_texts(corpus, said), said["place"], strict=True)
    ]
    masked = pl.Series(own, dtype=pl.String).str.replace_all(f"{STAND_IN}..", "someone").str.to_lowercase()
    relations = {name: (pl.col("relation") == name).any() for name in ("accuse", "defend", "claim")}
    proposals = corpus.proposals.filter(IS_PLAY).select(*ROW, "proposer", "members").sort("seq")
    text, within = pl.col("masked"), pl.int_range(pl.len()).over("turn")
    setting = (
        *(text.str.len_chars().log1p(), text.str.contains(r"\?"), text.str.count_matches("someone").clip(0, 3)),
        *(within == 0, within == pl.len().over("turn") - 1, pl.col("round"), pl.col("round") == 1),
        *(pl.col("proposer") == pl.col("speaker"), pl.col("members").list.contains(pl.col("speaker"))),
        *map(pl.col, relations),
    )
    return (
        said.with_columns(masked=masked)
        .join(nameless_stances(corpus).group_by(ROW).agg(**relations), on=ROW, how="left")
        .sort("seq")
        .join_asof(proposals, on="seq", by="game_id", check_sortedness=False)
        .sort(ROW)
        .with_columns(turn=pl.struct("game_id", "speaker").rle_id())
        .select(
            *said.columns,
            *("masked", "turn"),
            setting=pl.concat_arr([fact.cast(pl.Float64).fill_null(0) for fact in setting]),
            cues=pl.concat_arr([text.str.contains(cue).cast(pl.Float64) for cue in _CUES]),
        )
    )


class Likeness:
    """A kernel between any messages and these ``examples``, which fix its vocabulary and scales."""

    def __init__(self, examples: pl.DataFrame) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._readers = (
            TfidfVectorizer(ngram_range=(1, 2), use_idf=False, binary=True, token_pattern=r"[\w']+|[?!<>]"),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        )
        for reader in self._readers:
            reader.fit("< " + examples["masked"] + " >")
        self._scales = []
        for name, power in (("setting", 1.0), ("cues", 0.5)):
            values = examples[name].to_numpy()
            centre, spread = values.mean(axis=0), np.where(values.std(axis=0) > 0, values.std(axis=0), np.inf) ** power
            length = np.sqrt((((values - centre) / spread) ** 2).sum(axis=1).mean()) or 1.0
            self._scales.append((name, centre, spread * length))
        self._examples = self._parts(examples)

    def __call__(self, messages: pl.DataFrame | None = None) -> Array:
        """A row for each message of some whole turns, by default the examples, and a column for each example."""
        words, turns, facts = self._examples if messages is None else self._parts(messages)
        known_words, known_turns, known_facts = self._examples
        # Most of a sparse product's work lies in a few common columns, which are far quicker dense.
        common = np.bincount(known_words.indices, minlength=known_words.shape[1]) > known_words.shape[0] / 40
        wording = (words[:, ~common] @ known_words[:, ~common].T).toarray() / 2
        wording += words[:, common].toarray() @ known_words[:, common].toarray().T / 2
        linear = facts @ known_facts.T
        near = np.exp(linear - ((facts**2).sum(axis=1)[:, None] + (known_facts**2).sum(axis=1)) / 2)
        whole_turn = (known_turns @ (turns @ wording).T).T
        kernel: Array = 1 + wording * (1 + near) + near + 0.2 * linear + 0.5 * whole_turn
        return kernel

    def _parts(self, messages: pl.DataFrame) -> tuple[sparse.csr_array, sparse.csr_array, Array]:
        words = sparse.hstack([reader.transform("< " + messages["masked"] + " >") for reader in self._readers])
        turn = np.unique(messages["turn"].to_numpy(), return_inverse=True)[1]
        belongs = sparse.csr_array((np.bincount(turn)[turn] ** -0.5, (np.arange(len(turn)), turn)))
        facts = np.hstack([(messages[name].to_numpy() - centre) / spread for name, centre, spread in self._scales])
        return sparse.csr_array(words), belongs @ belongs.T, facts
