"""What the benchmark scripts share. They take their programs from build/, or from the folder in GPUWORK_BUILD."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MOST_GROWTH = 12  # Ten times the input may cost this many times as much.

Word = str | Path
Json = dict[str, Any]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def built(name: str) -> Path:
    path = Path(os.environ.get("GPUWORK_BUILD", ROOT / "build"), name).absolute()
    if not path.exists():
        sys.exit(f"{path} is missing. docs/performance.md says how to build it; GPUWORK_BUILD names another folder.")
    return path


def gpuwork(*arguments: Word) -> list[Word]:
    """The command line that runs the built gpuwork."""
    return [built("bin/gpuwork"), *arguments]


def output_of(command: Sequence[Word], **variables: str) -> str:
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def result_of(*arguments: Word) -> Json:
    """What a command prints as JSON. A regression (exit 1) and "cannot judge" (exit 3) are results too."""
    done = subprocess.run(gpuwork(*arguments, "--format", "json"), stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1, 3):
        done.check_returncode()
    result: Json = json.loads(done.stdout)
    return result


def columns(names: str, rows: Sequence[tuple[Any, ...]]) -> Json:
    return dict(zip(names.split(), zip(*rows, strict=True), strict=True))


def made_up_report(source: str, **parts: object) -> Json:
    """A report of one process on one GPU, with the given keys added."""
    machine = {"devices": [{"id": 0}], "processes": [{"pid": 1, "program": "made_up"}], "samples": [{}]}
    return {"format": "gpuwork", "format_version": 1, "source": source, **machine, **parts}


def made_up_recording(
    *,
    names: list[str],
    works: list[Json],
    streams: int,
    operations: Sequence[tuple[Any, ...]],
    calls: Sequence[tuple[Any, ...]],
    ranges: Sequence[tuple[Any, ...]],
) -> Json:
    """A recording of one thread. Each row has the columns that are named below."""
    timeline = {
        "names": names,
        "works": works,
        "threads": [{"process": 0, "id": 1}],
        "streams": [{"process": 0, "device": 0, "id": i} for i in range(streams)],
        "operations": columns("start_ns duration_ns work stream bytes call range", operations),
        "calls": columns("start_ns duration_ns name thread result", calls),
        "ranges": columns("start_ns duration_ns name domain thread scope parent", ranges),
    }
    return made_up_report("record", timeline=timeline)


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:7.2f} s wall {self.cpu_s:7.2f} s CPU {self.peak_mb:6.0f} MB"


def cost_of(command: Sequence[Word]) -> Cost:
    """Linux starts a child's peak memory at its parent's, so the caller must never have held much."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


@dataclass
class Growth:
    """The quickest run on an input and on one ten times as large, and the ratio of the mean CPU times."""

    small: Cost
    large: Cost
    cpu_ratio: float


def measure_growth(label: str, small: Sequence[Word], large: Sequence[Word], rounds: int) -> Growth:
    """Ten small runs stand around each large one, so that both sizes feel a shared machine for equally long."""
    smalls: list[Cost] = []
    larges: list[Cost] = []
    for _ in range(rounds):
        smalls += [cost_of(small) for _ in range(5)]
        larges.append(cost_of(large))
        smalls += [cost_of(small) for _ in range(5)]
    ratio = statistics.mean(cost.cpu_s for cost in larges) / statistics.mean(cost.cpu_s for cost in smalls)
    growth = Growth(min(smalls, key=lambda cost: cost.cpu_s), min(larges, key=lambda cost: cost.cpu_s), ratio)
    print(f"{label}\n  small {growth.small}\n  large {growth.large}: {ratio:.1f} times the CPU time", flush=True)
    return growth


def report_targets(targets: dict[str, bool]) -> int:
    """Prints each target, and returns the script's exit status."""
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED':7} {target}")
    return 0 if all(targets.values()) else 1


def run_chosen_check(description: str | None, checks: Mapping[str, Callable[[Path], dict[str, bool]]]) -> int:
    """The main of a script that takes the name of a check, and a folder for its results."""
    parser = argument_parser(description)
    parser.add_argument("check", choices=checks)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    return report_targets(checks[options.check](options.folder))
