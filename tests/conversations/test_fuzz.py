"""Any command and any button data get an answer that Telegram takes, and raise nothing."""

import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from moodbayes.chat.declarations import Features
from moodbayes.commands import declarations
from tests.conversations.harness import HAPPY, as_csv

FEATURES = Features(declarations(), {})
VOCABULARY = r"""
    positive negative neutral pos 好评 👍 - + chat shared yes skip suggestion submission mode watch reply timezone
    language zh digest daily own on alerts optin day month xlsx --label --sheet --text-column --encoding --scheme
    insights reminder public setup done tags none 3d 2026-01-01 6b39c000.3c.
    0 1 2 3 50 -1 all rest good ٣ ² 9999999999999999 99999999999999999999 1e3 <b> {0} %s / @ \ ../ UTC+8
"""
WORDS = st.sampled_from(VOCABULARY.split())
PIECES = st.lists(WORDS | st.text(st.characters(codec="utf-8"), max_size=8), max_size=4)
# Left out: /stats, which reads no arguments, and pictures, which take long.
NAMES = st.sampled_from(sorted(FEATURES.commands.keys() - {"stats", "mood", "report"}))
TYPED = st.builds(lambda name, gap, pieces: f"/{name} {gap.join(pieces)}", NAMES, st.sampled_from(" \n:：="), PIECES)
DATA = st.builds(
    lambda name, pieces: ":".join(["mb", name, *pieces]), st.sampled_from(sorted(FEATURES.buttons)), PIECES
)
CAPTIONS = st.lists(
    st.tuples(st.sampled_from(["--label", "--sheet", "—text-column", "--encoding"]), PIECES), max_size=2
)


async def test_no_command_or_button_data_breaks_a_handler(start, telegram, operator, admin, member, group):
    loop = asyncio.get_running_loop()
    places = st.sampled_from([(operator, operator.chat), (admin, group), (member, group)])
    async with start(limits={"requests_per_minute": 10**6}) as bot:
        verdicts = {chat: await bot.ask(operator, f"/sentiment {HAPPY}", to=chat) for chat in (operator.chat, group)}

        async def act(person, chat, text, data, is_reply):
            said = person.say(text, to=chat, reply_to=verdicts[chat] if is_reply else None)
            assert await bot.answers(said)
            await bot.press(person, verdicts[chat], data=data.encode()[:64].decode(errors="ignore"))

        async def upload(flags):
            caption = " ".join(["/file", *(f"{flag} {''.join(value)}" for flag, value in flags)])
            assert await bot.answers(operator.send_document("rows.csv", as_csv([("positive", HAPPY)]), caption))

        def check(conversation):
            asyncio.run_coroutine_threadsafe(conversation, loop).result()
            assert not [count for (_, outcome), count in bot.runtime.handled.items() if outcome == "failed"]
            assert telegram.rejections == []

        @settings(max_examples=250)
        @given(places, TYPED, DATA, st.booleans())
        def commands_and_buttons(place, text, data, is_reply):
            check(act(*place, text, data, is_reply))

        @settings(max_examples=40)
        @given(CAPTIONS)
        def captions(flags):
            check(upload(flags))

        await bot.ask(admin, "/start")
        await asyncio.to_thread(commands_and_buttons)
        await asyncio.to_thread(captions)
