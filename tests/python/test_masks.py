"""A mask means one thing everywhere: what is written under it cannot matter."""

import numpy as np
import pandas as pd
import pytest

import ssvm

random = np.random.default_rng(4)
Y = random.integers(3, size=(12, 5))
X = list(np.eye(3)[Y] + random.normal(size=(12, 5, 3)))
IS_KEPT = random.random(Y.shape) > 0.3


def weights_after(labels, learner="svm", **arguments):
    model = ssvm.StructuredSVM("chain", settings={"learner.name": learner}).fit(X, labels, **arguments)
    assert model.classes_ == [0, 1, 2]
    return model.coef_


@pytest.mark.parametrize("learner", ["svm", "crf"])
def test_a_label_of_weight_zero_is_unknown(learner):
    unknown = weights_after(np.where(IS_KEPT, Y, None), learner, sample_weight=IS_KEPT * 1.0)
    for filler in 0, 2, 255:
        filled = weights_after(np.where(IS_KEPT, Y, filler), learner, sample_weight=IS_KEPT * 1.0)
        np.testing.assert_array_equal(filled, unknown)


@pytest.mark.parametrize("dtype", ["Int64", "float64", "object"])
def test_each_missing_value_of_pandas_is_unknown(dtype):
    labels = np.where(IS_KEPT, Y, None)
    np.testing.assert_array_equal(weights_after([pd.Series(y, dtype=dtype) for y in labels]), weights_after(labels))


@pytest.mark.parametrize("structure", ["chain", "dependency-tree"])
@pytest.mark.parametrize("form", [np.array, list])
def test_trailing_ignored_positions_are_padding(structure, form):
    unary = random.normal(size=(3, 4, 5))
    pairs = random.normal(size=(5, 5)) if structure == "chain" else None
    truth = np.array([[0, 1, -100, -100], [2, 0, 2, -100], [0, 1, 2, 3]])
    wanted = ssvm.hinge(unary, pairs, truth, structure=structure, lengths=[2, 3, 4])
    unary[truth == -100] = 50 * random.normal(size=(3, 5))
    found = ssvm.hinge(form(unary), pairs, form(truth), structure=structure)
    for ours, theirs in zip(found, wanted, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_a_word_that_is_a_known_head_is_no_padding():
    value, gradient, _ = ssvm.hinge(np.zeros((3, 4)), None, np.array([3, 1, -100]), structure="dependency-tree")
    assert value == 2
    assert gradient[0, 3] == -1


def test_a_wholly_masked_set_has_no_score():
    with pytest.raises(ValueError, match="no label is known"):
        ssvm.StructuredSVM("chain").fit(X, Y).score(X, np.full(Y.shape, None))


def test_chunks_are_read_once_the_ignored_positions_are_out():
    words = [["Mira", "left", "Os", "##lo"]]
    model = ssvm.StructuredSVM("chain", C=100).fit(words, [["B-PER", "O", "B-LOC", "O"]])
    assert model.metrics(words, [["B-PER", "O", "B-LOC", -100]])["chunk_f1"] == 1
    assert model.metrics(words, [["B-PER", "O", "B-PER", -100]])["chunk_f1"] == 0.5
