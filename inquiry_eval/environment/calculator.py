"""The calculator that a learner may call."""

from inquiry_eval.equations.numeric.evaluation import is_rational, measure
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.numbers import show, show_exactly
from inquiry_eval.equations.syntax.parser import parse_expression
from inquiry_eval.errors import Unreadable


def calculate(text: str) -> str:
    """Works out an expression of plain numbers, and returns the line that the learner reads."""
    try:
        expression = parse_expression(text, Names(()))
    except Unreadable as problem:
        return f"Result: none, because {problem}. The calculator takes numbers only."
    value = measure(expression, {})
    exact = show_exactly(value) if value is not None and is_rational(expression) else show(value)
    return f"Result: {exact}" + ("" if exact == show(value) else f" (about {show(value)})")
