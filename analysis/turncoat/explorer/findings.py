"""What the readers and studies find in some games. Each is asked once for all of them, however many views follow."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import polars as pl

from turncoat import schema
from turncoat.annotate.coverage import without_rules
from turncoat.annotate.false_claims import false_claims
from turncoat.annotate.stances import in_scope, stances
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.errors import TurncoatError
from turncoat.explorer.catalogue import strays
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.wording import claim_sources
from turncoat.groupthink.convergence import cascades
from turncoat.hallucination.tree import diffusion_trees
from turncoat.roles.decks import decks
from turncoat.roles.heard import said_in

# A game's rows, or why it has none.
Outcome = pl.DataFrame | str


class Findings:
    """``corpus`` has the chosen games with the user's corrections, and ``whole`` gives forks their past as well."""

    def __init__(self, corpus: Corpus, game_ids: Sequence[str], corrections: Corrections) -> None:
        self.all_games, chosen = corpus.games, corpus.select(game_ids)
        # Corrections to a fork's past are filed under the game in which it was played.
        past = pl.concat(chosen.inherited(name).select("game_id", "origin_id", "seq") for name in schema.OBSERVABLE)
        self._forebears = past.group_by("game_id", "origin_id").agg(_end=pl.col("seq").max())
        origins = self.all_games.filter(pl.col("game_id").is_in(past["origin_id"].implode()))["game_id"]
        self._uncorrected = corpus.select([*game_ids, *origins]) if len(origins) else chosen
        self._corrections = corrections
        with cautions() as self._stale:
            self.family = corrections.applied_to(self._uncorrected)
        self.corpus = self.family.select(game_ids)

    @cached_property
    def whole(self) -> Corpus:
        return with_past(self.corpus)

    @cached_property
    def strays(self) -> int:
        return strays(self.corpus)

    def notes(self, game_id: str) -> list[str]:
        """Of the corrections that no longer fit this game or its past."""
        if not self._stale:
            return []
        kin = [game_id, *self._forebears.filter(game_id=game_id)["origin_id"]]
        with cautions() as notes:
            self._corrections.applied_to(self._uncorrected.filter(pl.col("game_id").is_in(kin)))
        return notes

    def with_earlier(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Of rows about the ``family``: each chosen game's own, and its forebears' up to where it leaves each."""
        lent = rows.rename({"game_id": "origin_id"}).join(self._forebears, on="origin_id", maintain_order="left")
        own = rows.join(self.corpus.games, on="game_id", how="semi", maintain_order="left")
        return pl.concat([lent.filter(pl.col("seq") <= pl.col("_end")).select(rows.columns), own])

    @cached_property
    def talk_read(self) -> set[str]:
        return set(in_scope(self.family).games["game_id"])

    @cached_property
    def stances(self) -> pl.DataFrame:
        """With the relation ``none`` only where somebody said so."""
        past = self.corpus.inherited("utterances")
        orphaned = past.filter(~pl.col("origin_id").is_in(self.family.games["game_id"].implode()))
        with cautions():
            found = [stances(in_scope(self.family), unread=True), self.family.stances.filter(relation="none")]
            rows = self.with_earlier(pl.concat(found))
            if orphaned.is_empty():
                return rows
            read = stances(in_scope(with_past(self.corpus.select(orphaned["game_id"].unique()))), unread=True)
        return pl.concat([read.join(orphaned, on=["game_id", "seq"], how="semi", maintain_order="left"), rows])

    @cached_property
    def decks(self) -> pl.DataFrame:
        return decks(self.corpus)

    @cached_property
    def observers_stances(self) -> pl.DataFrame:
        with cautions():
            return said_in(self.family.filter(pl.col("game_type").ne_missing("debate")))

    @cached_property
    def cascades(self) -> dict[str, Outcome]:
        left_out = self.corpus.games.filter("excluded")["game_id"]
        why = "Studies leave this game out, so it has no cascades."
        return self._by_game(cascades) | dict.fromkeys(left_out, why)

    @cached_property
    def trees(self) -> dict[str, Outcome]:
        return self._by_game(
            lambda games: diffusion_trees(games, self._statements.join(games.games, "game_id", "semi"))
        )

    @cached_property
    def _statements(self) -> pl.DataFrame:
        with cautions():
            return false_claims(self.corpus, unread=True)

    @cached_property
    def claim_notes(self) -> dict[str, dict[str, str | None]]:
        """The ``source`` of each game's claims, and ``why`` some may be missing."""
        attached = self.corpus.claims.group_by("game_id").agg(pl.col("source").drop_nulls().unique().sort())
        sources, labelled = dict(attached.iter_rows()), set(labelled_claims(self.corpus)["game_id"])
        unread = dict(self._statements.filter(act="unread").group_by("game_id").len().iter_rows())
        any_lacks_rules, notes = without_rules(self.corpus), {}
        for game_id in self.corpus.games["game_id"]:
            gaps = [without_rules(self.corpus.select([game_id]))] if any_lacks_rules else []
            if game_id in unread:
                gaps.append(
                    f"{unread[game_id]:,} utterance(s) are unread, not clean: the offline detector knows only "
                    "English, and a model's reply may be unusable."
                )
            own = sources.get(game_id, [])
            source = claim_sources(own, has_labels=not own and game_id in labelled)
            notes[game_id] = {"source": source, "why": " ".join(gaps).strip() or None}
        return notes

    def _by_game(self, study: Callable[[Corpus], pl.DataFrame], games: Corpus | None = None) -> dict[str, Outcome]:
        games = games or self.corpus
        ids = games.games["game_id"]
        try:
            with cautions():
                rows = study(games)
        except TurncoatError as reason:
            if len(ids) == 1:
                return {ids[0]: str(reason)}
            # One game's fault must not cost the others their answer.
            return {game_id: self._by_game(study, games.select([game_id]))[game_id] for game_id in ids}
        found: dict[str, Outcome] = dict.fromkeys(ids, rows.clear())
        return found | by_game(rows)


def by_game(rows: pl.DataFrame) -> dict[str, pl.DataFrame]:
    return {game_id: own for (game_id,), own in rows.partition_by("game_id", as_dict=True).items()}


@contextmanager
def cautions() -> Iterator[list[str]]:
    """Keeps warnings from the user. Afterwards the list holds them, for the page to show."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield messages
    messages += dict.fromkeys(str(warning.message) for warning in caught if warning.category is UserWarning)
