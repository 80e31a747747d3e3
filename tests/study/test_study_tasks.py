"""Every file in tasks/, cut down."""

from pathlib import Path

import pytest

from inquiry_eval.study.study_file import read_study

TASKS = Path(__file__).parents[2] / "tasks"
CELLS_FOR_EACH_MODEL = {"main": 27, "priors": 4, "coefficients": 8, "schedules": 5, "cycles": 5, "quick": 4}


@pytest.mark.usefixtures("no_workers")
@pytest.mark.parametrize("file", sorted(TASKS.iterdir()), ids=lambda file: file.stem)
def test_the_file_runs(bench, file):
    bench.file = file
    bench.run("--model", "inquiry/novice", "--limit", "1")
    results = [(log.status, log.results.completed_samples) for log in bench.headers()]
    assert results == [("success", 1)] * CELLS_FOR_EACH_MODEL[file.stem]
    assert len(read_study(file).models) == (3 if file.stem == "quick" else 7)
