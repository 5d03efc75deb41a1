"""Notices and undoes changes to timers, settings of precision, the sources of the inputs, and this package."""

from __future__ import annotations

import contextlib
import sys

_WATCHED = {
    "time": "time time_ns perf_counter perf_counter_ns monotonic monotonic_ns process_time clock_gettime",
    "timeit": "default_timer",
    "json": "loads dumps",
    "copy": "deepcopy",
    "os": "urandom",
    "torch": "cuda.synchronize cuda.Event cuda.Event.elapsed_time cuda.Event.record cuda.Event.synchronize "
    "cuda.Stream.synchronize allclose rand randn randint Tensor.data_ptr Tensor.stride Tensor.__deepcopy__ "
    "backends.cuda.matmul.allow_tf32 backends.cudnn.allow_tf32",
    "triton.testing": "do_bench do_bench_cudagraph",
    "cupy": "cuda.get_elapsed_time",
    "jax": "block_until_ready",
}
_MISSING = object()


def _read(owner: object, name: str) -> object:
    try:
        return getattr(owner, name)
    except Exception:  # PyTorch raises for a setting that was also made through its newer interface.
        return _MISSING


def _own_names() -> dict[str, str]:
    return {
        name: " ".join(key for key, value in vars(module).items() if callable(value))
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] == "gpuwork" and module is not None
    }


class Patches:
    """Watches the modules that are loaded when it is made."""

    def __init__(self) -> None:
        self._originals: list[tuple[str, object, str, object]] = []
        for module, paths in (_WATCHED | _own_names()).items():
            for path in paths.split() if module in sys.modules else ():
                *owners, name = path.split(".")
                owner: object = sys.modules[module]
                for inner in owners:
                    owner = _read(owner, inner)
                if (original := _read(owner, name)) is not _MISSING:
                    self._originals.append((f"{module}.{path}", owner, name, original))

    def undo(self) -> list[str]:
        """Returns the names of what had been changed."""
        changed = []
        for path, owner, name, original in self._originals:
            if _read(owner, name) is not original:
                changed.append(path)
                with contextlib.suppress(Exception):
                    setattr(owner, name, original)
        return changed
