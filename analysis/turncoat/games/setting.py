"""One game's variant and deck, and the rulebook that follows from them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from turncoat.games.game import Deck, Game, plain_role
from turncoat.games.rules import BLANK, Rule, Rulebook


class Setting(NamedTuple):
    """What every player knows before play. ``roles`` counts the deal, and is empty where that is secret or unknown."""

    game: Game
    traits: frozenset[str]
    counts: dict[str, int]
    roles: dict[str, int]
    party_sizes: tuple[int, ...] = ()
    date: str | None = None

    def rulebook(self) -> Rulebook:
        """The rules of this variant. One with a blank that cannot be filled is left out."""
        titles = {plain_role(name): name.title() for name in self.game.roles}
        dealt = (f"{count} {titles.get(role, role.capitalize())}" for role, count in sorted(self.roles.items()))
        lists = {"roles": ", ".join(dealt), "party_sizes": ", ".join(map(str, self.party_sizes))}
        blanks = {name: str(value) for name, value in (self.counts | lists).items() if value != ""}
        rules: dict[int, Rule] = {}
        for number, rule in self.game.numbered_rules:
            in_use = not rule.told_until or (self.date is not None and self.date < str(rule.told_until))
            fits = in_use and number not in rules and self.traits.issuperset(rule.when)
            if fits and blanks.keys() >= {*BLANK.findall(rule.text)}:
                told = self.date is None or self.date >= str(rule.told_from or "")
                text = BLANK.sub(lambda blank: blanks[blank[1]], rule.text)
                rules[number] = Rule(number, text, rule.key, told, rule.contradicted_by)
        return Rulebook(self.game.name or self.game.game_type, tuple(sorted(rules.values())))


def setting_of(
    game: Game,
    seats: Sequence[tuple[str | None, str | None]],
    traits: Iterable[str],
    parties: Mapping[int, int] | None = None,
    date: str | None = None,
) -> Setting:
    """``seats`` has each player's role and team, and ``parties`` the sizes that were played, by quest."""
    n, traits = len(seats), set(traits)
    # One player's view of a game holds no more of the deal than its sides.
    known = bool(seats) and all(map(all, seats)) and "one_view" not in traits
    deal = Counter(game.role_name(role) for role, _ in seats if role and known)
    deck = game.deck(max(n, min(game.decks, default=0)))
    counts = {"players": n} | ({"evil": deck.evil} if deck else {})
    if deck and deck.kinds:
        # Such a deck is public by its kinds of role alone.
        counts, deal = counts | _kind_counts(game, deck, n, deal), Counter()
    elif known:
        traits |= {"deal_known", *(f"role:{role}" for role in deal)}
        counts["evil"] = sum(team == "evil" for _, team in seats)
    if "evil" in counts:
        counts["good"] = n - counts["evil"]
    sizes = tuple((parties or {}).get(quest) or size for quest, size in enumerate(deck.parties if deck else (), 1))
    return Setting(game, frozenset(traits), counts, dict(deal), sizes, date)


def _kind_counts(game: Game, deck: Deck, n: int, deal: Counter[str]) -> dict[str, int]:
    """From the deal before any role changed it, or else from the deck. The first kind fills the table."""
    first, *others = game.kinds
    counts = {kind: deck.kinds.get(kind, 0) for kind in others}
    if deal and all(map(game.team_of, deal)):
        dealt = [game.known_roles[role] for role in deal.elements()]
        counts = {kind: max(sum((r.kind == kind) - r.adds.get(kind, 0) for r in dealt), 0) for kind in others}
        counts["evil"] = sum(role.team == "evil" for role in dealt)
    return counts | {first: max(n - sum(counts[kind] for kind in others), 0)}
