"""Which columns hold the texts, labels, dates and topics: by flag, by a usual name, or by what they hold."""

import re
from collections.abc import Callable, Iterable

from moodbayes.errors import Phrase
from moodbayes.files import names as usual
from moodbayes.files.dates import looks_like_date
from moodbayes.files.errors import Choice, ContentError, first_few, quoted
from moodbayes.files.names import plain
from moodbayes.files.options import ReadOptions
from moodbayes.files.schemes import evident_label, fitting_schemes, interpret, is_label_or_number, is_number, number_in
from moodbayes.files.table import filled

_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\s\u3400-\u9fff]+")
_WORDS_IN_PROSE = 3


class Columns:
    def __init__(self, names: list[str], first_rows: list[list[str]], options: ReadOptions) -> None:
        self._names = names
        self._cells = [[row[at] for row in first_rows if filled(row[at : at + 1])] for at in range(len(names))]
        self._options = options

    def text(self) -> int:
        if (found := self._named("text_column", usual.TEXT_NAMES)) is not None:
            return found
        if len(self._names) == 1:
            return 0
        label_names = usual.LABEL_NAMES | usual.LESSER_LABEL_NAMES | {plain(self._options.label_column or "")} - {""}
        fitting = [
            at
            for at, name in enumerate(self._names)
            if self._cells[at] and plain(name) not in label_names and str(at + 1) != self._options.label_column
        ]
        fitting = [at for at in fitting if not self._all(at, is_number) and not self._mostly(at, looks_like_date)]
        for is_likelier in (
            lambda at: not self._mostly(at, is_label_or_number),
            lambda at: usual.is_lesser_text_name(self._names[at]),
            self._is_prose,
        ):
            fitting = list(filter(is_likelier, fitting)) or fitting
        if len(fitting) == 1:
            return fitting[0]
        error = ContentError(
            "no column is clearly the texts; choose one of {columns} with --text-column", columns=self._titles(fitting)
        )
        if not any(self._names):
            error = ContentError("{cause}, or name the file .txt if each line is one text", cause=error)
        raise error.settled_by(self.choices("text_column", fitting))

    def label(self, text: int) -> int | None:
        """None if no column could be the labels."""
        tag_names = [usual.TAG_NAMES] if self._options.tags else []
        found = self._named("label_column", *tag_names, usual.LABEL_NAMES, usual.LESSER_LABEL_NAMES)
        if found == text:
            raise ContentError("it needs a column of texts and another of labels; see --text-column and --label-column")
        if found is not None:
            return found
        others = [at for at, cells in enumerate(self._cells) if cells and at != text]
        worded = [at for at in others if self._options.tags or self._mostly(at, evident_label)]
        numeric = [at for at in others if self._could_be_numeric_labels(at)]
        # Numbers could be anything, such as likes, unless they are all that stands beside the texts.
        if len(worded) == 1 or (not worded and not any(self._names) and len(numeric) == len(others) == 1):
            return (worded or numeric)[0]
        if not (fitting := worded or [at for at in numeric if fitting_schemes(self._numbers(at))]):
            return None
        error = ContentError(
            "no column is clearly the labels; choose one of {columns} with --label-column, or give every row one label "
            "with --label",
            columns=self._titles(fitting),
        )
        if len(fitting) == 1:
            try:
                interpret(dict.fromkeys(self._cells[fitting[0]], 1), self._options.scheme)
            except ContentError as also:
                error = ContentError("{first}; in that column {then}", first=error, then=also)
        raise error.settled_by(self.choices("label_column", fitting))

    def date(self) -> int | None:
        if self._options.date_column is not None:
            return self._named("date_column")
        for accepted in (usual.DATE_NAMES, usual.LESSER_DATE_NAMES):
            named = [at for at, name in enumerate(self._names) if plain(name) in accepted and self._cells[at]]
            # `time` may hold times of day, or minutes.
            if named := [at for at in named if accepted is usual.DATE_NAMES or self._mostly(at, _is_date_or_stamp)]:
                return named[0]
        dated = [at for at in range(len(self._names)) if self._mostly(at, looks_like_date)]
        return dated[0] if dated else None

    def topic(self) -> int | None:
        if self._options.topic_column is not None:
            return self._named("topic_column")
        return next((at for at, name in enumerate(self._names) if plain(name) in usual.TOPIC_NAMES), None)

    def has_label_name(self) -> bool:
        return not usual.LABEL_NAMES.isdisjoint(map(plain, self._names))

    def title(self, at: int) -> str:
        """With its name, or else its first cell."""
        shown = self._shown(at)
        return f"{at + 1} ({quoted(shown)})" if self._names[at] else f"{at + 1} ({quoted(shown)}, …)"

    def choices(self, option: str, among: Iterable[int] = ()) -> list[Choice]:
        return [Choice(option, str(at + 1), self._shown(at)) for at in list(among) or range(len(self._names))]

    def other_texts(self, text: int) -> list[Choice]:
        others = [at for at in range(len(self._names)) if at != text and self._is_prose(at)]
        return self.choices("text_column", others) if others else []

    def _named(self, option: str, *usual_names: frozenset[str]) -> int | None:
        """The column that a flag names or, without the flag, the one with a usual name."""
        wanted: str | None = getattr(self._options, option)
        flag = "--" + option.replace("_", "-")
        if wanted is not None and wanted.strip() in map(str, range(1, len(self._names) + 1)):
            return int(wanted) - 1
        for accepted in usual_names if wanted is None else [frozenset({plain(wanted)} - {""})]:
            matches = [at for at, name in enumerate(self._names) if plain(name) in accepted]
            if len(matches) > 1:
                raise ContentError(
                    "several columns fit: {columns}; choose one with {flag}", columns=self._titles(matches), flag=flag
                ).settled_by(self.choices(option, matches))
            if matches:
                return matches[0]
        if wanted is not None:
            raise ContentError(
                "it has no column {name}; {flag} takes one of {columns}",
                name=quoted(wanted),
                flag=flag,
                columns=self._titles([]),
            ).settled_by(self.choices(option))
        return None

    def _shown(self, at: int) -> str:
        return self._names[at] or next(iter(self._cells[at]), "")

    def _titles(self, among: list[int]) -> str | Phrase:
        return first_few([self.title(at) for at in among or range(len(self._names))])

    def _all(self, at: int, test: Callable[[str], object]) -> bool:
        return all(map(test, self._cells[at]))

    def _mostly(self, at: int, test: Callable[[str], object]) -> bool:
        return 2 * sum(map(bool, map(test, self._cells[at]))) > len(self._cells[at])

    def _is_prose(self, at: int) -> bool:
        cells = self._cells[at]
        words = sum(len(_WORD.findall(cell[:200])) for cell in cells)
        return bool(cells) and words >= _WORDS_IN_PROSE * len(cells) and not self._mostly(at, looks_like_date)

    def _numbers(self, at: int) -> set[int]:
        return {number for number in map(number_in, self._cells[at]) if number is not None}

    def _could_be_numeric_labels(self, at: int) -> bool:
        numbers = list(map(number_in, self._cells[at]))
        return None not in numbers and numbers != sorted(self._numbers(at))  # A rising series is row numbers.


def _is_date_or_stamp(cell: str) -> bool:
    return looks_like_date(cell) or bool(re.fullmatch(r"[0-9]{8,13}(?:\.[0-9]+)?", cell.strip()))
