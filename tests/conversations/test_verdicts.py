import re

from tests.conversations.harness import ANGRY, ANGRY_ZH, HAPPY, HAPPY_ZH, PLAIN, headline


async def test_a_text_gets_a_label_a_percentage_and_its_own_deciding_words(bot, member):
    cases = {HAPPY: "Positive", HAPPY_ZH: "Positive", ANGRY: "Negative", ANGRY_ZH: "Negative", PLAIN: "Neutral"}
    for text, label in cases.items():
        verdict = await bot.ask(member, text)
        assert re.fullmatch(rf". {label} · \d\d%", headline(verdict))
        words = verdict.text.partition("Key words: ")[2].split(", ")
        assert len(words) <= 3 and all(word in text for word in words) and all(words) == (label != "Neutral")
        assert verdict.reply_to.text == text
        assert len(verdict.buttons) == 3 and f"✓ {label}" in verdict.buttons


async def test_a_word_of_praise_is_no_reason_for_a_negative_verdict(bot, member):
    headline, words = (await bot.ask(member, "good idea, terrible result, awful support, I hate it")).text.splitlines()
    assert "Negative" in headline and "good" not in words


async def test_an_unknown_language_is_unsure_and_no_button_is_ticked(bot, member):
    verdict = await bot.ask(member, "სამუშაო დღე დასრულდა")
    assert "Unsure" in verdict.text and "%" not in verdict.text
    assert verdict.buttons == ["Negative", "Neutral", "Positive"]


async def test_captions_and_stickers_are_judged(bot, member):
    assert "Negative" in (await member.send_media("photo", ANGRY).answer()).text
    assert "Positive" in (await member.send_document("scan.pdf", b"%PDF", HAPPY).answer()).text
    assert "Positive" in (await member.send_sticker("😍").answer()).text
    assert "Negative" in (await member.send_sticker("😡").answer()).text


async def test_other_media_get_a_hint_in_private_only(bot, member, group):
    for message in (member.send_media("voice"), member.send_media("photo"), member.send_sticker()):
        [hint] = await bot.answers(message)
        assert hint.text == "I read text, captions and stickers. Send me some words."
    assert await bot.answers(member.send_media("voice", to=group)) == []


async def test_sentiment_takes_a_text_a_caption_or_a_reply(bot, admin, member, group):
    assert "Positive" in (await bot.ask(member, f"/sentiment {HAPPY}", to=group)).text
    assert "Positive" in (await member.send_media("photo", f"/sentiment {HAPPY}", to=group).answer()).text
    assert "Negative" in (await bot.ask(admin, "/SENTIMENT", reply_to=member.say(ANGRY, to=group))).text
    assert "Put some text" in (await bot.ask(member, "/sentiment", to=group)).text
    assert "no text" in (await bot.ask(admin, "/sentiment", reply_to=member.send_media("voice", to=group))).text


async def test_an_edit_in_private_corrects_the_verdict_in_place(bot, member):
    verdict = await bot.ask(member, HAPPY)
    member.edit(verdict.reply_to)
    await bot.idle()
    assert verdict.edits == 0

    member.edit(verdict.reply_to, ANGRY)
    await bot.idle()
    assert member.chat.sent == [verdict] and "Negative" in headline(verdict)
    await bot.press(member, verdict, "Neutral")
    assert bot.taught(member.chat) == {ANGRY: "neutral"}


async def test_a_burst_is_answered_in_order(bot, member):
    burst = [member.say(f"{HAPPY} {number}") for number in range(30)]
    member.say("/feedback neutral")
    await bot.idle()
    assert [sent.reply_to for sent in member.chat.sent[:30]] == burst
    assert bot.taught(member.chat) == {f"{HAPPY} 29": "neutral"}


async def test_start_help_and_unknown_commands(bot, member, operator, group):
    assert "Send me any text" in (await bot.ask(member, "/start")).text
    assert "I keep quiet until asked" in (await bot.ask(member, "/start", to=group)).text
    listed = (await bot.ask(member, "/help")).text
    assert all(f"/{command.command} – " in listed for command in bot.plugin.menu())
    assert "/teach" not in listed and "/teach" in (await bot.ask(operator, "/help")).text
    assert "/help lists them" in (await bot.ask(member, "/nonsense")).text
    assert await bot.answers(member.say("/nonsense", to=group)) == []
    assert await bot.answers(member.say("/help@another_bot", to=group)) == []


async def test_channel_posts_and_business_messages_are_left_alone(bot, telegram, member):
    message = {"message_id": 1, "date": 1, "text": HAPPY}
    telegram.updates.allowed = []
    telegram.updates.add("channel_post", message | {"chat": {"id": -100, "type": "channel"}})
    telegram.updates.add("business_message", message | {"chat": member.chat.json(), "from": member.user})
    await bot.idle()
    assert not bot.runtime.handled
