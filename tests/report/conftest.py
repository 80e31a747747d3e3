import csv
import itertools
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval as inspect_eval
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from inquiry_eval.cli import main
from inquiry_eval.report.results import read_results
from inquiry_eval.report.sections import builders


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Runs a small eval, and gives its log's path."""

    def run(guide, model="inquiry/ideal", folder=None, limit=3, **options):
        folder = folder or tmp_path_factory.mktemp("logs")
        options = {"display": "none", "log_realtime": False, "limit": limit} | options
        (log,) = inspect_eval(f"inquiry_eval/{guide}", model, log_dir=str(folder), **options)
        return Path(log.location)

    return run


@pytest.fixture(scope="session")
def scripted():
    """A model whose reply is a function of the conversation."""

    def scripted(reply, name="scripted"):
        def respond(messages, *_):
            output = ModelOutput.from_content(name, reply(messages))
            output.usage = ModelUsage(
                input_tokens=10, input_tokens_cache_read=5, output_tokens=2, total_tokens=17
            )
            return output

        return get_model(f"mockllm/{name}", custom_outputs=respond, memoize=False)

    return scripted


@pytest.fixture(scope="session")
def real_log(run):
    """Six equations under `gil`, of which the learner solves some."""
    return run("gil", "inquiry/systematic", limit=6, task_args={"schedule": "1,1,2"})


@pytest.fixture(scope="session")
def template(real_log):
    log = read_eval_log(real_log)
    for sample in log.samples:
        sample.events, sample.messages, sample.attachments = [], [], {}
    log.reductions = None
    return log


@pytest.fixture
def forge(template, tmp_path):
    """Writes a copy of a real log under another header, with the results given.

    `results` has a string for each epoch, with C or I for each equation, or a dot for one not finished.
    """
    numbers = itertools.count()

    def forge(guide="gil", *results, model="lab/model", folder="logs", edit=None, **settings):
        log, number = template.model_copy(deep=True), next(numbers)
        spec = log.eval
        spec.model, spec.task_id = model, f"task{number}"
        about = spec.metadata["inquiry"]
        about["settings"] |= {"schedule": "2n+1,n,n"} | settings
        about |= {"guide": guide, "fingerprint": f"{guide}{sorted(settings.items())}"}
        if results:
            originals, log.samples = log.samples, []
            spec.config.epochs = len(results)
            spec.dataset.sample_ids = [sample.id for sample in originals[: len(results[0])]]
            for epoch, letters in enumerate(results, 1):
                for original, letter in zip(originals, letters, strict=False):
                    sample = original.model_copy(deep=True, update={"epoch": epoch})
                    sample.scores["exact_match"].value = letter
                    log.samples += [sample] * (letter != ".")
        if edit:
            edit(log)
        path = tmp_path / folder / f"2030-01-01T00-00-{number:02}_copy_{number}.eval"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_eval_log(log, path)
        return path

    return forge


@pytest.fixture(scope="session")
def inquiry():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def section():
    """One section of the report on some logs, without drawing it."""
    return lambda name, logs, baselines=(): builders(baselines)[name](read_results(logs).conditions)


@pytest.fixture(scope="session")
def read_csv():
    """Quoted cells come back as text, and the others as numbers."""

    def read_csv(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))

    return read_csv
