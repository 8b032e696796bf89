"""The batch, which an export at 1 hides, and which a run can find."""

import numpy as np
import pytest
from exports import assert_freed, assert_same, attention, axes, export, vit

import primcheck as pc
from primcheck.repair import walk


def recurrent(b):
    return export(
        f"float[{b},5,3] x",
        's = Transpose <perm = [1, 0, 2]> (x)  o, y = GRU <hidden_size = 2> (s, w, r, "", "", start)',
        w=(1, 6, 3), r=(1, 6, 2), start=np.tile(np.float32([0.5, -1]), (1, b, 1)),
    )  # fmt: skip


def windows(b):
    return export(
        f"float[{b},8,3] x",
        "w = Reshape (x, cut)  m = Add (w, mask)  s = Softmax <axis = 1> (m)  y = Reshape (s, back)",
        cut=[2 * b, 4, 3], back=[b, 8, 3],
        mask=np.tile(np.arange(8, dtype=np.float32).reshape(2, 4, 1) ** 2 / 9, (b, 1, 1)),
    )  # fmt: skip


def twins(b):
    return export(
        f"float[{b},4] x",
        """n = Neg (x)  j = Concat <axis = 0> (x, n)  e = Exp (j)
        p = Slice (e, zero, one)  q = Slice (e, one, two)  y = Sub (p, q)""",
        zero=[0], one=[b], two=[2 * b],
    )  # fmt: skip


def halves(b):
    return export(
        f"float[{b},4] x",
        "n = Neg (x)  j = Concat <axis = 0> (x, n)  p, q = Split (j, parts)  y = Max (p, q)",
        parts=[b, b],
    )


def best_rows(b):
    """A simplifier drops the addition of an offset that is 0."""
    offset = "f = Add (i, starts)" if b > 1 else "f = Identity (i)"
    return export(
        f"float[{b},5,3] x",
        f"""s = ReduceSum <keepdims = 0> (x, last)  v, i = TopK (s, k)  {offset}
        r = Flatten <axis = 2> (x)  y = Gather (r, f)""",
        last=[2], k=[2], starts=5 * np.arange(b).reshape(b, 1),
    )  # fmt: skip


def best_token(b):
    """`x[arange(b), best]`, where a range of one element looks like any other constant."""
    return export(
        f"float[{b},5] x",
        "i = ArgMax <axis = 1> (x)  c = Concat <axis = 1> (rows, i)  y = GatherND (x, c)",
        rows=np.arange(b).reshape(b, 1),
    )


def elements(b):
    return export(f"float[{b},4] x", "y = GatherElements <axis = 1> (x, table)", table=np.tile([3, 0, 1], (b, 1)))


def coordinates(b):
    table = np.stack(np.meshgrid(np.arange(b), [3, 0, 1], indexing="ij"), -1)
    return export(f"float[{b},4] x", "y = GatherND (x, table)", table=table)


def flat_table(b):
    table = 4 * np.arange(b).reshape(b, 1) + [3, 0, 1]
    return export(f"float[{b},4] x", "f = Reshape (x, flat)  y = Gather (f, table)", flat=[-1], table=table)


def assignment(b):
    table = np.stack(np.meshgrid(np.arange(b), [1, 2], indexing="ij"), -1)
    return export(f"float[{b},4] x", "y = ScatterND (x, table, new)", table=table, new=np.full((b, 2), 7, np.float32))


def levels(b):
    """Both the fold and the output hide the batch behind a -1."""
    return export(
        f"float[{b},3,4] x", "p = Reshape (x, rows)  q = Relu (p)  y = Concat <axis = 1> (p, q)", rows=[b, -1, 2]
    )


def grid(b):
    return export(f"float[{b},2,3] x", "y = AffineGrid (x, size)", 20, size=[b, 1, 4, 5])


def assignment_to_zeros(b):
    return export(
        f"float[{b},1,3] x",
        "y = ScatterND (zeros, places, x)",
        zeros=np.zeros((b, 1, 5), np.float32),
        places=np.moveaxis(np.indices((b, 1, 3)), 0, -1),
    )


@pytest.mark.parametrize("exported", [1, 2])
@pytest.mark.parametrize(
    "source",
    [
        lambda b: attention(b, 5), lambda b: vit(b, 4),
        recurrent, windows, twins, halves, best_rows, best_token,
        elements, coordinates, flat_table, assignment, assignment_to_zeros, levels, grid,
    ],
)  # fmt: skip
def test_the_freed_model_equals_an_export_at_another_batch(source, exported):
    assert_freed(source, "x:batch", [exported], [1], [3], [5])


def test_a_model_that_mixes_its_samples_is_refused():
    model = export("float[1,4] x", "m = ReduceMean (x, first)  y = Sub (x, m)", first=[0])
    with pytest.raises(pc.RefusalError, match="does not keep the samples of `batch` apart"):
        pc.fix(model, dynamic=axes("x:batch"))


def test_mixing_that_no_shape_shows_is_found_by_the_run():
    with pytest.raises(pc.RefusalError, match=r"did not pass its verification.*`y` differs"):
        pc.fix(export("float[2,4] x", "y = LpNormalization <axis = 0> (x)"), dynamic=axes("x:batch"))


MIXING_UNSEEN = {
    "works along an axis that holds `batch`": export(
        "int64[1,5] x",
        "e = Equal (x, end)  c = Cast <to = 6> (e)  f = Reshape (c, flat)  k = CumSum (f, last)  y = Reshape (k, back)",
        outputs="int32[] y", end=50256, flat=[5], last=-1, back=[1, 5],
    ),
    "in its graph": export(
        "float[1,4] x, int64 rate",
        """c = Equal (rate, usual)  y = If (c) <else_branch = a () => (float[] v) { v = Relu (x) },
            then_branch = b () => (float[] u) { s = Softmax <axis = 0> (x)  u = Relu (s) }>""",
        usual=16000,
    ),
    "does not keep the samples": export("float[1,4] x", "y = Slice (x, zero, many, zero)", zero=[0], many=[64]),
    "is a constant, float32": export(
        "float[2,4] x", "y = Relu (x)  z = Identity (p)", outputs="float[] y, float[] z", p=np.zeros((2, 4), "f")
    ),
    "is a constant, int64": export(
        "float[1,4] x", "y = Relu (x)  z = Identity (shape)", outputs="float[] y, int64[] z", shape=[1, 4]
    ),
}  # fmt: skip


@pytest.mark.parametrize("reason", MIXING_UNSEEN)
def test_what_a_run_on_random_inputs_would_miss_is_refused(reason):
    with pytest.raises(pc.RefusalError, match=reason):
        pc.fix(MIXING_UNSEEN[reason], dynamic=axes("x:batch"))


def test_an_output_that_random_inputs_do_not_move_is_not_called_verified():
    model = export("int64[1,5] x", "y = Equal (x, end)", outputs="bool[] y", end=50256)
    assert any(
        "the same for all the random inputs" in line for line in pc.fix(model, dynamic=axes("x:batch")).unverified
    )


def test_it_is_said_when_a_first_axis_was_taken_for_a_batch():
    fixed = pc.fix(export("float[1,4] x", "y = Relu (x)"), dynamic=axes("x:n"))
    assert ["taken for a batch" in line for line in fixed.unverified] == [True]


def test_a_first_axis_with_another_name_need_not_be_a_batch():
    assert_freed(lambda n: export(f"float[{n},4] x", "y = Softmax <axis = 0> (x)"), "x:points", [5], [2], [9])


def test_a_wrong_edit_is_caught_by_the_verification(monkeypatch, tmp_path):
    def batch_first(step):
        """The folk remedy. The shapes fit, and the samples are shuffled."""
        step.set_integers(1, "shape", [-1, 3, 4] if step.node.value == "y" else [-1, 4])

    monkeypatch.setitem(walk._RULES, "Reshape", batch_first)
    nodes = "s = Transpose <perm = [1, 0, 2]> (x)  r = Reshape (s, rows)  y = Reshape (r, back)"
    with pytest.raises(pc.RefusalError, match="did not pass its verification"):
        pc.fix(
            export("float[1,3,4] x", nodes, rows=[3, 4], back=[1, 3, 4]), tmp_path / "out.onnx", dynamic=axes("x:batch")
        )
    assert not list(tmp_path.iterdir())


def test_an_input_that_stays_fixed_is_named():
    model = export("float[1,4] x, float[1,2] state", "y = Concat <axis = 1> (x, state)")
    with pytest.raises(pc.RefusalError, match="axis 0 of the input `state`") as refusal:
        pc.fix(model, dynamic=axes("x:batch"))
    assert "--dynamic 'state[0]=batch'" in refusal.value.help


def test_a_constant_that_differs_between_samples_is_named():
    with pytest.raises(pc.RefusalError, match="tied to weight `bias`"):
        pc.fix(export("float[3,4] x", "y = Add (x, bias)", bias=(3, 4)), dynamic=axes("x:batch"))


def test_a_batch_is_not_guessed_in_a_model_that_cannot_be_run():
    model = export("float[1,4] x", "n = RandomNormalLike (x)  s = Add (x, n)  y = Reshape (s, to)", to=[1, 2, 2])
    with pytest.raises(pc.RefusalError, match="draws random numbers"):
        pc.fix(model, dynamic=axes("x:batch"))


def declared(model, **names):
    for axis, name in names.items():
        model.graph.input[0].type.tensor_type.shape.dim[int(axis[1:])].dim_param = name
    return model


@pytest.mark.parametrize("source", [lambda b: vit(b, 4), levels])
def test_with_no_axes_given_those_that_are_declared_dynamic_are_freed(source):
    assert_same(pc.fix(declared(source(1), _0="batch")).model, source(3))


def test_a_declared_axis_that_weights_tie_stays_and_is_named():
    fixed = pc.fix(declared(vit(1, 4), _0="batch", _2="side", _3="side"))
    assert_same(fixed.model, vit(3, 4))
    assert [notice for notice in fixed.notices if "`side` stays" in notice and "`positions`" in notice]


def test_a_batch_is_freed_beside_an_axis_that_is_free_already():
    def source(b, t):
        return export(f"float[{b},{t},4] x", "h = Reshape (x, heads)  y = Softmax <axis = 1> (h)", heads=[b, -1, 2, 2])

    assert_same(pc.fix(source(1, "seq"), dynamic=axes("x:batch")).model, source(3, 5))


def test_a_function_is_inlined_so_that_its_constants_can_be_mended():
    from onnx import parser

    text = """<ir_version: 10, opset_import: ["": 18, "my": 1]>
    g (float[B,4] x) => (float[B,2,2] y) { y = my.fold (x) }
    <domain: "my", opset_import: ["": 18]>
    fold (x) => (y) { to = Constant <value = int64[3] {B, 2, 2}> ()  y = Reshape (x, to) }"""
    assert_freed(lambda b: parser.parse_model(text.replace("B", str(b))), "x:batch", [1], [4])
