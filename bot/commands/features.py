"""/features: the words that best tell the labels apart."""

import re
from collections.abc import Sequence

from markupsafe import Markup
from telegram.constants import MessageLimit

from moodbayes.chat.declarations import SLOW, ButtonAction, Command
from moodbayes.chat.formatting import (
    FACES,
    Reply,
    as_text,
    button,
    class_names,
    clipped,
    lines,
)
from moodbayes.chat.request import Request
from moodbayes.classifier.labels import Label
from moodbayes.classifier.ranking import RankedTerm
from moodbayes.classifier.sentiment import parse_sentiment
from moodbayes.errors import RefusalError, translatable
from moodbayes.locales import Translator
from moodbayes.services import (
    evaluation,
    tagging,
)
from moodbayes.storage.schema import TAGS, ModelKey

_DEFAULT_TERMS = 10
_MAX_TERMS = 50
_MAX_TAGS, _TERMS_OF_A_TAG = 20, 5
_ROOM_FOR_A_HEADING = 130


async def features(request: Request) -> None:
    t = request.t
    names = await request.runtime.read(tagging.sizes, request.about_id)
    wanted = [name for name in names if request.arguments.casefold().lstrip("#") in ("tags", "分类", name.casefold())]
    if wanted:
        await request.say(await _of_tags(request, wanted))
        return
    label, number, wants_chart, all_words = _ranking_options(request.arguments.replace(":", " "))
    own = await request.runtime.read(evaluation.ranking, request.model, number, label, own=True, all_words=all_words)
    whole = await request.runtime.read(evaluation.ranking, request.model, number, label, all_words=all_words)
    rankings = {t.plain("Taught in this chat"): own, t.plain("Whole model"): whole}
    can_draw = any(terms and terms[0].score for terms in rankings.values())
    if wants_chart and can_draw:
        request.release_chat_lock()
        await request.toast()
        for title, terms in rankings.items():
            if terms and terms[0].score:
                await request.outbox.photo(await request.runtime.run_in_process(_picture, t, title, terms))
        return
    legend = t(
        "The words that best tell the moods apart, with their chi-square score and counts: {labels}",
        labels="/".join(class_names(t)).lower(),
    )
    first, second = (_list(t, title, terms) for title, terms in rankings.items())
    again = "features", label or "", number
    draw = [
        [button(t.plain("Draw it"), *again, "all" * all_words, "chart")] * can_draw
        + [button(t.plain("All words"), *again, "all")] * (not all_words)
    ]
    html = lines(legend, "", first, "", second)
    if len(html.encode("utf-16-le")) // 2 > MessageLimit.MAX_TEXT_LENGTH - _ROOM_FOR_A_HEADING:
        await request.say(lines(legend, "", first))
        html = second
    await request.say(Reply(html, draw))


async def _of_tags(request: Request, names: list[str]) -> Markup:
    key, parts = ModelKey(request.about_id, TAGS), []
    for name in names[:_MAX_TAGS]:
        terms = await request.runtime.read(
            evaluation.ranking, key, _TERMS_OF_A_TAG if len(names) > 1 else _MAX_TERMS // 2, name
        )
        parts.append(
            Markup("🏷 <b>{}</b>: {}").format(as_text(name), as_text(", ".join(_term_name(each.term) for each in terms)))
        )
    return lines(*parts)


def _ranking_options(arguments: str) -> tuple[Label | None, int, bool, bool]:
    label, number, wants_chart, all_words = None, _DEFAULT_TERMS, False, False
    for word in arguments.lower().split():
        if word in {"chart", "图", "图表"}:
            wants_chart = True
        elif word in {"all", "全部"}:
            all_words = True
        elif re.fullmatch(r"\d{1,3}", word) and 1 <= int(word) <= _MAX_TERMS:
            number = int(word)
        elif not (label := parse_sentiment(word)):
            raise RefusalError(
                "After /features you can put a label, a number up to {most}, chart and all; or the word tags, "
                "or a tag.",
                most=_MAX_TERMS,
            )
    return label, number, wants_chart, all_words


def _list(t: Translator, name: str, terms: Sequence[RankedTerm]) -> Markup:
    title = Markup("<b>{}</b>").format(name)
    if not terms:
        return lines(title, t("Nothing yet."))
    entries = [
        Markup("{}. {} <b>{}</b> {:,.1f} ({})").format(
            place, FACES[term.leans], as_text(_term_name(term.term)), term.score, "/".join(map(str, term.counts))
        )
        for place, term in enumerate(terms, 1)
    ]
    return lines(title, *entries, None if terms[0].score else t("Scores stay 0 until two labels have been taught."))


def _term_name(term: str) -> str:
    return clipped(term, 20) or "␣"


def _picture(t: Translator, title: str, terms: Sequence[RankedTerm]) -> bytes:
    from moodbayes.charts.ranking import ranking_chart

    bars = [(_term_name(term.term), term.score, term.leans) for term in terms]
    return ranking_chart(bars, title=title, axis=t.plain("Score"), class_names=class_names(t))


FEATURES = Command(
    name="features",
    handle=features,
    description=translatable("rank the telling words: [LABEL] [N]"),
    job="teaching",
    position=135,
    manages=True,
    cost=SLOW,
)
CHART_BUTTON = ButtonAction(name="features", handle=features, part_of="features", cost=SLOW, manages=True)
