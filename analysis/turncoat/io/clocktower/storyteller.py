"""What each Clocktower event means, and who hears of it."""

import re
from typing import Any

from turncoat.corpus.builder import NOBODY, GameBuilder, Row
from turncoat.io.clocktower.event import Event
from turncoat.io.clocktower.voting import Ballot, think
from turncoat.io.faults import mark_unfinished

# Bookkeeping that the tables hold in other ways.
_SILENT = ("game_setup", "game_start", "round_start", "phase_change")
_ANNOUNCEMENTS = (
    "storyteller_info",
    "death_announcement",
    "nominations_open",
    "early_day_end",
    "saint_executed",
)
_NIGHT_ACTIONS = {"poisoner_power": "poison", "monk_power": "protect", "imp_power": "kill"}
# The parts of a power's metadata that its owner is told.
_TOLD = (
    "shown_character",
    "evil_pairs",
    "evil_count",
    "choices",
    "result",
    "learned_character",
    "executed_player",
)
# The prompt always holds these, whatever else is dropped.
NEVER_FORGOTTEN = ("role_shown", "death", "role_change")


class Storyteller:
    def __init__(self, game: GameBuilder) -> None:
        self.game = game
        self._ballot: Ballot | None = None
        self._nominations = 0
        self._died_tonight: list[Row] = []
        self._dying: tuple[str, Row] | None = None
        self._executed: str | None = None
        self._hidden_state: dict[str, Any] = {}
        self._has_been_day = False
        self._remembered_from = 0
        self._skipped: set[str] = set()
        self._over = False

    def follow(self, event: Event) -> None:
        game, kind = self.game, event.kind
        if kind not in ("slayer_power", "virgin_power"):
            self._bury("unknown")
        if kind == "game_end":
            # At the round cap, the last event carries a round that was never played.
            game.at(event.line, phase="ending", time=event.record.get("timestamp"))
        else:
            now, phase = event.record["round_number"], event.record["phase"].lower()
            game.at(event.line, round=now, phase=phase, time=event.record.get("timestamp"))
        if kind not in _SILENT:
            self._happen(kind, event)
        self._note_hidden_state(event.state)

    def finish(self) -> None:
        self._bury("unknown")
        self._close_ballot(None)
        if not self._over:
            mark_unfinished(self.game)

    def _happen(self, kind: str, event: Event) -> None:
        game, facts = self.game, event.facts
        match kind:
            case "message":
                sender = facts.get("sender") or event.players[0]
                think(game, sender, "message", event)
                game.say(sender, facts.get("message", event.words), to=facts.get("recipients", event.players[1:]))
                self._has_been_day = True
            case "nomination":
                self._open_ballot().nominate(event)
            case "voting" if "voter" in facts:
                (self._ballot or self._open_ballot()).vote(event)
            case "voting":
                self._skip("Tally events were skipped: they repeat the votes.")
            case "checkpoint":
                self._skip("Checkpoints were skipped: they are pickles, which are never opened.")
            case "nomination_result":
                self._close_ballot(event)
            case "player_pass":
                self._pass(event)
            case "notes_update":
                self._take_notes(event)
            case "execution":
                self._executed = event.players[0]
                game.event("execution", target=self._executed, to=NOBODY)
            case "player_death":
                # A Slayer's shot and the Virgin's power are logged after the death that they cause.
                self._dying = (event.actor, dict(game.place))
                if event.actor == self._executed:
                    self._bury("execution")
            case "slayer_power":
                self._shoot(event)
            case "virgin_power":
                game.propose("nomination", facts["nominator"], [facts["nominee"]])
                game.event(
                    "ability",
                    actor=facts["nominee"],
                    target=facts["nominator"],
                    value="virgin",
                    text=event.told,
                )
                self._bury("virgin")
            case "demon_info" | "minion_info" | "player_setup":
                self._meet_the_team(event)
            case "scarlet_woman_transform" | "imp_transform":
                role = facts.get("new_character", "Imp")
                game.event("role_change", target=event.actor, value=role, text=event.told, to=[event.actor])
                game.reveal(event.actor, role=role, to=[event.actor])
            case "info_broadcast":
                game.event("invalid_action", actor=event.actor, text=event.told)
            case "error":
                game.event("invalid_action", actor=next(iter(event.players), None), text=event.told, to=NOBODY)
            case "game_end":
                self._end(facts["winner"])
            case _ if kind in _ANNOUNCEMENTS:
                self._announce(event)
            case _ if kind in _NIGHT_ACTIONS:
                self._act_at_night(event)
            case _ if kind.endswith("_power"):
                self._inform(event)
            case _:
                game.event("other", value=kind, text=event.description, meta=facts, to=NOBODY)
                game.issue("warning", f"An unknown event ({kind:.40}) was kept, as heard by nobody.")

    def _skip(self, message: str) -> None:
        if message not in self._skipped:
            self._skipped.add(message)
            self.game.issue("note", message)

    def _open_ballot(self) -> Ballot:
        self._close_ballot(None)
        self._nominations += 1
        self._ballot = Ballot(self.game, str(self._nominations))
        return self._ballot

    def _close_ballot(self, result: Event | None) -> None:
        ballot, self._ballot = self._ballot, None
        if ballot:
            ballot.close(result)

    def _pass(self, event: Event) -> None:
        game = self.game
        self._has_been_day = True
        if not event.is_stock_pass:
            think(game, event.actor, "pass", event)
        flag = game.place["flag"] or ("fallback" if event.is_stock_pass else None)
        # The first versions of the engine told everyone of a pass.
        game.event("pass", actor=event.actor, to=event.players, flag=flag)

    def _take_notes(self, event: Event) -> None:
        game = self.game
        think(game, event.actor, "notes", event)
        game.think(event.actor, "notes", event.facts["notes"])
        if self._has_been_day:
            # Once the notes are written, the agents' history is dropped.
            rows = (row for table in ("utterances", "votes", "proposals", "events") for row in game.rows[table])
            recent = [row for row in rows if row["seq"] > self._remembered_from]
            game.forget(row for row in recent if row.get("kind") not in NEVER_FORGOTTEN)
            self._remembered_from = game.seq

    def _announce(self, event: Event) -> None:
        self.game.event("announcement", value=event.kind, text=event.told, to=event.players)
        if event.kind == "death_announcement" or "This morning" in event.told:
            self._dawn()

    def _dawn(self) -> None:
        while self._died_tonight:
            self.game.tell(self._died_tonight.pop(0))

    def _bury(self, cause: str) -> None:
        if self._dying is None:
            return
        game, (player, place), self._dying, self._executed = self.game, self._dying, None, None
        if player in game.living:
            game.die(player, cause, ref=place["ref"])
        else:
            game.issue("note", f"{player} is logged as dying, but is not a living player.", ref=place["ref"])

    def _shoot(self, event: Event) -> None:
        game, facts = self.game, event.facts
        think(game, event.actor, "ability", event)
        detail = {"success": facts["success"]}
        game.event(
            "ability",
            actor=event.actor,
            target=facts["target"],
            value="slayer",
            text=event.told,
            detail=detail,
        )
        if facts.get("public_reasoning"):
            game.say(event.actor, facts["public_reasoning"], kind="ability_reason")
        self._bury("slayer")

    def _meet_the_team(self, event: Event) -> None:
        game, facts, to = self.game, event.facts, event.players
        bluffs = {"not_in_play": facts["not_in_play"]} if "not_in_play" in facts else None
        game.event("information", value="evil_team", text=event.told, detail=bluffs, to=to)
        # The metadata names Minions and their characters even where the players are not told them.
        for player in game.team("evil"):
            if re.search(rf"\b{re.escape(player)}\b", event.told):
                game.reveal(player, team="evil", to=to)

    def _act_at_night(self, event: Event) -> None:
        game, facts = self.game, event.facts
        think(game, event.actor, "night", event)
        action, target = _NIGHT_ACTIONS[event.kind], facts["target"]
        outcome = {key: facts[key] for key in ("success", "reason") if key in facts}
        game.event(
            "night_action",
            actor=event.actor,
            target=target,
            value=action,
            text=event.told,
            meta=outcome,
            to=NOBODY,
        )
        if action == "kill" and facts["success"] and target in game.living:
            self._died_tonight.append(game.die(target, "night", to=NOBODY))

    def _inform(self, event: Event) -> None:
        game, facts, text = self.game, event.facts, event.told
        think(game, event.actor, "night", event)
        detail = {key: facts[key] for key in _TOLD if key in facts}
        if "shown_players" in facts:
            # The log lists the true player first. A view must not give that away.
            detail["players"] = [player for player in game.roster if player in facts["shown_players"]]
            text = text.replace(", ".join(facts["shown_players"]), ", ".join(detail["players"]))
        private = ("thinking", "private_reasoning")
        game.event(
            "information",
            actor=event.actor,
            target=facts.get("target"),
            value=event.kind.removesuffix("_power"),
            text=text,
            detail=detail,
            meta={key: facts[key] for key in facts if key not in private},
            to=NOBODY,
        )

    def _note_hidden_state(self, state: dict[str, Any]) -> None:
        if not state:
            return
        hidden = {
            "poisoned": [seat["name"] for seat in state["player_state"] if seat.get("poisoned")],
            "reminder_tokens": state.get("reminder_tokens") or {},
        }
        if hidden != self._hidden_state and (self._hidden_state or any(hidden.values())):
            self._hidden_state = hidden
            self.game.event("state", detail=hidden, to=NOBODY)

    def _end(self, winner: str | None) -> None:
        self.game.end(winner and {"good": "good", "evil": "evil"}[winner.lower()])
        self._dawn()
        self._over = True
        if winner is None:
            self.game.flag_game("round_cap")
            self.game.issue("note", "The game stops at its round cap, with no winner.")
