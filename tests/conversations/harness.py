"""A running bot, ways to wait until it has finished, and ways to look behind it."""

import asyncio
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from pathlib import Path

import msgspec
from telegram.request import HTTPXRequest

from moodbayes import SentimentPlugin
from moodbayes.settings import Settings

HAPPY = "I love this, it is wonderful, thank you so much!"
ANGRY = "This is terrible, the worst service ever, I hate it"
PLAIN = "The meeting is at 3pm on Tuesday"
HAPPY_ZH = "太棒了，非常喜欢，很满意"
ANGRY_ZH = "太差了，垃圾，非常失望"
NONSENSE = "zorblat quuxle"
ADMINS_ONLY = "Only this chat's admins"


class WatchedPlugin(SentimentPlugin):
    busy = 0

    async def handle(self, update, route):
        self.busy += 1
        try:
            await super().handle(update, route)
        finally:
            self.busy -= 1


class Bot:
    def __init__(self, telegram, application, plugin):
        self.telegram, self.application, self.plugin = telegram, application, plugin
        self.runtime = plugin.runtime
        self.db = Path(self.runtime.settings.database.url)

    async def idle(self):
        """Wait until every update has been handled and saved, so that silence means silence."""
        async with asyncio.timeout(self.telegram.patience):
            await self.telegram.confirmed()
            await self.application.update_queue.join()
            await asyncio.sleep(0)
            while self.plugin.busy:
                await asyncio.sleep(0.002)
            await self.runtime.flush()

    async def answers(self, message):
        await self.idle()
        return message.answers

    async def ask(self, sender, text, **where):
        """The first answer, once all of them are in."""
        await self.idle()
        return (await self.answers(sender.say(text, **where)))[0]

    async def press(self, person, message, button=None, **how):
        """The press, with the messages that followed it as `sent`."""
        press = person.tap(message, button, **how)
        await self.idle()
        assert press.answered
        press.sent = message.chat.sent[press.sent_before :]
        return press

    async def run_job(self, job, now):
        await job.run(self.runtime, self.application.bot, now)
        await self.runtime.finish_sending()

    def rows(self, query):
        with closing(sqlite3.connect(self.db)) as connection:
            return connection.execute(query).fetchall()

    def stored_bytes(self):
        """Read by another process: closing a file in this one would drop the bot's locks on it."""
        script = "import sys\nfor name in sys.argv[1:]: sys.stdout.buffer.write(open(name, 'rb').read())"
        return subprocess.check_output([sys.executable, "-c", script, *self.db.parent.glob(f"{self.db.name}*")])

    def kept(self):
        return [text for (text,) in self.rows("SELECT text FROM kept_messages ORDER BY sent_at, message_id")]

    def taught(self, chat=None):
        """Labels by text, in a chat or else in the shared model."""
        scope = chat.id if chat else 0
        query = f"SELECT text, label FROM examples WHERE active AND model = 'sentiment' AND scope = {scope}"
        return dict(self.rows(query))

    def tallied(self, chat):
        query = f"SELECT total(count) FROM tallies WHERE model = 'sentiment' AND chat_id = {chat.id}"
        return self.rows(query)[0][0]


def builder(telegram):
    # Loading certificates would be most of a short test's time, and the stand-in speaks plain HTTP.
    def request():
        return HTTPXRequest(read_timeout=60, connect_timeout=60, pool_timeout=60, httpx_kwargs={"verify": False})

    return telegram.builder().request(request()).get_updates_request(request())


@asynccontextmanager
async def running(telegram, db, operators, sections):
    application, errors = builder(telegram).build(), []

    async def note(_update, context):
        errors.append(context.error)

    application.add_error_handler(note)
    plugin = WatchedPlugin(db, admins=operators, config=msgspec.convert(sections, Settings)).mount(application)
    async with telegram.polling(application, allowed_updates=plugin.update_types):
        await plugin.start()
        yield Bot(telegram, application, plugin)
    if errors:
        raise errors[0]


def as_csv(rows):
    return "".join(f'{label},"{text}"\n' for label, text in [("label", "text"), *rows]).encode()


def headline(message):
    return message.text.partition("\n")[0]


async def preview(bot, person, name, data, caption=None, **where):
    [answer] = await bot.answers(person.send_document(name, data, caption, **where))
    return answer
