"""What a runtime may find on loading, once it has inlined functions and folded constants.

How much it folds depends on the release and on the session's options. Here ONNX's inference is given every constant
that primcheck can work out from the declarations. So what it then objects to is a doubt, and never an error.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from onnx import NodeProto, helper

from ....abstract import AbstractTensor
from ....graph import Declared, Node
from ....graph.inference.analysis import Analysis
from ....graph.inference.regions import size_errors
from ....graph.inference.scope import MAX_INNER_NODES, Finding, Scope, Site
from ..source import OnnxGraph, OnnxOperation
from ..tensors import from_array
from ..types import has_element_type
from .departures import DEPARTURES, Suspicion
from .kernels import Use
from .loader import Objection, infer_on_loading, vendor_results
from .node_rules import is_suspect
from .runtime import Runtime

_SUFFIX_OF_INLINING = re.compile(r"__\d+$")


def may_matter(runtime: Runtime, analysis: Analysis) -> bool:
    """Whether folding could change the answer. This spares most models a second inference."""
    if analysis.scope.shared.inner_nodes > MAX_INNER_NODES:
        return False  # they are too many to inline, and the verdict is undecided already
    logs = {id(scope.log): scope.log for scope in every_scope(analysis)}.values()
    found = (finding.diagnostic for log in logs for finding in log.findings)
    return any(each.is_error or each.code == "nonstandard" for each in found) or any(_suspects(runtime, analysis))


def objections_after_folding(runtime: Runtime, analysis: Analysis) -> Iterator[Objection]:
    """`analysis` is that of an inlined copy of the model, with its inputs as declared. This changes that copy."""
    graph = analysis.graph
    assert isinstance(graph, OnnxGraph)
    suspects = [site for site in _suspects(runtime, analysis) if site.scope in analysis.log.scopes]
    # A session that folds nothing can be mistaken where the others are not.
    unfolded = infer_on_loading(graph.model, vendor_results(analysis), knows_items=False) if suspects else None
    for scope in every_scope(analysis):
        _put_in_constants(scope)
    inferred = infer_on_loading(graph.model, vendor_results(analysis), knows_items=True)
    if isinstance(inferred, Objection):
        yield inferred._replace(departure=None)
        return
    inferences = [inferred] if unfolded is None or isinstance(unfolded, Objection) else [inferred, unfolded]
    for scope, node in suspects:
        for name in filter(None, node.outputs):
            x, beliefs = scope.values[name], (each.type_of(name) for each in inferences)
            if not isinstance(x, AbstractTensor) or not _is_used(name, scope):
                continue
            if believed := next((each for each in beliefs if _is_mistaken(each, x)), None):
                dims = ", ".join(str(dim) if isinstance(dim, int) else "?" for dim in believed.dims or ())
                message = f"it takes `{name}` for [{dims}], and may act on that, but computes {analysis.present(x)}"
                yield Objection(proto_of(node), message, None, "write the node in a form that both agree on", name)
    for finding in _errors_that_folding_meets(runtime, analysis):
        if finding.site is not None:
            advice = "mend or remove the node, even if it never runs"
            yield Objection(proto_of(finding.site.node), finding.diagnostic.message, None, advice)
            return


def as_written(name: str, graph: OnnxGraph) -> list[Node]:
    """The nodes of `graph` that may make the value which has this name once functions are inlined."""
    while not (nodes := [each.producers[name] for each in graph.walk() if name in each.producers]):
        name, shortened = _SUFFIX_OF_INLINING.subn("", name)
        if not shortened:
            break
    return nodes


def every_scope(analysis: Analysis) -> Iterator[Scope]:
    return chain(analysis.scopes(), analysis.log.dead)


def _suspects(runtime: Runtime, analysis: Analysis) -> Iterator[Site]:
    names = {name for name, listed in DEPARTURES.items() if any(isinstance(each, Suspicion) for each in listed)}
    for scope in every_scope(analysis):
        answers: dict[tuple[object, ...], bool] = {}
        for node in scope.graph.nodes:
            if (operation := node.operation).name in names and isinstance(operation, OnnxOperation):
                if (key := scope.key_of(node)) not in answers:
                    outputs = [scope.values[name] for name in node.outputs]
                    answers[key] = is_suspect(runtime, Use(operation, scope.inputs_of(node), outputs))
                if answers[key]:
                    yield Site(scope, node)


def _put_in_constants(scope: Scope) -> None:
    """The nodes that computed them stay, since inference may object to those too."""
    if not isinstance(scope.graph, OnnxGraph):
        return
    proto, renamed = scope.graph.proto, dict[str, str]()
    for node in proto.node:
        for position, name in enumerate(node.input):
            x = scope.values[name]
            if name not in renamed and isinstance(x, AbstractTensor) and has_element_type(x) and x.value is not None:
                renamed[name] = f"{name} (folded in {id(scope)})"
                proto.initializer.append(from_array(x.value, renamed[name]))
            node.input[position] = renamed.get(name, name)


def _is_mistaken(believed: Declared, x: AbstractTensor) -> bool:
    if believed.dims is None or x.rank is None:
        return False
    pairs = zip(believed.dims, x.shape, strict=False)
    return len(believed.dims) != x.rank or any(isinstance(dim, int) and dim != size for dim, size in pairs)


def _is_used(name: str, scope: Scope) -> bool:
    """The runtime folds the Shape of a value, and sizes buffers, by what it believes."""
    return scope.caller is not None or any(name in node.reads for node in scope.graph.nodes)


def _errors_that_folding_meets(runtime: Runtime, analysis: Analysis) -> Iterator[Finding]:
    """Those on fixed shapes. Folding runs a node's kernel, and ONNX has no inference for a vendor's operator.

    Bad attributes count too: loading makes a kernel for every node, and that may refuse them.
    """
    regions = [scope for scope in analysis.scopes() if scope.log is not analysis.log]
    for scope in (*analysis.log.dead, *regions):
        for finding in size_errors(scope):
            if (site := finding.site) is None:
                continue
            is_standard = isinstance(site.node.operation, OnnxOperation) and not site.node.operation.domain
            tensors = (x for x in site.scope.inputs_of(site.node) if isinstance(x, AbstractTensor))
            is_spared = is_standard and scope in regions and not runtime.departs("folding-a-branch")
            is_folded = not is_spared and all(x.shape.static is not None for x in tensors)
            if is_folded or finding.diagnostic.code == "invalid-attribute":
                yield finding


def proto_of(node: Node) -> NodeProto:
    return helper.make_node(node.operation.name, [], node.outputs, node.name)
