"""Records a sample of the reply cache: ``python tests/saved/make_replies.py FOLDER``.

``replies/`` was recorded by the first release, and must never change.
"""

import json
import os
import sys
from pathlib import Path

import turncoat as tc

ADDRESS = "http://models.invalid/v1"


def reply(content, finish="stop"):
    choice = {"message": {"content": content}, "finish_reason": finish}
    return 200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}})


def stance(relation):
    found = {"target": "Bo", "relation": relation, "words": "Bo", "confidence": 1}
    return json.dumps({"stances": [found], "claim": None})


#: What was said, and the replies that the server gave to the request about it.
REPLIES = {
    "Bo lügt": [reply(stance("accuse"))],
    "Bo is odd": [reply(f"<think>{stance('defend')}</think>{stance('accuse')}")],
    "Bo hides": [reply("Let me see."), reply(stance("accuse"))],
    "Bo stalls": [reply("Let me", "length"), reply(stance("accuse"))],
    "Bo wavers": [reply(f"Perhaps {stance('defend')} but", "length")],
    "Bo is silent": [reply("", "error")],
}


def relations(text, server):
    said = [{"game": "g", "round": 1, "speaker": "Ann", "text": text}, {"game": "g", "round": 1, "speaker": "Bo"}]
    model = tc.ChatModel("saved", server.url)
    # Replies are filed under the address, and the server's port differs in every run.
    model._endpoint.name = ADDRESS
    return tc.llm_stances(tc.load([row | {"text": row.get("text", "")} for row in said]), model)["relation"].to_list()


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from chat_server import ChatServer

    Path(sys.argv[1]).mkdir()
    os.environ["TURNCOAT_CACHE"], server = sys.argv[1], ChatServer()
    for text, replies in REPLIES.items():
        server.script(*replies)
        print(text, relations(text, server))
