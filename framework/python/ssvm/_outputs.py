"""Y, in any of its forms, as a label for each line; and the core's predictions back in that form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _core
from ._inputs import Examples, first_of, is_frame
from ._labels import UNKNOWN, Spelling, as_list


def holds_sets(Y: Any) -> bool:
    return getattr(Y, "ndim", 0) == 2 or isinstance(first_of(Y), set | frozenset | list)


def indicators_in(Y: Any, may_be_lists: bool = True) -> NDArray[Any] | None:
    """A matrix with a column for each label, as scikit-learn has sets: of 1 and 0, or of 1 and -1, in any type."""
    if scipy.sparse.issparse(Y):
        return np.asarray(Y.toarray())
    if getattr(Y, "ndim", 0) != 2:
        are_rows = may_be_lists and all(isinstance(y, list | np.ndarray) and len(y) == len(first_of(Y)) > 1 for y in Y)
        if not are_rows:
            return None
        Y = list(Y)
    matrix = np.asarray(Y)
    if matrix.dtype.kind in "UO" and {str(cell).lower() for cell in set(matrix.flat)} <= {"true", "false"}:
        return np.asarray(np.char.lower(matrix.astype(str)) == "true")
    try:
        values = set(np.unique(matrix.astype(np.float64)).tolist())
    except (TypeError, ValueError):
        return None
    if getattr(Y, "ndim", 0) == 2 and any(np.isnan(value) for value in values):
        raise ValueError("a label is NaN or missing")
    return matrix if values <= {0, 1} or values <= {-1, 1} else None


def off_and_on(indicators: NDArray[Any]) -> list[Any]:
    """How the matrix spells them."""
    is_signed = bool((indicators.astype(np.float64) < 0).any())
    numbers = [-1 if is_signed else 0, 1]
    return list(map(str, numbers)) if isinstance(indicators.flat[0], str) else numbers


def lists_in(Y: Any) -> list[list[Any]]:
    for e, y in enumerate(Y):
        if isinstance(y, str) or not hasattr(y, "__len__"):
            raise TypeError(f"example {e}: expected a list of labels, not {type(y).__name__}")
        if getattr(y, "ndim", 1) > 1:
            raise ValueError(f"example {e}: its labels have the shape {y.shape}; give one for each row, as y.ravel()")
    return [as_list(y) for y in Y]


def tags_in(Y: Any) -> list[list[Any]]:
    """With None for each kind of missing value."""
    lines = lists_in(Y)
    if not any(map(is_missing, set(chain(*lines)) - {None})):
        return lines
    return [[None if is_missing(tag) else tag for tag in tags] for tags in lines]


def masked(Y: Any, weights: NDArray[Any], examples: Examples) -> list[list[Any]]:
    """A position of weight 0 has an unknown label, whatever is written there."""
    lines = lists_in(Y)
    if list(map(len, lines)) != examples.lengths:
        return lines  # which is refused later
    kept = iter(as_list(weights > 0))
    return [[tag if next(kept) else None for tag in tags] for tags in lines]


def unknown_label_for(Y: Any, asked: str | None) -> str | None:
    """The value of data.unknown under which the core takes None for an unknown label, whatever it makes of "?"."""
    labels = set(chain(*tags_in(Y)))
    if None not in labels:
        return asked
    if asked == "none":
        return "<None>"
    return UNKNOWN if asked is None and UNKNOWN not in labels else asked


def with_letters_of(given: str, aligned: str) -> str:
    """The core may have folded the case of the letters, and taken dots for gaps."""
    letters = (letter for letter in given if letter != "-" and (letter != "." or "." in aligned))
    return "".join(column if column == "-" else next(letters) for column in aligned)


def marks_of_items(e: int, items: Any, count: int) -> list[str]:
    """Whether each is taken. None takes none."""
    marks = ["0"] * count
    for item in () if items is None else items:
        is_number = isinstance(item, int | np.integer) and not isinstance(item, bool)
        if not is_number or not 0 <= item < count or marks[item] == "1":
            raise ValueError(
                f"example {e}: an output must list different items from 0 to {count - 1}, and has {item!r}"
            )
        marks[item] = "1"
    return marks


def text_of_arc(arc: Any, e: int) -> str:
    if arc is None:
        return ""
    if not isinstance(arc, tuple | list) or len(arc) != 2:
        raise TypeError(f"example {e}: in a labelled tree each word has a pair (head, relation), not {arc!r}")
    return str(arc[0]) if arc[1] is None else f"{arc[0]}:{arc[1]}"


def is_missing(label: Any) -> bool:
    is_nan = isinstance(label, float | np.floating) and bool(label != label)
    return label is None or is_nan or type(label).__name__ in ("NAType", "NaTType")


def is_finite(label: Any) -> bool:
    return not isinstance(label, float) or math.isfinite(label)


def require_labels(lines: list[list[Any]]) -> None:
    for e, labels in enumerate(lines):
        if not all(map(is_finite, set(labels))):
            raise ValueError(f"example {e}: a label is NaN or infinite")


@dataclass
class Outputs:
    """`kind` is classes, numbers, sets, sequences, items, arcs, trees or alignments."""

    kind: str
    spelling: Spelling
    indicator_width: int = 0
    marks: Sequence[Any] = (0, 1)  # for off and on in an indicator matrix
    unknown: str = UNKNOWN  # the text that the core takes for an unknown label

    @staticmethod
    def kind_of(is_single: bool, suits: int, are_items: bool, are_arcs: bool) -> str:
        if are_items or are_arcs:
            return "items" if are_items else "arcs"
        if suits & _core.LABEL_SETS:
            return "sets"
        if is_single:
            return "numbers" if suits & _core.NUMBERS else "classes"
        return {_core.PARSES: "trees", _core.ALIGNMENTS: "alignments"}.get(suits, "sequences")

    @staticmethod
    def of(Y: Any, kind: str, unknown: str = UNKNOWN) -> "Outputs":
        if kind == "classes":
            labels = as_list(Y)
            if any(map(is_missing, set(labels))):
                raise ValueError(f"example {list(map(is_missing, labels)).index(True)}: its label is missing or NaN")
            return Outputs(kind, Spelling.of(labels))
        if kind == "items":
            return Outputs(kind, Spelling.of([0, 1]))
        if kind == "sets":
            indicators = indicators_in(Y)
            if indicators is None:
                return Outputs(kind, Spelling.of(chain(*lists_in(Y)), are_members=True))
            width = indicators.shape[1]
            return Outputs(kind, Spelling.of(range(width)), width, off_and_on(indicators))
        tags = dict.fromkeys(chain(*tags_in(Y))) if kind == "sequences" else {}
        return Outputs(
            kind, Spelling.of(label for label in tags if label is not None and str(label) != unknown), unknown=unknown
        )

    def texts(self, Y: Any, examples: Examples) -> list[str] | NDArray[Any]:
        """A label for each line, or the targets as they are."""
        count = Y.shape[0] if hasattr(Y, "shape") else len(Y)
        if count != examples.count:
            raise ValueError(f"X has {examples.count} examples, and y has {count}")
        if self.kind == "numbers":
            return self._numbers(Y)
        if self.kind == "classes":
            labels = as_list(Y)
            known = {label: self.spelling.text(label) for label in set(labels)}
            if not all(map(is_finite, known)):
                require_labels([[label] for label in labels])
            return list(map(known.__getitem__, labels))
        if self.kind == "sets":
            return [_core.set_of(list(map(self.spelling.text, members))) for members in self._sets(Y)]
        if self.kind == "items":
            return list(chain.from_iterable(map(marks_of_items, range(count), Y, examples.lengths)))
        lines = self._lines(Y)
        for e, (labels, length) in enumerate(zip(lines, examples.lengths, strict=True)):
            if len(labels) != length:
                raise ValueError(f"example {e}: there are {length} positions, and {len(labels)} labels")
        return list(chain.from_iterable(lines))

    def of_lines(self, texts: list[str], examples: Examples) -> list[Any]:
        """An output for each example."""
        if self.kind == "trees":
            return examples.data([], []).trees(texts).splitlines()
        if self.kind == "alignments":
            texts = list(map(with_letters_of, examples.cells[1::2], texts))
        runs = pairwise(examples.start or range(len(texts) + 1))
        return [examples.shaped(e, self.of_example(texts[start:end])) for e, (start, end) in enumerate(runs)]

    def of_example(self, texts: list[str]) -> Any:
        if self.kind == "alignments":
            return tuple(texts)
        if self.kind == "items":
            return [item for item, text in enumerate(texts) if text == "1"]
        if self.kind == "arcs":
            return [(int(head), relation) for head, relation in (text.split(":", 1) for text in texts)]
        if self.kind != "sets":
            known = {text: self.spelling.label(text) for text in set(texts)}
            labels = list(map(known.get, texts))
            return labels if self.kind == "sequences" else labels[0]
        members = set(map(self.spelling.label, _core.members_of(texts[0])))
        if not self.indicator_width:
            return members
        return np.where(np.isin(np.arange(self.indicator_width), list(members)), self.marks[1], self.marks[0])

    def _sets(self, Y: Any) -> list[list[Any]]:
        """The model says whether lists of 0 and 1 are rows of indicators, or sets of those two labels."""
        indicators = indicators_in(Y, may_be_lists=self.indicator_width > 0)
        if indicators is None:
            return lists_in(Y)
        width = indicators.shape[1]
        if width != (self.indicator_width or width):
            raise ValueError(f"y has {width} columns, and the model was trained on {self.indicator_width}")
        names = list(Y.columns) if is_frame(Y) and not self.indicator_width else list(range(width))
        return [[names[column] for column in np.flatnonzero(row)] for row in indicators.astype(np.float64) > 0]

    @property
    def _text_of_none(self) -> str:
        return "" if self.unknown == "none" else self.unknown

    @staticmethod
    def _numbers(Y: Any) -> NDArray[Any]:
        targets = np.asarray(Y, dtype=np.float64)
        if not np.isfinite(targets).all():
            raise ValueError(f"example {np.argmin(np.isfinite(targets))}: y is NaN or infinite")
        return targets

    def _lines(self, Y: Any) -> list[list[str]]:
        if self.kind == "trees":
            return [_core.tree_labels(str(tree), f"example {e}") for e, tree in enumerate(Y)]
        if self.kind == "arcs":
            return [[text_of_arc(arc, e) for arc in y] for e, y in enumerate(Y)]
        lines = tags_in(Y) if self.kind == "sequences" else lists_in(Y)
        require_labels(lines)
        known = {label: self.spelling.text(label) for label in set(chain(*lines))} | {None: self._text_of_none}
        return [list(map(known.__getitem__, labels)) for labels in lines]
