"""A ConvoKit corpus, on disk or in memory, put into a flat log's columns. Its pickles are never opened."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from turncoat.io.faults import LogError
from turncoat.io.logfile import LogFile
from turncoat.io.sheet import Origin, Place, Sheet, as_text, from_objects

Utterances = Iterable[tuple[Place, Mapping[str, Any]]]
_PICKLED = "<##bin{"


def is_corpus(folder: Path) -> bool:
    kinds = (("utterances.jsonl", "utterances.json"), ("speakers.json", "users.json"))
    return all(any((folder / name).is_file() for name in names) for names in kinds)


def from_folder(log: LogFile) -> Sheet:
    def described(*names: str) -> dict[str, Any]:
        files = [file for file in map(log.inside, names) if file.path.is_file()]
        entries = files[0].document() if files else {}
        # Since version 2.4 the fields lie under `meta`.
        return {key: entry.get("meta", entry) for key, entry in entries.items()}

    file = log.inside("utterances.jsonl")
    if file.path.is_file():
        utterances: Utterances = file.records()
    else:
        file = log.inside("utterances.json")
        utterances = enumerate(file.document(), start=1)
    origin = Origin(file.source, log.origin.name, log.issues)
    return _sheet(origin, utterances, described("speakers.json", "users.json"), described("conversations.json"))


def from_memory(origin: Origin, corpus: Any) -> Sheet:
    utterances = (
        {"id": u.id, "conversation_id": u.conversation_id, "speaker": u.speaker.id, "text": u.text}
        | {"reply-to": u.reply_to, "timestamp": u.timestamp, "meta": _fields(u)}
        for u in corpus.iter_utterances()
    )
    speakers = {speaker.id: _fields(speaker) for speaker in corpus.iter_speakers()}
    conversations = {conversation.id: _fields(conversation) for conversation in corpus.iter_conversations()}
    return _sheet(origin, enumerate(utterances, start=1), speakers, conversations)


def _fields(component: Any) -> dict[str, Any]:
    return {key: component.meta[key] for key in component.meta}


def _parent(utterance: Mapping[str, Any]) -> str | None:
    return as_text(utterance.get("reply-to", utterance.get("reply_to")))


def _conversations(origin: Origin, utterances: list[tuple[Place, Mapping[str, Any]]]) -> list[str]:
    """The conversation of each utterance: its own id for one, or else that of its chain of replies."""
    ids = [as_text(utterance.get("id")) or f"#{place}" for place, utterance in utterances]
    given = [as_text(utterance.get("conversation_id", utterance.get("root"))) for _, utterance in utterances]
    conversation_of = dict(zip(ids, given, strict=True))
    # From each utterance to one that is higher in its chain.
    above: dict[str, str] = {}

    def root(key: str) -> str:
        while key in above:
            above[key] = above.get(above[key], above[key])
            key = above[key]
        return key

    seen = set()
    for (place, utterance), key, own in zip(utterances, ids, given, strict=True):
        parent, fault = _parent(utterance), ""
        if key in seen:
            fault = "has the id of an earlier one"
        elif parent is not None and root(parent) == key:
            fault = "replies to itself" if parent == key else f"replies to {parent!r:.60}, which closes a circle"
        elif parent is not None:
            above[key] = parent
            if parent not in conversation_of:
                fault = f"replies to {parent!r:.60}, which is missing"
            elif own and conversation_of[parent] not in (None, own):
                fault = f"replies to {parent!r:.60}, which is in another conversation"
        seen.add(key)
        if fault:
            origin.issue("warning", f"The utterance {key!r:.60} {fault}. It is read all the same.", place)
    if not above and not any(given):
        origin.issue("warning", "It has no conversation ids and no replies, so it is read as one conversation.")
        return [origin.name] * len(ids)
    if not all(given):
        origin.issue("note", "Utterances without a conversation_id were grouped by their chains of replies.")
    named = {root(key): own for key, own in zip(reversed(ids), reversed(given), strict=True) if own}
    return [own or named.get(root(key), root(key)) for key, own in zip(ids, given, strict=True)]


def _sheet(
    origin: Origin, utterances: Utterances, speakers: Mapping[str, Any], conversations: Mapping[str, Any]
) -> Sheet:
    games: dict[Any, list[tuple[Place, Mapping[str, Any]]]] = {}
    utterances = list(utterances)
    for game, item in zip(_conversations(origin, utterances), utterances, strict=True):
        games.setdefault(game, []).append(item)
    if not games:
        raise LogError(origin.source, "It holds no utterances. Was it cut short?")
    left_out: dict[str, str] = {}

    def plain(meta: Mapping[str, Any] | None, *, nested: bool = False) -> dict[str, Any]:
        """A parse tree or a list of votes would be repeated on every row."""
        kept = {}
        for key, value in (meta or {}).items():
            if isinstance(value, str) and value.startswith(_PICKLED):
                left_out[key] = "it is stored as a pickle, and opening one can run code"
            elif isinstance(value, dict | list) and not (nested and key != "parsed"):
                left_out[key] = "it is a list or a dictionary"
            elif value is not None:
                kept[key] = value
        return kept

    def rows() -> Iterator[tuple[Place, dict[str, Any]]]:
        for game, own in games.items():
            stamps = {type(utterance.get("timestamp")) for _, utterance in own}
            if stamps <= {int, float}:
                own.sort(key=lambda item: item[1]["timestamp"])
            facts = plain(conversations.get(game))
            for place, utterance in own:
                speaker = utterance.get("speaker", utterance.get("user"))
                fields = facts | plain(speakers.get(speaker)) | plain(utterance.get("meta"), nested=True)
                # The same name in two games is not one person, so an export of ours has it beside a longer id.
                name = fields.pop("player") if speaker == f"{game}/{fields.get('player')}" else speaker
                core = {"game": game, "speaker": name, "text": utterance.get("text")}
                fields = {f"meta_{key}" if key.lower() in core else key: value for key, value in fields.items()}
                links = {
                    "utterance_id": utterance.get("id"),
                    "reply_to": _parent(utterance),
                    "time": utterance.get("timestamp"),
                }
                yield place, links | fields | core

    sheet = from_objects(origin, rows())
    for key, reason in left_out.items():
        origin.issue("warning" if key == "votes" else "note", f"The field {key!r:.40} was left out: {reason}.")
    return sheet
