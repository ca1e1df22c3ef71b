import csv
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from moodbayes.classifier.classic.bestwords import BestWords
from moodbayes.classifier.classic.tokens import cut, pair_names
from moodbayes.classifier.counting import count_words, segment_of
from moodbayes.classifier.labels import class_numbers
from moodbayes.classifier.layers import Change
from moodbayes.classifier.model import Model
from moodbayes.classifier.ranking import Ranking
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.table import Table
from moodbayes.errors import MoodbayesError
from tests.test_textbook import CLASSIC, EXAMPLES, TEXTS, needs_corpora, quick, taught

MEASURES = {"chi2": BigramAssocMeasures.chi_sq, "pmi": BigramAssocMeasures.pmi}
KINDS = st.sampled_from(["words", "collocations", "both"])
SCORES = st.sampled_from(list(MEASURES))
# Two words in every class, because nltk divides by zero on fewer.
SEED = [(text, label) for label in SENTIMENTS for text in ("very plain", "plain enough")]
EVERYTHING = 1_000_000


def phones(part):
    with (CLASSIC / f"phones.{part}.csv").open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def nltk_collocations(examples, score, number):
    pairs = set()
    for label in SENTIMENTS:
        texts = cut([text for text, given_label in examples if given_label == label])
        finder = BigramCollocationFinder.from_documents([word for word in text if word.strip()] for text in texts)
        pairs.update(map(" ".join, finder.nbest(MEASURES[score], number)))
    return pairs


def nltk_scores(examples, kind, score, number):
    pairs = set() if kind == "words" else nltk_collocations(examples, score, number)
    by_class = {label: Counter() for label in SENTIMENTS}
    for text, label in examples:
        [tokens] = cut([text])
        by_class[label].update(() if kind == "collocations" else tokens)
        by_class[label].update(pair for pair in pair_names(tokens) if pair in pairs)
    overall = sum(by_class.values(), Counter())

    def part(term, counts):
        marginals = counts[term], (overall[term], counts.total()), overall.total()
        if score == "pmi":
            return counts[term] and counts[term] * BigramAssocMeasures.pmi(*marginals)
        return 0 if len(overall) == 1 else BigramAssocMeasures.chi_sq(*marginals)

    return {term: sum(part(term, counts) for counts in by_class.values()) for term in overall}


def ranking(model):
    return Ranking(model.recipe, model.layers.words)


def ranked(model):
    return {term.term: term.score for term in ranking(model).top(EVERYTHING)}


@needs_corpora
def test_phone_reviews_give_the_oracle():
    model = taught(BestWords(SENTIMENTS, "words", "chi2", 1500, 1000), phones("train"))
    top = [(term.term, round(term.score, 2)) for term in ranking(model).top(5)]
    assert top == [("垃圾", 403.36), ("很", 286.99), ("售后", 244.03), ("买", 209.18), ("打电话", 191.09)]
    assert model.evaluate(*zip(*phones("test"), strict=True)).accuracy == pytest.approx(0.872, abs=0.0005)


@needs_corpora
@pytest.mark.parametrize("score", MEASURES)
def test_collocations_of_phone_reviews_are_nltks(score):
    examples = phones("train")
    model = taught(BestWords(SENTIMENTS, "collocations", score, 1500, 1000), examples)
    assert set(ranked(model)) == nltk_collocations(examples, score, 1000)


@quick
@given(EXAMPLES, EXAMPLES, EXAMPLES, KINDS, SCORES, st.integers(1, 6))
def test_ranking_agrees_with_nltk_after_learning_and_undoing(shared, undone, chat, kind, score, number):
    recipe = BestWords(SENTIMENTS, kind, score, 5, number)
    texts, labels = zip(*undone, strict=True)
    classes = class_numbers(SENTIMENTS, labels)
    lesson = Change.of(segment_of(Table.empty(3), classes), count_words(recipe, texts, classes), imported=True)
    model = taught(recipe, SEED + shared).plus(lesson, into_chat=True)
    assert ranked(model) == pytest.approx(nltk_scores(SEED + shared + undone, kind, score, number), abs=1e-8)
    model = model.learned(*zip(*chat, strict=True), into_chat=True).plus(-lesson, into_chat=True)
    assert ranked(model) == pytest.approx(nltk_scores(SEED + shared + chat, kind, score, number), abs=1e-8)


@quick
@given(EXAMPLES, st.lists(TEXTS, min_size=1, max_size=5), KINDS, SCORES, st.integers(1, 12))
def test_is_multinomial_bayes_on_the_presence_of_the_best_terms(examples, texts, kind, score, best):
    model = taught(BestWords(SENTIMENTS, kind, score, best, 4), SEED + examples)
    known, labels = zip(*SEED, *examples, strict=True)
    chosen = [term.term for term in ranking(model).top(best)]
    vectorizer = CountVectorizer(analyzer=lambda words: [*words, *pair_names(words)], vocabulary=chosen, binary=True)
    expected = (
        MultinomialNB().fit(vectorizer.transform(cut(known)), labels).predict_proba(vectorizer.transform(cut(texts)))
    )
    assert np.allclose([list(verdict.probabilities.values()) for verdict in model.classify(texts)], expected)


def test_the_selected_set_follows_feedback():
    model = taught(
        BestWords(SENTIMENTS, "words", "chi2", 2, 1),
        [("好", "positive"), ("差", "negative")] * 3 + [("赞", "positive")],
    )
    assert [verdict.unsure for verdict in model.classify(["好", "赞"])] == [False, True]
    model = model.learned(["赞"] * 5, ["positive"] * 5, into_chat=True)
    assert [verdict.unsure for verdict in model.classify(["好", "赞"])] == [True, False]


def test_pairs_step_over_spaces_and_never_cross_texts():
    examples = [("not good", "negative"), ("too slow", "negative"), ("very good", "positive")]
    assert set(ranked(taught(BestWords(SENTIMENTS, "collocations", "chi2", 9, 9), examples))) == {
        text for text, _ in examples
    }


def test_a_pair_is_explained_once_and_shared_by_its_words():
    model = taught(
        BestWords(SENTIMENTS, "collocations", "chi2", 9, 9), [("not good", "negative"), ("very good", "positive")]
    )
    first, second, *repeats = model.explain("not good, not good").evidence
    assert first.base == second.base == pytest.approx([np.log(2) / 4, 0, -np.log(2) / 4])
    assert [any(word.base) for word in repeats] == [False, False]


@pytest.mark.parametrize("kind", ["words", "collocations", "both"])
@pytest.mark.parametrize("score", MEASURES)
@pytest.mark.parametrize("text", [None, "", "ha", "ha ha ha"])
def test_next_to_no_data_is_unsure(kind, score, text):
    recipe = BestWords(SENTIMENTS, kind, score, 1, 1)
    model = Model(recipe) if text is None else taught(recipe, [(text, "positive")])
    assert model.classify(["ha ha"])[0].unsure
    assert not any(any(word.base) for word in model.explain("ha ha").evidence)
    assert Ranking(recipe, Model(recipe).layers.words).top(3) == []


@pytest.mark.parametrize(("best", "collocations"), [(0, 1), (1, 0), (-5, 1)])
def test_refuses_to_select_nothing(best, collocations):
    with pytest.raises(MoodbayesError, match="1 or more"):
        BestWords(SENTIMENTS, "both", "chi2", best, collocations)
