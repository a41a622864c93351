"""Draws docs/demo.svg from a real run of the demo."""

import subprocess
import sys
import textwrap
from html import escape

from sandbox.toolchain import ROOT

COLUMNS, CHAR_WIDTH, LINE_HEIGHT, MARGIN = 112, 7.9, 18, 14
# The first that a line starts with gives its colour.
_COLOURS = {"$": "#ffffff", "==>": "#79c0ff", "+": "#7ee787", "- [": "#e3b341", "Fix:": "#7ee787", "": "#c9d1d9"}


def _rows(output: str) -> list[tuple[str, str]]:
    rows = []
    for line in filter(str.strip, ["$ make demo", *output.replace(str(ROOT), ".").splitlines()]):
        colour = next(colour for start, colour in _COLOURS.items() if line.lstrip().startswith(start))
        indent = " " * (len(line) - len(line.lstrip()))
        rows += [(row, colour) for row in textwrap.wrap(line, COLUMNS, subsequent_indent=indent)]
    return rows


def draw(output: str) -> str:
    rows = _rows(output)
    width, height = round(COLUMNS * CHAR_WIDTH) + 2 * MARGIN, len(rows) * LINE_HEIGHT + 2 * MARGIN
    lines = (
        f'<text x="{MARGIN}" y="{MARGIN + number * LINE_HEIGHT - 5}" fill="{colour}" '
        f'xml:space="preserve">{escape(row)}</text>'
        for number, (row, colour) in enumerate(rows, 1)
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"',
            ' font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="13">',
            '<rect width="100%" height="100%" rx="6" fill="#0d1117"/>',
            *lines,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    demo = [sys.executable, "-m", "sandbox.demo", "autopilot-scopes"]
    printed = subprocess.check_output(demo, cwd=ROOT, stderr=subprocess.STDOUT, encoding="utf-8")
    (ROOT / "docs" / "demo.svg").write_text(draw(printed), encoding="utf-8")
