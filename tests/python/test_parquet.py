"""Run.to_parquet, and the examples of its page in the manual."""

import gzip
import json
import re
import shutil
import subprocess
import sys

import duckdb
import pyarrow.parquet as pq
import pytest

import gpuwork
from gpuwork import _parquet

IDS = {"id", "call_id", "event_call_id", "range_id", "parent_range_id", "stack_id", "parent_stack_id"}


def write_job(root, folder, repetitions=1):
    """Three ranks, of which the last starts first."""
    report = json.loads(gzip.decompress((root / "tests/data/h100_copies.json.gz").read_bytes()))
    start = int(report["start_unix_ns"])
    folder.mkdir()
    (folder / "notes.txt").write_text("no result")
    for repetition in range(repetitions):
        for rank in range(3):
            report |= {"world_size": 3, "start_unix_ns": str(start + repetition * 10**12 - rank * 1001)}
            report["processes"][0] |= {"rank": rank, "pid": 100 + rank}
            report["devices"][0] |= {"id": rank, "uuid": f"GPU-{rank}"}
            (folder / f"run\n{9 - repetition}.{rank}.json").write_text(json.dumps(report))
    return gpuwork.load(folder)


def rows_of(table):
    names = sorted(set(table.column_names) - IDS)
    return sorted(repr(row) for row in table.select(names).to_pylist())


def test_a_job_written_file_by_file_equals_the_merged_run(root, tmp_path, monkeypatch):
    run = write_job(root, tmp_path / "job")
    read, output_of = [], _parquet.output_of
    monkeypatch.setattr(_parquet, "output_of", lambda *words: read.append(words[1]) or output_of(*words))
    out = run.to_parquet(tmp_path / "a/out")
    assert len(read) == 3 and all(path.is_file() for path in read) and "summary" not in vars(run)
    assert sorted(path.name for path in out.iterdir()) == sorted(run.table_names)
    assert sorted(path.name for path in (out / "operations").iterdir()) == ["rank=0", "rank=1", "rank=2"]
    for name in run.table_names:
        assert rows_of(pq.read_table(out / name)) == rows_of(run.table(name)), name


def test_ids_join_across_ranks_and_repetitions(root, tmp_path):
    run = write_job(root, tmp_path / "job", repetitions=2)
    out = run.to_parquet(tmp_path / "out")
    pairs = duckdb.sql(f"""
        select o.sample, o.rank = c.rank and o.sample = c.sample, min(o.start_ns) > 1e12, count(*)
        from '{out}/operations/*/*.parquet' o
        join '{out}/calls/*/*.parquet' c on o.call_id = c.id group by all order by 1""").fetchall()
    half = len(run.table("operations")["call_id"].drop_null()) // 2
    assert pairs == [(0, True, False, half), (1, True, True, half)]


def test_one_file_is_split_into_its_ranks_and_no_rank_is_rank_0(root, built, tmp_path):
    job = write_job(root, tmp_path / "job")
    subprocess.run([built("bin/gpuwork"), "export", tmp_path / "job", "-o", tmp_path / "job.json"], check=True)
    out = gpuwork.load(tmp_path / "job.json").to_parquet(tmp_path / "merged")
    assert rows_of(pq.read_table(out / "operations")) == rows_of(job.table("operations"))
    out = gpuwork.load(root / "tests/data/journal_v1").to_parquet(tmp_path / "plain")
    assert set(pq.read_table(out / "operations")["rank"].to_pylist()) == {0}


def test_nothing_is_overwritten_and_a_failure_leaves_nothing(root, tmp_path):
    run = write_job(root, tmp_path / "job")
    for taken in ("job", "job/notes.txt"):
        with pytest.raises(gpuwork.InputError, match="not an empty folder"):
            run.to_parquet(tmp_path / taken)
    with pytest.raises(gpuwork.InputError, match="cannot write to"):
        run.to_parquet(tmp_path / "job/notes.txt/out")
    shutil.copy(root / "examples/reports/h100_a.json", tmp_path / "job/z.json")
    with pytest.raises(gpuwork.InputError, match="record and of bench cannot be merged"):
        run.to_parquet(tmp_path / "out")
    (tmp_path / "job/z.json").write_text("{")
    with pytest.raises(gpuwork.InputError, match="z.json"):
        run.to_parquet(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["job"]


def test_the_manuals_examples_run_and_it_names_every_column(root, tmp_path):
    page = (root / "docs/python-reports.md").read_text()
    run = write_job(root, tmp_path / "ranks")
    shutil.copy(root / "tests/data/h200_live.json.gz", tmp_path / "run.json")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        assert subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout
    stored = (root / "docs/report-format.md").read_text()
    for name in run.table_names:
        assert f"`{name}`" in page
        for column in run.table(name).column_names:
            assert f"`{re.sub('_[yz]$', '_x', column)}`" in page + stored, column
