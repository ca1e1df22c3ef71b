"""The command line, as scripts use it."""

import json
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from moodbayes import Analyzer
from moodbayes.cli import moodbayes
from moodbayes.services import imports

ROWS = [("positive", "zorp zorp"), ("negative", "blarg, again"), ("neutral", "=SUM(A1)")]


@pytest.fixture
def reviews(tmp_path):
    path = tmp_path / "reviews.csv"
    path.write_text("label,text\n" + "".join(f'{label},"{text}"\n' for label, text in ROWS))
    return path


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_classify_sets_itself_up_and_takes_a_text_a_file_or_a_pipe(cli, tmp_path):
    [verdict] = json_lines(cli("classify", "--json", "I love it, thank you"))
    assert (verdict["label"], verdict["unsure"]) == ("positive", False)
    assert max(verdict["probabilities"], key=verdict["probabilities"].get) == "positive"
    texts = "太差了，再也不买了\nI love it, thank you\n"
    (tmp_path / "texts.txt").write_text(texts, encoding="utf-8")
    from_file = json_lines(cli("classify", "--file", "texts.txt", "--json"))
    assert [row["label"] for row in from_file] == ["negative", "positive"]
    assert json_lines(cli("classify", "--json", stdin=texts)) == from_file


def test_train_evaluate_features_check_and_undo(cli, reviews):
    cli("init", "--empty")
    assert "Examples learned: 3" in cli("train", reviews).stdout
    evaluated = cli("evaluate", reviews, "--json")
    [report] = json_lines(evaluated)
    assert (report["accuracy"], report["macro_f1"], report["also_learned"]) == (1, 1, 3)
    assert report["confusion"]["negative"] == {"negative": 1, "neutral": 0, "positive": 0}
    assert report["per_class"]["neutral"] == {"precision": 1, "recall": 1, "f1": 1, "support": 1}
    assert "flatter" in evaluated.stderr
    assert "Accuracy  100.0%" in cli("evaluate", reviews).stdout
    [[best]] = json_lines(cli("features", "pos", "1", "--json"))
    assert (best["term"], best["counts"]["positive"]) == ("zorp", 1)
    cli("check")
    assert "reviews.csv" in cli("undo").stdout
    assert json_lines(cli("features", "--json")) == [[]]


def test_a_chats_examples_export_and_import_again(cli, db, reviews, tmp_path):
    cli("train", reviews, "--chat", "-1001234567890")
    assert not json_lines(cli("classify", "zorp zorp", "--json"))[0]["taught"]
    cli("export", "--chat", "-1001234567890", "out.csv")
    assert ",=SUM" not in (tmp_path / "out.csv").read_text(encoding="utf-8")
    cli("train", "out.csv", "--chat", "9")
    cli("export", "--all", "all.jsonl")
    exported = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()]
    assert [(row["label"], row["text"]) for row in exported] == ROWS * 2
    assert {row["moodbayes_chat"] for row in exported} == {-1001234567890, 9}


@pytest.mark.parametrize("name", ["all.csv", "all.xlsx"])
def test_an_export_of_all_chats_goes_back_into_each_and_not_into_the_shared_model(cli, db, name):
    with Analyzer(db) as analyzer:
        analyzer.learn("for everyone", "neutral")
        analyzer.learn("our secret", "negative", chat=-1001234567890)
    cli("export", "--all", name)
    assert "leave out --chat" in cli("train", name, "--chat", "9", status=1).stderr
    assert json_lines(cli("train", name, "--db", "new.db", "--json"))[0]["learned"] == 2
    cli("check", "--db", "new.db")
    with Analyzer(db.with_name("new.db")) as analyzer:
        taught = [
            [v.taught for v in analyzer.classify_many(["for everyone", "our secret"], chat=chat)]
            for chat in (-1001234567890, 9)
        ]
    assert taught == [[True, True], [True, False]]


def test_one_bad_row_stops_the_whole_import(cli, db, reviews, tmp_path):
    (tmp_path / "bad.csv").write_text("label,text\npositive,fine\nperhaps,odd\n")
    assert "row 3" in cli("train", reviews, "bad.csv", status=1).stderr.lower()
    assert "Examples: 0" in cli("check").stdout


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE examples SET label = 'neutral'",
        "DELETE FROM segments WHERE scope = 0",
        "UPDATE word_counts SET count = count + 1 WHERE scope > 0",
        "UPDATE segments SET data = x'00' WHERE scope = 0",
    ],
)
def test_check_finds_counts_that_differ_and_rebuild_mends_them(cli, db, reviews, damage):
    cli("train", reviews)
    with closing(sqlite3.connect(db)) as connection, connection:
        connection.execute(damage)
    assert "moodbayes rebuild" in cli("check", status=1).stderr
    cli("rebuild")
    cli("check")


def test_rebuild_says_what_becomes_of_the_starter(cli, db, reviews):
    cli("train", reviews)
    assert "rebuild" in cli("init", "--recipe", "textbook", status=1).stderr
    assert "starter is set aside" in cli("rebuild", "--recipe", "bestwords", "--best", "50").stdout
    cli("check")
    assert "starter is in use" in cli("rebuild", "--recipe", "tuned").stdout
    assert json_lines(cli("classify", "zorp zorp", "--json"))[0]["taught"]


def test_compare_prints_a_table_and_draws_a_plot(cli, tmp_path):
    rows = [
        f"{label},{word} thing number {n}" for n in range(20) for label, word in (("pos", "lovely"), ("neg", "vile"))
    ]
    (tmp_path / "data.csv").write_text("\n".join(["label,text", *rows]))
    table = cli("compare", "data.csv").stdout
    assert all(name in table for name in ("tuned", "textbook", "bestwords both pmi", "linear SVM", "rebuild --recipe"))
    assert (tmp_path / "compare.png").read_bytes().startswith(b"\x89PNG")
    assert not (tmp_path / "moodbayes.db").exists()


def test_where_the_database_and_settings_are(cli, tmp_path):
    cli("--db", "before.db", "init", "--empty")
    cli("init", "--empty", "--db", "sqlite:///after.db")
    cli("init", "--empty", env={"MOODBAYES_DB": "folder/environment.db"})
    (tmp_path / "config.toml").write_text('[database]\nurl = "nearby.db"')
    cli("init", "--empty")
    assert {path.name for path in tmp_path.rglob("*.db")} == {"before.db", "after.db", "environment.db", "nearby.db"}
    assert cli("check", "--config", "missing.toml", status=1).stderr.count("\n") == 1


def test_chat_holds_a_whole_conversation_and_remembers_it(cli, db, reviews):
    lines = [
        "I love it, thank you",
        "/feedback 差评",
        "the build is zorpy",
        "/3",
        f"/file {reviews.name}",
        "/4",
        "/stats",
    ]
    said = cli("chat", stdin="\n".join(lines)).stdout
    for expected in ("😊 Positive", "Learned as negative", "Learned as positive", "stored 3 examples", "Feedback: 2"):
        assert expected in said
    assert "负面 · 之前教过" in cli("chat", "--language", "zh", stdin="I love it, thank you").stdout


def test_the_textbook_oracle(cli, corpora):
    folder = corpora / "classic" / "original"
    cli("init", "--recipe", "textbook", "--empty")
    for label in ("negative", "positive"):
        cli("train", folder / f"{label[:3]}_train.txt", "--label", label)
    rows = {}
    for label in ("negative", "positive"):
        [report] = json_lines(cli("evaluate", folder / f"{label[:3]}_test.txt", "--label", label, "--json"))
        rows[label] = report["confusion"][label]
    assert rows == {"negative": {"negative": 4838, "positive": 735}, "positive": {"negative": 908, "positive": 4057}}


def test_standard_input_need_not_be_a_file_that_can_be_opened_by_name(db):
    """Under sudo -u, /dev/stdin belongs to another user. A socket cannot be opened that way either."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"I love it\nI hate it\n")
        ours.shutdown(socket.SHUT_WR)
        printed = subprocess.check_output([sys.executable, "-m", "moodbayes", "classify", "--db", db], stdin=theirs)
    assert [line.split()[0] for line in printed.splitlines()] == [b"positive", b"negative"]


def test_running_out_of_memory_is_one_line(db, tmp_path, monkeypatch):
    (path := tmp_path / "rows.csv").write_text("text,label\ngood,pos\n")
    monkeypatch.setattr(imports, "learn_scopes", lambda *_, **__: bytearray(1 << 62))
    result = CliRunner().invoke(moodbayes, ["train", str(path), "--db", str(db)])
    assert result.exit_code == 1 and result.output.splitlines()[-1].startswith("Error: There is not enough memory")


def test_classify_writes_the_rows_back_with_their_verdicts(cli, tmp_path):
    (tmp_path / "in.csv").write_text("id,text\n1,I love it\n2,=太差了\n", encoding="utf-8")
    cli("classify", "--file", "in.csv", "--out", "out.csv")
    lines = [line.split(",")[:3] for line in (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()]
    assert lines == [["id", "text", "verdict"], ["1", "I love it", "positive"], ["2", "'\u2060=太差了", "negative"]]
    assert "overwrite" in cli("classify", "--file", "in.csv", "--out", "in.csv", status=2).stderr
