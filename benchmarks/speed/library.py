"""The Python API and the command line beside the peers, on one store, tokenising included."""

import asyncio
import gc
import logging
import sys
import time
from statistics import median

import jieba
import rjieba
from river import compose, feature_extraction, naive_bayes
from snownlp import SnowNLP

from benchmarks import peers
from benchmarks.speed.common import MOODBAYES, one_core, report, rows, run_process, seconds, serving, write_csv
from moodbayes import Analyzer

TRAINING_ROWS = 100_000
REPEATS = 5


def run(corpora, scratch):
    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()
    chinese, english = ([text for text, _ in rows(corpora, f"test/{name}.csv")] for name in ("zh_weibo", "en_reddit"))
    with one_core(), Analyzer(scratch / "starter.db") as analyzer:
        _batches(analyzer, corpora, chinese, english)
        _single(analyzer, chinese[:1000])
        _training(rows(corpora, "train/zh_*.csv")[:TRAINING_ROWS], scratch)
        _start_up(scratch / "starter.db")


def _batches(analyzer, corpora, chinese, english):
    def fasttext(source, tokenize):
        return peers.fasttext(*zip(*rows(corpora, f"train/{source}.csv"), strict=True), tokenize)

    tweets = [text for text, _ in rows(corpora, "unseen/en_airline.csv")]
    races = [
        ("Chinese batch", chinese, "fastText + jieba", fasttext("zh_weibo", jieba.lcut)),
        ("Chinese batch", chinese, "fastText + rjieba", fasttext("zh_weibo", rjieba.cut)),
        ("English batch", english, "fastText + str.split", fasttext("en_reddit", str.split)),
        ("English batch, airline tweets", tweets, "fastText + str.split", fasttext("en_reddit", str.split)),
        ("English batch", english, "fastText + TweetTokenizer", fasttext("en_reddit", peers.english_words)),
        ("English batch", english, "VADER", peers.vader()),
    ]
    for what, texts, peer, theirs in races:
        # In turns, so that a disturbance falls on both. Neither side remembers whole messages.
        turns = [(seconds(analyzer.classify_many, texts), seconds(theirs, texts)) for _ in range(REPEATS)]
        report(what, *(len(texts) / median(side) for side in zip(*turns, strict=True)), peer, "a second")


def _single(analyzer, texts):
    assert 0 <= SnowNLP("热身").sentiments <= 1
    ours = median(seconds(analyzer.classify, text) for text in texts)
    theirs = median(seconds(lambda text: SnowNLP(text).sentiments, text) for text in texts)
    print(f"one message, median: {ours * 1e6:.0f} µs; SnowNLP {theirs * 1e6:,.0f}; {theirs / ours:.1f} times faster")


def _training(pairs, scratch):
    gc.freeze()  # Neither side should pay for looking through the other peers' models.
    theirs = len(pairs) / seconds(_train_river, pairs)
    with Analyzer(scratch / "api.db") as analyzer:
        ours = len(pairs) / seconds(analyzer.train, pairs)
    report("training, Python API", ours, theirs, "River + jieba", "rows a second")
    Analyzer(scratch / "command.db").close()
    taken, memory = run_process(
        [*MOODBAYES, "train", write_csv(scratch / "rows.csv", pairs), "--db", scratch / "command.db"]
    )
    report(f"training, command line, {memory:.0f} MB", len(pairs) / taken, theirs, "River + jieba", "rows a second")


def _train_river(pairs):
    words = feature_extraction.BagOfWords(tokenizer=jieba.cut, strip_accents=False)
    river = compose.Pipeline(words, naive_bayes.MultinomialNB())
    for text, label in pairs:
        river.learn_one(text, label)


def _start_up(db):
    def typical(*command):
        return map(median, zip(*(run_process(command) for _ in range(REPEATS)), strict=True))

    theirs, their_memory = typical(sys.executable, "-c", "import snownlp; snownlp.SnowNLP('今天很开心').sentiments")
    api, _ = typical(sys.executable, "-c", f"import moodbayes; moodbayes.Analyzer('{db}').classify('今天很开心')")
    command, _ = typical(*MOODBAYES, "classify", "今天很开心", "--db", db)
    bot = median(asyncio.run(_first_verdict(db)) for _ in range(REPEATS))
    for interface, ours in {"Python API": api, "command line": command, "bot": bot}.items():
        report(f"start to first verdict, {interface}", ours, theirs, "SnowNLP", "s", 2)
    print(f"SnowNLP's memory: {their_memory:.0f} MB")


async def _first_verdict(db):
    async with serving(db, wait=False) as (telegram, _):
        start = time.perf_counter()
        await telegram.person().ask("今天很开心")
        return time.perf_counter() - start
