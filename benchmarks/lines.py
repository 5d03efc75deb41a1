#!/usr/bin/env python3
"""Records real programs, and checks the lines that gpuwork names against their source. It needs a GPU.

The reports stay in FOLDER, and one that is there already is not recorded again. PROGRAMS is a folder with train.py,
train_step.py, llm.py and tri.py. The JAX and CuPy programs are those of the corpus.
"""

import sys
from pathlib import Path

from harness import ROOT, Json, Word, argument_parser, gpuwork, output_of, report_targets, result_of


def shown(folder: Path, name: str, arguments: list[Word], *options: str) -> Json:
    report = folder / f"{name}.json.gz"
    if not report.exists():
        output_of(gpuwork("record", "-q", "-o", report, "--", sys.executable, *arguments))
    return result_of("show", report, *options)


def cites(summary: Json, rule: str, program: Path, text: str) -> dict[str, bool]:
    where = next((finding["where"] for finding in summary["findings"] if finding["rule"] == rule), None)
    if not where or Path(where["file"]).name != program.name:
        return {f"{rule} cites {where}": False}
    line = program.read_text().splitlines()[where["line"] - 1]
    return {f"{rule} cites {program.name}:{where['line']} (the line with {text})": text in line}


def share_of(summary: Json, file: str = "") -> float:
    """The part of the GPU's time that belongs to lines in files whose path has this text."""
    inside = sum(row["gpu_ns"] for row in summary["lines"] if row["line"] and file in row["file"])
    return float(inside / (sum(row["gpu_ns"] for row in summary["lines"]) + summary["gpu_ns_without_line"]))


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("programs", type=Path)
    options = parser.parse_args()
    folder, programs, corpus = options.folder, options.programs, ROOT / "benchmarks/corpus"
    folder.mkdir(parents=True, exist_ok=True)
    train = programs / "train.py"
    targets = cites(shown(folder, "gradlog", [train, "gradlog=1"]), "host_sync", train, ".norm().item()")
    targets |= cites(shown(folder, "workers1", [train, "workers=1,steps=14"]), "slow_input", train, "next(loader)")
    replays = shown(folder, "llm_graph", [programs / "llm.py", "graph"], "--own-code", "modeling_llama.py")["steady"]
    share = share_of(replays, "modeling_llama.py")
    targets[f"{share:.1%} of a replay's GPU time reaches the model's lines (most)"] = share > 0.5
    commands: dict[str, list[Word]] = {
        "train_step": [programs / "train_step.py"],
        "jax": [corpus / "jax_phase_field.py", "faulty"],
        "cupy": [corpus / "cupy_conjugate_gradient.py", "faulty"],
        "triton": [programs / "tri.py", "one"],
    }
    for name, command in commands.items():
        share = share_of(shown(folder, name, command))
        targets[f"{share:.2%} of the GPU time of {name} has a line (99%)"] = share >= 0.99
    return report_targets(targets)


if __name__ == "__main__":
    sys.exit(main())
