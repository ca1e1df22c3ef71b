"""Errors whose message is fit to show to whoever caused them."""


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
