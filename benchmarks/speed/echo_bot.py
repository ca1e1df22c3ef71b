"""The peer for round trips: a bare python-telegram-bot application that repeats what it is sent."""

import os
import sys
import tomllib
from pathlib import Path

from telegram.ext import ApplicationBuilder, MessageHandler, filters


async def echo(update, _context):
    await update.message.reply_text(update.message.text)


settings = tomllib.loads(Path(os.environ["MOODBAYES_CONFIG"]).read_text())["telegram"]
builder = ApplicationBuilder().token(settings["token"]).base_url(settings["base_url"])
application = builder.concurrent_updates(int(sys.argv[1])).build()
application.add_handler(MessageHandler(filters.TEXT, echo))
application.run_polling()
