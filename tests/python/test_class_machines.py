"""One-vs-one and one-vs-rest against scikit-learn's."""

import pickle
from itertools import combinations

import numpy as np
import pytest
import sklearn.svm
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier

import ssvm

RANDOM = np.random.default_rng(1)
NAMES = np.array(["10", "11", "8", "9"])  # which NumPy and the core sort differently
CENTRES = 1.5 * np.vstack([np.eye(3), np.full(3, -0.6)])


def draw(count):
    classes = RANDOM.integers(4, size=count)
    return CENTRES[classes] + 0.8 * RANDOM.normal(size=(count, 3)), classes


X, Y = draw(200)
LATER, TRUTH = draw(600)
WEIGHTS = RANDOM.integers(1, 4, size=200)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("solver", ["auto", "smo"])
def test_one_vs_one_votes_as_libsvm_does(kernel, solver):
    shared = {"C": 4, "kernel": kernel, "gamma": 2, "class_weight": {0: 2, 1: 1, 2: 0.5, 3: 1}}
    theirs = sklearn.svm.SVC(**shared, tol=1e-6).fit(X, Y, WEIGHTS)
    ours = ssvm.SVC(**shared, multi_class="ovo", tol=1e-10, settings={"solver.name": solver}).fit(X, Y, WEIGHTS)
    assert ours.status_ == "converged"
    np.testing.assert_array_equal(ours.predict(LATER), theirs.predict(LATER))
    np.testing.assert_array_equal(ours.decision_function(LATER).argmax(axis=1), ours.predict(LATER))
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    scores = theirs.decision_function(LATER)
    has_no_tie = (scores.round() == scores.round().max(axis=1, keepdims=True)).sum(axis=1) == 1
    np.testing.assert_allclose(ours.decision_function(LATER)[has_no_tie], scores[has_no_tie], atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("solver", ["auto", "smo"])
def test_one_vs_rest_gives_the_decisions_of_its_machines(kernel, solver):
    theirs = OneVsRestClassifier(sklearn.svm.SVC(C=2, kernel=kernel, gamma=0.5, tol=1e-6)).fit(X, NAMES[Y])
    settings = {"objective.intercept": "free", "solver.name": solver}
    ours = ssvm.SVC(2, kernel=kernel, gamma=0.5, multi_class="ovr", tol=1e-10, settings=settings).fit(X, NAMES[Y])
    assert ours.status_ == "converged"
    np.testing.assert_allclose(ours.decision_function(LATER), theirs.decision_function(LATER), atol=2e-3)


def test_linear_pairs_have_scikit_learns_weights():
    ours = ssvm.SVC(multi_class="ovo", tol=1e-10).fit(X, NAMES[Y])
    theirs = sklearn.svm.SVC(kernel="linear", tol=1e-6).fit(X, NAMES[Y])
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)


@pytest.mark.parametrize("c", [0.01, 1, 1e4])
def test_the_bounds_are_sums_and_the_primal_is_the_saved_models(c):
    model = ssvm.SVC(c, kernel="rbf", gamma=0.3, multi_class="ovo").fit(X, Y)
    objective = optimum = 0
    for (a, b), intercept in zip(combinations(range(4), 2), model.intercept_, strict=True):
        own, of_vectors = np.isin(Y, (a, b)), Y[model.support_]
        beta = model.dual_coef_[b] * (of_vectors == a) + model.dual_coef_[a] * (of_vectors == b)
        scores = rbf_kernel(X, model.support_vectors_, gamma=0.3) @ beta
        margins = np.where(a == Y, 1, -1) * (scores + intercept)
        objective += beta @ scores[model.support_] / 2 + c * np.maximum(1 - margins[own], 0).sum()
        optimum += ssvm.SVC(c, kernel="rbf", gamma=0.3, tol=1e-7).fit(X[own], Y[own]).primal_
    assert model.status_ == "converged"
    assert objective <= model.primal_ <= objective * (1 + 1e-7)
    assert model.dual_ <= optimum <= model.primal_ * (1 + 1e-7)


@pytest.mark.parametrize("strategy", ["ovo", "ovr"])
def test_neither_the_cache_nor_the_threads_change_a_bit(strategy):
    model = ssvm.SVC(10, kernel="rbf", multi_class=strategy)
    scores = model.fit(X, Y).decision_function(LATER)
    for other in {"n_jobs": 1}, {"settings": {"kernel.cache_mb": 0}}:
        np.testing.assert_array_equal(clone(model).set_params(**other).fit(X, Y).decision_function(LATER), scores)


@pytest.mark.parametrize("strategy", ["ovo", "ovr"])
@pytest.mark.parametrize("solver", ["auto", "smo"])
def test_a_precomputed_kernel_gives_the_same_machines(strategy, solver):
    model = ssvm.SVC(kernel="rbf", gamma=0.3, multi_class=strategy, tol=1e-9, settings={"solver.name": solver})
    given = clone(model).set_params(kernel="precomputed").fit(rbf_kernel(X, gamma=0.3), Y)
    assert given.primal_ == pytest.approx(model.fit(X, Y).primal_, rel=1e-8)
    np.testing.assert_array_equal(given.predict(rbf_kernel(LATER, X, gamma=0.3)), model.predict(LATER))


@pytest.mark.parametrize("strategy", ["ovo", "ovr"])
def test_probabilities_are_as_good_as_libsvms_and_are_stored(strategy, tmp_path):
    model = ssvm.SVC(kernel="rbf", gamma=0.3, multi_class=strategy, probability=True).fit(X, Y)
    theirs = sklearn.svm.SVC(gamma=0.3, probability=True, random_state=0).fit(X, Y)
    assert log_loss(TRUTH, model.predict_proba(LATER)) < 1.15 * log_loss(TRUTH, theirs.predict_proba(LATER))
    model.save(tmp_path / "m.h5")
    for copy in pickle.loads(pickle.dumps(model)), ssvm.load(tmp_path / "m.h5"):
        assert copy.multi_class == strategy
        np.testing.assert_array_equal(copy.predict_proba(LATER), model.predict_proba(LATER))


@pytest.mark.parametrize("strategy", ["ovo", "ovr"])
def test_a_class_of_no_weight_is_never_predicted_and_a_stop_is_told(strategy):
    model = ssvm.SVC(kernel="rbf", multi_class=strategy).fit(X, Y, Y != 1)
    assert (model.predict(X) != 1).all()
    with pytest.warns(UserWarning, match="against"):
        assert model.set_params(C=1000, max_iter=2).fit(X, Y).status_ == "stopped"


def test_two_classes_are_one_machine():
    machines = [ssvm.SVC(kernel="rbf", multi_class=name).fit(X, Y > 1) for name in ("joint", "ovo", "ovr")]
    assert len({machine.primal_ for machine in machines}) == 1
