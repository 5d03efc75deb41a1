#!/usr/bin/env python3
"""Holds the savings that `gpuwork show` predicts against those that the changes really bring.

`record FOLDER` needs nvcc and a GPU. `table FOLDER` reads what it left, and fails if a prediction is over 20% off.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TOLERANCE = 0.2
SIDES = ("before", "after")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def record(gpuwork: str, folder: Path, rounds: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "changes")
        source = Path(__file__).with_name("changes.cu")
        output_of("nvcc", "-O2", "-std=c++17", "-arch=native", source, "-o", program, "-ldl")
        # Host times drift, so the sides run in turns.
        for number in range(rounds):
            for side in SIDES:
                output_of(gpuwork, "record", "-o", folder / f"{side}{number}.json.gz", "--", program, side)
                (folder / f"{side}{number}.txt").write_text(output_of(program, side))


def summaries(gpuwork: str, folder: Path, side: str, case: str) -> list[dict[str, Any]]:
    reports = sorted(folder.glob(f"{side}*.json.gz"))
    return [json.loads(output_of(gpuwork, "show", report, "--range", case, "--format", "json")) for report in reports]


def recorded_ms(runs: list[dict[str, Any]], case: str) -> float:
    times: list[int] = [row["host_ns"] for run in runs for row in run["ranges"] if row["name"] == case]
    return statistics.median(times) / 1e6


def predicted_ms(runs: list[dict[str, Any]], rule: str) -> float:
    savings: list[int] = [sum(row["saving_ns"] for row in run["findings"] if row["rule"] == rule) for run in runs]
    return statistics.median(savings) / 1e6


def untraced_ms(folder: Path, side: str) -> dict[str, float]:
    times: dict[str, list[int]] = {}
    for log in folder.glob(f"{side}*.txt"):
        for line in log.read_text().splitlines():
            case, ns = line.split()
            times.setdefault(case, []).append(int(ns))
    return {case: statistics.median(values) / 1e6 for case, values in times.items()}


def table(gpuwork: str, folder: Path) -> bool:
    print("| Finding | Program | Before | Predicted saving | Measured | Error | Measured untraced | Found again |")
    print("|---|---|--:|--:|--:|--:|--:|---|")
    untraced = {side: untraced_ms(folder, side) for side in SIDES}
    held = bool(untraced["before"])
    for case in untraced["before"]:
        rule, name = case.split("/")
        before, after = (summaries(gpuwork, folder, side, case) for side in SIDES)
        predicted = predicted_ms(before, rule)
        measured = recorded_ms(before, case) - recorded_ms(after, case)
        error = predicted / measured - 1
        again = predicted_ms(after, rule) > 0
        held = held and abs(error) <= TOLERANCE and not again
        print(
            f"| `{rule}` | {name.replace('_', ' ')} | {recorded_ms(before, case):.1f} ms | {predicted:.1f} ms "
            f"| {measured:.1f} ms | {error:+.0%} | {untraced['before'][case] - untraced['after'][case]:.1f} ms "
            f"| {'yes' if again else 'no'} |"
        )
    return held


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "table"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gpuwork", default="gpuwork")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.action == "record":
        record(arguments.gpuwork, arguments.folder, arguments.rounds)
        return 0
    return 0 if table(arguments.gpuwork, arguments.folder) else 1


if __name__ == "__main__":
    sys.exit(main())
