"""Mends the constant operands of any node, where one of its requirements would hold a freed size in place."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..abstract import Abstract, AbstractTensor, Dim, Symbol
from ..checks import CheckAndConvert, Label, Requirement
from ..graph import Control
from ..graph.inference.cases import TwoCases
from ..graph.inference.refinement import ELEMENTWISE
from ..graph.inference.scope import Site, apply
from ..graph.verdict.learned_sizes import is_learned
from ..graph.verdict.origins import OriginFinder, Place, source_text
from ..graph.verdict.thawing import dim_at
from .choices import ConflictError
from .constants import extend, repeat_for_batch
from .layouts import Layout, length, size_of
from .step import Step, listed

_MAX_MENDS = 32  # of one node


def mend_operands(step: Step) -> None:
    inputs = step.draft.scope.inputs_of(step.node)
    if isinstance(step.node.operation.action, Control) or TwoCases in map(type, inputs):
        return
    follows: dict[int, dict[int, Layout]] = {}
    causes: dict[int, tuple[Requirement, Symbol]] = {}
    must_be_whole = set()
    for _ in range(_MAX_MENDS):
        if (held := _first_held(step, inputs)) is None:
            break
        fixed, meant = _sides(step, *held)
        assert fixed.index is not None
        if fixed.aspect == "element":
            entries = step.integers(fixed.input) or []
            entries[fixed.index] = length(meant)
            step.set_integers(fixed.input, fixed.name, entries)
            inputs[fixed.input] = step.tensor(fixed.input)
            continue
        follows.setdefault(fixed.input, {})[fixed.index] = meant
        if fixed.input not in causes or causes[fixed.input][1] is step.sizes.batch:  # a batch is seldom the obstacle
            causes[fixed.input] = held
        if held[0].code != "broadcast-mismatch":
            must_be_whole.add(fixed.input)
        dims = [length(follows[fixed.input].get(axis, (dim,))) for axis, dim in enumerate(step.dims(fixed.input))]
        inputs[fixed.input] = AbstractTensor(dims, step.tensor(fixed.input).dtype)
    for position, axis, dim in _unmatched_axes(step, inputs):
        follows.setdefault(position, {})[axis] = step.draft.layout_of_size(dim)
        must_be_whole.add(position)
    for position, axes in follows.items():
        if not extend_operand(step, position, axes, broadcasts=position not in must_be_whole):
            raise (
                tie(step, *causes[position]) if position in causes else ConflictError("a constant has no known pattern")
            )


def _first_held(step: Step, inputs: Sequence[Abstract | None]) -> tuple[Requirement, Symbol] | None:
    trial = CheckAndConvert(step.draft.scope.facts, step.node.operation.name)
    apply(step.node.operation, trial, inputs)
    return next(((each, held) for each in trial.requirements if (held := step.sizes.held_by(each.cond))), None)


def _sides(step: Step, requirement: Requirement, held: Symbol) -> tuple[Label, Layout]:
    """The constant that the requirement points at, and what it stands for."""
    dims = [(label, dim) for label in requirement.labels if (dim := dim_at(label)) is not None]
    for fixed, size in dims:
        for other, dim in dims:
            if step.sizes.varies(dim) and isinstance(size, int) and step.sizes.as_exported(dim) == size:
                if is_learned(Site(step.draft.scope, step.node), _place(step, fixed)):
                    continue
                assert other.index is not None
                is_own = other.aspect == "size" and step.dims(other.input)[other.index] == dim
                layout = step.draft.layout(step.inputs[other.input], other.index) if is_own else None
                return fixed, layout or step.draft.layout_of_size(dim)
    raise tie(step, requirement, held)


def _place(step: Step, label: Label) -> Place:
    return Place.of(Site(step.draft.scope, step.node), label)


def _unmatched_axes(step: Step, inputs: Sequence[Abstract | None]) -> Iterator[tuple[int, int, Dim]]:
    """A constant's axes that the other operands are broadcast along, but that a later node needs to vary."""
    if not isinstance(step.node.operation.action, ELEMENTWISE) or all(map(step.draft.is_constant, step.inputs)):
        return
    shapes = [x.shape.dims if isinstance(x, AbstractTensor) and x.rank else () for x in inputs]
    for position, shape in enumerate(shapes):
        for axis, size in enumerate(shape if step.draft.is_constant(step.inputs[position]) else ()):
            back = len(shape) - axis
            beside = [other[-back] for other in shapes if other is not shape and len(other) >= back]
            if isinstance(size, int) and size > 1 and set(beside) <= {1} and (known := step.known_sizes(size)[:2]):
                dim = step.choose(f"axis {axis} of `{step.inputs[position]}`", known[0], [size], known)
                if dim != size:
                    yield position, axis, dim


def extend_operand(step: Step, position: int, follows: dict[int, Layout], *, broadcasts: bool) -> bool:
    """Give some axes of an operand these layouts. False if its elements do not say how."""
    draft, sizes, name, old = step.draft, step.sizes, step.inputs[position], step.dims(position)
    varying = [dim for layout in follows.values() for dim in map(size_of, layout) if sizes.varies(dim)]
    if name in draft.from_data:
        return False
    if all(sizes.as_exported(dim) == 1 and not sizes.varies_otherwise(dim) for dim in varying):
        found = repeat_for_batch(draft, name, follows, broadcasts=broadcasts)
    elif not draft.is_constant(name) or not (
        extended := extend(draft, draft.array(name), follows, broadcasts=broadcasts)
    ):
        return False
    else:
        found = extended
    step.set_input(position, found.name)
    new = [length(follows[axis]) if axis in follows else dim for axis, dim in enumerate(old)]
    step.note(f"`{name}` {listed(old)} -> {listed(new)}, {found.how}")
    return True


def tie(step: Step, requirement: Requirement, held: Symbol) -> ConflictError:
    """The conflict for a requirement that holds a size, with the weight, constant or input that it comes from."""
    needs = f"{requirement.message}, so that {requirement.cond}"
    fixed = [label for label in requirement.labels if isinstance(dim_at(label), int)]
    fixed += [label for label in requirement.labels if step.draft.is_constant(step.inputs[label.input])]
    if not fixed:
        return ConflictError(f"`{held.name}` cannot vary by itself: {needs}")
    end = OriginFinder().trail(_place(step, fixed[0]))[-1]
    if end.name in step.draft.from_data and end.node is None:
        advice = f"free it too, with --dynamic '{end.name}[{end.axis}]={held.name}'"
        return ConflictError(f"`{held.name}` is tied to axis {end.axis} of the input `{end.name}`: {needs}", advice)
    return ConflictError(f"`{held.name}` is tied to {source_text(end)}, {end.abstract}: {needs}")
