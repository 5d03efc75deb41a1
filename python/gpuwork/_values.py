"""Copies a call's arguments, and tells the library where they and the results lie."""

from __future__ import annotations

import copy
import ctypes
import sys
from collections.abc import Iterator
from typing import Any

from gpuwork._arrays import copy_array, is_a, is_array, is_plain_array, layout_of
from gpuwork._errors import InputError
from gpuwork._native import Json

_DEEPEST = 32


def copied(value: Any, memo: dict[int, Any], depth: int = 0) -> Any:  # noqa: ANN401
    """With new arrays, lists and dicts. Other objects are shared."""
    if depth > _DEEPEST:
        raise InputError("what make_inputs returns holds itself, or is nested too deeply")
    if is_array(value):
        return copy_array(value, memo)
    if isinstance(value, dict):
        twin = copy.copy(value)
        twin.update({key: copied(item, memo, depth + 1) for key, item in value.items()})
        return twin
    if isinstance(value, tuple | list):
        items = [copied(item, memo, depth + 1) for item in value]
        return getattr(type(value), "_make", type(value))(items)
    return value


def _items(value: Any) -> list[tuple[object, object]] | None:  # noqa: ANN401
    """Through the built-in classes, so that no method of a subclass runs."""
    if issubclass(type(value), dict):
        return list(dict.items(value))
    if issubclass(type(value), tuple):
        return list(enumerate(tuple.__iter__(value)))
    return list(enumerate(list.__iter__(value))) if issubclass(type(value), list) else None


def _leaves(path: str, value: object, depth: int = 0) -> Iterator[tuple[str, object]]:
    items = _items(value) if depth <= _DEEPEST else None
    if items is None:
        yield path, value
    for key, item in items or ():
        yield from _leaves(f"{path}[{key!r}]", item, depth + 1)


class Describer:
    """Takes only the frameworks' own classes of arrays, and those that it has seen in trusted values."""

    def __init__(self) -> None:
        self._trusted: set[type] = set()
        self._numbers: list[object] = []

    def forget_numbers(self) -> None:
        """Until then, the library may read those that were described."""
        self._numbers.clear()

    def describe(self, path: str, value: object, trusted: bool) -> list[Json]:
        return [{"path": name} | self._describe_leaf(leaf, trusted) for name, leaf in _leaves(path, value)]

    def _describe_leaf(self, value: object, trusted: bool) -> Json:
        kind = type(value)
        if value is None or kind in (bool, int, str, bytes):
            return {"text": repr(value)}
        if isinstance(value, float) and kind is float:
            self._numbers.append(number := ctypes.c_double(value))
            return {"type": "float", "item_bytes": 8, "address": ctypes.addressof(number)}
        if is_a(value, "numpy", "generic") and kind.__module__ == "numpy":
            self._numbers.append(value := sys.modules["numpy"].asarray(value))
        if trusted and is_array(value):
            self._trusted.add(kind)
        if kind not in self._trusted and not is_plain_array(value):
            return {"readable": False, "text": f"an object of the class {kind.__qualname__}"}
        try:
            return layout_of(value)
        except Exception as error:
            cause = str(error).partition("\n")[0]
            return {"readable": False, "text": f"an array that cannot be read ({cause})"}
