#!/usr/bin/env python3
"""Checks the live counters on a GPU. What it records stays in FOLDER.

bytes   Records adds of 64 Mi ints, and holds their bytes against the arrays' sizes.
cost    Times a GPU-bound PyTorch training step under `record`, while sampling is turned on and off in turns.
model   Records that step with live counters, and shows it.

The counters are of the whole GPU, so a process cannot go without them while another has them. That is why `cost` has
one process, and beside it starts and ends the sampler that `record --live-counters` starts.
"""

import json
import re
import select
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import ROOT, Word, built, gpuwork, output_of, result_of, run_chosen_check

ARRAY_BYTES = 256 << 20
ERRORS = {"add_plain": 0.03, "add_in_graph": 0.03, "add_after_pause": 0.1, "add_after_spin": 0.1}
TRAINING: list[Word] = [sys.executable, ROOT / "benchmarks/programs/torch_steps.py", "large_train"]
FAILURE = re.compile(rb"No live counters|Live counters (ended|overflowed|could)")
PAIRS, STEPS_IN_A_TURN, STEPS_BETWEEN = 6, 40, 8


def record(report: Path, *arguments: Word) -> list[Word]:
    return gpuwork("record", "-q", "--no-calibration", "-o", report, *arguments)


def check_bytes(folder: Path) -> dict[str, bool]:
    report = folder / "known_traffic.json.gz"
    output_of(record(report, "--live-counters", "--", built("tests/known_traffic")))
    print(output_of(gpuwork("show", report, "--table", "live-kernels")))
    summary = result_of("show", report)
    targets = {"nothing is lost, and there is no warning": summary["complete"] and not summary["warnings"]}
    uses = {kernel["name"].partition("(")[0]: kernel["live"] or {} for kernel in summary["kernels"]}
    for name, most in ERRORS.items():
        for key, expected in (("dram_read_bytes", 2 * ARRAY_BYTES), ("dram_write_bytes", ARRAY_BYTES)):
            error = (uses[name].get(key) or 0) / expected - 1
            targets[f"{key} of {name} is off by {error:+.2%} ({most:.0%})"] = abs(error) <= most
    return targets


def turn_beside_sampler(take_steps: Callable[[int], float]) -> float:
    """The GPU works all the while, so that its heat and its clock are the same in both kinds of turn."""
    with tempfile.TemporaryDirectory() as journal:
        command: list[Word] = [built("bin/gpuwork-probe"), "watch", journal, "0"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sampler:
            assert sampler.stdin
            while not select.select([sampler.stdout], [], [], 0)[0]:
                take_steps(STEPS_BETWEEN)
            take_steps(STEPS_BETWEEN)
            start = time.perf_counter()
            milliseconds = take_steps(STEPS_IN_A_TURN)
            seconds = time.perf_counter() - start
            sampler.stdin.close()
            while sampler.poll() is None:
                take_steps(STEPS_BETWEEN)
        written = b"".join(file.read_bytes() for file in Path(journal).iterdir())
        # At least 10 bytes for each millisecond, and no record that says that sampling has failed or slowed.
        if len(written) < 10_000 * seconds or FAILURE.search(written):
            sys.exit("The sampler did not sample; `live.py bytes` says why.")
    return milliseconds


def check_cost(folder: Path) -> dict[str, bool]:
    with tempfile.TemporaryDirectory() as scratch, socket.socket(socket.AF_UNIX) as server:
        address = f"{scratch}/turns"
        server.bind(address)
        server.listen()
        server.settimeout(120)
        with (
            subprocess.Popen(record(Path(scratch, "run.json"), "--", *TRAINING, "--socket", address)),
            server.accept()[0] as connection,
            connection.makefile("rw") as channel,
        ):

            def take_steps(count: int) -> float:
                print(count, file=channel, flush=True)
                return float(channel.readline())

            def turn_without() -> float:
                take_steps(STEPS_BETWEEN)
                return take_steps(STEPS_IN_A_TURN)

            without, sampled = [turn_without()], []
            for _ in range(PAIRS):
                sampled.append(turn_beside_sampler(take_steps))
                without.append(turn_without())
    (folder / "cost.json").write_text(json.dumps({"without_ms": without, "sampled_ms": sampled}))
    added = [ms / statistics.mean(without[i : i + 2]) - 1 for i, ms in enumerate(sampled)]
    mean = statistics.mean(added)
    text = f"sampling adds {mean:+.2%} to a step of {statistics.median(without):.2f} ms"
    return {f"{text}, in single turns {min(added):+.2%} to {max(added):+.2%} (2%)": mean <= 0.02}


def check_model(folder: Path) -> dict[str, bool]:
    report = folder / "large_train.json.gz"
    output_of(record(report, "--live-counters", "--", *TRAINING))
    print(output_of(gpuwork("show", report)))
    summary = result_of("show", report)
    tensor = ((summary["steps"] or {}).get("live") or {}).get("tensor_active") or 0
    return {
        "nothing is lost, and there is no warning": summary["complete"] and not summary["warnings"],
        f"a step uses {tensor:.0%} of the tensor pipes (some)": tensor > 0.1,
    }


if __name__ == "__main__":
    sys.exit(run_chosen_check(__doc__, {"bytes": check_bytes, "cost": check_cost, "model": check_model}))
