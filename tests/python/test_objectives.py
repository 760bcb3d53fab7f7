import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import ssvm


def label_sets():
    random = np.random.default_rng(0)
    X = random.normal(size=(240, 4))
    return X, (X[:, :3] + random.normal(size=(240, 3)) > [0, 1, 2]).astype(int)


@pytest.mark.parametrize("class_weight", ["balanced", {1: 3, 2: 10}])
@pytest.mark.parametrize(
    ("learner", "solver"),
    [("svm", "newton"), ("svm", "coordinate"), ("svm", "n-slack"), ("crf", "lbfgs"), ("crf", "dual-ascent")],
)
def test_weighted_label_sets_are_weighted_machines_for_each_label(learner, solver, class_weight):
    X, Y = label_sets()
    settings = {"objective.intercept": "none", "solver.name": solver}
    ours = ssvm.StructuredSVM("multilabel", learner=learner, class_weight=class_weight, tol=1e-7, settings=settings)
    assert ours.fit(X, Y).status_ == "converged"
    for label, y in enumerate(Y.T):
        own = class_weight if class_weight == "balanced" else {1: class_weight.get(label, 1)}
        theirs = LinearSVC(loss="hinge") if learner == "svm" else LogisticRegression()
        theirs.set_params(class_weight=own, fit_intercept=False, tol=1e-9, max_iter=10**6).fit(X, y)
        assert ours.coef_[label] == pytest.approx(theirs.coef_[0], abs=0.015)


@pytest.mark.parametrize(
    "given",
    [
        {"kernel": "rbf"},
        {"rescaling": "slack"},
        {"rescaling": "slack", "settings": {"features.pairs": "all"}},
        {"learner": "crf", "settings": {"features.pairs": "all"}},
    ],
)
def test_a_weight_raises_the_recall_of_a_rare_label(given):
    X, Y = label_sets()
    plain, weighted = (ssvm.StructuredSVM("multilabel", class_weight=w, **given).fit(X, Y) for w in (None, {2: 10}))
    assert weighted.status_ == "converged"
    assert weighted.predict(X)[Y[:, 2] == 1, 2].sum() > plain.predict(X)[Y[:, 2] == 1, 2].sum()


@pytest.mark.parametrize("solver", ["lbfgs", "dual-ascent"])
def test_a_weight_multiplies_the_whole_softmax_margin_of_a_label(solver):
    X, Y = label_sets()
    settings = {"objective.intercept": "none", "solver.name": solver}
    ours = ssvm.StructuredSVM("multilabel", learner="softmax-margin", class_weight={2: 9}, tol=1e-7, settings=settings)

    def objective(w):
        return (
            w @ w / 2 + (np.where(Y * [0, 0, 1], 9, 1) * np.logaddexp(0, 1 - (2 * Y - 1) * (X @ w.reshape(4, 3)))).sum()
        )

    assert ours.fit(X, Y).primal_ == pytest.approx(minimize(objective, np.zeros(12)).fun, rel=1e-6)


def test_a_kernel_never_sees_the_features_that_were_too_rare():
    X, Y = label_sets()
    wide = np.hstack([X, 3 * np.eye(len(X))])
    without = ssvm.SVC(kernel="rbf", gamma=1, tol=1e-9).fit(X, Y[:, 0])
    ours = pickle.loads(pickle.dumps(clone(without).set_params(settings={"data.min_count": 2}).fit(wide, Y[:, 0])))
    assert ours.decision_function(wide) == pytest.approx(without.decision_function(X), abs=1e-3)
    with pytest.raises(ValueError, match="precomputed kernel has none"):
        ssvm.SVC(kernel="precomputed", settings={"data.min_count": 2}).fit(X @ X.T, Y[:, 0])


def test_weights_that_only_widen_a_margin_get_a_note():
    model = ssvm.StructuredSVM("multilabel", class_weight={2: 10}, settings={"features.pairs": "all"})
    assert model.fit(*label_sets()).status_ == "converged"
    assert any("objective.rescaling = slack" in note for note in model.notes_)


def test_a_sparse_model_keeps_only_what_it_uses_and_names_all_of_that():
    random = np.random.default_rng(1)
    y = random.integers(3, size=1500)
    X = [{f"clue{label}_{random.integers(5)}": 1} | {f"noise{random.integers(9000)}": 1} for label in y]
    dense, sparse = ssvm.SVC().fit(X, y), ssvm.SVC(l1=3).fit(X, y)
    again = pickle.loads(pickle.dumps(sparse))
    assert sorted(again.feature_names_) == sorted(f"clue{label}_{k}" for label in range(3) for k in range(5))
    assert len(pickle.dumps(sparse)) < len(pickle.dumps(dense))
    assert (again.predict(X) == y).all()
    assert sparse.set_params(l1=1, warm_start=True).fit(X, y).status_ == "converged"


@pytest.mark.parametrize("l1", [1, 20])
def test_an_l1_term_does_not_stall_on_separable_raw_pixels(l1):
    assert ssvm.SVC(l1=l1, max_iter=300).fit(*load_digits(return_X_y=True)).status_ == "converged"


def test_an_l1_term_is_refused_with_a_kernel():
    with pytest.raises(ValueError, match="no weight for each feature"):
        ssvm.SVC(l1=1, kernel="rbf").fit([[0], [1]], [0, 1])


def test_a_least_count_and_a_sublinear_tf_are_those_of_scikit_learn():
    random = np.random.default_rng(2)
    y = random.integers(2, size=80)
    texts = [" ".join(f"w{k}" for k in random.integers(5 * label, 25 + 5 * label, size=20)) for label in y]
    settings = {"data.words": "text", "data.min_count": 3, "data.sublinear_tf": True}
    ours = ssvm.SVC(tol=1e-9, settings=settings).fit(pd.DataFrame({"text": texts[:60]}), y[:60])
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True).fit(texts[:60])
    theirs = ssvm.SVC(tol=1e-9).fit(words.transform(texts[:60]), y[:60])
    scores = pickle.loads(pickle.dumps(ours)).decision_function(pd.DataFrame({"text": texts[60:]}))
    assert scores == pytest.approx(theirs.decision_function(words.transform(texts[60:])), abs=1e-3)


def test_hidden_states_tell_the_clusters_of_a_class_apart():
    random = np.random.default_rng(3)
    corner = random.integers(4, size=120)
    X = np.array([[4, 0], [0, 4], [-4, 0], [0, -4]])[corner] + random.normal(scale=0.3, size=(120, 2))
    settings = {"features.hidden": 2}
    classes = ssvm.SVC(settings=settings).fit(X, corner % 2).predict_hidden(X)
    chain = ssvm.StructuredSVM("chain", settings=settings).fit(np.split(X, 30), np.split(corner % 2, 30))
    for states in classes, np.concatenate(chain.predict_hidden(np.split(X, 30))):
        assert len(set(zip(corner, states, strict=True))) == len(set(zip(corner % 2, states, strict=True))) == 4
    with pytest.raises(ValueError, match="no hidden states"):
        ssvm.SVC().fit(X, corner).predict_hidden(X)


def test_the_trace_ends_on_the_result():
    X, Y = label_sets()
    model = ssvm.StructuredSVM("multilabel", tol=0.01, settings={"solver.name": "frank-wolfe"}).fit(X, Y)
    trace = pickle.loads(pickle.dumps(model)).trace_
    assert list(trace) == ["seconds", "cpu_seconds", "passes", "oracle_calls", "primal", "dual"]
    assert (trace["primal"][-1], trace["dual"][-1]) == (model.primal_, model.dual_)
    assert (trace["oracle_calls"][:-1] == len(X) * trace["passes"][:-1]).all()
    assert (np.diff(trace["cpu_seconds"]) >= 0).all()
