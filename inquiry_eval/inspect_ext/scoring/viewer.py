"""The columns in which Inspect's viewer lists a log's episodes."""

from inspect_ai.viewer import SampleScoreView, TaskSamplesColumn, TaskSamplesView, ViewerConfig

from inquiry_eval.analysis.diagnosis import OUTCOMES
from inquiry_eval.inspect_ext.scoring.scorers import OVERVIEW_KEYS

# Inspect adds a column for every other key of every score after these, whatever `visible` says.
_COLUMNS = [
    *(TaskSamplesColumn(id=name) for name in ("sampleId", "epoch", "target", "answer")),
    TaskSamplesColumn.score("exact_match"),
    TaskSamplesColumn.score("overview", "outcome"),
    *(TaskSamplesColumn.score(scorer, key) for key, scorer in OVERVIEW_KEYS.items()),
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
