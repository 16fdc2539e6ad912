"""All that the page gets of one game from one viewpoint. What a viewpoint could not know never leaves this module."""

import warnings
from collections.abc import Callable
from functools import cached_property

import polars as pl

from turncoat import schema
from turncoat.annotate.stances import in_scope, stances
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.datasets.claim_labels import labelled_claims
from turncoat.errors import NotAnswerable, TurncoatError
from turncoat.explorer.corrections import Corrections
from turncoat.explorer.lines import Transcript
from turncoat.explorer.viewpoint import Json, Viewpoint, known_rows
from turncoat.explorer.wording import claim_sources
from turncoat.features.edges import ANSWERS, alignment_edges
from turncoat.features.labels import FULL_NAME, message_labels
from turncoat.groupthink.convergence import cascades
from turncoat.hallucination.tree import diffusion_trees
from turncoat.roles.observer import evidence

_OPEN_FACTS = ("game_id", "corpus", "game_type", "simulated", "question")
_SECRET_FACTS = ("winner", "truth", "flags", "excluded", "parent_id", "fork_seq", "fork_ref", "intervention")
_MOST_AGENTS = 50
_NO_VERDICTS = (
    "False claims are judged from the whole log, private talk included, so only the all-seeing view has them."
)


class Game:
    """One opened game, with the user's corrections. What its viewpoints share is worked out once."""

    def __init__(self, corpus: Corpus, game_id: str, corrections: Corrections) -> None:
        self.id, games = game_id, corpus.games
        own = corpus.select([game_id])
        # Corrections to a fork's past are filed under the game in which it was played.
        origins = games.filter(pl.col("game_id").is_in(own.inherited("utterances")["origin_id"].implode()))["game_id"]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            self._family = corrections.applied_to(corpus.select([game_id, *origins]) if len(origins) else own)
        self._notes = _messages(caught)
        self.corpus = self._family.select([game_id])
        self._facts = self.corpus.games.row(0, named=True)
        kin = (pl.col("parent_id") == game_id) | (pl.col("game_id") == pl.lit(self._facts["parent_id"], pl.String))
        self._relatives = games.filter(kin).select("game_id", "winner", "fork_ref", "intervention").to_dicts()

    def sheet(self, viewpoint: Viewpoint) -> Json:
        known = known_rows(self.corpus, viewpoint)
        transcript = Transcript(known | {"reasoning": self._thoughts(viewpoint)}, self._whole.audiences, viewpoint)
        said = self._stances.join(known["utterances"], on="seq", how="semi", maintain_order="left")
        for stance in said.select("seq", "relation", "target", "source").iter_rows(named=True):
            transcript.lines[transcript.steps[stance.pop("seq")]].setdefault("stances", []).append(stance)
        secret = viewpoint.sees_all
        labels = self._with_earlier(message_labels(self._family)).join(known["utterances"], on="seq", how="semi")
        # A log's own labels, such as Avalon-NLU's of deception, give the teams away.
        for seq, words, unread, source in labels.select("seq", FULL_NAME, "unread", "source").iter_rows():
            if secret or source is not None:
                transcript.lines[transcript.steps[seq]].setdefault("labels", []).append([words, unread])
        players = self.corpus.players.sort("seat").select("player", *(("role", "team", "model") if secret else ()))
        return {
            "view": viewpoint.key,
            "about": {name: self._facts[name] for name in (*_OPEN_FACTS, *(_SECRET_FACTS if secret else ()))},
            "relatives": self._relatives if secret else [],
            "notes": self._notes,
            "players": players.to_dicts(),
            "lines": transcript.lines,
            "edges": _part(lambda: self._edges(known, transcript)),
            "roles": _part(lambda: self._roles(viewpoint, known, transcript)),
            "cascades": _part(lambda: self._cascades(viewpoint, transcript)),
            "claims": self._claim_part(transcript) if secret else {"items": [], "why": _NO_VERDICTS},
        }

    def with_own_view(self) -> list[str]:
        """The players who learned anything other than the public did, or who have thoughts."""
        players = self.corpus.players["player"].to_list()
        heard = self._whole.audiences.filter(~pl.col("public") | (pl.col("listeners").list.len() < len(players)))
        apart = set(self._with_earlier(self._family.reasoning)["player"])
        for public, listeners in heard.select("public", "listeners").unique().iter_rows():
            apart.update(set(players).difference(listeners) if public else listeners)
        return [player for player in players if player in apart]

    @cached_property
    def _whole(self) -> Corpus:
        if self._facts["parent_id"] is None:
            return self.corpus
        whole = with_past(self.corpus)
        tables = {name: getattr(whole, name) for name in schema.OWN_TABLES}
        return Corpus(tables | {"stances": self._with_earlier(self._family.stances)})

    def _with_earlier(self, rows: pl.DataFrame) -> pl.DataFrame:
        """This game's rows, and those of its forebears up to where it leaves each."""
        ends = self.corpus.inherited("utterances").group_by(game_id="origin_id").agg(_end=pl.col("seq").max())
        past = rows.join(ends, on="game_id", maintain_order="left").filter(pl.col("seq") <= pl.col("_end")).drop("_end")
        return pl.concat([past.with_columns(game_id=pl.lit(self.id)), rows.filter(game_id=self.id)])

    def _thoughts(self, viewpoint: Viewpoint) -> pl.DataFrame:
        rows = self._with_earlier(self._family.reasoning).drop_nulls("text")
        if not viewpoint.sees_all:
            rows = rows.filter(pl.col("player") == pl.lit(viewpoint.viewer, pl.String)).with_columns(flag=None)
        return rows.with_columns(at="seq", inherited=pl.col("seq") <= (self._facts["fork_seq"] or -1))

    @cached_property
    def _stances(self) -> pl.DataFrame:
        """With the relation ``none`` only where somebody said so."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            found = stances(in_scope(self._whole), unread=True)
        return pl.concat([found, self._whole.stances.filter(relation="none")])

    def _edges(self, known: dict[str, pl.DataFrame], transcript: Transcript) -> list[Json]:
        # Made from the known rows alone, since one edge can rest on several.
        tables = {name: schema.conform(name, rows) for name, rows in known.items()}
        said = self._stances.join(known["utterances"], on="seq", how="semi")
        crowded = self._facts["game_type"] == "debate" and self.corpus.players.height > _MOST_AGENTS
        if crowded:
            warnings.warn(
                f"Answers tie every two agents, so with more than {_MOST_AGENTS} they are not drawn. "
                "tc.alignment.edges has them.",
                stacklevel=1,
            )
        elif not len(in_scope(self._whole)):
            warnings.warn(
                "These edges come from answers. A debate's talk gives none until it has stances.", stacklevel=1
            )
        silent = known["utterances"].join(said, on="seq", how="anti").select("game_id", "seq", relation=pl.lit("none"))
        tables["stances"] = pl.concat([said, schema.conform("stances", silent)])
        seen = Corpus(tables | {name: getattr(self.corpus, name) for name in ("games", "players", "ballots")})
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            edges = alignment_edges(seen, weights=dict.fromkeys(ANSWERS, 0) if crowded else None)
        if unread := said.filter(relation="unread").height:
            warnings.warn(
                f"{unread} utterance(s) are unread, not neutral: the reader knows only English.", stacklevel=1
            )
        votes_in, latest = {}, 0
        for seq in known["votes"]["seq"].sort():
            votes_in[seq] = latest = max(latest, transcript.steps[seq])
        items = []
        for edge in edges.select("seq", "actor", "target", "relation", "weight", "words").iter_rows(named=True):
            seq = edge.pop("seq")
            # To agree with an answer that is still hidden would give it away.
            step = votes_in[seq] if edge["relation"] in ANSWERS else transcript.steps[seq]
            items.append(edge | {"step": step, "line": transcript.steps[seq], "weight": round(edge["weight"], 3)})
        return items

    def _roles(self, viewpoint: Viewpoint, known: dict[str, pl.DataFrame], transcript: Transcript) -> list[Json]:
        moves = self._public_evidence if viewpoint.viewer is None else self._evidence(viewpoint.viewer)
        for message in moves[1]:
            warnings.warn(message, stacklevel=1)
        table, names = moves[0], self.corpus.players.sort("seat")["player"].to_list()
        reached = pl.col("public")
        if viewpoint.viewer is not None:
            reached = pl.col("listeners").list.contains(pl.lit(viewpoint.viewer))
        learned = dict(self._whole.audiences.filter(reached).group_by("seq").agg(pl.col("learned_seq").min()).rows())
        moments = pl.Series([line["at"] for line in transcript.lines], dtype=pl.Int64)
        first = table.head(len(names))
        start = first.with_columns(pl.col(f"p_{role}") - pl.col(f"{role}_change") for role in ("evil", "merlin"))
        items = {-1: _chances(start.to_dicts(), names) | {"step": -1}}
        # The observer weighs a yes or no against the rest of its ballot, so it must wait for the last of them.
        counted = known["votes"].filter(pl.col("choice").is_in(["yes", "no"]), pl.col("seq").is_in(list(learned)))
        last_votes = dict(counted.select("seq", last=pl.col("seq").sort_by("at", "seq").last().over("ballot")).rows())
        step, rows = 0, table.to_dicts()
        for at in range(0, len(rows), len(names)):
            seq = last_votes.get(rows[at]["seq"], rows[at]["seq"])
            # The all-seeing view shows the public's chances, which move only when the public learns.
            late = int(moments.search_sorted(learned[seq])) if viewpoint.sees_all else 0
            step = max(step, transcript.steps[seq], late)
            items[step] = _chances(rows[at : at + len(names)], names) | {"step": step}
        return list(items.values())

    @cached_property
    def _public_evidence(self) -> tuple[pl.DataFrame, list[str]]:
        return self._evidence(None)

    def _evidence(self, viewer: str | None) -> tuple[pl.DataFrame, list[str]]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            table = evidence(self._family, self.id, "shipped", viewer=viewer)
        # The advice on which option to pass is for callers of the observer.
        return table, [message.partition(" Pass ")[0] for message in _messages(caught)]

    @cached_property
    def _episodes(self) -> list[list[Json]]:
        if self._facts["excluded"]:
            raise NotAnswerable("Studies leave this game out, so it has no cascades.")
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return [rows.to_dicts() for rows in cascades(self.corpus).partition_by("episode_id")]

    def _cascades(self, viewpoint: Viewpoint, transcript: Transcript) -> list[Json]:
        if self._stances.filter(pl.col("seq").is_in(list(transcript.steps)), relation="unread").height:
            warnings.warn("Some talk is unread, so cascades in talk may be missing.", stacklevel=1)
        ends = {line["round"]: step for step, line in enumerate(transcript.lines)}
        items: list[Json] = []
        for rows in self._episodes:
            if any(row["seq"] not in transcript.steps for row in rows):
                continue
            marks = [{"step": transcript.steps[row["seq"]], "player": row["player"], "act": row["act"]} for row in rows]
            episode = {name: rows[0][name] for name in ("round", "channel", "side", "target", "size", "eligible")}
            if viewpoint.sees_all:
                episode |= {"id": rows[0]["episode_id"], "right": rows[0]["right"], "known": 0}
            else:
                # Who ends on which side is known only when the round is over, or in a debate the game.
                last = transcript.lines[max(mark["step"] for mark in marks)]["round"]
                episode |= {"id": str(len(items)), "known": ends[max(ends) if episode["side"] == "answer" else last]}
            items.append(episode | {"marks": sorted(marks, key=lambda mark: mark["step"])})
        return items

    def _claim_part(self, transcript: Transcript) -> Json:
        sources = self.corpus.claims["source"].drop_nulls().unique().sort().to_list()
        named = claim_sources(sources, has_labels=not sources and not labelled_claims(self.corpus).is_empty())
        return _part(lambda: self._claims(transcript)) | {"source": named}

    def _claims(self, transcript: Transcript) -> list[Json]:
        items = []
        for claim in diffusion_trees(self.corpus).partition_by("claim_id"):
            rows = claim.to_dicts()
            steps = {row["ref"]: transcript.steps[row["seq"]] for row in rows}
            marks = [
                {name: row[name] for name in ("act", "route", "words", "source")}
                | {"step": steps[row["ref"]], "player": row["speaker"], "from": steps.get(row["parent_ref"])}
                for row in rows
            ]
            facts = {name: rows[0][name] for name in ("claim", "kind", "why_false", "deliberate", "unsure", "source")}
            items.append(facts | {"id": rows[0]["claim_id"], "marks": marks})
        return items


def _chances(rows: list[Json], names: list[str]) -> Json:
    by_name = {row["player"]: row for row in rows}
    roles = [role for role in ("evil", "merlin") if rows[0][f"p_{role}"] is not None]
    return {role: [round(by_name[name][f"p_{role}"], 3) for name in names] for role in roles}


def _messages(caught: list[warnings.WarningMessage]) -> list[str]:
    return list(dict.fromkeys(str(warning.message) for warning in caught if warning.category is UserWarning))


def _part(work: Callable[[], list[Json]]) -> Json:
    """A part of the page has its ``items``, and ``why`` they are missing or need care."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            items = work()
        except TurncoatError as reason:
            return {"items": [], "why": str(reason)}
    return {"items": items, "why": " ".join(_messages(caught)) or None}
