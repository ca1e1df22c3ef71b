"""Sorts the vector table's words into kinds, from a few listed ones, their embeddings and their grammar."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, Ridge

from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.lexicon import shipped_lexicon
from moodbayes.classifier.tuned.tokens import tokenize
from moodbayes.classifier.word_vectors import Kind, Vectors
from moodbayes.insights.clauses import Clauses
from moodbayes.starter import FOLDER
from moodbayes.starter.vector_sources import jieba_dictionary

_LISTED_KINDS = {kind.name.lower(): kind for kind in Kind} | {"subject": Kind.OTHER}
_ORDINARY_WORDS = slice(300, 20_000)
_ORDINARY_DRAWN = 2500
_FEWEST_USES, _NOUN_FROM = 15, 0.12
_DETERMINERS = "the a an my your our their his this no"
_LINKING = "is was are were has have had and of in on at for to with from that i it"
# How jieba's word classes start. Here x is a word that it does not list.
_NOUN_CLASSES, _CONTENT_CLASSES = ("n", "j", "vn", "an"), ("v", "a", "l", "b", "s", "x")
_VERB_WEIGHT, _FUNCTION_WEIGHT, _SINGLE_CHARACTER_WEIGHT = 0.45, 0.2, 0.6


def english_kinds(words: Sequence[str], embeddings: Vectors, corpus: Clauses) -> NDArray[np.uint8]:
    """A noun is what follows "the" or "my" often, or has an embedding like those that do."""
    uses, evidence = np.bincount(corpus.words), _noun_evidence(corpus)
    by_word = {word: evidence[at] / uses[at] for at, word in enumerate(corpus.vocabulary) if uses[at] >= _FEWEST_USES}
    common = [at for at, word in enumerate(words) if word in by_word]
    shares = np.minimum([by_word[words[at]] for at in common], 3 * _NOUN_FROM)
    predicted = Ridge(0.3).fit(embeddings[common], shares).predict(embeddings)
    predicted[common] = shares
    return _kinds(
        words,
        embeddings,
        np.where(predicted >= _NOUN_FROM, Kind.NOUN, np.where(_valences(words) > 1, Kind.QUALITY, Kind.OTHER)),
    )


def chinese_kinds(words: Sequence[str], embeddings: Vectors) -> tuple[NDArray[np.uint8], Vectors]:
    """And how much each word says of a text's subject, which in Chinese the embedding hardly tells."""
    dictionary, listed = jieba_dictionary(), _listed()
    classes = [dictionary.get(word, (0, "x"))[1] for word in words]
    is_noun = np.array([each.startswith(_NOUN_CLASSES) for each in classes])
    is_content = is_noun | [each.startswith(_CONTENT_CLASSES) for each in classes]
    weights = np.where(is_noun, 1, np.where(is_content, _VERB_WEIGHT, _FUNCTION_WEIGHT))
    weights *= [_SINGLE_CHARACTER_WEIGHT if len(word) == 1 else 1 for word in words]
    weights[[listed.get(word, Kind.FILLER) >= Kind.QUALITY for word in words]] = 1
    is_adjective = np.array([each == "a" for each in classes])
    by_grammar = np.select([is_noun, is_adjective, is_content], [Kind.NOUN, Kind.QUALITY, Kind.OTHER], Kind.GENERIC)
    return _kinds(words, embeddings, by_grammar), weights.astype(np.float32)


def _kinds(words: Sequence[str], embeddings: Vectors, by_grammar: NDArray[np.int64]) -> NDArray[np.uint8]:
    listed, ordinary = (
        _listed(),
        set(random.Random(0).sample(words[_ORDINARY_WORDS], min(_ORDINARY_DRAWN, len(words[_ORDINARY_WORDS])))),
    )
    known = [
        at for at, word in enumerate(words) if listed.get(word) != Kind.GENERIC and (word in listed or word in ordinary)
    ]
    model = LogisticRegression(C=20, max_iter=300, class_weight={Kind.FILLER: 2, Kind.SENTIMENT: 5, Kind.OTHER: 1})
    model.fit(
        embeddings[known],
        [kind if (kind := listed.get(words[at], Kind.OTHER)) < Kind.GENERIC else Kind.OTHER for at in known],
    )
    (filler, sentiment, _), valences = model.predict_proba(embeddings).T, np.abs(_valences(words))
    kinds, is_noun = by_grammar.astype(np.uint8), by_grammar == Kind.NOUN
    kinds[(filler > 0.7) & ~is_noun] = Kind.FILLER
    kinds[(sentiment > 0.35) & (sentiment * valences > np.where(is_noun, 1, 0.5))] = Kind.SENTIMENT
    for at, word in enumerate(words):
        if word in listed:
            kinds[at] = Kind.NOUN if listed[word] == Kind.OTHER and is_noun[at] else listed[word]
    return kinds


def _noun_evidence(corpus: Clauses) -> NDArray[np.int64]:
    """How often each word ends a phrase of two or three words that starts with a determiner."""
    is_determiner, is_linking = (
        np.array([word in listed.split() for word in corpus.vocabulary])[corpus.words]
        for listed in (_DETERMINERS, _LINKING)
    )
    continues = np.roll(corpus.follows & ~is_linking, -1)
    after = np.roll(is_determiner, 1) & corpus.follows
    after |= np.roll(after & continues, 1)
    return np.bincount(corpus.words[after & ~continues], minlength=len(corpus.vocabulary))


def _valences(words: Sequence[str]) -> NDArray[np.int64]:
    """Of the last phrase in each."""
    lexicon, tokens = shipped_lexicon(), tokenize(fold(words))
    found: NDArray[np.int64] = lexicon.valences[lexicon.find(tokens)][tokens.edges[1 : len(words) + 1] - 1]
    return found


def _listed() -> dict[str, Kind]:
    lines = (FOLDER / "word_kinds.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {word: _LISTED_KINDS[kind] for kind, *words in rows for word in words}
