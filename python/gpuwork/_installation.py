"""Finds the command and the libraries that come with the package."""

import os
from pathlib import Path


def home() -> Path:
    """The folder with bin and lib. GPUWORK_HOME names another, such as a checkout's build folder."""
    return Path(os.environ.get("GPUWORK_HOME") or Path(__file__).parent / "_bundle")


def command() -> Path:
    return home() / "bin/gpuwork"
