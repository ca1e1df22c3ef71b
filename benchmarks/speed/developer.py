"""Hooks, tables and the estimator, at 10,000 rows and at ten times that."""

import asyncio
import sys
from itertools import cycle, islice
from statistics import median

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.speed.common import one_core, report, rows, seconds, serving
from benchmarks.speed.community import BURST, watch
from moodbayes import Analyzer
from moodbayes.sklearn import TextClassifier


def run(corpora, scratch):
    pairs = rows(corpora, "t[er]*/en_*.csv")
    print(f"Analyzer(':memory:'): {seconds(Analyzer, ':memory:'):.2f} s")
    with one_core(), Analyzer(":memory:") as analyzer:
        for size in (10_000, 100_000):
            texts, labels = zip(*islice(cycle(pairs), size), strict=True)
            print(f"{size:,} rows: verdict_table {seconds(analyzer.verdict_table, pd.Series(texts)):.2f} s")
            models = TextClassifier(), make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LinearSVC())
            report("  fit", *(seconds(each.fit, texts, labels) for each in models), "tf-idf + SVM", "s", 2)
            report("  predict", *(seconds(each.predict, texts) for each in models), "tf-idf + SVM", "s", 2)
    asyncio.run(_hooks([text for text, _ in pairs if not text.startswith("/")], scratch))


async def _hooks(texts, scratch):
    host = sys.executable, "-m", "benchmarks.speed.host_bot"
    async with (
        serving(scratch / "a.db", (*host, "hooks")) as (hooked, _),
        serving(scratch / "b.db", host) as (plain, _),
    ):
        groups = []
        for telegram in (hooked, plain):
            admin = telegram.person()
            groups.append((telegram, telegram.group(admin, bot="administrator")))
            await admin.ask("/settings mode watch", to=groups[-1][1])
        turns = [[await watch(*each, texts[at * BURST :][:BURST]) for each in groups] for at in range(3)]
    report("watching with a filter and a hook", *map(median, zip(*turns, strict=True)), "without", "a second")
