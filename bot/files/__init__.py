"""The one reader and writer of people's files, for the bot and the command line alike."""

from moodbayes.files.errors import FileError
from moodbayes.files.options import ReadOptions
from moodbayes.files.reading import LabelledTexts, Row, Rows, read_labelled, read_rows
from moodbayes.files.schemes import SCHEMES
from moodbayes.files.source import STANDARD_INPUT
from moodbayes.files.writing import WRITABLE_SUFFIXES, write_rows

DATA_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xls", ".json", ".jsonl", ".ndjson")
"""A file sent to the bot is taken for data by these."""

__all__ = [
    "DATA_SUFFIXES",
    "SCHEMES",
    "STANDARD_INPUT",
    "WRITABLE_SUFFIXES",
    "FileError",
    "LabelledTexts",
    "ReadOptions",
    "Row",
    "Rows",
    "read_labelled",
    "read_rows",
    "write_rows",
]
