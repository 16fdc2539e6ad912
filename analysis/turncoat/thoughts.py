"""Tells what a reasoning model thought from what it said."""

import re

_NAME = (
    r"(?:(?:inner|internal|private|hidden|my)[_-]?)?(?:think|thinking|thoughts?(?:_process)?|reasoning|scratch_?pad"
    r"|monologue)|reflection|private|secret"
)
_TAG = re.compile(
    # A tag may be escaped for HTML, Markdown or JSON, and some models have brackets of their own.
    rf"(?:\\?<\|?|&lt;|◁)(?:(?P<end>\\?/ ?|end_(?:of_)?)|start_|begin_of_)?(?:\w+:)?(?P<name>{_NAME})"
    r"(?:\s[^<>]{0,80}?)?(?:[\\|]?>|&gt;|▷)|\[(?P<bracket>/)?THINK\]"
    # The channels of OpenAI's Harmony format.
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|(?P<final>final))<\|message\|>",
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
    if not any(mark in text for mark in "<[&◁") or not _TAG.search(text):
        return text, ""
    pieces: list[str] = []
    spoken: list[int] = []
    opened: list[str] = []
    start = 0
    for tag in _TAG.finditer(text):
        name, closes = (tag["name"] or "").lower(), bool(tag["end"] or tag["bracket"] or tag["final"])
        if not opened and closes:
            spoken.clear()
        elif not opened:
            spoken.append(len(pieces))
        pieces.append(text[start : tag.start()].strip())
        start = tag.end()
        if closes:
            # The end of a tag within a thought does not end the thought.
            del opened[opened.index(name) if name in opened else -1 :]
        elif name not in opened:
            opened.append(name)
    if not opened:
        spoken.append(len(pieces))
    pieces.append(text[start:].strip())
    aloud = set(spoken)
    said = (pieces[index] for index in spoken)
    thought = (piece for index, piece in enumerate(pieces) if index not in aloud)
    return "\n".join(filter(None, said)), "\n".join(filter(None, thought))
