"""Learn lessons in one run, and test them in another:

inspect eval inquiry_eval/inquiry -T guide=reflect -T split=train --log-dir logs/learned
inspect eval inquiry_eval/inquiry -T guide=reflect -T split=test -T memory=logs/learned
"""

from collections.abc import Iterator

from inquiry_eval import Ask, Guide, Move, Notebook, Tell, Thought, hookimpl, il_matched


def reflect(notebook: Notebook, lessons: int = 5) -> Iterator[Move]:
    """Matched free inquiry that starts with remembered lessons, and ends by asking for a new one."""
    remembered = list(dict.fromkeys(notebook.memory))[:lessons]
    if remembered:
        listed = "".join(f"\n- {lesson}" for lesson in remembered)
        yield Tell(
            f"After earlier tasks, with other equations, you noted these lessons:{listed}", tag="memory"
        )
    yield from il_matched(notebook)
    if clash := notebook.misfit(notebook.answer or ""):
        yield Tell(f"Your answer does not fit this one. {notebook.text([clash])}", tag="misfit")
    prompt = (
        "The task is over. In one sentence, what should you do in a task like this, with another equation?"
    )
    yield Ask({Thought}, prompt, tag="lesson")


@hookimpl
def inquiry_guides() -> dict[str, Guide]:
    return {"reflect": reflect}
