import pytest

from tests.conversations.harness import as_csv, headline

REVIEWS = [("positive", f"{word} 很 好用") for word in ("手机", "屏幕", "电池")] + [
    ("negative", f"{word} 是 垃圾") for word in ("手机", "售后", "信号")
]


@pytest.mark.parametrize("recipe", ["textbook", "bestwords"])
async def test_a_classic_recipe_works_through_the_bot_from_empty(start, cli, tmp_path, operator, member, recipe):
    cli("init", "--recipe", recipe, "--empty")
    async with start(tmp_path / "moodbayes.db") as bot:
        assert "Unsure" in (await bot.ask(member, "垃圾")).text
        for command in ("/why", "/features", "/features chart", "/stats"):
            assert "went wrong" not in (await bot.ask(member, command)).text

        await bot.press(operator, await operator.send_document("rows.csv", as_csv(REVIEWS)).answer(), "all chats")
        verdict = await bot.ask(member, "垃圾")
        assert "Negative" in headline(verdict) and "Key words: 垃圾" in verdict.text
        assert "垃圾" in (await bot.ask(member, "/features neg 3")).text

        for text in ("卡顿 严重", "总是 卡顿", "卡顿 发热"):
            assert "Learned as negative" in (await bot.ask(member, f"/feedback negative {text}")).text
        assert "Negative" in headline(await bot.ask(member, "卡顿"))
        assert "卡顿 · this chat" in (await bot.ask(member, "/why")).text
        assert "卡顿" in (await bot.ask(member, "/features")).text.partition("Whole model")[2]
        assert "Feedback: 3" in (await bot.ask(member, "/stats")).text
    cli("check")
