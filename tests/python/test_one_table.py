"""One table gives one model, whatever holds it."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import ssvm
from helpers import program

SETTINGS = {"data.scale": "standard", "data.words": "note"}


def random_table(random, rows):
    def with_gaps(cells):
        return pd.Series(cells).mask(random.random(rows) < 0.15)

    words = ["good", "bad, really", "it's naïve", '"so" so']
    columns = {
        "size, cm": with_gaps(random.normal(size=rows) * 10.0 ** random.integers(-3, 4)),
        "count": random.integers(-2, 3, rows),
        "colour": with_gaps(random.choice(["red", "sky blue", "grün", "it's"], rows)),
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        "note": [" ".join(random.choice(words, 3)) for _ in range(rows)],
    }
    table = pd.DataFrame({name: columns[name] for name in random.permutation(list(columns)).tolist()})
    return table.assign(kind=random.permutation(np.resize(["a", "b", "c"], rows)))


def as_arff(table):
    def quoted(text):
        return "'" + text.replace("'", "\\'") + "'"

    def cell(value):
        return "?" if pd.isna(value) else quoted(value) if isinstance(value, str) else str(value)

    types = {"day": "date yyyy-MM-dd", "note": "string", "colour": "string", "kind": "{a,b,c}"}
    header = [f"@attribute {quoted(name)} {types.get(name, 'numeric')}" for name in table]
    return "\n".join(["@relation r", *header, "@data", *(",".join(map(cell, row)) for row in table.to_numpy())])


def as_jsonl(table):
    return "\n".join(
        json.dumps({k: None if pd.isna(v) else v for k, v in row.items()}) for row in table.to_dict("records")
    )


@pytest.mark.filterwarnings("ignore:the model is no better")
@pytest.mark.parametrize("seed", range(6))
def test_csv_arff_json_lines_and_a_data_frame_agree(tmp_path, seed):
    random = np.random.default_rng(seed)
    train, test = random_table(random, 40), random_table(random, 12)
    X = test[train.columns[:-1]]
    ours = ssvm.SVC(settings=SETTINGS).fit(train.iloc[:, :-1], train.kind)
    ours.save(tmp_path / "python.h5")
    expected = pytest.approx(ours.decision_function(X), rel=1e-9, abs=1e-12)
    for write in lambda table: table.to_csv(index=False), as_arff, as_jsonl:
        for name, table in ("train", train), ("test", test):
            (tmp_path / name).write_text(write(table.astype({"day": str})))
        program("train", tmp_path / "train", "-o", tmp_path / "m.h5", "--set", "data.words=note")
        theirs = ssvm.load(tmp_path / "m.h5")
        assert theirs.primal_ == pytest.approx(ours.primal_, rel=1e-9)
        assert theirs.decision_function(test) == expected
        for model in "m.h5", "python.h5":
            scores = pd.read_csv(io.StringIO(program("predict", tmp_path / model, tmp_path / "test", "--scores")))
            assert scores.iloc[:, 1:].to_numpy() == expected


def test_a_mark_for_a_missing_value_leaves_a_column_numeric():
    table = pd.read_csv(io.StringIO("x, code, y\n" + "1, 7, a\n9, 8, b\n?, 7, a\n3, 8, a\n"), dtype=str)
    svm = ssvm.SVC(C=100).fit(table.iloc[:, :2], table.iloc[:, 2])
    assert svm.feature_names_ == ["x", " code=7", " code=8"]
    assert svm.predict(pd.DataFrame({"x": [12, None], " code": [8.0, None]}))[0] == " b"


def test_codes_match_however_pandas_has_typed_them():
    train = pd.read_csv(io.StringIO("code,y\n" + "1,a\n2,b\nX,c\n" * 10))
    svm = ssvm.SVC().fit(train[["code"]], train.y)
    assert svm.predict(pd.DataFrame({"code": [1.0, 2.0, np.nan]}))[:2].tolist() == ["a", "b"]
    assert len(svm.predict(pd.DataFrame({"code": [None]}))) == 1
    numbers = pd.DataFrame({"c": pd.Categorical([1, 2, 3] * 10)})
    assert ssvm.SVC().fit(numbers, train.y).feature_names_ == ["c=1", "c=2", "c=3"]


def test_dates_have_one_unit_and_a_gap_needs_a_model_that_met_one():
    days = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=40)})
    late = np.arange(40) >= 20
    svm = ssvm.SVC(C=100, settings={"data.scale": "standard"}).fit(days, late)
    for form in days, days.astype("datetime64[s]"), days.astype(str), days.assign(t=days.t.dt.tz_localize("UTC")):
        assert svm.score(form, late) == 1
    with pytest.raises(ValueError, match="example 1: a value is NaN"):
        svm.predict(pd.DataFrame({"t": [days.t[0], pd.NaT]}))
    with pytest.raises(ValueError, match="example 0: '5' in the column 't' is no date"):
        svm.predict(pd.DataFrame({"t": [5]}))


def test_frames_in_sequences_are_matched_by_name():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc"))
    y = (X.a > 0).to_numpy()
    chain = ssvm.StructuredSVM("chain").fit([X[:20], X[list("bca")][20:]], [y[:20], y[20:]])
    assert chain.score([X[list("cba")]], [y]) == chain.score([X.to_numpy()], [y]) > 0.9
    with pytest.raises(ValueError, match="'c' is missing"):
        chain.predict([X[list("ab")]])


def test_a_doubtful_column_warns_or_stops():
    X = pd.DataFrame({"id": range(8), "x": [0.5, -1] * 4})
    with pytest.warns(UserWarning, match="'id' only counts the rows"):
        svm = ssvm.SVC().fit(X, [0, 1] * 4)
    assert svm.predict(X).tolist() == [0, 1] * 4
    with pytest.raises(ValueError, match=r"data\.words"):
        ssvm.SVC().fit(X.assign(id=[f"a long and different text, number {n}" for n in range(8)]), [0, 1] * 4)
