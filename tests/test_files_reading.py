import json
import os
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import openpyxl
import pytest

from moodbayes.files import FileError, ReadOptions, read_labelled, read_rows

CORPORA = Path(__file__).parents[2] / "shared" / "corpora"
PAIRS = [("positive", "Great, really"), ("negative", "awful")]
CHINESE = "标签,评论\n好评,质量很好，下次还来\n差评,太差了\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def pairs(path, **options):
    read = read_labelled(path, ReadOptions(**options))
    return list(zip(read.labels, read.texts, strict=True))


def texts(path, **options):
    return [row.text for row in read_rows(path, ReadOptions(**options))]


@pytest.mark.parametrize("name", ["data.csv", "data.txt", "data", "data.xlsx"])
@pytest.mark.parametrize(
    "content",
    [
        'label,text\npositive,"Great, really"\nnegative,awful',
        'label,text\rpositive,"Great, really"\rnegative,awful\r',
        'label, text\npositive, "Great, really"\nnegative, awful\n',
        "sep=;\r\nReview;Sentiment\r\nGreat, really;POS\r\n;\r\nawful;Neg \r\n",
        "My reviews\n\nid\t评论内容\t情感\n1\tGreat, really\t1\n\t\t\n2\tawful\t0\n",
        'Reviews,,\nExported,today,\n,Review_Text,Stars\n,"Great, really",5\n,awful,1\n',
        "text|rating|label\nGreat, really|1|good\nawful|5|bad\n",
        '{"text": "Great, really", "label": 1}\n\n{"label": -1, "text": "awful", "tags": [1]}\n',
        '[\n {"text": "Great, really", "label": "pos"},\n {"text": "awful", "label": "neg"}\n]',
    ],
)
def test_one_table_saved_many_ways(saved, content, name):
    assert pairs(saved(content, name)) == PAIRS
    assert texts(saved(content, name)) == ["Great, really", "awful"]


@pytest.mark.parametrize(
    "content",
    [
        'positive,"Great, really"\nnegative,awful\n',
        "Great, really\t1\nawful\t0\n",
        "mood;said\npositive;Great, really\nnegative;awful\n",
    ],
)
def test_columns_are_told_by_content_when_names_do_not(saved, content):
    assert pairs(saved(content)) == PAIRS
    assert texts(saved(content)) == ["Great, really", "awful"]


def test_a_text_that_is_a_column_name_is_no_header(saved):
    assert pairs(saved("neutral,comment\npositive,fine\n")) == [("neutral", "comment"), ("positive", "fine")]


def test_files_joined_end_to_end(saved):
    assert pairs(saved('\ufefflabel,text\npos,"Great, really"\n\ufefflabel,text\nneg,awful\n')) == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"])
def test_encodings(saved, encoding):
    assert pairs(saved(CHINESE.encode(encoding))) == [("positive", "质量很好，下次还来"), ("negative", "太差了")]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("big5", "這家店的服務很好"), ("gb18030", "这家店的服务很好"), ("cp1252", "It’s a café"), ("utf-8", "好 👍")],
)
def test_the_first_telling_byte_may_come_late(saved, encoding, text):
    content = "label,text\n" + "positive,just some plain words\n" * 20_000 + f"positive,{text}\n"
    read = read_labelled(saved(content.encode(encoding)), ReadOptions())
    assert read.texts[-1] == text
    assert ("--encoding" in str(read.notes[0])) == (encoding != "utf-8")


def test_the_encoding_flag_wins(saved):
    assert texts(saved("text\nIt’s fine\n".encode("gbk")), encoding="gbk") == ["It’s fine"]
    assert texts(saved("\ufefffine\n", "a.txt"), encoding="utf-8") == ["fine"]


@pytest.mark.parametrize(
    "expected",
    [
        ['"Wow" she said', "fine"],
        ['"never closed', "fine"],
        ['"opened here', "fine", 'closed here"'],
        ['"All quoted"', 'a 5" screen'],
    ],
)
@pytest.mark.parametrize("header", ["label\ttext\n", ""])
def test_stray_quotes_in_unquoted_tsv(saved, header, expected):
    assert texts(saved(header + "".join(f"good\t{text}\n" for text in expected), "a.tsv")) == expected


def test_quoted_tsv_and_row_numbers(saved):
    rows = read_rows(saved('id\ttext\n1\t"two\nlines, ""quoted"""\n\n2\n'), ReadOptions())
    assert rows.header == ["id", "text"]
    assert list(rows) == [(2, 'two\nlines, "quoted"', ["1", 'two\nlines, "quoted"']), (4, "", ["2", ""])]


def test_one_text_a_line_is_never_taken_for_csv(saved):
    lines = ['"Good", I said', "price, content, service", "a\tb, c", "\u3000\u3000", "same, same", "same, same", "'=1"]
    path = saved("\n \n,,\n".join(lines), "a.txt")
    assert pairs(path, label="neutral") == [("neutral", line) for line in lines]
    assert texts(path) == lines


def test_a_single_column(saved):
    assert texts(saved("Customer notes\n\ntext\nhello\n")) == ["hello"]
    assert texts(saved("Great, thanks\nLate, sorry\n")) == ["Great, thanks", "Late, sorry"]
    assert texts(saved('review\n"Great, really"\nso, so\n"two\nlines"\n')) == ["Great, really", "so, so", "two\nlines"]


def test_label_flag_overrides_a_label_column_and_says_so(saved):
    read = read_labelled(saved("label,text\nbad,fine\n"), ReadOptions(label="positive"))
    assert (read.labels, read.texts) == (["positive"], ["fine"])
    assert any("ignored" in str(note) for note in read.notes)


def test_columns_by_flag(saved):
    path = saved('a,b,c,d\nx,"Great, really",1,0\ny,awful,0,1\n')
    assert pairs(path, text_column="B", label_column="c") == PAIRS
    assert pairs(path, text_column="2", label_column="3") == PAIRS


@pytest.mark.parametrize(
    ("cells", "scheme", "expected"),
    [
        (["0", "1", "1.0"], None, "-++"),
        (["−1", "0", "+1"], None, "-=+"),
        (["1", "2", "3", "4.0", "5"], None, "--=++"),
        (["5 stars", "★★★★☆", "★☆☆☆☆", "4星", "三星", "1 Star", "2/5", "5.0 out of 5 stars"], None, "++-+=--+"),
        (["0", "1", "2"], "0-2", "-=+"),
        (["1", "2"], "1-2", "-+"),
        (["1", "2"], "stars", "--"),
        (["0", "1"], "signed", "=+"),
        (["0", "4", "Neutral"], "0-4", "-+="),
    ],
)
def test_label_schemes(saved, cells, scheme, expected):
    path = saved("label;text\n" + "".join(f"{cell};words\n" for cell in cells))
    signs = {"negative": "-", "neutral": "=", "positive": "+"}
    assert "".join(signs[label] for label, _ in pairs(path, scheme=scheme)) == expected


@pytest.mark.parametrize("numbers", ["012", "12", "1", "0", "123", "034", "3"])
def test_ambiguous_numbers_ask_for_a_scheme(saved, numbers):
    with pytest.raises(FileError, match=r"could mean different things.*--scheme"):
        pairs(saved("label,text\n" + "".join(f"{number},words\n" for number in numbers)))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "it is empty"),
        ("label,text\n", {}, "no rows"),
        ("text,comment,label\na,b,good\n", {}, "several columns.*--text-column"),
        ("text,label,sentiment\na,bad,good\n", {}, "several columns.*--label-column"),
        ("text,likes\na,1\nb,0\n", {}, "--label-column"),
        ("1,one\n2,two\n3,three\n4,four\n", {}, "--label-column"),
        ("fine\nawful\n", {}, "--label"),
        ("label,text\ngood,a\n", {"text_column": "body"}, "no column 'body'; --text-column"),
        ("label,text\ngood,a\n", {"scheme": "tens"}, "--scheme 'tens' is unknown"),
        ("label,text\ngood,a\n", {"encoding": "hex"}, "--encoding 'hex' is unknown"),
        ("label,text\ngood,a\n", {"label": "neutral", "label_column": "1"}, "contradict"),
        (CHINESE.encode("gbk"), {"encoding": "utf-8"}, "not valid utf-8"),
        ("label,text\ngood,a\n\nhmm,b\ngood,\n,c\ngood,d,e\n", {}, "row 4 .*'hmm', row 6 .*, row 7 has 3"),
        ("label,text\n" + "hmm,a\n" * 9, {}, "row 6 has the unknown label 'hmm', and 4 more"),
        ("label,text\n0,a\n1,b\n7,c\n", {}, "row 4 has the unknown label '7'"),
        ("label,text\ngood,a\n5,b\n", {}, "row 3 has the unknown label '5'"),
        ('label,text\ngood,a\ngood,"cut sho', {}, "row 3 has a quote"),
        ('{"text": "a"}\n{"text": \n', {}, "line 2 is not valid JSON"),
        ('{"text": "\\ud83d"}', {}, "row 1 has half of a character"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), {}, "damaged"),
    ],
)
def test_refusals_name_the_file_and_the_cause(saved, content, options, message):
    with pytest.raises(FileError, match=rf"^data\.csv: .*{message}"):
        pairs(saved(content), **options)


def test_a_missing_file(tmp_path):
    with pytest.raises(FileError, match=r"^gone\.csv: No such file"):
        texts(tmp_path / "gone.csv")


def test_workbook_with_a_title_and_remarks(workbook):
    rows = [["March"], [], ["评分", "评论"], [5.0, "Great, really", "check"], [1, "awful"]]
    path = workbook(About=[["Exported by the shop"]], Data=rows)
    assert pairs(path) == PAIRS
    assert next(iter(read_rows(path, ReadOptions()))) == (4, "Great, really", ["5", "Great, really", "check"])


def test_several_sheets_ask_for_one(workbook):
    path = workbook(March=[["text"], ["early"]], April=[["text"], ["late"]])
    with pytest.raises(FileError, match=r"sheets.*'March'.*'April'\) with --sheet"):
        texts(path)
    assert texts(path, sheet="april") == texts(path, sheet="3") == ["late"]


def test_json_keys_that_appear_late_are_kept(saved):
    rows = read_rows(saved(json.dumps({"text": "a"}) + "\n" + json.dumps({"text": "b", "id": [1]})), ReadOptions())
    assert (rows.header, [row.cells for row in rows]) == (["text", "id"], [["a", ""], ["b", "[1]"]])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[CHINESE.encode("gb18030")], daemon=True).start()
    assert texts(pipe) == ["质量很好，下次还来", "太差了"]


def test_rows_stream(saved):
    def peak(count):
        path = saved("id,text\n" + f"1,{'很好' * 100}\n" * count)
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_rows(path, ReadOptions())) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1_000) * 2 > peak(20_000)


def test_slow_libraries_load_only_when_needed():
    code = "import sys, moodbayes.files; print({'numpy', 'openpyxl', 'chardet'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(not CORPORA.is_dir(), reason="needs the corpora")
@pytest.mark.parametrize(
    ("name", "count"), [("neg_train", 13003), ("pos_train", 11583), ("neg_test", 5573), ("pos_test", 4965)]
)
def test_the_classic_corpus_reads_line_for_line(name, count):
    path = CORPORA / "classic" / "original" / f"{name}.txt"
    read = read_labelled(path, ReadOptions(label="positive")).texts
    assert len(read) == count
    assert read == path.read_text("utf-8").split("\n")[:-1]


@pytest.mark.parametrize("text", ["暖气又坏了，太糟糕了", "It’s a “wonderful” café", "plain but for one é"])
@pytest.mark.parametrize("rows_before", [1, 20_000])
def test_one_stray_byte_in_utf8_is_refused_by_its_line(tmp_path, text, rows_before):
    (path := tmp_path / "stray.csv").write_bytes(
        f"label,text\n{f'pos,{text}{chr(10)}' * rows_before}neg,".encode() + b"\xa0x\n"
    )
    with pytest.raises(FileError, match=f"line {rows_before + 2} has a byte that is not valid utf-8"):
        read_labelled(path, ReadOptions())


def test_english_saved_as_gbk_is_not_read_as_garbage(tmp_path):
    texts = [f"I’m still waiting at gate {gate} and nobody has told us anything about the delay" for gate in range(40)]
    (path := tmp_path / "gbk.csv").write_bytes("\n".join(["label,text", *(f"neg,{t}" for t in texts)]).encode("gbk"))
    with pytest.raises(FileError, match="--encoding gb18030"):
        read_labelled(path, ReadOptions())
    assert read_labelled(path, ReadOptions(encoding="gb18030")).texts == texts
