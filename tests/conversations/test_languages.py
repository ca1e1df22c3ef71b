import ast
import re
from importlib.resources import files
from pathlib import Path
from string import Formatter

import polib
import pytest

from moodbayes.chat.declarations import Features
from moodbayes.commands import declarations
from moodbayes.locales import LANGUAGES, Translator
from tests.conversations.harness import ANGRY_ZH, HAPPY_ZH

# Calls whose leading arguments are catalogue entries, and how many.
MARKERS = dict.fromkeys(["t", "plain", "translatable", "Phrase", "RefusalError", "ContentError", "FileError"], 1)
MARKERS["counted"] = 2


def templates_in_the_code():
    for path in (Path(__file__).parents[2] / "bot").rglob("*.py"):
        for call in (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)):
            size = MARKERS.get(getattr(call.func, "id", None) or getattr(call.func, "attr", None), 0)
            found = tuple(each.value for each in call.args[:size] if isinstance(each, ast.Constant))
            if found:
                yield found if size == 2 else found[0]


def skeleton(template):
    """What a translation must keep: placeholders, tags and commands."""
    fields = sorted((name, spec) for _, name, spec, _ in Formatter().parse(template) if name)
    return fields, re.findall(r"</?\w+>", template), set(re.findall(r"(?<![A-Za-z<])/[a-z]+", template))


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_is_complete_and_keeps_placeholders_tags_and_commands(language):
    entries = polib.pofile((files("moodbayes.locales") / f"{language}.po").read_text(encoding="utf-8"))
    assert {(e.msgid, e.msgid_plural) if e.msgid_plural else e.msgid for e in entries} == set(templates_in_the_code())
    for entry in entries:
        for translation in entry.msgstr_plural.values() or [entry.msgstr]:
            assert (
                translation and not entry.fuzzy and skeleton(translation) == skeleton(entry.msgid_plural or entry.msgid)
            )
            # Telegram makes a command tappable only where no letter touches it.
            assert not re.search(r"\w/[a-z]{3,}|/[a-z]+[^\W_a-zA-Z]", translation)


@pytest.mark.parametrize("language", LANGUAGES)
def test_wording_stays_whole_when_a_command_is_left_out(language):
    templates = [each for each in templates_in_the_code() if isinstance(each, str) and "/" in each]
    for command in Features(declarations(), {}).commands:
        t = Translator(language, {command: None})
        for template in templates:
            worded = t.plain(template, **{name: 1 for name, _ in skeleton(template)[0]})
            assert f"/{command}" not in skeleton(worded)[2]
            assert len(re.findall(r"<\w+>", worded)) == len(re.findall(r"</\w+>", worded))


async def test_a_chinese_user_reads_no_english(bot, telegram):
    person = telegram.person("甲", language_code="zh-hant")
    commands = "/feedback 中性|/why|/history|/review|/undo|/undo|/mood|/privacy|/forgetme|/start|/help|/stats|/nothing"
    for text in (HAPPY_ZH, ANGRY_ZH, *commands.split("|")):
        await bot.ask(person, text)
    for sent in person.chat.sent:
        assert set(re.findall(r"(?<![/A-Za-z])[A-Za-z]{3,}", " ".join([sent.text, *sent.buttons]))) <= {"UTC"}
    assert "正面" in (await person.inline(HAPPY_ZH)).results[0]["title"]


async def test_the_chats_setting_beats_the_users_language(bot, telegram, admin, group):
    chinese, german = telegram.person(language_code="zh-hans"), telegram.person(language_code="de")

    async def labels():
        verdicts = [await bot.ask(person, f"/sentiment {HAPPY_ZH}", to=group) for person in (chinese, german)]
        return [verdict.text.split()[1] for verdict in verdicts]

    assert await labels() == ["正面", "Positive"]
    panel = await bot.ask(admin, "/settings", to=group)
    await bot.press(admin, panel, "中文")
    assert "设置" in panel.text and await labels() == ["正面", "正面"]
    await bot.press(admin, panel, "English")
    assert await labels() == ["Positive", "Positive"]


async def test_the_menu_is_translated_and_telegram_takes_it(bot, telegram):
    for language in LANGUAGES:
        await bot.application.bot.set_my_commands(bot.plugin.menu(language), language_code=language)
    english, chinese = telegram.commands["default", "en"], telegram.commands["default", "zh"]
    assert "feedback" in english and all(chinese[name] != english[name] for name in english)
