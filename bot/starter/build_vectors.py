"""Rebuilds the word vectors that themes are found with: `python -m moodbayes.starter.build_vectors CORPORA_FOLDER`.

They are fitted so that the sum over a text's words points the way of a sentence encoder's vector for it, less its
sentiment. A linear map from each word's own embedding gives the first guess, which is all that a rare word gets.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import lsqr

from moodbayes.classifier.arrays import Floats
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.classifier.word_vectors import DIMENSIONS, VECTORS_FILE, Vectors, VectorTable, unit
from moodbayes.insights.clauses import cut
from moodbayes.starter import vector_sources as sources
from moodbayes.starter.build_lexicon import ENGLISH_MODEL, Embed
from moodbayes.starter.corpora import Example
from moodbayes.starter.word_kinds import chinese_kinds, english_kinds

CHINESE_MODEL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
_WORDS_ALIGNED = 6000
_WHITENING, _RARITY_POWER = 0.4, 1.5
_MAP_PENALTY, _WORD_PENALTY = 0.05, 0.4
_ROUNDS = 2


def embed(model: str, phrases: Sequence[str]) -> Floats:
    """In half precision, which takes under 20 minutes on two cores."""
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(model, device="cpu").bfloat16()
    encoder.max_seq_length = 48
    return np.asarray(encoder.encode(list(phrases), batch_size=128), np.float64)


def build_vectors(examples: Sequence[Example], encoder_words: Iterable[str], embed: Embed = embed) -> VectorTable:
    counts = sources.word_counts(examples)
    english, chinese = sources.english_words(counts, encoder_words), sources.chinese_words(counts)
    in_english, english_embeddings = _fitted(ENGLISH_MODEL, english, sources.fitting_examples(examples, "en"), embed)
    # The Chinese encoder reads English too, so words that both have seen tell how to turn one space onto the other.
    shared = english[:_WORDS_ALIGNED]
    both, embeddings = _fitted(CHINESE_MODEL, chinese + shared, sources.fitting_examples(examples, "zh"), embed)
    rotation, _ = linalg.orthogonal_procrustes(unit(both[len(chinese) :]), unit(in_english[: len(shared)]))
    kinds, weights = chinese_kinds(chinese, embeddings[: len(chinese)])
    return VectorTable.of(
        english + chinese,
        np.vstack((in_english, both[: len(chinese)] @ rotation * weights[:, None])),
        np.append(english_kinds(english, english_embeddings, cut([each.text for each in examples])), kinds),
    )


def _fitted(model: str, words: list[str], examples: Sequence[Example], embed: Embed) -> tuple[Vectors, Vectors]:
    """The words' vectors, and their own embeddings."""
    embeddings = embed(model, words).astype(np.float32)
    embeddings = unit(embeddings - embeddings.mean(axis=0))
    texts = embed(model, [each.text for each in examples]).astype(np.float32)
    texts -= texts.mean(axis=0)
    projection = _projection(texts, np.array([each.label for each in examples]))
    targets, bags = unit(texts @ projection), _bags(examples, words)
    uses = bags.sum(axis=0)
    rarity = np.log((len(examples) + 3) / (uses + 2))
    weighted = (embeddings * (rarity[:, None] / rarity.max()) ** _RARITY_POWER).astype(np.float32)
    vectors = unit(weighted @ projection) * np.linalg.norm(weighted, axis=1, keepdims=True)
    for _ in range(_ROUNDS):
        scaled = sparse.diags_array(1 / np.maximum(np.linalg.norm(bags @ vectors, axis=1), 0.3)) @ bags
        sums = scaled @ weighted
        gram = sums.T @ sums
        guess = weighted @ np.linalg.solve(
            gram + np.eye(len(gram)) * gram.diagonal().mean() * _MAP_PENALTY, sums.T @ targets
        )
        errors = (targets - scaled @ guess).T
        vectors = guess + np.array([lsqr(scaled, each, _WORD_PENALTY**0.5, iter_lim=80)[0] for each in errors]).T
        vectors /= np.linalg.norm(vectors[uses < 2], axis=1).mean()
    return vectors.astype(np.float32), embeddings


def _projection(texts: Vectors, labels: np.ndarray[tuple[int], np.dtype[np.str_]]) -> Vectors:
    """Onto the principal components, once the direction from negative to positive is taken out."""
    negative, _, positive = (texts[labels == label].mean(axis=0) for label in SENTIMENTS)
    polarity = unit(positive - negative)
    without = np.eye(len(polarity)) - np.outer(polarity, polarity)
    variances, components = np.linalg.eigh(without @ np.cov(texts.T) @ without)
    projection: Vectors = (components[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** (_WHITENING / 2)).astype(np.float32)
    return projection


def _bags(examples: Sequence[Example], words: Sequence[str]) -> sparse.csr_array:
    clauses, places = cut([each.text for each in examples]), {word: at for at, word in enumerate(words)}
    columns = np.array([places.get(word, -1) for word in clauses.vocabulary])[clauses.words]
    cells = clauses.rows[clauses.word_clauses][columns >= 0], columns[columns >= 0]
    return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), (len(examples), len(words))).sign()


@click.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(corpora: Path) -> None:
    from sentence_transformers import SentenceTransformer

    encoder_words = SentenceTransformer(ENGLISH_MODEL, device="cpu").tokenizer.get_vocab()
    build_vectors(sources.examples_in(corpora), encoder_words).save(VECTORS_FILE)
    click.echo(f"Wrote {VECTORS_FILE}")


if __name__ == "__main__":
    main()
