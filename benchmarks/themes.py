"""How well reports find themes and rises, and how fast: python -m benchmarks.themes CORPORA [quality rising speed]"""

import random
import sys
import tempfile
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

from sklearn.metrics import normalized_mutual_info_score

from benchmarks.speed.common import MOODBAYES, rows, run_process, write_csv
from benchmarks.streams import airline_streams, days_of, new_subjects, read_csv
from moodbayes import Analyzer

TRIALS, SHUFFLES, PLANTED = 100, 200, 20
PEER = """
import csv, sys, jieba
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
texts = [row["text"] for row in csv.DictReader(open(sys.argv[1], encoding="utf-8"))]
options = {"tokenizer": jieba.lcut, "token_pattern": None} if sys.argv[2] == "jieba" else {"stop_words": "english"}
NMF(14, init="nndsvd", random_state=0).fit_transform(TfidfVectorizer(min_df=2, **options).fit_transform(texts))
"""


def quality(analyzer, corpora, _folder):
    scores = {}
    for path in sorted(corpora.glob("tags/*.csv")):
        table = read_csv(path)[:2000]
        labels = [row["label"] for row in table]
        themes = analyzer.report([row["text"] for row in table], themes=len(set(labels))).themes
        of_rows = {row: number for number, theme in enumerate(themes) for row in theme.rows}
        scores[path.stem] = 100 * normalized_mutual_info_score(
            labels, [of_rows.get(at, -1) for at in range(len(table))]
        )
    print("NMI:", *(f"{name} {score:.1f};" for name, score in scores.items()), f"mean {mean(scores.values()):.1f}")


def rising(analyzer, corpora, _folder):
    streams, subjects, chance = list(airline_streams(corpora).values()), new_subjects(corpora), random.Random(0)
    days = [
        (stream, day)
        for stream in streams
        for day, size in days_of(stream).items()
        if 150 <= size <= 300 and day > stream[0]["date"] + timedelta(days=1)
    ]
    for name, ends_that_day, is_asked in (("last day, named", 1, 1), ("last day", 1, 0), ("any day", 0, 0)):
        first = listed = 0
        for stream, day in islice(cycle(days), TRIALS):
            own = [row for row in stream if not ends_that_day or row["date"] < day + timedelta(days=1)]
            texts = [row["text"] for row in own] + chance.sample(chance.choice(subjects), PLANTED)
            dates = [row["date"] for row in own] + [day + timedelta(days=chance.random()) for _ in range(PLANTED)]
            found = analyzer.report(texts, dates, since=day if is_asked else None).rising
            hits = [sum(row >= len(own) for row in theme.rows) >= max(8, len(theme.rows) / 2) for theme in found]
            first, listed = first + any(hits[:1]), listed + any(hits)
        print(f"Planted ({name}): first in {first / TRIALS:.0%}, listed in {listed / TRIALS:.0%}", flush=True)
    alarms = 0
    for number, stream in enumerate(islice(cycle(streams), SHUFFLES)):
        dates = chance.sample([row["date"] for row in stream], len(stream))
        since = chance.choice(list(days_of(stream))[1:]) if number // len(streams) % 2 else None
        report = analyzer.report([row["text"] for row in stream], dates, since=since)
        alarms += bool(report.rising or report.findings.change.is_real)
    print(f"Shuffled: a rise or a real change in {alarms} of {SHUFFLES}")


def speed(_analyzer, corpora, folder):
    for language in ("zh", "en"):
        pairs = rows(corpora, f"*/{language}_*.csv")
        for size in (10_000, 100_000):
            path = write_csv(folder / "texts.csv", islice(cycle(pairs), size))
            ours, memory = run_process([*MOODBAYES, "--db", folder / "db", "report", path, "--out", folder / "r.html"])
            print(f"{language} {size:,}: {ours:.1f} s, {memory:.0f} MB")
            for tokens in ("jieba", "its own tokens")[: 1 + (language == "en")]:
                theirs, _ = run_process([sys.executable, "-c", PEER, path, tokens])
                print(f"  tf-idf + NMF with {tokens}: {theirs:.1f} s, ratio {theirs / ours:.1f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Analyzer(Path(name, "db")) as opened:
        for part in sys.argv[2:] or ("quality", "rising", "speed"):
            {"quality": quality, "rising": rising, "speed": speed}[part](opened, Path(sys.argv[1]), Path(name))
