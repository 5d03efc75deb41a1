"""What a framework needs beyond a wait for the GPU. None is ever imported here."""

from __future__ import annotations

import sys

from gpuwork._native import Function


def dispatched(function: Function) -> Function:
    """JAX may return before it has launched anything, so a wait for the GPU would come too early."""

    def call() -> object:
        result = function()
        if result is not None and (jax := sys.modules.get("jax")) is not None:
            jax.block_until_ready(result)
        return result

    return call
