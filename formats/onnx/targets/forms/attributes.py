"""Values of attributes that a runtime refuses though they are specified, or takes though they are not."""

from __future__ import annotations

from .....abstract import Cond
from .....checks import At, CheckAndConvert
from .....primitives.array.text import CountNgrams
from ..departures import leniency, refusal
from ..kernels import Use

_POSITIVE = {
    "Attention": ("scale",),
    "GRU": ("clip",),
    "LRN": ("alpha", "beta"),
    "LSTM": ("clip",),
    "MaxRoiPool": ("spatial_scale",),
}


@refusal("attribute-not-positive", "LRN MaxRoiPool GRU LSTM")
@refusal("attention-scale-not-positive", "Attention")
def positive(check: CheckAndConvert, use: Use) -> None:
    for name in _POSITIVE[use.operation.name]:
        value = use.node.get(name, 1.0)
        check.require(not value <= 0, "target-load", "`{}` to be above 0", name, got=value)


@refusal("fill-value-of-another-rank", "ConstantOfShape", "give it the dims [1]")
def vector_to_fill_with(check: CheckAndConvert, use: Use) -> None:
    if (value := use.node.get("value")) is not None:
        check.require(value.abstract.rank == 1, "target-load", "`value` to be a vector", got=value.abstract)


@refusal("antialiased-nearest", "Resize", "drop `antialias`")
def antialias_only_with_interpolation(check: CheckAndConvert, use: Use) -> None:
    is_refused = use.node.get("antialias") and use.node["mode"] == "nearest"
    check.require(not is_refused, "target-load", "a linear or cubic mode for `antialias`")


@refusal("excluding-the-outside", "Resize", "drop `exclude_outside`")
def outside_excluded_only_by_wide_filters(check: CheckAndConvert, use: Use) -> None:
    is_wide = use.node["mode"] == "cubic" or bool(use.node.get("antialias"))
    needs = "a cubic mode or `antialias` for `exclude_outside`"
    check.require(is_wide or not use.node.get("exclude_outside"), "target-load", needs)


@refusal("cubic-sampling-of-volumes", "GridSample")
def cubic_only_in_images(check: CheckAndConvert, use: Use) -> None:
    if use.node["mode"].endswith("cubic"):
        x = use.tensor(0)
        check.require(x.ndim == 4, "target-run", "a rank of 4 in cubic mode", got=x.ndim, at=[At(x, None, "rank")])


@refusal("activation-in-lower-case", "RNN", "spell it as the specification does, as in `Tanh`")
def activations_as_specified(check: CheckAndConvert, use: Use) -> None:
    for name in use.node.get("activations", ()):
        check.require(not name.islower(), "target-load", "each activation to start with a capital", got=name)


@refusal("odd-pool-of-ngrams", "TfIdfVectorizer")
def ngrams_once_and_of_each_length(check: CheckAndConvert, use: Use) -> None:
    longest, lengths = use.node["max_gram_length"], len(use.node["ngram_counts"])
    check.require(longest <= lengths, "target-load", "a `max_gram_length` of at most {}", lengths, got=longest)
    if isinstance(counting := use.operation.action, CountNgrams):
        used = [each for each in counting.ngrams if counting.shortest <= len(each) <= longest]
        check.require(len(set(used)) == len(used), "target-load", "each n-gram to be in its pool only once")


@leniency("early-negative-axis", "Flatten", "invalid-attribute")
@leniency("flag-of-another-value", ".* com.microsoft.*", "invalid-attribute")
def has_a_fault_that_inference_reads_past(use: Use) -> Cond:
    return any(each.code == "invalid-attribute" for each in use.operation.findings)
