"""A game is data: one TOML file here for each, or a user's own. ``docs/games.md`` explains the keys."""

from turncoat.games.game import ANY, EVERYONE, SHIPPED, SIDES, Game, Role, game_of, plain_role

__all__ = ["ANY", "EVERYONE", "SHIPPED", "SIDES", "Game", "Role", "game_of", "plain_role"]
