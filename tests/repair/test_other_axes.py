"""Lengths, heights and widths. No run can test these, so only what has one reading is rewritten."""

import numpy as np
import pytest
from exports import assert_freed, assert_same, attention, axes, export, vit

import primcheck as pc


def test_a_sequence_gets_its_triangle():
    fixed = assert_freed(attention, "x:batch,seq", [1, 5], [2, 3], [3, 9])
    assert [edit.text for edit in fixed.edits if edit.op == "Add"] == ["`mask` [5, 5] -> [seq, seq], a triangle"]
    assert any("source model" in line and "`seq`" in line for line in fixed.unverified)


def tokens(h, w):
    return export(
        f"float[1,2,{h},{w}] x",
        "f = Reshape (x, flat)  s = Softmax (f)  r = Reshape (s, back)  y = Conv (r, k)",
        flat=[1, 2, h * w], back=[1, 2, h, w], k=(2, 2, 3, 3),
    )  # fmt: skip


def skip_connection(h, w):
    return export(
        f"float[1,2,{h},{w}] x",
        'd = Conv <strides = [2, 2]> (x, k)  u = Resize (d, "", "", to)  y = Concat <axis = 1> (x, u)',
        k=(2, 2, 2, 2), to=[1, 2, h, w],
    )  # fmt: skip


def gate(h, w):
    return export(
        f"float[1,2,{h},{w}] x", "m = GlobalAveragePool (x)  e = Expand (m, to)  y = Mul (x, e)", to=[1, 2, h, w]
    )


def anchors(h, w):
    """Two levels, each with a grid of cell centres and a stride."""
    levels = [(h, w), (h // 2, w // 2)]
    cells = [np.indices(level)[::-1].reshape(2, -1) + 0.5 for level in levels]
    return export(
        f"float[1,2,{h},{w}] x",
        """d = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x)  p = Reshape (x, flat)  q = Reshape (d, flat)
        j = Concat <axis = 2> (p, q)  a = Add (j, grid)  y = Mul (a, strides)""",
        flat=[1, 2, -1], grid=np.concatenate(cells, 1).astype(np.float32),
        strides=np.repeat(np.float32([4, 8]), [each.shape[1] for each in cells]),
    )  # fmt: skip


def strips(h, w):
    return export(
        f"float[1,2,{h},{w}] x",
        """r = ReduceMean <keepdims = 0> (x, three)  c = ReduceMean <keepdims = 0> (x, two)
        j = Concat <axis = 2> (r, c)  s = Softmax (j)  y, z = Split <axis = 2> (s, parts)""",
        outputs="float[] y, float[] z", two=[2], three=[3], parts=[h, w],
    )  # fmt: skip


@pytest.mark.parametrize("source", [tokens, skip_connection, gate, anchors, strips])
def test_a_square_export_tells_height_from_width(source):
    assert_freed(source, "x:_,_,h,w", [8, 8], [6, 10], [13, 7])


def windows(t):
    return export(
        f"float[1,{t},2] x",
        "w = Reshape (x, cut)  b = Add (w, bias)  s = Softmax <axis = 1> (b)  y = Reshape (s, back)",
        cut=[t // 4, 4, 2], bias=(4, 2), back=[1, t, 2],
    )  # fmt: skip


def table_rows(t):
    return export(f"float[1,{t},2] x", "p = Gather (table, rows)  y = Add (x, p)", table=(32, 2), rows=list(range(t)))


def table_cut(t):
    return export(f"float[1,{t},2] x", "p = Slice (table, zero, end)  y = Add (x, p)", table=(32, 2), zero=[0], end=[t])


def last_step(t):
    return export(f"float[1,{t},2] x", "y = Gather <axis = 1> (x, last)", last=np.int64(t - 1))


def cropped(t):
    nodes = "p = Pad (x, pads)  s = Slice (p, zero, end, one)  y = Sub (x, s)"
    return export(f"float[1,{t},2] x", nodes, pads=[0, 2, 0, 0, 0, 0], zero=[0], one=[1], end=[t])


def repeated(t):
    nodes = "m = ReduceMax (x, one)  r = Tile (m, times)  y = Concat <axis = 2> (x, r)"
    return export(f"float[1,{t},2] x", nodes, one=[1], times=[1, t, 1])


def padding_mask(t):
    """The rows of the mask come from a constant, two nodes before they are needed."""
    return export(
        f"float[1,{t},2] x",
        """k = Transpose <perm = [0, 2, 1]> (x)  a = MatMul (x, k)  c = ReduceSum (k, one)
        m = Mul (rows, c)  y = Add (a, m)""",
        one=[1], rows=np.ones((1, t, 1), np.float32),
    )  # fmt: skip


def columns(t):
    return export(f"float[1,{t},2] x", "y = GatherElements <axis = 2> (x, swap)", swap=np.tile([1, 0], (1, t, 1)))


def recurrent(t):
    nodes = 's = Transpose <perm = [1, 0, 2]> (x)  o, y = GRU <hidden_size = 2> (s, w, r, "", lengths)'
    return export(f"float[1,{t},2] x", nodes, w=(1, 6, 2), r=(1, 6, 2), lengths=np.int32([t]))


@pytest.mark.parametrize(
    "source", [windows, table_rows, table_cut, last_step, cropped, repeated, padding_mask, columns, recurrent]
)
def test_the_freed_model_equals_an_export_at_another_length(source):
    assert_freed(source, "x:_,seq", [12], [8], [20])


def test_the_start_of_each_sample_in_a_flat_index_follows_the_length():
    def source(b, t):
        nodes = "i = ArgMax <axis = 1> (x)  j = Add (i, starts)  f = Reshape (x, flat)  y = Gather (f, j)"
        return export(f"float[{b},{t}] x", nodes, starts=t * np.arange(b).reshape(b, 1), flat=[-1])

    assert_freed(source, "x:batch,seq", [2, 5], [3, 8])


def test_a_number_that_equals_a_size_is_left_and_named():
    fixed = pc.fix(export("float[1,12] x", "y = Mul (x, gain)", gain=np.float32(12)), dynamic=axes("x:_,seq"))
    assert any("`gain`" in line for line in fixed.unverified)


def test_the_limit_of_a_table_becomes_a_condition():
    report = pc.fix(table_rows(12), dynamic=axes("x:_,seq")).report
    assert report.accepts(seq=32) and not report.accepts(seq=33)


def test_a_mask_over_a_cache_keeps_its_diagonal():
    def source(past, new):
        return export(
            f"float[{past},2] cache, float[{new},2] x, float[{new},2] place",
            """q = Add (x, place)  k = Concat <axis = 0> (cache, q)  t = Transpose (k)
            a = MatMul (q, t)  y = Mul (a, mask)""",
            mask=np.tri(new, past + new, past, np.float32),
        )

    assert_freed(source, "cache:past x:seq place:seq", [5, 3], [2, 4], [7, 1])


def test_an_axis_may_be_an_expression_of_others():
    def source(m, n):
        inputs = f"float[1,{m}] a, float[1,{n}] b, float[1,{m + n}] c"
        return export(inputs, "j = Concat <axis = 1> (a, b)  r = Reshape (c, to)  y = Add (j, r)", to=[m + n])

    assert_freed(source, "a:_,m b:_,n c:_,m+n", [3, 4], [5, 2])


def test_the_exported_size_of_a_declared_axis_is_worked_out_or_asked_for():
    def relabelled(model):
        for dim, name in zip(model.graph.input[0].type.tensor_type.shape.dim[2:], "hw", strict=True):
            dim.dim_param = name
        return model

    assert_same(pc.fix(relabelled(skip_connection(8, 8))).model, skip_connection(6, 10))
    with pytest.raises(pc.RefusalError, match="does not say what `h` was"):
        pc.fix(relabelled(tokens(4, 9)))
    assert_same(pc.fix(relabelled(tokens(4, 9)), dims={"h": 4, "w": 9}).model, tokens(5, 6))


SEQUENCE = "float[1,12,2] x"
IMAGE = "float[1,12,12,2] x"
REFUSED = {
    "tied to weight `w`": export(SEQUENCE, "y = MatMul (w, x)", w=np.ones((3, 12), np.float32)),
    "tied to weight `positions`": export(SEQUENCE, "y = Add (x, positions)", positions=(12, 2)),
    "tied to weight `ramp`": export(SEQUENCE, "y = Add (x, ramp)", ramp=np.arange(12, dtype=np.float32)[::-1, None]),
    "tied to weight `unit`": export(SEQUENCE, "y = Add (x, unit)", unit=np.arange(12, dtype=np.float32)[:, None] / 16),
    "tied to weight `share`": export(SEQUENCE, "y = Mul (x, share)", share=np.full((12, 1), 1 / 12, np.float32)),
    "the results differ": export(SEQUENCE, "w = Reshape (x, cut)  y = ReduceMax (w, two)", cut=[1, 3, 4, 2], two=[2]),
    "does not show entry 0 of the ends": export(SEQUENCE, "y = Slice (x, zero, end, one)", zero=[0], one=[1], end=[9]),
    "does not show the size of axis 1": export(SEQUENCE, 'y = Resize (x, "", "", to)', to=[1, 36, 2]),
    "not a range": export(SEQUENCE, "y = Gather <axis = 1> (x, order)", order=list(range(12))[::-1]),
    "its number of terms": export(SEQUENCE, "s = ReduceSum (x, one)  y = Div (s, n)", one=[1], n=np.float32(12)),
    "is a constant": export(SEQUENCE, "y = Relu (x)  z = Identity (p)", outputs="float[] y, float[] z", p=(12, 4)),
    "was 1 at the export": export("float[1,1,2] x", "y = Add (x, position)", position=(1, 2)),
    "position": export(f"{SEQUENCE}, float[1,1,2] new", "r = Mul (new, turn)  y = Concat <axis = 1> (x, r)", turn=(2,)),
    "pooling to a fixed size": export(
        "float[1,12,12] x",
        """t = Transpose <perm = [0, 2, 1]> (x)  p = AveragePool <kernel_shape = [4], strides = [4]> (t)
        y = Resize (p, "", "", to)""",
        to=[1, 12, 12],
    ),
    "covers the whole axis": export(
        "float[1,12,12] x", "t = Transpose <perm = [0, 2, 1]> (x)  y = MaxPool <kernel_shape = [12]> (t)"
    ),
    "divides a position": export(SEQUENCE, "i = ArgMax <axis = 1> (x)  y = Mod (i, n)", outputs="int64[] y", n=[12]),
    "stays 12": export(SEQUENCE, "m = ReduceMax (x, one)  y = Add (m, picture)", one=[1], picture=(1, 12, 2)),
    "makes 12 turns": export(
        SEQUENCE,
        """y = Loop (n, "", h) <body = b (int64 i, bool c, float[1,2] v) => (bool d, float[1,2] w) {
            d = Identity (c)  g = Gather <axis = 1> (x, i)  w = Add (v, g) }>""",
        n=12,
        h=(1, 2),
    ),
    "`share` scales a sum": export(
        SEQUENCE, "d = Mul (x, share)  y = ReduceSum (d, one)", one=[1], share=np.float32(1 / 12)
    ),
    "`all` scales a sum": export(
        SEQUENCE, "t = Transpose <perm = [0, 2, 1]> (x)  g = MatMul (t, x)  y = Div (g, all)", all=np.float32(24)
    ),
    "its length of 12": export(SEQUENCE, "y = DFT <axis = 1> (x, n)", n=12),
    "an output for each position": export(
        SEQUENCE, "y, a, b, c, d, e, f, g, h, i, j, k = Split <axis = 1, num_outputs = 12> (x)"
    ),
    "may be a fixed size or seq": export(SEQUENCE, 'y = Resize (x, "", "", to)', to=[1, 12, 2]),
    "size of the image": export(
        IMAGE,
        "t = Transpose <perm = [0, 3, 1, 2]> (x)  g = Div (x, last)  y = GridSample (t, g)",
        last=np.float32(11),
    ),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_has_no_one_reading_is_refused(reason):
    with pytest.raises(pc.RefusalError, match=reason):
        pc.fix(REFUSED[reason], dynamic=axes("x:_,seq"))


def test_learned_positions_tie_the_size_of_an_image():
    with pytest.raises(pc.RefusalError, match=r"`h` is tied to weight `positions`, float32\[1, 17, 4\]"):
        pc.fix(vit(1, 8), dynamic=axes("x:batch,_,h,w"))


def test_a_flip_covers_the_whole_axis():
    def source(n):
        return export(
            f"float[1,{n}] x", "y = Slice (x, last, end, one, back)", last=[n - 1], end=[-n - 1], one=[1], back=[-1]
        )

    assert_freed(source, "x:_,seq", [8], [5], [12])


def test_a_flat_index_in_floats_is_not_extended_with_its_old_stride():
    model = export("float[1,4,6] x", "y = Add (x, index)", index=np.arange(24, dtype=np.float32).reshape(4, 6))
    with pytest.raises(pc.RefusalError, match="tied to weight `index`"):
        pc.fix(model, dynamic=axes("x:_,h,w"))


DOUBTED = {
    "from seq - 1 only by chance": export(SEQUENCE, "y = Div (x, n)", n=np.float32(11)),
    "from the square root of seq": export(SEQUENCE, "y = Div (x, n)", n=np.float32(12**0.5)),
    "may have fixed it at 12": export(SEQUENCE, "y = Slice (x, zero, end, one)", zero=[0], one=[1], end=[12]),
    "pooling to a fixed size": export(
        SEQUENCE, "t = Transpose <perm = [0, 2, 1]> (x)  y = AveragePool <kernel_shape = [6], strides = [6]> (t)"
    ),
    "not SAME padding": export(
        SEQUENCE,
        "t = Transpose <perm = [0, 2, 1]> (x)  p = Pad (t, pads)  y = Conv <strides = [2]> (p, k)",
        pads=[0, 0, 0, 0, 0, 1],
        k=(2, 2, 3),
    ),
}


@pytest.mark.parametrize("doubt", DOUBTED)
def test_a_lesser_coincidence_is_listed_as_not_verified(doubt):
    assert any(doubt in line for line in pc.fix(DOUBTED[doubt], dynamic=axes("x:_,seq")).unverified)
