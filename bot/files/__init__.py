"""The one reader and writer of people's files, for the bot and the command line alike."""

from moodbayes.files.dates import ORDERS
from moodbayes.files.errors import Choice, FileError
from moodbayes.files.formats import DATA_SUFFIXES
from moodbayes.files.labelled import LabelledTexts, read_labelled
from moodbayes.files.layout import Row
from moodbayes.files.options import ReadOptions
from moodbayes.files.rows import Rows, read_rows
from moodbayes.files.schemes import SCHEMES
from moodbayes.files.source import STANDARD_INPUT
from moodbayes.files.writing import WRITABLE_SUFFIXES, write_rows

__all__ = [
    "DATA_SUFFIXES",
    "ORDERS",
    "SCHEMES",
    "STANDARD_INPUT",
    "WRITABLE_SUFFIXES",
    "Choice",
    "FileError",
    "LabelledTexts",
    "ReadOptions",
    "Row",
    "Rows",
    "read_labelled",
    "read_rows",
    "write_rows",
]
