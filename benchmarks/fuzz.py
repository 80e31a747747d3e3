"""Fuzzes a parser with atheris: python -m benchmarks.fuzz expression|reply CORPUS_DIR -max_total_time=600"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["inquiry_eval"]):
    from inquiry_eval import Grade, Lab, grade
    from inquiry_eval.analysis.behaviour import behaviour_of
    from inquiry_eval.analysis.diagnosis import diagnose
    from inquiry_eval.environment.record import Record
    from inquiry_eval.equations.answers.reading import readable
    from inquiry_eval.equations.syntax.tree import plain

from tests.playing import cases

_LABS = [Lab(guide, variables=3, schedule=1, calculator=True) for guide in ("il_ver", "gil")]


def expression(data: bytes) -> None:
    """No crash, and an answer grades as the tree that was read from it does."""
    text = data.decode(errors="replace")
    for truth in ("A*B - C", "sqrt(A)*sin(B)"):
        verdict = grade(text, truth, "ABC", "D")
        if verdict is not Grade.UNREADABLE and (tree := readable(text, "ABC", "D")):
            assert grade(plain(tree), truth, "ABC", "D") in (verdict, Grade.UNREADABLE)


def reply(data: bytes) -> None:
    """No crash from the reply to the scores, and the episode is stored whole."""
    for lab in _LABS:
        chat = lab.conversation(lab.problems[0])
        chat.reply("set(A=1, B=2, C=4)")
        for turn in range(3):
            if chat.request():
                chat.reply(data.decode(errors="replace"), cut_off=len(data) % 7 == turn)
        record = chat.episode.record
        assert Record.from_json(record.to_json()) == record
        behaviour_of(record), diagnose(record)


if __name__ == "__main__":
    _, parser, corpus, *flags = sys.argv
    seeds = {
        "expression": [case["answer"] for case in cases("answers.jsonl") + cases("more_answers.jsonl")],
        "reply": [case["reply"] for case in cases("replies.jsonl") + cases("more_replies.jsonl")]
        + ["Thought: " + case["text"] for case in cases("thoughts/tuning_1.jsonl")],
    }[parser]
    Path(corpus).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        Path(corpus, f"seed-{number}").write_text(seed, encoding="utf-8")
    atheris.Setup(
        [sys.argv[0], corpus, "-timeout=5", "-max_len=2100", *flags],
        {"expression": expression, "reply": reply}[parser],
    )
    atheris.Fuzz()
