import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, ops
from primcheck.primitives.nn.losses import CrossEntropy, NegativeLogLikelihood

SCORES = np.zeros((2, 3), np.float32)


def test_unreduced_losses_lack_the_class_axis():
    loss, logs = CrossEntropy("none").infer(
        AbstractTensor(("n", 5, "w"), "float16"), AbstractTensor(("n", "w"), "int64")
    )
    assert loss == AbstractTensor(("n", "w"), "float16")
    assert logs.shape == ("n", 5, "w")


def test_the_ignored_label_may_lie_outside_the_classes():
    _, total_weight = NegativeLogLikelihood(ignore_index=-100)(SCORES, np.array([-100, 2]))
    assert np.asarray(total_weight) == 1
    assert NegativeLogLikelihood(ignore_index=-100).infer(SCORES, np.array([-100, 2]))[0].shape == ()


@pytest.mark.parametrize("labels", [[0, 3], [-1, 0]])
def test_other_labels_may_not(labels):
    op = NegativeLogLikelihood(ignore_index=-100)
    for call in (op, op.infer):
        with pytest.raises(IndexError):
            call(SCORES, np.array(labels))


def test_logits_are_not_taken_for_probabilities():
    with pytest.raises(pc.CheckError) as raised:
        ops.binary_cross_entropy(SCORES + 2, SCORES)
    assert raised.value.diagnostics[0].code == "invalid-value"
