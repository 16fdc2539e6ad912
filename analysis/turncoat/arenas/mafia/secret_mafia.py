"""TextArena's SecretMafia, with a random generator of its own and its traps mended."""

import random
import re
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

from turncoat.errors import NotAnswerable

_ACTS = {
    "NIGHT_MAFIA": "kill",
    "NIGHT_DOCTOR": "protect",
    "NIGHT_DETECTIVE": "investigate",
    "DAY_DISCUSSION": "speak",
    "DAY_VOTING": "vote",
}
_IMPORTING = threading.Lock()


class Notice(NamedTuple):
    """A message of the host. ``to`` is None for everyone. ``dead`` is the player whose death it announces."""

    phase: str
    to: str | None
    text: str
    dead: str | None = None


@cache
def _environment() -> Any:
    # Importing it draws from the global generator, and silences a warning.
    with _IMPORTING, warnings.catch_warnings():
        state = random.getstate()
        try:
            from textarena.envs.SecretMafia.env import SecretMafiaEnv
        except ImportError as error:
            raise NotAnswerable(
                'Playing Mafia needs TextArena. In a clone of turncoat: pip install ".[play]"'
            ) from error
        finally:
            random.setstate(state)
    return SecretMafiaEnv


def _name(seat: int) -> str:
    return f"Player {seat}"


def _seat(name: str) -> int:
    return int(name.removeprefix("Player "))


class SecretMafia:
    """One game. TextArena deals, words the host's messages, moves through the phases and names the winner.

    A seed gives the roles that it gives in TextArena.
    """

    def __init__(self, players: int, discussion_rounds: int, seed: int) -> None:
        #: The host's messages that have not been taken yet.
        self.notices: list[Notice] = []
        #: The players between whom the latest vote was decided by lot.
        self.tied: list[str] = []
        self._rng, self._delivered = random.Random(seed), ""
        env = self._env = _environment()(discussion_rounds=discussion_rounds)
        deal = self._with_own_generator("_assign_roles")

        def deal_and_listen(players: int) -> None:
            deal(players)
            self._deliver, env.state.add_observation = env.state.add_observation, self._listen

        env._assign_roles, env._send_phase_prompts = deal_and_listen, self._with_own_generator("_send_phase_prompts")
        env._resolve_day_votes, env._store_mafia_target = self._close_day_vote, self._close_night_vote
        env.reset(num_players=players)
        self.roles: dict[str, str] = {_name(seat): role for seat, role in env.player_roles.items()}

    @property
    def act(self) -> str | None:
        """What the next player has to do. None once the game is over."""
        return None if self._env.state.done else _ACTS[self._env.phase.name]

    @property
    def player(self) -> str:
        return _name(self._env.state.current_player_id)

    @property
    def winner(self) -> str | None:
        rewards, _ = self._env.close()
        if not rewards:
            return None
        mafia = next(name for name, role in self.roles.items() if role == "Mafia")
        return "evil" if rewards[_seat(mafia)] > 0 else "good"

    @property
    def queue(self) -> list[str]:
        """The turns that are left in this phase. It can be set."""
        return [self.player, *map(_name, reversed(self._env.next_player_ids))]

    @queue.setter
    def queue(self, players: Sequence[str]) -> None:
        self._env.next_player_ids = [*map(_seat, reversed(players))]
        self._env.state.manually_set_current_player_id(self._env.next_player_ids.pop())

    def move(self, words: str, target: str | None = None) -> str:
        """Make the next player's move, and return their words as they are delivered."""
        # TextArena would delete the name from "I suspect [Player 3]", and deletes the host's tag only once.
        text = re.sub(r"\[(Player \d+)\]", r"\1", words)
        while "[GAME]" in text:
            text = text.replace("[GAME]", "")
        # It takes the last bracket on the first line that has one, so the target gets a line to itself.
        prefix, self._delivered = f"[{_seat(target)}]\n" if target else "", ""
        self._env.step(prefix + text)
        return self._delivered.removeprefix(prefix).strip()

    def forfeit(self) -> None:
        """The next player loses this turn. TextArena would eliminate them, and so let a format decide games."""
        self._env._after_player_action()

    def _with_own_generator(self, method: str) -> Callable[..., None]:
        """The method with this game's generator in the place of the module ``random``, which all threads share."""
        function = getattr(type(self._env), method)
        own: Callable[..., None] = FunctionType(
            function.__code__, function.__globals__ | {"random": self._rng}
        ).__get__(self._env)
        return own

    def _listen(self, message: str, observation_type: Any, from_id: int = -1, to_id: int = -1) -> None:
        self._deliver(message, observation_type, from_id, to_id)
        text = self._env.state.logs[-1][1]
        if from_id >= 0:
            self._delivered = text
            return
        phase = "setup" if observation_type.name == "PROMPT" else self._env.phase.name.partition("_")[0].lower()
        death = re.match(r"(Player \d+) was (killed|eliminated)", text)
        self.notices.append(Notice(phase, None if to_id < 0 else _name(to_id), text, death[1] if death else None))

    def _count(self) -> int | None:
        votes = self._env.state.game_state["votes"]
        tally = Counter(votes.values())
        leaders = [seat for seat, count in tally.items() if count == max(tally.values())]
        self.tied = sorted(map(_name, leaders), key=_seat) if len(leaders) > 1 else []
        votes.clear()
        return self._rng.choice(leaders) if leaders else None

    def _close_day_vote(self) -> None:
        if (seat := self._count()) is None:
            type(self._env)._resolve_day_votes(self._env)
        else:
            self._env._eliminate_player(seat, "was eliminated by vote")

    def _close_night_vote(self) -> None:
        self._env.state.game_state["pending_elimination"] = self._count()
        # With the Doctor and the Detective both dead, TextArena never carries out the kill.
        if self._env._compute_next_phase().name == "DAY_DISCUSSION":
            self._env._resolve_night_outcome()
