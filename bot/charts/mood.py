"""A chat's mood over a period."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from moodbayes.charts.canvas import (
    CLASS_FILLS,
    MUTED,
    SMALL,
    VERMILION,
    class_legend,
    legend_above,
    page,
    png,
    set_heading,
    show_percentages,
)
from moodbayes.charts.lettering import fit, text_width
from moodbayes.classifier.sentiment import SENTIMENTS

Counts = tuple[int, int, int]

_NEGATIVE = SENTIMENTS.index("negative")
_PLOT_WIDTH = 340
_NOW: dict[str, Any] = {"color": VERMILION, "marker": "o", "zorder": 4}
_BEFORE: dict[str, Any] = {"color": MUTED, "marker": "s", "mfc": "white", "ls": "--", "lw": 1.5, "ms": 5, "zorder": 3}


def mood_chart(
    ticks: Sequence[str],
    current: Sequence[Counts],
    previous: Sequence[Counts],
    topics: Sequence[tuple[str, Counts]],
    *,
    title: str,
    class_names: Sequence[str],
    now_name: str,
    before_name: str,
    share_title: str,
    topics_title: str,
) -> bytes:
    """Messages in each bucket, their negative share against the period before, and each topic's mix."""
    heights = [220, 230, 50 + 38 * len(topics)] if topics else [220, 230]
    with page(sum(heights) + 45, title) as figure:
        grid = figure.add_gridspec(len(heights), height_ratios=heights)
        # One subfigure for both keeps a bucket's bar above its point.
        volume, share = figure.add_subfigure(grid[:2]).subplots(2)
        draw_volume(volume, current)
        class_legend(volume, class_names)
        _draw_shares(share, [(now_name, current, _NOW), (before_name, previous[: len(ticks)], _BEFORE)])
        set_heading(share, share_title, pad=32)
        for axes in (volume, share):
            name_buckets(axes, ticks)
        if topics:
            by_topic = figure.add_subfigure(grid[2]).subplots()
            set_heading(by_topic, topics_title)
            _draw_topics(by_topic, topics)
        return png(figure)


def negative_share(counts: Sequence[int]) -> float:
    """NaN without messages, which leaves a gap in the line: silence is not good news."""
    return counts[_NEGATIVE] / sum(counts) if any(counts) else math.nan


def name_buckets(axes: Axes, ticks: Sequence[str]) -> None:
    names = [fit(tick, 115, SMALL) for tick in ticks]
    room_needed = (max(text_width(name, SMALL) for name in names) + 12) * len(names)
    step = math.ceil(room_needed / _PLOT_WIDTH)
    axes.set_xticks(range(0, len(names), step), names[::step])
    axes.set_xlim(-0.7, len(names) - 0.3)


def draw_volume(axes: Axes, buckets: Sequence[Counts]) -> None:
    stacked = np.zeros(len(buckets))
    for counts, fill in zip(np.array(buckets).T, CLASS_FILLS, strict=True):
        axes.bar(range(len(buckets)), counts, bottom=stacked, **fill)
        stacked = stacked + counts
    axes.set_ylim(0, max(stacked.max(), 1) * 1.05)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="y")


def _draw_shares(axes: Axes, periods: Sequence[tuple[str, Sequence[Counts], dict[str, Any]]]) -> None:
    lines, names, highest = [], [], 0.2
    for name, buckets, look in periods:
        shares = [negative_share(counts) for counts in buckets]
        lines += axes.plot(shares, clip_on=False, in_layout=False, **look)
        highest = np.nanmax([highest, *shares])
        overall = negative_share([sum(counts) for counts in zip(*buckets, strict=True)])
        names.append(f"{fit(name, 131, SMALL)} {'–' if math.isnan(overall) else f'{overall:.0%}'}")
    legend_above(axes, lines, names)
    axes.set_ylim(0, min(highest * 1.1, 1))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    show_percentages(axes)


def _draw_topics(axes: Axes, topics: Sequence[tuple[str, Counts]]) -> None:
    for row, (name, counts) in enumerate(topics):
        total, start = sum(counts), 0.0
        axes.text(0, row, fit(name, 270, SMALL), va="bottom")
        axes.text(1, row, f"{total:,}", ha="right", va="bottom", color=MUTED)
        for count, fill in zip(counts, CLASS_FILLS, strict=True):
            share = count / max(total, 1)
            axes.barh(row + 0.22, share, left=start, height=0.36, **fill)
            start += share
    axes.set(xlim=(0, 1), ylim=(len(topics) - 0.5, -0.5))
    axes.set_axis_off()
