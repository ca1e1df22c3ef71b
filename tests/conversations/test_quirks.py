"""Kinds of message, admin and server that bots tend to get wrong."""

import pytest

from moodbayes.commands import verdicts
from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY, as_csv, headline


@pytest.mark.parametrize("captions", [(HAPPY, None, None), (None, None, HAPPY), (None, None, None)])
async def test_an_album_gets_one_answer(bot, member, captions, monkeypatch):
    monkeypatch.setattr(verdicts, "_ALBUM_SECONDS", 0.5)
    member.send_album(*captions)
    await bot.idle()
    [answer] = member.chat.sent
    assert ("Positive" if any(captions) else "Send me some words") in answer.text


async def test_a_command_in_bold_is_a_command(bot, member):
    await bot.answers(member.say_in_bold(f"/feedback negative {HAPPY}"))
    assert bot.taught(member.chat) == {HAPPY: "negative"}


async def test_a_rich_message_is_judged_tallied_and_taught(bot, admin, member, group):
    item = {"label": "1", "blocks": [{"type": "paragraph", "text": ["the ", {"type": "bold", "text": "worst"}]}]}
    rich = {"rich_message": {"blocks": [{"type": "paragraph", "text": ANGRY}, {"type": "list", "items": [item]}]}}
    assert "Negative" in headline(await member.send(rich).answer())
    assert "some words" in (await member.send({"rich_message": {"blocks": [{"type": "divider"}]}}).answer()).text
    await bot.ask(admin, "/settings mode watch", to=group)
    await bot.ask(admin, "/feedback neutral", reply_to=member.send(rich, to=group))
    assert (bot.tallied(group), bot.taught(group)) == (1, {f"{ANGRY}\nthe worst": "neutral"})


async def test_an_anonymous_admin_can_press_buttons_where_the_list_of_admins_hides_them(bot, telegram, admin, member):
    group = telegram.group(admin, member)
    group.promote(admin, anonymous=True)
    panel = await bot.ask(admin, f"/settings@{telegram.username}", to=group)
    assert ADMINS_ONLY in (await bot.press(member, panel, "Daily")).toast
    await bot.press(admin, panel, "Daily")
    assert "✓ Daily" in panel.buttons


async def test_a_self_hosted_server_hands_over_files_only_from_its_disk(bot, telegram, member, tmp_path, caplog):
    telegram.self_hosted, rows = True, as_csv([("positive", HAPPY)])
    assert "can't download files" in (await member.send_document("rows.csv", rows).answer()).text
    assert "--local" in caplog.text and telegram.token not in caplog.text
    assert not bot.runtime.token_refused.is_set()
    telegram.local_folder = tmp_path
    assert "1 text" in (await member.send_document("rows.csv", rows).answer()).text


async def test_a_model_of_two_classes_tells_a_close_call_from_too_little_evidence(start, cli, member, tmp_path):
    cli("init", "--empty", "--db", db := tmp_path / "two.db")
    (tmp_path / "two.csv").write_bytes(as_csv([("positive", "nice table"), ("negative", "nasty table here")]))
    cli("train", "two.csv", "--db", db)
    async with start(db) as bot:
        assert headline(await bot.ask(member, "table")).endswith("%")


async def test_each_command_and_button_has_a_metric_label_of_its_own(bot):
    features = bot.runtime.features
    actions = [*features.commands.values(), *features.buttons.values(), *features.updates.values()]
    assert len({action.metric_label for action in actions}) == len(actions)


@pytest.mark.parametrize(
    ("text", "reactions"),
    [
        ("Thank you so much, the crew was wonderful!", ["👍"]),
        ("太棒了，非常喜欢", ["👍"]),
        ("please help, I'd really appreciate it, my funds are gone", []),
        ("Lovely app, great team, could you refund me?", []),
        ("谢谢你们，非常感谢，麻烦退一下款", []),
        ("Amazing offer, you will love it! https://example.com/win", []),
        ("Amazing offer, you will love it! example.com", []),
        (ANGRY, ["😢"]),
    ],
)
async def test_only_plain_praise_gets_a_thumbs_up(bot, admin, member, group, text, reactions):
    await bot.ask(admin, "/settings mode react", to=group)
    message = member.say(text, to=group)
    hidden_link = {"type": "text_link", "offset": 0, "length": 2, "url": "https://example.com"}
    advertisement = member.send({"text": text, "entities": [hidden_link]}, to=group)
    await bot.idle()
    assert message.reactions == reactions
    assert "👍" not in advertisement.reactions
