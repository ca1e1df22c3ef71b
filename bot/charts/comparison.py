"""Accuracy against the number of features kept."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from moodbayes.charts.canvas import BLUE, INK, SMALL, VERMILION, WIDTH, page, png, show_percentages
from moodbayes.charts.lettering import fit

_COLOURS = (BLUE, VERMILION, "#009e73", INK, "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "os^DvPX*<>p"
_LEVEL_DASHES = ((6, 2), (1, 1.5), (6, 2, 1, 2), (3, 3), (12, 2), (6, 2, 1, 2, 1, 2))


def comparison_chart(series: Mapping[str, Sequence[tuple[int | None, float]]]) -> bytes:
    """A line for each name through its (N, accuracy from 0 to 1). An accuracy whose N is None is a level line."""
    lines: list[Line2D] = []
    names: list[str] = []
    markers, dashes = cycle(_MARKERS), cycle(_LEVEL_DASHES)
    with page(WIDTH + 20 * len(series), "Accuracy by number of features") as figure:
        axes = figure.subplots()
        sizes: list[int] = []
        for (name, points), colour in zip(series.items(), cycle(_COLOURS)):
            if curve := sorted((size, accuracy) for size, accuracy in points if size is not None):
                kept, accuracies = zip(*curve, strict=True)
                sizes += kept
                lines += axes.plot(kept, accuracies, color=colour, marker=next(markers), linewidth=1.8, markersize=7)
                names.append(fit(name, 330, SMALL))
            for level in (accuracy for size, accuracy in points if size is None):
                lines.append(axes.axhline(level, color=colour, dashes=next(dashes), linewidth=1.8, zorder=1.5))
                names.append(f"{fit(name, 220 if curve else 270, SMALL)}{', all' if curve else ''} ({level:.1%})")
        least, most = min(sizes, default=100), max(sizes, default=10_000)
        axes.set_xscale("log")
        axes.set(xlim=(least / 1.5, most * 1.5), xlabel="Features kept (N)")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if most < 30 * least else (1,), numticks=6))
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.locator_params(axis="y", steps=[1, 2, 5, 10])
        show_percentages(axes, decimals=1)
        figure.legend(lines, names, loc="outside lower center", handlelength=3, labelspacing=0.35)
        return png(figure)
