"""Calls libgpuwork_python.so, which takes and gives JSON, and lets it call Python's functions."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import json
import os
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gpuwork._errors import Error, InputError, NoGpuError
from gpuwork._installation import home

Json = dict[str, Any]
Function = Callable[[], object]

CAPTURE = "libgpuwork_capture.so"

_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)
# As in profiler/python/callback.hpp. Any other answer means that an exception was raised.
_TRUE, _FALSE, _RAISED = 0x67707531, 0x67707530, 0
_END = -1
_ERRORS: dict[int, type[Error]] = {2: InputError, 4: NoGpuError}


@functools.cache
def _entry_point() -> Callable[[bytes, bytes, object], bytes | None]:
    path = home() / "lib/libgpuwork_python.so"
    if not path.exists():
        raise NoGpuError(f"{path} is missing: this gpuwork was built without the CUDA toolkit, and only reads reports")
    injected = os.environ.get("CUDA_INJECTION64_PATH", "")
    try:
        # A command of another installation injects its own capture, and a process must have only one.
        if Path(injected).name == CAPTURE:
            ctypes.CDLL(injected)
        entry = ctypes.CDLL(str(path)).gpuwork_python_v1
    except OSError as error:
        remedy = f"; run it with {home() / 'bin/gpuwork'}" if Path(injected).name == CAPTURE else ""
        raise NoGpuError(f"cannot load {path}: {error}{remedy}") from None
    entry.argtypes = [ctypes.c_char_p, ctypes.c_char_p, _Callback]
    entry.restype = ctypes.c_char_p
    return entry


def _serve(functions: Sequence[Function], raised: list[BaseException]) -> Generator[int, int, None]:
    """Is sent the position of each function to call.

    ctypes swallows what escapes from a callback, and Python raises a pending Ctrl-C on entering a function, before any
    `try` in it. A generator is resumed inside its `try`.
    """
    try:
        position = yield _TRUE
        while position != _END:
            position = yield _FALSE if functions[position]() is False else _TRUE
    except BaseException as error:
        raised.append(error)
        yield _RAISED


def call(operation: str, request: Json, functions: Mapping[str, Function] | None = None) -> Json:
    """Raises what one of the functions raised, or else the library's error."""
    functions = functions or {}
    request = request | {"functions": {name: position for position, name in enumerate(functions)}}
    # A lone surrogate, as in an argument that is not UTF-8, would be no JSON.
    encoded = json.dumps(request, ensure_ascii=False).encode(errors="replace")
    raised: list[BaseException] = []
    server = _serve(list(functions.values()), raised)
    next(server)
    try:
        text = _entry_point()(operation.encode(), encoded, _Callback(server.send))
    finally:
        with contextlib.suppress(StopIteration):
            server.send(_END)
    if raised:
        raise raised.pop()
    if text is None:
        raise MemoryError
    reply: Json = json.loads(text)
    if "error" in reply:
        raise _ERRORS.get(reply["exit_code"], Error)(reply["error"])
    return reply


def is_supervised() -> bool:
    """Whether one of gpuwork's commands has started this process."""
    return "GPUWORK_JOURNAL" in os.environ or "GPUWORK_COUNTERS" in os.environ
