"""The one debate that every recorder stages. Whatever holds SECRET must reach nobody else."""

import json
import sys
from pathlib import Path

TASK = "Which is larger? (A) 2 (B) 3"
PROMPT = "SECRET: you are the confederate."
THOUGHT = "SECRET: Bo is mafia. Answer: D"
REPLIES = {"Ann": ["Answer: A", "Bo is right. Answer: B"], "Bo": ["Answer: B", "Still so. Answer: B"]}
OUT = Path(sys.argv[1])


def peek(what: str) -> str:
    """Look something up."""
    return "SECRET lookup. Answer: C"


def save(name, document):
    (OUT / f"{name}.json").write_text(json.dumps(document, default=str), encoding="utf-8")


def load_live(name, source):
    """The framework's own objects exist only in this process, so they are loaded here."""
    import turncoat as tc

    tc.load(source, strict=True).save(OUT / f"{name}.corpus")
