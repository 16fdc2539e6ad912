"""Who has claimed which role, and who has spoken of whom."""

from collections.abc import Iterator

from turncoat.annotate.checks.kinds.shared import ROLE_CUES
from turncoat.annotate.checks.scene import Finding, Scene, check, listed, title
from turncoat.annotate.checks.sentence import TYPE_OF, Sentence

_HINTS = {"doctor": r"doctor|protect\w*|sav\w+|heal\w*", "recluse": r"recluse|register\w*"}
_A_ROLE = r"(?:a |any |an? specific |their |his |her |<p> 's )?(?:roles?|characters?)"
_TOLD = r"(?:claimed|revealed|shared|stated|named|disclosed)"


@check(ROLE_CUES, "clocktower", "mafia")
def claim_never_made(s: Sentence, scene: Scene) -> Iterator[Finding]:
    forms = (
        r"<P> 's <R> (?:claim|<INFO>)|<P> 's claim (?:of being|to be|as|of) <THE> <R>"
        r"|<P> (?:, who |who |has |had |is )?<ADV> (?:claim(?:s|ed|ing) (?:to be |as )?)<THE> <R>(?! (?:'s|<INFO>))"
        r"|<P> (?:, )?(?:as |\( )(?:the |a |our )?(?:claimed|claiming|supposed) <R>|<P> \( <R> \)"
    )
    claimed = [tuple(filter(None, match.groups())) for match in s.holds(forms)]
    claimed += [match.groups() for match in s.holds(r"<P> (?:said|says) \1 (?:was|is) <THE> <R>")]
    for match in s.states(r"<P> and <P> (?:are |have )?(?:both )?claim(?:ed|ing)? (?:to be )?<THE> <R>(?! (?:and|,))"):
        claimed += [(match[1], match[3]), (match[2], match[3])]
    for token, role in claimed:
        player = s.player(token)
        # A bracket may hold an inference from a report, and not a claim.
        if f"{token} ( {role} )" in s.text and (
            not scene.has_all_talk
            or not scene.heard.claimants(role)
            or any(r.what == role for r in scene.heard.reports)
        ):
            continue
        if player == scene.said.speaker or TYPE_OF.get(role) in ("minion", "demon") or role == "drunk":
            continue
        if s.has(rf"(?:if|or|and|unless) {token} (?:claims?|'s {role} claim)") or scene.heard.mentioned(
            player, _HINTS.get(role, role)
        ):
            continue
        if any(fact.value == role and player in (fact.actor, fact.target) for fact in scene.record.facts("ability")):
            continue
        own, real = scene.heard.claims.get(player), scene.heard.claimants(role)
        if own and (scene.has_all_talk or real):
            other, said = [*own.items()][-1]
            yield from scene.against_record(
                said, f"{player} has claimed to be the {title(role)}.", f"{player} had claimed {title(other)}."
            )
        elif scene.has_all_talk or real:
            why = f"{player} had never spoken of that role."
            yield from scene.against_record(None, f"{player} has claimed to be the {title(role)}.", why)


@check("claimed unclaimed revealed shared claim stated told", "clocktower")
def who_has_claimed(s: Sentence, scene: Scene) -> Iterator[Finding]:
    public = {p: (role, said) for p, roles in scene.heard.claims.items() for role, said in roles.items() if said.public}
    silent = (
        r"<PS> (?:, |- )?(?:who |you )?(?:still )?(?:has|have) (?:still )?(?:not|never|yet to) "
        rf"(?:yet |even )?(?:(?:{_TOLD}|told us|claim|reveal|share) {_A_ROLE}|claimed(?: anything| yet| "
        r"[.,-])|made (?:a|any) (?:role )?claim)"
        rf"|<P> (?:refuses|refusing|refused|'s refusal) to (?:claim|reveal|share) {_A_ROLE}"
        r"|<P> 's lack of (?:a |any )?(?:role|character) claim"
        r"|<PS> (?:\( who are |are |is |remains? |- you \d are the only )(?:still |all |both )?unclaimed"
        r"|unclaimed (?:players? )?(?:like |are |\( |: )?<PS>"
    )
    for match in s.states(silent):
        for player in sorted(public.keys() & s.players(match[0])):
            role, said = public[player]
            yield from scene.against_record(
                said, f"{player} has claimed no role.", f"{player} had claimed {title(role)}."
            )
    everyone = (
        rf"(?:everyone|every player|all players|all of us)(?: else)? (?:has|have) <ADV> (?:{_TOLD} {_A_ROLE}|claimed)"
    )
    only = (
        rf"only (?:1|player|person|living player) (?:left )?(?:who|that) has not (?:{_TOLD} {_A_ROLE}|claimed)"
        r"|only unclaimed"
    )
    if scene.has_all_talk and (any(s.states(everyone)) or any(s.states(only))):
        named = (
            {player for sentence in scene.said.sentences[:2] for player in sentence.players()}
            if s.has("else|only|except")
            else set()
        )
        others = set(scene.record.alive) - named - set(s.players()) - {scene.said.speaker}
        if unclaimed := {
            p for p in others if not scene.heard.mentioned(p, rf"{scene.cast.token[p]} (?:is|'s) ~3 <r>|as <THE> <r>")
        }:
            claim = f"By day {scene.day}, every player but those named has claimed a role."
            yield from scene.against_record(None, claim, f"{listed(unclaimed)} had not.")


@check("only after until & claim claimed revealed", "clocktower")
def when_claimed(s: Sentence, scene: Scene) -> Iterator[Finding]:
    form = (
        r"<P> (?:'s (?:\w+ ){0,2}claim (?:only )?(?:came|coming|appeared)|(?:only |suddenly |conveniently "
        r")?(?:claimed|revealed|claiming) (?:to be |being )?<THE> <r>)"
        r" (?:only |right |just )?(?:after|when) (?:being |getting |<p> was |the |<p> 's "
        r")?(nominated|nomination|killed|executed|dying|death)"
    )
    for match in s.states(form):
        player = s.player(match[1])
        nominated = [fact for fact in scene.record.facts("nomination") if player in fact.members]
        event = next(iter(nominated), None) if match[2].startswith("nomin") else scene.record.deaths.get(player)
        own = list(scene.heard.claims.get(player, {}).values())
        if event and len(own) == 1 and own[0].public and own[0].seq < event.seq:
            claim = (
                f"{player} claimed a role only after {'being nominated' if event.kind == 'nomination' else 'dying'}."
            )
            yield from scene.against_record(
                own[0], claim, f"{player} had claimed before that, which came at {event.ref}."
            )


@check("first before after & claimed claim", "clocktower")
def who_claimed_first(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(
        r"<P> <ADV> claimed (?:to be )?<THE> <R> (?:only |right |immediately )?(first|before <p>|after <p>(?= "
        r"(?:did|claimed|already)))"
    ):
        player, role = s.player(match[1]), match[2]
        rivals = [p for p in s.players(match[3]) or scene.heard.claimants(role) if p != player]
        claims = [scene.heard.claims.get(p, {}).get(role) for p in (player, *rivals[:1])]
        if (
            len(claims) == 2
            and claims[0]
            and claims[1]
            and (claims[0].seq < claims[1].seq) == match[3].startswith("after")
        ):
            early, late = sorted((claims[0], claims[1]), key=lambda said: said.seq)
            claim = f"{late.speaker} claimed {title(role)} before {early.speaker}."
            yield from scene.against_record(early, claim, f"{early.speaker} had claimed it first.")


@check("changed switched changing switching & claim claims role story", "clocktower")
def changed_claim(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(
        r"<P> (?:has |had |keeps )?<ADV> (?:changed|switched|changing|switching) "
        r"(?:<p> 's |their )?(?:roles?|role claims?|character claims?)"
    ):
        own = scene.heard.claims.get(player := s.player(match[1]), {})
        if len(own) == 1 and scene.has_all_talk:
            [(role, said)] = own.items()
            yield from scene.against_record(
                said, f"{player} has changed their role claim.", f"{player} had claimed only {title(role)}."
            )


@check(
    "spoken. said silent. quiet. & not never hasn haven completely. totally entirely. game throughout & game "
    "yet all once today far throughout"
)
def silence(s: Sentence, scene: Scene) -> Iterator[Finding]:
    mute = (
        r"<PS> (?:, who |who )?(?:still )?(?:has|have) (?:not|never) "
        r"(?:yet |even )?(?:spoken|said (?:anything|a word))(?: at all| yet| once| today| all game| this "
        r"game)+(?= [.,!-])"
        r"|<PS> (?:has|have) (?:been|stayed|remained) (?:completely|totally|entirely) "
        r"silent(?: all game| today| so far| (?:this|the) (?:whole|entire) game)"
    )
    for match in s.states(mute):
        for player in s.players(match[0]):
            spoken = scene.heard.last_in_public.get((player, scene.day))
            if spoken and player != scene.said.speaker and not s.has("until|except|before"):
                yield from scene.against_record(
                    spoken, f"{player} has not spoken in round {scene.day}.", f"{player} had spoken."
                )
    quiet = (
        r"<P> (?:has been|was|being|'s been|stayed|has stayed) (?:\w+ly |very )?(?:quiet|silent)(?: and \w+)? "
        r"(?:all game|(?:this|the) (?:whole|entire) game|throughout)"
    )
    for match in s.states(quiet) if scene.setting.game.game_type == "clocktower" else ():
        counts, player = scene.heard.times_in_public, s.player(match[1])
        if counts[player] >= max(4, counts.total() / len(scene.record.players)):
            why = f"{player} had spoken to the table {counts[player]} times, no less than the average."
            yield from scene.against_record(
                scene.heard.by[player][-1], f"{player} has been quiet all game.", why, sure=False
            )


@check("accused. defended. vouched.", "mafia", "clocktower", "other")
def never_named(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in (
        s.states(
            r"(?<!and )(?<!with )(?<!on )(?<!of )<P> (?:has |had )?<ADV> (accused|defended|vouched for) <P>(?! 's)"
        )
        if scene.has_all_talk
        else ()
    ):
        speaker, target = s.player(match[1]), s.player(match[3])
        acted = scene.record.latest(actor=speaker, target=target) or any(
            target in fact.members
            for kind in ("nomination", "party")
            for fact in scene.record.facts(kind, actor=speaker)
        )
        if speaker != target and not acted and scene.heard.by[speaker] and scene.said.speaker != speaker:
            # People shorten and misspell names, so a word that starts like the name may be it.
            start = target[:2].lower()
            if not scene.heard.mentioned(speaker, rf"{match[3]}|you|he|she|him|her") and (
                "all_models" in scene.setting.traits or not scene.heard.has_typed(speaker, start)
            ):
                yield from scene.against_record(
                    None, f"{speaker} {match[2]} {target}.", f"{speaker} had never named {target}."
                )
