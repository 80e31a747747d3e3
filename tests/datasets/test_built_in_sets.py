import hashlib
import re
from collections import Counter

import pytest

from inquiry_eval import InquiryError, Lab, equation_dataset
from inquiry_eval.equations.syntax.tree import variables


def equations(**arguments):
    return [problem.equation for problem in Lab(**arguments).problems]


# A digest may change only together with the task version.
@pytest.mark.parametrize(
    ("name", "sizes", "digest"),
    [
        ("core", {3: 58, 4: 58, 5: 58}, "8acf4ef3bd4b"),
        ("full", {3: 58, 4: 410, 5: 3354}, "c23447aad88a"),
        ("wide", {6: 58, 7: 58, 8: 58}, "764ca8548b6f"),
        ("nested", {3: 36, 4: 69, 5: 69}, "b8f5df9f48c3"),
        ("intercept", {3: 58}, "5bc2032fc161"),
        ("coefficients", {3: 58}, "19abd48f0cf0"),
        ("science", {2: 6, 3: 15, 4: 5}, "821b5a8bbc7f"),
    ],
)
def test_sets_never_change(name, sizes, digest):
    listed = equations(equations=name, seed=5)
    assert Counter(len(equation.inputs) for equation in listed) == sizes
    assert (
        len({equation.name for equation in listed})
        == len({equation.text for equation in listed})
        == len(listed)
    )
    text = "\n".join(sorted(f"{equation.name} {equation.text}" for equation in listed))
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == digest


def test_the_first_twelve_are_a_fair_taste():
    first = equations()[:12]
    assert Counter(len(equation.inputs) for equation in first) == {3: 4, 4: 4, 5: 4}
    assert len({equation.structure for equation in first}) >= 10
    assert first != equations(seed=1)[:12]


def test_an_equation_keeps_its_id_across_sets_and_filters():
    full = {equation.name: equation.text for equation in equations(equations="full")}
    assert all(full[equation.name] == equation.text for equation in equations())
    assert equations(variables="3,4") == [equation for equation in equations() if len(equation.inputs) < 5]


def test_count_draws_afresh():
    one, again, other = (equations(count=30, variables=5, seed=seed) for seed in (1, 1, 2))
    assert one == again and len(set(one)) == 30
    assert len(set(one) & set(other)) < 3 and len(set(one) & set(equations())) < 4
    assert len(equations(count=600)) == 600
    with pytest.raises(InquiryError, match="only 58"):
        equations(count=59, variables=3)


def test_constants_are_in_range():
    assert all(
        re.fullmatch(r"[^\d]+ [-+] [1-9]", equation.text) for equation in equations(equations="intercept")
    )
    term = r"[2-9][*/][A-C*/]+"
    pattern = rf"D = -?{term}( [-+] {term})* [-+] [1-9]"
    assert all(re.fullmatch(pattern, equation.text) for equation in equations(equations="coefficients"))


def test_distractors_hide_among_the_inputs():
    listed = equations(variables=3, distractors=2)
    assert all(equation.inputs == tuple("ABCDE") and equation.output == "F" for equation in listed)
    assert all(len(variables(equation.expression)) == 3 for equation in listed)
    assert len({frozenset(variables(equation.expression)) for equation in listed}) == 10


def test_ranges_and_meanings_do_not_single_out_distractors(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("- {equation: v = d/t, ranges: {t: [1, 5]}, descriptions: {v: speed}}")
    drawn = [equations(equations=str(path), distractors=2, seed=seed)[0] for seed in range(12)]
    assert all(equation.descriptions == {"v": "speed"} for equation in drawn)
    assert {len(equation.ranges) for equation in drawn} == {1, 2, 3}
    assert all(list(one.ranges) == [name for name in one.inputs if name in one.ranges] for one in drawn)


@pytest.mark.parametrize(
    ("naming", "context", "names", "meaning"),
    [
        ("symbols", False, "Inputs: I, R\nOutput: U", None),
        ("symbols", True, "Inputs: I, R\nOutput: U", "I is current; R is resistance; U is voltage"),
        ("abstract", False, "Inputs: A, B\nOutput: C", None),
        ("abstract", True, "Inputs: A, B\nOutput: C", "A is current; B is resistance; C is voltage"),
    ],
)
def test_the_four_conditions_of_science(naming, context, names, meaning):
    lab = Lab("aot", equations="science", naming=naming, context=context)
    (problem,) = (problem for problem in lab.problems if problem.id == "ohms-law")
    prompt = lab.conversation(problem).request()[0].content
    assert names in prompt and problem.key == "U = I*R"
    assert meaning in prompt if meaning else "current" not in prompt.replace("current guess", "")


@pytest.mark.parametrize("name", ["core", "science"])
def test_a_set_exports_as_a_dataset_that_reads_back(tmp_path, name):
    dataset = equation_dataset(name)
    dataset.save_to_disk(tmp_path / "saved")
    assert {"id", "equation", "structure", "variables"} <= set(dataset.column_names)
    before, after = (
        {(one.name, one.text, one.inputs) for one in equations(equations=source)}
        for source in (name, str(tmp_path / "saved"))
    )
    assert before == after


def test_names_in_a_file_become_distinct_ids(tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text(
        "name,equation\nOhm's law,U = I*R\nOhm's law,I = U/R\n7,y = a*b\n007,y = a/b\n,y = a + b\n"
    )
    assert {one.name for one in equations(equations=str(file))} == {
        "Ohms-law",
        "Ohms-law-2",
        "eq-7",
        "eq-007",
        "eq-005",
    }
