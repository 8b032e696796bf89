import pytest
from single_nodes import f16, f32, standard

import primcheck as pc

X = f32("b", 4, "s")


def checked(node):
    return pc.check(node.model({}, symbolic=True))


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (standard("BatchNormalization", X, f32(5), f32(5), f32(5), f32(5)), "dim-mismatch"),
        (standard("BatchNormalization", X, f32(4), f32(4), f32(4, 1), f32(4)), "rank-mismatch"),
        (standard("InstanceNormalization", X, f32(4), f32(3)), "dim-mismatch"),
        (standard("GroupNormalization", X, f32(4), f32(4), num_groups=3), "not-divisible"),
        (standard("LayerNormalization", f32("b", "s", 4), f32(5), f32(5)), "broadcast-mismatch"),
    ],
)
def test_a_wrong_parameter_is_one_fault_and_the_shape_is_kept(node, code):
    report = checked(node)
    assert [each.code for each in report.diagnostics] == [code]
    assert report.outputs["y"].shape == node.inputs[0].dims


def test_parameters_fix_a_symbolic_channel_count():
    report = checked(standard("InstanceNormalization", f32("b", "s", 3), f32(4), f32(4)))
    assert [report.accepts(b=1, s=s) for s in (3, 4)] == [False, True]


def test_statistics_have_a_dtype_of_their_own():
    outputs = checked(standard("LayerNormalization", f16("b", 3, 4), f16(3, 4), axis=1, outputs="ymv")).outputs
    assert list(map(str, outputs.values())) == ["float16[b, 3, 4]", "float32[b, 1, 1]", "float32[b, 1, 1]"]


def test_running_statistics_need_training_mode():
    node = standard("BatchNormalization", X, *[f32(4)] * 4, outputs="ymv")
    assert [each.code for each in checked(node).diagnostics] == ["arity"]
    assert checked(node.setting(training_mode=1)).outputs["v"].shape == (4,)
