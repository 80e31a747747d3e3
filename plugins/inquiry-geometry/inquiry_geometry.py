"""Use with: inspect eval inquiry_eval/gil -T equations=geometry -T context=true"""

from collections.abc import Callable

from inquiry_eval import Equation, hookimpl

_FORMULAS = {
    "triangle": ("A = b*h/2", {"A": "area", "b": "base", "h": "height"}),
    "trapezium": ("A = (a + b)*h/2", {"A": "area", "a": "top side", "b": "bottom side", "h": "height"}),
    "rectangle": ("P = 2*(l + w)", {"P": "perimeter", "l": "length", "w": "width"}),
    "ellipse": ("A = pi*a*b", {"A": "area", "a": "long semi-axis", "b": "short semi-axis"}),
    "hypotenuse": ("c = sqrt(a**2 + b**2)", {"c": "hypotenuse", "a": "one leg", "b": "the other leg"}),
    "cylinder": ("V = pi*r**2*h", {"V": "volume", "r": "radius", "h": "height"}),
    "pyramid": ("V = l*w*h/3", {"V": "volume", "l": "length", "w": "width", "h": "height"}),
    "box": ("S = 2*(l*w + l*h + w*h)", {"S": "surface area", "l": "length", "w": "width", "h": "height"}),
}


def geometry() -> list[Equation]:
    """Eight formulas for lengths, areas and volumes."""
    return [
        Equation.parse(
            text, name=name, descriptions=meanings, ranges=dict.fromkeys(list(meanings)[1:], (1, 10))
        )
        for name, (text, meanings) in _FORMULAS.items()
    ]


@hookimpl
def inquiry_equation_sets() -> dict[str, Callable[[], list[Equation]]]:
    return {"geometry": geometry}
