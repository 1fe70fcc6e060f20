"""A table in LaTeX that needs no package and fits a page of the `article` class.

Cells are broken into lines here, and a table that is still too wide or too tall is split.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from onrecord.records.values import Cited
from onrecord.site.downloads import one_line
from onrecord.site.tables import Cell, DisplayTable

ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "[": "{[}",
        "*": "{*}",
    }
)
PAGE_WIDTH, GUTTER = 345, 8  # points
PAGE_LINES = 42
WORDS_WIDTH, HEADING_WIDTH = 115, 55  # points
LONG_WORD = re.compile(r"\S{12}(?=\S{4})")
# Upper bounds on the widths of Computer Modern at \footnotesize, in points.
WIDTHS = {
    **dict.fromkeys("abcdefghknopqrstuvxyz", 4.8),
    **dict.fromkeys("0123456789", 4.3),
    **dict.fromkeys(" .,:;()-'ijl", 3.4),
    **dict.fromkeys("ABCDEFGHIJKLNOPQRSTUVXYZw+_", 6.7),
}
OTHER_WIDTH = 8.8
BEYOND_PDFLATEX = re.compile(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿ“”‘’–—…]")
HINT = (
    "% pdflatex may lack some of these characters. If so, use lualatex or xelatex, and choose a\n"
    "% font that has them: \\usepackage{fontspec} \\setmainfont{...}\n"
)

Lines = list[str]  # of one cell


def width(text: str) -> float:
    return sum(WIDTHS.get(char, OTHER_WIDTH) for char in text)


def wrapped(text: str, room: float) -> Lines:
    if width(text) <= room:
        return [text]
    for most in range(int(room / min(WIDTHS.values())), 0, -1):
        lines = textwrap.wrap(text, most)
        if max(map(width, lines)) <= room:
            return lines
    return [text]


def cell_lines(cell: Cell) -> Lines:
    if isinstance(cell, Cited) and cell.interval:
        return [cell.point, cell.interval]
    return wrapped(one_line(cell), WORDS_WIDTH)


def heading_lines(heading: str, below: Sequence[Lines]) -> Lines:
    """As narrow as the cells below allow, without breaking a word that could stay whole."""
    unbroken = [*heading.split(), *(line for lines in below for line in lines)]
    room = min(max([HEADING_WIDTH, *map(width, unbroken)]), WORDS_WIDTH)
    return wrapped(one_line(heading), room)


def batches(sizes: Sequence[float], room: float) -> Iterator[list[int]]:
    """Runs of places whose sizes fit the room. The first place heads every run."""
    batch = [0]
    for place in range(1, len(sizes)):
        if len(batch) > 1 and sum(sizes[p] for p in (*batch, place)) > room:
            yield batch
            batch = [0]
        batch.append(place)
    yield batch


def row_source(cells: Sequence[Lines]) -> Lines:
    lines = zip_longest(*cells, fillvalue="")
    return [" & ".join(part.translate(ESCAPES) for part in line) + r" \\" for line in lines]


def float_source(caption: str, alignment: str, rows: Sequence[Sequence[Lines]]) -> Lines:
    breakable = LONG_WORD.sub("\\g<0>\n", one_line(caption)).translate(ESCAPES)
    return [
        r"\begin{table}[htbp]",
        r"\centering\sloppy\footnotesize\setlength{\tabcolsep}{4pt}",
        r"\caption{" + breakable.replace("\n", r"\allowbreak{}") + "}",
        r"\begin{tabular}{" + alignment + "}",
        r"\hline",
        *row_source(rows[0]),
        r"\hline",
        *(line for row in rows[1:] for line in row_source(row)),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
        "",
    ]


def table_latex(table: DisplayTable) -> str:
    body = [list(map(cell_lines, row)) for row in table.rows]
    headings = [heading_lines(h, [row[at] for row in body]) for at, h in enumerate(table.columns)]
    grid = [headings, *body]
    widths = [
        GUTTER + max(width(line) for lines in column for line in lines)
        for column in zip(*grid, strict=True)
    ]
    first_row = table.rows[0] if table.rows else table.columns
    sides = ["l" if isinstance(cell, str) else "r" for cell in first_row]
    heights = [max(map(len, row)) for row in grid]
    lines: Lines = []
    for columns in batches(widths, PAGE_WIDTH):
        for rows in batches(heights, PAGE_LINES):
            caption = f"{table.caption} Continued." if lines else table.caption
            cells = [[grid[row][column] for column in columns] for row in rows]
            lines += float_source(caption, "".join(sides[column] for column in columns), cells)
    return (HINT if any(map(BEYOND_PDFLATEX.search, lines)) else "") + "\n".join(lines)
