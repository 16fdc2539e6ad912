"""Whether it matters who speaks and votes first."""

from turncoat.namespaces import namespace

_CONTENTS = ("order_effects", "eliminations_by_slot", "wins_by_position")
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
