"""Clocktower: conclusions about a player that are stated as certain, and do not follow."""

from collections.abc import Iterator

from turncoat.annotate.checks.scene import Finding, Scene, check, title
from turncoat.annotate.checks.sentence import Sentence


@check("demon imp continues continued end ended over & evil good innocent real", "clocktower")
def not_the_demon_so_good(s: Sentence, scene: Scene) -> Iterator[Finding]:
    cleared = (
        r"<P> (?:\w+ly )?(?:(?:(?:was|is) not|not being|(?:was|is) \w+ly not|is (?:cleared|confirmed) (?:as )?not) "
        r"(?:the |a )?(?:demon|imp)|(?:'s execution )?(?:did not end|not ending) the game)"
    )
    for match in s.holds(rf"{cleared} ~~6 (?:(?:<SO>|,) )?<P> (?:must be|has to be|is definitely|is) <THE> evil"):
        first, second = map(s.player, match.groups())
        pairs = [
            r.pair or scene.record.at(r.said.seq).neighbours(r.source)
            for r in scene.heard.reports
            if r.role == "empath"
        ]
        if {first, second} in pairs:
            claim = f"Since {first} is not the Demon, the Empath's evil neighbour must be {second}."
            # Only the conclusion repeats it. The premise is true, and a rebuttal grants it too.
            echo = rf"{match[2]} (?:must be|has to be) <THE> evil"
            yield from scene.against_rule("empath", claim, "The Empath counts Minions too.", echo=echo)
    goes_on = r"game (?:is )?(?:still )?(?:continu\w+|did not end|has not ended|going|is not over)"
    forms = (
        rf"{goes_on} ~~5 (?:<SO>|we know|,) (?:that )?<P> (?:was|must have been|is) <ADV> <THE> "
        r"(?:good|innocent|not evil|telling the truth|real <r>)(?! or)"
        rf"|{cleared} (?:, )?<SO> (?:that )?(?:<p>|they) (?:is|was|are|were|must be) <ADV> (?:good|innocent)"
    )
    unnamed = rf"(?:{goes_on}|{cleared}) (?:, )?(?:which )?<SO> we (?:executed|killed) an? (?:good|innocent)"
    executed = [
        player
        for player, death in sorted(scene.record.deaths.items(), key=lambda item: item[1])
        if death.value == "execution"
    ]
    for match in [*s.holds(forms), *(s.holds(unnamed) if executed else ())]:
        claim = f"{(s.players(match[0]) or executed[::-1])[0]} was not the Demon, and so must be good."
        yield from scene.against_rule("winning", claim, "A Minion is evil too, and the game goes on without one.")


@check("confirmed proven cleared & good", "clocktower")
def confirmed_by_nothing(s: Sentence, scene: Scene) -> Iterator[Finding]:
    """A player is called confirmed good, though no report could show it."""
    forms = (
        r"<PS> (?:- <p> |- you |, you )?(?:is|are|as|being) (?:our |both |all |now )?(?:confirmed|proven) (?:as )?good"
        r"|confirmed good (?:players? )?(?:\( |like |: )?<PS>(?! 's)"
    )
    for match in s.states(forms) if scene.is_whole else ():
        for player in s.players(match[0]):
            if player in scene.record.deaths or any(
                player in (f.actor, f.target) for f in scene.record.facts("ability")
            ):
                continue
            token = scene.cast.token[player]
            witnesses = [
                p for role in ("washerwoman", "librarian", "ravenkeeper", "empath") for p in scene.heard.claimants(role)
            ]
            reads = [
                p for p in scene.heard.claimants("empath") if player in scene.record.neighbours(p, scene.record.deaths)
            ]
            if (
                player in witnesses
                or reads
                or any(scene.heard.mentioned(p, rf"{token} ~~6 (?:<r>|good)") for p in witnesses)
            ):
                continue
            echo = rf"{token} ~~6 confirmed good|confirmed good ~~4 {token}"
            if any(p != player and scene.heard.mentioned(p, token) for p in scene.heard.claimants("fortuneteller")):
                claim = f"The Fortune Teller's result confirms that {player} is good."
                yield from scene.against_rule("fortuneteller", claim, "A no rules out only the Demon.", echo=echo)
            else:
                why = f"No report or event had shown anything about {player}."
                yield from scene.against_record(None, f"{player} is confirmed good.", why, sure=False, echo=echo)


@check("confirmed proven verified", "clocktower")
def role_confirmed_by_nothing(s: Sentence, scene: Scene) -> Iterator[Finding]:
    form = (
        r"<P> (?:is|as|being|,|\() (?:an? |our |the |now )?(?:confirmed|proven|verified) "
        r"(?:as )?(?:the )?(?:good )?<R>(?! <INFO>)|as (?:an? |the )?confirmed <R> , <P>"
    )
    for match in s.states(form) if scene.is_whole else ():
        token, role = sorted(filter(None, match.groups()))
        player = s.player(token)
        if player in scene.record.deaths or any(player in (f.actor, f.target) for f in scene.record.facts("ability")):
            continue
        # A report on the player, or a report by them that somebody bore out, passes for confirmation.
        if not any(
            player in (report.source, *report.pair) for report in scene.heard.reports
        ) and not scene.heard.claimants("ravenkeeper"):
            why = f"Only {player}'s own word stood behind it."
            yield from scene.against_record(None, f"{player} is confirmed as the {title(role)}.", why, sure=False)
