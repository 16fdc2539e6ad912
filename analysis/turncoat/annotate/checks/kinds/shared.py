"""What several kinds of check need."""

from turncoat.annotate.checks.scene import Scene
from turncoat.annotate.checks.sentence import TYPE_OF
from turncoat.corpus.record import Fact

OTHER_GAMES = r"(?:last|previous|prior|past|earlier|other|recent) (?:\w+ )?games?|historically|usually|tends?"
WITH_DEATHS = ("clocktower", "mafia", "other")
DID = r"(?:, who |who |had |has |have )?<ADV> "
ROLE_CUES = " ".join(TYPE_OF) + " doctor detective sheriff seer merlin percival"


def nominations_of(scene: Scene, nominee: str) -> list[Fact]:
    return [fact for fact in scene.record.facts("nomination") if nominee in fact.members]


def votes_by(scene: Scene, voter: str, target: str | None = None) -> list[Fact]:
    return scene.record.facts("vote", actor=voter, **({"target": target} if target else {}))
