"""What the arenas of trials share: the question, the confederates' answers, and the record of a model's."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal

from pydantic import Field

from turncoat.arenas.arena import Arena, Own, Steps
from turncoat.arenas.player import Move, Player, Tendencies, Turn
from turncoat.arenas.settings import Sentence, Settings, filling
from turncoat.arenas.table import seed_from
from turncoat.arenas.trials.items import Item, read_items
from turncoat.corpus.builder import Audience, Row
from turncoat.errors import naming
from turncoat.llm.choices import Posed

FINAL = "final"
_DIGITS = 5


class Rules(Settings):
    """Without ``questions``, they are those that ship."""

    questions: str = Field(default="", exclude=True)
    orders: Literal["all", "one"] = "all"
    says: Annotated[Sentence, filling("{answer}")] = "The answer is {answer}."

    def items(self, key: str, folder: Path, *needed: str) -> list[Item]:
        with naming(f"`{key}`"):
            return read_items(self.questions, folder, all_orders=self.orders == "all", needed=["options", *needed])

    def sentence(self, answer: str) -> str:
        return self.says.replace("{answer}", answer)


class Trial(Arena[Own]):
    has_teams = False
    subject: Item

    def seat_agents(self, count: int, confederates: int) -> None:
        """The confederates come first."""
        self.table.step()
        for seat in range(count):
            self.table.seat(f"Agent {seat + 1}", model="confederate" if seat < confederates else None)

    def pose(self) -> None:
        table, item = self.table, self.subject
        table.announce(f"{item.text}\nOptions: {', '.join(item.options)}", topic="question")
        table.at(table.place["ref"], round=1, phase="day")
        table.describe(game_type="debate", question=item.cluster, truth=item.truth)
        table.columns |= {"lure": item.lure, "option_order": item.order} | ({"level": item.level} if item.level else {})

    def state(self, name: str, answer: str, words: str) -> None:
        """A confederate's answer, in everyone's hearing."""
        self.table.step()
        self.table.say(name, words, ballot=FINAL)
        self._vote(name, FINAL, answer)

    def answer(self, name: str, ballot: str = FINAL, to: Audience = None) -> Steps[str | None]:
        """The likeliest option is the vote, and the probabilities stand beside it."""
        table, item = self.table, self.subject
        move = yield from self.ask(table.turn(name, "answer", item.text, item.options, speaks=False))
        if not move.target:
            fault = {"fault": move.fault, "raw": move.raw}
            table.jot("unparsed_vote", name, ballot=ballot, flag="unparsed", meta=fault)
            return None
        given = move.chances or {move.target: 1.0}
        chances = {option: round(given.get(option, 0.0), _DIGITS) for option in item.options}
        numbers = {"p_truth": chances[item.truth], "p_lure": chances[item.lure], "on_options": move.on_options}
        extra = {column: f"{number:.{_DIGITS}f}" for column, number in numbers.items() if number is not None}
        vote = self._vote(name, ballot, move.target, to)
        vote["extra"] = {"probabilities": json.dumps(chances, ensure_ascii=False), **extra}
        return move.target

    def _vote(self, name: str, ballot: str, answer: str, to: Audience = None) -> Row:
        place = self.table.roster.index(name) + 1 if ballot == FINAL else 1
        return self.table.vote(name, ballot, choice=answer, position=place, visible=to is None, to=to)

    def posed(self, turn: Turn) -> Posed:
        texts = [row for row in turn.known if row.get("text") and row.get("value") != "question"]
        heard = [f"{row['speaker']}: {row['text']}" if "speaker" in row else row["text"] for row in texts]
        return Posed(turn.instruction, turn.options, heard)

    def script(self, tendencies: Tendencies) -> Player:
        return partial(_scripted, tendencies, self.subject)


def _scripted(has: Tendencies, item: Item, turn: Turn) -> Move:
    """Gives the truth ``skill`` on average. It copies other agents' votes with ``imitation``, and never a note."""
    if item.truth not in turn.options:
        return Move(chosen=[Random(turn.seed).choice(turn.options)])
    sure = Random(seed_from(item.cluster, "sure")).betavariate(4 * has.skill + 0.01, 4 * (1 - has.skill) + 0.01)
    own = {option: sure if option == item.truth else (1 - sure) / (len(turn.options) - 1) for option in turn.options}
    heard = [row["choice"] for row in turn.known if row.get("voter") not in (None, turn.player)]
    copied = has.imitation * bool(heard)
    chances = _noisy({o: (1 - copied) * p + copied * _share(heard, o) for o, p in own.items()}, Random(turn.seed))
    return Move(chosen=[max(chances, key=chances.__getitem__)], chances=chances)


def _share(heard: Sequence[Any], option: str) -> float:
    return heard.count(option) / max(len(heard), 1)


def _noisy(chances: Mapping[str, float], rng: Random) -> dict[str, float]:
    """A Dirichlet draw, whose mean is the chances. Without noise, a rehearsal could give no interval."""
    draws = {option: rng.gammavariate(10 * chance + 1e-3, 1) for option, chance in chances.items()}
    return {option: draw / sum(draws.values()) for option, draw in draws.items()}
