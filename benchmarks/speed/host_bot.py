"""A host of the plugin; with the argument "hooks", one that also has a filter and a callback."""

import sys

from telegram.ext import ApplicationBuilder, MessageHandler

from moodbayes import SentimentPlugin
from moodbayes.settings import load_settings


async def nothing(*_arguments):
    pass


if __name__ == "__main__":
    settings = load_settings().telegram
    application = ApplicationBuilder().token(settings.token).base_url(settings.base_url).build()
    plugin = SentimentPlugin().mount(application)
    if "hooks" in sys.argv:
        plugin.on_verdict(nothing)
        application.add_handler(MessageHandler(plugin.filters.negative(0.8), nothing))
    application.run_polling()
