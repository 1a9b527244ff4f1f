"""A script that passes a worker its requests, and kills it when they end: whoever wanted the work is gone.

As a process of its own, it also stops a worker in mid-bake, or hung. Its argument is the worker's id.
"""

import os
import signal
import sys
from contextlib import suppress

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl+C ends is for the supervisor to say
    with suppress(OSError):
        for request in sys.stdin.buffer:
            sys.stdout.buffer.write(request)
            sys.stdout.buffer.flush()
        os.write(1, b" ")  # fails if the worker is dead already, when its id may be another's
        os.kill(int(sys.argv[1]), signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
