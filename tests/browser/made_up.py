"""Small reports whose every figure is known."""

import json
from pathlib import Path
from typing import Any

GPU = "GPU 0 (Made-up GPU)"


def columns(names: str, rows: list[tuple[Any, ...]]) -> dict[str, Any]:
    return {name: [row[i] for row in rows] for i, name in enumerate(names.split())}


def save(path: Path, report: dict[str, Any]) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(report))
    return path


def recording(slowdown: int = 1, text: str | None = None) -> dict[str, Any]:
    """GPU work from 5 s + 100 us to 5 s + 1,100 us. `text` stands in every place that a user names.

    Stream 7: an upload from 100 to 300, `solve` from 300 to 700, and `overlap` from 600 to 800.
    Stream 8: from 900 to 1,000 a thousand `tiny` of 50 ns, and at 1,100 a `last` of no length.
    """
    at, us = 5_000_000_000, 1000
    shape = {"grid": [slowdown, 2, 1], "block": [128, 1, 1], "registers": 32, "shared_bytes": 0}
    kernels = [text or "void ns::solve<float>(float*)", "overlap()", "tiny()", "last()"]
    operations = [
        (at + 100 * us, 200 * us, 4, 0, 8 << 20, 0, None),
        (at + 300 * us, 400 * us * slowdown, 0, 0, None, 1, None),
        (at + 600 * us, 200 * us, 1, 0, None, None, None),
        *[(at + 900 * us + 100 * i, 50, 2, 1, None, None, None) for i in range(1000)],
        (at + 1100 * us, 0, 3, 1, None, None, None),
    ]
    upload = {"kind": "copy", "name": "copy HtoD", "copy": "HtoD", "source": "pageable", "destination": "device"}
    return {
        "format": "gpuwork",
        "format_version": 1,
        "source": "record",
        "command": [text or "solver"],
        "commit": {"id": text or "1a2b3c4d"},
        "labels": {text or "team": f"{text or 'numerics'}{slowdown}"},
        "settings": {text or "api": text or "launch"},
        "warnings": [text] if text else [],
        "hosts": [{"name": text or "node", "cpu_model": text, "driver_version": text}],
        "devices": [{"id": 0, "name": text or "Made-up GPU", "uuid": text, "host": text or "node"}],
        "processes": [{"pid": 1, "program": text or "solver", "versions": {text or "cupti": text or "13"}}],
        "samples": [{"wall_ns": at + 2000 * us}],
        "timeline": {
            "names": ["cudaMemcpyAsync", text or "cudaLaunchKernel", text or "step"][: 2 if text else 3],
            "works": [{"kind": "kernel", "name": name, "shape": shape} for name in kernels] + [upload],
            "threads": [{"process": 0, "id": 1, "name": text or "main", "cpu_ns": 1000}],
            "streams": [{"process": 0, "device": 0, "id": stream} for stream in (7, 8)],
            "operations": columns("start_ns duration_ns work stream bytes call range", operations),
            "calls": columns(
                "start_ns duration_ns name thread result",
                [(at + 10 * us, 190 * us, 0, 0, 0), (at + 220 * us, 40 * us, 1, 0, 1 if text else 0)],
            ),
            "ranges": columns(
                "start_ns duration_ns name domain thread scope parent",
                [(at, 500 * us, 1 if text else 2, 1 if text else None, 0, "thread", None)],
            ),
        },
    }


def benchmarks(slowdown: float = 1, text: str | None = None) -> dict[str, Any]:
    """Uploads of three sizes at 10 GB/s and a kernel, in three processes."""

    def row(size: int) -> dict[str, Any]:
        def series(ns: float) -> dict[str, Any]:
            return {
                "count": 3,
                "median": ns,
                "min": ns,
                "p25": ns,
                "p75": ns,
                "max": 2 * ns,
                "values": [ns, ns, 2 * ns],
            }

        def sample(process: int) -> dict[str, Any]:
            ns = size / 10 * slowdown * (1 + (process - 1) / 1000)
            metric = "upload_ns" if size > 10_000 else "kernel_ns"
            copy = {"kind": "copy", "name": "copy HtoD", "copy": "HtoD", "source": "pinned", "destination": "device"}
            work = copy if size > 10_000 else {"kind": "kernel", "name": text or "spin()"}
            return {
                "sample": process,
                "metrics": {metric: series(ns), "busy_ns": series(ns), "wall_ns": series(4 * ns)},
                "work": [{"work": work, "count": 1, "bytes": size if work is copy else 0, "time_ns": series(ns)}],
                "phases": [{"name": text or "all", "metrics": {"wall_ns": series(ns)}}],
                "counters": {text or "items": 1},
            }

        workload, choice = text or "upload", text or "pinned"
        return {
            "name": f"{workload}/memory:{choice}/bytes:{size}",
            "workload": workload,
            "params": [{"name": "memory", "value": choice}, {"name": "bytes", "value": size}],
            "devices": [0],
            "samples": [sample(process) for process in range(3)],
        }

    report = recording(text=text)
    del report["timeline"]
    report["devices"][0]["attributes"] = {"pcie_generation": 4, "pcie_width": 16}
    rows = [row(size) for size in (10_000, 1 << 20, 4 << 20, 16 << 20)]
    failed = [{"name": text, "workload": text, "error": text}] if text else []
    return report | {"source": "bench", "samples": [{}, {}, {}], "benchmarks": rows + failed}
