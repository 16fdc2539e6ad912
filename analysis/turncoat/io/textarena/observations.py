"""The course of a game from observations that keep all the host's messages."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from turncoat.io.textarena.turns import PUT_OUT, TAG, Step, Turn, name_of

# The sender, who is None for the host, and the text.
Message = tuple[str | None, str]

PUBLIC = re.compile(
    r"Day breaks\.|Voting phase|No one was killed|No consensus"
    rf"|(Player \d+) (was killed during the night|was eliminated by vote|{PUT_OUT})"
)
NIGHT_PROMPT = re.compile(r"Night has fallen|Night phase")
_NAMED = re.compile(r"^\[(GAME|Player \d{1,9})\][ \t]", re.MULTILINE)
_NUMBERED = re.compile(r"^\[(-1|(?:Player )?\d{1,9})\][ \t]", re.MULTILINE)
_UNLABELLED = re.compile(r"^() ", re.MULTILINE)
_WELCOME = "Welcome to Secret Mafia!"
# Marks a line of a player's that only looks like the start of a message.
_FORGED = "\ufdd0"


def _label(turns: Sequence[Turn]) -> re.Pattern[str] | None:
    """What starts a message in this game's observations, if they are text that keeps each one."""
    first = str(turns[0].observation)[:5000]
    if label := next((label for label in (_NAMED, _NUMBERED) if label.search(first.partition(_WELCOME)[0])), None):
        return label if _WELCOME in first else None
    return _UNLABELLED if re.search(r"\n (Night has fallen|Night phase|Day breaks)", first) else None


def keep_the_host(turns: Sequence[Turn]) -> bool:
    return not isinstance(turns[0].observation, str) or _label(turns) is not None


def keep_the_talk(turns: Sequence[Turn]) -> bool:
    return keep_the_host(turns) and _label(turns) is not _UNLABELLED


def steps(turns: Sequence[Turn]) -> Iterator[Step]:
    messages = list(_messages(turns))
    own_next: dict[int, list[Message]] = {}
    latest: dict[str, int] = {}
    for number, turn in enumerate(turns):
        own_next[latest.get(turn.player, -1)], latest[turn.player] = messages[number], number
    # Every player is told the same public messages in the same order, each at their own turns.
    announced, heard = 0, Counter[str]()
    for number, turn in enumerate(turns):
        player, news = turn.player, []
        for text in (text for sender, text in messages[number] if sender is None):
            is_public = bool(PUBLIC.match(text))
            heard[player] += is_public
            if not is_public or heard[player] > announced:
                news.append((player, text))
        announced = max(announced, heard[player])
        echo = next((text for sender, text in own_next.get(number, [])[:1] if sender == player), None)
        if number + 1 == len(turns):
            yield Step(turn, news, None)
            continue
        after = messages[number + 1]
        host = [text for sender, text in after if sender is None]
        is_retried = turns[number + 1].player == player and not any(
            PUBLIC.match(t) or NIGHT_PROMPT.match(t) for t in host
        )
        refused = is_retried or any(text.startswith(f"{player} {PUT_OUT}") for text in host)
        overheard = next((text for sender, text in reversed(after) if sender == player), None)
        yield Step(turn, news, refused, echo, overheard)


def _messages(turns: Sequence[Turn]) -> Iterator[list[Message]]:
    """For each turn, the messages that are new to its player."""
    label = _label(turns) or _NAMED
    histories: dict[str, str] = {}
    forgeries: list[tuple[str, str]] = []
    met: dict[str, int] = {}
    for turn in turns:
        if not isinstance(turn.observation, str):
            yield [(_sender(message[0]), message[1]) for message in turn.observation]
            continue
        news = _news(turn.observation, histories.get(turn.player, ""))
        histories[turn.player] = turn.observation
        for before, line in forgeries[met.get(turn.player, 0) :]:
            news = news.replace(before + line, before + _FORGED + line)
        _, *parts = label.split(news)
        texts = (text.removesuffix("\n").replace(_FORGED, "") for text in parts[1::2])
        yield [*zip(map(_sender, parts[::2]), texts, strict=True)]
        met[turn.player] = len(forgeries)
        if label is not _UNLABELLED:
            forgeries += _forgeries(turn.action, label)


def _news(observation: str, earlier: str) -> str:
    """A wrapper gives the whole history each time, and a harness may close it with a prompt of its own."""
    if observation.startswith(earlier) or _WELCOME not in observation:
        return observation.removeprefix(earlier)
    shared = len(os.path.commonprefix([observation, earlier]).rstrip("\n["))  # noqa: RUF071  (text, not paths)
    return observation[shared:].removesuffix(earlier[shared:])


def _forgeries(action: str, label: re.Pattern[str]) -> list[tuple[str, str]]:
    """The lines of an action that look like a new message, the last first, each with enough before it to know it by."""
    shown = "\0" + TAG.sub("", action)
    starts = [found.start() for found in label.finditer(shown)]
    pairs = ((shown[max(1, start - 20) : start], shown[start : start + 200].partition("\n")[0]) for start in starts)
    return [(before if before.strip("\n") else " " + before, line) for before, line in pairs][::-1]


def _sender(label: object) -> str | None:
    return None if str(label) in ("GAME", "-1", "") else name_of(label)
