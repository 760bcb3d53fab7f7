"""A kernel function on examples of any type.

The core knows only rows of numbers. So it gets a row (batch, place) for each object, and the function gets the objects.
"""

import base64
import importlib
import io
import itertools
import json
import sys
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

from ._inputs import is_graph, starts_of

TRAINING = 1  # the number of the training set's batch; later ones count on from it
_later_numbers = itertools.count(TRAINING + 1)


def are_rows(lines: Any) -> bool:
    """Whether the core can keep these itself, and give them back as they are. Lists of numbers count as an array."""
    if scipy.sparse.issparse(lines):
        return True
    if isinstance(lines, list | tuple):
        are_listed = all(isinstance(line, list | np.ndarray) and getattr(line, "ndim", 1) == 1 for line in lines)
        if not are_listed or len(set(map(len, lines))) > 1:
            return False
        return all(
            isinstance(x, int | float | np.integer | np.floating) and abs(float(x)) < 2**53
            for line in lines
            for x in line
        )
    is_matrix = isinstance(lines, np.ndarray) and lines.ndim == 2 and lines.dtype == np.float64
    return is_matrix and not np.isnan(lines).any()


def conformed(later: Any, earlier: Any) -> Any:
    """A function may take for granted that both its arguments have the columns of the training set."""
    if isinstance(earlier, np.ndarray) and earlier.ndim > 1:
        later = later.toarray() if scipy.sparse.issparse(later) else np.asarray(later)
        if later.shape[1:] != earlier.shape[1:]:
            raise ValueError(
                f"each example has the shape {later.shape[1:]}, and in training it had {earlier.shape[1:]}"
            )
    elif hasattr(earlier, "columns"):
        if not set(earlier.columns) <= set(getattr(later, "columns", ())):
            raise ValueError(f"the model takes a table with the columns {list(earlier.columns)}")
        later = later[list(earlier.columns)]
    return later


def blocks_of(X: Any, is_single: bool, has_graphs: bool) -> list[Any]:
    """The lines of each example, or all of them as one block."""
    if isinstance(X, str) or not (hasattr(X, "__len__") or scipy.sparse.issparse(X)):
        raise TypeError(f"X must be a list of examples, not {type(X).__name__}")
    return [X] if is_single else [x[0] if has_graphs or is_graph(x) else x for x in X]


def joined(blocks: list[Any]) -> Any:
    first = blocks[0]
    if len(blocks) == 1 and not isinstance(first, str):
        return first
    if isinstance(first, np.ndarray):
        return np.concatenate(blocks)
    library = type(first).__module__.split(".")[0]
    if library in ("pandas", "polars"):
        return sys.modules[library].concat(blocks)
    return list(itertools.chain.from_iterable(blocks))


class Lines:
    """Objects, and the places that they have in their batch, in ascending order."""

    def __init__(self, objects: Any, places: NDArray[Any]) -> None:
        self.objects, self.places = objects, places

    def at(self, places: NDArray[Any]) -> Any:
        return _safe_indexing(self.objects, np.searchsorted(self.places, places))


class ObjectKernel:
    def __init__(self, function: Callable[[Any, Any], Any], support: Lines | None = None) -> None:
        self.function, self.support = function, support
        self._later: WeakValueDictionary[int, Lines] = WeakValueDictionary()  # several threads may predict at once

    def __reduce__(self) -> tuple[Any, ...]:
        return ObjectKernel, (self.function, self.support)

    def __call__(self, first: NDArray[Any], second: NDArray[Any]) -> Any:
        return self.function(self.objects_of(first), self.objects_of(second))

    def objects_of(self, rows: NDArray[Any]) -> Any:
        """The rows are all of one batch."""
        is_later = len(rows) > 0 and rows[0, 0] != TRAINING
        lines = self._later[int(rows[0, 0])] if is_later else self.support
        assert lines is not None
        return lines.at(rows[:, 1])

    def numbered(self, X: Any, is_single: bool, has_graphs: bool) -> tuple[Any, Lines]:
        """X with rows for its objects, and what must live while they are used. The first X is the training set."""
        blocks = blocks_of(X, is_single, has_graphs)
        ends = starts_of(blocks)[1:]
        if not any(ends):
            raise ValueError("X must be a list of one or more examples")
        if self.support is not None:
            blocks = [conformed(block, self.support.objects) for block in blocks]
        lines = Lines(joined(blocks), np.arange(1, ends[-1] + 1))
        if self.support is None:
            batch, self.support = TRAINING, lines
        else:
            batch = next(_later_numbers)
            self._later[batch] = lines
        rows = np.column_stack([np.full(ends[-1], float(batch)), lines.places])
        if is_single:
            return rows, lines
        parts = zip(X, np.split(rows, ends[:-1]), strict=True)
        return [(own, *x[1:]) if has_graphs or is_graph(x) else own for x, own in parts], lines

    def keep_only(self, support_vectors: NDArray[Any]) -> None:
        assert self.support is not None
        places = np.unique(support_vectors[:, 1]).astype(int)
        self.support = Lines(self.support.at(places), places)


def is_plain(value: Any) -> bool:
    """Whether JSON gives it back as it was."""
    if type(value) is dict:
        return all(isinstance(key, str) and is_plain(item) for key, item in value.items())
    return all(map(is_plain, value)) if type(value) is list else isinstance(value, str | int | float | None)


def stored_form(objects: Any) -> dict[str, Any]:
    if type(objects) is np.ndarray and not objects.dtype.hasobject:
        file = io.BytesIO()
        np.save(file, objects)
        return {"array": base64.b64encode(file.getvalue()).decode()}
    if type(objects) is np.ndarray:
        return {"list": objects.tolist(), "shape": list(objects.shape)}
    if type(objects).__module__.split(".")[0] != "pandas":
        return {"list": objects}
    if objects.ndim == 1:
        return {"series": objects.tolist(), "type": str(objects.dtype)}
    return {"frame": objects.to_dict("list"), "type": objects.dtypes.astype(str).to_dict()}


def text_of_lines(lines: Lines) -> str:
    """For a model file, which holds no Python code and so no pickle."""
    stored = stored_form(lines.objects)
    # A categorical column would lose the categories that no support example has.
    if not is_plain(stored) or "category" in str(stored.get("type")):
        raise TypeError(
            "a model file can hold support examples only if they are made of strings, numbers, lists and dicts with "
            "strings as keys, and have no categorical column; pickle the estimator instead"
        )
    return json.dumps(stored | {"places": lines.places.tolist()})


def objects_in(stored: dict[str, Any]) -> Any:
    if "array" in stored:
        return np.load(io.BytesIO(base64.b64decode(stored["array"])), allow_pickle=False)
    if "type" in stored:
        pandas = importlib.import_module("pandas")
        table = pandas.Series(stored["series"]) if "series" in stored else pandas.DataFrame(stored["frame"])
        return table.astype(stored["type"])
    if "shape" not in stored:
        return stored["list"]
    objects = np.empty(stored["shape"], dtype=object)
    for place, item in enumerate(stored["list"]):
        objects[place] = item
    return objects


def lines_of_text(text: str) -> Lines:
    stored = json.loads(text)
    return Lines(objects_in(stored), np.array(stored["places"], dtype=int))
