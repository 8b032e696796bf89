"""Losses and Fourier transforms, against real calls."""

from functools import partial

import pytest
from torch_calls import agree, torch

F = torch.nn.functional
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ELEMENTWISE = [
    F.mse_loss, F.l1_loss, F.smooth_l1_loss, F.huber_loss, F.binary_cross_entropy, F.binary_cross_entropy_with_logits,
    F.kl_div, F.poisson_nll_loss, F.soft_margin_loss, F.hinge_embedding_loss,
]  # fmt: skip
CALLS = {
    "cross_entropy": (F.cross_entropy, "[n,c]", "int64[m]", "[k]"),
    "cross_entropy of pixels": (partial(F.cross_entropy, reduction="none"), "[2,c,w]", "int64[2,v]"),
    "cross_entropy smoothed": (partial(F.cross_entropy, label_smoothing=0.2), "[c]", "int64[]"),
    "cross_entropy of probabilities": (partial(F.cross_entropy, label_smoothing=0.2), "[2,c]", "float64[2,k]", "[c]"),
    "cross_entropy of float labels": (F.cross_entropy, "[2,3]", "[2]"),
    "cross_entropy of int32 labels": (F.cross_entropy, "[2,3]", "int32[2]"),
    "cross_entropy of a column": (F.cross_entropy, "[2,c]", "int64[2,1]"),
    "nll_loss": (F.nll_loss, "[n,3]", "uint8[m]"),
    "weighted logits": (
        lambda x, w, p: F.binary_cross_entropy_with_logits(x, x, w, pos_weight=p),
        "[2,c]",
        "[k]",
        "[m,1]",
    ),
    "margin_ranking_loss": (F.margin_ranking_loss, "[n]", "[m]", "int64[n]"),
    "cosine_similarity": (F.cosine_similarity, "[2,n]", "[m]"),
    "pairwise_distance": (F.pairwise_distance, "[2,n]", "[m]"),
    "cosine_embedding_loss": (F.cosine_embedding_loss, "[n,2]", "[m,2]", "[k]"),
    "triplet_margin_loss": (partial(F.triplet_margin_loss, swap=True), "[n,2]", "[m,2]", "[n,k]"),
    "multi_margin_loss": (F.multi_margin_loss, "[n,c]", "int64[m]"),
    "multilabel_margin_loss": (F.multilabel_margin_loss, "[n,c]", "int64[2,c]"),
    "ctc_loss": (lambda x, y: F.ctc_loss(x, y + 1, (3, 2), (2, 1)), "[t,2,3]", "int64[2,k]"),
    "ctc_loss of long labels": (
        lambda x, y: F.ctc_loss(x, y + 1, (1,), (2,), zero_infinity=True),
        "[1,1,3]",
        "int64[1,2]",
    ),
    "ctc_loss of joined labels": (lambda x, y: F.ctc_loss(x, y + 1, (3, 3), (2, 1)), "[3,2,3]", "int64[k]"),
    "frequencies": (lambda x: (torch.fft.fftfreq(x.shape[0], 0.5), torch.fft.rfftfreq(x.shape[0])), "[n]"),
    "fft": (torch.fft.fft, "[2,n]"),
    "ifft of integers": (lambda x: torch.fft.ifft(x + 1, 4, 0, "ortho"), "int64[n,2]"),
    "rfft": (partial(torch.fft.rfft, norm="forward"), "float64[n]"),
    "irfft": (lambda x: torch.fft.irfft(torch.fft.rfft(x)), "[n]"),
    "rfft2 and back": (lambda x: torch.fft.irfft2(torch.fft.rfft2(x), x.shape), "[h,w]"),
    "fftn": (lambda x: torch.fft.fftshift(torch.fft.fftn(x)), "[h,w]"),
    "stft": (lambda x, w: torch.stft(x, 4, 2, 3, w, return_complex=True), "[2,n]", "[k]"),
    "stft without a center": (lambda x: x.stft(4, center=False, normalized=True, return_complex=False), "[n]"),
}


@pytest.mark.parametrize("loss", ELEMENTWISE)
def test_an_elementwise_loss_agrees(loss):
    agree(partial(loss, reduction="none"), "[2,n]", "[2,m]", sizes=(0, 1, 3))
    for dtypes in (("float32", "float64"), ("float64", "float16"), ("float32", "int64")):
        agree(loss, *(f"{dtype}[2,3]" for dtype in dtypes))


@pytest.mark.parametrize("name", CALLS)
def test_a_call_agrees(name):
    agree(*CALLS[name], sizes=(1, 2, 3, 5), most=12)
