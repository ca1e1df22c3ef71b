"""How well complaints are heard: python -m benchmarks.complaints CORPORA_FOLDER"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.streams import airline_streams
from moodbayes.classifier.layers import Layers
from moodbayes.classifier.model import Model
from moodbayes.classifier.tuned.recipe import Tuned
from moodbayes.starter import load_starter
from moodbayes.starter.build import Settings, build_starter, with_variations
from moodbayes.starter.corpora import read_examples, training_examples

FOLDS = 5


def is_negative(model, texts):
    return np.array([verdict.label == "negative" for verdict in model.classify(texts)])


def heard(name, said, true):
    print(
        f"{name}: {said[true].mean():.1%} of complaints called negative, at {true[said].mean():.1%} precision",
        flush=True,
    )


def cross_validated(corpora):
    """The starter is built again without each fifth of the complaints."""
    rows, examples, said = read_examples(corpora / "support/en_complaints.csv"), training_examples(corpora), {}
    for fold in range(FOLDS):
        tested = dict.fromkeys(row.text for row in rows[fold::FOLDS])
        starter = build_starter(
            with_variations([each for each in examples if each.text not in tested], corpora), Settings()
        )
        said |= zip(tested, is_negative(Model(Tuned(), Layers.of_starter(starter.segment)), list(tested)), strict=True)
    heard(
        "support/en_complaints",
        np.array([said[row.text] for row in rows]),
        np.array([row.label == "complaint" for row in rows]),
    )


def shipped(corpora):
    model, days = Model(Tuned(), Layers.of_starter(load_starter().segment)), defaultdict(list)
    rows = read_examples(Path(__file__).with_name("data") / "zh_support.csv")
    heard(
        "zh_support",
        is_negative(model, [row.text for row in rows]),
        np.array([row.label == "negative" for row in rows]),
    )
    print(f"  macro-F1 {model.evaluate([row.text for row in rows], [row.label for row in rows]).macro_f1:.1%}")
    for airline, stream in airline_streams(corpora).items():
        for row, said in zip(stream, is_negative(model, [row["text"] for row in stream]), strict=True):
            days[airline, row["date"].date()].append(int(said) - (row["label"] == "negative"))
    error = fmean(abs(fmean(day)) for day in days.values() if len(day) >= 100)
    print(f"Error of the negative share on airline-days: {100 * error:.1f} points")
    cases = read_examples(corpora.parent / "cases/hard.csv")
    print(
        f"cases/hard.csv: {model.evaluate([row.text for row in cases], [row.label for row in cases]).right} of "
        f"{len(cases)}",
        flush=True,
    )


if __name__ == "__main__":
    shipped(Path(sys.argv[1]))
    cross_validated(Path(sys.argv[1]))
