"""Holds the inputs that a caller gives to their declarations, as a runtime does before every run."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from ....abstract import Abstract, AbstractTensor, eq
from ....checks import At, CheckAndConvert
from .demands import Demand
from .runtime import Runtime
from .type_names import shown, type_name


def feeding(runtime: Runtime, name: str, declared: Abstract) -> Demand:
    return Demand("Input", name, [name], partial(_require_declared, runtime, name, declared))


def _require_declared(
    runtime: Runtime, name: str, declared: Abstract, check: CheckAndConvert, inputs: Sequence[Abstract | None]
) -> None:
    (given,) = inputs
    assert given is not None
    check.subject = str(runtime)
    wanted, got = type_name(declared), type_name(given)
    if wanted and got:
        needs = "`{}` to be {}, as the model declares", name, shown(wanted)
        check.require(wanted == got, "target-input", *needs, got=shown(got), at=[At(given, None, "dtype")])
    if (
        not isinstance(declared, AbstractTensor)
        or not isinstance(given, AbstractTensor)
        or None in (declared.rank, given.rank)
    ):
        return
    # The runtime takes a declared scalar for a shape that was left out.
    ranked = "`{}` to have rank {}, as the model declares", name, declared.rank
    is_ranked = declared.rank in (0, given.rank)
    if check.require(is_ranked, "target-input", *ranked, got=given.rank, at=[At(given, None, "rank")]):
        for axis, (stated, size) in enumerate(zip(declared.shape, given.shape, strict=False)):
            if isinstance(stated, int):
                sized = "size {} on axis {} of `{}`, as the model declares", stated, axis, name
                check.require(eq(size, stated), "target-input", *sized, got=size, at=[At(given, axis)])
