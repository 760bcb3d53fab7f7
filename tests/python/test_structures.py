import pickle

import numpy as np
import pytest
import scipy.sparse
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import cross_val_score

import ssvm
from helpers import CASES, SOURCE, all_outputs, program, score_of, sequences

WORDS = [["Ada", "saw", "New", "York"], ["in", "New", "York"], ["Ada", "ran"], ["#", "Ada"]]
TAGS = [["B-PER", "O", "B-LOC", "I-LOC"], ["O", "B-LOC", "I-LOC"], ["B-PER", "O"], ["O", "B-PER"]]


def programs_optimum(tmp_path, file, *settings):
    sets = [f"--set={setting}" for setting in ("solver.tolerance=1e-8", *settings)]
    program("train", file, "-o", tmp_path / "m.h5", *sets)
    return pytest.approx(ssvm.results(tmp_path / "m.h5")[0]["primal"], rel=1e-7)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix, lambda x: [dict(enumerate(row)) for row in x]])
def test_a_chain_has_the_programs_optimum(tmp_path, form):
    X, Y = sequences()
    svm = ssvm.StructuredSVM(rescaling="slack", tol=1e-8).fit(list(map(form, X)), Y)
    assert svm.primal_ == programs_optimum(tmp_path, CASES / "sequences.txt", "objective.rescaling=slack")
    assert svm.predict(list(map(form, X))) == ssvm.load(tmp_path / "m.h5").predict(X)


def test_the_k_best_scores_and_given_labels_match_brute_force():
    X, Y = sequences()
    svm = ssvm.StructuredSVM("chain", probability=True).fit(X, Y)
    x = X[1]
    unary = x @ svm.coef_.T + svm.intercept_
    scores = {states: score_of(states, unary, svm.pairwise_coef_, [(0, 1), (1, 2)]) for states in all_outputs(unary)}
    ranked = [
        ([svm.classes_[s] for s in states], pytest.approx(scores[states]))
        for states in sorted(scores, key=scores.get)[::-1]
    ]
    assert svm.predict_top([x], 5) == [ranked[:5]]
    middle = svm.classes_[0]
    best = next(output for output in ranked if output[0][1] == middle)
    assert svm.predict([x], given=[[None, middle, "?"]]) == [best[0]]
    assert svm.decision_function([x])[0][1, 0] == best[1]
    assert svm.predict_proba([x])[0].sum(1) == pytest.approx(1)


def test_score_is_the_share_that_is_right_and_serves_cross_validation():
    X, Y = sequences()
    svm = ssvm.StructuredSVM().fit(X, Y)
    assert svm.score(X, Y) == pytest.approx((np.concatenate(svm.predict(X)) == np.concatenate(Y)).mean())
    assert cross_val_score(ssvm.StructuredSVM(), X, Y, cv=2).min() > 0


def test_none_is_an_unknown_label_and_a_warm_start_goes_on():
    X, Y = sequences()
    partial = [[None, *y[1:]] for y in Y]
    svm = ssvm.StructuredSVM("chain", warm_start=True, settings={"features.hidden": 2}).fit(X, partial)
    assert (svm.status_, svm.classes_) == ("local", sorted(set(np.concatenate(Y))))
    right = [a == b for y, guess in zip(Y, svm.predict(X), strict=True) for a, b in zip(y[1:], guess[1:], strict=True)]
    assert svm.score(X, partial) == pytest.approx(np.mean(right))
    earlier = svm.primal_
    assert svm.fit(X, partial).rounds_[0] <= 1.000001 * earlier


def test_a_graph_has_the_programs_optimum(tmp_path):
    nodes, Y = sequences("nodes.txt")
    listed = np.loadtxt(CASES / "edges.txt", dtype=int)
    X = [(x, listed[listed[:, 0] == e + 1, 1:]) for e, x in enumerate(nodes)]
    optimum = programs_optimum(tmp_path, CASES / "nodes.txt", f"data.train_edges={CASES / 'edges.txt'}")
    programs = ssvm.load(tmp_path / "m.h5")
    assert ssvm.StructuredSVM(tol=1e-8).fit(X, Y).predict(X) == programs.predict(X)
    # Two outputs of one graph tie at the optimum, so a fit on turned edge features is compared by its scores.
    for form in X, [(x, edges, np.tile([0.6, 0.8], (len(edges), 1))) for x, edges in X]:
        svm = ssvm.StructuredSVM(tol=1e-8).fit(form, Y)
        assert svm.primal_ == optimum
        scores = np.concatenate(svm.decision_function(form))
        assert scores == pytest.approx(np.concatenate(programs.decision_function(X)), abs=1e-4)


def test_label_sets_are_sets_or_an_indicator_matrix(tmp_path):
    X, members = load_svmlight_file(str(CASES / "label-sets.txt"), multilabel=True, zero_based=False)
    sets = [{f"n, {int(label)}" for label in own} for own in members]
    matrix = np.array([[label in own for label in range(9)] for own in members]).astype(int)
    of_sets, of_matrix = (ssvm.StructuredSVM(loss="f1", tol=1e-8).fit(X, Y) for Y in (sets, matrix))
    assert of_sets.primal_ == of_matrix.primal_ == programs_optimum(tmp_path, CASES / "label-sets.txt", "loss.name=f1")
    assert of_sets.predict(X) == [{f"n, {label}" for label in np.flatnonzero(row)} for row in of_matrix.predict(X)]


def test_a_taxonomy_takes_its_file_from_the_settings(tmp_path):
    rows = [line.split() for line in (CASES / "species.txt").read_text().splitlines()]
    X, y = [[float(cell[2:]) for cell in row[1:]] for row in rows], [row[0] for row in rows]
    svm = ssvm.StructuredSVM("taxonomy", tol=1e-8, settings={"features.tree": CASES / "tree.txt"}).fit(X, y)
    settings = "features.name=taxonomy", f"features.tree={CASES / 'tree.txt'}"
    assert svm.primal_ == programs_optimum(tmp_path, CASES / "species.txt", *settings)


def test_a_ranking_predicts_scores():
    X, Y = [np.array([[3.0, 1], [1, 1], [2, 0]]), np.array([[0.0, 5], [4, 5]])], [[1, 0, 0], [0, 2]]
    svm = ssvm.StructuredSVM("ranking", C=10).fit(X, Y)
    assert [scores.argmax() for scores in svm.predict(X)] == [0, 1]
    assert svm.score(X, Y) == svm.metrics(X, Y)["map"] == 1


@pytest.mark.parametrize(
    ("features", "X", "Y", "file", "answer"),
    [
        ("chain", WORDS, TAGS, "Ada\nran\n", "Ada B-PER"),
        ("segments", [[(word, word[0]) for word in words] for words in WORDS], TAGS, "Ada A\nran r\n", "Ada A B-PER"),
        (
            "chain",
            [[{"word": word, "is": {"upper": word.istitle()}} for word in words] for words in WORDS],
            TAGS,
            "\tword\\:Ada\tis\\:upper\n",
            "B-PER",
        ),
        (
            "dependency",
            [[("a", "DET"), ("dog", "NOUN"), ("ran", "VERB")], [("go", "VERB")]],
            [[2, 3, 0], [0]],
            "1\tgo\t_\tVERB\t_\t_\t_\t_\t_\t_\n",
            "0\troot",
        ),
        (
            "alignment",
            [("ACGT", "AGT"), ("CT", "CGT")],
            [("ACGT", "A-GT"), ("C-T", "CGT")],
            ">\nACGT\n>\nAGT\n",
            "A-GT",
        ),
        (
            "grammar",
            [[("a", "DT"), ("dog", "NN"), ("ran", "VB")]],
            ["(ROOT (S (NP (DT a) (NN dog)) (VP (VB ran))))"],
            "a/DT dog/NN ran/VB\n",
            "(VP (VB ran))",
        ),
    ],
)
def test_structures_of_text_learn_their_examples(tmp_path, features, X, Y, file, answer):
    svm = ssvm.StructuredSVM(features, C=100).fit(X, Y)
    svm.save(tmp_path / "m.h5")
    for model in svm, pickle.loads(pickle.dumps(svm)), ssvm.load(tmp_path / "m.h5"):
        assert model.predict(X) == Y
        assert [found[0][0] for found in model.predict_top(X, 2)] == Y
        assert model.score(X, Y) == 1
    (tmp_path / "new.txt").write_text(file)
    assert answer in program("predict", tmp_path / "m.h5", tmp_path / "new.txt")


def test_a_tagger_of_the_program_tags_raw_tokens(tmp_path):
    text = "\n".join(
        "".join(f"{word} {tag}\n" for word, tag in zip(*pair, strict=True))
        for pair in zip(WORDS[:3], TAGS, strict=False)
    )
    (tmp_path / "d.txt").write_text(text)
    assert ssvm.StructuredSVM(tol=1e-8).fit(WORDS[:3], TAGS[:3]).primal_ == programs_optimum(
        tmp_path, tmp_path / "d.txt"
    )
    assert ssvm.load(tmp_path / "m.h5").predict(WORDS[:3]) == TAGS[:3]


@pytest.mark.parametrize(
    ("x", "y", "error"),
    [
        (np.ones((2, 5)), [0, 1], ValueError),
        (np.ones(2), [0, 1], ValueError),
        (np.ones((0, 2)), [0], ValueError),
        ([[1, np.nan], [0, 1]], [0, 1], ValueError),
        ([["a", "b"], ["c", "d"]], [0, 1], TypeError),
        (np.eye(2), [0, 1, 0], ValueError),
        (np.eye(2), [0, np.inf], ValueError),
        (np.eye(2), 1, TypeError),
    ],
)
def test_a_bad_example_is_named(x, y, error):
    with pytest.raises(error, match="example 2"):
        ssvm.StructuredSVM("chain").fit([np.eye(2), np.eye(2), x], [[0, 1], [1, 0], y])


def test_the_readmes_first_lines_run(capsys):
    exec((SOURCE / "README.md").read_text().split("```python")[1].split("```")[0])
    assert capsys.readouterr().out.startswith("[['B-PER', 'O', 'B-LOC']] converged")


def test_a_study_runs_and_is_a_table(tmp_path):
    import pandas as pd

    settings = {"objective.c": [0.1, 1], "evaluation.folds": 2}
    trials = ssvm.run(SOURCE / "experiments/tutorials/multiclass.ini", out=tmp_path / "a b", settings=settings)
    assert trials == ssvm.results(tmp_path / "a b")
    table = pd.json_normalize(trials)
    assert table["settings.objective.c"].tolist() == [0.1, 1]
    assert table["best"].sum() == len(ssvm.results(tmp_path / "a b", best=True)) == 1
    with pytest.raises(ValueError, match="missing.ini"):
        ssvm.run(tmp_path / "missing.ini")


def test_a_question_mark_may_be_a_label_while_none_stays_unknown():
    X = [["how", "so"], ["just", "so"], ["well", "then"]]
    Y = [["O", "?"], ["O", "."], [None, "."]]
    with pytest.raises(ValueError, match=r"data\.unknown"):
        ssvm.StructuredSVM("chain").fit(X, Y)
    model = ssvm.StructuredSVM("chain", C=100, settings={"data.unknown": "none"}).fit(X, Y)
    assert model.classes_ == [".", "?", "O"]
    assert model.predict(X[:2]) == Y[:2]
    assert ssvm.StructuredSVM("chain").fit(X[1:], Y[1:]).status_ == "local"


def test_run_recovers_from_a_run_that_was_killed(tmp_path):
    experiment = tmp_path / "e.ini"
    experiment.write_text(f"[data]\ntrain = {CASES / 'classes.txt'}\n")
    [trial] = ssvm.run(experiment, out=tmp_path / "o")
    # A killed run leaves the trial's marker, and no model.
    (tmp_path / "o" / trial["model"]).unlink()
    (tmp_path / "o" / "trials" / f"{trial['id']}.running").write_text("running")
    [again] = ssvm.run(experiment, out=tmp_path / "o")
    assert (again["status"], again["primal"]) == ("converged", trial["primal"])
