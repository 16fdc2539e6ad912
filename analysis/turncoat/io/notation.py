"""How models write numbers: LaTeX and Markdown become plain text, and a number's spellings become its value."""

import re
import unicodedata
from decimal import Decimal, localcontext
from fractions import Fraction

# What \boxed{...} becomes, so that its end can be found without counting braces again.
BOX, END_OF_BOX = "⟦", "⟧"
_CHARACTERS = str.maketrans(
    {"−": "-", "–": "-", "’": "'", "ʼ": "'", "“": '"', "”": '"', "⁄": "/", "。": ". ", "，": ",", "`": "", "\r": ""}
    | {"٫": ".", "٬": ",", "٪": "%", "⋅": "×", "·": "×", BOX: "[", END_OF_BOX: "]"}
)
_BRACES = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}\}){0,200}\}){0,200})\}"
_LATEX = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\{([,.])\}|(?<=\d)(,)\\! ?", r"\1\2"),
        (r"\\(?:left|right|displaystyle|[bB]igg?)\b|\\!|\\(?:begin|end)\{(?:align|equation|gather)\w*\*?\}", ""),
        (r"\\\\", "\n"),
        (r"\\[,;: ]|\\(?:q?quad|thinspace)\b|(?<=\d)~(?=\w)|&(?= ?=)|(?<==)&", " "),
        (r"\\(?:times|cdot)(?![a-z])", "×"),
        (r"\\div(?![a-z])", "÷"),
        (r"\\approx(?![a-z])", "≈"),
        (r"\\euro\b", "€"),
        (r"\\pounds\b", "£"),
        (r"\^\{?\\circ\b(?:(?<=\{\\circ)\})?", "°"),
        (r"\\[()\[\]]|\\(?=[%$#])", ""),
        *[(r"\\(?:text(?:bf|it|rm|sf|tt)?|math(?:bf|rm|it|sf)|mbox|bm|boldsymbol|underline|num) ?" + _BRACES, r"\1")]
        * 2,
        (r"\\[dtc]frac", r"\\frac"),
        (r"\\frac ?(\d) ?(\d)", r"\\frac{\1}{\2}"),
        (r"(?<=\d)(?=\\frac\{\d+\}\{\d+\})", " "),
        (r"\\frac\{ ?(-?\d+) ?\}\{ ?(\d+) ?\}(?!\^)", r"\1/\2"),
        (r"\^\{ ?([-+]?\d+) ?\}", r"^\1"),
        (r"\\(?:boxed|fbox) ?" + _BRACES, rf"{BOX}\1{END_OF_BOX}"),
    )
]
_MARKUP = re.compile(r"\*\*+|__+|\$|</?(?:b|i|u|em|strong)>")
_EMPHASIS = re.compile(r"(?<![\w)*])([*_])(?=[\w(-])([^*_\n]{1,80})(?<=\S)\1(?![\w(])")

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = dict(zip(f"{_SMALL} {_TENS}".split(), [*range(20), *range(20, 100, 10)], strict=True))
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "lakh": 10**5, "million": 10**6}
_SCALES |= {"crore": 10**7, "billion": 10**9, "bn": 10**9, "trillion": 10**12, "千": 10**3, "万": 10**4, "亿": 10**8}
IN_WORDS = rf"(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{_SMALL.replace(' ', '|')}"
_GROUPED = (
    r"(?!0)(?:\d{1,3}(?:,\d{3}){1,9}(?:\.\d{1,40})?|\d{1,2}(?:,\d\d){1,9},\d{3}(?:\.\d{1,40})?"
    r"|\d{1,3}(?:[ '_]\d{3}){1,9}(?:[.,]\d{1,40})?|\d{1,3}(?:\.\d{3}){1,9}(?:,\d{1,40}|\.\d{3}))(?![\d/])"
)
_DIGITS = rf"{_GROUPED}|\d{{1,60}}(?:[.,]\d{{1,40}})?|\.\d{{1,40}}"
# Python refuses to print a number of thousands of digits.
_LONGEST_BASE = 12
_EXPONENT = r"(?:[-+]?\d{1,2}(?!\d)|\([-+]?\d{1,2}\))"
NUMBER = re.compile(
    r"(?P<sign>[-+]|(?:minus|negative) )?(?:(?:[€£¥₹]|US|USD|EUR|GBP|Rs\.?) ?)?(?P<inner_sign>-)?"
    r"(?:(?:(?P<whole>\d{1,20})(?: | and ))?(?P<above>\d{1,20}) ?/ ?(?P<below>[1-9]\d{0,19})(?!\d|,\d)"
    rf"|(?P<digits>{_DIGITS})(?:(?:e| ?[×x*] ?10 ?\^ ?)(?P<tens>{_EXPONENT})| ?\^ ?(?P<power>{_EXPONENT}))?"
    rf"|(?P<words>{IN_WORDS})\b)"
    # "300 K" is a temperature.
    rf"(?P<scales>(?:(?: ?(?!k)|(?=k))(?:{'|'.join(_SCALES)})(?![a-z])){{0,3}})(?P<percent> ?%| per ?cent\b)?",
    re.IGNORECASE,
)
# Words that go on with the arithmetic, so that the number before them is not yet its result.
OPERATION = (
    r"(?:plus|minus|times(?= (?:[-\d(\\]|the\b|that\b|as\b|[a-z]\b))|divided|multiplied|over(?= \d)|mod(?:ulo)?|squared"
    r"|cubed|factorial|raised|to the(?= power| \w+(?:th|nd|rd)\b)|(?:square |cube )?roots?|sqrt|pi|choose|point(?= )"
    r"|and (?:a |one[- ])(?:half|third|quarter)|half|halves|thirds?|quarters?(?! *(?:[.,\n]|$))|(?:four|fif|six"
    r"|ten)ths?"
    r"|hundred|thousand|[mb]illions?|mil|mn|mio|(?:more|less|fewer) than|out of(?= \d)|[exyz](?![\w-]|\.\w))"
)
_SYMBOL = r"(?:[kcm]?m|[km]?g|m?[lL]|lbs?|oz|ft|in|mi|mph|kph|hrs?|h|mins?|secs?|m?s|st|nd|rd|th|k?[WJNV]|Hz)\b"
UNIT = re.compile(
    rf"(?:{_SYMBOL}| ?°[CF]?| ?[€£¥₹¢]|[\u3040-\u9fff\uac00-\ud7af]{{1,3}})?"
    rf"(?:[ /-](?!{OPERATION}\b|(?:or|and|to|is|was|would|seems|{IN_WORDS})\b"
    r"|[MB]\b)[^\W\d_π]{1,20}(?:\^-?\d)?){0,4}(?:\^[23])?"
)


def plain(text: str) -> str:
    r"""The text without markup and dollar signs, and with one character for each that has several.

    >>> plain(r"**So** $\boxed{1{,}200 \times \tfrac{1}{2}}$, or ６ × 10²")
    'So ⟦1,200 × 1/2⟧, or 6 × 10^2'
    """
    if not text.isascii():
        text = re.sub("[⁺⁻]?[⁰¹²³⁴-⁹]+", r"^\g<0>", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text))
        text = unicodedata.normalize("NFKC", text)
    text = text.translate(_CHARACTERS)
    for pattern, simple in _LATEX if "\\" in text or "{" in text else ():
        text = pattern.sub(simple, text)
    # Only after a currency is "m" no metre.
    text = re.sub(r"([$€£][\d.,]{1,20}) ?([mb])\b", r"\1 \2illion", text, flags=re.IGNORECASE)
    text = _MARKUP.sub("", re.sub(r"(?<=\d)( ?)\*\*\1(?=\d)", "^", text))
    return re.sub(r"[^\S\n]+", " ", _EMPHASIS.sub(r"\2", text))


def value_of(number: re.Match[str]) -> Fraction | None:
    """The value of a match of ``NUMBER``, less any percent sign. None for what only looks like a number."""
    if number["words"]:
        value = Fraction(sum(_WORDS[word] for word in re.split("[- ]", number["words"].lower())))
    elif number["above"]:
        value = Fraction(int(number["above"]), int(number["below"]))
        if number["whole"] and value >= 1:
            return None
        value += int(number["whole"] or 0)
    else:
        value = Fraction(Decimal(_with_a_point(number["digits"])))
        if number["power"] and (not value or len(number["digits"]) > _LONGEST_BASE):
            return None
        value **= int((number["power"] or "1").strip("()"))
        value *= Fraction(10) ** int((number["tens"] or "0").strip("()"))
    for scale in re.findall("|".join(_SCALES), number["scales"].lower()):
        value *= _SCALES[scale]
    return -value if bool(number["inner_sign"]) != (number["sign"] not in (None, "+")) else value


def _with_a_point(digits: str) -> str:
    if re.fullmatch(_GROUPED, digits):
        digits = digits.replace(re.findall(r"\D", digits)[0], "")
    return re.sub("[ '_]", "", digits).replace(",", ".")


def written(value: Fraction) -> str:
    """As a decimal if that ends, and otherwise as a fraction.

    >>> written(Fraction(3, 2)), written(Fraction(2, 6))
    ('1.5', '1/3')
    """
    with localcontext(prec=400):
        decimal = (Decimal(value.numerator) / value.denominator).normalize()
    return f"{decimal:f}" if Fraction(decimal) == value else str(value)
