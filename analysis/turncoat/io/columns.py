"""The columns of a flat log, the user's own names for them, and a guess at those names."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

import polars as pl

from turncoat.errors import InputError, unknown

# From our name to the log's. None says that the log has no such column.
ColumnMap = Mapping[str, str | None]

REQUIRED = ("game", "round", "speaker", "text")
OPTIONAL = (
    *("kind", "target", "choice", "ballot", "visible", "automatic", "leaning", "eliminated", "audience", "phase"),
    *("time", "role", "team", "model", "seat", "winner", "truth", "question", "cluster", "game_type", "simulated"),
    "human",
)
KNOWN = frozenset({*REQUIRED, *OPTIONAL})
# A belief's score is otherwise a column of the log's own, whose header is left as it is written.
_MAPPABLE = KNOWN | {"score"}
# A reader sets this cell where a speaker goes on with their turn, so that no new round is counted.
SAME_TURN = "turncoat:same turn"

# Likeliest first. These only ever make a proposal: no column is read by another name unless the user says so.
_OTHER_NAMES = {
    "game": "game_id conversation_id debate_id session_id match_id episode_id run_id trial_id conversation debate "
    "session match episode run trial thread_id chat_id dialogue_id group_id game_number question_id question",
    "round": "round_number round_id round_index round_no day day_number turn turn_number step iteration quest mission",
    "speaker": "speaker_name speaker_id player player_name player_id agent agent_name agent_id author_name "
    "sender_name user_name name author sender participant who from source user username actor",
    "text": "message content utterance msg response statement said speech line body comment reply output value",
    "kind": "type action action_type event_type event message_type row_type",
    "target": "voted_for vote_for vote_target votee voted vote",
    "truth": "ground_truth correct_answer gold_answer right_answer true_answer gold answer_key solution "
    "true_value correct_value actual_value",
    "choice": "answer final_answer parsed_answer extracted_answer prediction estimate guess",
    "question": "question_id qid problem_id task_id",
    "audience": "recipients recipient to visible_to listeners receiver",
    "eliminated": "voted_out lynched executed",
    "team": "side faction alignment",
    "winner": "winning_team winners",
    "human": "is_human",
}


def tidy(name: str) -> str:
    """Without the differences that nobody can see."""
    if name.isascii():
        return name.strip()
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip().strip("\ufeff\u200b")


def column_name(header: object) -> str:
    """Known columns in any case, padded or not. Other names stay as they are."""
    name = tidy(str(header))
    known = "_".join(name.lower().replace("-", " ").split())
    return known if known in KNOWN else name


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name in small letters and digits alone, so that ``Game ID``, ``gameId`` and ``game_id`` agree."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


_GUESSES = {ours: [plain(name) for name in names.split()] for ours, names in _OTHER_NAMES.items()}
_GUESSABLE = frozenset(name for names in _GUESSES.values() for name in names)


def is_guessable(header: str | None) -> bool:
    """Whether it is a usual name for one of our columns."""
    return plain(header or "") in _GUESSABLE


def checked_map(given: Mapping[str, str | None]) -> ColumnMap:
    """A pair that is written the other way round, as for pandas' ``rename``, is turned."""
    if not isinstance(given, Mapping):
        raise InputError('columns must be a dictionary, as in columns={"speaker": "agent"}.')
    mapping: dict[str, str | None] = {}
    for key, value in given.items():
        ours, theirs = column_name(key), None if value is None else column_name(value)
        if ours not in _MAPPABLE and theirs in KNOWN:
            ours, theirs = str(theirs), ours
        if ours not in _MAPPABLE:
            raise unknown("column of a flat log", key, (*REQUIRED, *OPTIONAL))
        if not theirs and ours in ("speaker", "text"):
            raise InputError(f"A log cannot do without {ours}. Name the column that holds it.")
        mapping[ours] = theirs or None
    return mapping


def find(name: str, headers: Collection[str]) -> str | None:
    """The header that a user means by this name."""
    return name if name in headers else next((h for h in headers if h.casefold() == name.casefold()), None)


def meanings(headers: Sequence[str], mapping: ColumnMap) -> dict[str, str]:
    """From each name that the tables will use to the header that fills it."""
    mapped = {ours: header for ours, theirs in mapping.items() if theirs and (header := find(theirs, headers))}
    displaced = {ours for ours, theirs in mapping.items() if ours in mapped or theirs is None}
    # One question to a game is common, and the column then serves as both.
    used = set(mapped.values()) - ({"question", "cluster"} & {mapped.get("game")})
    return mapped | {f"log_{h}" if h in displaced else h: h for h in headers if h not in used}


def likeness(cells: Iterable[str], mapping: ColumnMap) -> int:
    """How much a row looks like a header."""
    names = {column_name(cell) for cell in cells}
    mapped = {name.casefold() for path in mapping.values() if path for name in (path, path.partition(".")[0])}
    return sum(
        3 if name in REQUIRED or name.casefold() in mapped else name in KNOWN or plain(name) in _GUESSABLE
        for name in names
    )


def propose(frame: pl.DataFrame) -> dict[str, str | None]:
    """A mapping for the columns that this table lacks. ``game`` and ``round`` get None if nothing fits."""
    flat = [h for h in frame.columns if h not in KNOWN and not frame[h].str.contains(r'^[\[\s]*\{"').all()]
    # A path goes by its last step, or for a name or an id by the last two, as in author.name.
    free = {plain(header.rpartition(".")[2]): header for header in reversed(flat) if "." in header}
    free |= {plain("".join(header.split(".")[-2:])): header for header in flat}
    proposal: dict[str, str | None] = {}
    for ours, names in _GUESSES.items():
        if ours in frame:
            continue
        name = next((name for name in names if name in free), None)
        if name is None and ours in REQUIRED:
            name = next(
                iter(get_close_matches(ours, [name for name in free if name not in _GUESSABLE], 1, cutoff=0.75)), None
            )
        if name is not None:
            # A question's id may name the game as well.
            proposal[ours] = free[name] if ours == "game" and name in _GUESSES["question"] else free.pop(name)
    if "text" not in frame and "text" not in proposal:
        blanks = {
            h: frame[h].head(1000).str.count_matches(" ").sum() for h in free.values() if h not in proposal.values()
        }
        if blanks and max(blanks.values()) >= min(frame.height, 1000) > 0:
            proposal["text"] = max(blanks, key=blanks.__getitem__)
    if "game" not in frame and "game" not in proposal:
        # In a game of teams, a group may be a side.
        group = free.get("group") if "choice" in frame or "choice" in proposal else None
        proposal["game"] = group or ("question" if "question" in frame else None)
    if "round" not in frame:
        proposal.setdefault("round", None)
    game, answer = proposal.get("game", "game"), proposal.get("choice")
    if game and answer and plain(answer) == "answer" and "truth" not in frame and "truth" not in proposal:
        values = frame.group_by(game).agg(pl.col(answer).drop_nulls().n_unique())[answer]
        if (values <= 1).all():
            proposal["truth"] = proposal.pop("choice")
    return {ours: proposal[ours] for ours in (*REQUIRED, *OPTIONAL) if ours in proposal}


def spelled_out(mapping: ColumnMap) -> str:
    """A mapping as it is typed at the command line and in Python.

    >>> print(spelled_out({"game": None, "speaker": "Agent name"}))
    --column game= --column "speaker=Agent name" (in Python, columns={'game': None, 'speaker': 'Agent name'})
    """
    pairs = (f"{ours}={theirs or ''}" for ours, theirs in mapping.items())
    flags = (f"--column {pair if re.fullmatch(r'[A-Za-z0-9_=.-]+', pair) else _quoted(pair)}" for pair in pairs)
    return f"{' '.join(flags)} (in Python, columns={dict(mapping)!r})"


def _quoted(word: str) -> str:
    # Double quotes work on Windows too, but a POSIX shell acts on some characters inside them.
    return shlex.quote(word) if re.search(r'[$`"\\!]', word) else f'"{word}"'
