"""What a new model needs of its inputs' elements, beyond what an old one did."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ...abstract import AbstractTensor, Dim, all_of, maximum, minimum
from ...checks import Diagnostic, Facts, Severity
from .conclusion import ElementCondition
from .contract_check import Checked
from .sweep import Claim


def element_claims(old: Checked, new: Checked, pairs: Mapping[str, str]) -> Iterator[Claim]:
    """That each integer input may still hold what it could. Negative indices are a matter for `data_remarks`."""
    for name, was, now, is_known in _ranges(old, new, pairs):
        lowest = maximum(was.min, 0) if _is_limited(old, name) else was.min
        cond = all_of(now.min <= lowest, now.max >= was.max)
        message = f"the old model took {was}, but the new one needs {now}"
        finding = Diagnostic("elements-lost", message, value=now.values[0])
        statement = f"the new model takes all that `{name}` could hold"
        yield Claim(("elements", name), cond if is_known or cond is True else None, statement, finding)


def data_remarks(old: Checked, new: Checked, pairs: Mapping[str, str]) -> Iterator[Diagnostic]:
    for name, was, now, _ in _ranges(old, new, pairs):
        # Gather counts a negative index from the end, and fused lookups refuse one. Callers rarely mean to give one.
        if _is_limited(old, name) and not Facts().proves(now.min <= was.min) and Facts().proves(now.min <= 0):
            message = f"the new model takes fewer negative elements: it needs {now}, and the old one {was}"
            advice = "if callers give negative indices, say so with `--value`"
            yield Diagnostic("elements-lost", message, severity=Severity.WARNING, value=now.values[0], help=advice)
    known = {each.needs for each in old.conclusion.unchecked}
    if added := [each for each in new.conclusion.unchecked if each.needs not in known]:
        first, others = added[0], f", and {len(added) - 1:,} more" if added[1:] else ""
        message = f"the new model has a requirement on the data that the old one had not: {first}{others}"
        advice = "`primcheck check` lists them as unchecked; run the new model on real inputs"
        yield Diagnostic("not-compared", message, (), Severity.WARNING, first.node, first.op, first.value, help=advice)


def _is_limited(checked: Checked, name: str) -> bool:
    """Whether the model has a range of its own for the input, and the caller gave none."""
    x = checked.analysis.scope.values[name]
    has_range = any(each.input == name for each in checked.conclusion.element_conditions)
    return has_range and isinstance(x, AbstractTensor) and x.spans is None


def _ranges(
    old: Checked, new: Checked, pairs: Mapping[str, str]
) -> Iterator[tuple[str, ElementCondition, ElementCondition, bool]]:
    """For each input that the new model limits: its name, both ranges, and whether the old one is known."""
    before, after = ({each.input: each for each in model.conclusion.element_conditions} for model in (old, new))
    for name, new_name in pairs.items():
        x = old.analysis.scope.values[name]
        if new_name not in after or not isinstance(x, AbstractTensor) or x.is_known:
            continue
        low: Dim
        high: Dim
        low, high = x.dtype.limits if x.dtype.is_integer else (0, 1)
        if x.spans:
            low, high = minimum(*(span.low for span in x.spans)), maximum(*(span.high for span in x.spans))
        if name in before:
            low, high = maximum(low, before[name].min), minimum(high, before[name].max)
        is_known = name in before or not old.conclusion.unchecked
        yield name, ElementCondition(name, low, high, ()), after[new_name], is_known
