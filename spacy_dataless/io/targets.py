"""scikit-learn's `y` as labels, and the labels as `y` spells them."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.io.label_cells import label_name
from spacy_dataless.io.values import is_missing
from spacy_dataless.labels import LabelSet

Answer = list[Any] | None  # A row's classes, as `y` spells them; None if it is unlabelled.


class Classes:
    """`y` can hold the labels' names, their ids, their keys in a mapping, or their positions."""

    def __init__(self, labels: Any, y: Any, fallback: str | None, exclusive: bool) -> None:
        self._exclusive = exclusive
        seen = {
            label_name(value): _whole(value)
            for own in _cells(y, exclusive)
            if own and not _is_minus_one(own)
            for value in own
        }
        headings = [] if exclusive else _headings(y)
        if labels is None and headings:
            labels = headings
        elif labels is None:
            if not seen:
                raise DatalessError('There are no labels. Give some, as in labels=["tax", "art"].')
            labels = sorted(seen, key=lambda name: _sortable(seen[name]))
        keys = {}
        if isinstance(labels, Mapping):  # Such as {0: "sports", 1: "business"}.
            keys = {label_name(key): key for key in labels if not isinstance(key, str)}
            labels = {
                key if isinstance(key, str) else label_name(key): labels[key] for key in labels
            }
        self.labels, self._set = labels, LabelSet(labels, fallback)
        classes = set(self._set.leaf_names)
        self._values = {name: keys.get(name, name) for name in self._set.names if name in classes}
        if exclusive and len(self._values) < 2:
            raise DatalessError(
                'A classifier needs two labels, such as ["spam", "not spam"], or '
                "exclusive_classes=False."
            )
        self.order_is_open = False
        if (named := self._named(headings)) is not None:
            self._values = {name: self._values[name] for name in named}
        if seen and (exclusive or not _is_matrix(y)):
            self._spell_as(seen)

    def _named(self, headings: list[str]) -> list[str] | None:
        """The classes in the order of a frame's columns, if each has one that is named after it."""
        found = list(filter(None, map(self._set.find, headings)))
        return found if sorted(found) == sorted(self._values) else None

    def _spell_as(self, seen: dict[str, Any]) -> None:
        found = {self._set.find(name): value for name, value in seen.items()}
        values, ids = self._values, self._set.ids
        if seen.keys() <= set(ids.values()):
            values = {name: ids.get(name, name) for name in values}
        if all(isinstance(value, Real) for value in seen.values()):
            fit_positions = seen.keys() <= set(map(str, range(len(values))))
            if None in found and (fit_positions or len(found) == 1):
                self._values = {name: at for at, name in enumerate(values)}
                self.order_is_open = self._exclusive and list(values) != sorted(values)
                return
            values = {name: int(own) if _is_integer(own) else own for name, own in values.items()}
        self._values = {name: found.get(name, values[name]) for name in values}

    def settle_order(self, y: Any, guesses: Sequence[str | None]) -> None:
        """Positions count in the list, unless they plainly fit the names in alphabetical order.

        `LabelEncoder` numbers them so, and `cross_val_predict` applies it without being asked.
        """
        listed, by_letter = self.names, sorted(self.names)
        pairs = zip(self.positions(y), guesses, strict=True)
        gains = [
            (by_letter[own[0]] == name) - (listed[own[0]] == name) for own, name in pairs if own
        ]
        if sum(gains) > np.count_nonzero(gains) ** 0.5:
            self._values = {name: at for at, name in enumerate(by_letter)}

    @property
    def names(self) -> list[str]:
        """In the order of `classes_`: sorted by value, or as listed where they are columns."""
        if not self._exclusive:
            return list(self._values)
        return sorted(self._values, key=lambda name: _sortable(self._values[name]))

    def array(self) -> np.ndarray:
        values = [self._values[name] for name in self.names]
        is_mixed = len({isinstance(value, str) for value in values}) > 1
        return np.array(values, object if is_mixed else None)

    def positions(self, y: Any, strict: bool = True) -> list[list[int] | None]:
        """Each row's classes, by their place in `names`. Unless strict, an unknown one is -1."""
        cells = _cells(y, self._exclusive)
        by_name = {name: at for at, name in enumerate(self.names)}
        if _is_matrix(y) and not self._exclusive:
            if (width := np.shape(y)[1]) != len(by_name):
                raise DatalessError(
                    f"y has {width} columns. Give one for each of {self.names!r:.200}."
                )
            places = [by_name[name] for name in self._named(_headings(y)) or by_name]
            return [own and [places[column] for column in own] for own in cells]
        by_value = {label_name(self._values[name]): at for name, at in by_name.items()}

        def position(value: Any, row: int) -> int:
            name = label_name(value)
            if name in by_value or not (strict or self._set.find(name)):
                return by_value.get(name, -1)
            if isinstance(value, Real) and not self._set.find(name):
                raise DatalessError(
                    f"y[{row}] is {value}, which is no label's id, nor its position from 0. Say "
                    f"what it means, as in labels={{{value}: {self.names[-1]!r}, ...}}."
                )
            if (found := self._set.resolve(name, f"y[{row}]")) not in by_name:
                raise DatalessError(f"y[{row}]: {found!r} has labels under it. Give one of those.")
            return by_name[found]

        return [
            None
            if own is None or (_is_minus_one(own) and "-1" not in by_value)
            else [position(value, row) for value in own]
            for row, own in enumerate(cells)
        ]


def _headings(y: Any) -> list[str]:
    return [name for name in getattr(y, "columns", ()) if isinstance(name, str)]


def _is_matrix(y: Any) -> bool:
    """Whether `y` has a column of 0 and 1 for each class."""
    if hasattr(y, "shape"):
        return len(y.shape) == 2
    rows = list(y)
    return bool(rows) and all(
        isinstance(row, list | tuple)
        and len(row) == len(rows[0]) > 0
        and all(is_missing(cell) or cell in (-1, 0, 1) for cell in row)
        for row in rows
    )


def _cells(y: Any, exclusive: bool) -> list[Answer]:
    if _is_matrix(y):
        matrix = y.toarray() if hasattr(y, "toarray") else np.asarray(y, object)
        if not exclusive:
            return [
                None
                if any(is_missing(cell) or cell == -1 for cell in row)
                else np.flatnonzero(row).tolist()
                for row in matrix
            ]
        if matrix.shape[1] != 1:
            raise DatalessError("y has a column for each class. Set exclusive_classes=False.")
        y = matrix[:, 0]
    return list(map(_answer, y.tolist() if hasattr(y, "tolist") else y))


def _answer(cell: Any) -> Answer:
    if isinstance(cell, str):
        return [cell] if cell.strip() else None
    if is_missing(cell):
        return None
    return [*cell] if isinstance(cell, Iterable) else [cell]


def _is_minus_one(answer: list[Any]) -> bool:
    """An array of strings turns it into "-1"."""
    return list(map(label_name, answer)) == ["-1"]


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _is_integer(value: Any) -> bool:
    return isinstance(value, str) and value.removeprefix("-").isdecimal()


def _sortable(value: Any) -> tuple[bool, Any]:
    return isinstance(value, str), value
