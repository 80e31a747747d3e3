"""The CPU time to grade an answer, against math-verify on the same answers."""

import gc
import logging
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

from math_verify import parse, verify

from inquiry_eval import grade
from tests.playing import cases


def _ours(case: dict[str, Any]) -> bool:
    return grade(case["answer"], case["truth"], case["inputs"], case["output"]) == "correct"


def _theirs(case: dict[str, Any]) -> bool:
    """It finds mathematics only between LaTeX delimiters."""
    answer = case["answer"] if "$" in case["answer"] else f"${case['answer']}$"
    return bool(verify(parse(f"${case['output']} = {case['truth']}$"), parse(answer)))


def _forget() -> None:
    """Both cache what they have read, and a new answer gains nothing from that."""
    for name, module in list(sys.modules.items()):
        if name in (
            "inquiry_eval.equations.answers.reading",
            "inquiry_eval.equations.syntax.names",
            "math_verify.parser",
        ):
            for function in vars(module).values():
                if hasattr(function, "cache_clear") and "regex" not in function.__name__:
                    function.cache_clear()


def _milliseconds(grader: Callable[[dict[str, Any]], bool], case: dict[str, Any]) -> float:
    _forget()
    start = time.process_time()
    grader(case)
    return (time.process_time() - start) * 1000


def measure() -> dict[str, float]:
    logging.getLogger("math_verify").setLevel(logging.CRITICAL)
    answers = cases("answers.jsonl") + cases("more_answers.jsonl")
    for grader in (_ours, _theirs):
        grader(answers[0])  # pays for imports
    gc.freeze()  # or one answer pays for a collection over all that was imported
    ours, theirs = ([_milliseconds(grader, case) for case in answers] for grader in (_ours, _theirs))
    return {
        "answers": len(answers),
        "ours_median_ms": median(ours),
        "math_verify_median_ms": median(theirs),
        "times_faster": median(theirs) / median(ours),
        "slowest_ms": max(ours),
    }
