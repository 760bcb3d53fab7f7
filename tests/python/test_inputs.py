"""A model takes the input that it was trained on, and refuses any other."""

import itertools
import pickle
import subprocess
import warnings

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


WORDS = [["Mira", "left", "Oslo", "."], ["In", "Lima", "Tom", "Ray", "sang"], ["Rain", "fell"]]
TAGS = [["B-PER", "O", "B-LOC", "O"], ["O", "B-LOC", "B-PER", "I-PER", "O"], ["O", "O"]]


def chain_on(features, tags=TAGS):
    return ssvm.StructuredSVM("chain").fit([list(map(features, words)) for words in WORDS], tags)


def test_lists_of_attributes_and_bytes_are_python_crfsuites():
    of_dicts = chain_on(lambda word: {"w=" + word: 1, "title": word.istitle()})
    of_lists = chain_on(lambda word: ["w=" + word] + ["title"] * word.istitle())
    of_bytes = chain_on(lambda word: {b"w=" + word.encode(): 1, b"title": word.istitle()})
    assert of_lists.primal_ == of_dicts.primal_ == of_bytes.primal_
    assert of_dicts.predict([[["title", "w=Mira"], ["w=left"]]]) == [["B-PER", "O"]]


@pytest.mark.parametrize("vector", [list, tuple, np.array])
def test_numbers_beside_tokens_stay_numbers(vector):
    of_vectors = chain_on(lambda word: {"v": vector([len(word) / 4, 0.5 * word.istitle()])})
    assert sorted(of_vectors.feature_names_) == ["v:0", "v:1"]
    assert of_vectors.primal_ == chain_on(lambda word: {"v:0": len(word) / 4, "v:1": 0.5 * word.istitle()}).primal_
    assert "U:column2=" in chain_on(lambda word: (word, len(word) / 4)).feature_names_


def test_minus_a_hundred_is_an_unknown_label():
    numbers = [[-100, *(len(tag) for tag in tags[1:])] for tags in TAGS]
    assert chain_on(str, numbers).classes_ == [1, 5]


def test_a_model_refuses_another_kind_of_position():
    kinds = str, lambda word: (word, word[0]), lambda word: {"w": word}, lambda word: [len(word), 1.0]
    for trained, given in itertools.permutations(kinds, 2):
        if (trained, given) != (kinds[2], kinds[1]):  # a tuple of texts may be attributes
            with pytest.raises((TypeError, ValueError)):
                chain_on(trained).predict([list(map(given, WORDS[0]))])


def test_what_the_program_prints_as_a_warning_is_one_here(tmp_path):
    X, y = np.eye(4), [0, 0, 1, 1]
    model = ssvm.StructuredSVM("multiclass").fit(X, y)
    with pytest.warns(UserWarning, match="the label '7' was not seen") as caught:
        model.metrics(X, [0, 0, 1, 7])
    assert caught[0].filename == __file__
    (tmp_path / "train.txt").write_text("0 1:1\n1 2:1\n")
    (tmp_path / "test.txt").write_text("0 1:1\n7 2:1\n")
    (tmp_path / "e.ini").write_text("[data]\ntrain = train.txt\ntest = test.txt\n")
    with pytest.warns(UserWarning, match="test.txt:2: the label '7' was not seen"):
        ssvm.run(tmp_path / "e.ini", out=tmp_path / "out")


def test_a_mismatch_stops_a_fitted_or_a_pickled_model_unless_it_is_allowed():
    def sentences(key):
        return [[{"form": "dogs", key: "NOUN"}, {"form": "bark", key: "VERB"}]] * 3

    def dicts(prefix):
        return [{f"{prefix}{i % 2}": 1} for i in range(30)]

    for features, X, y, other, cause in [
        ("dependency", sentences("upos"), [[2, 0]] * 3, sentences("upostag"), "UPOS is missing"),
        ("multiclass", dicts("a"), [0, 1] * 15, dicts("b"), "none of its 2 features"),
    ]:
        fitted = ssvm.StructuredSVM(features).fit(X, y)
        for model in pickle.loads(pickle.dumps(fitted)), fitted:
            with pytest.raises(ValueError, match=cause):
                model.predict(other)
            with pytest.warns(UserWarning, match=cause):
                assert len(model.set_params(settings={"data.if_mismatch": "warn"}).predict(other)) == len(other)


def test_an_empty_sentence_has_the_empty_output_and_teaches_nothing():
    words, tags = [["Ada", "left"], ["we", "saw", "Oslo"]], [["B-PER", "O"], ["O", "O", "B-LOC"]]
    plain = ssvm.StructuredSVM("chain").fit(words, tags)
    words, tags = [[], words[0], [], words[1]], [[], tags[0], [], tags[1]]
    model = ssvm.StructuredSVM("chain").fit(words, tags, sample_weight=[5, 1, 5, 1])
    assert model.primal_ == plain.primal_
    assert model.predict(words) == model.predict(words, given=tags) == tags
    assert [outputs[0][0] for outputs in model.predict_top(words, 2)] == tags
    assert [scores.shape for scores in model.decision_function(words)] == [(0, 3), (2, 3), (0, 3), (3, 3)]
    assert model.score(words, tags) == 1
    assert model.predict([[]]) == [[]]


def test_an_empty_row_is_no_empty_sentence():
    with pytest.raises((ValueError, TypeError)):
        ssvm.StructuredSVM().fit(np.eye(2), [0, 1]).predict([[], [1.0, 2.0]])
    with pytest.raises((ValueError, TypeError)):
        ssvm.StructuredSVM().fit([[], [1.0, 0.0], [0.0, 1.0]], [0, 0, 1])


def test_tokens_that_may_be_columns_or_attributes_are_refused():
    tokens, tags = [["Ada", "N"], ["left", "V"]], [["B-PER", "O"]]
    with pytest.raises(ValueError, match="give a tuple for the one, or a set for the other"):
        ssvm.StructuredSVM("chain").fit([tokens], tags)
    for kind in tuple, set:
        sentences = [list(map(kind, tokens))]
        assert ssvm.StructuredSVM("chain").fit(sentences, tags).predict(sentences) == tags


def test_a_model_may_have_no_support_vectors():
    model = ssvm.SVC(kernel="rbf")
    with warnings.catch_warnings(action="ignore"):
        model.fit(np.zeros((6, 2)), [0, 1, 2] * 2)
    assert model.dual_coef_.shape == (3, len(model.support_vectors_))


@pytest.mark.parametrize("given", [None, [0, 1, 0, 0, 1]])
def test_the_best_subsets_are_those_of_brute_force(given):
    model = ssvm.StructuredSVM("subset").fit([X], [(X[:, 0] > 0).astype(int)])
    scores = X[:5] @ model.coef_[0] + model.intercept_[0]
    subsets = [y for y in itertools.product([0, 1], repeat=5) if (np.array(y) >= (given or 0)).all()]
    subsets.sort(key=lambda y: -scores @ y)
    found = model.predict_top([X[:5]], 40, given and [given])[0]
    assert [tuple(y) for y, _ in found] == subsets


def test_a_graph_needs_the_edge_features_that_it_was_trained_on():
    edges = np.c_[np.arange(29), np.arange(1, 30)]
    graphs = [[(X, edges)], [(X, edges, np.ones((29, 1)))], [(X, edges, np.ones((29, 2)))], [X]]
    for trained, given in itertools.permutations(graphs, 2):
        with pytest.raises((TypeError, ValueError), match="edges"):
            ssvm.StructuredSVM().fit(trained, [y]).predict(given)
    with pytest.raises(ValueError, match=r"example 0: .* y\.ravel"):
        ssvm.StructuredSVM("graph").fit(graphs[0], [y.reshape(5, 6)])


def test_a_transition_that_the_scheme_forbids_is_minus_infinity():
    X, Y = [["Ada", "saw", "New", "York"], ["in", "York"]], [["B-PER", "O", "B-LOC", "I-LOC"], ["O", "B-LOC"]]
    model = ssvm.StructuredSVM("chain").fit(X, Y)
    forbidden = {(model.classes_[a], model.classes_[b]) for a, b in np.argwhere(np.isinf(model.pairwise_coef_))}
    assert forbidden == {("O", "I-LOC"), ("B-PER", "I-LOC")}


def test_a_c_that_is_far_too_small_for_the_targets_is_named():
    X = np.random.default_rng(0).normal(size=(300, 3))
    y = 250000 + X @ [60000, -30000, 20000]
    with pytest.warns(UserWarning, match="c is in the targets' unit"):
        ssvm.SVR().fit(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert ssvm.SVR(C=50000).fit(X, y).score(X, y) > 0.99


def test_cells_that_are_no_text_and_no_number_are_refused_by_their_cause():
    pandas = pytest.importorskip("pandas")
    with pytest.raises(ValueError, match="row 0 of the column 'a' holds an array"):
        ssvm.SVC().fit(pandas.DataFrame({"a": [np.ones(2), np.zeros(2)]}), [0, 1])
    with pytest.raises(UnicodeEncodeError):
        ssvm.SVC().fit(pandas.DataFrame({"a": ["x\ud800", "y"]}, dtype=object), [0, 1])
    with pytest.raises(UnicodeEncodeError):
        ssvm.StructuredSVM("chain").fit([["x\ud800", "y"]], [["a", "b"]])


def test_a_matrix_of_the_words_true_and_false_is_one_of_indicators():
    X, Y = [[0, 1], [1, 0]] * 3, np.array([["TRUE", "FALSE", "TRUE"], ["FALSE", "TRUE", "TRUE"]] * 3)
    assert ssvm.StructuredSVM("multilabel").fit(X, Y).predict(X[:2]).tolist() == [[1, 0, 1], [0, 1, 1]]


def test_a_polars_frame_gives_the_model_of_a_pandas_frame():
    polars, pandas = pytest.importorskip("polars"), pytest.importorskip("pandas")
    columns = {"x": [0.5, None, 2.0, 3.0, 0.1, 2.5], "kind": ["a", "b", None, "b", "a", "b"]}
    y = [0, 0, 1, 1, 0, 1]
    for make in ssvm.SVC, lambda: ssvm.StructuredSVM("multiclass"):
        ours, theirs = (make().fit(library.DataFrame(columns), y) for library in (polars, pandas))
        assert ours.primal_ == theirs.primal_
        assert list(ours.predict(polars.DataFrame(columns))) == list(theirs.predict(pandas.DataFrame(columns)))
    ours, theirs = (ssvm.StructuredSVM("chain").fit([library.DataFrame(columns)], [y]) for library in (polars, pandas))
    assert ours.primal_ == theirs.primal_
