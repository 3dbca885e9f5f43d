#!/usr/bin/env python3
"""Draws the chart of docs/performance.md:

tests/bench/run.sh workloads | tests/bench/draw_speed_ups.py > docs/images/speed-ups.svg
"""
import math
import re
import sys
from xml.sax.saxutils import escape

TITLES = {
    "all_pairs": "all pairs",
    "mandelbrot": "Mandelbrot",
    "matrix_vector": "matrix times vector",
    "product": "matrix product",
    "product_rows_first": "matrix product, rows in dimension 0",
    "scale_rows_first": "scaling, rows in dimension 0",
    "stencil_3d": "stencil",
}
WIDTH, LEFT, RIGHT, TOP, ROW = 760, 340, 50, 66, 22

output = sys.stdin.read()
device = re.search(r"^on (.*?)(?: \(|,)", output, re.M)
# Other parts print lines of the same form, so only those just above the mean count.
block = re.search(r"((?:^  .*\n)+)geometric mean", output, re.M)
rows = re.findall(r"^  (\w+) (\S+) .* 1000: ([\d.]+);$", block[1], re.M) if block else []
if not device or not rows:
    sys.exit("The input holds no workloads of 1,000 launches.")
bars = sorted(((1 / float(ratio), f"{TITLES.get(kernel, kernel)}, {size.replace('x', ' × ')}")
               for kernel, size, ratio in rows), reverse=True)
mean = math.exp(sum(math.log(gain) for gain, _ in bars) / len(bars))
unit = (WIDTH - LEFT - RIGHT) / bars[0][0]
bottom = TOP + ROW * len(bars)


def text(x, y, words, attributes=""):
    print(f'<text x="{x:.0f}" y="{y}" {attributes}>{escape(words)}</text>')


print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 30}" '
      f'viewBox="0 0 {WIDTH} {bottom + 30}" font-family="sans-serif" font-size="12" fill="#222">')
print('<rect width="100%" height="100%" fill="white"/>')
text(12, 24, f"Times as fast as the C API with no local size, on {device[1]}", 'font-size="15" font-weight="bold"')
text(12, 44, f"1,000 launches each, learning included. The geometric mean is {mean:.2f}.", 'fill="#555"')
for i, (gain, title) in enumerate(bars):
    y = TOP + ROW * i
    text(LEFT - 8, y + 12, title, 'text-anchor="end"')
    print(f'<rect x="{LEFT}" y="{y}" width="{gain * unit:.1f}" height="16" fill="#3b75af"/>')
    text(LEFT + max(gain, 1) * unit + 6, y + 12, f"{gain:.2f}")
print(f'<path d="M{LEFT + unit:.1f} {TOP - 6}V{bottom + 2}" stroke="#222" stroke-dasharray="3 3"/>')
text(LEFT + unit, bottom + 17, "C API", 'text-anchor="middle"')
print("</svg>")
