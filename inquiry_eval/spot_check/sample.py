"""Draws Thoughts from logs, and writes them as a sheet with no labels and a key with them."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from inspect_ai.log import read_eval_log_samples

from inquiry_eval.analysis.behaviour import behaviour_of
from inquiry_eval.equations.syntax.numbers import show_observed
from inquiry_eval.errors import InquiryError
from inquiry_eval.evidence.labelling import is_labelled_thought
from inquiry_eval.inspect_ext.logs import STORE_KEY, episode_record
from inquiry_eval.seeding import seeded_below
from inquiry_eval.steps import Hypothesis, Observation

KEY_FORMAT = 1
FIELDS = ("label", "verification", "calculation", "correct")
_LONGEST_CELL = 30_000  # a spreadsheet's cell holds 32,767 characters


def key_path(sheet: Path) -> Path:
    return sheet.with_name(sheet.stem + ".key.json")


def export_sample(log_files: Sequence[str], sheet: Path, count: int, seed: int) -> int:
    """Writes up to `count` Thoughts to the sheet, and their labels to its key. Returns how many."""
    if sheet.suffix.lower() != ".csv":
        raise InquiryError(f"The sheet is written as CSV, so {sheet} must end in .csv.")
    if taken := [path for path in (sheet, key_path(sheet)) if path.exists()]:
        raise InquiryError(f"{taken[0]} exists, and may hold someone's work. Choose another --out.")
    drawn: list[dict[str, Any]] = []
    for location in log_files:
        drawn = sorted([*drawn, *_thoughts(location, seed)], key=lambda one: one["id"])[:count]
    if not drawn:
        raise InquiryError("The logs hold no labelled Thoughts.")
    sheet.parent.mkdir(parents=True, exist_ok=True)
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "observations", "hypothesis", "thought", *FIELDS])
        writer.writerows([one["id"], *map(_as_text, one["shown"]), "", "", "", ""] for one in drawn)
    key = {"format": KEY_FORMAT, "thoughts": {one["id"]: one["key"] for one in drawn}}
    key_path(sheet).write_text(json.dumps(key, indent=1), encoding="utf-8")
    return len(drawn)


def _thoughts(location: str, seed: int) -> Iterator[dict[str, Any]]:
    """For each labelled Thought in a log: its id, its cells in the sheet, and its entry in the key."""
    for sample in read_eval_log_samples(
        location, all_samples_required=False, exclude_fields={"events", "messages"}
    ):
        if sample.error or STORE_KEY not in sample.store:
            continue
        record, score = episode_record(sample), (sample.scores or {}).get("behaviour")
        labels = score.metadata["labels"] if score and score.metadata else behaviour_of(record).labels
        seen: list[str] = []
        hypothesis = ""
        for position, step in enumerate(record.steps):
            if isinstance(step, Observation):
                seen.append(show_observed(step.values, record.equation.output, step.result))
            elif isinstance(step, Hypothesis):
                hypothesis = step.equation
            elif is_labelled_thought(step) and labels[position]:
                origin = {
                    "log": Path(location).name,
                    "sample": sample.id,
                    "epoch": sample.epoch,
                    "step": position,
                }
                yield {
                    # Sorting by this id draws the sample, and hides which model or episode a row is from.
                    "id": f"t{seeded_below(16**12, seed, sample.uuid, position):012x}",
                    "shown": ["\n".join(seen)[-_LONGEST_CELL:], hypothesis, step.text],
                    "key": origin | {"labels": labels[position].split()},
                }


def _as_text(cell: str) -> str:
    """The cell, with an apostrophe first if a spreadsheet would otherwise run it as a formula."""
    return ("'" if cell.lstrip().startswith(("=", "+", "-", "@")) else "") + cell[:_LONGEST_CELL]
