"""Kernels on strings and on objects, against scikit-learn on the same kernel's matrix."""

import itertools
import pickle
import runpy
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import ssvm
from helpers import SOURCE, program

RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcé語"), RANDOM.integers(9))) for _ in range(60)]
LATER = ["abcabcabcabc語語é", "", "zzz", "cab"]
Y = np.array([word.count("a") > word.count("b") for word in WORDS]) ^ (RANDOM.random(60) < 0.1)


def subsequences(A, B, length=3, decay=0.5):
    def features(word):
        weights = Counter()
        for places in itertools.combinations(range(len(word)), length):
            weights["".join(word[p] for p in places)] += decay ** (places[-1] - places[0] + 1)
        norm = np.linalg.norm(list(weights.values()))
        return {key: weight / norm for key, weight in weights.items()}

    first, second = list(map(features, A)), list(map(features, B))
    return np.array([[sum(w * b.get(key, 0) for key, w in a.items()) for b in second] for a in first], dtype=float)


@pytest.mark.parametrize(("length", "decay"), [(3, 0.5), (1, 0.3), (2, 1), (5, 0.9)])
def test_the_subsequence_kernel_is_brute_forces(length, decay):
    settings = {"kernel.length": length, "kernel.decay": decay}
    ours = ssvm.SVC(kernel="subsequence", tol=1e-10, settings=settings).fit(WORDS, Y)
    assert ours.status_ == "converged" and ours.support_vectors_ == [WORDS[i] for i in ours.support_]
    by_hand = subsequences(LATER + WORDS, ours.support_vectors_, length, decay) @ ours.dual_coef_[0] + ours.intercept_
    np.testing.assert_allclose(ours.decision_function(LATER + WORDS), by_hand, atol=1e-12)


def test_a_model_of_strings_is_the_programs(tmp_path):
    model = ssvm.SVC(kernel="subsequence", probability=True).fit(np.array(WORDS), Y * 1)
    model.save(tmp_path / "m.h5")
    pd.DataFrame({"text": LATER, "other": 1}).to_csv(tmp_path / "later.csv", index=False)
    printed = program("predict", tmp_path / "m.h5", tmp_path / "later.csv").split()
    assert [int(line.split(",")[-1]) for line in printed[-len(LATER) :]] == model.predict(LATER).tolist()
    loaded = ssvm.load(tmp_path / "m.h5")
    np.testing.assert_array_equal(loaded.predict_proba(pd.Series(LATER)), model.predict_proba(LATER))
    assert clone(loaded).fit(WORDS, Y * 1).primal_ == model.primal_


@pytest.mark.parametrize("kernel", ["subsequence", subsequences])
@pytest.mark.parametrize("structure", ["numbers", "classes", "pairs", "sets", "chain", "graph"])
def test_strings_serve_every_structure_as_their_matrix_does(kernel, structure):
    three = np.arange(60) % 3
    estimator, labels = {
        "numbers": (ssvm.SVR(), np.array(list(map(len, WORDS))) / 3),
        "classes": (ssvm.StructuredSVM(), three),
        "pairs": (ssvm.SVC(multi_class="ovo"), three),
        "sets": (ssvm.StructuredSVM(), np.column_stack([Y, three == 0]) * 1),
        "chain": (ssvm.StructuredSVM("chain", rescaling="slack"), three.reshape(15, 4).tolist()),
        "graph": (ssvm.StructuredSVM("graph"), three.reshape(15, 4).tolist()),
    }[structure]

    def shaped(lines):
        groups = [lines[first : first + 4] for first in range(0, 60, 4)]
        return {"chain": groups, "graph": [(nodes, [(0, 1), (1, 3)]) for nodes in groups]}.get(structure, lines)

    values, vectors = np.linalg.eigh(subsequences(WORDS, WORDS))
    features = vectors * np.sqrt(values.clip(0))
    theirs = clone(estimator).set_params(kernel=lambda A, B: A @ B.T, tol=1e-8).fit(shaped(features), labels)
    ours = clone(estimator).set_params(kernel=kernel, tol=1e-8).fit(shaped(WORDS), labels)
    assert ours.status_ == "converged" and ours.primal_ == pytest.approx(theirs.primal_, rel=1e-7)
    assert ours.score(shaped(WORDS), labels) == pytest.approx(theirs.score(shaped(features), labels), abs=0.02)


NUMBERS = RANDOM.integers(1, 9, size=(60, 2))
# Each form of X, how a part of it gives the numbers back, and whether a file can hold it.
FORMS = {
    "fractions": (
        [Fraction(1, 10 * a + b) for a, b in NUMBERS.tolist()],
        lambda A: [divmod(f.denominator, 10) for f in A],
        False,
    ),
    "dicts": ([{"a": a, "b": [b]} for a, b in NUMBERS.tolist()], lambda A: [(d["a"], d["b"][0]) for d in A], True),
    "ragged": ([[0] * a + [b] for a, b in NUMBERS.tolist()], lambda A: [(len(x) - 1, x[-1]) for x in A], True),
    "long integers": (NUMBERS + 2**60, lambda A: A - 2**60, True),
    "texts": (NUMBERS.astype(str).astype(object), lambda A: A.astype(int), True),
    "pictures": (NUMBERS.reshape(60, 1, 2) * 1.0, lambda A: A[:, 0], True),
    "frame": (
        pd.DataFrame({"a": pd.Categorical(NUMBERS[:, 0]), "b": NUMBERS[:, 1]}),
        lambda A: A[["a", "b"]].to_numpy(int),
        False,
    ),
    "plain frame": (pd.DataFrame({"a": NUMBERS[:, 0], "b": NUMBERS[:, 1] * 1.0}), lambda A: A.to_numpy(), True),
    "series": (pd.Series([f"{a} {b}" for a, b in NUMBERS]), lambda A: A.str.split().tolist(), True),
    "tuples": ([(a, b) for a, b in NUMBERS.tolist()], lambda A: [(*x,) for x in A], False),
    "gaps": (np.column_stack([NUMBERS, np.full(60, np.nan)]), lambda A: A[:, :2], True),
    "sparse": (scipy.sparse.csr_array(NUMBERS), lambda A: A.toarray(), True),
}


class Gaussian:
    def __init__(self, form):
        self.form, self.values = form, 0

    def __call__(self, A, B):
        X, numbers_of, _ = FORMS[self.form]
        assert type(A) is type(B) is type(X)
        first, second = np.array(numbers_of(A), dtype=float), np.array(numbers_of(B), dtype=float)
        self.values += len(first) * len(second)
        return np.exp(-0.1 * ((first[:, None] - second) ** 2).sum(2))


@pytest.mark.parametrize("form", FORMS)
def test_a_function_gets_parts_of_x_in_its_own_type(form, tmp_path):
    X, _, fits_in_file = FORMS[form]
    y = NUMBERS.sum(1) % 5 < 2
    ours = ssvm.SVC(C=5, kernel=Gaussian(form), tol=1e-10).fit(X[:40], y[:40])
    theirs = sklearn.svm.SVC(C=5, gamma=0.1, tol=1e-7).fit(NUMBERS[:40], y[:40])
    decisions = ours.decision_function(X[40:])
    np.testing.assert_allclose(decisions, theirs.decision_function(NUMBERS[40:]), atol=1e-3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(ours)).decision_function(X[40:]), decisions)
    if fits_in_file:
        ours.save(tmp_path / "m.h5")
        loaded = ssvm.load(tmp_path / "m.h5", kernel=Gaussian(form))
        np.testing.assert_array_equal(loaded.decision_function(X[40:]), decisions)
    else:
        with pytest.raises(TypeError, match="pickle the estimator"):
            ours.save(tmp_path / "m.h5")
        assert not (tmp_path / "m.h5").exists()


def test_later_examples_must_have_the_columns_of_training():
    frame, y = FORMS["plain frame"][0], NUMBERS[:, 0] > 4
    model = ssvm.SVC(kernel=Gaussian("plain frame")).fit(frame, y)
    np.testing.assert_array_equal(model.decision_function(frame[["b", "a"]]), model.decision_function(frame))
    with pytest.raises(ValueError, match=r"columns \['a', 'b'\]"):
        model.predict(frame[["a"]])
    model.set_params(kernel=lambda A, B: A @ B.T).fit(NUMBERS, y)
    assert model.n_features_in_ == 2 and not hasattr(model, "feature_names_in_")
    np.testing.assert_array_equal(model.predict(NUMBERS.tolist()), model.predict(NUMBERS))
    with pytest.raises(ValueError, match=r"the shape \(1,\)"):
        model.predict(NUMBERS[:, :1])


def test_strings_keep_their_spaces_and_nothing_else_becomes_one():
    strings = [" ab", "ab ", "\tab", "ab\n"]
    assert ssvm.SVC(kernel="subsequence").fit(strings, [0, 1, 0, 1]).support_vectors_ == strings
    for odd in [None, "ab"], ["ab", np.nan], ["ab", 5]:
        with pytest.raises(TypeError, match="takes strings, and item"):
            ssvm.SVC(kernel="subsequence").fit(odd, [0, 1])
    with pytest.raises(ValueError, match="try subsequence"):
        ssvm.SVC().fit(strings, [0, 1, 0, 1])


def test_a_similarity_that_is_not_symmetric_is_not_made_so():
    def lopsided(A, B):
        return np.exp(-((A[:, None] - B) ** 2).sum(2) * A[:, :1])

    X, y = NUMBERS / 4, NUMBERS[:, 0] > NUMBERS[:, 1]
    models = [
        ssvm.StructuredSVM(learner="perceptron", kernel=lopsided, settings={"kernel.cache_mb": mb}) for mb in (0, 9)
    ]
    np.testing.assert_array_equal(*(model.fit(X, y).decision_function(X) for model in models))


def test_a_fit_with_folds_calls_the_function_on_half_the_matrix():
    kernel = Gaussian("ragged")
    ssvm.SVC(kernel=kernel, multi_class="ovo", probability=True).fit(FORMS["ragged"][0], np.arange(60) % 3)
    assert 60 * 61 / 2 <= kernel.values <= 60 * (60 + 16) / 2


def test_a_model_keeps_only_its_support_examples_and_serves_several_threads():
    model = ssvm.SVC(C=100, kernel=subsequences).fit(WORDS, Y)
    assert model.support_vectors_ == [WORDS[i] for i in model.support_]
    content = pickle.dumps(model._model.callbacks)
    others = [word for word in WORDS if len(word) > 4 and all(word not in kept for kept in model.support_vectors_)]
    assert others and not any(word.encode() in content for word in others)
    with ThreadPoolExecutor(4) as pool:
        apart = list(pool.map(lambda word: model.decision_function([word])[0], WORDS))
    np.testing.assert_allclose(apart, model.decision_function(WORDS))


def test_scikit_learns_folds_take_strings():
    scores = [cross_val_score(ssvm.SVC(kernel=k, tol=1e-8), WORDS, Y, cv=3) for k in ("subsequence", subsequences)]
    np.testing.assert_array_equal(*scores)


def test_a_key_that_makes_features_gives_the_function_those():
    seen = []
    frame = pd.DataFrame({"kind": list("xyz") * 20, "size": NUMBERS[:, 0]})
    ssvm.SVC(kernel=lambda A, B: seen.append(A) or A @ B.T, settings={"data.scale": "none"}).fit(frame, Y)
    assert type(seen[0]) is np.ndarray and seen[0].shape[1] == 4


def test_the_tutorials_strings_need_their_gaps():
    errors = runpy.run_path(SOURCE / "examples/python/string_tutorial.py")["errors"]
    assert errors["subsequence"] < errors["spectrum"] / 2
