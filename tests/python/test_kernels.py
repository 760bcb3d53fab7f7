"""Kernels against scikit-learn's."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.base import clone
from sklearn.metrics import pairwise

import ssvm

RANDOM = np.random.default_rng(0)
X = RANDOM.gamma(2, size=(120, 7)) * (RANDOM.random((120, 7)) < 0.8)
Y = (X[:, 0] + X[:, 1] * RANDOM.random(120) > 2.5).astype(int)
LATER = RANDOM.gamma(2, size=(30, 7))


def intersection(A, B):
    return np.minimum(A[:, None], B).sum(axis=2)


def laplacian(A, B):
    return pairwise.laplacian_kernel(A, B, gamma=0.2)


def weighted(A, B):
    return (A * np.arange(1, 8)) @ B.T


FUNCTIONS = {
    "rbf": lambda A, B: pairwise.rbf_kernel(A, B, gamma=0.2),
    "laplacian": laplacian,
    "chi2": lambda A, B: pairwise.chi2_kernel(A, B, gamma=0.2),
    "intersection": intersection,
    "cosine": pairwise.cosine_similarity,
    "rbf + chi2": lambda A, B: FUNCTIONS["rbf"](A, B) + FUNCTIONS["chi2"](A, B),
}


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("is_function", [False, True])
def test_decisions_are_scikit_learns(name, is_function):
    theirs = sklearn.svm.SVC(C=3, kernel=FUNCTIONS[name], tol=1e-6).fit(X, Y)
    ours = ssvm.SVC(C=3, kernel=FUNCTIONS[name] if is_function else name, gamma=0.2, tol=1e-10).fit(X, Y)
    assert ours.status_ == "converged"
    np.testing.assert_allclose(ours.decision_function(LATER), theirs.decision_function(LATER), atol=2e-4)
    by_hand = FUNCTIONS[name](LATER, X[ours.support_]) @ ours.dual_coef_[0] + ours.intercept_
    np.testing.assert_allclose(ours.decision_function(LATER), by_hand, atol=1e-10)


def test_a_function_serves_chains_under_slack_rescaling():
    chains, tags = np.split(X, 24), np.split(Y, 24)
    built_in = ssvm.StructuredSVM("chain", kernel="laplacian", gamma=0.2, rescaling="slack", tol=1e-6).fit(chains, tags)
    own = clone(built_in).set_params(kernel=laplacian).fit(chains, tags)
    assert own.status_ == "converged"
    assert own.primal_ == pytest.approx(built_in.primal_, rel=2e-6)


def test_a_function_gets_sparse_blocks_of_sparse_rows():
    ours = ssvm.SVC(kernel=lambda A, B: A.tocsr() @ B.tocsr().T, tol=1e-9).fit(scipy.sparse.csr_matrix(X), Y)
    theirs = sklearn.svm.SVC(kernel="linear", tol=1e-6).fit(X, Y)
    np.testing.assert_allclose(ours.decision_function(LATER), theirs.decision_function(LATER), atol=1e-3)


def test_a_function_keeps_its_columns_in_folds_pickles_and_files(tmp_path):
    rare = X * (np.arange(7) > 0)
    rare[0, 0] = 1
    model = ssvm.SVC(kernel=weighted, probability=True).fit(rare, Y)
    model.save(tmp_path / "m.h5")
    for copy in pickle.loads(pickle.dumps(model)), ssvm.load(tmp_path / "m.h5", kernel=weighted):
        np.testing.assert_array_equal(copy.predict_proba(LATER), model.predict_proba(LATER))
    with pytest.raises(TypeError, match="kernel="):
        ssvm.load(tmp_path / "m.h5")


def test_a_faulty_function_fails_the_fit():
    with pytest.raises(ValueError, match="not positive semi-definite"):
        ssvm.SVC(kernel=pairwise.sigmoid_kernel).fit(X, Y)
    with pytest.raises(ValueError, match="returned the shape"):
        ssvm.SVC(kernel=lambda A, B: B @ A.T).fit(X, Y)
    with pytest.raises(ZeroDivisionError):
        ssvm.SVC(kernel=lambda A, B: 1 // 0).fit(X, Y)


@pytest.mark.filterwarnings("ignore:Trying to unpickle")  # scikit-learn may be another version by now
def test_a_pickle_of_format_version_two_always_opens():
    model = pickle.loads((Path(__file__).parents[1] / "store/version-2/svc.pickle").read_bytes())
    np.testing.assert_allclose(model.decision_function([[1.5, 1.0]]), [[-0.152918613, 0.492417494, -0.33949888]])
    assert clone(model).get_params()["multi_class"] == "joint"
