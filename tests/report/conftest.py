import csv
import itertools
import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval as inspect_eval
from inspect_ai.log import EvalError, read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from inquiry_eval.cli import main
from inquiry_eval.report.data.results import read_results
from inquiry_eval.report.sections import builders
from inquiry_eval.report.sections.findings import findings
from inquiry_eval.report.stats.baselines import pair_up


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


class Forge:
    """Writes copies of a real log under other headers, with the results given."""

    def __init__(self, template, root):
        self._template, self._root, self._numbers = template, root, itertools.count()

    def __call__(self, guide="gil", *results, model="lab/model", folder="logs", edit=None, **settings):
        """`results` has a string for each epoch. Each equation has C, I, E (error) or . (unfinished)."""
        log, number = self._template.model_copy(deep=True), next(self._numbers)
        spec = log.eval
        spec.model, spec.task_id = model, f"task{number}"
        about = spec.metadata["inquiry"]
        about["settings"] |= {"schedule": "2n+1,n,n"} | settings
        fingerprint = zlib.crc32(f"{guide}{sorted(settings.items())}".encode())
        about |= {"guide": guide, "guide_summary": "", "fingerprint": f"{fingerprint:016x}"}
        if results:
            _set_results(log, results)
        if edit:
            edit(log)
        path = self._root / folder / f"2030-01-01T00-00-{number:02}_copy_{number}.eval"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_eval_log(log, path)
        return path

    def ladder(self, guide, by_level, is_adaptive=False, edit=None, **arguments):
        """`by_level` gives each level's results, as in {1: "CCI", 2: "CII"}."""
        levels = [level for level, letters in by_level.items() for _ in letters]

        def place(log):
            for sample, level in zip(log.samples, levels, strict=True):
                sample.metadata["level"] = level
            if is_adaptive:
                log.eval.metadata["inquiry"]["adaptive"] = {"batch": 4}
            if edit:
                edit(log)

        return self(guide, "".join(by_level.values()), edit=place, **{"equations": "ladder"} | arguments)


def _set_results(log, results):
    originals = list(log.samples)
    for number in range(len(originals), len(results[0])):
        extra = originals[number % len(log.samples)].model_copy(deep=True, update={"id": f"more{number}"})
        extra.metadata |= {"equation_key": extra.id, "structure": extra.id}
        originals.append(extra)
    log.samples, log.eval.config.epochs = [], len(results)
    log.eval.dataset.sample_ids = [sample.id for sample in originals[: len(results[0])]]
    for epoch, letters in enumerate(results, 1):
        for original, letter in zip(originals, letters, strict=False):
            sample = original.model_copy(deep=True, update={"epoch": epoch})
            sample.scores["exact_match"].value = letter
            if letter == "E":
                message = "Outage('The server gave up; see /home/someone/runs/server.log')"
                sample.error, sample.scores = EvalError(message=message, traceback="", traceback_ansi=""), {}
            if letter != ".":
                log.samples.append(sample)


@pytest.fixture(scope="session")
def forge_in(template):
    return lambda root: Forge(template, root)


@pytest.fixture
def forge(forge_in, tmp_path):
    return forge_in(tmp_path)


@pytest.fixture(scope="session")
def inquiry():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def section():
    """One section of the report on some logs, without drawing it."""

    def section(name, logs, baselines=()):
        results = read_results(logs, with_profiles=True)
        return builders(results, pair_up(results.conditions, baselines))[name]()

    return section


@pytest.fixture(scope="session")
def stated():
    """All that the findings on some logs say, under each heading."""

    def stated(logs):
        conditions = read_results(logs).conditions
        found = findings(conditions, pair_up(conditions))
        return {one.heading: " ".join([one.lead, *one.cautions, *one.more]) for one in found}

    return stated


@pytest.fixture(scope="session")
def read_csv():
    """Quoted cells come back as text, and the others as numbers."""

    def read_csv(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))

    return read_csv


TUTORED = """
from inquiry_eval import Ask, Consult, Finish, Hypothesis, Poll, Run, Set, Submit, hookimpl


def tutored(notebook):
    \"""Asks a tutor, and then takes a poll.\"""
    yield Consult("What next?")
    yield Ask({Set}, notebook.advice[-1])
    yield Run()
    yield Poll(Hypothesis, 2)
    yield Submit(Finish("D = A"))


@hookimpl
def inquiry_guides():
    return {"tutored": tutored}
"""


@pytest.fixture(scope="session")
def tutored_log(run, scripted, tmp_path_factory):
    """One failed episode under a guide that consults a tutor, takes a poll and answers for the learner."""
    plugin = tmp_path_factory.mktemp("plugin") / "tutored.py"
    plugin.write_text(TUTORED)
    return run(
        "inquiry",
        scripted(lambda _: "Hypothesis: D = A\nAction: set(A=2, B=3, C=5)"),
        limit=1,
        task_args={"guide": "tutored", "plugin": str(plugin)},
        model_roles={"tutor": scripted(lambda _: "Vary one input.", "tutor")},
    )
