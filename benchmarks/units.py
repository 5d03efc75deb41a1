#!/usr/bin/env python3
"""Holds each kernel's busiest unit and its share against Nsight Compute's. It needs a GPU and `ncu`.

    benchmarks/units.py -- python matmul.py

Nsight Compute counts shared memory as a part of L1, so `shared` agrees with `l1`. `sm` is any other part of the
multiprocessor, for which gpuwork gives no unit and no share.
"""

import csv
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Json, argument_parser, gpuwork, output_of, report_targets, result_of

MOST_POINTS = 5
ELAPSED = "pct_of_peak_sustained_elapsed"
# Of equal shares the first wins, so a part comes before the unit that includes it.
METRICS = {
    "memory": f"dram__throughput.avg.{ELAPSED}",
    "tensor": f"sm__pipe_tensor_cycles_active.avg.{ELAPSED}",
    "fp64": f"sm__pipe_fp64_cycles_active.avg.{ELAPSED}",
    "fp32": f"sm__pipe_fma_cycles_active.avg.{ELAPSED}",
    "atomic": f"lts__d_atomic_input_cycles_active.max.{ELAPSED}",
    "l2": f"lts__throughput.avg.{ELAPSED}",
    "l1": f"l1tex__throughput.avg.{ELAPSED}",
}
SM = f"sm__throughput.avg.{ELAPSED}"

Launch = tuple[str, tuple[int, ...], tuple[int, ...]]  # The name, the grid and the block.


def gpuwork_rows(command: list[str], benchmarks: str | None, report: Path) -> list[Json]:
    how = ["bench", "--processes=1", f"--filter={benchmarks}"] if benchmarks else ["record", "--no-calibration"]
    record = gpuwork(*how, "--counters", "-q", "-o", report, "--", *command)
    subprocess.run(record, stdout=sys.stderr, check=True)
    rows = result_of("show", report)["qualification"]["roofline"]
    return [row for row in rows if row["counters"]]


def ncu_rows(command: list[str], launches: int, folder: Path) -> dict[Launch, list[Json]]:
    log = folder / "ncu.csv"
    first = "|".join(str(number + 1) for number in range(launches))
    options = ["--clock-control", "none", "--csv", "--page", "raw", "--print-units", "base", "--log-file", str(log)]
    metrics = ",".join([*METRICS.values(), SM, "launch__registers_per_thread"])
    chosen = ["--print-kernel-base", "mangled", "--kernel-id", f":::{first}", "--metrics", metrics]
    subprocess.run(["ncu", *options, *chosen, *command], stdout=sys.stderr, check=True)
    rows: dict[Launch, list[Json]] = {}
    for row in csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')):
        if not row["ID"]:
            continue  # The row of units.
        grid, block = (tuple(map(int, re.findall(r"\d+", row[key]))) for key in ("Grid Size", "Block Size"))
        name = output_of(["c++filt", "--no-verbose", row["Kernel Name"]]).strip()
        rows.setdefault((name, grid, block), []).append(row)
    return rows


def ncu_busiest(row: Json) -> tuple[str, float]:
    shares = {unit: float(row[metric]) for unit, metric in METRICS.items() if row.get(metric, "n/a") != "n/a"}
    unit = max(shares, key=lambda each: shares[each])
    return ("sm", float(row[SM])) if float(row[SM]) > shares[unit] + MOST_POINTS else (unit, shares[unit])


def agrees(ours: Json, counted: list[Json]) -> bool:
    """Prints one kernel in one shape. Registers tell apart the launches of one grid and block."""
    unit, share = ours["unit"] or "sm", ours["share_of_theoretical"]
    shape = ours["shape"]
    print(f"{ours['kernel'][:70]}  grid {shape['grid']} block {shape['block']}")
    print(f"  gpuwork {unit:7}" + ("" if share is None else f"{100 * share:6.1f}%"))
    if not counted:
        print("  ncu     did not count it; raise --launches")
        return False
    theirs = min(counted, key=lambda row: abs(float(row["launch__registers_per_thread"]) - shape["registers"]))
    their_unit, their_percent = ncu_busiest(theirs)
    print(f"  ncu     {their_unit:7}{their_percent:6.1f}%")
    close = unit == "sm" if share is None else abs(100 * share - their_percent) <= MOST_POINTS
    return bool(close and their_unit == ("l1" if unit == "shared" else unit))


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--launches", type=int, default=4, help="how many launches of each name ncu counts")
    parser.add_argument("--bench", metavar="FILTER", help="the command is a benchmark program: take these of its rows")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="where to leave gpuwork's report")
    parser.add_argument("command", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = gpuwork_rows(options.command, options.bench, options.keep or Path(folder, "run.json"))
        flags = ["--gpuwork_check_only", f"--gpuwork_filter={options.bench}"] if options.bench else []
        theirs = ncu_rows(options.command + flags, options.launches, Path(folder))
    met = sum(
        agrees(row, theirs.get((row["kernel"], tuple(row["shape"]["grid"]), tuple(row["shape"]["block"])), []))
        for row in ours
    )
    target = f"the same unit, within {MOST_POINTS} points: {met} of {len(ours)} kernels and shapes"
    return report_targets({target: 0 < met == len(ours)})


if __name__ == "__main__":
    sys.exit(main())
