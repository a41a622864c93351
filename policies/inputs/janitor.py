"""A script that reads a folder's path, and deletes what is left of that folder once its own standard input closes.

The pack's end of that pipe closes however it dies, as in tether.py. It prints a byte when it is ready.
"""

import os
import signal
import sys
import time

_TRIES = 20


def main() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # A runner that cancels a job sends these to every process.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    os.write(1, b"\0")
    folder = os.fsdecode(sys.stdin.buffer.read())
    if os.path.lexists(folder):
        _delete(folder)


def _delete(folder: str) -> None:
    import shutil  # Every render waits for this script to start, and only one that is cut short leaves the folder.

    for _ in range(_TRIES):  # A program that is being killed may still be using it.
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            break
        time.sleep(0.1)


if __name__ == "__main__":
    main()
