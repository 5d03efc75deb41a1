"""Which CUPTI a process gets, with the stand-in in the places of NVIDIA's wheels; and the real one of CUDA 12.9."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

WHEELS = {12: "nvidia/cuda_cupti/lib/libcupti.so.12", 13: "nvidia/cu13/lib/libcupti.so.13"}

# Loads some libraries and attaches the capture, which is the last of them. Prints the copies of CUPTI that are mapped.
GUEST = """import ctypes, sys
[ctypes.CDLL(name) for name in sys.argv[1:]][-1].InitializeInjection()
print(*{line.split(maxsplit=5)[-1].strip() for line in open('/proc/self/maps') if '/libcupti' in line}, sep='\\n')
"""


@pytest.fixture
def place(built, tmp_path):
    def copy(name, source="tests/stand_in/libstand_in_cupti.so"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copy(built(source), tmp_path / name)

    return copy


@pytest.fixture
def record(built, place, tmp_path):
    """Gives the copies of CUPTI below the test's folder that the guest ended with, and what `record` said."""
    capture = place("own/site-packages/gpuwork/_bundle/lib/libgpuwork_capture.so", "lib/libgpuwork_capture.so")

    def run(*libraries, **variables):
        kept = {
            name: value
            for name, value in os.environ.items()
            if name not in ("GPUWORK_CUPTI", "VIRTUAL_ENV", "CONDA_PREFIX")
        }
        command = [built("bin/gpuwork"), "record", "-q", "--no-calibration", "-o", tmp_path / "run.json", "--"]
        done = subprocess.run(
            [*command, sys.executable, "-S", "-c", GUEST, *libraries, capture],
            env=kept | variables,
            capture_output=True,
            text=True,
        )
        return {Path(line) for line in done.stdout.splitlines() if line.startswith(str(tmp_path))}, done.stderr

    return run


@pytest.mark.parametrize("major", WHEELS)
def test_python_takes_the_wheel_of_its_environment_before_any_toolkit(place, record, major):
    wheel = place(f"own/site-packages/{WHEELS[major]}")
    assert record()[0] == {wheel}


def test_the_programs_environment_comes_before_gpuworks(place, record):
    place(f"own/site-packages/{WHEELS[13]}")
    wheel = place(f"its/dist-packages/{WHEELS[13]}")
    assert record(place("its/dist-packages/framework/core.so"))[0] == {wheel}


@pytest.mark.parametrize("major", WHEELS)
def test_of_two_wheels_that_of_the_programs_runtime_is_taken(place, record, major):
    wheels = {each: place(f"own/site-packages/{name}") for each, name in WHEELS.items()}
    assert record(place(f"libcudart.so.{major}"))[0] == {wheels[major]}


@pytest.mark.parametrize("name", ["libcupti.so.12", "libcupti-1a2b3c.so.12", "libcupti.so"])
def test_a_loaded_copy_stays_the_only_one(place, record, name):
    place(f"own/site-packages/{WHEELS[13]}")
    loaded = place(name)
    copies, said = record(loaded, STAND_IN_VERSION="28")
    assert copies == {loaded} and "could not start" not in said


def test_a_loaded_copy_that_is_too_old_is_passed_over(place, record):
    loaded = place("libcupti.so.12")
    # Every stand-in is that old here, so the toolkit's real one is taken. Without a driver it cannot start.
    said = " ".join(record(loaded, STAND_IN_VERSION="26")[1].split())
    assert "older than 12.9" not in said
    said = " ".join(record(loaded, STAND_IN_VERSION="26", GPUWORK_CUPTI=str(loaded))[1].split())
    assert f"{loaded} is a CUPTI older than 12.9" in said


@pytest.fixture
def real_12():
    nvidia = importlib.util.find_spec("nvidia")
    for folder in nvidia.submodule_search_locations if nvidia else ():
        if (library := Path(folder).parent / WHEELS[12]).exists():
            return library
    pytest.skip("nvidia-cuda-cupti-cu12 is not installed")


def test_this_build_takes_the_real_cupti_12(real_12, record, tmp_path):
    record(real_12)
    assert '"cupti":"API 2' in (tmp_path / "run.json").read_text().replace('": "', '":"')


def test_the_real_cupti_12_plans_counters_with_its_own_library_of_metrics(real_12, built):
    tests = [built("tests/test_profiler_counters"), "--gtest_filter=MetricSet.Hopper*"]
    variables = os.environ | {"GPUWORK_CUPTI": str(real_12), "LD_DEBUG": "libs"}
    loaded = subprocess.run(tests, env=variables, check=True, stderr=subprocess.PIPE, text=True).stderr
    assert re.findall(r"calling init: (.*libnvperf_host.so)", loaded) == [str(real_12.with_name("libnvperf_host.so"))]
