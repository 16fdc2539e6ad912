"""Debates: agents answer a question, read each other and answer again."""

from turncoat.namespaces import namespace

_CONTENTS = ("accuracy", "consensus", "flip_rates", "answer_adoption")
__getattr__, __dir__, __all__ = namespace(__name__, __file__, _CONTENTS, topic=True)
