"""A script that runs a program for only as long as its own standard input stays open.

The engine ends the pack with SIGKILL, so the pack cannot clean up. Its end of the pipe closes however it dies.
Its arguments are the pack's module path, and then the command.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

CANNOT_START = 127
_JANITOR = f"{os.sep}inputs{os.sep}janitor.py"
_ending = threading.Lock()


def _end_with_the_pack() -> None:
    os.read(0, 1)
    _ending.acquire()
    sys.path += sys.argv[1].split(os.pathsep)
    import psutil  # Only a program that is cut short pays for this.

    for process in psutil.Process().children(recursive=True):  # Pulumi gives each plugin a group of its own.
        with suppress(psutil.Error):
            # A preview loads the pack again. That pack's janitor has a folder to delete, and then ends by itself.
            if "".join(process.cmdline()).endswith(_JANITOR):
                continue
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)  # This script leads a group of its own, with whatever the program started.
    os._exit(1)


def main() -> int:
    try:
        child = subprocess.Popen(sys.argv[2:], stdin=subprocess.DEVNULL)
    except OSError:
        return CANNOT_START
    threading.Thread(target=_end_with_the_pack, daemon=True).start()
    status = child.wait()
    with _ending:  # Leaving now would spare the processes that are still to be killed.
        return status


if __name__ == "__main__":
    sys.exit(main())
