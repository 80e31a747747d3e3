"""Which condition each one is measured against."""

from collections.abc import Sequence

from inquiry_eval.errors import InquiryError, unknown
from inquiry_eval.inspect_ext.tasks import PAPER_GUIDES
from inquiry_eval.report.results import Condition, in_order
from inquiry_eval.report.setups import listed

_PAPERS_BASELINE, _VERIFIED_BASELINE, _FULL_GUIDANCE = "il", "il_ver", "gil"
# A baseline that leaves one of these at its default is still the baseline of a guide that sets it.
_GUIDES_OWN = ("schedule", "options")


def with_baselines(
    conditions: Sequence[Condition], chosen: Sequence[str]
) -> list[tuple[Condition, Condition]]:
    """Pairs of a baseline and a condition. `chosen` holds `BASELINE` or `GUIDE=BASELINE`."""
    by_guide = _read(chosen, in_order(one.name.guide for one in conditions))
    pairs = []
    for condition in conditions:
        guide = condition.name.guide
        wanted = by_guide.get(guide) or by_guide.get("") or _usual(condition, conditions)
        for name in wanted:
            if name != guide:
                pairs += [(baseline, condition) for baseline in _nearest(condition, name, conditions)]
    return pairs


def baseline_label(baseline: Condition) -> str:
    """Its guide, and as much of its setup as need not be that of what it is compared with."""
    name = baseline.name
    own = listed({key: value for key, value in name.settings.items() if key in _GUIDES_OWN} | name.marks)
    return f"{name.guide} ({own})" if own else name.guide


def _read(chosen: Sequence[str], guides: list[str]) -> dict[str, list[str]]:
    by_guide: dict[str, list[str]] = {}
    for choice in dict.fromkeys(chosen):
        guide, _, baseline = (part.strip() for part in choice.rpartition("="))
        if guide == baseline:
            raise InquiryError(
                f"--baseline takes BASELINE or GUIDE=BASELINE, with two guides, not {choice!r}."
            )
        for name in (guide or baseline, baseline):
            if name not in guides:
                raise unknown("guide in --baseline", name, guides)
        by_guide.setdefault(guide, []).append(baseline)
    return by_guide


def _usual(condition: Condition, conditions: Sequence[Condition]) -> list[str]:
    guide = condition.name.guide
    if guide == _FULL_GUIDANCE:
        return [_PAPERS_BASELINE, _VERIFIED_BASELINE]
    if guide not in PAPER_GUIDES and _nearest(condition, _FULL_GUIDANCE, conditions):
        return [_FULL_GUIDANCE]
    return [_PAPERS_BASELINE]


def _nearest(condition: Condition, guide: str, conditions: Sequence[Condition]) -> list[Condition]:
    """The conditions with that guide, and with the same model, examples and settings."""
    name = condition.name
    fitting = [
        one
        for one in conditions
        if (one.name.model, one.name.guide, one.name.shots) == (name.model, guide, name.shots)
        and one.name.settings.items() <= name.settings.items()
        and (name.settings.keys() - one.name.settings.keys()).issubset(_GUIDES_OWN)
    ]
    most = max((len(one.name.settings) for one in fitting), default=0)
    return [one for one in fitting if len(one.name.settings) == most]
