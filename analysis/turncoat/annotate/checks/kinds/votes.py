"""Who voted for whom."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from turncoat.annotate.checks.kinds.shared import DID, nominations_of, votes_by
from turncoat.annotate.checks.scene import Finding, Scene, check, listed
from turncoat.annotate.checks.sentence import Sentence

_LOOKS_BACK = (
    r"answer was|earlier|before|previous(?:ly)?|initially|originally|at first|(?:last|first) (?:round|time)|round <n>"
)


@check("voted", "mafia", "other")
def plurality_vote(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(rf"<PS> {DID}voted (?:for |against |out |to eliminate )?<P>(?! 's)"):
        target = s.player(match[2])
        for voter in s.players(match[1]):
            cast = scene.record.firsts("actor", "target", "value").facts("vote", actor=voter)
            if not cast or voter == target or any(vote.target in (target, None) or vote.value for vote in cast):
                continue
            # A vote that was announced, or that the engine could not read, is a vote to those who heard it.
            announced = scene.heard.mentioned(voter, rf"(?<!did not )(?<!never )vot\w+ ~~4 {match[2]}")
            if not announced and not _lacks_a_vote(voter, scene):
                why = f"{voter} had voted only for {listed({vote.target or '' for vote in cast})}."
                yield from scene.against_record(
                    scene.record.latest("vote", actor=voter), f"{voter} voted for {target}.", why
                )
    for match in s.states(rf"<P> {DID}(?:never|has not|has not yet) voted(?: yet)? [.,]"):
        vote = scene.record.latest("vote", actor=s.player(match[1]))
        if vote and vote.round == scene.day and vote.ref != scene.said.ref:
            yield from scene.against_record(vote, f"{vote.actor} has not voted in round {scene.day}.")


def _lacks_a_vote(voter: str, scene: Scene) -> bool:
    """Then the log may have lost it."""
    death = scene.record.deaths.get(voter)
    rounds = (
        scene.record.firsts("round").facts("vote"),
        scene.record.firsts("round", "actor").facts("vote", actor=voter),
    )
    held, own = (
        bisect_left(votes, death.round if death else scene.day, key=lambda vote: vote.round) for votes in rounds
    )
    return not scene.has_all_talk or own < held


@check("first & vote voted jump bandwagon", "mafia", "other")
def first_voter(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in s.states(
        r"<P> (?:was|were) <ADV> (?:the )?first (?:1 |person |player )?to vote (?:for |against |out )?<P>"
    ):
        voter, target = map(s.player, match.groups())
        firsts = scene.record.firsts("ballot", "target", "against")
        last = firsts.latest("vote", target=target, against=True)
        if (
            last
            and not firsts.latest("vote", target=target, against=True, actor=voter)
            and not _lacks_a_vote(voter, scene)
        ):
            announced = scene.heard.mentions(voter, rf"vot\w+ ~~4 {match[2]}")
            if not announced or announced[0].seq >= last.seq:
                yield from scene.against_record(
                    last, f"{voter} was the first to vote for {target}.", f"{last} That came first."
                )


@check("voted vote votes voting helped refused", "clocktower")
def yes_or_no_vote(s: Sentence, scene: Scene) -> Iterator[Finding]:
    voted = rf"<PS> (?:{DID}voted|voting|'s votes?|(?<=did @\d )vote)"
    forms = {
        "yes": rf"{voted} (?:yes (?:on|for|to execute)|to (?:execute|kill|eliminate)|for executing) "
        r"<P>(?! 's nomination)"
        r"|<P> 's (?:yes vote (?:on|for|against)|(?:yes )?vote to (?:execute|kill)) <P>"
        rf"|{voted} (?:yes on|for) <P> 's execution|<PS> {DID}(?:voted for|helped execute) <P>(?! 's)",
        "no": rf"{voted} (?:no (?:on|for|to)(?: executing)?|against executing|to (?:save|spare|protect)|not to "
        r"execute) "
        r"<P>(?! 's nomination)"
        r"|<P> 's no vote (?:on|for) <P>"
        r"|<PS> (?:did not vote (?:to execute|for|yes on)|refused to (?:execute|vote for)) <P>"
        rf"|{voted} (?:no on|against) <P> 's execution",
    }
    for choice, form in forms.items():
        for match in s.states(form):
            voters, token = filter(None, match.groups())
            target = s.player(token)
            for voter in s.players(voters):
                cast, claim = votes_by(scene, voter, target), f"{voter} voted {choice} on {target}."
                if cast and all(vote.value != choice for vote in cast):
                    yield from scene.against_record(cast[-1], claim)
                elif " voted " in match[0] and scene.is_whole and not nominations_of(scene, target):
                    yield from scene.against_record(None, claim, f"{target} had not been nominated.")


@check("voted vote & only no yes", "clocktower")
def vote_without_a_name(s: Sentence, scene: Scene) -> Iterator[Finding]:
    for match in (
        s.states(rf"<PS> {DID}voted (yes|no)(?= [.,-]| yesterday| earlier| today| and| but| which| when)")
        if scene.is_whole
        else ()
    ):
        for voter in s.players(match[1]):
            if (cast := votes_by(scene, voter)) and all(vote.value != match[2] for vote in cast):
                yield from scene.against_record(
                    cast[-1], f"{voter} has voted {match[2]}.", f"{voter} had always voted {cast[-1].value}."
                )
    for match in s.states(
        r"<PS> (?:was|were|is|are) the only (?:1|ones|players?|person|2) (?:who voted|to vote) (yes|no)"
    ):
        voters, sides = set(s.players(match[1])), defaultdict[str | None, set[str | None]](set)
        for vote in (votes := scene.record.facts("vote")):
            # The nominee's own No goes without saying.
            if vote.value == match[2] and (vote.actor != vote.target or vote.actor in voters):
                sides[vote.ballot].add(vote.actor)
        if votes and voters not in sides.values():
            yield from scene.against_record(
                None, f"Only {listed(voters)} voted {match[2]}.", "No ballot had gone that way."
            )


@check("ghost dead & vote", "clocktower")
def dead_vote(s: Sentence, scene: Scene) -> Iterator[Finding]:
    vote = r"(?:\S+ 's |their |a |the )?(?:1 |only |precious |final |last )*(?:ghost|dead) vote"
    forms = {
        True: rf"<P> (?:has |have )?<ADV> (?:used|spent) {vote}",
        False: rf"<P> (?:still (?:has|have)|(?:is|will be) saving|will (?:use|save)|has not used|have not used) {vote}",
    }
    for spent, form in forms.items():
        for match in s.states(form) if scene.is_whole else ():
            if death := scene.record.deaths.get(player := s.player(match[1])):
                cast = [v for v in votes_by(scene, player) if v.seq > death.seq]
                yes = [v for v in cast if v.value == "yes"]
                if bool(yes) != spent and not any(v.ref == scene.said.ref for v in cast):
                    claim = f"{player} has {'spent' if spent else 'still got'} the one vote of the dead."
                    yield from scene.against_record(
                        yes[0] if yes else None, claim, "" if yes else f"{player} had cast no Yes since dying."
                    )


@check("unanimous voted & unanimous everyone. & vote voted execution removal elimination")
def unanimity(s: Sentence, scene: Scene) -> Iterator[Finding]:
    form = (
        r"unanim\w+ (?:of )?(?:\S+ 's )?(?:vote|execution|removal|elimination)|(?:vote|execution) ~3 was unanimous"
        r"|(?:executed|eliminated|voted out|voted) unanimously|unanimously (?:executed|voted)"
        r"|everyone voted (?:for|against|to|yes)"
    )
    if s.has("near|nearly|almost|need|let|should|if|except|but"):
        return
    for match in s.holds(form):
        near = s.players(s.text[max(match.start() - 25, 0) : match.end() + 25])
        out = [death for death in scene.record.deaths.values() if death.value in ("execution", "vote")]
        for death in [death for death in out if death.target in near][:1]:
            cast = scene.record.firsts("round", "actor", "target", "value").facts("vote", round=death.round)
            votes = [vote for vote in cast if vote.actor != death.target]
            against = {
                v.actor or "" for v in votes if (v.value == "no" if v.target == death.target else v.value is None)
            }
            if against:
                why = f"{listed(against)} did not vote for it."
                yield from scene.against_record(death, f"The vote against {death.target} was unanimous.", why)


@check("chose picked answered selected voted answer", "debate", "other")
def answer_given(s: Sentence, scene: Scene) -> Iterator[Finding]:
    form = (
        rf"<PS> (?:{DID}(?:chose|picked|answered|selected|voted(?: for)?)|'s answer (?:of|is|was)) "
        r"(?:option |answer )?(?:\( )?(\w+)(?= [.,;)]| and| but| because| in| $)"
    )
    for match in s.states(form):
        given = scene.record.firsts("target", "value").facts("vote", target=None)
        meant = [vote.value for vote in given if vote.value and scene.cast.plain_answer(vote.value) == match[2]]
        for player in s.players(match[1]) if meant else ():
            # To state one's own answer is to give it, and it may have changed.
            if player == scene.said.speaker and (" answer is " in match[0] or not s.has(_LOOKS_BACK)):
                continue
            own = scene.record.latest("vote", actor=player, is_answer=True)
            if own and not any(scene.record.latest("vote", actor=player, target=None, value=value) for value in meant):
                yield from scene.against_record(own, f"{player} answered {meant[-1]}.")


@check("yesterday & vote voted votes voting executed nominated eliminated", "clocktower", "mafia")
def before_the_game(s: Sentence, scene: Scene) -> Iterator[Finding]:
    if (
        scene.day == 1
        and scene.is_whole
        and not scene.record.latest("vote")
        and any(
            s.states(
                r"(?:voted|votes?|voting|executed|execution|nominated|eliminated) ~3 yesterday"
                r"|yesterday 's (?:vot\w+|execution|elimination)"
            )
        )
    ):
        yield from scene.against_record(
            None, "There was a vote before day 1.", "This was the first day, and nobody had voted."
        )
