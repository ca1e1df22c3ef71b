import logging
import time

from moodbayes.services import privacy
from tests.conversations.harness import ANGRY, HAPPY, as_csv

SECRET = "xylozebra"
SECRET_ZH = "魑魅魍魉"


def traces(bot, *things):
    """Those of the texts and ids that are anywhere in the database's files. SQLite writes such an id in six bytes."""
    content = bot.stored_bytes()
    forms = {thing: [str(thing).encode()] for thing in things}
    for number in (thing for thing in things if isinstance(thing, int)):
        forms[number] += [number.to_bytes(6, "big"), number.to_bytes(8, "little")]
    return [thing for thing in things if any(form in content for form in forms[thing])]


async def test_watched_text_and_its_author_never_reach_the_database(bot, telegram, admin, group):
    talker = telegram.person("Quentinova")
    for mode in ("watch", "react", "reply"):
        await bot.ask(admin, f"/settings mode {mode}", to=group)
        await bot.answers(talker.say(f"{ANGRY} {SECRET} {SECRET_ZH}", to=group))
    assert bot.tallied(group) == 3
    assert traces(bot, SECRET, SECRET_ZH, talker.name, talker.id) == []


async def test_submitted_text_goes_after_the_stated_retention_and_taught_text_when_undone(start, member, group):
    async with start(privacy={"retention_hours": 5}) as bot:
        assert "5 hours" in (await bot.ask(member, "/privacy")).text
        verdict = await bot.ask(member, f"/sentiment {SECRET}", to=group)
        await bot.ask(member, f"/feedback negative {SECRET_ZH}", to=group)
        await bot.ask(member, "/feedback negative quaggamuffin")
        await bot.runtime.write(privacy.sweep, time.time() + 4 * 3600)
        assert len(traces(bot, SECRET, SECRET_ZH, "quaggamuffin")) == 3

        await bot.runtime.write(privacy.sweep, time.time() + 6 * 3600)
        assert traces(bot, SECRET, SECRET_ZH, "quaggamuffin") == ["quaggamuffin"]
        assert "don't have that text" in (await bot.press(member, verdict, "Neutral")).toast
        await bot.ask(member, "/undo")
        await bot.runtime.write(privacy.sweep)
        assert traces(bot, "quaggamuffin") == []


async def test_teaching_someone_elses_message_is_announced(bot, admin, member, group):
    press = await bot.press(admin, await bot.ask(member, f"/sentiment {HAPPY}", to=group), "Neutral")
    assert "admin taught me this message" in press.sent[0].text and "/forgetme" in press.sent[0].text


async def test_a_chat_can_learn_from_own_messages_only(bot, telegram, admin, member, group):
    await bot.press(admin, await bot.ask(admin, "/settings", to=group), "own messages")
    theirs = member.say(HAPPY, to=group)
    for person in (admin, telegram.person()):
        assert "their own author" in (await bot.ask(person, "/feedback neutral", reply_to=theirs)).text
    assert (
        "their own author" in (await bot.ask(admin, "/feedback neutral", reply_to=admin.forward(ANGRY, to=group))).text
    )
    await bot.ask(member, "/feedback neutral", reply_to=theirs)
    await bot.press(admin, await bot.ask(admin, "/review", to=group), "Accept")
    assert bot.taught(group) == {HAPPY: "neutral"}


async def test_the_operator_can_require_own_messages_everywhere(start, admin, member, group):
    async with start(privacy={"own_messages_only": True}) as bot:
        panel = await bot.ask(admin, "/settings", to=group)
        assert "every chat" in (await bot.press(admin, panel, "✅ Learn only")).toast
        await bot.ask(admin, "/feedback neutral", reply_to=member.say(HAPPY, to=group))
        assert bot.taught(group) == {}


async def test_whoever_opts_out_is_not_tallied_kept_or_learned(bot, admin, member, group):
    await bot.ask(admin, "/settings mode watch", to=group)
    await bot.ask(admin, "/sentiment an older text", to=group)
    policy = await bot.ask(admin, "/privacy", to=group)
    assert "You have opted out" in (await bot.press(member, policy, "Opt out")).toast
    assert policy.edits == 0

    theirs = member.say(f"{HAPPY} {SECRET}", to=group)
    for verdict in (await bot.ask(member, theirs.text), await bot.ask(admin, "/sentiment", reply_to=theirs)):
        assert "Positive" in verdict.text and verdict.buttons == []
    assert "don't have that text" in (await bot.ask(admin, "/feedback neutral", to=group)).text
    assert "opted out" in (await bot.ask(admin, "/feedback neutral", reply_to=theirs)).text
    assert "opted out" in (await bot.ask(admin, "/feedback neutral", reply_to=admin.forward(theirs))).text
    assert "opted out" in (await bot.ask(member, f"/feedback neutral {SECRET}")).text
    await bot.ask(member, "/sentiment", reply_to=admin.say(ANGRY, to=group))
    assert bot.tallied(group) == 1 and traces(bot, SECRET, member.id) == []

    await bot.press(member, await bot.ask(member, "/privacy"), "Opt back in")
    await bot.answers(member.say(HAPPY, to=group))
    assert bot.tallied(group) == 2


async def test_forgetme_leaves_no_byte_of_text_name_or_id(bot, telegram, admin, group, cli):
    person = telegram.person("Quentinova")
    other_group = telegram.group(person, admin, bot="administrator")
    words = [f"{SECRET}{letter}" for letter in "abcdefg"]
    await bot.ask(person, words[0])
    await bot.ask(person, f"/feedback negative {words[1]} {SECRET_ZH}")
    await bot.ask(person, f"/feedback positive {words[1]} {SECRET_ZH}")
    await bot.ask(person, "/settings digest daily")
    await bot.ask(person, f"/feedback negative {words[2]}", to=group)
    await bot.ask(admin, "/feedback negative", reply_to=person.say(words[3], to=group))
    await bot.ask(admin, "/sentiment", reply_to=person.say(words[4], to=group))
    await bot.ask(admin, "/feedback negative", reply_to=admin.forward(person.say(words[5], to=group)))
    upload = person.send_document(f"{SECRET}.csv", as_csv([("positive", words[6])]), "/file", to=other_group)
    await bot.press(person, await upload.answer(), "Train this chat")
    await bot.ask(person, "/feedback neutral", reply_to=admin.say(HAPPY, to=other_group))
    await bot.ask(admin, f"/feedback neutral {ANGRY}", to=group)
    everything = [*words, SECRET_ZH, person.name, person.id]
    assert traces(bot, *everything) == everything

    question = await bot.ask(person, "/forgetme", to=group)
    assert "for someone else" in (await bot.press(admin, question, "Yes")).toast
    await bot.press(person, question, "Yes")
    assert "Done" in question.text
    assert traces(bot, SECRET, SECRET_ZH[:2], *everything) == []
    assert bot.taught(group) == {ANGRY: "neutral"} and bot.taught(other_group) == {HAPPY: "neutral"}
    assert "someone since forgotten" in (await bot.ask(person, "/history", to=other_group)).text
    cli("check")


async def test_blocking_the_bot_drops_recent_texts_and_stores_no_id(bot, member):
    await bot.ask(member, SECRET)
    member.block_bot()
    await bot.idle()
    assert bot.rows("SELECT * FROM submissions") == bot.rows("SELECT * FROM chats") == []


async def test_a_verdict_still_on_its_way_does_not_bring_a_forgotten_text_back(bot, telegram, member, group):
    held = telegram.hang("sendMessage", chat=group)
    member.say(f"/sentiment {SECRET}", to=group)
    await telegram.until(lambda: held.hits)
    assert "Done" in (await member.ask("/forgetme confirm")).text
    held.end()
    await bot.idle()
    assert traces(bot, SECRET, member.id) == []


async def test_no_chats_words_show_in_another(bot, telegram, admin, operator, member, group):
    probe = f"{SECRET} {SECRET_ZH} today"
    await bot.ask(operator, "/feedback positive my own")
    before = [(await bot.ask(operator, command)).text for command in (f"/why {probe}", "/features 50")]
    for number in range(5):
        await bot.ask(admin, f"/feedback negative {SECRET} {SECRET_ZH} {number}", to=group)
    await bot.ask(member, f"/feedback neutral {SECRET}", to=group)
    assert SECRET in (await bot.ask(admin, "/features", to=group)).text

    other = telegram.group(admin, bot="administrator")
    for person, chat in ((admin, other), (operator, operator.chat)):
        shown = len(chat.sent)
        for command in ("/features 50", "/stats", "/history", "/export"):
            await bot.ask(person, command, to=chat)
        assert not any(SECRET in sent.text or SECRET.encode() in (sent.document or b"") for sent in chat.sent[shown:])
    assert "Nothing is waiting" in (await bot.ask(admin, "/review", to=other)).text
    assert [(await bot.ask(operator, command)).text for command in (f"/why {probe}", "/features 50")] == before


async def test_no_text_or_token_in_the_plugins_logs(bot, telegram, member, caplog):
    caplog.set_level(logging.INFO)
    caplog.set_level(logging.WARNING, "httpx")
    caplog.set_level(logging.DEBUG, "moodbayes")
    for text in (SECRET, f"/feedback negative {SECRET}", f"/why {SECRET}", f"/settings {SECRET}"):
        await bot.ask(member, text)
    await bot.answers(member.send_document("rows.csv", as_csv([(SECRET, SECRET)])))
    telegram.fail("sendMessage", 400, reason=f"can't parse {SECRET}")
    await bot.answers(member.say(SECRET))
    assert "Telegram did not take an answer" in caplog.text
    assert SECRET not in caplog.text and telegram.token not in caplog.text
