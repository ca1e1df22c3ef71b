"""/stats, /features and /mood."""

import re

from telegram.constants import MessageLimit

from moodbayes.classifier.labels import Label, parse_label
from moodbayes.errors import RefusalError
from moodbayes.handlers.outbox import Outbox
from moodbayes.handlers.request import Request
from moodbayes.handlers.runtime import Runtime
from moodbayes.handlers.settings import sees_everything
from moodbayes.locales import Translator
from moodbayes.replies import figures as replies
from moodbayes.replies import pictures
from moodbayes.replies.parts import Reply, button, class_names, lines
from moodbayes.replies.settings import BLIND
from moodbayes.services import evaluation, mood

_DEFAULT_TERMS = 10
_MOST_TERMS = 50
_PERIODS: dict[str, mood.Period] = {
    **dict.fromkeys(("day", "today", "天", "日", "今天"), "day"),
    **dict.fromkeys(("week", "", "周", "週", "本周"), "week"),
    **dict.fromkeys(("month", "月", "本月"), "month"),
}


async def stats(request: Request) -> None:
    actor = await request.actor()
    evaluation.must_see_stats(actor)
    request.step_aside()
    found = await request.runtime.serve_apart(evaluation.stats, request.chat.id, actor)
    await request.say(replies.stats(request.t, found))
    if picture := await request.runtime.apart(pictures.stats, request.t, found):
        await request.outbox.photo(picture)


async def features(request: Request) -> None:
    t = request.t
    label, number, wants_chart = _ranking_options(request.arguments.replace(":", " "))
    own, whole = await request.runtime.read(evaluation.rankings, request.chat.id, number, label)
    rankings = {t.plain("Taught in this chat"): own, t.plain("Whole model"): whole}
    can_draw = any(terms and terms[0].score for terms in rankings.values())
    if wants_chart and can_draw:
        request.step_aside()
        await request.toast()
        for title, terms in rankings.items():
            if terms and terms[0].score:
                await request.outbox.photo(await request.runtime.apart(pictures.ranking, t, title, terms))
        return
    legend = t("Chi-square score, then counts: {labels}", labels="/".join(class_names(t)).lower())
    first, second = (replies.ranking(t, title, terms) for title, terms in rankings.items())
    draw = [[button(t.plain("Draw it"), "features", label or "", number, "chart")]] if can_draw else []
    html = lines(legend, "", first, "", second)
    if len(html.encode("utf-16-le")) // 2 > MessageLimit.MAX_TEXT_LENGTH:
        await request.say(lines(legend, "", first))
        html = second
    await request.say(Reply(html, draw))


async def show_mood(request: Request) -> None:
    period = _PERIODS.get(request.arguments.lower())
    if period is None:
        raise RefusalError("Send /mood day, /mood week or /mood month.")
    found = await request.runtime.write(mood.report, request.chat.id, period, request.message.date.timestamp())
    request.step_aside()
    if await send_mood(request.runtime, request.outbox, request.t, found):
        return
    if not request.is_private:
        if (await request.runtime.chat(request.chat.id)).mode == "request":
            raise RefusalError(
                "I am not watching this chat, so I have no mood to show. An admin can change that in /settings."
            )
        if not await sees_everything(request):
            raise RefusalError(BLIND)
    raise RefusalError("I have tallied no messages in that period.")


async def send_mood(runtime: Runtime, outbox: Outbox, t: Translator, found: mood.Mood) -> bool:
    """False if there is nothing to show."""
    if not any(mood.total(found.current)):
        return False
    await outbox.say(replies.mood(t, found))
    await outbox.photo(await runtime.apart(pictures.mood, t, found))
    return True


def _ranking_options(arguments: str) -> tuple[Label | None, int, bool]:
    label, number, wants_chart = None, _DEFAULT_TERMS, False
    for word in arguments.lower().split():
        if word in {"chart", "图", "图表"}:
            wants_chart = True
        elif re.fullmatch(r"\d{1,3}", word) and 1 <= int(word) <= _MOST_TERMS:
            number = int(word)
        elif not (label := parse_label(word)):
            raise RefusalError(
                "After /features you can put a label, a number up to {most}, and the word chart.", most=_MOST_TERMS
            )
    return label, number, wants_chart
