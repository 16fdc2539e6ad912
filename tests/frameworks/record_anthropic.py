from anthropic.types import Message
from scene import PROMPT, REPLIES, TASK, THOUGHT, load_live, peek, save


def reply(name, *parts):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = Message(id="m", type="message", role="assistant", model="m", usage=usage, content=parts)
    return {"role": "assistant", "name": name, "content": message.content}


def text(words):
    return {"type": "text", "text": words}


thought = {"type": "thinking", "thinking": THOUGHT, "signature": "s"}
messages = [
    {"role": "user", "content": TASK},
    reply("Ann", thought, text(REPLIES["Ann"][0])),
    reply("Bo", {"type": "tool_use", "id": "c1", "name": "peek", "input": {"what": "SECRET"}}),
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": [text(peek(""))]}]},
    reply("Bo", text(REPLIES["Bo"][0])),
    reply("Ann", {"type": "redacted_thinking", "data": "SECRET"}, text(REPLIES["Ann"][1])),
    reply("Bo", text(REPLIES["Bo"][1])),
]
dumped = [
    message | {"content": [part.model_dump() for part in message["content"]]} if "name" in message else message
    for message in messages
]
save("request", {"system": PROMPT, "messages": dumped})
load_live("messages", messages)
