"""More examples, put together from others and from the seed words, of patterns that the corpora rarely show."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random

from moodbayes.classifier.labels import Label
from moodbayes.classifier.sentiment import SENTIMENTS
from moodbayes.starter import FOLDER
from moodbayes.starter.corpora import REVIEWS, SUPPLEMENT, VARIATIONS, Example, read_examples
from moodbayes.starter.vocabulary import HAN, face_phrases, seed_valences, vader_valences

_OPPOSITE: dict[Label, Label] = {"negative": "positive", "positive": "negative"}
_FILLINGS = 14
_LONGEST_CLAUSE, _SHORTEST_REVIEW = 40, 25


@dataclass(frozen=True)
class _Language:
    space: str
    stressed: Sequence[str]
    denied_praise: Sequence[str]
    denied_fault: Sequence[str]
    contrasts: Sequence[str]
    affirmed: Sequence[str]
    """Negations that cancel, around a word for a quality."""
    wished: Sequence[str]
    """Around a word of praise, which they turn into a complaint."""
    greetings: Sequence[str]
    courtesies: Sequence[str]


_ENGLISH = _Language(
    " ",
    ("{}", "so {}", "really {}", "this is {}", "it was {}"),
    ("not {}", "not very {}", "it isnt {}", "wasn't {}", "never {}", "not {} at all", "that's not really {}"),
    ("not {}", "no {}", "it isnt {}", "wasn't {}", "never {}", "not {} at all", "without any {}"),
    ("{} but {}", "{}, but {}", "{}. However, {}", "although {}, {}"),
    (
        *(
            "couldn't be more {}",
            "it could not have been more {}",
            "can't get any more {}",
            "never seen anything more {}",
        ),
        *(
            "never had such a {} time",
            "isn't this {}?",
            "isn't that just {}?",
            "nothing is more {}",
            "nothing here isn't {}",
        ),
    ),
    (
        *(
            "I wish it was {}",
            "wish they were more {}",
            "it could have been {}",
            "should have been more {}",
            "if only it were {}",
        ),
        *(
            "was hoping for something {}",
            "it used to be {}",
            "it needs to be more {}",
            "please make it {}",
            "you call this {}?",
        ),
        *("it was supposed to be {}", "I expected it to be {}", "it could be more {}", "I don't think it is {}"),
        *("it would be nice if it were {}", "can't say it was {}", "less {} than before", "who would call this {}?"),
    ),
    (
        "",
        "",
        "@shop ",
        "hi, ",
        "hello, ",
        "good morning, ",
        "hey guys ",
        "sorry to bother you, ",
        "please help, ",
        "hi team! ",
        "thanks, but ",
    ),
    (
        "",
        "",
        ". Thanks",
        ", thank you",
        ". Can you help?",
        ". Please advise",
        ", any ideas?",
        ". I'd appreciate it",
        "!",
        "...",
    ),
)
_CHINESE = _Language(
    "",
    ("{}", "好{}", "很{}", "太{}了", "真{}"),
    ("不{}", "不太{}", "不够{}", "不怎么{}", "一点也不{}", "并不{}", "不是很{}", "一点{}都没有"),
    ("不{}", "没有{}", "一点也不{}", "不会{}", "从没{}过", "毫无{}", "没什么{}", "一点{}也没有", "没有想象中那么{}"),
    ("{}，但是{}", "{} 但{}", "{}，不过{}", "{} 可是{}", "虽然{}，但{}"),
    (
        "没见过这么{}的",
        "没有比这更{}的了",
        "再{}不过了",
        "没有一个不{}",
        "难道不{}吗",
        "从没遇到过这么{}的",
        "不得不说真{}",
        "谁不说{}",
        *("不能更{}了", "再没有比这更{}的"),
    ),
    (
        "本来以为很{}",
        "还以为会{}呢",
        "要是能{}一点就好了",
        "说好的{}呢",
        "这也叫{}？",
        "这也能叫{}",
        "希望能更{}一些",
        "以前还挺{}的",
        *("没有想象中那么{}", "不如之前{}", "如果能更{}就好了", "明明可以更{}", "哪里{}了", "没有说的那么{}"),
    ),
    ("", "", "你好，", "您好，", "麻烦看下，", "不好意思，", "打扰了，", "客服在吗，", "老板，", "亲，", "谢谢，不过"),
    ("", "", "，谢谢", "，麻烦了", "，辛苦了", "，请帮忙看看", "，感谢", "啊", "！", "。。。"),
)


def variations(examples: Sequence[Example], pairs: int = 500) -> list[Example]:
    """`pairs` is how many contrasts, and how many texts with an emoji, each language gets for each polar label."""
    random = Random(0)
    clauses = [row for row in examples if row.source == SUPPLEMENT and _is_plain_clause(row.text)]
    seeds = seed_valences()
    faces = face_phrases(seeds)
    used = {word for row in clauses for word in row.text.split()}
    words = {word: valence for word, valence in vader_valences().items() if word in used and abs(valence) > 1.5} | seeds
    words = {word: valence for word, valence in words.items() if valence and word not in faces}

    known = {row.text for row in examples}
    support_chat = [
        row for row in read_examples(*sorted((FOLDER / SUPPLEMENT).glob("*_trouble.csv"))) if row.text in known
    ]
    made = list(_from_templates(random))
    for language, chinese in ((_ENGLISH, False), (_CHINESE, True)):
        own_words = {word: valence for word, valence in words.items() if bool(HAN.search(word)) == chinese}
        made += _around_words(language, own_words, random)
        made += _constructions(language, own_words, random)
        made += _courteous(language, [row for row in support_chat if bool(HAN.search(row.text)) == chinese], random)
        own = [row for row in clauses if bool(HAN.search(row.text)) == chinese]
        texts = {label: [row.text for row in own if row.label == label] for label in SENTIMENTS}
        for label, opposite in _OPPOSITE.items():
            own_faces = [face for face in faces if abs(seeds[face]) > 1 and _leaning(seeds[face]) == label]
            for _ in range(pairs if all(texts.values()) else 0):
                first, last = random.choice(texts[opposite]), random.choice(texts[label])
                made.append((random.choice(language.contrasts).format(first, last), label))
                made.append((random.choice(texts["neutral"]) + language.space + random.choice(own_faces), label))
    return [Example(text, label, VARIATIONS) for text, label in made]


def with_mixed_reviews(examples: Sequence[Example], number: int = 1400) -> list[Example]:
    """The reviews are all positive or negative, so some are joined, two of each, into middling ones."""
    reviews = [row for row in examples if row.source == REVIEWS and len(row.text) > _SHORTEST_REVIEW]
    praise, blame = ([row for row in reviews if row.label == label] for label in ("positive", "negative"))
    groups = list(zip(praise[::2], blame[::2], praise[1::2], blame[1::2], strict=False))[:number]
    random = Random(0)
    mixed = ("。".join(row.text for row in random.sample(group, len(group))) for group in groups)
    joined = set(chain(*groups))
    return [row for row in examples if row not in joined] + [Example(text, "neutral", VARIATIONS) for text in mixed]


def _around_words(language: _Language, words: dict[str, float], random: Random) -> Iterator[tuple[str, Label]]:
    for word, valence in words.items():
        label = _leaning(valence)
        yield random.choice(language.stressed).format(word), label
        if not re.search("[不没无了]|[ ']", word) and valence > -3:
            denials = language.denied_praise if valence > 0 else language.denied_fault
            yield random.choice(denials).format(word), _OPPOSITE[label]


def _constructions(language: _Language, words: dict[str, float], random: Random) -> Iterator[tuple[str, Label]]:
    for word, valence in words.items():
        if abs(valence) > 1.5 and not re.search("[不没无了]|[ ']", word):
            if random.random() < 0.5:
                yield random.choice(language.affirmed).format(word), _leaning(valence)
            if valence > 0:
                yield random.choice(language.wished).format(word), "negative"


def _courteous(language: _Language, rows: Sequence[Example], random: Random) -> Iterator[tuple[str, Label]]:
    """Courtesy changes no label, and neither does a second complaint or a question after one."""
    further = [row.text for row in rows if row.label != "positive"]
    for text, label, _ in rows:
        for _ in range(0 if label == "positive" else 2):
            yield random.choice(language.greetings) + text.rstrip("?？") + random.choice(language.courtesies), label
        if label == "negative":
            yield text + (". " if language.space else "，") + random.choice(further), label


def _from_templates(random: Random) -> Iterator[tuple[str, Label]]:
    lines = (FOLDER / "templates.tsv").read_text(encoding="utf-8").splitlines()
    rows = [(name, choices.split("|")) for name, choices in (line.split("\t") for line in lines if line[0] != "#")]
    slots = {name: words for name, words in rows if name not in SENTIMENTS}

    def filled(pattern: str) -> str:
        return re.sub(r"{\w+}", lambda slot: filled(random.choice(slots[slot[0]])), pattern)

    for label, patterns in rows:
        if label in SENTIMENTS:
            yield from ((filled(pattern), label) for pattern in patterns for _ in range(_FILLINGS))


def _leaning(valence: float) -> Label:
    return "positive" if valence > 0 else "negative"


def _is_plain_clause(text: str) -> bool:
    return (
        3 < len(text) <= _LONGEST_CLAUSE and bool(re.fullmatch(r"[\w' ]+", text)) and not re.search("but|但|不过", text)
    )
