"""Which nodes may fail because of the data. This does not use primcheck's own tracing of it."""

from .models import reads, subgraphs

_REST = slice(1, None)
_ALL = slice(None)
_SECOND = slice(1, 2)
# The inputs whose elements decide a shape, and those whose elements only have to be in range.
_SIZING = dict.fromkeys(["ConstantOfShape", "Range", "NonZero", "Unique", "If"], _ALL) | {"Loop": slice(2)}
_SIZING |= dict.fromkeys(["Reshape", "Expand", "Tile", "Slice", "Split", "Squeeze", "Unsqueeze", "Pad"], _REST)
_SIZING |= dict.fromkeys(["Resize", "Upsample", "TopK", "Compress", "CenterCropPad", "SplitToSequence"], _REST)
_SIZING |= dict.fromkeys(["OneHot", "SequenceAt", "SequenceErase"], _SECOND) | {"SequenceInsert": slice(2, 3)}
_BOUNDED = dict.fromkeys(["Gather", "GatherND", "GatherElements", "Div", "Mod", "CumSum"], _SECOND)
_BOUNDED |= dict.fromkeys(["Scatter", "ScatterND", "ScatterElements"], _SECOND)


class DataFlow:
    def __init__(self, case, bulk):
        """`bulk` names the computed values that count as data."""
        self.elements = {*case.inputs, *bulk}  # the values whose elements rest on data
        self.shapes = set()  # those whose shapes do
        for _ in range(2):  # a loop's results come round again
            self._spread(case.nodes)

    def can_break(self, node):
        bounded = node.input[_BOUNDED.get(node.op_type, slice(0))]
        return self._is_sized_by_data(node) or not self.elements.isdisjoint(bounded)

    def _is_sized_by_data(self, node):
        sizing = node.input[_REST if node.op_type.startswith("Reduce") else _SIZING.get(node.op_type, slice(0))]
        stops = [graph.output[0].name for graph in subgraphs(node) if node.op_type == "Loop"]
        results = [each.name for graph in subgraphs(node) for each in graph.output]
        return not (self.elements.isdisjoint([*sizing, *stops]) and self.shapes.isdisjoint([*node.input, *results]))

    def _spread(self, nodes):
        for node in nodes:
            for graph in subgraphs(node):
                sources = [*node.input, *(each.name for each in graph.output)]
                for tainted in (self.elements, self.shapes):
                    tainted.update(each.name for each in graph.input if not tainted.isdisjoint(sources))
                self._spread(graph.node)
            is_sized = self._is_sized_by_data(node)
            if node.op_type in ("Shape", "Size", "SequenceLength"):
                self.elements.update(node.output if is_sized else ())
                continue
            self.shapes.update(node.output if is_sized else ())
            self.elements.update(node.output if is_sized or not self.elements.isdisjoint(reads(node)) else ())
