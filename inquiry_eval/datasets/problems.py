"""Makes the problems of one run: chooses equations from a set, orders them and varies them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from inquiry_eval.datasets.sets import EquationSet, LevelledSet, interleaved
from inquiry_eval.datasets.split import SPLITS
from inquiry_eval.equations.equation import Equation
from inquiry_eval.equations.world import World
from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.seeding import shuffled

# Names and meanings for inputs that do nothing.
_DISTRACTORS = {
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


@dataclass(frozen=True)
class Problem:
    """An equation as one run poses it."""

    equation: World
    key: str
    """The equation before any renaming or distractors. Runs are paired by it, and repeats share it."""

    @property
    def id(self) -> str:
        return self.equation.name

    @property
    def size(self) -> str:
        """Its level, if it has one, and else its number of inputs. Budgets are set for each size."""
        level = self.equation.level
        return f"level {level}" if level else str(len(self.equation.inputs))


def problems_from(
    equation_set: EquationSet,
    *,
    variables: Sequence[int] | None,
    count: int | None,
    seed: int,
    abstract: bool,
    distractors: int,
    levels: Sequence[int] | None = None,
    split: str | None = None,
    enforce_ranges: bool = False,
    digits: int | None = None,
) -> list[Problem]:
    """Returns a run's problems. The sizes or levels take turns, so that the first few cover them all."""
    if split is not None and split not in SPLITS:
        raise unknown("split", split, SPLITS)
    chosen: Sequence[World]
    if isinstance(equation_set, LevelledSet):
        chosen = equation_set.select(_levels(equation_set, variables, levels), count, seed, split)
    else:
        sizes = _sizes(equation_set, variables, levels)
        chosen = _shuffled_by_turns(equation_set.select(sizes, count, seed, split), sizes, seed)
    if not chosen:
        raise InquiryError(f"split={split} leaves no equations. Choose more of the set, or the other side.")
    return [
        problem_for(
            one,
            seed=seed,
            abstract=abstract,
            distractors=distractors,
            enforce_ranges=enforce_ranges,
            digits=digits,
        )
        for one in chosen
    ]


def problem_for(
    original: World,
    *,
    seed: int,
    distractors: int,
    digits: int | None,
    abstract: bool = False,
    enforce_ranges: bool = False,
) -> Problem:
    """Makes a problem of one equation, with the distractors, names and precision that a run asks for."""
    equation = _with_precision_and_limits(original, enforce_ranges, digits)
    if distractors:
        equation = _with_distractors(equation, distractors, seed)
    # Where inputs are named A, B, C, a distractor's own name would give it away.
    if abstract or (distractors and (original.level or (isinstance(original, Equation) and original.family))):
        names = (*equation.inputs, equation.output)
        equation = equation.renamed(dict(zip(names, ascii_uppercase, strict=False)))
    return Problem(equation, original.text)


def _levels(
    levelled: LevelledSet, variables: Sequence[int] | None, levels: Sequence[int] | None
) -> list[int]:
    if variables:
        raise InquiryError("variables does not apply to a set with levels. Use levels.")
    if levels and max(levels) > levelled.top_level:
        raise InquiryError(f"levels: this set's top level is {levelled.top_level}, not {max(levels)}.")
    return sorted(set(levels or levelled.sizes))


def _sizes(
    equation_set: EquationSet, variables: Sequence[int] | None, levels: Sequence[int] | None
) -> list[int]:
    if levels:
        raise InquiryError("levels applies only to equations=ladder, ladder_functions and regimes.")
    sizes = sorted(variables or equation_set.sizes)
    if missing := [size for size in sizes if size not in equation_set.sizes]:
        offered = ", ".join(map(str, equation_set.sizes))
        raise InquiryError(
            f"variables: the set has no equation with {missing[0]} inputs. Choose from: {offered}."
        )
    return sizes


def _shuffled_by_turns(chosen: Sequence[World], sizes: Sequence[int], seed: int) -> list[World]:
    groups = (
        shuffled((one for one in chosen if len(one.inputs) == size), "order", seed, size) for size in sizes
    )
    return list(interleaved(groups))


def _with_precision_and_limits(equation: World, enforce_ranges: bool, digits: int | None) -> World:
    if enforce_ranges and not equation.ranges and not equation.choices:
        raise InquiryError(f"enforce_ranges=true needs ranges for the inputs, and {equation.name} has none.")
    return replace(
        equation, enforce_ranges=enforce_ranges or equation.enforce_ranges, digits=digits or equation.digits
    )


def _with_distractors(equation: World, count: int, seed: int) -> World:
    """Adds inputs that do nothing, mixed in among the real ones, with a meaning and a range as those have."""
    taken = {name.casefold() for name in (*equation.inputs, equation.output)}
    free = [
        name
        for name in shuffled(_DISTRACTORS, "distractor", seed, equation.name)
        if name.casefold() not in taken
    ]
    extra = (free + [f"{name}_9" for name in _DISTRACTORS if f"{name}_9".casefold() not in taken])[:count]
    inputs = tuple(shuffled((*equation.inputs, *extra), "places", seed, equation.name))
    # Each distractor copies one real input: its range, and whether it has a meaning.
    like = {name: name for name in equation.inputs} | {
        name: shuffled(equation.inputs, "like", seed, equation.name, name)[0] for name in extra
    }
    meanings = {**equation.descriptions, **{name: _DISTRACTORS[name.split("_")[0]] for name in extra}}
    if isinstance(equation, Equation) and equation.family:
        equation = replace(equation, family=replace(equation.family, distractors=count))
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
        choices={name: equation.choices[like[name]] for name in inputs if like[name] in equation.choices},
    )
