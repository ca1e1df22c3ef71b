"""The word lists that the recipe ships with."""

from importlib.resources import files


def data_file(name: str) -> list[str]:
    """The lines of one of the recipe's data files, without comments."""
    text = (files(__package__) / "data" / name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("# ")]
