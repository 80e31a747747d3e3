from collections import defaultdict
from fractions import Fraction
from itertools import permutations, product

import pytest
from hypothesis import given, strategies as st

from inquiry_eval.equations.families.candidates import Candidates, TooManyCandidates
from inquiry_eval.equations.families.members import Family, members
from inquiry_eval.equations.families.structure import structure
from inquiry_eval.equations.numeric.evaluation import evaluate
from inquiry_eval.equations.numeric.fitting import could_show, with_noise
from inquiry_eval.equations.syntax.names import Names
from inquiry_eval.equations.syntax.numbers import rounded
from inquiry_eval.equations.syntax.parser import parse_expression
from inquiry_eval.equations.syntax.tree import plain, rename

GENERIC = dict(
    zip("ABCDE", map(Fraction, ("1009/7", "2003/11", "3001/13", "4001/17", "5003/19")), strict=True)
)


def listed(family, inputs):
    everything = members(family, tuple(inputs))
    return [everything.member(index) for index in range(everything.size)]


def test_sizes_are_the_published_ones():
    assert [members(Family(), tuple("ABCDEFG"[:n])).size for n in range(2, 8)] == [
        10,
        58,
        410,
        3354,
        30874,
        314458,
    ]
    assert [members(Family(brackets=True), tuple("ABCDE"[:n])).size for n in range(2, 6)] == [
        10,
        94,
        1466,
        31814,
    ]


@pytest.mark.parametrize("inputs", ["ABC", "ABCD"])
def test_the_family_is_every_expression_without_brackets(inputs):
    written = (
        sign + "".join(map("".join, zip(order, (*operators, ""), strict=True)))
        for sign in ("", "-")
        for order in permutations(inputs)
        for operators in product("+-*/", repeat=len(inputs) - 1)
    )
    expected = {evaluate(parse_expression(text, Names(inputs)), GENERIC) for text in written}
    assert sorted(evaluate(member, GENERIC) for member in listed(Family(), inputs)) == sorted(expected)


@pytest.mark.parametrize(("family", "inputs"), [(Family(), "ABCDE"), (Family(brackets=True), "ABCD")])
def test_members_differ_and_read_back(family, inputs):
    everything = listed(family, inputs)
    assert len({evaluate(member, GENERIC) for member in everything}) == len(everything)
    assert all(parse_expression(plain(member), Names(inputs)) == member for member in everything)


def test_structure_is_the_form_up_to_renaming():
    by_structure, by_renaming = defaultdict(set), defaultdict(set)
    for member in listed(Family(brackets=True), "ABCD"):
        renamings = (rename(member, dict(zip("ABCD", order, strict=True))) for order in permutations("ABCD"))
        by_renaming[min(evaluate(renamed, GENERIC) for renamed in renamings)].add(member)
        by_structure[structure(member)].add(member)
    assert set(map(frozenset, by_structure.values())) == set(map(frozenset, by_renaming.values()))


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("3 3 3 -12, 2 2 2 -6, 4 1 2 -6, 4 2 1 -9, 5 3 2 -17, 6 4 3 -27", "-A*B - C"),
        ("1 3 3 6, 2 3 3 9, 2 4 3 10", "A*C + B"),
        ("1 2 3 4 14, 2 3 4 5 26, 3 2 1 6 12", "A*B + C*D"),
        ("1 1 1 1 0, 2 1 1 1 -1, 1 2 1 1 1, 1 1 2 1 -0.5, 1 1 1 2 1, 1 1 1 3 2", "-A + B*D/C"),
    ],
)
def test_the_papers_trajectories_fit_one_member_each(rows, expected):
    table = [list(map(Fraction, row.split())) for row in rows.split(",")]
    inputs = tuple("ABCD"[: len(table[0]) - 1])
    left = Candidates.of(Family(), inputs)
    for *values, result in table:
        left = left.after(dict(zip(inputs, values, strict=True)), result)
    assert list(map(plain, left)) == [expected]


FAMILIES = [
    (Family(), "ABC"),
    (Family(), "ABCD"),
    (Family(brackets=True), "ABC"),
    (Family(brackets=True), "ABCD"),
    (Family(intercept=True), "ABC"),
    (Family(distractors=1), "ABCD"),
]
AWKWARD = [
    "0",
    "0",
    "1",
    "1",
    "1",
    "-1",
    "2",
    "3",
    "0.1",
    "0.3",
    "1/3",
    "1e-7",
    "0.0999999",
    "1e9",
    "1e17",
    "1e-40",
    "1e60",
]


@given(st.sampled_from(FAMILIES), st.sampled_from([0, 0, 0.05, 0.3]), st.data())
def test_the_fast_path_equals_plain_enumeration(kind, noise, data):
    family, inputs = kind
    slow, fast = listed(family, inputs), Candidates.of(family, tuple(inputs), noise)
    truth = data.draw(st.sampled_from(slow))
    for number in range(3):
        point = {name: Fraction(data.draw(st.sampled_from(AWKWARD))) for name in inputs}
        shown = rounded(with_noise(evaluate(truth, point), noise, number, point))
        slow = [member for member in slow if could_show(evaluate(member, point), shown, noise)]
        fast = fast.after(point, shown)
        assert list(fast) == slow
        assert truth in slow


def test_a_family_too_large_is_refused():
    with pytest.raises(TooManyCandidates):
        Candidates.of(Family(brackets=True), tuple("ABCDEFG"))
