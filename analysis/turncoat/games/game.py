"""What a game's file may say, and what follows from it."""

import json
import os
import tomllib
from collections import ChainMap
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveInt, StringConstraints, ValidationInfo, field_validator, model_validator

from turncoat.errors import InputError, unknown
from turncoat.games.reading import Table, checked, toml_of
from turncoat.games.rules import BLANK, Variant, numbers

Team = Literal["good", "evil"]
Names = tuple[str, ...]
EVERYONE = "everyone"
# What a game's tables can show of its variant: see `corpus/setting.py`.
TRAITS = (
    *("deal_known", "open_votes", "secret_votes", "night_first", "day_first", "roles_revealed", "roles_hidden"),
    *("ties_spare", "saves_named", "fails_counted", "fails_hidden", "all_models", "remembers_earlier_games"),
    *("day_zero", "night_ends_round", "ties_broken"),
)
_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


@lru_cache(maxsize=1024)
def plain_role(role: str) -> str:
    """A role in lower-case letters alone, so that the spellings of different logs agree.

    >>> plain_role("Scarlet_Woman"), plain_role("servant-1")
    ('scarletwoman', 'servant')
    """
    return "".join(filter(str.isalpha, role.lower()))


class Role(Table):
    team: Team
    spellings: Names = ()
    shared: bool = False
    claimable: bool = True
    same_as: str | None = None
    kind: str | None = None
    adds: dict[str, int] = Field(default={})
    result: Literal["one is evil", "one is good", "whether one is evil", "evil neighbours", "role"] | None = None


class Knowledge(Table):
    """Before play, the players in ``who`` are shown those in ``whom``. Roles in ``but`` are left out of both."""

    who: Names
    whom: Names
    but: Names = ()
    learns: Literal["team", "role", "group"] = "team"


class Deck(Table):
    evil: PositiveInt
    kinds: dict[str, int] = Field(default={})
    parties: tuple[PositiveInt, ...] = ()


class Phase(Table):
    """``talk`` and ``votes`` name the teams and roles that hear their own members. Votes go as talk unless given."""

    spellings: Names = ()
    talk: Names = (EVERYONE,)
    votes: Names | None = None
    death_shows: Literal["nothing", "team", "role"] = "nothing"

    @property
    def is_public(self) -> bool:
        return EVERYONE in map(plain_role, self.talk)


class Game(Table):
    """A game's roles, teams, decks, phases and rules. ``docs/games.md`` explains each key of its TOML file.

    Give it to :func:`load` as ``game``. It then stays with the corpus, also when that is saved.

    Examples
    --------
    >>> Game.load("avalon").team_of("Morgana")
    'evil'
    >>> heist = Game(game_type="heist", roles={"mole": {"team": "evil", "spellings": ["rat"]}})
    >>> heist.role_name("Rat")
    'mole'
    """

    game_type: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
    name: str = ""
    teams: dict[Team, Names] = Field(default={})
    roles: dict[str, Role] = Field(default={})
    knows: tuple[Knowledge, ...] = ()
    decks: dict[PositiveInt, Deck] = Field(default={})
    phases: dict[str, Phase] = Field(default={})
    rule: tuple[Variant, ...] = ()
    other_roles: Names = ()
    hosts: Names = ()
    telling_roles: Names = ()
    evil_wins_at_half: bool = False
    variant: bool = True

    @classmethod
    def load(cls, source: "Game | str | os.PathLike[str]") -> "Game":
        """A shipped game by its name, or the game in a TOML file."""
        if isinstance(source, Game):
            is_shipped = source is SHIPPED.get(source.game_type)
            # A changed copy has not been checked, and still holds what was worked out for its original.
            return source if is_shipped else checked(cls, source.model_dump(exclude_unset=True), "The game")
        if not isinstance(source, str | os.PathLike):
            raise InputError(f"Give the game as a path, a name or a Game, not as a {type(source).__name__}.")
        if source in SHIPPED:
            return SHIPPED[str(source)]
        path = Path(os.path.expanduser(source))  # noqa: PTH111  (Path.expanduser raises on an unknown ~name)
        data = toml_of(path, f"Give a game's TOML file, or one of {', '.join(SHIPPED)}.")
        if not data.keys() - {"game_type", "name"}:
            raise InputError(f"{path} describes no game. Give it [roles], [phases] or a [[rule]].")
        # A whole game in a file called werewolf.toml is the user's own, whichever games a release ships.
        whole = {"variant": False} if "game_type" not in data and {"roles", "rule"} <= data.keys() else {}
        return checked(cls, {"game_type": path.stem} | whole | data, path)

    @model_validator(mode="before")
    @classmethod
    def _over_shipped(cls, data: Any) -> Any:
        """A variant of a shipped game gives only what differs, so that the claim checks find all that they need."""
        if not isinstance(data, dict) or (game_type := str(data.get("game_type")).strip().lower()) not in _FILES:
            return data
        if data.get("variant") is False:
            return data
        base, merged = _shipped_data(game_type), dict(data)
        for key in ("roles", "phases", "decks", "teams"):
            if isinstance(own := data.get(key), dict):
                taken = {plain_role(str(name)) or str(name) for name in own}
                kept = {
                    name: item for name, item in base.get(key, {}).items() if (plain_role(name) or name) not in taken
                }
                merged[key] = kept | own
        if isinstance(own := data.get("rule"), list | tuple):
            replaced = [rule.get("number") if isinstance(rule, dict) else getattr(rule, "number", None) for rule in own]
            # The user's own come first, so that a fault is named by its place in their file.
            merged["rule"] = [*own, *(rule for rule in base.get("rule", ()) if rule["number"] not in replaced)]
        return base | merged

    @field_validator("roles", mode="before")
    @classmethod
    def _in_own_words(cls, roles: Any, info: ValidationInfo) -> Any:
        """A role's team may be written as ``teams`` names it."""
        sides = {plain_role(word): team for team, words in info.data.get("teams", {}).items() for word in words}

        def sided(role: Any) -> Any:
            team = sides.get(plain_role(str(role["team"]))) if isinstance(role, dict) and "team" in role else None
            return role | {"team": team} if team and role["team"] not in ("good", "evil") else role

        return {name: sided(role) for name, role in roles.items()} if isinstance(roles, dict) else roles

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        for table, items in (("roles", self.roles), ("phases", self.phases)):
            _by_spelling(table, items)
        for word in {*map(plain_role, self.teams.get("good", ()))} & {*map(plain_role, self.teams.get("evil", ()))}:
            raise ValueError(f"teams: {word!r} names both teams, as only letters count. Keep one.")
        groups, kinds = {"good", "evil", *self._spelled, *self._own_sides}, self.kinds
        for name, role in self.roles.items():
            _require(f"roles.{name}.same_as", "role", map(plain_role, filter(None, [role.same_as])), self._spelled)
            _require(f"roles.{name}.adds", "kind", role.adds, kinds)
        for position, known in enumerate(self.knows, 1):
            _require(f"knows {position}", "team or role", map(plain_role, known.who + known.whom + known.but), groups)
        for name, phase in self.phases.items():
            hearers = {*map(plain_role, phase.talk + (phase.votes or ()))} - {EVERYONE}
            _require(f"phases.{name}", "team or role", sorted(hearers), groups)
        for size, deck in self.decks.items():
            _require(f"decks.{size}.kinds", "kind", deck.kinds, kinds)
            if kinds and not deck.kinds:
                raise ValueError(f"decks.{size}: the roles have kinds, so add `kinds` with the number of each.")
            if deck.evil >= size:
                raise ValueError(f"decks.{size}: {deck.evil} evil players leave no good one. Lower `evil`.")
        always = set()
        for position, (number, rule) in enumerate(self.numbered_rules, 1):
            place, blanks = f"rule {position}", ("players", "good", "evil", "roles", "party_sizes", *kinds)
            _require(place, "blank", BLANK.findall(rule.text), blanks)
            _require(f"{place}, when", "trait", rule.when, (*TRAITS, *(f"role:{name}" for name in self._spelled)))
            if number in always:
                raise ValueError(
                    f"{place}: the number {number} is taken. Give each rule its own, or the first a `when`."
                )
            if not (rule.when or rule.told_until or BLANK.search(rule.text)):
                always.add(number)
        return self

    @cached_property
    def definition(self) -> str | None:
        """What a corpus keeps in ``games.game_definition``. A shipped game needs none."""
        return None if self is SHIPPED.get(self.game_type, ANY) else self.model_dump_json(exclude_unset=True)

    @cached_property
    def known_roles(self) -> dict[str, Role]:
        """The roles that talk may name, by plain spelling. In a shipped game, players borrow other games' words."""
        own = {spelling: self.roles[name] for spelling, name in _by_spelling("roles", self.roles).items()}
        return ANY.known_roles | own if self.game_type in SHIPPED else own

    @cached_property
    def claimable(self) -> tuple[str, ...]:
        """Every spelling by which a player can claim a role."""
        spelled = {word for name, role in self.roles.items() for word in (name, *role.spellings)} | {*self.other_roles}
        spelled.update(ANY.claimable if self.game_type in SHIPPED else ())
        return tuple(sorted(filter(self.can_claim, spelled)))

    def can_claim(self, role: str) -> bool:
        """Some roles name a side or a state more often than a role."""
        return (known := self.known_roles.get(plain_role(role))) is None or known.claimable

    def side(self, word: str) -> str | None:
        """``good`` or ``evil``, for this game's word for a team or else a shipped game's."""
        return self._own_sides.get(plain_role(word)) or SIDES.get(word.lower())

    def role_name(self, written: str) -> str:
        """The plain name of a role, however it is spelled. One that is unknown is only made plain."""
        plain = plain_role(written)
        return self._spelled.get(plain, plain)

    def team_of(self, role: str) -> str | None:
        """The team of a role of this game, and None for any other."""
        return self.known_roles[name].team if (name := self._spelled.get(plain_role(role))) else None

    def kin(self, role: str) -> str:
        """One name for all the roles that are the same but for their names."""
        known = self.known_roles.get(name := self.role_name(role))
        return self.role_name(known.same_as) if known and known.same_as else name

    def includes(self, group: str, role: str | None, team: str | None) -> bool:
        """Whether a player is in a group that this game's file names. A role's name goes before a team's."""
        if group in ("good", "evil"):
            return team == group
        if (plain := plain_role(group)) in self._spelled:
            return role is not None and self.role_name(role) == self._spelled[plain]
        return team == self.side(group)

    def phase_name(self, written: str) -> str | None:
        return self._phases.get(plain_role(written))

    def deck(self, players: int) -> Deck | None:
        """For a table of a size that is not listed, the next smaller one's."""
        return self.decks.get(max((size for size in self.decks if size <= players), default=0))

    @cached_property
    def _spelled(self) -> dict[str, str]:
        return {spelling: plain_role(name) for spelling, name in _by_spelling("roles", self.roles).items()}

    @cached_property
    def _phases(self) -> dict[str, str]:
        return _by_spelling("phases", self.phases)

    @cached_property
    def _own_sides(self) -> dict[str, str]:
        return {plain_role(word): team for team, words in self.teams.items() for word in words}

    @cached_property
    def kinds(self) -> Names:
        return tuple(dict.fromkeys(role.kind for role in self.roles.values() if role.kind))

    @cached_property
    def numbered_rules(self) -> list[tuple[int, Variant]]:
        highest = max((rule.number or 0 for rule in self.rule if rule.key), default=0)
        return [*zip(numbers(self.rule, highest), self.rule, strict=True)]


def _by_spelling(table: str, items: Mapping[str, Role | Phase]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, item in items.items():
        for spelling in (name, *item.spellings):
            if not plain_role(spelling):
                raise ValueError(f"{table}.{name}: {spelling!r} has no letters. Write it as a word.")
            if (first := found.setdefault(plain_role(spelling), name)) != name:
                raise ValueError(
                    f"{table}.{name}: {spelling!r} also spells {first!r}, as only letters count. Rename one."
                )
    return found


def _require(place: str, what: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{place}: {unknown(what, name, sorted(known))}")


@cache
def _shipped_data(game_type: str) -> dict[str, Any]:
    data = tomllib.loads(_FILES[game_type].read_text(encoding="utf-8"))
    return {key: value for key, value in data.items() if key != "version"}


SHIPPED = {game_type: Game(game_type=game_type) for game_type in _FILES}
SIDES = {"good": "good", "evil": "evil"} | {w: team for game in SHIPPED.values() for w, team in game._own_sides.items()}
# For a log that does not say what was played: the roles of all the shipped games, and no rules.
ANY = Game(
    game_type="other",
    roles=dict(ChainMap(*(game.roles for game in SHIPPED.values()))),
    other_roles=tuple(name for game in SHIPPED.values() for name in game.other_roles),
)


def game_of(game_type: str | None, definition: str | None = None) -> Game:
    """The game of a row of ``games``."""
    return _defined(definition) if definition else SHIPPED.get(game_type or "", ANY)


@lru_cache(maxsize=256)
def _defined(definition: str) -> Game:
    try:
        return checked(Game, json.loads(definition), "The column game_definition of games")
    except json.JSONDecodeError as error:
        raise InputError("The column game_definition of games is damaged. Load the logs again with game=.") from error
