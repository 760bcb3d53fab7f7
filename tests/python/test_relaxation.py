import itertools

import numpy as np
import pytest
import scipy.linalg
from scipy.optimize import LinearConstraint, linprog, minimize

import ssvm

PLAIN = {"objective.intercept": "none"}
LP = PLAIN | {"objective.relaxation": "lp"}


def frustrated(seed, nodes=4, labels=2, count=5):
    """Cliques whose labels avoid each other, so that the local polytope has fractional corners that matter."""
    random = np.random.default_rng(seed)
    edges = np.array(list(itertools.combinations(range(nodes), 2)))
    Y = [random.permutation(np.arange(nodes) % labels) for _ in range(count)]
    X = [(random.normal(size=(nodes, 2)) + 0.5 * y[:, None], edges, random.random((len(edges), 1))) for y in Y]
    return X, Y


def worst_point(x, y, w, labels):
    """The loss and Ψ(truth) − Ψ of the most violated point of the local polytope, by HiGHS."""
    rows, edges, edge_rows = x
    nodes, pairs = len(rows) * labels, labels * labels
    psi = scipy.linalg.block_diag(np.kron(rows.T, np.eye(labels)), np.kron(edge_rows.T, np.eye(pairs)))
    truth = np.r_[np.eye(labels)[y].ravel(), np.eye(pairs)[y[edges[:, 0]] * labels + y[edges[:, 1]]].ravel()]
    loss = np.r_[1 - truth[:nodes], np.zeros(len(truth) - nodes)]
    equations = [np.kron(np.eye(len(rows), len(truth) // labels), np.ones(labels))]
    for end, sums in enumerate([np.kron(np.eye(labels), np.ones(labels)), np.kron(np.ones(labels), np.eye(labels))]):
        of_nodes = np.kron(np.eye(len(rows))[edges[:, end]], np.eye(labels))
        equations.append(np.hstack([-of_nodes, np.kron(np.eye(len(edges)), sums)]))
    matrix = np.vstack(equations)
    point = linprog(-loss - w @ psi, A_eq=matrix, b_eq=np.arange(len(matrix)) < len(rows), method="highs").x
    return loss @ point, psi @ (truth - point)


def relaxed_objective(X, Y, w, c, labels):
    points = [worst_point(x, y, w, labels) for x, y in zip(X, Y, strict=True)]
    return w @ w / 2 + c * sum(loss - normal @ w for loss, normal in points), points


def relaxed_optimum(X, Y, c, labels):
    """By cutting planes."""
    size = 2 * labels + labels * labels
    at, normals, losses = np.zeros(size + len(X)), [], []
    while True:
        objective, points = relaxed_objective(X, Y, at[:size], c, labels)
        if objective <= (at[:size] @ at[:size] / 2 + c * at[size:].sum()) * (1 + 1e-7):
            return objective
        normals += [np.r_[normal, np.eye(len(X))[e]] for e, (_, normal) in enumerate(points)]
        losses += [loss for loss, _ in points]
        at = minimize(
            lambda z: z[:size] @ z[:size] / 2 + c * z[size:].sum(),
            at,
            jac=lambda z: np.r_[z[:size], np.full(len(X), c)],
            constraints=LinearConstraint(np.array(normals), losses, np.inf),
            method="SLSQP",
            options={"ftol": 1e-12, "maxiter": 500},
        ).x


def weights_of(model):
    return np.r_[model.coef_.T.ravel(), model.pairwise_coef_.ravel()]


@pytest.mark.parametrize(("seed", "labels", "c"), [(0, 2, 0.1), (1, 2, 3), (2, 3, 0.3), (3, 3, 10)])
def test_the_relaxed_optimum_is_that_of_highs(seed, labels, c):
    X, Y = frustrated(seed, labels=labels)
    model = ssvm.StructuredSVM("graph", C=c, tol=1e-5, settings=LP).fit(X, Y)
    optimum = relaxed_optimum(X, Y, c, labels)
    assert model.status_ == "relaxed"
    assert model.gap_ <= 1e-5
    assert model.dual_ <= optimum * (1 + 1e-9)
    assert model.primal_ >= relaxed_objective(X, Y, weights_of(model), c, labels)[0] * (1 - 1e-9)
    assert model.primal_ == pytest.approx(optimum, rel=2e-5)


def test_a_stopped_fit_has_true_bounds():
    X, Y = frustrated(1)
    with pytest.warns(Warning, match="LP-relaxed"):
        model = ssvm.StructuredSVM("graph", C=3, tol=1e-9, max_iter=8, settings=LP).fit(X, Y)
    assert model.dual_ <= relaxed_optimum(X, Y, 3, 2)
    exact = ssvm.StructuredSVM("graph", C=3, settings=PLAIN).fit(X, Y)
    with pytest.warns(Warning, match="LP-relaxed"):
        late = ssvm.StructuredSVM("graph", C=3, tol=1e-12, max_iter=40, settings=LP).fit(X, Y)
    assert late.dual_ <= exact.primal_ < relaxed_optimum(X, Y, 3, 2)
    assert model.primal_ >= relaxed_objective(X, Y, weights_of(model), 3, 2)[0] * (1 - 1e-9)


def test_it_is_the_default_where_the_oracle_cannot_close_the_gap():
    X, Y = frustrated(0, nodes=16, labels=3, count=4)
    model = ssvm.StructuredSVM("graph", settings=PLAIN).fit(X, Y)
    assert model.status_ == "relaxed"
    assert model.primal_ == ssvm.StructuredSVM("graph", settings=LP, n_jobs=1).fit(X, Y).primal_
    with pytest.warns(Warning, match="cannot close the gap"):
        ssvm.StructuredSVM("graph", settings=PLAIN | {"objective.relaxation": "none"}).fit(X, Y)


@pytest.mark.parametrize(
    ("parameters", "settings"),
    [
        ({"kernel": "rbf"}, {}),
        ({"class_weight": {0: 1, 1: 3, 2: 0}}, {"features.edges": "potts"}),
        ({}, {"features.edges": "symmetric", "features.antisymmetric": "1"}),
    ],
)
def test_on_trees_it_is_the_exact_problem(parameters, settings):
    X, Y = frustrated(5, labels=3)
    X = [(rows, edges[:3], edge_rows[:3]) for rows, edges, edge_rows in X]
    exact, relaxed = (
        ssvm.StructuredSVM("graph", tol=1e-6, settings=settings | {"objective.relaxation": way}, **parameters).fit(X, Y)
        for way in ("auto", "lp")
    )
    assert (exact.status_, relaxed.status_) == ("converged", "relaxed")
    assert relaxed.primal_ == pytest.approx(exact.primal_, rel=3e-6)


def test_label_sets_and_unknown_labels_are_relaxed_too():
    X, Y = frustrated(6, count=20)
    rows, sets = np.array([x[0].ravel() for x in X]), np.array(Y)
    exact, relaxed = (
        ssvm.StructuredSVM("multilabel", tol=1e-6, settings=settings | {"features.pairs": "tree"}).fit(rows, sets)
        for settings in (PLAIN, LP)
    )
    assert relaxed.primal_ == pytest.approx(exact.primal_, rel=3e-6)
    partial = ssvm.StructuredSVM("graph", settings=LP).fit(X, [[None, *y[1:]] for y in Y])
    assert partial.status_ == "local"
    assert partial.rounds_[-1] <= partial.rounds_[0]


def test_what_cannot_be_relaxed_is_refused():
    X, Y = frustrated(0)
    with pytest.raises(ValueError, match="needs margin rescaling"):
        ssvm.StructuredSVM("graph", rescaling="slack", settings=LP).fit(X, Y)
