"""Commands that hold a conversation."""

import click

from moodbayes.cli.common import CHAT_ID, command
from moodbayes.settings import Settings


@command
def run(settings: Settings) -> None:
    """Run the bot: by long polling, or by webhook if `webhook.url` is set."""
    from moodbayes.server import serve

    serve(settings)


@command
@click.option("--chat", "chat_id", type=CHAT_ID, default=1, metavar="ID", help="Whose layer.")
@click.option("--language", default="en", metavar="CODE", help="Of the replies: en or zh.")
def chat(settings: Settings, chat_id: int, language: str) -> None:
    """Talk to the bot in the terminal, as an operator. Needs no token."""
    from moodbayes.terminal.conversation import converse

    if not chat_id:
        raise click.BadParameter("0 is no chat; /teach reaches the shared model.", param_hint="--chat")
    converse(settings, chat_id, language)


COMMANDS = [run, chat]
