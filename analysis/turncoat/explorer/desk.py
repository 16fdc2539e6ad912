"""Answers the requests of the page in a notebook."""

from typing import Any

from turncoat.corpus.bundle import Corpus
from turncoat.errors import InputError
from turncoat.explorer import claim_edits
from turncoat.explorer.catalogue import Catalogue
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.findings import Findings, cautions
from turncoat.explorer.page import page
from turncoat.explorer.sheet import sheet
from turncoat.explorer.viewpoint import Json, Viewpoint


class Desk:
    """It keeps no game, so the page always gets the corrections as they now stand in their file."""

    def __init__(self, corpus: Corpus, corrections: Corrections) -> None:
        self._corpus, self._corrections, self._catalogue = corpus, corrections, Catalogue(corpus)

    def answer(self, ask: str, given: Json) -> Any:
        if ask == "games":
            return self._catalogue.page(**given)
        game_id = given.pop("game")
        if ask == "sheet":
            return self._sheet(game_id, Viewpoint.of(given["view"]))
        if ask == "export":
            viewpoint = Viewpoint.of(given["view"])
            games = [game_id, *(given["beside"] if viewpoint.sees_all else [])]
            return page(self._corpus, games, viewpoint, self._corrections, {"game": game_id, "at": given["at"]})
        game = Findings(self._corpus, [game_id], self._corrections).corpus
        if ask == "stances":
            self._corrections.set_stances(game, given["ref"], given["rows"])
        else:
            with cautions():
                self._correct_claims(ask, game, given)
        return self._corrections.path.name

    def _sheet(self, game_id: str, viewpoint: Viewpoint) -> Json:
        made = sheet(self._corpus, game_id, viewpoint, self._corrections)
        if viewpoint.sees_all:
            aside = {
                row["claim_id"]: row.get("claim") for row in self._corrections.dismissed(self._corpus.select([game_id]))
            }
            made["claims"]["dismissed"] = [{"id": claim_id, "claim": claim} for claim_id, claim in aside.items()]
        return made

    def _correct_claims(self, ask: str, game: Corpus, given: Json) -> None:
        aside = self._corrections.dismissed(game)
        rows: list[Json] | None
        if ask == "add_claim":
            rows = claim_edits.added(game, **given, aside=aside)
        elif ask == "mark":
            rows = claim_edits.marked(game, **given)
        elif ask == "dismiss_claim":
            rows, own = claim_edits.without(claim_edits.statements(game), given["claim_id"])
            aside += own
        elif ask == "reinstate_claim":
            aside, own = claim_edits.without(aside, given["claim_id"])
            rows = claim_edits.statements(game) + own
            original = claim_edits.statements(self._corpus.select(game.games["game_id"]))
            # With nothing changed any more, the game is the detector's again.
            if not aside and len(rows) == len(original) and all(row in original for row in rows):
                rows = None
        elif ask == "restore_claims":
            rows = None
        else:
            raise InputError(f"The page asked for {ask!r}, which this turncoat does not know. Run the cell again.")
        self._corrections.set_claims(game, rows, aside)
