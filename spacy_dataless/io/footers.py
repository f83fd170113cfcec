"""The rows under a table that are no data: its totals, and notes."""

import re
from collections.abc import Sequence

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.columns import has_words
from spacy_dataless.io.headers import Cells, filled
from spacy_dataless.io.values import to_cell

LAST_ROWS = 20  # So many show where a footer starts.
FOOTER_NOTE = "without the totals or notes under the table"

_TOTAL = re.compile(
    r"""
    ( (grand\ |overall\ )?totals? | total\ (général|general|geral) | sum | summe | gesamt
    | gesamt(summe|ergebnis) | ergebnis | totale | totaal | totalt | summa | suma | razem | celkem
    | toplam | итого | всего | 合计 | 总计 | 合計 | 総計 | 합계 )
    (?=.*\d) ( [\W\d] | \b(records?|rows?|tickets?|items?|usd|eur|gbp|chf)\b )*
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_total(row: Cells) -> bool:
    """Whether it is a word such as "Total", and then only numbers."""
    return bool(_TOTAL.fullmatch(" ".join(map(to_cell, row)).strip()))


def footer_rows(rows: Sequence[Cells], text_column: int, file: str) -> int:
    """How many filled rows at the end are no data. `rows` are the last ones, empty ones too."""
    widths = list(map(filled, rows))
    last = max((at for at, width in enumerate(widths) if width > 1), default=None)
    if last is None:
        return 0
    lone = [row for row in rows[last + 1 :] if filled(row)]
    texts = [row[text_column] for row in lone if filled(row[text_column : text_column + 1])]
    is_set_apart = bool(lone) and not widths[last + 1]
    if is_total(rows[last]) and last and (is_set_apart or not texts):
        return 1 + len(lone)
    if lone and is_total(lone[0]):
        return len(lone)
    # Where other rows are empty or short too, these are like any other.
    if not is_set_apart or min(widths[: last + 1]) < 2:
        return 0
    if texts:
        raise DatalessError(
            f"{file}: {to_cell(texts[0])[:60]!r} stands alone under the table, and could be a text "
            "or a note. Remove the notes, or else the empty rows above it."
        )
    return len(lone) * any(map(has_words, lone[0]))
