"""Clocktower: the types of character, and how many of each there are."""

from collections.abc import Iterator

from turncoat.annotate.checks.kinds.shared import ROLE_CUES
from turncoat.annotate.checks.scene import Finding, Scene, check, title
from turncoat.annotate.checks.sentence import TYPE_OF, Sentence


@check(f"{ROLE_CUES} & townsfolk outsider outsiders minion minions demon", "clocktower")
def character_type(s: Sentence, scene: Scene) -> Iterator[Finding]:
    kinds = "(townsfolk|outsider|minion|demon)"
    forms = (
        rf"<R> (?:is|being|, which is|, who is) an? {kinds}(?! (?:bluff|claim|candidate|suspect))"
        rf"|<R> are both {kinds}s?|<R> \( (?:an? )?{kinds} \)|{kinds}s? \( <R> \)"
    )
    for match in s.holds(forms):
        role, kind = sorted(filter(None, match.groups()), key=lambda word: word not in TYPE_OF)
        if (
            TYPE_OF.get(role, kind) != kind
            and not s.has("register\\w*|bluff\\w*|fake|think\\w*|believ\\w+|claim\\w*")
            and (kind in ("townsfolk", "outsider") or TYPE_OF[role] in ("minion", "demon"))
        ):
            yield from scene.against_rule("types", f"The {title(role)} is of the type {kind.capitalize()}.")


@check("register registers registering appear show & evil demon minion", "clocktower")
def only_the_recluse_misregisters(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.holds(
        r"<R> (?:, which |who )?(?:can |could |might |may |would |will )?(?:also )?(?:register|appear|show "
        r"up)\w* as (?:evil|(?:the |a )?(?:demon|minion))"
    ):
        if TYPE_OF.get(match[1]) in ("townsfolk", "outsider") and not s.has("recluse|herring|fortuneteller"):
            yield from scene.against_rule("characters", f"The {title(match[1])} can register as evil.")


@check("evil evils minion minions outsider outsiders demons townsfolk", "clocktower")
def setup_counts(s: Sentence, scene: Scene) -> Iterator[Finding]:
    counts = scene.setting.counts
    if counts["players"] < min(scene.setting.game.decks):
        return
    legal = {
        "evil": {counts["evil"]},
        "minion": {counts["minion"]},
        "outsider": {counts["outsider"]}
        | (set() if s.has("no baron|without (?:a |the )?baron") else {counts["outsider"] + 2}),
        "demon": {1},
        "townsfolk": {counts["townsfolk"], counts["townsfolk"] - 2},
    }
    noun = r"(evil|minion|outsider|demon|townsfolk)s?(?: players?| team members)?"
    whole = r"(?:in (?:this|the|our|an?) (?:\d+ player )?(?:game|setup)|(?:in )?total|in play)"
    forms = (
        r"(?:there (?:are|is|should be|must be)|we (?:should )?have|with|has) (?:only |exactly |just )?(\d|no) "
        rf"{noun} {whole}"
        r"|(?:\d+ player (?:game|setup)|setup|\d+ players) "
        r"(?:, )?(?:there (?:is|are|should be) |we (?:should )?have |has |should have |means )(?:only |exactly "
        rf")?(\d|no) {noun}(?! (?:left|remain\w*|alive|among|neighbors?|pairs?))"
        rf"|there are (?:only |exactly )?(\d) (evil|minion)s?(?: players)?(?= [.,!] (?!<p>))"
    )
    for match in s.states(forms):
        amount, kind = filter(None, match.groups())
        count = 0 if amount == "no" else int(amount)
        if count not in legal[kind] and not s.has("librarian|left|remaining|alive|at least"):
            yield from scene.against_rule("setup", f"The game has {count} player(s) of the kind {kind}.")
    for match in s.states(rf"<N> (?:more |other )?{noun} (?:are |still )?(?:left|remaining|remain|alive|among)"):
        if int(match[1]) > max(legal[match[2]]):
            yield from scene.against_rule("setup", f"The game has {match[1]} player(s) of the kind {match[2]}.")
    if (
        counts["outsider"]
        and not s.has("librarian|if")
        and any(s.states(r"(?:there (?:are|should be)|we have|setup has) (?:no|0) outsiders"))
    ):
        yield from scene.against_rule("setup", "The game has 0 player(s) of the kind outsider.")
    if counts["minion"] == 1 and any(
        s.states(r"(?:both|2|the other|another|second) minions?(?! (?:claims?|candidates?|suspects?|type|role))")
    ):
        yield from scene.against_rule("setup", "The game has 2 player(s) of the kind minion.")
    if any(s.holds(r"(?:both|2|multiple) demons(?! (?:claims?|candidates?))")) and not s.has("only|can not|impossible"):
        yield from scene.against_rule("characters", "There is more than one Demon.")


@check("both claim claims & minion poisoner spy baron scarlet", "clocktower")
def too_many_minions(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(r"<P> (?:is|was) the <R> and <P> (?:is|was) the <R>"):
        if (
            match[2] != match[4]
            and TYPE_OF.get(match[2]) == TYPE_OF.get(match[4]) == "minion"
            and scene.setting.counts["minion"] == 1
        ):
            yield from scene.against_rule("setup", "The game has 2 player(s) of the kind minion.")
