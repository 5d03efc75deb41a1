"""Runs the steps of a PyTorch workload, and prints the milliseconds that one takes.

With --socket it stays alive instead, and answers each number that arrives there with the time of that many more steps.
"""

import argparse
import os
import socket
import time
from collections.abc import Callable

import torch

Step = Callable[[], object]


def training_step(width: int = 512, batch: int = 8, length: int = 128, dtype: torch.dtype = torch.float32) -> Step:
    """By default its kernels are so short that the host's launches set the pace."""
    heads = width // 64
    model = torch.nn.TransformerEncoderLayer(width, heads, 4 * width, batch_first=True, device="cuda", dtype=dtype)
    # At its power limit, the GPU's speed depends on the numbers. So they stay the same, and are so in every process.
    optimizer = torch.optim.AdamW(model.parameters(), lr=0)
    tokens = torch.randn(batch, length, width, device="cuda", dtype=dtype)

    def step() -> None:
        optimizer.zero_grad()
        loss = model(tokens).sum()
        loss.backward()
        optimizer.step()

    return step


def large_training_step() -> Step:
    """The GPU sets its pace."""
    return training_step(2048, 16, 1024, torch.bfloat16)


def large_product() -> Step:
    """It keeps the GPU busy, so the host's time is hidden."""
    a, b = (torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    return lambda: torch.mm(a, b)


# Each with its steps of warm-up. The products need many, until the power limit has settled the clock.
WORKLOADS: dict[str, tuple[Callable[[], Step], int]] = {
    "train": (training_step, 20),
    "large_train": (large_training_step, 150),
    "products": (large_product, 1200),
}


def milliseconds_per_step(step: Step, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) * 1e3 / count


def serve(step: Step, address: str) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        with connection.makefile("rw") as channel:
            for line in channel:
                print(milliseconds_per_step(step, int(line)), file=channel, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("--socket")
    tracers = parser.add_mutually_exclusive_group()
    tracers.add_argument("--kineto", metavar="TRACE", help="run under torch.profiler")
    tracers.add_argument("--kineto-stacks", metavar="TRACE", help="the same, with Python's stacks")
    tracers.add_argument("--proton", metavar="PROFILE", help="run under Triton's profiler")
    arguments = parser.parse_args()

    torch.manual_seed(0)
    make_step, warm_up = WORKLOADS[arguments.workload]
    step = make_step()
    trace = arguments.kineto or arguments.kineto_stacks
    if arguments.kineto:
        kineto = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA])
    if arguments.kineto_stacks:
        kineto = torch.profiler.profile(with_stack=True)
    if trace:
        kineto.start()
    if arguments.proton:
        from triton import profiler as proton

        proton.start(arguments.proton)
    milliseconds_per_step(step, warm_up)

    if arguments.socket:
        serve(step, arguments.socket)
        if trace or arguments.proton:
            os._exit(0)  # They take long to write what nobody will read.
        return
    print(f"time {milliseconds_per_step(step, 100):.4f}")
    if trace:
        kineto.stop()
        kineto.export_chrome_trace(trace)
    if arguments.proton:
        proton.finalize()


if __name__ == "__main__":
    main()
