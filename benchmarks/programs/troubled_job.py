"""A job in CuPy with one planted trouble, for `gpuwork watch`: troubled_job.py plain|graph|ranks|sleep|slow.

A kernel spins for SPIN_S seconds, plainly, in a graph, or on rank 1; or the host sleeps as long; or one step of 2,000
is slow. The line that `watch` should name has the trouble's name in a comment.
"""

import os
import sys
import time

import cupy

SPIN_S = float(os.environ.get("SPIN_S", 15))
_SPIN = cupy.RawKernel(
    """extern "C" __global__ void spin(long long ns) {
      long long start, now;
      asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
      do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); while (now - start < ns);
    }""",
    "spin",
)
values = cupy.ones(1 << 22, dtype="float32")
stream = cupy.cuda.Stream()


def step() -> None:
    for _ in range(10):
        cupy.multiply(values, 1.0, out=values)
    float(values.sum())


def long_work(seconds: float) -> None:
    cupy.negative(values, out=values)
    _SPIN((1,), (32,), (cupy.int64(seconds * 1e9),))  # plain ranks node
    cupy.negative(values, out=values)


def main(trouble: str) -> None:
    long_work(0)
    for number in range(2000 if trouble == "slow" else 50):
        if number == 1234:
            time.sleep(0.2)  # slow
        step()
    if trouble == "graph":
        stream.begin_capture()
        long_work(SPIN_S)
        graph = stream.end_capture()
    print(f"begins {time.time()}", flush=True)
    if trouble == "graph":
        graph.launch(stream)  # graph
    elif trouble == "plain" or (trouble == "ranks" and os.environ["OMPI_COMM_WORLD_RANK"] == "1"):
        long_work(SPIN_S)
    elif trouble != "slow":
        time.sleep(SPIN_S)
    stream.synchronize()
    step()


with stream:
    main(sys.argv[1])
