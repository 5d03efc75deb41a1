"""Derives the ranks of a data-parallel job from one real recording of a training loop.

Five of its steps are repeated, and the last kernel before each step's optimizer becomes an all-reduce. That ends on all
ranks at once, and each rank reaches it at a time of its own. The files hold timelines, and no summary.
"""

import gzip
import json
import random
from pathlib import Path
from typing import Any

from harness import ROOT, Json

RECORDING = ROOT / "tests/data/corpus/torch_gradient_log.mended.json.gz"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
ALL_REDUCE_NS = 1_500_000  # For a rank that is there at once.
JITTER_NS = 100_000
LATE_NS = 800_000
GPUS_A_HOST = 8

Table = dict[str, list[Any]]


def rows_of(table: Table, first: int, end: int) -> Table:
    return {name: column[first:end] for name, column in table.items()}


def shifted(column: list[Any], by: int) -> list[Any]:
    return [None if value is None else value + by for value in column]


def last_round(timeline: Json) -> dict[str, Table]:
    """What lies between the last two times that the host reads its log, counted from its first call."""
    waits = timeline["waits"]
    first, end = waits["call"][-3] + 1, waits["call"][-1] + 1
    start_ns = timeline["calls"]["start_ns"][first]
    operations, ranges = timeline["operations"], timeline["ranges"]
    tables = {
        "calls": rows_of(timeline["calls"], first, end),
        "operations": rows_of(operations, sum(t < start_ns for t in operations["start_ns"]), len(operations["call"])),
        "ranges": rows_of(ranges, sum(t < start_ns for t in ranges["start_ns"]), len(ranges["name"])),
        "waits": rows_of(waits, -2, len(waits["call"])),
    }
    for table in tables.values():
        for name, by in (("start_ns", -start_ns), ("call", -first)):
            if name in table:
                table[name] = shifted(table[name], by)
        for name in table.keys() & {"range", "parent"}:
            table[name] = [None] * len(table[name])
    return tables


def add_all_reduces(tables: dict[str, Table], works: list[Json]) -> None:
    """The GPU's later work moves back, and the host waits for that at the end of the round."""
    operations, calls = tables["operations"], tables["calls"]
    updates = ["Adam" in works[work]["name"] or "multi_tensor" in works[work]["name"] for work in operations["work"]]
    works.append(works[1] | {"name": ALL_REDUCE})
    delay = 0
    for row in range(len(updates)):
        operations["start_ns"][row] += delay
        if updates[row + 1 : row + 2] == [True] and not any(updates[max(row - 20, 0) : row + 1]):
            operations["work"][row], operations["bytes"][row] = len(works) - 1, None
            delay += ALL_REDUCE_NS - operations["duration_ns"][row]
            operations["duration_ns"][row] = ALL_REDUCE_NS
    wait = tables["waits"]["call"][0]
    calls["duration_ns"][wait] += delay
    calls["start_ns"][wait + 1 :] = shifted(calls["start_ns"][wait + 1 :], delay)


def add_stacks(tables: dict[str, Table], works: int) -> Json:
    """`record` notes stacks by default, so each kind of work gets a line."""
    operations, calls = tables["operations"], tables["calls"]
    operations["stack"] = operations["work"]
    of_call = dict(zip(operations["call"], operations["stack"], strict=True))
    calls["stack"] = [of_call.get(call, 0) for call in range(len(calls["name"]))]
    return {
        "frames": [{"file": "/job/train.py", "line": 10 + work, "function": "step"} for work in range(works)],
        "stacks": {"frame": list(range(works)), "parent": [None] * works},
    }


def repeated(tables: dict[str, Table], operations: int) -> dict[str, Table]:
    calls = tables["calls"]
    period_ns = calls["start_ns"][-1] + calls["duration_ns"][-1] + 50_000
    whole: dict[str, Table] = {name: {column: [] for column in table} for name, table in tables.items()}
    for number in range(-(-operations // len(tables["operations"]["call"]))):
        offsets = {"start_ns": 10**10 + number * period_ns, "call": number * len(calls["name"])}
        for name, table in tables.items():
            for column, values in table.items():
                whole[name][column] += shifted(values, offsets[column]) if column in offsets else values
    return whole


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def write_job(folder: Path, ranks: int, operations: int, late: int | None) -> None:
    """Each rank has at least so many operations. On the late one, the kernel before each all-reduce is slow."""
    report = json.loads(gzip.decompress(RECORDING.read_bytes()))
    recorded = report.pop("timeline")
    report.pop("summary", None)
    tables = last_round(recorded)
    add_all_reduces(tables, recorded["works"])
    timeline = {key: recorded[key] for key in ("names", "works", "threads", "streams")}
    timeline |= add_stacks(tables, len(recorded["works"])) | repeated(tables, operations)
    starts, durations = (timeline["operations"].pop(column) for column in ("start_ns", "duration_ns"))
    all_reduces = [row for row, work in enumerate(timeline["operations"]["work"]) if work == len(recorded["works"]) - 1]
    other_columns = compact(timeline.pop("operations"))[1:]
    other_tables = compact(timeline)[1:]
    start_texts, duration_texts = list(map(str, starts)), list(map(str, durations))
    report["samples"] = [{"start_ns": 0, "wall_ns": starts[-1] + 10**9, "exit_status": 0}]
    folder.mkdir()
    for rank in range(ranks):
        chance = random.Random(rank)
        for row in all_reduces:
            delay = chance.randrange(JITTER_NS) + (LATE_NS if rank == late else 0)
            duration_texts[row - 1] = str(durations[row - 1] + delay)
            start_texts[row], duration_texts[row] = str(starts[row] + delay), str(durations[row] - delay)
        host = f"node{rank // GPUS_A_HOST}"
        report |= {"job": "derived", "world_size": ranks}
        report["hosts"][0]["name"] = host
        report["devices"][0] |= {"id": rank % GPUS_A_HOST, "uuid": f"GPU-{rank:08x}", "host": host}
        report["processes"][0] |= {"rank": rank, "pid": 1000 + rank, "host": host}
        (folder / f"run.{rank}.json").write_text(
            f'{compact(report)[:-1]},"timeline":{{"operations":{{"start_ns":[{",".join(start_texts)}],'
            f'"duration_ns":[{",".join(duration_texts)}],{other_columns},{other_tables}}}'
        )
