#!/usr/bin/env python3
"""Times `gpuwork show` on made-up training traces, and against Holistic Trace Analysis. Fails if a target is missed.

It needs 1.7 GB of scratch space, and for the comparison a Python with the package HolisticTraceAnalysis.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SIZES = (100_000, 1_000_000)
LAUNCHES_A_STEP = 500
HTA_SCRIPT = """
import sys
from hta.trace_analysis import TraceAnalysis
print(TraceAnalysis(trace_dir=sys.argv[1]).get_temporal_breakdown(visualize=False))
"""
HEAD = """{
  "schemaVersion": 1,
  "deviceProperties": [{"id": 0, "name": "made up", "computeMajor": 9, "computeMinor": 0, "numSms": 132}],
  "distributedInfo": {"backend": "nccl", "rank": 0, "world_size": 1},
  "baseTimeNanoseconds": 1735632360000000000,
  "traceEvents": [
"""


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float


def event(category: str, name: str, start_ns: int, duration_ns: int, arguments: str) -> str:
    place = '"pid": 0, "tid": 7' if category in ("kernel", "gpu_memcpy") else '"pid": 4321, "tid": 4321'
    return (
        f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", {place},\n'
        f'    "ts": {start_ns // 1000}.{start_ns % 1000:03}, "dur": {duration_ns // 1000}.{duration_ns % 1000:03},\n'
        f'    "args": {{\n      {arguments}\n    }}\n  }},\n'
    )


def launch(number: int, now: int) -> str:
    """An operator, its call, its work and the arrow between them. Each step opens with a pageable upload."""
    kind = number % LAUNCHES_A_STEP
    ids = f'"External id": {number + 1}, "correlation": {number + 1}'
    where = f'{ids}, "device": 0, "context": 1, "stream": 7'
    start, duration = now + 9000 + number * 37 % 900, 1500 + kind * 7919 % 14000
    if kind == 0:
        call = event("cuda_runtime", "cudaMemcpyAsync", now + 2000, 14000, f'{ids}, "cbid": 41')
        arguments = f'{where}, "bytes": 131072, "memory bandwidth (GB/s)": 21.8'
        work = event("gpu_memcpy", "Memcpy HtoD (Pageable -> Device)", start, 6000, arguments)
    else:
        call = event("cuda_runtime", "cudaLaunchKernel", now + 2000, 5000 + number % 700, f'{ids}, "cbid": 211')
        functor = f"at::native::Functor{kind % 120}<float>, std::array<char*, 3ul>"
        name = f"void at::native::vectorized_elementwise_kernel<4, {functor} >(int, {functor})"
        arguments = (
            f'{where}, "queued": 0, "registers per thread": 32, "shared memory": 0, "blocks per SM": 7.757576, '
            '"warps per SM": 31.030303, "grid": [1024, 1, 1], "block": [128, 1, 1], "est. achieved occupancy %": 48'
        )
        work = event("kernel", name, start, duration, arguments)
    operator = event("cpu_op", f"aten::op{kind % 40}", now, 17000, f'"External id": {number + 1}, "Ev Idx": {number}')
    arrows = "".join(
        f'  {{\n    "ph": "{phase}", "id": {number + 1}, {place}, "ts": {time_ns // 1000}.{time_ns % 1000:03},\n'
        '    "cat": "ac2g", "name": "ac2g", "bp": "e"\n  },\n'
        for phase, place, time_ns in (("s", '"pid": 4321, "tid": 4321', now + 2000), ("f", '"pid": 0, "tid": 7', start))
    )
    return operator + call + work + arrows


def write_trace(path: Path, operations: int) -> None:
    path.parent.mkdir()
    first, pitch = 4_203_669_000_000_000, 20_000
    with path.open("w") as file:
        file.write(HEAD)
        for number in range(operations):
            now = first + number * pitch
            if number % LAUNCHES_A_STEP == 0:
                name = f"ProfilerStep#{number // LAUNCHES_A_STEP}"
                file.write(event("user_annotation", name, now, LAUNCHES_A_STEP * pitch, '"External id": 0'))
            file.write(launch(number, now))
        file.write(f'  {{"name": "Record Window End", "ph": "i", "s": "g", "pid": "", "tid": "", "ts": {first // 1000}')
        file.write("}]}")


def measure(*command: str | Path) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def print_best(label: str, costs: list[Cost]) -> Cost:
    cost = min(costs, key=lambda each: each.cpu_s)
    print(f"{label:44} {cost.wall_s:7.2f} s wall {cost.cpu_s:7.2f} s CPU {cost.peak_mb:6.0f} MB", flush=True)
    return cost


def growth(gpuwork: str, label: str, small: Path, large: Path, rounds: int) -> tuple[Cost, Cost, float]:
    """The best round of each, and the ratio of their means. Ten small runs stand around each large one, because on a
    shared machine only a short run can fall wholly into a quiet moment."""
    smalls: list[Cost] = []
    larges: list[Cost] = []
    for _ in range(rounds):
        smalls += [measure(gpuwork, "show", small) for _ in range(5)]
        larges.append(measure(gpuwork, "show", large))
        smalls += [measure(gpuwork, "show", small) for _ in range(5)]
    ratio = statistics.mean(cost.cpu_s for cost in larges) / statistics.mean(cost.cpu_s for cost in smalls)
    best = [
        print_best(f"show, {label} of {path.stat().st_size / 1e6:,.0f} MB", costs)
        for path, costs in ((small, smalls), (large, larges))
    ]
    print(f"ten times the input takes {ratio:.1f} times the CPU time")
    return best[0], best[1], ratio


def run_all(gpuwork: str, hta_python: str | None, folder: Path) -> dict[str, bool]:
    traces = [folder / str(operations) / "trace.json" for operations in SIZES]
    reports = [folder / f"{operations}.json" for operations in SIZES]
    for operations, trace, report in zip(SIZES, traces, reports, strict=True):
        write_trace(trace, operations)
        subprocess.run([gpuwork, "export", trace, "-o", report], check=True)
    small_trace, large_trace, trace_growth = growth(gpuwork, "Kineto trace", traces[0], traces[1], 2)
    _, large_report, report_growth = growth(gpuwork, "report", reports[0], reports[1], 5)
    targets = {
        "a million operations in 2 s and 400 MB": large_report.cpu_s <= 2 and large_report.peak_mb <= 400,
        "ten times the input in 12 times the time": max(trace_growth, report_growth) <= 12,
        "1 GB of Kineto in under 1 GB": large_trace.peak_mb < 1000,
    }
    if hta_python:
        hta = measure(hta_python, "-c", HTA_SCRIPT, traces[0].parent)
        print_best("Holistic Trace Analysis, the smaller trace", [hta])
        targets["5 times as fast as Holistic Trace Analysis"] = hta.cpu_s >= 5 * small_trace.cpu_s
    return targets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpuwork", default="gpuwork")
    parser.add_argument("--hta-python", help="the Python that has Holistic Trace Analysis")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        targets = run_all(arguments.gpuwork, arguments.hta_python, Path(folder))
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':7} {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
