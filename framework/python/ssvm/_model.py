"""A trained model, with what it takes to speak to it in Python's terms."""

import inspect
import json
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from joblib import effective_n_jobs
from numpy.typing import NDArray

from . import _core
from ._core import Form
from ._inputs import Examples, Expected
from ._labels import UNKNOWN, Spelling
from ._objects import ObjectKernel, text_of_lines
from ._outputs import Outputs

IN_PYTHON = "python"  # the name that a model file has for any plugin that is written in it
GRID = "grid"  # the features whose examples are pictures
SUBSET = "subset"  # the features of a structure of items that is written in Python
OF_ITEMS = SUBSET, "segments", "alignment", "grammar"
SUPPORT_EXAMPLES = "support_examples"  # the fact that holds them, for a kernel of objects


@dataclass
class Callbacks:
    """Those of the plugins that are Python objects."""

    features: Any = None
    loss: Any = None
    oracle: Any = None
    exact: bool = True
    kernel: Any = None
    items: Any = None  # a structure that has rows and argmax; it is not among the features, which are then built in
    searches_items: bool = False

    @staticmethod
    def of(
        features: Any = None, loss: Any = None, oracle: Any = None, exact: bool = True, kernel: Any = None
    ) -> "Callbacks":
        items = features if hasattr(features, "rows") and not hasattr(features, "joint_feature") else None
        if items is not None:
            features = SUBSET
            oracle = items if oracle in (None, "auto") else oracle
        is_object = hasattr(oracle, "argmax")
        for name, value in ("loss", loss), ("oracle", None if is_object else oracle), ("kernel", kernel):
            if not (value is None or isinstance(value, str) or callable(value)):
                lack = ", which lacks argmax" if value is items else ""
                raise TypeError(f"{name} must be a plugin's name or a function, not {type(value).__name__}{lack}")
        searches_items = is_object or (isinstance(features, str) and features in OF_ITEMS)
        features, loss, oracle, kernel = (
            None if isinstance(value, str) else value for value in (features, loss, oracle, kernel)
        )
        return Callbacks(features, loss, oracle, exact, kernel, items, searches_items)

    def __bool__(self) -> bool:
        return self.see_outputs or self.kernel is not None

    @property
    def see_outputs(self) -> bool:
        return any(value is not None for value in (self.features, self.loss, self.oracle))

    def threads(self, n_jobs: int | None) -> int:
        """0 takes every core. Python code runs on one thread at a time, and more would only contend for its lock."""
        if n_jobs is None:
            return 1 if self else 0
        return int(effective_n_jobs(n_jobs))

    def examples(self, X: Any, expected: Expected) -> Examples:
        """An oracle of items is given each example as it stands in X, and a kernel of objects each line."""
        if isinstance(self.kernel, ObjectKernel):
            numbered, lines = self.kernel.numbered(X, expected.is_single, expected.edge_widths is not None)
            examples = Examples(numbered, expected)
            examples.objects = [lines]
            return examples
        if not self.searches_items or isinstance(X, str) or not hasattr(X, "__len__"):
            return Examples(X, expected)
        examples = Examples(self.rows_of(X), expected)
        examples.objects = list(X)
        return examples

    def rows_of(self, X: Any) -> Any:
        return X if self.items is None else [self.items.rows(x) for x in X]

    def plugins(self, spelling: Spelling, is_single: bool, sparse_type: str = "") -> _core.Plugins:
        plugins = _core.Plugins()
        if self.kernel is not None:
            plugins.add_kernel(self.kernel, sparse_type)
        if self.loss is not None:
            plugins.add_loss(self.loss, lambda texts: (list(map(spelling.label, texts)), is_single))
        if self.oracle is not None and self.searches_items:
            argmax = getattr(self.oracle, "argmax", self.oracle)
            plugins.add_item_oracle(argmax, getattr(self.oracle, "allows", None), arity_of(argmax), self.exact)
        elif self.oracle is not None:
            plugins.add_oracle(self.oracle, arity_of(self.oracle), self.exact)
        return plugins


def arity_of(oracle: Any) -> int:
    """How many of unary, pairs and edges it needs. One that will not say gets two."""
    try:
        parameters = inspect.signature(oracle).parameters.values()
    except ValueError:
        return 2
    needed = sum(p.kind <= p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters)
    return needed or 2


class Model:
    """What a file cannot hold is given beside it: Python code, and labels that JSON has no form for."""

    def __init__(self, core: _core.Model, callbacks: Callbacks, spelling: Spelling | None = None) -> None:
        self.core, self.callbacks = core, callbacks
        self.notes = json.loads(core.facts().get("python", "{}"))
        stored = Spelling(self.notes["labels"]) if "labels" in self.notes else Spelling.of_texts(core.labels())
        self.spelling = spelling or stored
        if callbacks.features is not None:
            return
        self.schema = core.schema()
        self.ids = core.feature_ids()
        traits = _core.Plugins().traits_of(core.settings()["features.name"])
        self.is_single, self.suits = bool(traits["single_lines"]), traits["suits"]
        kind = Outputs.kind_of(self.is_single, self.suits, callbacks.items is not None, self.schema.has_relations)
        width, marks = self.notes.get("sets", 0), self.notes.get("marks", (0, 1))
        self.outputs = Outputs(kind, self.spelling, width, marks, self.schema.unknown or UNKNOWN)
        sparse_type = self.notes.get("sparse_type", "csr_matrix" if self.notes.get("is_sparse") else "")
        plugins = callbacks.plugins(self.spelling, self.is_single, sparse_type)
        self.predictor = _core.Predictor(core, plugins)
        self.expected = self._expected()

    def _edge_widths(self) -> range | None:
        """A file may never have named the last edge features."""
        ids = self.core.edge_feature_ids().tolist()
        if not self.suits & _core.GRAPHS and (self.schema.form == Form.TOKENS or not ids):
            return None  # a template makes its own edges
        named = max((number for number in ids if number != _core.CONSTANT_EDGE_FEATURE), default=0)
        return range(named, named + 1 if self.notes or named == 0 else sys.maxsize)

    def _expected(self) -> Expected:
        schema, notes = self.schema, self.notes
        expected = Expected(schema.form, self.is_single, False, schema.rules, notes.get("width"))
        expected.edge_widths = self._edge_widths()
        if self.core.settings()["features.name"] == GRID:
            expected.grid = self.core.settings()
        if schema.form == Form.TABLE:
            expected.holds_text = schema.holds_text
            expected.names = schema.columns if schema.holds_text else notes.get("names", schema.columns)
            expected.width = len(expected.names)
            expected.takes_matrices = schema.has_only_numbers and expected.names == schema.columns
            expected.has_gaps = not notes or notes.get("has_gaps", False)
        elif schema.form == Form.MATRIX and not notes and self.core.settings().get("kernel.name") != "precomputed":
            expected.first_id = 0 if 0 in self.ids[:1] else {"0": 0, "1": 1}.get(schema.first_index)
            expected.last_id = int(self.ids[-1]) if self.ids.size > 0 else None
        return expected

    @staticmethod
    def note(
        core: _core.Model, estimator: str, outputs: Outputs | None, examples: Examples | None, has_gaps: bool
    ) -> None:
        notes: dict[str, Any] = {"estimator": estimator, "width": examples and examples.width, "has_gaps": has_gaps}
        notes["sparse_type"] = "" if examples is None else examples.sparse_type
        if examples is not None and examples.frames:
            notes["names"] = examples.names
        if outputs is not None:
            notes |= {"sets": outputs.indicator_width, "marks": list(outputs.marks), "items": outputs.kind == "items"}
            if all(isinstance(label, str | int | float) for label in outputs.spelling.labels.values()):
                notes["labels"] = outputs.spelling.labels
        core.add_fact("python", json.dumps(notes))

    @property
    def object_kernel(self) -> ObjectKernel | None:
        return self.callbacks.kernel if isinstance(self.callbacks.kernel, ObjectKernel) else None

    def support_vectors(self) -> Any:
        return scipy.sparse.csr_matrix(self.arrays["support"], shape=(len(self.arrays["input"]), len(self.ids)))

    def save(self, path: bytes) -> None:
        if self.object_kernel is not None and self.object_kernel.support is not None:
            self.core.add_fact(SUPPORT_EXAMPLES, text_of_lines(self.object_kernel.support))
        self.core.save(path)

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.h5")
            self.core.save(os.fsencode(path))
            return Model._of_bytes, (path.read_bytes(), self.callbacks, self.spelling)

    @staticmethod
    def _of_bytes(content: bytes, callbacks: Callbacks, spelling: Spelling) -> "Model":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.h5")
            path.write_bytes(content)
            return Model(_core.Model.load(os.fsencode(path)), callbacks, spelling)

    def examples(self, X: Any) -> Examples:
        if self.callbacks.features is not None:
            raise TypeError("a structure that is written in Python has only predict and score")
        return self.callbacks.examples(X, self.expected)

    @cached_property
    def arrays(self) -> dict[str, Any]:
        return self.core.arrays()

    def weights(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Labels × features, and the intercept, for features as they are given: before any scaling."""
        weights, intercept = self.arrays["input"].T, self.arrays["intercept"].ravel()
        intercept = intercept if intercept.size > 0 else np.zeros(len(weights))
        if self.arrays["factor"].size > 0 and "support" not in self.arrays:
            weights = weights * self.arrays["factor"]
            intercept = intercept - weights @ self.arrays["shift"]
        return weights, intercept

    def edge_tables(self) -> NDArray[Any]:
        """From state × to state × edge feature. The core keeps the weight of an unordered pair once."""
        edge, states, settings = self.arrays["edge"], self.arrays["input"].shape[1], self.core.settings()
        if settings.get("features.edges") == "potts":
            return np.asarray(np.eye(states)[:, :, None] * edge[:, 0])
        tables = np.reshape(edge.T, (states, states, -1))
        named = re.findall(r"\d+", str(settings.get("features.antisymmetric", "")))
        is_antisymmetric = np.isin(self.core.edge_feature_ids(), np.array(named, dtype=np.uint64))
        signs = np.where(is_antisymmetric, -1, settings.get("features.edges") == "symmetric")
        return np.asarray(tables + signs * np.tri(states, k=-1)[:, :, None] * tables.transpose(1, 0, 2))

    @property
    def has_linear_pairs(self) -> bool:
        return "pair_intercepts" in self.arrays and self.core.settings()["kernel.name"] == "linear"

    def pair_normals(self) -> tuple[Any, NDArray[Any]]:
        """Likewise for a linear machine for each pair of classes, with the weights as a sparse matrix."""
        intercept = self.arrays["pair_intercepts"]
        weights = scipy.sparse.csr_matrix(self.arrays["support"], shape=(len(intercept), len(self.ids)))
        if self.arrays["factor"].size > 0:
            weights = weights @ scipy.sparse.diags(self.arrays["factor"])
            intercept = intercept - weights @ self.arrays["shift"]
        return self.in_columns_of_x(weights), intercept

    def in_columns_of_x(self, matrix: Any) -> Any:
        """A model of a file has no column for a feature that never came. Hashed features keep the model's order."""
        if self.schema.form not in (Form.MATRIX, Form.TABLE) or self.schema.has_hashed_features or self.ids.size == 0:
            return matrix
        places = self.ids.astype(np.int64) - (0 if self.expected.first_id == 0 else 1)
        width = max(places[-1] + 1, self.notes.get("width") or 0)
        if width == len(places):
            return matrix
        spread = scipy.sparse.csr_matrix((np.ones(len(places)), (np.arange(len(places)), places)), (len(places), width))
        return matrix @ spread
