"""ONNX's own node tests, checked and run, and the page that shows the coverage.

After a change, rewrite the page with: PRIMCHECK_WRITE_DOCS=1 pytest tests/formats/onnx/test_node_cases.py
"""

import os
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases

import primcheck as pc
from primcheck.api import backend
from primcheck.formats.onnx.operators import known_operators
from primcheck.formats.onnx.table import MICROSOFT, ML, NEWEST_OPSETS
from primcheck.formats.onnx.tensors import DTYPES

PAGE = Path(__file__).parents[3] / "docs" / "onnx-operators.md"
PAGE_ONNX_VERSION = "1.24"
NO_KERNEL = "`ai.onnx.ml` has rules only"
# Why some of an operator's tests are not met. A gap that is not listed here fails the test.
GAPS = {
    "AffineGrid": "the expansion squeezes without axes, so a rank depends on the data",
    "ArrayFeatureExtractor": NO_KERNEL,
    "Attention": "one float16 expansion rounds one unit differently",
    "AveragePool": "with `ceil_mode`, one case counts the overhang as padding; ONNX Runtime does not either",
    "Bernoulli": "the expected values come from one random generator",
    "Binarizer": NO_KERNEL,
    "ImageDecoder": "images are not decoded",
    "LabelEncoder": NO_KERNEL,
    "LogCumSumExp": "the expansion loops with an offset that doubles, and only linear growth is solved",
    "LogSoftmax": "the expansion loses the small values that the expected ones keep",
    "Loop": "a slice is empty on late iterations, and the body's declared shape is not trusted",
    "SequenceMap": "the expansion adds items of input sequences, whose sizes are not known to agree",
    "TreeEnsemble": NO_KERNEL,
}


def test_the_tables_cover_the_installed_schemas():
    """After an upgrade of onnx this lists what is new. Look at each, and then raise NEWEST_OPSETS."""
    known = known_operators()
    missing = [
        f"{schema.name}-{schema.since_version}"
        for schema in onnx.defs.get_all_schemas_with_history()
        if schema.domain in NEWEST_OPSETS
        and ((schema.domain, schema.name) not in known or schema.since_version > NEWEST_OPSETS[schema.domain])
    ]
    assert sorted(missing) == []


def test_node_cases_are_checked_soundly_and_precisely_and_run():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = collect_testcases(None)
    by_name = {case.name: case for case in cases}
    tallies, unexplained = defaultdict(Counter), []
    for case in cases:
        inputs, outputs = ([as_array(each) for each in part] for part in case.data_sets[0])
        operator = subject_of(case, by_name)
        shortfalls = {"checked": check_shortfall(case, outputs), "run": run_shortfall(case, inputs, outputs)}
        tallies[operator].update(["cases", *(key for key, shortfall in shortfalls.items() if not shortfall)])
        unexplained += [f"{case.name}: {each}" for each in shortfalls.values() if each and operator not in GAPS]
    total = sum(tallies.values(), Counter())
    assert total["checked"] >= 0.99 * total["cases"], unexplained
    assert total["run"] >= 0.95 * total["cases"], unexplained
    if onnx.__version__.startswith(PAGE_ONNX_VERSION):
        assert unexplained == []
        if os.environ.get("PRIMCHECK_WRITE_DOCS"):
            PAGE.write_text(page(tallies, total), "utf-8")
        assert PAGE.read_text("utf-8") == page(tallies, total), __doc__


def as_array(value):
    if isinstance(value, list):
        return [as_array(item) for item in value]
    return (
        onnx.numpy_helper.to_array(value)
        if isinstance(value, onnx.TensorProto)
        else value
        if value is None
        else np.asarray(value)
    )


def subject_of(case, by_name):
    """The operator that a case is about, also where the case holds that operator's expansion."""
    nodes = by_name.get(case.name.partition("_expanded")[0], case).model.graph.node
    return nodes[-1].op_type


def check_shortfall(case, outputs):
    """Asserts soundness, and says what is less decided or precise than it should be."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    for output in model.graph.output:
        holder = output.type.optional_type.elem_type if output.type.HasField("optional_type") else output.type
        holder = holder.sequence_type.elem_type if holder.HasField("sequence_type") else holder
        holder.tensor_type.ClearField("shape")
    report = pc.check(model)
    assert not [d.message for d in report.diagnostics if d.is_error or d.code == "internal-error"], case.name
    shortfall = None if report.verdict in ("valid", "conditional") else f"undecided: {report.diagnostics[-1].message}"
    for peer, actual in zip(onnx.shape_inference.infer_shapes(model).graph.output, outputs, strict=True):
        inferred, theirs = report.outputs[peer.name], peer.type.tensor_type
        if isinstance(inferred, pc.AbstractTensor) and isinstance(actual, np.ndarray):
            dims = inferred.shape.to_vector()
            assert str(inferred.dtype) in ("unknown", str(DTYPES[theirs.elem_type])), case.name
            fits = len(dims) == actual.ndim and all(a in (-1, b) for a, b in zip(dims, actual.shape, strict=True))
            assert dims == [-2] or fits, case.name
            known = [dim.HasField("dim_value") for dim in theirs.shape.dim]
            if theirs.HasField("shape") and (
                dims == [-2] or any(k and d == -1 for k, d in zip(known, dims, strict=False))
            ):
                shortfall = f"{peer.name} is {inferred}, less precise than onnx.shape_inference"
    return shortfall


def run_shortfall(case, inputs, outputs):
    try:
        for actual, expected in zip(backend.prepare(case.model, verify=True).run(inputs), outputs, strict=True):
            assert_same(actual, expected, case)
    except (AssertionError, pc.CheckError) as error:
        return " ".join(str(error).split())[:200]
    return None


def assert_same(actual, expected, case):
    if expected is None:
        assert actual is None
    elif isinstance(expected, list):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, case)
    elif expected.dtype.kind in "OUS":
        assert actual.tolist() == expected.tolist()
    else:
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        # ONNX's own runner allows bfloat16 two units in the last place.
        rtol = max(case.rtol, 2**-6) if expected.dtype.name == "bfloat16" else case.rtol
        np.testing.assert_allclose(actual.astype(np.float64), expected.astype(np.float64), rtol, case.atol)


def page(tallies, total):
    def names(domain):
        return sorted(name for place, name in known_operators() if place == domain)

    rows = [
        f"| {name} | {tally['cases']} | {tally['checked']} | {tally['run']} | "
        + (GAPS[name] if min(tally["checked"], tally["run"]) < tally["cases"] else "")
        + " |"
        for name, tally in sorted(tallies.items())
    ]
    return f"""# ONNX operators

This page is generated by `tests/formats/onnx/test_node_cases.py`.

Every operator of `ai.onnx` and `ai.onnx.ml` in onnx {PAGE_ONNX_VERSION} has a rule, in each of its versions
from opset 7 on. The default domain also has NumPy kernels, apart from ImageDecoder. Any other operator gets an
`unknown-operator` warning and unknown outputs, and the check goes on; [a plugin](extending.md) can give it a rule.
Scan of opset 8 with `sequence_lens` counts as unknown.

## ONNX's node tests

Of the {total["cases"]:,} cases, {total["checked"]:,} pass as checked and {total["run"]:,} as run.
None gets a wrong shape, a wrong dtype or a false error.

- *Checked*: with the outputs' declared shapes removed, the verdict is decided and the shapes are no less precise than
  those of `onnx.shape_inference`.
- *Run*: the outputs have the expected values, and every tensor has its inferred shape.

A case that holds an operator's expansion counts under that operator.

| operator | cases | checked | run | reason for the gap |
| --- | --- | --- | --- | --- |
{chr(10).join(rows)}

Operators of the default domain that have no such case: {", ".join(n for n in names("") if n not in tallies)}.

## Rules without kernels

These can be checked, but most cannot be run.

- `ai.onnx.ml`: {", ".join(names(ML))}.
- `com.microsoft`: {", ".join(names(MICROSOFT))}.
"""
