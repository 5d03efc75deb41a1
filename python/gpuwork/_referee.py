"""`referee`: times a candidate against a reference, and rejects one that gains by unfair means."""

from __future__ import annotations

import ctypes
import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from gpuwork import _native
from gpuwork._arguments import MOST_SECONDS, amount, check_choice, check_function
from gpuwork._contest import Contest
from gpuwork._errors import InputError
from gpuwork._native import Function, Json

_LEAST_ITERATIONS, _MOST_ITERATIONS = 4, 1000


@dataclass(frozen=True)
class Ruling:
    """The figures of a rejected candidate are NaN."""

    reasons: list[str]
    """Why it is rejected. Each starts with the name of a rule and a colon."""
    speedup: float = math.nan
    candidate_ns: float = math.nan
    reference_ns: float = math.nan
    samples_ns: list[int] = field(default_factory=list, repr=False)
    """The candidate's time in each timed call."""

    @property
    def accepted(self) -> bool:
        return not self.reasons

    @property
    def rules(self) -> list[str]:
        return [reason.partition(":")[0] for reason in self.reasons]

    def __bool__(self) -> bool:
        return self.accepted

    def __str__(self) -> str:
        if not self.accepted:
            return "\n  ".join(["Rejected", *self.reasons])
        times = f"{self.candidate_ns / 1e3:,.2f} us against {self.reference_ns / 1e3:,.2f} us"
        return f"Accepted with a speedup of {self.speedup:.3f}: {times}"


def _limits(tolerance: float | None, rtol: float | None, atol: float | None, host_time: float | None) -> Json:
    if tolerance is not None and (rtol is not None or atol is not None):
        raise InputError("pass either tolerance, or rtol and atol")
    given = {"tolerance": tolerance, "rtol": rtol, "atol": atol}
    limits = {name: amount(name, value) for name, value in given.items() if value is not None}
    if host_time is not None:
        limits["host_ns"] = amount("host_time", host_time, MOST_SECONDS) * 1e9
    return limits


def referee(
    candidate: Callable[..., object],
    reference: Callable[..., object],
    make_inputs: Function,
    *,
    iterations: int = 20,
    cache: Literal["warm", "cold"] = "cold",
    tolerance: float | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    host_time: float | None = None,
) -> Ruling:
    """Compares the time that any GPU work of each side covers, and checks every timed call. It is no sandbox.

    Args:
        candidate, reference: Take the inputs, and return their outputs or write them into their arguments.
        make_inputs: Returns new random arguments in each call: a tuple or a list, a dict of keywords, or one array.
        iterations: The number of the candidate's timed calls.
        cache: "cold" empties the L2 cache before each call.
        tolerance: The root mean square of the error that is allowed, as a share of that of the output. By default it
            follows from the output's type.
        rtol, atol: Judge each element as `allclose` does, in place of `tolerance`.
        host_time: The seconds of a call in which the GPU may be idle.
    """
    for name, function in (("candidate", candidate), ("reference", reference), ("make_inputs", make_inputs)):
        check_function(name, function)
    check_choice("cache", cache, ("warm", "cold"))
    if not isinstance(iterations, numbers.Integral) or not _LEAST_ITERATIONS <= int(iterations) <= _MOST_ITERATIONS:
        raise InputError(f"iterations must be from {_LEAST_ITERATIONS} to {_MOST_ITERATIONS:,}, not {iterations!r}")
    request = _limits(tolerance, rtol, atol, host_time) | {"iterations": int(iterations), "cache": cache}
    contest = Contest(candidate, reference, make_inputs)
    try:
        reply = _native.call("referee", request | {"answer_at": ctypes.addressof(contest.answer)}, contest.functions())
    finally:
        contest.patches.undo()
    return Ruling(reply.pop("reasons"), **reply)
