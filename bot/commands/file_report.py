"""The report on a file sent in chat, and choosing a date to compare before and after."""

import asyncio
from datetime import date, timedelta
from pathlib import Path

from markupsafe import Markup

from moodbayes.chat.declarations import SLOW, ButtonAction, always
from moodbayes.chat.file_options import Picks, packed, unpacked
from moodbayes.chat.formatting import Button, Reply, button, lines
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.chat.uploads import FileJob
from moodbayes.errors import RefusalError
from moodbayes.files.writing import write_text
from moodbayes.insights.findings import Findings
from moodbayes.locales import Translator
from moodbayes.reports.dates import day_name, month_name
from moodbayes.reports.mood_report import MoodReport
from moodbayes.reports.summary import summary
from moodbayes.services import uploads

_MOST_DAYS, _MOST_DAYS_BY_MONTH, _BUTTONS_IN_A_ROW = 31, 730, 4
_LONGEST_SPAN = timedelta(days=90 * 366)


async def report_pressed(request: Request) -> None:
    (await request.actor()).must_teach(request.chat.id)
    job, runtime, t = FileJob.of_press(request, unpacked(request.argument(0))), request.runtime, request.t
    async with job.fetched("report") as upload:
        findings, notes = await job.with_progress(
            upload, runtime.serve_in_process(uploads.report, request.model, upload)
        )
        await job.answer(Reply(Markup("\n\n").join(summary(t, findings))))
        report = MoodReport(findings, upload.path.name, notes)
        await job.outbox.photo(await runtime.run_in_process(report.picture, t.language))
        page = upload.path.with_name(f"{upload.path.stem}.report.html")
        await asyncio.to_thread(_save, report, t.language, page)
        await job.outbox.document(page, _next_steps(t, findings, job.picks))


async def dates_pressed(request: Request) -> None:
    """Narrows a long span to a year and then a month, so that any day is at most three taps away."""
    (await request.actor()).must_teach(request.chat.id)
    job, t = FileJob.of_press(request, unpacked(request.argument(2))), request.t
    try:
        first, last = date.fromordinal(request.number(0)), date.fromordinal(request.number(1))
    except (ValueError, OverflowError):
        raise RefusalError(STALE_BUTTON) from None
    days = [first + timedelta(days=number) for number in range(min(last - first, _LONGEST_SPAN).days + 1)]
    if len(days) <= _MOST_DAYS:
        picks = (job.picks | {"since": f"{day:%Y%m%d}"} for day in days)
        buttons = [
            button(day_name(t, day, with_year=False), "report", packed(each))
            for day, each in zip(days, picks, strict=True)
        ]
    else:
        spans: dict[str, list[date]] = {}
        for day in days:
            spans.setdefault(month_name(t, day) if len(days) <= _MOST_DAYS_BY_MONTH else str(day.year), []).append(day)
        buttons = [_dates_button(name, its[0], its[-1], job.picks) for name, its in spans.items()]
    rows = [buttons[at : at + _BUTTONS_IN_A_ROW] for at in range(0, len(buttons), _BUTTONS_IN_A_ROW)]
    reply = Reply(t("Choose a date, such as that of a release. I will compare the time before it with the rest."), rows)
    await (job.answer(reply) if request.message.document else request.show(reply))


def _save(report: MoodReport, language: str, path: Path) -> None:
    write_text(path, report.html(language))


def _next_steps(t: Translator, findings: Findings, picks: Picks) -> Reply:
    picks = {option: value for option, value in picks.items() if option != "since"}
    rows = []
    if findings.span and (first := findings.span[0].date() + timedelta(days=1)) <= (last := findings.span[1].date()):
        rows.append([_dates_button(t.plain("Before and after a date"), first, last, picks)])
    rows.append([button(t.plain("Check doubtful rows"), "doubts", packed(picks))])
    rows.append([button(t.plain("Add verdicts"), "file", "classify", packed(picks))])
    caption = lines(t("The full report, with examples. It opens in a browser, also offline."), t("I kept nothing."))
    return Reply(caption, rows)


def _dates_button(text: str, first: date, last: date, picks: Picks) -> Button:
    return button(text, "dates", first.toordinal(), last.toordinal(), packed(picks))


REPORT_BUTTON = ButtonAction(name="report", handle=report_pressed, part_of="file", cost=SLOW, reads_reply=always)
DATES_BUTTON = ButtonAction(name="dates", handle=dates_pressed, part_of="file", reads_reply=always)
