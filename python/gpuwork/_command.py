"""Runs the gpuwork command, which is the only reader of files."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from gpuwork._errors import Error, InputError, NoGpuError
from gpuwork._installation import command

_ERRORS: dict[int, type[Error]] = {2: InputError, 4: NoGpuError}


def output_of(*arguments: str | Path, stdin: IO[bytes] | int | None = subprocess.DEVNULL) -> bytes:
    """What the command prints. If it fails, its message is raised."""
    program = command()
    try:
        done = subprocess.run([program, *arguments], stdin=stdin, capture_output=True, check=False)
    except (FileNotFoundError, PermissionError) as error:
        raise Error(f"cannot run {program} ({error.strerror}): install gpuwork again, or mend GPUWORK_HOME") from None
    if done.returncode == 0:
        return done.stdout
    lines = done.stderr.decode(errors="replace").splitlines()
    message = "\n".join(line.removeprefix("gpuwork: ") for line in lines if not line.startswith("gpuwork: warning:"))
    if done.returncode < 0:
        message = f"{program} was ended by signal {-done.returncode}. {message}".rstrip()
    raise _ERRORS.get(done.returncode, Error)(message or f"{program} exited with {done.returncode}")


def inputs_of(paths: Sequence[Path]) -> list[Path]:
    """The files and journals that the command reads for these paths."""
    return [Path(os.fsdecode(name)) for name in output_of("--inputs", *paths).split(b"\0")[:-1]]
