"""Players that ask a model: directly, or through the Revac agent."""

import copy
import os
from collections.abc import Sequence
from typing import Any, cast

from turncoat.agents.revac.agent import RevacAgent
from turncoat.arenas.arena import Arena
from turncoat.arenas.player import Move, Turn, as_chosen
from turncoat.errors import InputError, naming
from turncoat.llm.answers import object_of
from turncoat.llm.choices import Posed, choose
from turncoat.llm.client import ChatModel, Request, as_data, ask
from turncoat.llm.local.model import LocalModel
from turncoat.llm.source import Source
from turncoat.play.budget import Budget, Meter
from turncoat.play.settings import Entrant
from turncoat.thoughts import split_thoughts


def request_for(arena: Arena[Any], turn: Turn, max_characters: int | None = None) -> Request:
    history = [entry for row in turn.known if (entry := arena.entry(row))]
    facts: dict[str, Any] = {"you": turn.player, "history": history, "instruction": turn.instruction}
    if arena.plain_text:
        return Request(arena.prompt, as_data(facts), None, turn.seed)
    text = {"type": "string", **({"maxLength": max_characters} if max_characters else {})}
    form: dict[str, Any] = {"reasoning": text}
    if turn.options:
        facts["targets"], one = [*turn.options], {"type": "string", "enum": [*turn.options]}
        several = {"type": "array", "items": one, "minItems": turn.picks[0], "maxItems": turn.picks[1]}
        form["target"] = one if turn.picks == (1, 1) else several
    if turn.speaks:
        form["say"] = text
    return Request(arena.prompt, as_data(facts), object_of(**form), turn.seed)


def connect(entrants: Sequence[Entrant]) -> dict[str, ChatModel]:
    """The model of each entrant that needs one. Nothing is sent, and no weights are loaded."""
    models: dict[str, ChatModel] = {}
    for place, entrant in enumerate(entrants, 1):
        if entrant.kind == "scripted":
            continue
        own, key = entrant.model, "model" if len(entrants) == 1 else f"players[{place}].model"
        if own.local and own.name:
            how: dict[str, Any] = {"temperature": own.temperature, "max_tokens": own.max_tokens}
            models[entrant.name] = LocalModel(own.name, revision=own.revision or None, **how)
            continue
        if not own.name or not (own.base_url or os.environ.get("OPENAI_BASE_URL")):
            missing, option = ("base_url", "--base-url") if own.name else ("name", "--model")
            raise InputError(
                f"`{key}.{missing}` is missing. Set it or give {option}, run an open model here with --local, "
                "or try the design with --scripted."
            )
        with naming(f"`{key}.{'base_url' if own.key_variable.isidentifier() else 'key_variable'}`"):
            models[entrant.name] = ChatModel(
                own.name,
                own.base_url,
                key_variable=own.key_variable,
                temperature=own.temperature,
                max_tokens=own.max_tokens,
                timeout=own.timeout,
                attempts=own.attempts,
            )
    return models


def _by_probability(model: ChatModel, posed: Posed, seed: int) -> Move:
    chances, on_options, fault = choose(model, posed, seed)
    if fault:
        return Move(fault=fault)
    return Move(chosen=[max(chances, key=chances.__getitem__)], chances=chances, on_options=on_options)


class ModelPlayer:
    """A failure of the endpoint is raised, and a refusal is a fault. Neither becomes the player's words."""

    def __init__(self, entrant: Entrant, model: ChatModel, budget: Budget, arena: Arena[Any]) -> None:
        self._entrant, self._model, self._budget, self._arena = entrant, model, budget, arena

    def __call__(self, turn: Turn) -> Move:
        model, meter = copy.copy(self._model), Meter(self._model._endpoint, self._budget)
        model._endpoint = cast("Source", meter)
        move = self._as_revac(model, turn) if self._entrant.kind == "revac" else self._directly(model, turn)
        last = meter.completions[-1]
        return move._replace(
            raw=last.text,
            reasoning="\n".join(filter(None, [last.thought, split_thoughts(last.text)[1], move.reasoning])),
            dropped=sorted({option for completion in meter.completions for option in completion.dropped}),
            prompt_tokens=sum(completion.prompt_tokens for completion in meter.completions),
            completion_tokens=sum(completion.completion_tokens for completion in meter.completions),
        )

    def _as_revac(self, model: ChatModel, turn: Turn) -> Move:
        agent = RevacAgent(model, self._entrant.version)
        move = agent.act(turn.view(), turn.instruction, targets=turn.options or None, seed=turn.seed)
        return Move(move.words or "", as_chosen(move.target), move.reasoning, fault=move.fault)

    def _directly(self, model: ChatModel, turn: Turn) -> Move:
        if posed := self._arena.posed(turn):
            return _by_probability(model, posed, turn.seed)
        reply = ask(model, request_for(self._arena, turn, self._entrant.model.max_characters))
        if reply.fault:
            return Move(fault=reply.fault)
        if isinstance(reply.answer, str):
            return Move(reply.answer)
        chosen = as_chosen(reply.answer.get("target"))
        if objection := turn.objection(chosen):
            return Move(fault=objection)
        return Move(reply.answer.get("say", "").strip(), chosen, reply.answer["reasoning"])
