"""The plugin on a real application that polls the stand-in. Every test ends with no rejection and no error."""

import pytest

from moodbayes.chat import housekeeping, workers
from tests.conversations.harness import running
from tests.stand_in import Telegram


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(workers, "_NICENESS", 0)  # On a loaded machine, a worker of low priority takes minutes.
    monkeypatch.setattr(housekeeping, "_TICK_SECONDS", 0.02)


@pytest.fixture
async def telegram():
    async with Telegram() as telegram:
        telegram.patience = 90
        yield telegram
    assert telegram.rejections == []


@pytest.fixture
def operator(telegram):
    return telegram.person("operator")


@pytest.fixture
def admin(telegram):
    return telegram.person("admin")


@pytest.fixture
def member(telegram):
    return telegram.person("member")


@pytest.fixture
def group(telegram, admin, member):
    """The bot is an admin here, so privacy mode hides nothing from it."""
    return telegram.group(admin, member, bot="administrator")


@pytest.fixture
def start(telegram, db, operator):
    """Runs a bot whose settings are given by section, as in the configuration file."""
    return lambda database=db, **sections: running(telegram, database, [operator.id], sections)


@pytest.fixture
async def bot(start):
    async with start() as bot:
        yield bot


@pytest.fixture
async def insightful(bot, admin, group):
    """The group, with insights on and an admin whom the bot can write to."""
    await bot.ask(admin, "/start")
    await bot.ask(admin, "/settings insights on", to=group)
    return group
