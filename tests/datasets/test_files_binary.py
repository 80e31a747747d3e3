import datetime
import zipfile
from pathlib import Path

import datasets
import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from inquiry_eval import limits
from inquiry_eval.datasets.files.rows import to_row
from inquiry_eval.datasets.files.sources import load_equations
from inquiry_eval.equations.equation import Equation
from inquiry_eval.errors import InquiryError

DATA = Path(__file__).parents[1] / "data/equation_files"
EQUATIONS = [
    Equation.parse(
        "F = m*a", name="n", inputs=["m", "a"], descriptions={"m": "mass"}, ranges={"a": (0.5, 2)}
    ),
    Equation.parse("y = -x/3"),
]
ROWS = [to_row(equation) | {"id": "7", "structure": "a*b", "variables": 2} for equation in EQUATIONS]


@pytest.fixture(autouse=True)
def offline_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def workbook(merged=None, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if merged:
        sheet.merge_cells(merged)
    book.save("f.xlsx")
    return "f.xlsx"


def rewrite_workbook(old, new, path="f.xlsx"):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in data for data in members.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data.replace(old, new))


def test_every_sheet_with_equations_is_read():
    path = workbook(
        notes=[["About these laws"]],
        first=[["Laws"], [], [None, "Name", "Formula"], [None, 1, "F = m*a"]],
        second=[["y = 2*x"]],
    )
    assert [(e.name, e.text) for e in load_equations(path)] == [("1", "F = m*a"), ("", "y = 2*x")]


def test_a_sheet_of_constants_is_not_passed_over():
    with pytest.raises(InquiryError, match="the sheet 'Constants' would change the task"):
        load_equations(workbook(laws=[["F = m*g"]], Constants=[["g", 9.81]]))


def test_cells_that_became_formulas():
    path = workbook(laws=[["equation", "inputs", "low", "high"], ["=-X1*g", "x1, g", "=1/2", "=2*2"]])
    [equation] = load_equations(path)
    assert (equation.text, equation.ranges["g"]) == ("y = -x1*g", (0.5, 4))


def test_saved_results_of_formulas():
    path = workbook(laws=[["equation", "low", "high"], ["=B9&C9", 1, "=B2+2"]])
    with pytest.raises(InquiryError, match="has no saved text"):
        load_equations(path)
    rewrite_workbook(b"><f>B9&amp;C9</f><v />", b' t="str"><f>B9&amp;C9</f><v>y = 2*x</v>')
    rewrite_workbook(b"B2+2</f><v />", b"B2+2</f><v>3</v>")
    [equation] = load_equations(path)
    assert (equation.text, equation.ranges) == ("y = 2*x", {"x": (1, 3)})


def test_a_merged_cell_belongs_to_each_row():
    path = workbook(merged="B2:B3", laws=[["equation", "ranges"], ["2*x", "1..5"], ["3*x"]])
    assert [equation.ranges for equation in load_equations(path)] == [{"x": (1, 5)}] * 2


def test_a_bad_cell_has_sheet_and_row():
    path = workbook(laws=[["equation", "range"], [], ["2*x", datetime.date(2024, 1, 5)]])
    with pytest.raises(InquiryError, match=r"f.xlsx, sheet 'laws', row 3: .*into a date"):
        load_equations(path)


def test_an_error_in_a_cell_is_not_a_blank():
    with pytest.raises(InquiryError, match=r"row 2: the equation is #NAME\?"):
        load_equations(workbook(laws=[["y = x"], ["#NAME?"]]))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_built():
    workbook(laws=[["y = x"], ["stray"]])
    rewrite_workbook(b'<row r="2"><c r="A2"', b'<row r="9000"><c r="XFD9000"')
    with pytest.raises(InquiryError, match="spans more than the limit"):
        load_equations("f.xlsx")


@pytest.mark.parametrize("name", ["laws.xls", "laws.ods"])
def test_other_workbooks(name):
    newton, drag = load_equations(DATA / name)
    assert (newton.name, newton.text, newton.ranges) == ("Ampère", "F = m*a", {"m": (0.5, 12000)})
    assert (drag.name, drag.text, drag.ranges) == ("2", "y = -m*g", {"m": (1, 2)})


def test_an_error_in_an_ods_cell_is_not_a_blank():
    Path("f.ods").write_bytes((DATA / "laws.ods").read_bytes())
    error = b'office:string-value="" calcext:value-type="error"><text:p>#NAME?'
    rewrite_workbook(b"><text:p>-m*g", b" " + error, "f.ods")
    with pytest.raises(InquiryError, match="a cell shows an error"):
        load_equations("f.ods")


def test_what_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EQUATION_FILE_BYTES", 100_000)
    workbook(laws=[["y = x"]])
    rewrite_workbook(b"<sheetData>", b"<sheetData>" + b" " * 200_000)
    pyarrow.parquet.write_table(pyarrow.table({"equation": ["x" * 1000] * 200}), "f.parquet")
    for path in ("f.xlsx", "f.parquet"):
        with pytest.raises(InquiryError, match="unpacks to more than"):
            load_equations(path)


@pytest.mark.parametrize("name", ["f.xlsx", "f.xls", "f.ods", "f.parquet"])
def test_damaged_files(name):
    Path(name).write_text("y = x")
    with pytest.raises(InquiryError, match=f"{name}: this is not (a )?readable"):
        load_equations(name)


@pytest.mark.parametrize("kind", ["parquet", "csv", "json"])
def test_what_datasets_exports(kind):
    getattr(datasets.Dataset.from_list(ROWS), f"to_{kind}")(f"f.{kind}")
    assert load_equations(f"f.{kind}") == EQUATIONS


def test_parquet_with_nested_columns_and_a_bad_row():
    rows = [{"formula": "2*a", "ranges": {"a": [1, 2]}}, {"formula": "2*b", "ranges": {"b": [3, 4]}}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "f.parquet")
    assert [equation.ranges for equation in load_equations("f.parquet")] == [{"a": (1, 2)}, {"b": (3, 4)}]
    pyarrow.parquet.write_table(pyarrow.table({"formula": ["2*a", "2*"]}), "f.parquet")
    with pytest.raises(InquiryError, match=r"f.parquet, row 2: cannot read"):
        load_equations("f.parquet")


def test_parquet_loads_the_columns_that_mark_the_output_or_change_the_task():
    row = {"expression": "2*a", "symbols": ["b", "a"], "symbol_properties": ["O", "V"]}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row | {"tolerance": None}]), "f.parquet")
    assert load_equations("f.parquet") == [Equation.parse("b = 2*a")]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row | {"noise": 0.1}]), "f.parquet")
    with pytest.raises(InquiryError, match="row 1: 'noise' would change the task"):
        load_equations("f.parquet")


def test_saved_datasets():
    whole = datasets.Dataset.from_list(ROWS)
    whole.save_to_disk("one")
    datasets.DatasetDict(train=whole.select([0]), test=whole.select([1])).save_to_disk("two")
    assert load_equations("one") == load_equations("hf:two") == EQUATIONS
    assert load_equations("two@test") == EQUATIONS[1:]
    with pytest.raises(InquiryError, match="Did you mean 'test'"):
        load_equations("two@tset")


def test_a_folder_of_data_files():
    Path("laws").mkdir()
    datasets.Dataset.from_list(ROWS[:1]).to_parquet("laws/train.parquet")
    datasets.Dataset.from_list(ROWS[1:]).to_parquet("laws/test.parquet")
    assert load_equations("hf:laws") == EQUATIONS
    assert load_equations("laws@test") == EQUATIONS[1:]
    Path("laws/z.txt").write_text("y = 7*x")
    assert [equation.text for equation in load_equations("laws")] == ["y = -x/3", "F = m*a", "y = 7*x"]


def test_a_dataset_card_with_configs():
    Path("laws").mkdir()
    configs = "".join(f"- config_name: {name}\n  data_files: {name}.jsonl\n" for name in ("easy", "hard"))
    Path("laws/README.md").write_text(f"---\nconfigs:\n{configs}---\n")
    for name, row in zip(("easy", "hard"), ROWS, strict=True):
        datasets.Dataset.from_list([row]).to_json(f"laws/{name}.jsonl")
    assert load_equations("laws:hard") == EQUATIONS[1:]
    with pytest.raises(InquiryError, match=r"easy.*hard"):
        load_equations("laws")


def test_a_hub_name_goes_to_datasets(monkeypatch):
    def load_dataset(path, config, **options):
        if (path, config) != ("org/laws", "hard"):
            raise FileNotFoundError("not on the hub")
        return {"test": datasets.Dataset.from_list(ROWS).to_iterable_dataset()}

    monkeypatch.setattr(datasets, "load_dataset", load_dataset)
    assert load_equations("org/laws:hard@test") == EQUATIONS
    with pytest.raises(InquiryError, match=r"no such file or folder, and .* not on the hub"):
        load_equations("org/other")
