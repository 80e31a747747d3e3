"""Use with: inspect eval inquiry_eval/il -T equations=ramp -T context=true -T budget=30"""

from collections.abc import Callable
from math import cos, radians, sin

from inquiry_eval import Simulator, hookimpl

_GRAVITY = 9.81
_FRICTION = {"ice": 0.1, "wood": 0.4, "rubber": 0.9}


def net_force(mass: float, angle: float, surface: str) -> float:
    """The force down the slope. It is 0 while friction holds the block."""
    pull, grip = sin(radians(angle)), _FRICTION[surface] * cos(radians(angle))
    return mass * _GRAVITY * max(0, pull - grip)


def ramp() -> list[Simulator]:
    """A block on a ramp of ice, wood or rubber."""
    return [
        Simulator(
            net_force,
            inputs={"mass": (1, 10), "angle": (0, 60), "surface": list(_FRICTION)},
            output="force",
            tolerance=0.01,
            descriptions={
                "mass": "the mass of a block, in kilograms",
                "angle": "the slope of the ramp under it, in degrees",
                "surface": "what the ramp is made of",
                "force": "the net force on the block, in newtons",
            },
        )
    ]


@hookimpl
def inquiry_equation_sets() -> dict[str, Callable[[], list[Simulator]]]:
    return {"ramp": ramp}
