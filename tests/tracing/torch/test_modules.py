"""What a check does with a whole module: its inputs and outputs, its state, and the places of its faults."""

import dataclasses
import functools
import subprocess
import sys

import numpy as np
import pytest
from torch_calls import abstract, agree, torch

import primcheck as pc
from primcheck import ops
from primcheck.cli import main
from primcheck.testing import assert_valid

nn = torch.nn
ROWS, IDS = abstract("[n,8]"), abstract("int64[batch,seq]")


class Tagger(nn.Module):
    def __init__(self, width=8):
        super().__init__()
        self.words, self.positions = nn.Embedding(50, 8), nn.Embedding(32, 8)
        self.blocks = nn.Sequential(nn.Linear(width, 4), nn.ReLU(), nn.Linear(width // 2, 3))

    def forward(self, ids, scale=1.0):
        x = self.words(ids) + self.positions(torch.arange(ids.shape[1], device=ids.device))
        return self.blocks(x) * scale


def test_a_table_of_positions_bounds_the_length():
    report = pc.check(Tagger(), IDS)
    assert [str(each) for each in report.conditions] == ["seq <= 32"]
    assert report.outputs["output"] == pc.AbstractTensor(("batch", "seq", 3), "float32")


def test_each_fault_has_the_line_of_the_model_and_the_path_of_the_layer():
    errors = pc.check(Tagger(width=10), IDS).errors
    assert [(each.node, each.location.code) for each in errors] == [
        ("blocks.0", "return self.blocks(x) * scale"),
        ("blocks.2", "return self.blocks(x) * scale"),
    ]


def test_a_size_is_traced_to_the_layer_that_set_it():
    report = pc.check(nn.Sequential(nn.Linear(8, 5), nn.ReLU(), nn.Linear(4, 2)), ROWS)
    assert [each.node for each in report.errors] == ["2"] and "0.weight" in str(report)


def test_a_module_on_the_meta_device_gives_the_same_report():
    with torch.device("meta"):
        model = Tagger()
    assert str(pc.check(model, IDS)) == str(pc.check(Tagger(), IDS))


def test_assert_valid_takes_a_module():
    assert_valid(Tagger(), IDS, dims={"seq": (1, 32)})
    with pytest.raises(AssertionError, match="seq <= 32"):
        assert_valid(Tagger(), IDS)


def test_inputs_by_keyword_and_by_example():
    report = pc.check(Tagger(), inputs={"scale": 2, "ids": torch.zeros(2, 33, dtype=torch.int64)})
    assert report.verdict == "invalid" and list(report.inputs) == ["ids"]
    with pytest.raises(pc.CheckError, match="its parameters are ids, scale"):
        pc.check(Tagger(), inputs={"tokens": IDS})


def test_the_traced_graph_runs_with_the_weights_of_the_module():
    model, ids = Tagger(), torch.tensor([[1, 2, 3]])
    (result,) = pc.run(pc.trace(model, IDS), [ids.numpy()]).values()
    torch.testing.assert_close(torch.from_numpy(result.numpy().copy()), model(ids))


_MASKS = {}


@functools.cache
def _steps(count):
    return torch.arange(count)


class Forgetful(nn.Module):
    def __init__(self):
        super().__init__()
        self.window = 4
        self.register_buffer("calls", torch.zeros(()))

    def forward(self, x):
        if x.shape[0] < self.window:
            self.window = x.shape[0]
        self.calls += 1
        self.register_buffer("last", x)
        return x[: self.window] * _MASKS.setdefault("ones", torch.ones(8)) + _steps(8)


def test_a_module_and_its_caches_are_left_as_they_were():
    model = Forgetful()
    report = pc.check(model, ROWS)
    assert report.verdict == "valid"
    assert (model.window, list(model.state_dict()), float(model.calls), _MASKS) == (4, ["calls"], 0, {})
    assert type(_steps(8)) is torch.Tensor and nn.Module._call_impl.__module__ == "torch.nn.modules.module"


@dataclasses.dataclass
class Result:
    scores: object
    cache: object
    note: str = "done"


class Cache:
    def __init__(self, keys):
        self.layers, self.dtype = [{"keys": keys}], keys.dtype


def test_the_tensors_in_a_dataclass_or_a_cache_are_outputs():
    report = pc.check(lambda x: Result(torch.relu(x), Cache(x.T)), ROWS)
    assert {name: x.shape for name, x in report.outputs.items()} == {
        "scores": ("n", 8),
        "cache.layers.0.keys": (8, "n"),
    }


def test_a_function_without_a_rule_is_named_with_its_line():
    def forward(x):
        try:
            return torch.linalg.matrix_exp(x)
        except Exception:
            return x

    report = pc.check(forward, abstract("[n,n]"))
    found = report.diagnostics[0]
    assert report.verdict == "undecided" and "matrix_exp" in found.message and "matrix_exp" in found.location.code


def test_switches_for_tracing_are_off():
    def forward(x):
        is_special = torch.jit.is_tracing() or torch.compiler.is_compiling() or torch.jit.is_scripting()
        return x[:, :1] if is_special or type(x) is not torch.Tensor else x

    assert pc.check(forward, ROWS).outputs["output"].shape == ("n", 8)


def test_a_test_on_data_goes_both_ways():
    def forward(x, mask):
        return x if torch.all(mask == 1) else x * mask

    report = pc.check(forward, ROWS, abstract("[n,3]"))
    assert report.verdict == "undecided" and "broadcast-mismatch" in [each.code for each in report.diagnostics]


class Doubled(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return torch.cat([x, x])


def _halves(x: torch.Tensor):
    return x.view(x.size(0) // 2, -1)


@pytest.mark.filterwarnings("ignore")
def test_code_behind_pytorchs_wrappers_is_followed():
    from torch.utils.checkpoint import checkpoint

    scripted = torch.jit.script(_halves)
    agree(scripted, "[n,3]")
    agree(Doubled.apply, "[n,3]")
    agree(lambda x: checkpoint(_halves, x, use_reentrant=False), "[n,3]")
    assert pc.check(torch.compile(nn.Linear(8, 2)), ROWS).outputs["output"].shape == ("n", 2)
    assert pc.check(torch.jit.script(nn.Linear(8, 2)), ROWS).verdict == "undecided"


def test_einops_takes_sizes_that_vary():
    einops = pytest.importorskip("einops")
    agree(lambda x: einops.rearrange(x, "b (h d) -> h b d", h=2), "[n,m]", sizes=(1, 2, 3, 4))
    agree(lambda x, y: einops.repeat(y, "d -> b d", b=x.shape[0]), "[n,3]", "[m]", sizes=(1, 2, 3))


def test_a_function_of_our_operators_keeps_our_tensors():
    weight = torch.ones(8, 2)
    report = pc.check(lambda x: ops.matmul(x.transpose(0, 1), weight.numpy()), ROWS)
    assert report.outputs["output"].shape == ("n", 2)


def test_the_command_names_the_inputs_after_forward(capsys):
    subject = f"{__file__}:Tagger(width=8)"
    assert main(["check", subject, "--input", "ids=int64[batch,seq]", "--dim", "seq=1..64", "--no-config"]) == 1
    assert "seq <= 32" in capsys.readouterr().out


def test_pytorch_loads_only_when_it_is_needed():
    program = "import sys, primcheck as pc; pc.check(lambda x: x, pc.AbstractTensor((2,), 'int8')); "
    subprocess.run([sys.executable, "-c", program + "assert 'torch' not in sys.modules"], check=True)


def test_a_float_of_numpy_is_not_taken_for_pythons():
    assert pc.check(lambda x: torch.tensor(2 * np.sqrt(x.shape[0])), ROWS).verdict == "undecided"
    agree(lambda x: torch.tensor(float(np.sqrt(x.shape[0]))), "[n]")


def test_a_tensor_may_name_an_axis():
    agree(lambda x: x.transpose(0, torch.tensor(1)), "[n,3]")


def test_a_mixture_of_experts_is_followed_through_its_grouped_product():
    def forward(x, chosen, weights):
        counts = torch.histc(chosen.float(), bins=4, min=0, max=3)
        return torch.nn.functional.grouped_mm(x, weights, offs=counts.cumsum(0, dtype=torch.int32)), counts

    agree(forward, "[n,8]", "int64[n]", "[4,8,12]", sizes=(1, 2, 5))
    agree(forward, "[n,8]", "int64[n]", "[3,8,12]", sizes=(1, 2))
    agree(forward, "[n,4]", "int64[n]", "[4,8,12]", sizes=(1, 2))
    agree(forward, "[n,6]", "int64[n]", "[4,6,12]", sizes=(1, 2))
    agree(lambda x, c, w: forward(x, c, w.mT), "[n,8]", "int64[n]", "[4,6,8]", sizes=(1, 2))
    agree(lambda x: x.histc(3, 0.2, 0.7), "[n,m]")


@pytest.mark.parametrize(
    "forward",
    [
        lambda x: torch.FloatTensor(x.shape[0], 3),
        lambda x: torch.from_numpy(np.ones((x.shape[0], 2))),
        lambda x: torch.autograd.grad(x.requires_grad_().sum(), x),
        lambda x: torch.zeros(2, requires_grad=True).requires_grad,
    ],
)
def test_what_pytorch_cannot_do_with_a_proxy_is_undecided(forward):
    assert pc.check(forward, ROWS).verdict == "undecided"


def test_numpy_may_round_a_whole_size():
    agree(lambda x: x[: int(np.ceil(x.shape[0] // 2))], "[n]")


def test_the_settings_of_the_process_are_put_back():
    def forward(x):
        if x.shape[0] > 3:
            torch.set_default_dtype(torch.float64)
            torch.set_grad_enabled(False)
            raise ValueError("too many")
        return torch.ones(2)

    assert pc.check(forward, ROWS).outputs["output"].dtype == pc.float32
    assert torch.get_default_dtype() is torch.float32 and torch.is_grad_enabled()


def test_no_layout_is_claimed_for_attention_that_may_be_fused():
    layer = nn.MultiheadAttention(8, 2, batch_first=True).eval().requires_grad_(False)
    assert pc.check(lambda x: layer(x, x, x)[0].view(-1, 8), abstract("[n,m,8]")).verdict == "undecided"


def test_a_result_may_hold_text_or_be_a_generator():
    assert list(pc.check(lambda x: {"y": torch.relu(x), "name": "a"}, ROWS).outputs) == ["y"]
    assert len(pc.check(lambda x: (each + 1 for each in torch.unbind(x, 1)), ROWS).outputs) == 8


def test_positions_that_are_counted_over_padded_ids_limit_the_length():
    table = nn.Embedding(46, 4)

    def forward(ids):
        is_token = nn.functional.pad(ids, (0, -ids.shape[1] % 8), value=1).ne(1).int()
        return table((is_token.cumsum(1).type_as(is_token) * is_token).long() + 1)

    report = pc.check(forward, pc.AbstractTensor(("batch", "seq"), "int64"))
    assert [each.statement for each in report.conditions] == ["seq <= 44 when no element of ids is 1"]
