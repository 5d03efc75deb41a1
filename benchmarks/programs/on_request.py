"""Keeps a Python benchmark alive and times its steps on request: on_request.py SOCKET FUNCTION SCRIPT [ARG...].

SCRIPT runs unmodified until it prints its result, inside whatever tracer it has started. From then on each number that
arrives on SOCKET is answered with SCRIPT's FUNCTION(number), the seconds of one step.
"""

import inspect
import os
import runpy
import socket
import sys

address, function, *sys.argv = sys.argv[1:]


def serve(*_: object, **__: object) -> None:
    steps = inspect.stack()[1].frame.f_globals[function]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        with connection.makefile("rw") as channel:
            for line in channel:
                print(steps(int(line)), file=channel, flush=True)
    os._exit(0)  # Some tracers take long to write what nobody will read.


runpy.run_path(sys.argv[0], {"print": serve}, "__main__")
