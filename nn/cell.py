"""The base class of layers and models."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import Any, Self

from ..abstract import DType, dtypes
from ..checks import make_error
from ..eager import TensorMethods
from ..eager.proxy import Proxy, replaced
from .parameter import Parameter
from .paths import Running, is_outermost, joined
from .precision import float_dtype, in_precision

__all__ = ["Cell"]


class _SignatureOfConstruct:
    """Makes `inspect.signature(cell)` that of its `construct`, whose parameters name the inputs of a check."""

    def __get__(self, cell: Cell | None, owner: type) -> inspect.Signature | None:
        return None if cell is None else inspect.signature(cell.construct)


class Cell:
    """A layer or a model. Calling it calls `construct`. The cells and parameters among its attributes are its own."""

    __signature__ = _SignatureOfConstruct()
    training = False
    _float_dtype: DType | None = None

    def __init__(self, auto_prefix: bool = True, flags: object = None) -> None:
        pass

    def construct(self, *args: Any, **keywords: Any) -> Any:
        raise make_error("arity", f"{type(self).__name__} has no `construct`")

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if is_outermost():
            self.update_parameters_name()
        with Running(self):
            if self._float_dtype is None:
                return self.construct(*args, **keywords)
            token = float_dtype.set(self._float_dtype)
            try:
                args, keywords = replaced((args, keywords), (TensorMethods, Proxy), in_precision)
                return self.construct(*args, **keywords)
            finally:
                float_dtype.reset(token)

    # Cells

    def name_cells(self) -> dict[str, Cell]:
        """Its children, by name."""
        return {name: value for name, value in vars(self).items() if isinstance(value, Cell)}

    def cells(self) -> list[Cell]:
        return list(self.name_cells().values())

    def cells_and_names(self, name_prefix: str = "") -> Iterator[tuple[str, Cell]]:
        """Itself and each cell within it, once, with its path."""
        pending: list[tuple[str, Cell]] = [(name_prefix, self)]
        seen = set()
        while pending:
            path, cell = pending.pop()
            if id(cell) not in seen:
                seen.add(id(cell))
                yield path, cell
                pending += reversed([(joined(path, name), child) for name, child in cell.name_cells().items()])

    def insert_child_to_cell(self, child_name: str, child_cell: Cell) -> None:
        setattr(self, child_name, child_cell)

    def apply(self, fn: Callable[[Cell], object]) -> Self:
        """Call `fn` on each cell within it, children first, and then on itself."""
        for child in self.cells():
            child.apply(fn)
        fn(self)
        return self

    # Parameters

    def parameters_and_names(self, name_prefix: str = "", expand: bool = True) -> Iterator[tuple[str, Parameter]]:
        """Each of its parameters, and with `expand` of those of the cells within it, once, with its path."""
        seen = set()
        for path, cell in self.cells_and_names(name_prefix) if expand else [(name_prefix, self)]:
            for name, value in list(vars(cell).items()):
                if isinstance(value, (tuple, list)):
                    held = [(f"{name}.{index}", each) for index, each in enumerate(value)]
                elif isinstance(value, (Parameter, Proxy)):
                    held = [(name, value)]
                else:
                    continue
                for key, each in held:
                    if _is_parameter(each) and id(each) not in seen:
                        seen.add(id(each))
                        each.name = joined(path, key)
                        yield each.name, each

    def update_parameters_name(self, prefix: str = "", recurse: bool = True) -> None:
        """Name each parameter by its path."""
        list(self.parameters_and_names(prefix.rstrip("."), recurse))

    def get_parameters(self, expand: bool = True) -> Iterator[Parameter]:
        return (each for _, each in self.parameters_and_names(expand=expand))

    def trainable_params(self, recurse: bool = True) -> list[Parameter]:
        return [each for each in self.get_parameters(recurse) if each.requires_grad]

    def untrainable_params(self, recurse: bool = True) -> list[Parameter]:
        return [each for each in self.get_parameters(recurse) if not each.requires_grad]

    def parameters_dict(self, recurse: bool = True) -> dict[str, Parameter]:
        return dict(self.parameters_and_names(expand=recurse))

    def insert_param_to_cell(self, param_name: str, param: Parameter | None) -> None:
        setattr(self, param_name, param)

    # Modes

    def set_train(self, mode: bool = True) -> Self:
        """Set `training`, which dropout and batch normalization read, in itself and in each cell within it."""
        for _, cell in self.cells_and_names():
            cell.training = mode
        return self

    def to_float(self, dst_type: DType) -> Self:
        """Convert the float inputs and weights of its layers to `dst_type` at each call."""
        if dst_type not in (dtypes.float16, dtypes.bfloat16, dtypes.float32):
            raise make_error("invalid-attribute", f"to_float needs float16, bfloat16 or float32, but got {dst_type!r}")
        for _, cell in self.cells_and_names():
            cell._float_dtype = dst_type
        return self

    def extend_repr(self) -> str:
        return ""

    def __repr__(self) -> str:
        children = (f"\n({name}): {child!r}".replace("\n", "\n  ") for name, child in self.name_cells().items())
        return f"{type(self).__name__}({self.extend_repr()}{''.join(children)})"


def _is_parameter(value: object) -> bool:
    return isinstance(value.tensor if isinstance(value, Proxy) else value, Parameter)
