"""Finds a task's variables in words as models write them: `AB`, `v0`, `ρgh`, or in another letter case."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from inquiry_eval import limits
from inquiry_eval.equations.syntax.functions import BUILT_IN
from inquiry_eval.errors import Unreadable, excerpt

_NEVER_PRODUCTS = frozenset({"or", "and", "if", "is", "for", "not", "nan", "inf", "maybe", "else"})

Symbol = tuple[bool, str]  # whether it is a variable, and its proper name


class Names:
    """The variables of one task. They take precedence over functions and constants."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = tuple(names)

    def variable(self, word: str) -> str | None:
        """The one variable that the whole word stands for."""
        found = _match(self.all, word)
        return found[1][1] if found and found[1][0] else None

    def split(self, word: str) -> tuple[Symbol, ...]:
        """The word as a run of variables and functions, with the fewest changes of case and cuts."""
        if word in self.all:
            return ((True, word),)
        if len(word) > limits.NAME_CHARACTERS or word.lower() in _NEVER_PRODUCTS:
            raise self._unknown(word)
        readings = _readings(self.all, word)
        if not readings:
            raise self._unknown(word)
        if len(readings) > 1:
            raise Unreadable(f"{word!r} can be read in more than one way; put * between the names")
        return readings[0]

    def _unknown(self, word: str) -> Unreadable:
        return Unreadable(f"{excerpt(word)!r} is not one of the variables")


@lru_cache(maxsize=8192)
def _match(names: tuple[str, ...], word: str) -> tuple[int, Symbol] | None:
    """How many changes of case the word needs (0 or 1), and the symbol that it names; or None."""
    if word in names:
        return 0, (True, word)
    if not word or word[0] == "_" or word[-1] == "_":
        return None
    bare = word.replace("_", "")
    folds: tuple[Callable[[str], str], ...] = (str, str.casefold)
    for changed, fold in enumerate(folds):
        found = [name for name in names if fold(name.replace("_", "")) == fold(bare)]
        if found:
            return (changed, (True, found[0])) if len(found) == 1 else None
        if fold(bare) in BUILT_IN:
            return changed, (False, BUILT_IN[fold(bare)])
    return None


@lru_cache(maxsize=4096)
def _readings(names: tuple[str, ...], word: str) -> list[tuple[Symbol, ...]]:
    """The ways to split a word with the fewest changes of case and cuts. It stops at two, an ambiguity."""
    longest = max(map(len, (*names, *BUILT_IN))) + 2
    best: dict[int, tuple[tuple[int, int], list[tuple[Symbol, ...]]]] = {0: ((0, 0), [()])}
    for start in range(len(word)):
        if start not in best:
            continue
        (changes, cuts), heads = best[start]
        for end in range(start + 1, min(len(word), start + longest) + 1):
            if found := _match(names, word[start:end]):
                cost, readings = (changes + found[0], cuts + 1), [(*head, found[1]) for head in heads]
                if end not in best or cost < best[end][0]:
                    best[end] = (cost, readings)
                elif cost == best[end][0]:
                    best[end] = (cost, (best[end][1] + readings)[:2])
    return best[len(word)][1] if len(word) in best else []
