"""What `bench` and `sweep` give. The figures and their wording are those of a report."""

from __future__ import annotations

import html
import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, overload

from gpuwork import _native
from gpuwork._arguments import context_with, report_path
from gpuwork._errors import InputError
from gpuwork._native import Json


@dataclass(frozen=True)
class Work:
    """The launches in one call that have the same name and shape: how many, and their time and bytes together."""

    name: str
    count: int
    time_ns: float
    bytes: int


class Reported:
    """Rows that the library can show and save."""

    def __init__(self, documents: Iterable[str]) -> None:
        self.documents = tuple(documents)

    @cached_property
    def summary(self) -> Json:
        """What `gpuwork show --format json` prints for the report."""
        summary: Json = _native.call("describe", {"documents": self.documents, "format": "json"})["summary"]
        return summary

    def save(self, path: str | os.PathLike[str], labels: Mapping[str, object] | None = None) -> Path:
        """Writes an ordinary report, of one process."""
        target = report_path(path)
        if not self.documents:
            raise InputError("nothing was measured, so there is no report")
        _native.call("save", {"documents": self.documents, "path": str(target)} | context_with(labels))
        return target

    def __str__(self) -> str:
        if not self.documents:
            return "not measured"
        text: str = _native.call("describe", {"documents": self.documents, "format": "text"})["text"]
        return "\n".join([text.strip("\n"), *(f"warning: {warning}" for warning in self.summary["warnings"])])

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre; overflow-x: auto">{html.escape(str(self))}</pre>'


def _median(metric: str, meaning: str) -> Any:  # noqa: ANN401
    return property(lambda self: self.metrics.get(metric, 0.0 if self.measured else math.nan), doc=meaning)


class Result(Reported):
    """One function's figures. Each time is the median over the timed calls, and 0 if there was no such work.

    A row that a command leaves out of this process is not `measured`, and its times are NaN.
    """

    kernel_ns: float = _median("kernel_ns", "The sum of the kernels' times.")
    busy_ns: float = _median("busy_ns", "The time in which any GPU work runs.")
    upload_ns: float = _median("upload_ns", "The sum of the times of copies from the host.")
    download_ns: float = _median("download_ns", "The sum of the times of copies to the host.")
    device_copy_ns: float = _median("device_copy_ns", "The sum of the times of copies within and between GPUs.")
    memset_ns: float = _median("memset_ns", "The sum of the memsets' times.")
    wall_ns: float = _median("wall_ns", "From before the call until the host has seen the GPU idle.")

    def __init__(
        self, name: str, params: Mapping[str, int | str], document: str | None = None, samples_ns: Iterable[float] = ()
    ) -> None:
        super().__init__([document] if document else [])
        self.name = name
        self.params = dict(params)
        self.measured = document is not None
        self.samples_ns = list(samples_ns)  # `busy_ns` of each timed call.

    @property
    def _row(self) -> Json:
        return next(iter(self.summary["benchmarks"]), {})

    @property
    def metrics(self) -> dict[str, float]:
        """The median of each of the report's metrics that occurred."""
        return {name: float(metric["median"]) for name, metric in self._row.get("metrics", {}).items()}

    @property
    def untraced_wall_ns(self) -> float:
        """`wall_ns` with tracing off. NaN where tracing cannot be turned off."""
        return self.metrics.get("untraced_wall_ns", math.nan)

    @property
    def kernels(self) -> list[Work]:
        """In the order of their first launches."""
        return self._work("kernel")

    @property
    def copies(self) -> list[Work]:
        return self._work("copy")

    def _work(self, kind: str) -> list[Work]:
        found = (work for work in self._row.get("work", ()) if work["kind"] == kind)
        return [Work(work["name"], work["count"], float(work["time_ns"]["median"]), work["bytes"]) for work in found]

    @property
    def bytes_per_second(self) -> float | None:
        return (self._row.get("bandwidth") or {}).get("bytes_per_second")

    @property
    def share_of_limit(self) -> float | None:
        """`bytes_per_second` as a share of the memory's bandwidth, or for copies of the link's."""
        return (self._row.get("bandwidth") or {}).get("share_of_limit")

    @property
    def flops_per_second(self) -> float | None:
        return self._row.get("flops_per_second")

    @property
    def roofline(self) -> list[Json]:
        """For each kernel, its occupancy and what limits it, with its `counters` if those were asked for."""
        return list(self.summary["qualification"]["roofline"])

    @property
    def source_lines(self) -> list[Json]:
        """With `source=True`, the lines at which the kernels wait."""
        return list(self.summary["source_lines"])

    @property
    def verified(self) -> bool | None:
        """None without a check."""
        return self._row.get("verified")

    @property
    def warnings(self) -> list[str]:
        no_work = ["It launched no GPU work."] if self.measured and not self._row["work"] else []
        return [*no_work, *self._row.get("warnings", ()), *self.summary["warnings"]]


class Results(Reported, Sequence[Result]):
    """Several results, as one table and one report."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._results = tuple(results)
        for result in self._results:
            if not isinstance(result, Result):
                raise InputError(f"expected results of gpuwork.bench, but got {type(result).__name__}")
        for name, count in Counter(result.name for result in self._results).items():
            if count > 1:
                raise InputError(f"{count} results are named {name}; give each its own name or params")
        super().__init__(document for result in self._results for document in result.documents)

    def __len__(self) -> int:
        return len(self._results)

    @overload
    def __getitem__(self, position: int) -> Result: ...
    @overload
    def __getitem__(self, position: slice) -> Results: ...
    def __getitem__(self, position: int | slice) -> Result | Results:
        return Results(self._results[position]) if isinstance(position, slice) else self._results[position]

    def records(self) -> list[Json]:
        """A dict for each row with its name, parameters and metrics, as pandas.DataFrame takes them."""
        return [{"name": result.name} | result.params | result.metrics for result in self._results]
