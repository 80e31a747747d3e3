"""Worked examples, kept as steps, and the file that replaces them and the prompts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any

from inquiry_eval.chat.reading.arguments import set_from_call
from inquiry_eval.environment.apparatus import Apparatus, checked_values
from inquiry_eval.environment.director import Verifier
from inquiry_eval.environment.rehearsal import Rehearsal
from inquiry_eval.equations.answers.reading import read_answer
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.equivalence.deciding import equivalent
from inquiry_eval.equations.syntax.tree import rename, variables
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.prompts import check_prompt
from inquiry_eval.steps import Finish, Hypothesis, Malformed, Observation, Set, Step, Thought, Verdict
from inquiry_eval.user_files import line_of, read_yaml

BUILT_IN_FILE = Path(__file__).with_name("examples.yaml")
_MOST_INPUTS = 5


@dataclass(frozen=True)
class Example:
    equation: Equation
    steps: tuple[Set | Thought | Hypothesis, ...]

    def steps_for(self, rehearsal: Rehearsal, verifier: Verifier) -> Iterator[Step]:
        """The whole episode, with only the kinds of step that the guide has."""
        apparatus, values = Apparatus(self.equation, 0, 0), dict.fromkeys(self.equation.inputs, Fraction(0))
        seen: list[Observation] = []
        kinds, verifies = rehearsal.kinds, rehearsal.count(Verdict) > 0
        for step in self.steps:
            if isinstance(step, Set):
                yield step if Set in kinds else replace(step, chosen_by="guide")
                values = {**values, **step.values}
                seen.append(apparatus.observe(values, len(seen), "learner"))
                yield seen[-1]
            elif type(step) in kinds:
                yield step
                if isinstance(step, Hypothesis) and verifies and verifier != "none":
                    yield apparatus.verdict(step.equation, verifier, seen)
        yield Finish(self.equation.text)

    def gives_away(self, world: World) -> bool:
        """Whether it is that equation under some renaming."""
        if (truth := world.formula) is None:
            return False
        own, others = sorted(variables(self.equation.expression)), variables(truth)
        return len(own) == len(others) and any(
            equivalent(rename(self.equation.expression, dict(zip(own, order, strict=True))), truth)
            for order in permutations(others)
        )


@cache
def built_in_examples() -> list[Example]:
    return read_prompts(BUILT_IN_FILE)[1]


def read_prompts(source: str | Path | dict[str, Any]) -> tuple[dict[str, str], list[Example]]:
    """The prompts and the examples in a YAML file or a mapping. It may hold either or both."""
    data, path = (source, "prompts") if isinstance(source, dict) else (read_yaml(source), source)
    if not isinstance(data, dict) or not data:
        raise InquiryError(f"{path}: expected prompt names with their texts, or `examples:`.")
    prompts, examples = {}, []
    for key, value in data.items():
        line = line_of(data, key)
        try:
            if key != "examples":
                prompts[key] = check_prompt(key, value)
                continue
            if not isinstance(value, list) or not value:
                raise InquiryError("`examples` must be a list.")
            for index, item in enumerate(value):
                line = line_of(value, index)
                examples.append(_example(item))
        except InquiryError as problem:
            raise InquiryError(f"{path}{f', line {line}' if line else ''}: {problem}") from None
    return prompts, examples


def _example(item: object) -> Example:
    if (
        not isinstance(item, dict)
        or set(item) != {"equation", "steps"}
        or not isinstance(item["steps"], list)
    ):
        raise InquiryError("an example has an `equation` and a list of `steps`, and nothing else.")
    equation = Equation.parse(str(item["equation"]))
    if len(equation.inputs) > _MOST_INPUTS:
        raise InquiryError(f"an example may have at most {_MOST_INPUTS} inputs.")
    return Example(equation, tuple(_step(step, equation) for step in item["steps"]))


def _step(item: object, equation: Equation) -> Set | Thought | Hypothesis:
    if not isinstance(item, dict) or len(item) != 1:
        raise InquiryError("each step is one of `set:`, `thought:` or `hypothesis:`.")
    ((kind, value),) = item.items()
    if kind == "thought" and isinstance(value, str):
        return Thought(value.strip())
    if kind == "hypothesis" and isinstance(value, str):
        read_answer(value, equation.inputs, equation.output)
        return Hypothesis(value.strip())
    if kind == "set" and isinstance(value, Mapping):
        step = set_from_call((str(name), number) for name, number in value.items())
        if isinstance(step, Malformed):
            raise InquiryError(step.problem)
        return Set(checked_values(step.values, equation.inputs, equation.output))
    if kind in ("set", "thought", "hypothesis"):
        raise InquiryError("`set` takes values, as in {X: 2}; `thought` and `hypothesis` take text.")
    raise unknown("kind of step", kind, ("set", "thought", "hypothesis"))
