"""`sweep`: benchmarks over parameters and implementations."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gpuwork._arguments import check_function
from gpuwork._bench import Options, failing, measure_row
from gpuwork._errors import InputError
from gpuwork._native import Function
from gpuwork._result import Result, Results
from gpuwork._rows import name_of, param_value, plan_row

Maker = Callable[..., Function]
Amount = float | Callable[..., float] | None

IMPLEMENTATION = "implementation"


def _combinations(params: Mapping[str, Iterable[object]]) -> list[dict[str, object]]:
    if not isinstance(params, Mapping):
        raise InputError(f"params must be a dict of lists, not {type(params).__name__}")
    axes = {}
    for key, given in params.items():
        if not isinstance(given, Iterable) or isinstance(given, str) or not (values := list(given)):
            raise InputError(f"the parameter {key} needs a list of values, not {given!r}")
        texts = [param_value(value) for value in values]
        if None in texts or len(set(map(str, texts))) < len(texts):
            raise InputError(f"the values of {key} name rows, so each must be a different number or short text")
        axes[key] = values
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def sweep(
    make: Maker | Mapping[str, Maker],
    params: Mapping[str, Iterable[object]] | None = None,
    *,
    name: str | None = None,
    bytes: Amount = None,
    flops: Amount = None,
    **options: Any,  # noqa: ANN401
) -> Results:
    """Times every implementation with every combination of `params`.

    Args:
        make: Takes the parameters by name, makes the inputs, and returns the function to time. A dict names several.
        bytes, flops: Numbers, or functions of the parameters.
        options: Those of `bench`, for every row.
    """
    if isinstance(make, list | tuple):
        raise InputError("give several implementations as a dict of their names")
    makers: dict[str | None, Maker] = {key: make[key] for key in make} if isinstance(make, Mapping) else {None: make}
    if not makers:
        raise InputError("sweep needs at least one implementation")
    for maker in makers.values():
        check_function("make", maker)
    combinations = _combinations({} if params is None else params)
    if isinstance(make, Mapping) and IMPLEMENTATION in combinations[0]:
        raise InputError(f"the implementations are the parameter {IMPLEMENTATION!r}, so give yours another name")
    workload = name if name is not None else "sweep" if isinstance(make, Mapping) else name_of(make)
    shared = Options(**options)

    def measure(key: str | None, values: dict[str, object]) -> Result:
        row = plan_row(workload, values if key is None else values | {IMPLEMENTATION: key})
        if row.action != "measure":
            return Result(row.name, row.params)
        with failing(row):
            own = dataclasses.replace(
                shared,
                bytes=bytes(**values) if callable(bytes) else bytes,
                flops=flops(**values) if callable(flops) else flops,
            )
            fn = makers[key](**values)
            check_function("what make returns", fn)
        return measure_row(row, fn, own, with_controls=True)

    return Results(measure(key, values) for values in combinations for key in makers)
