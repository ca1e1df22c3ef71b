"""Someone's own bot with the plugin mounted. Tests copy it to bot.py and run it; it has no main guard on purpose."""

import json
import logging
import sys
from pathlib import Path

from telegram import InlineKeyboardButton, InlineKeyboardMarkup
from telegram.ext import ApplicationBuilder, CallbackQueryHandler, CommandHandler, Defaults, PicklePersistence

from moodbayes import SentimentPlugin


def note(*event):
    with Path("events.jsonl").open("a") as file:
        print(json.dumps(event), file=file)


def logging_state():
    root = logging.getLogger()
    return root.level, len(root.handlers), logging.getLogger("httpx").level


async def post_init(application):
    note("post_init")
    application.bot_data["host"] = "mine"


async def post_shutdown(application):
    note("post_shutdown", logging_state() == logging_before, application.bot_data, len(application.error_handlers))


async def show_help(update, context):
    button = InlineKeyboardButton("Host button", callback_data={"any": "object"})
    await update.message.reply_text("<u>host help</u>", reply_markup=InlineKeyboardMarkup([[button]]))


async def pressed(update, context):
    await update.callback_query.answer(update.callback_query.data["any"])


async def stats(update, context):
    raise RuntimeError("the host's own")


async def report(update, context):
    note("error", str(context.error))


note("started")
logging.basicConfig(level=logging.WARNING)
logging_before = logging_state()
token, base_url, base_file_url = sys.argv[1:]
builder = ApplicationBuilder().token(token).base_url(base_url).base_file_url(base_file_url)
builder.post_init(post_init).post_shutdown(post_shutdown).defaults(Defaults(block=False, protect_content=True))
application = builder.persistence(PicklePersistence("host.pickle")).arbitrary_callback_data(True).build()
application.add_handlers([CommandHandler("help", show_help), CommandHandler("stats", stats)])
application.add_handler(CallbackQueryHandler(pressed, pattern=dict))
application.add_error_handler(report)

SentimentPlugin("sentiment.db", commands={"stats": "accuracy"}).mount(application)
application.run_polling()
