"""Users' bytes become text."""

import codecs
import re
from typing import NamedTuple

from turncoat.errors import InputError

# Without a list, Windows-1252 names are taken for those of rarer encodings.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_LEGACY = ("cp1252", "cp1251", "gb18030", "cp932", "cp949", "big5")
# From a byte that is not UTF-8, as `surrogateescape` spells it, to a letter. No two bytes share one, so no names merge.
_STRAY = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}


class Decoded(NamedTuple):
    """``doubt`` is empty if the text is certain, and otherwise ``line`` is where to look."""

    text: str
    doubt: str = ""
    line: int | None = None


class Undecodable(InputError):
    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


def checked_encoding(name: str) -> str:
    """The name, if Python has a text encoding of that name."""
    try:
        "".encode(name)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"Unknown encoding {name!r:.40}. Name one such as utf-8, cp1252, gbk or shift_jis.") from None
    return name


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """The text without its byte-order mark. Without ``encoding``, it is UTF-8 or else chardet's choice.

    >>> decode("Zoë".encode("utf-16")).text, decode("Zoë and José".encode("cp1252")).doubt
    ('Zoë', "Not UTF-8, so read as cp1252, which gives 'Zoë'.")
    """
    if encoding:
        return _as_told(content, encoding)
    if decoded := _as_utf8(content):
        return decoded
    import chardet

    detected = chardet.detect(
        content, include_encodings=_UNICODE + _LEGACY, max_bytes=len(content), compat_names=False
    )["encoding"]
    if detected is None:
        raise Undecodable("Not text in a known encoding.")
    text = _strictly(content, detected)
    if detected.startswith("utf") or not (word := re.search(r"[a-zA-Z]{0,20}[^\x00-\x7f]\w{0,20}", text)):
        return Decoded(text)
    return Decoded(text, f"Not UTF-8, so read as {detected}, which gives {word[0]!r}.", _line(text, word.start()))


def _as_utf8(content: bytes) -> Decoded | None:
    """chardet is not asked about UTF-8: a colour code makes it binary, and one damaged byte would garble every name."""
    # UTF-16 without a mark can be valid UTF-8 too.
    if re.match(rb"[^\n\0]*+\n?\0", content):
        return None
    try:
        return Decoded(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        if error.reason == "unexpected end of data":
            return Decoded(content.decode("utf-8-sig", "replace"), "It ends inside a character. Was it cut?", line)
    text, sound = content.decode("utf-8-sig", "surrogateescape"), content.decode("utf-8-sig", "ignore")
    letters, strays = len(sound) - len(sound.encode("ascii", "ignore")), len(text) - len(sound)
    if letters < 3 * strays and not content.startswith(codecs.BOM_UTF8):
        return None
    return Decoded(text.translate(_STRAY), f"{strays:,} byte(s) are not UTF-8, and were read as cp1252.", line)


def _as_told(content: bytes, encoding: str) -> Decoded:
    text, utf8 = _strictly(content, encoding), _as_utf8(content)
    # Many encodings take any bytes at all, so a wrong one shows only in the text.
    is_contradicted = utf8 is not None and not utf8.doubt and utf8.text != text
    is_marked = content.startswith(codecs.BOM_UTF8)
    if re.match(r"[^\n\0]*+\n?\0", text) or (is_contradicted and (is_marked or (b"\n" in content) != ("\n" in text))):
        raise Undecodable(f"It is not {encoding} text.")
    return Decoded(text, f"It was read as {encoding}, but looks like UTF-8." * is_contradicted)


def _strictly(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        before = content[: getattr(error, "start", 0)].decode(encoding, "ignore")
        raise Undecodable(f"It is not {encoding} text, or it is damaged here.", _line(before, len(before))) from None


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
