"""One warp that spins for a number of cycles, and a test of it for pytest. SPIN_CYCLES sets the test's length."""

import os
from collections.abc import Callable

import cupy

_SPIN = cupy.RawKernel(
    'extern "C" __global__ void spin(long long n) { for (long long t = clock64(); clock64() - t < n;); }', "spin"
)


def spin(cycles: int) -> None:
    _SPIN((1,), (32,), (cupy.int64(cycles),))


def test_spin(gpu_benchmark: Callable[..., object]) -> None:
    cycles = int(os.environ.get("SPIN_CYCLES", 200_000))
    gpu_benchmark(lambda: spin(cycles))
