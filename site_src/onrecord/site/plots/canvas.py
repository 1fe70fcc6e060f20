"""One look for every plot, and the three forms that each is saved in."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from itertools import count
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from onrecord.site.plots import Plot

INK, MUTED, RULE, PAPER = "#20242a", "#5b6470", "#e3e1dc", "#fffffe"
SERIES = ("#0a66a8", "#c4560c", "#0b8060", "#a4508b", "#8a6d00", "#4f9fd1")
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), "-", (0, (4, 1.5)))
CSS_NAMES = {INK: "ink", MUTED: "muted", RULE: "rule", PAPER: "paper"} | {
    colour: f"series-{place}" for place, colour in enumerate(SERIES, start=1)
}
WIDTH, HEIGHT = 5.4, 3.1  # inches; narrow, so that the text stays legible on a phone
WIDE_FONTS = ("Noto Sans CJK JP", "Noto Sans Devanagari", "Arial Unicode MS", "Microsoft YaHei")
SVG_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))  # None leaves each out
PNG_METADATA = {"Software": None}
QUICK_PNG = {"compress_level": 3}


@cache
def style() -> dict[Any, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return {
        "font.family": ["DejaVu Sans", *(name for name in WIDE_FONTS if name in installed)],
        "font.size": 10.5,
        "text.parse_math": False,
        "text.color": INK,
        "svg.fonttype": "none",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": RULE,
        "axes.facecolor": "none",
        "axes.labelcolor": MUTED,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": RULE,
        "grid.linewidth": 0.6,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.major.size": 0,
        "ytick.major.size": 0,
        "xtick.minor.size": 0,
        "lines.linewidth": 1.8,
        "legend.frameon": False,
        "legend.fontsize": 9.5,
        "figure.facecolor": PAPER,
    }


def short(text: str, most: int = 30) -> str:
    text = "".join(char if char.isprintable() else " " for char in text)
    return text if len(text) <= most else f"{text[: most - 12]}…{text[-11:]}"


def shared_start(one: str, other: str) -> int:
    return next(at for at in count() if one[at : at + 1] != other[at : at + 1])


def short_names(names: Sequence[str], most: int = 30) -> list[str]:
    """Names that would be cut to the same label keep the part in which they differ."""
    labels = [short(name, most) for name in names]
    for place, name in enumerate(names):
        alike = [other for other in set(names) - {name} if short(other, most) == short(name, most)]
        if alike:
            shared = max(shared_start(name, other) for other in alike)
            start = max(shared - most // 3, 0)
            labels[place] = short(f"{name[:6]}…{name[start : start + most - 8]}…", most)
    return labels


def render(draw: Callable[[Axes], tuple[str, str]], salt: str) -> Plot:
    """`draw` returns the caption and the description."""
    defaults = {k: v for k, v in matplotlib.rcParamsDefault.items() if k != "backend"}
    settings: Any = defaults | style() | {"svg.hashsalt": salt}
    with matplotlib.rc_context(settings), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        figure = Figure((WIDTH, HEIGHT))
        caption, description = draw(figure.add_subplot())
        figure.tight_layout(pad=0.4)
        figure.set_layout_engine(None)
        svg, png = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata=SVG_METADATA)
        figure.savefig(png, format="png", dpi=200, metadata=PNG_METADATA, pil_kwargs=QUICK_PNG)
    text, font = svg.getvalue().decode(), "font-family: 'DejaVu Sans', sans-serif"
    standalone = in_tags(text[text.index("<svg") :], r"font-family: [^;\"]+", font)
    lacks_glyphs = any("missing from font" in str(warning.message) for warning in caught)
    files = standalone.encode(), png.getvalue()
    return Plot(for_page(standalone), *files, caption, description, lacks_glyphs)


def in_tags(svg: str, pattern: str, replacement: Any) -> str:
    """Substitute in markup alone, never in the text of a label."""
    return re.sub(r"<[^>]+>", lambda tag: re.sub(pattern, replacement, tag[0]), svg)


def for_page(svg: str) -> str:
    svg = re.sub(r"<style.*?</style>", "", svg, flags=re.DOTALL)
    svg = in_tags(svg, r'(?<=<g) id="[^"]*"|; font-family: [^;"]+| xmlns(:\w+)?="[^"]*"', "")
    svg = in_tags(svg, r"(?<=\.\d\d)\d+(?=[ \n])|(?<= ) +|\n", "")
    return in_tags(svg, "|".join(CSS_NAMES), lambda colour: f"var(--{CSS_NAMES[colour[0]]})")
