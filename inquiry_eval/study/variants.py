"""The guides and task arguments of a study, checked and made canonical. Every model meets each of them."""

import contextlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from inquiry_eval.discovery.catalogue import Catalogue
from inquiry_eval.errors import InquiryError
from inquiry_eval.inspect_ext.assembly import build_lab
from inquiry_eval.lab.lab import Lab
from inquiry_eval.study.source import Written
from inquiry_eval.study.study_file import Combination, Study
from inquiry_eval.study.workload import Workload, workloads_of


@dataclass(frozen=True)
class Variant:
    guide: str
    arguments: dict[str, Any]
    """Those that differ from the defaults, with paths as the file has them."""
    fingerprint: str
    equations: dict[str, Workload]
    """By sample id, in the order in which they are run."""

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that tell it from other variants with its guide."""
        return {name: value for name, value in self.arguments.items() if name != "plugin"}

    @property
    def terms(self) -> list[str]:
        settings = self.settings
        options = settings.pop("options", {})
        return [f"{name}={_shown(value)}" for name, value in (*settings.items(), *options.items())]


def variants_of(study: Study) -> list[Variant]:
    """Raises for the first mistake, with its line. Grids that overlap share their common variants."""
    found: dict[str, Variant] = {}
    with contextlib.chdir(study.directory):
        catalogue = _catalogue(study.plugins)
        plugins = [plugin.text("A plugin") for plugin in study.plugins]
        for grid in study.grids:
            for combination in grid.combinations():
                variant = _variant(combination, catalogue, plugins)
                found.setdefault(variant.fingerprint, variant)
    return list(found.values())


def _catalogue(plugins: Sequence[Written]) -> Catalogue:
    files = [plugin.text("A plugin") for plugin in plugins]
    try:
        return Catalogue(files)
    except InquiryError as error:
        named = [plugin for plugin, file in zip(plugins, files, strict=True) if file in str(error)]
        raise named[-1].mistake(error) if named else error from None


def _variant(combination: Combination, catalogue: Catalogue, plugins: Sequence[str]) -> Variant:
    guide = combination.guide.text("A guide")
    try:
        owners = {catalogue.guide(guide).owner.name}
    except InquiryError as error:
        raise combination.guide.mistake(error) from None
    arguments = {name: written.value for name, written in combination.arguments.items()}
    if (equation_set := catalogue.sets.get(str(arguments.get("equations")))) is not None:
        owners.add(equation_set.owner.name)
    # Only the plugins that it uses, so that adding one leaves the other cells as they were.
    arguments["plugin"] = [file for file in plugins if file in owners]
    arguments["options"] = {name: written.value for name, written in combination.options.items()}
    try:
        lab = _checked_lab(guide, arguments)
        workloads = workloads_of(lab)
    except InquiryError as error:
        raise _culprit(combination, guide, arguments, str(error)).mistake(error) from None
    replay = {"replay": str(arguments["replay"])} if arguments.get("replay") else {}
    canonical = json.loads(json.dumps(lab.settings.changed() | replay))
    equations = {problem.id: workloads[len(problem.equation.inputs)] for problem in lab.problems}
    return Variant(guide, canonical, lab.fingerprint, equations)


def _checked_lab(guide: str, arguments: Mapping[str, Any]) -> Lab:
    lab = build_lab(guide, json.loads(json.dumps(arguments)))
    assert lab.fingerprint  # computing it plays the guide, which can fail
    return lab


def _culprit(combination: Combination, guide: str, arguments: Mapping[str, Any], message: str) -> Written:
    """The value without which the error would be another or none. Those that the message names come first."""
    suspects = {**combination.arguments, **combination.options}
    for name in sorted(
        suspects, key=lambda name: not re.match(rf"(Unknown \w+ ')?{re.escape(name)}\b", message)
    ):
        rest = {key: value for key, value in arguments.items() if key != name}
        rest["options"] = {key: value for key, value in arguments["options"].items() if key != name}
        try:
            _checked_lab(guide, rest)
        except InquiryError as error:
            if str(error) == message:
                continue
        return suspects[name]
    return combination.guide


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
