import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import ssvm
from helpers import CASES, lines, program
from ssvm._keys import KEYS, LEARNERS, PENALTIES

# These ask that a weight of 2 and a repeated example agree to 7 digits, as does the check that _compat.py excuses.
# They share their optimum, which each fit reaches only to within `tol`.
# test_a_weight_is_a_repeated_example holds them to that.
NEED_THE_EXACT_OPTIMUM = (
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
)


@parametrize_with_checks([ssvm.SVC(), ssvm.SVR(), ssvm.SVC(kernel="rbf", probability=True), ssvm.SVR(kernel="rbf")])
def test_scikit_learns_checks(estimator, check):
    if getattr(check, "func", check).__name__ in NEED_THE_EXACT_OPTIMUM:
        pytest.skip("it needs the exact optimum")
    check(estimator)


@pytest.mark.parametrize("kind", [ssvm.SVC, ssvm.SVR])
def test_a_weight_is_a_repeated_example(kind):
    X, y = lines("classes.txt")
    times = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = kind(tol=1e-10).fit(X, y, sample_weight=times)
    repeated = kind(tol=1e-10).fit(X.repeat(times, 0), y.repeat(times))
    assert weighted.primal_ == pytest.approx(repeated.primal_, rel=1e-9)
    assert weighted.coef_ == pytest.approx(repeated.coef_, abs=1e-3)


@pytest.mark.parametrize("kind", [ssvm.SVC, ssvm.SVR, ssvm.StructuredSVM])
def test_the_defaults_are_the_programs(kind):
    listed = dict(line.split()[:3:2] for line in program("keys").splitlines() if line.split()[1:2] == ["="])
    listed |= {"kernel.name": "linear", "loss.epsilon": "0.1"}
    if kind is ssvm.SVC:
        listed["learner.name"] = {learner: strategy for strategy, learner in LEARNERS.items()}[listed["learner.name"]]
    for name, value in kind().get_params().items():
        if kind is ssvm.SVC and name == "loss":
            assert PENALTIES[value] == listed["objective.penalty"]
        elif name in KEYS and value is not None:
            assert value == type(value)(listed[KEYS[name]]), name


@pytest.mark.parametrize("name", ["two-classes.txt", "classes.txt"])
def test_the_squared_hinge_is_liblinears(name, tmp_path):
    X, y = lines(name)
    settings = {"objective.intercept": "regularized"}
    ours = ssvm.SVC(loss="squared_hinge", multi_class="ovr", tol=1e-10, settings=settings).fit(X, y)
    theirs = sklearn.svm.LinearSVC(dual=False, tol=1e-10).fit(X, y)
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)
    ours.save(tmp_path / "model.h5")
    assert ssvm.load(tmp_path / "model.h5").loss == "squared_hinge"
    with pytest.raises(ValueError, match="hinge, squared_hinge"):
        ssvm.SVC(loss="log").fit(X, y)


@pytest.mark.parametrize("options", [{"kernel": "rbf", "gamma": "scale"}, {"kernel": "poly", "gamma": 0.5, "coef0": 1}])
def test_two_classes_and_numbers_are_libsvms(options):
    X, y = lines("two-classes.txt")
    options |= {"C": 3, "tol": 1e-9}
    ours, theirs = (kind(class_weight={1: 2}, **options).fit(X, y) for kind in (ssvm.SVC, sklearn.svm.SVC))
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-3)
    X, y = lines("targets.txt")
    ours, theirs = (kind(epsilon=0.2, **options).fit(X, y) for kind in (ssvm.SVR, sklearn.svm.SVR))
    assert ours.predict(X) == pytest.approx(theirs.predict(X), abs=1e-3)


@pytest.mark.parametrize(
    "names", [["9", "10"], ["7", "007", "7.0"], [False, True], ["a, b", "", "?"], [(1, 2), (0, 5)]]
)
def test_labels_of_any_type_come_back_in_the_order_of_classes(names):
    X = np.tile(np.eye(len(names)), (6, 1))
    y = pd.Series(names * 6).to_numpy()
    svm = ssvm.SVC(C=10, probability=True, class_weight={names[0]: 2}).fit(X, y)
    for model in svm, pickle.loads(pickle.dumps(svm)):
        assert model.classes_.tolist() == sorted(names)
        assert model.predict(X).tolist() == y.tolist()
        scores = model.decision_function(X)
        assert model.classes_[scores.argmax(1) if scores.ndim == 2 else (scores > 0) * 1].tolist() == y.tolist()
        assert model.classes_[model.predict_proba(X).argmax(1)].tolist() == y.tolist()
        assert (X @ model.coef_.T + model.intercept_).ravel() == pytest.approx(scores.ravel())


def test_every_form_of_x_gives_one_optimum():
    X, y = lines("classes.txt")
    X = np.where(abs(X) > 0.5, X, 0).astype(np.float32)
    forms = [
        X.astype(float),
        np.asfortranarray(X),
        X.tolist(),
        scipy.sparse.coo_matrix(X),
        pd.DataFrame(X).add_prefix("x"),
    ]
    forms.append([{f"x{j}": value for j, value in enumerate(row)} for row in X])
    first = ssvm.SVC(tol=1e-9).fit(X, y)
    for form in forms:
        svm = ssvm.SVC(tol=1e-9).fit(form, y)
        assert svm.primal_ == pytest.approx(first.primal_, rel=1e-8)
        assert svm.decision_function(form) == pytest.approx(first.decision_function(X), abs=1e-3)


def test_coef_applies_to_the_features_as_they_are_given():
    X, y = lines("classes.txt")
    svm = ssvm.SVC(settings={"data.scale": "standard"}).fit(100 + 7 * X, y)
    assert (100 + 7 * X) @ svm.coef_.T + svm.intercept_ == pytest.approx(svm.decision_function(100 + 7 * X))


def test_a_grid_search_over_a_pipeline_in_two_processes():
    X, y = lines("classes.txt")
    grid = {"svc__C": [1e-2, 1], "svc__kernel": ["linear", "rbf"]}
    alone, shared = (GridSearchCV(make_pipeline(StandardScaler(), ssvm.SVC()), grid, cv=3, n_jobs=n) for n in (1, 2))
    assert (
        alone.fit(X, y).cv_results_["mean_test_score"].tolist()
        == shared.fit(X, y).cv_results_["mean_test_score"].tolist()
    )
    assert alone.best_score_ > np.bincount(y.astype(int)).max() / len(y)


@pytest.mark.parametrize("file", ["classes.txt", "two-classes.txt", "targets.txt"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_models_go_to_the_program_and_come_from_it(tmp_path, file, kernel):
    X, y = lines(file)
    program(
        "train", CASES / file, "-o", tmp_path / "theirs.h5", "--set", f"kernel.name={kernel}", "--set", "objective.c=3"
    )
    loaded = ssvm.load(tmp_path / "theirs.h5")
    assert (type(loaded), loaded.C, loaded.kernel) == (ssvm.SVR if file == "targets.txt" else ssvm.SVC, 3, kernel)
    ours = clone(loaded).fit(X, y)
    assert ours.primal_ == pytest.approx(loaded.primal_, rel=1e-3)
    ours.save(tmp_path / "ours.h5")
    for model, name in (loaded, "theirs.h5"), (ours, "ours.h5"):
        printed = program("predict", tmp_path / name, CASES / file).split()
        assert model.predict(X) == pytest.approx(list(map(float, printed)))
        assert ssvm.load(tmp_path / name).predict(X).tolist() == model.predict(X).tolist()


def test_a_sparse_file_that_counts_from_zero_keeps_its_columns(tmp_path):
    (tmp_path / "d.txt").write_text("a 0:1\nb 5:1\nc 900:1\n")
    program("train", tmp_path / "d.txt", "-o", tmp_path / "m.h5")
    X = scipy.sparse.csr_matrix(([1.0] * 4, ([0, 1, 2, 2], [900, 0, 5, 950])))
    svm = ssvm.load(tmp_path / "m.h5")
    assert svm.predict(X).tolist() == ["c", "a", "b"]
    assert svm.coef_.argmax(1).tolist() == [0, 5, 900]


def test_tables_with_text_are_shared_by_the_names_of_their_columns(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"size": random.normal(size=60), "colour": random.choice(["red", "sky blue", "green"], 60)})
    frame["kind"] = np.where((frame["size"] > 0) ^ (frame["colour"] == "red"), "up", "down")
    frame.to_csv(tmp_path / "t.csv", index=False)
    ours = ssvm.SVC(kernel="rbf", C=10).fit(frame[["size", "colour"]], frame["kind"])
    assert ours.feature_names_ == ["size", "colour=green", "colour=red", "colour=sky blue"]
    ours.save(tmp_path / "m.h5")
    assert program("predict", tmp_path / "m.h5", tmp_path / "t.csv").split() == ours.predict(frame.iloc[:, :2]).tolist()
    frame.loc[3, "size"] = np.nan
    frame.to_csv(tmp_path / "t.csv", index=False)
    program("train", tmp_path / "t.csv", "-o", tmp_path / "m.h5", "--set", "kernel.name=rbf")
    printed = program("predict", tmp_path / "m.h5", tmp_path / "t.csv").split()
    assert ssvm.load(tmp_path / "m.h5").predict(frame[["kind", "colour", "size"]]).tolist() == printed


def test_h5py_reads_a_model_in_the_same_process(tmp_path):
    import h5py

    svm = ssvm.SVC().fit(*lines("classes.txt"))
    svm.save(tmp_path / "m.h5")
    with h5py.File(tmp_path / "m.h5") as file:
        ssvm.load(tmp_path / "m.h5").save(tmp_path / "m.h5")
        assert (file["model/weights/unary"][()] == svm.coef_).all()


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_bad_value_names_its_example(form, value):
    X, y = lines("classes.txt")
    svm = ssvm.SVC().fit(X, y)
    X[7, 0] = value
    for call in lambda: ssvm.SVC().fit(form(X), y), lambda: svm.predict(form(X)):
        with pytest.raises(ValueError, match="example 7: a value is"):
            call()


def test_bad_parameters_are_named():
    X, y = lines("classes.txt")
    for options, message in (
        ({"C": -1}, "^C: .*above 0"),
        ({"settings": {"objective.cc": 1}}, "did you mean objective.c"),
    ):
        with pytest.raises(ValueError, match=message):
            ssvm.SVC(**options).fit(X, y)
    with pytest.warns(UserWarning, match="no trial uses data.limit"):
        ssvm.SVC(settings={"data.limit": 3}).fit(X, y)


def test_a_fit_that_stops_short_warns_and_progress_shows_when_asked(capsys):
    X, y = lines("classes.txt")
    with pytest.warns(ConvergenceWarning, match="max_passes"):
        assert ssvm.SVC(max_iter=2, verbose=True).fit(X, y).status_ == "stopped"
    assert "gap" in capsys.readouterr().err
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert ssvm.SVC().fit(X, y).gap_ <= 1e-3
    assert capsys.readouterr().err == ""


def test_a_model_that_is_no_better_than_a_constant_warns():
    X = np.random.default_rng(0).normal(size=(60, 2))
    with pytest.warns(UserWarning, match="no better than a constant"):
        ssvm.SVC(C=1e-6).fit(X, np.arange(60) % 10 == 0)
    with pytest.warns(UserWarning, match="no better than a constant"):
        ssvm.SVR().fit(X, 1e-3 * X[:, 0])


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("rates", [[0.965, 0.035], [0.9, 0.07, 0.03]])
@pytest.mark.filterwarnings("ignore:the model is no better")
def test_probabilities_have_the_rates_of_rare_classes(kernel, class_weight, rates):
    random = np.random.default_rng(1)
    y = random.choice(len(rates), 5000, p=rates)
    X = random.normal(size=(5000, 3)) + 1.2 * np.eye(3)[y]
    model = ssvm.SVC(kernel=kernel, class_weight=class_weight, probability=True).fit(X[:2000], y[:2000])
    p = model.predict_proba(X[2000:])
    np.testing.assert_allclose(p.mean(axis=0), rates, atol=0.015)
    assert -np.log(p[np.arange(3000), y[2000:]]).mean() < -np.log(rates)[y[2000:]].mean() + 0.003


@pytest.mark.filterwarnings("error")
def test_a_balanced_model_may_make_more_mistakes_than_a_constant():
    y = np.arange(400) % 20 == 0
    X = np.random.default_rng(0).normal(size=(400, 2)) + y[:, None]
    assert ssvm.SVC(class_weight="balanced").fit(X, y).score(X, y) < 0.9
