"""The words that get a vector, and the texts that the vectors are fitted to."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

from moodbayes.insights.clauses import HAN, cut
from moodbayes.starter.corpora import Example, read_folder, training_examples

CHINESE_WORDS, TEXTS_FITTED = 75_000, 36_000
_FEWEST_USES = 2
_LENGTHS = {"en": range(20, 160), "zh": range(8, 50)}


def examples_in(corpora: Path) -> list[Example]:
    support = read_folder(corpora / "support")
    sources = {each.source for each in support}
    return [each for each in training_examples(corpora) if each.source not in sources] + support


def fitting_examples(examples: Sequence[Example], language: str) -> list[Example]:
    """Short ones, drawn evenly enough from the sources that no large one decides everything."""
    fitting = [
        each
        for each in examples
        if len(each.text) in _LENGTHS[language] and bool(HAN.search(each.text)) == (language == "zh")
    ]
    sizes, chance = Counter(each.source for each in fitting), random.Random(0)
    fitting.sort(key=lambda each: chance.random() * sizes[each.source] ** 0.6)
    return fitting[:TEXTS_FITTED]


def word_counts(examples: Sequence[Example]) -> Counter[str]:
    clauses = cut([each.text for each in examples])
    return Counter(map(clauses.vocabulary.__getitem__, clauses.words.tolist()))


def english_words(counts: Counter[str], encoder_words: Iterable[str]) -> list[str]:
    used = (word for word, number in counts.most_common() if number >= _FEWEST_USES)
    words = dict.fromkeys((*used, *sorted(encoder_words)))
    return [word for word in words if re.fullmatch(r"[a-z]{1,20}(?:'[a-z]{1,2})?", word)]


def chinese_words(counts: Counter[str]) -> list[str]:
    """The commonest in the corpora and in jieba's dictionary together."""
    together = Counter({word: frequency for word, (frequency, _) in jieba_dictionary().items()})
    together.update({word: 20 * number for word, number in counts.items() if number >= _FEWEST_USES})
    return [word for word, _ in together.most_common() if all(map(HAN.match, word))][:CHINESE_WORDS]


def jieba_dictionary() -> dict[str, tuple[int, str]]:
    """Each word's frequency and word class."""
    lines = (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines()
    return {word: (int(frequency), word_class) for word, frequency, word_class in map(str.split, lines)}
