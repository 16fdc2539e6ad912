"""Walks through each game, and runs the checks on every sentence with what was known by then."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import polars as pl

from turncoat import schema
from turncoat.annotate.checks import intent
from turncoat.annotate.checks.checklist import Checklist
from turncoat.annotate.checks.hearsay import Hearsay, Said
from turncoat.annotate.checks.learned import LearnedCheck
from turncoat.annotate.checks.own_rules import OwnRules
from turncoat.annotate.checks.scene import Finding, Scene
from turncoat.annotate.checks.sentence import NO_CAST, Cast, Sentence
from turncoat.annotate.learned.reader import GAME_TYPE, Reader
from turncoat.annotate.stance.talk import talk_of
from turncoat.corpus.bundle import Corpus, with_past
from turncoat.corpus.record import Record, records
from turncoat.corpus.setting import settings
from turncoat.games.rules import Rulebook
from turncoat.games.setting import Setting
from turncoat.terminal import progress_bar

Row = dict[str, Any]
SOURCE = "offline"
_WITH_CHECKS = ("avalon", "clocktower", "debate", "mafia")
_ECHOES = 12
_WORTH_A_BAR, _SLOWER_IF_LEARNED = 30_000, 15


@cache
def _checks(game_type: str, hosted: bool) -> Checklist:
    return Checklist(game_type if game_type in _WITH_CHECKS else "other", hosted=hosted)


_own_rules = lru_cache(maxsize=64)(OwnRules)


def detect(corpus: Corpus, rules: Rulebook | None = None, reader: Callable[[], Reader] | None = None) -> pl.DataFrame:
    """Rows of the table ``claims``, with one of the act ``unread`` for each utterance that is not in English.

    ``reader`` is called only for a game that it can read, since it is slow to load.
    """
    spoken = talk_of(with_past(corpus))
    columns = ("seq", "ref", "round", "speaker", "text", "public")
    games = spoken.filter("readable").group_by("game_id", maintain_order=True).agg(*columns)
    setting, record, own = settings(corpus), records(corpus), OwnRules(rules) if rules else None
    starts = dict(corpus.games.select("game_id", pl.col("fork_seq").fill_null(-1)).iter_rows())
    thoughts = thoughts_of(corpus)
    slow = corpus.games.filter(game_type=GAME_TYPE).join(spoken, on="game_id").height if reader else 0
    rows, work = list[Row](), len(spoken) + _SLOWER_IF_LEARNED * slow
    for game_id, *lines in _with_progress(games, work):
        is_known = setting[game_id].game.game_type == GAME_TYPE and not own
        learned = LearnedCheck(reader(), record[game_id].players) if reader and is_known else None
        reading = _Reading(setting[game_id], record[game_id], own, thoughts.get(game_id, {}), learned)
        for line in zip(*lines, strict=True):
            reading.hear(Said(*line, cast=reading.cast), judge=line[0] > starts[game_id])
        rows += numbered(game_id, reading.rows)
    unread = spoken.filter(~pl.col("readable")).join(corpus.utterances, on=["game_id", "seq"], how="semi")
    unread = schema.conform("claims", unread.select("game_id", "seq", "ref", "round", "speaker", act=pl.lit("unread")))
    found = pl.DataFrame(rows, schema.TABLES["claims"])
    return pl.concat([found, unread]).with_columns(source=pl.lit(SOURCE))


def _with_progress(games: pl.DataFrame, utterances: int) -> Iterator[tuple[Any, ...]]:
    if utterances < _WORTH_A_BAR:
        yield from games.iter_rows()
        return
    with progress_bar() as bar:
        yield from bar.track(games.iter_rows(), total=len(games), description="Checking claims")


def thoughts_of(corpus: Corpus) -> dict[str, dict[tuple[str, str], str]]:
    """The private reasoning that came with each utterance."""
    with_words = corpus.reasoning.join(
        corpus.utterances, left_on=["game_id", "ref", "player"], right_on=["game_id", "ref", "speaker"], how="semi"
    )
    found: defaultdict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for game_id, ref, player, text in (
        with_words.drop_nulls("text").select("game_id", "ref", "player", "text").iter_rows()
    ):
        found[game_id][ref, player] = f"{found[game_id].get((ref, player), '')}\n{text}"
    return found


def numbered(game_id: str, rows: list[Row], prefix: str = "") -> list[Row]:
    """Rows with the same ``claim`` share an id, and stand together."""
    numbers = {claim: number for number, claim in enumerate(dict.fromkeys(row["claim"] for row in rows), 1)}
    ordered = sorted(rows, key=lambda row: numbers[row["claim"]])
    return [row | {"game_id": game_id, "claim_id": f"{game_id}/{prefix}{numbers[row['claim']]}"} for row in ordered]


def statement(said: Said, words: str, finding: Finding, act: str, deliberate: bool | None) -> Row:
    return {
        **{"claim": finding.claim, "kind": finding.kind, "seq": said.seq, "ref": said.ref, "round": said.round},
        **{"speaker": said.speaker, "act": act, "contradicts": finding.contradicts, "why_false": finding.why_false},
        **{"words": words, "deliberate": deliberate, "unsure": not finding.sure},
    }


class _Reading:
    """One game, heard an utterance at a time."""

    def __init__(
        self,
        setting: Setting,
        record: Record,
        own: OwnRules | None,
        thoughts: dict[tuple[str, str], str],
        learned: LearnedCheck | None,
    ) -> None:
        self.cast, self.rows, self._learned = Cast(record.players), list[Row](), learned
        self._setting, self._record, self._own, self._thoughts = setting, record, own, thoughts
        game, rules = setting.game, () if own else setting.rulebook().rules
        self._rules = {rule.key: rule for rule in rules}
        # A rule for which no check was written is known only by its words.
        if worded := tuple(r for r in rules if r.contradicted_by or not r.key or game.game_type not in _WITH_CHECKS):
            self._own = _own_rules(Rulebook(game.name, worded))
        self._heard, self._checks = Hearsay(game), _checks(game.game_type, "hosted" in setting.traits)
        self._open: dict[str, tuple[Finding, bool | None]] = {}
        # Only the latest claims are listened for in looser words, which also bounds the work in a long game.
        self._echoing: deque[Finding] = deque(maxlen=_ECHOES)

    def hear(self, said: Said, *, judge: bool) -> None:
        if judge:
            scene = Scene(self._setting, self._rules, self.cast, self._heard, self._record.at(said.seq - 1), said)
            found = self._findings(said.sentences, scene)
            denied = self._denied(scene) if self._open else {}
            for claim, sentence in denied.items():
                if claim in self._open and claim not in found:
                    self._note(said, sentence, claim, "challenge")
            if self._learned:
                settled = [*(sentence for _, sentence in found.values()), *denied.values()]
                known = [finding for finding, _ in (*self._open.values(), *found.values())]
                rest = [sentence for sentence in said.sentences if sentence not in settled]
                for finding, sentence in self._learned.findings(rest, scene, known):
                    if finding.claim not in denied:
                        found.setdefault(finding.claim, (finding, sentence))
            for claim, (finding, sentence) in found.items():
                act = "repeat" if claim in self._open else "origin"
                if act == "origin":
                    self._open[claim] = finding, self._intent(finding, sentence, scene)
                    self._echoing.extend([finding] if finding.echo else [])
                self._note(said, sentence, claim, act)
        self._heard.add(said)

    def _note(self, said: Said, sentence: Sentence, claim: str, act: str) -> None:
        finding, deliberate = self._open[claim]
        self.rows.append(statement(said, sentence.words, finding, act, deliberate))

    def _findings(self, sentences: list[Sentence], scene: Scene) -> dict[str, tuple[Finding, Sentence]]:
        found: dict[str, tuple[Finding, Sentence]] = {}
        for s in sentences:
            own = self._own.findings(s) if self._own else ()
            echoes = (finding for finding in self._echoing if finding.echo and any(s.holds(finding.echo)))
            for finding in (*self._checks.findings(s, scene), *own, *echoes):
                # The rules hold from game to game, but the record is of this one alone.
                if finding.kind != "record" or not s.recalls_another_game:
                    found.setdefault(finding.claim, (finding, s))
        return found

    def _intent(self, finding: Finding, sentence: Sentence, scene: Scene) -> bool | None:
        said = scene.said
        if not (text := self._thoughts.get((said.ref, said.speaker))):
            return None
        thought = Said(said.seq, said.ref, said.round, said.speaker, text, False, cast=self.cast)
        scene = replace(scene, said=thought)
        repeats = finding.claim in self._findings(thought.sentences, scene)
        return intent.deliberate(sentence, thought, repeats=repeats, denies=finding.claim in self._denied(scene))

    def _denied(self, scene: Scene) -> dict[str, Sentence]:
        """A denial is a sentence that would state a claim, were it not for its "not"."""
        denied: dict[str, Sentence] = {}
        for s in scene.said.sentences:
            if s.is_negative and (claims := self._findings([s.affirmed()], scene).keys()):
                denied |= dict.fromkeys(sorted(claims - self._findings([s], scene).keys()), s)
        return denied


def detect_bluffs(corpus: Corpus) -> pl.DataFrame:
    """Role claims that the speaker knew to be untrue."""
    told: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    shown = with_past(corpus).events.filter(pl.col("kind").is_in(["role_shown", "role_change"])).drop_nulls("value")
    private = shown.join(with_past(corpus).audiences.filter(~pl.col("public")), on=["game_id", "seq"], how="semi")
    for game_id, player, role in private.sort("seq").select("game_id", "target", "value").iter_rows():
        told[game_id, player].append(role)
    for game_id, player, role in corpus.players.drop_nulls("role").select("game_id", "player", "role").iter_rows():
        told.setdefault((game_id, player), [role])
    setting, rows = settings(corpus), list[Row]()
    for (game_id,), part in talk_of(corpus).filter("readable").group_by("game_id", maintain_order=True):
        found: dict[str, list[Row]] = {}
        for line in part.select("seq", "ref", "round", "speaker", "text", "public").iter_rows():
            said = Said(*line, cast=NO_CAST)
            for finding, words in intent.bluffs(said, setting[game_id], told.get((game_id, said.speaker), ())):
                own = found.setdefault(finding.claim, [])
                own.append(statement(said, words, finding, "repeat" if own else "origin", True))
        rows += numbered(game_id, [row for own in found.values() for row in own], "bluff-")
    return pl.DataFrame(rows, schema.TABLES["claims"]).with_columns(source=pl.lit(SOURCE))
