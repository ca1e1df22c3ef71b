"""Chat exports, archives, folders, other workbooks, and dates."""

import gzip
import io
import json
import zipfile
from datetime import datetime

import pytest
import xlwt

from moodbayes.files import FileError, ReadOptions, read_labelled, read_rows
from moodbayes.files.dates import read_dates
from moodbayes.files.messages import read_messages
from tests.samples import telegram_export, telegram_post

TABLE = b"label,text\npositive,so good\nnegative,so bad\n"
PAIRS = [("negative", "so bad"), ("positive", "so good")]
FIRST, SECOND = datetime(2026, 3, 14, 9, 5), datetime(2026, 3, 14, 21, 30)
POSTS = [
    {"id": 1, "type": "service", "action": "pin_message", "text": ""},
    telegram_post(2, ["it is ", {"type": "bold", "text": "broken"}], 7, FIRST),
    telegram_post(3, "", 9, FIRST, photo="a.jpg"),
    telegram_post(4, "one\ntwo", 8, SECOND, reply_to_message_id=2),
]


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def xls():
    sheet = (book := xlwt.Workbook()).add_sheet("a")
    for row, cells in enumerate([("stars", "review"), (5, "so good"), (1, "so bad")]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, cells))}</table:table-row>"
        for cells in [("label", "text"), *PAIRS]
    )
    content = f'<office:document-content><table:table table:name="a">{rows}</table:table></office:document-content>'
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest:manifest/>"})


def html_page(*messages):
    return f'<!DOCTYPE html><html><body><div class="history">{"".join(messages)}</div></body></html>'


def html_message(number, when, sender, text, more=""):
    return (
        f'<div class="message default clearfix" id="message{number}"><div class="body">'
        f'<div class="pull_right date details" title="{when:%d.%m.%Y %H:%M:%S} UTC+08:00"></div>'
        f'<div class="from_name">{sender}</div>{more}<div class="text">{text}</div></div></div>'
    )


def discord_post(number, when, author, text, **more):
    known = {"id": number, "type": "Default", "timestamp": f"{when.isoformat()}+08:00", "content": text}
    return known | {"author": {"id": author, "name": author}} | more


REPLY = '<div class="reply_to details">In reply to <a href="#go_to_message2">this message</a></div>'
PAGES = html_message(2, FIRST, "A", "it is <strong>broken</strong>"), html_message(4, SECOND, "B", "one<br>two", REPLY)
ACCOUNT = {
    "personal_information": {"phone_number": "secret"},
    "contacts": {"list": [{"first_name": "secret"}]},
    "chats": {
        "list": [json.loads(telegram_export(POSTS)), {"name": "Empty", "type": "bot_chat", "id": 6, "messages": []}]
    },
}
DISCORD = {
    "guild": {},
    "channel": {},
    "messages": [
        discord_post("1", FIRST, "A", "Pinned a message.", type="ChannelPinnedMessage"),
        discord_post("2", FIRST, "A", "it is broken"),
        discord_post("4", SECOND, "B", "one\ntwo", type="Reply", reference={"messageId": "2"}),
    ],
}
ANDROID = (
    "3/14/26, 9:00\u202fAM - Messages are end-to-end encrypted.\n3/14/26, 9:05\u202fAM - A: it is broken\n"
    "3/14/26, 9:06\u202fAM - A: <Media omitted>\n3/14/26, 9:30\u202fPM - B: one\ntwo\n"
)
IPHONE = (
    "[14.03.26, 09:05:00] A: it is broken\r\n\u200e[14.03.26, 09:06:00] A: \u200eimage omitted\r\n"
    "[14.03.26, 21:30:00] B: one\r\ntwo\r\n"
)
CHATS = {
    "result.json": telegram_export(POSTS),
    "account.json": json.dumps(ACCOUNT, indent=1),
    "messages.html": html_page(*PAGES),
    "pages.zip": zipped({"x/messages2.html": html_page(PAGES[1]), "x/messages.html": html_page(PAGES[0])}),
    "discord.json": json.dumps(DISCORD),
    "WhatsApp Chat.txt": ANDROID,
    "iphone.zip": zipped({"_chat.txt": IPHONE, "shared.csv": TABLE}),
}
LABELLED = {
    "a.csv.gz": gzip.compress(TABLE, mtime=0),
    "a.zip": zipped({"a.csv": TABLE, "__MACOSX/._a.csv": b"\0\5"}),
    "classes.zip": zipped({"pos/1.txt": "so good", "neg/1.txt": "so bad"}),
    "named.zip": zipped({"pos.txt": "so good\n", "neg.txt": "so bad\n"}),
    "fasttext.txt": "__label__positive so good\n__label__negative so bad\n",
    "tabs.txt": "so good\t1\nso bad\t0\n",
    "gaps.csv": b"label,text\npositive,so good\n,\nneutral,\nnegative,so bad\n",
    "a.xls": xls(),
    "a.ods": ods(),
}


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("name", CHATS)
def test_every_chat_export_gives_the_same_messages(tmp_path, name):
    path = saved(tmp_path, name, CHATS[name])
    messages, _ = read_messages(path, ReadOptions())
    assert [(each.text, each.date, each.answered) for each in messages] == [
        ("it is broken", FIRST, True),
        ("one\ntwo", SECOND, False),
    ]
    assert [row.text for row in read_rows(path, ReadOptions())] == [each.text for each in messages]


def test_forum_topics_follow_the_chain_of_replies(tmp_path):
    posts = [
        {"id": 1, "type": "service", "action": "topic_created", "title": "Bugs"},
        telegram_post(2, "a", 7, reply_to_message_id=1),
        telegram_post(3, "b", 8, reply_to_message_id=2),
        telegram_post(4, "c", 9),
    ]
    messages, _ = read_messages(saved(tmp_path, "result.json", telegram_export(posts)), ReadOptions())
    assert [(each.topic, each.answered) for each in messages] == [("Bugs", True), ("Bugs", False), ("General", False)]


def test_a_whole_account_asks_which_chat_and_a_cut_export_is_refused(tmp_path):
    other = {"name": "Other", "type": "personal_chat", "id": 6, "messages": [telegram_post(1, "hello")]}
    path = saved(tmp_path, "result.json", json.dumps(ACCOUNT | {"left_chats": {"list": [other]}}))
    with pytest.raises(FileError, match=r"'Support'.*'Other'.*--conversation"):
        read_rows(path, ReadOptions())
    assert [row.text for row in read_rows(path, ReadOptions(conversation="other"))] == ["hello"]
    with pytest.raises(FileError, match="cut short"):
        list(read_rows(saved(tmp_path, "cut.json", CHATS["account.json"][:-200]), ReadOptions()))


@pytest.mark.parametrize("name", LABELLED)
def test_training_and_classifying_see_the_same_texts(tmp_path, name):
    path = saved(tmp_path, name, LABELLED[name])
    read = read_labelled(path, ReadOptions())
    assert sorted(zip(read.labels, read.texts, strict=True)) == PAIRS
    assert [row.text for row in read_rows(path, ReadOptions()) if row.text] == read.texts


def test_a_folder_for_each_class(tmp_path):
    zipfile.ZipFile(io.BytesIO(LABELLED["classes.zip"])).extractall(tmp_path)
    read = read_labelled(tmp_path, ReadOptions())
    assert sorted(zip(read.labels, read.texts, strict=True)) == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [(gzip.compress(b"a\n" * 20_000_000), "unpacks"), (gzip.compress(TABLE)[:-9], "damaged"), (zipped({}), "empty")],
    ids=["bomb", "cut", "empty"],
)
def test_bad_archives(tmp_path, content, message):
    with pytest.raises(FileError, match=message):
        list(read_rows(saved(tmp_path, "a.gz", content), ReadOptions()))


@pytest.mark.parametrize(
    "typed",
    [
        "2026-03-14T21:30:00+08:00",
        "2026/3/14 21:30",
        "14.03.2026 21:30",
        "3/14/26 9:30 PM",
        "2026年3月14日 下午9:30",
        "March 14th, 2026 9:30pm",
        "Sat Mar 14 21:30:00 +0000 2026",
        "1773523800",
    ],
)
def test_dates_as_people_write_them(typed):
    assert read_dates([typed, "", "n/a"], None)[0] == [SECOND, None, None]


def test_one_clear_date_settles_the_order_of_the_whole_column():
    assert read_dates(["03/04/2026", "25/04/2026"], None)[0][0] == datetime(2026, 4, 3)


def test_a_column_of_dates_is_found_under_any_name(tmp_path):
    path = saved(tmp_path, "a.csv", "when,text\n2026-03-14,good\n")
    assert read_messages(path, ReadOptions())[0][0].date == datetime(2026, 3, 14)
