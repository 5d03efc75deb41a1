"""`record`: records a part of this process."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from gpuwork import _native
from gpuwork._arguments import check_choice, context_with, report_path
from gpuwork._errors import Error, InputError
from gpuwork._installation import home
from gpuwork._run import Run

NVTX_VARIABLE = "NVTX_INJECTION64_PATH"


class _UnfinishedRun(Run):
    """It becomes a plain Run when its report is written."""

    @property
    def paths(self) -> tuple[Path, ...]:  # type: ignore[override]
        raise InputError("the recording has no report yet; read it after its `with` block")

    def __init__(self) -> None:
        pass

    def __repr__(self) -> str:
        return "<gpuwork.Run: still recording>"

    def finish(self, path: Path) -> None:
        self.__class__ = Run  # type: ignore[assignment]
        Run.__init__(self, path)


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _serving_nvtx() -> Iterator[None]:
    """Each library looks for a tool once, at its first annotation."""
    if NVTX_VARIABLE in os.environ:
        yield
        return
    os.environ[NVTX_VARIABLE] = str((home() / "lib" / _native.CAPTURE).absolute())
    try:
        yield
    finally:
        os.environ.pop(NVTX_VARIABLE, None)


@contextlib.contextmanager
def record(
    path: str | os.PathLike[str] | None = None,
    *,
    api: Literal["none", "launch", "all"] = "launch",
    graphs: Literal["node", "graph", "sample"] = "node",
    stacks: bool = True,
    source: bool = False,
    labels: Mapping[str, object] | None = None,
) -> Iterator[Run]:
    """Records the GPU work of a `with` block, and gives a run that can be read after it, even after an exception.

    It waits for the GPUs at both ends. Without a `path`, the report lasts as long as the run does. The other arguments
    are those of `gpuwork record`.
    """
    check_choice("api", api, ("none", "launch", "all"))
    check_choice("graphs", graphs, ("node", "graph", "sample"))
    target = None if path is None else report_path(path)
    request = context_with(labels) | {"api": api, "graphs": graphs, "stacks": bool(stacks), "source": bool(source)}
    run = _UnfinishedRun()
    folder = Path(tempfile.mkdtemp(prefix="gpuwork-"))
    weakref.finalize(run, _remove, folder, os.getpid())
    journal, target = folder / "journal", target or folder / "run.json"
    journal.mkdir()
    request |= {"folder": str(journal), "path": str(target)}

    is_ours = True  # Also if Ctrl-C comes just as the library returns.
    try:
        try:
            request |= _native.call("begin_recording", request)
        except Error:
            is_ours = False
            raise
        if request["graphs"] != graphs:
            warnings.warn("Graphs are traced by node, because CUDA was in use before the recording.", stacklevel=3)
        with _serving_nvtx():
            yield run
    finally:
        if is_ours:
            _native.call("end_recording", request)
            run.finish(target)
        shutil.rmtree(journal, ignore_errors=True)
