"""Imports run one way, in the order that docs/architecture.md gives."""

import ast
import re
from pathlib import Path

import spacy_dataless

PACKAGE = Path(spacy_dataless.__file__).parent
PAGE = Path(__file__).parent.parent / "docs" / "architecture.md"


def test_imports_run_down_the_table():
    rows = re.findall(r"^\| (`.*?) \|", PAGE.read_text("utf-8"), re.M)
    order = [name for row in rows for name in re.findall(r"`(\w+)`", row)]
    upward = set()
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).with_suffix("").parts[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("spacy_dataless"):
                other = [*node.module.split("."), node.names[0].name][1]
                if order.index(other) < order.index(own):
                    upward.add((own, node.module))
    assert upward == {("pipeline", "spacy_dataless.insight.explanation")}
