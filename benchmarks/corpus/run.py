#!/usr/bin/env python3
"""Holds what `gpuwork show` says of programs with a planted fault against what mending the fault really saves.

`record FOLDER` needs a GPU, nvcc, PyTorch with torchvision, JAX and CuPy. It leaves the reports, the logs and
truth.json in FOLDER, and prints the table. `table FOLDER` prints it again from those, and needs no GPU.

A program is a .py or .cu file beside this one with a line that starts "Planted fault: RULE". It takes the
argument faulty or mended, and times its steps with stopwatch.py or stopwatch.cuh.
"""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from turns import Process, ProgramError

FORMS = ("faulty", "mended")
MOST_PAIRS = 15  # Before each recording.


class Program:
    """One program's processes: each form untraced and recorded, and the faulty one recorded several times."""

    def __init__(self, source: Path, rule: str) -> None:
        self.source, self.name, self.rule = source, source.stem, rule
        self.held_out = "Written after the rules were settled." in source.read_text()
        self.untraced: dict[str, Process] = {}
        self.recorded: dict[str, Process] = {}

    def build(self, scratch: Path) -> list[str | Path]:
        if self.source.suffix != ".cu":
            return [sys.executable, self.source]
        binary = scratch / self.name
        if not binary.exists():
            subprocess.run(["nvcc", "-O2", "-std=c++17", "-arch=native", self.source, "-o", binary], check=True)
        return [binary]

    def start(self, gpuwork: str, folder: Path, scratch: Path, recordings: int) -> None:
        """Brings the recorded processes to their first CUDA call, and the untraced ones through one repetition."""
        command = self.build(scratch)
        for form in FORMS:
            self.untraced[form] = Process([*command, form], folder / f"{self.name}.{form}.untraced.log")
        for old in folder.glob(f"{self.name}.*.json.gz"):
            old.unlink()
        for label in [*FORMS, *(f"faulty.{number}" for number in range(2, recordings + 1))]:
            stem = folder / f"{self.name}.{label}"
            recorder = [gpuwork, "record", "-q", "-o", f"{stem}.json.gz", "--"]
            self.recorded[label] = Process([*recorder, *command, label.split(".")[0]], Path(f"{stem}.recorded.log"))
        for process in self.untraced.values():
            process.until_waiting()
            process.start_turn()
        for process in self.processes():
            process.until_waiting()
            process.timings.clear()

    def measure(self, seconds: float) -> dict[str, Any]:
        # Host times drift, so the forms run in turns, and the recordings between them.
        for recorded in self.recorded.values():
            deadline = time.monotonic() + seconds / len(self.recorded)
            for _ in range(MOST_PAIRS):
                for process in self.untraced.values():
                    process.start_turn()
                    process.until_waiting()
                if time.monotonic() > deadline:
                    break
            recorded.start_turn(last=True)
            recorded.until_exit()
        return {"rule": self.rule} | {
            form: {"untraced": self.untraced[form].timings, "recorded": self.recorded[form].timings[0]}
            for form in FORMS
        }

    def processes(self) -> list[Process]:
        return [*self.untraced.values(), *self.recorded.values()]

    def kill(self) -> None:
        for process in self.processes():
            process.kill()

    def survives(self, action: Callable[["Program"], None]) -> bool:
        """Reports a failure and goes on, so that one broken program does not cost the others."""
        try:
            action(self)
        except (ProgramError, subprocess.CalledProcessError, OSError) as error:
            print(f"{self.name} failed: {error}", file=sys.stderr)
            self.kill()
            return False
        return True


def find_programs() -> list[Program]:
    programs = []
    for source in sorted(Path(__file__).resolve().parent.iterdir()):
        if source.suffix in (".py", ".cu"):
            planted = re.search(r"^(?:// )?Planted fault: (\w+)", source.read_text(), re.MULTILINE)
            programs += [Program(source, planted[1])] if planted else []
    return programs


def calibrate(gpuwork: str, scratch: Path) -> None:
    """gpuwork measures its rates only on a GPU without other processes, and apart for a program with migrations."""
    program = next(each for each in find_programs() if each.rule == "managed_migration")
    for form in FORMS:
        command: list[str | Path] = [gpuwork, "record", "-q", "-o", scratch / f"{form}.json", "--"]
        subprocess.run([*command, *program.build(scratch), form], check=True, stdout=subprocess.DEVNULL)


def record(gpuwork: str, folder: Path, programs: list[Program], seconds: float, recordings: int) -> bool:
    """Starts all programs together and then measures one at a time. Other programs' results in FOLDER stay."""
    folder.mkdir(parents=True, exist_ok=True)
    truth_file = folder / "truth.json"
    truth = json.loads(truth_file.read_text()) if truth_file.exists() else {}
    begin = time.monotonic()

    def start(program: Program) -> None:
        truth.pop(program.name, None)
        program.start(gpuwork, folder, Path(scratch), recordings)
        print(f"{time.monotonic() - begin:3.0f} s: {program.name} is ready", file=sys.stderr)

    def measure(program: Program) -> None:
        truth[program.name] = program.measure(seconds)
        program.kill()
        print(f"{time.monotonic() - begin:3.0f} s: {program.name} {real_saving(truth[program.name])}", file=sys.stderr)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(len(programs)) as pool:
        calibrate(gpuwork, Path(scratch))
        try:
            started = list(pool.map(lambda program: program.survives(start), programs))
            for program, ready in zip(programs, started, strict=True):
                if ready:
                    program.survives(measure)
                truth_file.write_text(json.dumps(truth, sort_keys=True) + "\n")
        finally:
            for program in programs:
                program.kill()
    return all(program.name in truth for program in programs)


def milliseconds(ns: float | None) -> str:
    return "-" if ns is None else f"{ns / 1e6:.3g} ms"


def untraced_step_ns(form: dict[str, Any]) -> float:
    return float(statistics.mean(timing["mean_ns"] for timing in form["untraced"]))


def real_saving(truth: dict[str, Any]) -> str:
    """The mean difference within a pair of turns, its standard error, and its share of the faulty step."""
    pairs = zip(truth["faulty"]["untraced"], truth["mended"]["untraced"], strict=True)
    savings = [faulty["mean_ns"] - mended["mean_ns"] for faulty, mended in pairs]
    saving, error = statistics.mean(savings), statistics.stdev(savings) / math.sqrt(len(savings))
    return f"{milliseconds(saving)} ± {milliseconds(error)} ({saving / untraced_step_ns(truth['faulty']):.0%})"


def against(estimate_ns: float | None, real_ns: float) -> str:
    return "-" if estimate_ns is None else f"{milliseconds(estimate_ns)} ({estimate_ns / real_ns - 1:+.0%})"


def steps_found(summary: dict[str, Any]) -> int:
    return int(summary["steps"]["count"] + summary["steps"]["left_out"]) if summary["steps"] else 0


def saving_row(truth: dict[str, Any], summaries: dict[str, Any]) -> dict[str, str]:
    findings, rule = summaries["faulty"]["findings"], truth["rule"]
    planted: dict[str, Any] = next((finding for finding in findings if finding["rule"] == rule), {})
    real_ns = untraced_step_ns(truth["faulty"]) - untraced_step_ns(truth["mended"])
    every = [finding for each in summaries["faulty recordings"] for finding in each["findings"]]
    savings = [each["untraced_saving_per_step_ns"] for each in every if each["rule"] == rule]
    saving_ns = statistics.median(savings) if savings and None not in savings else None
    bound = "at most " if planted.get("at_most") else "at least " if planted.get("at_least") else ""
    return {
        "Planted fault": f"`{rule}`",
        "First finding": "-" if not findings else "the same" if findings[0] is planted else f"`{findings[0]['rule']}`",
        "Found when mended": "yes" if any(each["rule"] == rule for each in summaries["mended"]["findings"]) else "no",
        "Real saving": real_saving(truth),
        "Predicted": bound + against(saving_ns, real_ns),
    }


def step_row(truth: dict[str, Any], summaries: dict[str, Any]) -> dict[str, str]:
    """The programs time groups of steps, so means are compared."""
    row = {}
    for form in FORMS:
        steps, real_ns = summaries[form]["steps"], untraced_step_ns(truth[form])
        wall = steps and steps["metrics"]["wall_ns"]
        mean_ns = steps and wall["mean"] * steps["untraced_wall_ns"] / wall["median"]
        row[f"Steps found, {form}"] = f"{steps_found(summaries[form])} of {truth[form]['recorded']['steps']}"
        row[f"Real step, {form}"] = milliseconds(real_ns)
        row[f"Estimated, {form}"] = against(mean_ns, real_ns)
    return row


def print_table(gpuwork: str, folder: Path, programs: list[Program]) -> None:
    """Savings and steps are untraced. Programs that were written after the rules come last, marked with a star."""

    def summary(name: str, form: str) -> dict[str, Any]:
        show = [gpuwork, "show", str(folder / f"{name}.{form}.json.gz"), "--format", "json"]
        shown: dict[str, Any] = json.loads(subprocess.check_output(show))
        return shown

    truth = json.loads((folder / "truth.json").read_text())
    recorded = sorted((each for each in programs if each.name in truth), key=lambda each: each.held_out)
    if not recorded:
        sys.exit(f"{folder} has no results of these programs")
    summaries: dict[str, dict[str, Any]] = {
        each.name: {form: summary(each.name, form) for form in FORMS} for each in recorded
    }
    for name, own in summaries.items():
        labels = [path.name[len(name) + 1 : -len(".json.gz")] for path in folder.glob(f"{name}.faulty.*.json.gz")]
        own["faulty recordings"] = [own["faulty"], *(summary(name, label) for label in labels)]
    for row_of in (saving_row, step_row):
        rows = [
            {"Program": each.name + " *" * each.held_out} | row_of(truth[each.name], summaries[each.name])
            for each in recorded
        ]
        for cells in (list(rows[0]), ["---"] * len(rows[0]), *(list(each.values()) for each in rows)):
            print("|", " | ".join(cells), "|")
        print()


def main() -> int:
    programs = find_programs()
    names = [program.name for program in programs]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["record", "table"])
    parser.add_argument("folder", type=Path)
    build = Path(os.environ.get("GPUWORK_BUILD", Path(__file__).resolve().parents[2] / "build"))
    parser.add_argument("--gpuwork", default=str(build.absolute() / "bin/gpuwork"))
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="PROGRAM", help=", ".join(names))
    parser.add_argument("--seconds", type=float, default=3, help="the time for a program's untraced turns (default: 3)")
    parser.add_argument("--recordings", type=int, default=3, help="of each faulty form (default: 3)")
    arguments = parser.parse_args()
    chosen = [program for program in programs if program.name in arguments.only]
    complete = arguments.action == "table" or record(
        arguments.gpuwork, arguments.folder, chosen, arguments.seconds, arguments.recordings
    )
    if not (arguments.folder / "truth.json").exists():
        parser.error(f"{arguments.folder} has no truth.json; `record` writes it")
    print_table(arguments.gpuwork, arguments.folder, chosen)
    return 0 if complete else 1


if __name__ == "__main__":
    sys.exit(main())
