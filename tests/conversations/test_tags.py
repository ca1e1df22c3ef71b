"""A chat's own tags."""

import json

from tests.conversations.harness import HAPPY, as_csv, preview

EXAMPLES = {
    "billing": ["I was charged twice", "my invoice is wrong", "an extra fee on my bill"],
    "bug": ["the app crashes on start", "it freezes with an error", "crash when I open the app"],
    "配送": ["快递还没送到", "配送太慢了", "骑手送错了地址"],
}
ROWS = [(name, text) for name, texts in EXAMPLES.items() for text in texts]


async def teach(bot, person, **where):
    for name, text in ROWS:
        await bot.ask(person, f"/tag {name} {text}", **where)


async def tag_of(bot, person, text, **where):
    verdict = await bot.ask(person, f"/sentiment {text}", **where)
    return next((line[2:] for line in verdict.text.splitlines() if line.startswith("🏷")), None)


async def test_tags_count_at_once_in_their_own_chat_and_ordinary_text_gets_none(bot, admin, member, insightful, cli):
    await teach(bot, admin, to=insightful)
    texts = ["they charged me a wrong fee", "the app keeps crashing", "快递什么时候送到", HAPPY, "今天天气不错"]
    assert [await tag_of(bot, member, text, to=insightful) for text in texts] == ["billing", "bug", "配送", None, None]
    assert await tag_of(bot, member, texts[0]) is None

    said = member.say("why was I charged this awful fee?", to=insightful)
    for command, words in {
        "/mood": "🏷 billing: 1 ",
        "/queue": "🏷 billing",
        "/report": "Tags: billing (1)",
        "/features tags": "bug: app",
        "/history": "🏷 配送: 骑手送错了地址",
        "/tag": "bug · 3 examples",
    }.items():
        assert words in (await bot.ask(admin, command, to=insightful)).text
    assert "from 9 examples" in (await bot.answers(admin.say("/stats", to=insightful)))[1].text
    assert "takes only a name" in (await bot.ask(admin, "/tag late fee", reply_to=said)).text
    await bot.ask(admin, "/tag none", reply_to=said)
    assert await tag_of(bot, member, said.text, to=insightful) is None
    cli("check")


async def test_undo_is_exact_and_a_name_goes_with_its_last_example(bot, admin, member, group, cli):
    def tags_now():
        return json.loads(cli("classify", "--chat", group.id, "--json", "a wrong fee").stdout)

    await teach(bot, admin, to=group)
    before = tags_now()
    await bot.ask(admin, "/tag #Billing a strange fee", to=group)
    await bot.ask(admin, "/tag xylozorb", reply_to=member.say("the quuxle fee", to=group))
    assert tags_now()["tags"].keys() == {*EXAMPLES, "xylozorb"}
    await bot.ask(member, "/forgetme confirm")
    await bot.ask(admin, "/undo", to=group)
    assert tags_now() == before and before["tag"] == "billing"
    assert b"xylozorb" not in bot.stored_bytes() and b"quuxle" not in bot.stored_bytes()
    await bot.ask(admin, "/tag spam buy cheap coins", to=group)
    assert await tag_of(bot, member, "cheap coins to buy", to=group) == "spam"
    await bot.ask(admin, "/forgetme confirm")
    assert "tag" not in tags_now() and bot.rows("SELECT name FROM model_definitions") == [("sentiment",)]
    cli("check")


async def test_tags_export_import_and_show_in_a_labelled_file(bot, admin, member):
    await teach(bot, admin)
    export = await bot.ask(admin, "/export tags")
    [asked] = (
        await bot.press(member, await preview(bot, member, export.file_name, export.document), "Train with it")
    ).sent
    [shown] = (await bot.press(member, asked, "as tags")).sent
    assert "9 examples" in (await bot.press(member, shown, "Train this chat")).sent[0].text
    data = as_csv([("negative", "the app keeps crashing"), ("positive", HAPPY)])
    result, _ = (await bot.press(member, await preview(bot, member, "a.csv", data), "Add verdicts")).sent
    assert [line.rpartition(",")[2] for line in result.document.decode().splitlines()] == ["tag", "bug", ""]


async def test_a_refused_lesson_leaves_no_tag_behind(bot, admin, member, group):
    await bot.ask(member, "/privacy optout")
    assert "opted out" in (await bot.ask(admin, "/tag bug", reply_to=member.say("it crashes", to=group))).text
    assert "up to 64" in (await bot.ask(admin, f"/tag {'x' * 65} text", to=group)).text
    assert bot.rows("SELECT name FROM model_definitions") == [("sentiment",)]


def test_scripts_train_evaluate_and_classify_with_tags(cli, tmp_path):
    (tmp_path / "tags.csv").write_bytes(as_csv([(name.replace("bug", "App Bug"), text) for name, text in ROWS]))
    assert "no tags here" in cli("evaluate", "--tags", "tags.csv", status=1).stderr
    cli("train", "--tags", "tags.csv")
    (tmp_path / "test.csv").write_text("text,category\nit crashes,app bug\nhello,greeting\n")
    assert json.loads(cli("evaluate", "--tags", "test.csv", "--json").stdout)["accuracy"] == 0.5
    tagged, plain = map(
        json.loads, cli("classify", "--json", stdin=f"the app keeps crashing\n{HAPPY}\n").stdout.splitlines()
    )
    assert (tagged["tag"], plain["tag"], plain["label"]) == ("App Bug", None, "positive")
    assert plain["tags"].keys() == {"billing", "App Bug", "配送"} and abs(sum(plain["tags"].values()) - 1) < 1e-9
