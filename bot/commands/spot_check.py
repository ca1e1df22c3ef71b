"""The quick check that /stats offers, and the plain answer to whether teaching has helped."""

import time
from datetime import UTC, datetime

from markupsafe import Markup

from moodbayes.chat.declarations import ButtonAction
from moodbayes.chat.formatting import Button, Reply, button, label_name, lines, quoted
from moodbayes.chat.request import STALE_BUTTON, Request
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.errors import RefusalError
from moodbayes.locales import Translator
from moodbayes.reports.dates import day_name
from moodbayes.services import spot_checks
from moodbayes.services.evaluation import Compared, Stats
from moodbayes.services.people import Actor
from moodbayes.services.spot_checks import FEWEST_MESSAGES, FEWEST_QUESTIONS, QUESTIONS, Outcome


async def has_teaching_helped(request: Request, actor: Actor, found: Stats) -> tuple[Markup, list[Button]]:
    runtime, t, chat_id, now = request.runtime, request.t, request.about_id, int(time.time()) + 1
    if not (found.chat_examples or found.shared_examples):
        shipped = found.shipped or (found.kept and found.kept.taught)
        untaught = t("<b>Nothing has been taught here yet.</b>")
        return lines(
            untaught, t("On test texts I get about {share:.0%} right.", share=shipped.accuracy) if shipped else None
        ), []
    if found.kept and (on_file := compared_on_a_file(t, found.kept)):
        return on_file, []
    await runtime.flush()
    size, disputed = await runtime.read(spot_checks.sample, chat_id, actor, now) if actor.is_admin else (0, [])
    offer = [button(t.plain("Quick check"), "check", f"{now:x}", 0, 0, 0, 0, "")] * (len(disputed) >= FEWEST_QUESTIONS)
    if outcome := await runtime.read(spot_checks.latest, chat_id):
        return _outcome(t, outcome), offer
    if offer:
        how = t(
            "It changed my verdict on {share:.0%} of recent messages. Label a few of those, and I can tell.",
            share=len(disputed) / size,
        )
    elif size >= FEWEST_MESSAGES:
        return t(
            "<b>Teaching has changed little</b>: my verdict on {changed} of {number:,} recent messages.",
            changed=len(disputed),
            number=size,
        ), []
    else:
        how = t("Send me more new messages, turn on Insights in a group, or send a labelled file and tap Evaluate.")
    return lines(
        t("<b>I can't tell yet whether teaching has helped</b>, because corrections are mostly my mistakes."), how
    ), offer


def compared_on_a_file(t: Translator, compared: Compared) -> Markup | None:
    if not compared.starter or not compared.taught.total:
        return None
    figures = t(
        "On {number:,} test texts I got {before:.0%} right before it, and get {after:.0%} now.",
        number=compared.taught.total,
        before=compared.starter.accuracy,
        after=compared.taught.accuracy,
    )
    return lines(_finding(t, compared.clear_gain), figures)


async def check_pressed(request: Request) -> None:
    t, actor = request.t, await request.actor()
    try:
        until, key = int(request.argument(0)[:8], 16), int(request.argument(1)[:8], 16)
    except ValueError:
        raise RefusalError(STALE_BUTTON) from None
    so_far = Outcome(*(min(request.number(at), QUESTIONS) for at in (2, 3, 4)))
    label = request.choice(5, SENTIMENTS) if request.argument(5) not in ("", "skip") else None
    outcome, following = await request.runtime.write(
        spot_checks.answer, request.about_id, actor, until, so_far, key, label
    )
    if following is None:
        reply = Reply(_outcome(t, outcome))
    else:
        state = "check", f"{until:x}", f"{following.key:x}", *outcome[:3]
        ask = t(
            "<b>What is the mood of this one?</b> ({number} of up to {most})", number=outcome.asked + 1, most=QUESTIONS
        )
        labels = [button(label_name(t, each), *state, each) for each in SENTIMENTS]
        reply = Reply(
            lines(ask, quoted(following.text, 800), t("I learn nothing from this.")),
            [labels, [button(t.plain("Skip"), *state, "skip")]],
        )
    await (request.show if request.argument(5) else request.say)(reply)


def _outcome(t: Translator, outcome: Outcome) -> Markup:
    return lines(
        _finding(t, outcome.gain * outcome.is_clear),
        t("I get about {points:.0f} more right in every 100 messages.", points=max(100 * outcome.gain, 1))
        if outcome.is_clear and outcome.gain > 0
        else None,
        t(
            "On {date} you checked {number} messages whose verdict it had changed: the new one was right for {new}, "
            "the old one for {old}.",
            date=day_name(t, datetime.fromtimestamp(outcome.at, UTC), with_year=False),
            number=outcome.asked,
            new=outcome.taught_right,
            old=outcome.starter_right,
        ),
    )


def _finding(t: Translator, clear_gain: float) -> Markup:
    if clear_gain > 0:
        return t("<b>Teaching has helped.</b>")
    return (
        t("<b>Teaching has hurt.</b> /history shows what was taught.")
        if clear_gain
        else t("<b>Teaching has made no clear difference yet.</b>")
    )


CHECK_BUTTON = ButtonAction(name="check", handle=check_pressed, part_of="stats", manages=True)
