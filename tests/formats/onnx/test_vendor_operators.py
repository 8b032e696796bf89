"""ONNX Runtime's own operators: valid nodes are changed in one place, and held against the runtime."""

import faulthandler
import os
import pickle

import attrs
import onnxruntime
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema
from runtime_nodes import RUNNABLE, X
from single_nodes import Input, f16, f32, f64, i8, i32, i64, microsoft, size_of, u8

import primcheck as pc
from primcheck.formats.onnx.operators import known_operators
from primcheck.formats.onnx.table import MICROSOFT
from primcheck.formats.onnx.vendor_attributes import ATTRIBUTES

SIZES = {"b": 2, "s": 3}
NEWEST = "onnxruntime==1.32"
SCHEMAS = {each.name: each for each in get_all_operator_schema() if each.domain == MICROSOFT}
SEARCHES = {"BeamSearch", "GreedySearch", "Sampling", "WhisperBeamSearch"}
needs_the_newest = pytest.mark.skipif(not onnxruntime.__version__.startswith("1.32."), reason="written for 1.32")


@needs_the_newest
def test_the_attributes_are_those_of_the_schemas():
    for name in {name for domain, name in known_operators() if domain == MICROSOFT} & SCHEMAS.keys() - SEARCHES:
        formals = SCHEMAS[name].attributes.items()
        wanted = {f"{key}{'' if each.required else '?'}:{each.type.name.lower()}" for key, each in formals}
        assert {text if ":" in text else f"{text}:int" for text in ATTRIBUTES.get(name, "").split()} == wanted, name


def changed(node):
    """With one input left out or of another shape, or with other outputs, or another integer attribute."""
    for index, x in enumerate(node.inputs):
        if x is None:
            continue
        yield node.replacing(index, None)
        dims = [size_of(dim, SIZES) for dim in x.dims]
        longer = [[*dims[:axis], size + 1, *dims[axis + 1 :]] for axis, size in enumerate(dims)]
        for other in () if isinstance(x.value, tuple) else ([1, *dims], dims[1:], *longer):
            yield node.replacing(index, attrs.evolve(x, dims=tuple(other)))
    yield from (attrs.evolve(node, outputs=outputs) for outputs in ("y", "yk", "y v"))
    for name, attribute in SCHEMAS[node.name.rpartition(".")[2]].attributes.items():
        yield from (node.setting(**{name: value}) for value in (0, 1, 2) if attribute.type.name == "INT")


def shapes_in_the_runtime(node):
    """None if it fails. It runs in a process of its own, since some nodes crash the runtime."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            faulthandler.disable()
            os.write(writing, pickle.dumps([result.shape for result in node.run(**SIZES)]))
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        said = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(said) if said else None


CHANGED = """
    attention-past mha-past gqa linear-attention linear-attention-shared ragged-conv delta-net delta-net-ragged
    delta-net-packed decay-gates gated-norm gated-add unfold warping moe q-moe gather-blocks
"""


@needs_the_newest
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("name", CHANGED.split())
def test_a_changed_node_is_refused_exactly_where_the_runtime_refuses_it(name):
    for node in changed(RUNNABLE[name]):
        report = pc.check(node.model(SIZES), target=NEWEST)
        if (shapes := shapes_in_the_runtime(node)) is None:
            assert report.verdict in ("invalid", "undecided"), node
            continue
        assert not report.errors, node
        for inferred, actual in zip(report.outputs.values(), shapes, strict=True):
            assert inferred.shape.static in (None, actual), node


def f8(*dims):
    return Input("float8_e4m3fn", dims)


BLOCKS, SEQUENCES = f16(9, 16, 2, 32), (i32("b + 1"), i32("b"), i32("b", 4))
PAGED = microsoft(
    "PagedAttention", f16("s", 128), f16("s", 64), f16("s", 64), BLOCKS, BLOCKS, *SEQUENCES, f16(64, 16), f16(64, 16),
    i32("s"), outputs="ykv", num_heads=4, kv_num_heads=2, do_rotary=1,
)  # fmt: skip
LATENT = microsoft(
    "PagedAttention", f16("s", 128), f16("s", 32), None, u8(9, 16, 1, 16), None, *SEQUENCES, *[None] * 6, f32(1),
    outputs="yk", num_heads=4, kv_num_heads=1, kv_cache_layout="LATENT", v_head_size=24, scale=0.5,
    k_cache_dtype="int4", k_quant_type="PER_TENSOR",
)  # fmt: skip
FP4 = microsoft("MatMulBlockQuantizedFp4Weight", f16("b", "s", 40), u8(6, 20), u8(6, 3), f32(), None, f16(6))
FP8 = microsoft("MatMulBlockQuantizedFp8Weight", f16("s", 40), f8(6, 40), f32(6, 2), f32(1), f16(6), block_size=32)


@pytest.mark.parametrize(
    ("node", "shapes"),
    [
        (PAGED, [("s", 128), BLOCKS.dims, BLOCKS.dims]),
        (PAGED.replacing(0, f16("s", 256)).replacing(1, None).replacing(2, None), [("s", 128), *[BLOCKS.dims] * 2]),
        (LATENT, [("s", 96), (9, 16, 1, 16)]),
        (FP4, [("b", "s", 6)]),
        (FP8, [("s", 6)]),
    ],
)
def test_documented_shapes_of_operators_for_a_gpu(node, shapes):
    report = pc.check(node.model(SIZES, symbolic=True))
    assert (report.verdict, [each.shape for each in report.outputs.values()]) == ("valid", shapes)


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (PAGED.replacing(4, f16(8, 16, 2, 32)), "dim-mismatch"),
        (PAGED.replacing(4, None), "arity"),
        (PAGED.replacing(7, i32(3, 4)), "dim-mismatch"),
        (PAGED.replacing(10, i32("s", value=144)), "index-out-of-range"),
        (PAGED.replacing(3, i8(*BLOCKS.dims)).replacing(4, i8(*BLOCKS.dims)), "dtype-mismatch"),
        (PAGED.setting(rotary_offset=8), "dim-mismatch"),
        (PAGED.setting(v_head_size=24), "dim-mismatch"),
        (LATENT.setting(k_cache_dtype=""), "unsupported-dtype"),
        (LATENT.setting(kv_num_heads=2), "invalid-attribute"),
        (FP4.replacing(1, u8(6, 40)), "dim-mismatch"),
        (FP4.replacing(2, u8(6, 2)), "dim-mismatch"),
        (FP8.replacing(3, f32(6)), "rank-mismatch"),
        (FP8.replacing(0, f32("s", 40)), "unsupported-dtype"),
        (RUNNABLE["ragged-conv"].replacing(2, i32(3, value=(0, 2, 4))), "invalid-value"),
        (RUNNABLE["gelu"].setting(alpah=1.0), "attribute-type"),
        (RUNNABLE["fused-conv"].setting(activation="Nope"), "invalid-attribute"),
    ],
    ids=lambda each: getattr(each, "name", each),
)
def test_what_the_documentation_rules_out_is_an_error(node, code):
    assert node.check(**SIZES).errors[0].code == code


@pytest.mark.parametrize(
    "node",
    [
        RUNNABLE["gqa"].setting(softcap=1.0),
        attrs.evolve(RUNNABLE["gqa"], inputs=(*RUNNABLE["gqa"].inputs, None, None, i64("b", "s"))),
        attrs.evolve(RUNNABLE["gqa"], outputs="ykv "),
    ],
)
def test_an_older_release_refuses_what_it_does_not_have_yet(node):
    assert not pc.check(node.model(SIZES), target=NEWEST).errors
    (error,) = pc.check(node.model(SIZES), target="onnxruntime==1.19").errors
    assert error.code == "target-load"
    assert "is the oldest that accepts it" in error.help


@pytest.mark.parametrize(("name", "minor"), [("FastGelu", 21), ("QuickGelu", 31)])
def test_an_activation_without_a_kernel_may_run_as_a_function(name, minor):
    model = microsoft(name, f64(*X.dims)).model(SIZES)
    model.ir_version = 9
    model.opset_import[0].version = 17
    verdicts = [pc.check(model, target=f"onnxruntime==1.{each}").verdict for each in (minor - 1, minor)]
    assert verdicts == ["invalid", "valid"]
