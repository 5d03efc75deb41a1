"""What a framework needs beyond a wait for the GPU. None is ever imported here."""

from __future__ import annotations

import os
import sys

from gpuwork._native import Function

_SEEDERS = {"random": "seed", "numpy.random": "seed", "cupy.random": "seed", "torch": "manual_seed"}


def dispatched(function: Function) -> Function:
    """JAX may return before it has launched anything, so a wait for the GPU would come too early."""

    def call() -> object:
        result = function()
        if result is not None and (jax := sys.modules.get("jax")) is not None:
            jax.block_until_ready(result)
        return result

    return call


def seed_unpredictably() -> None:
    """Whoever could predict the global generators could compute the results of later calls in advance."""
    for name, function in _SEEDERS.items():
        if (module := sys.modules.get(name)) is not None:
            getattr(module, function)(int.from_bytes(os.urandom(4), "little"))
