"""Made-up messages on a few subjects, and the files that people would bring them in."""

import csv
import io
import json
import random
from datetime import datetime, timedelta

START = datetime(2026, 3, 2)
# Each subject has beginnings and ends, any two of which make a message.
ENGLISH = {
    "delivery": (
        ["The delivery", "My delivery", "Your delivery", "The parcel delivery", "Delivery of my package"],
        ["was terribly late", "never arrived, awful", "took three weeks, so frustrating", "was a disaster again"],
    ),
    "refund": (
        ["My refund", "The refund", "That refund", "The promised refund", "A refund of my money"],
        [
            "was refused, disgraceful",
            "is still missing and I am angry",
            "is a horrible mess",
            "never came, so bad",
        ],
    ),
    "coffee": (
        ["The coffee", "Your coffee", "This coffee", "The espresso coffee", "My morning coffee"],
        ["is wonderful", "is excellent, I love it", "was amazing, thank you", "is the best I have had"],
    ),
    "staff": (
        ["The staff", "Your staff", "All the staff", "The shop staff", "The staff and the manager"],
        ["were lovely", "are fantastic, thanks", "were so kind and great", "are brilliant"],
    ),
}
CHINESE = {
    "速度": (
        ["送得", "配送", "送餐", "今天送得", "这次配送"],
        ["太慢了，很失望", "好慢，差评", "太慢，等得生气", "很慢，再也不点了"],
    ),
    "味道": (
        ["味道", "菜的味道", "这家味道", "口味", "整体味道"],
        ["很好，喜欢", "非常棒", "不错，很满意", "真好，推荐"],
    ),
    "包装": (
        ["包装", "外包装", "包装盒", "这次的包装", "包装袋"],
        ["太差了", "破了，很糟糕", "很烂，失望", "漏了，真恶心"],
    ),
}
OUTAGE = (
    ["My password", "The password", "The login password", "Password reset", "My account password"],
    ["is rejected, terrible", "fails at login, so annoying", "is broken and I am locked out", "gives an error, awful"],
)


def written(subject, chance):
    beginnings, ends = subject
    return ("" if max(beginnings[0]) > "z" else " ").join((chance.choice(beginnings), chance.choice(ends)))


def steady(subjects=ENGLISH, days=8, daily=40, seed=0):
    """Triples of date, subject and text, oldest first."""
    chance, rows = random.Random(seed), []
    for at in range(days * daily):
        name = chance.choice(list(subjects))
        rows.append((START + timedelta(minutes=at * 1440 // daily), name, written(subjects[name], chance)))
    return rows


def with_outage(rows, number=20):
    """On the last day."""
    chance, day = random.Random(0), rows[-1][0].replace(hour=12, minute=0)
    return sorted(rows + [(day + timedelta(minutes=5 * at), "outage", written(OUTAGE, chance)) for at in range(number)])


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()


def dated_csv(rows):
    return table(["date", "text"], [(date, text) for date, _, text in rows])


def telegram_post(number, text, sender=7, date=START, **more):
    known = {"id": number, "type": "message", "date": date.isoformat(), "from": f"person {sender}"}
    return known | {"from_id": f"user{sender}", "text": text} | more


def telegram_export(posts):
    return json.dumps({"name": "Support", "type": "private_supergroup", "id": 5, "messages": posts}).encode()
