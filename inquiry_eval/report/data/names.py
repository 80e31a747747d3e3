"""Names runs by just enough of their settings to tell them apart, with no paths from the user's machine."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from inquiry_eval.errors import InquiryError, counted, unknown
from inquiry_eval.inspect_ext.logs import LOG_SUFFIXES
from inquiry_eval.report.data.identity import PYTHON_SETTINGS, Identity, as_text, listed
from inquiry_eval.report.text import one_line, without_paths

# Runs that differ only in these stand side by side in a table or a figure, as different guides do.
_BESIDE_THE_GUIDE = ("schedule", "options", "budget", "verifier", "verdicts", "memory", *PYTHON_SETTINGS)
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Name:
    """What a run is called among others."""

    model: str
    guide: str
    shots: int
    examples: str
    """The shots in words. Empty if no run has any."""
    shared: dict[str, str]
    """The settings that it shares with the runs beside it."""
    own: dict[str, str]
    """The settings that are named with its guide."""
    marks: dict[str, str]
    """Further differences, which do not stand in the way of a comparison."""

    @property
    def settings(self) -> dict[str, str]:
        return self.shared | self.own

    @property
    def shown(self) -> dict[str, str]:
        """Every setting that is named, for people to read."""
        return self.shared | _readable(self.own) | self.marks

    @property
    def setup(self) -> str:
        return listed(self.settings | self.marks)

    @property
    def qualifier(self) -> str:
        return listed(_readable(self.own) | self.marks)

    @property
    def variant(self) -> str:
        """The guide with its own settings, as in `il_ver (budget=13)`."""
        return f"{self.guide} ({self.qualifier})" if self.qualifier else self.guide

    @property
    def columns(self) -> dict[str, Any]:
        return {"model": self.model, "guide": self.guide, "shots": self.shots, "setup": self.setup}

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.model, self.guide, f"{self.shots}-shot", self.setup]))


def names_for(identities: Sequence[Identity], display: Mapping[str, str]) -> list[Name]:
    """A distinct name for each identity. `display` renames guides, and models by their id or label."""
    short = _short_forms([value for one in identities for value in one.everything.values()])
    labels = [display.get(one.label) or display.get(one.model_id) or short[one.label] for one in identities]
    label_of = {(one.label, one.model_id): label for one, label in zip(identities, labels, strict=True)}
    models = _varying(
        identities, lambda one: label_of[one.label, one.model_id], lambda one: {"id": one.model_id}
    )
    versions = _varying(identities, lambda _: None, lambda one: {"task_version": one.version})
    decodings = _varying(identities, lambda one: (one.label, one.model_id), _other_decoding)
    fingerprints = _varying(
        identities,
        lambda one: (one.guide, one.shots, listed(one.task), one.version),
        lambda one: {"fingerprint": one.fingerprint},
    )
    incidentals = _varying(
        identities,
        lambda one: tuple(item for item in one.everything.items() if item[0] not in one.incidental),
        lambda one: one.incidental,
    )
    any_has_examples = any(one.shots for one in identities)

    def shown(settings: Mapping[str, str]) -> dict[str, str]:
        return {one_line(name): short.get(value, value) for name, value in settings.items()}

    names = []
    for at, one in enumerate(identities):
        own = {name: value for name, value in one.task.items() if name in _BESIDE_THE_GUIDE}
        shared = {name: value for name, value in one.task.items() if name not in own}
        name = Name(
            model=one_line(f"{labels[at]} ({short[one.model_id]})" if models[at] else labels[at]),
            guide=one_line(display.get(one.guide) or short[one.guide]),
            shots=one.shots,
            examples=counted(one.shots, "example") if any_has_examples else "",
            shared=shown(shared | one.sampling | decodings[at] | versions[at]),
            own=shown(own | one.roles),
            marks=shown(fingerprints[at] | incidentals[at]),
        )
        names.append(name)
    return names


def shortened(value: str) -> str:
    if value.endswith(LOG_SUFFIXES):  # a log's own name is long, and is what the user would look for
        return one_line(PureWindowsPath(value).name)
    text = one_line(without_paths(value))
    if len(text) <= _LONGEST_VALUE:
        return text
    return f"{text[: _LONGEST_VALUE // 2]}…{text[-_LONGEST_VALUE // 2 + 1 :]}"


def _readable(settings: dict[str, str]) -> dict[str, str]:
    """Spreads a guide's options out, so that they read `kind=prompt; when=always`."""
    try:
        options = {name: one_line(as_text(one)) for name, one in json.loads(settings["options"]).items()}
    except (KeyError, ValueError):  # it has none, or they were shortened
        return settings
    return options | {name: value for name, value in settings.items() if name != "options"}


def _short_forms(values: Sequence[str]) -> dict[str, str]:
    """Shortens each value. Any that then read alike, such as two files of one name, each get a digest."""
    alike = defaultdict(list)
    for value in dict.fromkeys(values):
        alike[shortened(value)].append(value)
    return {
        value: form if len(group) == 1 or value == form else f"{form} #{_digest(value)}"
        for form, group in alike.items()
        for value in group
    }


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]


def check_display(identities: Sequence[Identity], display: Mapping[str, str]) -> None:
    """Raises if `display` renames what these runs lack, or gives two of them one name."""
    guides = {one.guide for one in identities}
    labels = {(one.label, one.model_id) for one in identities}
    known = sorted(guides.union(*labels))
    for name in display:
        if name not in known:
            raise unknown("model or guide in --name", name, known)
    shown_guides = [display.get(guide, guide) for guide in guides]
    shown_models = [(display.get(label) or display.get(model) or label, model) for label, model in labels]
    if len(set(shown_guides)) < len(guides) or len(set(shown_models)) < len(labels):
        raise InquiryError("--name gives two guides, or two labels of one model, the same name.")


def _other_decoding(identity: Identity) -> dict[str, str]:
    return {name: value for name, value in identity.decoding.items() if name != "temperature"}


def _varying(
    identities: Sequence[Identity],
    group: Callable[[Identity], Hashable],
    fields: Callable[[Identity], dict[str, str]],
) -> list[dict[str, str]]:
    """For each run, those of its fields on which its group does not agree."""
    peers = defaultdict(list)
    for one in identities:
        peers[group(one)].append(fields(one))
    return [
        {
            name: value
            for name, value in fields(one).items()
            if any(peer.get(name) != value for peer in peers[group(one)])
        }
        for one in identities
    ]
