"""Reductions, running totals and softmax."""

from __future__ import annotations

from ....abstract import AbstractTensor, Shape
from ....checks import CheckAndConvert
from ....primitives.math.reduction import Accumulate, ArgReduce, Reduce, Softmax
from ..table import Lowering, OnnxNode, constant, lower, operator

_REDUCTIONS = {
    "ReduceL1": "l1",
    "ReduceL2": "l2",
    "ReduceLogSum": "log_sum",
    "ReduceLogSumExp": "log_sum_exp",
    "ReduceMax": "max",
    "ReduceMean": "mean",
    "ReduceMin": "min",
    "ReduceProd": "prod",
    "ReduceSum": "sum",
    "ReduceSumSquare": "sum_square",
}
_SOFTMAX_FORMS = {"Softmax": "plain", "LogSoftmax": "log", "Hardmax": "hard"}


class _Reduce(Reduce):
    """The axes are a vector, even if there is just one."""

    __slots__ = ()

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, axes: AbstractTensor | None) -> Shape:
        if axes is not None:
            check.rank(axes, 1)
        return super().infer_shape(check, x, axes)


@operator(*_REDUCTIONS)
def reduce(node: OnnxNode) -> Lowering:
    primitive = _Reduce(_REDUCTIONS[node.op_type], node.flag("keepdims"), node.flag("noop_with_empty_axes"))
    return lower(primitive, 0, 1 if node.has_input(1) else constant(node.get("axes")))


@operator("ArgMax", "ArgMin")
def arg_reduce(node: OnnxNode) -> ArgReduce:
    how = "max" if node.op_type == "ArgMax" else "min"
    return ArgReduce(how, node["axis"], node.flag("keepdims"), node.flag("select_last_index"))


@operator("CumSum", "CumProd")
def accumulate(node: OnnxNode) -> Accumulate:
    return Accumulate("sum" if node.op_type == "CumSum" else "prod", node.flag("exclusive"), node.flag("reverse"))


@operator("LogCumSumExp")
def log_cum_sum_exp(node: OnnxNode) -> Lowering:
    return lower(Accumulate("log_sum_exp"), 0, constant(node["axis"]))


@operator(*_SOFTMAX_FORMS)
def softmax(node: OnnxNode) -> Softmax:
    return Softmax(node["axis"], _SOFTMAX_FORMS[node.op_type], flatten=node.version < 13)
