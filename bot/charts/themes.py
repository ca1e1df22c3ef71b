"""A report at a glance: the mood, the themes, and the messages over time."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from moodbayes.charts.canvas import BODY, CLASS_FILLS, MUTED, SMALL, WIDTH, class_legend, page, png, set_heading
from moodbayes.charts.lettering import fit, text_width
from moodbayes.charts.mood import Counts, draw_volume, name_buckets

Bar = tuple[str, str, Counts]
"""Its name, a remark and its messages."""

_ROW_HEIGHT = 42


def themes_chart(
    overall: Bar,
    themes: Sequence[Bar],
    ticks: Sequence[str],
    periods: Sequence[Counts],
    *,
    title: str,
    class_names: Sequence[str],
    themes_title: str,
    periods_title: str,
) -> bytes:
    heights = [85, *([40 + _ROW_HEIGHT * len(themes)] if themes else []), *([190] if periods else [])]
    with page(sum(heights) + 45, title) as figure:
        grid = figure.add_gridspec(len(heights), height_ratios=heights)
        top, *below = (figure.add_subfigure(grid[row]).subplots() for row in range(len(heights)))
        _draw_bars(top, [overall])
        class_legend(top, class_names)
        if themes:
            set_heading(below[0], themes_title)
            _draw_bars(below[0], themes)
        if periods:
            set_heading(below[-1], periods_title)
            draw_volume(below[-1], periods)
            name_buckets(below[-1], ticks)
        return png(figure)


def _draw_bars(axes: Axes, bars: Sequence[Bar]) -> None:
    longest = max(sum(counts) for *_, counts in bars)
    for row, (name, remark, counts) in enumerate(bars):
        axes.text(0, row, fit(name, WIDTH - 40 - text_width(remark, SMALL), BODY), size=BODY, va="baseline")
        axes.text(longest, row, remark, ha="right", va="baseline", color=MUTED)
        for at, fill in enumerate(CLASS_FILLS):
            axes.barh(row + 0.3, counts[at], left=sum(counts[:at]), height=0.32, **fill)
    axes.set(xlim=(0, longest), ylim=(len(bars) - 0.45, -0.45))
    axes.set_axis_off()
