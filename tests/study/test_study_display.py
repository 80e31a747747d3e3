import io

from rich.console import Console

from inquiry_eval.study.running.display import Bar
from inquiry_eval.study.spec.cells import cells_of
from inquiry_eval.study.spec.study_file import read_study
from inquiry_eval.study.store.attempts import Attempt, Finished, tally
from inquiry_eval.study.store.ledger import clear_progress, write_progress


def test_a_terminal_has_a_bar_that_counts_the_episodes_of_running_cells(bench, study):
    study(models="inquiry/ideal", seed=[0, 1])
    cells = cells_of(read_study(bench.file), bench.log_dir)
    console = Console(file=io.StringIO(), force_terminal=True, force_interactive=True, width=160)
    bar = Bar(console, cells, {cell.key: tally(cell, Attempt()) for cell in cells})

    def shown():
        bar.tick()
        with console.capture() as screen:
            console.print(bar.get_renderable())
        return screen.get().splitlines()

    first = cells[0]
    first.folder.mkdir(parents=True)
    write_progress(first.folder, 1)
    (whole,) = shown()
    assert "1/4" in whole and "elapsed" in whole

    clear_progress(first.folder)
    bar.record(
        first, tally(first, Attempt(finished={(name, 1): Finished(1, {}, {}) for name in first.sample_ids}))
    )
    (whole,) = shown()
    assert "2/4" in whole
