"""A file sent in chat: a preview, and buttons to report on it, label it, train on it or evaluate it."""

from contextlib import suppress
from time import monotonic

from markupsafe import Markup

from moodbayes.chat.declarations import SLOW, ButtonAction, Command, UpdateAction, always
from moodbayes.chat.file_options import Picks, packed, question, unpacked
from moodbayes.chat.formatting import FACES, Button, Reply, as_text, button, class_names, clipped, label_name, lines
from moodbayes.chat.messages import replied_to
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.chat.uploads import FileJob
from moodbayes.classifier.metrics import Report
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.commands.spot_check import compared_on_a_file
from moodbayes.commands.stats import report
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import history, uploads
from moodbayes.services.evaluation import Compared
from moodbayes.services.exports import VerdictWords
from moodbayes.services.imports import Imported
from moodbayes.services.people import Actor
from moodbayes.services.uploads import Preview, Upload
from moodbayes.storage.schema import ModelKey

_USES = ("preview", "columns", "labels", "train", "share", "evaluate", "classify")


async def preview(request: Request) -> None:
    actor = await request.actor()
    actor.must_teach(request.chat.id)
    message = request.message if request.message.document else replied_to(request.message)
    if not message or not message.document or (message is not request.message and request.arguments):
        raise RefusalError("Send a chat export, a spreadsheet or a text file with /file as its caption.")
    await _use(request, FileJob(request, message, {}), actor, "preview")


async def use_pressed(request: Request) -> None:
    use, actor = request.choice(0, _USES), await request.actor()
    actor.must_teach(request.scope("shared" if use == "share" else "chat"))
    job = FileJob.of_press(request, unpacked(request.argument(1)))
    if use in ("train", "share"):
        job.must_be_from(actor)
    await _use(request, job, actor, use)


async def _use(request: Request, job: FileJob, actor: Actor, use: str) -> None:
    runtime, t, key = request.runtime, request.t, ModelKey(request.scope("shared" if use == "share" else "chat"))
    async with job.fetched("file", use) as upload:
        if use == "evaluate" and not upload.options.tags:
            reply = _evaluated(
                t, *await job.with_progress(upload, runtime.serve_in_process(uploads.evaluate, key, upload))
            )
        elif use == "classify":
            reply = await job.with_progress(upload, _send_with_verdicts(request, job, upload))
        elif use in ("train", "share"):
            reply = _imported(t, await job.with_progress(upload, _train(request, key, actor, upload)))
        else:
            found = await runtime.run_in_process(uploads.preview, upload)
            if use == "columns" and not found.other_texts:
                raise RefusalError(STALE_BUTTON)
            choices = {"columns": found.other_texts, "labels": found.label_choices}.get(use)
            if choices:
                reply = question(t, choices, job.picks, "file", "preview" if use == "columns" else use)
            else:
                offer_shared = actor.is_operator and request.is_private
                reply = Reply(
                    _described(t, upload.path.name, found),
                    _uses(t, found, job.picks, offer_shared, upload.options.tags),
                )
        await job.answer(reply)


async def _train(request: Request, key: ModelKey, actor: Actor, upload: Upload) -> Imported:
    runtime, began = request.runtime, monotonic()
    done = await runtime.serve_in_process(uploads.train, key, actor, upload, request.receipt)
    if done.lesson_id and runtime.withdrawals.since(began, request.sender_id):
        with suppress(RefusalError):  # /forgetme may have removed it already.
            await runtime.write(history.undo, [key.scope], actor, done.lesson_id)
        raise RefusalError("You opted out or asked to be forgotten meanwhile, so I kept nothing of that file.")
    return done


async def _send_with_verdicts(request: Request, job: FileJob, upload: Upload) -> Reply:
    t = request.t
    words = VerdictWords(
        (t.plain("verdict"), t.plain("confidence"), t.plain("unsure"), t.plain("tag")),
        dict(zip(SENTIMENTS, map(str.lower, class_names(t)), strict=True)),
        (t.plain("no"), t.plain("yes")),
    )
    path, counts = await request.runtime.serve_in_process(uploads.classify, request.model, upload, words)
    await job.outbox.document(path, Reply(""))
    html = lines(t("✅ I have added a verdict to every row, and kept nothing."), _tally(t, counts))
    return Reply(
        html, [[_report_button(t, job.picks), button(t.plain("Check doubtful rows"), "doubts", packed(job.picks))]]
    )


def _described(t: Translator, name: str, found: Preview) -> Markup:
    title = t.counted(
        "📄 <b>{name}</b>: {number:,} text",
        "📄 <b>{name}</b>: {number:,} texts",
        found.size,
        name=as_text(clipped(name, 80)),
    )
    samples = (
        Markup("{} {}").format(FACES.get(label, "🏷") if label else "·", as_text(clipped(text, 80)))
        for text, label in found.samples
    )
    fault = found.label_fault and as_text(clipped(t.worded(found.label_fault), 1000))
    return lines(
        title,
        *(as_text(clipped(t.worded(note), 300)) for note in found.notes),
        Markup("<blockquote>{}</blockquote>").format(lines(*samples)),
        _tally(t, found.labels) if found.labels else None,
        t("I can't train or evaluate with it: {reason}", reason=fault) if fault else None,
        t("The report says what people like and complain about. I store nothing unless you teach me."),
    )


def _uses(t: Translator, found: Preview, picks: Picks, offer_shared: bool, are_tags: bool) -> list[list[Button]]:
    def use(text: str, name: str) -> Button:
        return button(text, "file", name, packed(picks))

    rows = [[_report_button(t, picks)], [use(t.plain("Add verdicts"), "classify")]]
    if found.labels:
        rows[1] += [use(t.plain("Evaluate"), "evaluate")] * (not are_tags)
        rows.append(
            [use(t.plain("Train this chat"), "train")] + [use(t.plain("Train all chats"), "share")] * offer_shared
        )
    elif found.label_choices:
        rows[1].append(use(t.plain("Train with it…"), "labels"))
    return rows + [[use(t.plain("Read another column"), "columns")]] * bool(found.other_texts)


def _report_button(t: Translator, picks: Picks) -> Button:
    return button(t.plain("📊 Report"), "report", packed(picks))


def _tally(t: Translator, counts: dict[str, int]) -> str:
    if not counts.keys() <= set(SENTIMENTS):
        return as_text(clipped(" · ".join(f"{tag} {number:,}" for tag, number in counts.items()), 500))
    return " · ".join(f"{label_name(t, label)} {counts.get(label, 0):,}" for label in SENTIMENTS)


def _imported(t: Translator, done: Imported) -> Reply:
    html = lines(
        t.counted(
            "✅ Learned and stored {number:,} example.", "✅ Learned and stored {number:,} examples.", done.learned
        ),
        t("Relabelled: {number:,}", number=done.relabelled) if done.relabelled else None,
        t("Skipped as known, repeated or blank: {number:,}", number=done.skipped) if done.skipped else None,
        t("Given several labels, of which the last stands: {number:,}", number=done.contradicted)
        if done.contradicted
        else None,
        t(
            "💡 They are all {label}, so they change few other verdicts yet. Send examples of another label too.",
            label=label_name(t, done.only_label).lower(),
        )
        if done.only_label
        else None,
    )
    return Reply(html, [[button(t.plain("Undo"), "undo", done.lesson_id)]] if done.lesson_id else [])


def _evaluated(t: Translator, figures: Report, compared: Compared | None) -> Reply:
    flattered = t("⚠️ I was taught {number:,} of these, so the figures flatter me.", number=figures.learned)
    title = t("📊 <b>On this file</b>: {number:,} texts", number=figures.total)
    return Reply(
        lines(
            title,
            compared_on_a_file(t, compared) if compared else None,
            report(t, figures),
            flattered if figures.learned else None,
        )
    )


FILE = Command(
    name="file",
    handle=preview,
    description=translatable("report on a file, or train with it"),
    audience="admins",
    job="teaching",
    position=140,
    cost=SLOW,
    reads_reply=always,
)
PRIVATE_FILE = UpdateAction(name="private_file", handle=preview, part_of="file", cost=SLOW)
USE_BUTTON = ButtonAction(name="file", handle=use_pressed, part_of="file", cost=SLOW, reads_reply=always)
