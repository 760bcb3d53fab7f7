import warnings

import numpy as np
import pytest

import ssvm
from brute_force import is_tree
from helpers import all_outputs, score_of, viterbi


def hinge_by_force(unary, pairs, edges, truth, rescaling, outputs):
    def violation(states):
        loss, lead = (
            np.not_equal(states, truth).sum(),
            score_of(states, unary, pairs, edges) - score_of(truth, unary, pairs, edges),
        )
        return loss + lead if rescaling == "margin" else loss * (1 + lead)

    return max(map(violation, outputs))


@pytest.mark.parametrize("rescaling", ["margin", "slack"])
@pytest.mark.parametrize("structure", ["chain", "chain of edges", "graph", "label-set", "dependency-tree"])
def test_the_value_is_brute_forces_and_the_gradient_its_slope(structure, rescaling):
    random = np.random.default_rng(0)
    states = {"label-set": 2, "dependency-tree": 5}.get(structure, 3)
    edges = {"graph": [(0, 1), (2, 1), (0, 3), (3, 2)], "label-set": [], "dependency-tree": []}.get(
        structure, [(0, 1), (1, 2), (2, 3)]
    )
    options = {"structure": structure.split()[0], "edges": edges if structure == "graph" else None}
    for _ in range(8):
        unary = 0.4 * random.normal(size=(4, states))
        pairs = 0.4 * random.normal(size=(3, 3) if structure == "chain" else (len(edges), states, states))
        outputs = [y for y in all_outputs(unary) if structure != "dependency-tree" or is_tree(y)]
        truth = outputs[random.integers(len(outputs))]
        value, d_unary, d_pairs = ssvm.hinge(unary, pairs, truth, rescaling=rescaling, **options)
        assert value == pytest.approx(hinge_by_force(unary, pairs, edges, truth, rescaling, outputs))
        step_u, step_p = 1e-6 * random.normal(size=unary.shape), 1e-6 * random.normal(size=pairs.shape)
        rise = hinge_by_force(unary + step_u, pairs + step_p, edges, truth, rescaling, outputs) - value
        assert rise == pytest.approx((d_unary * step_u).sum() + (d_pairs * step_p).sum(), abs=1e-12)
        assert tuple(ssvm.decode(unary, pairs, **options)) == max(
            outputs, key=lambda y: score_of(y, unary, pairs, edges)
        )


def test_a_batch_is_its_examples_whether_listed_or_padded():
    random = np.random.default_rng(0)
    unary, pairs, truth = random.normal(size=(9, 5, 4)), random.normal(size=(4, 4)), random.integers(4, size=(9, 5))
    lengths = [5, 1, 3] * 3
    listed = [table[:n] for table, n in zip(unary, lengths, strict=True)]
    truths = [y[:n] for y, n in zip(truth, lengths, strict=True)]
    padded = ssvm.hinge(unary, pairs, truth, lengths=lengths, rescaling="slack")
    of_list = ssvm.hinge(listed, pairs, truths, rescaling="slack", oracle=viterbi)
    decoded = ssvm.decode(unary, pairs, lengths=lengths)
    for e, n in enumerate(lengths):
        value, d_unary, d_pairs = ssvm.hinge(listed[e], pairs, truths[e], rescaling="slack")
        for values, by_unary, by_pairs in padded, of_list:
            assert values[e] == pytest.approx(value)
            assert (by_unary[e][:n] == d_unary).all() and not by_unary[e][n:].any() and (by_pairs[e] == d_pairs).all()
        assert decoded[e].tolist() == [*viterbi(listed[e], pairs), *[-100] * (5 - n)]


def test_minus_infinity_forbids_and_other_faults_are_named():
    unary, pairs = np.array([[0, 5.0], [0, 5]]), np.array([[0, 0], [0, -np.inf]])
    assert ssvm.hinge(unary, pairs, [0, 0])[0] == 6
    for bad, truth in (unary, [1, 1]), (unary * np.nan, [0, 0]), (unary, [0, 2]), (unary, [0]):
        with pytest.raises(ValueError, match="example 1"):
            ssvm.hinge([unary, bad], pairs, [[0, 0], truth])


def test_a_chain_of_one_label_has_one_output():
    assert list(ssvm.decode(np.arange(5.0).reshape(5, 1), np.ones((1, 1)))) == [0] * 5


@pytest.mark.parametrize("structure", ["dependency-tree", "projective-tree"])
def test_a_padded_tree_is_searched_as_it_is_alone(structure):
    scores = np.random.default_rng(0).normal(size=(3, 6, 7))
    lengths = [3, 6, 1]
    truths = np.tile(np.arange(6), (3, 1))
    for table, n in zip(scores, lengths, strict=True):
        table[n:] = table[:, n + 1 :] = 99
    heads = ssvm.decode(scores, structure=structure, lengths=lengths)
    values, gradients, _ = ssvm.hinge(scores, None, truths, structure=structure, lengths=lengths)
    assert gradients.shape == scores.shape
    for e, n in enumerate(lengths):
        alone = scores[e, :n, : n + 1]
        assert heads[e].tolist() == ssvm.decode(alone, structure=structure).tolist() + [-100] * (6 - n)
        value, gradient, _ = ssvm.hinge(alone, None, truths[e, :n], structure=structure)
        assert values[e] == value
        np.testing.assert_array_equal(gradients[e], np.pad(gradient, (0, 6 - n)))


def test_a_tree_needs_a_column_for_the_root():
    with pytest.raises(ValueError, match="4 words need 5 columns"):
        ssvm.decode(np.zeros((4, 4)), structure="dependency-tree")


def test_an_inexact_search_says_how_far_it_may_be_off():
    random = np.random.default_rng(2)
    edges = [(a, b) for a in range(7) for b in range(a)]
    unary, pairs = random.normal(size=(7, 3)), 3 * random.normal(size=(len(edges), 3, 3))
    truth = np.zeros(7, dtype=int)
    graph = {"structure": "graph", "edges": edges}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        exact = ssvm.hinge(unary, pairs, truth, **graph)[0]
    with pytest.warns(RuntimeWarning, match="not exact") as caught:
        value = ssvm.hinge(unary, pairs, truth, oracle="message-passing", **graph)[0]
    assert exact <= value + 1.01 * float(str(caught[0].message).split()[-1])
    with pytest.warns(RuntimeWarning, match="not exact"):
        ssvm.decode(unary, pairs, oracle="message-passing", **graph)


@pytest.mark.parametrize("rescaling", ["margin", "slack"])
@pytest.mark.parametrize("has_costs", [False, True])
def test_ignored_positions_costs_and_shared_edges_match_brute_force(rescaling, has_costs):
    random = np.random.default_rng(0)
    edges = [(0, 1), (1, 2), (2, 3), (3, 0)]
    unary, pairs = random.normal(size=(8, 4, 3)), random.normal(size=(3, 3))
    truths = np.where(random.random((8, 4)) < 0.3, -100, random.integers(3, size=(8, 4)))
    truths[0] = -100
    costs = (1 - np.eye(3)) * (random.random((3, 3)) if has_costs else 1)
    graph = {"structure": "graph", "edges": edges}
    values, d_unary, _ = ssvm.hinge(
        unary, pairs, truths, rescaling=rescaling, costs=costs if has_costs else None, **graph
    )
    outputs = np.array(list(all_outputs(unary[0])))
    for table, truth, value, decoded in zip(unary, truths, values, ssvm.decode(unary, pairs, **graph), strict=True):
        scores = np.array([score_of(y, table, pairs, edges) for y in outputs])
        known = truth >= 0
        leads = scores - scores[(outputs == truth)[:, known].all(1)].max()
        losses = costs[truth[known], outputs[:, known]].sum(1)
        assert value == pytest.approx((losses * (1 + leads) if rescaling == "slack" else losses + leads).max())
        assert np.array_equal(decoded, outputs[scores.argmax()])
    assert not d_unary[0].any()
