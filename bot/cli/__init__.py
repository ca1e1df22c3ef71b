"""The `moodbayes` command. Commands import what they need when they run, so that each starts quickly."""

import gc
import os
import signal
import sys

import click

from moodbayes import memory
from moodbayes.cli import model, operations, reporting, serving, texts
from moodbayes.cli.common import location_options


@click.group(
    commands=[*serving.COMMANDS, *reporting.COMMANDS, *texts.COMMANDS, *model.COMMANDS, *operations.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="moodbayes")
@location_options
def moodbayes() -> None:
    """A Telegram sentiment bot for Chinese and English that learns from every correction."""


def main() -> None:
    # The arrays are small: a pool of BLAS threads would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A file's rows are many small objects without cycles, which the collector would look through again and again.
    gc.set_threshold(50_000)
    memory.return_large_blocks_when_freed()
    for stream in (sys.stdin, sys.stdout):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # As an exception, so that scratch files are deleted on the way out. `run` sets a handler of its own.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    moodbayes()
