"""Reads a study file. docs/studies.md describes the format."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError
from inquiry_eval.lab.settings import NAMES
from inquiry_eval.study.model_entries import GENERATION_KEYS, read_generation, read_model
from inquiry_eval.study.models import ModelSpec
from inquiry_eval.study.source import Written
from inquiry_eval.yaml_files import read_yaml

MOST_CELLS = 10_000
MOST_EPOCHS = 1_000

_ARGUMENTS = (*(name for name in NAMES if name not in ("plugin", "options")), "replay")
_GRID_KEYS = ("guides", "options", *_ARGUMENTS)
_STUDY_KEYS = ("name", "models", "plugins", "grids", "epochs", "limit", "judge", "prices")


class Price(NamedTuple):
    """For a million tokens."""

    input: float
    output: float


class Combination(NamedTuple):
    guide: Written
    arguments: dict[str, Written]
    options: dict[str, Written]


@dataclass(frozen=True)
class Grid:
    guides: list[Written]
    arguments: dict[str, list[Written]]
    options: dict[str, list[Written]]

    @property
    def size(self) -> int:
        return math.prod(map(len, (self.guides, *self.arguments.values(), *self.options.values())))

    def combinations(self) -> Iterator[Combination]:
        for arguments, options, guide in product(_each(self.arguments), _each(self.options), self.guides):
            yield Combination(guide, arguments, options)


@dataclass(frozen=True)
class Study:
    name: str
    directory: Path
    """What the file's paths are relative to."""
    models: list[ModelSpec]
    plugins: list[Written]
    grids: list[Grid]
    epochs: int
    limit: int | None
    judge: ModelSpec | None
    prices: dict[str, Price]


def read_study(path: Path, models: Sequence[str] = (), limit: int | None = None) -> Study:
    """`models` and `limit` replace the file's own."""
    file = Written(read_yaml(path), str(path), 1)
    if file.value is None:
        raise file.mistake("The file is empty. A study needs at least `models:` and `guides:`.")
    entries = file.entries("A study", (*_STUDY_KEYS, *_GRID_KEYS, *GENERATION_KEYS))
    grids = _grids(file, entries)
    listed = entries["models"].items("models") if "models" in entries else []
    if not listed and not models:
        raise file.mistake("The study has no models. Add `models: [openai/gpt-4o]`, or give --model.")
    if max(len(models), len(listed)) * sum(grid.size for grid in grids) > MOST_CELLS:
        raise InquiryError(
            f"{path}: the grid has more than the limit of {MOST_CELLS:,} cells. Each list multiplies "
            "their number: shorten some, or split the study."
        )
    own_limit = entries["limit"].whole("limit", limits.EQUATIONS) if "limit" in entries else None
    return Study(
        name=entries["name"].text("name") if "name" in entries else path.stem,
        directory=path.absolute().parent,
        models=_models(listed, models, entries),
        plugins=entries["plugins"].items("plugins") if "plugins" in entries else [],
        grids=grids,
        epochs=entries["epochs"].whole("epochs", MOST_EPOCHS) if "epochs" in entries else 1,
        limit=limit or own_limit,
        judge=_judge(entries["judge"]) if "judge" in entries else None,
        prices=_prices(entries["prices"]) if "prices" in entries else {},
    )


def _each(axes: Mapping[str, list[Written]]) -> Iterator[dict[str, Written]]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def _grids(file: Written, shared: Mapping[str, Written]) -> list[Grid]:
    if "grids" not in shared:
        return [_grid(file, shared)]
    return [
        _grid(one, {**shared, **one.entries("A grid", _GRID_KEYS)}) for one in shared["grids"].items("grids")
    ]


def _grid(place: Written, entries: Mapping[str, Written]) -> Grid:
    if "guides" not in entries:
        raise place.mistake("No guides are named here. Add a line such as `guides: [il, gil]`.")
    options = entries["options"].entries("options") if "options" in entries else {}
    return Grid(
        entries["guides"].items("guides"),
        {name: written.items(name) for name, written in entries.items() if name in _ARGUMENTS},
        {name: written.items(name) for name, written in options.items()},
    )


def _models(listed: list[Written], chosen: Sequence[str], entries: Mapping[str, Written]) -> list[ModelSpec]:
    # At the top of the file, `seed` is the task's.
    generation = read_generation({name: one for name, one in entries.items() if name not in _ARGUMENTS})
    by_label: dict[str, ModelSpec] = {}
    for written in listed:
        model = read_model(written, generation)
        if model.label in by_label:
            raise written.mistake(f"{model.label!r} is listed twice. Give this entry a `label:` of its own.")
        by_label[model.label] = model
    if not chosen:
        return list(by_label.values())
    picked: list[ModelSpec] = []
    for name in chosen:
        known = [by_label[name]] if name in by_label else [m for m in by_label.values() if m.name == name]
        picked += known or [read_model(Written(name, "--model"), generation)]
    return list({model.label: model for model in picked}.values())


def _judge(written: Written) -> ModelSpec:
    judge = read_model(written, {})
    if judge.needs_server:
        raise written.mistake("A study does not start a server for its judge. Give the judge a base_url.")
    return judge


def _prices(written: Written) -> dict[str, Price]:
    prices = {}
    for model, price in written.entries("prices").items():
        parts = price.entries("A price", Price._fields)
        amounts = [parts[name].value for name in Price._fields if name in parts]
        if len(amounts) < 2 or not all(type(one) in (int, float) and 0 <= one < 1e12 for one in amounts):
            raise price.mistake("Write a price for a million tokens as {input: 2.5, output: 10}.")
        prices[model] = Price(*amounts)
    return prices
