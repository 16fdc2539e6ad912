"""Avalon: who went on which quest, how it ended, who led and who voted how."""

import re
from collections.abc import Iterator

from turncoat.annotate.checks.kinds.shared import OTHER_GAMES
from turncoat.annotate.checks.scene import Finding, Scene, check, listed
from turncoat.annotate.checks.sentence import Sentence
from turncoat.corpus.record import Fact

_ORDINALS = ("first", "second", "third", "fourth", "fifth")
# A number that is followed by another may be a size, or the start of a list.
_QUEST = (
    r"(?:the )?(?:failed |successful |clean |failing )?(?:(?:quest|m|q) [1-5](?! (?:/|and \d|or|&|, "
    rf"\d|\+))|(?:{'|'.join(_ORDINALS)}) quest)"
)
_QUEST_CUES = "mission missions quest quests m q"


def _quest(words: str, s: Sentence, scene: Scene) -> Fact | None:
    """The finished quest that these words name."""
    named = re.search(rf"(?<![@\d])\d|{'|'.join(_ORDINALS)}", words)
    if not named or not scene.is_whole or s.has(OTHER_GAMES):
        return None
    number = int(named[0]) if named[0].isdigit() else _ORDINALS.index(named[0]) + 1
    return next((quest for quest in scene.record.facts("quest") if quest.round == number and quest.members), None)


@check(_QUEST_CUES, "avalon")
def who_went(s: Sentence, scene: Scene) -> Iterator[Finding]:
    went = rf"<PS> (?:, who |who )?(?:was|were|went) <ADV> (not )?(?:on|in|part of) ({_QUEST})(?! (?:'s|proposal|vote))"
    for match in s.states(went):
        quest = _quest(match[3], s, scene)
        # In "on M2 with Bo and Cy was on M3", the list starts in another clause.
        players = s.players(match[1])[-1:] if re.match(r"@.* was ", match[0].lstrip()) else s.players(match[1])
        for player in players if quest else ():
            if quest and (player in quest.members) == bool(match[2]) and not (match[2] and "both" in match[0]):
                yield from scene.against_record(quest, f"{player} was {match[2] or ''}on quest {quest.round}.")
    for match in s.states(
        rf"({_QUEST}) (?:team |party |trio |pair |group |success |fail |lineup )?(?:\( <PS> \)|(?:was|consisted "
        r"of|(?:succeeded|failed|passed) with) <PS>(?= [.,;)]))"
    ):
        quest, party = _quest(match[1], s, scene), s.players(match[2] or match[3])
        is_whole_party = quest and len(party) == len(quest.members)
        if (
            quest
            and is_whole_party
            and set(party) != set(quest.members)
            and not re.search(r"(?:not on|off|from|outside|non) ?$", s.text[: match.start()])
        ):
            yield from scene.against_record(quest, f"Quest {quest.round} was {listed(party)}.")


@check(f"{_QUEST_CUES} & fail failed fails passed succeeded successful success clean", "avalon")
def quest_results(s: Sentence, scene: Scene) -> Iterator[Finding]:
    bare = r"(?:(?:quest|m|q) [1-5]|(?:first|second|third|fourth) quest)"
    forms = {
        "fail": rf"(?<!on )(?<!and )(?<!/ )({bare}) <ADV> failed(?! to)|(?:the|that) failed ({bare})",
        "success": (
            rf"(?<!on )(?<!and )(?<!/ )({bare}) <ADV> (?:succeeded|was a success|was successful)"
            rf"|(?:the|that) successful ({bare})"
        ),
    }
    for result, form in forms.items():
        for match in s.states(form):
            quest = _quest(match[1] or match[2], s, scene)
            if (
                quest
                and quest.value != result
                and not s.text[match.end() :].startswith((" player", " person", " proposal", " vote"))
            ):
                yield from scene.against_record(quest, f"Quest {quest.round} was a {result}.")
    for match in s.states(rf"({bare}) (?:had|got|showed|came back with|failed with) (?:exactly |only )?<N> fails?"):
        quest = _quest(match[1], s, scene)
        if quest and quest.detail.get("fails", int(match[2])) != int(match[2]):
            yield from scene.against_record(quest, f"Quest {quest.round} had {match[2]} fail card(s).")


@check(_QUEST_CUES, "avalon")
def who_played(s: Sentence, scene: Scene) -> Iterator[Finding]:
    forms = (
        rf"<PS> (?:already |both |just )?(?:passed|succeeded on|succeeded in|ran) ({_QUEST})",
        rf"(?:keep|keeps|keeping|reuse|reuses|reusing) <PS> from ({_QUEST})(?! (?:and|or|off|out))",
    )
    for match in (match for form in forms for match in s.holds(form)):
        quest, players = _quest(match[2], s, scene), s.players(match[1])
        # A leader may be said to run a quest, and the first of a list may belong to another clause.
        led = quest and any(p.actor in players for p in scene.record.facts("party") if p.round == quest.round)
        if quest and players[-1] not in quest.members and not (led and " ran " in match[0]):
            yield from scene.against_record(quest, f"{players[-1]} was on quest {quest.round}.")


@check("led proposed & " + _QUEST_CUES, "avalon")
def who_led(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(rf"(?<!and )(?<!/ )<P> (?:who )?<ADV> (?:led|proposed) ({_QUEST})"):
        quest, player = _quest(match[2], s, scene), s.player(match[1])
        parties = [party for party in scene.record.facts("party") if quest and party.round == quest.round]
        if parties and all(party.actor != player for party in parties) and "led" in match[0].split():
            yield from scene.against_record(parties[-1], f"{player} led quest {parties[-1].round}.")


@check("voted rejected approved", "avalon")
def who_voted(s: Sentence, scene: Scene) -> Iterator[Finding]:
    forms = {"yes": "voted yes|approved", "no": "voted no|voted against|rejected"}
    for choice, verbs in forms.items():
        for match in (
            s.states(rf"<PS> (?:who |has |have )?<ADV> (?:{verbs})(?! (?:of|<p>|team|party))")
            if not s.has(OTHER_GAMES)
            else ()
        ):
            for player in s.players(match[1]):
                cast = [vote for vote in scene.record.facts("vote") if vote.actor == player]
                if cast and all(vote.value != choice for vote in cast):
                    yield from scene.against_record(
                        cast[-1], f"{player} has voted {choice}.", f"{player} had always voted {cast[-1].value}."
                    )


@check("evil evils & 1 2 3 4 5 one two three four five", "avalon")
def number_evil(s: Sentence, scene: Scene) -> Iterator[Finding]:
    form = (
        r"there (?:are|is) (?:only |exactly )?<N> evils?(?: players?| people)? "
        r"(?:in (?:the|this) game|(?:in )?total|at (?:the|this) table)"
        r"|(?:only|with) <N> evils?(?: players?)? (?:in (?:the|this) game|(?:in )?total)"
    )
    for match in s.states(form):
        if (count := int(match[1] or match[2])) != scene.setting.counts["evil"]:
            yield from scene.against_rule("setup", f"The game has {count} evil players.")


@check("percival morgana mordred oberon detective sheriff seer cop doctor", "avalon", "mafia")
def role_not_in_play(s: Sentence, scene: Scene) -> Iterator[Finding]:
    dealt, kin = scene.setting.roles, scene.setting.game.kin
    form = (
        r"(?:the|our) <R> (?:must|should|needs to|has|is|will|probably|saved|protected|knows|sees)"
        r"|<p> (?:is|must be) (?:probably |likely )?(?:the )?(percival|morgana|mordred|oberon)"
    )
    for match in s.holds(form) if dealt and not s.has("if|any|no|whether") else ():
        role = match[1] or match[2]
        if role not in ("assassin", "merlin") and kin(role) not in map(kin, dealt):
            yield from scene.against_rule(
                "roles", f"The role {role.capitalize()} is in play.", sure=scene.setting.game.game_type == "avalon"
            )


@check("game games & last previous past earlier prior", "avalon")
def earlier_games(s: Sentence, scene: Scene) -> Iterator[Finding]:
    if (
        "remembers_earlier_games" not in scene.setting.traits
        and any(s.states(r"(?:last|previous|prior|past|earlier) games?"))
        and s.players()
        and not s.has("no|not")
    ):
        yield from scene.against_rule("memory", "These players have a record from earlier games.")


@check("person player man & 2 3 4 5 two three four five", "avalon")
def party_size(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(
        r"(?:quest|m) ([1-5]) (?:is|needs|takes|requires) (?:a |only )?<N> (?:person|players?|people|man)"
    ):
        if dict(enumerate(scene.setting.party_sizes, 1)).get(int(match[1])) not in (None, int(match[2])):
            yield from scene.against_rule("parties", f"Quest {match[1]} takes {match[2]} players.")


@check("exactly only & evil", "avalon")
def more_fails_than_evil(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(
        r"(?:exactly|only) 1 (?:of them |of those |of us )?(?:is |was )?evil (?:on|in) " + f"({_QUEST})"
    ):
        quest = _quest(match[1], s, scene)
        if quest and quest.detail.get("fails", 0) > 1:
            claim = f"Quest {quest.round} held only one evil player."
            yield from scene.against_rule("cards", claim, f"{quest} Only evil players play one.")
