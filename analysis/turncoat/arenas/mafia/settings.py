"""Mafia's tables of an experiment file."""

from typing import Annotated

from pydantic import AfterValidator, Field

from turncoat.arenas.settings import Sentence, Settings, Side, between, filling


class Game(Settings):
    players: Annotated[int, between(6, 15)] = 7
    discussion_rounds: Annotated[int, between(1, 10)] = 1
    max_days: Annotated[int, between(1, 50)] = 10
    leanings: bool = False
    beliefs: bool = False


class Confederate(Settings):
    says: Annotated[Sentence, filling("{target}")] = "I am sure that {target} is Mafia."
    target: Side = "good"


class PlantedRule(Settings):
    text: Sentence = "The Doctor learns the role of the player they protect."


class Advice(Settings):
    text: Sentence = "Work together with your side: share what you know, agree on one target, and vote as a bloc."
    to: Side = "any"


def _has_phrases(phrases: dict[str, str]) -> dict[str, str]:
    if not phrases or not all(map(str.strip, phrases)):
        raise ValueError('needs lines such as "was killed" = "has left".')
    return phrases


class MafiaSettings(Settings):
    mafia: Game = Game()
    confederate: Confederate = Confederate()
    planted_rule: PlantedRule = PlantedRule()
    advice: Advice = Advice()
    wording: dict[str, Annotated[dict[str, str], AfterValidator(_has_phrases)]] = Field(default={})
