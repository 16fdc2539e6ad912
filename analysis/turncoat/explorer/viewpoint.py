"""Through whose eyes a game is seen."""

from dataclasses import dataclass
from typing import Any

from turncoat.errors import InputError

Json = dict[str, Any]


@dataclass(frozen=True)
class Viewpoint:
    """One player's, the public's, or with neither the all-seeing one."""

    viewer: str | None = None
    public: bool = False

    def __post_init__(self) -> None:
        if self.viewer is not None and self.public:
            raise InputError("Ask for the public view or for one player's, not both.")

    @property
    def sees_all(self) -> bool:
        return self.viewer is None and not self.public

    @property
    def key(self) -> str:
        """How the page names it. No player's name can pass for another view."""
        return f"player:{self.viewer}" if self.viewer is not None else "public" if self.public else "all"

    @classmethod
    def of(cls, key: str) -> "Viewpoint":
        kind, _, name = key.partition(":")
        return cls(name if kind == "player" else None, public=kind not in ("all", "player"))
