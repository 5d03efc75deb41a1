"""The examples of the manual's page on many ranks."""

import re
import subprocess
import sys

import gpuwork


def test_duckdb_and_dask_find_the_rank_and_the_time_that_show_does(root, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    from derived_ranks import write_job

    write_job(tmp_path / "ranks", ranks=11, operations=2000, late=10)
    late = gpuwork.load(tmp_path / "ranks").summary["balance"]["late"]
    assert late["rank"] == 10

    outputs = []
    for example in re.findall(r"```python\n(.*?)```", (root / "docs/many-ranks.md").read_text(), re.DOTALL):
        (tmp_path / "example.py").write_text(example)
        outputs.append(subprocess.check_output([sys.executable, "example.py"], cwd=tmp_path, text=True))
    answer = f"Rank 10 held the others up for {late['held_up_ns'] / 1e6:.1f} ms\n"
    assert outputs == ["", answer, answer]
