"""The most telling terms, as bars."""

from collections.abc import Sequence

from matplotlib.ticker import MaxNLocator

from moodbayes.charts.canvas import CLASS_FILLS, SMALL, WIDTH, class_legend, page, png
from moodbayes.charts.lettering import fit
from moodbayes.classifier.labels import Label
from moodbayes.classifier.sentiment import SENTIMENTS

# A short bar has no room for a pattern, so each also ends in its class's mark.
_MARKS = ("▼", "●", "▲")


def ranking_chart(
    terms: Sequence[tuple[str, float, Label]], *, title: str, axis: str, class_names: Sequence[str]
) -> bytes:
    """One bar for each (term, score, the class it leans to), from the top down."""
    with page(max(WIDTH, 140 + 17.5 * len(terms)), title) as figure:
        axes = figure.subplots()
        for row, (_, score, label) in enumerate(terms):
            number = SENTIMENTS.index(label)
            axes.barh(row, score, height=0.74, **CLASS_FILLS[number])
            figures = f"{score:,.0f}" if abs(score) >= 100 else f"{score:.3g}"
            axes.text(max(score, 0), row, f" {_MARKS[number]} {figures}", va="center", size=SMALL - 1)
        axes.set_yticks(range(len(terms)), [fit(term, 165, SMALL) for term, _, _ in terms])
        axes.tick_params(axis="y", length=0, pad=6)
        scores = [0, *(score for _, score, _ in terms)]
        room_for_figures = (max(scores) - min(scores)) * 0.45 or 1
        axes.set(xlim=(min(scores), max(scores) + room_for_figures), ylim=(max(len(terms), 6) - 0.4, -0.7))
        axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.set_xlabel(fit(axis, 230, SMALL, lines=2))
        class_legend(axes, [f"{mark} {name}" for mark, name in zip(_MARKS, class_names, strict=True)])
        return png(figure)
