"""The normalization operators."""

from __future__ import annotations

from ....abstract import dtypes
from ....checks import make_error
from ....primitives.nn.normalization import (
    BatchNormalization,
    GroupNormalization,
    LayerNormalization,
    LocalResponseNormalization,
    Normalize,
    RMSNormalization,
)
from ..table import OnnxNode, operator


@operator("BatchNormalization")
def batch_normalization(node: OnnxNode) -> BatchNormalization:
    count = len(node.outputs)
    training = node.flag("training_mode") if node.version >= 14 else count > 1
    if node.version >= 14 and count != (wanted := 3 if training else 1):
        message = f"BatchNormalization has {count} outputs, but makes {wanted} when `training_mode` is {int(training)}"
        raise make_error("arity", message)
    if node.version < 14 and count not in (1, 5):
        raise make_error("arity", f"BatchNormalization has {count} outputs, but makes 1 or 5 before opset 14")
    return BatchNormalization(
        epsilon=node["epsilon"],
        momentum=node["momentum"],
        training=training,
        per_activation=not node.flag("spatial", True),
    )


@operator("InstanceNormalization")
def instance_normalization(node: OnnxNode) -> GroupNormalization:
    return GroupNormalization(epsilon=node["epsilon"])


@operator("GroupNormalization")
def group_normalization(node: OnnxNode) -> GroupNormalization:
    return GroupNormalization(
        groups=node["num_groups"], epsilon=node["epsilon"], per_group=node.version < 21, broadcasts=True
    )


# ONNX Runtime puts SimplifiedLayerNormalization in the default domain, and LayerNormalization before opset 17.
# Neither has a schema there, so the defaults are spelt out.
@operator("LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization")
def layer_normalization(node: OnnxNode) -> LayerNormalization:
    kind = LayerNormalization if node.op_type == "LayerNormalization" else RMSNormalization
    return kind(
        axis=node.get("axis", -1),
        epsilon=node.get("epsilon", 1e-5),
        statistics_dtype=node.dtype("stash_type") or dtypes.float32,
    )


@operator("LRN")
def local_response_normalization(node: OnnxNode) -> LocalResponseNormalization:
    return LocalResponseNormalization(size=node["size"], alpha=node["alpha"], beta=node["beta"], bias=node["bias"])


@operator("LpNormalization")
def lp_normalization(node: OnnxNode) -> Normalize:
    if node["p"] not in (1, 2):
        raise make_error("invalid-attribute", f"LpNormalization needs `p` to be 1 or 2, but got {node['p']}")
    return Normalize(method=f"l{node['p']}", axes=node["axis"])


@operator("MeanVarianceNormalization")
def mean_variance_normalization(node: OnnxNode) -> Normalize:
    axes, epsilon = node["axes"], node.get("epsilon", 1e-9)
    # The default axes are for images, and ONNX Runtime uses those of them that a lower rank has.
    return Normalize(method="standardize", axes=axes, epsilon=epsilon, skips_missing=tuple(axes) == (0, 2, 3))
