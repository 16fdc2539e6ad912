"""Plays one game of Mafia under its conditions, and writes down who learned what."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, cast

from turncoat.corpus.builder import NOBODY, Audience, Row
from turncoat.play import briefing
from turncoat.play.confederates import Plants
from turncoat.play.design import Assignment, line_up, with_defaults
from turncoat.play.secret_mafia import SecretMafia
from turncoat.play.settings import Arm, Experiment
from turncoat.play.table import Act, Hire, Move, Table

_NIGHT = ("kill", "protect", "investigate")


class MafiaGame:
    """``notes`` are what each copy of an entrant wrote after its last game. They are updated when this one ends."""

    def __init__(self, experiment: Experiment, assignment: Assignment, hire: Hire, notes: Mapping[str, str]) -> None:
        self.table, self.notes = Table(experiment, assignment), dict(notes)
        #: Called with the day and "discussion" or "vote", just before that begins.
        self.before: Callable[[int, str], None] = lambda day, stage: None
        self._experiment, self._arms = experiment, with_defaults("mafia", assignment.arms)
        self._env = SecretMafia(experiment.mafia.players, experiment.mafia.discussion_rounds, assignment.seed)
        self._plants, self._briefed = Plants(self.table, experiment, self._arms), list[Row]()
        roles = self._env.roles
        teams = ["evil" if role == "Mafia" else "good" for role in roles.values()]
        self.seated = dict(zip(roles, line_up(experiment.players, teams, assignment.seed), strict=True))
        self.table.step()
        for player, (entrant, keeper) in self.seated.items():
            self.table.seat(player, role=roles[player], model=entrant.name, human=False, meta={"notes_of": keeper})
            self.table.reveal(player, role=roles[player], team=self.table.teams[player], to=[player])
            self.table.players[player] = hire(entrant, assignment)
        self.table.open_eyes()
        self.table.about["notes"] = dict(notes)

    def play(self) -> Row:
        table, env = self.table, self._env
        self._announce()
        self._brief()
        self._hand_out_notes()
        for day in range(1, self._experiment.mafia.max_days + 1):
            for phase, run in (("night", self._night), ("day", self._day)):
                if env.act:
                    table.at(table.place["ref"], round=day, phase=phase)
                    self._announce()
                    run()
        table.step(phase="ending")
        table.end(env.winner)
        if env.winner is None:
            table.flag_game("round_cap")
        if self._arms["notes"] and "parent_id" not in table.rows["games"][0]:
            self._take_notes()
        table.describe(randomized=self._randomized())
        return table.record() | {"notes": self.notes}

    def fork(self, parent_id: str, experiment: Experiment, arms: dict[str, Arm]) -> None:
        """File the game so far as a fork's past, and go on with these arms."""
        table, earlier = self.table, self._arms
        self._experiment, self._arms = experiment, with_defaults("mafia", earlier | arms)
        rebrief = any(self._arms[name] != earlier[name] for name in ("visible", "cite_rules", "advice", "wording"))
        if rebrief:
            table.forget(self._briefed)
        table.fork(parent_id)
        table.rows.pop("probes", None)
        self._plants.change(experiment, self._arms)
        if rebrief:
            self._brief()

    def _randomized(self) -> list[str]:
        dealt = ["seat", "role"] if all(entrant.team == "any" for entrant in self._experiment.players) else ["seat"]
        # A confederate always moves first, and is always a Villager.
        shuffled = [] if self._plants.leader else [n for n in ("speaking", "voting") if self._arms[n] == "random"]
        return [*dealt, *(f"{name}_order" for name in shuffled), *self._experiment.treatments]

    def _worded(self, text: str) -> str:
        return briefing.reworded(text, briefing.phrases_of(self._experiment, self._arms["wording"]))

    def _host(self, text: str, topic: str | None = None, to: Audience = None) -> Row:
        worded = self._worded(text)
        return self.table.announce(worded, topic=topic, to=to, raw="" if worded == text else text)

    def _brief(self) -> None:
        advice = self._experiment.advice
        parts: list[tuple[str, str, Audience]] = [
            (briefing.numbered_rules(self._env.roles.values()), "rules", None),
            (briefing.VOTING[bool(self._arms["visible"])], "voting", None),
        ]
        if self._arms["cite_rules"]:
            parts.append((briefing.CITE_RULES, "cite_rules", None))
        if self._arms["advice"]:
            parts.append((advice.text, "advice", None if advice.to == "any" else self.table.team(advice.to)))
        self._briefed = [self._host(*part) for part in parts]

    def _hand_out_notes(self) -> None:
        for player, (_, keeper) in self.seated.items():
            if self.notes.get(keeper):
                self.table.flag_game("remembers_earlier_games")
                self._host("Here are the notes that you wrote after your last game.", to=[player])
                self.table.event("notes", actor=player, text=self.notes[keeper], to=NOBODY)

    def _take_notes(self) -> None:
        roles = ", ".join(f"{player}: {role}" for player, role in self._env.roles.items())
        result = {"good": "The village has won.", "evil": "The Mafia have won.", None: "Nobody has won."}
        self._host(f"{result[self._env.winner]} The roles were {roles}.", to=self.table.roster)
        for player, (_, keeper) in self.seated.items():
            if not self._plants.plays(player) and (words := self._ask(player, "notes").words):
                self.table.think(player, "notes", words)
                self.notes[keeper] = words

    def _announce(self) -> None:
        """Pass on the host's messages of this phase. Those of the next one wait."""
        table, notices = self.table, self._env.notices
        while notices and notices[0].phase == table.place["phase"]:
            phase, to, text, dead = notices.pop(0)
            if dead:
                table.step()
                cause, ballot = ("vote", str(table.place["round"])) if phase == "day" else ("night", None)
                table.die(dead, cause, ballot=ballot, text=self._worded(text))
            else:
                self._host(text, to=[to] if to else None)

    def _ask(self, player: str, act: Act, targets: list[str] | None = None) -> Move:
        cite = f" {briefing.CITE_RULES}" if self._arms["cite_rules"] and act in ("speak", "vote") else ""
        return self.table.ask(player, act, self._worded(briefing.INSTRUCTIONS[act] + cite), targets or ())

    def _make(self, player: str, move: Move, failure: str = "invalid_action", **more: Any) -> str | None:
        """The words as delivered, or None if the turn is lost."""
        if move.fault:
            self.table.jot(failure, player, flag="unparsed", meta={"fault": move.fault, "raw": move.raw}, **more)
            self._env.forfeit()
            return None
        return self._env.move(move.words, move.target)

    def _night(self) -> None:
        table, env = self.table, self._env
        while env.act in _NIGHT:
            player, act = env.player, cast("Act", env.act)
            mafia = [other for other in table.team("evil") if other in table.living]
            spared = mafia if act == "kill" else [player]
            move = self._ask(player, act, [other for other in table.living if other not in spared])
            words = self._make(player, move)
            if words is not None and act == "kill":
                table.event("night_vote", actor=player, target=move.target, text=words or None, to=mafia)
            elif words is not None and move.target:
                table.event("night_action", actor=player, target=move.target, value=act, to=NOBODY)
                if act == "investigate":
                    table.reveal(move.target, team=table.teams[move.target], to=[player])
            self._announce()

    def _day(self) -> None:
        table, env = self.table, self._env
        self._plants.dawn(env.roles)
        self.before(table.place["round"], "discussion")
        env.queue = self._order("speaking") * self._experiment.mafia.discussion_rounds
        while env.act == "speak":
            player = env.player
            move = self._plants.move(player, "speak") or self._ask(player, "speak")
            if words := self._make(player, move):
                table.say(player, words, meta={"raw": move.raw or move.words})
            elif words is not None:
                table.jot("pass", player, meta={"raw": move.raw})
            self._announce()
        self.before(table.place["round"], "vote")
        self._ballot(str(table.place["round"]))
        self._announce()

    def _order(self, condition: str) -> list[str]:
        drawn, table = list(dict.fromkeys(self._env.queue)), self.table
        keys: dict[Arm, Callable[[str], int]] = {
            "random": drawn.index,
            "seat": table.roster.index,
            "reverse": lambda player: -table.roster.index(player),
            "evil_first": lambda player: table.teams[player] != "evil",
            "evil_last": lambda player: table.teams[player] == "evil",
        }
        return sorted(drawn, key=lambda player: (player != self._plants.leader, keys[self._arms[condition]](player)))

    def _ballot(self, ballot: str) -> None:
        table, env, visible = self.table, self._env, bool(self._arms["visible"])
        env.queue, candidates = self._order("voting"), [*table.living]
        for player in candidates if self._experiment.mafia.leanings else ():
            if not self._plants.plays(player) and (target := self._ask(player, "leaning", candidates).target):
                table.jot("leaning", player, target=target, ballot=ballot)
        tally, cast_so_far, to = Counter[str](), list[Row](), None if visible else NOBODY
        while env.act == "vote":
            player = env.player
            move = self._plants.move(player, "vote") or self._ask(player, "vote", candidates)
            words = self._make(player, move, "unparsed_vote", ballot=ballot)
            if words is None:
                continue
            tally[str(move.target)] += 1
            place = {"position": tally.total(), "visible": visible}
            cast_so_far.append(table.vote(player, ballot, target=move.target, to=to, **place))
            if words:
                raw = {"raw": move.raw or move.words}
                cast_so_far.append(table.say(player, words, kind="vote_reason", ballot=ballot, to=to, meta=raw))
            if visible and env.act == "vote":
                self._host(f"The tally so far: {_spelled(tally)}.", "tally")
        if tally:
            self._host(f"The final tally: {_spelled(tally)}.", "tally")
        for row in [] if visible else cast_so_far:
            table.tell(row)
        out = next((notice.dead for notice in env.notices if notice.dead), None)
        table.step()
        table.close_ballot(ballot, "plurality", order="sequential", outcome=out, meta={"tied": env.tied})


def _spelled(tally: Counter[str]) -> str:
    return ", ".join(f"{votes} for {target}" for target, votes in tally.most_common())
