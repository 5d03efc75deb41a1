"""Checks the arrows between folders: includes.py [ROOT]

No folders include each other, directly or through others. Each layer includes only those that LAYERS allows, and in
reports/ a folder includes only those above it in reports/CMakeLists.txt. Nothing outside profiler/ and workloads/
includes CUDA.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# What each top folder may include, besides itself.
LAYERS = {
    "reports": (),
    "profiler": ("reports", "gpuwork"),
    "workloads": ("gpuwork",),
    "runner": ("reports",),
    "cli": ("reports", "runner"),
}
CUDA = r"(cuda|cupti|nvml|nvtx|nvperf)"
JSON = r"(nlohmann|rapidjson)/|reports/formats/"
# What a folder, with all below it, must do without.
FORBIDDEN = {
    "reports": CUDA,
    "runner": CUDA,
    "cli": CUDA,
    "reports/model": JSON,
    "reports/measure": JSON,
    "profiler/sampling": r"benchmark/|profiler/gbench/",
    "profiler/capture": rf"{JSON}|benchmark/|sqlite",
    "profiler/stacks": rf"{JSON}|{CUDA}|Python|benchmark/|sqlite",
    "profiler/counters": rf"{JSON}|benchmark/|sqlite",
}
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])([^>"]+)', re.MULTILINE)


def report_order(root: Path) -> list[str]:
    targets = re.findall(
        r"^(?:gpuwork_library|add_subdirectory)\(([\w/]+)", (root / "reports/CMakeLists.txt").read_text(), re.MULTILINE
    )
    return [f"reports/{target}" for target in targets]


def position_in(order: list[str], folder: Path) -> int:
    """A folder that is no target counts as the one around it."""
    return next((order.index(str(each)) for each in (folder, *folder.parents) if str(each) in order), len(order))


def faults(root: Path) -> Iterator[str]:
    order = report_order(root)
    uses: dict[Path, set[Path]] = defaultdict(set)
    for layer, allowed in LAYERS.items():
        for source in sorted(
            path.relative_to(root)
            for path in (root / layer).rglob("*")
            if path.suffix in (".cpp", ".hpp", ".cu", ".cuh")
        ):
            for bracket, name in INCLUDE.findall((root / source).read_text()):
                used = Path(name).parent
                if any(
                    source.is_relative_to(folder) and re.match(pattern, name) for folder, pattern in FORBIDDEN.items()
                ):
                    yield f"{source} must do without {name}"
                if bracket == "<" or used == source.parent:
                    continue
                uses[source.parent].add(used)
                if not used.parts or used.parts[0] not in (layer, *allowed):
                    yield f"{source} includes {name}, which {layer}/ may not use"
                elif layer == "reports" and position_in(order, used) > position_in(order, source.parent):
                    yield f"{source} includes {name}, which is below it in reports/CMakeLists.txt"
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "these folders include each other: " + " -> ".join(map(str, error.args[1]))


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent))
    print("\n".join(found), end="\n" if found else "")
    sys.exit(int(bool(found)))
