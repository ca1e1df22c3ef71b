"""/features, /stats, /why and /mood."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from nltk.metrics import BigramAssocMeasures

from tests.conversations.harness import ANGRY, ANGRY_ZH, HAPPY, HAPPY_ZH, NONSENSE, PLAIN, as_csv, headline

ENTRY = re.compile(r"^\d+\. (.) (.+) ([\d,.]+) \((\d+)/(\d+)/(\d+)\)$", re.MULTILINE)


async def test_features_equal_a_chi_square_from_scratch(bot, member):
    texts = {"negative": ["blorp wug", "blorp dax", "blorp"], "positive": ["fep wug", "fep"]}
    await bot.ask(member, "/feedback positive blorp dax")
    for label, some in texts.items():
        for text in some:
            member.say(f"/feedback {label} {text}")
    own, _, whole = (await bot.ask(member, "/features")).text.partition("Whole model")

    words = {label: " ".join(some).split() for label, some in texts.items()}
    every = [word for some in words.values() for word in some]
    entries = ENTRY.findall(own)
    assert [entry[1] for entry in entries[:2]] == ["fep", "blorp"] and len(entries) == 4
    for _, word, score, negative, _, positive in entries:
        assert (int(negative), int(positive)) == (words["negative"].count(word), words["positive"].count(word))
        expected = sum(
            BigramAssocMeasures.chi_sq(some.count(word), (every.count(word), len(some)), len(every))
            for some in words.values()
        )
        assert float(score) == pytest.approx(expected, abs=0.051)
    assert len(ENTRY.findall(whole)) == 10


async def test_features_take_a_label_and_a_number_and_can_be_drawn(bot, member):
    listing = await bot.ask(member, "/features 3 差评")
    assert [entry[0] for entry in ENTRY.findall(listing.text)] == ["😞"] * 3
    [picture] = (await bot.press(member, listing, "Draw it")).sent
    assert picture.photo
    assert "up to 50" in (await bot.ask(member, "/features 500")).text


async def test_fresh_stats_are_the_starters_and_fit_a_phone(bot, member):
    words, picture = await bot.answers(member.say("/stats"))
    for part in (
        "Nothing has been taught",
        "On test texts",
        "Accuracy",
        "Macro-F1",
        "unsure",
        "precision",
        "recall",
        "Vocabulary",
    ):
        assert part in words.text
    assert "Feedback: 0" in words.text and picture.photo
    tables = re.findall(r"<pre>(.*?)</pre>", words.html, re.DOTALL)
    assert len(tables) == 2 and max(len(line) for table in tables for line in table.splitlines()) <= 32


async def test_feedback_is_scored_before_learning_and_admins_see_their_chat_only(bot, admin, operator, group):
    for label, text in (("negative", HAPPY), ("negative", ANGRY)):
        await bot.ask(admin, f"/feedback {label} {text}", to=group)
    await bot.ask(admin, f"/feedback neutral {PLAIN}")
    for person in (admin, operator):
        here = (await bot.ask(person, "/stats", to=group)).text.partition("On this chat's feedback")[2]
        assert "Accuracy 50.0% (95% interval" in here and re.search(r"neg +1 .* 1\n", here)
        assert "Feedback: 2" in here and "Taught in this chat: 2" in here and "everywhere" not in here
    overall = (await bot.ask(operator, "/stats")).text
    assert "all chats" in overall and "Feedback: 3" in overall and "Taught everywhere: 3" in overall


async def test_a_held_out_file_is_scored_live_and_shows_whether_teaching_helped(bot, cli, member, tmp_path):
    words = {"negative": "zorblat", "positive": "quuxle"}
    held_out = [(label, f"{word} {'la ' * size}") for label, word in words.items() for size in range(1, 16)]
    (tmp_path / "held.csv").write_bytes(as_csv([*held_out, *words.items()]))
    cli("evaluate", "--keep", "held.csv")
    before = (await bot.ask(member, "/stats")).text
    assert "32 " in before and "95% interval" in before and before.startswith("Nothing has been taught")

    for label, word in words.items():
        for text in (word, *(f"{word} {other}" for other in ("wug", "dax", "fep", "toma", "blick", "zav"))):
            member.say(f"/feedback {label} {text}")
    after = (await bot.ask(member, "/stats")).text
    assert "30 " in after and "also taught: 2" in after and after.startswith("Teaching has helped")


async def test_why_marks_words_weighs_them_and_names_their_source(bot, member):
    await bot.ask(member, "/feedback negative zorblat")
    text = "terrible zorblat, I hate it"
    why = await bot.ask(member, f"/why {text}")
    assert text in why.text and "<b><u>terrible</u></b>" in why.html
    assert re.search(r"\+\d\.\d\d terrible · starter$", why.text, re.MULTILINE)
    assert re.search(r"\+\d\.\d\d zorblat · .*this chat", why.text)
    assert "By its words alone" in (await bot.ask(member, "/why zorblat")).text


async def test_why_means_the_last_verdict_or_the_message_replied_to(bot, member):
    assert "don't have that text" in (await bot.ask(member, "/why")).text
    first = await bot.ask(member, HAPPY_ZH)
    await bot.ask(member, ANGRY_ZH)
    assert ANGRY_ZH in (await bot.ask(member, "/why")).text
    assert HAPPY_ZH in (await bot.ask(member, "/why", reply_to=first)).text


async def test_why_goes_by_sentence_only_where_they_disagree(bot, member):
    for text in (f"{HAPPY} {ANGRY}.", f"{HAPPY_ZH}。{ANGRY_ZH}。"):
        by_sentence = (await bot.ask(member, f"/why {text}")).text.partition("By sentence\n")[2]
        assert [line[0] for line in by_sentence.splitlines()] == ["😊", "😞"]
    assert "By sentence" not in (await bot.ask(member, f"/why {HAPPY} {HAPPY}")).text
    assert "Unsure" in headline(await bot.ask(member, f"/why {NONSENSE}"))


async def test_mood_compares_periods_by_topic_and_names_nobody(bot, telegram, admin):
    telegram.now = now = datetime.now(UTC).replace(hour=12)
    talker = telegram.person("Talker")
    forum = telegram.group(admin, talker, forum=True, bot="administrator")
    support, news = forum.topic("Support"), forum.topic("News")
    assert "not watching" in (await bot.ask(talker, "/mood", to=forum)).text
    await bot.ask(admin, "/settings mode watch", to=forum)
    assert "no messages" in (await bot.ask(talker, "/mood", to=forum)).text
    for text, topic, days_ago in [(ANGRY, support, 0)] * 3 + [(HAPPY, news, 2), (HAPPY, news, 9), (HAPPY, forum, 9)]:
        talker.say(text, to=topic, date=now - timedelta(days=days_ago))
    admin.send({"forum_topic_edited": {"name": "帮助"}}, to=support)
    await bot.idle()

    week, picture = await bot.answers(talker.say("/mood", to=news))
    assert "Negative 75% (before: 0%)" in week.text and "Messages: 4 (before: 2)" in week.text
    assert "帮助: 100% negative of 3\nNews: 0% negative of 1" in week.text
    assert picture.photo and picture.thread_id == news.id and talker.name not in week.text
    assert "Messages: 3 " in (await bot.ask(talker, "/mood day", to=forum)).text
    assert "General: 0% negative of 1" in (await bot.ask(talker, "/mood month", to=forum)).text
    assert "Give a length" in (await bot.ask(talker, "/mood year", to=forum)).text


async def test_mood_days_follow_the_chats_time_zone(bot, telegram, member):
    telegram.now = noon = datetime.now(UTC).replace(hour=12)
    member.say(HAPPY, date=(noon - timedelta(days=7)).replace(hour=20))
    member.say(HAPPY)
    assert "Messages: 1 (before: 1)" in (await bot.ask(member, "/mood week")).text
    await bot.ask(member, "/settings timezone Shanghai")
    assert "Messages: 2 (before: 0)" in (await bot.ask(member, "/mood week")).text


async def test_stats_says_first_whether_teaching_helped_and_a_quick_check_can_tell(bot, telegram, admin, insightful):
    assert (await bot.ask(admin, "/stats", to=insightful)).text.startswith("Nothing has been taught")
    for thing in ("build", "deploy", "pipeline"):
        await bot.ask(admin, f"/feedback negative the {thing} is zorpy", to=insightful)
    assert (await bot.ask(admin, "/stats", to=insightful)).buttons == []
    for number in range(8):
        telegram.person().say(f"the page {number} is zorpy", to=insightful)
        telegram.person().say(f"{HAPPY} {number}", to=insightful)
    shown = await bot.ask(admin, "/stats", to=insightful)
    assert "can't tell yet" in shown.text and "50% of recent" in shown.text
    [asked] = (await bot.press(admin, shown, "Quick check")).sent
    while asked.buttons:
        assert "zorpy" in asked.text
        await bot.press(admin, asked, "Negative")
    assert (await bot.ask(admin, "/stats", to=insightful)).text.startswith(asked.text)
    assert "has helped" in asked.text and "50 more right" in asked.text and len(bot.taught(insightful)) == 3


async def test_key_words_and_the_ranking_show_no_filler_unless_asked(bot, member):
    assert "Key words: not good" in (await bot.ask(member, "it is the one that is not good")).text
    assert "Key words" not in (await bot.ask(member, "the meeting is at the office")).text
    for text in ("味道不错，送了三天", "包装不错，少了一件"):
        await bot.ask(member, f"/feedback negative {text}")
    await bot.ask(member, "/feedback positive 到了")
    ranking = await bot.ask(member, "/features 30")
    assert not re.search(r"\d\. . (了|我|the) ", ranking.text) and "😞 不错" not in ranking.text
    assert " 了 " in "".join(each.text for each in (await bot.press(member, ranking, "All words")).sent)


async def test_a_bare_word_for_help_gets_help(bot, member):
    assert "/feedback" in (await bot.ask(member, "Help")).text and "/feedback" in (await bot.ask(member, "帮助")).text
