import copy
import io
import runpy
import sys

import numpy as np
import pytest

import ssvm
from brute_force import LOSSES, Example
from helpers import SOURCE

torch = pytest.importorskip("torch")

TAGS = ["O", "B-X", "I-X"]
TRUTH = [[1, 2, 0, 1], [0, 1, 7, 7], [7, 7, 7, 7], [7, 1, 7, 2]]


def batch(dtype=torch.float64):
    torch.manual_seed(0)
    truth = torch.tensor(TRUTH)
    return torch.randn(4, 4, 3).to(dtype).requires_grad_(), truth, truth != 7


def layer_for(kind, **options):
    torch.manual_seed(1)
    layer = ssvm.torch.Chain(TAGS, kind, **options).double()
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    return layer


def by_force(layer, scores):
    unary = scores.detach().double().clone()
    unary[0] += layer.start_transitions.detach()
    unary[-1] += layer.end_transitions.detach()
    pairs = layer.transitions.detach().numpy()
    return Example(unary.numpy(), pairs, allows=lambda y: (0, 2) not in zip((0, *y), y, strict=False))


@pytest.mark.parametrize("kind", LOSSES)
def test_the_layers_loss_is_brute_forces_under_each_reduction(kind):
    scores, truth, mask = batch()
    layer = layer_for(kind)
    wanted = [by_force(layer, scores[e, m]).loss(kind, truth[e, m]) if m.any() else 0 for e, m in enumerate(mask)]
    assert layer(scores, truth, mask, "none").tolist() == pytest.approx(wanted)
    for reduction, divisor in ("sum", 1), ("mean", 4), ("token_mean", 8):
        assert layer(scores, truth, mask.to(torch.uint8), reduction).item() == pytest.approx(sum(wanted) / divisor)


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("pairs_shape", [(3, 3), (4, 3, 3), (4, 3, 3, 3)])
def test_the_gradients_pass_gradcheck(kind, pairs_shape):
    scores, truth, mask = batch()
    others = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in (pairs_shape, 3, 3)]
    name, choice = LOSSES[kind]

    def loss(unary, pairs, start, end):
        return getattr(ssvm.torch, name)(unary, pairs, truth, mask=mask, start=start, end=end, labels=TAGS, **choice)

    assert torch.autograd.gradcheck(loss, (scores, *others))


@pytest.mark.parametrize("function", ["hinge", "log_loss"])
def test_one_example_and_a_list_of_trees_pass_gradcheck(function):
    torch.manual_seed(0)
    loss = getattr(ssvm.torch, function)
    small, large, pairs = (
        torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in ((2, 3), (3, 4), (2, 4, 4))
    )
    assert loss(large, list(pairs), [0, 1, 3]).shape == ()
    assert torch.autograd.gradcheck(lambda *tables: loss(*tables, [0, 1, 3]), (large, pairs))
    heads = [[0, 1], [2, 0, 2]]
    assert torch.autograd.gradcheck(
        lambda *trees: loss(trees, None, heads, structure="dependency-tree"), (small, large)
    )


@pytest.mark.parametrize("kind", LOSSES)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_results_have_the_type_of_the_scores_whatever_masks_those(kind, dtype):
    scores, truth, mask = batch(dtype)
    with torch.no_grad():
        scores[~mask] = torch.nan
        scores[0, 0, 0], scores[0, 1, 0] = -torch.inf, torch.finfo(dtype).min
    layer = layer_for(kind).float()
    loss = layer(scores, truth, mask)
    loss.backward()
    assert loss.dtype == scores.grad.dtype == layer.marginals(scores, mask).dtype == dtype
    assert loss.item() == pytest.approx(layer(scores.double(), truth, mask).item(), rel=torch.finfo(dtype).eps)
    assert all(table.grad.isfinite().all() and table.grad.any() for table in (scores, layer.transitions))
    assert not scores.grad[~mask].any()


def test_decode_and_marginals_are_brute_forces():
    scores, _, mask = batch()
    layer = layer_for("crf")
    tags, ranked, marginals = layer.decode(scores, mask), layer.decode(scores, mask, k=2), layer.marginals(scores, mask)
    assert tags[2] == []
    for e in 0, 1, 3:
        example = by_force(layer, scores[e, mask[e]])
        best = example.outputs[np.argsort(-example.scores)[:2]].tolist()
        assert [tags[e], *(own for own, _ in ranked[e])] == [best[0], *best]
        np.testing.assert_allclose(marginals[e, mask[e]], example.marginals())


def test_the_functions_decode_and_marginals_give_tensors():
    scores, _, mask = batch(torch.bfloat16)
    assert ssvm.torch.decode(scores, mask=mask).equal(scores.argmax(2).masked_fill(~mask, -100))
    torch.testing.assert_close(ssvm.torch.marginals(scores, mask=mask), scores.softmax(2) * mask[..., None])


def test_a_second_derivative_is_refused_and_not_zero():
    with pytest.raises(NotImplementedError, match="second derivatives"):
        torch.autograd.functional.hessian(lambda x: ssvm.torch.log_loss(x, None, [0]), torch.zeros(1, 2))


def test_faults_name_the_example():
    scores, truth, mask = batch()
    layer = layer_for("crf")
    truth[3, 1] = 0
    with pytest.raises(ValueError, match=r"example 3, position 3: .* 'I-X' after 'O'"):
        layer(scores, truth, mask)
    with pytest.raises(ValueError, match="example 1, position 0: a score is NaN"):
        layer.decode(scores.index_fill(0, torch.tensor(1), torch.nan))
    with pytest.raises(ValueError, match="batch × positions × 3"):
        layer(scores[..., :2], truth)


def test_threads_are_pytorchs_unless_n_jobs_is_given(monkeypatch):
    scores, _, mask = batch()
    threads = []
    search = ssvm._core.marginals
    monkeypatch.setattr(ssvm._core, "marginals", lambda *given: threads.append(given[3]) or search(*given))
    monkeypatch.setattr(torch, "get_num_threads", lambda: 5)
    layer_for("crf").marginals(scores, mask)
    layer_for("crf", n_jobs=3).marginals(scores, mask)
    assert threads == [5, 3]


def test_the_layer_can_be_copied_and_saved():
    scores, truth, mask = batch()
    layer, file = layer_for("slack"), io.BytesIO()
    torch.save(copy.deepcopy(layer), file)
    file.seek(0)
    assert torch.load(file, weights_only=False)(scores, truth, mask) == layer(scores, truth, mask)


@pytest.mark.parametrize("kind", LOSSES)
def test_the_example_learns_to_tag(kind, tmp_path, monkeypatch, capsys):
    random = np.random.default_rng(0)
    phrases = ["the B-NP\nold I-NP\nman I-NP\n", "dogs B-NP\n", "man B-VP\n", "and O\n"]
    data = tmp_path / "chunks.txt"
    data.write_text("\n".join("".join(random.choice(phrases, random.integers(1, 6))) for _ in range(400)))
    monkeypatch.setattr(sys, "argv", ["torch_tagger.py", str(data), str(data), "--loss", kind, "--epochs", "3"])
    runpy.run_path(str(SOURCE / "examples/python/torch_tagger.py"), run_name="__main__")
    assert float(capsys.readouterr().out.split()[-1]) > 99
