"""The steps of a contest that need Python. profiler/python/referee.cpp decides their order, and judges."""

from __future__ import annotations

import collections
import ctypes
import functools
import json
import math
from collections.abc import Callable
from typing import Any

from gpuwork._errors import InputError
from gpuwork._frameworks import dispatched, seed_unpredictably
from gpuwork._native import Function
from gpuwork._patches import Patches
from gpuwork._values import Describer, copied

_HELD_BYTES = 2 << 30
_LEAST_HELD_CALLS = 3


class Contest:
    def __init__(
        self, candidate: Callable[..., object], reference: Callable[..., object], make_inputs: Function
    ) -> None:
        self.answer = ctypes.c_char_p()
        self.patches = Patches()
        self._candidate, self._reference, self._make_inputs = candidate, reference, make_inputs
        self._describer = Describer()
        self._drawn: object = None
        self._kept: object = None
        self._arguments: Any = ()
        self._output: object = None
        self._trusted = True
        # While earlier arguments live, no allocator can give their addresses to new ones.
        self._held: collections.deque[tuple[object, int]] = collections.deque()

    def functions(self) -> dict[str, Function]:
        return {
            "draw_inputs": dispatched(self._draw_inputs),
            "keep_inputs": self._keep_inputs,
            "recall_inputs": self._recall_inputs,
            "copy_inputs": dispatched(self._copy_inputs),
            "candidate": dispatched(functools.partial(self._call, self._candidate, trusted=False)),
            "reference": dispatched(functools.partial(self._call, self._reference, trusted=True)),
            "describe": self._describe,
        }

    def _draw_inputs(self) -> object:
        seed_unpredictably()
        drawn = self._make_inputs()
        if drawn is None:
            raise InputError("make_inputs returned None; it must return the arguments of one call")
        self._drawn = drawn if isinstance(drawn, tuple | list | dict) else (drawn,)
        return self._drawn

    def _keep_inputs(self) -> None:
        self._kept = copied(self._drawn, {})  # make_inputs may fill the same arrays again.

    def _recall_inputs(self) -> None:
        self._drawn = self._kept

    def _copy_inputs(self) -> object:
        self._output, self._trusted = None, True
        while len(self._held) > _LEAST_HELD_CALLS and sum(size for _, size in self._held) > _HELD_BYTES:
            self._held.popleft()
        self._arguments = copied(self._drawn, {})
        layouts = self._describer.describe("", self._arguments, trusted=True)
        size = sum(layout.get("item_bytes", 0) * math.prod(layout.get("shape", ())) for layout in layouts)
        self._held.append((self._arguments, size))
        return self._arguments

    def _call(self, function: Callable[..., object], trusted: bool) -> object:
        self._trusted = trusted
        arguments = self._arguments
        self._output = function(**arguments) if isinstance(arguments, dict) else function(*arguments)
        return self._output

    def _describe(self) -> None:
        patched = self.patches.undo()
        self._describer.forget_numbers()
        answer = {
            "patched": patched,
            "inputs": self._describer.describe("input", self._arguments, self._trusted),
            "outputs": self._describer.describe("output", self._output, self._trusted),
        }
        self.answer.value = json.dumps(answer, ensure_ascii=False).encode(errors="replace")
