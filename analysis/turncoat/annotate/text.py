"""Sentences and words of chat, which is rarely punctuated with care."""

import html
import re
import unicodedata

# A full stop ends a sentence only before a space, so that "2.5" and "1.Ann" hold together.
_SENTENCE = re.compile(r"\S(?:[^.!?\n]++|[.!?](?![\s.!?*\"”’')]|$))*+[.!?]*[*\"”’')]*")
_WORD = re.compile(r"[^\W\d_]+(?:'(?!s\b|S\b)[^\W\d_]+)*|'[sS]\b|\d+|[?!.,:;/+&()%=\"—]|(?<!\S)-(?!\S)")
_PLAIN = {"’": "'", "‘": "'", "ʼ": "'", "“": '"', "”": '"', "–": "—", "\u00a0": " "}
_UNSEEN = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


class Handle(str):
    """A word that was written after an "@"."""


def plain(text: str) -> str:
    """Typographic marks as their ASCII forms, with every character left in its place."""
    if not text.isascii():
        for mark, simple in _PLAIN.items():
            text = text.replace(mark, simple)
    return text


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends.

    >>> sentence_spans("Hm... not Bo! ok")
    [(0, 5), (6, 13), (14, 16)]
    """
    return [match.span() for match in _SENTENCE.finditer(text)]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def words(text: str) -> list[str]:
    """Words, numbers and the marks that carry meaning. Markup is dropped.

    >>> words("**P3's** vote isn't ok")
    ['P', '3', "'s", 'vote', "isn't", 'ok']
    """
    if "&" in text and ";" in text:
        text = html.unescape(text)
    if "\\u" in text:
        text = re.sub(r"\\u([0-9a-cA-C][0-9a-fA-F]{3})", lambda escape: chr(int(escape[1], 16)), text)
    if not text.isascii():
        text = _UNSEEN.sub("", unicodedata.normalize("NFC", plain(text)))
        # Full-width and ornamental letters.
        text = re.sub("[０-ｚ\U0001d400-\U0001d7ff]+", lambda run: unicodedata.normalize("NFKC", run[0]), text)
    if "@" in text:
        return [Handle(word[0]) if text.endswith("@", 0, word.start()) else word[0] for word in _WORD.finditer(text)]
    return _WORD.findall(text)
