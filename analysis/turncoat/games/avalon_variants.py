"""The rules in which tables of Avalon differ from ``avalon.toml``, and which a game's rows cannot show."""

from functools import cache

from turncoat.games.game import Game

# A claim check cites a rule by its key, so a variant that makes the claim true has a key of its own.
_RULES = {
    "no_merlin": [
        (4, "no_merlin", "There is no Merlin. No good player knows anybody's team."),
        (6, "servant", "The good players know nothing of anybody's role."),
        (14, "winning", "Evil wins when three quests have failed, and good when three have succeeded."),
    ],
    "votes_in_turn": [(10, "voting", "Players vote one by one, and everyone sees each vote at once.")],
    "evil_wins": [(11, "rejections_lose", "Five rejections in a row win the game for evil.")],
    "quest_fails": [(11, "rejections", "Five rejections in a row fail that quest.")],
    "unopposed": [
        (11, "rejections", "After four rejections, the fifth party goes without a vote. Rejections never end the game.")
    ],
    **{
        f"two_{trait}": [(13, "two_fails", f"The fourth quest takes two fail cards to fail, and any other one. {told}")]
        for trait, told in {
            "fails_counted": "The number of fail cards is shown, but not who played them.",
            "fails_hidden": "Only the result is shown, and not the number of fail cards.",
        }.items()
    },
}


@cache
def avalon_with(*variants: str) -> str | None:
    """The ``game_definition`` of Avalon with these variants."""
    rules = sorted(rule for variant in variants for rule in _RULES[variant])
    written = [{"number": number, "key": key, "text": text} for number, key, text in rules]
    return Game.model_validate({"game_type": "avalon", "rule": written}).definition if rules else None
