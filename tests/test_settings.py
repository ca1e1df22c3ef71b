import tomllib
from pathlib import Path

import msgspec
import pytest

from moodbayes import MoodbayesError
from moodbayes.settings import Settings, TelegramSettings, load_settings

EXAMPLE = Path(__file__).parents[1] / "config.example.toml"


def test_the_example_shows_every_key_with_its_default():
    assert tomllib.loads(EXAMPLE.read_text()) == msgspec.to_builtins(Settings())


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    config = tmp_path / "bot.toml"
    config.write_text('[telegram]\ntoken = "1:file"\n[database]\nurl = "data/file.db"')
    monkeypatch.setenv("MOODBAYES_CONFIG", str(config))
    assert load_settings().database.url == str(tmp_path / "data" / "file.db")
    monkeypatch.setenv("MOODBAYES_DB", "environment.db")
    monkeypatch.setenv("TELEGRAM_BOT_TOKEN", "1:environment\n")
    assert (load_settings().database.url, load_settings().telegram.token) == ("environment.db", "1:environment")
    assert load_settings(db="flag.db").database.url == "flag.db"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    config = tmp_path / "config.toml"
    config.write_bytes("# 管理员的用户编号\r\n[telegram]\r\nadmins = [42]\r\n".encode(encoding))
    assert load_settings(config).telegram.admins == [42]


def test_a_line_pasted_from_a_web_page(tmp_path):
    config = tmp_path / "config.toml"
    config.write_bytes("[telegram]\nadmins\xa0=\xa0[42]".encode())
    assert load_settings(config).telegram.admins == [42]


def test_a_path_in_a_legacy_encoding_is_refused_not_misread(tmp_path):
    config = tmp_path / "config.toml"
    config.write_bytes('[database]\nurl = "数据.db"'.encode("gb18030"))
    with pytest.raises(MoodbayesError, match="UTF-8"):
        load_settings(config)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[telegram]\ntokn = '1:secret'", "unknown key `tokn` in `telegram`"),
        ("token = '1:secret'", "unknown key `token`"),
        ("[telegram]\nadmins = '1:secret'", "expected `array`, got `str` in `telegram.admins`"),
        ("[privacy]\nretention_hours = 0", "privacy.retention_hours"),
        ("[telegram]\ntoken = 1:secret", "not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it_and_hides_the_value(tmp_path, content, cause):
    config = tmp_path / "config.toml"
    config.write_text(content)
    with pytest.raises(MoodbayesError) as raised:
        load_settings(config)
    message = str(raised.value)
    assert cause in message
    assert "secret" not in message
    assert "\n" not in message


def test_files_come_from_the_same_server_as_everything_else():
    assert TelegramSettings(base_url="http://127.0.0.1:81/bot").file_url == "http://127.0.0.1:81/file/bot"
    assert TelegramSettings(base_url="http://127.0.0.1/bot{token}/test").file_url.endswith("/file/bot{token}/test")


def test_the_token_stays_out_of_reprs():
    assert "secret" not in repr(Settings(TelegramSettings(token="1:secret"))) + repr(TelegramSettings(token="1:secret"))


def test_every_key_can_come_from_the_environment(monkeypatch):
    samples = {int: ("42", 42), bool: ("False", False), list: ("1, -2", [1, -2]), str: ("http://a", "http://a")}
    for section, keys in msgspec.to_builtins(load_settings()).items():
        for key, default in keys.items():
            typed, value = ("abc", "abc") if key == "secret" else samples[type(default)]
            monkeypatch.setenv(f"MOODBAYES_{section}_{key}".upper(), typed)
            assert getattr(getattr(load_settings(), section), key) == value


@pytest.mark.parametrize("name", ["MOODBAYES_ACCESS_USER", "MOODBAYES_ACCESS_USERS", "MOODBAYES_WEBHOOK_SECRET"])
def test_a_wrong_variable_is_named_without_its_value(monkeypatch, name):
    monkeypatch.setenv(name, "hunter 2!")
    with pytest.raises(MoodbayesError, match=name) as raised:
        load_settings()
    assert "hunter" not in str(raised.value)
