"""What `check` is told to expect of the outputs."""

from __future__ import annotations

from collections.abc import Mapping

from ..abstract import AbstractTensor, Dim, dim_text, on_inputs_only, unknown_dtype
from ..graph.inference.setting import Setting
from ..graph.input_sizes import InputSizes
from ..graph.verdict.contract import Contract, dim_named
from ..graph.verdict.contract_check import Checked
from ..graph.verdict.expectations import ExpectedType, output_named, with_expectations
from .specs import Spec, parse_dims, parse_spec


def check_outputs(checked: Checked, contract: Contract, expect: Mapping[str, object]) -> Checked:
    """`checked` is the check of `contract`. ValueError for a name that the model lacks, or a type that is none."""
    expected = {}
    for spelling, given in expect.items():
        name = output_named(contract.setting.graph, spelling)
        try:
            expected[name] = _in_sizes_of(contract.setting, _spec(given))
        except ValueError as error:
            raise ValueError(f"the type expected of `{name}`: {error}") from None
    return with_expectations(checked, contract, expected)


def _spec(given: object) -> Spec:
    if isinstance(given, Spec):
        return given
    if isinstance(given, str):
        return parse_spec(given)
    if not isinstance(given, AbstractTensor):
        raise ValueError(f'give a text such as "float32[batch,3]" or an AbstractTensor, and not {given!r}')
    dims = None if given.rank is None else tuple(dim_text(dim) if on_inputs_only(dim) else "?" for dim in given.shape)
    return Spec(None if given.dtype is unknown_dtype else given.dtype, dims)


def _in_sizes_of(setting: Setting, spec: Spec) -> ExpectedType:
    def named(name: str) -> Dim:
        try:
            return dim_named(setting, name)
        except ValueError as error:
            raise ValueError(f"{error} (write `?` for any size)") from None

    spellings = InputSizes(setting.graph.symbols).spellings
    dims = None if spec.dims is None else parse_dims(spec.dims, spellings, named, takes_axes=True)
    if any((dim < 0) is True for dim in dims or () if dim is not None):
        raise ValueError("a size cannot be negative; write `?` for any size")
    return ExpectedType(spec.dtype, dims)
