"""On a real vLLM server: the tokens generated after the first Action, and the share of prompts cached.

The server needs --enable-prompt-tokens-details.
"""

import os
import re
import tempfile
from collections import Counter
from unittest.mock import patch

import httpx
import inspect_ai
from inspect_ai.event import ModelEvent
from inspect_ai.log import read_eval_log

from inquiry_eval.inspect_ext.servers import caller

EPISODES, MAX_TOKENS = 3, 100
SHORT = {"variables": 3, "budget": 5}  # so that a CPU can serve it
_FIRST_ACTION = re.compile(r"(?:set|finish)\((?:[^()]|\([^()]*\))*\)[`*.\s]*")


def _tokens(model: str, text: str) -> int:
    root = os.environ["VLLM_BASE_URL"].rstrip("/").removesuffix("/v1")
    body = {"model": model.removeprefix("vllm/"), "prompt": text, "add_special_tokens": False}
    return int(httpx.post(f"{root}/tokenize", json=body, timeout=60).raise_for_status().json()["count"])


def _counts(model: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        tasks = ["inquiry_eval/gil", "inquiry_eval/il"]
        logs = inspect_ai.eval(
            tasks,
            model=model,
            task_args=SHORT,
            limit=EPISODES,
            max_tokens=MAX_TOKENS,
            max_tasks=2,
            log_dir=folder,
        )
        samples = [
            sample
            for log in logs
            for sample in read_eval_log(log.location, resolve_attachments=True).samples or []
        ]
    for event in (event for sample in samples for event in sample.events if isinstance(event, ModelEvent)):
        if usage := event.output.usage:
            action = _FIRST_ACTION.search(event.output.completion)
            after = event.output.completion[action.end() :] if action else ""
            cached = usage.input_tokens_cache_read or 0
            counts.update(
                generated=usage.output_tokens,
                wasted=_tokens(model, after) if after else 0,
                prompt=usage.input_tokens + cached,
                cached=cached,
            )
    return counts


def measure(model: str) -> dict[str, float]:
    ours = _counts(model)
    with patch.object(caller, "STOP_STRINGS", None):
        unstopped = _counts(model)
    return {
        "generated_tokens": ours["generated"],
        "wasted_share": ours["wasted"] / ours["generated"],
        "wasted_share_with_no_stops": unstopped["wasted"] / unstopped["generated"],
        "cached_share": ours["cached"] / ours["prompt"],
    }
