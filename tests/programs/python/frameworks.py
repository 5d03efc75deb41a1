"""Fixed GPU work through a framework, to be recorded: frameworks.py jax|cupy|triton|profiled."""

import sys


def run_jax():
    import jax
    import jax.numpy as jnp

    step = jax.jit(lambda x: jnp.tanh(x * 2 + 1) / x.sum())
    x = jnp.arange(1 << 16, dtype=jnp.float32)
    for _ in range(20):
        x = step(x)
    print(float(x[1]))


def run_cupy():
    import cupy

    x = cupy.asarray(list(range(1000)), dtype=cupy.float32)
    for _ in range(20):
        x = cupy.sqrt(x + 1)
    print(float(x.sum()))


def run_triton():
    import torch
    from triton_double import double

    x = torch.ones(4096, device="cuda")
    for _ in range(20):
        double[(4,)](x, BLOCK=1024)
    print(x[0].item())


def run_profiled():
    import torch

    x = torch.ones(4096, device="cuda")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        for _ in range(20):
            x += 1
        torch.cuda.synchronize()


globals()["run_" + sys.argv[1]]()
