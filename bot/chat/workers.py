"""Processes for long work. In a thread it would hold the interpreter lock against every verdict."""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from multiprocessing import active_children
from typing import Concatenate, ParamSpec, TypeVar

from moodbayes import memory
from moodbayes.settings import Settings
from moodbayes.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")

OUT_OF_MEMORY_ERRORS = (MemoryError, BrokenExecutor)
"""The second is how it shows when the system kills a worker."""

WORKERS = 2
JOB_MEMORY_BYTES = 450 << 20
"""What a worker may have allocated during a job for someone with a quota. Only Linux enforces it."""
_IDLE_SECONDS = 60
_PARENT_CHECK_SECONDS = 0.2
_NICENESS = 5


def submit(job: Callable[[], T], *, limit_memory: bool) -> Future[T]:
    """Blocks while a worker starts."""
    # loky, because multiprocessing's workers would run a host's main script again.
    from loky import get_reusable_executor

    environment = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    pool = get_reusable_executor(
        WORKERS, timeout=_IDLE_SECONDS, initializer=_set_up, initargs=(os.getpid(), _NICENESS), env=environment
    )
    future: Future[T] = pool.submit(_run, job, JOB_MEMORY_BYTES if limit_memory else None)
    return future


def with_store(settings: Settings, service: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
    with Store(settings) as store:
        return service(store, *args, **kwargs)


def kill_workers() -> None:
    """Whatever they were doing is one transaction, so it is safe to cut short."""
    for pid in filter(None, (child.pid for child in active_children())):
        with suppress(ProcessLookupError):  # loky's processes have no working kill().
            os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))


def _set_up(parent: int, niceness: int) -> None:
    # Signals to the whole process group reach workers too, and the bot should get to finish their work.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    memory.return_large_blocks_when_freed()
    if hasattr(os, "nice"):
        os.nice(niceness)
    if os.name == "posix":
        threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """An orphan could save an import after its sender had been forgotten by the restarted bot."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    os._exit(1)


def _run(job: Callable[[], T], memory_limit: int | None) -> T:
    try:
        with _memory_limit(memory_limit):
            return job()
    except BaseException as error:
        # Its traceback would keep all that the job held, and reporting an error takes memory too.
        cause: BaseException | None = error
        while cause:
            traceback.clear_frames(cause.__traceback__)
            cause = cause.__context__
        raise
    finally:
        memory.return_free_memory()  # Or an idle worker would stay as large as its largest job.


@contextmanager
def _memory_limit(most: int | None) -> Iterator[None]:
    if most is None or sys.platform != "linux":
        yield
        return
    import resource

    earlier = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    limit = most if soft == resource.RLIM_INFINITY else min(soft, most)
    resource.setrlimit(resource.RLIMIT_DATA, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, earlier)
