"""Data frames, laid out as the program lays out a table: a text column has one feature for each of its values."""

from typing import Any

import numpy as np
import scipy.sparse

from . import _core


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)


def texts_of(cells: Any) -> list[str | None]:
    """None stands for a missing cell."""
    missing = cells.isna() if hasattr(cells, "isna") else cells.is_null()
    return [None if is_missing else str(cell) for cell, is_missing in zip(cells, missing, strict=True)]


def is_text(cells: Any) -> bool:
    values = np.asarray(cells)
    return values.dtype.kind in "US" or (values.dtype.kind == "O" and any(isinstance(cell, str) for cell in values))


def columns_of(frame: Any) -> list[_core.Column]:
    def categories(cells: Any) -> list[str] | None:
        return sorted({text for text in texts_of(cells) if text is not None}) if is_text(cells) else None

    return [_core.Column(name, categories(frame[name])) for name in frame.columns]


def one_hot_ids(columns: list[_core.Column]) -> list[tuple[int, int]]:
    ranges, first = [], 1
    for column in columns:
        end = first + (len(column.categories) if column.is_text else 1)
        if column.is_text:
            ranges.append((first, end))
        first = end
    return ranges


def feature_names(columns: list[_core.Column]) -> list[str]:
    def names(column: _core.Column) -> list[str]:
        return [f"{column.name}={value}" for value in column.categories] if column.is_text else [column.name]

    return [name for column in columns for name in names(column)]


def table_of(frame: Any, columns: list[_core.Column]) -> Any:
    """A text that is missing or new has none of the features."""

    def features_of(column: _core.Column) -> Any:
        if column.name not in frame.columns:
            raise ValueError(f"X lacks the column {column.name!r}")
        if not column.is_text:
            return np.asarray(frame[column.name], dtype=np.float64)[:, None]
        places = {value: place for place, value in enumerate(column.categories)}
        found = np.array([places.get(text or "", -1) for text in texts_of(frame[column.name])])
        rows = np.flatnonzero(found >= 0)
        return scipy.sparse.csr_matrix((np.ones(len(rows)), (rows, found[rows])), shape=(len(found), len(places)))

    blocks = [features_of(column) for column in columns]
    return scipy.sparse.hstack(blocks, format="csr") if any(column.is_text for column in columns) else np.hstack(blocks)
