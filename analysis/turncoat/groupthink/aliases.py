"""The names of earlier releases, and calls of this topic that lower layers define."""

from turncoat.features.tallies import following as following
from turncoat.groupthink.echo import lexical_entrainment
from turncoat.groupthink.falsification import preference_falsification

candour = preference_falsification
echoed_wording = lexical_entrainment
