"""Commands that look after an installation."""

import click

COMMANDS: list[click.Command] = []
