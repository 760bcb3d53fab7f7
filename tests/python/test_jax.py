from functools import partial

import numpy as np
import pytest

import ssvm
from brute_force import LOSSES

jax = pytest.importorskip("jax")
jnp = jax.numpy

TAGS = ["O", "B-X", "I-X"]
TRUTH = np.array([[1, 2, 0, 1], [0, 1, 7, 7], [7, 7, 7, 7], [7, 1, 7, 2]])
MASK = TRUTH != 7


def tables(*shapes):
    random = np.random.default_rng(0)
    return [random.normal(size=shape).astype(np.float32) for shape in shapes]


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("transform", [lambda function: function, jax.jit], ids=["eager", "jit"])
@pytest.mark.parametrize("pairs_shape", [(3, 3), (4, 3, 3, 3)])
def test_values_and_gradients_are_numpys(kind, transform, pairs_shape):
    name, choice = LOSSES[kind]
    unary, pairs, start, end, weights = tables((4, 4, 3), pairs_shape, 3, 3, 4)
    unary[~MASK], unary[0, 0, 0] = np.nan, -np.inf

    def loss(unary, pairs, start, end, truth, mask):
        options = {"start": start, "end": end, "mask": mask, "labels": TAGS, **choice}
        return weights @ getattr(ssvm.jax, name)(unary, pairs, truth, **options)

    value, gradients = transform(jax.value_and_grad(loss, (0, 1, 2, 3)))(unary, pairs, start, end, TRUTH, MASK)
    values, *each = getattr(ssvm, name)(unary, pairs, TRUTH, start=start, end=end, mask=MASK, labels=TAGS, **choice)
    assert value == pytest.approx(weights @ values, rel=1e-5)
    for ours, own in zip(gradients, each, strict=True):
        weighted = np.einsum("e,e...->e..." if ours.shape == own.shape else "e,e...->...", weights, own)
        np.testing.assert_allclose(ours, weighted, atol=1e-5)


def test_one_example_can_be_mapped_and_a_list_differentiated():
    unary, pairs = tables((4, 4, 3), (3, 3))
    truth = TRUTH % 3
    wanted = ssvm.log_loss(unary, pairs, truth)
    values, gradients = jax.vmap(jax.value_and_grad(ssvm.jax.log_loss), (0, None, 0))(unary, pairs, truth)
    listed = jax.jit(jax.grad(partial(ssvm.jax.log_loss, reduction="sum")))(list(unary), pairs, list(truth))
    for ours, theirs in (values, wanted[0]), (gradients, wanted[1]), (listed, wanted[1]):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("dtype", [jnp.bfloat16, jnp.float16, jnp.float32])
def test_results_have_the_type_of_the_scores(dtype):
    unary, pairs = tables((4, 4, 3), (3, 3))
    loss = partial(ssvm.jax.hinge, mask=MASK, reduction="token_mean")
    value, (d_unary, d_pairs) = jax.jit(jax.value_and_grad(loss, (0, 1)))(unary.astype(dtype), pairs, TRUTH)
    assert (value.dtype, d_unary.dtype, d_pairs.dtype) == (dtype, dtype, jnp.float32)
    wanted = ssvm.hinge(unary.astype(dtype), pairs, TRUTH, mask=MASK)[0].sum() / MASK.sum()
    assert float(value) == pytest.approx(wanted, rel=2 * float(jnp.finfo(dtype).eps))


@pytest.mark.parametrize("name", ["decode", "marginals"])
def test_decode_and_marginals_are_numpys_under_jit(name):
    unary, pairs, start = tables((4, 4, 3), (3, 3), 3)
    ours = jax.jit(partial(getattr(ssvm.jax, name), labels=TAGS))(unary, pairs, start=start, mask=MASK)
    np.testing.assert_allclose(ours, getattr(ssvm, name)(unary, pairs, start=start, mask=MASK, labels=TAGS), rtol=1e-6)


def test_a_fault_names_its_example_under_jit_too():
    unary, pairs = tables((4, 4, 3), (3, 3))
    unary[1, 0, 0] = np.nan
    loss = partial(ssvm.jax.log_loss, mask=MASK, reduction="mean")
    with pytest.raises(ValueError, match="example 1, position 0"):
        jax.grad(loss)(unary, pairs, TRUTH)
    with pytest.raises(Exception, match="example 1, position 0"):
        jax.jit(loss)(unary, pairs, TRUTH).block_until_ready()
