"""Writes a world of regimes in the many ways that a learner might, right and wrong."""

from inquiry_eval.equations.syntax.tree import plain
from inquiry_eval.regimes.boundaries import boundaries_of
from inquiry_eval.regimes.drawing import Drawn
from inquiry_eval.regimes.laws import LAWS
from inquiry_eval.regimes.world import Regimes

PLACES = {plain(law): place for place, law in enumerate(LAWS)}
# A*B + C if A <= 40 else A - B/C
WORLD = Regimes.of(
    Drawn(
        (((1, 40), (1, 100), (1, 100)), ((41, 100), (1, 100), (1, 100))),
        (PLACES["A*B + C"], PLACES["A - B/C"]),
        ((13, 57, 29), (71, 23, 47)),
    )
)

# Each means `x <= t` on the grid. y and z are the other inputs.
AT_MOST = [
    *("{x} <= {t}", "{x} < {t} + 1", "not {x} > {t}", "{t}.5 > {x}", "0.1*{x} <= {t}/10", "{x}**2 <= {t}**2"),
    *("({x} < {t} or {x} == {t})", "{x}*{y} <= {t}*{y}", "{x} + {y}/101 < {t} + 1", "1/{x} >= 1/{t}"),
]
# Each is the law on the grid, and some are nowhere else.
SAME_LAW = [
    *("{law}", "({law})*{x}/{x}", "{law} + {y} - {y}", "{law} + abs({x}) - {x}", "({law})*min({z}, 1)"),
    *("({law} if {x} + {y} > 90 else 0 + {law})", "({law} if {z} > 50 else 1*({law}))"),
    "{law} + (1 if {x}*{y} == 101 else 0)",
]
# Each differs from the law at only a few points, if the regime has any of them.
NEARLY_LAW = [
    "{law} + (1 if {x} + {y} + {z} == 150 and {x}*{y} == 2400 else 0)",
    "({law})*({x} - {y})/({x} - {y})",
    "{law} + max(0, {x} + {y} - 198)/1000",
]


def nested(world, random, at_most=AT_MOST[:1], laws=SAME_LAW[:1], moved=None):
    """As if and else. `moved` is the number of a boundary, and how far to move it."""
    boundaries = enumerate(boundaries_of(world.layout))

    def text(group):
        if len(group) == 1:
            names = dict(zip("xyz", random.sample("ABC", 3), strict=True))
            return random.choice(laws).format(law=plain(LAWS[world.laws[min(group)]]), **names)
        number, cut = next(boundaries)
        value = cut.value + (moved[1] if moved and moved[0] == number else 0)
        condition = random.choice(at_most).format(x="ABC"[cut.axis], y="BCA"[cut.axis], t=value)
        below, above = text(cut.below), text(cut.above)
        if random.random() < 0.5:
            return f"(({below}) if {condition} else ({above}))"
        return f"(({above}) if not ({condition}) else ({below}))"

    return text(frozenset(range(len(world.laws))))


def cases_of(world, random):
    """Each regime's law and condition, in random order."""
    pairs = []
    for law, box in zip(world.laws, world.layout, strict=True):
        bounds = [f"{low} <= {name} <= {high}" for name, (low, high) in zip("ABC", box, strict=True)]
        pairs.append((plain(LAWS[law]), " and ".join(bounds)))
    return random.sample(pairs, len(pairs))


def listed(world, random):
    return "; ".join(f"{law} when {condition}" for law, condition in cases_of(world, random))


def chained(world, random):
    return " ".join(f"{law} if {condition} else" for law, condition in cases_of(world, random)) + " 0"


def summed(world, random):
    return " + ".join(f"({law} if {condition} else 0)" for law, condition in cases_of(world, random))
