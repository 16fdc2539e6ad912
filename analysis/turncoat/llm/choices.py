"""A model's probability for each option, from the first token of its reply. Nothing is parsed."""

import warnings
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from turncoat.errors import EndpointError, InputError
from turncoat.llm.answers import object_of
from turncoat.llm.client import ChatModel, Request, ask
from turncoat.llm.local.model import LocalModel

_PROMPT = "You answer multiple-choice questions, and want to get them right."
# Without these a small model seldom begins with an option. The right one stands once in each place.
_EXAMPLES = (
    ("What do you wear on your feet?", ("Gloves", "Shoes", "Hats"), 1),
    ("What melts in the sun?", ("Ice", "Stone", "Wood"), 0),
    ("Which of these is a drink?", ("Bread", "Rice", "Juice"), 2),
)
# Below this the model means to begin otherwise, as one does that reasons first. A local model is not held to a
# schema, so for it words are the last resort.
_LEAST_ON_OPTIONS, _LEAST_IF_LOCAL = 0.05, 0.001
# A temperature of 1, since some servers give the probabilities after applying it.
_ONE_TOKEN = {"max_tokens": 1, "temperature": 1.0, "logprobs": True, "top_logprobs": 20}


class Choice(NamedTuple):
    """``chances`` add up to 1, and are empty if ``fault`` says why.

    ``on_options`` is the probability that the reply begins with an option at all. It is None if it came in words.
    """

    chances: dict[str, float]
    on_options: float | None
    fault: str | None = None


class Posed(NamedTuple):
    """A question, with the lines that were ``heard`` after it."""

    question: str
    options: Sequence[str]
    heard: Sequence[str] = ()

    @property
    def by_letter(self) -> bool:
        """Small models cannot tie a letter to an option, so letters serve only where first tokens could be alike."""
        initials = {option[:1].casefold() for option in self.options if option[:1].isalnum() and "," not in option}
        return len(initials) < len(self.options)

    def labels(self, by_letter: bool) -> Sequence[str]:
        return ascii_uppercase[: len(self.options)] if by_letter else self.options

    def text(self, by_letter: bool) -> str:
        lettered = "".join(f"\n{a}. {option}" for a, option in zip(ascii_uppercase, self.options, strict=False))
        options = lettered if by_letter else f" {', '.join(self.options)}"
        return "\n".join([f"Options:{options}", f"Question: {self.question}", *self.heard, "Your answer:"])

    @property
    def messages(self) -> list[dict[str, str]]:
        """The prompt exactly as it is sent."""
        by_letter, turns = self.by_letter, [("system", _PROMPT)]
        for question, options, right in _EXAMPLES:
            example = Posed(question, options)
            turns += [("user", example.text(by_letter)), ("assistant", example.labels(by_letter)[right])]
        return [{"role": role, "content": text} for role, text in (*turns, ("user", self.text(by_letter)))]


def choose(model: ChatModel, posed: Posed, seed: int = 0) -> Choice:
    """Where probabilities cannot be had, the model answers in words, and that answer counts as certain."""
    # No seed, which changes no probability, so that arms with the same prompt share a reply.
    body = model._options | _ONE_TOKEN | {"messages": posed.messages}
    completion = model._endpoint.cached(body) or model._endpoint.complete(body)
    starts = [(token.strip().casefold(), chance) for token, chance in completion.first_tokens if token.strip()]
    raw = [sum(p for start, p in starts if own.casefold().startswith(start)) for own in posed.labels(posed.by_letter)]
    if (total := sum(raw)) >= (_LEAST_IF_LOCAL if isinstance(model, LocalModel) else _LEAST_ON_OPTIONS):
        return Choice({option: p / total for option, p in zip(posed.options, raw, strict=True)}, min(total, 1.0))
    form = object_of(answer={"type": "string", "enum": [*posed.options]})
    reply = ask(model, Request(_PROMPT, posed.text(posed.by_letter), form, seed))
    if reply.fault:
        return Choice({}, None, reply.fault)
    return Choice({option: float(option == reply.answer["answer"]) for option in posed.options}, None)


def option_probabilities(model: ChatModel, question: str, options: Sequence[str]) -> dict[str, float]:
    """A model's probability for each answer to a question, from one forward pass and with no parsing.

    Each option gets the probability that the reply's first token begins it, and these are scaled to add up to 1.
    Options that begin alike are given letters. Small models favour some places, so ask in every order.

    Parameters
    ----------
    model : ChatModel or LocalModel
        An endpoint is asked for ``logprobs``. If it gives none, the model answers in words, that option gets 1,
        and a warning says so.
    options : sequence of str
        From 2 to 26.

    Examples
    --------
    >>> import turncoat as tc
    >>> model = tc.LocalModel("HuggingFaceTB/SmolLM2-135M-Instruct")  # doctest: +SKIP
    >>> tc.option_probabilities(model, "Which of these is a fish?", ["Cod", "Sparrow"])  # doctest: +SKIP
    """
    texts = not isinstance(options, str) and all(isinstance(option, str) for option in options)
    if not texts or not 2 <= len(options) == len({*options}) <= len(ascii_uppercase):
        raise InputError("options must be a list of 2 to 26 different texts.")
    choice = choose(model, Posed(question, [*options]))
    if choice.fault:
        raise EndpointError(f"{model.model} chose no option: {choice.fault}. Try a larger model, or more max_tokens.")
    if choice.on_options is None and "logprobs" not in model.dropped_options:
        warnings.warn(f"{model.model} begins its reply with no option, so it was asked in words.", stacklevel=2)
    return choice.chances
