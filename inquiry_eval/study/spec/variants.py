"""Expands a study's grids into variants, and blames a bad argument on its line in the file."""

import contextlib
import re
from collections.abc import Mapping
from typing import Any

from inquiry_eval.errors import InquiryError
from inquiry_eval.plugins.catalogue import Catalogue
from inquiry_eval.study.spec.study_file import Choice, Combination, Study
from inquiry_eval.study.spec.task_kinds import Variant


def variants_of(study: Study) -> list[Variant]:
    """Returns each variant once, even if grids overlap. Raises for the first mistake, with its line."""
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
        owners = set() if study.kind.in_place_of_guide else {catalogue.guide(guide).owner.name}
    except InquiryError as error:
        raise study.source.mistake(error, *place) from None
    arguments = {name: choice.value for name, choice in combination.arguments.items()}
    if (equation_set := catalogue.sets.get(str(arguments.get("equations")))) is not None:
        owners.add(equation_set.owner.name)
    # A variant names only the plugins that it uses, so that adding one leaves the other cells as they were.
    arguments["plugin"] = [file for file in study.plugins if file in owners]
    arguments["options"] = {name: choice.value for name, choice in combination.options.items()}
    try:
        variant = study.kind.rehearsed(guide, arguments)
    except InquiryError as error:
        culprit = _culprit(study.kind, combination, arguments, str(error))
        raise study.source.mistake(error, *culprit.place) from None
    if missing := sorted(variant.roles - study.roles.keys()):
        cause = f"The guide {guide} consults a {missing[0]}. Add `roles: {{{missing[0]}: MODEL}}`."
        raise study.source.mistake(cause, *place)
    return variant


def _culprit(
    kind: type[Variant], combination: Combination, arguments: Mapping[str, Any], said: str
) -> Choice:
    """Finds the value that caused an error, by leaving out one at a time until the error changes or goes.

    A value that the message names is tried first. If no value is to blame, the guide is.
    """
    suspects = {**combination.arguments, **combination.options}
    named = [name for name in suspects if re.match(rf"(Unknown \w+ ')?{re.escape(name)}\b", said)]
    for name in dict.fromkeys([*named, *suspects]):
        rest = {key: value for key, value in arguments.items() if key != name}
        rest["options"] = {key: value for key, value in arguments["options"].items() if key != name}
        try:
            kind.rehearsed(combination.guide.value, rest)
        except InquiryError as error:
            if str(error) == said:
                continue
        return suspects[name]
    return combination.guide
