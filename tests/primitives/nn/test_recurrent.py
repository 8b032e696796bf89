import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor
from primcheck.primitives.nn.recurrent import Activation, Recurrent, ReverseSequence

LSTM = Recurrent("lstm", 4, "bidirectional")
SHAPES = {
    "x": ("steps", 3, 6),
    "w": (2, 16, 6),
    "r": (2, 16, 4),
    "bias": (2, 32),
    "lengths": (3,),
    "initial_h": (2, 3, 4),
    "initial_c": (2, 3, 4),
    "peepholes": (2, 12),
}


def operands(**changed):
    shapes = SHAPES | changed
    return {name: AbstractTensor(shape, "int32" if name == "lengths" else "float32") for name, shape in shapes.items()}


def test_an_lstm_gives_every_step_and_two_states():
    assert [result.shape for result in LSTM.infer(**operands())] == [("steps", 2, 3, 4), (2, 3, 4), (2, 3, 4)]


@pytest.mark.parametrize(
    ("name", "axis"), [(name, axis) for name in list(SHAPES)[1:] for axis in range(len(SHAPES[name]))]
)
def test_every_size_of_every_operand_is_checked(name, axis):
    with pytest.raises(pc.CheckError) as raised:
        LSTM.infer(**operands(**{name: pc.Shape(SHAPES[name]).increment(axis)}))
    (diagnostic,) = raised.value.diagnostics
    assert diagnostic.code == "dim-mismatch"
    assert (name, axis) in [(label.name, label.index) for label in diagnostic.labels]


def test_a_wrong_hidden_size_is_one_fault():
    with pytest.raises(pc.CheckError) as raised:
        LSTM.clone(hidden_size=5).infer(**operands())
    assert len(raised.value.diagnostics) == 1


@pytest.mark.parametrize("names", [["sigmoid"], ["sigmoid", "gelu"]])
def test_activations_are_counted_and_known(names):
    with pytest.raises(pc.CheckError) as raised:
        Recurrent("gru", activations=tuple(map(Activation, names)))
    assert raised.value.diagnostics[0].code == "invalid-attribute"


def test_gates_may_come_in_another_order():
    chance = np.random.default_rng(0)
    x, w, r = (chance.normal(size=shape) for shape in [(5, 3, 6), (1, 4, 2, 6), (1, 4, 2, 2)])

    def run(order):
        rows = ["iofc".index(gate) for gate in order]
        return Recurrent("lstm", gate_order=order)(x, w[:, rows].reshape(1, 8, 6), r[:, rows].reshape(1, 8, 2))[0]

    np.testing.assert_allclose(run("ifco"), run("iofc"))


def test_a_length_past_the_last_step_is_refused_statically_and_when_run():
    arguments = np.ones((3, 2)), np.array([1, 4])
    for call in (ReverseSequence().infer, ReverseSequence()):
        with pytest.raises(pc.CheckError) as raised:
            call(*arguments)
        assert raised.value.diagnostics[0].code == "invalid-value"
