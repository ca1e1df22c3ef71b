"""The bot's engine as a scikit-learn estimator over raw texts."""

from collections.abc import Iterable
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from moodbayes import columns
from moodbayes.classifier.arrays import Floats
from moodbayes.classifier.choice import RecipeChoice, RecipeName
from moodbayes.classifier.classic.options import FeatureKind, ScoreName
from moodbayes.classifier.labels import MAX_LABELS, MIN_LABELS, Labels
from moodbayes.classifier.layers import Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.sentiment import SENTIMENTS, parse_sentiment
from moodbayes.columns import InputError
from moodbayes.services.verdicts import must_all_fit
from moodbayes.starter import load_starter


class TextClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Naive Bayes for Chinese and English texts, with 2 to 100 labels of any type.

    `recipe` is "tags", "tuned" (for sentiment labels), "textbook" or "bestwords". With `starter`, "tuned" begins from
    the shipped model. `kind`, `score_name` and `best` are options of "bestwords".
    """

    def __init__(
        self,
        recipe: RecipeName = "tags",
        *,
        starter: bool = False,
        kind: FeatureKind = "words",
        score_name: ScoreName = "chi2",
        best: int = 1500,
    ) -> None:
        self.recipe = recipe
        self.starter = starter
        self.kind = kind
        self.score_name = score_name
        self.best = best

    def fit(self, X: Iterable[str], y: Iterable[Any]) -> Self:  # noqa: N803
        texts, labels = _examples(X, y)
        self._begin(labels)
        return self._learn(texts, labels)

    def partial_fit(self, X: Iterable[str], y: Iterable[Any], classes: Iterable[Any] | None = None) -> Self:  # noqa: N803
        """The first call fixes the labels: `classes`, or else those in `y`."""
        texts, labels = _examples(X, y)
        if not hasattr(self, "classes_"):
            self._begin(labels if classes is None else columns.labels(classes))
        elif classes is not None and set(columns.labels(classes)) != set(self._names):
            raise InputError("classes must stay as they were in the first call.")
        return self._learn(texts, labels)

    def predict_proba(self, X: Iterable[str]) -> Floats:  # noqa: N803
        """A column for each of `classes_`."""
        check_is_fitted(self)
        order = [self._model.labels.index(name) for name in self._names.values()]
        wanted = self._model.probabilities(_texts(X))[:, order] + np.finfo(float).tiny
        shares: Floats = wanted / wanted.sum(axis=1, keepdims=True)
        return shares

    def predict(self, X: Iterable[str]) -> NDArray[Any]:  # noqa: N803
        likeliest = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[likeliest]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """The counts, without the recipe's shipped tables."""
        state = dict(super().__getstate__())
        if model := state.pop("_model", None):
            state["_counts"] = model.labels, model.recipe.version, model.layers
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        counts = state.pop("_counts", None)
        super().__setstate__(state)
        if counts:
            labels, version, layers = counts
            self._model = Model(self._choice.build(labels), layers)
            if self._model.recipe.version != version:
                raise InputError("This was fitted by a moodbayes that reads texts differently. Fit it again.")

    def _begin(self, labels: list[Any]) -> None:
        options = ("recipe", RecipeName), ("kind", FeatureKind), ("score_name", ScoreName)
        for name, choices in options:
            if getattr(self, name) not in get_args(choices):
                raise InputError(f"{name} must be one of {', '.join(get_args(choices))}.")
        if self.starter and self.recipe != "tuned":
            raise InputError('The starter needs recipe="tuned".')
        check_classification_targets(labels)
        classes = np.unique(np.array(labels))
        if not MIN_LABELS <= len(classes) <= MAX_LABELS:
            raise InputError(f"There must be {MIN_LABELS} to {MAX_LABELS} classes, not {len(classes)}.")
        names = _sentiments(classes.tolist()) if self.recipe == "tuned" else tuple(map(str, range(len(classes))))
        self._choice = RecipeChoice(self.recipe, self.kind, self.score_name, self.best)
        layers = Layers.of_starter(load_starter().segment) if self.starter else None
        self._model = Model(self._choice.build(SENTIMENTS if self.recipe == "tuned" else names), layers)
        self._names = dict(zip(classes.tolist(), names, strict=True))
        self.classes_: NDArray[Any] = classes

    def _learn(self, texts: list[str], labels: list[Any]) -> Self:
        if not set(labels) <= self._names.keys():
            raise InputError("y has a label that the first call did not. Name them all there, with classes=.")
        self._model = self._model.learned(texts, [self._names[label] for label in labels])
        return self


def _texts(given: object) -> list[str]:
    texts = columns.texts(given)
    must_all_fit(texts)
    return texts


def _examples(given_texts: object, given_labels: object) -> tuple[list[str], list[Any]]:
    texts, labels = _texts(given_texts), columns.labels(given_labels)
    if len(texts) != len(labels) or not texts:
        raise InputError(f"There must be texts, and a label for each: got {len(texts)} and {len(labels)}.")
    return texts, labels


def _sentiments(classes: list[Any]) -> Labels:
    names = tuple(parse_sentiment(str(each)) or "" for each in classes)
    if "" in names or len(set(names)) < len(names):
        raise InputError(f'recipe="tuned" takes the labels {", ".join(SENTIMENTS)}, each in one spelling.')
    return names
