"""A run that lies in files: its summary, its tables, and its Parquet."""

from __future__ import annotations

import html
import io
import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gpuwork._command import output_of
from gpuwork._errors import Error, InputError

if TYPE_CHECKING:
    import pyarrow

    from gpuwork._tables import Tables

AnyPath = str | os.PathLike[str]

TABLE_NAMES = (
    "operations",
    "calls",
    "ranges",
    "waits",
    "allocations",
    "overheads",
    "telemetry",
    "live_samples",
    "coefficients",
    "stacks",
    "host_samples",
    "collectives",
    "benchmarks",
    "counters",
    "processes",
)


def _need_pyarrow() -> None:
    try:
        import pyarrow  # noqa: F401
    except ImportError as error:
        raise ImportError(f"gpuwork's tables need pyarrow: pip install pyarrow ({error})", name="pyarrow") from None


def _path_of(given: object) -> Path:
    if not isinstance(given, str | bytes | os.PathLike):
        raise InputError(f"expected a path, but got {type(given).__name__}")
    name = os.fsdecode(given)
    if not name or "\0" in name:
        raise InputError(f"{name!r} is not a path")
    return Path(os.path.expanduser(name)).absolute()


class Run:
    """One run, in any files that the command opens. Nothing is read before it is first needed."""

    table_names = TABLE_NAMES

    def __init__(self, paths: AnyPath | Iterable[AnyPath]) -> None:
        if isinstance(paths, str | bytes | os.PathLike | io.IOBase) or not isinstance(paths, Iterable):
            paths = [paths]
        self.paths: tuple[Path, ...] = tuple(map(_path_of, paths))
        if not self.paths:
            raise InputError("a run needs at least one path")

    def _stamps(self) -> dict[Path, tuple[int, int, int]]:
        states = {path: path.stat() for path in self.paths if path.is_file()}
        return {path: (state.st_ino, state.st_size, state.st_mtime_ns) for path, state in states.items()}

    @cached_property
    def _first_stamps(self) -> dict[Path, tuple[int, int, int]]:
        return self._stamps()

    def _unchanged_paths(self) -> tuple[Path, ...]:
        """Each part is read when it is first needed, and all must come from the same files."""
        first, now = self._first_stamps, self._stamps()
        for path, stamp in first.items():
            if now.get(path, stamp) != stamp:
                raise InputError(f"{path} has changed since this run first read it; load it again")
        return self.paths

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What `gpuwork show --format json` prints."""
        summary: dict[str, Any] = json.loads(output_of("show", "--format", "json", *self._unchanged_paths()))
        return summary

    def table(self, name: str) -> pyarrow.Table:
        """One of `table_names`, with names, shapes, streams, devices, ranks and the user's lines joined in."""
        if name not in TABLE_NAMES:
            raise InputError(f"there is no table {name!r}; there are {', '.join(TABLE_NAMES)}")
        return self._tables.joined(name)

    def to_parquet(self, folder: AnyPath) -> Path:
        """Writes FOLDER/TABLE/rank=N/*.parquet, holding one input file at a time. The folder must be new or empty."""
        _need_pyarrow()
        from gpuwork._parquet import write_parquet

        target = _path_of(folder)
        write_parquet(self._unchanged_paths(), target, TABLE_NAMES)
        return target

    @cached_property
    def _tables(self) -> Tables:
        _need_pyarrow()
        from gpuwork._tables import Tables

        return Tables(json.loads(output_of("export", "--format", "json", *self._unchanged_paths())))

    @cached_property
    def _text(self) -> str:
        return output_of("show", *self._unchanged_paths()).decode(errors="replace").rstrip()

    def __str__(self) -> str:
        """What `gpuwork show` prints, with the run's warnings."""
        return "\n".join([self._text, *(f"warning: {warning}" for warning in self.summary["warnings"])])

    def __repr__(self) -> str:
        """It reads nothing, since debuggers and tracebacks call it."""
        more = f" and {len(self.paths) - 1} more" if len(self.paths) > 1 else ""
        return f"<gpuwork.Run {str(self.paths[0])!r}{more}{self._contents()}>"

    def _contents(self) -> str:
        if "summary" not in vars(self):
            return ""
        counts = {
            "GPU": len(self.summary["devices"]),
            "kernel": sum(device["kernel_count"] for device in self.summary["devices"]),
            "finding": len(self.summary["findings"]),
        }
        if self.summary["benchmarks"]:
            counts = {"benchmark": len(self.summary["benchmarks"])}
        parts = [f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items()]
        return ": " + ", ".join(parts if self.summary["complete"] else [*parts, "incomplete"])

    def _repr_html_(self) -> str:
        try:
            text = str(self)
        except Error as error:
            text = f"{self!r}\n{error}"
        return f'<pre style="white-space: pre; overflow-x: auto">{html.escape(text)}</pre>'


def _read_stream(path: Path | None) -> Run:
    """A pipe, or standard input for None, can be read only once. So the run keeps it as a temporary report."""
    folder = tempfile.mkdtemp(prefix="gpuwork-")
    run = Run(Path(folder, "run.json"))
    owner = os.getpid()
    weakref.finalize(run, lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None)
    with open(0 if path is None else path, "rb", closefd=path is not None) as stream:
        output_of("export", "-", "--format", "json", "-o", run.paths[0], stdin=stream)
    return run


def load(path: AnyPath | Iterable[AnyPath]) -> Run:
    """Opens a report, a journal, another tool's file, a folder of them, or several paths as one run.

    One file is read at once, and raises InputError if it cannot be. A folder or several files are read when they are
    first needed, so that `to_parquet` never holds them all.
    """
    run = Run(path)
    for each in run.paths if path != "-" else ():
        try:
            each.stat()
        except OSError as error:
            raise InputError(f"{each}: {error.strerror}") from None
    if len(run.paths) > 1 or run.paths[0].is_dir():
        return run
    if path == "-" or run.paths[0].is_fifo():
        run = _read_stream(None if path == "-" else run.paths[0])
    run.summary  # noqa: B018
    return run
