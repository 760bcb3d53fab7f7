"""A chain CRF with the parameters and the methods of sklearn-crfsuite's."""

import math
import os
import tempfile
from pathlib import Path
from typing import Any, Self

import numpy as np

from ._core import Form
from ._estimators import StructuredSVM
from ._keys import Keys, keys_in, parameters_of, text_of
from ._warnings import warn

# CRFsuite has no intercept, lets any tag follow any other, and takes every label as it stands.
LIKE_CRFSUITE = {
    "features.name": "chain",
    "learner.name": "crf",
    "features.scheme": "none",
    "objective.intercept": "none",
    "data.unknown": "none",
}
REFUSED = {
    "model_filename": "write the model with save(path), and open it with ssvm.load(path)",
    "trainer_cls": "follow training with verbose=True, and read trace_ afterwards",
}
OTHER_ALGORITHMS = {
    "ap": 'StructuredSVM("chain", learner="perceptron")',
    "pa": 'StructuredSVM("chain")',
    "arow": 'StructuredSVM("chain")',
}
UNUSED = {
    "training ends once the gap is under tol": ("epsilon", "period", "delta"),
    "the solver has no such setting": (
        *("num_memories", "linesearch", "max_linesearch"),
        *("calibration_eta", "calibration_rate", "calibration_samples"),
        *("calibration_candidates", "calibration_max_trials"),
    ),
    "it belongs to another algorithm": ("pa_type", "c", "error_sensitive", "averaging", "variance", "gamma"),
}


class CRF(StructuredSVM):
    """Minimises -Σ log p(y | x) + c1·‖w‖₁ + c2·‖w‖², to a proven relative gap of tol.

    X has a list for each sequence, with a dict of features or a list of attributes for each position. Attributes that
    fewer than min_freq positions have are left out. max_iterations limits the passes over the data. Every attribute has
    a weight for every label, and every pair of labels has one. docs/python.md has the other parameters.
    """

    features, learner, loss, oracle, exact = "chain", "crf", "auto", "auto", True
    kernel, probability, warm_start = "linear", False, False
    _form = Form.ATTRIBUTES
    _advice = "for a proof, raise max_iterations, c2 or tol"

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = 0,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = 0,
        c2: float | None = 1,
        max_iterations: int | None = None,
        num_memories: Any = None,
        epsilon: Any = None,
        period: Any = None,
        delta: Any = None,
        linesearch: Any = None,
        max_linesearch: Any = None,
        calibration_eta: Any = None,
        calibration_rate: Any = None,
        calibration_samples: Any = None,
        calibration_candidates: Any = None,
        calibration_max_trials: Any = None,
        pa_type: Any = None,
        c: Any = None,
        error_sensitive: Any = None,
        averaging: Any = None,
        variance: Any = None,
        gamma: Any = None,
        verbose: bool = False,
        model_filename: Any = None,
        keep_tempfiles: bool = False,
        trainer_cls: Any = None,
        *,
        tol: float = 1e-3,
        n_jobs: int | None = None,
        random_state: int | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.min_freq = min_freq
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.c1 = c1
        self.c2 = c2
        self.max_iterations = max_iterations
        self.num_memories = num_memories
        self.epsilon = epsilon
        self.period = period
        self.delta = delta
        self.linesearch = linesearch
        self.max_linesearch = max_linesearch
        self.calibration_eta = calibration_eta
        self.calibration_rate = calibration_rate
        self.calibration_samples = calibration_samples
        self.calibration_candidates = calibration_candidates
        self.calibration_max_trials = calibration_max_trials
        self.pa_type = pa_type
        self.c = c
        self.error_sensitive = error_sensitive
        self.averaging = averaging
        self.variance = variance
        self.gamma = gamma
        self.verbose = verbose
        self.model_filename = model_filename
        self.keep_tempfiles = keep_tempfiles
        self.trainer_cls = trainer_cls
        self.tol = tol
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.settings = settings

    def fit(self, X: Any, y: Any, X_dev: Any = None, y_dev: Any = None, *, sample_weight: Any = None) -> Self:  # type: ignore[override]
        """X_dev and y_dev are only measured, into dev_metrics_."""
        if (X_dev is None) != (y_dev is None):
            raise ValueError("give both X_dev and y_dev, or neither")
        super().fit(list(X), list(y), sample_weight)
        self.dev_metrics_ = None if X_dev is None else self.metrics(list(X_dev), list(y_dev))
        return self

    def predict(self, X: Any, given: Any = None) -> Any:
        X = list(X)
        return super().predict(X, given) if X else []

    def predict_single(self, xseq: Any) -> list[Any]:
        return list(self.predict([xseq])[0])

    def predict_marginals(self, X: Any) -> list[list[dict[Any, float]]]:
        """For each position, the probability of each label."""
        X = list(X)
        tables = self.predict_proba(X) if X else []
        return [[dict(zip(self.classes_, row, strict=True)) for row in table.tolist()] for table in tables]

    def predict_marginals_single(self, xseq: Any) -> list[dict[Any, float]]:
        return self.predict_marginals([xseq])[0]

    def score(self, X: Any, y: Any) -> float:
        """The share of the positions that are right."""
        return 1 - self.metrics(list(X), list(y))["error"]

    @property
    def attributes_(self) -> list[str]:
        """Those that have a weight."""
        names = self._fitted.core.feature_names()
        return [names[number] for number in self._model.ids.tolist()]

    @property
    def num_attributes_(self) -> int:
        return len(self._fitted.ids)

    @property
    def state_features_(self) -> dict[tuple[str, Any], float]:
        """The weights that are not 0, by attribute and label."""
        return entries_of(self._fitted.arrays["input"], self.attributes_, self.classes_)

    @property
    def transition_features_(self) -> dict[tuple[Any, Any], float]:
        """The weights that are not 0, by a label and the next."""
        return entries_of(self.pairwise_coef_, self.classes_, self.classes_)

    @property
    def size_(self) -> int:
        """Of the file that save writes, in bytes."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.h5")
            self.save(path)
            return os.path.getsize(path)

    @staticmethod
    def _parameters_of(stored: dict[str, Any]) -> dict[str, Any]:
        """Those that would train a stored model again."""
        parameters = parameters_of(CRF, stored)
        settings = parameters["settings"]
        c = settings.pop("objective.c")
        parameters |= {"c1": settings.pop("objective.l1") / c, "c2": 1 / (2 * c)}
        parameters["min_freq"] = settings.pop("data.min_count", 0)
        parameters["max_iterations"] = settings.pop("solver.max_passes")
        return parameters

    def _keys(self) -> Keys:
        self._review_parameters()
        c1, c2 = self.c1 or 0, 1 if self.c2 is None else self.c2
        if not c1 >= 0:
            raise ValueError(f"c1 is {c1}, but must be 0 or more")
        if not c2 > 0:
            raise ValueError(f"c2 is {c2}, but the proof needs it above 0; for a model that c1 rules, use c2=0.001")
        given = {
            "objective.c": ("c2", 1 / (2 * c2)),
            "objective.l1": ("c1", c1 / (2 * c2)),
            "data.min_count": ("min_freq", math.ceil(self.min_freq or 0) or None),
            "solver.max_passes": ("max_iterations", self.max_iterations),
            "solver.tolerance": ("tol", self.tol),
            "experiment.seed": ("random_state", self.random_state),
        }
        keys = {key: ("the estimator", value) for key, value in LIKE_CRFSUITE.items()}
        keys |= {key: (name, text_of(value)) for key, (name, value) in given.items() if value is not None}
        return keys | keys_in(self.settings)

    def _review_parameters(self) -> None:
        if self.algorithm in OTHER_ALGORITHMS:
            raise ValueError(f"algorithm={self.algorithm!r} trains no CRF; use {OTHER_ALGORITHMS[self.algorithm]}")
        if self.algorithm not in (None, "lbfgs", "l2sgd"):
            raise ValueError(f"algorithm is {self.algorithm!r}, but must be 'lbfgs' or 'l2sgd', which are alike here")
        for name, advice in REFUSED.items():
            if getattr(self, name) is not None:
                raise ValueError(f"{name} is not taken; {advice}")
        for reason, names in UNUSED.items():
            for name in names:
                if getattr(self, name) is not None:
                    warn(f"{name} has no effect: {reason}")
        for name in "all_possible_states", "all_possible_transitions":
            if getattr(self, name) not in (None, True):
                warn(f"{name}=False has no effect: all of them get a weight, and c1 sets the useless ones to 0")
        if self.keep_tempfiles:
            warn("keep_tempfiles has no effect: there are none")


def entries_of(table: Any, rows: list[Any], columns: list[Any]) -> dict[tuple[Any, Any], float]:
    places = zip(*(axis.tolist() for axis in np.nonzero(table)), table[table != 0].tolist(), strict=True)
    return {(rows[r], columns[c]): weight for r, c, weight in places}
