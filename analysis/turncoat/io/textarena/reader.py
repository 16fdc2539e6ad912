"""The two layouts of a record: a row for each turn, or a row for each player with their turns by time."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from turncoat.corpus.builder import GameBuilder
from turncoat.errors import InputError
from turncoat.games import SIDES
from turncoat.io import limits
from turncoat.io.faults import MALFORMED, LogError, explain, mark_unfinished
from turncoat.io.logfile import parsed_line
from turncoat.io.sheet import Place, Sheet
from turncoat.io.textarena import observations, order
from turncoat.io.textarena.replay import Replay
from turncoat.io.textarena.turns import Turn, name_of

Rows = list[tuple[Place, dict[str, str]]]
_WELCOME = re.compile(
    r"Welcome to Secret Mafia! You are Player (\d+)\.\s+Your role: (\w+)(?:.*?Players: ([^\n]*))?", re.DOTALL
)


def recognises(sheet: Sheet) -> bool:
    names = set(sheet.frame.columns)
    by_turn = {"observation", "action"} <= names and not names.isdisjoint(("player_id", "player"))
    return "speaker" not in names and (by_turn or {"observations", "rewards"} <= names)


def read(sheet: Sheet) -> Iterator[GameBuilder]:
    origin = sheet.origin
    id_key = next((key for key in ("game_id", "game") if key in sheet.frame), None)
    if id_key is None and "observations" in sheet.frame:
        reason = "These TextArena traces have no game_id, so the players of one game cannot be put together. Add one."
        raise LogError(origin.source, reason, sheet.header_place)
    games: dict[str, Rows] = {}
    for place, cells in sheet.objects():
        games.setdefault(cells.get(id_key or "", origin.name), []).append((place, cells))
    for game_id, rows in games.items():
        try:
            game = _game(game_id, rows, origin.source)
        except MALFORMED as error:
            origin.issue("error", f"Game {game_id!r:.40} skipped: {explain(error)}.", rows[0][0])
        else:
            yield game


def _game(game_id: str, rows: Rows, source: str) -> GameBuilder:
    turns = _turns(rows)
    facts = {key: value for _, cells in rows for key, value in cells.items()}
    game = GameBuilder(
        game_id,
        source=source,
        dead_listen=False,
        corpus="textarena",
        game_type="mafia",
        language="en",
        randomized=["role"],
        simulated=facts.get("simulated", "").lower() == "true",
        meta={key: facts[key] for key in ("env_name", "env_id", "seed", "status", "reason") if key in facts},
    )
    _seat(game, turns, rows, facts)
    rewards = _by_player(facts.get("rewards"))
    _replay(game, turns, _by_player(facts.get("game_info")), is_finished=bool(rewards))
    winners = {game.teams[player] for player, reward in rewards.items() if float(reward) > 0} - {None}
    game.at(None, phase="ending", time=None)
    if len(winners) == 1:
        game.end(winners.pop())
    elif rewards:
        game.issue("warning", "The rewards favour no single team, so the game has no winner.", ref=rows[0][0])
    else:
        mark_unfinished(game)
    return game


def _replay(game: GameBuilder, turns: list[Turn], about: dict[str, Any], *, is_finished: bool) -> None:
    visible: bool | None = observations.keep_the_talk(turns)
    if not visible:
        game.flag_game("talk_hidden")
        message = "A wrapper hid messages from the agents. Views hold all that the engine sent, so more than they saw."
        game.issue("warning", message, ref=turns[0].place)
    if observations.keep_the_host(turns):
        steps = list(observations.steps(turns))
    else:
        visible = None
        steps, is_in_doubt = order.steps(turns, {row["player"]: row.get("role") for row in game.rows["players"]})
        if is_in_doubt:
            message = "No observation says how a late tie was broken, so who died of it is a guess."
            game.issue("warning", message, ref=turns[-1].place)
    if about.get(turns[-1].player, {}).get("invalid_move") is True:
        steps[-1] = steps[-1]._replace(refused=True)
    Replay(game, visible=visible).play(steps, is_finished=is_finished)


def _by_player(cell: str | None) -> dict[str, Any]:
    values = parsed_line(cell or "")
    pairs = enumerate(values) if isinstance(values, list) else (values or {}).items()
    return {name_of(key): value for key, value in pairs if value is not None}


def _turns(rows: Rows) -> list[Turn]:
    turns = []
    for place, cells in rows:
        player = cells.get("player_id", cells.get("player"))
        if player is None and "rewards" in cells and "observations" not in cells:
            continue
        if player is None:
            raise InputError("a row has no player_id")
        if "observations" not in cells:
            # Without wrappers, an observation is a list of messages.
            seen = cells.get("observation", "")
            listed = parsed_line(seen) if seen.startswith(("[[", "[]")) else None
            turns.append(
                Turn(
                    place,
                    name_of(player),
                    seen if listed is None else listed,
                    cells.get("action", ""),
                    cells.get("time"),
                )
            )
            continue
        by_time = parsed_line(cells["observations"])
        if not isinstance(by_time, dict):
            raise InputError("observations is not an object with a time for each turn")
        for stamp, turn in by_time.items():
            if turn is not None and turn.get("action") is not None:
                turns.append(Turn(place, name_of(player), turn["observation"], turn["action"], stamp))
    if any("observations" in cells for _, cells in rows):
        turns.sort(key=lambda turn: _moment(turn.time or ""))
    return turns


def _moment(stamp: str) -> float:
    return float(stamp) if re.fullmatch(r"[\d.]+", stamp) else datetime.fromisoformat(stamp).timestamp()


def _seat(game: GameBuilder, turns: list[Turn], rows: Rows, facts: dict[str, str]) -> None:
    """A player who dies before their first turn is never told their role, but their team follows from the Mafia's."""
    roles = {player: about["role"] for player, about in _by_player(facts.get("game_info")).items()}
    roster, mafia = [], []
    first_turns = {turn.player: turn for turn in reversed(turns)}
    for player, turn in first_turns.items():
        seen = turn.observation if isinstance(turn.observation, str) else turn.observation[0][1]
        if welcome := _WELCOME.search(seen[:5000]):
            if name_of(welcome[1]) != player:
                raise InputError(f"a turn of {player} is addressed to {name_of(welcome[1])}")
            roles[player] = welcome[2]
            roster += re.findall(r"Player \d+", welcome[3] or "")
            if welcome[2] == "Mafia" and (partners := re.search(r"Your teammates are: ([^\n]*)", seen)):
                mafia += re.findall(r"Player \d+", partners[1])
    if not roster and turns and {"Mafia", "Doctor", "Detective"} <= set(roles.values()):
        # A wrapper left the welcome out.
        roster = list(roles)
    if not roster:
        raise InputError(
            "it is not a game of SecretMafia, the one TextArena game that is read. Write it as a flat log, or if a "
            "wrapper hid the first message, add game_info"
        )
    if len(players := {*roster, *first_turns}) > limits.PLAYERS:
        raise InputError(f"it has more than the limit of {limits.PLAYERS:,} players")
    models = _by_player(facts.get("opponent_names")) | {
        name_of(cells.get("player_id") or cells["player"]): model
        for _, cells in rows
        if (model := cells.get("model_name", cells.get("model")))
    }
    for player in sorted(players, key=lambda name: int(name.split()[1])):
        team = SIDES.get("mafia" if player in mafia else "village") if mafia else None
        game.seat(player, role=roles.get(player), team=team, model=models.get(player))
        game.reveal(player, role=roles.get(player), team=game.teams[player], to=[player])
    game.open_eyes()
