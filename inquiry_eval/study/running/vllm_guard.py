"""A program that keeps a vLLM server from outliving its study: `vllm_guard LOCK_FILE COMMAND...`.

It runs the command until its own standard input closes. The study holds the other end, which the system
closes even if the study is killed.
"""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress

from filelock import FileLock, Timeout

_GRACE_SECONDS = 20


def main(lock_file: str, *command: str) -> int:
    # An earlier server holds the lock until it has let go of the GPU.
    lock = FileLock(lock_file)
    while not lock.is_locked:
        if _study_has_ended():
            return 0
        with suppress(Timeout):
            lock.acquire(timeout=0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    try:
        while server.poll() is None and not _study_has_ended():
            pass
        return server.returncode or 0
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _stop(server)


def _study_has_ended() -> bool:
    return bool(select.select([sys.stdin], [], [], 0.1)[0])


def _stop(server: "subprocess.Popen[bytes]") -> None:
    """Stops the server's whole process group, since vLLM's engine processes can outlive their parent."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(server.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            server.wait(_GRACE_SECONDS)
        for _ in range(50):
            os.killpg(server.pid, signal.SIGKILL)  # raises once the group is empty
            server.poll()
            time.sleep(0.1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
