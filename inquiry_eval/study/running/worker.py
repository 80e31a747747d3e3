"""What runs in a worker process. It imports little, so that it is tied to the study from its first moment."""

import faulthandler
import os
import signal
import threading
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inquiry_eval.study.spec.cells import Cell
    from inquiry_eval.study.store.attempts import CellResult

OUTPUT = "worker.log"


def tie_to(lifeline: Connection) -> None:
    """Ends this process, and all that it started, when the study closes its end of the pipe or is killed."""

    def wait_and_die() -> None:
        lifeline.poll(None)
        os.killpg(os.getpid(), signal.SIGKILL)  # finished episodes are in the log by now

    os.setsid()  # which also keeps the terminal's Ctrl-C from it
    threading.Thread(target=wait_and_die, daemon=True).start()


def work_on(cell: "Cell") -> "CellResult":
    from inquiry_eval.study.running.evaluation import run_cell

    os.chdir(cell.directory)
    # Plugins and libraries print, which would garble the study's display.
    with open(cell.folder / OUTPUT, "wb") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    faulthandler.enable()
    return run_cell(cell)
