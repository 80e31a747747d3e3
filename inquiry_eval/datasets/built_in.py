"""The sets that ship with the benchmark."""

from inquiry_eval.datasets.ladder.grammar import Grammar
from inquiry_eval.datasets.science import science
from inquiry_eval.datasets.sets import EquationSet, FamilySet, LadderSet, ListedSet, RegimeSet
from inquiry_eval.equations.families.members import Family

SETS: dict[str, EquationSet] = {
    "core": FamilySet(
        "174 equations without brackets: 58 each with 3, 4 and 5 inputs.", "eq", Family(), (3, 4, 5), 174
    ),
    "full": FamilySet(
        "All 3,822 equations without brackets that have 3 to 5 inputs.", "eq", Family(), (3, 4, 5), None
    ),
    "wide": FamilySet(
        "174 equations without brackets: 58 each with 6, 7 and 8 inputs.", "eq", Family(), (6, 7, 8), 174
    ),
    "nested": FamilySet(
        "174 equations that need brackets, with 3 to 5 inputs.",
        "nested",
        Family(brackets=True),
        (3, 4, 5),
        174,
    ),
    "intercept": FamilySet(
        "The 58 three-input equations, each plus a constant.", "intercept", Family(intercept=True), (3,), 58
    ),
    "coefficients": FamilySet(
        "The 58 three-input equations, with a coefficient on each term and a constant.",
        "coefficients",
        Family(intercept=True, coefficients=True),
        (3,),
        58,
    ),
    "science": ListedSet("26 laws of physics and chemistry, with their symbols and meanings.", science),
    "ladder": LadderSet(
        "Rational equations of any level from 1 to 64: the number of times that inputs occur.",
        Grammar("ladder", 2, 9),
    ),
    "ladder_functions": LadderSet(
        "The ladder with sqrt, log, exp, sin and cos.",
        Grammar("ladder_functions", 1, 5, ("sqrt", "log", "exp", "sin", "cos")),
    ),
    "regimes": RegimeSet("Worlds with 1 to 32 boundaries between laws, which must be looked for."),
}
