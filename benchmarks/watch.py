#!/usr/bin/env python3
"""Checks `gpuwork watch` on a GPU. The jobs' folders stay in FOLDER.

hangs   Five jobs at once: a kernel spins plainly, in a graph traced whole and by node, and on one of two ranks, and one
        job only sleeps. It needs CuPy and mpirun.
slow    One step of 2,000 sleeps. It needs CuPy.
long    20 million launches under --keep 5s, and a job that is killed.
graphs  programs/llm.py in GPUWORK_SHARED decodes with a graph: untraced, under --graphs sample, and by node.
"""

import os
import re
import signal
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ROOT, Json, Word, built, gpuwork, output_of, result_of, run_chosen_check

JOB = ROOT / "benchmarks/programs/troubled_job.py"
STUCK_S = 5
LAUNCHES = 20_000_000
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
HANGS = {"plain": "plain", "graph": "graph", "node": "graph", "ranks": "ranks", "sleep": "sleep"}


def marked_line(name: str) -> int:
    return next(i + 1 for i, text in enumerate(JOB.read_text().splitlines()) if name in text.partition("  # ")[2])


def check_hang(folder: Path, name: str) -> dict[str, bool]:
    options = ["--stuck", f"{STUCK_S}s", *["--graphs", "node"] * (name == "node"), "-o", str(folder / name)]
    command = [*MPIRUN * (name == "ranks"), *gpuwork("watch", *options, "--", sys.executable, JOB, HANGS[name])]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as job:
        assert job.stdout
        lines = [(time.time(), line) for line in job.stdout]
    print("".join(line for _, line in lines if not line.startswith("begins")))
    alarms = [at for at, line in lines if line.startswith("gpuwork: Stuck")]
    if name == "sleep" or len(alarms) != 1:
        return {f"{name}: {len(alarms)} alarms": job.returncode == 0 and len(alarms) == (name != "sleep")}
    late_s = alarms[0] - min(float(line.split()[1]) for _, line in lines if line.startswith("begins")) - STUCK_S
    (stuck,) = result_of("show", next((folder / name).glob("stuck-*.json")))["stuck"]
    found = (stuck["kernel"], (stuck["where"] or {}).get("line"), stuck["rank"], stuck["ended_ns"] is not None)
    right = ("graph" if name == "graph" else "spin", marked_line(name), 1 if name == "ranks" else None, True)
    return {f"{name}: {found}, {late_s:.2f} s after --stuck (2 s)": found == right and 0 <= late_s <= 2}


def check_hangs(folder: Path) -> dict[str, bool]:
    with ThreadPoolExecutor(len(HANGS)) as pool:
        return {
            text: met for each in pool.map(lambda name: check_hang(folder, name), HANGS) for text, met in each.items()
        }


def check_slow(folder: Path) -> dict[str, bool]:
    output_of(gpuwork("watch", "-o", folder / "slow", "--", sys.executable, JOB, "slow"))
    kept = [result_of("show", report)["slow_step"] for report in (folder / "slow").glob("slow-*.json")]
    lines = [((each["gap"] or {}).get("where") or {}).get("line") for each in kept]
    return {
        "the planted step is kept, with its line": marked_line("slow") in lines,
        f"{len(kept) - 1} others are kept (5)": len(kept) <= 6,
    }


def resident_mb(pid: int) -> float:
    """With its children."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    return own + sum(resident_mb(int(child)) for child in children)


def check_long(folder: Path) -> dict[str, bool]:
    def watch(name: str) -> list[Word]:
        return gpuwork(
            "watch", "--keep", "5s", "-o", folder / name, "--", built("tests/guest"), "launches", f"{LAUNCHES}"
        )

    memory: list[float] = []
    disk: list[float] = []
    with subprocess.Popen(watch("long")) as job:
        while job.poll() is None:
            time.sleep(1)
            try:
                memory.append(resident_mb(job.pid))
                disk.append(sum(file.stat().st_size for file in (folder / "long").rglob("*")) / 1e6)
            except OSError:
                continue
    totals = result_of("show", folder / "long")["whole_job"]
    with subprocess.Popen(watch("killed"), process_group=0) as job:
        time.sleep(8)
        os.killpg(job.pid, signal.SIGKILL)
    last_s = result_of("show", folder / "killed")["devices"][0]["span_ns"] / 1e9
    first, later = max(memory[:60]), max(memory[60:], default=float("inf"))
    return {
        f"memory peaks at {first:.0f} MB in the first minute, and {later:.0f} MB in {len(memory) - 60} s more": later
        <= 1.05 * first,
        f"the folder holds at most {max(disk):.0f} MB (100)": max(disk) < 100,
        f"{totals['kernel_count']:,} launches are counted": totals["kernel_count"] == LAUNCHES and not totals["loss"],
        f"after a kill, {last_s:.1f} s open (5)": last_s >= 5,
    }


def kernel_shares(summary: Json) -> dict[str, float]:
    kernels = summary["steady"]["kernels"]
    return {each["name"]: each["total_ns"] / sum(other["total_ns"] for other in kernels) for each in kernels}


def check_graphs(folder: Path) -> dict[str, bool]:
    def token_ms(*recorder: Word) -> float:
        said = output_of([*recorder, sys.executable, Path(os.environ["GPUWORK_SHARED"], "programs/llm.py"), "graph"])
        print(said, end="")
        return statistics.mean(map(float, re.findall(r"[\d.]+", said.partition("ms/token")[2])))

    def record(graphs: str) -> list[Word]:
        return gpuwork("record", "-q", "--no-calibration", "--graphs", graphs, "-o", folder / f"{graphs}.json.gz", "--")

    untraced, sampled, _ = token_ms(), token_ms(*record("sample")), token_ms(*record("node"))
    scaled, full = (kernel_shares(result_of("show", folder / f"{each}.json.gz")) for each in ("sample", "node"))
    points = 100 * max(abs(scaled.get(name, 0) - share) for name, share in list(full.items())[:10])
    ratio = sampled / untraced
    return {
        f"a token takes {ratio:.3f} times its untraced {untraced:.3f} ms (1.15)": ratio <= 1.15,
        f"the ten largest kernels' shares are within {points:.2f} points (2)": points <= 2,
    }


if __name__ == "__main__":
    CHECKS = {"hangs": check_hangs, "slow": check_slow, "long": check_long, "graphs": check_graphs}
    sys.exit(run_chosen_check(__doc__, CHECKS))
