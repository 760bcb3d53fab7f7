import itertools
import pickle
import runpy

import numpy as np
import pytest
from scipy.optimize import minimize

import ssvm
from helpers import SOURCE

EXAMPLE = runpy.run_path(SOURCE / "examples/python/matching.py")


class Matching(EXAMPLE["Matching"]):
    pass


def examples(count, n, seed=0):
    random = np.random.default_rng(seed)
    return map(list, zip(*(EXAMPLE["example"](random, n) for _ in range(count)), strict=True))


def matchings(n):
    return [[i * n + j for i, j in enumerate(order)] for order in itertools.permutations(range(n))]


def optimum(X, Y, loss, rescaling):
    """The quadratic programme over w and the slacks, with every constraint written out."""
    normals, offsets = [], []
    for e, (x, y) in enumerate(zip(X, Y, strict=True)):
        rows = Matching().rows(x)
        for other in matchings(len(x[0])):
            delta = len(set(y) ^ set(other)) / (2 * len(y) if loss == "f1" else 1)
            normal = (rows[y].sum(0) - rows[other].sum(0)) * (delta if rescaling == "slack" else 1)
            normals.append([*normal, *np.eye(len(X))[e]])
            offsets.append(delta)
    normals = np.array(normals)
    constraints = {"type": "ineq", "fun": lambda v: normals @ v - offsets, "jac": lambda v: normals}
    start = np.r_[np.zeros(4), np.full(len(X), 10.0)]
    return minimize(lambda v: v[:4] @ v[:4] / 2 + v[4:].sum(), start, constraints=constraints, tol=1e-11).fun


@pytest.mark.parametrize("rescaling", ["margin", "slack"])
@pytest.mark.parametrize("loss", ["hamming", "f1"])
def test_rows_and_argmax_reach_the_optimum(loss, rescaling):
    X, Y = examples(6, 4)
    expected = optimum(X, Y, loss, rescaling)
    for kernel in {}, {"kernel": "polynomial", "degree": 1, "gamma": 1, "coef0": 0}:
        model = ssvm.StructuredSVM(Matching(), loss=loss, rescaling=rescaling, tol=1e-7, **kernel).fit(X, Y)
        assert model.status_ == "converged"
        assert model.primal_ == pytest.approx(expected, rel=1e-5)


def test_the_best_few_and_given_items():
    X, Y = examples(6, 4)
    model = ssvm.StructuredSVM(Matching()).fit(X, Y)
    scores = Matching().rows(X[2]) @ model.coef_[0]
    ranked = sorted(matchings(4), key=lambda y: -scores[y].sum())
    assert [y for y, _ in model.predict_top(X, 5)[2]] == ranked[:5]
    assert model.decision_function(X)[2] == pytest.approx(scores)
    link = ranked[-1][0]
    assert model.predict(X[1:3], given=[None, [link]]) == [model.predict(X)[1], next(y for y in ranked if link in y)]


def test_folds_files_and_pickles(tmp_path):
    X, Y = examples(6, 3)
    more_x, more_y = examples(6, 5)
    X, Y = X + more_x, Y + more_y
    model = ssvm.StructuredSVM(Matching(), kernel="rbf", n_jobs=2, settings={"evaluation.folds": 3}).fit(X, Y)
    model.save(tmp_path / "model.h5")
    with pytest.raises(TypeError, match="features=..."):
        ssvm.load(tmp_path / "model.h5")
    for copy in ssvm.load(tmp_path / "model.h5", features=Matching()), pickle.loads(pickle.dumps(model)):
        assert copy.predict(X) == model.predict(X)
        assert copy.fit(X, Y).primal_ == pytest.approx(model.primal_, rel=1e-2)


class Declared(Matching):
    def allows(self, x, y):
        return y in matchings(len(x[0]))


class Greedy(Declared):
    def argmax(self, x, scores):
        n, taken = len(x[0]), []
        for item in np.argsort(-scores):
            if all(item // n != other // n and item % n != other % n for other in taken) and scores[item] > -np.inf:
                taken.append(item)
        return taken if len(taken) == n else None


def test_the_check_finds_a_search_that_is_not_exact():
    X, Y = examples(8, 3)
    assert {check.verdict for check in ssvm.check(Declared(), X, Y)} == {"ok"}
    ssvm.check(Matching(), X, Y)
    with pytest.raises(AssertionError, match="is worth"):
        ssvm.check(Greedy(), X, Y)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda x, scores: [0, 0], "item 0 twice"),
        (lambda x, scores: [99], "item 99"),
        (lambda x, scores: scores > 0, "list of item numbers"),
        (lambda x, scores: Matching().argmax(x, np.nan_to_num(scores, neginf=1e9)), "forbidden"),
        (lambda x, scores: 1 / 0, "division by zero"),
    ],
)
def test_a_bad_answer_names_its_example(answer, message):
    X, Y = examples(6, 4)

    def oracle(x, scores):
        return answer(x, scores) if x is X[3] else Matching().argmax(x, scores)

    with pytest.raises((ValueError, ZeroDivisionError), match=message) as raised:
        ssvm.StructuredSVM(Matching(), oracle=oracle, rescaling="slack").fit(X, Y)
    assert "example 3" in " ".join([str(raised.value), *getattr(raised.value, "__notes__", ())])


def test_a_bad_truth_names_its_example():
    X, Y = examples(3, 3)
    with pytest.raises(ValueError, match="example 1: an output must list different items from 0 to 8"):
        ssvm.StructuredSVM(Matching()).fit(X, [Y[0], [9], Y[2]])
    with pytest.raises(ValueError, match="example 1: the truth"):
        ssvm.StructuredSVM(Declared()).fit(X, [Y[0], [0, 1, 2], Y[2]])


def test_an_oracle_in_python_serves_segments():
    def tilings(x, scores, weights):
        classes = weights.shape[1]
        by_segment = scores.reshape(len(x), -1, classes)

        def best_from(first, before):
            if first == len(x):
                return 0, []
            options = [(-np.inf, [])]
            for length, kind in itertools.product(range(min(by_segment.shape[1], len(x) - first)), range(classes)):
                if kind > 0 or length == 0:
                    rest, items = best_from(first + length + 1, kind)
                    item = np.ravel_multi_index((first, length, kind), by_segment.shape)
                    options.append((weights[before, kind] + scores[item] + rest, [item, *items]))
            return max(options)

        score, items = best_from(0, classes)
        return items if score > -np.inf else None

    X, Y = [list("abc"), list("ab"), list("bac")], [["B-X", "I-X", "O"], ["B-X", "I-X"], ["B-Y", "B-X", "I-X"]]
    own, built_in = (
        ssvm.StructuredSVM("segments", oracle=oracle, rescaling="slack", tol=1e-7).fit(X, Y)
        for oracle in (tilings, "auto")
    )
    assert own.primal_ == pytest.approx(built_in.primal_, rel=1e-6)
    assert own.predict(X) == built_in.predict(X)


def test_an_oracle_in_python_narrows_label_sets():
    class AtMostOne:
        def __call__(self, unary):
            outputs = np.eye(len(unary) + 1, len(unary), dtype=int)
            return max(outputs, key=lambda y: unary[np.arange(len(y)), y].sum())

        def allows(self, states):
            return states.sum() <= 1

    X, Y = np.random.default_rng(0).normal(size=(8, 2)), [{"a"}, {"b"}, {"c"}, set()] * 2
    estimator = ssvm.StructuredSVM("multilabel", oracle=AtMostOne(), rescaling="slack")
    ssvm.check(estimator, X, Y)
    assert max(map(len, estimator.fit(X, Y).predict(9 * X))) == 1
    with pytest.raises(ValueError, match="example 7: the truth"):
        estimator.fit(X, [*Y[:7], {"a", "b"}])


def test_labelled_trees_are_pairs():
    X = [[("she", "PRON"), ("saw", "VERB"), ("us", "NOUN")], [("go", "VERB")]]
    Y = [[(2, "nsubj:pass"), (0, "root"), (2, "obj")], [(0, "root")]]
    model = ssvm.StructuredSVM("dependency", settings={"features.labelled": True}).fit(X, Y)
    assert pickle.loads(pickle.dumps(model)).predict(X) == Y
    assert model.metrics(X, [[(2, "nsubj"), (0, "root"), (2, "iobj")], Y[1]])["las"] == 0.75
    assert model.predict(X[:1], given=[[(3, None), None, None]])[0][0][0] == 3


def test_the_example_runs(capsys):
    runpy.run_path(SOURCE / "examples/python/matching.py", run_name="__main__")
    assert capsys.readouterr().out.startswith("converged")
