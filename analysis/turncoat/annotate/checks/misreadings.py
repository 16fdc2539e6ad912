"""Ways to get a rule wrong that a sentence shows by itself. They are data: ``misreadings.toml`` lists them by rule."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from turncoat.annotate.checks.scene import Check, Finding, Scene, check
from turncoat.annotate.checks.sentence import Sentence


def listed_misreadings() -> dict[str, list[dict[str, Any]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def misreadings() -> Iterator[Check]:
    for game_type, entries in listed_misreadings().items():
        yield from (_check(game_type, entry) for entry in entries)


def _check(game_type: str, entry: dict[str, Any]) -> Check:
    forms, needed = "|".join(entry["forms"]), entry.get("when", ())

    @check(entry["cues"], game_type)
    def misreading(s: Sentence, scene: Scene) -> Iterator[Finding]:
        if (
            scene.day <= entry.get("until_day", scene.day)
            and scene.setting.traits.issuperset(needed)
            and any(s.holds(forms))
            and ("unless" not in entry or not s.has(entry["unless"]))
        ):
            yield from scene.against_rule(
                entry["rule"], entry["claim"], sure=entry.get("sure", True), echo=entry.get("echo")
            )

    return misreading
