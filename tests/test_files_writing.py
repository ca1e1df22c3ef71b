import csv
import json
import os

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moodbayes.files import FileError, ReadOptions, read_labelled, read_rows, write_rows

each_format = pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
AWKWARD = [*"=+-@'\t\r\n\0\x1b\x85\u2028\ufeff\uffff\",; ", "'\u2060", "_x000D_", "_x005F", "007", "good\t", "#N/A"]
any_text = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), min_size=1, max_size=6).map("".join).filter(bool)
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1", " =1"]


@each_format
@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(texts=st.lists(any_text, min_size=1, max_size=5), text_first=st.booleans())
@example(texts=[*AWKWARD, *FORMULAS], text_first=False)
@example(texts=["one\ngood\ttwo"], text_first=False)
def test_texts_read_back_exactly(tmp_path_factory, suffix, texts, text_first):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    order = slice(None, None, -1 if text_first else 1)
    assert write_rows(path, ["label", "text"][order], (["neutral", text][order] for text in texts)) == len(texts)
    assert read_labelled(path, ReadOptions()).texts == texts
    assert [row.text for row in read_rows(path, ReadOptions())] == texts


def test_csv_has_a_mark_and_no_formulas(tmp_path):
    write_rows(path := tmp_path / "out.csv", ["=text", "score"], [[text, -0.5] for text in FORMULAS])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[0][0] for row in rows] == ["'"] * 8
    assert rows[1][1] == "-0.5"


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    write_rows(path := tmp_path / "out.xlsx", ["a", "b", "c"], [["=1+1", "007", 0.5]])
    cells = openpyxl.load_workbook(path).active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("007", "s"), (0.5, "n")]


def test_json_lines_keeps_columns_of_the_same_name(tmp_path):
    write_rows(path := tmp_path / "out.jsonl", ["verdict", "verdict"], [[None, 1]])
    assert json.loads(path.read_text()) == {"verdict": None, "verdict (2)": 1}


def test_a_foreign_apostrophe_stays(tmp_path):
    (path := tmp_path / "theirs.csv").write_text("label,text\r\nbad,'=(\r\n", "utf-8-sig", newline="")
    assert read_labelled(path, ReadOptions()).texts == ["'=("]


@each_format
def test_a_failure_leaves_the_earlier_file(tmp_path, suffix):
    def rows():
        yield ["fine"]
        raise RuntimeError

    (path := tmp_path / f"out{suffix}").write_text("earlier")
    with pytest.raises(RuntimeError):
        write_rows(path, ["text"], rows())
    with pytest.raises(FileError, match="row 2 holds text that is not valid Unicode"):
        write_rows(path, ["text"], [["\ud83d"]])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


@each_format
@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read(tmp_path, suffix):
    write_rows(path := tmp_path / f"out{suffix}", ["text"], [["private"]])
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "message"), [("out.pdf", "must end in .csv"), ("gone/out.csv", "No such file")])
def test_a_bad_destination(tmp_path, name, message):
    with pytest.raises(FileError, match=message):
        write_rows(tmp_path / name, ["text"], [])
