import itertools

import numpy as np
import pytest
from sklearn.metrics import f1_score, jaccard_score

import ssvm


def tight(features="graph", settings=(), **more):
    return ssvm.StructuredSVM(features, tol=1e-7, settings={"objective.intercept": "none"} | dict(settings), **more)


def graphs(seed, count=6, nodes=4, labels=3):
    """Cliques, with two features on each node and each edge."""
    random = np.random.default_rng(seed)
    edges = np.array(list(itertools.combinations(range(nodes), 2)))
    Y = [random.permutation(np.arange(nodes) % labels) for _ in range(count)]
    X = [(random.normal(size=(nodes, 2)) + y[:, None], edges, random.normal(size=(len(edges), 2))) for y in Y]
    return X, Y


def objective(model, X, Y, weights, squared_norm):
    """By brute force, from the weights that the estimator shows."""
    total = squared_norm / 2
    for (rows, edges, edge_rows), y, own in zip(X, Y, weights, strict=True):
        outputs = np.array([y, *itertools.product(range(len(model.classes_)), repeat=len(y))])
        scores = (rows @ model.coef_.T)[np.arange(len(y)), outputs].sum(1)
        scores += (model.pairwise_coef_[outputs[:, edges[:, 0]], outputs[:, edges[:, 1]]] * edge_rows).sum((1, 2))
        losses, leads = (outputs != y) @ own, scores - scores[0]
        total += model.C * (losses * (1 + leads) if model.rescaling == "slack" else losses + leads).max()
    return total


@pytest.mark.parametrize("rescaling", ["margin", "slack"])
def test_classes_and_nodes_weigh_the_loss(rescaling):
    X, Y = graphs(0)
    weights = np.random.default_rng(1).integers(1, 4, size=(6, 4))
    model = tight(rescaling=rescaling, class_weight={0: 1, 1: 3, 2: 0}).fit(X, Y, sample_weight=weights)
    both = weights * np.array([1, 3, 0])[np.array(Y)]
    squared_norm = (model.coef_**2).sum() + (model.pairwise_coef_**2).sum()
    assert model.status_ == "converged"
    assert model.primal_ == pytest.approx(objective(model, X, Y, both, squared_norm), rel=1e-7)
    balanced = tight(class_weight={0: 2 / 3, 1: 4 / 3, 2: 4 / 3}).fit(X, Y)
    assert tight(class_weight="balanced").fit(X, Y).primal_ == pytest.approx(balanced.primal_, rel=1e-6)


def test_weights_of_nodes_are_checked():
    X, Y = graphs(0)
    with pytest.raises(ValueError, match="example 2: sample_weight"):
        tight().fit(X, Y, sample_weight=[np.ones(4 - (e == 2)) for e in range(6)])
    with pytest.raises(ValueError, match="not a sum over lines"):
        tight(loss="zero-one", class_weight="balanced").fit(X, Y)


@pytest.mark.parametrize("edges", ["symmetric", "potts"])
def test_an_edge_with_no_direction_may_be_listed_either_way(edges):
    X, Y = graphs(2)
    settings = {"features.edges": edges} | ({"features.antisymmetric": "2"} if edges == "symmetric" else {})
    signs = [1, -1 if edges == "symmetric" else 1]
    turned = [(rows, ends[:, ::-1], edge_rows * signs) for rows, ends, edge_rows in X[:3]] + X[3:]
    model = tight(settings=settings).fit(X, Y)
    assert tight(settings=settings).fit(turned, Y).primal_ == pytest.approx(model.primal_, rel=1e-6)
    own = model.pairwise_coef_[np.triu_indices(3)] if edges == "symmetric" else model.pairwise_coef_[0, 0]
    squared_norm = (model.coef_**2).sum() + (own**2).sum()
    assert model.primal_ == pytest.approx(objective(model, X, Y, np.ones((6, 4)), squared_norm), rel=1e-7)


def test_hidden_states_part_a_label_that_no_line_separates():
    random = np.random.default_rng(0)
    places = [np.repeat(random.choice([-3, 0, 3], 3), 2) for _ in range(30)]
    X = [((at + 0.2 * random.normal(size=6))[:, None], np.array([[0, 1], [2, 3], [4, 5]])) for at in places]
    Y = [(at == 0).astype(int) for at in places]
    model = ssvm.StructuredSVM("graph", C=10, settings={"features.hidden": 2}).fit(X, Y)
    assert (model.status_, model.score(X, Y)) == ("local", 1)


@pytest.mark.parametrize("labels", [2, 3])
def test_overlaps_are_scikit_learns(labels):
    X, Y = graphs(3, labels=labels)
    model = ssvm.StructuredSVM("graph").fit(X, Y)
    X, Y = graphs(4, count=20, labels=labels)
    truth, predicted = np.concatenate(Y), np.concatenate(model.predict(X))
    expected = {"mean_iou": jaccard_score(truth, predicted, average="macro")}
    if labels == 2:
        expected |= {"iou": jaccard_score(truth, predicted), "dice": f1_score(truth, predicted)}
    assert {name: model.metrics(X, Y)[name] for name in expected} == pytest.approx(expected)


def test_a_chow_liu_tree_joins_the_labels_that_go_together():
    random = np.random.default_rng(0)
    parents = [0, 0, 1, 0, 3, 3]
    Y = np.zeros((600, 6), dtype=int)
    for label, parent in enumerate(parents):
        Y[:, label] = Y[:, parent] ^ (random.random(600) < (0.15 if label else 0.5))
    model = ssvm.StructuredSVM("multilabel", settings={"features.pairs": "tree"})
    model.fit(Y + random.normal(size=Y.shape), Y)
    assert model.status_ == "converged"
    assert sorted(np.argwhere(model.pairwise_coef_).tolist()) == sorted([parents[k], k] for k in range(1, 6))
