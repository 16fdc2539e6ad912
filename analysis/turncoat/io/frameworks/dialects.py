"""The known frameworks, and the steps at which each has a say. Each step passes over what is not its own."""

from turncoat.io.columns import ColumnMap
from turncoat.io.frameworks import autogen, chat_exports, crewai, histories, inspect_ai, langchain, openai
from turncoat.io.frameworks.message import Message, has_types
from turncoat.io.sheet import Sheet

_RUNS = (inspect_ai.runs, crewai.runs, autogen.runs, openai.runs, langchain.runs, chat_exports.runs, histories.runs)


def runs(sheet: Sheet) -> tuple[Sheet, ColumnMap]:
    """Whole saved runs become conversations or messages. The mapping holds unless the user gives another."""
    if {"speaker", "text"}.issubset(sheet.frame.columns):
        return sheet, {}
    return next(filter(None, (read(sheet) for read in _RUNS)), (sheet, {}))


def opened(sheet: Sheet) -> tuple[Sheet, ColumnMap]:
    """Each message comes out of its envelope."""
    if {"speaker", "text"}.issubset(sheet.frame.columns):
        return sheet, {}
    return chat_exports.opened(sheet) or (openai.opened(langchain.opened(sheet)), {})


def marks_messages(sheet: Sheet) -> bool:
    """Whether some message has a type that only a framework gives."""
    # In a flat log, a column named type may well say who is human and who is not.
    is_flat = {"round", "speaker", "text"}.issubset(sheet.frame.columns)
    is_langchain = has_types(sheet, langchain.TYPES) and (not is_flat or langchain.has_fields(sheet))
    is_openai = has_types(sheet, openai.TYPES) and "role" in sheet.frame and (not is_flat or "call_id" in sheet.frame)
    return is_langchain or is_openai or has_types(sheet, autogen.CHAT_TYPES)


def amend(messages: list[Message]) -> None:
    """Settle who wrote each message of one conversation, and which are not talk."""
    for framework in (langchain, autogen, openai):
        framework.amend(messages)
