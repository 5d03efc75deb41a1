"""Arrow columns, made from a report's lists. A column's name decides its type, so an empty table has types too."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

Columns = dict[str, pa.Array]

_TEXTS = {
    *("benchmark", "cache", "copy", "destination", "device_name", "device_uuid", "domain", "file", "function", "host"),
    *("kernel", "kind", "memory", "metric", "name", "program", "scope", "source", "thread_name"),
}
_FLAGS = {"in_graph", "library", "released", "whole_function"}
_FRACTIONS = {"max", "median", "min", "p25", "p75", "trimmed_mean", "value"}


def column(name: str, values: list[Any]) -> pa.Array:
    if name in _FLAGS:
        return pa.array([None if value is None else bool(value) for value in values], pa.bool_())
    if name in _FRACTIONS:
        return pa.array([None if value is None else float(value) for value in values], pa.float64())
    # Kernels' names are long, and a few million of them pass the 2 GiB of the plain type.
    return pa.array(values, pa.large_string() if name in _TEXTS else pa.int64())


def columns_of(rows: Iterable[dict[str, Any]], names: Iterable[str]) -> Columns:
    rows = list(rows)
    return {name: column(name, [row.get(name) for row in rows]) for name in names}


def taken(columns: Columns, rows: pa.Array) -> Columns:
    """A null row gives nulls."""
    return {name: values.take(rows) for name, values in columns.items()}
