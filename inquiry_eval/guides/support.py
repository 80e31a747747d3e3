"""The fair control plus help, of each type in Lazonder and Harmsen's meta-analysis (2016), or a placebo."""

from collections.abc import Iterator
from itertools import cycle
from statistics import fmean

from inquiry_eval.equations.syntax.numbers import show
from inquiry_eval.errors import excerpt, unknown
from inquiry_eval.guides.matched import il_matched
from inquiry_eval.guides.moves import Move, Tell
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.steps import Hypothesis, Observation, Step

NEEDS = ("confounded", "claim_false", "repeated_point", "misfit")
TIMINGS = ("always", "needed", "fading")
# One text for each need, in that order. None assumes a slip, since `always` gives it in any case.
# None says "latest", since help is read after the rest of the reply, which may bring a new observation.
HELP = {
    "constraint": (
        "For now, limit yourself to changing one input in each experiment, and leave all the others alone.",
        "For now, limit what you say about {output} to numbers that are written in the observations.",
        "For now, limit your experiments to combinations of values that you have not tried before.",
        "For now, limit your hypotheses to equations that give the right {output} in every observation.",
    ),
    "status": (
        "Where you stand: of the inputs, experiment {used} changed {changed}.",
        "Where you stand: in experiment {used}, {output} {moved}.",
        "Where you stand: of your experiments so far, {repeats} in {used} repeated an earlier point.",
        "Where you stand: {fit}.",
    ),
    "prompt": (
        "Remember to ask yourself which input is really the cause of a change that you see in {output}.",
        "Remember to check what you have said about {output} against the numbers that you observed.",
        "Remember to ask yourself whether your next experiment can show you anything that is new.",
        "Remember to test your hypothesis against all the observations before you rely on it.",
    ),
    "heuristic": (
        "To find what an input does, compare two experiments that differ in that input alone.",
        "To describe a change, write down both values of {output} first, and then subtract them.",
        "To learn something new, give one input a value that it has not had in any experiment.",
        "To test a hypothesis, put each observation's inputs into it, and compare the result with {output}.",
    ),
    "scaffold": (
        "Here is a controlled experiment to complete: keep {kept}, and change only {next}.",
        "Here is the comparison, done for you: experiment {used} changed {changed}, and {output} {moved}.",
        "Here is a new experiment to complete: keep {kept}, and give {next} a value other than {tried}.",
        "Here is the check, done for you: {worked}.",
    ),
    "explanation": (
        "If two inputs change at once, either could have moved {output}. So change one, and keep the rest.",
        "Take the old {output} from the new one. Above zero it rose by that much, and below zero it fell.",
        "A repeated point gives the same {output}, apart from noise. So set values that are not yet listed.",
        "One wrong value refutes an equation. So work yours out for every row, and drop it if one differs.",
    ),
}
_NO_ADVICE = (
    *("This task is one of a series.", "It is written in English.", "Its messages are plain text."),
    *("They are kept in order.", "Each one has an author.", "This line is one of them."),
)


def support(notebook: Notebook, kind: str = "heuristic", when: str = "needed") -> Iterator[Move]:
    """Matched free inquiry plus help of one kind: always, when needed, or fading."""
    if kind not in (*HELP, "placebo"):
        raise unknown("kind", kind, (*HELP, "placebo"))
    if when not in TIMINGS:
        raise unknown("when", when, TIMINGS)
    in_turn, helped = cycle(NEEDS), set[tuple[int, str]]()
    for move in il_matched(notebook):
        known = len(notebook.steps)
        yield move
        seen = notebook.observations_used
        for step in notebook.steps[known:] if seen and not notebook.finished else ():
            need = None
            if when == "needed":
                need = _need_after(step, notebook)
            elif isinstance(step, Observation) and (when == "always" or seen.bit_count() == 1):
                need = next(in_turn)  # under `fading`, after observations 1, 2, 4, 8 and so on
            if need and (seen, need) not in helped:
                helped.add((seen, need))
                yield Tell(_words(kind, NEEDS.index(need), _facts(notebook)), tag=need)


def _need_after(step: Step, notebook: Notebook) -> str | None:
    if isinstance(step, Hypothesis) and notebook.misfit(step):
        return "misfit"
    return next((need for need in NEEDS if need in notebook.labels(step)), None)


def _words(kind: str, need: int, facts: dict[str, object]) -> str:
    """The help. A placebo is as long as the six real kinds would be on average."""
    if kind in HELP:
        return HELP[kind][need].format_map(facts)
    length = fmean(len(_words(real, need, facts)) for real in HELP)
    texts = (" ".join(_NO_ADVICE[:count]) for count in range(1, len(_NO_ADVICE) + 1))
    return min(texts, key=lambda text: abs(len(text) - length))


def _facts(notebook: Notebook) -> dict[str, object]:
    """What the texts can say of the episode so far."""
    seen, output = notebook.observations, notebook.output
    latest, before = seen[-1], seen[-2] if len(seen) > 1 else None
    changed = [
        name for name, value in latest.values.items() if value != (before.values[name] if before else 0)
    ]
    tried = {name: sorted({one.values[name] for one in seen}) for name in notebook.inputs}
    least_tried = min(
        tried, key=lambda name: (len(tried[name]) == len(notebook.choices.get(name, ())), len(tried[name]))
    )
    kept = [f"{name} = {show(value)}" for name, value in latest.values.items() if name != least_tried]
    moved = f"went from {show(before.result)} to" if before else "was"
    fit = worked = "you have stated no hypothesis yet"
    if notebook.hypotheses:
        hypothesis = notebook.hypotheses[-1]
        named = f"your hypothesis {excerpt(hypothesis.equation)}"
        if clash := notebook.misfit(hypothesis):
            point = ", ".join(f"{name} = {show(value)}" for name, value in clash.values.items())
            predicted = show(notebook.predict(hypothesis, clash.values))
            fit = f"{named} does not fit the observation at {point}"
            worked = f"at {point} {named} gives {predicted}, but {output} was {show(clash.result)}"
        elif all(notebook.predict(hypothesis, one.values) is None for one in seen):
            fit = worked = f"{named} gives no value that could be checked"
        else:
            fit = worked = f"no observation refutes {named}"
    return {
        "output": output,
        "changed": ", ".join(changed) or "none",
        "moved": f"{moved} {show(latest.result)}",
        "used": notebook.observations_used,
        "repeats": sum("repeated_point" in notebook.labels(one) for one in seen),
        "kept": ", ".join(kept) or "all else",
        "next": least_tried,
        "tried": ", ".join(map(show, tried[least_tried][:10])),
        "fit": fit,
        "worked": worked,
    }
