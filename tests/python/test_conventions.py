"""What the users of scikit-learn and pandas expect."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.model_selection import cross_val_score

import ssvm

X = np.random.default_rng(0).normal(size=(40, 3))
ON = X + 0.3 * np.random.default_rng(1).normal(size=X.shape) > 0
y = ON[:, 0].astype(int)


@pytest.mark.parametrize(
    "Y",
    [np.where(ON, 1, -1), np.where(ON, "1", "0"), ON.astype(object), pd.DataFrame(ON), np.where(ON, 1, -1).tolist()],
)
def test_an_indicator_matrix_may_be_of_any_type(Y):
    plain = ssvm.StructuredSVM("multilabel").fit(X, ON.astype(int))
    svm = ssvm.StructuredSVM("multilabel").fit(X, Y)
    assert (svm.classes_, svm.primal_, svm.score(X, Y)) == ([0, 1, 2], plain.primal_, plain.score(X, ON))
    assert ((svm.predict(X) == np.asarray(Y)) == (plain.predict(X) == ON)).all()
    with pytest.raises(ValueError, match="y has 2 columns"):
        svm.score(X, ON[:, :2])


def test_the_model_says_whether_lists_are_sets():
    lists = pd.Series([[0, 1] if on else [2] for on in X[:, 0] > 0], index=range(1, 41))
    svm = ssvm.StructuredSVM("multilabel", C=1000).fit(X, lists)
    assert svm.metrics(X[X[:, 0] > 0], list(lists[X[:, 0] > 0]))["subset_accuracy"] == 1


def test_the_decision_values_of_sets_have_a_column_for_each_indicator():
    Y = np.c_[np.zeros(40, dtype=int), ON]
    svm = ssvm.StructuredSVM("multilabel", probability=True).fit(X, Y)
    assert svm.decision_function(X) == pytest.approx(X @ svm.coef_.T + svm.intercept_)
    assert ((svm.decision_function(X) > 0) == svm.predict(X)).all()
    assert svm.predict_proba(X)[:, 0].tolist() == [0] * 40


def gamma_of(estimator, *data):
    return estimator.set_params(kernel="rbf", gamma="scale").fit(*data)._model.core.settings()["kernel.gamma"]


def test_gamma_scale_is_taken_from_the_rows_that_the_kernel_sees():
    for rows in (X + 3000).astype(np.float32), (abs(X) * 80 * ON).astype(np.uint8):
        expected = pytest.approx(1 / (3 * rows.astype(float).var()))
        assert gamma_of(ssvm.SVC(), rows, y) == expected
        assert gamma_of(ssvm.SVC(), scipy.sparse.csr_matrix(rows), y) == expected
        assert gamma_of(ssvm.StructuredSVM("chain"), [rows[:9], rows[9:]], [y[:9], y[9:]]) == expected
    assert gamma_of(ssvm.SVC(settings={"data.scale": "standard"}), 100 * X, y) == pytest.approx(1 / 3)


def test_support_names_the_rows_that_scikit_learn_does():
    options = {"kernel": "rbf", "gamma": 0.5, "tol": 1e-10}
    weights = np.arange(40) % 5 > 0
    svm = pickle.loads(pickle.dumps(ssvm.SVC(**options).fit(X, y, weights)))
    assert (X[svm.support_] == svm.support_vectors_).all()
    theirs = sklearn.svm.SVC(**options).fit(X[weights], y[weights])
    assert svm.support_.tolist() == sorted(np.flatnonzero(weights)[theirs.support_])


def test_a_binary_structured_svm_is_scored_as_a_classifier():
    signs = np.where(y, "+1", "-1")
    ours, theirs = (
        cross_val_score(svm, X, signs, cv=2, scoring="roc_auc") for svm in (ssvm.StructuredSVM("binary"), ssvm.SVC())
    )
    assert ours.tolist() == theirs.tolist()
    assert ours.min() > 0.8


def test_scikit_learns_special_values_are_understood():
    assert ssvm.SVC(max_iter=-1).fit(X, y).status_ == "converged"
    assert (
        ssvm.SVC(class_weight={0: 1, 1: 2, 2: 3}).fit(X, y).primal_ == ssvm.SVC(class_weight={1: 2}).fit(X, y).primal_
    )
    with pytest.raises(ValueError, match="no class"):
        ssvm.SVC(class_weight={0: 1, "one": 2}).fit(X, y)
    for missing in None, np.nan, pd.NA:
        with pytest.raises(ValueError, match="example 39: its label is missing"):
            ssvm.SVC().fit(X, pd.Series([*np.where(y, "a", "b")[:39].tolist(), missing], dtype=object))


def test_balanced_classes_have_equal_totals_of_weight():
    weights = np.where(y, 5.0, 1.0)
    equal = np.where(y, 1 / y.sum(), 1 / (1 - y).sum()) * weights.sum() / 2
    balanced = ssvm.SVC(class_weight="balanced", tol=1e-9).fit(X, y, weights)
    assert balanced.primal_ == pytest.approx(ssvm.SVC(tol=1e-9).fit(X, y, equal).primal_)


@pytest.mark.parametrize("oracle", ["'auto'", "lambda unary: unary.argmax(1)"])
def test_a_fit_in_a_daemon_thread_lets_the_interpreter_exit(oracle):
    script = f"""
import threading, numpy as np, ssvm
X, started = np.random.default_rng(0).normal(size=(900, 10)), threading.Event()
class Signal:
    def write(self, text): started.set()
    def flush(self): pass
def work():
    while True:
        model = ssvm.StructuredSVM("multiclass", oracle={oracle}, kernel="rbf", C=1e4, tol=1e-9, verbose=True)
        model.fit(X, np.arange(900) % 3)
import sys; sys.stderr = Signal()
threading.Thread(target=work, daemon=True).start()
started.wait()
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
