"""Opens a shipped network."""

from pathlib import Path
from typing import Any


def session_of(path: Path) -> tuple[Any, dict[str, str]]:
    """An onnxruntime session, and the notes that the file holds."""
    import onnxruntime  # slow to import

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return session, session.get_modelmeta().custom_metadata_map
