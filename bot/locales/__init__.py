"""The bot's wording in each language. English is in the code; every other language is one .po file in this folder."""

import re
from collections.abc import Mapping
from functools import cache
from gettext import GNUTranslations, NullTranslations
from importlib.resources import files
from io import BytesIO

from markupsafe import Markup

from moodbayes.errors import Phrase

LANGUAGES = ("en", *sorted(file.name[:-3] for file in files(__name__).iterdir() if file.name.endswith(".po")))
_SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？])")
_COMMAND = re.compile(r"(?<![\w<])/([a-z]+)", re.ASCII)


def closest_language(tag: str | None) -> str:
    """The language to use for one of Telegram's tags, such as zh-hans."""
    tag = (tag or "").lower().replace("-", "_")
    return next((name for name in (tag, tag.partition("_")[0]) if name in LANGUAGES), "en")


class Translator:
    """Fills in templates. These are trusted HTML; the values put into them are escaped."""

    def __init__(self, language: str, command_names: Mapping[str, str | None] | None = None) -> None:
        self.language = language
        self._renames = {own: name for own, name in (command_names or {}).items() if name != own}

    def __call__(self, template: str, /, **values: object) -> Markup:
        return Markup(self._renamed(_catalogue(self.language).gettext(template))).format(**values)

    def counted(self, one: str, many: str, number: int, /, **values: object) -> Markup:
        template = _catalogue(self.language).ngettext(one, many, number)
        return Markup(self._renamed(template)).format(number=number, **values)

    def plain(self, template: str, /, **values: object) -> str:
        """For buttons, pop-ups and charts, which take no HTML."""
        return self._renamed(_catalogue(self.language).gettext(template)).format(**values)

    def worded(self, phrase: Phrase) -> str:
        """As plain text."""
        values = {name: self.worded(v) if isinstance(v, Phrase) else v for name, v in phrase.values.items()}
        return self.plain(phrase.template, **values)

    def _renamed(self, template: str) -> str:
        """Mention commands by the names that the host gave them, and drop any sentence about one that it left out."""
        if not self._renames:
            return template
        sentences = _SENTENCE_END.split(template)
        kept = [each for each in sentences if all(self._renames.get(own, own) for own in _COMMAND.findall(each))]
        return _COMMAND.sub(lambda found: f"/{self._renames.get(found[1], found[1])}", "".join(kept).rstrip())


@cache
def _catalogue(language: str) -> NullTranslations:
    if language == "en":
        return NullTranslations()
    import polib

    entries = polib.pofile((files(__name__) / f"{language}.po").read_text(encoding="utf-8"))
    return GNUTranslations(BytesIO(entries.to_binary()))
