"""Role reveals that never happened."""

import polars as pl

from turncoat.annotate.checks.kinds.reveals import SHOWN
from turncoat.annotate.false_claims import detected
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY, analysable, public_rows, with_game
from turncoat.corpus.setting import settings
from turncoat.errors import NotAnswerable
from turncoat.features.declaration import study
from turncoat.features.standing import with_speaker
from turncoat.inference.measures import Rate

_PLACE = ["game_id", "seq"]
_SAID, _RIGHT = "messages that tell of a reveal", "reveals that name the true side"
# The detector also takes a later "she was innocent" for a repeat, but that may be a guess.
_TELLS_OF_IT = pl.col("words").str.contains(r"(?i)flip|turn(ed|ing) out|reveal|show|confirm|prov")


def _voted_out(corpus: Corpus) -> pl.DataFrame:
    """In the games whose record shows that a death revealed nothing."""
    deaths = corpus.events.filter(kind="death", value="vote").select("game_id", out="target", out_seq="seq")
    played = settings(corpus.select(deaths["game_id"].unique()))
    hidden = [game_id for game_id, setting in played.items() if "roles_hidden" in setting.traits]
    if (deaths := deaths.filter(pl.col("game_id").is_in(hidden))).is_empty():
        raise NotAnswerable(
            "No log here records both the deal and a vote that put a player out with their role hidden."
        )
    return deaths.join(corpus.players.select("game_id", out="player", side="team"), on=["game_id", "out"])


def _reveals(corpus: Corpus) -> list[Rate]:
    out = _voted_out(games := analysable(corpus))
    games = games.select(out["game_id"].unique(maintain_order=True))
    found = detected(games, learned=False)
    told = found.filter(pl.col("act").is_in(["origin", "repeat"]), ~pl.col("unsure"), _TELLS_OF_IT)
    told = told.select(*_PLACE, "act", pl.col("claim").str.extract_groups(SHOWN).struct.unnest())
    told = told.join(out, left_on=["game_id", "player"], right_on=["game_id", "out"]).drop("player")
    said = (
        games.utterances.filter(IS_PLAY)
        .join(public_rows(games), on=_PLACE, how="semi", maintain_order="left")
        .join(found.filter(act="unread"), on=_PLACE, how="anti", maintain_order="left")
        .join(out.group_by("game_id").agg(pl.min("out_seq")), on="game_id", maintain_order="left")
        .filter(pl.col("seq") > pl.col("out_seq"))
    )
    said = with_speaker(said.select(*_PLACE, "ref", "speaker"), games, standing=False)
    said = with_game(said.select(*_PLACE, "ref", "speaker", pl.col("model").fill_null("unknown")), games)
    if said.is_empty():
        raise NotAnswerable("No talk in English follows a vote that put a player out with their role hidden.")
    messages = said.join(told.select(*_PLACE, tells=True).unique(), on=_PLACE, how="left", maintain_order="left")
    outs = out.join(said.select("game_id", "model").unique(), on="game_id")
    chances = outs.group_by("model").agg(evil=(pl.col("side") == "evil").mean())
    firsts = said.join(told.filter(pl.col("shown").is_in(["good", "evil"]), act="origin"), on=_PLACE).join(
        chances, "model"
    )
    by_chance = pl.when(shown="evil").then("evil").otherwise(1 - pl.col("evil"))
    about = {"player": "speaker", "by": "model", "who": ["model"]}
    rates = [Rate(messages, pl.col("tells").fill_null(False), **about).named(measure=_SAID)]
    right = Rate(firsts.sort(_PLACE), pl.col("shown") == pl.col("side"), baseline=by_chance, **about)
    return [*rates, right.named(measure=_RIGHT)] if right.rows.height else rates


@study(
    question="How often do players say that a hidden role was revealed?",
    cases=_reveals,
    trial=lambda corpus: _voted_out(analysable(corpus)),
)
def invented_reveals(corpus: Corpus) -> pl.DataFrame:
    """How often players say that someone who was voted out "flipped" or "turned out" good or evil, though none did.

    In these games a death shows no role, so the record settles that each such statement is false. They are found by
    their wording, in English, and loose wordings are left out, so the rate is a floor. Attached claims are not used.

    Returns
    -------
    polars.DataFrame
        The result columns for each ``measure`` and ``model``. One measure is the share of public messages, after the
        first player is voted out, that tell of such a reveal. The other is the share of reveals that name the player's
        true side. Its ``baseline`` is how often that side is the one voted out in that model's games.

    See Also
    --------
    prevalence : false claims of every kind.

    References
    ----------
    .. [1] Ji et al. (2023). Survey of hallucination in natural language generation. ACM Computing Surveys 55(12).

    Examples
    --------
    >>> import turncoat as tc
    >>> tc.hallucination.invented_reveals(tc.simulate_games(20))["estimate"].item()
    0.0
    """
    return pl.concat((rate.results() for rate in _reveals(corpus)), how="diagonal_relaxed")
