#!/usr/bin/env python3
"""Shows how much `gpuwork ab` decides, and what it catches. It needs a GPU, and keeps the reports in FOLDER.

suite FOLDER              the built-in suite against itself
upload FOLDER             a pageable upload of 16 MiB against one of 10% more
training FOLDER PROGRAM   a training loop against one whose host sleeps for 10% of a step, and against itself.
                          PROGRAM takes the argument host_us=N, and prints "median M ms" of its steps.
"""

import re
import shlex
import sys
import time
from pathlib import Path

from harness import Json, Word, argument_parser, built, output_of, report_targets, result_of

DECIDED_METRICS = ("kernel_ns", "upload_ns", "download_ns", "transfer_cost_ns")
STEP_ROWS = ("step", "step, mean")


def ab(stem: Path, base: list[Word], new: list[Word], *options: str) -> Json:
    stem.parent.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    commands = ["--base", shlex.join(map(str, base)), "--new", shlex.join(map(str, new))]
    saved = ["--save-base", f"{stem}.base.json.gz", "--save-new", f"{stem}.new.json.gz"]
    result = result_of("ab", *commands, *saved, *options)
    result["seconds"] = time.monotonic() - start
    print(f"{stem.name}: exit {result['exit_code']} after {result['new']['runs']} rounds, {result['seconds']:.0f} s")
    return result


def show(row: Json) -> None:
    low, high = (end - 1 for end in row["interval"])
    print(f"  {row['name']} {row['metric']} {row['ratio'] - 1:+.1%} [{low:+.1%}, {high:+.1%}] {row['verdict']}")


def caught(result: Json, names: str | tuple[str, ...], metric: str) -> bool:
    """Whether one of the rows whose names end so fails the gate."""
    rows = [row for row in result["rows"] if row["name"].endswith(names) and row["metric"] == metric]
    for row in rows:
        show(row)
    return any(row["fails"] for row in rows)


def suite(folder: Path) -> dict[str, bool]:
    program: list[Word] = [built("bin/gpuwork-workloads")]
    result = ab(folder / "suite", program, program)
    rows = [row for row in result["rows"] if row["kind"] == "benchmark" and row["metric"] in DECIDED_METRICS]
    others = [row for row in rows if row["verdict"] != "same"]
    for row in others:
        show(row)
    return {
        f"{len(rows) - len(others)} of {len(rows)} rows are the same (95%)": len(others) <= 0.05 * len(rows),
        "no row is slower": all(row["verdict"] != "slower" for row in result["rows"]),
        f"it takes {result['seconds']:.0f} s (240)": result["seconds"] <= 240,
    }


def upload(folder: Path, tries: int) -> dict[str, bool]:
    rows = "^transfer/direction:upload/memory:pageable"
    program: list[Word] = [built("bin/gpuwork-workloads"), f"--gpuwork_filter={rows}"]
    sizes = (16 << 20, (16 << 20) * 11 // 10)
    base, new = ([*program, f"--gpuwork_set=bytes={size}"] for size in sizes)
    results = (ab(folder / f"upload{i}", base, new, "--ignore-param", "bytes") for i in range(tries))
    hits = sum(caught(result, f"bytes:{sizes[1]}", "transfer_cost_ns") for result in results)
    return {f"caught in {hits} of {tries} tries (9 of 10)": hits >= 0.9 * tries}


def training(folder: Path, program: Path, tries: int, time_limit: str | None) -> dict[str, bool]:
    unchanged: list[Word] = [sys.executable, program, "host_us=0"]
    step_ms = float(re.findall(r"median ([\d.]+) ms", output_of(unchanged))[0])
    slower: list[Word] = [sys.executable, program, f"host_us={round(100 * step_ms)}"]
    print(f"A step takes {step_ms} ms, so the slower side has {slower[-1]}.")
    flags = [] if time_limit is None else [f"--time-limit={time_limit}"]
    hits = passes = 0
    for i in range(tries):
        hits += caught(ab(folder / f"slower{i}", unchanged, slower, *flags), STEP_ROWS, "wall_ns")
        result = ab(folder / f"unchanged{i}", unchanged, unchanged, *flags)
        caught(result, STEP_ROWS, "wall_ns")
        passes += result["exit_code"] == 0
    return {f"caught in {hits} of {tries}": hits == tries, f"{passes} of {tries} unchanged pass": passes == tries}


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("test", choices=["suite", "upload", "training"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("program", type=Path, nargs="?")
    parser.add_argument("--tries", type=int, help="default: 10 of upload, 3 of training")
    parser.add_argument("--time-limit", help="for ab, in each try of training")
    options = parser.parse_args()
    if options.test == "suite":
        return report_targets(suite(options.folder))
    if options.test == "upload":
        return report_targets(upload(options.folder, options.tries or 10))
    if options.program is None:
        parser.error("training needs PROGRAM")
    return report_targets(training(options.folder, options.program, options.tries or 3, options.time_limit))


if __name__ == "__main__":
    sys.exit(main())
