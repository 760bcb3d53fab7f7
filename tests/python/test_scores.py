"""The four losses, the marginals and the k best of a network's scores, on every structure."""

import doctest
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import logsumexp

import ssvm
from brute_force import LOSSES, Example, is_projective_tree, is_tree
from helpers import all_outputs, score_of, viterbi

LOOPS = [(0, 1), (2, 1), (0, 3), (3, 2), (0, 2)]
# The shapes of unary and pairs, the options, and which outputs there are.
STRUCTURES = {
    "chain": ((4, 3), (3, 3), {}, None),
    "chain of edges": ((4, 3), (3, 3, 3), {}, None),
    "graph": ((5, 3), (5, 3, 3), {"structure": "graph", "edges": LOOPS}, None),
    "eliminated graph": ((5, 3), (3, 3), {"edges": LOOPS, "oracle": "elimination"}, None),
    "choice": ((1, 5), None, {"structure": "choice"}, None),
    "label-set": ((4, 2), None, {"structure": "label-set"}, None),
    "paired label-set": ((4, 2), (5, 2, 2), {"structure": "label-set", "edges": LOOPS}, None),
    "dependency-tree": ((4, 5), None, {"structure": "dependency-tree"}, is_tree),
    "projective-tree": ((4, 5), None, {"structure": "projective-tree"}, is_projective_tree),
}


def loss_of(kind, *arguments, **options):
    function, choice = LOSSES[kind]
    return getattr(ssvm, function)(*arguments, **choice, **options)


def drawn(structure, random, spread=1.0, barrier=None):
    """A random example and one of its outputs. A barrier takes the place of some scores that this output avoids."""
    unary_shape, pairs_shape, options, allows = STRUCTURES[structure]
    unary = spread * random.normal(size=unary_shape)
    pairs = pairs_shape and spread * random.normal(size=pairs_shape)
    edges = options.get("edges", None if "chain" in structure else [])
    truth = random.choice(Example(unary, pairs, edges, allows).outputs)
    if barrier is not None:
        is_barred = random.random(unary_shape) < 0.4
        is_barred[np.arange(len(truth)), truth] = False
        unary[is_barred] = barrier
    return unary, pairs, truth, options, Example(unary, pairs, edges, allows)


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("barrier", [None, -np.inf, -1e9, -1e30, np.finfo(float).min])
def test_a_loss_is_brute_forces_and_its_gradient_the_slope(structure, kind, barrier):
    random = np.random.default_rng(0)
    for spread, has_unknown in (0.4, False), (0.4, True), (3, False), (300, False):
        unary, pairs, truth, options, example = drawn(structure, random, spread, barrier)
        if has_unknown and len(truth) > 1:
            truth[1] = -100
        value, d_unary, d_pairs = loss_of(kind, unary, pairs, truth, **options)
        assert value == pytest.approx(example.loss(kind, truth), abs=1e-9)
        assert not d_unary[unary < -1e8].any()
        step_u, step_p = random.normal(size=unary.shape), random.normal(size=np.shape(pairs))
        moved = [(unary + h * step_u, None if pairs is None else pairs + h * step_p) for h in (1e-6, -1e-6)]
        above, below = (loss_of(kind, *tables, truth, **options)[0] for tables in moved)
        slope = (d_unary * step_u).sum() + (0 if pairs is None else (d_pairs * step_p).sum())
        assert (above - below) / 2e-6 == pytest.approx(slope, abs=1e-5)


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("barrier", [None, -np.inf, -1e30])
def test_the_marginals_and_the_k_best_are_brute_forces(structure, barrier):
    random = np.random.default_rng(1)
    for spread in 0.4, 3, 300:
        unary, pairs, _, options, example = drawn(structure, random, spread, barrier)
        np.testing.assert_allclose(ssvm.marginals(unary, pairs, **options), example.marginals(), atol=1e-9)
        order = [i for i in np.argsort(-example.scores)[:7] if example.scores[i] > -1e20]
        ranked = ssvm.decode(unary, pairs, k=7, **options)
        assert len(ranked) == min(7, len(example.outputs))
        for (states, score), i in zip(ranked, order, strict=False):
            assert states.tolist() == example.outputs[i].tolist()
            assert score == pytest.approx(example.scores[i])


@pytest.mark.parametrize("kind", ["margin", "slack", "softmax-margin"])
def test_costs_are_the_loss(kind):
    random = np.random.default_rng(2)
    unary, pairs, truth, _, example = drawn("chain", random)
    costs = (1 - np.eye(3)) * random.random((3, 3))
    assert loss_of(kind, unary, pairs, truth, costs=costs)[0] == pytest.approx(example.loss(kind, truth, costs))


def test_a_large_tree_has_the_normaliser_of_the_matrix_tree_theorem():
    unary = np.random.default_rng(0).normal(size=(40, 41))
    weights = np.exp(unary[:, 1:].T) * (1 - np.eye(40))
    laplacian = np.diag(weights.sum(0)) - weights
    laplacian[0] = np.exp(unary[:, 0])
    value = ssvm.log_loss(unary, None, np.arange(40), structure="dependency-tree")[0]
    assert value == pytest.approx(np.linalg.slogdet(laplacian)[1] - np.trace(unary))


@pytest.mark.parametrize("states", [5, 16, 37])
def test_a_long_path_as_a_graph_has_the_marginals_of_its_chain(states):
    random = np.random.default_rng(0)
    unary, pairs = random.normal(size=(60, states)), random.normal(size=(states, states))
    edges = random.permutation(np.arange(59)[:, None] + [0, 1])
    np.testing.assert_allclose(ssvm.marginals(unary, pairs, edges=edges), ssvm.marginals(unary, pairs))
    truth = random.integers(states, size=60)
    np.testing.assert_allclose(
        ssvm.log_loss(unary, pairs, truth, edges=edges)[2], ssvm.log_loss(unary, pairs, truth)[2]
    )


class ChainOracle:
    def __call__(self, unary, pairs):
        return viterbi(unary, pairs)

    def marginals(self, unary, pairs):
        outputs = np.array(list(all_outputs(unary)))
        scores = np.array([score_of(y, unary, pairs, [(0, 1), (1, 2), (2, 3)]) for y in outputs])
        p, shown = np.exp(scores - logsumexp(scores)), np.eye(unary.shape[1])[outputs]
        return logsumexp(scores), np.tensordot(p, shown, 1), np.einsum("y,yta,ytb->ab", p, shown[:, :-1], shown[:, 1:])


@pytest.mark.parametrize("kind", LOSSES)
def test_an_oracle_of_the_users_own_serves_every_loss(kind):
    unary, pairs, truth, _, _ = drawn("chain", np.random.default_rng(3))
    own = loss_of(kind, unary, pairs, truth, oracle=ChainOracle())
    for ours, theirs in zip(own, loss_of(kind, unary, pairs, truth), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-12)


def test_an_argmax_alone_gives_the_k_best_and_no_sums():
    unary, pairs, truth, _, example = drawn("chain", np.random.default_rng(3))
    scores = [score for _, score in ssvm.decode(unary, pairs, k=9, oracle=viterbi)]
    assert scores == pytest.approx(sorted(example.scores, reverse=True)[:9])
    with pytest.raises(ValueError, match="no method marginals"):
        ssvm.log_loss(unary, pairs, truth, oracle=viterbi)


@pytest.mark.parametrize("kind", LOSSES)
def test_the_threads_change_no_bit(kind):
    random = np.random.default_rng(0)
    tables = random.normal(size=(40, 20, 40)), random.normal(size=(40, 40)), random.integers(40, size=(40, 20))
    for one, two in zip(loss_of(kind, *tables, n_jobs=1), loss_of(kind, *tables, n_jobs=2), strict=True):
        np.testing.assert_array_equal(one, two)


@pytest.mark.parametrize("kind", LOSSES)
def test_a_wholly_masked_table_does_not_round_the_others_away(kind):
    unary, pairs, truth, _, _ = drawn("chain of edges", np.random.default_rng(0))
    values = []
    for level in 0.0, -1e30:
        unary[2] = pairs[1] = level
        values.append(loss_of(kind, unary, pairs, truth, start=[level] * 3, end=[level] * 3)[0])
    assert values[0] == values[1]


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize(
    ("row", "truth", "cause"),
    [
        ([0, np.nan], [0, 0], "position 1: a score is NaN"),
        ([0, np.inf], [0, 0], r"position 1: a score is NaN or \+inf"),
        ([0, -np.inf], [0, 1], "forbid the truth"),
        ([0, -np.inf], [-100, 1], "forbid the truth"),
        ([0, 0], [0, 2], "position 1: the true state 2 is not from 0 to 1"),
        ([0, 0], [0, 0, 0], r"the truth has the shape \(3\)"),
        ([0, 0], [0, 0.5], "whole numbers"),
    ],
)
def test_a_fault_names_its_example(kind, row, truth, cause):
    unary = [np.zeros((1, 3)), np.zeros((0, 2)), np.array([[0, 0], row])]
    with pytest.raises(ValueError, match=f"example 2.*{cause}"):
        loss_of(kind, unary, None, [[0], [], truth])


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("function", [ssvm.marginals, ssvm.decode])
def test_scores_that_forbid_everything_are_refused(structure, function):
    unary, pairs, _, options, _ = drawn(structure, np.random.default_rng(0))
    barred = unary.copy()
    barred[-1] = -np.inf
    with pytest.raises(ValueError, match="example 1: the scores forbid every output"):
        function([unary, barred], None if pairs is None else [pairs, pairs], **options)


@pytest.mark.parametrize("function", [ssvm.hinge, ssvm.log_loss])
@pytest.mark.parametrize("structure", ["dependency-tree", "projective-tree"])
def test_a_truth_that_is_no_tree_is_refused(function, structure):
    for heads, cause in ([2, 1, 0], "cycle"), ([0, -100, 3], "cycle"), ([0, 0, 1], "2 words under the root"):
        with pytest.raises(ValueError, match=f"example 0.*{cause}"):
            function(np.zeros((3, 4)), None, heads, structure=structure)


def test_only_the_projective_hinge_takes_arcs_that_cross():
    tables = np.zeros((4, 5)), None, [3, 4, 0, 3]
    assert ssvm.hinge(*tables, structure="projective-tree")[0] == 4
    with pytest.raises(ValueError, match="its arcs cross"):
        ssvm.log_loss(*tables, structure="projective-tree")


@pytest.mark.parametrize("structure", STRUCTURES)
@pytest.mark.parametrize("barrier", [-1e18, np.finfo(np.float32).min])
def test_a_mask_that_no_output_avoids_leaves_a_distribution(structure, barrier):
    random = np.random.default_rng(0)
    for _ in range(20):
        unary, pairs, truth, options, _ = drawn(structure, random)
        for table in unary, np.empty(0) if pairs is None else pairs:
            table[random.random(table.shape) < 0.7] = barrier
        np.testing.assert_allclose(ssvm.marginals(unary, pairs, **options).sum(1), 1)
        assert np.abs(ssvm.log_loss(unary, pairs, truth, **options)[1]).max() < 1 + 1e-9


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"structure": "segments"}, "structure is 'segments'"),
        ({"loss": "given-costs"}, "given-costs"),
        ({"structure": "dependency-tree", "edges": [(0, 1)]}, "edges are for graphs"),
    ],
)
def test_what_does_not_fit_these_tables_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        ssvm.hinge(np.zeros((2, 3)), None, [0, 1], **options)


def test_softmax_margin_needs_a_sum_over_parts():
    with pytest.raises(ValueError, match="sum over parts"):
        ssvm.log_loss(np.zeros((3, 2)), None, [0, 1, 0], structure="label-set", loss="f1")


def test_the_docstrings_examples_hold():
    outcome = doctest.testmod(sys.modules[ssvm.hinge.__module__])
    assert outcome.attempted > 0 and outcome.failed == 0


def test_importing_ssvm_imports_no_framework():
    script = "import sys, ssvm; sys.exit('torch' in sys.modules or 'jax' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
