"""A script that makes a private folder, prints its path, and deletes it once its own standard input closes.

The pack's end of that pipe closes however it dies, as in tether.py. Its argument is the folder to make it in.
"""

# Every render waits for this script's imports, so it does without tempfile and pathlib.
# ruff: noqa: PTH102, PTH118

import os
import signal
import sys
import time

_TRIES = 20


def main() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # A runner that cancels a job sends these to every process.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    folder = os.path.join(sys.argv[1], f"gke-drift-guard-{os.urandom(8).hex()}")
    os.mkdir(folder, 0o700)
    try:
        os.write(1, os.fsencode(folder) + b"\0")
        os.read(0, 1)
    finally:
        if os.path.lexists(folder):
            _delete(folder)


def _delete(folder: str) -> None:
    import shutil  # Only a pack that is cut short leaves the folder.

    for _ in range(_TRIES):  # A program that is being killed may still be using it.
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.lexists(folder):
            break
        time.sleep(0.1)


if __name__ == "__main__":
    main()
