import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest

from moodbayes.chat import sending, uploads
from moodbayes.files import write_rows
from tests.conversations.harness import ADMINS_ONLY, ANGRY, ANGRY_ZH, HAPPY, as_csv, preview

ROWS = [("positive", HAPPY), ("negative", ANGRY_ZH), ("neutral", "=SUM(A1:A9)"), ("negative", "two\nlines")]
TAUGHT = {text: label for label, text in ROWS}


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "jsonl"])
async def test_a_file_is_previewed_trains_and_exports_in_a_form_that_imports_again(
    bot, admin, member, group, tmp_path, suffix
):
    write_rows(path := tmp_path / f"rows.{suffix}", ["label", "text"], ROWS)
    shown = await preview(bot, admin, path.name, path.read_bytes(), "/file", to=group)
    assert "4 texts" in shown.text and HAPPY in shown.text and "Negative 2 · Neutral 1 · Positive 1" in shown.text
    assert bot.taught(group) == {}
    assert "4 examples" in (await bot.press(admin, shown, "Train this chat")).sent[0].text
    assert bot.taught(group) == TAUGHT

    await bot.ask(admin, "/start")
    assert "in private" in (await bot.ask(admin, f"/export {suffix}", to=group)).text
    export = admin.chat.sent[-1]
    assert export.text == "Community\n4 examples" and not any(sent.document for sent in group.sent)
    await bot.press(member, await preview(bot, member, export.file_name, export.document), "Train this chat")
    assert bot.taught(member.chat) == TAUGHT


async def test_a_text_file_gets_its_label_from_a_button_or_its_caption(bot, member):
    lines = "很好用\n速度快\n".encode("gb18030")
    unlabelled = await preview(bot, member, "lines.txt", lines, "from last week—see below")
    assert unlabelled.buttons == ["📊 Report", "Add verdicts", "Train with it…"]
    [asked] = (await bot.press(member, unlabelled, "Train with it")).sent
    assert "Positive 2" in (await bot.press(member, asked, "Positive")).sent[0].text
    assert "understand that caption" in (await preview(bot, member, "lines.txt", lines, "--colour red")).text
    for caption in ("好评", "—label pos --encoding gb18030"):
        shown = await preview(bot, member, "lines.txt", lines, caption)
        assert "Positive 2" in shown.text
    [done] = (await bot.press(member, shown, "Train this chat")).sent
    assert bot.taught(member.chat) == {"很好用": "positive", "速度快": "positive"}
    await bot.press(member, done, "Undo")
    assert bot.taught(member.chat) == {}


async def test_evaluating_stores_nothing_and_owns_up_to_taught_rows(bot, member):
    shown = await preview(bot, member, "test.csv", as_csv([("positive", HAPPY), ("positive", ANGRY)]))
    assert "Accuracy 50.0%" in (await bot.press(member, shown, "Evaluate")).sent[0].text
    assert bot.taught(member.chat) == {}
    await bot.ask(member, f"/feedback positive {ANGRY}")
    assert "I was taught 1 of these" in (await bot.press(member, shown, "Evaluate")).sent[0].text


async def test_verdicts_come_back_in_the_file_with_formulas_as_text(bot, member):
    data = f'id,text\n1,"{HAPPY}"\n2,"{ANGRY}"\n@SUM(1),=1+1\n'.encode()
    result, _ = (await bot.press(member, await preview(bot, member, "new.csv", data), "Add verdicts")).sent
    rows = list(csv.DictReader(io.StringIO(result.document.decode("utf-8-sig"))))
    assert result.file_name == "new.verdicts.csv"
    assert [(row["id"], row["verdict"]) for row in rows[:2]] == [("1", "positive"), ("2", "negative")]
    assert rows[2]["id"][0] == rows[2]["text"][0] == "'" and rows[2]["text"].endswith("=1+1")


async def test_long_work_shows_progress_and_does_not_hold_up_the_chat(bot, member, monkeypatch):
    monkeypatch.setattr(uploads, "_PROGRESS_SECONDS", 0.05)
    shown = await preview(bot, member, "rows.csv", as_csv(ROWS))
    with closing(sqlite3.connect(bot.db, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")  # The import cannot finish until this lock is let go.
        status = await member.tap(shown, "Train this chat").reply()
        assert "Working" in status.text
        assert "Positive" in (await member.ask(HAPPY)).text
    await bot.idle()
    assert "4 examples" in status.text and status.buttons == ["Undo"]


async def test_forgetme_takes_back_an_import_that_was_still_running(bot, member, monkeypatch):
    monkeypatch.setattr(uploads, "_PROGRESS_SECONDS", 0.05)
    shown = await preview(bot, member, "rows.csv", as_csv(ROWS))
    with closing(sqlite3.connect(bot.db, timeout=60)) as other:
        other.execute("BEGIN IMMEDIATE")
        await member.tap(shown, "Train this chat").reply()
        member.say("/forgetme confirm")
        await bot.telegram.confirmed()
    await bot.idle()
    assert bot.taught(member.chat) == {}
    assert bot.rows("SELECT * FROM lessons") == []


async def test_the_readers_notes_and_errors_come_in_the_users_language(bot, telegram):
    person = telegram.person(language_code="zh-hans")
    assert "第 1 行是表头" in (await preview(bot, person, "rows.csv", as_csv(ROWS))).text
    bad_row = await preview(bot, person, "rows.csv", as_csv([*ROWS[:2], ("maybe", "third")]))
    assert "无法识别" in (await bot.press(person, bad_row, "用它训练")).sent[0].text
    assert (await preview(bot, person, "blank.csv", b"\n")).text == "blank.csv：文件是空的。"


async def test_bad_files_are_refused_in_words_and_teach_nothing(bot, telegram, member, monkeypatch):
    bad_row = await preview(bot, member, "rows.csv", as_csv([*ROWS[:2], ("<b>maybe", "third")]))
    assert "Train this chat" not in bad_row.buttons
    [asked] = (await bot.press(member, bad_row, "Train with it")).sent
    assert "2 texts" in (await bot.press(member, asked, "Leave those rows out")).sent[0].text
    for name, data in {"broken.xlsx": b"PK\x03\x04 not a workbook", "../../blank.csv": b"\n"}.items():
        refusal = await preview(bot, member, name, data)
        assert refusal.buttons == [] and "moodbayes-" not in refusal.text and "went wrong" not in refusal.text
    assert "20 MB" in (await preview(bot, member, "big.csv", bytes(21 * 2**20))).text
    assert "Send a chat export" in (await bot.ask(member, "/file")).text
    monkeypatch.setattr(sending, "_FIRST_PAUSE_SECONDS", 0)
    telegram.fail("getFile", times=99)
    assert "send it again" in (await preview(bot, member, "rows.csv", as_csv(ROWS))).text


async def test_in_a_group_files_are_for_admins_who_ask_and_train_with_their_own(bot, admin, member, group):
    theirs = member.send_document("rows.csv", as_csv(ROWS), to=group)
    assert await bot.answers(theirs) == []
    shown = await bot.ask(admin, "/file", reply_to=theirs)
    assert ADMINS_ONLY in (await bot.press(member, shown, "Train this chat")).toast
    assert "whoever sent" in (await bot.press(admin, shown, "Train this chat")).toast
    assert "Accuracy" in (await bot.press(admin, shown, "Evaluate")).sent[0].text
    theirs.delete()
    assert "no longer works" in (await bot.press(admin, shown, "Evaluate")).toast
    assert bot.taught(group) == {}


async def test_an_operator_trains_and_exports_the_shared_model(bot, operator, member):
    assert "Train all chats" not in (await preview(bot, member, "rows.csv", as_csv(ROWS))).buttons
    await bot.press(operator, await preview(bot, operator, "rows.csv", as_csv(ROWS)), "Train all chats")
    export = await bot.ask(operator, "/export shared jsonl")
    assert {row["text"]: row["label"] for row in map(json.loads, export.document.splitlines())} == TAUGHT
    assert "operators" in (await bot.ask(member, "/export shared")).text
    assert "Nothing has been taught" in (await bot.ask(member, "/export")).text


async def test_an_anonymous_admin_gets_the_export_by_a_button(bot, telegram, admin, member, group):
    await bot.ask(admin, "/start")
    group.promote(admin, anonymous=True)
    await bot.ask(admin, f"/feedback positive {HAPPY}", to=group)
    offer = await bot.ask(admin, "/export", to=group)
    assert ADMINS_ONLY in (await bot.press(member, offer, "Send it to me")).toast
    telegram.fail("sendDocument", 403, reason="bot can't initiate conversation with a user")
    assert "Start a private chat" in (await bot.press(admin, offer, "Send it to me")).toast
    assert (await bot.press(admin, offer, "Send it to me")).sent == []
    assert HAPPY.encode() in admin.chat.sent[-1].document
