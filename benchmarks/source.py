#!/usr/bin/env python3
"""Checks `--source` on a program with planted faults. It needs a GPU. The reports stay in FOLDER.

causes  Holds each kernel's first cause against the line that SOURCE marks with the kernel's name in a comment.
cost    Holds the kernels' times under `--source` against those under plain `record`, and samples inside a graph.
ncu     Holds the time of `causes` against that of `ncu --set full` on the same two launches of each kernel.

PROGRAM is SOURCE built with -lineinfo. Each kernel is a template whose mended form is <true>. With a kernel's name and
`graph` as its arguments, the program launches that kernel as often in a graph as outside.
"""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import Json, Word, argument_parser, gpuwork, output_of, report_targets, result_of

CAUSES = {
    "strided": "uncoalesced",
    "bank_conflict": "bank_conflict",
    "double_literal": "fp64",
    "one_atomic": "atomic_contention",
    "local_array": "local_memory",
}
ROUNDS = 2
NCU_PATIENCE = 2.1  # It is stopped when it has taken this many times as long.


def recorded(report: Path, *arguments: Word) -> Json:
    output_of(gpuwork("record", "-q", "--no-calibration", "-o", report, *arguments))
    return result_of("show", report)


def diagnose(folder: Path, program: Path) -> float:
    """Returns the seconds that it takes."""
    start = time.perf_counter()
    recorded(folder / "causes.json.gz", "--source", "--counters", "--", program)
    return time.perf_counter() - start


def check_causes(folder: Path, program: Path, source: Path) -> dict[str, bool]:
    if not (folder / "causes.json.gz").exists():
        diagnose(folder, program)
    lines = source.read_text().splitlines()
    targets = {}
    for row in result_of("show", folder / "causes.json.gz")["qualification"]["roofline"]:
        name, mended = re.findall(r"(\w+)<(\w+)>", row["kernel"])[0]
        found = [(cause["cause"], cause["line"]) for cause in row["causes"]]
        if mended == "true":
            targets[f"{name}, mended: {found or 'no cause'}"] = row["instructions_counted"] and not found
            continue
        marks = [f"// {name}", *["values["] * (name == "local_array")]
        right = [(CAUSES[name], i + 1) for i, text in enumerate(lines) if any(mark in text for mark in marks)]
        targets[f"{name}: {found}"] = bool(found) and found[0] in right
    return targets


def samples_per_ns(summary: Json) -> float:
    return float(sum(line["samples"] for line in summary["source_lines"]) / summary["kernels"][0]["total_ns"])


def check_cost(folder: Path, program: Path) -> dict[str, bool]:
    ratios: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        plain = {each["name"]: each for each in recorded(folder / "plain.json.gz", "--", program)["kernels"]}
        for each in recorded(folder / "sampled.json.gz", "--source", "--", program)["kernels"]:
            ratios.setdefault(each["name"], []).append(each["median_ns"] / plain[each["name"]]["median_ns"])
    longest = max(statistics.mean(each) for each in ratios.values()) - 1
    outside = recorded(folder / "no_graph.json.gz", "--source", "--", program, "bank_conflict")
    both = recorded(folder / "graph.json.gz", "--source", "--", program, "bank_conflict", "graph")
    inside = 2 * samples_per_ns(both) / samples_per_ns(outside) - 1
    return {
        f"--source lengthens a kernel by at most {longest:+.2%} (2%)": longest <= 0.02,
        f"inside a graph a kernel gets {inside:.0%} of the samples that it gets outside": abs(inside - 1) < 0.1,
    }


def check_ncu(folder: Path, program: Path) -> dict[str, bool]:
    ours = diagnose(folder, program)
    start = time.perf_counter()
    options = ["--clock-control", "none", "--set", "full", "--kernel-name-base", "mangled", "--kernel-id", ":::1|2"]
    limit = ["timeout", "--signal=KILL", f"{NCU_PATIENCE * ours:.1f}"]
    command: list[Word] = [*limit, "ncu", *options, "-f", "-o", folder / "ncu", program]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    theirs = time.perf_counter() - start
    how = "takes" if done.returncode == 0 else "has not finished after"
    text = f"the diagnosis takes {ours:.1f} s; ncu {how} {theirs:.1f} s, at launch {done.stdout.count('Profiling')}"
    return {f"{text} (half)": ours <= theirs / 2}


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("check", choices=["causes", "cost", "ncu"])
    for name in ("folder", "program", "source"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    folder, program = options.folder, options.program.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    if options.check == "causes":
        return report_targets(check_causes(folder, program, options.source))
    return report_targets((check_cost if options.check == "cost" else check_ncu)(folder, program))


if __name__ == "__main__":
    sys.exit(main())
