import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import normalize

import ssvm
from helpers import program

TOPICS = {"sport": "Goal team naïve 2nd_half a", "food": "soup, SALT team! crème a"}


def documents(count, seed):
    random = np.random.default_rng(seed)
    topics = random.choice(list(TOPICS), count)
    texts = [" ".join(random.choice(TOPICS[topic].split() + ["the", f"w{seed}"], 6)) for topic in topics]
    return pd.DataFrame({"text": texts, "topic": topics})


@pytest.mark.parametrize(
    ("key", "peer"),
    [
        ("words", TfidfVectorizer(ngram_range=(1, 2))),
        ("letters", CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False)),
    ],
)
def test_words_and_letters_are_scikit_learns(tmp_path, key, peer):
    train, test = documents(40, 0), documents(10, 1)
    train.to_csv(tmp_path / "train.csv", index=False)
    test.to_csv(tmp_path / "test.csv", index=False)
    program(
        "train",
        tmp_path / "train.csv",
        "-o",
        tmp_path / "m.h5",
        f"--set=data.{key}=text",
        "--set=solver.tolerance=1e-10",
    )
    theirs = ssvm.SVC(tol=1e-10).fit(normalize(peer.fit_transform(train.text)), train.topic)
    assert ssvm.results(tmp_path / "m.h5")[0]["primal"] == pytest.approx(theirs.primal_, rel=1e-8)
    scores = [
        float(line.split(",")[1])
        for line in program("predict", tmp_path / "m.h5", tmp_path / "test.csv", "--scores").split()[1:]
    ]
    assert scores == pytest.approx(theirs.decision_function(normalize(peer.transform(test.text))), abs=1e-4)
    assert "text:" in program("show", tmp_path / "m.h5", "--top-features", 1)


def test_each_fold_has_its_own_idf(tmp_path):
    train = documents(12, 2)
    train.to_csv(tmp_path / "train.csv", index=False)
    sets = "data.words=text", "solver.tolerance=1e-10", "evaluation.folds=12"
    program("train", tmp_path / "train.csv", "-o", tmp_path / "m.h5", *(f"--set={setting}" for setting in sets))
    with h5py.File(tmp_path / "m.h5") as file:
        scores = file["predictions/cv/scores"][()]
    for row in range(12):
        rest, peer = train.drop(row), TfidfVectorizer(ngram_range=(1, 2))
        apart = ssvm.SVC(tol=1e-10).fit(peer.fit_transform(rest.text), rest.topic)
        assert scores[row] == pytest.approx(apart.decision_function(peer.transform([train.text[row]]))[0], abs=1e-4)
