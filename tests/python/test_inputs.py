"""A model takes the input that it was trained on, and refuses any other."""

import pickle
import subprocess

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

import ssvm
from helpers import program

X = np.random.default_rng(0).normal(size=(30, 4))
y = X[:, 1:3].argmax(1)


@pytest.mark.parametrize("first_index", [0, 1])
def test_files_and_matrices_agree_where_the_indices_show_their_base(tmp_path, first_index):
    data, model = tmp_path / "data", tmp_path / "m.h5"
    dump_svmlight_file(X, y, str(data), zero_based=first_index == 0)
    program("train", data, "-o", model, "--set", "objective.c=100")
    assert ssvm.load(model).score(X, y) == 1
    with pytest.raises(ValueError, match="X has 3 columns"):
        ssvm.load(model).predict(X[:, :3])
    ssvm.SVC(C=100).fit(X, y).save(model)
    assert program("predict", model, data).split() == list(map(str, y))


@pytest.mark.parametrize("first_index", [0, 1])
def test_they_stop_where_the_indices_do_not(tmp_path, first_index):
    data, model, hollow = tmp_path / "data", tmp_path / "m.h5", X * [0, 1, 1, 0]
    dump_svmlight_file(hollow, y, str(data), zero_based=first_index == 0)
    program("train", data, "-o", model, "--set", "objective.c=100")
    with pytest.raises(ValueError, match="first_index"):
        ssvm.load(model).predict(hollow)
    assert pickle.loads(pickle.dumps(ssvm.load(model, first_index=first_index))).score(hollow, y) == 1
    program("train", data, "-o", model, "--set", "objective.c=100", "--set", f"data.first_index={first_index}")
    assert ssvm.load(model).score(hollow, y) == 1

    ssvm.SVC(C=100).fit(hollow, y).save(model)
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        program("predict", model, data)
    assert "data.first_index" in refusal.value.stderr
    assert program("predict", model, data, "--first-index", first_index).split() == list(map(str, y))
