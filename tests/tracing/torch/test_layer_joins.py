"""Models with more paths than the check could follow one by one."""

import pytest
from torch_calls import Calling, abstract, agree, really, torch

import primcheck as pc
from primcheck.abstract import evaluate

nn, F = torch.nn, torch.nn.functional
SIGNAL = abstract("[batch,1,n]")


@pytest.fixture
def joining_early(monkeypatch):
    monkeypatch.setattr("primcheck.tracing.entry._PATHS_BEFORE_JOINING", 1)


class Level(nn.Module):
    """Halves the length, and pads it back if it was odd. So each level has a test of its own."""

    def __init__(self, inner, up):
        super().__init__()
        self.inner, self.up = inner, up

    def forward(self, x):
        return self.up(self.inner(F.avg_pool1d(x, 2)).repeat_interleave(2, -1), x)


class Up(nn.Module):
    def forward(self, x, skip):
        if x.shape[-1] != skip.shape[-1]:
            x = F.pad(x, (0, 1))
        return x + skip


def pyramid(ups):
    model = nn.Identity()
    for up in ups:
        model = Level(model, up)
    return model


def assert_predicts(report, model, lengths):
    for n in lengths:
        real = really(model, [torch.ones(2, 1, n)])
        assert report.accepts(batch=2, n=n) == (not isinstance(real, Exception)), n


def test_the_ways_through_each_layer_are_joined():
    model = pyramid(Up() for _ in range(8))
    report = pc.check(model, SIGNAL)
    assert [str(each) for each in report.conditions] == ["n >= 256"]
    assert report.outputs["output"].shape == ("batch", 1, "n")


def test_the_joined_graph_runs(joining_early):
    model, x = pyramid(Up() for _ in range(3)), torch.rand(2, 1, 21)
    (result,) = pc.run(pc.trace(model, SIGNAL), [x.numpy()]).values()
    torch.testing.assert_close(torch.tensor(result.numpy()), model(x))


class Refusing(Up):
    def forward(self, x, skip):
        if skip.shape[-1] % 5 == 0:
            raise ValueError("a multiple of 5")
        return super().forward(x, skip)


class Misfit(Up):
    def forward(self, x, skip):
        return super().forward(x, skip) if skip.shape[-1] % 7 else x @ torch.ones(2, 3, 4, 5)[0, 0]


@pytest.mark.parametrize("outermost", [Refusing, Misfit])
def test_a_way_that_fails_within_a_layer_is_a_condition(outermost, joining_early):
    model = pyramid([*(Up() for _ in range(2)), outermost()])
    report = pc.check(model, SIGNAL)
    assert report.verdict == "conditional"
    assert_predicts(report, model, range(1, 40))


class Remembering(Up):
    def forward(self, x, skip):
        self.extra = 3 if x.shape[-1] != skip.shape[-1] else 0
        return super().forward(x, skip)


class Writing(Up):
    def __init__(self):
        super().__init__()
        self.register_buffer("extra", torch.tensor(0))

    def forward(self, x, skip):
        if x.shape[-1] != skip.shape[-1]:
            self.extra += 3
        return super().forward(x, skip)


@pytest.mark.parametrize("kind", [Remembering, Writing])
def test_a_layer_with_another_effect_is_not_passed_over(kind, joining_early):
    last = kind()
    model = pyramid([*(Up() for _ in range(2)), last])
    report = pc.check(lambda x: torch.zeros(model(x).shape[0], int(last.extra)), SIGNAL)
    for n, extra in (256, 0), (257, 3):
        assert evaluate(report.outputs["output"].shape[1], {"n": n}) == extra


class Tagging(Up):
    def forward(self, x, skip):
        y = super().forward(x, skip)
        y.heads = 2
        return y


def test_an_attribute_of_a_result_is_kept(joining_early):
    model = pyramid([Up(), Up(), Tagging()])
    report = pc.check(lambda x: torch.zeros(getattr(model(x), "heads", 1)), SIGNAL)
    assert report.outputs["output"].shape == (2,)


def test_a_window_that_shrinks_to_the_input_gets_a_run_for_each_size():
    def forward(x):
        length, window = x.shape[0], 4
        if length <= window:
            window = min(length, x.shape[1])
        x = torch.nn.functional.pad(x, (0, 0, 0, -length % window))
        return x.view(-1, window, x.shape[1]) @ torch.ones(x.shape[1], 2) + torch.ones(4, 1)

    agree(forward, "[n,m]", sizes=(1, 2, 3, 4, 5, 9))


def test_the_tests_after_a_fault_do_not_use_up_the_paths():
    def forward(x):
        if x.shape[0] < 3:
            x = x + torch.ones(5)
            for bit in range(10):
                x = x * 2 if x.shape[1] >> bit & 1 else x
        return x

    report = pc.check(Calling(forward), pc.AbstractTensor(("n", "m", 4), "float32"))
    assert (report.verdict, [str(each) for each in report.conditions]) == ("conditional", ["n >= 3"])
