"""Pairs the inputs and outputs of an old model with those of a new one, and says what a caller would notice."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...abstract import AbstractOptional
from ...checks import Diagnostic, Severity
from ..inference.setting import Setting
from ..ir import Graph
from .type_match import match_types

_MAX_NAMED = 4


class Pairing(NamedTuple):
    """For each name in the old model that has one, its counterpart in the new."""

    inputs: Mapping[str, str]
    outputs: Mapping[str, str]
    findings: Sequence[Diagnostic]


def pair_up(setting: Setting, new: Graph, *, by_position: bool) -> Pairing:
    """`setting` is the old model's. Its callers feed the inputs that it gives, and those that have no default."""
    old = setting.graph
    fed = [name for name in old.inputs if name not in old.weights or name in setting.inputs]
    wanted = [name for name in new.inputs if name not in new.weights or name in fed]
    pair = _by_position if by_position else _by_name
    # An input with a default is overridden by its name, so one that is named alike has no other counterpart.
    inputs = pair(fed, [name for name in wanted if name in fed or name not in old.inputs])
    outputs = pair(old.outputs, new.outputs)
    findings = [
        *_renamed("input", inputs, by_position=by_position),
        *_inputs_gone([name for name in fed if name not in inputs]),
        *_inputs_added(old, new, [name for name in new.inputs if name not in inputs.values()]),
        *_defaults_changed(old, new, fed),
        *_renamed("output", outputs, by_position=by_position),
        *_outputs_gone_or_added(old, new, outputs),
    ]
    if not by_position:
        findings += [*_moved("input", fed, wanted, inputs), *_moved("output", old.outputs, new.outputs, outputs)]
    return Pairing(inputs, outputs, findings)


def _by_position(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    return dict(zip(old, new, strict=False))


def _by_name(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """If as many names have gone as have come, these are taken for renamings, in order."""
    kept = set(old) & set(new)
    gone, come = ([name for name in names if name not in kept] for names in (old, new))
    renamed = _by_position(gone, come) if len(gone) == len(come) else {}
    return {name: renamed.get(name, name) for name in old if name in kept or name in renamed}


def named(role: str, names: Collection[str]) -> str:
    """A phrase for one or several inputs, or outputs."""
    if len(names) == 1:
        return f"the {role} `{next(iter(names))}`"
    shown = ", ".join(f"`{name}`" for name in list(names)[:_MAX_NAMED])
    return f"the {role}s {shown}" + (f" and {len(names) - _MAX_NAMED:,} more" if len(names) > _MAX_NAMED else "")


def _renamed(role: str, pairs: Mapping[str, str], *, by_position: bool) -> Iterator[Diagnostic]:
    for old, new in pairs.items():
        if old != new:
            message = f"the {role} `{old}` is now called `{new}`"
            if by_position:
                yield Diagnostic("interface-note", message)
            else:
                advice = "export it under its old name; if its callers go by position, compare with `--by-position`"
                yield Diagnostic(f"{role}-changed", message, help=advice)


def _inputs_gone(names: Sequence[str]) -> Iterator[Diagnostic]:
    if names:
        message = f"the new model lacks {named('input', names)}"
        yield Diagnostic("input-changed", message, help="a runtime refuses an input that it does not know; keep it")


def _inputs_added(old: Graph, new: Graph, unfed: Sequence[str]) -> Iterator[Diagnostic]:
    spare = {name for name in unfed if name in new.weights or isinstance(new.inputs[name], AbstractOptional)}
    if needed := [name for name in unfed if name not in spare]:
        had_default = all(name in old.weights and name in old.inputs for name in needed)
        reason = "for which the old one had a default" if had_default else "which callers of the old one do not give"
        advice = "give it a default, as an initializer of the same name"
        yield Diagnostic("input-changed", f"the new model needs {named('input', needed)}, {reason}", help=advice)
    if added := [name for name in unfed if name in spare and name not in old.inputs]:
        yield Diagnostic("interface-note", f"the new model adds {named('input', added)}, which may be left out")


def _defaults_changed(old: Graph, new: Graph, fed: Collection[str]) -> Iterator[Diagnostic]:
    """Old exporters list every weight as an input, and optimisers drop them. Few callers give one."""
    lost = [
        name
        for name, x in old.inputs.items()
        if name not in fed and (name not in new.inputs or match_types(x, new.inputs[name]).cond is False)
    ]
    if lost:
        message = f"the new model drops or changes {named('input', lost)}, for which the old one had a default"
        advice = "if a caller gives one, name it with `--input`, and it is compared like any other"
        yield Diagnostic("input-changed", message, severity=Severity.WARNING, help=advice)


def _outputs_gone_or_added(old: Graph, new: Graph, pairs: Mapping[str, str]) -> Iterator[Diagnostic]:
    if gone := [name for name in old.outputs if name not in pairs]:
        yield Diagnostic("output-changed", f"the new model lacks {named('output', gone)}")
    kept = set(pairs.values())
    if added := [name for name in new.outputs if name not in kept]:
        yield Diagnostic("interface-note", f"the new model adds {named('output', added)}")


def _moved(role: str, old: Sequence[str], new: Sequence[str], pairs: Mapping[str, str]) -> Iterator[Diagnostic]:
    """Where some are gone, that is the finding."""
    if all(name in pairs for name in old):
        moved = [name for name, now in zip(old, new, strict=False) if pairs[name] != now]
        if moved:
            yield Diagnostic("order-changed", f"the new model has {named(role, moved)} in another position")
