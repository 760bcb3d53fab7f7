import pickle
import subprocess
import sys

import numpy as np
import pytest

import ssvm
from helpers import SOURCE


def pictures(seed, shapes=((3, 4), (4, 3), (1, 5), (1, 1))):
    random = np.random.default_rng(seed)
    Y = [(np.indices(shape).sum(0) > random.integers(3)).astype(int) for shape in shapes]
    return [y[..., None] + random.normal(size=(*y.shape, 2)) for y in Y], Y


def as_graph(picture, neighbours, has_contrast):
    places = list(np.ndindex(picture.shape[:2]))
    reach = 1 if neighbours == 4 else 2
    near = [
        (a, b)
        for b, q in enumerate(places)
        for a, p in enumerate(places[:b])
        if (np.subtract(p, q) ** 2).sum() <= reach
    ]
    rows = picture.reshape(len(places), -1)
    squares = np.array([((rows[a] - rows[b]) ** 2).sum() for a, b in near])
    features = [[1, np.exp(-square / 2 / squares.mean())][: 1 + has_contrast] for square in squares]
    return rows, near, np.reshape(features, (-1, 1 + has_contrast))


@pytest.mark.parametrize(("neighbours", "has_contrast"), [(4, True), (8, True), (4, False)])
def test_a_grid_is_a_graph_of_pixels(neighbours, has_contrast, tmp_path):
    X, Y = pictures(0)
    settings = {"features.neighbours": neighbours, "features.contrast": has_contrast}
    grid = ssvm.StructuredSVM("grid", tol=1e-8, settings=settings).fit(X, Y)
    graphs = [as_graph(x, neighbours, has_contrast) for x in X]
    graph = ssvm.StructuredSVM("graph", tol=1e-8, settings={"features.edges": "symmetric"})
    assert grid.primal_ == pytest.approx(graph.fit(graphs, [y.ravel() for y in Y]).primal_, rel=1e-7)
    grid.save(tmp_path / "m.h5")
    for model in grid, pickle.loads(pickle.dumps(grid)), ssvm.load(tmp_path / "m.h5"):
        predictions = model.predict(X)
        assert [y.shape for y in predictions] == [y.shape for y in Y]
        assert [y.ravel().tolist() for y in predictions] == graph.predict(graphs)


def test_every_answer_has_the_shape_of_its_picture():
    X, Y = pictures(1)
    model = ssvm.StructuredSVM("grid").fit(X, Y, sample_weight=[1 + y for y in Y])
    best = model.predict(X)[0]
    assert np.array_equal(model.decision_function(X)[0].argmax(2), best)
    assert np.array_equal(model.predict_top(X, 2)[0][0][0], best)
    given = np.full(best.shape, None)
    given[1, 2] = 1 - best[1, 2]
    assert model.predict(X[:1], given=[given])[0][1, 2] == given[1, 2]
    assert ssvm.StructuredSVM("grid").fit([x[..., 0] for x in X], Y).predict([X[0][..., 0]])[0].shape == (3, 4)


def test_labels_of_another_shape_are_refused():
    X, Y = pictures(0)
    with pytest.raises(ValueError, match=r"example 1: its labels have the shape \(3, 4\)"):
        ssvm.StructuredSVM("grid").fit(X, [Y[0], Y[1].T, *Y[2:]])


@pytest.mark.parametrize("labels", [2, 3])
def test_scores_of_a_large_picture_agree_with_its_best_outputs(labels):
    random = np.random.default_rng(0)
    y = np.indices((24, 24)).sum(0) * labels // 47
    x = np.eye(labels)[y] + 0.7 * random.normal(size=(24, 24, labels))
    model = ssvm.StructuredSVM("grid", C=0.01, tol=0.01, settings={"features.edges": "potts"}).fit([x], [y])
    (best, highest), (second, next_highest) = model.predict_top([x], 2)[0]
    scores = np.sort(model.decision_function([x])[0], axis=2)
    assert (best != second).any()
    assert scores[..., -1] == pytest.approx(highest)
    assert scores[..., -2].max() == pytest.approx(next_highest)


def test_the_example_segments_its_pictures(tmp_path):
    pytest.importorskip("matplotlib")
    script = SOURCE / "examples/python/segment_pictures.py"
    printed = subprocess.check_output([sys.executable, script, tmp_path / "out.png"], text=True)
    assert printed.startswith("converged")
    assert float(printed.split()[5]) > 0.85
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")
