"""Runs a PyTorch training script unchanged, and makes it wait for its turns between the optimizer's steps.

Each number that arrives on the socket is answered with the milliseconds per step of that many more steps. The script
starts with the first turn, whose time leaves out its warm-up. It runs to its end once the socket is closed.
"""

import argparse
import runpy
import socket
import sys
import time
from collections.abc import Iterator
from typing import TextIO

import torch
import torch._dynamo  # The first optimizer would import it, which takes seconds.
from torch.optim.optimizer import register_optimizer_step_post_hook


def turns(channel: TextIO, warm_up: int) -> Iterator[None]:
    """Each yield lets one step run."""
    for line in channel:
        yield from [None] * warm_up
        warm_up = 0
        torch.cuda.synchronize()
        start = time.perf_counter()
        yield from [None] * int(line)
        torch.cuda.synchronize()
        print((time.perf_counter() - start) * 1e3 / int(line), file=channel, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script")
    parser.add_argument("--warm-up", type=int, required=True, metavar="STEPS")
    parser.add_argument("--socket", required=True)
    arguments = parser.parse_args()
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(arguments.socket)
        with connection.makefile("rw") as channel:
            steps = turns(channel, arguments.warm_up)
            register_optimizer_step_post_hook(lambda *_: next(steps, None))
            next(steps)
            sys.argv = [arguments.script]
            runpy.run_path(arguments.script, run_name="__main__")


if __name__ == "__main__":
    main()
