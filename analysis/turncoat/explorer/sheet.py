"""All that the page gets of one game from one viewpoint. What a viewpoint could not know never leaves this module."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.explorer import parts
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.findings import Findings
from turncoat.explorer.history import History, histories
from turncoat.explorer.lines import Transcript
from turncoat.explorer.sights import PUBLIC, Sights
from turncoat.explorer.viewpoint import Json, Viewpoint
from turncoat.games import game_of

_OPEN_FACTS = ("game_id", "corpus", "game_type", "simulated", "question", "excluded")
_SECRET_FACTS = ("winner", "truth", "flags", "parent_id", "fork_seq", "fork_ref", "intervention")
_GAMES_AT_ONCE = 40
_NO_VERDICTS = (
    "False claims are judged from the whole log, private talk included, so only the all-seeing view has them."
)


def sheet(corpus: Corpus, game_id: str, viewpoint: Viewpoint, corrections: Corrections) -> Json:
    return next(sheets(Findings(corpus, [game_id], corrections), {game_id: [viewpoint]}))[0]


def sheets(findings: Findings, wanted: Mapping[str, Sequence[Viewpoint]]) -> Iterator[list[Json]]:
    """Those of each game in turn."""
    waiting = iter(wanted)
    while ids := [*islice(waiting, _GAMES_AT_ONCE)]:
        sights = Sights(findings, [(game_id, viewpoint) for game_id in ids for viewpoint in wanted[game_id]])
        games = histories(findings, ids)
        for game_id in ids:
            episodes, notes = parts.episodes_of(findings.cascades[game_id]), findings.notes(game_id)
            yield [
                _sheet(findings, sights, games[game_id], viewpoint, episodes) | {"notes": notes}
                for viewpoint in wanted[game_id]
            ]


def _sheet(
    findings: Findings, sights: Sights, history: History, viewpoint: Viewpoint, episodes: list[list[Json]] | str
) -> Json:
    facts, secret = history.facts, viewpoint.sees_all
    game_id, sight = facts["game_id"], (facts["game_id"], viewpoint)
    transcript = Transcript(history, viewpoint, sights.learned(sight))
    observer = (game_id, PUBLIC) if secret else sight
    claims: Json = {"items": [], "why": _NO_VERDICTS}
    if secret:
        claims = findings.claim_notes[game_id] | parts.claim_part(findings.trees[game_id], history, transcript)
    deck = game_of(facts["game_type"], facts["game_definition"]).deck(len(history.players))
    return {
        "view": viewpoint.key,
        "about": {name: facts[name] for name in (*_OPEN_FACTS, *(_SECRET_FACTS if secret else ()))},
        "relatives": _relatives(findings.all_games, facts) if secret else [],
        # Among people, who is an agent may be the game's best-kept secret.
        "players": history.players if secret else [{"player": player["player"]} for player in history.players],
        "parties": list(deck.parties) if deck else [],
        "issues": _issues(history, secret),
        "strays": findings.strays,
        "lines": transcript.lines,
        "edges": parts.edge_part(sights.edges(sight), history, transcript, talk_read=game_id in findings.talk_read),
        "roles": parts.role_part(sights.chances(observer), transcript, sights.learned(observer), sees_all=secret),
        "cascades": parts.cascade_part(episodes, history, transcript, sees_all=secret),
        "claims": claims,
    }


def _relatives(games: pl.DataFrame, facts: Json) -> list[Json]:
    kin = (pl.col("parent_id") == facts["game_id"]) | (pl.col("game_id") == pl.lit(facts["parent_id"], pl.String))
    return games.filter(kin).select("game_id", "winner", "fork_ref", "intervention").to_dicts()


def _issues(history: History, secret: bool) -> list[Json]:
    """A reader's message may quote the log, so other views learn only where a record is missing."""
    skipped = [issue for issue in history.issues if issue["severity"] == "error"]
    lost = [
        {"place": issue["ref"], "ref": ref, "skipped": True, "why": issue["message"] if secret else None}
        for issue, ref in zip(skipped, _refs_lost(history, [issue["ref"] for issue in skipped]), strict=True)
    ]
    doubted = [issue for issue in history.issues if secret and issue["severity"] != "error"]
    return lost + [{"place": issue["ref"], "skipped": False, "why": issue["message"]} for issue in doubted]


def _refs_lost(history: History, places: list[str | None]) -> Sequence[str | None]:
    """The refs that skipped records would have had, where the gaps that they leave tell.

    An issue names a place in a file. In a flat log that is no ref, since refs count each game's rows.
    """
    if not places:
        return []
    used = {row["ref"] for row in history.rows if not row["inherited"]}
    used.update(ref for _, belief in history.beliefs for ref in belief["refs"])
    counted = [str(number) for number in range(1, len(used) + len(places) + 1)]
    if used <= set(counted) and all(place and place.isdecimal() for place in places):
        gaps = dict(
            zip(
                sorted(set(places), key=lambda place: int(place or 0)),
                (ref for ref in counted if ref not in used),
                strict=False,
            )
        )
        return [gaps[place] for place in places]
    return places if used.isdisjoint(places) else [None] * len(places)
