#!/usr/bin/env python3
"""Runs a workload untraced and under each tracer in random turns, and prints paired ratios with 95% intervals.

storm      200,000 empty kernels, in microseconds a launch. Each round is one run of programs/storm.cu.
waits      50,000 of them, with a wait after each.
train      A launch-bound PyTorch training step, in milliseconds.
train_step The script of that name in $GPUWORK_SHARED/programs, unchanged. It has 300 such steps after its warm-up.
products   A large matrix product in PyTorch, in milliseconds.
large_train  A GPU-bound training step, in milliseconds.

Starting PyTorch takes far longer than what is measured. So a round starts one process for each contender, they take
turns of a few steps, and the median turn is the round's time. If there is only one round, its turns are paired.
--at-once starts the processes of that many rounds together, to save time.
With --turns and --steps the storms take turns too, and the mean turn counts. With --watch, "gpuwork" is `watch` with
those options, and the mean counts too, because under --cost only a few turns are traced.
"""

import argparse
import itertools
import json
import math
import os
import random
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TextIO

from harness import ROOT, Word, argument_parser, built, gpuwork, result_of
from scipy.special import stdtrit

DEFAULTS = {
    "storm": {"rounds": 30},
    "waits": {"rounds": 30},
    "train": {"rounds": 8, "turns": 7, "steps": 50},
    "train_step": {"rounds": 32, "turns": 30, "steps": 10},
    "products": {"rounds": 1, "turns": 20, "steps": 200},
    "large_train": {"rounds": 1, "turns": 20, "steps": 40},
}
NSYS = ["nsys", "profile", "-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none", "-f", "true", "-o"]
STORM_ARGUMENTS = {"storm": [], "waits": ["wait"]}
TRACERS_INSIDE_PYTORCH = {"kineto", "kineto-stacks", "proton"}


@dataclass
class Contender:
    name: str
    command: list[Word]
    output: Path  # What the tracer writes. The log and the socket lie beside it.
    environment: dict[str, str]
    times: list[float] = field(default_factory=list)
    whole_seconds: list[float] = field(default_factory=list)

    def log(self) -> str:
        return self.output.with_suffix(".log").read_text(errors="replace")

    def fail(self, why: str) -> SystemExit:
        return SystemExit(f"{self.name} {why}:\n{self.log()}")

    @contextmanager
    def running(self, *arguments: Word) -> Iterator[subprocess.Popen[bytes]]:
        shutil.rmtree(self.output, ignore_errors=True)
        with self.output.with_suffix(".log").open("w") as log:
            command = [*self.command, *arguments]
            process = subprocess.Popen(command, env=os.environ | self.environment, stdout=log, stderr=log)
        try:
            yield process
        except BaseException:
            process.terminate()
            raise
        if process.wait() != 0:
            raise self.fail("failed")
        if self.name == "bare" and "bare_cupti: records arrive" not in self.log():
            raise self.fail("traced nothing, or less than one buffer")


def workload_command(workload: str) -> list[Word]:
    if workload in STORM_ARGUMENTS:
        return [built("benchmarks/storm"), *STORM_ARGUMENTS[workload]]
    if workload == "train_step":
        script = Path(os.environ["GPUWORK_SHARED"], "programs/train_step.py")
        return [sys.executable, ROOT / "benchmarks/programs/script_in_turns.py", script, "--warm-up", "20"]
    return [sys.executable, ROOT / "benchmarks/programs/torch_steps.py", workload]


def make_contender(name: str, workload: str, folder: Path, watch: str | None) -> Contender:
    output = folder / f"{name}.out"
    command = workload_command(workload)
    if name == "gpuwork" and watch is not None:
        command = gpuwork("watch", "-q", *watch.split(), "-o", output, "--", *command)
    elif name in ("gpuwork", "no-stacks"):
        command = gpuwork("record", "-q", *["--no-stacks"] * (name == "no-stacks"), "-o", output, "--", *command)
    elif name == "nsys":
        command = [*NSYS, output, *command]
    elif name in TRACERS_INSIDE_PYTORCH:
        command += [f"--{name}", output]
    injection = {"CUDA_INJECTION64_PATH": str(built("benchmarks/libbare_cupti.so"))} if name == "bare" else {}
    return Contender(name, command, output, injection)


def twins(contenders: list[Contender], folder: Path, options: argparse.Namespace) -> list[Contender]:
    """The same contenders with files of their own. Their times go to the same lists."""
    folder.mkdir()
    return [
        replace(make_contender(each.name, options.workload, folder, options.watch), times=each.times)
        for each in contenders
    ]


def print_round(contenders: list[Contender]) -> None:
    print("round:", *(f"{each.name} {each.times[-1]:.4g}" for each in contenders), flush=True)


def run_whole_programs(contenders: list[Contender]) -> None:
    for each in random.sample(contenders, len(contenders)):
        start = time.perf_counter()
        with each.running() as process:
            process.wait()
        each.whole_seconds.append(time.perf_counter() - start)
        each.times.append(float(re.findall(r"^time ([\d.]+)$", each.log(), re.MULTILINE)[0]))
    print_round(contenders)


def accept(each: Contender, listener: socket.socket, process: subprocess.Popen[bytes]) -> TextIO:
    listener.settimeout(0.5)
    while process.poll() is None:
        try:
            return listener.accept()[0].makefile("rw")
        except TimeoutError:
            continue
    raise each.fail("ended before its first turn")


def take_turns(channels: list[tuple[Contender, TextIO]], options: argparse.Namespace) -> None:
    turns: dict[str, list[float]] = {each.name: [] for each, _ in channels}
    for _ in range(options.turns):
        for each, channel in random.sample(channels, len(channels)):
            print(options.steps, file=channel, flush=True)
            if not (answer := channel.readline()):
                raise each.fail("ended during its turn")
            turns[each.name].append(float(answer))
    by_mean = options.workload in STORM_ARGUMENTS or options.watch is not None
    middle = statistics.mean if by_mean else statistics.median
    for each, _ in channels:
        each.times += turns[each.name] if options.rounds == 1 else [middle(turns[each.name])]


def run_in_turns(rounds: list[list[Contender]], options: argparse.Namespace) -> None:
    with ExitStack() as stack:
        starting = []
        for each in itertools.chain(*rounds):
            address = each.output.with_suffix(".socket")
            stack.callback(address.unlink)
            listener = stack.enter_context(socket.create_server(str(address), family=socket.AF_UNIX))
            starting.append((each, listener, stack.enter_context(each.running("--socket", address))))
        # The channels close first, which ends the processes.
        channels = [(each, stack.enter_context(accept(each, server, child))) for each, server, child in starting]
        for contenders in rounds:
            take_turns([(each, channel) for each, channel in channels if each in contenders], options)
            print_round(contenders)


def paired_ratio(times: list[float], reference: list[float]) -> str:
    logs = [math.log(a / b) for a, b in zip(times, reference, strict=True)]
    mean = statistics.mean(logs)
    if len(logs) < 2:
        return f"{math.exp(mean):.3f}"
    half = stdtrit(len(logs) - 1, 0.975) * statistics.stdev(logs) / math.sqrt(len(logs))
    return f"{math.exp(mean):.3f} [{math.exp(mean - half):.3f}, {math.exp(mean + half):.3f}]"


def share_of_added(ours: list[float], theirs: list[float], untraced: list[float]) -> str:
    """What one tracer adds over what another does. The interval is of the first order in the noise."""
    added = [(a - plain, b - plain) for a, b, plain in zip(ours, theirs, untraced, strict=True)]
    whole = statistics.mean(b for _, b in added)
    share = statistics.mean(a for a, _ in added) / whole
    if len(added) < 2:
        return f"{share:.2f}"
    error = statistics.stdev(a - share * b for a, b in added) / math.sqrt(len(added)) / abs(whole)
    half = stdtrit(len(added) - 1, 0.975) * error
    return f"{share:.2f} [{share - half:.2f}, {share + half:.2f}]"


def print_table(contenders: list[Contender]) -> None:
    untraced, ours = contenders[:2]
    plain = next((each for each in contenders if each.name == "no-stacks"), None)
    heading = f"{'':13} {'median':>8} {'added':>7} {'whole s':>7}  {'over untraced':22} {'gpuwork over it':22}"
    print(heading, "no-stacks over it" if plain else "")
    for each in contenders:
        added = statistics.median(a - b for a, b in zip(each.times, untraced.times, strict=True))
        whole = f"{statistics.median(each.whole_seconds):.2f}" if each.whole_seconds else ""
        print(
            f"{each.name:13} {statistics.median(each.times):8.3f} {added:+7.3f} {whole:>7}"
            f"  {paired_ratio(each.times, untraced.times):22} {paired_ratio(ours.times, each.times):22}",
            paired_ratio(plain.times, each.times) if plain else "",
        )
    for each in contenders[2:]:
        print(f"gpuwork adds {share_of_added(ours.times, each.times, untraced.times)} of what {each.name} adds")


def check_report(ours: Contender) -> None:
    """A recording that lost its records would look cheap."""
    if ours.output.is_dir():
        totals = result_of("show", ours.output)["whole_job"]
        if totals["loss"] or totals["kernel_count"] == 0:
            raise ours.fail("watched nothing, or lost records")
        print(f"gpuwork's last folder: {totals['kernel_count']:,} launches")
        return
    summary = json.loads(ours.output.read_bytes())["summary"]
    launches = sum(kernel["count"] for kernel in summary["kernels"])
    if not summary["complete"] or launches == 0:
        raise ours.fail("left an empty or incomplete report")
    print(f"gpuwork's last report: {launches:,} launches, {ours.output.stat().st_size / launches:.0f} bytes each")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("workload", choices=DEFAULTS)
    parser.add_argument("--against", nargs="*", choices=["no-stacks", "bare", "nsys", *TRACERS_INSIDE_PYTORCH])
    parser.set_defaults(against=["no-stacks", "bare"])
    parser.add_argument("--watch", metavar="OPTIONS", help="such as --watch= or --watch='--cost 1'")
    for count in ("--rounds", "--turns", "--steps"):
        parser.add_argument(count, type=int)
    parser.add_argument("--at-once", type=int, default=1, metavar="ROUNDS")
    parser.set_defaults(**DEFAULTS[parser.parse_args().workload])
    options = parser.parse_args()
    if options.workload in {*STORM_ARGUMENTS, "train_step"} and TRACERS_INSIDE_PYTORCH.intersection(options.against):
        parser.error("kineto and proton need train, large_train or products")
    with tempfile.TemporaryDirectory() as folder:
        names = ["untraced", "gpuwork", *options.against]
        contenders = [make_contender(name, options.workload, Path(folder), options.watch) for name in names]
        at_once = [contenders, *(twins(contenders, Path(folder, f"{i}"), options) for i in range(1, options.at_once))]
        if options.turns is None:
            for _ in range(options.rounds):
                run_whole_programs(contenders)
        else:
            for done in range(0, options.rounds, options.at_once):
                run_in_turns(at_once[: options.rounds - done], options)
        print_table(contenders)
        check_report(contenders[1])


if __name__ == "__main__":
    main()
