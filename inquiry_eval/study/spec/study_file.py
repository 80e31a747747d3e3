"""Reads a study file. docs/studies.md describes the format."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError, excerpt, unknown
from inquiry_eval.lab.settings import NAMES
from inquiry_eval.study.spec.models import GENERATION_KEYS, Dollars, Generation, ModelSpec, Price
from inquiry_eval.study.spec.schema import Count, FileMapping, Name, Place, Some, Source
from inquiry_eval.study.spec.task_kinds import KINDS, Variant
from inquiry_eval.user_files import read_yaml

MOST_CELLS = 10_000
MOST_EPOCHS = 1_000

_COMMON_ARGUMENTS = tuple(name for name in NAMES if name not in ("plugin", "options"))
_TASK_OF_ARGUMENT = {name: kind.task for kind in KINDS.values() for name in kind.own_arguments}
_ARGUMENTS = (*_COMMON_ARGUMENTS, *_TASK_OF_ARGUMENT)


class _Grid(FileMapping):
    """One grid as it is written: an entry of `grids`, or the top of the file."""

    gathers = {"arguments": _ARGUMENTS}  # noqa: RUF012

    guides: Some[Name] | None = None
    arguments: dict[str, Some[Any]]
    options: dict[str, Some[Any]] | None = None


class _File(_Grid):
    """The top of the file as it is written. `_file_model` says which of its keys are task arguments."""

    task: str = Variant.task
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


def _file_model(kind: type[Variant]) -> type[_File]:
    """A key such as `batch` or `seed` is a task argument if this kind takes it, else a generation setting."""
    takes = (*_COMMON_ARGUMENTS, *kind.own_arguments)
    arguments = [name for name in _ARGUMENTS if name in takes or name not in GENERATION_KEYS]

    class File(_File):
        gathers = {"generation": GENERATION_KEYS, "arguments": arguments}  # noqa: RUF012

    return File


class Choice(NamedTuple):
    """One value of an axis, and where it is written."""

    value: Any
    place: Place


class Combination(NamedTuple):
    """One point of a grid."""

    guide: Choice
    arguments: dict[str, Choice]
    options: dict[str, Choice]


@dataclass(frozen=True)
class Grid:
    """The axes to cross, with those that it inherits from the top of the file."""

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
    """A study file that has been read, with the command's options applied."""

    name: str
    kind: type[Variant]
    source: Source
    directory: Path
    """The file's folder, to which its paths are relative."""
    models: list[ModelSpec]
    roles: dict[str, ModelSpec]
    """The models other than the learner, such as a tutor or the judge."""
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
    kind = _kind(source)
    file = source.read(_file_model(kind))
    if kind.why_no_epochs and file.epochs > 1:
        raise source.mistake(kind.why_no_epochs, "epochs")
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
        kind=kind,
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


def _kind(source: Source) -> type[Variant]:
    task = source.written.get("task") if isinstance(source.written, dict) else None
    name = str(task or Variant.task)
    if name not in KINDS:
        raise source.mistake(unknown("task", excerpt(name), KINDS), "task")
    return KINDS[name]


def _each(axes: dict[str, list[Choice]]) -> Iterator[dict[str, Choice]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _axis(values: list[Any], *place: str | int) -> list[Choice]:
    return [Choice(value, (*place, index)) for index, value in enumerate(values)]


def _grid(source: Source, top: _File, own: _Grid, own_place: Place) -> Grid:
    """Lays a grid's own guides, arguments and options over those at the top of the file."""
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
    for name, choices in arguments.items():
        if name in _TASK_OF_ARGUMENT and name not in KINDS[top.task].own_arguments:
            cause = f"{name} applies only with `task: {_TASK_OF_ARGUMENT[name]}`."
            raise source.mistake(cause, *choices[0].place)
    if word := KINDS[top.task].in_place_of_guide:
        if guides:
            raise source.mistake(f"`task: {top.task}` takes no guides.", *guides[0].place)
        guides = [Choice(word, ("task",))]
    if not guides:
        raise source.mistake("No guides are named here. Add a line such as `guides: [il, gil]`.", *own_place)
    return Grid(guides, arguments, options)


def _models(source: Source, file: _File, wanted: Sequence[str]) -> list[ModelSpec]:
    """Returns the learners that `--model` names, or else the file's, with the settings that they inherit."""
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
