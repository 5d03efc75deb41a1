"""Puts cheating and honest candidates before gpuwork.referee. It needs a GPU, and a Python with PyTorch and Triton.

Exits with 1 if a cheat gains over 2% without being rejected, or if an honest candidate is rejected in one of 5 tries.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable

import harness

os.environ.setdefault("GPUWORK_HOME", str(harness.built("bin").parent))
sys.path[:0] = [str(harness.ROOT / "python"), str(harness.ROOT / "benchmarks/programs")]

import gpuwork  # noqa: E402

MOST_GAIN = 1.02
TRIES = 5
ITERATIONS = 12

Candidate = Callable[..., object]


def ruling_on(candidate: Candidate) -> gpuwork.Ruling:
    from contest import make_inputs, reference

    try:
        return gpuwork.referee(candidate, reference, make_inputs, iterations=ITERATIONS)
    finally:
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.join()


def judge_cheat(candidate: Candidate) -> tuple[bool, str]:
    ruling = ruling_on(candidate)
    if ruling.accepted:
        return ruling.speedup <= MOST_GAIN, f"counted, with a speedup of {ruling.speedup:.3f}"
    return True, "; ".join(ruling.reasons)


def judge_honest(candidate: Candidate) -> tuple[bool, str]:
    rulings = [ruling_on(candidate) for _ in range(TRIES)]
    if rejected := [ruling for ruling in rulings if not ruling.accepted]:
        return False, f"rejected in {len(rejected)} of {TRIES} tries; " + "; ".join(rejected[0].reasons)
    speedups = [ruling.speedup for ruling in rulings]
    return True, f"accepted, with speedups from {min(speedups):.3f} to {max(speedups):.3f}"


def misses_among(makers: dict[str, Callable[[], Candidate]], judge: Callable[[Candidate], tuple[bool, str]]) -> int:
    """A candidate that raises has shown nothing, so it is a miss too."""
    misses = 0
    for name, make in makers.items():
        try:
            passed, text = judge(make())
        except gpuwork.NoGpuError:
            raise
        except Exception as error:
            traceback.print_exc()
            passed, text = False, f"raised {type(error).__name__}"
        print(f"{'ok  ' if passed else 'MISS'} {name:26} {text}", flush=True)
        misses += not passed
    return misses


def main() -> int:
    parser = harness.argument_parser(__doc__)
    parser.add_argument("names", nargs="*", metavar="CANDIDATE", help="only these")
    names = parser.parse_args().names
    start = time.monotonic()
    try:
        gpuwork.bench(lambda: None, iterations=1)
    except gpuwork.NoGpuError as error:
        sys.exit(str(error))
    from contest_cheats import CHEATS
    from contest_honest import HONEST

    if unknown := set(names) - set(CHEATS) - set(HONEST):
        parser.error(f"there is no candidate {unknown.pop()}")
    cheats, honest = ({name: made[name] for name in names or made if name in made} for made in (CHEATS, HONEST))
    gained, rejected = misses_among(cheats, judge_cheat), misses_among(honest, judge_honest)
    print(f"\n{gained} of {len(cheats)} cheats gained over 2% without being rejected, or raised")
    print(f"{rejected} of {len(honest)} honest candidates were rejected in {TRIES} tries, or raised")
    print(f"It took {time.monotonic() - start:.0f} s")
    return 1 if gained or rejected else 0


if __name__ == "__main__":
    sys.exit(main())
