"""Other sentiment tools behind one interface: a function from texts to labels."""

import tempfile
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

Predict = Callable[[Sequence[str]], list[str]]
Tokenize = Callable[[str], list[str]]


def snownlp() -> Predict:
    from snownlp import SnowNLP

    return lambda texts: [_banded(SnowNLP(text).sentiments, 0.4, 0.6) for text in texts]


def vader() -> Predict:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = SentimentIntensityAnalyzer().polarity_scores
    return lambda texts: [_banded(scores(text)["compound"], -0.05, 0.05) for text in texts]


def fasttext(texts: Sequence[str], labels: Sequence[str], tokenize: Tokenize, **settings: float) -> Predict:
    """With word pairs, on one thread."""
    from fasttext import train_supervised

    def line(text: str) -> str:
        return " ".join(tokenize(text)).replace("\n", " ")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "train.txt"
        lines = (f"__label__{label} {line(text)}\n" for text, label in zip(texts, labels, strict=True))
        path.write_text("".join(lines), encoding="utf-8")
        model = train_supervised(str(path), wordNgrams=2, thread=1, verbose=0, **settings)
    return lambda texts: [best[0].removeprefix("__label__") for best in model.predict(list(map(line, texts)))[0]]


def svm(texts: Sequence[str], labels: Sequence[str], tokenize: Tokenize) -> Predict:
    """Linear, over tf-idf of words, word pairs, Han characters and their pairs."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    def features(text: str) -> list[str]:
        words = tokenize(text)
        han = [character for character in text if "\u3400" <= character <= "\u9fff"]
        return [*words, *map(" ".join, pairwise(words)), *han, *map("+".join, pairwise(han))]

    vectors = TfidfVectorizer(analyzer=features, binary=True, min_df=2)
    model = make_pipeline(vectors, LinearSVC(C=0.3, class_weight="balanced", random_state=0)).fit(texts, labels)
    return lambda texts: model.predict(texts).tolist()


def chinese_words(text: str) -> list[str]:
    import rjieba

    return rjieba.cut(text.lower())


def english_words(text: str) -> list[str]:
    return _tweet_tokenizer()(text)


@cache
def _tweet_tokenizer() -> Tokenize:
    from nltk.tokenize import TweetTokenizer

    return TweetTokenizer(preserve_case=False, reduce_len=True).tokenize


def _banded(score: float, low: float, high: float) -> str:
    return "negative" if score <= low else "positive" if score >= high else "neutral"
