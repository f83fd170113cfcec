import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes bytes, a text, or anything else as JSON."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Writes sheets, each a list of rows, and perhaps a space in a far cell of the first."""
    pytest.importorskip("python_calamine")
    openpyxl = pytest.importorskip("openpyxl")

    def save(*sheets, far=None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for number, rows in enumerate(sheets, start=1):
            sheet = book.create_sheet(f"S{number}")
            for row in rows:
                sheet.append(row)
        if far:
            book.worksheets[0][far] = " "
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save
