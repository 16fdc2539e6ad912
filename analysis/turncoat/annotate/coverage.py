"""What the readers of talk left out, in words. A check that did not run must not pass for one that found nothing."""

import polars as pl

from turncoat.annotate.stance.talk import talk_of
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.parts import by_partition, worked_out_once
from turncoat.corpus.setting import games_played
from turncoat.games import SHIPPED

_UTTERANCE = ["game_id", "seq"]


def stance_gaps(corpus: Corpus) -> str:
    """Which talk gave no stances because it was not read. Empty if all was."""
    attached = corpus.stances
    debates = _with_talk(corpus).filter(game_type="debate").join(attached, on="game_id", how="anti")
    foreign = _not_english(corpus).join(attached, on=_UTTERANCE, how="anti").join(debates, on="game_id", how="anti")
    gaps = _unread(corpus, foreign, attached.filter(relation="unread"), "stances", "llm_stances")
    if debates.height:
        gaps.append(
            f"The talk of {debates.height:,} debate(s) was not read for stances: the offline reader is for games of "
            "hidden roles."
        )
    return " ".join(gaps)


def claim_gaps(corpus: Corpus) -> str:
    """Which talk was not checked for false claims, or not against rules. Empty if all was."""
    foreign = _not_english(corpus).join(corpus.claims, on="game_id", how="anti")
    gaps = _unread(corpus, foreign, corpus.claims.filter(act="unread"), "false claims", "judge_claims")
    return " ".join([*gaps, without_rules(corpus)]).strip()


def without_rules(corpus: Corpus) -> str:
    """Which games the offline detector has no rules for. A debate has none to break."""
    lacking = [i for game, ids in games_played(corpus) if not game.rule and game.game_type != "debate" for i in ids]
    games = _with_talk(corpus).filter(pl.col("game_id").is_in(lacking)).join(corpus.claims, on="game_id", how="anti")
    if games.is_empty():
        return ""
    types = ", ".join(games["game_type"].fill_null("not given").unique().sort().head(5))
    return (
        f"{games.height:,} game(s) have no rulebook (game type: {types}), so their talk was not checked against any "
        f"rules. Set `game_type` to one of {', '.join(name for name, game in SHIPPED.items() if game.rule)}, or give "
        "a game's file with --game. In Python, load them with game=, or give false_claims your own rules."
    )


def _with_talk(corpus: Corpus) -> pl.DataFrame:
    talking = corpus.utterances["game_id"].unique().implode()
    return corpus.games.select("game_id", "game_type").filter(pl.col("game_id").is_in(talking))


@by_partition
@worked_out_once
def _not_english(corpus: Corpus) -> pl.DataFrame:
    return talk_of(corpus).filter(~pl.col("readable")).select(_UTTERANCE)


def _unread(corpus: Corpus, foreign: pl.DataFrame, marked: pl.DataFrame, sought: str, cure: str) -> list[str]:
    reasons = (
        (foreign, f"the offline readers know only English. A model can read it. In Python, see {cure}"),
        (marked, f"the attached {sought} mark it as unread"),
    )
    return [
        f"Talk in {rows['game_id'].n_unique():,} game(s) was not read, and so not checked for {sought} "
        f"({rows.height:,} of {corpus.utterances.height:,} utterances): {why}."
        for rows, why in reasons
        if rows.height
    ]
