from tests.conversations.harness import ADMINS_ONLY, ANGRY, HAPPY, NONSENSE, PLAIN, as_csv, headline


async def test_a_members_correction_is_a_suggestion_and_changes_no_counts(bot, member, group):
    before = bot.rows("SELECT scope, revision FROM segments")
    verdict = await bot.ask(member, f"/sentiment {HAPPY}", to=group)
    assert "suggestion" in (await bot.ask(member, "/feedback negative", to=group)).text
    press = await bot.press(member, verdict, "Neutral")
    assert "suggestion" in press.toast and press.sent == []
    assert bot.rows("SELECT label FROM suggestions") == [("neutral",)]
    assert bot.rows("SELECT scope, revision FROM segments") == before


async def test_review_takes_suggestions_then_doubtful_texts_one_tap_each(bot, telegram, admin, member, group):
    for text in (NONSENSE, HAPPY):
        await bot.ask(member, f"/sentiment {text}", to=group)
    for person, label in ((member, "neutral"), (telegram.person(), "negative"), (telegram.person(), "negative")):
        await bot.ask(person, f"/feedback {label} first", to=group)
    await bot.ask(member, "/feedback positive second", to=group)
    await bot.ask(member, "/feedback positive third", to=group)

    item = await bot.ask(admin, "/review", to=group)
    assert "negative ×2" in item.text and "neutral ×1" in item.text
    assert ADMINS_ONLY in (await bot.press(member, item, "Accept")).toast
    [second] = (await bot.press(admin, item, "Accept: negative")).sent
    assert "admin taught me this message" in item.text
    [item] = (await bot.press(admin, second, "Neutral")).sent
    assert "third" in item.text
    await bot.press(admin, item, "Skip")
    assert "not sure" in item.text and NONSENSE in item.text
    await bot.press(admin, item, "Skip")
    assert "Nothing is waiting" in item.text
    assert bot.taught(group) == {"first": "negative", "second": "neutral"}


async def test_a_second_tap_on_an_item_does_not_overrule_the_first(bot, admin, member, group):
    await bot.ask(member, f"/sentiment {NONSENSE}", to=group)
    item = await bot.ask(admin, "/review", to=group)
    accept, other = item.button_data("Accept"), item.keyboard[1][0]["callback_data"]
    presses = [admin.tap(item, data=accept), admin.tap(item, data=other)]
    await bot.idle()
    assert "dealt with" in presses[1].toast and "taught me this message" in item.text
    assert bot.taught(group) == {NONSENSE: accept.rpartition(":")[2]}


async def test_watched_text_never_comes_up_for_review(bot, admin, member, group):
    await bot.ask(admin, "/settings mode reply", to=group)
    await bot.ask(member, NONSENSE, to=group)
    assert "Nothing is waiting" in (await bot.ask(admin, "/review", to=group)).text


async def test_history_names_teachers_pages_and_undoes_any_item(bot, admin, group):
    assert "Nothing has been taught" in (await bot.ask(admin, "/history", to=group)).text
    for number in range(8):
        admin.say(f"/feedback positive text {number}", to=group)
    page = await bot.ask(admin, "/history", to=group)
    assert "1. 😊 Positive: text 7\nadmin · " in page.text and "text 1" not in page.text
    await bot.press(admin, page, "Older")
    assert "text 1" in (await bot.press(admin, page, "Undo 7")).sent[0].text
    await bot.press(admin, page, "Undo 7")
    assert "text 7" in page.text and "Older ›" not in page.buttons
    assert bot.taught(group).keys() == {f"text {number}" for number in range(2, 8)}


async def test_history_undoes_a_whole_import_or_all_by_one_person(bot, admin, member, group, cli):
    group.promote(member)
    await bot.ask(admin, f"/feedback neutral {HAPPY}", to=group)
    await bot.ask(member, f"/feedback negative {HAPPY}", to=group)
    await bot.ask(member, f"/feedback positive {ANGRY}", to=group)
    await bot.ask(member, f"/feedback positive {PLAIN}")
    upload = admin.send_document("rows.csv", as_csv([("positive", "one"), ("negative", "two")]), "/file", to=group)
    await bot.press(admin, await upload.answer(), "Train this chat")

    page = await bot.ask(admin, "/history", to=group)
    assert "rows.csv, 2 examples" in page.text and "(since relabelled)" in page.text
    await bot.press(admin, page, "Undo 1")
    await bot.press(admin, page, "Undo all by member")
    assert "all 2 items" in page.text and len(bot.taught(group)) == 2
    await bot.press(admin, page, "Yes")
    assert bot.taught(group) == {HAPPY: "neutral"} and bot.taught(member.chat) == {PLAIN: "positive"}
    assert "Neutral" in headline(await bot.ask(member, f"/sentiment {HAPPY}", to=group))
    cli("check")


async def test_undo_takes_back_ones_own_lesson_only(bot, admin, member, group):
    group.promote(member)
    await bot.ask(admin, "/feedback neutral mine", to=group)
    await bot.ask(member, "/feedback neutral theirs", to=group)
    await bot.ask(admin, "/undo", to=group)
    assert bot.taught(group) == {"theirs": "neutral"}


async def test_the_shared_history_is_the_operators(bot, operator, member):
    await bot.ask(operator, "/teach neutral for everyone")
    assert "operators" in (await bot.ask(member, "/history shared")).text
    await bot.press(operator, await bot.ask(operator, "/history shared"), "Undo 1")
    assert bot.taught() == {}
