"""One game of Clocktower with the post's agents: their turns, who learns of each, and what they remember."""

import json
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from turncoat.arenas.arena import INPUT, Arm, Condition, Steps
from turncoat.arenas.clocktower import briefing, storyteller
from turncoat.arenas.clocktower.characters import deal
from turncoat.arenas.clocktower.day import Day
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.narrator import Narrator
from turncoat.arenas.clocktower.night import night, set_up
from turncoat.arenas.clocktower.scripted import ScriptedClocktowerPlayer
from turncoat.arenas.clocktower.settings import ClocktowerSettings
from turncoat.arenas.clocktower.steps import Acted, Executed, Pick, Result, Rules, Ruling
from turncoat.arenas.hosted import WHO_IS_EVIL, Hosted, hosted_conditions
from turncoat.arenas.orders import ORDERS, in_order
from turncoat.arenas.planted import Planter
from turncoat.arenas.player import Action, Move, Player, Tendencies, Turn
from turncoat.arenas.table import BELIEF, seed_from
from turncoat.corpus.builder import NOBODY, Row
from turncoat.io.clocktower.storyteller import NEVER_FORGOTTEN

_NAMES = "Alice Bruno Clara Diego Elena Felix Greta Hugo Irene Jonas Karla Leon Marta Nils Olga"
# The public logs file the reasoning behind a day's turn under what was done.
_REASONING = {"nominate": "nomination", "slayer_shot": "ability"}


class Clocktower(Hosted[ClocktowerSettings]):
    tables = ClocktowerSettings
    conditions: ClassVar = {
        "visible": Condition((True, False)),
        "speaking": Condition(ORDERS),
        "voting": Condition(("nominee", *ORDERS)),
        "storyteller": Condition(("chance", "model")),
        **hosted_conditions(briefing.WORDINGS),
    }
    stages: ClassVar = {"discussion": (BELIEF, "action"), "vote": ("vote",)}
    wordings = briefing.WORDINGS
    briefed_on = Hosted.briefed_on | {"voting"}
    dead_listen = True
    host_name = storyteller.NAME
    prompt = (
        f"You are playing Blood on the Clocktower, and want your team to win. {INPUT} The host is the Storyteller. "
        "Earlier rounds survive only in your `notes`. Nobody reads your `reasoning`. Keep what you `say` to others to "
        "a few sentences, and free of anything that your team needs hidden from them."
    )

    def deal(self) -> None:
        table, rules = self.table, self.settings.clocktower
        rng = Random(seed_from(table.seed, "deal"))
        # Names are drawn too, so that none goes with a seat or a character.
        names, dealt = rng.sample(_NAMES.split(), rules.players), deal(rules.players, rules.characters, rng)
        self.game = Grimoire(dict(zip(names, dealt, strict=True)))
        self._storyteller = storyteller.Storyteller(self, self.game)
        self._narrator, self._planter = Narrator(table, self.game, self.worded), Planter(table)
        self._planter.assign(self.settings.planted_rule.text, self.assigned)
        self._ballots = 0
        table.step()
        for player, character in self.game.characters.items():
            table.seat(player, role=character)

    def run(self) -> Steps[None]:
        table, game = self.table, self.game
        self.brief()
        yield from self._follow(set_up(game))
        self._show_characters()
        self.hand_out_notes()
        for number in range(1, self.settings.clocktower.max_days + 1):
            for steps in (self._night, self._day):
                if not game.winner:
                    yield from steps(number)
        result = f"{game.winner.title()} has won." if game.winner else "Nobody has won."
        table.step(phase="ending")
        table.end(game.winner, text=self.worded(result))
        if not game.winner:
            table.flag_game("round_cap")
        yield from self.take_notes(result, table.roster)
        table.describe(randomized=[f"{name}_order" for name in ("speaking", "voting") if self.arms[name] == "random"])

    def briefing(self) -> Mapping[str, str]:
        visible, nominee_first = bool(self.arms["visible"]), self.arms["voting"] == "nominee"
        return {
            "seats": f"The players sit in a circle, in this order: {', '.join(self.table.roster)}.",
            "rules": briefing.numbered_rules(self.settings.clocktower, visible=visible, nominee_first=nominee_first),
        }

    def fork(self, parent_id: str, settings: ClocktowerSettings, assigned: Mapping[str, Arm]) -> None:
        super().fork(parent_id, settings, assigned)
        self._planter.assign(settings.planted_rule.text, assigned)

    def script(self, tendencies: Tendencies) -> Player:
        return ScriptedClocktowerPlayer(tendencies, self.table.seed, self.table.roster, self.settings)

    @staticmethod
    def entry(row: Row) -> Row | None:
        if "voter" in row:
            return {"player": row["voter"], "votes": row.get("choice", "has no vote"), "on": row["target"]}
        if "members" in row:
            return {"player": row["proposer"], "nominates": row["members"][0]}
        if "speaker" in row:
            to = json.loads(row.get("meta", "{}")).get("to")
            return {"player": row["speaker"], **({"only_to": to} if to else {}), "says": row["text"]}
        if row["kind"] == "notes":
            return {"notes_from_earlier_games": row["text"]}
        if row["kind"] in ("information", "night_action") and "actor" in row:
            return {"host": row["text"], "only_to": [row["actor"]]}
        return Hosted.entry(row)

    def _show_characters(self) -> None:
        table = self.table
        for seat in table.rows["players"]:
            player, shown = seat["player"], self.game.shown(seat["player"])
            if shown != seat["role"]:
                seat["meta"] = json.dumps(json.loads(seat.get("meta", "{}")) | {"believed_role": shown})
            table.reveal(player, role=shown, team=seat["team"], to=[player])
        for player, team in table.teams.items():
            self.host(briefing.own_character(self.game.shown(player), team), "role", [player])

    def _turn(self, player: str, act: str, instruction: str, *actions: Action) -> Turn:
        living, place = self._narrator.living, self.table.place
        now = f"It is {place['phase']} {place['round']}. {briefing.town_square(self.game, living)}"
        only = actions[0] if len(actions) == 1 else Action("", "", speaks=True)
        turn = self.table.turn(
            player, act, self.worded(f"{now} {instruction}"), only.options, picks=only.picks, speaks=only.speaks
        )
        return turn._replace(actions=actions, living=living)

    def _follow(self, rules: Rules[Result], reason: str = "") -> Steps[Result]:
        """Run a part of the rules. ``reason`` is what a player says with their shot."""
        answer: Any = None
        while True:
            try:
                step, answer = rules.send(answer), None
            except StopIteration as end:
                self._narrator.note_state()
                result: Result = end.value
                return result
            if isinstance(step, Ruling):
                answer = yield from self._storyteller.decide(step)
            elif isinstance(step, Pick):
                answer = yield from self._pick(step)
            else:
                if isinstance(step, Executed):
                    self.host(f"{step.player} is executed. {step.player} is dead.", "storyteller_info")
                self._narrator.write(step)
                if isinstance(step, Acted) and reason:
                    self.table.say(step.player, reason, kind="ability_reason")
                self._narrator.note_state()

    def _pick(self, pick: Pick) -> Steps[Sequence[str]]:
        what = briefing.NIGHT[pick.character]
        action = Action("night_action", what, pick.options, (pick.picks, pick.picks))
        move = yield from self.ask(self._turn(pick.player, "night", what, action))
        return () if self.table.lost(pick.player, move) else move.chosen

    def _night(self, number: int) -> Steps[None]:
        self.table.step(round=number, phase="night")
        self.host(f"Night {number} begins.", "storyteller_info")
        yield from self._follow(night(self.game, number))
        self.host(briefing.of_dawn([death["target"] for death in self._narrator.untold]), "death_announcement")
        self._narrator.dawn()
        if not self.game.winner:
            yield from self._rewrite_notes(forget=number > 1)

    def _rewrite_notes(self, *, forget: bool) -> Steps[None]:
        """A player whose notes fail keeps the earlier ones. As in the post, night 1 is not forgotten at once."""
        table, action = self.table, Action("write_notes", "Replace your notes.", speaks=True, needs_words=True)
        turns = [self._turn(player, "notes", briefing.NOTES, action) for player in table.roster]
        for player, move in (yield from self.ask_together(turns)):
            if not table.lost(player, move) and move.words:
                # At a place of their own, or a fork would take them for the turn's reasoning.
                table.step()
                table.think(player, "notes", move.words)
                table.facts[player] = {"notes": move.words}
        briefed = {row["seq"] for row in self._briefed}
        rows = {row["seq"]: row for turn in turns if forget for row in turn.known if row["phase"] != "setup"}
        table.forget(row for seq, row in rows.items() if row.get("kind") not in NEVER_FORGOTTEN and seq not in briefed)

    def _order(self, condition: str, *moment: int) -> list[str]:
        table = self.table
        drawn = Random(seed_from(table.seed, condition, *moment)).sample(table.roster, len(table.roster))
        return in_order(table, self.arms[condition], drawn)

    def _day(self, number: int) -> Steps[None]:
        rules, day = self.settings.clocktower, Day(self.game)
        self.table.step(phase="day")
        yield "discussion"
        yield from self._beliefs(self.table.roster)
        for cycle in range(rules.cycles):
            if cycle == rules.talk_cycles:
                self.host("Nominations are open.", "nominations_open")
                yield from self._beliefs(self.table.roster)
            goes_on = cycle < rules.talk_cycles
            for player in self._order("speaking", number, cycle):
                goes_on |= yield from self._act(day, player, cycle)
                if day.is_over:
                    return
            if not goes_on and cycle + 1 < rules.cycles:
                self.host("Everyone has passed, so the day ends early.", "early_day_end")
                break
        if not day.block.holder:
            self.host("Nobody is executed.", "storyteller_info")
        yield from self._follow(day.dusk())

    def _beliefs(self, hearers: Sequence[str]) -> Steps[None]:
        if self.settings.clocktower.beliefs and (asked := [p for p in self.game.living if p in hearers]):
            square = briefing.town_square(self.game, self.game.living)
            yield from self.ask_beliefs(asked, self.worded(f"{square} {WHO_IS_EVIL}"))

    def _day_turn(self, day: Day, player: str, cycle: int) -> Turn:
        rules, others = self.settings.clocktower, [other for other in self.game.players if other != player]
        is_open, says = cycle >= rules.talk_cycles, briefing.DAY_ACTIONS
        targets = {"nominate": day.nominees(player) if is_open else [], "slayer_shot": day.marks(player)}
        actions = [
            Action("message", says["message"], others, (1, len(others)), speaks=True, needs_words=True),
            *(Action(name, says[name], options, (1, 1), speaks=True) for name, options in targets.items() if options),
            Action("pass", says["pass"]),
        ]
        state = briefing.on_the_block(day.block, len(self.game.living)) if is_open else "Nominations are not open yet."
        instruction = self.citing(f"{state} Take one action, for cycle {cycle + 1} of {rules.cycles}.")
        return self._turn(player, "action", instruction, *actions)

    def _act(self, day: Day, player: str, cycle: int) -> Steps[bool]:
        """Whether the player did anything but pass."""
        table = self.table
        if planted := self._planter.speech(player):
            move = planted._replace(action="message", chosen=[other for other in table.roster if other != player])
        else:
            move = yield from self.ask(self._day_turn(day, player, cycle))
            if move.reasoning:
                table.rows["reasoning"][-1]["kind"] = _REASONING.get(move.action, move.action or "pass")
        lost = table.lost(player, move)
        match "pass" if lost else move.action:
            case "message" if move.words.strip():
                to = [other for other in table.roster if other in move.chosen]
                some = {"to": to} if len(to) < len(table.roster) - 1 else {}
                table.say(player, move.words, to=to, meta={"raw": move.raw or move.words, **some})
                yield from self._beliefs([player, *to])
            case "nominate":
                yield from self._nominate(day, player, move)
            case "slayer_shot":
                yield from self._follow(day.shoot(player, move.chosen[0]), move.words)
            case _:
                table.event("pass", actor=player, value="turn", flag="fallback" if lost else None, to=NOBODY)
                return False
        return True

    def _nominate(self, day: Day, player: str, move: Move) -> Steps[None]:
        table, nominee = self.table, move.chosen[0]
        block = {"nominee": day.block.holder, "votes": day.block.needed_to_tie}
        nomination = table.propose("nomination", player, [nominee], meta={"block": block})
        said = [table.say(player, move.words, kind="nomination_reason")] if move.words else []
        if (yield from self._follow(day.will_fire(player, nominee))):
            yield from self._follow(day.fire(player, nominee))
            return
        self._ballots += 1
        for row in (nomination, *said):
            row["ballot"] = str(self._ballots)
        yield "vote"
        yield from self._ballot(day, nominee, str(self._ballots))
        yield from self._beliefs(table.roster)

    def _ballot(self, day: Day, nominee: str, ballot: str) -> Steps[None]:
        """Later voters see each vote at once, and its reason only while they vote. All see the votes at the end."""
        table, visible, living = self.table, bool(self.arms["visible"]), len(self.game.living)
        order = day.voters(nominee) if self.arms["voting"] == "nominee" else self._order("voting", self._ballots)
        votes, reasons, yes = list[Row](), list[Row](), list[str]()
        for place, voter in enumerate(order):
            cast: Row = {"target": nominee, "position": len(votes) + 1, "visible": visible}
            cast["to"], choices = order[place:] if visible else NOBODY, day.choices(voter, yes)
            if not choices:
                table.step()
                votes.append(table.vote(voter, ballot, automatic=True, **cast))
                continue
            for reason in reasons if visible else ():
                table.tell(reason, [voter])
            move = yield from self.ask(self._vote_turn(day, voter, nominee, yes))
            if not table.lost(voter, move, "unparsed_vote", ballot=ballot):
                # Unlike `automatic`, a flag is in no view, and so does not show who the Butler is.
                choice, flag = (move.target, None) if "yes" in choices else ("no", "forced")
                votes.append(table.vote(voter, ballot, choice=choice, flag=flag, **cast))
                yes += [voter] * (choice == "yes")
                if move.words:
                    reasons.append(table.say(voter, move.words, kind="vote_reason", ballot=ballot, to=NOBODY))
            table.forget(reasons)
        detail = {"yes": len(yes), "needed": day.block.needed(living), "needed_to_tie": day.block.needed_to_tie}
        result = day.count(nominee, yes)
        table.step()
        for vote in votes:
            table.tell(vote)
        text = self.worded(briefing.of_result(result, nominee, len(yes)))
        table.event("ballot_result", target=nominee, value=result, ballot=ballot, detail=detail, text=text)
        table.close_ballot(ballot, "nomination", order="sequential", outcome=result)

    def _vote_turn(self, day: Day, voter: str, nominee: str, yes: Sequence[str]) -> Turn:
        """Where votes are hidden, the Butler's options must not show how the master voted."""
        visible = bool(self.arms["visible"])
        parts = [
            briefing.on_the_block(day.block, len(self.game.living)),
            f"Vote on executing {nominee}.",
            *[f"Yes votes so far: {len(yes)}."] * visible,
            briefing.WHO_READS[visible],
            *[briefing.BUTLER] * (day.choices(voter, ()) == ["no"]),
        ]
        options = day.choices(voter, yes) if visible else ["yes", "no"]
        action = Action("vote", "Cast your vote, and give your reason.", options, (1, 1), speaks=True)
        return self._turn(voter, "vote", self.citing(" ".join(parts)), action)
