"""The facts of one game in a flat log, which any of its rows may give: players, roles, winner."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby

from turncoat.errors import InputError
from turncoat.games import ANY, SHIPPED
from turncoat.io import answers, limits
from turncoat.io.columns import plain
from turncoat.io.flat import debate
from turncoat.io.flat.cells import HOST_KINDS, TRUTH_VALUES, FlatRow, words_of
from turncoat.io.flat.game import FlatGame
from turncoat.io.flat.names import Roster, same_speakers
from turncoat.io.flat.references import References

_HUMAN = TRUTH_VALUES | {"human": True, "person": True} | dict.fromkeys(("ai", "agent", "bot", "llm", "model"), False)
# The log gives a role as a fact about the speaker, and not as something that a host did.
_DECLARED = {"detail": '{"declared": true}'}
_UNKNOWN = (
    f"is none of {', '.join(SHIPPED)}. So a role gives no team, only a phase that says night is private, there is "
    "no rulebook to check claims against, and roles are inferred as in Mafia. Describe the game in a TOML file, and "
    "pass that as game= or --game."
)


class Setup:
    """``present`` names the columns that have any value in these rows, and ``kinds`` the kinds of row."""

    def __init__(self, game: FlatGame, rows: Sequence[FlatRow]) -> None:
        self.game = game
        self.rows = rows
        self.present = set[str]().union(*[cells for _, cells in rows])
        self.kinds = {cells.get("kind") for _, cells in rows}
        self.roster = Roster(())
        # A message may have become several rows, such as its thought and its words. They share its ref.
        by_place = enumerate(groupby(row.line for row in rows), start=1)
        self.refs = [str(number) for number, (_, alike) in by_place for _ in alike]

    def describe(self, *, has_pattern: bool, has_quests: bool) -> None:
        """``has_pattern`` says that the user asked for answers to be found in the text.

        ``has_quests`` is of the whole log.
        """
        game, rows = self.game, self.rows
        question, truth = self._fact(rows, "question"), self._fact(rows, "truth", answers.normalised)
        named = self._fact(rows, "game_type") or (game.given and game.given.game_type)
        named = "debate" if game.has_estimates else named
        game_type = (named or ("debate" if truth else self._likely_type(has_pattern, has_quests))).lower()
        game.describe(game_type=game_type)
        if game.rules is ANY and game_type != ANY.game_type:
            game.issue("warning", f"The game_type {game_type!r:.40} {_UNKNOWN}", ref=rows[0].line)
        # The studies of estimates allow for the question themselves, and an experiment often has only one.
        shared = question and not game.has_estimates
        game.describe(
            question=question,
            truth=answers.normalised(truth) if truth and game.is_debate else truth,
            cluster=self._fact(rows, "cluster") or (f"question:{question}" if shared else game.game_id),
            simulated=TRUTH_VALUES.get((self._fact(rows, "simulated") or "no").lower(), False),
            winner=self._side(rows, "winner"),
        )

    def _likely_type(self, has_pattern: bool, has_quests: bool) -> str:
        rows, present = self.rows, self.present
        # Five rejected parties end a game before its first quest.
        if "quest" in self.kinds or (has_quests and "proposal" in self.kinds):
            self.game.issue("note", "The log has quests, so the game is read as Avalon.", ref=rows[0].line)
            return "avalon"
        if "proposal" in self.kinds or any(cells.get("kind") == "vote" and "target" in cells for _, cells in rows):
            return "other"
        if has_pattern:
            return "debate"
        if "question" in present:
            has_votes = "choice" in present or "vote" in self.kinds
            if has_votes or debate.states_answers(rows) or debate.ends_in_answers(rows):
                return "debate"
            message = (
                "Few messages mark an answer, so this is read as a conversation. For a debate, give an answer pattern."
            )
            self.game.issue("note", message, ref=rows[0].line)
        elif present.isdisjoint(("target", "choice")) and debate.states_answers(rows):
            self.game.issue("note", "Most messages state an answer, so this is read as a debate.", ref=rows[0].line)
            return "debate"
        return "other"

    def seat_players(self) -> None:
        """Cells that name players are rewritten in the roster's spelling."""
        game, by_speaker = self.game, self._speakers()
        self.roster = Roster(by_speaker)
        self._check_size()
        seats = self._seats(by_speaker)
        groups: dict[str, list[str]] = {}
        for player in sorted(by_speaker, key=seats.__getitem__):
            own = by_speaker[player]
            role, team, model = self._fact(own, "role"), self._side(own, "team"), self._fact(own, "model")
            game.seat(player, seat=seats[player], role=role, team=team, model=model, human=self._human(own))
            side = game.teams[player] or SHIPPED["mafia"].team_of(role or "") or game.rules.side(plain(role or ""))
            as_written = next((cells["team"] for _, cells in own if "team" in cells), None)
            for group in {
                " ".join(words_of(name)) for name in (role, game.rules.role_name(role or ""), side, as_written) if name
            }:
                groups.setdefault(group, []).append(player)
        if not self.present.isdisjoint(("target", "eliminated", "audience")):
            References(game, self.roster, groups, self._check_size).resolve(self.rows)
        silent = [player for player in self.roster.players if player not in by_speaker]
        for seat, player in enumerate(silent, start=max(seats.values(), default=-1) + 1):
            game.seat(player, seat=seat)
        for seated in game.rows["players"]:
            for kind, column in (("role_shown", "role"), ("team_shown", "team")):
                if column in seated:
                    shown = {"kind": kind, "target": seated["player"], "value": seated[column], **_DECLARED}
                    game.put("events", None, [seated["player"]], shown)

    def _speakers(self) -> dict[str, list[FlatRow]]:
        """Each player's own rows. Thinking or believing alone takes no seat."""
        rows = [
            row for row in self.rows if "speaker" in row.cells and row.cells.get("kind") not in (*HOST_KINDS, "quest")
        ]
        meant = same_speakers({cells["speaker"] for _, cells in rows})
        by_speaker: dict[str, list[FlatRow]] = {}
        # Beliefs come last, so that they have no say in the order of the seats.
        for row in sorted(rows, key=lambda row: row.cells.get("kind") == "belief"):
            if (name := row.cells["speaker"]) in meant:
                row.cells["speaker"] = meant[name]
            by_speaker.setdefault(row.cells["speaker"], []).append(row)
        for name, player in sorted(meant.items()):
            self.game.issue("note", f"{name!r:.40} is read as {player!r:.40}.", ref=by_speaker[player][0].line)
        alike: dict[str, str] = {}
        for player, own in list(by_speaker.items()):
            if all(cells.get("kind") in ("reasoning", "belief") for _, cells in own):
                del by_speaker[player]
            elif (first := alike.setdefault(plain(player) or player, player)) != player:
                message = f"{player!r} and {first!r} are read as two players. Are they one?"
                self.game.issue("warning", message, ref=own[0].line)
        return by_speaker

    def _check_size(self) -> None:
        players = len(self.roster.players)
        if players > limits.PLAYERS or players * len(self.rows) > limits.CELLS:
            raise InputError(
                f"it has more than the limit of {limits.PLAYERS:,} players, or of {limits.CELLS:,} for players times "
                "rows. Check the columns game, speaker and target"
            )

    def _fact(self, rows: Sequence[FlatRow], column: str, same: Callable[[str], str] = str.lower) -> str | None:
        if column not in self.present:
            return None
        values = dict.fromkeys([cells.get(column) for _, cells in rows])
        first, *others = [value for value in values if value] or [""]
        if other := next((value for value in others if same(value) != same(first)), None):
            line = next(line for line, cells in rows if cells.get(column) == other)
            message = f"{column} changes from {first!r:.40} to {other!r:.40}. The first value is used."
            self.game.issue("warning", message, ref=line)
        return first or None

    def _side(self, rows: Sequence[FlatRow], column: str) -> str | None:
        name = self._fact(rows, column)
        side = self.game.rules.side(name) if name else None
        if name and not side:
            line = next(row.line for row in rows if column in row.cells)
            self.game.issue("warning", f"{column} is {name!r:.40}, so it is left empty. Write good or evil.", ref=line)
        return side

    def _human(self, rows: Sequence[FlatRow]) -> bool | None:
        written = self._fact(rows, "human", lambda cell: str(_HUMAN.get(cell.lower())))
        if written and written.lower() not in _HUMAN:
            line = next(row.line for row in rows if "human" in row.cells)
            self.game.issue("warning", f"human is {written!r:.40}, so it is left empty. Write true or false.", ref=line)
        return _HUMAN.get(written.lower()) if written else None

    def _seats(self, by_speaker: dict[str, list[FlatRow]]) -> dict[str, int]:
        given = {player: self._fact(own, "seat") for player, own in by_speaker.items()}
        if any(given.values()):
            numbers = {player: re.fullmatch(r"(\d{1,9})([.,]0*)?", seat or "") for player, seat in given.items()}
            seats = {player: int(number[1]) for player, number in numbers.items() if number}
            if len(set(seats.values())) == len(given):
                return seats
            message = "Not every speaker has a seat number of their own, so seats follow first appearance."
            self.game.issue("warning", message, ref=self.rows[0].line)
        return {player: seat for seat, player in enumerate(given)}
