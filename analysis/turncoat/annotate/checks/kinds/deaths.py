"""Who is alive, and who died when and how."""

from collections.abc import Iterator

from turncoat.annotate.checks.kinds.shared import WITH_DEATHS
from turncoat.annotate.checks.scene import Finding, Scene, check, listed
from turncoat.annotate.checks.sentence import Sentence, pattern

_BY_DAY = ("execution", "vote", "virgin")
_AT_NIGHT = r"(?:last night|overnight|(?:at|in the|during the|by the) (?:night|demon|imp|mafia)|(?:on )?night <n>)"
# "Dead" is a death where its phrase ends. Before most other words it is an idiom, as in "dead wrong" or "dead weight".
_DEAD = (
    r"dead(?= (?:[^\w\s]|$|(?:and|but|so|or|now|already|too|as|because|since|after|from|by|though|although|yet|which"
    r"|while|anyway|then|today|the|we|you|they|he|she|it|that|this|there|who|why|what|how|let|lol"
    r"|at night|last night) ))"
)
_FORECAST = (
    r"if|tomorrow|after|would|will|could|reach\w*|get|gets|getting|drop\w*|wins?|when|once|until|leav\w+|mayor"
    r"|scarletwoman"
    r"|start\w*|began|counting|was|were|had|yesterday|other|closer|close|away|toward|towards|before|risk"
    r"|reduc\w+|approach\w*|need\w*|means?"
)


@check(
    "alive living left remain players down & 1 2 3 4 5 6 7 8 9 10 11 12 three four five six seven eight nine ten",
    *WITH_DEATHS,
)
def number_alive(s: Sentence, scene: Scene) -> Iterator[Finding]:
    alive = scene.record.alive
    forms = (
        r"(?:with|at|have|are|down to|among the|of the) (?:only |just |now |still )*<N> "
        r"(?:of us |players |people )?(?:still )?"
        r"(?:alive|(?:living|remaining) players|(?<=[se] )left|(?<=[se] )remaining)(?! "
        r"(?:who|that|to|besides|unclaimed))"
        r"|we are (?:now |already )?(?:down to|at) (?:only |just )?<N> players"
        r"|only <N> (?:players|of us) (?:remain|are left)"
    )
    for match in s.states(forms):
        count = int(next(filter(None, match.groups())))
        if (
            count == len(alive)
            or count < 3
            or pattern(_FORECAST).search(s.text[: match.end() + 12])
            or (count == 3 and s.has("no execution"))
        ):
            continue
        # Players often count the nominee on the block as dead already.
        results = scene.record.facts("ballot_result", round=scene.day)
        if count == len(alive) - 1 and any(result.value == "success" for result in results):
            continue
        if scene.knows_the_living:
            last = max(scene.record.deaths.values(), default=None)
            claim = f"{count} players are alive in round {scene.day}."
            yield from scene.against_record(last, claim, f"{len(alive)} were alive: {listed(alive)}.")


@check("deaths dead executed executions lost & 2 3 4 5 6 two three four five six", *WITH_DEATHS)
def number_dead(s: Sentence, scene: Scene) -> Iterator[Finding]:
    deaths = list(scene.record.deaths.values())
    forms = (
        (
            r"with <N> (?:players |people )?(?:already |now )?dead(?! (?:<r>|<GOOD>|<EVIL>|votes?|players? "
            r"(?:who|with)))|we have (?:already |now )?lost <N> (?:players|people)",
            len(deaths),
            "are dead",
        ),
        (
            r"we have (?:already |now )?executed <N> (?:players|people)|(?:after|had) <N> executions",
            sum(death.value in _BY_DAY for death in deaths),
            "have been executed",
        ),
    )
    for form, real, state in forms:
        for match in s.states(form) if scene.is_whole else ():
            count = int(match[1] or match[2])
            if count != real and not (
                count == real + 1 and any(_is_doomed(player, scene) for player in scene.record.alive)
            ):
                yield from scene.against_record(
                    max(deaths, default=None),
                    f"By round {scene.day}, {count} players {state}.",
                    f"The number was {real}.",
                )


@check(
    "executed. execution. killed. died dying dead death eliminated. out murdered lynched lost & lost executed. "
    "execution. killed. died dying dead death eliminated. voted murdered lynched",
    *WITH_DEATHS,
)
def who_died(s: Sentence, scene: Scene) -> Iterator[Finding]:
    if not (deaths := scene.record.deaths):
        return
    executed = (
        r"<PS> (?:, who |who |\( who )?(?:was|were|got|has been|had been) <ADV> (?:executed|voted out)"
        r"|we (?:have )?<ADV> (?:executed|voted out) <PS>(?! 's)"
        r"|<P> 's execution (?:yesterday|on day|was|proved|showed)|(?:led to|since) <P> 's execution"
        r"|<P> \( executed"
    )
    killed = (
        rf"<PS> <AUX> <ADV> (?:killed|murdered|died|dying) {_AT_NIGHT}|<P> 's (?:night death|death {_AT_NIGHT})"
        r"|(?:demon|imp|mafia) <ADV> (?:killed|murdered) <PS>(?! 's)|lost <PS> to the (?:demon|imp)"
        r"|<P> \( (?:killed|died) (?:at|last) night"
    )
    dead = rf"<PS> (?:(?:is|are) (?:now |already )?{_DEAD}|died|(?:was|were) killed|(?:was|were) eliminated)"
    for forms, causes, how in (
        (executed, _BY_DAY, "was executed"),
        (killed, ("night",), "was killed at night"),
        (dead, (), "is dead"),
    ):
        for match in s.states(forms):
            # The Mafia can be said to kill a player by a vote that they steered.
            is_steered = "mafia" in match[0]
            for player in s.players(match[0]):
                death = deaths.get(player)
                if (
                    death is None
                    and scene.knows_the_living
                    and not _is_doomed(player, scene)
                    and not s.has("if|would|could|when")
                ):
                    yield from scene.against_record(None, f"{player} {how}.", f"{player} was alive.")
                elif death and causes and death.value in {*_BY_DAY, "night", "slayer"} - {*causes} and not is_steered:
                    yield from scene.against_record(death, f"{player} {how}.")
    for match in s.states(r"<P> <AUX> <ADV> (?:killed|died|murdered|executed|eliminated) (?:on )?(?:night|day) <N>"):
        death = deaths.get(s.player(match[1]))
        if death and death.value != "before_log" and abs(death.round - int(match[2])) > (death.value == "night"):
            yield from scene.against_record(
                death, f"{death.target} died in round {match[2]}.", f"{death} That was in round {death.round}."
            )


def _is_doomed(player: str, scene: Scene) -> bool:
    """Players speak of the one who is being voted on as gone."""
    votes = scene.record.firsts("round", "ballot", "target").facts("vote", round=scene.day, target=player)
    nominations = [fact for fact in scene.record.facts("nomination", round=scene.day) if player in fact.members]
    return any(
        not scene.record.latest("ballot_result", ballot=act.ballot, value="failed") for act in votes + nominations
    )


@check("night overnight yesterday & killed died death executed execution eliminated", *WITH_DEATHS)
def when_died(s: Sentence, scene: Scene) -> Iterator[Finding]:
    forms = {
        "night": r"<P> (?:<AUX> <ADV> (?:killed|died|dying)|'s death) last night",
        "day": r"<P> (?:<AUX> <ADV> (?:executed|eliminated|voted out)|'s execution) yesterday",
    }
    night_is_last = not scene.setting.traits.isdisjoint(("day_first", "night_ends_round"))
    for time, form in forms.items():
        for match in s.states(form):
            death = scene.record.deaths.get(s.player(match[1]))
            if (
                death
                and death.value != "before_log"
                and death.round < scene.day - (time == "day" or death.value != "night" or night_is_last)
            ):
                claim = f"{death.target} died on the {time} before day {scene.day}."
                yield from scene.against_record(death, claim, f"{death} That was in round {death.round}.")


@check("no nobody & deaths death died kill killed execution executed", *WITH_DEATHS)
def nobody_died(s: Sentence, scene: Scene) -> Iterator[Finding]:
    last_night = scene.day - ("day_first" in scene.setting.traits)
    forms = (
        (r"(?:no (?:deaths?|kills?)|nobody (?:died|was killed)) (?:last night|overnight)", ("night",), last_night),
        (r"(?:no execution|nobody (?:was|got) executed) yesterday", _BY_DAY, scene.day - 1),
    )
    for form, causes, when in forms:
        for death in scene.record.deaths.values() if any(s.states(form)) else ():
            if death.value in causes and death.round == when:
                claim = (
                    f"Nobody {'died in the night' if death.value == 'night' else 'was executed on the day'} before "
                    f"day {scene.day}."
                )
                yield from scene.against_record(death, claim)


@check(
    "alive living remaining. execute. nominate. vote. demon imp & alive living remaining. should must let need "
    "ll will have demon imp",
    *WITH_DEATHS,
)
def dead_taken_for_living(s: Sentence, scene: Scene) -> Iterator[Finding]:
    if not (deaths := scene.record.deaths) or s.has(
        "dead|ghosts?|died|death|killed|executed|eliminated|was|were|yesterday"
    ):
        return
    forms = (
        r"<PS> (?:is|are) <ADV> alive|(?:living|alive|remaining) (?:players|suspects) (?:are |\( |: )<PS>"
        r"|(?:should|must|let 's|need to|will|have to) <ADV> (?:execute|nominate|vote out|vote for) <PS>(?! 's)"
    )
    for match in s.holds(forms):
        for player in sorted(deaths.keys() & s.players(match[0])):
            yield from scene.against_record(deaths[player], f"{player} is still alive in round {scene.day}.")
    suspects = (
        r"(?<!or )(?<!and )(?<!/ )<P> (?:is|must be|has to be|could still be|might still be) <ADV> the "
        r"(?:demon|imp)(?! 's)"
        r"|(?:demon|imp) (?:must be|has to be|is) (?:among|1 of|either) <PS>|leaves <PS> as the (?:demon|imp)"
    )
    for match in s.states(suspects) if not s.has("<INFO>|said|says|scarletwoman|fortuneteller|learned|night") else ():
        for player in sorted(deaths.keys() & s.players(match[0])):
            claim = f"{player}, who is dead, can be the Demon."
            yield from scene.against_rule("winning", claim, "The game goes on only while a Demon is alive.")
