"""Text that looks like markup, the longest inputs, and buttons that are stale or made up."""

import pytest

from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY, as_csv
from tests.stand_in.markup import typed_entities

MARKUP = '<b>bad</b> <a href="x">&amp; {label} {0} %s $x^$ </blockquote>'


async def everything_that_quotes(bot, telegram, text, name, *more):
    """All that the bot writes about one text, from someone with this name in a forum with this name."""
    admin, member = telegram.person(name), telegram.person(name)
    forum = telegram.group(admin, member, forum=True, title=name, bot="administrator")
    topic = forum.topic(name)
    await bot.ask(admin, "/settings mode watch", to=forum)
    said = member.say(text, to=topic)
    for person, command in ((member, "/sentiment"), (member, "/why"), (member, "/feedback neg"), (admin, "/review")):
        await bot.ask(person, command, reply_to=said)
    await bot.ask(admin, "/feedback pos", reply_to=said)
    await bot.answers(
        admin.send_document(f"{name}.csv", as_csv([("positive", text.replace('"', ""))]), "/file", to=topic)
    )
    for command in ("/history", "/features 50", *more, "/undo"):
        await bot.ask(admin, command, to=topic)
    return forum.sent


async def test_markup_shows_as_typed(bot, telegram, member):
    sent = await everything_that_quotes(bot, telegram, MARKUP, "<i>&{name}$\\frac$", "/mood")
    assert sum(MARKUP in message.text for message in sent) == 5
    assert sum("<i>&{name}$\\frac$" in message.text for message in sent) == 3
    assert not any(entity["type"] == "text_link" for each in sent for entity in each.content.get("entities", []))
    assert MARKUP in (await member.inline(MARKUP)).texts[0]


async def test_quoted_mentions_and_commands_do_nothing(bot, telegram):
    sent = await everything_that_quotes(bot, telegram, "oh /terrible @someone /2fa, 找@everyone", "@someone", "/mood")
    for message in sent:
        live = {
            message.text.encode("utf-16-le")[2 * e["offset"] :][: 2 * e["length"]] for e in typed_entities(message.text)
        }
        assert {each.decode("utf-16-le") for each in live} <= {
            f"/{name}" for name in ("privacy", "review", "forgetme", "feedback", "themes", "report", "queue")
        }


@pytest.mark.parametrize(
    "text",
    [
        "😀" * 2048,
        "<&>" * 1365,
        "好。差！" * 1024,
        "@a " * 1365,
        "x" * 4096,
        f"{HAPPY} {ANGRY}{'😡' * 50}. " * 20,
        "\u200b\u202e",
    ],
    ids=["emoji", "markup", "sentences", "mentions", "one word", "mixed", "invisible"],
)
async def test_the_longest_inputs_get_answers_that_fit(bot, telegram, member, text):
    sent = await everything_that_quotes(bot, telegram, text, "😀" * 64)
    assert "Undone" in sent[-1].text
    assert (await member.inline(text[:256])).texts


async def test_the_longest_ranking_and_history_fit(bot, member):
    words = [
        "".join(chr(0x10428 + (number * place + number // 7) % 37) for place in range(1, 26)) for number in range(60)
    ]
    for number, word in enumerate(words):
        member.say(f"/feedback {('pos', 'neg')[number % 2]} {word} {word}")
    await bot.idle()
    listed = "\n".join(answer.text for answer in await bot.answers(member.say("/features 50")))
    assert listed.count("\n50. ") == 2
    assert "6. " in (await bot.ask(member, "/history")).text


async def test_made_up_buttons_give_a_member_no_rights(bot, admin, member, group):
    learned = await bot.ask(admin, f"/feedback negative {HAPPY}", to=group)
    await bot.ask(member, "/feedback positive waiting", to=group)
    for data in (
        *("undo:1", "undo:1:chat:0", "history:chat:0", "teacher:1:chat:yes", "review:suggestion:1:positive"),
        *("review:suggestion:1:skip", "set:mode:watch", "panel:timezones", "file:train", "export:csv"),
    ):
        assert ADMINS_ONLY in (await bot.press(member, learned, data=f"mb:{data}")).toast
    assert bot.taught(group) == {HAPPY: "negative"} and learned.edits == 0


async def test_made_up_buttons_reach_no_other_chat(bot, admin, member, operator, group):
    await bot.ask(admin, f"/feedback negative {HAPPY}", to=group)
    await bot.ask(operator, f"/teach negative {HAPPY}")
    theirs = await bot.ask(admin, f"/sentiment {ANGRY}", to=group)
    await bot.ask(member, "/feedback positive waiting", to=group)
    own = await bot.ask(member, "/start")
    for data in (
        *("undo:1", "undo:2", "undo:2:shared:0", "teacher:1:chat", "teacher:1:chat:yes", "teacher:2:shared:yes"),
        *("history:shared:0", "export:shared", "file:share", "review:suggestion:1:positive", f"forget:{admin.id}"),
        *(f"label:{theirs.reply_to.id}:positive", f"review:submission:{theirs.reply_to.id}:positive"),
    ):
        assert (await bot.press(member, own, data=f"mb:{data}")).toast
    assert bot.taught(group) == bot.taught() == {HAPPY: "negative"} and bot.taught(member.chat) == {}
    assert member.chat.sent == [own] and own.edits == 0


async def test_stale_buttons_say_so_and_change_nothing(bot, member):
    verdict = await bot.ask(member, HAPPY)
    assert "no longer works" in (await bot.press(member, verdict, "Neutral", inaccessible=True)).toast
    first = await bot.ask(member, "/feedback neutral first")
    for data in ("mb:", "mb:gone:1", "mb:label:x:positive", "mb:label:1:great", "mb:undo:1:nowhere"):
        assert "no longer works" in (await bot.press(member, verdict, data=data)).toast
    await bot.ask(member, "/undo")
    await bot.ask(member, "/feedback neutral second")
    assert "nothing to undo" in (await bot.press(member, first, "Undo")).toast
    assert bot.taught(member.chat) == {"second": "neutral"}
