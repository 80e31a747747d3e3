"""The start of the first message: the rules, the worked examples and the task."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from inquiry_eval.chat.writing.examples import Example
from inquiry_eval.chat.writing.tool_calls import PYTHON
from inquiry_eval.chat.writing.wording import Wording
from inquiry_eval.environment.apparatus import in_words
from inquiry_eval.environment.engine import Episode
from inquiry_eval.environment.rehearsal import Rehearsal
from inquiry_eval.equations.syntax.numbers import show_exactly
from inquiry_eval.equations.world import World
from inquiry_eval.guides.notebook import Notebook
from inquiry_eval.steps import Calculate, Finish, Hypothesis, Set, Thought, ToolUse, Verdict

# Each fact starts with a fixed label and its value. A prompt file rewords only the sentence that follows.
RANGES = "Ranges"
ALLOWED_RANGES = "Allowed ranges"
PRECISION = "Significant digits"
NOISE = "Noise"
DISTRACTORS = "Distractors"
BUDGET = "Budget"
CHOICES = "Allowed values"
TOLERANCE = "Tolerance"
FREE_OBSERVATIONS = "Free observations"

_RULES: dict[type, str] = {
    Set: "rule_set",
    Thought: "rule_thought",
    Hypothesis: "rule_hypothesis",
    Calculate: "rule_calculate",
    ToolUse: "rule_python",
    Finish: "rule_finish",
}


@dataclass(frozen=True)
class Briefing:
    """What the learner is told at the start. None of it depends on the formula."""

    rehearsal: Rehearsal
    examples: Sequence[Example]
    facts: Sequence[str]
    enforces_ranges: bool

    def kinds(self, episode: Episode) -> set[type]:
        """The steps on offer: those that the rehearsal met, and any other that the guide has asked for."""
        kinds = episode.kinds_asked | self.rehearsal.kinds
        if episode.calculator:
            kinds.add(Calculate)
        if PYTHON in episode.tool_caps:
            kinds.add(ToolUse)
        return kinds

    def text(self, episode: Episode, wording: Wording) -> str:
        """The rules, examples and task. What differs between tasks comes last, for a server's cache."""
        notebook = episode.notebook
        rules = (f"- {rule}" for rule in self._rules(episode, wording) if rule)
        parts = ["\n".join([notebook.prompt("rules"), *rules, notebook.prompt("rules_end")])]
        for example in self.examples:
            own = replace(notebook, inputs=example.equation.inputs, output=example.equation.output)
            steps = replace(wording, notebook=own).steps(example.steps_for(self.rehearsal, episode.verifier))
            parts.append("\n".join([own.prompt("example"), _names(own), steps]))
        parts.append("\n".join([notebook.prompt("task"), _names(notebook), *self.facts]))
        return "\n\n".join(part.strip() for part in parts if part.strip())

    def rules_for(self, kinds: Collection[type], episode: Episode, wording: Wording) -> list[str]:
        """The rule for each of these kinds of step."""
        return [self._rule(kind, episode, wording) for kind in _RULES if kind in kinds]

    def _rule(self, kind: type, episode: Episode, wording: Wording) -> str:
        key = "rule_set_in_range" if kind is Set and self.enforces_ranges else _RULES[kind]
        form = wording.form_in_the_rules(kind)
        return episode.notebook.prompt(key, form=form, calls=episode.tool_caps.get(PYTHON))

    def _rules(self, episode: Episode, wording: Wording) -> Iterator[str]:
        prompt, kinds = episode.notebook.prompt, self.kinds(episode)
        yield from self.rules_for(kinds & {Set}, episode, wording)
        if self.rehearsal.gives_experiments:
            yield prompt("rule_given")
        yield from self.rules_for(kinds & {Thought, Hypothesis}, episode, wording)
        if self.rehearsal.count(Verdict):
            yield prompt("rule_verdict_data" if episode.verifier == "data" else "rule_verdict")
        yield from self.rules_for(kinds & {Calculate, ToolUse, Finish}, episode, wording)


def facts_about(
    equation: World, notebook: Notebook, context: bool, distractors: int, noise: float
) -> Iterator[str]:
    """The lines that state the task's facts. One whose sentence the user has blanked is left out."""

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
    if equation.choices:
        allowed = "; ".join(f"{name} is {in_words(listed)}" for name, listed in equation.choices.items())
        yield from fact(CHOICES, allowed, "choices")
    if equation.digits:
        yield from fact(PRECISION, str(equation.digits), "digits")
    if distractors:
        yield from fact(DISTRACTORS, "yes", "distractors")
    if noise:
        yield from fact(NOISE, f"{_percent(noise)}%", "noise", percent=_percent(noise))
    if notebook.budget is not None:
        # A free guide's requests count the observations left, and on the ladder that gives the level away.
        yield from fact(BUDGET, str(notebook.budget), "budget")
    if equation.tolerance:
        yield from fact(TOLERANCE, f"{_percent(equation.tolerance)}%", "tolerance")
    if equation.opening:
        yield from fact(FREE_OBSERVATIONS, str(len(equation.opening)), "opening")
    yield from (notebook.prompt(key, **values) for key, values in equation.facts().items())


def _percent(share: float) -> str:
    return f"{share * 100:.10f}".rstrip("0").rstrip(".")


def _names(notebook: Notebook) -> str:
    return f"Inputs: {', '.join(notebook.inputs)}\nOutput: {notebook.output}"
