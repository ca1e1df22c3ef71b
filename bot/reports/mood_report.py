"""One analysis, in each of its forms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from moodbayes.classifier.labels import Label
from moodbayes.columns import Table
from moodbayes.errors import Phrase
from moodbayes.insights.findings import Findings, RisingTheme, Theme
from moodbayes.locales import Translator, closest_language
from moodbayes.reports import tables
from moodbayes.reports.as_json import as_json
from moodbayes.reports.page import page
from moodbayes.reports.summary import summary


@dataclass(frozen=True)
class MoodReport:
    """What people talk about, how they feel about it, and what changed. A `language` is "en" or "zh"."""

    findings: Findings = field(repr=False)
    title: str = ""
    notes: Sequence[Phrase] = field(default=(), repr=False)
    """On how the messages were read."""

    @property
    def messages(self) -> int:
        return self.findings.mood.total

    @property
    def shares(self) -> dict[Label, float]:
        return self.findings.mood.shares

    @property
    def themes(self) -> list[Theme]:
        return self.findings.themes

    @property
    def rising(self) -> list[RisingTheme]:
        return self.findings.rising

    def summary(self, language: str = "en") -> str:
        sentences = summary(_translator(language), self.findings)
        return "\n".join(sentence.striptags().replace("\u2060", "") for sentence in sentences)

    def html(self, language: str = "en") -> str:
        t = _translator(language)
        return page(t, self.findings, self._title(t), self.notes)

    def picture(self, language: str = "en") -> bytes:
        """A PNG file."""
        from moodbayes.reports.picture import picture  # Brings in matplotlib.

        t = _translator(language)
        return picture(t, self.findings, self._title(t))

    def as_json(self) -> dict[str, Any]:
        return as_json(self.findings)

    def theme_table(self) -> Table:
        return tables.theme_table(self.findings)

    def timeline_table(self) -> Table:
        return tables.timeline_table(self.findings)

    def _repr_html_(self) -> str:
        """For Jupyter. In a frame, the page's styles and the notebook's keep apart."""
        return f'<iframe sandbox srcdoc="{escape(self.html())}" style="width:100%;height:40rem;border:0"></iframe>'

    def __str__(self) -> str:
        return self.summary()

    def _title(self, t: Translator) -> str:
        return self.title or t.plain("Mood report")


def _translator(language: str) -> Translator:
    return Translator(closest_language(language))
