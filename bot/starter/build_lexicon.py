"""Rebuilds the tuned recipe's lexicon: `python -m moodbayes.starter.build_lexicon CORPORA_FOLDER`.

A word's valence and feeling are linear in its embedding and its listed valences. They are fitted so that their sums
over a text predict the text's label, which carries what the corpora teach over to words that they hardly hold.
A new lexicon changes the features, so raise `Tuned.version` and rebuild the starter with it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from textwrap import fill

import click
import numpy as np
from scipy import optimize, sparse, special
from sklearn.linear_model import Ridge

from moodbayes.classifier.arrays import Floats, Ints
from moodbayes.classifier.labels import class_numbers
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.tuned.characters import fold
from moodbayes.classifier.tuned.context import read_context
from moodbayes.classifier.tuned.lexicon import COMPARATIVE, PLAIN, ROLES, Lexicon
from moodbayes.classifier.tuned.summaries import VALENCE_FACTORS
from moodbayes.classifier.tuned.tokens import tokenize
from moodbayes.starter import FOLDER
from moodbayes.starter.corpora import COMPLAINTS, REVIEWS, Example, training_examples
from moodbayes.starter.vocabulary import (
    HAN,
    choose_phrases,
    common_words,
    english_words,
    phrase_roles,
    seed_valences,
    stretched,
    vader_valences,
)

ENGLISH_MODEL = "sentence-transformers/all-mpnet-base-v2"
SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LEXICON_FILE = FOLDER.parent / "classifier" / "tuned" / "data" / "lexicon.tsv"
WORDS_FILE = LEXICON_FILE.with_name("english_words.txt")
_WORDS_HEADER = "# Common words, for splitting hashtags. Written by moodbayes.starter.build_lexicon.\n"
HEADER = """\
# Role, valence, feeling, then the phrases that have them. Written by moodbayes.starter.build_lexicon from VADER's
# lexicon (Hutto and Gilbert, MIT), jieba's dictionary (MIT), three pretrained text encoders (Apache-2.0),
# model-labelled seed words and the starter's corpora.
"""
STEPS_PER_UNIT = 2
_STRETCHABLE = 7000

Embed = Callable[[str, Sequence[str]], Floats]


def embed(model: str, phrases: Sequence[str]) -> Floats:
    from sentence_transformers import SentenceTransformer

    return np.asarray(SentenceTransformer(model, device="cpu").encode(list(phrases), batch_size=512), np.float64)


def build_lexicon(examples: Sequence[Example], embed: Embed = embed) -> str:
    seeds = seed_valences()
    roles = phrase_roles(seeds)
    common = choose_phrases([*roles, *seeds], examples)
    phrases = list(dict.fromkeys([*common, *english_words(examples, fewest_texts=1)]))
    role_numbers = np.array([roles.get(phrase, PLAIN) for phrase in phrases])
    traits = _traits(phrases, seeds, embed)
    traits[(role_numbers != PLAIN) & (role_numbers != COMPARATIVE) & [phrase not in seeds for phrase in phrases]] = 0
    # The recipe is measured from empty on the reviews, and by cross-validation on the complaints.
    fitted_to = [example for example in examples if example.source not in (REVIEWS, COMPLAINTS)]
    slopes = _fit(traits[: len(common)], common, role_numbers[: len(common)], fitted_to)
    steps = np.rint(traits @ slopes * STEPS_PER_UNIT).astype(int).tolist()
    entries = {phrase: (role, *step) for phrase, role, step in zip(phrases, role_numbers.tolist(), steps, strict=True)}

    short = [phrase for phrase in phrases[:_STRETCHABLE] if phrase.isascii() and phrase.isalpha() and len(phrase) < 9]
    drawn_out = {form: entries[word] for word in short if abs(entries[word][1]) > 2 for form in stretched(word)}
    # The strongest of the rare words take what room is left.
    rare = sorted(phrases[len(common) :], key=lambda word: -abs(entries[word][1]))
    entries |= drawn_out | {phrase: entries[phrase] for phrase in common}
    lines = defaultdict(list)
    for phrase in choose_phrases([*common, *drawn_out, *rare], []):
        if entry := entries.get(phrase):
            lines[entry].append(phrase)
    return HEADER + "".join(
        "\t".join([ROLES[role], str(valence), str(feeling), *sorted(words)]) + "\n"
        for (role, valence, feeling), words in sorted(lines.items())
    )


def _traits(phrases: Sequence[str], seeds: dict[str, float], embed: Embed) -> Floats:
    """A row for each phrase: its embeddings, its listed valence, and the valence that its embeddings suggest."""
    chinese = np.array([bool(HAN.search(phrase)) for phrase in phrases])
    english = [phrase for phrase, han in zip(phrases, chinese, strict=True) if not han]
    shared = embed(MULTILINGUAL_MODEL, phrases)
    own = np.hstack((_standard(embed(ENGLISH_MODEL, english)), 0.7 * _standard(embed(SENTIMENT_MODEL, english))))
    vectors = np.zeros((len(phrases), own.shape[1] + 2 * shared.shape[1]))
    vectors[~chinese, : -shared.shape[1]] = np.hstack((own, _standard(shared[~chinese])))
    vectors[chinese, -shared.shape[1] :] = _standard(shared[chinese])
    # The models know little of emoji and emoticons.
    vectors[[not phrase[0].isalpha() for phrase in phrases]] = 0

    known = vader_valences() | seeds
    listed = np.array([known.get(phrase, 0.0) for phrase in phrases])
    is_listed = np.array([phrase in known for phrase in phrases])
    targets = np.column_stack((listed, abs(listed)))
    trust = np.where(is_listed, 1, np.where(chinese, 0.05, 0.25))
    guess, strength = Ridge().fit(vectors, targets, trust).predict(vectors).T
    guesses = np.column_stack((guess, abs(guess), strength, guess * strength))
    clues = np.hstack((targets, np.sign(targets), guesses * ~is_listed[:, None], guesses * is_listed[:, None])) / 2
    return np.hstack((vectors, clues * chinese[:, None], clues * ~chinese[:, None]))


def _standard(vectors: Floats) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    unit: Floats = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    return unit


def _fit(traits: Floats, phrases: Sequence[str], roles: Ints, examples: Sequence[Example]) -> Floats:
    """What each trait adds to valence and feeling, by logistic regression with a bias for each source and class."""
    lexicon = Lexicon(phrases, np.arange(len(phrases)), np.outer(roles, (1, 0, 0)))
    tokens = tokenize(fold([example.text for example in examples]))
    meanings = lexicon.find(tokens)
    scale = (np.bincount(tokens.rows)[tokens.rows] + 2.0) ** -0.5
    turn = VALENCE_FACTORS[read_context(lexicon.roles[meanings])]
    cells, shape = (tokens.rows, meanings), (len(examples), len(lexicon.roles))
    signed, plain = (sparse.csr_array((values, cells), shape)[:, -len(phrases) :] for values in (scale * turn, scale))

    truth = np.eye(len(SENTIMENTS))[class_numbers(SENTIMENTS, (example.label for example in examples))]
    _, sources, sizes = np.unique([example.source for example in examples], return_inverse=True, return_counts=True)
    importance = (sizes[sources, None] / 10_000) ** -0.5
    by_source = np.eye(len(sizes))[sources]
    by_valence, by_feeling = np.array([-1, 0, 1]), np.array([1, 0, 1])
    cut = 2 * traits.shape[1]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        slopes, biases = parameters[:cut], parameters[cut:].reshape(-1, len(SENTIMENTS))
        valences, feelings = (traits @ slopes.reshape(-1, 2)).T
        scores = np.outer(signed @ valences, by_valence) + np.outer(plain @ feelings, by_feeling) + biases[sources]
        logs = special.log_softmax(scores, axis=1)
        errors = (np.exp(logs) - truth) * importance
        pulls = np.vstack((signed.T @ (errors @ by_valence), plain.T @ (errors @ by_feeling))) @ traits
        gradient = np.append(pulls.T.ravel() + slopes, by_source.T @ errors)
        return slopes @ slopes / 2 - (logs * truth * importance).sum(), gradient

    start = np.zeros(cut + len(sizes) * len(SENTIMENTS))
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x
    fitted: Floats = best[:cut].reshape(-1, 2)
    return fitted


@click.command(help=__doc__)
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpora: Path) -> None:
    examples = training_examples(corpora)
    WORDS_FILE.write_text(_WORDS_HEADER + fill(" ".join(sorted(common_words(examples))), 120) + "\n", encoding="utf-8")
    LEXICON_FILE.write_text(build_lexicon(examples), encoding="utf-8")


if __name__ == "__main__":
    main()
