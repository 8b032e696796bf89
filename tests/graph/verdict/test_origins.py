"""Where a clashing size is traced back to."""

from onnx_text import model_of

import primcheck as pc


def test_a_size_that_is_short_by_an_empty_part_is_traced_to_that_part():
    model = model_of("""g (float[1,3,4,4] x) => (float[] y)
        <int64[1] start = {2}, int64[1] end = {2}, int64[2] area = {8, 8}> {
        shape = Shape (x)  leading = Slice (shape, start, end)  sizes = Concat <axis = 0> (leading, area)
        y = Resize (x, "", "", sizes) }""")
    (error,) = pc.check(model).diagnostics
    assert error.code == "dim-mismatch"
    assert "leading" in error.origins[:3]
