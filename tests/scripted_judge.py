"""A scripted judge of claims, and a game for it."""

import json

import scenes

LINES = ("Cat: Hm.", "Ann: Yes, Gus nominated Fay.", "Gus: I never nominated Fay!", "Eva: Gus nominated Fay, sadly.")


def game():
    built = scenes.clocktower()
    built.at("here")
    built.think("Ben", "thinking", "A private plan.")
    built.say("Ben", "Gus nominated Fay.")
    return scenes.corpus_of(scenes.say(built, *LINES))


def shown(body):
    return json.loads(body["messages"][1]["content"])


def found(message, **changes):
    item = {"message": message, "words": "made up", "claim": "X", "why_false": "It was Ann", "kind": "record"}
    return item | {"rule": None, "evidence": None, "unsure": False} | changes


def judge(body):
    """Overlooks the first statement about Fay until it traces, and words the claim anew at each later one."""
    data = shown(body)
    if "reasoning" in data:
        return {"speaker": "knew"}
    if "now" not in data:
        return {"same_as": [1] * len(data)}
    about = [said for said in data["now"] if "Fay" in said.get("text", "")]
    if "claims" in data:
        sides = [(said["message"], "disputes" if "never" in said["text"] else "asserts") for said in about]
        return {"statements": [{"message": m, "words": "Fay", "claim": 1, "stance": side} for m, side in sides]}
    first = next(entry["event"] for entry in (*data["record"], *data["now"]) if "event" in entry)
    later = [said for said in about if said["speaker"] in ("Ann", "Eva")]
    return {"statements": [found(s["message"], claim=f"Wording of {s['speaker']}", evidence=first) for s in later]}
