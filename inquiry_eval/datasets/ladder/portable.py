"""Functions that give the same bits on every platform.

NumPy's own differ in the last place between machines, and one such difference could change which equation is
drawn. These use only + - * / and square roots, which IEEE 754 rounds one way. They are good to about 1e-9.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def whole_power(x: Floats, exponent: int) -> Floats:
    result = x
    for _ in range(exponent - 1):
        result = result * x
    return result


def exp(x: Floats) -> Floats:
    small = x / 1024
    result = 1 + small * (1 + small * (1 / 2 + small * (1 / 6 + small / 24)))
    for _ in range(10):
        result = result * result
    return result


def log(x: Floats) -> Floats:
    for _ in range(8):
        x = np.sqrt(x)
    ratio = (x - 1) / (x + 1)
    return 512 * ratio * (1 + ratio * ratio * (1 / 3 + ratio * ratio / 5))


def sin(x: Floats) -> Floats:
    small = (x - math.tau * np.rint(x / math.tau)) / 81
    result = small * (1 - small * small * (1 / 6 - small * small / 120))
    for _ in range(4):
        result = result * (3 - 4 * result * result)  # the sine of three times the angle
    return result


def cos(x: Floats) -> Floats:
    return sin(x + math.pi / 2)


FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "sqrt": np.sqrt,
    "log": log,
    "exp": exp,
    "sin": sin,
    "cos": cos,
}
