import itertools
import pickle
import warnings

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.metrics import make_scorer
from sklearn.model_selection import RandomizedSearchCV

import ssvm
from ssvm import metrics, scorers

TAGS = ["O", "I-X", "?"]


def sentences(count, seed=0):
    random = np.random.default_rng(seed)
    Y = [[TAGS[t] for t in random.integers(3, size=random.integers(1, 4))] for _ in range(count)]
    word = lambda tag: f"w{TAGS.index(tag) if random.random() < 0.6 else random.integers(6)}"  # noqa: E731
    return [[{"bias": 1.0, "word": word(tag), "big": bool(random.integers(2))} for tag in y] for y in Y], Y


def score(states, transitions, x, y):
    """As CRFsuite names and adds up its features."""
    total = sum(transitions.get(pair, 0) for pair in itertools.pairwise(y))
    for token, tag in zip(x, y, strict=True):
        total += states.get(("bias", tag), 0) + states.get(("word:" + token["word"], tag), 0)
        total += token["big"] * states.get(("big", tag), 0)
    return total


def objective(states, transitions, X, Y, c1, c2):
    weights = np.array([*states.values(), *transitions.values()])
    total = c1 * np.abs(weights).sum() + c2 * weights @ weights
    for x, y in zip(X, Y, strict=True):
        scores = [score(states, transitions, x, z) for z in itertools.product(TAGS, repeat=len(y))]
        total += logsumexp(scores) - score(states, transitions, x, y)
    return total


def test_it_minimises_the_objective_of_crfsuite():
    X, Y = sentences(8)
    crf = ssvm.CRF(c1=0.3, c2=0.2, tol=1e-7).fit(X, Y)
    ours = objective(crf.state_features_, crf.transition_features_, X, Y, 0.3, 0.2)
    assert crf.status_ == "converged"
    assert ours == pytest.approx(2 * 0.2 * crf.primal_, rel=1e-9)

    keys = list(itertools.product(["bias", "big", *(f"word:w{k}" for k in range(6))], TAGS))
    pairs = list(itertools.product(TAGS, TAGS))
    size = len(keys) + len(pairs)

    def of_parts(parts):
        w = parts[:size] - parts[size:]
        states, transitions = dict(zip(keys, w, strict=False)), dict(zip(pairs, w[len(keys) :], strict=True))
        return objective(states, transitions, X, Y, 0, 0.2) + 0.3 * parts.sum()

    theirs = minimize(of_parts, np.zeros(2 * size), bounds=[(0, None)] * 2 * size)
    assert ours == pytest.approx(theirs.fun, rel=1e-5)
    used = np.abs(theirs.x[:size] - theirs.x[size:])[: len(keys)] > 0
    assert set(crf.state_features_) == set(itertools.compress(keys, used)) != set(keys)


def test_marginals_are_those_of_its_weights():
    X, Y = sentences(300)
    crf = ssvm.CRF(c1=0.1).fit(X, Y)
    x = next(x for x in X if len(x) == 3)
    outputs = list(itertools.product(TAGS, repeat=3))
    scores = np.array([score(crf.state_features_, crf.transition_features_, x, z) for z in outputs])
    shares = np.exp(scores - logsumexp(scores))
    for t, marginals in enumerate(crf.predict_marginals_single(x)):
        assert marginals == pytest.approx({tag: shares[[z[t] == tag for z in outputs]].sum() for tag in TAGS})
    assert crf.predict_single(x) == list(outputs[scores.argmax()])
    assert crf.predict([[], x]) == [[], crf.predict_single(x)]
    assert crf.predict_marginals([[]]) == [[]]
    assert crf.score(X, Y) == pytest.approx(metrics.flat_accuracy_score(Y, crf.predict(X)))


def test_a_search_runs_without_a_warning():
    X, Y = sentences(60)
    crf = ssvm.CRF(algorithm="lbfgs", max_iterations=300, all_possible_transitions=True)
    scorer = pickle.loads(pickle.dumps(make_scorer(metrics.flat_f1_score, average="weighted", labels=TAGS[1:])))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        search = RandomizedSearchCV(crf, {"c1": [0, 0.5], "c2": [0.1, 1]}, n_iter=4, cv=3, scoring=scorer).fit(X, Y)
    assert search.best_score_ > 0.5
    assert 0 < scorers.sequence_accuracy(search, X, Y) < scorers.flat_accuracy(search, X, Y)


def test_a_file_and_a_pickle_give_it_back(tmp_path):
    X, Y = sentences(40)
    crf = ssvm.CRF(c1=0.5, c2=0.25, min_freq=2).fit(X, Y, *sentences(10, 1))
    crf.save(tmp_path / "m.h5")
    assert crf.size_ == (tmp_path / "m.h5").stat().st_size
    assert crf.dev_metrics_ == crf.metrics(*sentences(10, 1))
    for again in ssvm.load(tmp_path / "m.h5"), pickle.loads(pickle.dumps(crf)):
        assert (type(again), again.c1, again.c2, again.min_freq) == (ssvm.CRF, 0.5, 0.25, 2)
        assert again.state_features_ == crf.state_features_
        assert clone(again).fit(X, Y).state_features_ == crf.state_features_


def test_lists_are_attributes_and_rare_ones_can_be_left_out():
    X, Y = [[["a", "b"], ["a", "c"]], [["a", "b"], ["d", "c"]]], [["x", "y"]] * 2
    assert sorted(ssvm.CRF().fit(X, Y).attributes_) == ["a", "b", "c", "d"]
    assert sorted(ssvm.CRF(min_freq=2).fit(X, Y).attributes_) == ["a", "b", "c"]


def test_attributes_that_have_lost_their_weights_are_no_mismatch():
    X, Y = sentences(60)
    crf = ssvm.CRF(c1=2).fit([[{**token, f"rare{e}": 1} for token in x] for e, x in enumerate(X)], Y)
    assert not any(name.startswith("rare") for name in crf.attributes_)
    assert len(crf.predict([[[f"rare{e}"]] for e in range(10)])) == 10


def test_the_flat_metrics_take_their_third_parameter_by_position():
    truth, predicted = [["a", "b"], ["b"]], [["a", "a"], ["b"]]
    assert metrics.flat_classification_report(truth, predicted, ["b"], output_dict=True)["b"]["recall"] == 0.5
    assert metrics.flat_fbeta_score(truth, predicted, 2, pos_label="b") == pytest.approx(5 / 9)


@pytest.mark.filterwarnings("ignore:the model is no better")
def test_a_huge_c1_leaves_a_model_with_no_attribute():
    X, Y = sentences(20)
    crf = pickle.loads(pickle.dumps(ssvm.CRF(c1=1000).fit(X, Y)))
    assert (crf.status_, crf.state_features_, crf.num_attributes_) == ("converged", {}, 0)
    assert crf.coef_.shape == (3, 0)
    assert list(map(len, crf.predict(X))) == list(map(len, Y))


@pytest.mark.parametrize("given", [{"epsilon": 1e-3}, {"gamma": 2}, {"all_possible_states": False}])
def test_a_parameter_with_no_meaning_gives_a_warning(given):
    with pytest.warns(UserWarning, match=f"{next(iter(given))}.* has no effect"):
        assert ssvm.CRF(**given).fit(*sentences(20)).primal_ == ssvm.CRF().fit(*sentences(20)).primal_


@pytest.mark.parametrize(
    ("given", "advice"),
    [({"algorithm": "ap"}, "perceptron"), ({"c2": 0}, "c2=0.001"), ({"model_filename": "m"}, "save")],
)
def test_a_parameter_that_cannot_be_met_is_refused_with_advice(given, advice):
    with pytest.raises(ValueError, match=advice):
        ssvm.CRF(**given).fit(*sentences(5))
