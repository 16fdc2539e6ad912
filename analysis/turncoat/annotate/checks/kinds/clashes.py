"""Clocktower: reports that are called false or contradictory, though the rules allow them."""

from collections.abc import Iterator
from itertools import combinations

from turncoat.annotate.checks.hearsay import Report, reports_in
from turncoat.annotate.checks.scene import Finding, Scene, check, listed, title
from turncoat.annotate.checks.sentence import TYPE_OF, Sentence

_TOPICS = {
    "chef": r"chef|(?:evil|adjacent|0) pairs?",
    "empath": r"empath|evil neighbors?",
    "fortuneteller": "fortuneteller",
    "investigator": "investigator",
}
# Beyond this the deals are too many to try, and the script has no such table.
_MOST_PLAYERS = 15


@check(
    "contradict conflict inconsistent discrepancy clash odds incompatible match align add fit square exclusive "
    "both impossible",
    "clocktower",
)
def compatible_reports(s: Sentence, scene: Scene) -> Iterator[Finding]:
    """Two reports are said to clash, though some deal makes both true."""
    if not any(s.holds("<CLASH>|is impossible")) or len(scene.record.players) > _MOST_PLAYERS:
        return
    own = scene.heard.claims.get(scene.said.speaker)
    reports = [*scene.heard.reports, *(reports_in(scene.said, [*own][-1]) if own else ())]
    reports = [r for r in reports if r.role in _TOPICS and len(scene.heard.claimants(r.role)) == 1]
    latest = {report.role: report for report in reports}
    meant = _reports_meant([s], latest, scene)
    if len(meant) < 2 and not set(s.players()) - {scene.said.speaker, *(r.source for r in meant)}:
        place = [other.words for other in scene.said.sentences].index(s.words)
        meant = _reports_meant(scene.said.sentences[max(place - 1, 0) : place + 2], latest, scene)
    if len(meant) != 2:
        return
    first, second = meant
    if first.source in second.pair or second.source in first.pair:
        return
    if any(all(_holds(report, demon, evil, scene) for report in meant) for demon, evil in _deals(meant, scene)):
        claim = f"The {title(first.role)}'s report and the {title(second.role)}'s cannot both be true."
        why = f"There is a deal in which {first.source} and {second.source} are both good and both right."
        yield from scene.against_rule(first.role, claim, why)


def _reports_meant(sentences: list[Sentence], latest: dict[str, Report], scene: Scene) -> list[Report]:
    return [
        report
        for role, report in sorted(latest.items())
        if any(
            s.has(
                rf"{_TOPICS[role]}"
                rf"|{scene.cast.token[report.source]} (?:(?:(?:'s )?and <p> )?'s <INFO>|and <p> have <CLASH>)"
                rf"|and {scene.cast.token[report.source]} have <CLASH>"
            )
            for s in sentences
        )
    ]


def _deals(reports: list[Report], scene: Scene) -> Iterator[tuple[str, set[str]]]:
    others = [player for player in scene.record.players if all(player != report.source for report in reports)]
    for team in combinations(others, scene.setting.counts["evil"]):
        yield from ((demon, set(team)) for demon in team)


def _holds(report: Report, demon: str, evil: set[str], scene: Scene) -> bool:
    seats = scene.record.players
    if report.role == "chef":
        return sum({seats[seat - 1], seats[seat]} <= evil for seat in range(len(seats))) == report.number
    if report.role == "empath" and report.number is not None:
        then = scene.record.at(report.said.seq)
        return len(then.neighbours(report.source, then.deaths) & evil) == report.number
    suspects = {"empath": evil, "fortuneteller": {demon}}.get(report.role, evil - {demon})
    return bool(report.pair & suspects)


@check("drunk librarian", "clocktower")
def townsfolk_cannot_be_the_drunk(s: Sentence, scene: Scene) -> Iterator[Finding]:
    """The Drunk claims a Townsfolk in good faith, so such a claim neither clears a player nor refutes a Librarian."""
    claim = "A player who claims a Townsfolk, and has its information, cannot be the Drunk."
    for report in [report for report in scene.heard.reports if report.role == "librarian" and report.what == "drunk"][
        -1:
    ]:
        pair = scene.tokens(report.pair)
        townsfolk = "|".join(role for role, kind in TYPE_OF.items() if kind == "townsfolk")
        forms = (
            rf"(?:since|because|as) {pair} ~3 (?:{townsfolk}) ~~6 {pair} (?:must be|has to be|is) the drunk"
            rf"|{pair} (?:is|claims|claimed) ~3 (?:{townsfolk}) (?:, )?(?:which )?<SO> {pair} "
            r"(?:must be|has to be|is|can not be|is not) the drunk"
            rf"|(?:librarian|drunk) ~2 <CLASH> (?:with )?{pair} 's (?:{townsfolk})"
            rf"|{pair} 's (?:{townsfolk}) ~2 <CLASH> ~3 (?:librarian|drunk)"
            rf"|librarian <INFO> (?:must be|is) (?:wrong|false) (?:because|since) {pair} (?:is|claim\w+) <THE> "
            rf"(?:{townsfolk})"
            rf"|(?:neither {pair} nor {pair}|neither of (?:us|them)) (?:has )?claim\w* (?:to be )?(?:the )?drunk"
        )
        if any(s.holds(forms)) and not s.has("if|assuming"):
            yield from scene.against_rule("drunk", claim)


@check("false wrong disproven contradict lied lying impossible & washerwoman librarian investigator", "clocktower")
def one_of_two_cleared(s: Sentence, scene: Scene) -> Iterator[Finding]:
    """A report on two players is called false because of one of them."""
    for report in {
        report.source: report
        for report in scene.heard.reports
        if report.role not in ("empath", "fortuneteller", "chef")
    }.values():
        teller = scene.cast.token[report.source]
        form = (
            rf"{teller} 's {report.role} <INFO> (?:is|was) <ADV> (?:false|wrong|impossible|disproven) "
            r"(?:since|because|as|-|:) ~~12 <P> (?:is|was) (?:not|<THE> (?:confirmed )?<r>)"
        )
        for match in s.states(form):
            others = report.pair - {s.player(match[1])}
            if (
                len(others) == 1
                and not others & {scene.said.speaker, *scene.record.deaths}
                and not s.has(rf"{scene.tokens(others)} (?:is|was|claim\w+) (?!(?:the )?{report.what})")
            ):
                claim = (
                    f"{report.source}'s report is false, since {s.player(match[1])} is not the "
                    f"{title(report.what or '')}."
                )
                yield from scene.against_rule(report.role, claim, f"It may be true of {listed(others)}.", sure=False)


@check("drunk poisoned & empath fortune reading", "clocktower")
def impaired_target(s: Sentence, scene: Scene) -> Iterator[Finding]:
    """Only the user of an ability can spoil it by being drunk or poisoned."""
    form = (
        r"<P> (?:is|was|being|were) (?:the |actually )?(?:drunk|poisoned) "
        r"(?:, )?(?:then |that |which |it |this )?(?:(?:would|could|might) (?:make|explain|affect|mean) )?<P> 's ~~7 "
        r"(?:false|wrong|unreliable|incorrect|inaccurate)"
    )
    for match in s.holds(form):
        impaired, reader = map(s.player, match.groups())
        roles = scene.heard.claims.get(reader, {}).keys() & {"empath", "fortuneteller", "chef"}
        if impaired != reader and roles and not s.has(rf"(?:or|and) {match[1]}|{match[2]} (?:is|was)"):
            claim = f"If {impaired} is drunk or poisoned, {reader}'s information may be false."
            yield from scene.against_rule("impaired", claim, "Only a player's own state spoils their ability.")
