"""The games that ``turncoat play`` can record."""

from typing import Any

from turncoat.arenas.arena import Arena
from turncoat.arenas.avalon.arena import Avalon
from turncoat.arenas.clocktower.arena import Clocktower
from turncoat.arenas.debate.arena import Debate
from turncoat.arenas.mafia.arena import Mafia
from turncoat.arenas.trials.chains import Chain
from turncoat.arenas.trials.conformity import Conformity

ARENAS: dict[str, type[Arena[Any]]] = {
    "mafia": Mafia,
    "avalon": Avalon,
    "clocktower": Clocktower,
    "debate": Debate,
    "conformity": Conformity,
    "chains": Chain,
}
