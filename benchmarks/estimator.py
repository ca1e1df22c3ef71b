"""TextClassifier beside scikit-learn's own, cross-validated: python -m benchmarks.estimator CORPORA_FOLDER"""

import sys
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.peers import chinese_words
from benchmarks.streams import read_csv
from moodbayes.sklearn import TextClassifier


def main(corpora):
    print("| Accuracy | TextClassifier | tf-idf and a linear SVM | MultinomialNB |")
    for path in sorted(corpora.glob("tags/*.csv")):
        texts, labels = zip(*((row["text"], row["label"]) for row in read_csv(path)), strict=True)
        words = {"tokenizer": chinese_words, "token_pattern": None} if path.stem.startswith("zh") else {}
        models = (
            TextClassifier(),
            make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **words), LinearSVC()),
            make_pipeline(CountVectorizer(**words), MultinomialNB()),
        )
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        scores = (cross_val_score(model, texts, labels, cv=folds).mean() for model in models)
        print(f"| {path.stem} |", *(f"{100 * score:.1f} |" for score in scores), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
