"""Confusion matrices and accuracy over time."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from matplotlib.axes import Axes

from moodbayes.charts.canvas import BLUE, BODY, INK, LARGE, MUTED, SMALL, page, png, set_heading, show_percentages
from moodbayes.charts.lettering import fit
from moodbayes.classifier.arrays import Floats

_MAX_POINTS = 30


def stats_chart(
    matrices: Sequence[tuple[str, Sequence[Sequence[int]]]],
    timeline: Sequence[tuple[date, int, int]],
    *,
    class_names: Sequence[str],
    actual: str,
    predicted: str,
    timeline_title: str,
    empty_note: str,
) -> bytes:
    """Titled matrices, whose rows are the actual classes, above the accuracy of each (day, right, total)."""
    with page(245 * len(matrices) + 225) as figure:
        *panels, last = (part.subplots() for part in figure.subfigures(len(matrices) + 1, squeeze=False).flat)
        for axes, (title, matrix) in zip(panels, matrices, strict=True):
            set_heading(axes, title)
            _draw_matrix(axes, matrix, class_names)
            axes.set(xlabel=fit(predicted, 280, SMALL), ylabel=fit(actual, 140, SMALL))
        set_heading(last, timeline_title)
        if judged := [point for point in timeline if point[2]]:
            _draw_timeline(last, judged)
        else:
            last.set_axis_off()
            last.text(0.5, 0.6, fit(empty_note, 380, BODY, lines=4), ha="center", va="center", size=BODY, color=MUTED)
        return png(figure)


def _draw_matrix(axes: Axes, matrix: Sequence[Sequence[int]], class_names: Sequence[str]) -> None:
    counts = np.array(matrix)
    # Shading by share of the row keeps a rare class as readable as a common one.
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Blues", vmin=-0.05, vmax=1, edgecolors="white", linewidth=2)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.62 else INK
        size = LARGE if count < 10**6 else SMALL
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", size=size, color=colour)
    names = [fit(name, 86, SMALL) for name in class_names]
    centres = np.arange(len(names)) + 0.5
    axes.set_xticks(centres, names)
    axes.set_yticks(centres, names)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def pooled_accuracy(timeline: Sequence[tuple[date, int, int]]) -> tuple[Floats, Floats, Floats]:
    """The ordinal day, accuracy and total of each run of days. Runs grow with the span, to keep the line readable."""
    days, right, total = np.array([(day.toordinal(), right, total) for day, right, total in timeline]).T
    days_per_run = np.ptp(days) // _MAX_POINTS + 1
    _, runs = np.unique((days - days.min()) // days_per_run, return_inverse=True)
    totals = np.bincount(runs, total).astype(np.float64)
    return np.bincount(runs, days * total) / totals, np.bincount(runs, right) / totals, totals


def _draw_timeline(axes: Axes, timeline: Sequence[tuple[date, int, int]]) -> None:
    days, accuracy, totals = pooled_accuracy(timeline)
    axes.plot(days, accuracy, color=BLUE, linewidth=2)
    # A bigger dot rests on more verdicts.
    axes.scatter(days, accuracy, s=12 + 70 * totals / totals.max(), color=BLUE, clip_on=False, zorder=3)
    first, last = min(timeline)[0].toordinal(), max(timeline)[0].toordinal()
    ticks = sorted({first, (first + last) // 2, last} if last - first > 4 else {first, last})
    axes.set_xticks(ticks, [date.fromordinal(tick).isoformat() for tick in ticks])
    margin = (last - first) * 0.06 or 1
    axes.set(xlim=(first - margin, last + margin), ylim=(0, 1.05), yticks=[0, 0.25, 0.5, 0.75, 1])
    axes.tick_params(axis="x", pad=8)
    show_percentages(axes)
