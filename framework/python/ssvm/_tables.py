"""The structured hinge loss and the best output, for scores that a network has made."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._inputs import edges_of, matrix_of, starts_of
from ._labels import Spelling
from ._model import IN_PYTHON, Callbacks

TREES = "dependency-tree", "projective-tree"  # whose states are the heads: the root, and each word


def require_shape(shape: tuple[int, int], structure: str, e: int) -> None:
    rows, columns = shape
    if structure in TREES and columns != rows + 1:
        raise ValueError(
            f"example {e}: {rows} words need {rows + 1} columns, for the root and each word, not {columns}"
        )
    if structure == "label-set" and columns != 2:
        raise ValueError(f"example {e}: each label needs two columns, for off and on, not {columns}")
    if structure == "choice" and rows != 1:
        raise ValueError(f"example {e}: a choice has one row, not {rows}")


def costs_of(given: Any, states: int) -> NDArray[Any]:
    costs = np.asarray(given, dtype=np.float64)
    if costs.shape != (states, states):
        raise ValueError(f"costs has the shape {costs.shape}, and there are {states} states")
    if not (np.isfinite(costs) & (costs >= 0)).all() or costs.diagonal().any():
        raise ValueError("costs must be finite numbers from 0 up, and 0 for the true state")
    return costs


def warn_if_inexact(shortfalls: list[float]) -> None:
    inexact = [e for e, shortfall in enumerate(shortfalls) if shortfall > 0]
    if inexact:
        warnings.warn(
            f"the search was not exact on {len(inexact)} of {len(shortfalls)} examples, first on example {inexact[0]}: "
            f"the true maximum may be higher by up to {max(shortfalls):.3g}",
            RuntimeWarning,
            stacklevel=4,
        )


def padded_to(shape: tuple[int, ...], values: NDArray[Any], filling: int) -> NDArray[Any]:
    padded = np.full(shape[: values.ndim], filling, dtype=values.dtype)
    padded[tuple(map(slice, values.shape))] = values
    return padded


class Batch:
    """One example, a list of them, or a padded array, as lists."""

    def __init__(
        self,
        unary: Any,
        pairs: Any,
        edges: Any,
        lengths: Any,
        structure: str,
        truth: Any = None,
        ignore_index: int | None = None,
    ) -> None:
        self.is_list = isinstance(unary, list | tuple) and len(unary) > 0 and np.ndim(unary[0]) == 2
        self.shape: tuple[int, ...] = () if self.is_list else np.shape(unary)
        self.is_one = not self.is_list and len(self.shape) != 3
        tables = [unary] if self.is_one else list(unary)
        self.unary = [matrix_of(table, f"example {e}", None) for e, table in enumerate(tables)]
        if lengths is not None:
            self._cut(np.ravel(lengths).tolist(), structure)
        self.shapes = [table.shape for table in self.unary]  # with any padding that the truth shows
        if truth is not None and edges is None and structure in ("chain", *TREES):
            self._cut_padding(truth, ignore_index, structure)
        for e, table in enumerate(self.unary):
            require_shape(table.shape, structure, e)
        sizes = [len(table) for table in self.unary]
        if edges is not None:
            listed = self.each(edges, "edges", is_shared=len(edges) == 0 or np.shape(edges[0]) == (2,))
            self.edges = [edges_of(ends, sizes[e], f"example {e}") for e, ends in enumerate(listed)]
        else:
            counts = [size - 1 if structure == "chain" else 0 for size in sizes]
            self.edges = [np.arange(count)[:, None] + [0, 1] for count in counts]
        is_shared = (
            pairs is None or (not isinstance(pairs, list | tuple) or np.ndim(pairs[0]) < 2) and np.ndim(pairs) == 2
        )
        self.pairs = [self._pairs(e, table) for e, table in enumerate(self.each(pairs, "pairs", is_shared))]
        for e, both in enumerate(zip(self.unary, self.pairs, strict=True)):
            if len(both[0]) == 0 or not all((table < np.inf).all() for table in both):
                raise ValueError(f"example {e}: it is empty, or a score is NaN or +inf")

    def each(self, values: Any, name: str, is_shared: bool) -> list[Any]:
        if self.is_one or is_shared:
            return [values] * len(self.unary)
        if len(values) != len(self.unary):
            raise ValueError(f"there are {len(self.unary)} examples, and {name} for {len(values)}")
        return list(values)

    def _cut(self, lengths: list[int], structure: str) -> None:
        if len(lengths) != len(self.unary) or any(
            not 0 < n <= len(t) for n, t in zip(lengths, self.unary, strict=True)
        ):
            raise ValueError("each example needs a length from 1 to its number of rows")
        self.unary = [
            table[:length, : length + 1] if structure in TREES else table[:length]
            for table, length in zip(self.unary, lengths, strict=True)
        ]

    def _cut_padding(self, truth: Any, ignore_index: int | None, structure: str) -> None:
        """An example ends at its last known state, if it has one, or at a later word that is a known head."""
        lengths = []
        for table, states in zip(self.unary, self.each(truth, "a truth", False), strict=True):
            known = np.flatnonzero(np.ravel(states)[: len(table)] != ignore_index)
            length = int(known[-1]) + 1 if known.size > 0 and np.size(states) >= len(table) else len(table)
            if structure in TREES and known.size > 0:
                length = min(max(length, int(np.ravel(states)[known].max())), len(table))
            lengths.append(length)
        if lengths != list(map(len, self.unary)):
            self._cut(lengths, structure)

    def _pairs(self, e: int, given: Any) -> NDArray[Any]:
        states, edges = self.unary[e].shape[1], len(self.edges[e])
        table = np.zeros((states, states)) if given is None else np.asarray(given, dtype=np.float64)
        fits = table.shape == (states, states) or (table.shape[1:] == (states, states) and len(table) >= edges)
        if not fits or (given is not None and edges == 0 and len(self.unary[e]) > 1 and table.ndim == 2):
            raise ValueError(f"example {e}: pairs has the shape {table.shape}, for {edges} edges and {states} states")
        return table

    def search(self, truths: list[NDArray[Any]] | None, names: dict[str, Any], costs: Any = None) -> list[Any]:
        """The core takes examples with one number of states at a time."""
        callbacks = Callbacks.of(loss=names["loss"], oracle=names["oracle"])
        names = {kind: name if isinstance(name, str) else IN_PYTHON for kind, name in names.items()}
        found: dict[int, Any] = {}
        for states in {table.shape[1] for table in self.unary}:
            chosen = [e for e, table in enumerate(self.unary) if table.shape[1] == states]
            unary, pairs, edges = ([values[e] for e in chosen] for values in (self.unary, self.pairs, self.edges))
            start = starts_of(unary)
            labels = ["0"] * start[-1] if truths is None else [str(s) for e in chosen for s in truths[e].tolist()]
            rows = _core.Rows.empty(start[-1])
            if truths is not None and costs is not None:
                table = costs_of(costs, states)
                rows = _core.Rows.dense([table[truths[e].clip(0)] * (truths[e] >= 0)[:, None] for e in chosen], 1)
            data = _core.Data(rows, start, labels, [], True)
            data.set_edges(starts_of(edges), np.concatenate(edges), None)
            plugins = callbacks.plugins(Spelling({}), False)
            results = _core.search_tables(plugins, data, unary, pairs, names, truths is not None, 1 if callbacks else 0)
            found |= dict(zip(chosen, results, strict=True))
        answers, shortfalls = zip(*(found[e] for e in range(len(self.unary))), strict=True)
        warn_if_inexact(list(shortfalls))
        return list(answers)

    def truth(self, e: int, given: Any, ignore_index: int | None) -> NDArray[Any]:
        positions, states = self.unary[e].shape
        truth = np.atleast_1d(given)
        is_padded = len(self.shape) == 3 and truth.shape == self.shape[1:2]
        if truth.dtype.kind not in "iu" or not (is_padded or truth.shape == self.shapes[e][:1]):
            raise ValueError(
                f"example {e}: the truth must be {self.shapes[e][0]} whole numbers, not {truth.dtype} {truth.shape}"
            )
        truth = truth[:positions].astype(np.int64)
        is_known = truth != ignore_index
        if (is_known & ((truth < 0) | (truth >= states))).any():
            raise ValueError(f"example {e}: a true state is not from 0 to {states - 1}")
        return np.where(is_known, truth, _core.UNKNOWN_STATE)

    def like_unary(self, values: list[NDArray[Any]], filling: int) -> Any:
        if self.is_list:
            return [padded_to(shape, own, filling) for shape, own in zip(self.shapes, values, strict=True)]
        padded = np.stack([padded_to(self.shape[-2:], own, filling) for own in values])
        return padded[0] if self.is_one else padded


def hinge(
    unary: Any,
    pairs: Any,
    truth: Any,
    *,
    rescaling: str = "margin",
    loss: str | Callable[..., float] = "hamming",
    costs: Any = None,
    ignore_index: int | None = -100,
    structure: str = "chain",
    edges: Any = None,
    lengths: Any = None,
    oracle: str | Callable[..., Any] = "auto",
) -> tuple[Any, Any, Any]:
    """The largest violation of any output, and its subgradients by unary and by pairs; in a batch, for each example.

    unary is positions × states. pairs is states × states, or one such table for each edge, or None. -inf forbids.
    A batch is a list, or a padded array with `lengths`; one 2-D table of pairs then serves all its examples.
    costs[a, b] is the loss of b where a is true. A position whose truth is ignore_index carries no loss,
    and those at the end of a chain or a tree are padding.
    """
    if rescaling not in ("margin", "slack"):
        raise ValueError(f"rescaling is {rescaling!r}, but must be 'margin' or 'slack'")
    batch = Batch(unary, pairs, edges, lengths, structure, truth, ignore_index)
    if costs is not None and loss != "hamming":
        raise ValueError("give costs or a loss, not both")
    truths = [batch.truth(e, given, ignore_index) for e, given in enumerate(batch.each(truth, "a truth", False))]
    loss = loss if costs is None else "given-costs"
    found = batch.search(
        truths, {"structure": structure, "loss": loss, "oracle": oracle, "rescaling": rescaling}, costs
    )
    values, d_unary, d_pairs = map(list, zip(*found, strict=True))
    if batch.is_one:
        return values[0], batch.like_unary(d_unary, 0), None if pairs is None else d_pairs[0]
    return (
        np.array(values),
        batch.like_unary(d_unary, 0),
        None if pairs is None else d_pairs if batch.is_list else np.stack(d_pairs),
    )


def decode(
    unary: Any,
    pairs: Any = None,
    *,
    structure: str = "chain",
    edges: Any = None,
    lengths: Any = None,
    oracle: str | Callable[..., Any] = "auto",
    ignore_index: int = -1,
) -> Any:
    """The states of the highest score, for the same tables as hinge takes. ignore_index fills a padded batch."""
    batch = Batch(unary, pairs, edges, lengths, structure)
    names = {"structure": structure, "loss": "hamming", "oracle": oracle, "rescaling": "margin"}
    return batch.like_unary([states.astype(np.int64) for states in batch.search(None, names)], ignore_index)
