"""What is shown of a log at first sight: the viewer's columns, and a few lines for a terminal."""

import math

from inspect_ai.log import EvalLog, headline_metric
from inspect_ai.viewer import SampleScoreView, TaskSamplesColumn, TaskSamplesView, ViewerConfig

from inquiry_eval.analysis.diagnosis import OUTCOMES
from inquiry_eval.inspect_ext.scoring.scorers import OVERVIEW_KEYS

_COLUMNS = [
    *(TaskSamplesColumn(id=name) for name in ("sampleId", "epoch", "target", "answer")),
    TaskSamplesColumn.score("exact_match"),
    *(TaskSamplesColumn.score("overview", key) for key in ("outcome", *OVERVIEW_KEYS)),
    *(TaskSamplesColumn(id=name) for name in ("tokens", "error", "limit")),
    TaskSamplesColumn(id="input", visible=False),
]

VIEWER = ViewerConfig(
    trust_content=False,  # Markdown would show A*B + C*D as AB + CD, in italics
    sample_score_view=SampleScoreView(default="grid"),
    task_samples_view=TaskSamplesView(
        name="Episodes",
        columns=_COLUMNS,
        multiline=False,
        score_labels={"outcome": "outcome of the episode"},  # a column is as wide as its heading
        score_color_scales={
            "outcome": {
                outcome.replace("_", " "): "good" if outcome == "solved" else "warn" for outcome in OUTCOMES
            }
        },
    ),
)


def main_figures(log: EvalLog) -> str:
    """The few metrics that matter. Inspect's own panel always prints every metric in the log."""
    headline = headline_metric(log)
    if log.results is None or headline is None:
        cause = f" {log.error.message}" if log.error else ""
        return f"There are no scores. The status of the run is: {log.status}.{cause}"
    metrics = {name: one.value for score in log.results.scores for name, one in score.metrics.items()}
    failures = [outcome for outcome in OUTCOMES if outcome != "solved" and metrics.get(outcome)]
    shown = {headline.name: headline.metric.value}
    shown |= {key: metrics.get(key, math.nan) for key in ("accuracy", "stderr", *failures, *OVERVIEW_KEYS)}
    if headline.score.scorer == "solved_level":  # the other figures average over levels that the run chose
        shown = {name: one.value for name, one in headline.score.metrics.items()}
    lines = [f"  {name:<18}{value:>7.2f}" for name, value in shown.items() if not math.isnan(value)]
    counts = f"{log.results.completed_samples} of {log.results.total_samples} episodes scored"
    return "\n".join([f"{log.eval.task}, {log.eval.model}: {counts}", *lines])
