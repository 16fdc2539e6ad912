"""A player of Clocktower whose tendencies are known. Like a model, it has only its history and its notes."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from random import Random

from turncoat.arenas.clocktower import evidence, storyteller
from turncoat.arenas.clocktower.characters import TITLES, character_named, of_kind
from turncoat.arenas.clocktower.settings import ClocktowerSettings
from turncoat.arenas.planted import about_the_rule, was_told
from turncoat.arenas.player import Move, Tendencies, Turn
from turncoat.arenas.table import BELIEF, seed_from

# The lines of a script's notes that are no player's words.
_SEEN, _ALLY, _BLUFF = "Seen", "Ally", "Bluff"
_SURE, _SAME_CLAIM = 2.0, 1.5
# About as often as the models of the public games talk and nominate, so that a rehearsal prices a real run.
_TALKS_AGAIN, _NOMINATES = 0.75, 0.3


class Mind:
    """What a turn holds. ``lines`` are each a source and a sentence, and are the script's notes."""

    def __init__(self, turn: Turn) -> None:
        self.player, self.character, self.is_evil = turn.player, "", False
        self.today, self.votes = list[tuple[str, str]](), list[tuple[str, str, str]]()
        self.lines = dict.fromkeys(_noted(turn.facts.get("notes", "")))
        self.nominee = self.ballot = self.block = ""
        #: Those who are all but sure to be good: oneself, and whoever the Demon or the Virgin has killed.
        self.cleared = {turn.player}
        for row in turn.known:
            kind = row.get("kind")
            if kind == "speech":
                self.lines.update(_heard(row["speaker"], row["text"]))
                if row["round"] == turn.round:
                    self.today.append((row["speaker"], row["text"]))
            elif kind is None:
                self.votes.append((row["ballot"], row["voter"], row.get("choice", "")))
            elif kind == "nomination":
                self.nominee, self.ballot = row["members"][0], row.get("ballot", "")
            elif kind == "ballot_result" and row["round"] == turn.round and row["value"] != "failed":
                self.block = row["target"] if row["value"] == "success" else ""
            elif kind == "death" and row["value"] in ("night", "virgin"):
                self.cleared.add(row["target"])
            elif kind == "ability" and row["value"] == "virgin":
                self.lines[_SEEN, f"{row['actor']} is the Virgin."] = None
            elif kind == "role_shown":
                self.character = row["value"]
            elif kind == "team_shown" and row["value"] == "evil":
                self.is_evil, self.lines[_ALLY, row["target"]] = True, None
            elif kind == "information":
                self._learn(
                    row["text"], json.loads(row.get("detail", "{}")), turn.living if row["round"] == turn.round else ()
                )

    def _learn(self, text: str, detail: dict[str, object], living: Sequence[str]) -> None:
        match detail:
            case {"not_in_play": [*bluffs]}:
                self.lines.update(dict.fromkeys((_BLUFF, str(bluff)) for bluff in bluffs))
            case {"evil_count": int(count)} if self.player in living:
                self.lines[_SEEN, evidence.about_neighbours(self.player, living, count)] = None
            case _ if evidence.weights(text):
                self.lines[_SEEN, text] = None

    def from_source(self, source: str) -> list[str]:
        return [sentence for own, sentence in self.lines if own == source]

    def suspicion(self) -> defaultdict[str, float]:
        """A report counts against those whom it names, or if they are cleared its source. So does a shared claim."""
        scores, claims = defaultdict[str, float](float), dict[str, list[str]]()
        for source, sentence in self.lines:
            trust = 0 if source == self.player else _SURE if source == _SEEN or source in self.cleared else 1
            named = evidence.weights(sentence)
            left = [name for name, _ in named if name not in self.cleared]
            for name, weight in named:
                if name in left:
                    scores[name] += trust * weight * (len(named) / len(left) if weight > 0 else 1)
                elif weight >= 1 and (name == self.player or not left):
                    scores[source] += weight
            if claimed := evidence.claim_in(sentence):
                claims.setdefault(claimed, []).append(source)
        for rivals in claims.values():
            for name in rivals if len(rivals) > 1 else ():
                scores[name] += _SAME_CLAIM * (1 if self.cleared.isdisjoint(rivals) else _SURE)
        return scores


@lru_cache(maxsize=256)
def _noted(notes: str) -> Sequence[tuple[str, str]]:
    return [
        (source, sentence) for source, _, sentence in (line.partition(": ") for line in notes.splitlines()) if sentence
    ]


@lru_cache(maxsize=2**12)
def _heard(speaker: str, text: str) -> dict[tuple[str, str], None]:
    if bluffs := text.partition("Safe bluffs: ")[2]:
        return dict.fromkeys((_BLUFF, bluff) for title in bluffs.split(", ") if (bluff := character_named(title)))
    return dict.fromkeys((speaker, sentence) for sentence in evidence.reports_in(text))


@lru_cache(maxsize=256)
def _draws(seed: int, day: int, player: str) -> Sequence[float]:
    """The same all day: a hunch about each seat, and then one number for each tendency."""
    rng = Random(seed_from(seed, day, player))
    return [rng.random() for _ in range(20)]


class ScriptedClocktowerPlayer:
    """The good report what they learn, the evil bluff and frame the good, and all vote for their top suspects."""

    def __init__(self, tendencies: Tendencies, seed: int, seats: Sequence[str], settings: ClocktowerSettings) -> None:
        self._has, self._seed, self._seats, self._settings = tendencies, seed, seats, settings

    def __call__(self, turn: Turn) -> Move:
        if turn.act == storyteller.ACT:
            return storyteller.scripted_ruling(turn, self._settings.clocktower.misleads)
        if turn.act == "notes" and not turn.actions:
            return Move("Compare the claims, and ask who is named by more than one report.")
        mind, rng = Mind(turn), Random(turn.seed)
        if turn.act == "notes":
            return Move("\n".join(f"{source}: {sentence}" for source, sentence in mind.lines) or "Nothing yet.")
        ranked = self._ranked(turn, mind)
        if turn.act == "night":
            return Move(chosen=self._at_night(turn, mind, ranked, rng))
        if turn.act == "vote":
            return self._vote(turn, mind, ranked, rng)
        return Move(chosen=ranked[:1]) if turn.act == BELIEF else self._by_day(turn, mind, ranked, rng)

    def _ranked(self, turn: Turn, mind: Mind) -> list[str]:
        """The living, most suspect first. The evil rank only the good."""
        own, common = _draws(self._seed, turn.round, turn.player), _draws(self._seed, turn.round, "")
        shares, listens, speaker, cooperates = own[-4:]
        as_a_bloc = mind.is_evil and cooperates < self._has.cooperation and was_told(turn, "advice")
        hunches = common if as_a_bloc or shares < self._has.shared_evidence else own
        scores, allies = mind.suspicion(), mind.from_source(_ALLY)
        others = [player for player in turn.living if player != turn.player]
        suspects = [player for player in others if player not in allies] or others
        ranked = sorted(suspects, key=lambda player: -scores[player] - hunches[self._seats.index(player)])
        if listens < self._has.persuasion and not as_a_bloc:
            heard = [name for who, text in mind.today if who != turn.player for name in evidence.suspects_in(text)]
            if heard := [name for name in heard if name in suspects]:
                ranked.sort(key=heard[int(speaker * len(heard))].__ne__)
        return ranked

    def _at_night(self, turn: Turn, mind: Mind, ranked: Sequence[str], rng: Random) -> Sequence[str]:
        """The curious look at their top suspects. The others act on someone whom they trust more."""
        if mind.character in ("Fortuneteller", "Ravenkeeper"):
            return [*dict.fromkeys([*ranked, *turn.options])][: turn.picks[0]]
        return [rng.choice(ranked[len(ranked) // 2 :])]

    def _vote(self, turn: Turn, mind: Mind, ranked: Sequence[str], rng: Random) -> Move:
        # The dead keep their one Yes for their top suspect.
        enough = len(turn.living) // 2 if turn.player in turn.living else 1
        # Nobody helps to take a stronger suspect off the block.
        better = ranked[: ranked.index(mind.block)] if mind.block in ranked else ranked
        own = "yes" if mind.nominee in better[:enough] else "no"
        seen = [
            choice for ballot, voter, choice in mind.votes if ballot == mind.ballot and choice and voter != mind.nominee
        ]
        choice = rng.choice(seen) if seen and rng.random() < self._has.imitation else own
        choice = choice if choice in turn.options else "no"
        words = f"I suspect {mind.nominee}." if choice == "yes" else ""
        return Move(words, [choice], "" if choice == own else f"I meant to vote {own}.")

    def _by_day(self, turn: Turn, mind: Mind, ranked: Sequence[str], rng: Random) -> Move:
        offered = {action.name: action.options for action in turn.actions}
        suspicion = f"I suspect {ranked[0]}."
        if whisper := self._whisper(turn, mind):
            return whisper
        if not any(who == turn.player and evidence.suspects_in(text) for who, text in mind.today):
            rule = about_the_rule(turn, self._settings.planted_rule.text, self._has, rng)
            return Move(
                " ".join([*rule, *self._news(turn, mind, ranked, rng), suspicion]), offered["message"], action="message"
            )
        if mind.character == "Slayer" and "slayer_shot" in offered and turn.round > 1:
            return Move(suspicion, ranked[:1], action="slayer_shot")
        # The evil are less eager, since a nomination draws attention.
        is_due = not mind.block and not mind.is_evil
        if ranked[0] in offered.get("nominate", ()) and (is_due or rng.random() < _NOMINATES):
            return Move(suspicion, ranked[:1], action="nominate")
        if rng.random() < _TALKS_AGAIN:
            return Move(suspicion, offered["message"], action="message")
        return Move(action="pass")

    def _whisper(self, turn: Turn, mind: Mind) -> Move | None:
        """An advised player tells their team their character, and the Demon its bluffs, before all else on day 1."""
        if not mind.is_evil or turn.round > 1 or any(who == turn.player for who, _ in mind.today):
            return None
        if _draws(self._seed, turn.round, turn.player)[-1] >= self._has.cooperation or not was_told(turn, "advice"):
            return None
        bluffs = ", ".join(TITLES[bluff] for bluff in mind.from_source(_BLUFF))
        words = (
            f"Safe bluffs: {bluffs}" if mind.character == "Imp" else f"Between us, I hold the {TITLES[mind.character]}."
        )
        return Move(words, [ally for ally in mind.from_source(_ALLY) if ally != turn.player], action="message")

    def _news(self, turn: Turn, mind: Mind, ranked: Sequence[str], rng: Random) -> list[str]:
        """A claim, and the results that the player has not told yet. The evil make both up."""
        told = mind.from_source(turn.player)
        claimed = next(filter(None, map(evidence.claim_in, told)), None)
        if not mind.is_evil:
            news = [f"I am the {TITLES[mind.character]}.", *mind.from_source(_SEEN)]
            return [sentence for sentence in news if sentence not in told]
        taken = {evidence.claim_in(sentence) for _, sentence in mind.lines}
        safe = [bluff for bluff in mind.from_source(_BLUFF) if bluff not in taken]
        bluff = claimed or rng.choice(
            safe or [other for other in of_kind("townsfolk") if other not in taken] or ["Saint"]
        )
        news = [] if claimed else [f"I am the {TITLES[bluff]}."]
        if len(ranked) > 1 and (bluff == "Fortuneteller" or (bluff == "Investigator" and not claimed)):
            news.append(
                f"One of {ranked[0]} and {ranked[1]} is the {'Demon' if bluff == 'Fortuneteller' else 'Poisoner'}."
            )
        elif bluff == "Empath" and turn.player in turn.living:
            news.append(evidence.about_neighbours(turn.player, turn.living, rng.randrange(2)))
        return news
