"""A report's tables in Arrow, with what their indexes point to joined in."""

from typing import Any

import pyarrow as pa

from gpuwork._columns import Columns, column, columns_of, taken
from gpuwork._own_code import own_frames

# The columns that stay numbers of rows, and the tables whose `id` they hold.
REFERENCES = {
    "call_id": "calls",
    "event_call_id": "calls",
    "range_id": "ranges",
    "parent_range_id": "ranges",
    "stack_id": "stacks",
    "parent_stack_id": "stacks",
}

_SHAPE = (
    *(f"{part}_{axis}" for part in ("grid", "block", "cluster") for axis in "xyz"),
    *("registers", "shared_bytes", "local_bytes"),
)
_WORK = ("kind", "name", *_SHAPE, "copy", "source", "destination", "copies", "in_graph")
_STATISTICS = ("count", "median", "trimmed_mean", "min", "p25", "p75", "max")


def _flat_shape(holder: dict[str, Any]) -> dict[str, Any]:
    shape = dict(holder.get("shape") or {})
    for part in ("grid", "block", "cluster"):
        shape |= zip((f"{part}_{axis}" for axis in "xyz"), shape.pop(part, None) or (), strict=False)
    return shape


class Tables:
    """Keeps the report's columns as they are, and joins a table when it is asked for."""

    def __init__(self, report: dict[str, Any]) -> None:
        timeline, processes, devices = report["timeline"], report["processes"], report["devices"]
        self.ranks: set[int] = {process["rank"] for process in processes} - {None}
        self.samples = len(report["samples"])
        self._only_rank = min(self.ranks) if len(self.ranks) == 1 else None
        self._names = column("name", timeline["names"])
        self._processes = columns_of(processes, ("rank", "sample", "host", "pid"))
        self._devices = columns_of(
            ({"device": each["id"], "device_name": each["name"], "device_uuid": each["uuid"]} for each in devices),
            ("device", "device_name", "device_uuid"),
        )
        self._device_places = self._places_of_devices(report)
        self._frames = columns_of(
            (frame | {"line": frame["line"] or None} for frame in timeline["frames"]),
            ("file", "line", "function", "library", "whole_function"),
        )
        own = column("frame", own_frames(report))
        self._lines = {name: self._frames[name].take(own) for name in ("file", "line", "function")}
        self._works = self._works_of(timeline["works"])
        threads = columns_of(timeline["threads"], ("id", "name", "process"))
        self._threads = {"thread": threads["id"], "thread_name": threads["name"]}
        self._threads |= taken(self._processes, threads["process"])
        streams = columns_of(timeline["streams"], ("id", "context", "multiprocessors", "device", "process"))
        self._streams = {"stream": streams["id"], **{name: streams[name] for name in ("context", "multiprocessors")}}
        self._streams |= taken(self._devices, streams["device"]) | taken(self._processes, streams["process"])
        self._stored = {
            table: {name: column("index" if self._is_index(name) else name, each) for name, each in columns.items()}
            for table, columns in timeline.items()
            if isinstance(columns, dict)
        }
        self._lists = {
            "benchmarks": self._benchmarks_of(report["benchmarks"]),
            "counters": self._counters_of(report["counters"]),
            "processes": columns_of(processes, ("rank", "sample", "host", "pid", "program")),
        }

    def joined(self, table: str) -> pa.Table:
        return pa.table(self._lists[table] if table in self._lists else self._timeline_table(table))

    def rows_in(self, table: str) -> int:
        return len(next(iter(self._stored[table].values())))

    @staticmethod
    def _is_index(name: str) -> bool:
        return name in ("name", "domain", "group", "members")

    def _timeline_table(self, table: str) -> Columns:
        stored, rows = self._stored[table], self.rows_in(table)
        columns: Columns = {"id": pa.array(range(rows), pa.int64())} if table in REFERENCES.values() else {}
        for name, values in stored.items():
            columns |= self._resolved(table, name, values)
        if table in ("waits", "coefficients"):
            # Their time, thread and line are those of their call.
            columns |= taken(self._timeline_table("calls"), stored["call"])
            del columns["id"], columns["result"]
        elif table == "collectives":
            # One without a kernel has no stream to give it a process.
            columns |= taken(self._processes, stored["process"])
        elif table in ("telemetry", "live_samples"):
            columns |= taken(self._device_places, stored["device"])
        return columns | self._rank_column(columns.get("rank"), rows)

    def _resolved(self, table: str, name: str, values: pa.Array) -> Columns:
        """What a stored column becomes."""
        if self._is_index(name):
            return {name: self._names.take(values)}
        match name:
            case "work":
                return taken(self._works, values)
            case "stream":
                return taken(self._streams, values)
            case "event_stream":
                return {name: self._streams["stream"].take(values)}
            case "thread":
                return taken(self._threads, values)
            case "process":
                return taken(self._processes, values)
            case "device":
                return taken(self._devices, values)
            case "frame":
                return taken(self._frames, values)
            case "stack":
                return {"stack_id": values} | taken(self._lines, values)
            case "parent":
                return {"parent_range_id" if table == "ranges" else "parent_stack_id": values}
            case "range":
                return {"range_id": values, name: self._names.take(self._stored["ranges"]["name"].take(values))}
            case "call" | "event_call":
                return {f"{name}_id": values}
        return {name: values}

    def _rank_column(self, known: pa.Array | None, rows: int) -> Columns:
        """In the file of one rank, everything is that rank's."""
        ranks = pa.nulls(rows, pa.int64()) if known is None else known
        return {"rank": ranks if self._only_rank is None else ranks.fill_null(self._only_rank)}

    def _places_of_devices(self, report: dict[str, Any]) -> Columns:
        """A GPU's readings belong to the lowest rank that ran work on it."""
        ranks: dict[int, int] = {}
        for stream in report["timeline"]["streams"]:
            if (rank := report["processes"][stream["process"]]["rank"]) is not None:
                ranks[stream["device"]] = min(rank, ranks.get(stream["device"], rank))
        rows = ({"rank": ranks.get(index), "host": each["host"]} for index, each in enumerate(report["devices"]))
        return columns_of(rows, ("rank", "host"))

    def _works_of(self, works: list[dict[str, Any]]) -> Columns:
        def flat(work: dict[str, Any]) -> dict[str, Any]:
            unknown = {key: None for key in ("copy", "source", "destination") if work[key] == "unknown"}
            return work | _flat_shape(work) | unknown | ({} if work["kind"] == "copy" else {"copies": None})

        peers = columns_of(works, ("source_device", "destination_device"))
        peers = {name: self._devices["device"].take(index) for name, index in peers.items()}
        return columns_of(map(flat, works), _WORK) | peers

    def _benchmarks_of(self, benchmarks: list[dict[str, Any]]) -> Columns:
        rows = [
            benchmark | {"sample": sample["sample"], "metric": metric} | statistics
            for benchmark in benchmarks
            for sample in benchmark["samples"]
            for metric, statistics in sample["metrics"].items()
        ]
        return columns_of(rows, ("name", "cache", "sample", "metric", *_STATISTICS)) | self._rank_column(
            None, len(rows)
        )

    def _counters_of(self, counters: list[dict[str, Any]]) -> Columns:
        rows = [
            each | _flat_shape(each) | {"metric": metric, "value": value}
            for each in counters
            for metric, value in each["values"].items()
        ]
        names = ("kernel", "benchmark", *_SHAPE, "variant", "launches", "metric", "value")
        return columns_of(rows, names) | self._rank_column(None, len(rows))
