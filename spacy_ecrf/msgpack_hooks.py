"""Make srsly remember its msgpack plugins until one is added or replaced.

It searches every entry point and registry on each call, ten times for each Doc that crosses a
process boundary. That costs three times as much as tagging the Doc. No result changes.
"""

from collections.abc import Callable
from typing import Any

import catalogue
import srsly


class _Remembered:
    def __init__(self, look_up: Callable[[], dict[str, Any]]) -> None:
        self._look_up = look_up
        self._known: tuple[dict, dict[str, Any]] = {}, {}

    def __call__(self) -> dict[str, Any]:
        registered, hooks = self._known
        if registered != catalogue.REGISTRY:
            registered, hooks = self._known = catalogue.REGISTRY.copy(), self._look_up()
        return hooks.copy()


def remember_msgpack_hooks() -> None:
    for registry in (srsly.msgpack_encoders, srsly.msgpack_decoders):
        vars(registry).setdefault("get_all", _Remembered(registry.get_all))
