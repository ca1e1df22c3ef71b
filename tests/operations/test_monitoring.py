"""/health, /metrics and `moodbayes doctor`."""

import asyncio

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from moodbayes.server import polling
from moodbayes.server.doctor import examine
from moodbayes.settings import load_settings
from tests.operations.harness import WEBHOOK_URL, Process, eventually


async def get(port, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
        return response.status, await response.text()


@pytest.fixture
def findings(config):
    async def of_level(level, **more):
        found = await asyncio.to_thread(list, examine(load_settings(config(**more))))
        return " ".join(finding.text for finding in found if finding.level == level)

    return of_level


async def test_metrics_count_outcomes_and_name_nobody(telegram, running, port):
    person = telegram.person()
    async with running(monitoring={"port": port}) as server:
        for text in ("marmalade", "more marmalade", "/feedback"):
            await person.ask(text)
        await eventually(lambda: not server.inbox.scheduler.backlog.size)
        status, page = await get(port, "/metrics")
    samples = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(page) for s in f.samples}
    assert status == 200
    assert samples["moodbayes_updates_total", "private_message", "done"] == 2
    assert samples["moodbayes_updates_total", "feedback", "refused"] == 1
    assert samples[("moodbayes_receiving",)] == 1
    assert "marmalade" not in page
    assert str(person.id) not in page


async def test_health_fails_when_telegram_is_silent_or_the_database_unreadable(running, port, monkeypatch):
    async with running(monitoring={"port": port}) as server:
        assert (await get(port, "/health"))[0] == 200
        monkeypatch.setattr(polling, "_SILENCE_SECONDS", 0)
        assert await get(port, "/health") == (503, '{"database": true, "receiving": false}')
        with server.plugin.runtime.store.database.write() as connection:
            connection.exec_driver_sql("DROP TABLE state")
        assert await get(port, "/health") == (503, '{"database": false, "receiving": false}')


async def test_doctor_passes_a_sound_installation_and_only_reads(telegram, config):
    async with Process(config(), "doctor") as doctor:
        assert await doctor.ended() == 0
    assert f"@{telegram.username}" in doctor.log
    assert "Privacy mode is off" in doctor.log
    assert {call.method for call in telegram.calls} == {"getMe", "getWebhookInfo"}


async def test_doctor_lists_every_problem(config, db):
    db.chmod(0o644)
    async with Process(config(telegram={"token": "1:mistyped"}), "doctor") as doctor:
        assert await doctor.ended() == 1
    assert "chmod 600" in doctor.log
    assert "refuses the bot token" in doctor.log
    assert "mistyped" not in doctor.log


async def test_doctor_explains(telegram, findings, db, tmp_path):
    telegram.privacy_mode = True
    assert "Privacy mode is on" in await findings("note")
    assert "No webhook is set" in await findings("note", webhook={"url": WEBHOOK_URL})
    assert "first start makes one" in await findings("note", database={"url": "absent.db"})
    assert not (tmp_path / "absent.db").exists()
    assert "no bot token" in await findings("problem", telegram={"token": ""})
    telegram.fail("getMe", 502)
    assert "cannot be reached" in await findings("problem")
    db.write_bytes(db.read_bytes()[:-9000] + b"\7" * 9000)
    assert "damaged" in await findings("problem")
