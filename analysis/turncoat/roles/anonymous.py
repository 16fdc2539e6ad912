"""Talk with a seat's stand-in for every name, so that what is read from it cannot depend on the names."""

import re
from collections.abc import Callable, Container
from functools import lru_cache
from string import ascii_lowercase

import polars as pl

from turncoat.annotate.names import Roster, undecorated
from turncoat.annotate.stance.model import shipped_model
from turncoat.annotate.stances import stances
from turncoat.annotate.text import sentences, words
from turncoat.annotate.word_names import COMMON_WORDS, GRAMMAR, is_a_name_in
from turncoat.corpus.bundle import Corpus, per_game, with_past
from turncoat.files import fingerprint
from turncoat.roles.decks import places

STAND_IN = "Qxz"
_ROW = ["game_id", "seq"]
_READER = ("annotate/stance/*", "annotate/*names.py", "annotate/text.py", "games/*", "roles/anonymous.py")


def stand_in(place: int) -> str:
    return STAND_IN + ascii_lowercase[place // 26 % 26] + ascii_lowercase[place % 26]


@lru_cache(maxsize=1024)
def renamer(players: tuple[str, ...]) -> Callable[[str], str]:
    """Replaces the names of these players, who are in seat order, wherever they are spelled in full.

    >>> renamer(("Will", "player-1"))("Will, I will trust PLAYER-1s word, not player-12")
    "Qxzaa, I will trust Qxzab's word, not player-12"
    """
    longest_first = sorted(range(len(players)), key=lambda place: -len(players[place]))
    bare = undecorated(players)
    spellings = (_spellings(players[place], bare[players[place]]) for place in longest_first)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(spellings)})(?!\w)")

    def replace(match: re.Match[str]) -> str:
        group = match.lastindex or 1
        if match[group].lower() in COMMON_WORDS and not is_a_name_in(match.string, *match.span()):
            return match[0]
        return stand_in(longest_first[group - 1]) + "'s" * (match.end() > match.end(group))

    return lambda text: pattern.sub(replace, text)


def _like_a_word(name: str) -> bool:
    return (len(name) < 3 and name.isalpha()) or name.lower() in GRAMMAR


def _spellings(name: str, bare: str) -> str:
    either = f"({re.escape(name)}|{re.escape(bare)})"
    return either if _like_a_word(bare) else f"(?i:{either})" + "s?" * (bare.lower() not in COMMON_WORDS)


def anonymous_texts(corpus: Corpus, utterances: pl.DataFrame) -> pl.Series:
    rosters = _rosters(corpus)
    said = utterances.select("game_id", pl.col("text").fill_null("")).iter_rows()
    return pl.Series("text", [renamer(rosters[game_id])(text) for game_id, text in said], dtype=pl.String)


def nameless_stances(corpus: Corpus) -> pl.DataFrame:
    """``game_id``, ``seq``, ``relation`` and ``target``: attached stances, and elsewhere the offline reader's.

    The reader would also follow nicknames, initials and bare numbers, whose meaning changes with the names.
    """
    attached = corpus.stances.select(*_ROW, "relation", "target")
    uncovered = corpus.utterances.join(attached, on=_ROW, how="anti")["game_id"].unique()
    read = per_game(corpus.select(uncovered), "nameless-stances", fingerprint(*_READER), _read_or_reuse)
    return pl.concat([attached, read.join(attached, on=_ROW, how="anti")])


def inherited_stances(corpus: Corpus, own: pl.DataFrame) -> pl.DataFrame:
    """The stances of forks' pasts: their parents' ``own``, or read anew where a parent is absent."""
    past = corpus.inherited("utterances").select(*_ROW, "origin_id")
    orphans = past.filter(~pl.col("origin_id").is_in(corpus.games["game_id"].implode()))["game_id"].unique()
    lent = past.filter(~pl.col("game_id").is_in(orphans.implode()))
    found = lent.join(own.rename({"game_id": "origin_id"}), on=["origin_id", "seq"]).drop("origin_id")
    if orphans.is_empty():
        return found
    return pl.concat([found, _read(with_past(corpus.select(orphans))).join(past, on=_ROW, how="semi")])


def _read_or_reuse(corpus: Corpus) -> pl.DataFrame:
    """Where the reader meets only full names, it masks the same words, and its stances serve as they are."""
    ordinary, attached = shipped_model().ordinary, set(corpus.stances["game_id"])
    texts = dict(corpus.utterances.drop_nulls("text").group_by("game_id").agg("text").iter_rows())
    alike = [
        game_id
        for game_id, players in _rosters(corpus).items()
        if game_id not in attached and _only_full_names(players, texts.get(game_id, []), ordinary)
    ]
    reused = stances(corpus.select(alike), unread=True).select(*_ROW, "relation", "target")
    return pl.concat([reused, _read(corpus.filter(~pl.col("game_id").is_in(alike)))])


def _only_full_names(players: tuple[str, ...], texts: list[str], ordinary: Container[str]) -> bool:
    if not all(name.isalpha() and name.isascii() and not _like_a_word(name) for name in players):
        return False
    # Only an initial depends on its neighbours. Any other word need be looked at once.
    initial = re.compile(rf"[{''.join(name[0].upper() for name in players)}](?![A-Za-z])")
    in_context = [sentence for text in texts if initial.search(text) for sentence in sentences(text)]
    talk = "\n".join([" ".join(sorted(set(" ".join(texts).split()) - {"A"})), *filter(initial.search, in_context)])
    roster = Roster(players, ordinary)
    ways = [found.how for line in talk.split("\n") for found in roster.find(words(line))]
    return talk.count(STAND_IN) == 0 and ways == ["name"] * renamer(players)(talk).count(STAND_IN)


def _rosters(corpus: Corpus) -> dict[str, tuple[str, ...]]:
    seated = places(corpus).sort("place").group_by("game_id").agg("player")
    return {game_id: tuple(players) for game_id, players in seated.iter_rows()}


def _read(corpus: Corpus) -> pl.DataFrame:
    seats = places(corpus)
    seats = seats.select("game_id", "player", alias=pl.Series(map(stand_in, seats["place"]), dtype=pl.String))

    def renamed(rows: pl.DataFrame, column: str, old: str = "player", new: str = "alias") -> pl.DataFrame:
        joined = rows.join(
            seats.rename({old: column, new: "_new"}), on=["game_id", column], how="left", maintain_order="left"
        )
        return joined.with_columns(pl.coalesce("_new", column).alias(column)).drop("_new")

    nominations = corpus.proposals.filter(kind="nomination").with_columns(pl.col("members").list.first())
    tables = {
        "games": corpus.games,
        "audiences": corpus.audiences,
        "players": renamed(corpus.players, "player"),
        "utterances": renamed(corpus.utterances.with_columns(anonymous_texts(corpus, corpus.utterances)), "speaker"),
        "proposals": renamed(nominations, "members").with_columns(pl.concat_list("members")),
    }
    read = stances(Corpus(tables), unread=True).select(*_ROW, "relation", "target")
    return renamed(read, "target", old="alias", new="player")
