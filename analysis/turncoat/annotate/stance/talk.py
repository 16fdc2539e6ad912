"""A corpus's utterances as the reader of stances takes them, and which of them it can read."""

import re
from collections.abc import Iterator

import polars as pl

from turncoat.annotate.stance.mentions import Said
from turncoat.annotate.stance.model import shipped_model
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import public_rows

_NOBODYS_WORDS = ("transport_error", "fallback", "engine_failure")
_NEITHER = re.compile(r"\b(trust|believe|suspect) neither( [^.!?\n]{1,80}? )nor\b", re.IGNORECASE)
# English words that are common in another language too, as Dutch "is" and "we", or French "on" and "vote".
_SHARED = "it|vote|are|for|of|have|but|my|be|on|to|is|we|suspect|sus|innocent"
_ENGLISH = (
    "the|and|you|your|that|this|it's|not|don't|dont|with|think|what|why|who|they|she|trust|seems?|lying|suspicious"
    "|evil|good"
)
# These weigh against another language's words, and are not needed to tell English from none.
_MORE_ENGLISH = (
    "i'm|because|from|there|their|him|his|would|could|should|about|know|just|which|when|how|been|were|if|did|does"
    "|isn't|didn't|can't|said|voted|voting|right|agree|answer|yes|yeah|guys|maybe"
)
# Function words, and the few that these games turn on. None is an English word, chat slang or a likely slip for one.
_OTHERS = {
    "French": "je tu il elle nous vous ils le la les un une des du et est suis sont pas ne que qui qu pour avec dans "
    "sur mais cette ça lui moi très trop aussi être fait pense crois contre depuis oui ment confiance suspecte",
    "Spanish": "el los las una unos es está estoy eres por para pero porque como muy del más sí qué quién ella él "
    "nosotros esto eso tiene también creo voto miente confío confio sospechoso sospechosa inocente en",
    "Portuguese": "não nao uma você voce ele ela eu é são mas muito isso acho estou também quem em suspeito mentindo",
    "Italian": "che è sono gli della di perché anche questo lei molto penso credo sei ma mente fido sospetto",
    "German": "ich ist nicht und der das ein eine kein keine wir ihr sie mit auf für aber auch sind bist dass zu von "
    "wer warum sehr glaube denke stimme lügt vertraue verdächtig unschuldig böse",
    "Dutch": "ik jij hij zij ze het een niet geen dat zijn maar ook voor naar wel nog heeft heb wie waarom moeten "
    "denk stemmen liegt vertrouw vertrouwen verdacht onschuldig",
    "Polish": "nie jest się sie że czy jak ale na co tak już tylko jestem był jej mnie dlaczego bardzo cały myślę "
    "głosuję kłamie ufam podejrzany podejrzana podejrzane niewinny niewinna",
    "Czech": "není jsem jsi jsou proč protože ještě taky myslím lže",
    "Indonesian": "saya aku kamu dia kita kami mereka yang dan tidak bukan ini itu adalah dengan untuk dari tapi juga "
    "sudah karena siapa kenapa apa pasti orang nggak yakin percaya bohong curiga pilih",
    "Turkish": "bir bu değil için çok ama bence neden evet hayır gibi yalan şüpheli",
    "Scandinavian": "jag jeg är inte ikke och og att det på hon hun som för varför hvorfor tror",
    "Finnish": "ei että hän minä sinä mutta ole olen miksi kuka",
    "Romanian": "este și sunt pentru că cine foarte",
    "Hungarian": "nem hogy egy és az vagyok szerintem miért",
    "Vietnamese": "tôi không là và của bạn có người này nghĩ",
    "Tagalog": "ang ng mga ako siya ikaw yung kasi",
}
_OTHER_LETTER = r"[\p{L}--\p{Latin}--\p{Common}]"
_FOREIGN = sorted({word for listed in _OTHERS.values() for word in listed.split()})
# English talk has far more than one word in twenty from the first two lists.
_LEAST_ENGLISH, _ENOUGH_WORDS = 0.04, 25
# So many foreign words in a line, or in a game so far, are no accident.
_IN_A_LINE, _IN_A_GAME = 2, 3
# For languages that are not listed: of so many words in a line, or in a game so far, English has more that are known.
_WORDS_OF_A_LINE, _WORDS_OF_A_GAME, _LEAST_KNOWN = 4, 8, 1 / 3


def talk_of(corpus: Corpus) -> pl.DataFrame:
    """Utterances that are somebody's words, in order, with ``subject``, ``public`` and ``readable``."""
    nominees = (
        corpus.proposals.filter(kind="nomination")
        .select("game_id", "ballot", subject=pl.col("members").list.first())
        .unique(["game_id", "ballot"], keep="first")
    )
    public = public_rows(corpus).drop("learned_seq").unique()
    # What a player says to nobody is a secret, and takes no side before anybody.
    shared = corpus.audiences.filter(pl.col("listeners").list.len() > 1).select("game_id", "seq")
    unshared = corpus.utterances.join(shared, on=["game_id", "seq"], how="anti")
    by_day = unshared.filter(kind="speech").join(public, on=["game_id", "seq"], how="anti")
    # A debate's independent answers are given alone, and are no secret.
    by_day = by_day.join(corpus.games.filter(game_type="debate"), on="game_id", how="anti")
    alone = pl.concat([unshared.filter(phase="night"), by_day])
    talk = (
        corpus.utterances.filter(~pl.col("flag").is_in(_NOBODYS_WORDS).fill_null(False))
        .join(alone, on=["game_id", "seq"], how="anti", maintain_order="left")
        .select("game_id", "seq", "ref", "round", "speaker", "ballot", pl.col("text").fill_null(""))
        .join(nominees, on=["game_id", "ballot"], how="left", maintain_order="left")
        .join(public, on=["game_id", "seq"], how="left", maintain_order="left")
        .with_columns(pl.col("public").fill_null(False))
    )
    return talk.with_columns(readable=_in_english(talk, corpus.players))


def _in_english(talk: pl.DataFrame, players: pl.DataFrame) -> pl.Series:
    """Whether each row may be read as English. No line is judged by what was said after it."""
    text, words, english, common, foreign = map(pl.col, ("text", "words", "english", "common", "foreign"))
    names = players.group_by("game_id").agg(pl.col("player").str.join(" "))
    names = names.select("game_id", names=_foreign_among(pl.col("player")))
    # Most lines are plainly English, and splitting them into words is the slow part.
    doubtful = pl.when(8 * english < words).then(text).otherwise(pl.lit(""))
    counts = (
        talk.select("game_id", "text")
        .join(names, on="game_id", how="left", maintain_order="left")
        .with_columns(
            words=text.str.count_matches(r"\p{L}{2,}"),
            common=_count(f"{_ENGLISH}|{_SHARED}"),
            english=_count(f"{_ENGLISH}|{_MORE_ENGLISH}"),
        )
        .with_columns(listed=_foreign_among(doubtful))
        # Dan and Ella are players before they are Indonesian and Spanish.
        .with_columns(foreign=pl.col("listed").list.set_difference("names").list.len().fill_null(0))
    )
    counts = counts.hstack(_vocabulary(counts, players))
    other, tried, known = map(pl.col, ("other", "tried", "known"))
    # In "Alice和Charlie是狼人" most letters are Latin, and none of the sense is.
    other_script = (other > text.str.count_matches(r"\p{Latin}")) | (other > 1 + 2 * common)
    strange_game = (_so_far(tried) >= _WORDS_OF_A_GAME) & (_so_far(known + english) < _LEAST_KNOWN * _so_far(tried))
    unknown = (english == 0) & (known < _LEAST_KNOWN * tried) & (common < _LEAST_KNOWN * words)
    strange = unknown & ((tried >= _WORDS_OF_A_LINE) | strange_game)
    # A short line cannot be told from English by itself, so it goes with the talk of its game up to then.
    hardly_english = (_so_far(words) >= _ENOUGH_WORDS) & (_so_far(common) < _LEAST_ENGLISH * _so_far(words))
    unlisted = (common < _LEAST_ENGLISH * words) & (hardly_english | (words >= _ENOUGH_WORDS))
    leans_foreign = _so_far(foreign) > _so_far(english)
    by_line = (foreign > english) & ((foreign >= _IN_A_LINE) | leans_foreign & (_so_far(common) == 0))
    by_game = (foreign >= english) & leans_foreign & (_so_far(foreign) >= _IN_A_GAME)
    return counts.select(~(other_script | strange | unlisted | by_line | by_game)).to_series()


def _vocabulary(lines: pl.DataFrame, players: pl.DataFrame) -> pl.DataFrame:
    """Names aside, each line's letters in ``other`` scripts, its Latin words (``tried``) and those ``known``."""

    def split(text: pl.Expr) -> pl.Expr:
        bare = text.str.to_lowercase().str.replace_all(r"\\[a-z]+|https?://\S+", "")
        return bare.str.extract_all(rf"\p{{Latin}}{{3,}}|{_OTHER_LETTER}+").alias("word")

    word, rows = pl.col("word"), lines.with_row_index()
    is_other = word.str.contains(_OTHER_LETTER)
    names = players.select("game_id", split(pl.col("player"))).explode("word")
    counts = (
        rows.filter((pl.col("english") == 0) | pl.col("text").str.contains(_OTHER_LETTER))
        .select("index", "game_id", split(pl.col("text")))
        .explode("word")
        .drop_nulls("word")
        .join(names, on=["game_id", "word"], how="anti")
        .with_columns(
            other=word.str.len_chars() * is_other, tried=~is_other, known=word.is_in(sorted(shipped_model().ordinary))
        )
        .group_by("index")
        .agg(pl.col("other", "tried", "known").sum())
    )
    return rows.select("index").join(counts, on="index", how="left", maintain_order="left").drop("index").fill_null(0)


def _count(choices: str) -> pl.Expr:
    return pl.col("text").str.count_matches(rf"(?i-u)\b(?:{choices})\b")


def _foreign_among(text: pl.Expr) -> pl.Expr:
    words = text.str.to_lowercase().str.extract_all(r"\p{L}+")
    return words.list.eval(pl.element().filter(pl.element().is_in(_FOREIGN)))


def _so_far(count: pl.Expr) -> pl.Expr:
    return count.cum_sum().over("game_id")


def said_in(talk: pl.DataFrame) -> Iterator[Said]:
    for said in map(Said._make, talk.select(Said._fields).iter_rows()):
        yield said._replace(text=_reworded(said.text)) if "neither" in said.text.lower() else said


def _reworded(text: str) -> str:
    """The reader looks for a negation before its verb. The length is kept, so spans still fit the speaker's words.

    >>> _reworded("I trust neither Ann nor Bo.")
    "I don't trust   Ann  or Bo."
    """
    return _NEITHER.sub(r"don't \1  \2 or", text)


def players_of(corpus: Corpus) -> dict[str, list[str]]:
    return dict(corpus.players.group_by("game_id").agg("player").iter_rows())
