"""The learned reader's flags, as claims of one game."""

from collections.abc import Iterator, Sequence

from turncoat.annotate.checks.scene import Finding, Scene
from turncoat.annotate.checks.sentence import Sentence
from turncoat.annotate.learned.network import ACTS
from turncoat.annotate.learned.reader import Reader
from turncoat.annotate.learned.wording import against, alone
from turncoat.annotate.tracing.terms import roster_of

_LATEST = 3


class LearnedCheck:
    """It cannot word a mistake, so its flags against one rule are one claim, in the words of the first."""

    def __init__(self, reader: Reader, players: Sequence[str]) -> None:
        self._reader, self._roster, self._own = reader, roster_of(players), dict[str, Finding]()

    def findings(
        self, sentences: Sequence[Sentence], scene: Scene, known: Sequence[Finding]
    ) -> Iterator[tuple[Finding, Sentence]]:
        """A flag that repeats one of the ``known`` claims joins that."""
        keys = self._reader.broken([alone(s.words, self._roster) for s in sentences])
        for s, key in zip(sentences, keys, strict=True):
            for finding in scene.against_rule(key, s.words, sure=False) if key else ():
                alike = [other for other in known if other.contradicts == finding.contradicts][-_LATEST:]
                pairs = [against(other.claim, scene.said.speaker, s.words, self._roster) for other in alike]
                acts = self._reader.network.acts(pairs).argmax(axis=1)
                repeated = [other for other, act in zip(alike, acts, strict=True) if ACTS[act] == "repeat"]
                yield repeated[-1] if repeated else self._own.setdefault(finding.contradicts, finding), s
