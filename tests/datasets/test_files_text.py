import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from inquiry_eval import limits
from inquiry_eval.datasets.files.sources import load_equations, names_a_source
from inquiry_eval.equations.grading import Grade
from inquiry_eval.errors import InquiryError

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/equation-files.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"`(\w+\.\w+)`:\n\n```\w+\n(.*?)```", MANUAL, re.DOTALL))
PUBLIC_KINDS = json.loads((ROOT / "tests/data/equation_files/expected.json").read_text())
NAMED = [("a", "F = m*g"), ("b", "y = 0.5*x")]
ROWS = [{"name": name, "equation": text} for name, text in NAMED]


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save_and_load(name, text, encoding="utf-8"):
        Path(name).write_bytes(text.encode(encoding))
        return load_equations(name)

    return save_and_load


def test_every_example_in_the_manual(load):
    assert len(EXAMPLES) == 6
    for name, text in EXAMPLES.items():
        newton, pendulum = load(name, text)
        assert (newton.name, newton.text) == ("newton", "F = m*a")
        assert newton.ranges == {"m": (1, 5), "a": (Fraction(1, 2), 2)}
        assert (pendulum.name, pendulum.text) == ("pendulum", "T = 2*pi*sqrt(L/g)")


def test_numbered_columns():
    heat, angle, work = load_equations(ROOT / "tests/data/equation_files/numbered_columns.csv")
    assert (heat.name, heat.output, heat.inputs) == ("A.1", "Q", ("m", "dT", "cp"))
    assert heat.ranges["dT"] == (Fraction(1, 2), 20)
    assert angle.grade("phi = pi/2 - atan(I/gamma)") is Grade.CORRECT
    assert work.grade("W = k_*log(1/r)/pi") is Grade.CORRECT


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.csv", "Equations\r\n\r\n NAME ;Formula (plain):;\r\na;F = m×g;\r\n;;\r\nb;y = 0,5·x;\r\n"),
        ("f.csv", 'sep=|\nname|equation\n# note\n"a" |F = m*g\nname|equation\nb|y = 0.5*x'),
        ("f.csv", ",name,equation\n0,a,F = m*g\n1,b,y = 0.5*x\n"),
        ("f.csv", "name,equation\na,F = m*g\n\nformula,name\ny = 0.5*x,b\n"),
        ("f.csv", "Equations\nlaw,id\nF = m*g,a\ny = 0.5*x,b\n"),
        ("f.csv", "a;F = m*g\nb;y = 0,5*x\n"),
        ("f.csv", "```csv\nequation,name\nF = m*g,a\ny = 0.5*x,b\n```\n"),
        ("f.TXT", "name\tequation\na\tF = m*g\nb\ty = 0.5*x\n"),
        ("f.txt", "# name, equation\nEquations:\n1. a: F = m*g  # weight\n\n- b: y = 0,5*x\n"),
        ("f.json", json.dumps({"title": "Mine", "data": ROWS})),
        ("f.json", json.dumps({"name": ["a", "b"], "equation": ["F = m*g", "y = 0.5*x"]})),
        ("f.json", json.dumps({"name": {"0": "a", "1": "b"}, "formula": {"0": "F = m*g", "1": "y = 0.5*x"}})),
        ("f.json", json.dumps([["name", "equation"], *NAMED])),
        ("f.json", "\n".join(map(json.dumps, ROWS))),
        ("f.json", '{"a": "F = m*g", // note\n "b": "y = 0.5*x",\n}'),
        ("f.jsonl", json.dumps(ROWS, indent=1)),
        ("f.yml", "mechanics:\n  a: F = m*g\nother:\n  - b: {formula: y = 0.5*x}\n"),
    ],
)
def test_files_as_people_save_them(load, name, text):
    assert [(equation.name, equation.text) for equation in load(name, text)] == NAMED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(load, encoding):
    [equation] = load("f.csv", "name;equation\r\nAmpère;y = a×b²\r\n", encoding)
    assert (equation.name, equation.text) == ("Ampère", "y = a*b**2")


@pytest.mark.parametrize("header", ["", "equation\n", "My laws\nEquation\n"])
def test_commas_in_a_single_column_belong_to_the_formula(load, header):
    equations = load("f.csv", header + "y = x + 0,5\ny = max(a,b)\n")
    assert [equation.text for equation in equations] == ["y = x + 0.5", "y = max(a, b)"]


def test_a_second_formula_in_a_json_line_is_a_note(load):
    [equation] = load("f.jsonl", '{"equation": "2*x", "simplified": "z = 3*x"}\n')
    assert equation.text == "y = 2*x"


def test_a_name_that_is_also_a_column_loses_no_equation(load):
    assert [equation.name for equation in load("f.yaml", "law: y = 2*x\nother: y = 3*x")] == ["law", "other"]
    assert [equation.name for equation in load("f.yaml", "ohm: y = 2*x\nrange: R = v*t")] == ["ohm", "range"]
    nested = "laws:\n  ohm: y = 2*x\n  range: R = v*t"
    assert [equation.name for equation in load("f.yaml", nested)] == ["ohm", "range"]
    assert [equation.name for equation in load("f.csv", "id,formula\n#1,2*x\nlaw,a+b")] == ["#1", "law"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.txt", "y = x\n\nMy laws\ny = x +\n", r"line 3: 'My laws' is not.*\nf.txt, line 4: cannot read"),
        ("f.csv", 'name,equation\n"two\nlines",y = x\nb,\n', "line 4: the equation is missing"),
        ("f.csv", "equation,inputs\ny = a*b,a,b\n", "line 2: 'b' is in column 3, which has no heading"),
        ("f.csv", 'equation,name\ny = x,"a\ny = 2*x,b\n', "line 2: a quote is not closed"),
        ("f.csv", "a,y = x\nname,equation\nb,y = x\n", "line 1: this equation is above the header"),
        ("f.csv", "equation,equation\ny = x,y = 2*x\n", "line 1: there are two columns called 'equation'"),
        ("f.csv", "name,maths,unit\na,y = x,m\n", "line 1: there is no header .* name, maths, unit"),
        ("f.csv", "formula;low;high\nx;0,5;2\nx;1;12.000\n", "line 3: the point in 12.000 may mark"),
        ("f.csv", "formula;ranges\nx;x=0,5..12.000\n", "line 2: the point in 12.000 may mark"),
        ("f.json", '[\n"y = x",\n{"name": "b"},\nnull]', r"item 2: there is no.*\nf.json, item 3: expected"),
        ("f.json", '{"laws": {"a": "y = x", "b": "y = ("}}', "'laws', 'b': cannot read"),
        ("f.json", '[\n"y = x"\n"y = 2*x"]', "line 3: this is not valid JSON"),
        ("f.yaml", "name: k\nequaton: y = x\n", "line 1: there is no 'equation'"),
        ("f.csv", "formula;low;high\nx;1;12.000\n", "line 2: the point in 12.000 may mark"),
        ("f.csv", "formula;low;high\nx;0,5;2\nx;1;1.234\n", "line 3: the point in 1.234 may mark"),
        ("f.jsonl", '"y = x"\n{"equation": \n"y = ("\n', r"line 2: .*valid JSON.*\nf.jsonl, line 3: cannot"),
        ("f.yaml", "equations:\n  - y = x\n  - y = x +\n", "line 3: cannot read"),
        ("f.yaml", "equations: [y = x]\nmore: [y = 2*x]\n", "line 2: 'more' is outside 'equations'"),
        ("f.yaml", "equations: [y = x]\nranges: {x: [1, 2]}\n", "line 2: 'ranges' is outside"),
        ("f.yaml", "equations: [y = x]\ndigits: 3\n", "line 2: 'digits' is outside"),
        (
            "f.yaml",
            "constants: {g: 9.8}\nequations: [y = g*x]\n",
            "line 1: 'constants' is outside 'equations'",
        ),
        ("f.csv", "tolerance,0.01\nname,equation\na,y = x\n", "line 1: 'tolerance' would change the task"),
    ],
)
def test_bad_rows_have_file_line_and_cause(load, name, text, message):
    with pytest.raises(InquiryError, match=f"^{name}, {message}"):
        load(name, text)


def test_the_list_of_bad_rows_ends(load):
    with pytest.raises(InquiryError) as error:
        load("f.txt", "y = (\n" * 50)
    assert str(error.value).splitlines()[20:] == ["There are more bad rows after these."]


def test_json_that_is_nested_too_deep(load):
    for text in ("[" * 50_000, '{"a":' * 900 + "1" + "}" * 900):
        with pytest.raises(InquiryError, match=r"^f\.json: this is nested more than"):
            load("f.json", text)


def test_skipping_names_every_bad_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("f.jsonl").write_text('{"equation": \n"y = 2*x"\n' + '"y = ("\n' * 30)
    skipped = []
    assert [equation.text for equation in load_equations("f.jsonl", skipped)] == ["y = 2*x"]
    assert [line.split(":")[0] for line in skipped] == [f"f.jsonl, line {n}" for n in (1, *range(3, 33))]
    assert "not valid JSON" in skipped[0] and "cannot read the equation" in skipped[1]


def test_skipping_every_row_is_an_error(tmp_path):
    (tmp_path / "f.txt").write_text("y = (")
    with pytest.raises(InquiryError, match="line 1: cannot read"):
        load_equations(tmp_path / "f.txt", [])


@pytest.mark.parametrize("name", PUBLIC_KINDS)
def test_the_kinds_of_file_that_are_published(name):
    path, expected = ROOT / "tests/data/equation_files" / name, PUBLIC_KINDS[name]
    if "equations" not in expected:
        with pytest.raises(InquiryError, match="may separate a system of equations"):
            load_equations(path)
        return
    for equation, row in zip(load_equations(path), expected["equations"], strict=True):
        assert (equation.name, list(equation.inputs)) == (row["name"], row["inputs"])
        assert equation.grade(row["equation"]) is Grade.CORRECT
        assert {name: list(ends) for name, ends in equation.ranges.items()} == row.get("ranges", {})


@pytest.mark.parametrize(
    ("cell", "text", "inputs"),
    [
        ("V = 4/3·πr³", "V = 4/3*pi*r**3", ("r",)),
        ("x[1]/x[0]", "y = x1/x0", ("x0", "x1")),
        ("h(u, t) = u*t - 5*t^2", "h = u*t - 5*t**2", ("u", "t")),
    ],
)
def test_notations_that_a_table_may_hold(load, cell, text, inputs):
    [equation] = load("f.csv", f'name,formula\nlaw,"{cell}"\n')
    assert equation.inputs == inputs and equation.grade(text) is Grade.CORRECT


@pytest.mark.parametrize("cell", ["P = U*I (W)", "v = s/t [m/s]", r"y = a \mp b", r"E = -\nabla V"])
def test_a_unit_or_an_operator_never_becomes_an_input(load, cell):
    with pytest.raises(InquiryError, match=r"line 2: .*(may be a unit|is not a letter)"):
        load("f.csv", f"name,formula\nlaw,{cell}\n")


def test_sources_that_are_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "EQUATIONS", 3)
    monkeypatch.setattr(limits, "EQUATION_FILE_BYTES", 100)
    for name, text, message in [
        ("f.txt", "y = x\n" * 4, "limit of 3 equations"),
        ("f.csv", "y = x\n" * 20, "limit of 100 bytes"),
        ("f.json", "[1, 2, 3, 4]", "limit of 3 equations"),
        ("f.yaml", "# nothing", "no equations"),
        ("f.json", "", "no equations"),
        ("f.pdf", "", "save it as"),
        ("f.json", '{"a": "y = x",\n"a": "y = 2*x"}', "f.json: the key 'a' is repeated"),
    ]:
        with pytest.raises(InquiryError, match=message):
            load(name, text)
    Path("data").mkdir()
    for absent in ("absent.csv", "other/absent.csv", "data/absent", "./absent"):
        with pytest.raises(InquiryError, match=r"no such file or folder$"):
            load_equations(absent)


def test_names_a_source(load):
    load("mine", "y = x")
    assert all(map(names_a_source, ["mine", "a.CSV", "a/b", "hf:name", "org/name:config@test", "a.xls"]))
    assert not any(map(names_a_source, ["science", "set.v2", "", "x" * 5000]))
