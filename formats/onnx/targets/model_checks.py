"""What a runtime asks of a model as a whole, before it looks at any node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from onnx import ModelProto

from ....checks import Diagnostic
from ....graph import Graph
from ..source import OnnxGraph, OnnxOperation
from ..structure import lacks_element_type
from ..table import MICROSOFT, canonical_domain
from .runtime import Runtime

# The vendor's operators for whose fourth output, the scores, the runtime infers no dtype. Each has its departure.
_WITH_SCORES = {"MultiHeadAttention": "undeclared-scores", "DecoderMaskedMultiHeadAttention": "undeclared-step-scores"}


def check_model(runtime: Runtime, graph: OnnxGraph) -> Iterator[Diagnostic]:
    yield from check_versions(runtime, graph.model)
    for each in graph.walk():
        if isinstance(each, OnnxGraph) and runtime.departs("repeated-node-name"):
            yield from _repeated_names(runtime, each)
        if isinstance(each, OnnxGraph) and runtime.departs("value-without-element-type"):
            yield from _without_element_type(runtime, each)
        yield from _undeclared_scores(runtime, each, graph.model)
    if runtime.departs("function-returns-its-input"):
        yield from _returned_inputs(runtime, graph.model)


def has_newer_opset(runtime: Runtime, model: ModelProto) -> bool:
    return any(_newer_opsets(runtime, model))


def check_versions(runtime: Runtime, model: ModelProto) -> Iterator[Diagnostic]:
    for message, remedy in _too_new(runtime, model):
        release = runtime.other_releases(lambda other: not any(_too_new(other, model)), "loads these versions")
        yield Diagnostic("target-version", message, help="; ".join(filter(None, [remedy, release])))


def _too_new(runtime: Runtime, model: ModelProto) -> Iterator[tuple[str, str]]:
    """What is newer than the runtime takes, and what to do about it."""
    if model.ir_version > (newest := runtime.newest_ir_version):
        yield (
            f"{runtime} loads IR versions up to {newest}, but the model has {model.ir_version}",
            f"save it with `ir_version = {newest}`, or run `primcheck fix MODEL -o OUT` with this `--target`",
        )
    yield from _newer_opsets(runtime, model)


def _newer_opsets(runtime: Runtime, model: ModelProto) -> Iterator[tuple[str, str]]:
    for each in model.opset_import:
        domain = canonical_domain(each.domain)
        if each.version > (newest := runtime.newest_opsets.get(domain, each.version)):
            yield (
                f"{runtime} loads opsets of {domain or 'ai.onnx'} up to {newest}, but the model has {each.version}",
                f"export it with opset {newest} or an older one",
            )


def _without_element_type(runtime: Runtime, graph: OnnxGraph) -> Iterator[Diagnostic]:
    untyped = {name for name, declared in graph.declared.items() if declared.dtype is None}
    for each in graph.proto.value_info if untyped else ():
        if each.name in untyped and lacks_element_type(each.type):
            message = f"{runtime} needs the declaration of `{each.name}` to have an element type"
            yield Diagnostic("target-load", message, value=each.name, help="`primcheck infer -o` fills it in")
            return


def _undeclared_scores(runtime: Runtime, graph: Graph, model: ModelProto) -> Iterator[Diagnostic]:
    for node in graph.nodes:
        operation = node.operation
        if operation.name not in _WITH_SCORES or not isinstance(operation, OnnxOperation):
            continue
        scores = node.outputs[3] if operation.domain == MICROSOFT and len(node.outputs) > 3 else ""
        if scores and runtime.departs(_WITH_SCORES[operation.name]) and not _may_have_dtype(scores, graph, model):
            message = f"{runtime} infers no dtype for `{scores}`, the fourth output of {operation.name}"
            advice = "declare its type; `primcheck infer -o` does so"
            yield Diagnostic("target-load", message, node=node.name, op=operation.name, value=scores, help=advice)


def _may_have_dtype(name: str, graph: Graph, model: ModelProto) -> bool:
    """A function's own `value_info` may declare a value of its body, and a caller one that it returns."""
    if isinstance(graph, OnnxGraph):
        return name in graph.declared and graph.declared[name].dtype is not None
    infos = (info for function in model.functions if function.name == graph.name for info in function.value_info)
    return name in graph.outputs or any(info.name == name for info in infos)


def _returned_inputs(runtime: Runtime, model: ModelProto) -> Iterator[Diagnostic]:
    for function in model.functions:
        for name in set(function.input).intersection(function.output) - {""}:
            message = f"{runtime} cannot load the function {function.name}, which gives its input `{name}` as an output"
            yield Diagnostic("target-load", message, value=name, help="pass it through an Identity")


def _repeated_names(runtime: Runtime, graph: OnnxGraph) -> Iterator[Diagnostic]:
    protos = graph.proto.node
    names = [name for each in protos if (name := each.name)]
    if len(set(names)) == len(names):
        return
    # Loading turns a Constant into a weight, so its name does not count.
    counts = Counter(names) - Counter(each.name for each in protos if each.op_type == "Constant")
    repeated = [name for name, count in counts.items() if count > 1]
    if repeated:
        last = next(each for each in reversed(protos) if each.name == repeated[0])
        message = (
            f"{runtime} needs each node to have a name of its own, but {counts[last.name]} are called `{last.name}`"
        )
        message += f", and {len(repeated) - 1} more names repeat" if len(repeated) > 2 else ""
        message += f", and `{repeated[1]}` repeats too" if len(repeated) == 2 else ""
        value, advice = next(filter(None, last.output), None), "rename the nodes, as `primcheck fix MODEL -o OUT` does"
        yield Diagnostic("target-load", message, node=last.name, op=last.op_type, value=value, help=advice)
