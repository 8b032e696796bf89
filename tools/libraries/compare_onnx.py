"""Exports models to ONNX, and holds primcheck and its peers against ONNX Runtime: on shapes, and on planted faults.

python tools/libraries/compare_onnx.py [--runs N] [--edits N] [NAME or FILE.onnx ...]
"""

from __future__ import annotations

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

import onnx
from faults import edited
from models import CASES, Case
from peers import PRIMCHECK, TOOLS, OutOfTime, Tool, time_limit
from truth import Run, graded, runs

import primcheck as pc


class LeftOutError(Exception):
    """A model gives no evidence on any tool."""


class Score:
    """One tool's results on all the models."""

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        self.shares: list[float] = []  # of exact tensors, for each model
        self.counts = Counter[str]()

    def add_shapes(self, model: onnx.ModelProto, worked: Sequence[Run]) -> None:
        try:
            with time_limit():
                annotated = self.tool.annotate(_copy(model))
        except (Exception, OutOfTime):
            annotated = onnx.ModelProto()
            self.counts["gave up"] += 1
        grades = graded(annotated, worked)
        self.shares.append(grades["exact"] / grades.total())
        self.counts["wrong"] += grades["wrong"]

    def add_edits(
        self, model: onnx.ModelProto, harmful: Sequence[onnx.ModelProto], harmless: Sequence[onnx.ModelProto]
    ) -> None:
        if self.tool.objects(_copy(model)):  # then its objection to an edit tells nothing
            self.counts["false alarms"] += 1
            return
        self.counts["found"] += sum(self.tool.objects(_copy(edit)) for edit in harmful)
        self.counts["false alarms"] += sum(self.tool.objects(_copy(edit)) for edit in harmless)

    def row(self) -> str:
        counts = [self.counts[key] for key in ("wrong", "gave up", "found", "false alarms")]
        return _row(self.tool.name, f"{fmean(self.shares):.1%}", self.shares.count(1), *counts)


def _row(name: str, *cells: object) -> str:
    return f"{name:22}" + "".join(f"{cell:>14}" for cell in cells)


def _copy(model: onnx.ModelProto) -> onnx.ModelProto:
    """A tool may change the model that it is given."""
    return onnx.load_from_string(model.SerializeToString())


def _subject(name: str) -> tuple[onnx.ModelProto, Case]:
    """The model, with no declared shape but those of its inputs."""
    if name in CASES:
        from exporting import exported  # a file needs no PyTorch

        case = CASES[name]
        try:
            model = exported(case)
        except RuntimeError as error:
            raise LeftOutError(f"the export failed: {error}".splitlines()[0]) from error
    else:
        model = onnx.load(name)
        inputs = {key: x for key, x in pc.load(model).inputs.items() if isinstance(x, pc.AbstractTensor)}
        case = Case(lambda: model, inputs, step=16)
    for dim in (dim for info in model.graph.input for dim in info.type.tensor_type.shape.dim):
        if not dim.HasField("dim_value") and not dim.dim_param.isidentifier():  # formulas in them are evaluated
            raise LeftOutError(f"each dynamic axis of an input needs a plain name, but one has {dim.dim_param!r}")
    model.graph.ClearField("value_info")
    for output in model.graph.output:
        if output.type.HasField("tensor_type"):
            output.type.tensor_type.ClearField("shape")
    return model, case


def _accepts(report: pc.Report, sizes: Mapping[str, int]) -> bool | None:
    """None if the report does not say."""
    try:
        accepted = report.accepts(**{name: size for name, size in sizes.items() if name in report.symbols})
    except ValueError:
        return None
    return None if accepted and report.verdict == "undecided" else accepted


def _predictions(model: onnx.ModelProto, tried: Sequence[Mapping[str, int]], worked: Sequence[Run]) -> Counter[str]:
    """Holds one report against the runs. No peer says which sizes work."""
    counts, report = Counter[str](), pc.check(model, target="onnxruntime")
    for sizes in tried:
        ran, accepted = any(run.sizes == sizes for run in worked), _accepts(report, sizes)
        counts["undecided" if accepted is None else "predicted" if accepted == ran else "mispredicted"] += 1
        counts["failed runs"] += not ran
    return counts


def _compare(name: str, scores: Sequence[Score], run_count: int, edit_count: int) -> Counter[str]:
    """Adds one model to the scores, and gives the counts that are no one tool's."""
    model, case = _subject(name)
    tried = [*case.sizes(run_count - 1), case.usual_sizes()]
    worked = runs(model, ((sizes, case.feeds(sizes)) for sizes in tried))
    if not worked:
        raise LeftOutError("ONNX Runtime runs it at none of the sizes")
    counts = Counter(models=1) + _predictions(model, tried, worked)
    good_sizes = [run.sizes for run in worked]
    harmful, harmless = [], []
    for edit in edited(model, edit_count):
        still_worked = runs(edit, ((sizes, case.feeds(sizes)) for sizes in good_sizes))
        counts += Counter(edits=1) + _predictions(edit, good_sizes, still_worked)
        if not still_worked:
            harmful.append(edit)
        elif len(still_worked) == len(worked):
            harmless.append(edit)
    for score in scores:
        score.add_shapes(model, worked)
        score.add_edits(model, harmful, harmless)
    return counts + Counter(harmful=len(harmful), harmless=len(harmless))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=list(CASES), help="of models.py, or files; by default, all of the first"
    )
    parser.add_argument("--runs", type=int, default=12, help="sizes to try for each model")
    parser.add_argument("--edits", type=int, default=3, help="edits to make of each model")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in CASES and not Path(name).is_file()]:
        parser.error(f"{unknown[0]} is neither a file nor one of {', '.join(CASES)}")
    logging.disable()  # the peers log each node that they cannot infer
    scores, total = [Score(tool) for tool in TOOLS if tool.is_installed], Counter[str]()
    print(f"{'exact tensors':22}" + "".join(f"{score.tool.name:>22}" for score in scores))
    for name in options.names:
        try:
            total += _compare(name, scores, options.runs, options.edits)
        except ImportError as error:
            parser.error(f"{error}; install the extra `compare`")
        except LeftOutError as error:
            print(f"{name:22}left out: {error}", flush=True)
        else:
            print(f"{name:22}" + "".join(f"{score.shares[-1]:22.1%}" for score in scores), flush=True)
    if not total:
        return 2
    print(
        "\n" + _row("tool", "exact, mean", "wholly exact", "wrong tensors", "gave up", "faults found", "false alarms")
    )
    print(*(score.row() for score in scores), sep="\n")
    print(
        f"\n{total['models']} models and {total['edits']} edits, of which {total['harmful']} fail at every size"
        f" and {total['harmless']} at none"
    )
    print(
        f"primcheck predicted {total['predicted']} runs, left {total['undecided']} undecided and was wrong on"
        f" {total['mispredicted']}; {total['failed runs']} of the runs failed"
    )
    (ours,) = (score.counts for score in scores if score.tool is PRIMCHECK)
    return int(bool(total["mispredicted"] or ours["wrong"] or ours["gave up"] or ours["false alarms"]))


if __name__ == "__main__":
    sys.exit(main())
