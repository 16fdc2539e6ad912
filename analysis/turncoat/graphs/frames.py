"""An earlier home of :func:`pooled`."""

from turncoat.features.open_play import pooled

__all__ = ["pooled"]
