"""Plots. Matplotlib is slow to import, so only a plot that is not in the cache loads it."""

from typing import NamedTuple


class Plot(NamedTuple):
    inline: str  # SVG that takes its colours from the page
    svg: bytes
    png: bytes
    caption: str
    description: str  # what it shows, for those who cannot see it
    lacks_glyphs: bool = False  # in the PNG; a browser brings its own fonts to the SVG
