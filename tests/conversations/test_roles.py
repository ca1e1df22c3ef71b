"""Who may do what, and where."""

import pytest

from moodbayes.chat.declarations import Features
from moodbayes.commands import declarations
from tests.conversations.harness import HAPPY, as_csv

COLUMNS = [
    ("private", "member"),
    ("private", "operator"),
    *(("group", role) for role in ("member", "channel", "operator", "admin", "anonymous")),
]
# yes: done. suggests: queued for the admins. admins, operators: refused as theirs. who?: the sender is unknown.
TABLE = """
                  private    private   group      group      group      group      group
                  member     operator  member     channel    operator   admin      anonymous
start             yes        yes       yes        yes        yes        yes        yes
help              yes        yes       yes        yes        yes        yes        yes
sentiment text    yes        yes       yes        yes        yes        yes        yes
why text          yes        yes       yes        yes        yes        yes        yes
features          yes        yes       yes        yes        yes        yes        yes
mood              yes        yes       yes        yes        yes        yes        yes
feedback + text   yes        yes       suggests   suggests   suggests   yes        yes
review            yes        yes       admins     admins     admins     yes        yes
history           yes        yes       admins     admins     admins     yes        yes
undo              yes        yes       admins     admins     admins     yes        yes
stats             yes        yes       admins     admins     yes        yes        yes
settings          yes        yes       admins     admins     admins     yes        yes
file              yes        yes       admins     admins     admins     yes        yes
export            yes        yes       admins     admins     admins     yes        yes
themes            yes        yes       admins     admins     admins     yes        yes
report            yes        yes       admins     admins     admins     yes        yes
queue             yes        yes       admins     admins     admins     yes        yes
groups            yes        yes       admins     admins     admins     yes        yes
tag a text        yes        yes       admins     admins     admins     yes        yes
teach + text      operators  yes       operators  operators  operators  operators  operators
history shared    operators  yes       operators  operators  operators  operators  operators
export shared     operators  yes       operators  operators  operators  operators  operators
privacy           yes        yes       yes        yes        yes        yes        yes
privacy opt-in    yes        yes       yes        who?       yes        yes        who?
forgetme          yes        yes       yes        who?       yes        yes        who?
"""
ROWS = {line[:18].strip(): line[18:].split() for line in TABLE.strip().splitlines()[2:]}
REFUSALS = {
    "Your suggestion": "suggests",
    "Only this chat's admins": "admins",
    "Only the bot's operators": "operators",
    "for the bot's operators": "operators",
    "can't tell who you are": "who?",
    "went wrong": "failed",
}


def test_the_table_has_every_command():
    assert {command.split()[0] for command in ROWS} == Features(declarations(), {}).commands.keys()


@pytest.mark.parametrize(
    ("kind", "columns"), [("private", slice(2)), ("group", slice(2, 7)), ("supergroup", slice(2, 7))]
)
async def test_command_by_role_by_chat_type(bot, telegram, admin, member, operator, kind, columns):
    found = {command: [] for command in ROWS}
    for _, role in COLUMNS[columns]:
        chat = telegram.group(admin, member, operator, kind=kind, bot="administrator") if kind != "private" else None
        if role == "anonymous":
            chat.promote(admin, anonymous=True)
        people = {"member": member, "operator": operator, "admin": admin, "anonymous": admin}
        sender = people.get(role) or telegram.channel(chat)
        for command in ROWS:
            if command == "file":
                said = sender.send_document("rows.csv", as_csv([("positive", HAPPY)]), "/file", to=chat)
            else:
                said = sender.say(f"/{command}", to=chat)
            answer = (await bot.answers(said))[0].text
            found[command].append(next((word for sign, word in REFUSALS.items() if sign in answer), "yes"))
    assert found == {command: expected[columns] for command, expected in ROWS.items()}
