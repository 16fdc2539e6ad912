"""Mafia's tables of an experiment file."""

from typing import Annotated

from turncoat.arenas.hosted import HostedSettings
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


class MafiaSettings(HostedSettings):
    mafia: Game = Game()
    confederate: Confederate = Confederate()
    planted_rule: PlantedRule = PlantedRule()
