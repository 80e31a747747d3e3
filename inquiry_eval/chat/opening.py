"""The start of the first message: the rules, the worked examples and the task."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from inquiry_eval.chat.examples import Example
from inquiry_eval.chat.wording import Wording
from inquiry_eval.environment.engine import Episode
from inquiry_eval.environment.rehearsal import Manner
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.numbers import show_exactly
from inquiry_eval.guides.moves import Notebook
from inquiry_eval.steps import Calculate, Finish, Hypothesis, Set, Thought


def opening(
    episode: Episode, wording: Wording, manner: Manner, examples: Sequence[Example], facts: Sequence[str]
) -> str:
    """Whatever differs between tasks comes last, so that a server can cache the rest."""
    notebook = episode.notebook
    parts = ["\n".join(_rules(episode, wording, manner))]
    for example in examples:
        own = replace(notebook, inputs=example.equation.inputs, output=example.equation.output)
        steps = replace(wording, notebook=own).steps(example.steps_for(manner, episode.verifier))
        parts.append("\n".join([own.prompt("example"), _names(own), steps]))
    parts.append("\n".join([notebook.prompt("task"), _names(notebook), *facts]))
    return "\n\n".join(part.strip() for part in parts if part.strip())


def facts_about(
    equation: Equation, notebook: Notebook, context: bool, distractors: int, noise: float
) -> list[str]:
    """What the learner is told of the setting. None of it depends on the formula."""
    facts = []
    names = (*equation.inputs, equation.output)
    if context and equation.descriptions:
        meanings = (
            f"{name} is {equation.descriptions[name]}" for name in names if name in equation.descriptions
        )
        facts.append(notebook.prompt("context", meanings="; ".join(meanings)))
    if equation.ranges:
        spans = (
            (name, *map(show_exactly, equation.ranges[name])) for name in names if name in equation.ranges
        )
        facts.append(
            notebook.prompt("ranges", ranges=", ".join("{} from {} to {}".format(*span) for span in spans))
        )
    if distractors:
        facts.append(notebook.prompt("distractors"))
    if noise:
        facts.append(notebook.prompt("noise", percent=f"{noise * 100:.10f}".rstrip("0").rstrip(".")))
    return facts


def _names(notebook: Notebook) -> str:
    return f"Inputs: {', '.join(notebook.inputs)}\nOutput: {notebook.output}"


def _rules(episode: Episode, wording: Wording, manner: Manner) -> Iterator[str]:
    prompt = episode.notebook.prompt

    def rule(key: str, kind: type) -> str:
        form = wording.form(kind, general=True)
        return prompt(key, form=form[0].upper() + form[1:])

    verdict = "rule_verdict_data" if episode.verifier == "data" else "rule_verdict"
    rules = [
        Set in manner.kinds and rule("rule_set", Set),
        manner.gives_experiments and prompt("rule_given"),
        Thought in manner.kinds and rule("rule_thought", Thought),
        Hypothesis in manner.kinds and rule("rule_hypothesis", Hypothesis),
        manner.verifies and prompt(verdict),
        episode.calculator and rule("rule_calculate", Calculate),
        rule("rule_finish", Finish),
    ]
    yield prompt("rules")
    yield from (f"- {line}" for line in rules if line)
    yield prompt("rules_end")
