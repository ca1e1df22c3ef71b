"""Settings from a TOML file and the environment. config.example.toml explains every key."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct, field

from moodbayes.errors import MoodbayesError

_PREFIX = "MOODBAYES_"
_PASTED_SPACES = str.maketrans("\xa0\u3000", "  ")

Positive = Annotated[int, Meta(gt=0)]
Port = Annotated[int, Meta(ge=0, le=65535)]
WebAddress = Annotated[str, Meta(pattern=r"^(https?://\S+)?$")]


class _Section(Struct, forbid_unknown_fields=True):
    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"  # Tokens and passwords must not reach a log through a repr.


class TelegramSettings(_Section):
    token: str = ""
    admins: list[int] = []
    base_url: Annotated[str, Meta(pattern=r"^https?://\S+$")] = "https://api.telegram.org/bot"
    base_file_url: WebAddress = ""
    rate_limit: bool = True

    @property
    def file_url(self) -> str:
        """Files come from the same server as everything else, unless told otherwise."""
        return self.base_file_url or re.sub(r"/bot(\{\w+\}.*)?$", r"/file\g<0>", self.base_url)


class DatabaseSettings(_Section):
    url: str = "moodbayes.db"
    scratch: str = ""


class AccessSettings(_Section):
    users: list[int] = []
    chats: list[int] = []

    def admits(self, user_id: int | None, chat_id: int | None) -> bool:
        return not (self.users or self.chats) or user_id in self.users or chat_id in self.chats


class PrivacySettings(_Section):
    retention_hours: Positive = 72
    own_messages_only: bool = False
    max_insight_days: Annotated[int, Meta(ge=0, le=90)] = 30


class LimitSettings(_Section):
    requests_per_minute: Positive = 300
    pending_suggestions: Positive = 30
    stored_examples: Positive = 50_000
    stored_megabytes: Positive = 50
    kept_megabytes: Positive = 30


class WebhookSettings(_Section):
    url: WebAddress = ""
    secret: Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{0,256}$")] = ""
    listen: str = "127.0.0.1"
    port: Port = 8080


class MonitoringSettings(_Section):
    listen: str = "127.0.0.1"
    port: Port = 0


class Settings(_Section):
    telegram: TelegramSettings = field(default_factory=TelegramSettings)
    database: DatabaseSettings = field(default_factory=DatabaseSettings)
    access: AccessSettings = field(default_factory=AccessSettings)
    privacy: PrivacySettings = field(default_factory=PrivacySettings)
    limits: LimitSettings = field(default_factory=LimitSettings)
    webhook: WebhookSettings = field(default_factory=WebhookSettings)
    monitoring: MonitoringSettings = field(default_factory=MonitoringSettings)

    def serves(self, user_id: int | None, chat_id: int | None) -> bool:
        return self.access.admits(user_id, chat_id) or user_id in self.telegram.admins


def load_settings(config: str | Path | None = None, db: str | Path | None = None) -> Settings:
    """Arguments beat the environment, which beats the file."""
    config = config or os.environ.get("MOODBAYES_CONFIG")
    settings = _read(Path(config).expanduser()) if config else Settings()
    settings = _with_environment(settings)
    settings.database.url = str(db or os.environ.get("MOODBAYES_DB") or settings.database.url)
    settings.telegram.token = (os.environ.get("TELEGRAM_BOT_TOKEN") or settings.telegram.token).strip()
    return settings


def _with_environment(settings: Settings) -> Settings:
    """MOODBAYES_SECTION_KEY sets a key, unless it is empty. A list is separated by commas or spaces."""
    sections = msgspec.to_builtins(settings)
    for name, typed in os.environ.items():
        section, _, key = name.removeprefix(_PREFIX).lower().partition("_")
        if not (name.startswith(_PREFIX) and section in sections and typed.strip()):
            continue
        if key not in sections[section]:
            raise MoodbayesError(f"{name} is no setting. config.example.toml explains every key.")
        is_list = isinstance(sections[section][key], list)
        sections[section][key] = re.split(r"[\s,，]+", typed.strip("[] ,")) if is_list else typed.strip()
        try:
            settings = msgspec.convert(sections, Settings, strict=False)
        except msgspec.ValidationError as error:
            raise MoodbayesError(f"{name} is wrong: {str(error).partition(' - at ')[0]}.") from None
    return settings


def _read(path: Path) -> Settings:
    try:
        content = path.read_bytes()
        # UTF-8 or UTF-16, as Notepad and PowerShell save it. Comments in a legacy encoding do no harm.
        text = content.decode(json.detect_encoding(content), errors="replace")
        settings = msgspec.convert(tomllib.loads(text.translate(_PASTED_SPACES)), Settings)
    except OSError as error:
        raise MoodbayesError(f"{path} cannot be read: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MoodbayesError(f"{path} is not valid TOML: {error}.") from None
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        problem = problem.replace("Object contains unknown field", "unknown key").replace("Expected", "expected")
        where = f" in `{place}" if place else ""
        raise MoodbayesError(f"{path}: {problem}{where}. config.example.toml explains every key.") from None
    if "\ufffd" in settings.database.url:
        raise MoodbayesError(f"{path}: `database.url` is in an unknown encoding; save the file as UTF-8.")
    if "://" not in settings.database.url:
        settings.database.url = str(path.parent / Path(settings.database.url).expanduser())
    if settings.database.scratch:
        settings.database.scratch = str(path.parent / Path(settings.database.scratch).expanduser())
    return settings
