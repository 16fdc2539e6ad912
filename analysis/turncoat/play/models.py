"""Players that ask a model: directly, or through the Revac agent."""

import copy
import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from turncoat.agents.revac.agent import RevacAgent
from turncoat.arenas.arena import Arena
from turncoat.arenas.player import Action, Move, Turn, as_chosen
from turncoat.errors import InputError, naming
from turncoat.llm.answers import Schema, object_of
from turncoat.llm.choices import Posed, choose
from turncoat.llm.client import ChatModel, Request, as_data, ask
from turncoat.llm.local.model import LocalModel
from turncoat.llm.source import Source
from turncoat.llm.tools import ACTION, Tool
from turncoat.play.budget import Budget, Meter
from turncoat.play.settings import Entrant
from turncoat.thoughts import split_thoughts


def request_for(arena: Arena[Any], turn: Turn, max_characters: int | None = None) -> Request:
    history = [entry for row in turn.known if (entry := arena.entry(row))]
    facts: dict[str, Any] = {"you": turn.player, "history": history, **turn.facts, "instruction": turn.instruction}
    prompt = turn.prompt or arena.prompt
    if arena.plain_text:
        return Request(prompt, as_data(facts), None, turn.seed)
    text = {"type": "string", **({"maxLength": max_characters} if max_characters else {})}
    several = len(turn.actions) > 1
    tools = [Tool(own.name, own.description, object_of(**_form(own, text, several))) for own in turn.actions]
    if several:
        # A model without tools reads here what each action allows.
        facts["actions"] = {own.name: {"does": own.description, "targets": [*own.options]} for own in turn.actions}
        options = [*dict.fromkeys(option for own in turn.actions for option in own.options)]
        form = _form(Action("", "", options, (0, len(options)), speaks=True), text, several)
    else:
        facts |= {"targets": [*turn.options]} if turn.options else {}
        form = _form(turn, text, several)
    if tools:
        form = {"reasoning": text, ACTION: {"type": "string", "enum": [tool.name for tool in tools]}, **form}
    return Request(prompt, as_data(facts), object_of(**form), turn.seed, tools, partial(_objection, turn))


def _form(allowed: Action | Turn, text: Schema, as_list: bool) -> dict[str, Schema]:
    form = {"reasoning": text}
    if allowed.options:
        one = {"type": "string", "enum": [*allowed.options]}
        several = {"type": "array", "items": one, "minItems": allowed.picks[0], "maxItems": allowed.picks[1]}
        form["target"] = one if allowed.picks == (1, 1) and not as_list else several
    return form | {"say": text} if allowed.speaks else form


def _as_move(turn: Turn, answer: Mapping[str, Any]) -> Move:
    """The JSON form of several actions has every key, so what the chosen one has no use for is left out."""
    name = answer.get(ACTION, "")
    action = turn.action(name) or turn
    words = answer.get("say", "").strip() if action.speaks else ""
    chosen = as_chosen(answer.get("target")) if action.options else ()
    return Move(words, chosen, answer.get("reasoning", ""), action=name)


def _objection(turn: Turn, answer: Mapping[str, Any]) -> str | None:
    move = _as_move(turn, answer)
    if objection := turn.objection(move.chosen, move.action):
        return objection
    action = turn.action(move.action)
    return "`say` is missing or empty" if action and action.needs_words and not move.words else None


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


def revision_of(models: Mapping[str, ChatModel]) -> str:
    """Of the weights that run on this computer."""
    return " ".join(dict.fromkeys(model.revision for model in models.values() if isinstance(model, LocalModel)))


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
        return Move(reply.answer) if isinstance(reply.answer, str) else _as_move(turn, reply.answer)
