"""The dated airline stream, and what can be planted in it."""

import csv
from collections import Counter, defaultdict
from datetime import datetime


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def airline_streams(corpora):
    """Each airline's rows, oldest first."""
    streams = defaultdict(list)
    for row in read_csv(corpora / "streams/en_airline.csv"):
        streams[row["airline"]].append(row | {"date": datetime.fromisoformat(row["date"]).replace(tzinfo=None)})
    return streams


def days_of(stream):
    """How many rows each day has, by its midnight."""
    return Counter(row["date"].replace(hour=0, minute=0, second=0) for row in stream)


def new_subjects(corpora):
    """Texts by subject. They are a bank's, and in nothing that the product was built from."""
    subjects = defaultdict(list)
    for row in read_csv(corpora / "tags/en_banking.csv"):
        subjects[row["label"]].append(row["text"])
    return list(subjects.values())
