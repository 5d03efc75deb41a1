"""`bench`: hands a function to the sampler."""

from __future__ import annotations

import contextlib
import numbers
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from gpuwork import _native
from gpuwork._arguments import MOST_SECONDS, amount, check_choice, check_function
from gpuwork._errors import Error, InputError, NoGpuError
from gpuwork._frameworks import dispatched
from gpuwork._native import Function, Json
from gpuwork._result import Result
from gpuwork._rows import Row, name_of, plan_row

MOST_ITERATIONS = 10_000_000


class WrongResultError(Error, AssertionError):
    """A benchmark's check has returned False."""


@dataclass(frozen=True, kw_only=True)
class Options:
    """The arguments of `bench` that say how to measure."""

    setup: Function | None = None
    check: Callable[[Any], object] | None = None
    poison: Function | None = None
    bytes: float | None = None
    flops: float | None = None
    cache: str = "warm"
    tracing: str = "auto"
    min_time: float | None = None
    max_time: float | None = None
    iterations: int | None = None
    counters: bool | Sequence[str] = False
    source: bool = False

    def __post_init__(self) -> None:
        for name in ("setup", "check", "poison"):
            if getattr(self, name) is not None:
                check_function(name, getattr(self, name))
        if self.poison is not None and self.check is None:
            raise InputError("poison only serves a check, so pass check too")
        check_choice("cache", self.cache, ("warm", "cold"))
        check_choice("tracing", self.tracing, ("auto", "concurrent", "serial"))
        self.request()

    def request(self) -> Json:
        request: Json = {"cache": self.cache, "tracing": self.tracing, "source": bool(self.source)}
        for name in ("bytes", "flops"):
            if getattr(self, name) is not None:
                request[name] = amount(name, getattr(self, name), 1e30) or None
        for name in ("min_time", "max_time"):
            if getattr(self, name) is not None:
                request[name] = amount(name, getattr(self, name), MOST_SECONDS)
        if request.get("min_time", 0) > request.get("max_time", MOST_SECONDS):
            raise InputError("min_time is longer than max_time")
        if self.iterations is not None:
            if not isinstance(self.iterations, numbers.Integral) or not 1 <= self.iterations <= MOST_ITERATIONS:
                raise InputError(f"iterations must be from 1 to {MOST_ITERATIONS:,}, not {self.iterations!r}")
            request["iterations"] = int(self.iterations)
        if self.counters is not False:
            metrics = [] if self.counters is True else self.counters
            if not isinstance(metrics, list | tuple) or not all(isinstance(name, str) for name in metrics):
                raise InputError(f"counters must be True, False or a list of names, not {self.counters!r}")
            request["metrics"] = metrics
        return request


def _functions(fn: Function, options: Options) -> dict[str, Function]:
    body = dispatched(fn)
    functions = {"body": body}
    if options.setup is not None:
        functions["setup"] = dispatched(options.setup)
    if options.poison is not None:
        functions["poison"] = dispatched(options.poison)
    if (check := options.check) is not None:
        outputs: list[object] = []

        def passes() -> bool:
            answer = check(outputs.pop())
            return answer is None or bool(answer)

        functions |= {"checked_body": lambda: outputs.append(body()), "check": passes}
    return functions


def describe_error(error: BaseException) -> str:
    line = str(error).strip().partition("\n")[0]
    return line if isinstance(error, Error) else f"{type(error).__name__}: {line}".removesuffix(": ")


@contextlib.contextmanager
def failing(row: Row) -> Iterator[None]:
    """Has the supervisor blame the row for an exception, which goes on."""
    try:
        yield
    except NoGpuError:
        raise
    except Exception as error:
        row.fail(describe_error(error))
        raise


def measure_row(row: Row, fn: Function, options: Options, with_controls: bool = False) -> Result:
    """Controls are for reports. They are always measured under `gpuwork bench`."""
    if row.action != "measure":
        return Result(row.name, row.params)
    request = row.request() | options.request() | {"controls": with_controls}
    with failing(row), contextlib.ExitStack() as cleanup:
        if options.source or "metrics" in request:
            request["folder"] = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gpuwork-"))
        reply = _native.call("measure", request, _functions(fn, options))
    result = Result(row.name, row.params, reply.get("document"), reply.get("times_ns", ()))
    if options.check is not None and result.verified is False:
        raise WrongResultError(f"the result of {row.name} is wrong")
    return result


def bench(
    fn: Function,
    *,
    name: str | None = None,
    params: Mapping[str, object] | None = None,
    setup: Function | None = None,
    check: Callable[[Any], object] | None = None,
    poison: Function | None = None,
    bytes: float | None = None,
    flops: float | None = None,
    cache: Literal["warm", "cold"] = "warm",
    tracing: Literal["auto", "concurrent", "serial"] = "auto",
    min_time: float | None = None,
    max_time: float | None = None,
    iterations: int | None = None,
    counters: bool | Sequence[str] = False,
    source: bool = False,
) -> Result:
    """Times all that any thread launches during `fn()`, on any stream. Under JAX, `fn` must return its arrays.

    Args:
        name, params: Name the row in a report. The default is the function's name.
        setup: Runs before each call. Neither it nor its GPU work is timed.
        check: Takes what one more call returns, after the timing. It may raise, or return False.
        poison: Overwrites the outputs before that call.
        bytes, flops: What one call's kernels must read and write, and compute.
        cache: "cold" empties the L2 cache before each call.
        tracing: The kind of kernel tracing, as in `gpuwork bench --tracing`.
        min_time, max_time: Seconds of sampling. By default it ends when the median is tight, or after 0.15.
        iterations: An exact number of timed calls.
        counters: Reads hardware counters in further calls. A list names more of them.
        source: Samples where the kernels wait, by source line.
    """
    check_function("fn", fn)
    options = Options(
        setup=setup,
        check=check,
        poison=poison,
        bytes=bytes,
        flops=flops,
        cache=cache,
        tracing=tracing,
        min_time=min_time,
        max_time=max_time,
        iterations=iterations,
        counters=counters,
        source=source,
    )
    return measure_row(plan_row(name_of(fn) if name is None else name, params), fn, options)
