"""Tells what a reasoning model thought from what it said."""

import re

_TAG = re.compile(
    r"<(/?)(?:\w+:)?(?:think|thinking|thoughts?|scratch_?pad|inner_monologue)(?:\s[^<>]{0,80})?>|\[(/?)THINK\]"
    # The channels of OpenAI's Harmony format.
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|(final))<\|message\|>",
    re.IGNORECASE,
)


def split_thoughts(text: str) -> tuple[str, str]:
    """What was said, and what was thought.

    A tag that is never closed hides all that follows, as the reply was cut off in thought. One that was never opened
    hides all that went before, as some chat templates open it in the prompt.

    >>> split_thoughts("<think>Frame Cy.</think> Cy lies.")
    ('Cy lies.', 'Frame Cy.')
    >>> split_thoughts("Stay calm.</think>Hi."), split_thoughts("Hi. <think>Or")
    (('Hi.', 'Stay calm.'), ('Hi.', 'Or'))
    """
    if ("<" not in text and "[" not in text) or not _TAG.search(text):
        return text, ""
    pieces: list[str] = []
    spoken: list[int] = []
    start, is_open = 0, False
    for tag in _TAG.finditer(text):
        closes = bool(tag[1] or tag[2] or tag[3])
        if not is_open and closes:
            spoken.clear()
        elif not is_open:
            spoken.append(len(pieces))
        pieces.append(text[start : tag.start()].strip())
        start, is_open = tag.end(), not closes
    if not is_open:
        spoken.append(len(pieces))
    pieces.append(text[start:].strip())
    aloud = set(spoken)
    said = (pieces[index] for index in spoken)
    thought = (piece for index, piece in enumerate(pieces) if index not in aloud)
    return "\n".join(filter(None, said)), "\n".join(filter(None, thought))
