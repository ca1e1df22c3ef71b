"""How a feature says what it handles: commands, buttons, other updates, events, and work that recurs."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from moodbayes.errors import MoodbayesError

if TYPE_CHECKING:
    from telegram import Bot

    from moodbayes.chat.request import Request
    from moodbayes.chat.runtime import Runtime

Handler = Callable[["Request"], Awaitable[None]]
Audience = Literal["everyone", "admins", "operators", "unlisted"]
Purpose = Literal["texts", "community", "teaching", "other"]
Kind = Literal["request", "event", "passing"]
"""A request is owed an answer. An event changes a chat silently. What is passing may be dropped, never stored."""
Trigger = Literal[
    "private_message",
    "private_edit",
    "private_file",
    "unknown_command",
    "group_message",
    "group_edit",
    "inline",
    "bot_status",
    "member_status",
    "migrated",
    "topic_renamed",
]
ArgumentTest = Callable[[str], bool]

SLOW = 10
"""The cost of work such as a file or a chart."""


def always(_arguments: str) -> bool:
    return True


def never(_arguments: str) -> bool:
    return False


@dataclass(frozen=True, eq=False, kw_only=True)
class Declaration:
    part_of: str | None = None
    """The command with which a host leaves this out."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Action(Declaration):
    name: str
    handle: Handler
    kind: Kind = "request"
    cost: int = 1
    """Against the sender's limit of requests."""
    reads_reply: ArgumentTest = never
    """Whether, with these arguments, it needs the message replied to. Only then is that kept across a crash."""
    erases_sender: ArgumentTest = never
    for_anyone: bool = False
    """It works even for people to whom the operator has closed the bot."""
    manages: bool = False
    """It can be about a group from elsewhere: an admin's private chat, or the group's staff chat."""

    @property
    def metric_label(self) -> str:
        return self.name


@dataclass(frozen=True, eq=False, kw_only=True)
class Command(Action):
    description: str = ""
    audience: Audience = "everyone"
    """Whom menus show it to. The services decide who may use it."""
    job: Purpose = "texts"
    position: int = 1000
    """In menus and help."""
    yields_to_host: bool = False


class ButtonAction(Action):
    @property
    def metric_label(self) -> str:
        return f"{self.name}_button"


@dataclass(frozen=True, eq=False, kw_only=True)
class UpdateAction(Action):
    name: Trigger


@dataclass(frozen=True, eq=False, kw_only=True)
class Job(Declaration):
    run: Callable[[Runtime, Bot, float], Awaitable[None]]
    """Given the time."""
    seconds: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Listener(Declaration):
    event: type
    hear: Callable[[Runtime, Bot, Any], Awaitable[None]]
    """Given each event of that class, as a host's callbacks are."""


class Features:
    """The declarations that a host has kept, with its names for the commands."""

    def __init__(self, declarations: Iterable[Declaration], renames: Mapping[str, str | None]) -> None:
        every = list(declarations)
        commands = sorted((each for each in every if isinstance(each, Command)), key=lambda c: (c.position, c.name))
        self.command_names = _command_names([command.name for command in commands], renames)
        """By each command's own name, the host's; None if it is left out."""
        self.commands = {name: command for command in commands if (name := self.command_names[command.name])}
        kept = [each for each in every if each.part_of is None or self.command_names[each.part_of]]
        self.buttons = {each.name: each for each in kept if isinstance(each, ButtonAction)}
        self.updates = {each.name: each for each in kept if isinstance(each, UpdateAction)}
        self.listeners = [each for each in kept if isinstance(each, Listener)]
        self.jobs = [each for each in kept if isinstance(each, Job)]


def _command_names(own_names: list[str], renames: Mapping[str, str | None]) -> dict[str, str | None]:
    if unknown := renames.keys() - own_names:
        raise MoodbayesError(f"There is no command {min(unknown)!r} to rename; there are {', '.join(own_names)}.")
    names = {own: name.lower().removeprefix("/") if (name := renames.get(own, own)) else None for own in own_names}
    used = [name for name in names.values() if name is not None]
    if len(set(used)) < len(used) or not all(re.fullmatch(r"[a-z0-9_]{1,32}", name) for name in used):
        raise MoodbayesError("Command names must differ, and have 1 to 32 letters, digits or underscores.")
    return names
