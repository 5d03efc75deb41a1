"""Checks what callers pass, so that an error names the argument."""

from __future__ import annotations

import inspect
import math
import numbers
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from gpuwork._errors import InputError
from gpuwork._native import Json

MOST_SECONDS = 1e6


def check_function(name: str, value: object) -> None:
    if not callable(value):
        raise InputError(f"{name} must be a function, not {type(value).__name__}: pass `lambda: f(x)`, and not `f(x)`")
    if inspect.iscoroutinefunction(value) or inspect.isgeneratorfunction(value):
        raise InputError(f"{name} is a coroutine or a generator, so calling it would run nothing")


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def amount(name: str, value: object, most: float = math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a number, not {value!r}")
    if not 0 <= float(value) <= most:
        raise InputError(f"{name} must be {'at least 0' if most == math.inf else f'from 0 to {most:g}'}, not {value!r}")
    return float(value)


def report_path(path: object) -> Path:
    """Refuses now what could not be written after the measuring."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"expected the path of a report, but got {path!r}")
    target = Path(path).absolute()
    if target.is_dir():
        raise InputError(f"{target} is a folder, but a report is a file")
    if not target.parent.is_dir() or not os.access(target.parent, os.W_OK):
        raise InputError(f"cannot write {target}: its folder is missing or not writable")
    return target


def context_with(labels: Mapping[str, object] | None) -> Json:
    """The command and the labels that a report keeps."""
    if not isinstance(labels, Mapping | None):
        raise InputError(f"labels must be a dict, not {type(labels).__name__}")
    for key in labels or {}:
        if not isinstance(key, str) or not key or "=" in key:
            raise InputError(f"a label's name must be a text without '=', not {key!r}")
    return {"command": sys.orig_argv, "labels": [f"{key}={value}" for key, value in (labels or {}).items()]}
