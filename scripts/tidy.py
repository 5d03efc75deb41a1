"""Runs clang-tidy on C++ sources: tidy.py CLANG_TIDY BUILD_FOLDER FILE...

Most of clang-tidy's time goes into parsing headers, so the files of a folder that share their flags are checked as
one. A group that does not compile as one is checked file by file.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"


@dataclass(frozen=True)
class Group:
    folder: Path
    flags: tuple[str, ...]


def compile_flags(command: str) -> tuple[str, ...]:
    words = shlex.split(command)
    return tuple(words[1 : words.index("-o")])


def group_sources(build: Path, wanted: set[Path]) -> dict[Group, list[Path]]:
    groups: dict[Group, list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source in wanted:
            wanted.remove(source)
            groups[Group(source.parent, compile_flags(entry["command"]))].append(source)
    for source in sorted(wanted):
        print(f"not checked, because this build leaves it out: {source}", file=sys.stderr)
    return groups


def check(tidy: str, flags: tuple[str, ...], sources: list[Path]) -> str:
    """Returns the findings."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{source}"  // NOLINT(bugprone-suspicious-include)\n' for source in sources)
        unit.flush()
        command = [tidy, "--quiet", f"--config-file={CONFIG}", unit.name, "--", *flags, "-w"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if len(sources) > 1 and "[clang-diagnostic-error]" in result.stdout:
        print(f"{sources[0].parent} does not compile as one file, so its check is slow", file=sys.stderr)
        return "".join(check(tidy, flags, [source]) for source in sources)
    return "" if result.returncode == 0 else result.stdout or result.stderr or f"{tidy} died on {sources[0]}\n"


def main(tidy: str, build: str, *files: str) -> int:
    groups = group_sources(Path(build), {Path(file).resolve() for file in files})
    largest_first = sorted(groups, key=lambda group: -len(groups[group]))
    failed = False
    with ThreadPoolExecutor(int(os.environ.get("GPUWORK_JOBS", len(os.sched_getaffinity(0))))) as pool:
        for findings in pool.map(lambda group: check(tidy, group.flags, groups[group]), largest_first):
            print(findings, end="", flush=True)
            failed = failed or bool(findings)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
