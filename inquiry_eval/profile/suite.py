"""Draws the items of a run."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from inquiry_eval.profile.equation_items import check_item, infer_item
from inquiry_eval.profile.explore import explore_item
from inquiry_eval.profile.items import DIFFICULTIES, Item, Order, Skill
from inquiry_eval.profile.stop import stop_item
from inquiry_eval.seeding import seeded_below

_DRAW: dict[Skill, Callable[[Order], Item]] = {
    "explore": explore_item,
    "infer": infer_item,
    "check": check_item,
    "stop": stop_item,
}


def items_of(skills: Sequence[Skill], count: int, seed: int = 0, split: str | None = None) -> dict[str, Item]:
    """`count` items of each skill, by id. The skills take turns, so that the first few cover them all."""
    return {
        f"{skill}-{number + 1:03}": _item(skill, number, seed, split)
        for number in range(count)
        for skill in skills
    }


@lru_cache(maxsize=4096)  # a study builds a task several times
def _item(skill: Skill, number: int, seed: int, split: str | None) -> Item:
    """Easy and hard items alternate. Each four have one size, and a yes and a no of each difficulty."""
    four, place = divmod(number, 4)
    difficulty, key = DIFFICULTIES[place % 2], f"profile {skill} {seed} {split}"
    is_yes = seeded_below(2, key, four, difficulty) == place // 2
    return _DRAW[skill](Order(f"{key} {number}", difficulty, split, bool(four % 2), is_yes))
