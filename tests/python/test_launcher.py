"""The two ways in which the wheel starts the command."""

import os
import shutil
import signal
import subprocess
import sys

import pytest


def install(built, prefix, packages, program):
    (prefix / "bin").mkdir(parents=True)
    shutil.copy(built("launcher/gpuwork"), prefix / "bin")
    (prefix / packages / "gpuwork/_bundle/bin").mkdir(parents=True)
    (prefix / packages / "gpuwork/_bundle/bin/gpuwork").symlink_to(program)
    return prefix / "bin/gpuwork"


@pytest.mark.parametrize(
    "packages", ["lib/python3.10/site-packages", "lib64/python3.14t/site-packages", "lib/python3.11/dist-packages", "."]
)
def test_it_finds_the_package_also_through_a_link(built, tmp_path, packages):
    (tmp_path / "link").symlink_to(install(built, tmp_path / "an [odd] *name", packages, built("bin/gpuwork")))
    assert subprocess.check_output([tmp_path / "link", "--version"]).startswith(b"gpuwork ")
    assert subprocess.run([tmp_path / "link", "show", "none.json"], capture_output=True).returncode == 2


def test_it_keeps_the_process_its_signals_and_its_variables(built, tmp_path):
    def state(program):
        def prepare():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

        files = ["/proc/self/status", "/proc/self/environ"]
        text = subprocess.check_output(["cat", *files], executable=program, env={"a.b": "c"}, preexec_fn=prepare)
        return [line for line in text.splitlines() if line.startswith((b"SigBlk", b"SigIgn", b"PPid")) or b"=" in line]

    assert state(install(built, tmp_path, ".", shutil.which("cat"))) == state(shutil.which("cat"))


def test_it_says_when_the_package_is_gone(built, tmp_path):
    done = subprocess.run([install(built, tmp_path, "elsewhere", "none")], capture_output=True, text=True)
    assert done.returncode == 2 and "finds no package gpuwork" in done.stderr


def test_the_module_becomes_the_command(tmp_path):
    module = [sys.executable, "-m", "gpuwork"]
    assert subprocess.check_output([*module, "--version"]).startswith(b"gpuwork ")
    done = subprocess.run(module, capture_output=True, env=os.environ | {"GPUWORK_HOME": str(tmp_path)})
    assert done.returncode == 2 and b"cannot run" in done.stderr
