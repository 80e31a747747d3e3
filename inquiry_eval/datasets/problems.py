"""From an equation set to the problems of one run: chosen, varied and ordered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from inquiry_eval.datasets.kinds import EquationSet, interleaved
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError
from inquiry_eval.seeding import shuffled

_BYSTANDERS = {
    "b": "width",
    "H": "humidity",
    "j": "current density",
    "k": "stiffness",
    "L": "brightness",
    "u": "wind speed",
    "w": "thickness",
    "x": "offset",
    "Y": "elastic modulus",
    "z": "altitude",
    "phi": "phase angle",
    "chi": "susceptibility",
    "tau": "delay",
    "nu": "frequency",
}
MOST_DISTRACTORS = 5


@dataclass(frozen=True)
class Problem:
    equation: Equation
    key: str
    """The equation before any renaming or distractors. Runs are paired by it."""

    @property
    def id(self) -> str:
        return self.equation.name


def problems_from(
    equation_set: EquationSet,
    *,
    variables: Sequence[int] | None,
    count: int | None,
    seed: int,
    abstract: bool,
    distractors: int,
) -> list[Problem]:
    """The sizes take turns, so that the first few problems are a fair taste of all."""
    sizes = sorted(variables or equation_set.sizes)
    if missing := [size for size in sizes if size not in equation_set.sizes]:
        offered = ", ".join(map(str, equation_set.sizes))
        raise InquiryError(
            f"variables: the set has no equation with {missing[0]} inputs. Choose from: {offered}."
        )
    chosen = equation_set.select(sizes, count, seed)
    groups = (
        shuffled((one for one in chosen if len(one.inputs) == size), "order", seed, size) for size in sizes
    )
    problems = []
    for original in interleaved(groups):
        equation = _with_distractors(original, distractors, seed) if distractors else original
        if abstract or (distractors and original.family):
            equation = equation.renamed(
                dict(zip((*equation.inputs, equation.output), ascii_uppercase, strict=False))
            )
        problems.append(Problem(equation, original.text))
    return problems


def _with_distractors(equation: Equation, count: int, seed: int) -> Equation:
    """They look like the other inputs: mixed in among them, with a meaning and a range if those have."""
    taken = {name.casefold() for name in (*equation.inputs, equation.output)}
    free = [
        name
        for name in shuffled(_BYSTANDERS, "distractor", seed, equation.name)
        if name.casefold() not in taken
    ]
    extra = (free + [f"{name}_9" for name in _BYSTANDERS if f"{name}_9".casefold() not in taken])[:count]
    inputs = tuple(shuffled((*equation.inputs, *extra), "places", seed, equation.name))
    like = {name: name for name in equation.inputs} | {
        name: shuffled(equation.inputs, "like", seed, equation.name, name)[0] for name in extra
    }
    meanings = {**equation.descriptions, **{name: _BYSTANDERS[name.split("_")[0]] for name in extra}}
    return replace(
        equation,
        inputs=inputs,
        # Both follow the order of the inputs, since any other order would single the distractors out.
        descriptions={
            name: meanings[name]
            for name in (*inputs, equation.output)
            if like.get(name, name) in equation.descriptions
        },
        ranges={name: equation.ranges[like[name]] for name in inputs if like[name] in equation.ranges},
        family=equation.family and replace(equation.family, distractors=count),
    )
