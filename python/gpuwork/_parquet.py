"""Writes a run's tables as Parquet, one input file at a time."""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gpuwork._command import inputs_of, output_of
from gpuwork._errors import InputError
from gpuwork._tables import REFERENCES, Tables

# Hive's name for a null would leave pyarrow unable to open a table that has no other partition.
_NO_RANK = -1


@dataclass
class _Part:
    """One input, as a report on disk."""

    report: Path
    source: str
    start_unix_ns: int | None


def _convert(path: Path, report: Path) -> _Part:
    output_of("export", path, "--format", "json", "-o", report)
    with report.open("rb") as file:
        # The writer puts these members before any of unbounded length.
        heading = dict(re.findall(rb'^  "(source|start_unix_ns)": (.*),$', file.read(1 << 16), re.MULTILINE))
    start = json.loads(heading[b"start_unix_ns"])
    return _Part(report, json.loads(heading[b"source"]), None if start is None else int(start))


def _shifted(table: pa.Table, offsets: dict[str, int]) -> pa.Table:
    for index, name in enumerate(table.column_names):
        if offsets.get(name):
            table = table.set_column(index, name, pc.add(table[name], offsets[name]))
    return table


class _Writer:
    """Numbers the rows and repetitions of each part on from those before it."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._folder, self._names = folder, names
        self._rows: Counter[str] = Counter()
        self._samples_by_rank: Counter[int] = Counter()
        self._empty: dict[str, tuple[pa.Table, int]] = {}
        self._parts = 0

    def add(self, tables: Tables, offset_ns: int) -> None:
        ranks = tables.ranks or {0}
        first_sample = max(self._samples_by_rank[rank] for rank in ranks)
        offsets = {"start_ns": offset_ns, "time_ns": offset_ns, "sample": first_sample}
        offsets |= {name: self._rows[target] for name, target in REFERENCES.items()}
        for name in self._names:
            table = _shifted(tables.joined(name), offsets | {"id": self._rows[name]})
            row_ranks = table["rank"].fill_null(_NO_RANK if tables.ranks else 0)
            table = table.drop_columns("rank")
            present = row_ranks.unique().to_pylist()
            for rank in present:
                self._write(name, table if len(present) == 1 else table.filter(pc.equal(row_ranks, rank)), rank)
            self._empty.setdefault(name, (table.schema.empty_table(), min(ranks)))
            self._rows[name] += len(table)
        for rank in ranks:
            self._samples_by_rank[rank] = first_sample + tables.samples
        self._parts += 1

    def finish(self) -> None:
        """A table without rows gets a file too, so that a query finds its columns."""
        self._parts = 0
        for name, (table, rank) in self._empty.items():
            if self._rows[name] == 0:
                self._write(name, table, rank)

    def _write(self, name: str, table: pa.Table, rank: int) -> None:
        partition = self._folder / name / f"rank={rank}"
        partition.mkdir(parents=True, exist_ok=True)
        with (partition / f"part-{self._parts}.parquet").open("xb") as file:
            pq.write_table(table, file, compression="zstd", store_schema=False)


def _write_tables(paths: Sequence[Path], scratch: Path, names: Sequence[str]) -> None:
    # Times count from the earliest start, which is known only when every input has been read.
    parts = [_convert(path, scratch / f"{number}.json") for number, path in enumerate(inputs_of(paths))]
    if other := next((part for part in parts if part.source != parts[0].source), None):
        raise InputError(f"results of {parts[0].source} and of {other.source} cannot be merged")
    if all(part.start_unix_ns is not None for part in parts):
        parts.sort(key=lambda part: part.start_unix_ns or 0)
    first_ns = min((part.start_unix_ns for part in parts if part.start_unix_ns is not None), default=0)
    writer = _Writer(scratch, names)
    for part in parts:
        offset_ns = 0 if part.start_unix_ns is None else part.start_unix_ns - first_ns
        writer.add(Tables(json.loads(part.report.read_bytes())), offset_ns)
        part.report.unlink()
    writer.finish()


def write_parquet(paths: Sequence[Path], folder: Path, names: Sequence[str]) -> None:
    """The tables appear only once all are whole."""
    is_new = not folder.exists()
    try:
        if not is_new and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} exists and is not an empty folder; remove it, or name another")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
            _write_tables(paths, Path(scratch), names)
            for name in names:
                Path(scratch, name).rename(folder / name)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from error
    finally:
        if is_new:
            with suppress(OSError):  # It goes only if a failure has left it empty.
                folder.rmdir()
