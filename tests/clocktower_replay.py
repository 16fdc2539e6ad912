"""Feeds the rules the deal and the moves of a recorded game, and notes wherever the record says otherwise."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl

from turncoat.arenas.clocktower.characters import TITLES, character_named
from turncoat.arenas.clocktower.day import Block, Day
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.information import NONE, TRUTH
from turncoat.arenas.clocktower.night import night
from turncoat.arenas.clocktower.steps import Acted, BecameImp, Died, Pick, Rules, Ruling, Told
from turncoat.corpus.builder import Row
from turncoat.corpus.bundle import Corpus

_ACTIONS = {"Poisoner": "poison", "Monk": "protect", "Imp": "kill", "Butler": "serve"}


class Count(NamedTuple):
    round: int
    nominee: str
    yes: int
    living: int


class Check(NamedTuple):
    """One thing as it was ``logged`` and as it is ``ruled``. ``context`` has what may explain a difference."""

    game_id: str
    ref: str | None
    what: str
    logged: Any
    ruled: Any
    context: Row

    @property
    def differs(self) -> bool:
        return bool(self.logged != self.ruled)


def replay(corpus: Corpus) -> list[Check]:
    """Every comparison in every game. Where a log does not name the red herring, the one that fits best is taken."""
    checks = []
    for game_id in corpus.games["game_id"]:
        record = Record(corpus.select(game_id))
        tries = (Replay(record, herring).run() for herring in record.red_herrings())
        checks += min(tries, key=lambda found: sum(check.differs for check in found))
    return checks


class Record:
    """One game's tables as rows, in the order that things happened."""

    def __init__(self, game: Corpus) -> None:
        self.about, self.seats = game.games.row(0, named=True), game.players.sort("seat").to_dicts()
        happened = pl.concat([game.events, game.proposals], how="diagonal").sort("seq").to_dicts()
        self.rows = [row | {"detail": json.loads(row["detail"] or "{}")} for row in happened]
        self.votes = game.votes.sort("seq").to_dicts()
        self.listeners = dict(game.audiences.unique("seq", keep="first").select("seq", "listeners").iter_rows())

    def red_herrings(self) -> Sequence[str | None]:
        tokens = (row["detail"]["reminder_tokens"] for row in self.rows if row["kind"] == "state")
        if named := next(filter(None, (own.get("Fortuneteller_Red_Herring") for own in tokens)), None):
            return [named]
        in_play = any(seat["role"] == "Fortuneteller" for seat in self.seats)
        return [seat["player"] for seat in self.seats if seat["team"] == "good"] if in_play else [None]


class Replay:
    """The Storyteller rules as the log did, where that is allowed. After a difference, the game follows the log."""

    def __init__(self, record: Record, red_herring: str | None) -> None:
        self._record, self._checks = record, list[Check]()
        self._game = game = Grimoire({seat["player"]: seat["role"] for seat in record.seats})
        game.red_herring = red_herring
        for seat in record.seats:
            if believed := json.loads(seat["meta"] or "{}").get("believed_role"):
                game.believed[seat["player"]] = believed
        self._deaths = list[tuple[str, str]]()
        #: The rows of the phase under way, and those of a night that the rules have not come to.
        self._rows, self._unmet = list[Row](), list[Row]()
        #: The votes since the last execution at dusk.
        self._counts = list[Count]()
        self._virgin_fired = False

    def run(self) -> list[Check]:
        game, rows = self._game, self._record.rows
        for row in rows:
            if row["value"] == "before_log":
                game.living.remove(row["target"])
        # A resumed log begins with the state of the day before.
        played = [row for row in rows if row["phase"] in ("night", "day") and row["kind"] != "state"]
        if played and played[0]["round"] > 1:
            self._resume(next(row["detail"]["reminder_tokens"] for row in rows if row["kind"] == "state"))
        for number, phase in dict.fromkeys((row["round"], row["phase"]) for row in played):
            self._rows, self._deaths = [row for row in played if (row["round"], row["phase"]) == (number, phase)], []
            if phase == "night":
                self._night(number)
            else:
                self._day()
            deaths = [(row["target"], row["value"]) for row in self._rows if row["kind"] == "death"]
            self._check(self._rows[-1], "deaths", deaths, self._deaths)
        self._check(rows[-1], "winner", self._record.about["winner"], game.winner)
        return self._checks

    def _resume(self, tokens: Row) -> None:
        game = self._game
        game.executed, game.virgin_spent = tokens.get("Undertaker_Executed"), "Virgin_Power_Used" in tokens
        first = {vote["voter"]: vote for vote in reversed(self._record.votes)}
        game.votes_spent = {voter for voter, vote in first.items() if vote["automatic"] and voter not in game.living}

    def _check(self, row: Row, what: str, logged: Any, ruled: Any, **context: Any) -> None:
        context |= {"round": row["round"], "poisoned": self._game.characters.get(self._game.poisoned or "")}
        self._checks.append(Check(self._record.about["game_id"], row["ref"], what, logged, ruled, context))

    def _follow(self, rules: Rules[Any]) -> Any:
        answer: Any = None
        while True:
            try:
                step = rules.send(answer)
            except StopIteration as end:
                return end.value
            answer = None
            match step:
                case Ruling():
                    answer = next((own for own in self._as_logged(step) if own in step.options), None)
                    answer = answer or (step.truths or step.options)[0]
                case Pick():
                    answer = self._picked(step)
                case Told():
                    self._compare(step)
                case Acted(action="slayer" | "virgin"):
                    pass
                case Acted():
                    self._unmet.remove(self._find(step.player, step.action))
                case Died():
                    self._deaths.append((step.player, step.cause))
                case BecameImp():
                    heirs = [row["target"] for row in self._rows if row["kind"] == "role_change"]
                    self._check(self._rows[-1], "new Demon", step.player if step.player in heirs else None, step.player)

    def _find(self, player: str, topic: str) -> Row:
        """The first row of the night that is still to be met, and is this player's own."""
        return next((row for row in self._unmet if (row["actor"], row["value"]) == (player, topic)), {})

    def _as_logged(self, ruling: Ruling) -> Iterable[str | None]:
        """The answers that would give what the log has, the best first."""
        topic = "evil_team" if ruling.topic == "bluff" else self._game.shown(ruling.player).lower()
        told = self._find(ruling.player, topic).get("detail", {})
        match ruling.topic:
            case "bluff":
                return [*told.get("not_in_play", ())]
            case "character":
                return [told.get("shown_character") or told.get("learned_character") or NONE]
            case "player" | "decoy":
                return [*told.get("players", ())]
            case "number" | "answer":
                return map(str, (told.get(key) for key in ("evil_pairs", "evil_count", "result")))
            case "grimoire":
                seen = told.get("characters", {})
                moved = [player for player, own in self._game.characters.items() if seen.get(player, own) != own]
                return [f"{' and '.join(moved)} swapped", TRUTH]
            case "heir":
                return [row["target"] for row in self._rows if row["kind"] == "role_change"]
            case "victim":
                # A failed attack does not say on whom it fell, so it is put on someone who is safe.
                safe = [p for p in self._game.living if p == self._game.protected or self._game.works(p, "Soldier")]
                return [*(row["target"] for row in self._rows if row["kind"] == "death"), *safe]
        cause = "virgin" if topic == "virgin" else "slayer"
        fired = any(row["kind"] == "death" and row["value"] == cause for row in self._rows)
        return ["yes" if fired else "no"]

    def _picked(self, pick: Pick) -> Sequence[str]:
        row = self._find(pick.player, _ACTIONS.get(pick.character) or pick.character.lower())
        if not row:
            lost = [own for own in self._rows if own["kind"] == "invalid_action" and own["actor"] == pick.player]
            self._check(self._rows[0], "night choice", bool(lost), True, character=pick.character)
            return ()
        chosen: list[str] = row["detail"].get("choices") or [row["target"]]
        self._check(row, "night choice", chosen, [player for player in chosen if player in pick.options])
        return chosen

    def _night(self, number: int) -> None:
        woken = (row for row in self._rows if row["kind"] in ("information", "night_action"))
        # The Minions may be told together.
        self._unmet = [row | {"actor": player} for row in woken for player in self._record.listeners[row["seq"]]]
        self._follow(night(self._game, number))
        for row in self._unmet:
            game, player = self._game, row["actor"]
            state = {"character": game.characters[player], "dead": player not in game.living, "over": game.winner}
            self._check(row, "waking", {row["value"]: row["detail"]}, None, **state)

    def _compare(self, told: Told) -> None:
        game, row = self._game, self._find(told.player, told.topic)
        what = "impaired information" if game.is_impaired(told.player) and told.topic != "evil_team" else "information"
        context = {"topic": told.topic, "player": told.player, "after_virgin": self._virgin_fired}
        if not row:
            self._check(self._rows[0], what, None, told.detail, **context)
            return
        self._unmet.remove(row)
        logged, ruled = dict(row["detail"]), told.detail
        if told.topic == "spy":
            logged, ruled = {"characters": self._characters_in(row["text"])}, {"characters": ruled["characters"]}
        elif told.topic == "evil_team":
            evil = [player for player in game.players if game.is_evil(player) and player != told.player]
            named = [player for player in evil if re.search(rf"\b{re.escape(player)}\b", row["text"])]
            self._check(row, what, {"allies": named}, {"allies": evil}, **context)
            logged, ruled = ({key: own[key] for key in own if key == "not_in_play"} for own in (logged, ruled))
            context["believed"] = [*game.believed.values()]
        if logged or ruled:
            self._check(row, what, logged, ruled, **context)

    def _characters_in(self, grimoire: str) -> dict[str, str | None]:
        titles = "|".join({*TITLES, *TITLES.values()})
        found = {player: re.search(rf"\b{re.escape(player)}: ({titles})\b", grimoire) for player in self._game.players}
        return {player: match and character_named(match[1]) for player, match in found.items()}

    def _day(self) -> None:
        day = Day(self._game)
        for row in self._rows:
            if row["kind"] == "nomination":
                self._nomination(day, row)
            elif row["kind"] == "ability" and row["value"] == "slayer":
                allowed = row["target"] in day.marks(row["actor"]) and not day.is_over
                self._check(row, "shot", True, allowed, dead=row["actor"] not in self._game.living)
                self._follow(day.shoot(row["actor"], row["target"]))
        executed = next((row for row in self._rows if row["kind"] == "execution"), None)
        self._virgin_fired = self._game.executed is not None
        if not day.is_over:
            logged = executed["target"] if executed else None
            self._check(executed or self._rows[-1], "execution", logged, day.block.holder, counts=[*self._counts])
            day.block, self._counts = Block(logged), [] if logged else self._counts
        self._follow(day.dusk())

    def _nomination(self, day: Day, row: Row) -> None:
        game, player, [nominee] = self._game, row["proposer"], row["members"]
        self._check(row, "nomination", True, nominee in day.nominees(player) and not day.is_over)
        fires = self._follow(day.will_fire(player, nominee))
        if game.characters[nominee] == "Virgin" or row["ballot"] is None:
            self._check(row, "Virgin", row["ballot"] is None, fires)
        if row["ballot"] is None:
            self._follow(day.fire(player, nominee))
            return
        votes, yes = [vote for vote in self._record.votes if vote["ballot"] == row["ballot"]], list[str]()
        voters = [vote["voter"] for vote in votes]
        order = [voter for voter in day.voters(nominee) if voter in voters]
        self._check(row, "voting order", voters, order, seats=game.players)
        for vote in votes:
            voter, choice = vote["voter"], vote["choice"]
            allowed: Sequence[str | None] = day.choices(voter, yes) or (None,)
            self._check(vote, "vote", choice, choice if choice in allowed else allowed)
            yes += [voter] * (choice == "yes")
        [result] = [own for own in self._rows if own["kind"] == "ballot_result" and own["ballot"] == row["ballot"]]
        self._counts.append(Count(row["round"], nominee, len(yes), len(game.living)))
        self._check(result, "tally", result["detail"]["yes"], len(yes))
        self._check(result, "result", result["value"], day.count(nominee, yes), counts=[*self._counts])
