"""Forwards angry messages and billing questions to a staff chat, and reports corrections there.

TELEGRAM_BOT_TOKEN=123456:your-token STAFF_CHAT=-1001234567890 python escalate.py
"""

import os

from telegram import Update
from telegram.ext import ApplicationBuilder, ContextTypes, MessageHandler, filters

from moodbayes import CorrectionEvent, SentimentPlugin

STAFF_CHAT = int(os.environ["STAFF_CHAT"])
BASE_URL = os.environ.get("MOODBAYES_TELEGRAM_BASE_URL", "https://api.telegram.org/bot")

application = ApplicationBuilder().token(os.environ["TELEGRAM_BOT_TOKEN"]).base_url(BASE_URL).build()
plugin = SentimentPlugin("sentiment.db").mount(application)


async def escalate(update: Update, _context: ContextTypes.DEFAULT_TYPE) -> None:
    assert update.message
    await update.message.forward(STAFF_CHAT)


@plugin.on_correction
async def report_correction(event: CorrectionEvent) -> None:
    await application.bot.send_message(STAFF_CHAT, f"Corrected from {event.before.label} to {event.label}.")


in_groups = filters.UpdateType.MESSAGE & filters.ChatType.GROUPS & ~filters.Chat(STAFF_CHAT)
needs_staff = plugin.filters.negative(0.8) | plugin.filters.tag("billing")
application.add_handler(MessageHandler(in_groups & needs_staff, escalate, block=False))
application.run_polling(allowed_updates=plugin.update_types)
