"""X, in any of its forms, as the core's examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _core
from ._frames import columns_of, is_frame, one_hot_ids, table_of

TEXT_FORMATS = {_core.TREES: "conllu", _core.ALIGNMENTS: "fasta", _core.PARSES: "brackets"}
CONLLU_FIELDS = "form", "lemma", "upos", "xpos", "feats"


def first_of(values: Any) -> Any:
    is_listed = isinstance(values, Sequence) or getattr(values, "ndim", 0) == 1
    return next(iter(values), None) if is_listed else None


def holds_dicts(X: Any) -> bool:
    return isinstance(first_of(X), dict)


def holds_single_lines(X: Any) -> bool:
    first = first_of(X)
    return getattr(X, "ndim", 0) == 2 or isinstance(first, dict) or isinstance(first_of(first), int | float | np.number)


def is_graph(example: Any) -> bool:
    return isinstance(example, tuple) and len(example) in (2, 3) and np.ndim(example[0]) == 2


def schema_for(X: Any, is_single: bool, suits: int) -> _core.Schema:
    """How a file would hold the same examples, so that the program can use the model."""
    if suits in TEXT_FORMATS:
        return _core.Schema(TEXT_FORMATS[suits])
    if is_single and is_frame(X):
        schema = _core.Schema("csv")
        schema.columns = columns_of(X)
        schema.columns_before_label = len(schema.columns)
        schema.fields = len(schema.columns) + 1
        return schema
    line = first_of(X) if is_single else first_of(first_of(X))
    if isinstance(line, dict):
        return _core.Schema("crfsuite")
    if is_single or not isinstance(first_of(line), str):
        return _core.Schema("svmlight")
    schema = _core.Schema("conll")
    schema.fields = 1 + (1 if isinstance(line, str) else len(line))
    return schema


def matrix_of(values: Any, place: str, width: int | None) -> Any:
    if not scipy.sparse.issparse(values):
        try:
            values = np.asarray(values)
            if values.dtype.kind not in "biuf":
                values = values.astype(np.float64, casting="unsafe" if values.dtype.kind == "O" else "safe")
        except (TypeError, ValueError) as error:
            raise TypeError(f"{place}: expected a matrix of numbers: {error}") from None
    if values.ndim != 2 or values.shape[1] == 0 or values.shape[1] != (width or values.shape[1]):
        raise ValueError(f"{place}: the shape is {values.shape}, but must be (rows, {width or 'features'})")
    return values


def matrices_of(blocks: list[Any], width: int | None) -> list[Any]:
    width = width or matrix_of(blocks[0], "example 0", None).shape[1]
    return [matrix_of(block, f"example {e}", width) for e, block in enumerate(blocks)]


def rows_of(blocks: list[Any], first_id: int, is_training: bool) -> _core.Rows:
    if all(isinstance(block, np.ndarray) for block in blocks):
        return _core.Rows.dense(blocks, first_id)
    matrix = blocks[0].tocsr() if len(blocks) == 1 else scipy.sparse.vstack(list(map(scipy.sparse.csr_matrix, blocks)))
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    used = slice(matrix.indptr[-1])
    columns = matrix.indices.view(np.uint32) if matrix.indices.dtype == np.int32 else matrix.indices
    return _core.Rows.sparse(matrix.indptr, columns[used], matrix.data[used], matrix.shape[1], first_id, is_training)


def edges_of(edges: Any, nodes: int, place: str) -> NDArray[Any]:
    ends = np.asarray(edges) if np.size(edges) > 0 else np.empty((0, 2), dtype=int)
    if ends.dtype.kind not in "iu" or ends.shape[1:] != (2,):
        raise ValueError(f"{place}: the edges must be pairs of whole numbers, not {ends.dtype} of shape {ends.shape}")
    if ((ends < 0) | (ends >= nodes)).any() or (ends[:, 0] == ends[:, 1]).any():
        raise ValueError(f"{place}: an edge must join two different nodes from 0 to {nodes - 1}")
    return ends


def starts_of(examples: Sequence[Any]) -> list[int]:
    return [0, *accumulate(example.shape[0] if hasattr(example, "shape") else len(example) for example in examples)]


def cells_of(token: Any, format: str) -> Sequence[Any]:
    if format == "fasta":
        return ">", token.replace("-", "")
    if format == "conllu" and isinstance(token, Mapping):
        return [str(token.get(field) or "_") for field in CONLLU_FIELDS]
    if format == "conllu" and len(token) == 2:
        return token[0], "_", token[1], "_", "_"
    return (token,) if isinstance(token, str) else tuple(token)


@dataclass
class Columns:
    """What a model knows of the columns of its matrices."""

    is_training: bool = True
    width: int | None = None
    first_id: int = 1
    fills_gaps: bool = False


class Examples:
    """The lines of X, which still lack their labels."""

    def __init__(self, X: Any, schema: _core.Schema, is_single: bool, columns: Columns) -> None:
        self.schema, self.is_single, self.columns = schema, is_single, columns
        self.graphs: list[Any] = []
        self.cells: list[str] = []
        self.width = columns.width
        if is_single:
            self._read_lines(X)
            return
        if isinstance(X, str) or not hasattr(X, "__len__") or len(X) == 0:
            raise ValueError("X must be a list of one or more examples")
        examples = list(X)
        if is_graph(examples[0]):
            self.graphs = examples
            examples = [self._nodes_of(graph, e) for e, graph in enumerate(examples)]
        self._read_groups(examples)

    @property
    def lengths(self) -> list[int]:
        return [end - start for start, end in pairwise(self.start)] if self.start else [1] * self.count

    def data(self, labels: list[str], weights: list[float]) -> _core.Data:
        data = _core.Data(self.rows, self.start, labels, weights, not self.is_single, self.columns.fills_gaps)
        data.set_unknown(self.schema.unknown)
        if self.cells:
            data.set_text(len(self.cells) // self.start[-1], self.cells)
        if self.schema.format == "conll":
            data.apply_template(self.schema)
        if self.schema.format == "csv" and self.columns.is_training:
            data.set_unscaled(one_hot_ids(self.schema.columns))
        if self.graphs:
            self._add_edges(data)
        return data

    def _read_lines(self, X: Any) -> None:
        self.start: list[int] = []
        if self.schema.format == "crfsuite":
            self.count = len(X)
            self.rows = _core.Rows.named([line] for line in X)
            return
        if holds_dicts(X):
            raise TypeError("X holds dicts, and the model was trained on a matrix")
        matrix = (
            table_of(X, self.schema.columns) if is_frame(X) and self.schema.columns else matrix_of(X, "X", self.width)
        )
        self.count, self.width = matrix.shape
        self.rows = rows_of([matrix], self.columns.first_id, self.columns.is_training)

    def _read_groups(self, examples: list[Any]) -> None:
        is_numeric = self.schema.format in ("svmlight", "csv", "arff")
        if is_numeric:
            examples = [
                table_of(x, self.schema.columns) if is_frame(x) and self.schema.columns else x for x in examples
            ]
            examples = matrices_of(examples, self.width)
            self.width = examples[0].shape[1]
        for e, example in enumerate(examples):
            if isinstance(example, str | Mapping) or not hasattr(example, "__len__"):
                raise TypeError(f"example {e}: expected a list of positions, not {type(example).__name__}")
        self.count, self.start = len(examples), starts_of(examples)
        if 0 in self.lengths:
            raise ValueError(f"example {self.lengths.index(0)}: it is empty")
        if is_numeric:
            self.rows = rows_of(examples, self.columns.first_id, self.columns.is_training)
        elif self.schema.format == "crfsuite":
            self.rows = _core.Rows.named(examples)
        else:
            self._read_text(examples)

    def _read_text(self, examples: list[Any]) -> None:
        format = self.schema.format
        fields = {"fasta": 2, "brackets": 2, "conllu": len(CONLLU_FIELDS), "records": 1}.get(format)
        for e, example in enumerate(examples):
            try:
                tokens = [cells_of(token, format) for token in example]
            except (TypeError, AttributeError):
                raise TypeError(f"example {e}: each token must be a text, or a tuple of texts") from None
            fields = fields or len(tokens[0])
            if not all(len(cells) == fields and all(isinstance(cell, str) for cell in cells) for cells in tokens):
                raise ValueError(f"example {e}: each token must be {fields} texts")
            self.cells += (cell for cells in tokens for cell in cells)
        self.rows = _core.Rows.empty(self.start[-1])

    @staticmethod
    def _nodes_of(graph: Any, e: int) -> Any:
        if not is_graph(graph):
            raise TypeError(f"example {e}: expected (nodes, edges) or (nodes, edges, edge features)")
        return graph[0]

    def _add_edges(self, data: _core.Data) -> None:
        pairs = enumerate(zip(self.graphs, self.lengths, strict=True))
        edges = [edges_of(graph[1], nodes, f"example {e}") for e, (graph, nodes) in pairs]
        rows = None
        if any(len(graph) == 3 for graph in self.graphs):
            features = matrices_of([graph[2] if len(graph) == 3 else None for graph in self.graphs], None)
            for e, (ends, block) in enumerate(zip(edges, features, strict=True)):
                if block.shape[0] != len(ends):
                    raise ValueError(f"example {e}: there are {len(ends)} edges, and features for {block.shape[0]}")
            rows = rows_of(features, 1, True)
        data.set_edges(starts_of(edges), np.concatenate(edges), rows)
