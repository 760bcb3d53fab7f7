import itertools
import os
import runpy
import signal
import subprocess
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse

import ssvm
from helpers import CASES, SOURCE, program, sequences, viterbi

X, Y = sequences()
LABELS = sorted(set(itertools.chain(*Y)))


def optimum(**options):
    return pytest.approx(ssvm.StructuredSVM("chain", tol=1e-7, **options).fit(X, Y).primal_, rel=1e-6)


class Hamming:
    def __call__(self, y, y_hat):
        return sum(a != b for a, b in zip(y, y_hat, strict=True))

    def per_part(self, y):
        return np.not_equal.outer(y, LABELS)


class Chain:
    """As a user of pystruct would write it."""

    def initialize(self, X, Y):
        self.states, self.features = len(LABELS), X[0].shape[1]
        self.size_joint_feature = self.states * (self.features + self.states)

    def joint_feature(self, x, y):
        marks = np.equal.outer(y, LABELS).astype(float)
        return np.hstack([(marks.T @ x).ravel(), (marks[:-1].T @ marks[1:]).ravel()])

    def loss(self, y, y_hat):
        return np.sum(np.not_equal(y, y_hat))

    def max_loss(self, y):
        return len(y)

    def inference(self, x, w, relaxed=False, costs=0):
        unary, pairs = np.split(w, [self.states * self.features])
        states = viterbi(x @ unary.reshape(self.states, -1).T + costs, pairs.reshape(self.states, -1))
        return np.take(LABELS, states)

    def loss_augmented_inference(self, x, y, w, relaxed=False):
        return self.inference(x, w, costs=np.not_equal.outer(y, LABELS))


class SparseChain(Chain):
    def joint_feature(self, x, y):
        return scipy.sparse.csr_matrix(super().joint_feature(x, y))


class DeafChain(Chain):
    def loss_augmented_inference(self, x, y, w):
        return self.inference(x, w)


@pytest.mark.parametrize(
    "options", [{"rescaling": "margin"}, {"rescaling": "slack"}, {"rescaling": "slack", "kernel": "rbf", "n_jobs": 2}]
)
def test_a_python_argmax_and_loss_reach_the_built_in_optimum(options):
    for own in {"oracle": viterbi}, {"loss": Hamming()}:
        svm = ssvm.StructuredSVM("chain", tol=1e-7, **own, **options).fit(X, Y)
        assert (svm.status_, svm.primal_) == ("converged", optimum(**options))


def test_a_plain_function_is_a_loss_where_outputs_can_be_listed():
    x, y = np.vstack(X), np.concatenate(Y)
    svm = ssvm.StructuredSVM("multiclass", loss=lambda a, b: 2 * (a != b), rescaling="slack", tol=1e-7).fit(x, y)
    assert svm.primal_ == pytest.approx(ssvm.SVC(C=2, tol=1e-7).fit(x, y).primal_, rel=1e-6)


@pytest.mark.parametrize("kind", [Chain, SparseChain])
def test_a_whole_structure_reaches_the_built_in_optimum(tmp_path, kind):
    settings = {"objective.intercept": "none"}
    svm = ssvm.StructuredSVM(kind(), tol=1e-7).fit(X, Y)
    assert (svm.status_, svm.primal_) == ("converged", optimum(settings=settings))
    built_in = ssvm.StructuredSVM("chain", tol=1e-7, settings=settings).fit(X, Y)
    assert svm.coef_ == pytest.approx(np.hstack([built_in.coef_.ravel(), built_in.pairwise_coef_.ravel()]), abs=1e-2)
    assert svm.score(X, Y) == pytest.approx(built_in.score(X, Y))
    svm.save(tmp_path / "m.h5")
    with pytest.raises(TypeError, match="features=..."):
        ssvm.load(tmp_path / "m.h5")
    assert ssvm.load(tmp_path / "m.h5", features=svm.features).score(X, Y) == svm.score(X, Y)


def test_loading_asks_for_the_oracle(tmp_path):
    svm = ssvm.StructuredSVM("chain", oracle=viterbi).fit(X, Y)
    svm.save(tmp_path / "m.h5")
    with pytest.raises(TypeError, match="oracle=..."):
        ssvm.load(tmp_path / "m.h5")
    assert ssvm.load(tmp_path / "m.h5", oracle=viterbi).predict(X) == svm.predict(X)
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        program("predict", tmp_path / "m.h5", CASES / "sequences.txt")
    assert "ssvm.load(path, oracle=...)" in refusal.value.stderr


def test_a_loss_that_no_argmax_can_take_is_told_what_it_lacks():
    with pytest.raises(ValueError, match="per_part or by_mistakes"):
        ssvm.StructuredSVM("chain", loss=lambda a, b: float(a != b)).fit([np.ones((60, 1))], [[0, 1, 2] * 20])


def test_an_inexact_oracle_proves_nothing():
    def greedy(unary):
        return unary.argmax(1)

    with pytest.raises(ValueError, match="claims to be exact"):
        ssvm.StructuredSVM("chain", oracle=greedy).fit(X, Y)
    assert ssvm.StructuredSVM("chain", oracle=greedy, exact=False).fit(X, Y).status_ == "uncertified"


def test_the_checker_passes_the_sound_and_shows_the_faulty():
    for sound in ssvm.StructuredSVM("chain", oracle=viterbi, loss=Hamming()), Chain():
        assert {result.verdict for result in ssvm.check(sound, X, Y)} <= {"ok", "sampled"}
    with pytest.raises(AssertionError, match="finds the best output"):
        ssvm.check(ssvm.StructuredSVM("chain", oracle=lambda unary, pairs: viterbi(unary, pairs.T)), X, Y)
    with pytest.raises(AssertionError, match="loss_augmented_inference finds"):
        ssvm.check(DeafChain(), X, Y)


@pytest.mark.parametrize("options", [{}, {"n_jobs": 2}, {"n_jobs": 2, "probability": True}])
@pytest.mark.parametrize("last_call", [0, 5, 60])
def test_an_exception_arrives_with_its_traceback(options, last_call):
    calls = itertools.count()

    def faulty(unary, pairs):
        if next(calls) >= last_call:
            raise KeyError("mine")
        return viterbi(unary, pairs)

    with pytest.raises(KeyError, match="mine") as caught:
        ssvm.StructuredSVM("chain", oracle=faulty, **options).fit(X, Y)
    assert traceback.extract_tb(caught.tb)[-1].name == "faulty"


@pytest.mark.parametrize(
    "own",
    [
        {"oracle": lambda unary: [0]},
        {"oracle": lambda unary: unary[:, 0]},
        {"oracle": lambda unary: None},
        {"oracle": lambda unary: [2**40] * len(unary)},
        {"loss": lambda y, y_hat: np.nan},
        {"loss": lambda y, y_hat: "1"},
    ],
)
def test_a_wrong_answer_names_its_example(own):
    with pytest.raises(ValueError, match=r"'python'.*example \d"):
        ssvm.StructuredSVM("chain", **own).fit(X, Y)


@pytest.mark.parametrize("options", [{}, {"kernel": "rbf", "probability": True}])
def test_other_threads_run_during_a_fit_and_ctrl_c_stops_it(options):
    random = np.random.default_rng(0)
    # The perceptron runs all its epochs, so no machine is fast enough to end before the signal.
    endless = ssvm.SVC(settings={"learner.name": "perceptron", "learner.epochs": 10**9}, **options)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    ctrl_c = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    try:
        with pytest.raises(KeyboardInterrupt):
            ctrl_c.start()
            endless.fit(random.normal(size=(2000, 30)), random.integers(20, size=2000))
    finally:
        ctrl_c.cancel()  # or a fit that failed at once would have pytest itself interrupted
        signal.signal(signal.SIGINT, previous)
    assert not hasattr(endless, "status_")


def test_the_tutorials_reach_their_exact_values():
    svm = runpy.run_path(SOURCE / "examples/python/multiclass_tutorial.py")["svm"]
    assert svm.primal_ == pytest.approx(2.2023849, abs=1e-7)
    assert svm.coef_ == pytest.approx([-0.004457, -0.681831, -0.098946, 0.341158, 0.103403, 0.340673], abs=1e-4)
    made = runpy.run_path(SOURCE / "examples/python/kernel_tutorial.py")
    assert sorted(made["svm"].dual_coef_[0]) == pytest.approx([-5.9092572, -1.7081409, 7.6173981], abs=1e-5)
    assert made["svm"].decision_function(made["query"]) == pytest.approx([-2.2872421], abs=1e-5)


def test_threads_that_share_a_model_get_their_own_exceptions():
    def oracle(unary, pairs):
        if len(unary) > 50:
            raise KeyError(len(unary))
        return viterbi(unary, pairs)

    model = ssvm.StructuredSVM("chain", oracle=oracle, n_jobs=1).fit(X, Y)
    expected = model.predict(X)

    def outcome(length):
        try:
            return model.predict([np.ones((length, X[0].shape[1]))] if length else X)
        except KeyError as error:
            return error.args[0]

    lengths = [0, 51, 0, 52, 53] * 40
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outcome, lengths)) == [length or expected for length in lengths]


class BinaryClf:
    """With pystruct's conventions: ±1, a tie as 0, and the truth as a third argument under rescale_C."""

    rescale_C = True

    def joint_feature(self, x, y, y_true):
        assert y in (-1, 1)
        return (3 if y_true > 0 else 1) * y * x / 2

    def loss(self, y, y_hat):
        return (3 if y > 0 else 1) * (y != y_hat)

    def inference(self, x, w):
        return 1 if x @ w >= 0 else -1

    def loss_augmented_inference(self, x, y, w):
        return np.sign(x @ w - y)


def test_pystructs_classifiers_train_as_weighted_svms():
    X, y = np.array([[1.0, 0], [-1, 0], [0, 1], [0, 1]]), np.array([1, -1, 1, -1])
    model = ssvm.StructuredSVM(BinaryClf(), C=2, tol=1e-9).fit(X, y)
    assert model.primal_ == pytest.approx(0.5 + 0.5 + 2 * 2)


def test_pystructs_latent_models_are_refused_and_loopy_ones_prove_nothing():
    X, y = np.array([[1.0], [-1]]), np.array([1, -1])
    latent = type("LatentCRF", (BinaryClf,), {"init_latent": None, "latent": None})
    with pytest.raises(TypeError, match=r"features\.hidden"):
        ssvm.StructuredSVM(latent()).fit(X, y)
    for edges, status in ([[0, 1], [1, 2]], "converged"), ([[0, 1], [1, 2], [2, 0]], "uncertified"):
        members = {"inference_method": "max-product", "_get_edges": lambda self, x, edges=edges: np.array(edges)}
        assert ssvm.StructuredSVM(type("CRF", (BinaryClf,), members)()).fit(X, y).status_ == status
