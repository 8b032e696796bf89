"""The attributes, inputs and outputs that a release's own operators do not have yet."""

from __future__ import annotations

from ....checks import CheckAndConvert
from ..table import MICROSOFT
from ..vendor_attributes import WITH_ANY_ATTRIBUTES
from .kernels import Use, without_kernel
from .runtime import Runtime


def check_vendor_schema(check: CheckAndConvert, runtime: Runtime, use: Use) -> None:
    if use.operation.domain.startswith(MICROSOFT) and (excess := _excess(runtime, use)):
        advice = runtime.other_releases(
            lambda other: not _excess(other, use) and without_kernel(other, use) is None, "accepts it"
        )
        check.report("target-load", f"{use.operation.name} in {runtime} {', and '.join(excess)}", help=advice)


def _excess(runtime: Runtime, use: Use) -> list[str]:
    """How the node goes beyond the release's schema. An input or output with an empty name counts too."""
    operation, operator = use.operation, use.operator_in(runtime)
    if operator is None or operator.attributes is None:
        return []
    unknown = sorted(name for name in operation.attributes.keys() - operator.attributes if not name.startswith("__"))
    excess = [] if operation.name in WITH_ANY_ATTRIBUTES else [f"has no attribute `{name}`" for name in unknown]
    sides = (
        ("inputs", operation.proto.input, operator.most_inputs),
        ("outputs", operation.proto.output, operator.most_outputs),
    )
    for what, names, most in sides:
        if most is not None and len(names) > most:
            excess.append(f"has at most {most} {what}, not {len(names)}")
    return excess
