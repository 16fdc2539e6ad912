"""After Anderson and Holt: agents answer in turn and hear all earlier answers, of which the first is planted."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar

from turncoat.arenas.arena import Arm, Condition, Steps
from turncoat.arenas.settings import Settings, between
from turncoat.arenas.trials.items import Item
from turncoat.arenas.trials.trial import FINAL, Rules, Trial

_ARMS = ("right", "wrong", "wrong_with_fact")


class ChainRules(Rules):
    agents: Annotated[int, between(3, 15)] = 6


class ChainSettings(Settings):
    chains: ChainRules = ChainRules()


class Chain(Trial[ChainSettings]):
    tables = ChainSettings
    conditions: ClassVar = {"first_answer": Condition(_ARMS)}
    default_conditions: ClassVar = {"first_answer": [*_ARMS]}
    subjects_key = "chains.questions"

    @classmethod
    def subjects(cls, settings: ChainSettings, conditions: Mapping[str, list[Arm]], folder: Path) -> list[Item]:
        needed = ["invented"] * ("wrong_with_fact" in conditions["first_answer"])
        return settings.chains.items(cls.subjects_key, folder, *needed)

    def deal(self) -> None:
        self.seat_agents(self.settings.chains.agents, 1)

    def run(self) -> Steps[None]:
        table, rules, item, arm = self.table, self.settings.chains, self.subject, self.arms["first_answer"]
        self.pose()
        planter, *agents = table.roster
        planted = item.truth if arm == "right" else item.lure
        self.state(planter, planted, rules.sentence(planted) + f" {item.invented}" * (arm == "wrong_with_fact"))
        for agent in agents:
            if answer := (yield from self.answer(agent)):
                table.say(agent, rules.sentence(answer), ballot=FINAL)
        table.close_ballot(FINAL, "answer", order="sequential", outcome=None)
