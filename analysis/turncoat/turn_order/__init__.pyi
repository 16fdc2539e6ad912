from .aliases import turn_order_effects as turn_order_effects
from .aliases import wins_by_role_position as wins_by_role_position
from .effects import order_effects as order_effects
from .first_day import eliminations_by_slot as eliminations_by_slot
from .first_day import first_eliminations as first_eliminations
from .slots import turn_slots as turn_slots
from .wins import wins_by_position as wins_by_position
