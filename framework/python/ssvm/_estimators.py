"""The scikit-learn estimators. docs/python.md describes their parameters."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from . import _core
from ._base import NEVER_ON, Machine, Problem, takes_strings, weights_of
from ._core import Form
from ._empty import OF_POSITIONS, EmptyExamples
from ._inputs import first_of, holds_single_lines, holds_strings
from ._keys import PLUGINS, Keys
from ._labels import as_list
from ._model import IN_PYTHON, SUBSET, Callbacks, Model
from ._outputs import holds_sets
from ._structure import Structure

Seed = int | np.random.RandomState | None
Kernel = str | Callable[[Any, Any], Any]
ClassWeight = str | Mapping[Any, float] | None


def has_probabilities(estimator: Any) -> bool:
    learner = (estimator.settings or {}).get("learner.name", getattr(estimator, "learner", None))
    is_asked = estimator.probability or learner == "crf"
    if not (estimator._model.core.is_calibrated() if hasattr(estimator, "_model") else is_asked):
        raise AttributeError("predict_proba needs probability=True, which calibrates on folds")
    return True


def name_features(keys: Keys, kind: int) -> None:
    keys.setdefault("features.name", ("the estimator", _core.Plugins().suited_to(kind)))


def one_column(y: Any) -> Any:
    """A Series keeps its name, which names the label's column for the program."""
    return y if getattr(y, "ndim", 0) == 1 else column_or_1d(y, warn=True)


def require_classes(y: NDArray[Any]) -> None:
    """scikit-learn's check sorts the labels, so it is spared those that are plainly classes."""
    if y.dtype.kind == "f" and not np.isfinite(y).all():
        raise ValueError(f"example {np.argmin(np.isfinite(y))}: a label is NaN or infinite")
    if y.dtype.kind in "iubU" or (y.dtype.kind == "f" and (y == np.round(y)).all()):
        return
    if y.dtype.kind != "O" or isinstance(next(iter(y), ""), int | float | np.number):
        check_classification_targets(y)


class SVC(ClassifierMixin, Machine):
    """Two classes as in LIBSVM. More are one joint problem (Crammer and Singer), or with multi_class several."""

    multi_class, loss = "joint", "hinge"  # for a pickle that has no such parameters

    def __init__(
        self,
        C: float = 1.0,
        *,
        loss: str = "hinge",
        l1: float = 0.0,
        kernel: Kernel = "linear",
        gamma: float | str | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        multi_class: str = "joint",
        class_weight: ClassWeight = None,
        probability: bool = False,
        tol: float = 1e-3,
        max_iter: int = 20000,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.C = C
        self.loss = loss
        self.l1 = l1
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.multi_class = multi_class
        self.class_weight = class_weight
        self.probability = probability
        self.tol = tol
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.settings = settings

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        data = self._examples(X).data([], [])
        texts, numbers = self._model.predictor.predict(data, self._threads())
        return np.asarray(self.classes_[[self._places[text] for text in texts]][numbers])

    def decision_function(self, X: Any) -> NDArray[Any]:
        """A column for each class; for two, the lead of classes_[1]."""
        scores = self._in_class_order(self._scores(self._examples(X), False)[1].T).T
        if len(self.classes_) > 2:
            return scores
        return scores[:, 0] if scores.shape[1] == 1 else np.asarray(scores[:, 1] - scores[:, 0])

    @available_if(has_probabilities)
    def predict_proba(self, X: Any) -> NDArray[Any]:
        return self._in_class_order(self._scores(self._examples(X), True)[1].T).T

    def predict_hidden(self, X: Any) -> NDArray[Any]:
        """For each class of predict, which of its hidden states it has, from 0."""
        return self._hidden_states(self._examples(X))

    def _problem_of(self, X: Any, Y: Any, sample_weight: Any, keys: Keys) -> Problem:
        y = one_column(Y)
        require_classes(np.asarray(y))
        is_binary = len(set(as_list(y))) == 2 and "features.hidden" not in keys
        name_features(keys, _core.TWO_CLASSES if is_binary else _core.CLASSES)
        self._label_type = np.asarray(y).dtype
        return self._problem(X, y, sample_weight, keys, True, _core.CLASSES)

    def _adopt(self, model: Model) -> None:
        super()._adopt(model)
        labels = list(model.spelling.labels.values())
        self.classes_: NDArray[Any] = np.empty(len(labels), getattr(self, "_label_type", np.asarray(labels).dtype))
        for place, label in enumerate(labels):
            self.classes_[place] = label
        self._places = {text: place for place, text in enumerate(model.spelling.labels)}


class SVR(RegressorMixin, Machine):
    """ε-insensitive regression, as in LIBSVM."""

    def __init__(
        self,
        C: float = 1.0,
        *,
        epsilon: float = 0.1,
        l1: float = 0.0,
        kernel: Kernel = "linear",
        gamma: float | str | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        tol: float = 1e-3,
        max_iter: int = 20000,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.l1 = l1
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.settings = settings

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(X, y, sample_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        return self._scores(self._examples(X), False)[1][:, 0]

    def _problem_of(self, X: Any, Y: Any, sample_weight: Any, keys: Keys) -> Problem:
        name_features(keys, _core.NUMBERS)
        return self._problem(X, one_column(Y), sample_weight, keys, True, _core.NUMBERS)


class StructuredSVM(Machine):
    """Any built-in structure, with any oracle and loss, or a whole structure of your own."""

    learner = "svm"  # for a pickle that has no such parameter

    def __init__(
        self,
        features: Any = "auto",
        *,
        loss: str | Callable[..., float] = "auto",
        oracle: str | Callable[..., Any] = "auto",
        exact: bool = True,
        learner: str = "svm",
        rescaling: str = "margin",
        C: float = 1.0,
        l1: float = 0.0,
        kernel: Kernel = "linear",
        gamma: float | str | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        class_weight: ClassWeight = None,
        probability: bool = False,
        tol: float = 1e-3,
        max_iter: int = 20000,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.features = features
        self.loss = loss
        self.oracle = oracle
        self.exact = exact
        self.learner = learner
        self.rescaling = rescaling
        self.C = C
        self.l1 = l1
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.probability = probability
        self.tol = tol
        self.max_iter = max_iter
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.settings = settings

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit(*map(self._empty_examples(X, is_training=True).left_out_of, (X, y, sample_weight)))

    def predict(self, X: Any, given: Any = None) -> Any:
        """An output for each example, in the form that fit was given. It keeps all `given` labels but None."""
        model = self._fitted
        if empty := self._empty_examples(X):
            return empty.answers(X, lambda others: self.predict(others, empty.left_out_of(given)), list)
        if model.callbacks.features is not None:
            return [model.callbacks.features.inference(x, self.coef_.copy()) for x in X]
        if model.predictor.predicts_scores():
            return self.decision_function(X)
        if given is not None:
            outputs = [found[0][0] for found in self.predict_top(X, 1, given)]
        else:
            examples = self._examples(X)
            texts, numbers = model.predictor.predict(examples.data([], []), self._threads())
            outputs = model.outputs.of_lines([texts[number] for number in numbers.tolist()], examples)
        are_scalars = model.outputs.kind == "classes" and all(np.isscalar(label) for label in self.classes_)
        return np.array(outputs) if are_scalars or model.outputs.indicator_width else outputs

    def predict_top(self, X: Any, k: int, given: Any = None) -> list[list[tuple[Any, float]]]:
        """Each example's k best outputs with their scores, the best first."""
        if k < 1:
            raise ValueError(f"k is {k}, but must be at least 1")
        if empty := self._empty_examples(X):
            return empty.answers(
                X, lambda rest: self.predict_top(rest, k, empty.left_out_of(given)), lambda: [([], 0.0)]
            )
        model, examples = self._fitted, self._examples(X)
        data = examples.data([] if given is None else model.outputs.texts(examples.by_line(given), examples), [])
        found = model.predictor.best_outputs(data, self._threads(), k, given is not None)

        def output_of(texts: list[str], e: int) -> Any:
            if model.outputs.kind in ("trees", "alignments"):
                return model.outputs.of_lines(texts, model.examples([list(X)[e]]))[0]
            return examples.shaped(e, model.outputs.of_example(texts))

        return [[(output_of(texts, e), score) for texts, score in own] for e, own in enumerate(found)]

    def decision_function(self, X: Any) -> Any:
        """For each position and each of classes_, the score of the best output that puts it there; or the one score."""
        return self._by_example(X, False)

    @available_if(has_probabilities)
    def predict_proba(self, X: Any) -> Any:
        return self._by_example(X, True)

    def predict_hidden(self, X: Any) -> Any:
        """For each label of predict, which of its hidden states it has, from 0."""
        if empty := self._empty_examples(X):
            return empty.answers(X, self.predict_hidden, np.empty(0, dtype=int).copy)
        examples = self._examples(X)
        return examples.by_example(self._hidden_states(examples))

    def metrics(self, X: Any, y: Any) -> dict[str, float]:
        """Those that the program reports, the task's own first."""
        return {name: value for name, value, _ in self._measure(X, y)}

    def score(self, X: Any, y: Any) -> float:
        """The task's own metric, such as chunk_f1, or else the share of positions that are right. Higher is better."""
        structure = self._fitted.callbacks.features
        if structure is not None:
            loss = sum(map(structure.loss, y, self.predict(X)))
            return float(
                1 - loss / sum(map(structure.max_loss, y)) if hasattr(structure, "max_loss") else -loss / len(y)
            )
        metrics = self._measure(X, y)
        name, value, higher_is_better = metrics[0]
        if name == "loss" and metrics[1][0] == "error":
            return 1 - metrics[1][1]
        return value if higher_is_better else -value

    @property
    def pairwise_coef_(self) -> NDArray[Any]:
        """From label × to label for a chain or a set; for a graph, that × edge features."""
        edge, constant = self._fitted.arrays["edge"], self._model.arrays["constant"]
        if edge.size > 0:
            return self._model.edge_tables()
        if constant.size == 0:
            raise AttributeError("the structure has no pairwise weights")
        return np.asarray(constant)

    def _measure(self, X: Any, y: Any) -> list[tuple[str, float, bool]]:
        X, y = map(self._empty_examples(X).left_out_of, (X, y))
        examples = self._examples(X)
        data = examples.data(self._model.outputs.texts(examples.by_line(y), examples), [])
        return self._model.predictor.metrics(data, self._threads())

    def _by_example(self, X: Any, calibrated: bool) -> Any:
        if empty := self._empty_examples(X):
            no_rows = np.empty((0, len(self.classes_)))
            return empty.answers(X, lambda others: self._by_example(others, calibrated), no_rows.copy)
        examples = self._examples(X)
        names, scores = self._scores(examples, calibrated)
        scores = self._in_class_order(scores.T, 0 if calibrated else NEVER_ON).T
        scores = scores[:, 0] if names == ["score"] else scores
        return examples.by_example(scores)

    def _empty_examples(self, X: Any, is_training: bool = False) -> EmptyExamples:
        """An empty row is a fault, and a structure of the user's own knows its examples best."""
        has_positions = isinstance(self.features, str) and self.features in ("auto", *OF_POSITIONS)
        empty = EmptyExamples(X if has_positions else None)
        if empty and (holds_single_lines(empty.left_out_of(X)) if is_training else self._fitted.is_single):
            return EmptyExamples(None)
        return empty

    def _callbacks(self) -> Callbacks:
        return Callbacks.of(self.features, self.loss, self.oracle, self.exact, self.kernel)

    def _problem_of(self, X: Any, Y: Any, sample_weight: Any, keys: Keys) -> Problem:
        if self._callbacks().items is not None:
            keys["features.name"] = "features", SUBSET
            keys.setdefault("oracle.name", ("features", IN_PYTHON))
            keys.setdefault("objective.intercept", ("features", "none"))
        elif not isinstance(self.features, str):
            return self._own_structure(X, Y, sample_weight, keys)
        has_own_kernel = callable(self.kernel) or takes_strings(keys)
        is_single = holds_single_lines(X) or (has_own_kernel and (holds_strings(X) or np.isscalar(first_of(Y))))
        if "features.name" not in keys and is_single and holds_sets(Y):
            name_features(keys, _core.LABEL_SETS)
        if "features.name" not in keys:
            return self._problem(X, Y, sample_weight, keys, is_single, 0)
        traits = _core.Plugins().traits_of(keys["features.name"][1])
        return self._problem(X, Y, sample_weight, keys, bool(traits["single_lines"]), traits["suits"])

    def _own_structure(self, X: Any, Y: Any, sample_weight: Any, keys: Keys) -> Problem:
        if (self.loss, self.oracle) != ("auto", "auto"):
            raise ValueError(
                "a structure of your own brings its loss and its searches; leave loss and oracle as they are"
            )
        structure = Structure(self.features, X, Y)
        plugins = _core.Plugins()
        plugins.add_structure(structure, self.exact and not structure.may_be_inexact)
        keys |= {f"{kind}.name": ("features", IN_PYTHON) for kind in PLUGINS}
        numbers = list(map(str, range(len(X))))
        data = _core.Data(_core.Rows.empty(len(X)), [], numbers, weights_of(sample_weight, len(X)), False)
        data.form = Form.OBJECTS
        return Problem(plugins, data, keys)

    def _adopt(self, model: Model) -> None:
        super()._adopt(model)
        self.classes_ = list(map(model.spelling.label, model.core.labels()))
        if model.callbacks.features is None and model.outputs.indicator_width:
            self.classes_ = list(range(model.outputs.indicator_width))
        elif not model.callbacks.see_outputs and model.outputs.kind == "classes":
            # Python's callbacks index their tables by the core's order, so that stays where there are any.
            with suppress(TypeError):
                self.classes_ = sorted(self.classes_)

    @property
    def _estimator_type(self) -> str | None:
        """scikit-learn stratifies a classifier's folds, and lets its scorers ask for decision values."""
        return "classifier" if self.features in ("binary", "multiclass", "signed-multiclass", "taxonomy") else None
