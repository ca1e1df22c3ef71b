"""Labelling a workbook, beside pandas with openpyxl doing no more than reading and writing it."""

import sys
from itertools import cycle, islice

from benchmarks.speed.common import MOODBAYES, one_core, rows, run_process
from moodbayes import Analyzer
from moodbayes.files import write_rows

ROWS = 100_000
_COPY = "import sys, pandas; pandas.read_excel(sys.argv[1], engine='openpyxl').to_excel(sys.argv[2], engine='openpyxl')"


def run(corpora, scratch):
    source, out, db = scratch / "reviews.xlsx", scratch / "out.xlsx", scratch / "starter.db"
    texts = islice(cycle(text for text, _ in rows(corpora, "unseen/*.csv")), ROWS)
    write_rows(source, ["order", "text"], enumerate(texts))
    Analyzer(db).close()
    with one_core():
        ours, our_memory = run_process([*MOODBAYES, "classify", "--file", source, "--out", out, "--db", db])
        theirs, their_memory = run_process([sys.executable, "-c", _COPY, source, out])
    print(f"{ROWS:,} rows: {ours:.1f} s, {our_memory:.0f} MB; pandas {theirs:.1f} s, {their_memory:.0f} MB")
    print(f"{theirs / ours:.2f} times faster")
