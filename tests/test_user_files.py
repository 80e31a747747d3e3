import copy
import pickle

import pytest

from inquiry_eval import limits
from inquiry_eval.errors import InquiryError
from inquiry_eval.user_files import line_of, read_text, read_yaml


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "file.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def test_plain_data_with_lines(saved):
    data = read_yaml(saved("# note\nname: a\nmodels:\n  - one\n\n  - {id: 2}\n"))
    assert data == {"name": "a", "models": ["one", {"id": 2}]}
    assert [line_of(data, "models"), line_of(data["models"], 1), line_of(data, "absent")] == [3, 6, 2]
    assert (line_of(data, "name"), line_of({"name": 1}, "name")) == (2, None)


def test_data_can_be_copied(saved):
    data = read_yaml(saved("a: [1]\nb: 2\n"))
    assert line_of(copy.deepcopy(data), "b") == line_of(pickle.loads(pickle.dumps(data)), "b") == 2


def test_scalars_mean_what_they_look_like(saved):
    data = read_yaml(saved("a: [no, on, 1:5, 2024-01-02, 010, 1e3, -2, 0.5, true, null, '1', 1_000]\nb:"))
    assert data["a"] == ["no", "on", "1:5", "2024-01-02", "010", 1000.0, -2, 0.5, True, None, "1", 1000]
    assert data["b"] is None


def test_only_decimal_numbers_are_numbers(saved):
    data = read_yaml(saved("[7-3-3, 0x1F, .nan, =, 1e-2, 3, 1.0, &yes true]"))
    assert data == ["7-3-3", "0x1F", ".nan", "=", 0.01, 3, 1.0, True]
    assert list(map(type, data[4:])) == [float, int, float, bool]


@pytest.mark.parametrize("text", ["a: !!bool x", "a: !!float 1.2.3", "a: !!map [b]", "a: !!int [1]", "<<: 1"])
def test_a_value_that_does_not_fit_its_tag(saved, text):
    with pytest.raises(InquiryError, match=r"file\.yaml"):
        read_yaml(saved(text))


def test_an_empty_file_is_none(saved):
    assert read_yaml(saved("# nothing\n")) is read_yaml(saved("")) is None


def test_aliases_and_merges(saved):
    data = read_yaml(saved("base: &b {x: 1, y: 2}\nmore:\n  <<: *b\n  y: 3\n"))
    assert data["more"] == dict(data["more"]) == data["more"] | {} == {"x": 1, "y": 3}
    assert [line_of(data["more"], key) for key in "xy"] == [3, 4]


def test_blocks_of_text_and_empty_containers_are_plain(saved):
    data = read_yaml(saved("a: | # a remark\n  one\nb: >\n  two\n  # three\nc: {}\nd: []\ne: &e x\n"))
    assert [(type(data[key]), data[key]) for key in "abe"] == [
        (str, "one\n"),
        (str, "two # three\n"),
        (str, "x"),
    ]
    assert [line_of(data[key], 0) for key in "cd"] == [6, 7]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", "line 3: the key 'a' is already on line 1"),
        ("a: 1\nb: [1\n", r"line 3: expected .*line 2"),
        ("a:\n\t- 1\n", "line 2: YAML does not allow a tab"),
        ("a: 1\nb: \x07\n", "line 2: .*control character"),
        ("a:\xa01\nb: 2\n", "line 2: .*line 1 has a no-break space"),
        ("a: !!python/name:len\n", "line 1: .*the tag .*python/name"),
        ("a: {{ x }}\n", "line 1: a key must be plain text"),
        ("a: 1\n---\nb: 2\n", "line 2: .*another document"),
        ("a: &a [*a]\n", "line 1: .*an alias holds itself"),
        pytest.param("[" * 5000, "line 1: this is nested more than", id="deep"),
        pytest.param(BOMB, r"line \d+: its aliases expand", id="bomb"),
    ],
)
def test_errors_name_file_line_and_cause(saved, monkeypatch, text, message):
    monkeypatch.setattr(limits, "YAML_FILE_BYTES", 10_000)
    with pytest.raises(InquiryError, match=f"file.yaml, {message}"):
        read_yaml(saved(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_and_line_ends(saved, encoding):
    assert read_text(saved("a: é×\r\nb: 2\r".encode(encoding)), 100) == "a: é×\nb: 2\n"
    for short in ("y=x", "y=a×b²", "E = ½·m·v²\n", "F = µ·N\n"):
        assert read_text(saved(short.encode(encoding)), 100) == short


def test_files_that_cannot_be_read(saved, tmp_path):
    for content, message in [
        (b"x" * 101, "larger than the limit of 100 bytes"),
        (b"ab\0cdefgh", "not a text file"),
        ("y=x".encode("utf-16-le"), "damaged; save it as UTF-8"),
    ]:
        with pytest.raises(InquiryError, match=message):
            read_text(saved(content), 100)
    with pytest.raises(InquiryError, match="no such file"):
        read_yaml(tmp_path / "absent.yaml")
    with pytest.raises(InquiryError, match="not a regular file"):
        read_yaml(tmp_path)
