"""The guides and task arguments of a study, checked and made canonical. Every model meets each of them."""

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inquiry_eval.analysis.staircase import Staircase
from inquiry_eval.errors import InquiryError
from inquiry_eval.guides.moves import LEARNER
from inquiry_eval.inspect_ext.building.assembly import build_lab
from inquiry_eval.lab.adaptive import AdaptiveLab
from inquiry_eval.lab.lab import Lab
from inquiry_eval.plugins.catalogue import Catalogue
from inquiry_eval.study.cost.workload import Workload, climbing_workload, workloads_of
from inquiry_eval.study.spec.study_file import Choice, Combination, Study


@dataclass(frozen=True)
class Variant:
    guide: str
    arguments: dict[str, Any]
    """Those that differ from the defaults, with paths as the file has them."""
    fingerprint: str
    roles: frozenset[str]
    """The model roles that the guide consults."""
    equations: dict[str, Workload]
    """By sample id, in the order in which they are run. A horizon's are not known yet, so are numbered."""
    staircase: Staircase | None = None
    """For the task `horizon`, which chooses its equations as it goes."""

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that tell it from other variants with its guide."""
        task = {"task": "horizon"} if self.staircase else {}
        return task | {name: value for name, value in self.arguments.items() if name != "plugin"}

    @property
    def terms(self) -> list[str]:
        settings = self.settings
        options = settings.pop("options", {})
        return [f"{name}={_shown(value)}" for name, value in (*settings.items(), *options.items())]


def variants_of(study: Study) -> list[Variant]:
    """Raises for the first mistake, with its line. Grids that overlap share their common variants."""
    found: dict[str, Variant] = {}
    with contextlib.chdir(study.directory):
        catalogue = _catalogue(study)
        for grid in study.grids:
            for combination in grid.combinations():
                variant = _variant(study, combination, catalogue)
                found.setdefault(variant.fingerprint, variant)
    return list(found.values())


def _catalogue(study: Study) -> Catalogue:
    try:
        return Catalogue(study.plugins)
    except InquiryError as error:
        named = [index for index, file in enumerate(study.plugins) if file in str(error)]
        raise (study.source.mistake(error, "plugins", named[-1]) if named else error) from None


def _variant(study: Study, combination: Combination, catalogue: Catalogue) -> Variant:
    guide, place = combination.guide
    try:
        owners = {catalogue.guide(guide).owner.name}
    except InquiryError as error:
        raise study.source.mistake(error, *place) from None
    arguments = {name: choice.value for name, choice in combination.arguments.items()}
    if (equation_set := catalogue.sets.get(str(arguments.get("equations")))) is not None:
        owners.add(equation_set.owner.name)
    # Only the plugins that it uses, so that adding one leaves the other cells as they were.
    arguments["plugin"] = [file for file in study.plugins if file in owners]
    arguments["options"] = {name: choice.value for name, choice in combination.options.items()}
    try:
        variant = _rehearsed(study.task, guide, arguments)
    except InquiryError as error:
        culprit = _culprit(study.task, combination, arguments, str(error))
        raise study.source.mistake(error, *culprit.place) from None
    if missing := sorted(variant.roles - study.roles.keys()):
        cause = f"The guide {guide} consults a {missing[0]}. Add `roles: {{{missing[0]}: MODEL}}`."
        raise study.source.mistake(cause, *place)
    return variant


def _rehearsed(task: str, guide: str, arguments: Mapping[str, Any]) -> Variant:
    arguments = _as_logged(arguments)
    lab: Lab
    if task == "horizon":
        lab = AdaptiveLab(guide, **arguments)
        staircase, own = lab.staircase, lab.staircase.model_dump(exclude_defaults=True)
        numbers = map(str, range(staircase.max_episodes))
        equations = dict.fromkeys(numbers, climbing_workload(lab))
    else:
        lab, staircase, own = build_lab(guide, arguments), None, {}
        equations = workloads_of(lab)
    canonical = _as_logged(lab.settings.changed() | own)
    return Variant(guide, canonical, lab.fingerprint, frozenset(lab.roles - {LEARNER}), equations, staircase)


def _as_logged(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return dict(json.loads(json.dumps(arguments)))


def _culprit(task: str, combination: Combination, arguments: Mapping[str, Any], message: str) -> Choice:
    """The value without which the error would be another or none. Those that the message names come first."""
    suspects = {**combination.arguments, **combination.options}
    named = [name for name in suspects if re.match(rf"(Unknown \w+ ')?{re.escape(name)}\b", message)]
    for name in dict.fromkeys([*named, *suspects]):
        rest = {key: value for key, value in arguments.items() if key != name}
        rest["options"] = {key: value for key, value in arguments["options"].items() if key != name}
        try:
            _rehearsed(task, combination.guide.value, rest)
        except InquiryError as error:
            if str(error) == message:
                continue
        return suspects[name]
    return combination.guide


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
