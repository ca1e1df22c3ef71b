"""The pieces that replies are made of."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

from markupsafe import Markup, escape

from moodbayes.classifier.certainty import is_close_call
from moodbayes.classifier.labels import Label
from moodbayes.classifier.model import Verdict
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.errors import translatable
from moodbayes.locales import Translator

BUTTON_PREFIX = "mb:"
FACES: dict[Label, str] = {"negative": "😞", "neutral": "😐", "positive": "😊"}
_NAMES = dict(
    zip(SENTIMENTS, (translatable("Negative"), translatable("Neutral"), translatable("Positive")), strict=True)
)
# Telegram would turn these into a notification or a tappable command. At the end of a piece, the name may follow.
_LIVE_SIGN = re.compile(r"@(?=\w|$)|(?<![\w</:])/(?=\w|$)", re.ASCII)


class Button(NamedTuple):
    text: str
    data: str
    """Or a link."""

    @property
    def is_link(self) -> bool:
        return self.data.startswith("https://")

    @property
    def action(self) -> str:
        return self.data.removeprefix(BUTTON_PREFIX).partition(":")[0]


class Reply(NamedTuple):
    html: str
    buttons: Sequence[Sequence[Button]] = ()


def button(text: str, action: str, *arguments: object) -> Button:
    return Button(text, BUTTON_PREFIX + ":".join(map(str, (action, *arguments))))


def chosen(text: str, is_chosen: bool) -> str:
    return f"✓ {text}" if is_chosen else text


def lines(*parts: str | None) -> Markup:
    """Join lines, leaving out those that are None."""
    return Markup("\n").join(part for part in parts if part is not None)


def clipped(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def as_text(text: str) -> Markup:
    """Someone's text, escaped so that it shows as typed and holds no live mention or command."""
    printable = text.encode(errors="replace").decode().replace("\0", " ")
    return escape(_LIVE_SIGN.sub("\\g<0>\u2060", printable))


def quoted(text: str, most: int = 200) -> Markup:
    return Markup("<blockquote>{}</blockquote>").format(as_text(clipped(text, most)))


def linked(text: Markup, link: str | None) -> Markup:
    return Markup('<a href="{}">{}</a>').format(link, text) if link else text


def label_name(t: Translator, label: Label) -> str:
    return t.plain(_NAMES[label])


def class_names(t: Translator) -> list[str]:
    return [label_name(t, label) for label in SENTIMENTS]


def zone_name(zone: str) -> str:
    """IANA's Etc/GMT-8 is what people call UTC+8."""
    return re.sub(r"^Etc/GMT([-+]\d+)$", lambda found: f"UTC{-int(found[1]):+}", zone)


def percent(probability: float) -> str:
    """Never 100%: no count of words warrants that."""
    return f"{min(probability, 0.99):.0%}"


def lacks_evidence(verdict: Verdict) -> bool:
    """Unsure although one class leads well, as on a foreign text. Its percentage would mislead."""
    return verdict.unsure and not is_close_call(verdict.probabilities.values())


def verdict_phrase(t: Translator, verdict: Verdict) -> Markup:
    """A verdict inside a sentence."""
    label, share = label_name(t, verdict.label).lower(), percent(verdict.confidence)
    if verdict.taught:
        return t("{label}, as taught", label=label)
    if lacks_evidence(verdict):
        return t("unsure, leaning {label}", label=label)
    if verdict.unsure:
        return t("unsure, leaning {label} {share}", label=label, share=share)
    return Markup("{} {}").format(label, share)


def table(rows: Iterable[Sequence[object]]) -> Markup:
    """Fixed-width columns, the first aligned left."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    padded = []
    for first, *others in cells:
        right = (" " * (width - _width(cell)) + cell for cell, width in zip(others, widths[1:], strict=True))
        padded.append(" ".join((first + " " * (widths[0] - _width(first)), *right)))
    return Markup("<pre>{}</pre>").format("\n".join(padded))


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)
