"""Runs the Dockerfile's instructions in a scratch folder, then its command and health check against the stand-in.

PYTHONPATH=. python .ci/try_dockerfile.py SCRATCH_FOLDER
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from string import Template

from tests.operations.harness import free_port
from tests.stand_in import Telegram

CHECKOUT = Path(__file__).resolve().parents[1]


def instructions(text):
    return [line.split(" ", 1) for line in text.splitlines() if line and not line.startswith("#")]


def copy_context(target):
    target.mkdir(parents=True)
    for line in (CHECKOUT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            source = CHECKOUT / line[1:]
            (shutil.copytree if source.is_dir() else shutil.copy)(source, target / source.name)


def build(scratch):
    """The image's environment, and the instructions that describe how it runs."""
    arguments = {"APP": str(scratch / "app"), "DATA": str(scratch / "data"), "UID": str(os.getuid())}
    environment, image = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}, {}
    for name, rest in instructions((CHECKOUT / "Dockerfile").read_text()):
        value = Template(rest).safe_substitute(environment | arguments)
        if name == "ARG":
            assert rest.partition("=")[0] in arguments and rest != "UID=0"
        elif name == "COPY":
            copy_context(Path(value.removeprefix(". ")))
        elif name == "RUN":
            subprocess.run(value, shell=True, check=True, env=environment, stdout=subprocess.DEVNULL)
        elif name == "ENV":
            environment.update([value.split("=", 1)])
        else:
            image[name] = value
    assert image.keys() == {"FROM", "USER", "WORKDIR", "VOLUME", "HEALTHCHECK", "ENTRYPOINT", "CMD"}
    return environment, image


async def serve(environment, image):
    async with Telegram() as telegram:
        telegram.patience = 120
        environment |= {
            "MOODBAYES_TELEGRAM_TOKEN": telegram.token,
            "MOODBAYES_TELEGRAM_BASE_URL": telegram.base_url,
            "MOODBAYES_MONITORING_PORT": str(free_port()),
        }
        where = {"env": environment, "cwd": image["WORKDIR"]}

        async def is_healthy():
            command = image["HEALTHCHECK"].partition("CMD ")[2]
            check = await asyncio.create_subprocess_shell(command, stderr=subprocess.DEVNULL, **where)
            return await check.wait() == 0

        assert not await is_healthy()
        bot = await asyncio.create_subprocess_exec(*json.loads(image["ENTRYPOINT"]), *json.loads(image["CMD"]), **where)
        try:
            assert "Positive" in (await telegram.person().ask("I love it, thank you!")).text
            assert await is_healthy()
        finally:
            bot.terminate()
        assert await bot.wait() == 0
    assert Path(image["VOLUME"], "moodbayes.db").exists()


asyncio.run(serve(*build(Path(sys.argv[1]).resolve())))
print("The Dockerfile's commands work.")
