"""Padding, start and end scores, and chunk schemes, on a network's scores."""

import itertools
import re

import numpy as np
import pytest

import ssvm
from brute_force import LOSSES, Example

MASK = np.array([[1, 1, 1, 1, 1], [1, 1, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 1, 1, 1], [0, 1, 0, 1, 1]], dtype=bool)
# Each scheme's labels, and a pattern for the letters of its sentences, with a second type in lower case.
SCHEMES = {
    "iob2": (["O", "B-X", "I-X", "B-Y", "I-Y"], "(O|BI*|bi*)*"),
    "iob1": (["O", "I-X", "B-X", "I-Y"], "(O|I(I|B)*|i)*"),
    "io": (["O", "I-X", "I-Y"], ".*"),
    "iobes": (["O", "B-X", "I-X", "E-X", "S-X", "S-Y"], "(O|BI*E|S|s)*"),
    "bilou": (["O", "B-X", "I-X", "L-X", "U-X"], "(O|BI*L|U)*"),
    "bmes": (["B", "M", "E", "S"], "(BM*E|S)*"),
    "with a tokeniser's label": (["<pad>", "O", "B-X", "I-X"], "(<|O|BI*)*"),
    "an alphabet": (list("BCEGHIST"), ".*"),
    "parts of speech": (["NOUN", "VERB", "X", "I"], ".*"),
}


def batch():
    random = np.random.default_rng(0)
    unary, truth = random.normal(size=(5, 5, 3)), random.integers(3, size=(5, 5))
    unary[~MASK], truth[~MASK] = np.nan, 99
    return unary, random.normal(size=(3, 3)), truth, {"start": random.normal(size=3), "end": random.normal(size=3)}


def with_ends(unary, start, end):
    unary = unary.copy()
    unary[0] += start
    unary[-1] += end
    return unary


@pytest.mark.parametrize("kind", LOSSES)
def test_padding_anywhere_is_left_out_and_gets_no_gradient(kind):
    unary, pairs, truth, ends = batch()
    name, choice = LOSSES[kind]
    function = getattr(ssvm, name)
    values, d_unary, d_pairs, d_start, d_end = function(unary, pairs, truth, mask=MASK, **ends, **choice)
    assert not d_unary[~MASK].any()
    assert values[2] == 0 and not (d_pairs[2].any() or d_start[2].any() or d_end[2].any())
    for e in 0, 1, 3, 4:
        value, by_unary, by_pairs = function(with_ends(unary[e, MASK[e]], **ends), pairs, truth[e, MASK[e]], **choice)
        assert values[e] == value
        wanted = by_unary, by_pairs, by_unary[0], by_unary[-1]
        for ours, theirs in zip((d_unary[e, MASK[e]], d_pairs[e], d_start[e], d_end[e]), wanted, strict=True):
            np.testing.assert_array_equal(ours, theirs)


def test_decode_and_marginals_leave_padding_out():
    unary, pairs, _, ends = batch()
    states = ssvm.decode(unary, pairs, mask=MASK, **ends)
    marginals = ssvm.marginals(unary, pairs, mask=MASK, **ends)
    assert (states[~MASK] == -100).all() and not marginals[~MASK].any()
    for e in 0, 1, 3, 4:
        example = Example(with_ends(unary[e, MASK[e]], **ends), pairs)
        assert states[e, MASK[e]].tolist() == example.outputs[example.scores.argmax()].tolist()
        np.testing.assert_allclose(marginals[e, MASK[e]], example.marginals())
    [(nothing, score)] = ssvm.decode(unary, pairs, mask=MASK, k=3)[2]
    assert (nothing == -100).all() and score == 0


def test_what_decode_gives_is_a_truth_with_its_padding():
    unary, pairs, _, _ = batch()
    states = ssvm.decode(unary[:3], pairs, lengths=[5, 2, 0])
    assert (ssvm.hinge(unary[:3], pairs, states)[0] == ssvm.hinge(unary[:3], pairs, states, lengths=[5, 2, 0])[0]).all()


def test_within_a_given_length_the_last_label_may_be_unknown():
    unary, pairs, _, _ = batch()
    truth = [0, 1, 2, 0, -100]
    assert ssvm.log_loss(unary[0], pairs, truth, lengths=5)[0] == pytest.approx(
        Example(unary[0], pairs).loss("crf", truth)
    )


def test_labels_that_lack_a_tag_of_their_scheme_get_a_warning():
    with pytest.warns(UserWarning, match="'I-LOC' could never occur under the scheme iob2, so iob1"):
        ssvm.decode(np.zeros((2, 4)), labels=["O", "B-PER", "I-PER", "I-LOC"])


def test_a_graph_loses_the_edges_that_touch_padding():
    random = np.random.default_rng(0)
    unary, pairs = random.normal(size=(4, 3)), random.normal(size=(4, 3, 3))
    ring = [(0, 1), (1, 2), (2, 3), (3, 0)]
    value, _, d_pairs = ssvm.log_loss(unary, pairs, [0, 1, 2, 0], edges=ring, mask=[1, 0, 1, 1])
    assert value == pytest.approx(Example(unary[[0, 2, 3]], pairs[2:], [(1, 2), (2, 0)]).loss("crf", [0, 2, 0]))
    assert not d_pairs[:2].any() and d_pairs[2:].all()


def test_a_list_may_have_empty_examples_and_some_without_pairs():
    unary = [[], [[0.0, 0.0]] * 2, [[0.0, 0.0]]]
    assert ssvm.hinge(unary, np.eye(2), [[], [0, 1], [0]])[0].tolist() == [0, 2, 1]
    assert ssvm.hinge(unary[1:], [np.eye(2), None], [[0, 1], [0]])[0].tolist() == [2, 1]
    assert [len(states) for states in ssvm.decode(unary)] == [0, 2, 1]


def test_a_batch_may_be_empty():
    unary, truth = np.zeros((0, 4, 3)), np.zeros((0, 4), dtype=int)
    assert ssvm.log_loss(unary, np.eye(3), truth)[0].shape == (0,)
    assert ssvm.decode(unary, np.eye(3)).shape == (0, 4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mask": np.where(MASK, 0, -np.inf)}, "mask must be true or 1"),
        ({"mask": MASK[:, :4]}, "example 0: its mask has the shape"),
        ({"mask": MASK[:1]}, "5 examples, which come first, and mask for 1"),
        ({"lengths": [1, 2, 6, 1, 1]}, "example 2: its length is 6"),
        ({"start": np.zeros(4)}, "start has the shape"),
        ({"labels": ["O", "B-X"]}, "there are 2 labels, and scores for 3"),
        ({"pairs": np.zeros((3, 4))}, "pairs has the shape"),
        ({"pairs": np.zeros((5, 5, 3, 3))}, "pairs has the shape .* for 4 edges"),
        ({"structure": "graph", "pairs": np.zeros((3, 3))}, "no edges"),
    ],
)
def test_a_wrong_shape_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        ssvm.decode(np.zeros((5, 5, 3)), **options)


@pytest.mark.filterwarnings("ignore:with these labels")
@pytest.mark.parametrize("scheme", SCHEMES)
def test_only_sequences_that_obey_the_scheme_are_outputs(scheme):
    labels, pattern = SCHEMES[scheme]
    letters = [label[0].lower() if label.endswith("Y") else label[0] for label in labels]

    def obeys(states):
        return re.fullmatch(pattern, "".join(letters[state] for state in states))

    random = np.random.default_rng(0)
    unary, pairs = random.normal(size=(4, len(labels))), random.normal(size=(len(labels),) * 2)
    example = Example(unary, pairs, allows=obeys)
    np.testing.assert_allclose(ssvm.marginals(unary, pairs, labels=labels), example.marginals())
    assert len(ssvm.decode(unary, pairs, labels=labels, k=10_000)) == len(example.outputs)
    truth = random.choice(example.outputs)
    for kind, (name, choice) in LOSSES.items():
        value = getattr(ssvm, name)(unary, pairs, truth, labels=labels, **choice)[0]
        assert value == pytest.approx(example.loss(kind, truth))
    for states in itertools.filterfalse(obeys, itertools.product(range(len(labels)), repeat=2)):
        with pytest.raises(ValueError, match=r"example 0, position \d: under the scheme"):
            ssvm.hinge(unary[:2], pairs, states, labels=labels)
        ssvm.hinge(unary[:2], pairs, states, labels=labels, scheme=None)
