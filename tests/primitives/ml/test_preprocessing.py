import onnx.parser
import pytest

import primcheck as pc


def check(inputs, node):
    header = '<ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 3]>'
    model = onnx.parser.parse_model(f"{header} g ({inputs}) => (float y) {{ y = ai.onnx.ml.{node} }}")
    model.graph.output[0].ClearField("type")
    return pc.check(model)


def test_a_dictionary_becomes_a_row_as_wide_as_the_vocabulary():
    report = check("map(string, double) x", 'DictVectorizer<string_vocabulary = ["a", "b"]>(x)')
    assert report.outputs["y"] == pc.AbstractTensor((1, 2), "float64")


def test_the_width_of_a_dense_map_waits_on_data():
    assert check("map(int64, float) x", "CastMap(x)").outputs["y"].waits_on_data
    sparse = check("map(int64, float) x", 'CastMap<map_form = "SPARSE", max_map = 7, cast_to = "TO_INT64">(x)')
    assert sparse.outputs["y"] == pc.AbstractTensor((1, 7), "int64")


def test_a_scaler_fixes_the_number_of_features():
    report = check("float[n, k] x", "Scaler<scale = [1.0, 2.0], offset = [0.0, 0.0]>(x)")
    assert [k for k in range(5) if report.accepts(n=3, k=k)] == [2]


@pytest.mark.parametrize(
    ("inputs", "node", "code"),
    [
        ("map(int64, float) x", 'DictVectorizer<string_vocabulary = ["a"]>(x)', "dtype-mismatch"),
        ("float[2] x", "CastMap(x)", "argument-kind"),
        ("float[2] x", "LabelEncoder<keys_int64s = [1], values_int64s = [2]>(x)", "unsupported-dtype"),
        ("int64[2] x", "LabelEncoder<keys_int64s = [1], values_int64s = [2, 3]>(x)", "invalid-attribute"),
        ("float[2, 1] a, float[3, 1] b", "FeatureVectorizer<inputdimensions = [1, 1]>(a, b)", "dim-mismatch"),
        ("float[2, 2] x", "LinearRegressor<coefficients = [1.0, 2.0, 3.0], targets = 2>(x)", "invalid-attribute"),
    ],
)
def test_refusals(inputs, node, code):
    assert [each.code for each in check(inputs, node).diagnostics] == [code]
