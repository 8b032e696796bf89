"""Which nodes may fail because of the data. This does not use primcheck's own tracing of it.

Data is the elements of inputs, of large weights and of random operators. No computed value is data for its size.
"""

import math

from onnx import numpy_helper

from .inlining import inlined, original
from .models import RANDOM, VENDOR, attributes_of, subgraphs, walk

_MOST_FLOATS, _MOST_INTEGERS = 16, 128  # in a weight that is not large


def _table(text):
    """From lines such as "1 2: Pad Slice", the positions of some inputs of each operator."""
    lines = (line.split(":") for line in text.strip().splitlines())
    return {op: [int(position) for position in positions.split()] for positions, ops in lines for op in ops.split()}


# The inputs whose elements decide a shape. `ms.` marks ONNX Runtime's own operators.
_SIZING = _table("""
    0: ConstantOfShape NonZero Unique ms.Unique HannWindow HammingWindow BlackmanWindow
    0 1: MelWeightMatrix
    0 1 2: Range ms.Range
    0 1 2 3 4: NonMaxSuppression
    1: Reshape Expand Tile Split Squeeze Unsqueeze Upsample TopK Compress CenterCropPad SplitToSequence OneHot
    1: SequenceAt SequenceErase AffineGrid ms.ExpandDims ms.Pad
    1: ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSumExp
    1 2: DFT Col2Im
    1 3: Pad STFT
    1 2 3: Resize
    1 2 3 4: Slice
    2: SequenceInsert MaxUnpool
    6: ms.GroupQueryAttention
""")
# Those whose elements only have to be in range.
_BOUNDED = _table("""
    0: OptionalGetElement Binarizer ms.Inverse
    0 1 8: ms.EmbedLayerNormalization
    1: Gather GatherND GatherElements Scatter ScatterND ScatterElements Div Mod CumSum MaxUnpool MaxRoiPool
    1: NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss ReverseSequence ArrayFeatureExtractor
    1: ms.GatherND ms.RotaryEmbedding ms.GatherBlockQuantized
    1 2: RoiAlign
    2: TensorScatter
    2 3 4: MelWeightMatrix
    3: RotaryEmbedding ms.Attention
    4: RNN GRU LSTM ms.MultiHeadAttention
    5 9: ms.GroupQueryAttention
    6: Attention
""")
_SHAPE_ONLY = _table("""
    0: Shape Size SequenceLength EyeLike
    1: CastLike
""")


def _inputs(node, table):
    positions = table.get(f"ms.{node.op_type}" if node.domain == VENDOR else node.op_type, ())
    return [name for position, name in enumerate(node.input) if position in positions]


def _is_large(array):
    return array.size > (_MOST_FLOATS if array.dtype.kind == "f" else _MOST_INTEGERS)


def _names(declarations):
    return [each.name for each in declarations]


class DataFlow:
    def __init__(self, case):
        self._case, self._nodes = case, None
        self.elements = set()  # the values whose elements rest on data
        self.shapes = set()  # those whose shapes do
        self._run_by_data = set()  # the values of the nodes for which the data decides whether they run

    def _trace(self):
        case = self._case
        self._nodes = list(walk(inlined(case.nodes, case.functions)))
        self.elements.update(case.inputs, (name for name, array in case.constants.items() if _is_large(array)))
        self.elements.update(name for node in self._nodes if self._is_source(node) for name in node.output)
        known = -math.inf
        while known < (known := len(self.elements) + len(self.shapes)):  # a loop's results come round again
            for node in self._nodes:
                self._spread(node)

    def can_break(self, value):
        """Whether the data reaches a requirement of the node that makes `value`, in some call of its function."""
        if self._nodes is None:
            self._trace()
        return any(self._can_break(node) for node in self._nodes if original(node.output[0]) == original(value))

    def _can_break(self, node):
        results = [name for graph in subgraphs(node) for name in _names(graph.output)]
        if self._is_sized_by_data(node) or node.output[0] in self._run_by_data or not self.shapes.isdisjoint(results):
            return True
        return not self.elements.isdisjoint(_inputs(node, _BOUNDED))

    def _is_source(self, node):
        if node.op_type == "Constant":
            return _is_large(numpy_helper.to_array(attributes_of(node)["value"]))
        return node.op_type in RANDOM

    def _is_sized_by_data(self, node):
        return not (self.elements.isdisjoint(_inputs(node, _SIZING)) and self.shapes.isdisjoint(node.input))

    def _spread(self, node):
        if subgraphs(node):
            self._spread_through_graphs(node)
        elif self._is_sized_by_data(node):
            self._decide(node.output)
        elif not self.elements.isdisjoint(set(node.input).difference(_inputs(node, _SHAPE_ONLY))):
            self.elements.update(node.output)

    def _decide(self, names):
        """The data decides these values' shapes, and so their elements."""
        self.elements.update(filter(None, names))
        self.shapes.update(filter(None, names))

    def _pass(self, sources, targets):
        for source, target in zip(sources, targets, strict=False):
            for reached in (self.elements, self.shapes):
                if source in reached:
                    reached.add(target)

    def _spread_through_graphs(self, node):
        if node.op_type == "If":
            for graph in subgraphs(node):
                self._pass(_names(graph.output), node.output)
            if node.input[0] in self.elements:
                self._decide(node.output)
                self._run_by_data.update(each.output[0] for graph in subgraphs(node) for each in walk(graph.node))
            return
        (body,) = subgraphs(node)
        operands, inputs, results = list(node.input), _names(body.input), _names(body.output)
        if node.op_type == "Loop":
            is_count_open = not self.elements.isdisjoint([*operands[:2], results[0]])
            counter, operands, inputs, results = inputs[:1], operands[2:], inputs[2:], results[1:]
            carried = len(operands)
        else:
            counter = []
            carried = len(operands) - attributes_of(node).get("num_scan_inputs", len(operands))
            is_count_open = not self.shapes.isdisjoint(operands[carried:])
        self._pass(operands, inputs)
        self._pass(results[:carried], inputs)
        self._pass(operands[:carried], node.output)
        self._pass(results, node.output)
        if is_count_open:  # then the data decides which turns there are
            self.elements.update(counter)
            self._run_by_data.update(each.output[0] for each in walk(body.node))
            self._decide([*inputs[:carried], *node.output])
