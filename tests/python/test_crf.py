import itertools
import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

import ssvm
from helpers import all_outputs, lines, score_of, sequences


def crf(features, c=1.0, settings=(), **more):
    settings = {"learner.name": "crf", "objective.intercept": "none"} | dict(settings)
    return ssvm.StructuredSVM(features, C=c, tol=1e-9, settings=settings, **more)


@pytest.mark.parametrize("features", ["binary", "multiclass"])
def test_classes_are_logistic_regression(features):
    X, y = lines("classes.txt")
    y = y > y.min() if features == "binary" else y
    weights = np.random.default_rng(0).uniform(0, 2, len(y))
    ours = crf(features, 0.7, class_weight={y.max(): 3}).fit(X, y, sample_weight=weights)
    theirs = LogisticRegression(C=0.7, fit_intercept=False, tol=1e-12, max_iter=10000)
    theirs.fit(X, y, sample_weight=weights * np.where(y == y.max(), 3, 1))
    assert ours.status_ == "converged"
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-3)
    assert pickle.loads(pickle.dumps(ours)).predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-3)


def test_independent_labels_are_one_regression_each():
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 4))
    Y = (X @ random.normal(size=(4, 3)) + random.normal(size=(60, 3)) > 0).astype(int)
    theirs = [LogisticRegression(fit_intercept=False, tol=1e-12).fit(X, y).predict_proba(X)[:, 1] for y in Y.T]
    assert crf("multilabel").fit(X, Y).predict_proba(X) == pytest.approx(np.transpose(theirs), abs=1e-3)
    paired = (
        crf("multilabel", settings={"features.pairs": "all"}, oracle=name) for name in ("label-sets", "enumerate")
    )
    first, second = (model.fit(X, Y) for model in paired)
    assert first.primal_ == pytest.approx(second.primal_, rel=1e-8)
    assert first.primal_ < crf("multilabel").fit(X, Y).primal_


def scores_of_all(unary, pairs):
    edges = list(itertools.pairwise(range(len(unary))))
    return {y: score_of(y, unary, pairs, edges) for y in all_outputs(unary)}


def test_a_chain_reaches_the_optimum_and_proves_it():
    X, Y = sequences()
    X, Y = [x[:3] for x in X[:8]], [y[:3] for y in Y[:8]]
    model = crf("chain", 2.0).fit(X, Y)
    labels, width = model.coef_.shape

    def objective(w):
        total = w @ w / 2
        for x, y in zip(X, Y, strict=True):
            scores = scores_of_all(x @ w[labels**2 :].reshape(width, labels), w[: labels**2].reshape(labels, labels))
            total += 2 * (logsumexp(list(scores.values())) - scores[tuple(map(model.classes_.index, y))])
        return total

    optimum = minimize(objective, np.zeros(labels * (labels + width)), tol=1e-7).fun
    assert model.primal_ == pytest.approx(
        objective(np.r_[model.pairwise_coef_.ravel(), model.coef_.T.ravel()]), rel=1e-10
    )
    assert model.primal_ == pytest.approx(optimum, rel=1e-7)
    with pytest.warns(match="max_passes"):
        early = crf("chain", 2.0, max_iter=4).fit(X, Y)
    assert early.dual_ < optimum < early.primal_


@pytest.mark.parametrize("size", [1, 1e3, 1e6])
def test_probabilities_are_marginals_however_large_the_scores(size):
    random = np.random.default_rng(0)
    tags = [["B-X", "I-X", "O"], ["O", "B-X", "B-X"], ["O", "O", "B-X"]]
    model = crf("chain").fit([random.normal(size=(3, 2)) for _ in range(9)], tags * 3)
    x = size * random.normal(size=(5, 2))
    scores = scores_of_all(x @ model.coef_.T, model.pairwise_coef_)
    _, inside, outside = range(3)
    scores = {y: score for y, score in scores.items() if (outside, inside) not in itertools.pairwise((outside, *y))}
    expected = np.tensordot(softmax(list(scores.values())), np.eye(3)[np.array(list(scores))], 1)
    assert model.predict_proba([x])[0] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(("length", "c"), [(20000, 1e3), (20000, 1e5)])
def test_the_bounds_hold_on_a_long_chain_that_is_nearly_separable(length, c):
    random = np.random.default_rng(0)
    y = np.cumsum(random.random(length) < 0.05) % 3
    x = random.normal(size=(length, 3)) + 10 * np.eye(3)[y]
    model = crf("chain", c).set_params(tol=1e-3).fit([x], [y.tolist()])
    unary, pairs = x.astype(np.longdouble) @ model.coef_.T, model.pairwise_coef_.astype(np.longdouble)
    unary -= unary[np.arange(length), y][:, None]
    forward = unary[0]
    for t in range(1, length):
        forward = np.logaddexp.reduce(forward[:, None] + (pairs - pairs[y[t - 1], y[t]])) + unary[t]
    objective = ((model.coef_**2).sum() + (pairs**2).sum()) / 2 + c * np.logaddexp.reduce(forward)
    assert model.status_ == "converged"
    assert model.dual_ <= objective <= model.primal_


def chain_objective(X, labels, cost, is_intercept_free=False):
    """The objective by brute force, of the transitions, the weights and any intercepts. `cost` takes an example's
    number and the probability of each of its outputs."""
    width = X[0].shape[1]

    def objective(parameters):
        w, intercepts = np.split(parameters, [labels * (labels + width)])
        total = w @ w / 2
        for i, x in enumerate(X):
            unary = x @ w[labels**2 :].reshape(width, labels) + (intercepts if is_intercept_free else 0)
            scores = scores_of_all(unary, w[: labels**2].reshape(labels, labels))
            total += cost(i, dict(zip(scores, softmax(list(scores.values())), strict=True)))
        return total

    return objective


def parameters_of(model, *more):
    return np.concatenate([model.pairwise_coef_.ravel(), model.coef_.T.ravel(), *more])


def short_chains():
    random = np.random.default_rng(3)
    Y = random.choice(3, size=(8, 3), p=[0.6, 0.25, 0.15])
    return [random.normal(size=(3, 2)) + y[:, None] for y in Y], Y.tolist(), random


def chance_of(p, y, parts):
    return sum(share for z, share in p.items() if all(z[t] == y[t] for t in parts))


@pytest.mark.parametrize("class_weight", [None, {0: 0.5, 1: 1, 2: 4}])
def test_a_weight_multiplies_its_positions_factor_in_the_chain_rule(class_weight):
    X, Y, random = short_chains()
    weights = random.choice([0.5, 1, 3], size=(8, 3))
    model = crf("chain", class_weight=class_weight).fit(X, Y, sample_weight=list(weights))
    weights *= np.vectorize(class_weight.get, otypes=[float])(Y) if class_weight else 1

    def cost(i, p):
        order = np.argsort(weights[i])
        chances = [chance_of(p, Y[i], order[:count]) for count in range(4)]
        return -weights[i][order] @ np.diff(np.log(chances))

    objective = chain_objective(X, 3, cost)
    assert model.status_ == "converged"
    assert model.primal_ == pytest.approx(objective(parameters_of(model)), rel=1e-10)
    assert model.primal_ == pytest.approx(minimize(objective, np.zeros(15), tol=1e-7).fun, rel=1e-7)


def test_equal_weights_on_all_positions_are_a_larger_c():
    X, Y, _ = short_chains()
    weighted = crf("chain", loss="zero-one").fit(X, Y, sample_weight=[[3, 3, 3]] * 8)
    assert weighted.primal_ == pytest.approx(crf("chain", 3).fit(X, Y).primal_, rel=1e-8)


def test_unknown_labels_are_summed_over():
    X, Y, _ = short_chains()
    Y = [[None if (i + t) % 4 == 0 else label for t, label in enumerate(y)] for i, y in enumerate(Y)]
    model = crf("chain", 2).fit(X, Y)
    known = [[t for t in range(3) if y[t] is not None] for y in Y]
    objective = chain_objective(X, 3, lambda i, p: -2 * np.log(chance_of(p, Y[i], known[i])))
    assert model.status_ == "local"
    assert np.isnan(model.dual_)
    assert model.primal_ == pytest.approx(objective(parameters_of(model)), rel=1e-10)
    assert model.primal_ == pytest.approx(minimize(objective, np.zeros(15), tol=1e-7).fun, rel=1e-7)


FREE = {"objective.intercept": "free"}


@pytest.mark.parametrize("features", ["binary", "multiclass"])
@pytest.mark.parametrize("c", [0.001, 1, 100])
def test_a_free_intercept_gives_scikit_learns_logistic_regression(features, c):
    X, y = lines("classes.txt")
    X, y = X + 3, y > y.min() if features == "binary" else y
    ours = crf(features, c, FREE).fit(X, y)
    theirs = LogisticRegression(C=c, solver="newton-cg", tol=1e-10, max_iter=10000).fit(X, y)
    assert ours.status_ == "converged"
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-3)


@pytest.mark.filterwarnings("ignore:training stopped", "ignore:the model is no better")
def test_a_free_intercept_keeps_the_bounds_true_after_any_number_of_passes():
    X, Y, _ = short_chains()
    objective = chain_objective(X, 3, lambda i, p: -2 * np.log(p[tuple(Y[i])]), is_intercept_free=True)
    optimum = minimize(objective, np.zeros(18), tol=1e-7).fun
    for passes in 2, 5, 10, 20, 30, 50, 1000:
        model = crf("chain", 2, FREE, max_iter=passes).fit(X, Y)
        assert model.primal_ == pytest.approx(objective(parameters_of(model, model.intercept_)), rel=1e-10)
        assert model.dual_ <= optimum
    assert model.status_ == "converged"
    assert model.primal_ == pytest.approx(optimum, rel=1e-7)


@pytest.mark.parametrize("features", ["multiclass", "multilabel"])
def test_a_free_intercept_does_not_feel_an_offset(features):
    X, y = lines("classes.txt")
    X = np.c_[X, np.arange(len(y)) % 30]
    Y = y if features == "multiclass" else (y[:, None] == np.unique(y)).astype(int)
    near, far = (crf(features, 1, FREE).set_params(tol=1e-5).fit(X + offset, Y) for offset in (0, 1990))
    assert far.status_ == "converged"
    assert far.dual_ <= near.primal_ and near.dual_ <= far.primal_
    assert far.n_iter_ < 2 * near.n_iter_


@pytest.mark.parametrize("tiny", [1e-12, 1e-30])
def test_a_tiny_weight_does_not_spoil_the_proof_with_a_free_intercept(tiny):
    random = np.random.default_rng(5)
    y = random.integers(3, size=90)
    X = random.normal(size=(90, 4)) + y[:, None]
    for weights in (np.where(np.arange(90) == 7, tiny, 1), np.where(y == 2, tiny, 1)):
        model = crf("multiclass", 1, FREE).set_params(tol=1e-6).fit(X, y, sample_weight=weights)
        without = crf("multiclass", 1, FREE).set_params(tol=1e-6).fit(X, y, sample_weight=np.floor(weights))
        assert model.status_ == "converged"
        assert model.dual_ <= without.primal_ * (1 + 1e-9) <= model.primal_ * (1 + 2e-6)


def test_a_label_that_is_always_on_may_have_a_free_intercept():
    X, y = lines("classes.txt")
    sets = np.c_[y > y.min(), np.ones(len(y))].astype(int)
    model = crf("multilabel", 1, FREE).set_params(tol=1e-6).fit(X, sets)
    assert model.status_ == "converged"
    assert model.dual_ <= crf("binary", 1, FREE).fit(X, sets[:, 0]).primal_ <= model.primal_ * (1 + 1e-9)


def test_the_perceptron_refuses_weights_on_positions():
    X, Y, _ = short_chains()
    with pytest.raises(ValueError, match="none for its positions"):
        ssvm.StructuredSVM("chain", settings={"learner.name": "perceptron"}).fit(X, Y, sample_weight=[[1, 2, 1]] * 8)


def test_threads_change_no_bit():
    X, Y = sequences()
    assert np.array_equal(*(crf("chain", n_jobs=threads).fit(X, Y).coef_ for threads in (1, 2)))


def test_what_it_cannot_take_is_refused():
    X, Y = sequences()
    for model, message in [
        (crf("chain", kernel="rbf"), "takes no kernel"),
        (crf("chain", settings={"features.hidden": 2}), "no hidden states"),
        (crf("chain", settings={"features.order": 2}), "not the structure 'second-order-chain'"),
        (crf("chain", oracle="message-passing"), "needs marginals"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(X, Y)
