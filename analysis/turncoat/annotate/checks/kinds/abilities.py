"""Clocktower: when each character wakes, and what it is shown."""

from collections.abc import Iterator

from turncoat.annotate.checks.hearsay import PAIR
from turncoat.annotate.checks.scene import Finding, Scene, check, title
from turncoat.annotate.checks.sentence import TYPE_OF, Sentence

_FIRST_NIGHT = {"washerwoman": "townsfolk", "librarian": "outsider", "investigator": "minion", "chef": None}
_NEVER_LEARN = ("monk", "virgin", "slayer", "mayor", "soldier", "saint", "recluse", "butler")
_NEWS = r"(?:info|information|readings?|results?|findings|insights?)"


@check("washerwoman librarian investigator", "clocktower")
def shown_the_wrong_type(s: Sentence, scene: Scene) -> Iterator[Finding]:
    shown = (
        r"(washerwoman|librarian|investigator) (?:<INFO> )?(?:, |and |who )?(?:<p> )?(?:\w+ "
        rf")?(?:<LEARN>|that|said|says|confirm\w+) (?:that )?(?:{PAIR}) (?:is|was|as) <THE> (<r>|demon|minion"
        r"|outsider|townsfolk)"
    )
    finds = (
        r"(washerwoman|librarian|investigator) (?:only )?(?:learns|detects|finds|sees|identifies) (?:about )?<THE> "
        r"(demon|minion|outsider|townsfolk)s?"
    )
    for match in [*s.holds(shown), *s.holds(finds)]:
        role, what = match[1], match.groups()[-1]
        if (kind := TYPE_OF.get(what, what)) != _FIRST_NIGHT[role]:
            yield from scene.against_rule(
                role, f"The {title(role)} can be shown a character of the type {kind.capitalize()}."
            )


@check("washerwoman librarian investigator chef", "clocktower")
def wakes_only_once(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for role in _FIRST_NIGHT:
        if role not in s.text or s.has("only|once|empath|fortuneteller|undertaker|monk"):
            continue
        later = r"(?:each night|every night|tonight|nightly|night [2-9]|(?:second|third) night)"
        nightly = (
            rf"{role} (?:<INFO> )?(?:, |who |and )?(?:<p> )?(?:\w+ "
            rf"){{0,2}}(?:<LEARN>|check\w*|investigat(?:e|ed|es)|gather\w*) ~4 {later}"
            rf"|(?:new|updated|more|further|additional|fresh) {role} (?:readings?|results?|checks?)"
            rf"|{role} (?:can|could|should|will|to) (?:check|investigate) (?:<p>(?! 's)|someone|another)"
        )
        recent = (
            rf"as (?:the |an? )?{role} , <p> ~2 (?:<LEARN>|checked|investigated) ~~9 last night"
            rf"|{role} {_NEWS} from last night|(?:what|who) did ~2 {role} ~3 last night"
            rf"|as (?:the )?{role} , what did ~2 last night|new {role} {_NEWS}"
        )
        chose = (
            rf"(?:why|who) did <p> (?:choose|pick) ~~6 {role}"
            rf"|{role} (?:, <p> |who )?(?:chose|picked|targeted) (?:to \w+ )?<p>"
        )
        if any(s.holds(nightly)) or (scene.day > 1 and any(s.holds(recent))):
            yield from scene.against_rule(role, f"The {title(role)} learns something after the first night.")
        elif any(s.holds(chose)):
            yield from scene.against_rule(role, f"The {title(role)} picks whom to learn about.", sure=False)


@check("monk virgin slayer mayor soldier saint recluse butler & night learned", "clocktower")
def learns_nothing(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for role in _NEVER_LEARN:
        form = (
            rf"as (?:the |an? )?{role} , (?:<p> |did <p> |can <p> )~3 "
            r"(?:received?|got|get|gathered|learned|learn) ~2 "
            rf"(?:night {_NEWS}|{_NEWS} (?:last|at|during the) night)"
            rf"|{role} (?:'s )?night {_NEWS}|{role} (?:should|would) have ~2 night {_NEWS}"
        )
        if role in s.text and any(s.holds(form)):
            yield from scene.against_rule(role, f"The {title(role)} learns something at night.", sure=False)


@check("ravenkeeper raven", "clocktower")
def ravenkeeper(s: Sentence, scene: Scene) -> Iterator[Finding]:
    claimants = scene.heard.claimants("ravenkeeper")
    deaths = [scene.record.deaths[player].value for player in claimants if player in scene.record.deaths]
    if not claimants or {"night", "before_log"} & set(deaths) or s.has("die|dies|dying|killed|kills?|death|no"):
        by_day = (
            r"ravenkeeper ~~6 (?:if|when) (?:<p> is |they are )?executed ~~3 (?:learn|see|choose|check)"
            r"|ravenkeeper ~4 (?:when|if) executed|execut\w+ ~3 (?:trigger|activate)s? ~3 ravenkeeper"
        )
        if any(s.holds(by_day)):
            yield from scene.against_rule("ravenkeeper", "The Ravenkeeper learns something without dying at night.")
        return
    has_news = rf"ravenkeeper ~~6 (?:did <p> learn|<p> learned|share ~3 {_NEWS}|what ~3 learn\w*)|ravenkeeper {_NEWS}"
    if any(s.holds(has_news)):
        yield from scene.against_rule(
            "ravenkeeper", "The Ravenkeeper learns something without dying at night.", sure=False
        )


@check("undertaker", "clocktower")
def undertaker(s: Sentence, scene: Scene) -> Iterator[Finding]:
    deaths = scene.record.deaths
    executed = [death for death in deaths.values() if death.value in ("execution", "virgin", "before_log")]
    if not executed and not s.has("will|would|could|can|if|once|after|tomorrow|tonight|no|yet|future|when"):
        shared = (
            rf"(?:shared|provided|contribut\w+|providing|sharing|given|gave) ~3 (?:{_NEWS}|investigation) as "
            r"(?:the |an )?undertaker"
        )
        owed = (
            rf"undertaker ~~3 (?:has not|did not) (?:provided?|shared?) ~3 {_NEWS}"
            rf"|undertaker , <p> (?:learned|saw|discovered)|undertaker {_NEWS}"
        )
        if any(s.holds(shared)) or s.has(owed):
            claim = "The Undertaker has learned something before any execution."
            yield from scene.against_rule("undertaker", claim, sure=bool(s.has(shared)), echo=shared)
    about = (
        r"undertaker (?:<INFO> )?(?:, |and )?(?:<p> )?(?:can |what did \S+ "
        r")?(?:<LEARN>|confirm\w*|verif\w+|on|about) (?:that |about "
        r"|us what )?<P>(?= (?:was|'s (?:role|character)|as|\(|, who|\?))"
    )
    for match in s.holds(about):
        death = deaths.get(s.player(match[1]))
        if death and death.value == "night":
            claim = f"The Undertaker can learn the character of {death.target}."
            yield from scene.against_rule("undertaker", claim, f"{death} The Undertaker learns only of the executed.")
    late = r"undertaker ~~3 why did not <p> (?:share|reveal|say|tell) ~~6 yesterday"
    if s.has(late) and len(executed) == 1 and executed[0].round == scene.day - 1:
        yield from scene.against_rule(
            "undertaker", "The Undertaker could have reported a character on the day of the execution."
        )


@check("night & 2 3 4 5 6 two three four five second third", "clocktower")
def night_to_come(s: Sentence, scene: Scene) -> Iterator[Finding]:
    form = (
        r"(?:checked|learned|protected|saw|got|killed|died) ~4 (?:on )?night <N>"
        r"|night <N> (?:, |: )?<p> (?:checked|learned|protected|saw|got)"
    )
    for match in s.states(form):
        if (night := int(match[1] or match[2])) > scene.day:
            yield from scene.against_record(
                None, f"Night {night} has already passed.", f"It was day {scene.day}, which follows night {scene.day}."
            )


@check("night tonight new & reading info information check learn get", "clocktower")
def dead_ability(s: Sentence, scene: Scene) -> Iterator[Finding]:
    forms = (
        r"<P> (?:, )?(?:can|could|will|should) (?:still )?(?:check|get|learn|protect|investigate) ~4 tonight"
        r"|<P> , what ~4 (?:get|learn|see|reading|check) ~2 last night"
    )
    for match in s.all(forms):
        death = scene.record.deaths.get(s.players(match[0])[0])
        if death and not s.has("before|if|died|ravenkeeper") and ("tonight" in match[0] or death.round < scene.day):
            yield from scene.against_rule("dead", f"{death.target} still has an ability after death.")
