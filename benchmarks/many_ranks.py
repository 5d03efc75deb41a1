#!/usr/bin/env python3
"""Times `gpuwork show` on 1,024 derived ranks, of which one is late. Fails if a target is missed.

It needs 7 GB of scratch space, and for the manual's examples a Python with pyarrow, DuckDB and Dask.
"""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from derived_ranks import write_job
from harness import ROOT, argument_parser, built, gpuwork, output_of, report_targets

RANKS, OPERATIONS, LATE = 1024, 100_000, 37
EXAMPLE_RANKS = 64
SCRATCH_BYTES = 8 * 10**9
SCREEN_LINES = 40


def show_targets(job: Path) -> dict[str, bool]:
    """gpuwork must be the first child, so that the children's usage is its own."""
    text = output_of(gpuwork("show", job))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    print(f"{text}\n{cpu_s:.1f} s of CPU, {peak_mb:.0f} MB", flush=True)
    return {
        f"rank {LATE} is late, and no other is named": text.startswith(f"Rank {LATE} ")
        and re.findall(r"Rank (\d+)\b.* is (late|odd)", text) == [(str(LATE), "late")],
        "within 90 s of CPU": cpu_s <= 90,
        "within 2 GB": peak_mb <= 2000,
        f"within {SCREEN_LINES} lines": len(text.splitlines()) <= SCREEN_LINES,
    }


def example_targets(python: str, job: Path) -> dict[str, bool]:
    (job.parent / "ranks").mkdir()
    for rank in range(EXAMPLE_RANKS):
        (job / f"run.{rank}.json").rename(job.parent / f"ranks/run.{rank}.json")
    variables = os.environ | {"PYTHONPATH": str(ROOT / "python"), "GPUWORK_HOME": str(built("."))}
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/many-ranks.md").read_text(), re.DOTALL)
    targets = {}
    for tool, example in zip(("Parquet", "DuckDB", "Dask"), examples, strict=True):
        (job.parent / "example.py").write_text(example)
        text = subprocess.check_output([python, "example.py"], cwd=job.parent, env=variables, text=True)
        print(text, end="", flush=True)
        if tool != "Parquet":
            targets[f"{tool} names rank {LATE} among {EXAMPLE_RANKS}"] = text.startswith(f"Rank {LATE} ")
    return targets


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--example-python", help="the Python that has pyarrow, DuckDB and Dask")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if shutil.disk_usage(folder).free < SCRATCH_BYTES:
            sys.exit(f"{folder} has less than {SCRATCH_BYTES / 1e9:.0f} GB free; TMPDIR names another place.")
        job = Path(folder, "derived")
        write_job(job, RANKS, OPERATIONS, LATE)
        targets = show_targets(job)
        if arguments.example_python:
            targets |= example_targets(arguments.example_python, job)
        return report_targets(targets)


if __name__ == "__main__":
    sys.exit(main())
