"""What true but one-sided lessons do to other verdicts: `python -m benchmarks.lessons CORPORA_FOLDER`."""

import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import click

from benchmarks.accuracy import HELD_OUT_ROWS, Rows, files, labelling, mean_f1, table
from moodbayes import Analyzer
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.starter.corpora import read_examples

CORRECTIONS = 200


def with_labels(rows: Rows, *labels: str) -> Rows:
    return [row for row in rows if row.label in labels]


def trials(corpora: Path) -> Iterator[tuple[str, Rows, list[Rows], Rows]]:
    """A name, the domain's held-out rows, the files to import and the corrections to make."""
    for domain in ("zh_takeaway", "en_airline"):
        rows = read_examples(corpora / "unseen" / f"{domain}.csv")
        own, rest = rows[:HELD_OUT_ROWS], rows[HELD_OUT_ROWS:]
        yield f"{domain}: negative and positive rows", own, [with_labels(rest, "negative", "positive")], []
        yield (
            f"{domain}: positive, then negative",
            own,
            [with_labels(rest, "positive"), with_labels(rest, "negative")],
            [],
        )
        yield f"{domain}: negative rows alone", own, [with_labels(rest, "negative")], []
        yield f"{domain}: 1,500 rows of any label", own, [rest[:1500]], []
        for label in SENTIMENTS:
            if corrections := with_labels(rest, label)[:CORRECTIONS]:
                yield f"{domain}: {CORRECTIONS} corrections to {label}", own, [], corrections


def changes(analyzer: Analyzer, chat: int, own: Rows, general: list[Rows], imports: list[Rows], corrections: Rows):
    predict = labelling(analyzer.classify_many, chat=chat)
    before = mean_f1(predict, [own]), mean_f1(predict, general)
    for rows in imports:
        analyzer.train([row[:2] for row in rows], chat=chat)
    for row in corrections:
        analyzer.learn(row.text, row.label, chat=chat)
    return mean_f1(predict, [own]) - before[0], mean_f1(predict, general) - before[1]


@click.command(help=__doc__)
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
def main(corpora: Path) -> None:
    lines, numbers = [], count()
    with tempfile.TemporaryDirectory() as folder:
        for name, own, imports, corrections in trials(corpora):
            general, line = list(files(corpora, f"test/{name[:2]}_*").values()), [name]
            for chat in (1, 0):
                with Analyzer(Path(folder, f"{next(numbers)}.db")) as analyzer:
                    line += changes(analyzer, chat, own, general, imports, corrections)
            lines.append(line)
    table(["change in macro-F1", "chat: own domain", "test/", "shared: own domain", "test/"], *lines)


if __name__ == "__main__":
    main()
