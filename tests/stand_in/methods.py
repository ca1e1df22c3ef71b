"""The Bot API methods. Each takes the world and the request's parameters, and returns the result."""

from telegram.constants import ChatAction

from tests.stand_in import rules
from tests.stand_in.chats import ADMINS
from tests.stand_in.markup import units
from tests.stand_in.messages import Message
from tests.stand_in.refusals import RefusalError, require

METHODS = {}
_NOT_MODIFIED = (
    "message is not modified: specified new message content and reply markup are exactly the same as a current content"
    " and reply markup of the message"
)
_GIFTS = ["unlimited_gifts", "limited_gifts", "unique_gifts", "premium_subscription", "gifts_from_channels"]


def method(function):
    first, *rest = function.__name__.split("_")
    METHODS[first + "".join(map(str.title, rest))] = function
    return function


@method
def get_me(world, request):
    abilities = {"can_join_groups": True, "supports_inline_queries": True}
    return world.bot | abilities | {"can_read_all_group_messages": not world.privacy_mode}


@method
async def get_updates(world, request):
    reason = "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"
    require(not world.webhook, reason, 409)
    world.updates.allowed = request.get("allowed_updates", world.updates.allowed)
    world.updates.confirm(request.get("offset", 0))
    world.wake()
    return await world.updates.fetch(request.get("offset", 0), request.get("limit", 100), request.get("timeout", 0))


@method
def set_webhook(world, request):
    if request.get("url"):
        rules.check_webhook(request["url"], request.get("secret_token", ""))
        world.updates.end_poll(RefusalError("terminated by setWebhook request", 409))
    delete_webhook(world, request)
    world.webhook = request if request.get("url") else None
    world.updates.allowed = request.get("allowed_updates", world.updates.allowed)
    return True


@method
def delete_webhook(world, request):
    world.webhook = None
    if request.get("drop_pending_updates"):
        world.updates.take()
    return True


@method
def get_webhook_info(world, request):
    url = world.webhook["url"] if world.webhook else ""
    return {"url": url, "has_custom_certificate": False, "pending_update_count": len(world.updates.pending)}


def _chat(world, request):
    require("chat_id" in request, "chat_id is empty")
    chat = world.chats.get(request["chat_id"])
    require(chat, "chat not found")
    chat.check_access()
    return chat


def _destination(world, request):
    chat = _chat(world, request)
    chat.check_writable()
    thread_id = request.get("message_thread_id")
    require(not thread_id or thread_id in chat.topics, "message thread not found")
    return chat, thread_id


def _message(world, request, purpose):
    message = _chat(world, request).messages.get(request.get("message_id"))
    require(message, f"message to {purpose} not found")
    return message


def _without_blanks(content):
    return {name: value for name, value in content.items() if value}


def _send(world, request, content):
    chat, thread_id = _destination(world, request)
    reply_to = None
    if reply := request.get("reply_parameters"):
        reply_to = chat.messages.get(reply["message_id"])
        require(reply_to or reply.get("allow_sending_without_reply"), "message to be replied not found")
    if reply_to and not thread_id:
        thread_id = reply_to.thread_id
    require(not thread_id or not chat.topics[thread_id].closed, "TOPIC_CLOSED")
    content = _without_blanks({"from": world.bot} | content | rules.keyboard_fields(request))
    message = Message(chat, None, content, reply_to=reply_to, thread_id=thread_id)
    message.html = request.get("text") or request.get("caption", "")
    chat.sent.append(message)
    return message


def _text(request, **wording):
    return rules.text_fields(request.get("text", ""), request.get("parse_mode"), request.get("entities"), **wording)


def _upload(world, request, kind):
    require(kind in request, f"there is no {kind} in the request")
    if isinstance(request[kind], str):
        require(request[kind] in world.files, "wrong file identifier/HTTP URL specified")
        return kind, world.files[request[kind]]
    name, data = request[kind]
    require(data, "file must be non-empty")
    require(len(data) <= 50 * rules.MEGABYTE, "", 413)
    return name, data


@method
def send_message(world, request):
    return _send(world, request, _text(request)).json()


@method
def forward_message(world, request):
    original = _message(world, request | {"chat_id": request["from_chat_id"]}, "forward")
    origin = {"type": "user", "sender_user": original.content["from"], "date": original.date}
    return _send(world, request, {"text": original.text, "forward_origin": origin}).json()


@method
def send_photo(world, request):
    _, data = _upload(world, request, "photo")
    message = _send(
        world, request, {"photo": [rules.photo_size(data) | world.store(data)]} | rules.caption_fields(request)
    )
    message.photo = data
    return message.json()


@method
def send_document(world, request):
    name, data = _upload(world, request, "document")
    message = _send(
        world, request, {"document": world.store(data) | {"file_name": name}} | rules.caption_fields(request)
    )
    message.document = data
    return message.json()


@method
def send_chat_action(world, request):
    _destination(world, request)
    require(request.get("action") in list(ChatAction), "wrong parameter action in request")
    return True


def _edit(world, request, changes):
    message = _message(world, request, "edit")
    require(message.author is None, "message can't be edited")
    has_text = "text" in message.content
    require("text" not in changes or has_text, "there is no text in the message to edit")
    require("caption" not in changes or not has_text, "there is no caption in the message to edit")
    # An edit that leaves the keyboard out removes it.
    content = _without_blanks(message.content | changes | rules.keyboard_fields(request))
    require(content != message.content, _NOT_MODIFIED)
    message.content = content | {"edit_date": world.timestamp()}
    message.edits += 1
    if changes:
        message.html = request.get("text") or request.get("caption", "")
    return message.json()


@method
def edit_message_text(world, request):
    return _edit(world, request, _text(request, too_long="MESSAGE_TOO_LONG"))


@method
def edit_message_caption(world, request):
    return _edit(world, request, rules.caption_fields(request, too_long="MEDIA_CAPTION_TOO_LONG"))


@method
def edit_message_reply_markup(world, request):
    return _edit(world, request, {})


@method
def delete_message(world, request):
    message = _message(world, request, "delete")
    entitled = message.author is None or message.chat.type == "private" or message.chat.bot_status == "administrator"
    require(entitled and world.timestamp() - message.date < 48 * 3600, "message can't be deleted")
    message.delete()
    return True


def _open_query(queries, query_id):
    query = queries.get(query_id)
    require(query and not query.answered, "query is too old and response timeout expired or query ID is invalid")
    return query


@method
def answer_callback_query(world, request):
    press = _open_query(world.presses, request.get("callback_query_id"))
    require(units(request.get("text", "")) <= 200, "MESSAGE_TOO_LONG")
    press.answered, press.toast, press.alert = True, request.get("text", ""), request.get("show_alert", False)
    return True


@method
def answer_inline_query(world, request):
    query = _open_query(world.inline_queries, request.get("inline_query_id"))
    results, texts = request.get("results", []), []
    require(len(results) <= 50, "RESULTS_TOO_MUCH")
    require(len({result["id"] for result in results}) == len(results), "RESULT_ID_DUPLICATE")
    for result in results:
        require(1 <= len(result["id"].encode()) <= 64, "RESULT_ID_INVALID")
        require(result["type"] != "article" or result.get("title"), "ARTICLE_TITLE_EMPTY")
        rules.keyboard_fields(result)
        if content := result.get("input_message_content"):
            texts.append(_text(content | {"text": content["message_text"]}, too_long="MESSAGE_TOO_LONG")["text"])
    query.answered, query.results, query.texts = True, results, texts
    query.is_personal, query.cache_time = request.get("is_personal", False), request.get("cache_time", 300)
    return True


@method
def set_message_reaction(world, request):
    message = _message(world, request, "react")
    emojis = [reaction.get("emoji", "").replace("\ufe0f", "") for reaction in request.get("reaction", [])]
    rules.check_reactions(emojis, message.chat.allowed_reactions)
    message.reactions = emojis
    return True


@method
def get_chat(world, request):
    chat = _chat(world, request)
    details = {"accent_color_id": 0, "max_reaction_count": 11, "accepted_gift_types": dict.fromkeys(_GIFTS, False)}
    if chat.allowed_reactions is not None:
        details["available_reactions"] = [{"type": "emoji", "emoji": emoji} for emoji in chat.allowed_reactions]
    return chat.json() | details


@method
def get_chat_member(world, request):
    chat = _chat(world, request)
    require(request.get("user_id") in world.users, "member not found")
    return chat.member_json(world.users[request["user_id"]])


@method
def get_chat_administrators(world, request):
    chat = _chat(world, request)
    require(chat.type != "private", "there are no administrators in the private chat")
    hidden = set() if chat.bot_status == "administrator" else chat.anonymous
    admins = [user_id for user_id, status in chat.statuses.items() if status in ADMINS and user_id not in hidden]
    return [chat.member_json(world.users[user_id]) for user_id in admins]


@method
def set_my_commands(world, request):
    commands, language_code = request.get("commands", []), request.get("language_code", "")
    rules.check_commands(commands, language_code)
    scope = request.get("scope", {}).get("type", "default")
    world.commands[scope, language_code] = {command["command"]: command["description"] for command in commands}
    return True


@method
def get_file(world, request):
    file_id = request.get("file_id")
    require(file_id in world.files, "invalid file_id")
    require(len(world.files[file_id]) <= 20 * rules.MEGABYTE, "file is too big")
    if world.local_folder:
        (path := world.local_folder / file_id).write_bytes(world.files[file_id])
        return world.file_json(file_id) | {"file_path": str(path)}
    return world.file_json(file_id) | {"file_path": f"documents/{file_id}"}
