"""A row's name, and what the command that supervises the process wants of it."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from dataclasses import dataclass

from gpuwork import _native
from gpuwork._errors import InputError
from gpuwork._native import Json

LONGEST_VALUE = 64


def param_value(value: object) -> int | str | None:
    """None if the value has no short text that is the same in every process."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, tuple | list) and value:
        parts = [param_value(part) for part in value]
        text = "" if None in parts else "x".join(map(str, parts))
    elif isinstance(value, set | frozenset) or (not isinstance(value, type) and getattr(value, "ndim", 0) > 0):
        return None
    else:
        text = str(getattr(value, "__name__", value))
    return text if 0 < len(text) <= LONGEST_VALUE and text.isprintable() and " at 0x" not in text else None


def name_of(function: object) -> str:
    function = getattr(function, "func", function)  # Of functools.partial.
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


@dataclass(frozen=True)
class Row:
    workload: str
    params: dict[str, int | str]
    name: str
    action: str  # "measure", "skip" or "list"

    def request(self) -> Json:
        return {"workload": self.workload, "params": self.params}

    def fail(self, why: str) -> str:
        """Tells the supervisor, and gives a document with the failed row."""
        document: str = _native.call("fail_row", self.request() | {"error": why})["document"]
        return document


def plan_row(workload: object, params: Mapping[str, object] | None) -> Row:
    if not isinstance(workload, str) or not workload or not workload.isprintable():
        raise InputError(f"name must be a text of one line, not {workload!r}")
    if not isinstance(params, Mapping | None):
        raise InputError(f"params must be a dict, not {type(params).__name__}")
    values: dict[str, int | str] = {}
    for key, given in (params or {}).items():
        if not isinstance(key, str) or not key.isprintable():
            raise InputError(f"a parameter's name must be a text of one line, not {key!r}")
        if (value := param_value(given)) is None:
            raise InputError(f"the parameter {key} is part of a name, so pass a number or a short text for it")
        values[key] = value
    plan = _native.call("plan_row", {"workload": workload, "params": values})
    if plan["action"] == "list":
        print(plan["name"])
    return Row(plan["workload"], values, plan["name"], plan["action"])
