"""A cache for functions of an expression, so that a growing expression's old parts are not done again."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from inquiry_eval.equations.syntax.tree import Expression

P = ParamSpec("P")
T = TypeVar("T")

_MOST_KEPT = 500


def by_identity(function: Callable[Concatenate[Expression, P], T]) -> Callable[Concatenate[Expression, P], T]:
    """Caches by the expression's identity. `lru_cache` would hash it, which doubles the time of a draw."""
    kept: dict[object, tuple[Expression, T]] = {}

    @wraps(function)
    def cached(expression: Expression, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (id(expression), *args, *kwargs.items())
        found = kept.get(key)
        if found is None:
            if len(kept) >= _MOST_KEPT:
                kept.clear()
            # Holding the expression stops another from taking its id.
            found = kept[key] = (expression, function(expression, *args, **kwargs))
        return found[1]

    return cached
