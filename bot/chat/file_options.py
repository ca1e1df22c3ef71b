"""How a file sent in chat is to be read: what its caption says, and what was picked with buttons since."""

import re
from dataclasses import replace
from typing import Any

from moodbayes.chat.formatting import FACES, Reply, button, clipped, label_name
from moodbayes.chat.request import STALE_BUTTON
from moodbayes.classifier.sentiment import parse_sentiment
from moodbayes.errors import RefusalError, translatable
from moodbayes.files import SCHEMES, Choice, FileError, ReadOptions
from moodbayes.files.schemes import numbers_by_label
from moodbayes.locales import Translator

Picks = dict[str, str]
"""Values of `ReadOptions`, and `since`. Buttons carry them, so nothing need be stored between presses."""

# A button's data has 64 bytes, so each option goes by a letter.
_OPTIONS = {
    "c": ("conversation", translatable("Which chat shall I read?")),
    "d": ("date_order", translatable("Which way round are the dates written?")),
    "e": ("encoding", translatable("Which character set was the file saved in? For Chinese it is GBK.")),
    "g": ("tags", translatable("These labels are no moods. Shall I learn them as tags?")),
    "k": ("skip_unknown", translatable("Some rows have a label that I don't know, or none.")),
    "a": ("label", translatable("This file has no labels. If all its texts have one mood, which is it?")),
    "l": ("label_column", translatable("Which column holds the ratings or labels?")),
    "m": ("member", translatable("Which part shall I read?")),
    "n": ("scheme", translatable("What do the numbers in the labels mean?")),
    "s": ("sheet", translatable("Which sheet shall I read?")),
    "t": ("text_column", translatable("Which column holds the messages?")),
    "w": ("since", ""),
}
_LETTERS = {option: letter for letter, (option, _) in _OPTIONS.items()}
_MOST_ANSWERS = 30
_FLAG = re.compile(r'(?<!\S)(?:--|—|–)([A-Za-z-]+)(?:[\s=]+("[^"]*"|(?!--|—|–)\S+))?')


def packed(picks: Picks) -> str:
    """
    >>> packed({"text_column": "3", "scheme": "stars"})
    't3,nstars'
    """
    return ",".join(_LETTERS[option] + value for option, value in picks.items())


def unpacked(argument: str) -> Picks:
    parts = argument.split(",") if argument else []
    if not all(part[:1] in _OPTIONS for part in parts):
        raise RefusalError(STALE_BUTTON)
    return {_OPTIONS[part[0]][0]: part[1:] for part in parts}


def read_options(caption: str, picks: Picks) -> tuple[ReadOptions, str | None]:
    """And the date to compare before and after. A caption takes the command line's flags, or a bare label."""
    given: dict[str, Any] = {"label": caption} if parse_sentiment(caption) else _flags(caption)
    given |= picks
    since, label = given.pop("since", None), parse_sentiment(given.get("label", ""))
    known = given.keys() <= ReadOptions.__dataclass_fields__.keys() and given.get("scheme") in (None, *SCHEMES)
    if not known or ("label" in given and not label):
        raise RefusalError("I don't understand that caption. Send the file without one, and I will ask what I need.")
    return replace(ReadOptions(**given), label=label, skip_unknown="skip_unknown" in given, tags="tags" in given), since


def question(t: Translator, choices: list[Choice], picks: Picks, *action: str) -> Reply:
    """Each answer is a button for the same `action`, with one more pick."""
    asked = t(_OPTIONS[_LETTERS[choices[0].option]][1])
    answers = [
        [button(_answer(t, choice), *action, packed(picks | {choice.option: choice.value}))]
        for choice in choices[:_MOST_ANSWERS]
    ]
    return Reply(asked, answers)


def choices_in(error: FileError) -> list[Choice]:
    """Raises the error if no button could settle it."""
    if not error.choices:
        raise error
    return list(error.choices)


def _flags(caption: str) -> dict[str, str]:
    typed = caption.translate(str.maketrans({"“": '"', "”": '"'}))
    return {flag.lower().replace("-", "_"): value.strip('"') for flag, value in _FLAG.findall(typed)}


def _answer(t: Translator, choice: Choice) -> str:
    if choice.option == "label":
        return label_name(t, choice.value)
    if choice.option == "scheme":
        return "   ".join(f"{numbers} {FACES[label]}" for label, numbers in numbers_by_label(choice.value).items())
    if choice.option == "skip_unknown":
        return t.plain("Leave those rows out")
    if choice.option == "tags":
        return t.plain("Learn the labels as tags")
    if choice.option == "date_order":
        orders = {"dmy": t.plain("Day first"), "mdy": t.plain("Month first"), "ymd": t.plain("Year first")}
        return f"{orders[choice.value]} ({choice.title})"
    title = clipped(choice.title.encode(errors="replace").decode().replace("\0", " "), 40)
    return title if choice.option == "encoding" else f"{int(choice.value)}. {title}"
