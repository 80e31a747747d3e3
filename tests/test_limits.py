"""Past each limit the refusal is clear, and comes within a cap on memory and CPU time."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

from inquiry_eval import Finish, InquiryError, Lab, Unusable, grade, limits
from inquiry_eval.study.spec.study_file import read_study

HUGE_ANSWERS = [
    "A+" * 10**6 + "A",
    "(" * 900 + "A" + ")" * 900,
    "A" + "^A" * 900,
    "sin(" * 300 + "A" + ")" * 300,
    "9^9^9^9",
    "A^1000000000",
    "((A+B+C)^99)^99",
    "1e999999999*A",
    "+".join(f"sin({n}*A)" for n in range(limits.EXPRESSION_FUNCTIONS + 1)),
    "0." + "3" * 5000 + "*A",
    "A*B + 0*" + "(2^1999)" * 200,
]
HUGE_REPLIES = [
    "Action: set(A=" + "9" * 10**6 + ")",
    "Action: set(A=9^9^9)",
    "Action: set(A=1e99999999)",
    "Action: finish(" + "(" * 10**7,
    "Action: " * 10**6,
    "<think>" * 10**6,
    "set(" * 10**6,
    "*" * 10**7,
]
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def go_past_every_limit():
    for answer in HUGE_ANSWERS:
        assert grade(answer, "A*B", "ABC", "D") == "unreadable", answer[:30]

    lab = Lab("il", variables=3)
    for reply in HUGE_REPLIES:
        chat = lab.conversation(lab.problems[0])
        chat.reply(reply)
        assert isinstance(chat.episode.notebook.steps[-1], Unusable), reply[:30]
        assert len(chat.messages[-1].content) < 1000

    chat = lab.conversation(lab.problems[0])
    chat.reply("Thought: " + "so " * limits.REPLY_CHARACTERS + "\nAction: finish(D = A)")
    assert not any(isinstance(step, Finish) for step in chat.episode.notebook.steps)

    with Path("huge.csv").open("wb") as file:
        file.truncate(10**10)  # sparse
    Path("many.txt").write_text("y = x\n" * (limits.EQUATIONS + 1))
    Path("bomb.yaml").write_text(ALIAS_BOMB)
    Path("deep.json").write_text("[" * 10**6)
    for name, cause in {
        "huge.csv": "20,000,000 bytes",
        "many.txt": "100,000",
        "bomb.yaml": "bomb.yaml",
        "deep.json": "deep.json",
    }.items():
        with pytest.raises(InquiryError, match=cause):
            Lab(equations=name)

    Path("long.yaml").write_text("#" * (limits.YAML_FILE_BYTES + 1))
    axis = list(range(1000))
    Path("grid.yaml").write_text(f"models: [inquiry/ideal]\nguides: [il]\nseed: {axis}\nbudget: {axis}\n")
    for name, cause in {
        "long.yaml": "1,000,000 bytes",
        "grid.yaml": "10,000 cells",
        "bomb.yaml": "bomb.yaml",
    }.items():
        with pytest.raises(InquiryError, match=cause):
            read_study(Path(name))


def test_refusals_need_little_memory_and_time(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each thread reserves memory
    result = subprocess.run([sys.executable, __file__], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    go_past_every_limit()
