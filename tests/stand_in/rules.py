"""Telegram's limits on what a bot sends."""

import io
import re
from urllib.parse import urlsplit

from PIL import Image, UnidentifiedImageError
from telegram.constants import ReactionEmoji

from tests.stand_in.markup import render, units
from tests.stand_in.refusals import RefusalError, require

MEGABYTE = 1024 * 1024
_REACTIONS = {emoji.value.replace("\ufe0f", "") for emoji in ReactionEmoji}


def text_fields(source, parse_mode, entities, too_long="message is too long"):
    text, entities = render(source, parse_mode, entities)
    require(text, "message text is empty")
    require(units(text) <= 4096, too_long)
    return {"text": text, "entities": entities}


def caption_fields(request, too_long="message caption is too long"):
    text, entities = render(request.get("caption", ""), request.get("parse_mode"), request.get("caption_entities"))
    require(units(text) <= 1024, too_long)
    return {"caption": text, "caption_entities": entities}


def keyboard_fields(request):
    """Only an inline keyboard stays with its message."""
    rows = [row for row in request.get("reply_markup", {}).get("inline_keyboard", []) if row]
    buttons = [button for row in rows for button in row]
    require(len(buttons) <= 100, "reply markup is too long")
    for button in buttons:
        require(button.get("text"), "BUTTON_TEXT_INVALID")
        require(
            button.get("callback_data") or button.keys() - {"text", "callback_data"},
            "can't parse inline keyboard button: Text buttons are unallowed in the inline keyboard",
        )
        require(len(button.get("callback_data", "").encode()) <= 64, "BUTTON_DATA_INVALID")
    return {"reply_markup": {"inline_keyboard": rows} if rows else None}


def photo_size(data):
    require(
        len(data) <= 10 * MEGABYTE,
        f"file of size {len(data)} bytes is too big for a photo; the maximum size is {10 * MEGABYTE} bytes",
    )
    try:
        width, height = Image.open(io.BytesIO(data)).size
    except UnidentifiedImageError:
        raise RefusalError("IMAGE_PROCESS_FAILED") from None
    require(width + height <= 10_000 and max(width, height) <= 20 * min(width, height), "PHOTO_INVALID_DIMENSIONS")
    return {"width": width, "height": height}


def check_reactions(emojis, allowed):
    require(len(emojis) <= 1, "REACTIONS_TOO_MANY")
    for emoji in emojis:
        require(emoji in _REACTIONS and (allowed is None or emoji in allowed), "REACTION_INVALID")


def check_commands(commands, language_code):
    require(re.fullmatch("([a-z]{2})?", language_code), "invalid language code specified")
    require(len(commands) <= 100, "BOT_COMMANDS_TOO_MUCH")
    for command in commands:
        require(re.fullmatch("[a-z0-9_]{1,32}", command["command"]), "BOT_COMMAND_INVALID")
        require(command["description"].strip(), "command description must be non-empty")
        require(len(command["description"]) <= 256, "command description length must not exceed 256")


def check_webhook(url, secret):
    address = urlsplit(url)
    require(address.scheme == "https", "bad webhook: An HTTPS URL must be provided for webhook")
    require(
        address.port in (None, 80, 88, 443, 8443),
        "bad webhook: Webhook can be set up only on ports 80, 88, 443 or 8443",
    )
    require(len(secret) <= 256, "secret token is too long")
    require(re.fullmatch("[A-Za-z0-9_-]*", secret), "secret token contains unallowed characters")
