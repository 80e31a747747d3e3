"""The entry points of a worker process.

This module imports little, so that `tie_to` takes effect before the seconds that Inspect takes to load.
"""

import faulthandler
import os
import signal
import threading
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inquiry_eval.study.running.outcome import CellOutcome
    from inquiry_eval.study.spec.cells import Cell

OUTPUT = "worker.log"


def tie_to(lifeline: Connection) -> None:
    """Ends this process, and all that it started, when the study closes its end of the pipe or is killed."""

    def wait_and_die() -> None:
        lifeline.poll(None)
        os.killpg(os.getpid(), signal.SIGKILL)  # finished episodes are in the log by now

    os.setsid()  # a group of its own, which the terminal's Ctrl-C does not reach
    threading.Thread(target=wait_and_die, daemon=True).start()


def work_on(cell: "Cell") -> "CellOutcome":
    """Runs a cell from the study file's folder, with all output going to `worker.log`."""
    from inquiry_eval.study.running.evaluation import run_cell

    os.chdir(cell.directory)
    # Plugins and libraries print, which would garble the study's display.
    with open(cell.folder / OUTPUT, "wb") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    faulthandler.enable()
    return run_cell(cell)
