"""Each character of Trouble Brewing, on the rules alone. A player is named after their character."""

from collections import Counter
from random import Random

import pytest

from turncoat.arenas.clocktower.characters import KINDS, deal
from turncoat.arenas.clocktower.day import Block, Day
from turncoat.arenas.clocktower.grimoire import Grimoire
from turncoat.arenas.clocktower.night import night, set_up
from turncoat.arenas.clocktower.steps import Acted, Pick, Ruling, Told
from turncoat.arenas.clocktower.storyteller import by_chance


def table(characters, *, dead="", **state):
    game = Grimoire({character: character for character in characters.split()})
    game.living = [player for player in game.players if player not in dead.split()]
    vars(game).update(state)
    return game


def run(rules, rulings=(), **picks):
    """The steps, and last the result. A ruling takes the first of ``rulings`` that is legal, or else a truth."""
    steps, answer = [], None
    while True:
        try:
            steps.append(step := rules.send(answer))
        except StopIteration as end:
            return [*steps, end.value]
        answer = None
        if isinstance(step, Pick):
            answer = picks.get(step.player, "").split()
            assert {*answer} <= {*step.options}
        elif isinstance(step, Ruling):
            answer = next((own for own in rulings if own in step.options), (step.truths or step.options)[0])


def told(steps, player):
    return [step.detail for step in steps if isinstance(step, Told) and step.player == player]


def offered(steps, player):
    return [sorted(step.options) for step in steps if isinstance(step, Ruling) and step.player == player]


def executing(game, player):
    day = Day(game)
    day.block = Block(player, 9)
    run(day.dusk())
    return game


@pytest.mark.parametrize(
    ("players", "kinds"), [(5, (3, 0, 1)), (6, (3, 1, 1)), (9, (5, 2, 1)), (10, (7, 0, 2)), (15, (9, 2, 3))]
)
def test_a_deal_fits_its_table_and_the_baron_brings_two_outsiders(players, kinds):
    deals = [deal(players, [], Random(seed)) for seed in range(150)]
    for dealt in deals:
        counts, moved = Counter(map(KINDS.get, dealt)), 2 * ("Baron" in dealt)
        assert len({*dealt}) == players and counts["demon"] == 1
        assert (counts["townsfolk"] + moved, counts["outsider"] - moved, counts["minion"]) == kinds
    assert {character for dealt in deals for character in dealt} == {*KINDS} and len(KINDS) == 22


def test_wanted_townsfolk_keep_the_baron_out():
    wanted = ["Chef", "Monk", "Mayor"]
    assert all({*wanted} <= {*(dealt := deal(5, wanted, Random(seed)))} and "Baron" not in dealt for seed in range(20))


def test_evil_learns_its_team_and_the_demon_three_safe_bluffs():
    game = table("Imp Spy Baron Drunk Fortuneteller Chef")
    assert offered(run(set_up(game), ["Monk"]), "Fortuneteller") == [["Chef", "Drunk", "Fortuneteller"]]
    steps = run(night(game, 1))
    assert game.believed == {"Drunk": "Monk"} and len({*told(steps, "Imp")[0]["not_in_play"]}) == 3
    assert not {"Drunk", "Monk", "Chef", "Poisoner"} & {*offered(steps, "Imp")[0]}
    assert told(steps, "Baron") == [{"demon": "Imp", "minions": ["Spy", "Baron"]}]
    assert game.living == game.players and not any(isinstance(step, Pick) and step.player == "Imp" for step in steps)


@pytest.mark.parametrize(
    ("seer", "others", "rulings", "shown", "pair"),
    [
        ("Washerwoman", "Imp Baron Monk Drunk", ["Chef", "Drunk"], "Monk", ["Monk", "Drunk"]),
        ("Washerwoman", "Imp Spy Monk", ["Chef"], "Chef", ["Imp", "Spy"]),
        ("Washerwoman", "Imp Baron Saint Butler", [], "Washerwoman", ["Washerwoman", "Imp"]),
        ("Librarian", "Imp Baron Saint", ["none", "Butler"], "Saint", ["Imp", "Saint"]),
        ("Librarian", "Imp Baron Monk", ["Saint"], None, []),
        ("Librarian", "Imp Baron Recluse", ["none"], None, []),
        ("Investigator", "Imp Baron Monk", ["Spy", "Monk"], "Baron", ["Baron", "Monk"]),
        ("Investigator", "Imp Baron Recluse", ["Spy"], "Spy", ["Imp", "Recluse"]),
    ],
)
def test_one_of_two_players_is_or_registers_as_the_character_shown(seer, others, rulings, shown, pair):
    game = table(f"{seer} {others}", believed={"Drunk": "Mayor"} if "Drunk" in others else {})
    [result] = told(run(night(game, 1), rulings), seer)
    assert (result.get("shown_character"), result["players"]) == (shown, pair)
    assert not told(run(night(game, 2)), seer)


def test_the_chef_and_the_empath_count_round_the_circle():
    steps = run(night(table("Imp Chef Monk Empath Baron"), 1), ["0", "2"])
    assert told(steps, "Chef") == [{"evil_pairs": 1}] and told(steps, "Empath") == [{"evil_count": 1}]
    assert told(run(night(table("Imp Chef Monk Empath Baron", dead="Chef Monk"), 2)), "Empath") == [{"evil_count": 2}]
    steps = run(night(table("Imp Recluse Empath Spy Chef"), 1))
    assert offered(steps, "Empath") == [["0", "1", "2"]] and offered(steps, "Chef") == [["0", "1"]]


@pytest.mark.parametrize(
    ("pair", "answers"),
    [("Imp Monk", "yes yes"), ("Chef Monk", "yes yes"), ("Baron Monk", "no no"), ("Recluse Monk", "yes no")],
)
def test_the_fortune_teller_finds_the_demon_the_red_herring_and_perhaps_the_recluse(pair, answers):
    game = table("Fortuneteller Imp Baron Chef Monk Recluse", red_herring="Chef")
    found = [told(run(night(game, 2), [wish], Fortuneteller=pair), "Fortuneteller")[0] for wish in ("yes", "no")]
    assert [result["result"] for result in found] == answers.split()


def test_the_drunk_and_the_poisoned_may_be_told_anything_and_can_do_nothing():
    game = table("Imp Poisoner Drunk Empath Chef Mayor", believed={"Drunk": "Monk"})
    steps = run(night(game, 2), Poisoner="Empath", Drunk="Mayor", Imp="Mayor")
    assert offered(steps, "Empath") == [["0", "1", "2"]] and "Mayor" not in game.living
    assert Acted("Drunk", "protect", "Mayor") in steps and game.poisoned == "Empath"
    assert not offered(run(night(game, 3), Poisoner="Chef"), "Empath")


def test_a_poisoned_recluse_registers_truly_and_poison_ends_with_the_poisoner():
    game = table("Imp Poisoner Chef Empath Recluse Monk")
    assert told(run(night(game, 1), ["1"], Poisoner="Recluse"), "Empath") == [{"evil_count": 0}]
    assert executing(game, "Poisoner").poisoned is None


@pytest.mark.parametrize(
    ("picks", "rulings", "dead"),
    [
        ({"Imp": "Chef"}, [], ["Chef"]),
        ({"Imp": "Chef", "Monk": "Chef"}, [], []),
        ({"Imp": "Chef", "Monk": "Chef", "Poisoner": "Monk"}, [], ["Chef"]),
        ({"Imp": "Chef", "Poisoner": "Imp"}, [], []),
        ({"Imp": "Soldier"}, [], []),
        ({"Imp": "Soldier", "Poisoner": "Soldier"}, [], ["Soldier"]),
        ({"Imp": "Mayor"}, [], ["Mayor"]),
        ({"Imp": "Mayor"}, ["Chef"], ["Chef"]),
        ({"Imp": "Mayor"}, ["Soldier"], []),
        ({"Imp": "Mayor", "Monk": "Mayor"}, ["Chef"], []),
        ({"Imp": "Mayor", "Poisoner": "Mayor"}, ["Chef"], ["Mayor"]),
    ],
)
def test_who_dies_at_night(picks, rulings, dead):
    game = table("Imp Poisoner Monk Soldier Mayor Chef")
    run(night(game, 2), rulings, **picks)
    assert [player for player in game.players if player not in game.living] == dead


def test_the_ravenkeeper_and_the_undertaker_learn_a_character():
    game = executing(table("Imp Spy Ravenkeeper Undertaker Chef Baron"), "Spy")
    steps = run(night(game, 2), ["Monk"], Imp="Ravenkeeper", Ravenkeeper="Imp")
    assert told(steps, "Ravenkeeper") == [{"learned_character": "Imp"}] and not told(steps, "Spy")
    assert told(steps, "Undertaker") == [{"executed_player": "Spy", "learned_character": "Monk"}]
    assert not told(run(night(game, 3)), "Undertaker")


def test_the_spy_sees_the_grimoire_but_not_their_own_poison():
    game = table("Imp Spy Poisoner Chef Monk")
    [page] = told(run(night(game, 2), Poisoner="Chef", Monk="Imp"), "Spy")
    assert page["characters"] == game.characters and page["poisoned"] == ["Chef"]
    assert page["reminder_tokens"] == {"Monk_Protected": "Imp"}
    [page] = told(run(night(game, 3), ["Chef and Monk swapped"], Poisoner="Spy"), "Spy")
    assert (page["characters"]["Chef"], page["poisoned"]) == ("Monk", []) and game.characters["Chef"] == "Chef"


@pytest.mark.parametrize(
    ("dead", "heir"), [("", "Scarlet_Woman"), ("Chef Monk", "Baron"), ("Baron Scarlet_Woman", None)]
)
def test_an_imp_that_kills_itself_passes_to_a_minion_who_does_not_kill_again(dead, heir):
    game = table("Imp Scarlet_Woman Baron Chef Monk Mayor", dead=dead)
    run(night(game, 2), ["Baron"], Imp="Imp", Baron="Mayor", Scarlet_Woman="Mayor")
    assert [player for player in game.living if game.characters[player] == "Imp"] == [heir] * bool(heir)
    assert "Mayor" in game.living and game.winner == (None if heir else "good")


@pytest.mark.parametrize(
    ("state", "executed", "winner"),
    [
        ({}, "Imp", None),
        ({"dead": "Chef"}, "Imp", None),
        ({"dead": "Chef Saint"}, "Imp", "good"),
        ({"poisoned": "Scarlet_Woman"}, "Imp", "good"),
        ({}, "Saint", "evil"),
        ({"poisoned": "Saint"}, "Saint", None),
        ({"dead": "Saint"}, "Saint", None),
        ({"dead": "Chef Saint Poisoner"}, "Mayor", "evil"),
        ({"dead": "Chef Saint Poisoner"}, "Imp", "good"),
        ({"dead": "Chef Saint Poisoner"}, None, "good"),
        ({"dead": "Chef Saint Poisoner"}, "Chef", None),
        ({"dead": "Chef Saint Scarlet_Woman", "poisoned": "Mayor"}, None, None),
        ({"dead": "Chef Saint"}, None, None),
    ],
)
def test_who_wins_at_dusk(state, executed, winner):
    assert executing(table("Imp Scarlet_Woman Poisoner Saint Mayor Chef", **state), executed).winner == winner


@pytest.mark.parametrize(
    ("nominator", "state", "rulings", "fires"),
    [
        ("Chef", {}, ["no"], True),
        ("Chef", {"poisoned": "Virgin"}, [], False),
        ("Drunk", {"believed": {"Drunk": "Monk"}}, ["yes"], False),
        ("Spy", {}, ["yes"], True),
        ("Spy", {}, ["no"], False),
    ],
)
def test_the_virgin_executes_the_first_nominator_if_a_townsfolk(nominator, state, rulings, fires):
    game = table("Imp Spy Virgin Chef Drunk Mayor", **state)
    assert run(Day(game).will_fire(nominator, "Virgin"), rulings)[-1] is fires
    game.poisoned, day = None, Day(game)
    assert run(day.will_fire("Mayor", "Virgin")) == [False]
    day.block = Block("Imp", 4)
    run(day.fire(nominator, "Virgin"))
    run(day.dusk())
    assert day.is_over and game.executed == nominator and {*game.players} - {*game.living} == {nominator}


@pytest.mark.parametrize(
    ("shooter", "target", "poisoned", "dies"),
    [
        ("Slayer", "Imp", None, True),
        ("Slayer", "Recluse", None, True),
        ("Slayer", "Poisoner", None, False),
        ("Slayer", "Imp", "Slayer", False),
        ("Chef", "Imp", None, False),
    ],
)
def test_anyone_may_shoot_once_and_only_a_healthy_slayer_hits(shooter, target, poisoned, dies):
    day = Day(game := table("Imp Poisoner Slayer Chef Recluse", poisoned=poisoned))
    assert target in day.marks(shooter)
    run(day.shoot(shooter, target), ["yes"])
    assert (target not in game.living) is dies and not day.marks(shooter)
    assert game.winner == ("good" if dies and target == "Imp" else None)


def test_nominations_votes_and_the_block():
    day = Day(game := table("Imp Baron Butler Chef Monk Mayor", dead="Mayor"))
    run(night(game, 1), Butler="Chef")
    run(day.will_fire("Chef", "Monk"))
    assert (
        not day.nominees("Chef") and not day.nominees("Mayor") and {*game.players} - {*day.nominees("Imp")} == {"Monk"}
    )
    assert day.voters("Monk") == ["Monk", "Mayor", "Imp", "Baron", "Butler", "Chef"]
    assert (day.choices("Butler", ["Imp"]), day.choices("Butler", ["Chef"])) == (["no"], ["yes", "no"])
    assert day.count("Monk", ["Imp", "Baron"]) == "failed" and day.choices("Mayor", []) == ["yes", "no"]
    assert day.count("Chef", ["Imp", "Baron", "Mayor"]) == "success" and day.choices("Mayor", []) == []
    results = [day.count("Imp", game.players[:votes]) for votes in (3, 3, 4)]
    assert results == ["tie", "failed", "success"] and day.block == Block("Imp", 4)


@pytest.mark.parametrize("misleads", [0, 0.3, 1])
def test_chance_misleads_as_often_as_it_is_set_to(misleads):
    lies = sum(by_chance("abcdef", "a", misleads, seed) != "a" for seed in range(1000))
    assert lies == pytest.approx(1000 * misleads, abs=45 * (0 < misleads < 1))
