"""From a file sent in chat to its report, its doubtful rows and the file with verdicts."""

import io
from datetime import datetime, timedelta

import openpyxl

from moodbayes.commands import file_review
from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY, preview
from tests.samples import CHINESE, START, dated_csv, steady, table, telegram_export, telegram_post, with_outage

DOUBTFUL = ["zorblat quuxle", "frumious bandersnatch", "slithy toves"]


async def test_a_report_is_the_first_button_and_keeps_nothing(bot, member):
    shown = await preview(bot, member, "log.csv", dated_csv(with_outage(steady())))
    assert shown.buttons[0] == "📊 Report" and "can't" not in shown.text and "--" not in shown.text
    summary, picture, page = (await bot.press(member, shown, "Report")).sent
    assert "password, with 20 messages since 9 Mar" in summary.text and "Most praised" in summary.text
    assert picture.photo.startswith(b"\x89PNG") and page.file_name == "log.report.html"
    assert b"Strongest complaints" in page.document
    assert bot.rows("SELECT * FROM submissions") == [] and bot.taught(member.chat) == {}


async def test_a_date_is_chosen_with_buttons_or_in_the_caption(bot, member):
    data = dated_csv(steady(days=70, daily=3))
    *_, page = (await bot.press(member, await preview(bot, member, "log.csv", data), "Report")).sent
    [dates] = (await bot.press(member, page, "Before and after")).sent
    assert dates.buttons == ["Mar 2026", "Apr 2026", "May 2026"]
    await bot.press(member, dates, "Apr 2026")
    assert "before 15 Apr and" in (await bot.press(member, dates, "15 Apr")).sent[0].text
    captioned = await preview(bot, member, "log.csv", data, "—since 2026-04-20")
    assert "before 20 Apr and" in (await bot.press(member, captioned, "Report")).sent[0].text
    for forged in ("mb:dates:0:9999999999:", "mb:report:z1", "mb:row:999999:neutral:"):
        press = await bot.press(member, dates, data=forged)
        assert "no longer works" in (press.toast or press.sent[0].text)


async def test_what_a_file_leaves_open_is_settled_with_buttons(bot, member):
    rows = [("03/04/2026", "we had it at home", HAPPY, 2), ("05/06/2026", "they had it at work", ANGRY, 1)]
    asked = await preview(bot, member, "odd.csv", table(["date", "alpha", "beta", "label"], rows))
    assert asked.buttons == ["2. alpha", "3. beta"] and "--" not in asked.text
    [shown] = (await bot.press(member, asked, "beta")).sent
    [order] = (await bot.press(member, shown, "Report")).sent
    assert order.buttons == ["Day first (2026-04-03)", "Month first (2026-03-04)"]
    assert b"3 Apr to 5 Jun 2026" in (await bot.press(member, order, "Day first")).sent[2].document
    [scheme] = (await bot.press(member, shown, "Train with it")).sent
    [shown] = (await bot.press(member, scheme, "1 😞   2 😊")).sent
    await bot.press(member, shown, "Train this chat")
    assert bot.taught(member.chat) == {HAPPY: "positive", ANGRY: "negative"}
    [columns] = (await bot.press(member, shown, "another column")).sent
    assert "we had it at home" in (await bot.press(member, columns, "alpha")).sent[0].text


async def test_doubtful_rows_are_corrected_and_come_back_in_the_workbook(bot, telegram):
    person, book = telegram.person(language_code="zh-hans"), openpyxl.Workbook()
    for row in [("日期", "金额", "评论"), *((START, 12.5, text) for text in [HAPPY, *DOUBTFUL, "=1+1"])]:
        book.active.append(row)
    book.active["C6"].data_type = "s"
    book.save(file := io.BytesIO())
    *_, page = (await bot.press(person, await preview(bot, person, "订单.xlsx", file.getvalue()), "生成报告")).sent
    [row] = (await bot.press(person, page, "核对")).sent
    assert DOUBTFUL[0] in row.text and "还剩 3 条" in row.text
    await bot.press(person, row, "负面")
    bot.runtime.state(file_review._Queues).of_files.clear()  # As after a restart, or on another worker.
    await bot.press(person, row, "跳过")
    await bot.press(person, row, "正面")
    assert bot.taught(person.chat) == {DOUBTFUL[0]: "negative", DOUBTFUL[2]: "positive"} and "核对完了" in row.text
    result, _ = (await bot.press(person, row, "下载")).sent
    sheet = openpyxl.load_workbook(io.BytesIO(result.document)).active
    header, _, taught, *_ = sheet.values
    assert header[3:] == ("判断", "把握", "拿不准") and taught[:4] == (datetime(2026, 3, 2), 12.5, DOUBTFUL[0], "负面")
    assert sheet["C6"].data_type == "s"
    assert "负面 1" in (await preview(bot, person, result.file_name, result.document)).text


async def test_a_chinese_reader_gets_a_chinese_report(bot, telegram):
    person = telegram.person(language_code="zh-hans")
    shown = await preview(bot, person, "评价.csv", dated_csv(steady(CHINESE)).decode().encode("gbk"))
    summary, _, page = (await bot.press(person, shown, "生成报告")).sent
    assert "好评最多：味道" in summary.text and "2026年3月2日至3月9日" in page.document.decode()


async def test_in_an_export_opt_outs_hold_and_a_lesson_stays_its_authors(bot, telegram, admin, member):
    other, when = telegram.person(), START + timedelta(hours=1)
    await bot.ask(other, "/privacy optout")
    posts = [telegram_post(1, ANGRY, other.id), telegram_post(2, DOUBTFUL[0], other.id)]
    shown = await preview(
        bot, admin, "result.json", telegram_export([*posts, telegram_post(3, DOUBTFUL[1], member.id, when)])
    )
    assert shown.buttons == ["📊 Report", "Add verdicts"]
    assert "other people's" in (await bot.press(admin, shown, data="mb:file:train:anegative")).sent[0].text
    *_, page = (await bot.press(admin, shown, "Report")).sent
    assert ANGRY.encode() not in page.document and b"opted out: 2" in page.document
    [row] = (await bot.press(admin, page, "doubtful")).sent
    await bot.press(admin, row, "Negative")
    assert bot.taught(admin.chat) == {DOUBTFUL[1]: "negative"}
    await bot.ask(member, "/forgetme confirm")
    assert bot.taught(admin.chat) == {}


async def test_in_a_group_the_report_is_for_admins_and_the_rows_for_the_sender(bot, admin, member, group):
    theirs = member.send_document("a.txt", "\n".join(DOUBTFUL).encode(), to=group)
    shown = await bot.ask(admin, "/file", reply_to=theirs)
    assert ADMINS_ONLY in (await bot.press(member, shown, "Report")).toast
    *_, page = (await bot.press(admin, shown, "Report")).sent
    assert "whoever sent" in (await bot.press(admin, page, "doubtful")).toast
