"""The paper's accuracies, for the conditions that match one of its own."""

import csv
import re
from functools import cache
from importlib.resources import files
from math import nan

from inquiry_eval.report.data.identity import Identity

CREDIT = "Knežević, Neshaei, Frej, Swamy and Käser, arXiv:2610.21604v1, Table 2"

# A maker's prefix, or a release that the paper does not specify. A quantised or smaller model is another one.
_SAME_MODEL = re.compile(r"^meta-|(?<=^vicuna-13b)-v1\.\d$|(?<=^gpt-4o)-\d{4}-\d\d-\d\d$")


def published_accuracy(identity: Identity) -> float:
    if identity.task or identity.sampling:
        return nan
    model = _SAME_MODEL.sub("", identity.model_id.rpartition("/")[2].casefold())
    return _table().get((model, identity.guide, identity.shots), nan)


@cache
def _table() -> dict[tuple[str, str, int], float]:
    text = files("inquiry_eval.report.data").joinpath("published_accuracy.csv").read_text(encoding="utf-8")
    return {
        (row["model"].casefold(), guide, int(row["shots"])): float(value)
        for row in csv.DictReader(line for line in text.splitlines() if not line.startswith("#"))
        for guide, value in row.items()
        if guide not in ("model", "shots")
    }
