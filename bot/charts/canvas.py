"""The look that all charts share. Sizes are in points, on a page about as wide as a phone's screen."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import blended_transform_factory

from moodbayes.charts.lettering import fit, font_families

WIDTH = 432
SMALL, BODY, LARGE = 13, 15, 18
INK, MUTED = "#1a1a1a", "#595959"
# From Okabe and Ito's palette for colour-blind readers.
VERMILION, BLUE = "#d55e00", "#0072b2"
# In the order of SENTIMENTS. Pattern and lightness tell the classes apart without colour.
CLASS_FILLS: tuple[dict[str, Any], ...] = (
    {"facecolor": VERMILION, "edgecolor": "white", "hatch": "///"},
    {"facecolor": "#c4c4c4", "edgecolor": "white"},
    {"facecolor": BLUE, "edgecolor": "white"},
)
_SETTINGS = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.labelpad": 6,
    "axes.labelsize": SMALL,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlepad": 9,
    "axes.titlesize": BODY,
    "figure.constrained_layout.h_pad": 0.1,
    "figure.constrained_layout.w_pad": 0.12,
    "figure.titlesize": LARGE,
    "font.size": SMALL,
    "grid.color": "#e3e3e3",
    "legend.borderaxespad": 0.2,
    "legend.columnspacing": 1.0,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "lines.linewidth": 2.5,
    "patch.linewidth": 0,
    "text.color": INK,
    "text.language": "zh-Hans",
    "text.parse_math": False,
}


@contextmanager
def page(height: float, title: str = "") -> Iterator[Figure]:
    """A figure to draw and save inside the block, whatever matplotlib settings the host has."""
    with style.context(["default", _SETTINGS, {"font.family": font_families()}]):
        figure = Figure(figsize=(WIDTH / 72, height / 72), dpi=180, layout="constrained")
        if title:
            figure.suptitle(fit(title, WIDTH - 24, LARGE, lines=2))
        yield figure


def png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()


def set_heading(axes: Axes, heading: str, *, pad: float | None = None) -> None:
    # Titles are centred on the axes, which their labels push to the right.
    axes.set_title(fit(heading, WIDTH - 130, BODY, lines=2), pad=pad)


def show_percentages(axes: Axes, decimals: int = 0) -> None:
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals))
    axes.grid(axis="y")


def legend_above(axes: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """One row, centred on the page; the caller leaves room for it."""
    names = [fit(name, (WIDTH - 20) / len(names) - 36, SMALL) for name in names]
    across_page = blended_transform_factory(axes.figure.transSubfigure, axes.transAxes)
    legend = axes.legend(
        handles,
        names,
        ncols=len(names),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        bbox_transform=across_page,
        handlelength=1.6,
    )
    legend.set_in_layout(False)


def class_legend(axes: Axes, class_names: Sequence[str]) -> None:
    legend_above(axes, [Patch(**fill) for fill in CLASS_FILLS], class_names)
    axes.set_title(" ")  # Keeps the legend's row free.
