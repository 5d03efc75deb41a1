"""`python -m gpuwork` becomes the command, for an environment whose programs are not on the PATH."""

import os
import signal
import sys

from gpuwork._installation import command

if __name__ == "__main__":
    # Python ignores these, and a recorded program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    try:
        os.execv(command(), ["gpuwork", *sys.argv[1:]])
    except OSError as error:
        print(f"gpuwork: cannot run {command()}: {error.strerror}", file=sys.stderr)
        sys.exit(2)
