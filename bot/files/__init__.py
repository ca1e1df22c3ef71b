"""The one reader and writer of people's files, for the bot and the command line alike."""

from moodbayes.files.errors import FileError
from moodbayes.files.options import ReadOptions
from moodbayes.files.reading import LabelledTexts, Row, Rows, read_labelled, read_rows
from moodbayes.files.schemes import SCHEMES
from moodbayes.files.writing import WRITABLE_SUFFIXES, write_rows

__all__ = [
    "SCHEMES",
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
