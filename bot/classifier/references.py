"""scikit-learn's classifiers, to set the recipes' figures against. None of them can be the bot's model."""

from collections.abc import Sequence
from importlib.util import find_spec

from moodbayes.classifier.classic.tokens import Tokens, pair_names
from moodbayes.classifier.labels import Label


def references_installed() -> bool:
    return find_spec("sklearn") is not None


def reference_predictions(
    training: Sequence[Tokens], labels: Sequence[Label], test: Sequence[Tokens]
) -> dict[str, list[Label]]:
    """Bernoulli NB sees which words are present; the linear models see tf-idf of words and word pairs."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import BernoulliNB
    from sklearn.svm import LinearSVC

    presence = CountVectorizer(analyzer=list, binary=True)
    tf_idf = TfidfVectorizer(analyzer=lambda tokens: [*tokens, *pair_names(tokens)], sublinear_tf=True)
    linear = {"logistic regression": LogisticRegression(C=10, max_iter=1000), "linear SVM": LinearSVC(random_state=0)}
    predictions = {}
    for vectorizer, classifiers in ((presence, {"Bernoulli NB": BernoulliNB()}), (tf_idf, linear)):
        known, unknown = vectorizer.fit_transform(training), vectorizer.transform(test)
        for name, classifier in classifiers.items():
            predictions[name] = classifier.fit(known, labels).predict(unknown).tolist()
    return predictions
