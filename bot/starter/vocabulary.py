"""Chooses the lexicon's phrases and gathers what is known of each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.resources import files

import numpy as np

from moodbayes.classifier.tuned.characters import EMOJI_RANGES, HAN_RANGES, MODIFIER, fold, spell
from moodbayes.classifier.tuned.lexicon import MAX_PHRASES, QUESTION, ROLES, STOP, phrase_keys, slots_of
from moodbayes.starter import FOLDER
from moodbayes.starter.corpora import SUPPLEMENT, Example, read_folder

HAN = re.compile(f"[{HAN_RANGES}]")
_EMOJI = re.compile(f"[{EMOJI_RANGES}]")
_SPACE = re.compile(r"(?<=\w\w)_|_(?=\w\w)")
_EMOJI_VALENCES = {"negative": -2.0, "neutral": 0.0, "positive": 2.0}
_FEWEST_TEXTS = 3
_ASKABLE = 2500
_COMMON_IN_JIEBA, _DESCRIPTIVE_IN_JIEBA = 120, 15


def vader_valences() -> dict[str, float]:
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    return {word: float(mean) for word, mean, *_ in (line.split("\t") for line in lines) if _is_word(word)}


def seed_valences() -> dict[str, float]:
    """The seed words, and the emoji that the supplement labels by themselves."""
    lone = ((text.replace(MODIFIER, ""), label) for text, label, _ in read_folder(FOLDER / SUPPLEMENT))
    emoji = {text: _EMOJI_VALENCES[label] for text, label in lone if _EMOJI.fullmatch(text)}
    return emoji | {phrase: float(valence) for phrase, valence in _listed("seed_words.tsv").items()}


def face_phrases(phrases: Iterable[str]) -> list[str]:
    """The emoji and emoticons."""
    return [phrase for phrase in phrases if re.search(r"^\W|_", phrase)]


def phrase_roles(seeds: Iterable[str]) -> dict[str, int]:
    """A face is a stop, so that no negator reaches it, and 要不要 asks rather than denies."""
    starts = dict.fromkeys(word[0] for word in _chinese_words()[:_ASKABLE])
    questions = {f"{start}不{start}": QUESTION for start in starts}
    listed = {phrase: ROLES.index(role) for phrase, role in _listed("grammar.tsv").items()}
    return dict.fromkeys(face_phrases(seeds), STOP) | listed | questions


def choose_phrases(listed: Sequence[str], examples: Sequence[Example]) -> list[str]:
    """The listed phrases and the common words. Of two that would share a slot, the earlier stays."""
    phrases = [*listed, *english_words(examples, _FEWEST_TEXTS), *vader_valences(), *_chinese_words()]
    _, first = np.unique(slots_of(phrase_keys(phrases)[0]), return_index=True)
    return [phrases[place] for place in sorted(first)[:MAX_PHRASES]]


def stretched(word: str) -> list[str]:
    """How a word reads once a vowel or its last letter is drawn out, since repeats are cut to two.

    >>> stretched("love")
    ['loove', 'lovee']
    """
    return [word[: at + 1] + word[at:] for at, letter in enumerate(word) if letter in "aeiou" or at == len(word) - 1]


def _listed(name: str) -> dict[str, str]:
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("# ")]
    return {_SPACE.sub(" ", phrase): value for value, phrases in rows for phrase in phrases.split()}


def common_words(examples: Sequence[Example]) -> set[str]:
    """Short words must be commoner, or they would split everything."""
    counts = Counter(
        word for example in examples for word in re.findall(r"(?<![#@\w'’])[a-z]{3,15}\b", example.text.lower())
    )
    common = {word for word, uses in counts.items() if uses >= {3: 40, 4: 12}.get(len(word), 5)}
    return common | {word for word in vader_valences() if len(word) > 4}


def english_words(examples: Sequence[Example], fewest_texts: int) -> list[str]:
    """The commonest first."""
    folded = (spell(fold([example.text])) for example in examples)
    counts = Counter(word for text in folded for word in sorted(set(re.findall(r"\w+", text))) if _is_word(word))
    return [word for word, texts in counts.most_common() if texts >= fewest_texts]


def _chinese_words() -> list[str]:
    """jieba's common words and its adjectives and idioms, less short words that would hide a negator or a contrast."""
    rows = [line.split() for line in (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines()]
    return [
        word
        for word, frequency, tag in sorted(rows, key=lambda row: -int(row[1]))
        if int(frequency) >= (_DESCRIPTIVE_IN_JIEBA if tag in ("a", "ad", "an", "i", "l", "z") else _COMMON_IN_JIEBA)
        and tag not in ("m", "nrfg", "nrt", "ns", "nt")
        and re.fullmatch(f"[{HAN_RANGES}]{{1,4}}", word)
        and (len(word) == 4 or not re.search("[不没]|^[但却虽]", word))
    ]


def _is_word(text: str) -> bool:
    return re.fullmatch("[a-z]{2,}", text) is not None
