"""What the estimators share: from parameters and examples to a model, and its figures."""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from . import _core
from ._compat import Tags, validate
from ._core import Form
from ._inputs import FORMS_OF_TEXT, Examples, Expected, first_of, form_of, holds_dicts, holds_strings, is_frame
from ._keys import CALIBRATION_FOLDS, KEYS_OF_FEATURES, Keys, keys_of
from ._labels import UNKNOWN, as_list
from ._model import GRID, Callbacks, Model
from ._objects import ObjectKernel, are_rows, blocks_of
from ._outputs import Outputs, masked, unknown_label_for
from ._warnings import warn

NEVER_ON = -1.0  # the decision value of such a label of a set: at the margin


@dataclass
class Problem:
    """All that the core needs to train or to check."""

    plugins: _core.Plugins
    data: _core.Data
    keys: Keys
    outputs: Outputs | None = None
    examples: Examples | None = None
    callbacks: Callbacks | None = None  # if the examples have changed the estimator's own

    @property
    def assignments(self) -> list[tuple[str, str, str]]:
        return [(origin, key, value) for key, (origin, value) in self.keys.items()]


class Progress:
    """A line on standard error, at most once a second."""

    def __init__(self) -> None:
        self.next = 0.0

    def __call__(self, seconds: float, passes: float, primal: float, gap: float) -> None:
        if seconds >= self.next:
            print(f"{seconds:7.1f} s  pass {passes:<5.0f} primal {primal:<12.7g} gap {gap:.2g}", file=sys.stderr)
            self.next = seconds + 1


def weights_of(sample_weight: Any, count: int) -> list[float]:
    if sample_weight is None:
        return []
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in ((), (count,)):
        raise ValueError(f"sample_weight has the shape {weights.shape}, and there are {count} examples")
    return as_list(np.broadcast_to(weights, count))


def line_weights_of(sample_weight: Any, examples: Examples) -> NDArray[Any] | None:
    """If each example has a weight for each of its positions."""
    if examples.is_single or not hasattr(sample_weight, "__len__") or np.ndim(next(iter(sample_weight), 0)) == 0:
        return None
    if len(sample_weight) != examples.count:
        raise ValueError(f"sample_weight has {len(sample_weight)} entries, and there are {examples.count} examples")
    if examples.pictures is not None:
        sample_weight = examples.pictures.flattened(sample_weight, "its weights")
    lists = [np.asarray(weights, dtype=np.float64) for weights in sample_weight]
    for e, (weights, length) in enumerate(zip(lists, examples.lengths, strict=True)):
        if weights.shape != (length,) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError(f"example {e}: sample_weight must have {length} finite numbers from 0 up")
    return np.concatenate(lists)


def takes_strings(keys: Keys) -> bool:
    return "kernel.name" in keys and _core.Plugins().takes_text(keys["kernel.name"][1])


class Machine(Tags, BaseEstimator):
    kernel: Any
    n_jobs: int | None
    verbose: bool
    warm_start: bool
    settings: Mapping[str, Any] | None
    notes_: list[str]
    l1 = 0.0  # for a pickle that has no such parameter
    _advice = ""  # after a stop, if its parameters have other names than the core's reason uses
    _form: Form | None = None  # of all its examples, if that is not to be told from them

    def _keys(self) -> Keys:
        return keys_of(self)

    def _callbacks(self) -> Callbacks:
        return Callbacks.of(kernel=self.kernel)

    def _threads(self) -> int:
        return self._callbacks().threads(self.n_jobs)

    def _matrix(self, X: Any, reset: bool) -> Any:
        """Single lines, after scikit-learn's checks. Dicts and data frames stay as they are."""
        if not reset and (self._model.object_kernel is not None or self._model.schema.holds_text):
            return X
        if type(X) is np.ndarray and not reset and not hasattr(self, "feature_names_in_"):
            is_plain = X.ndim == 2 and X.dtype == np.float64 and len(X) > 0
            if is_plain and X.shape[1] == getattr(self, "n_features_in_", X.shape[1]):
                return X  # the checks would take longer than the prediction
        is_programs = not reset and not self._model.notes
        if holds_dicts(X) or (is_programs and is_frame(X)):
            return X
        is_table = is_frame(X) if reset else self._model.schema.form == Form.TABLE
        if not reset and self._model.schema.form == Form.ATTRIBUTES:
            return X
        return validate(
            self, X, reset, names_only=is_table and (is_frame(X) or not self._model.expected.takes_matrices)
        )

    def _gives_objects_to_kernel(self, X: Any, keys: Keys, is_single: bool, suits: int) -> bool:
        """Where features are made of X, by a key or by the structure, a kernel function gets those."""
        if not callable(self.kernel) or self._callbacks().items is not None or keys.keys() & KEYS_OF_FEATURES:
            return False
        name = keys.get("features.name", ("", ""))[1]
        if name == GRID or suits in FORMS_OF_TEXT or (name and _core.Plugins().traits_of(name)["makes_rows"]):
            return False
        return not all(map(are_rows, blocks_of(X, is_single, bool(suits & _core.GRAPHS))))

    def _training_examples(self, X: Any, keys: Keys, is_single: bool, suits: int) -> tuple[Examples, Callbacks]:
        callbacks = self._callbacks()
        for name in "n_features_in_", "feature_names_in_":
            self.__dict__.pop(name, None)
        has_graphs = bool(suits & _core.GRAPHS)
        any_edges = range(sys.maxsize) if has_graphs else None
        if keys.get("features.name", ("", ""))[1] == GRID:
            expected = Expected(Form.MATRIX, False, grid={key: value for key, (_, value) in keys.items()})
        elif self._gives_objects_to_kernel(X, keys, is_single, suits):
            callbacks = replace(callbacks, kernel=ObjectKernel(self.kernel))
            if is_single and getattr(X, "ndim", 0) == 2:
                validate(self, X, True, names_only=True)
            expected = Expected(Form.MATRIX, is_single, edge_widths=any_edges)
        elif (is_single and holds_strings(X)) or (
            takes_strings(keys) and not is_frame(first_of(blocks_of(X, is_single, has_graphs)))
        ):
            keys.setdefault("kernel.name", ("kernel", "linear"))  # which the core refuses, with advice
            column = keys.setdefault("data.text", ("kernel", "text"))[1]
            expected = Expected(Form.TABLE, is_single, names=[column], holds_text=True, edge_widths=any_edges)
        else:
            # Where the features are made of a token's text, a list holds its columns.
            needs_text = "data.template" in keys or "data.vectors" in keys
            is_chain = "features.name" not in keys or bool(suits & _core.SEQUENCES)
            first = X if callbacks.items is None else callbacks.rows_of(islice(X, 1))
            expected = Expected(self._form or form_of(first, is_single, suits, is_chain and not needs_text), is_single)
            X = self._matrix(X, True) if is_single else X
        return callbacks.examples(X, expected), callbacks

    def _problem(self, X: Any, Y: Any, sample_weight: Any, keys: Keys, is_single: bool, suits: int) -> Problem:
        examples, callbacks = self._training_examples(X, keys, is_single, suits)
        Y = examples.by_line(Y)
        is_labelled = keys.get("features.labelled", ("", ""))[1] == "true"
        kind = Outputs.kind_of(is_single, suits, callbacks.items is not None, is_labelled)
        line_weights = line_weights_of(sample_weight, examples)
        if kind == "sequences" and line_weights is not None and not line_weights.all():
            Y = masked(Y, line_weights, examples)
        unknown = unknown_label_for(Y, keys.get("data.unknown", ("", None))[1]) if kind == "sequences" else None
        if unknown is not None:
            keys["data.unknown"] = "settings", unknown
        outputs = Outputs.of(Y, kind, unknown or UNKNOWN)
        labels = outputs.texts(Y, examples)
        weights = weights_of(sample_weight, examples.count) if line_weights is None else []
        class_weight = getattr(self, "class_weight", None)
        if isinstance(class_weight, list):
            raise TypeError("class_weight must be 'balanced' or one dict; for a set, it has a weight for each label")
        if isinstance(class_weight, Mapping):
            named = {outputs.spelling.text(label): float(weight) for label, weight in class_weight.items()}
            # A fold may lack a class. As in scikit-learn, a name for none is a mistake only if a class is left unnamed.
            if named.keys() >= outputs.spelling.labels.keys():
                named = {text: named[text] for text in outputs.spelling.labels}
            keys["objective.class_weight"] = "class_weight", ",".join(f"{k}:{v}" for k, v in named.items()) or "none"
            if any("," in text for text in named):  # which the key cannot hold
                if kind == "sets":
                    raise ValueError("class_weight cannot name a label of a set that has a comma")
                del keys["objective.class_weight"]
                factors = np.array([named.get(label, 1.0) for label in labels])
                if is_single:
                    weights = as_list(factors * (weights or 1))
                else:
                    line_weights = factors if line_weights is None else factors * line_weights
        if getattr(self, "probability", False):
            keys.setdefault("evaluation.folds", ("probability", str(min(CALIBRATION_FOLDS, examples.count))))
        if keys.get("kernel.gamma", ("", ""))[1] in ("scale", "auto"):
            keys["kernel.default_gamma"] = keys.pop("kernel.gamma")
        data = examples.data(labels, weights)
        if line_weights is not None:
            data.set_line_weights(line_weights)
        data.label_name = str(getattr(Y, "name", None) or "label")
        plugins = callbacks.plugins(outputs.spelling, is_single, examples.sparse_type)
        return Problem(plugins, data, keys, outputs, examples, callbacks)

    def _problem_of(self, X: Any, Y: Any, sample_weight: Any, keys: Keys) -> Problem:
        raise NotImplementedError

    def _pose(self, X: Any, Y: Any, sample_weight: Any = None) -> Problem:
        if Y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        for rejection in _core.Plugins().rejections():
            warn(rejection)
        return self._problem_of(X, Y, sample_weight, self._keys())

    def _fit(self, X: Any, Y: Any, sample_weight: Any) -> Self:
        problem = self._pose(X, Y, sample_weight)
        progress = Progress() if self.verbose else None
        # The core knows objects only by their places, which in another X are other objects'.
        is_warm = self.warm_start and hasattr(self, "_model") and self._model.object_kernel is None
        start = self._model.core if is_warm else None
        core, notes = _core.train(problem.plugins, problem.data, problem.assignments, self._threads(), progress, start)
        Model.note(core, type(self).__name__, problem.outputs, problem.examples, problem.data.has_gaps)
        model = Model(
            core, problem.callbacks or self._callbacks(), problem.outputs.spelling if problem.outputs else None
        )
        if model.object_kernel is not None:
            model.object_kernel.keep_only(model.support_vectors().toarray())
        self._adopt(model)
        self.notes_ = notes + self.notes_
        if self.verbose:
            print(*self.notes_, f"{self.status_} after {self.n_iter_} passes", sep="\n", file=sys.stderr)
        if self.status_ == "stopped" or "stopped_folds" in core.facts():
            gap = "" if np.isnan(self.gap_) else f" at a gap of {self.gap_:.2g}"
            message = f"training stopped{gap}: {self._advice or core.summary()['reason']}"
            warn(message, ConvergenceWarning)
        if "warning" in core.facts():
            warn(core.facts()["warning"])
        return self

    def _adopt(self, model: Model) -> None:
        self._model = model
        summary = model.core.summary()
        self.status_: str = summary["status"]
        self.primal_: float = summary["primal"]
        self.dual_: float = summary["dual"]
        self.gap_: float = summary["gap"]
        self.rounds_: list[float] = summary["rounds"]
        self.n_iter_ = int(summary["passes"])
        self.notes_ = [text for text in (summary["reason"], model.core.facts().get("warning")) if text]

    @property
    def _fitted(self) -> Model:
        if not hasattr(self, "_model"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        return self._model

    def _examples(self, X: Any) -> Examples:
        model = self._fitted
        examples = model.examples(self._matrix(X, False) if getattr(model, "is_single", False) else X)
        examples.allows_mismatch = (self.settings or {}).get("data.if_mismatch") == "warn"
        return examples

    def _scores(self, examples: Examples, calibrated: bool) -> tuple[list[str], NDArray[Any]]:
        if calibrated and not self._model.core.is_calibrated():
            raise ValueError("the model has no probabilities; fit it with probability=True")
        return self._model.predictor.scores(examples.data([], []), self._threads(), calibrated)

    def _hidden_states(self, examples: Examples) -> NDArray[Any]:
        return self._model.predictor.hidden_states(examples.data([], []), self._threads())[:, 0].astype(int)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that `ssvm train` writes. It holds no Python code."""
        self._fitted.save(os.fsencode(path))

    def _in_class_order(self, rows: NDArray[Any], absent: float = 0) -> NDArray[Any]:
        """The core orders "9" before "10", where NumPy has it after, and knows no indicator that is never on."""
        model = self._model
        if model.callbacks.features is not None or model.outputs.kind not in ("classes", "sets"):
            return rows
        classes = {model.spelling.text(label): place for place, label in enumerate(as_list(self.classes_))}
        places = [classes[text] for text in model.core.labels()]
        if model.outputs.kind == "classes" and len(rows) == 1:
            return rows if places[0] == 0 else -rows
        if len(rows) % len(places) != 0:
            return rows  # they are a taxonomy's nodes
        ordered = np.full((len(classes), len(rows) // len(places), *rows.shape[1:]), absent, dtype=np.float64)
        ordered[places] = rows.reshape(len(places), *ordered.shape[1:])  # by class, and by hidden state
        return ordered.reshape(ordered.shape[0] * ordered.shape[1], *rows.shape[1:])

    @property
    def trace_(self) -> dict[str, NDArray[Any]]:
        """seconds, cpu_seconds, passes, oracle_calls, primal and dual along the way, from w = 0 on."""
        return dict(self._fitted.core.summary()["trace"])

    @property
    def coef_(self) -> NDArray[Any]:
        """Labels × features of a linear model, or one row; or w, for a structure that is written in Python."""
        model = self._fitted
        if model.has_linear_pairs:
            return self._of_pairs(model.pair_normals()[0].toarray())
        if model.callbacks.features is not None or model.arrays["input"].shape[1] == 0:
            return np.ravel(model.arrays["constant"])
        if "support" in model.arrays:
            raise AttributeError("coef_ is only for the linear kernel; see dual_coef_ and support_vectors_")
        return self._in_class_order(model.in_columns_of_x(model.weights()[0]))

    @property
    def intercept_(self) -> NDArray[Any]:
        model = self._fitted
        if "pair_intercepts" not in model.arrays:
            return self._in_class_order(model.weights()[1], NEVER_ON)
        return self._of_pairs(model.pair_normals()[1] if model.has_linear_pairs else model.arrays["pair_intercepts"])

    def _of_pairs(self, rows: NDArray[Any]) -> NDArray[Any]:
        """In the order of the pairs of classes_, with the earlier class as the positive one."""
        own = self._in_class_order(np.arange(len(self.classes_))).astype(int)
        first, second = np.triu_indices(len(own), 1)
        numbers, signs = np.zeros((2, len(own), len(own)), dtype=int)
        numbers[first, second] = numbers[second, first] = np.arange(len(first))
        signs[first, second], signs[second, first] = 1, -1
        pairs = own[first], own[second]
        return np.asarray((rows[numbers[pairs]].T * signs[pairs]).T)

    @property
    def dual_coef_(self) -> NDArray[Any]:
        """Labels × support vectors, or one row."""
        if "support" not in self._fitted.arrays or self._fitted.has_linear_pairs:
            raise AttributeError("a linear model keeps no support vectors; see coef_")
        return self._in_class_order(self._model.weights()[0])

    @property
    def support_(self) -> NDArray[Any]:
        """The training row that each support vector is, counted over all the examples."""
        if "training_rows" not in self._fitted.arrays:
            if "support" in self._model.arrays and not self._model.has_linear_pairs:
                raise AttributeError("a model of format version 1 or 2 has no support_")
            raise AttributeError("a linear model keeps no support vectors; see coef_")
        return np.asarray(self._model.arrays["training_rows"], dtype=np.intp)

    @property
    def support_vectors_(self) -> Any:
        """After any scaling, and sparse if they are mostly zeros. For a kernel of strings or objects, those."""
        model = self._fitted
        if "support" not in model.arrays or model.has_linear_pairs:
            raise AttributeError("a linear model keeps no support vectors; see coef_")
        vectors = model.support_vectors()
        if model.object_kernel is not None:
            return model.object_kernel.objects_of(vectors.toarray())
        if model.schema.holds_text:
            return [(row.data - 1).astype(np.uint8).tobytes().decode() for row in vectors]
        vectors = model.in_columns_of_x(vectors)
        return vectors.toarray() if np.prod(vectors.shape) <= 10 * vectors.nnz else vectors

    @property
    def feature_names_(self) -> list[str | None]:
        """Of the columns of coef_. Of dicts, tokens and words, the model names each label's 1,000 heaviest.

        With l1 it names all that it uses.
        """
        model = self._fitted
        names = model.core.feature_names()
        if not names:
            raise AttributeError("the features have no names")
        return [names.get(number) for number in model.ids.tolist()]
