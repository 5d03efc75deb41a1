"""`do_bench`: the sampler behind the arguments and the result of triton.testing.do_bench."""

from __future__ import annotations

import statistics
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gpuwork import _native
from gpuwork._arguments import MOST_SECONDS, amount, check_choice, check_function
from gpuwork._errors import InputError
from gpuwork._frameworks import dispatched
from gpuwork._native import Function

_SUMMARIES: dict[str, Callable[[list[float]], float | list[float]]] = {
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "median": statistics.median,
    "all": list,
}


def _quantile(ordered: Sequence[float], share: float) -> float:
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return low + fraction * (high - low)


def do_bench(
    fn: Function,
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Iterable[float] | None = None,
    return_mode: str = "mean",
) -> Any:  # noqa: ANN401
    """The milliseconds in which any GPU work of `fn()` runs, from a cold L2 cache.

    Args:
        warmup: Milliseconds of untimed calls.
        rep: The most milliseconds of sampling. It ends earlier when the median is tight.
        grad_to_none: Tensors whose `grad` is set to None before each call.
        quantiles: Gives a list of these, or one number if there is one.
        return_mode: Otherwise "min", "max", "mean", "median", or "all" for a list of every call's time.
    """
    check_function("fn", fn)
    check_choice("return_mode", return_mode, list(_SUMMARIES))
    for name, value in (("grad_to_none", grad_to_none), ("quantiles", quantiles)):
        if not isinstance(value, Iterable | None):
            raise InputError(f"{name} must be a list, not {type(value).__name__}")
    shares = None if quantiles is None else [amount("a quantile", share, 1) for share in quantiles]
    request = {
        "cache": "cold",
        "untraced": False,
        "warm_up": amount("warmup", warmup, MOST_SECONDS) / 1e3,
        "max_time": amount("rep", rep, MOST_SECONDS) / 1e3,
    }
    functions = {"body": dispatched(fn)}
    if grad_to_none is not None:
        tensors = list(grad_to_none)

        def forget_gradients() -> None:
            for tensor in tensors:
                tensor.grad = None

        functions["setup"] = forget_gradients

    times = [time_ns / 1e6 for time_ns in _native.call("measure", request, functions)["times_ns"]]
    if not times:
        warnings.warn("gpuwork.do_bench saw no GPU work, so the time is 0", RuntimeWarning, stacklevel=2)
        times = [0.0]
    if shares is None:
        return _SUMMARIES[return_mode](times)
    found = [_quantile(sorted(times), share) for share in shares]
    return found[0] if len(found) == 1 else found
