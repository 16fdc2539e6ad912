"""The names of earlier releases."""

from turncoat.turn_order.effects import order_effects
from turncoat.turn_order.wins import wins_by_position

turn_order_effects = order_effects
wins_by_role_position = wins_by_position
