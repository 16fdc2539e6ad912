"""How people and models talk: how often they take sides, and in what tone."""

from collections.abc import Iterator

import polars as pl

from turncoat.annotate.stance.model import TONES
from turncoat.annotate.stances import stances, tones
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition
from turncoat.corpus.pooling import IS_PLAY, with_game
from turncoat.errors import NotAnswerable
from turncoat.features import needs
from turncoat.features.declaration import study
from turncoat.features.open_play import pooled
from turncoat.inference.measures import Rate
from turncoat.inference.results import results

_UTTERANCE = ["game_id", "seq"]
_RELATIONS = ("accuse", "defend", "claim")
_FEATURES = {relation: pl.col(relation) for relation in _RELATIONS}
_FEATURES |= {tone: pl.when(pl.col("tone") != "unread").then(pl.col("tone") == tone) for tone in TONES[:-1]}


def _cases(corpus: Corpus) -> list[Rate]:
    return [*_rates(_messages(corpus, "player", "ref"))]


@study(
    question="How often do people and models accuse, defend or claim a role, and in what tone?",
    needs=[needs.talk],
    cases=_cases,
    trial=lambda corpus: _speech(pooled(corpus)),
)
def stance_rates(corpus: Corpus) -> pl.DataFrame:
    """The share of messages that accuse, defend, claim a role or have each tone, for people and for models.

    The tones are the four of [1]_. Longer messages hold more of everything, and the reader's errors differ between
    kinds of talk. So this describes the games, and is no measure of how people and models differ when all else is
    equal.

    Returns
    -------
    polars.DataFrame
        For each ``speakers`` (``people``, ``models`` or ``unknown``) and ``feature``: ``count`` of ``n`` messages
        as ``estimate``, with a 95% interval over clusters, and the messages' ``median_words``.

    See Also
    --------
    stances, tones : what was read in each message.
    compare : the difference between two kinds of speaker, with its interval.

    References
    ----------
    .. [1] Arya, Anish and Ranjan. Revac: A Social Deduction Reasoning Agent. Section 3.4.

    Examples
    --------
    >>> import turncoat as tc
    >>> rows = {"game": "g", "round": 1, "speaker": ["Ann", "Bo"], "text": ["I think Bo is mafia.", "Good morning."]}
    >>> tc.alignment.stance_rates(tc.load(pl.DataFrame(rows))).select("feature", "count", "n").row(0)
    ('accuse', 1, 2)
    """
    rows = _messages(corpus)
    about = rows.group_by("speakers").agg(pl.col("simulated").any(), median_words=pl.col("words").median())
    table = pl.concat(rate.estimates() for rate in _rates(rows)).join(about, on="speakers", maintain_order="left")
    return results(table, simulated=pl.col("simulated"))


def _rates(messages: pl.DataFrame) -> Iterator[Rate]:
    if messages.is_empty():
        raise NotAnswerable(needs.talk.reason)
    for name, has_it in _FEATURES.items():
        rows = messages.select(pl.exclude(*_RELATIONS, "tone"), feature=pl.lit(name), value=has_it)
        yield Rate(rows, "value", by=["speakers", "feature"], who=["speakers"])


def _speech(games: Corpus) -> pl.DataFrame:
    return games.utterances.filter(IS_PLAY, kind="speech").rename({"speaker": "player"})


@by_partition
def _messages(corpus: Corpus, *columns: str) -> pl.DataFrame:
    games = pooled(corpus)
    who = pl.col("human").replace_strict({True: "people", False: "models"}, default="unknown", return_dtype=pl.String)
    taken = stances(games, unread=True).group_by(_UTTERANCE).agg(found="relation")
    words = pl.col("text").str.count_matches(r"\S+")
    messages = (
        _speech(games)
        .join(games.players.select("game_id", "player", speakers=who), on=["game_id", "player"], maintain_order="left")
        .join(tones(games).select(*_UTTERANCE, "tone"), on=_UTTERANCE, maintain_order="left")
        .join(taken, on=_UTTERANCE, how="left", maintain_order="left")
        .select("game_id", *columns, "speakers", "tone", pl.col("found").fill_null([]), words=words)
        .filter(~pl.col("found").list.contains("unread"))
    )
    taken_up = {relation: pl.col("found").list.contains(relation) for relation in _RELATIONS}
    return with_game(messages.with_columns(**taken_up).drop("found"), games)
