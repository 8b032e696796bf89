"""The finding for a node that has no kernel, with the dtypes, opsets and releases that have one."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from ....checks import At, CheckAndConvert
from .kernels import Use, has_kernel, without_kernel
from .runtime import Operator, Runtime
from .type_names import shown

_MAX_LISTED = 8  # types, or combinations of them


def report_missing_kernel(check: CheckAndConvert, runtime: Runtime, use: Use, lacking: Use) -> None:
    """`lacking` is the node itself, or a step of its function body."""
    operation, operator = use.operation, use.operator_in(runtime)
    release = runtime.other_releases(lambda other: without_kernel(other, use) is None, "runs it")
    if operator is None:
        custom = "if a library of custom operators provides it, give it a rule with `--plugin`"
        advice = release or _other_opset(runtime, use) or custom
        check.report(
            "target-kernel", f"{runtime} has no operator {operation.full_name} in opset {operation.opset}", help=advice
        )
        return
    places = use.deciding_places(operator)
    at = [At(x, None, "dtype") for place in places if place and not place.is_output and (x := use.at(place))]
    message = f"{runtime} has no kernel for {_described(runtime, use)}"
    if lacking is not use:
        message += f", nor for {_described(runtime, lacking)}, which it would use in its place"
    taken = _types_taken(operator, use) or _types_taken(lacking.operator_in(runtime), lacking)
    check.report(
        "target-kernel", message, at, "; ".join(filter(None, [taken, _other_opset(runtime, use), release])) or None
    )


def _described(runtime: Runtime, use: Use) -> str:
    """`Conv on float64`, `OneHot on int64, int64 and int32`, or `Optional of opset 28`."""
    operator = use.operator_in(runtime)
    if operator is None or not operator.kernels:
        return f"{use.operation.name} of opset {use.operation.opset}"
    return f"{use.operation.name} on {_listed([shown(name) for name in use.types_for(operator) if name], 'and')}"


def _types_taken(operator: Operator | None, use: Use) -> str | None:
    """The changes to the type in one slot that would find a kernel."""
    if operator is None or not operator.kernels:
        return None
    types, changes = use.types_for(operator), []
    for slot, place in enumerate(use.deciding_places(operator)):
        if place is not None and (others := list(_would_do(operator, types, slot))):
            parameters = () if place.is_output else use.operation.parameters
            where = f"`{parameters[place.position]}`" if place.position < len(parameters) else "the result"
            changes.append(_listed(others, "or") + (f" for {where}" if sum(map(bool, types)) > 1 else ""))
    if changes:
        return f"{use.operation.name} runs with {', or with '.join(changes)}"
    first = [shown(min(taken)) for name, taken in zip(types, operator.kernels[0], strict=True) if name and taken]
    return f"one mix that {use.operation.name} runs with is {_listed(first, 'and')}"


def _would_do(operator: Operator, types: list[str | None], slot: int) -> Iterator[str]:
    """Types of the same kind of container as the one in the slot."""
    given = types[slot] or ""
    for name in sorted({name for kernel in operator.kernels for name in kernel[slot] or ()}, key=shown):
        is_alike = name.rpartition("(")[0] == given.rpartition("(")[0]
        if is_alike and has_kernel(operator, [*types[:slot], name, *types[slot + 1 :]]):
            yield shown(name)


def _other_opset(runtime: Runtime, use: Use) -> str | None:
    """The nearest opset in which this same runtime has a kernel for these types."""
    operation = use.operation
    opsets = range(1, runtime.newest_opsets.get(operation.domain, 0) + 1)
    for opset in sorted(opsets, key=lambda each: abs(each - operation.opset)):
        moved = use._replace(operation=attrs.evolve(operation, opset=opset))
        if (operator := moved.operator_in(runtime)) and has_kernel(operator, moved.types_for(operator)):
            return f"it has one in opset {opset}"
    return None


def _listed(words: list[str], conjunction: str) -> str:
    if len(words) > _MAX_LISTED:
        words = [*words[: _MAX_LISTED - 1], f"{len(words) - _MAX_LISTED + 1} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)
