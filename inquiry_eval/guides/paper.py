"""The paper's nine guides. They use nothing that a plugin cannot."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import wraps
from itertools import count, islice

from inquiry_eval.guides.moves import Ask, Move, Run, Verify
from inquiry_eval.guides.notebook import Notebook, into_range
from inquiry_eval.steps import Finish, Hypothesis, Set, Thought


def _ends_at_the_answer(guide: Callable[..., Iterator[Move]]) -> Callable[..., Iterator[Move]]:
    """Ends a guide once the answer is locked, even in mid-cycle, so that a wrapper's debrief can follow."""

    @wraps(guide)
    def ending(notebook: Notebook, **options: bool) -> Iterator[Move]:
        for move in guide(notebook, **options):
            yield move
            if notebook.finished:
                return

    return ending


def il(notebook: Notebook) -> Iterator[Move]:
    """Free inquiry: the learner experiments, thinks and hypothesises as it likes."""
    return free_inquiry(notebook, {Thought, Hypothesis})


def aot(notebook: Notebook) -> Iterator[Move]:
    """Free inquiry with Thoughts but no Hypotheses."""
    return free_inquiry(notebook, {Thought})


def ao(notebook: Notebook) -> Iterator[Move]:
    """Free inquiry with actions and observations alone."""
    return free_inquiry(notebook, set())


def il_ver(notebook: Notebook) -> Iterator[Move]:
    """Free inquiry with a verdict after every Hypothesis."""
    return free_inquiry(notebook, {Thought, Hypothesis}, verify=Verify())


@_ends_at_the_answer
def aot_control(notebook: Notebook) -> Iterator[Move]:
    """Given experiments that change one input at a time, with a Thought after each."""
    total = 1 + 2 * len(notebook.inputs) if notebook.budget is None else notebook.budget
    for values in islice(_one_at_a_time(notebook), total):
        yield Run(values)
        yield Ask({Thought}, notebook.prompt("thought"))
    yield Ask({Finish}, notebook.prompt("free_finish"))


def gil(notebook: Notebook) -> Iterator[Move]:
    """Guided inquiry: cycles of experiments and a verified Hypothesis, with both hints."""
    return _guided(notebook, exploration_hint=True, reasoning_hint=True)


def gil_step(notebook: Notebook) -> Iterator[Move]:
    """Guided inquiry with no hints."""
    return _guided(notebook, exploration_hint=False, reasoning_hint=False)


def gil_strategy(notebook: Notebook) -> Iterator[Move]:
    """Guided inquiry with the exploration hint only."""
    return _guided(notebook, exploration_hint=True, reasoning_hint=False)


def gil_reasoning(notebook: Notebook) -> Iterator[Move]:
    """Guided inquiry with the reasoning hint only."""
    return _guided(notebook, exploration_hint=False, reasoning_hint=True)


def free_inquiry(
    notebook: Notebook,
    kinds: set[type],
    observations: int | None = None,
    verify: Verify | None = None,
    form: str = "",
) -> Iterator[Move]:
    """Lets the learner take any step of `kinds`, experiment or finish.

    Args:
        notebook: The episode so far.
        kinds: The steps on offer beside `Set` and `Finish`.
        observations: How many are allowed where no budget is set. The default is the paper's 1+6n.
        verify: The move that follows each hypothesis, if any.
        form: What each request says of the equation's form.
    """
    usual = observations or 1 + 6 * len(notebook.inputs)
    total = usual if notebook.budget is None else notebook.budget
    while not notebook.finished:
        stated = len(notebook.hypotheses)
        left = max(0, total - notebook.observations_used)
        free = f"{notebook.prompt('free', left=left)} {form}".strip()
        judged = stated - sum(bool(verdict.unreadable) for verdict in notebook.verdicts)
        if left:
            yield Ask({Set, Finish, *kinds}, free)
        elif verify and judged < (verify.most or 0) and not notebook.solved:
            # gil's last verdict follows its last observation, so a learner that saved one may still use it.
            yield Ask({Finish, *kinds}, free, may_wait=True)
        else:
            yield Ask({Finish, *kinds}, f"{notebook.prompt('free_finish')} {form}".strip())
        if notebook.planned:
            yield Run()
        elif verify and len(notebook.hypotheses) > stated:
            yield verify


@_ends_at_the_answer
def _guided(notebook: Notebook, exploration_hint: bool, reasoning_hint: bool) -> Iterator[Move]:
    exploring = notebook.prompt("exploration_hint") if exploration_hint else ""
    for experiments in notebook.schedule:
        for _ in range(experiments):
            if not notebook.observations_left:
                break
            if notebook.observations_used:
                yield Ask({Set}, notebook.prompt("experiment"), hint=exploring)
            else:
                yield Ask({Set}, notebook.prompt("first_experiment"))
            yield Run()
            # Nothing has changed yet at the first observation, and a model that is asked what did invents it.
            hint = "reasoning_hint" if notebook.observations_used > 1 else "first_reasoning_hint"
            yield Ask(
                {Thought}, notebook.prompt("thought"), hint=notebook.prompt(hint) if reasoning_hint else ""
            )
        yield Ask({Hypothesis}, notebook.prompt("hypothesis"))
        yield Verify()
        if notebook.solved:
            break
    yield Ask({Finish}, notebook.prompt("finish"))


def _one_at_a_time(notebook: Notebook) -> Iterator[dict[str, Fraction]]:
    """Distinct primes, then each input in turn moves to the next unused prime."""
    primes = (
        number for number in count(2) if all(number % smaller for smaller in range(2, int(number**0.5) + 1))
    )

    # An input with listed values goes through them in turn, since primes could pick one twice running.
    turns = {
        name: count(1 + 11 * place) for place, name in enumerate(notebook.inputs) if name in notebook.choices
    }

    def next_value(name: str) -> Fraction:
        number = Fraction(next(turns.get(name, primes)))
        return into_range(number, notebook.ranges.get(name), notebook.choices.get(name))

    yield {name: next_value(name) for name in notebook.inputs}
    while True:
        for name in notebook.inputs:
            yield {name: next_value(name)}
