"""The rules, shared by the bot, the command line and the Python API. They block, and know nothing of Telegram."""
