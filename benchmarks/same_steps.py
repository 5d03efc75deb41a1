#!/usr/bin/env python3
"""Fails unless two traces of one program, by any tracers, have the same kernels and counts in their median step."""

import argparse
import json
import subprocess
import sys


def kernels_per_step(gpuwork: str, trace: str) -> dict[str, float]:
    shown = subprocess.run([gpuwork, "show", trace, "--format", "json"], check=True, stdout=subprocess.PIPE)
    steps = json.loads(shown.stdout)["steps"]
    if steps is None:
        sys.exit(f"{trace}: no steps were found")
    counts = {kernel["name"]: kernel["count"] for kernel in steps["kernels"]}
    print(f"{trace}: {steps['count']} steps, each {sum(counts.values()):g} launches of {len(counts)} kernels")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs=2)
    parser.add_argument("--gpuwork", default="gpuwork")
    arguments = parser.parse_args()
    first, second = (kernels_per_step(arguments.gpuwork, trace) for trace in arguments.traces)
    for name in sorted(first.keys() | second.keys()):
        if first.get(name) != second.get(name):
            print(f"{first.get(name, 0):g} against {second.get(name, 0):g}: {name}")
    return 0 if first == second else 1


if __name__ == "__main__":
    sys.exit(main())
