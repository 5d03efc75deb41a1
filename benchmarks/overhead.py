"""Runs a program under each tracer in random turns, and prints paired ratios with 95% intervals.

overhead.py --rounds 30 --bare libbare_cupti.so --nsys nsys --slow-rounds 3 -- ./scenarios storm

The program prints its own time, as the second word of a line that starts with a word ending in _us or _ms. gpuwork
must be on the PATH. --bare is an injection library that only counts CUPTI's records. --inside NAME adds a contender
that the program starts itself when NAME is its last argument.

Starting PyTorch takes many times longer than what is measured. With --resident FUNCTION the command is a Python script
that stays alive, and a turn is --steps more steps of it (see programs/on_request.py). All rounds share one process for
each contender, unless --turns N is given: then each round has new processes, and its time is the median of N turns.
"""

import argparse
import math
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

from scipy.stats import t as student

SOCKET = "{socket}"


@dataclass
class Contender:
    name: str
    command: list[str]
    rounds: int
    environment: dict[str, str] = field(default_factory=dict)
    times: list[float] = field(default_factory=list)
    wall_seconds: list[float] = field(default_factory=list)
    channel: TextIO | None = None

    def take_steps(self, count: int) -> float:
        assert self.channel
        print(count, file=self.channel, flush=True)
        return float(self.channel.readline()) * 1e3

    def run(self) -> None:
        start = time.perf_counter()
        done = subprocess.run(
            self.command, env=os.environ | self.environment, capture_output=True, text=True, check=False
        )
        self.wall_seconds.append(time.perf_counter() - start)
        found = re.search(r"^\w+_[um]s ([\d.]+)", done.stdout, re.MULTILINE)
        if done.returncode != 0 or not found:
            raise SystemExit(f"{self.name} failed:\n{done.stdout}{done.stderr}")
        self.times.append(float(found[1]))


def paired_ratio(times: list[float], reference: list[float]) -> str:
    logs = [math.log(a / b) for a, b in zip(times, reference, strict=False)]
    mean = statistics.mean(logs)
    if len(logs) < 2:
        return f"{math.exp(mean):.3f}"
    half = student.ppf(0.975, len(logs) - 1) * statistics.stdev(logs) / math.sqrt(len(logs))
    return f"{math.exp(mean):.3f} [{math.exp(mean - half):.3f}, {math.exp(mean + half):.3f}]"


def contenders_of(options: argparse.Namespace, folder: Path) -> list[Contender]:
    command, rounds, slow = options.command, options.rounds, options.slow_rounds or options.rounds
    if options.resident:
        server = str(Path(__file__).parent / "programs/on_request.py")
        command = [sys.executable, server, SOCKET, options.resident, *command]
    record = ["gpuwork", "record", "-q", "-o", str(folder / "run.json"), *options.record_flag, "--"]
    contenders = [
        Contender("untraced", command, options.untraced_rounds or rounds),
        Contender("gpuwork", record + command, rounds),
    ]
    if options.bare:
        contenders.append(Contender("bare", command, rounds, {"CUDA_INJECTION64_PATH": os.path.abspath(options.bare)}))
    if options.nsys:
        flags = ["profile", "-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none", "-f", "true", "-o", str(folder / "run")]
        contenders.append(Contender("nsys", [options.nsys, *flags, *command], slow))
    return contenders + [Contender(name, [*command, name], slow) for name in options.inside]


@contextmanager
def resident(contenders: list[Contender], folder: Path) -> Iterator[None]:
    listeners, processes = [], []
    for each in contenders:
        address = str(folder / f"{each.name}.socket")
        Path(address).unlink(missing_ok=True)
        listeners.append(socket.create_server(address, family=socket.AF_UNIX))
        command = [address if word == SOCKET else word for word in each.command]
        processes.append(subprocess.Popen(command, env=os.environ | each.environment, stdout=subprocess.DEVNULL))
    for each, listener in zip(contenders, listeners, strict=True):
        listener.settimeout(90)
        each.channel = listener.accept()[0].makefile("rw")
    yield
    for each in contenders:
        assert each.channel
        each.channel.close()
    for process in processes:
        process.wait()


def run_round(due: list[Contender], options: argparse.Namespace, folder: Path) -> None:
    if not options.resident:
        for each in random.sample(due, len(due)):
            each.run()
        return
    times: dict[str, list[float]] = {each.name: [] for each in due}
    with resident(due, folder) if options.turns else nullcontext():
        for _ in range(options.turns or 1):
            for each in random.sample(due, len(due)):
                times[each.name].append(each.take_steps(options.steps))
    for each in due:
        each.times.append(statistics.median(times[each.name]))


def print_table(contenders: list[Contender]) -> None:
    untraced, ours = contenders[:2]
    print(f"{'':9} {'rounds':>6} {'median':>8} {'added':>7} {'whole s':>7}  {'over untraced':22} gpuwork over it")
    for each in contenders:
        added = statistics.median(a - b for a, b in zip(each.times, untraced.times, strict=False))
        print(
            f"{each.name:9} {len(each.times):6} {statistics.median(each.times):8.3f} {added:+7.3f}"
            f" {statistics.median(each.wall_seconds or [math.nan]):7.2f}  {paired_ratio(each.times, untraced.times):22}"
            f" {paired_ratio(ours.times, each.times)}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--slow-rounds", type=int, help="for nsys and --inside")
    parser.add_argument("--untraced-rounds", type=int)
    parser.add_argument("--bare")
    parser.add_argument("--nsys")
    parser.add_argument("--inside", action="append", default=[])
    parser.add_argument("--resident", metavar="FUNCTION")
    parser.add_argument("--turns", type=int)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--record-flag", action="append", default=[])
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        contenders = contenders_of(options, Path(name))
        with resident(contenders, Path(name)) if options.resident and not options.turns else nullcontext():
            for number in range(options.rounds):
                due = [each for each in contenders if number < each.rounds]
                run_round(due, options, Path(name))
                print(f"round {number + 1}:", *(f"{each.name} {each.times[-1]:.4g}" for each in due), flush=True)
            print_table(contenders)
            sys.stdout.flush()
        print("gpuwork's report:", (Path(name) / "run.json").stat().st_size, "bytes")


if __name__ == "__main__":
    main()
