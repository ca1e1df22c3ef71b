"""Commands that hold a conversation."""

import click

from moodbayes.cli.common import CHAT_ID, command
from moodbayes.errors import MoodbayesError
from moodbayes.settings import Settings

_PORT = click.IntRange(1, 65535)


@command
@click.option("--port", type=_PORT, metavar="N", help="In place of webhook.port, for one of several workers.")
@click.option("--monitoring-port", type=_PORT, metavar="N", help="In place of monitoring.port.")
@click.option("--verbose", "-v", is_flag=True, help="Log more. Never the token or anyone's text.")
def run(settings: Settings, port: int | None, monitoring_port: int | None, verbose: bool) -> None:
    """Run the bot: by long polling, or by webhook if `webhook.url` is set."""
    from moodbayes.server import serve

    if port and not settings.webhook.url:
        raise MoodbayesError("--port is for webhook mode; set webhook.url as well.")
    settings.webhook.port = port or settings.webhook.port
    settings.monitoring.port = monitoring_port or settings.monitoring.port
    serve(settings, verbose=verbose)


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
