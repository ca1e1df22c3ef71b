"""/privacy and /forgetme."""

from telegram import User

from moodbayes.errors import Phrase, RefusalError
from moodbayes.handlers.request import Request
from moodbayes.replies import privacy as replies
from moodbayes.services import privacy

_CHOICES = {
    "optout": Phrase("You have opted out. I won't tally, keep or learn your messages."),
    "optin": Phrase("You have opted back in."),
}


async def show(request: Request) -> None:
    runtime, choice = request.runtime, "".join(request.arguments.lower().replace("-", "").split())
    if choice in _CHOICES:
        with runtime.withdrawals.of(person_id := _person(request).id):
            await runtime.write(privacy.set_opt_out, person_id, choice == "optout", request.receipt)
        await request.tell(_CHOICES[choice])
        if not (request.is_private and request.update.callback_query):
            return
    user_id = request.chat.id if request.is_private else None
    opted_out = await runtime.read(privacy.has_opted_out, user_id) if user_id else None
    await request.show(replies.policy(request.t, runtime.settings.privacy.retention_hours, user_id, opted_out))


async def forget_me(request: Request) -> None:
    if request.arguments.lower() == "confirm":
        await _forget(request)
    else:
        await request.say(replies.confirm_forgetting(request.t, _person(request).id))


async def forget_pressed(request: Request) -> None:
    if request.number(0) != _person(request).id:
        raise RefusalError("That button is for someone else. Send /forgetme for your own.")
    await _forget(request)


async def _forget(request: Request) -> None:
    with request.runtime.withdrawals.of(person_id := _person(request).id):
        erased = await request.runtime.write(privacy.forget, person_id, request.receipt)
    await request.show(replies.forgotten(request.t, erased))


def _person(request: Request) -> User:
    if request.person is None:
        raise RefusalError("I can't tell who you are when you post as a group or channel. Send me that in private.")
    return request.person
