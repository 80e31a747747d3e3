"""The start of the first message: the rules, the worked examples and the task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inquiry_eval.chat.writing.examples import Example
from inquiry_eval.chat.writing.tool_calls import PYTHON
from inquiry_eval.chat.writing.wording import Wording
from inquiry_eval.environment.engine import Episode
from inquiry_eval.environment.rehearsal import Rehearsal
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.syntax.numbers import show_exactly
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.steps import Calculate, Finish, Hypothesis, Set, Thought, ToolUse, Verdict

# Each fact starts with a fixed label and its value. A prompt file rewords only the sentence that follows.
RANGES = "Ranges"
ALLOWED_RANGES = "Allowed ranges"
PRECISION = "Significant digits"
NOISE = "Noise"
DISTRACTORS = "Distractors"
BUDGET = "Budget"


@dataclass(frozen=True)
class Briefing:
    """What the learner is told at the start. None of it depends on the formula."""

    rehearsal: Rehearsal
    examples: Sequence[Example]
    facts: Sequence[str]
    enforces_ranges: bool

    def kinds(self, episode: Episode) -> set[type]:
        """The steps that the learner may take at some point."""
        kinds = set(self.rehearsal.kinds)
        if episode.calculator:
            kinds.add(Calculate)
        if PYTHON in episode.tools:
            kinds.add(ToolUse)
        return kinds

    def text(self, episode: Episode, wording: Wording) -> str:
        """Whatever differs between tasks comes last, so that a server can cache the rest."""
        notebook = episode.notebook
        rules = (f"- {rule}" for rule in self._rules(episode, wording) if rule)
        parts = ["\n".join([notebook.prompt("rules"), *rules, notebook.prompt("rules_end")])]
        for example in self.examples:
            own = replace(notebook, inputs=example.equation.inputs, output=example.equation.output)
            steps = replace(wording, notebook=own).steps(example.steps_for(self.rehearsal, episode.verifier))
            parts.append("\n".join([own.prompt("example"), _names(own), steps]))
        parts.append("\n".join([notebook.prompt("task"), _names(notebook), *self.facts]))
        return "\n\n".join(part.strip() for part in parts if part.strip())

    def _rules(self, episode: Episode, wording: Wording) -> Iterator[str]:
        prompt, kinds = episode.notebook.prompt, self.kinds(episode)

        def rule(key: str, kind: type, **values: object) -> str:
            return prompt(key, form=wording.form_in_the_rules(kind), **values) if kind in kinds else ""

        yield rule("rule_set_in_range" if self.enforces_ranges else "rule_set", Set)
        if self.rehearsal.gives_experiments:
            yield prompt("rule_given")
        yield rule("rule_thought", Thought)
        yield rule("rule_hypothesis", Hypothesis)
        if self.rehearsal.count(Verdict):
            yield prompt("rule_verdict_data" if episode.verifier == "data" else "rule_verdict")
        yield rule("rule_calculate", Calculate)
        yield rule("rule_python", ToolUse, calls=episode.tools.get(PYTHON))
        yield rule("rule_finish", Finish)


def facts_about(
    equation: Equation, notebook: Notebook, context: bool, distractors: int, noise: float
) -> Iterator[str]:
    """A fact whose sentence the user has blanked is left out."""

    def fact(label: str, value: str, key: str, **values: object) -> list[str]:
        sentence = notebook.prompt(key, **values)
        return [f"{label}: {value}. {sentence}"] if sentence else []

    names = (*equation.inputs, equation.output)
    if context and equation.descriptions:
        meanings = [
            f"{name} is {equation.descriptions[name]}" for name in names if name in equation.descriptions
        ]
        yield notebook.prompt("context", meanings="; ".join(meanings))
    if equation.ranges:
        bounds = [
            (name, *map(show_exactly, equation.ranges[name])) for name in names if name in equation.ranges
        ]
        ranges = ", ".join(f"{name} from {low} to {high}" for name, low, high in bounds)
        if equation.enforce_ranges:
            yield from fact(ALLOWED_RANGES, ranges, "ranges_enforced")
        else:
            yield from fact(RANGES, ranges, "ranges", ranges=ranges)
    if equation.digits:
        yield from fact(PRECISION, str(equation.digits), "digits")
    if distractors:
        yield from fact(DISTRACTORS, "yes", "distractors")
    if noise:
        percent = f"{noise * 100:.10f}".rstrip("0").rstrip(".")
        yield from fact(NOISE, f"{percent}%", "noise", percent=percent)
    if notebook.budget is not None:
        # A free guide's requests count the observations left, and on the ladder that gives the level away.
        yield from fact(BUDGET, str(notebook.budget), "budget")
    if equation.family and not equation.family.intercept:
        yield notebook.prompt("no_numbers")
    if equation.level:
        yield notebook.prompt("grammar")


def _names(notebook: Notebook) -> str:
    return f"Inputs: {', '.join(notebook.inputs)}\nOutput: {notebook.output}"
