"""`primcheck run`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..abstract import AbstractTensor, Expr, Symbol, as_dtype
from ..api.loading import load
from ..api.running import random_inputs, run
from ..checks import CheckError
from ..formats.io.files import display_name
from ..graph import Graph
from ..graph.input_sizes import InputSizes
from ..graph.verdict.contract import sizes_text
from ..kernels import use_backend
from ..report import wording
from ..report.grouping import finding_groups
from ..report.layout import Page, Piece, Styled, columns
from ..report.text import write_findings
from .arrays import flattened, read_arrays, save_outputs, split_input
from .console import ProgressBar, Status, complain, look_of
from .destinations import check_arrays_destination
from .options import UsageError, pick, read_dims
from .subjects import file_of, is_function, use_plugins


def execute(options: argparse.Namespace) -> Status:
    if options.output is not None:
        sources = [file_of(options.file), *(split_input(each)[1] for each in options.input)]
        check_arrays_destination(options.output, sources)
    use_plugins(options.plugin)
    backend = _backend(options.backend)
    try:
        graph = _graph_of(options.file)
        inputs = _inputs(graph, options)
        with ProgressBar("Running") as progress:
            outputs = flattened(run(graph, inputs, verify=options.verify, backend=backend, progress=progress))
    except CheckError as error:
        page = Page(**look_of(sys.stderr, options.color))
        write_findings(page, finding_groups(error.diagnostics), display_name(options.file))
        print(page, file=sys.stderr)
        return Status.FAULTS
    except MemoryError:
        complain("there is not enough memory for this run; `primcheck infer --dim ...` estimates what it needs")
        return Status.FAULTS

    if options.output is not None:
        save_outputs(options.output, outputs)
    page = Page(**look_of(sys.stdout, options.color))
    for row in columns([_described(name, array) for name, array in outputs.items()]):
        page.line(*row)
    if options.verify:
        page.line(Styled("Verified", "good"), ": every shape and dtype is as inferred")
    if options.output is not None:
        page.line(f"Wrote {options.output}")
    print(page)
    return Status.OK


def _backend(given: str) -> str:
    """The name as given or in lower case, whichever is registered."""
    for name in (given, given.strip().lower()):
        try:
            with use_backend(name):
                return name
        except CheckError as error:
            (refused,) = error.diagnostics
    raise UsageError(f"{refused.message}; {refused.help}")


def _graph_of(target: str) -> Graph:
    if not is_function(target):
        return load(target)
    from ..tracing import trace
    from .functions import opened_function

    with opened_function(target) as function:
        return trace(function)


def _inputs(graph: Graph, options: argparse.Namespace) -> dict[str, Any]:
    """The arrays that were given, and random ones of matching sizes for the rest."""
    given = read_arrays(options.input, graph)
    sizes = _sizes_in(given, graph)
    table = InputSizes(graph.symbols)
    for spelling, size in read_dims(options.dim).items():
        found = table.find(spelling, graph.inputs)
        name = found.name if found else table.spellings[pick(spelling, table.spellings, "size")]
        if isinstance(size, range):
            raise UsageError(f"--dim {name}: a run needs one size, not a range")
        if sizes.setdefault(name, size) != size:
            raise UsageError(f"--dim gives {name}={size}, but in the inputs it is {sizes[name]}")
    missing = [name for name in graph.inputs if name not in given and name not in graph.weights]
    if not missing:
        return given
    names = wording.listed([f"`{name}`" for name in missing])
    if given and not (options.random or options.dim):
        raise UsageError(f"there is no array for {names}; give more with --input, or make them up with --random")
    made = random_inputs(graph, sizes, options.seed)
    at = sizes_text(_sizes_in(made, graph))
    complain(f"random values for {names}{at and f', at {at}'}", "note")
    return made | given


def _sizes_in(arrays: Mapping[str, Any], graph: Graph) -> dict[str, int]:
    """The named sizes that these inputs show. Whether they agree is for the run to check."""
    sizes: dict[str, int] = {}
    for name, array in arrays.items():
        declared = graph.inputs[name]
        if isinstance(declared, AbstractTensor) and isinstance(array, np.ndarray) and declared.rank == array.ndim:
            for dim, size in zip(declared.shape, array.shape, strict=True):
                if isinstance(dim, Expr) and isinstance(dim.atom, Symbol) and dim.atom.name in graph.symbols:
                    sizes.setdefault(dim.atom.name, size)
    return sizes


def _described(name: str, array: np.ndarray) -> list[Piece]:
    dtype = as_dtype(array.dtype)
    if array.size <= 4 or dtype.kind in ("string", "complex"):
        shown = [f"{item:.6g}" if isinstance(item, float) else repr(item) for item in array.flat[:4].tolist()]
        contents = ", ".join([*shown, "..."] if array.size > 4 else shown)
    else:
        numbers = array if dtype.native else array.astype(np.float32)
        with np.errstate(all="ignore"):
            low, mean, high = float(numbers.min()), numbers.mean(dtype=np.float64), float(numbers.max())
        contents = f"min {low:.6g}, mean {mean:.6g}, max {high:.6g}"
    return [name, Styled(str(AbstractTensor(array.shape, dtype)), "type"), Styled(contents, "quiet")]
