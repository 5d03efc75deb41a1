"""Times `gpuwork fleet` on 1,000 reports derived from a real one: fleet_speed.py GPUWORK REPORT

Every time gets a little noise, copies drift by up to 30% from node to node, and three nodes get half the link speed.
"""

import gzip
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

NODES = 1000
NARROW = {17, 500, 999}
LINK_TIMES = {"upload_ns", "download_ns", "transfer_cost_ns", "busy_ns"}


def derive(report: dict[str, Any], medians: list[tuple[dict[str, Any], str, float]], node: int) -> str:
    link = random.uniform(1, 1.3) * (2 if node in NARROW else 1)
    for series, name, median in medians:
        series["median"] = median * random.gauss(1, 0.002) * (link if name in LINK_TIMES else 1)
    report["devices"][0] |= {"uuid": f"GPU-{node}", "host": f"node{node}"}
    return json.dumps(report)


def main(gpuwork: str, source: str) -> int:
    content = Path(source).read_bytes()
    report = json.loads(gzip.decompress(content) if source.endswith(".gz") else content)
    medians = [
        (series, name, series["median"])
        for row in report["benchmarks"]
        for sample in row["samples"]
        for name, series in sample["metrics"].items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        size = sum(Path(folder, f"{node}.json").write_text(derive(report, medians, node)) for node in range(NODES))
        start = time.perf_counter()
        result = subprocess.run([gpuwork, "fleet", folder, "--format", "json"], capture_output=True, check=False)
        seconds = time.perf_counter() - start
    odd = {gpu["host"] for gpu in json.loads(result.stdout)["odd"]}
    print(f"{NODES} reports, {size / 1e6:.0f} MB: {seconds:.1f} s; odd: {', '.join(sorted(odd))}")
    return 0 if odd == {f"node{node}" for node in NARROW} else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
