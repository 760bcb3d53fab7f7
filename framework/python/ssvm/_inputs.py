"""X, in any of its forms, as the core's examples."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from . import _core
from ._core import Form
from ._pictures import Pictures
from ._warnings import warn

FORMS_OF_TEXT = {
    _core.TREES: Form.WORDS_FOR_DEPENDENCIES,
    _core.ALIGNMENTS: Form.LETTERS,
    _core.PARSES: Form.WORDS_FOR_BRACKETS,
}
CONLLU_FIELDS = "form", "lemma", "upos", "xpos", "feats"
FIELDS_OF_TOKEN = {
    Form.LETTERS: 2,
    Form.WORDS_FOR_BRACKETS: 2,
    Form.WORDS_FOR_DEPENDENCIES: len(CONLLU_FIELDS),
    Form.OBJECTS: 1,
}


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)


def first_of(values: Any) -> Any:
    is_listed = isinstance(values, Sequence) or getattr(values, "ndim", 0) == 1
    return next(iter(values), None) if is_listed else None


def holds_dicts(X: Any) -> bool:
    return isinstance(first_of(X), dict)


def holds_strings(X: Any) -> bool:
    return not isinstance(X, str) and isinstance(first_of(X), str)


def strings_in(cells: NDArray[Any], place: str) -> NDArray[Any]:
    strings = cells[:, 0] if cells.shape[1:] == (1,) else cells
    if strings.ndim != 1 or len(strings) == 0:
        raise ValueError(f"{place}: this kernel takes a list of one or more strings, not the shape {cells.shape}")
    for number, cell in enumerate(strings):
        if not isinstance(cell, str):
            raise TypeError(f"{place}: this kernel takes strings, and item {number} is {cell!r:.60}")
    return strings


def holds_single_lines(X: Any) -> bool:
    if getattr(X, "ndim", 0) == 2 or is_frame(X):
        return True
    first = first_of(X)
    return isinstance(first, dict) or isinstance(first_of(first), int | float | np.number)


def is_graph(example: Any) -> bool:
    return isinstance(example, tuple) and len(example) in (2, 3) and np.ndim(example[0]) == 2


def require_no_columns(tokens: Any) -> None:
    """json.load gives a token's columns as a list, which is also how python-crfsuite has its attributes."""
    if not all(isinstance(token, list) for token in tokens) or len(set(map(len, tokens))) > 1 or len(tokens[0]) < 2:
        return
    if not any(mark in str(item) for token in tokens for item in token for mark in "=:"):
        raise ValueError(
            f"example 0: a token such as {tokens[0]!r} may be a word with its columns, or a bag of attributes; "
            "give a tuple for the one, or a set for the other"
        )


def form_of(X: Any, is_single: bool, suits: int, takes_attributes: bool) -> Form:
    if suits in FORMS_OF_TEXT:
        return FORMS_OF_TEXT[suits]
    first = first_of(X)
    lines = X if is_single else first[0] if is_graph(first) else first
    if is_frame(lines):
        return Form.TABLE
    line = first_of(lines)
    if isinstance(line, dict):
        return Form.ATTRIBUTES
    if is_single:
        return Form.MATRIX
    if takes_attributes and isinstance(line, list | set) and all(isinstance(item, str | bytes) for item in line):
        require_no_columns(lines)
        return Form.ATTRIBUTES
    return Form.TOKENS if isinstance(first_of(line), str) else Form.MATRIX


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
    ends = np.asarray(edges)
    if ends.size == 0:
        ends = np.empty((0, 2), dtype=int)
    if ends.dtype.kind not in "iu" or ends.shape[1:] != (2,):
        raise ValueError(f"{place}: the edges must be pairs of whole numbers, not {ends.dtype} of shape {ends.shape}")
    if ((ends < 0) | (ends >= nodes)).any() or (ends[:, 0] == ends[:, 1]).any():
        raise ValueError(f"{place}: an edge must join two different nodes from 0 to {nodes - 1}")
    return ends


def starts_of(examples: Sequence[Any]) -> list[int]:
    return [0, *accumulate(example.shape[0] if hasattr(example, "shape") else len(example) for example in examples)]


def cells_of(token: Any, form: Form) -> Sequence[Any]:
    if form == Form.LETTERS:
        return ">", token
    if form == Form.WORDS_FOR_DEPENDENCIES and isinstance(token, Mapping):
        return [str(token.get(field) or "_") for field in CONLLU_FIELDS]
    if form == Form.WORDS_FOR_DEPENDENCIES and len(token) == 2:
        return token[0], "_", token[1], "_", "_"
    if isinstance(token, str):
        return (token,)
    if isinstance(token, Mapping):
        raise TypeError
    word, *others = token
    return word, *(
        str(cell) if form == Form.TOKENS and isinstance(cell, int | float | np.number) else cell for cell in others
    )


@dataclass
class Expected:
    """What a model knows of its examples; or, before it is trained, their form alone."""

    form: Form
    is_single: bool
    is_training: bool = True
    rules: int = 4  # the format version whose rules of reading hold
    width: int | None = None
    first_id: int | None = 1  # that of a matrix's first column, unless the model's file left it open
    last_id: int | None = None  # of a model of an svmlight file
    names: Sequence[str] = ()  # of a table's columns, in the order of a matrix that stands for it
    takes_matrices: bool = False  # as they are, since each of those columns is one feature
    holds_text: bool = False  # for a kernel of strings, which may come as a plain list
    has_gaps: bool = False
    edge_widths: Container[int] | None = None  # the numbers of edge features that it takes; None if it takes no graphs
    grid: dict[str, Any] | None = None  # the settings, if the examples are pictures

    def first_id_for(self, width: int) -> int:
        first = 1 if self.first_id is None else self.first_id
        if self.last_id is None:
            return first
        if first + width <= self.last_id:
            self._refuse(f"X has {width} columns, and the model's file has indices up to {self.last_id}")
        elif self.first_id is None and width > self.last_id:
            self._refuse(
                f"X has {width} columns, so the indices up to {self.last_id} in the model's file may count from 0 or "
                "from 1; give ssvm.load(path, first_index=0) or first_index=1"
            )
        return first

    def _refuse(self, cause: str) -> None:
        """A model of version 2 must predict as it did."""
        if self.rules >= 3:
            raise ValueError(cause)
        warn(cause)


class Examples:
    """The lines of X, which still lack their labels."""

    def __init__(self, X: Any, expected: Expected) -> None:
        self.expected, self.is_single = expected, expected.is_single
        self.graphs: list[Any] = []
        self.frames: list[Any] = []
        self.objects: list[Any] = []
        self.cells: list[str] = []
        self.start: list[int] = []
        self.width = expected.width
        self.sparse_type = ""  # in which a kernel function gets the rows
        self.allows_mismatch = False
        self.pictures = None if expected.grid is None else Pictures.of(X, expected.grid)
        if self.is_single:
            self._read_lines(X)
            return
        if isinstance(X, str) or not hasattr(X, "__len__") or len(X) == 0:
            raise ValueError("X must be a list of one or more examples")
        examples = list(X if self.pictures is None else self.pictures.graphs)
        if expected.edge_widths is not None or is_graph(examples[0]):
            if expected.edge_widths is None and not expected.is_training:
                raise TypeError("X holds graphs, and the model was trained without edges")
            self.graphs = examples
            examples = [self._nodes_of(graph, e) for e, graph in enumerate(examples)]
        self._read_groups(examples)

    @property
    def lengths(self) -> list[int]:
        return [end - start for start, end in pairwise(self.start)] if self.start else [1] * self.count

    def by_line(self, Y: Any) -> Any:
        """Each example's labels as one list."""
        return Y if self.pictures is None else self.pictures.flattened(Y)

    def shaped(self, e: int, by_line: Any) -> Any:
        return by_line if self.pictures is None else self.pictures.shaped(e, by_line)

    def by_example(self, by_line: NDArray[Any]) -> Any:
        if self.is_single:
            return by_line
        return [self.shaped(e, by_line[start:end]) for e, (start, end) in enumerate(pairwise(self.start))]

    def data(self, labels: list[str] | NDArray[Any], weights: list[float]) -> _core.Data:
        data = _core.Data(self.rows, self.start, labels, weights, not self.is_single)
        data.form, data.has_gaps = self.expected.form, self.expected.has_gaps
        data.objects, data.allows_mismatch = self.objects, self.allows_mismatch
        if self.cells:
            data.set_text(len(self.cells) // self.start[-1], self.cells)
        if self.frames:
            data.set_frames(self.names, self.frames, self.expected.rules)
        if self.graphs:
            self._add_edges(data)
        return data

    def _read_lines(self, X: Any) -> None:
        if self.expected.form == Form.ATTRIBUTES:
            self.count = X.shape[0] if hasattr(X, "shape") else len(X)
            self.rows = _core.Rows.named(([line] for line in X), self.expected.rules)
            return
        if holds_dicts(X):
            raise TypeError("X holds dicts, and the model was trained on a matrix")
        self.count = self._read_rows([X], ["X"])[-1]

    def _read_groups(self, examples: list[Any]) -> None:
        self.count = len(examples)
        for e, example in enumerate(examples):
            if isinstance(example, str | Mapping) or not hasattr(example, "__len__"):
                raise TypeError(f"example {e}: expected a list of positions, not {type(example).__name__}")
        self.start = starts_of(examples)
        if 0 in self.lengths:
            raise ValueError(f"example {self.lengths.index(0)}: it is empty")
        if self.expected.form in (Form.MATRIX, Form.TABLE):
            self._read_rows(examples, [f"example {e}" for e in range(self.count)])
        elif self.expected.form == Form.ATTRIBUTES:
            self.rows = _core.Rows.named(examples, self.expected.rules)
        else:
            self._read_text(examples)

    def _read_rows(self, blocks: list[Any], places: list[str]) -> list[int]:
        """Returns where each block starts, and where the last ends."""
        if scipy.sparse.issparse(blocks[0]):
            self.sparse_type = "csr_array" if type(blocks[0]).__name__.endswith("_array") else "csr_matrix"
        expected = self.expected
        if expected.form == Form.TABLE and (any(map(is_frame, blocks)) or not expected.takes_matrices):
            return self._read_frames(blocks, places)
        self.width = self.width or matrix_of(blocks[0], places[0], None).shape[1]
        matrices = [matrix_of(block, place, self.width) for block, place in zip(blocks, places, strict=True)]
        self.rows = rows_of(matrices, expected.first_id_for(matrices[0].shape[1]), expected.is_training)
        return starts_of(matrices)

    def _read_frames(self, blocks: list[Any], places: list[str]) -> list[int]:
        self.names = list(blocks[0].columns if is_frame(blocks[0]) else self.expected.names)
        for block, place in zip(blocks, places, strict=True):
            if is_frame(block) and set(block.columns) != set(self.names):
                odd = sorted(set(block.columns) ^ set(self.names))
                raise ValueError(f"{place}: its columns differ from the first example's in {odd}")
            self.frames.append(block if is_frame(block) else self._named_columns(block, place))
        start = starts_of(blocks)
        self.rows = _core.Rows.empty(start[-1])
        return start

    def _named_columns(self, matrix: Any, place: str) -> dict[str, NDArray[Any]]:
        names = self.expected.names or self.names
        cells = matrix.toarray() if scipy.sparse.issparse(matrix) else np.asarray(matrix, dtype=object)
        if self.expected.holds_text:
            return {names[0]: strings_in(cells, place)}
        if cells.shape[1:] != (len(names),) or set(names) != set(self.names):
            raise ValueError(f"{place}: the shape is {cells.shape}, and the model takes a table of {list(names)}")
        return dict(zip(names, cells.T, strict=True))

    def _read_text(self, examples: list[Any]) -> None:
        form = self.expected.form
        fields = FIELDS_OF_TOKEN.get(form)
        for e, example in enumerate(examples):
            try:
                tokens = [cells_of(token, form) for token in example]
            except (TypeError, AttributeError, ValueError):
                raise TypeError(f"example {e}: each token must be a text, or a tuple of texts") from None
            fields = fields or len(tokens[0])
            if not all(len(cells) == fields and all(isinstance(cell, str) for cell in cells) for cells in tokens):
                raise ValueError(f"example {e}: each token must be {fields} texts")
            self.cells += (cell for cells in tokens for cell in cells)
        self.rows = _core.Rows.empty(self.start[-1])

    def _nodes_of(self, graph: Any, e: int) -> Any:
        has_strings = self.expected.holds_text and isinstance(graph, tuple) and holds_strings(first_of(graph))
        if not (is_graph(graph) or (has_strings and len(graph) in (2, 3))):
            raise TypeError(f"example {e}: expected (nodes, edges) or (nodes, edges, edge features)")
        return graph[0]

    def _add_edges(self, data: _core.Data) -> None:
        pairs = enumerate(zip(self.graphs, self.lengths, strict=True))
        edges = [edges_of(graph[1], nodes, f"example {e}") for e, (graph, nodes) in pairs]
        rows, width = None, 0
        if any(len(graph) == 3 for graph in self.graphs):
            features = matrices_of([graph[2] if len(graph) == 3 else None for graph in self.graphs], None)
            for e, (ends, block) in enumerate(zip(edges, features, strict=True)):
                if block.shape[0] != len(ends):
                    raise ValueError(f"example {e}: there are {len(ends)} edges, and features for {block.shape[0]}")
            rows, width = rows_of(features, 1, True), features[0].shape[1]
        if self.expected.edge_widths is not None and width not in self.expected.edge_widths:
            raise ValueError(f"the edges have {width} features, and the model was trained on another number")
        data.set_edges(starts_of(edges), np.concatenate(edges), rows)
