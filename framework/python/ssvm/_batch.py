"""A network's scores, in any of the forms that people give them, as the arrays that the core reads."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import edges_of
from ._labels import Spelling
from ._model import IN_PYTHON, Callbacks
from ._warnings import warn

Loss = str | Callable[..., float]
Tables = tuple[Any, Any, Any, Any]  # unary, pairs, start and end
STRUCTURES = "chain", "graph", "label-set", "choice", "dependency-tree", "projective-tree"


class Options(TypedDict, total=False):
    """What every function on a network's scores takes. `hinge` describes them."""

    structure: str
    edges: Any
    lengths: Any
    mask: Any
    ignore_index: int | None
    labels: Sequence[str] | None
    scheme: str | None
    oracle: str | Callable[..., Any]
    n_jobs: int | None


def array_of(values: Any) -> NDArray[Any]:
    """A PyTorch tensor may be on any device, and of a type that NumPy lacks."""
    if hasattr(values, "detach"):
        is_short = values.is_floating_point() and values.element_size() < 4
        values = (values.float() if is_short else values).numpy(force=True)
    return np.asarray(values)


def axes_of(values: Any) -> int:
    """As np.ndim, but a list may hold arrays of different sizes."""
    if isinstance(values, list | tuple):
        filled = (item for item in values if not isinstance(item, list | tuple) or item)
        return 1 + axes_of(next(filled, [] if values else 0))
    return int(np.ndim(values))


def scores_of(values: Any, name: str) -> NDArray[Any]:
    scores = array_of(values)
    if scores.dtype.kind in "cSU":
        raise TypeError(f"{name} must be real numbers, not {scores.dtype}")
    return scores


def whole_numbers_of(values: Any, name: str) -> NDArray[Any]:
    numbers = array_of(values)
    if numbers.dtype.kind not in "biu" and numbers.size > 0:
        raise ValueError(f"{name} must be whole numbers, not {numbers.dtype}")
    return numbers


def flags_of(values: Any, name: str) -> NDArray[Any]:
    flags = array_of(values)
    if flags.dtype != bool and not ((flags == 0) | (flags == 1)).all():
        raise ValueError(f"{name} must be true or 1 at the real positions, and false or 0 at padding")
    return flags


@lru_cache(maxsize=64)
def scheme_of(labels: tuple[str, ...], name: str) -> _core.TagScheme | None:
    if not all(isinstance(label, str) for label in labels):
        raise TypeError("labels must be a list of strings, in the order of the scores' columns")
    scheme = _core.TagScheme.of(labels, name)
    if scheme is not None and scheme.doubt:
        warn(scheme.doubt)
    return scheme


class Batch:
    """Each attribute is None, a list with an array for each example, or an array whose first axis is the examples.

    An axis of size 1 serves them all. The core checks the other axes, and the values.
    """

    def __init__(
        self,
        tables: Tables,
        truth: Any = None,
        *,
        structure: str = "chain",
        edges: Any = None,
        lengths: Any = None,
        mask: Any = None,
        ignore_index: int | None = -100,
        labels: Sequence[str] | None = None,
        scheme: str | None = "auto",
        oracle: str | Callable[..., Any] = "auto",
        n_jobs: int | None = None,
    ) -> None:
        unary, pairs, start, end = tables
        self.is_one = axes_of(unary) != 3
        self.is_list = not self.is_one and isinstance(unary, list | tuple)
        self.size = 1 if self.is_one else len(unary)
        self.structure = "graph" if structure == "chain" and edges is not None else structure
        if structure not in STRUCTURES:
            raise ValueError(f"structure is {structure!r}, but must be one of {', '.join(STRUCTURES)}")
        if self.structure not in ("graph", "label-set") and edges is not None and len(edges) > 0:
            raise ValueError(f"edges are for graphs and label sets, not for the structure {structure!r}")
        if self.structure != "chain" and not (start is None and end is None and labels is None):
            raise ValueError(f"start, end and labels are for chains, not for the structure {self.structure!r}")
        if self.is_list and isinstance(pairs, list) and len(pairs) == self.size:
            pairs = [np.zeros((len(u[0]),) * 2) if own is None else own for u, own in zip(unary, pairs, strict=True)]
        self.tables = (
            self._each(unary, "unary", scores_of),
            self._each(pairs, "pairs", scores_of, shared_axes=2),
            self._each(start, "start", scores_of, shared_axes=1),
            self._each(end, "end", scores_of, shared_axes=1),
        )
        self.truth = self._each(truth, "the truth", whole_numbers_of)
        self.lengths = self._lengths(lengths)
        self.mask = self._each(mask, "mask", flags_of)
        self.edges = self._edges(edges)
        self.ignore_index = ignore_index
        self.scheme = None if labels is None or scheme is None else scheme_of(tuple(labels), scheme)
        self._oracle = oracle
        self._n_jobs = n_jobs

    def _each(self, values: Any, name: str, convert: Callable[[Any, str], NDArray[Any]], shared_axes: int = -1) -> Any:
        if values is None:
            return None
        axes = axes_of(values)
        if self.is_one or axes == shared_axes:
            return convert(values, f"example 0: {name}" if self.is_one else name)[None]
        count = len(values) if axes > 0 else 1
        if axes == 0 or count != self.size:
            raise ValueError(f"there are {self.size} examples, which come first, and {name} for {count}")
        if isinstance(values, list | tuple):
            return [convert(own, f"example {e}: {name}") for e, own in enumerate(values)]
        return convert(values, name)

    def _lengths(self, given: Any) -> NDArray[Any] | None:
        if given is None:
            return None
        lengths = whole_numbers_of(given, "lengths").ravel()
        if len(lengths) != self.size:
            raise ValueError(f"there are {self.size} examples, and {len(lengths)} lengths")
        return lengths

    def _edges(self, given: Any) -> list[NDArray[Any]] | None:
        if given is None:
            return None
        is_shared = len(given) == 0 or (axes_of(given) == 2 and len(given[0]) == 2)
        each = self._each(given, "edges", whole_numbers_of, shared_axes=axes_of(given) if is_shared else -1)
        return [
            edges_of(each[e % len(each)], len(np.atleast_1d(table)), f"example {e}")
            for e, table in enumerate(self.tables[0])
        ]

    def for_core(self, loss: Loss | None = None) -> tuple[_core.Plugins, _core.Batch, str, int]:
        """The first arguments of each of the core's searches."""
        callbacks = Callbacks.of(loss=loss, oracle=self._oracle)
        if callbacks.searches_items:
            raise TypeError("oracle must be a function of the scores, or an object that can be called")
        threads = callbacks.threads(self._n_jobs)
        return callbacks.plugins(Spelling({}), False), _core.Batch(self), name_of(self._oracle), threads


def name_of(plugin: Any) -> str:
    return plugin if isinstance(plugin, str) else IN_PYTHON
