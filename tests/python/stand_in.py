"""Runs the package on stand-ins for CUDA and CUPTI (tests/profiler/python), always in a process of its own."""

import ctypes
import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

GPUS = 2
OTHER_CONTEXT = 2  # On the first GPU, and not its primary one.


class Framework:
    """Launches work of known length."""

    def __init__(self):
        self.library = ctypes.CDLL(f"{os.environ['GPUWORK_HOME']}/lib/libgpuwork_python.so")
        self.library.framework_launch.argtypes = [ctypes.c_char_p, ctypes.c_uint64, ctypes.c_uint32, ctypes.c_int]
        self.library.framework_shift_clock.argtypes = self.library.framework_upload.argtypes = [ctypes.c_int64]
        for name in ("context_is_active", "finds_cupti_free"):
            getattr(self, name).restype = ctypes.c_bool

    def launch(self, ns=10_000, name="kernel", stream=0, context=-1):
        self.library.framework_launch(name.encode(), ns, stream, context)

    def __getattr__(self, name):
        return getattr(self.library, f"framework_{name}")


def run(folder, *command, **variables):
    """`gpuwork` and `python` at the start of the command, or after `--`, stand for those under test."""
    build = Path(os.environ["GPUWORK_HOME"])
    if not (build / "lib/libgpuwork_capture.so").exists():
        pytest.skip("this build has no CUDA")
    programs = {"gpuwork": build / "bin/gpuwork", "python": sys.executable}
    variables = {
        "GPUWORK_HOME": build / "tests/stand_in_home",
        "GPUWORK_CUPTI": build / "tests/stand_in/libstand_in_cupti.so",
        "LD_LIBRARY_PATH": build / "tests/stand_in_driver",
        "PYTHONPATH": f"{Path(__file__).parent}:{os.environ['PYTHONPATH']}",
        "PYTHONDONTWRITEBYTECODE": 1,
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1,
        "PYTEST_ADDOPTS": "-p gpuwork.pytest_plugin -p no:cacheprovider -q",
        "XDG_CACHE_HOME": folder / "cache",
    } | variables
    return subprocess.run(
        [programs.get(word, word) for word in command],
        cwd=folder,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        timeout=200,
    )


def on_stand_in(body):
    """Makes a test of a function that takes a Framework. It runs in an empty folder."""
    module = Path(inspect.getfile(body)).stem

    def test(tmp_path):
        done = run(
            tmp_path, "python", "-c", f"import stand_in, {module} as m; m.{body.__name__}.body(stand_in.Framework())"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "Exception ignored" not in done.stderr

    test.body = body
    return test
