"""The page as a Jupyter widget. Only this module needs the ``lab`` extra."""

from typing import Any

import anywidget
import traitlets

from turncoat.errors import TurncoatError
from turncoat.explorer import assets
from turncoat.explorer.desk import Desk
from turncoat.explorer.viewpoint import Json


class Widget(anywidget.AnyWidget):
    """Games travel as messages and never as state, so no saved notebook holds them.

    The page keeps ``start`` at its present place and view, where it starts again when the notebook is reopened.
    """

    _esm = assets.script("notebook")
    _css = assets.style()
    start: Any = traitlets.Dict().tag(sync=True)

    def __init__(self, desk: Desk, start: Json) -> None:
        super().__init__(start=start)
        self._desk = desk
        self.on_msg(self._reply)

    def _reply(self, _widget: object, request: Json, _buffers: object) -> None:
        try:
            self.send({"id": request["id"], "answer": self._desk.answer(request["ask"], request["given"])})
        except TurncoatError as error:
            self.send({"id": request["id"], "error": str(error)})
        except Exception as error:
            # The page would wait for ever. Jupyter's log gets the traceback.
            self.send({"id": request["id"], "error": f"turncoat failed: {type(error).__name__}: {error}"})
            raise
