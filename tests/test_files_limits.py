import io
import random
import sys
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from moodbayes.files import SCHEMES, FileError, ReadOptions, limits, read_labelled, read_rows, workbook, write_rows

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
PIECES = [*'\t\r\n\0,;|"{}[]:01 ', "label", "text", "good", "评论", "★", '{"text":', '"label":', "\ufeff", "\\ud800"]
contents = st.binary(max_size=200) | st.builds(
    str.encode,
    st.lists(st.sampled_from(PIECES), max_size=40).map("".join),
    st.sampled_from(["utf-8", "utf-16", "gb18030"]),
)
columns = st.none() | st.sampled_from(["1", "2", "0", "text", "", "²"])
options = st.just(ReadOptions()) | st.builds(
    ReadOptions,
    label=st.none() | st.just("positive"),
    text_column=columns,
    label_column=columns,
    scheme=st.none() | st.sampled_from([*SCHEMES, ""]),
    encoding=st.none() | st.sampled_from(["utf-8", "utf-16", "big5", "utf-7", "idna", "punycode", "zlib", "\0"]),
    sheet=columns,
)


def assert_rows_or_file_error(path, options):
    with suppress(FileError):
        read = read_labelled(path, options)
        assert len(read.texts) == len(read.labels) > 0
        assert all(text.encode() for text in read.texts)
    with suppress(FileError):
        rows = read_rows(path, options)
        assert all(len(row.cells) == len(rows.header) and row.text in row.cells for row in rows)


def edited_workbook(path, edit):
    write_rows(path, ["label", "text"], [["good", "fine"], [1, "so so"]])
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if "sheet1" in name else old.read(name))
    return path


@seeded
@given(content=contents, suffix=st.sampled_from(["", ".csv", ".jsonl"]), options=options)
def test_any_bytes_give_rows_or_a_file_error(tmp_path_factory, content, suffix, options):
    (path := tmp_path_factory.getbasetemp() / f"fuzz{suffix}").write_bytes(content)
    assert_rows_or_file_error(path, options)


@settings(seeded, max_examples=60)
@given(at=st.integers(0, 700), patch=st.binary(min_size=1, max_size=3), options=options)
def test_a_damaged_sheet_gives_rows_or_a_file_error(tmp_path_factory, at, patch, options):
    path = tmp_path_factory.getbasetemp() / "fuzz.xlsx"
    assert_rows_or_file_error(edited_workbook(path, lambda xml: xml[:at] + patch + xml[at + 1 :]), options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text\n" + "a" * 20_001, "row 2 has a text longer than 20,000"),
        ("label,text\ngood," + "a" * 200_000, "row 2 .* longer than 20,000"),
        ("a" * 1_000_001, "line 1 is longer"),
        ("label,text" + ",a" * 1_000, "1,000 columns"),
        ('{"text":' + "[" * 32 + "]" * 32 + "}", "nests deeper"),
        ('{"text":' + "[" * 200_000, "nests deeper"),
    ],
    ids=["text", "cell", "line", "columns", "nesting", "endless nesting"],
)
def test_past_a_limit(tmp_path, content, message):
    (path := tmp_path / "big").write_text(content)
    with pytest.raises(FileError, match=message):
        list(read_rows(path, ReadOptions()))


def test_the_longest_text_is_read(tmp_path):
    write_rows(path := tmp_path / "long.csv", ["label", "text"], [["good", "=" * limits.MAX_TEXT_LENGTH]])
    assert read_labelled(path, ReadOptions()).texts == ["=" * limits.MAX_TEXT_LENGTH]


@pytest.mark.parametrize(
    ("limit", "suffix", "message"),
    [
        ("MAX_FILE_BYTES", ".csv", "larger than"),
        ("MAX_ROWS", ".csv", "10 rows"),
        ("MAX_ROWS", ".jsonl", "10 rows"),
        ("MAX_ROWS", ".xlsx", "10 rows"),
        ("MAX_UNPACKED_BYTES", ".xlsx", "unpacks to"),
        ("MAX_SHEET_CELLS", ".xlsx", "10 cells"),
    ],
)
def test_past_a_lowered_limit(tmp_path, monkeypatch, limit, suffix, message):
    write_rows(path := tmp_path / f"big{suffix}", ["label", "text"], [["good", "fine"]] * 11)
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(FileError, match=message):
        read_labelled(path, ReadOptions())


def test_a_workbook_packed_too_well_is_not_unpacked(tmp_path):
    with pytest.raises(FileError, match="unpacks to more than"):
        read_rows(edited_workbook(tmp_path / "packed.xlsx", lambda xml: xml + b" " * 10 * 2**20), ReadOptions())


def test_a_sheet_that_declares_too_few_rows_is_read_whole(tmp_path):
    path = edited_workbook(
        tmp_path / "short.xlsx", lambda xml: xml.replace(b"<sheetData>", b'<dimension ref="A1"/><sheetData>')
    )
    assert [row.text for row in read_rows(path, ReadOptions())] == ["fine", "so so"]


def test_a_workbook_that_repeats_one_long_cell_is_refused_early(tmp_path):
    text = "".join(random.Random(0).choices("abcdefgh ", k=20_000))
    with xlsxwriter.Workbook(path := tmp_path / "repeated.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *[text] * 5000])
    read = 0
    with pytest.raises(FileError, match="limit for a workbook of its size"):
        for _ in read_rows(path, ReadOptions()):
            read += 1
    assert read < 300


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
def test_a_workbook_that_runs_out_of_memory_says_so_whatever_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("RUST_BACKTRACE", "1")
    monkeypatch.setattr(workbook, "_LEAST_MEMORY", 300 << 20)
    monkeypatch.setattr(workbook, "_MEMORY_PER_BYTE", 0)
    with xlsxwriter.Workbook(path := tmp_path / "repeated.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", *["好" * 20_000] * 5000])
    with pytest.raises(FileError, match="too much memory"):
        list(read_rows(path, ReadOptions()))
