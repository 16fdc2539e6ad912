"""Whether it matters who speaks and votes first."""

from turncoat.namespaces import namespace

_CONTENTS = ("eliminations_by_slot", "first_eliminations", "turn_order_effects", "turn_slots", "wins_by_role_position")
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
