"""Reads a study file. docs/studies.md describes the format."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from inquiry_eval import limits
from inquiry_eval.analysis.staircase import Staircase
from inquiry_eval.errors import InquiryError
from inquiry_eval.lab.settings import NAMES
from inquiry_eval.study.spec.models import GENERATION_KEYS, Dollars, Generation, ModelSpec, Price
from inquiry_eval.study.spec.schema import Count, Name, Place, Section, Some, Source
from inquiry_eval.user_files import read_yaml

MOST_CELLS = 10_000
MOST_EPOCHS = 1_000

_ARGUMENTS = tuple(name for name in NAMES if name not in ("plugin", "options"))
_HORIZON_ARGUMENTS = (*_ARGUMENTS, *Staircase.model_fields)


class _Grid(Section):
    gathers = {"arguments": _HORIZON_ARGUMENTS}  # noqa: RUF012

    guides: Some[Name] | None = None
    arguments: dict[str, Some[Any]]
    options: dict[str, Some[Any]] | None = None


class _File(_Grid):
    gathers = {  # noqa: RUF012
        "generation": GENERATION_KEYS,
        "arguments": [name for name in _HORIZON_ARGUMENTS if name != "batch"],
    }

    task: Literal["inquiry", "horizon"] = "inquiry"
    name: Name | None = None
    models: Some[ModelSpec] = Field(default_factory=list)
    max_samples: Count | None = None
    generation: Generation
    judge: ModelSpec | None = None
    roles: dict[str, ModelSpec] = Field(default_factory=dict)
    plugins: Some[Name] = Field(default_factory=list)
    grids: Some[_Grid] = Field(default_factory=list)
    epochs: Annotated[Count, Field(le=MOST_EPOCHS)] = 1
    limit: Annotated[Count, Field(le=limits.EQUATIONS)] | None = None
    prices: dict[str, Price] = Field(default_factory=dict)
    max_cost: Dollars | None = None


class _HorizonFile(_File):
    """Here `batch` is the task's, as `seed` always is."""

    gathers = {"generation": GENERATION_KEYS, "arguments": _HORIZON_ARGUMENTS}  # noqa: RUF012


class Choice(NamedTuple):
    """One value of an axis, and where it is written."""

    value: Any
    place: Place


class Combination(NamedTuple):
    guide: Choice
    arguments: dict[str, Choice]
    options: dict[str, Choice]


@dataclass(frozen=True)
class Grid:
    guides: list[Choice]
    arguments: dict[str, list[Choice]]
    options: dict[str, list[Choice]]

    @property
    def size(self) -> int:
        return math.prod(map(len, (self.guides, *self.arguments.values(), *self.options.values())))

    def combinations(self) -> Iterator[Combination]:
        for arguments, options, guide in product(_each(self.arguments), _each(self.options), self.guides):
            yield Combination(guide, arguments, options)


@dataclass(frozen=True)
class Study:
    name: str
    task: Literal["inquiry", "horizon"]
    source: Source
    directory: Path
    """What the file's paths are relative to."""
    models: list[ModelSpec]
    roles: dict[str, ModelSpec]
    """The judge is one of them."""
    plugins: list[str]
    grids: list[Grid]
    epochs: int
    limit: int | None
    prices: dict[str, Price]
    max_cost: float | None


def read_study(
    path: Path, models: Sequence[str] = (), limit: int | None = None, max_cost: float | None = None
) -> Study:
    """Reads and checks a study file.

    Args:
        path: The file.
        models: Names or labels, which replace the file's models.
        limit: Replaces the file's own.
        max_cost: Replaces the file's own.
    """
    source = Source(str(path), read_yaml(path))
    if source.written is None:
        raise source.mistake("The file is empty. A study needs at least `models:` and `guides:`.")
    is_horizon = isinstance(source.written, dict) and source.written.get("task") == "horizon"
    file = source.read(_HorizonFile if is_horizon else _File)
    if is_horizon and file.epochs > 1:
        raise source.mistake("A horizon draws new equations, and takes no epochs.", "epochs")
    grids = [_grid(source, file, grid, ("grids", index)) for index, grid in enumerate(file.grids)]
    grids = grids or [_grid(source, file, file, ())]
    chosen = _models(source, file, models)
    if len(chosen) * sum(grid.size for grid in grids) > MOST_CELLS:
        raise InquiryError(
            f"{path}: the grid has more than the limit of {MOST_CELLS:,} cells. Each list multiplies "
            "their number: shorten some, or split the study."
        )
    return Study(
        name=file.name or path.stem,
        task=file.task,
        source=source,
        directory=path.absolute().parent,
        models=chosen,
        roles=_roles(source, file),
        plugins=file.plugins,
        grids=grids,
        epochs=file.epochs,
        limit=limit or file.limit,
        prices=file.prices,
        max_cost=file.max_cost if max_cost is None else max_cost,
    )


def _each(axes: dict[str, list[Choice]]) -> Iterator[dict[str, Choice]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _axis(values: list[Any], *place: str | int) -> list[Choice]:
    return [Choice(value, (*place, index)) for index, value in enumerate(values)]


def _grid(source: Source, top: _File, own: _Grid, own_place: Place) -> Grid:
    guides: list[Choice] = []
    arguments: dict[str, list[Choice]] = {}
    options: dict[str, list[Choice]] = {}
    for grid, place in ((top, ()), (own, own_place)):
        if grid.guides:
            guides = _axis(grid.guides, *place, "guides")
        arguments |= {name: _axis(values, *place, name) for name, values in grid.arguments.items()}
        if grid.options is not None:
            given = {name: values for name, values in grid.options.items() if values != [None]}
            options = {name: _axis(values, *place, "options", name) for name, values in given.items()}
    for name in Staircase.model_fields:
        if name in arguments and top.task != "horizon":
            raise source.mistake(f"{name} applies only with `task: horizon`.", *arguments[name][0].place)
    if not guides:
        raise source.mistake("No guides are named here. Add a line such as `guides: [il, gil]`.", *own_place)
    return Grid(guides, arguments, options)


def _models(source: Source, file: _File, wanted: Sequence[str]) -> list[ModelSpec]:
    listed: dict[str, ModelSpec] = {}
    for index, model in enumerate(file.models):
        if model.label in listed:
            cause = f"{model.label!r} is listed twice. Give this entry a `label:` of its own."
            raise source.mistake(cause, "models", index)
        listed[model.label] = model
    if not listed and not wanted:
        raise source.mistake("The study has no models. Add `models: [openai/gpt-4o]`, or give --model.")
    chosen: dict[str, ModelSpec] = {}
    for name in wanted or listed:
        known = [listed[name]] if name in listed else [one for one in file.models if one.name == name]
        for model in known or [Source("--model", name).read(ModelSpec)]:
            inherited = {
                "generation": file.generation | model.generation,
                "max_samples": model.max_samples or file.max_samples,
            }
            chosen[model.label] = model.model_copy(update=inherited)
    return list(chosen.values())


def _roles(source: Source, file: _File) -> dict[str, ModelSpec]:
    if file.judge and "judge" in file.roles:
        raise source.mistake("The judge is also named under `roles`. Keep one of the two.", "judge")
    if "learner" in file.roles:
        raise source.mistake("The learners are listed under `models`.", "roles", "learner")
    roles = file.roles | ({"judge": file.judge} if file.judge else {})
    for role, model in roles.items():
        if model.needs_server:
            place = ("roles", role) if role in file.roles else (role,)
            raise source.mistake(f"A study starts no server for its {role}. Give it a base_url.", *place)
    return roles
