"""Going through a file's doubtful rows, one tap each."""

from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from cachetools import TTLCache
from telegram import Bot

from moodbayes.chat.declarations import SLOW, ButtonAction, Job, always
from moodbayes.chat.file_options import packed, unpacked
from moodbayes.chat.formatting import Reply, button, lines, quoted, verdict_phrase
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.chat.runtime import Runtime
from moodbayes.chat.uploads import FileJob
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.commands.review import choice_buttons, stored_line
from moodbayes.errors import RefusalError
from moodbayes.services import corrections, uploads, verdicts
from moodbayes.services.people import Actor, Subject

_KEPT_SECONDS, _FILES_KEPT = 600, 100


class _Queue(NamedTuple):
    read_at: float
    rows: dict[int, Subject]


@dataclass
class _Queues:
    """Only to spare reading the file for every tap. Without its queue, a tap reads the file again."""

    of_files: TTLCache[object, _Queue] = field(default_factory=lambda: TTLCache(_FILES_KEPT, _KEPT_SECONDS))


async def start_pressed(request: Request) -> None:
    job, actor = await _begin(request, unpacked(request.argument(0)))
    if queue := await _read(request, job, actor, None):
        await job.answer(await _next_row(request, job, queue, -1, None))


async def row_pressed(request: Request) -> None:
    job, actor = await _begin(request, unpacked(request.argument(2)))
    runtime, row = request.runtime, request.number(0)
    label = None if request.argument(1) == "skip" else request.choice(1, SENTIMENTS)
    queue = runtime.state(_Queues).of_files.get(_key(request, job))
    if not queue or row not in queue.rows or runtime.withdrawals.since(queue.read_at, actor.person_id or actor.id):
        queue = await _read(request, job, actor, row)
    if not queue or row not in queue.rows:
        raise RefusalError(STALE_BUTTON)
    stored = None
    if label:
        done = await runtime.write(corrections.correct, request.model, actor, queue.rows[row], label, request.receipt)
        await request.announce(done)
        stored = stored_line(request.t, done)
    await request.show(await _next_row(request, job, queue, row, stored))


async def drop_old_queues(runtime: Runtime, _bot: Bot, _now: float) -> None:
    runtime.state(_Queues).of_files.expire()


async def _begin(request: Request, picks: dict[str, str]) -> tuple[FileJob, Actor]:
    job, actor = FileJob.of_press(request, picks), await request.actor()
    actor.must_teach(request.chat.id)
    job.must_be_from(actor)
    return job, actor


async def _read(request: Request, job: FileJob, actor: Actor, from_row: int | None) -> _Queue | None:
    """None if the file raised a question."""
    began, queue = monotonic(), None
    async with job.fetched("doubts") as upload:
        rows = await request.runtime.serve_in_process(uploads.doubtful_rows, request.model, actor, upload, from_row)
        queue = request.runtime.state(_Queues).of_files[_key(request, job)] = _Queue(began, rows)
    return queue


def _key(request: Request, job: FileJob) -> object:
    return request.chat.id, job.message.message_id, job.document.file_unique_id, job.message.caption, packed(job.picks)


async def _next_row(request: Request, job: FileJob, queue: _Queue, after: int, stored: str | None) -> Reply:
    t, picks, waiting = request.t, packed(job.picks), [row for row in queue.rows if row > after]
    get_file = button(t.plain("Get the file with verdicts"), "file", "classify", picks)
    if not waiting:
        if after < 0:
            return Reply(t("I have no doubtful row to show you."), [[get_file]])
        again = [[button(t.plain("New report"), "report", picks), button(t.plain("Check more"), "doubts", picks)]]
        return Reply(lines(stored, t("That was the last of these.")), [[get_file], *again])
    text = queue.rows[waiting[0]].text
    [verdict] = await request.runtime.read(verdicts.classify, request.model, [text])
    html = lines(
        stored,
        t("<b>I was not sure of this one</b> ({waiting} left)", waiting=len(waiting)),
        quoted(text, 800),
        t("I say: {verdict}", verdict=verdict_phrase(t, verdict)),
        None if after >= 0 else t("Choose a label, and I store this text and learn from it."),
    )
    buttons = choice_buttons(t, verdict.label, lambda name, choice: button(name, "row", waiting[0], choice, picks))
    return Reply(html, [*buttons, [get_file]])


START_BUTTON = ButtonAction(name="doubts", handle=start_pressed, part_of="file", cost=SLOW, reads_reply=always)
ROW_BUTTON = ButtonAction(name="row", handle=row_pressed, part_of="file", reads_reply=always)
DROP_OLD_QUEUES = Job(run=drop_old_queues, seconds=60, part_of="file")
