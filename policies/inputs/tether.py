"""A script that runs a program for only as long as its own standard input stays open.

The engine ends the pack with SIGKILL, so the pack cannot clean up. Its end of the pipe closes however it dies.
"""

import os
import signal
import subprocess
import sys
import threading

CANNOT_START = 127


def _end_with_the_pack(child: "subprocess.Popen[bytes]") -> None:
    os.read(0, 1)
    if sys.platform == "win32":
        child.kill()
    else:
        os.killpg(0, signal.SIGKILL)  # This script leads a group of its own, with whatever the program started.


def main() -> int:
    try:
        child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
    except OSError:
        return CANNOT_START
    threading.Thread(target=_end_with_the_pack, args=(child,), daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(main())
