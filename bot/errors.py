"""Errors whose message is fit to show to whoever caused them."""


class MoodbayesError(Exception):
    """A problem with input or settings, explained in one line."""


class RefusalError(MoodbayesError):
    """A rule said no. The template is a catalogue entry, so that the bot can say it in the reader's language."""

    def __init__(self, template: str, values: dict[str, object] | None = None) -> None:
        super().__init__(template, values)
        self.template = template
        self.values = values or {}

    def __str__(self) -> str:
        return self.template.format_map(self.values)
