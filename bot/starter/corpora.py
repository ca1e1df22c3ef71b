"""Reads the labelled texts that the starter is built from and measured on."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from moodbayes.classifier.labels import Label
from moodbayes.starter import FOLDER

SUPPLEMENT, VARIATIONS, REVIEWS = "supplement", "variations", "zh_shopping"
COMPLAINTS, BANKING = "en_complaints", "en_banking_questions"
CREDITS = {
    "zh_weibo, zh_weibo_covid": "SMP2020-EWECT, HIT-SCIR; no licence stated",
    "zh_weibo_sentences": "NLPCC 2014 emotion expression task, CCF; no licence stated",
    "zh_dialogue": "MPDD, Chen, Huang and Chen, LREC 2020; no licence stated, citation requested",
    "zh_shopping": "online_shopping_10_cats, SophonPlus/ChineseNlpCorpus; no licence stated",
    "en_reddit": "GoEmotions, Demszky et al. 2020; CC BY 4.0",
    "en_tweets": "TweetEval sentiment (SemEval 2017), Rosenthal et al.; TweetEval's terms",
    "en_chatty, en_products": "VADER's rated texts, Hutto and Gilbert 2014; MIT",
    "en_yelp": "DynaSent round 1, Potts et al. 2021; CC BY 4.0",
    "en_movies": "Stanford Sentiment Treebank, Socher et al. 2013; no licence stated",
    COMPLAINTS: "Preoţiuc-Pietro, Găman and Aletras, ACL 2019; no licence stated; relabelled by rule",
    BANKING: "Banking77, Casanueva et al. 2020; CC BY 4.0; relabelled by rule",
    SUPPLEMENT: "Everyday chat written for moodbayes; model-labelled",
    "lexicon": "VADER, Hutto and Gilbert 2014, and jieba; MIT. "
    "Sentence-transformers models, DistilBERT SST-2 and OpenCC; Apache-2.0",
}
# GoEmotions masks names with these, which would otherwise be counted as the words "name" and "religion".
_PLACEHOLDER = re.compile(r"\[(?:NAME|RELIGION)\](?:['’]s)?")


class Example(NamedTuple):
    text: str
    label: Label
    source: str


def read_examples(*paths: Path) -> list[Example]:
    """Rows of `label,text` files, each with its file's stem as its source."""
    examples = []
    for path in paths:
        with path.open(encoding="utf-8", newline="") as file:
            examples += [Example(row["text"], row["label"], path.stem) for row in csv.DictReader(file)]
    return examples


def read_folder(folder: Path) -> list[Example]:
    return read_examples(*sorted(folder.glob("*.csv")))


def measured_examples(corpora: Path) -> list[Example]:
    """What the starter is measured on: test/, unseen/, and the listed cases beside the corpora."""
    return [example for name in ("test", "unseen", "../cases") for example in read_folder(corpora / name)]


def training_examples(corpora: Path) -> list[Example]:
    supplement = without(read_folder(FOLDER / SUPPLEMENT), measured_examples(corpora))
    train = [row._replace(text=_PLACEHOLDER.sub("", row.text)) for row in read_folder(corpora / "train")]
    support = without(_support_examples(corpora / "support"), measured_examples(corpora))
    return train + support + [example._replace(source=SUPPLEMENT) for example in supplement]


def _support_examples(folder: Path) -> list[Example]:
    from moodbayes.starter.support import sentiment_of

    labelled = ((row, sentiment_of(row.label, row.text)) for row in read_folder(folder))
    return [row._replace(label=label) for row, label in labelled if label]


def without(examples: Iterable[Example], banned: Iterable[Example]) -> list[Example]:
    """The distinct examples that equal none of the banned."""
    banned_keys = {_bare(example.text) for example in banned}
    return list({example.text: example for example in examples if _bare(example.text) not in banned_keys}.values())


def _bare(text: str) -> str:
    """The text without case, spacing, punctuation and invisible marks; an emoticon keeps its punctuation."""
    plain = "".join(unicodedata.normalize("NFKC", text).casefold().split())
    return "".join(character for character in plain if unicodedata.category(character)[0] in "LNS") or plain
