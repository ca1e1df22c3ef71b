from tests.conversations.harness import ANGRY, HAPPY


async def test_inline_uses_the_shared_model_and_keeps_nothing(bot, operator, member):
    await bot.ask(member, f"/feedback neutral {ANGRY}")
    query = await member.inline(ANGRY)
    assert "Negative" in query.results[0]["title"] and query.texts[0].startswith(f"{ANGRY}\n😞 Negative")
    assert query.is_personal
    await bot.ask(operator, f"/teach neutral {HAPPY}")
    assert "Neutral" in (await member.inline(HAPPY)).texts[0]
    await bot.idle()
    assert bot.rows("SELECT * FROM submissions") == []


async def test_an_empty_query_has_no_results(bot, member):
    assert (await member.inline(" ")).results == []


async def test_a_chosen_result_is_not_judged_again(bot, telegram, member):
    assert await bot.answers(member.send({"text": HAPPY, "via_bot": telegram.bot})) == []
