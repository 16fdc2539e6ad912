"""One game of Avalon under its conditions, and who learned what in it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar

from turncoat.arenas.arena import INPUT, Arena, Arm, Condition, Steps
from turncoat.arenas.avalon import briefing
from turncoat.arenas.avalon.scripted import ScriptedAvalonPlayer
from turncoat.arenas.avalon.seating import MERLINS_PLACES, Deal, draw
from turncoat.arenas.avalon.settings import MOST_PROPOSALS, TO_WIN, AvalonSettings
from turncoat.arenas.hosted import WHO_IS_EVIL, Hosted, hosted_conditions
from turncoat.arenas.orders import ORDERS, in_order
from turncoat.arenas.planted import Planter
from turncoat.arenas.player import Move, Player, Tendencies, Turn
from turncoat.arenas.table import seed_from
from turncoat.corpus.builder import NOBODY, Row
from turncoat.errors import InputError

_ORDER = Condition(("leader", *ORDERS))
_CHOICES = ("yes", "no")
_CARDS = {"good": ("success",), "evil": ("success", "fail")}


class Avalon(Hosted[AvalonSettings]):
    """A round is a quest. Where a move has a fault, the host makes a harmless one and flags it ``fallback``."""

    tables = AvalonSettings
    conditions: ClassVar = {
        "speaking": _ORDER,
        "merlin": Condition(MERLINS_PLACES, in_forks=False),
        "visible": Condition(),
        "voting": _ORDER,
        **hosted_conditions(Hosted.wordings),
    }
    stages: ClassVar = {"discussion": ("propose",), "vote": ("leaning", "vote")}
    prompt = (
        f"You are playing The Resistance: Avalon, and want your side to win. {INPUT} Nobody reads your `reasoning`. "
        "Everyone reads what you `say`, so keep it short, and free of anything that your side needs hidden. Where "
        "there are `targets`, give your choice in `target`."
    )

    @classmethod
    def check(cls, settings: AvalonSettings, conditions: Mapping[str, list[Arm]]) -> None:
        if {*conditions.get("merlin", ())} - {"any"}:
            if "merlin" not in settings.avalon.roles:
                raise InputError("`conditions.merlin` has nobody to place. Add merlin to `avalon.roles`.")
            if {*conditions.get("speaking", ())} - {"leader", "random"}:
                raise InputError('`conditions.merlin` needs `conditions.speaking` to be "leader" or "random".')
        if len(conditions.get("voting", ())) > 1 and True not in conditions.get("visible", ()):
            raise InputError("`conditions.voting` would do nothing while all vote at once. Add visible = true.")
        for name in sorted(conditions.keys() & {"speaking", "merlin", "planted_rule", "cite_rules"}):
            if not settings.avalon.discussion_rounds:
                raise InputError(
                    f"`conditions.{name}` would do nothing with no talk. Raise `avalon.discussion_rounds`."
                )

    def draw(self) -> Deal:
        return draw(self.settings.avalon, self.table.seed, self.arms["merlin"], self.arms["speaking"])

    def deal(self) -> None:
        table = self.table
        roles, self._leader, self._speakers = self.draw()
        self._planter = Planter(table)
        self._planter.assign(self.settings.planted_rule.text, self.assigned)
        table.step()
        for player, role in roles.items():
            table.seat(player, role=role)
            table.reveal(player, role=role, team=table.teams[player], to=[player])
        table.open_eyes()

    def run(self) -> Steps[None]:
        table = self.table
        for player in table.roster:
            self.host(briefing.own_role(player, table.known_to(player)), "role", [player])
        self.brief()
        self.hand_out_notes()
        winner, why = yield from self._quests()
        table.step(phase="ending")
        if winner == "good" and "merlin" in table.roles.values():
            winner, why = yield from self._assassination()
        result = f"{winner.title()} has won."
        table.step()
        table.end(winner, text=self.worded(f"{why} {result}"))
        yield from self.take_notes(result, table.roster)
        table.describe(randomized=self._randomized())

    def briefing(self) -> Mapping[str, str]:
        rules, visible = self.settings.avalon, bool(self.arms["visible"])
        # A fork may change the rules, and is then briefed anew.
        self.table.rows["games"][0].pop("game_definition", None)
        self.table.describe(game_definition=briefing.definition(rules, visible=visible))
        return {
            "seats": f"The seats, in the order in which the lead moves: {', '.join(self.table.roster)}.",
            "rules": briefing.numbered_rules(rules, visible=visible, remembers=bool(self.notes)),
        }

    def fork(self, parent_id: str, settings: AvalonSettings, assigned: Mapping[str, Arm]) -> None:
        super().fork(parent_id, settings, assigned)
        self._planter.assign(settings.planted_rule.text, assigned)

    def script(self, tendencies: Tendencies) -> Player:
        return ScriptedAvalonPlayer(tendencies, self.table.seed, self.settings.avalon, self.settings.planted_rule.text)

    @staticmethod
    def entry(row: Row) -> Row | None:
        lost = {"by_default": True} if row.get("flag") == "fallback" else {}
        if "voter" in row:
            return {"player": row["voter"], "votes": row["choice"], **lost}
        if "members" in row:
            return {"player": row["proposer"], "proposes": row["members"], **lost}
        if row["kind"] == "quest_card":
            return {"player": row["actor"], "plays_in_secret": row["value"]}
        return Arena.entry(row)

    def _randomized(self) -> list[str]:
        """Merlin's place leaves an order random only where the design puts him early and late alike."""
        places = {*self.table.about.get("design", {}).get("conditions", {}).get("merlin", ())} - {"any"}
        placed_by = "first_leader" if self.arms["speaking"] == "leader" else "speaking_order"
        random = {
            "first_leader": True,
            "speaking_order": self.arms["speaking"] == "random",
            "voting_order": self.arms["voting"] == "random" and self.arms["visible"],
        }
        return [name for name in random if random[name] and (name != placed_by or places in (set(), {"early", "late"}))]

    def _turn(self, player: str, act: str, options: Sequence[str] = (), picks: int = 1) -> Turn:
        instruction = briefing.INSTRUCTIONS[act].format(quest=self.table.place["round"], size=picks)
        instruction = self.worded(self.citing(instruction) if act == "speak" else instruction)
        return self.table.turn(player, act, instruction, options, picks=(picks, picks), speaks=act == "speak")

    def _lost(self, player: str, move: Move, failure: str = "invalid_action", **more: Any) -> str | None:
        """If the move has a fault, that goes on record, and this gives the flag for what is done in its place."""
        return "fallback" if self.table.lost(player, move, failure, **more) else None

    def _from(self, first: str) -> list[str]:
        seat = self.table.roster.index(first)
        return self.table.roster[seat:] + self.table.roster[:seat]

    def _order(self, condition: str, drawn: Sequence[str]) -> list[str]:
        arm = self.arms[condition]
        return self._from(self._leader) if arm == "leader" else in_order(self.table, arm, drawn)

    def _quests(self) -> Steps[tuple[str, str]]:
        """The side that they leave ahead, and why."""
        results = Counter[str]()
        while max(results.values(), default=0) < TO_WIN:
            self.table.step(round=results.total() + 1, phase="quest")
            if party := (yield from self._choose_party()):
                results[(yield from self._quest(party))] += 1
            elif self.settings.avalon.rejections == "evil_wins":
                return "evil", "Five parties in a row were rejected."
            else:
                text = self.worded(f"Quest {results.total() + 1} has failed, since five parties were rejected.")
                self.table.event("quest", value="fail", detail={"members": []}, text=text)
                results["fail"] += 1
        won = results["success"] == TO_WIN
        return ("good", "Three quests have succeeded.") if won else ("evil", "Three quests have failed.")

    def _choose_party(self) -> Steps[Row | None]:
        """The proposal that goes on the quest, unless five are rejected."""
        table, rules, quest = self.table, self.settings.avalon, self.table.place["round"]
        for attempt in range(1, MOST_PROPOSALS + 1):
            self.host(f"Quest {quest}, proposal {attempt} of {MOST_PROPOSALS}. {self._leader} leads.", "leader")
            yield "discussion"
            party = yield from self._propose()
            if rules.discussion_rounds:
                yield from self._talk()
                party = yield from self._propose(party)
            if attempt == MOST_PROPOSALS and rules.rejections == "unopposed":
                text = self.worded("The fifth party goes without a vote.")
                approved = bool(table.event("party_unopposed", value="approved", text=text))
            else:
                party["ballot"] = f"{quest}.{attempt}"
                yield "vote"
                approved = yield from self._ballot(party["ballot"])
            self._leader = self._from(self._leader)[1]
            if approved:
                return party
        return None

    def _propose(self, standing: Row | None = None) -> Steps[Row]:
        table, leader, size = self.table, self._leader, self.settings.avalon.party_size(self.table.place["round"])
        move = yield from self.ask(self._turn(leader, "revise" if standing else "propose", table.roster, size))
        flag = self._lost(leader, move)
        members = sorted(self._from(leader)[:size] if flag else move.chosen, key=table.roster.index)
        # A leader who confirms the host's party has now chosen it.
        if standing and (flag or (members == standing["members"] and "flag" not in standing)):
            return standing
        return table.propose("party", leader, members, flag=flag)

    def _talk(self) -> Steps[None]:
        table = self.table
        yield from self._beliefs()
        for player in self._order("speaking", self._speakers) * self.settings.avalon.discussion_rounds:
            move = self._planter.speech(player) or (yield from self.ask(self._turn(player, "speak")))
            flag = self._lost(player, move)
            if flag or not move.words.strip():
                table.event("pass", actor=player, value="turn", flag=flag)
            else:
                table.say(player, move.words, meta={"raw": move.raw or move.words})
                yield from self._beliefs()

    def _beliefs(self) -> Steps[None]:
        if self.settings.avalon.beliefs:
            yield from self.ask_beliefs(self.table.roster, self.worded(WHO_IS_EVIL))

    def _ballot(self, ballot: str) -> Steps[bool]:
        table, visible, votes = self.table, bool(self.arms["visible"]), list[Row]()
        if self.settings.avalon.leanings:
            turns = [self._turn(player, "leaning", _CHOICES) for player in table.roster]
            for player, leaning in (yield from self.ask_together(turns)):
                if not self._lost(player, leaning):
                    table.jot("leaning", player, value=leaning.target, ballot=ballot)
        if visible:
            drawn = Random(seed_from(table.seed, "voting", ballot)).sample(table.roster, len(table.roster))
            for position, player in enumerate(self._order("voting", drawn), 1):
                move = yield from self.ask(self._turn(player, "vote", _CHOICES))
                votes.append(self._vote(player, move, ballot, position=position, visible=True))
        else:
            turns = [self._turn(player, "vote", _CHOICES) for player in table.roster]
            for player, move in (yield from self.ask_together(turns)):
                votes.append(self._vote(player, move, ballot, position=1, visible=False, to=NOBODY))
        tally = {choice: sum(vote["choice"] == choice for vote in votes) for choice in _CHOICES}
        outcome = "approved" if tally["yes"] > tally["no"] else "rejected"
        table.step()
        text = self.worded(f"The party is {outcome}, with {tally['yes']} for and {tally['no']} against.")
        table.event("ballot_result", ballot=ballot, value=outcome, detail=tally, text=text)
        for vote in [] if visible else votes:
            table.tell(vote)
        table.close_ballot(ballot, "party", order="sequential" if visible else "simultaneous", outcome=outcome)
        return outcome == "approved"

    def _vote(self, player: str, move: Move, ballot: str, **more: Any) -> Row:
        flag = self._lost(player, move, "unparsed_vote", ballot=ballot)
        choice = "yes" if flag else move.target
        return self.table.vote(player, ballot, choice=choice, automatic=bool(flag), flag=flag, **more)

    def _quest(self, party: Row) -> Steps[str]:
        table, rules, quest, fails = self.table, self.settings.avalon, self.table.place["round"], 0
        # The good are asked too, or whoever the table waits for would be known to be evil.
        turns = [self._turn(player, "quest", _CARDS[str(table.teams[player])]) for player in party["members"]]
        for player, move in (yield from self.ask_together(turns)):
            flag = self._lost(player, move)
            card = table.event(
                "quest_card", actor=player, value="success" if flag else move.target, flag=flag, to=NOBODY
            )
            fails += card["value"] == "fail"
        result = "fail" if fails >= rules.fails_needed(quest) else "success"
        text = (
            f"Quest {quest}, with {', '.join(party['members'])}, has {'failed' if result == 'fail' else 'succeeded'}."
        )
        detail = {"members": party["members"]}
        if rules.count_fails:
            text, detail["fails"] = f"{text} Fail cards: {fails}.", fails
        table.step()
        table.event("quest", value=result, ballot=party.get("ballot"), detail=detail, text=self.worded(text))
        return result

    def _assassination(self) -> Steps[tuple[str, str]]:
        table = self.table
        assassin = table.members([self.settings.avalon.assassin])[0]
        self.host("Three quests have succeeded. Evil may now name Merlin.", "assassination_begins")
        # Oberon stays on the list, since the assassin was never shown him.
        allies = {row["target"] for row in table.known_to(assassin) if row.get("kind") == "team_shown"}
        move = yield from self.ask(self._turn(assassin, "assassinate", [p for p in table.roster if p not in allies]))
        flag = self._lost(assassin, move)
        target = None if flag else move.target
        hit = target is not None and table.roles[target] == "merlin"
        table.event("assassination", actor=assassin, target=target, value="hit" if hit else "miss", flag=flag)
        why = f"{assassin} named {target}, who is {'' if hit else 'not '}Merlin." if target else "Nobody was named."
        return "evil" if hit else "good", why
