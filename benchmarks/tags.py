"""How well ten examples teach a tag: python -m benchmarks.tags CORPORA_FOLDER"""

import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.speed.common import rows
from benchmarks.streams import read_csv
from moodbayes import Analyzer

SHOTS, DRAWS = 10, 5


def measure(analyzer, tested, pool, ordinary, draw):
    by_tag = defaultdict(list)
    for pair in random.Random(draw).sample(pool, len(pool)):
        by_tag[pair[1]].append(pair)
    analyzer.train([pair for pairs in by_tag.values() for pair in pairs[:SHOTS]], tags=True)
    tagged = (mean(tag is not None for tag in analyzer.tag_many(each)) for each in ([t for t, _ in tested], ordinary))
    figures = analyzer.evaluate(tested, tags=True).macro_f1, *tagged
    analyzer.undo()
    return figures


def main(corpora):
    print("| | Macro-F1 of the likeliest tag | Its own texts tagged, % | Ordinary texts tagged, % |")
    table = {}
    with tempfile.TemporaryDirectory() as folder, Analyzer(Path(folder, "db")) as analyzer:
        for path in sorted(corpora.glob("tags/*.csv")):
            pairs = [(row["text"], row["label"]) for row in read_csv(path)]
            ordinary = [text for text, _ in rows(corpora, f"test/{path.stem[:2]}_*.csv")[:3000]]
            draws = (measure(analyzer, pairs[:1000], pairs[1000:2300], ordinary, draw) for draw in range(DRAWS))
            table[path.stem] = list(map(mean, zip(*draws, strict=True)))
    table["mean"] = list(map(mean, zip(*table.values(), strict=True)))
    for name, figures in table.items():
        print(f"| {name} |", *(f"{100 * each:.1f} |" for each in figures))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
