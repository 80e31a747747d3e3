import pytest
from playing import evaluate

from inquiry_eval import episode_record


@pytest.mark.real_model
def test_a_short_episode_on_a_small_model(tmp_path):
    log = evaluate(
        tmp_path,
        "gil",
        "hf/HuggingFaceTB/SmolLM2-135M-Instruct",
        {"schedule": "1", "variables": 3},
        model_args={"device": "cpu", "dtype": "float32"},
        max_tokens=32,
        limit=1,
    )
    assert log.status == "success", log.error
    (sample,) = log.samples
    record = episode_record(sample)
    # The provider refuses temperature 0 once, before sampling is turned off.
    replies = [one.output.completion for one in sample.events if one.event == "model" and not one.error]
    assert len(replies) == record.calls >= 4 and any(replies)
    assert record.end in ("finished", "format", "cut_off")
    assert set(sample.scores) == {"exact_match", "behaviour", "diagnosis", "overview"}
    assert sample.scores["exact_match"].metadata["outcome"] == record.outcome
