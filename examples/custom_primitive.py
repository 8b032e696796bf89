"""A primitive of your own. It works eagerly, statically, and as the ONNX operator `com.example.Fold`.

primcheck check model.onnx --plugin examples/custom_primitive.py
"""

import attrs

import primcheck as pc


@pc.onnx_operator("com.example")
@attrs.frozen
class Fold(pc.Primitive):
    """Add up each run of `size` elements along the last axis."""

    size: int = attrs.field(default=2, validator=[attrs.validators.instance_of(int), attrs.validators.ge(1)])

    signature = (pc.Operand("x", dtypes={pc.float32, pc.float64}),)

    def infer_shape(self, check, x):
        shape = check.min_rank(x, 1)
        return shape.set(-1, check.divide("the last size", shape[-1], self.size))


@pc.kernel(Fold)
def fold(op, x):
    return x.reshape(*x.shape[:-1], x.shape[-1] // op.size, op.size).sum(axis=-1)
