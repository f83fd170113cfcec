"""Draw the README's chart from its table, and from the table of answers in docs/benchmarks.md.

python -m benchmarks.chart
"""

import re
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

ROOT = Path(__file__).parent.parent
OURS, THEIRS = "#0b7285", "#868e96"


def table_after(page: str, header: str) -> dict[str, list[float]]:
    """Each row's numbers, by its name up to the first comma."""
    rows = (ROOT / page).read_text("utf-8").split(header)[1].split("\n\n")[0].splitlines()[2:]
    cells = [re.sub(r"[*`]|(?<=\d),(?=\d)", "", row).strip("| ").split(" | ") for row in rows]
    return {name.split(",")[0]: list(map(float, values)) for name, *values in cells}


def against_speed(axes: Axes) -> None:
    for name, (topics, work, speed) in table_after("README.md", "| | topic sets").items():
        colour, point = (
            OURS if name.startswith("dataless") else THEIRS,
            (speed, (topics + work) / 2),
        )
        axes.scatter(*point, s=60, color=colour)
        axes.annotate(name, point, (0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlim=(0.3, 2e7), ylim=(40, 71), xlabel="news texts a second")
    axes.set(ylabel="accuracy, topic and work sets (%)", title="Without answers")


def against_answers(axes: Axes) -> None:
    rows = table_after("docs/benchmarks.md", "| accuracy with answers").items()
    for (name, scores), colour, line in zip(
        rows, (OURS, OURS, THEIRS), ("-", "--", "-"), strict=True
    ):
        axes.plot(["100", "300", "1,000"], scores, line, marker="o", color=colour, label=name)
    axes.set(
        ylim=(28, 75), xlabel="answers", ylabel="accuracy, work sets (%)", title="With answers"
    )
    axes.legend(frameon=False, loc="lower right")


if __name__ == "__main__":
    figure = Figure(figsize=(8.4, 3.3), layout="constrained")
    for axes, draw in zip(figure.subplots(1, 2), (against_speed, against_answers), strict=True):
        draw(axes)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(ROOT / "docs" / "images" / "accuracy.png", dpi=120)
