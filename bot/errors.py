"""Errors whose message is fit to show to whoever caused them."""


def translatable(template: str) -> str:
    """Marks a constant for the catalogues; it is translated where it is used."""
    return template


class Phrase:
    """Words that the bot can still put into the reader's language. Its values may be phrases too."""

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values

    def __str__(self) -> str:
        return self.template.format_map(self.values)


class MoodbayesError(Exception):
    """A problem with input or settings, explained in one line."""


class RefusalError(Phrase, MoodbayesError):
    """One that the bot may have to tell in a chat."""


OUT_OF_MEMORY = translatable("There is not enough memory for that, so nothing was changed. Try a smaller file.")
