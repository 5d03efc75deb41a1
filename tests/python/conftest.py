"""The tests use the package in python/, with the build that GPUWORK_HOME names (by default build/)."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

os.environ["GPUWORK_HOME"] = str(Path(os.environ.get("GPUWORK_HOME") or ROOT / "build").resolve())
# In the environment too, for the processes that tests start.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT / "python"), os.environ.get("PYTHONPATH")]))
sys.path.insert(0, str(ROOT / "python"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def built():
    """Gives the path of a file of the build, and skips the test if a build without CUDA lacks it."""
    home = Path(os.environ["GPUWORK_HOME"])

    def find(name):
        if not (home / "lib/libgpuwork_capture.so").exists() and not (home / name).exists():
            pytest.skip("this build has no CUDA")
        assert (home / name).exists(), f"build {name} first"
        return home / name

    return find
