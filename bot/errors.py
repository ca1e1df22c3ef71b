"""Errors whose message is fit to show to whoever caused them."""


class MoodbayesError(Exception):
    """A problem with input or settings, explained in one line."""
