"""A worker process: runs the cells that arrive on its standard input, and dies when that closes."""

import os
import pickle
import signal
import threading
from queue import SimpleQueue
from typing import BinaryIO


def main() -> None:
    # Plugins and libraries print and read. They must not do so on the pipes.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    from inquiry_eval.study.evaluation import run_cell

    while True:
        pickle.dump(run_cell(pickle.loads(inbox.get())), answers)
        answers.flush()


def _listen(requests: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """The pipe closes when the study ends, even by SIGKILL. Finished episodes are in the log by then."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
