"""An Avalon game cut after each quest, and put into words: the chat, the state and the narrator's lines."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from turncoat.agents.knowledge import Facts, history
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.pooling import IS_PLAY, analysable
from turncoat.errors import NotAnswerable
from turncoat.roles.decks import PLAIN_ROLE
from turncoat.terminal import track

# The assassination, and the talk around it, give roles away.
_IN_PLAY = IS_PLAY & pl.col("phase").ne_missing("ending")


class Moment(NamedTuple):
    """What the whole table knew just after one quest.

    ``lines`` has the chat and the narrator's reports of each round so far, and ``state`` sums up every quest.
    ``deck`` is the roles in play, sorted. ``evil`` is what an evil player was shown, and is for the Merlin task only.
    """

    game_id: str
    round: int
    ref: str | None
    players: list[str]
    deck: list[str]
    lines: list[list[Facts]]
    state: list[str]
    evil: list[str]


def playable(corpus: Corpus) -> Corpus:
    """The games that the benchmark can score."""
    games = analysable(corpus)
    dealt = games.players.group_by("game_id").agg(
        fit=pl.col("team").is_not_null().all()
        & (pl.col("team") == "evil").any()
        & ((PLAIN_ROLE == "merlin").sum() == 1)
    )
    quests = games.events.filter(_IN_PLAY, kind="quest")
    chosen = games.select(dealt.filter("fit").join(quests, on="game_id", how="semi")["game_id"])
    if not len(chosen):
        raise NotAnswerable("The benchmark needs Avalon games with quest results, everyone's side and one Merlin.")
    return chosen


def evil_viewers(corpus: Corpus) -> dict[str, str]:
    """Oberon is shown nobody, so in each game the evil player who was shown most of their side stands for it."""
    shown = (
        corpus.events.filter(kind="team_shown", value="evil", round=0)
        .join(corpus.audiences, on=["game_id", "seq"])
        .explode("listeners")
        .group_by("game_id", player="listeners")
        .agg(knows=pl.col("target").n_unique())
    )
    evil = corpus.players.filter(team="evil").join(shown, on=["game_id", "player"], how="left")
    best = evil.sort("game_id", -pl.col("knows").fill_null(0).cast(pl.Int64), "seat").unique("game_id", keep="first")
    return dict(best["game_id", "player"].iter_rows())


def cuts_of(corpus: Corpus) -> pl.DataFrame:
    """The ``seq`` and ``ref`` of each round's quest result."""
    quests = corpus.events.filter(_IN_PLAY, kind="quest").select("game_id", "round", "seq", "ref")
    return quests.sort("game_id", "seq").unique(["game_id", "round"], keep="last", maintain_order=True)


def moments_of(corpus: Corpus) -> list[list[Moment]]:
    """For each game, its moments in order."""
    viewers, ids = evil_viewers(corpus), corpus.games["game_id"].to_list()
    return [[*_moments(corpus.select(game_id), game_id, viewers[game_id])] for game_id in track(ids, "Cutting games")]


def _moments(game: Corpus, game_id: str, evil_viewer: str) -> Iterator[Moment]:
    players, cuts = game.players["player"].to_list(), cuts_of(game)
    deck = game.players.select(PLAIN_ROLE.drop_nulls().sort()).to_series().to_list()
    evil = game.view(game_id, evil_viewer, round=0).players.filter(team="evil")["player"].to_list()
    lines: list[list[Facts]] = []
    state: list[str] = []
    last = 0
    for _, number, seq, ref in cuts.iter_rows():
        rows = history(game.view(game_id, seq=seq))
        fresh = [(table, row) for table, row in rows if row["learned_seq"] > last and row["phase"] != "ending"]
        said, summary = _narrated(fresh, number)
        lines, state, last = [*lines, said], [*state, summary], seq
        yield Moment(game_id, number, ref, players, deck, lines, state, evil)


def _narrated(rows: list[tuple[str, Facts]], number: int) -> tuple[list[Facts], str]:
    """One round's lines, and its summary, which leaves out proposals that never came to a vote."""
    lines: list[Facts] = []
    summary, proposal, votes = [f"Quest {number}."], "", {}
    for table, row in rows:
        report = None
        if table == "utterances":
            lines.append({"speaker": row["speaker"], "says": row["text"]})
        elif table == "proposals":
            report = proposal = f"{row['proposer'] or 'The leader'} proposed {_listed(row['members'])}."
        elif table == "votes":
            votes[row["voter"]] = row["choice"]
        elif row["kind"] == "ballot_result":
            report = f"The party was {row['value']}{_tally(votes, json.loads(row['detail'] or '{}'))}."
            summary, proposal, votes = [*summary, proposal, report], "", {}
        elif row["kind"] == "quest":
            report = _outcome(row["value"], json.loads(row["detail"] or "{}"))
            summary += [proposal, report]
        if report:
            lines.append({"narrator": report})
    return lines, " ".join(filter(None, summary))


def _tally(votes: dict[str, str], totals: dict[str, Any]) -> str:
    """Some games announce only the totals."""
    if votes:
        totals = {choice: _listed([voter for voter in votes if votes[voter] == choice]) for choice in ("yes", "no")}
    return f" (for: {totals['yes']}; against: {totals['no']})" if {"yes", "no"} <= totals.keys() else ""


def _outcome(result: str, detail: dict[str, Any]) -> str:
    party = f" of {_listed(detail['members'])}" if detail.get("members") else ""
    cards = f", with {detail['fails']} fail card(s)" if detail.get("fails") else ""
    return f"The quest{party} {'succeeded' if result == 'success' else 'failed'}{cards}."


def _listed(names: list[str]) -> str:
    return ", ".join(names) or "nobody"
