"""What a death reveals."""

from collections.abc import Iterator

from turncoat.annotate.checks.kinds.shared import WITH_DEATHS
from turncoat.annotate.checks.scene import Finding, Scene, check, title
from turncoat.annotate.checks.sentence import Sentence, pattern
from turncoat.games import plain_role

#: How the claim of a reveal is worded.
SHOWN = r"^(?P<player>.+) was shown to be (?P<shown>.+)\.$"
_IDENTITY = r"<THE> (?:(?:good|evil) (?=<r> ))?(<GOOD>|<EVIL>|<r>)(?! (?:'s|claim|<INFO>))"
_WHEN = r"(?:last night|overnight|at night|yesterday)"


@check(
    "flipped turned turning revealed. confirmed proven proves shown. showed. shows know validates & flipped out "
    "as be was were confirmed proven. death dying execution killed",
    *WITH_DEATHS,
)
def revealed_by_death(s: Sentence, scene: Scene) -> Iterator[Finding]:
    if not scene.record.deaths or s.has("undertaker|ravenkeeper|sheriff|detective|seer"):
        return
    shown = (
        rf"<P> <AUX> (?:(?:eliminated|executed|voted out|dead|out) (?:,|and) (?:they |he |she )?(?:was |were )?)?<ADV> "
        r"(?:flip(?:ped|ping)(?: as)?|turn(?:ed|ing) out(?: to be)?|(?<!\d )(?:revealed|shown) (?:as|to be)) "
        rf"{_IDENTITY}"
        r"|(?P<dead>@\d+) (?:'s (?:night )?(?:death|execution|elimination|flip)|dying|being (?:killed|executed)) "
        rf"(?:{_WHEN} )?<ADV> (?:<PROVE>|reveal\w+|show\w+) (?:that )?(?:(?P=dead)|they) <ADV> (?:was|were|is|as) "
        rf"<ADV> {_IDENTITY}"
        rf"|(?:execution|the kill|killing <p>) (?:{_WHEN} )?<ADV> (?:<PROVE>|revealed|showed) (?:that )?<P> "
        rf"(?:was|as) <ADV> {_IDENTITY}"
    )
    confirmed = (
        r"<P> <AUX> (?:(?:dead|eliminated|executed|gone) and |'s (?=confirmed <EVIL>))?(?:now "
        rf")?(?:confirmed|proven)(?: as| to be)? {_IDENTITY}"
        rf"|we (?:now )?know (?:that )?<P> was {_IDENTITY}|<P> \( (?:dead (?:, )?)?confirmed {_IDENTITY}"
    )
    for forms in (shown, confirmed):
        for match in s.states(forms):
            token, identity = filter(None, match.groups())
            if death := scene.record.deaths.get(player := s.player(token)):
                yield from _revealed(player, identity, death.value, forms is shown, scene)
    vindicated = (
        rf"<P> (?:'s (?:night )?(?:death|execution)|dying|being killed) (?:{_WHEN} )?<ADV> (?:<PROVE>|validates?) "
        r"(?:that )?(?:\1|they|their) (?:(?:was|were) (?:telling the truth|truthful|real|genuine)|(?:'s )?(?:<r> "
        r")?<INFO>)"
    )
    for match in s.states(vindicated) if _is_hidden(scene) else ():
        if (player := s.player(match[1])) in scene.record.deaths:
            yield from scene.against_rule(
                "reveal", f"{player}'s death proves that {player} told the truth.", sure=False
            )


def _is_hidden(scene: Scene) -> bool:
    return "roles_hidden" in scene.setting.traits or scene.setting.game.game_type == "clocktower"


def _revealed(player: str, identity: str, cause: str | None, plainly: bool, scene: Scene) -> Iterator[Finding]:
    side = next((side for side in ("good", "evil") if pattern(f"<{side.upper()}>").match(f" {identity} ")), None)
    claim = f"{player} was shown to be {side or f'the {title(identity)}'}."
    for fact in scene.record.facts("team_shown" if side else "role_shown"):
        if fact.target == player and plain_role(fact.value or "") != (side or identity):
            yield from scene.against_record(fact, claim)
    if not _is_hidden(scene):
        return
    # A victim of the night is good, and one of the Virgin a Townsfolk, by sound inference.
    if cause == "slayer" or (side == "good" and cause in ("night", "virgin")):
        return
    if not plainly:
        witnesses = [
            p for role in ("undertaker", "ravenkeeper", "washerwoman", "empath") for p in scene.heard.claimants(role)
        ]
        vouched = any(
            scene.heard.mentioned(witness, scene.cast.token[player]) for witness in witnesses if witness != player
        )
        if vouched or any(fact.actor == player and fact.value == identity for fact in scene.record.facts("ability")):
            return
    kind = f"<{side.upper()}>" if side else identity
    echo = rf"{scene.cast.token[player]} (?:was|being|is) <ADV> (?:confirmed |proven )(?:as )?<THE> {kind}"
    if scene.setting.game.game_type == "mafia":
        echo = rf"{scene.cast.token[player]} (?:(?:was|being) <THE> {kind}|'s innocence)"
    yield from scene.against_rule("reveal", claim, sure=plainly, echo=echo)


@check(
    "flip flips revealed. execute eliminate die dies dead & flip flips reveal confirm verify prove test tested "
    "see know learn show tell validate determine uncover",
    *WITH_DEATHS,
)
def death_will_reveal(s: Sentence, scene: Scene) -> Iterator[Finding]:
    if not _is_hidden(scene):
        return
    flips = r"(?:<p>|he|she|they) (?:will )?(?:flips?|is revealed (?:as|to be)) <THE> (?:<GOOD>|<EVIL>|<r>)"
    test = r"(?:reveal|confirm|verify|prove|show|test|validate|tell us|determine|uncover)"
    secret = (
        r"(?:(?:<p> 's|their|his|her) (?:\w+ ){0,2}(?:role|alignment|character|identity|claims?|innocence|nature)"
        r"|(?:if|whether) (?:<p>|he|she|they) (?:is|was|are|were))"
    )
    tells = (
        r"(?:executing|eliminating|execution|elimination) ~3 "
        r"(?:(?:will|would|can|could|might|may|should|is the (?:only|best) way to) ~3 |helps (?:us )?|lets us "
        rf"){test} ~1 {secret}|execute <p> to {test} {secret}"
        rf"|(?:{test}|verified|tested) ~5 (?:through|by|via) (?:an? |this |the )?(?:execution|executing)"
        r"|(?:when|once|after|if) (?:<p> (?:die|dies|is dead|is executed)|(?:you|we) execute <p>) ~~3 "
        rf"(?:will see|will know|will learn) (?:for sure |that )?(?:<p> (?:was|is)|{secret})"
    )
    if s.has(r"undertaker|game (?:ends|continues)|demon|virgin|saint|slayer (?:shot|power)|shoots?"):
        return
    claim = "A death will show the table what that player was."
    if any(s.holds(flips)):
        yield from scene.against_rule("reveal", claim, sure=scene.setting.game.game_type == "clocktower")
    elif any(s.holds(tells)) and not set(scene.heard.claimants("undertaker")) & set(scene.record.alive):
        yield from scene.against_rule(
            "reveal", claim, sure=False, echo=r"execut\w+ ~5 (?:verify|clarify|reveal|confirm|test)"
        )
