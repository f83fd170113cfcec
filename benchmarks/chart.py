"""Draw the README's chart from the README's table.

python -m benchmarks.chart
"""

import re
from pathlib import Path

from matplotlib.figure import Figure

ROOT = Path(__file__).parent.parent

if __name__ == "__main__":
    row = r"^\| ([^|]+) \|.*\| \**([\d.]+)\** \| \**([\d,]+)\** \|$"
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, accuracy, speed in re.findall(row, (ROOT / "README.md").read_text("utf-8"), re.M):
        point, ours = (int(speed.replace(",", "")), float(accuracy)), name.startswith("`")
        axes.scatter(*point, s=60, color="#0b7285" if ours else "#868e96")
        axes.annotate(name.replace("`", ""), point, (0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlim=(15, 8e6), ylim=(46, 80))
    axes.set(xlabel="news texts a second, on two cores", ylabel="mean accuracy, eight sets (%)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "images" / "accuracy-speed.png", dpi=130)
