"""Checking ONNX models, beside onnx.shape_inference and onnx-shape-inference."""

from __future__ import annotations

import contextlib
import gzip
import importlib
import logging
import pkgutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import onnx
from measuring import Row, best_of, cold_best_of, command, compared, duration
from models import distinct_divisors, heavy, long_chain, unnamed, unnamed_batches, with_unknown_operator

import primcheck as pc
from primcheck import kernels
from primcheck.formats.onnx.operators import known_operators

ROOT = Path(__file__).resolve().parents[1]
CORPUS = ROOT.parent / "shared" / "corpus" / "onnx"
Infer = Callable[[onnx.ModelProto], object]


def in_cpp(model: onnx.ModelProto) -> object:
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def parsing_and(infer: Infer, data: bytes) -> Callable[[], object]:
    infer(long_chain(0))  # so that imports are not timed; this graph has no nodes, and so warms no cache
    return lambda: infer(onnx.load_from_string(data))


def warmed_up() -> None:
    """Imports the rules and kernels that a check would load on demand."""
    known_operators()
    for module in pkgutil.walk_packages(kernels.__path__, f"{kernels.__name__}."):
        importlib.import_module(module.name)
    pc.check(onnx.parser.parse_model('<opset_import: ["": 17]> g (float[n] x) => (float[n] y) { y = Relu (x) }'))


def corpus_graphs() -> dict[str, bytes]:
    if not CORPUS.is_dir():
        raise FileNotFoundError("the reference graphs are not in ../shared/corpus/onnx")
    warmed_up()
    return {
        path.name.partition(".")[0]: gzip.decompress(path.read_bytes()) for path in sorted(CORPUS.glob("*.onnx.gz"))
    }


def large_graphs() -> Iterator[Row]:
    for name, data in corpus_graphs().items():
        if (nodes := len(onnx.load_from_string(data).graph.node)) >= 5000:
            ours, theirs = cold_best_of(7, parsing_and(pc.infer_shapes, data), parsing_and(in_cpp, data))
            yield compared(f"annotate {name}, {nodes:,} nodes", ours.seconds, "onnx.shape_inference", theirs.seconds)


def all_graphs() -> Iterator[Row]:
    import onnx_ir
    from onnx_shape_inference import infer_symbolic_shapes

    def in_python(model: onnx.ModelProto) -> object:
        with contextlib.suppress(Exception):  # it gives up on one graph; the time until then counts, in its favour
            return onnx_ir.to_proto(infer_symbolic_shapes(onnx_ir.from_proto(model)))

    logging.disable()
    graphs = corpus_graphs().values()
    costs = [cold_best_of(1, parsing_and(pc.infer_shapes, data), parsing_and(in_python, data)) for data in graphs]
    ours, theirs = (sum(cost.seconds for cost in column) for column in zip(*costs, strict=True))
    yield compared(f"annotate all {len(graphs)} corpus graphs", ours, "onnx-shape-inference", theirs)


def whole_checks() -> Iterator[Row]:
    graphs = corpus_graphs().values()
    costs = [cold_best_of(3, parsing_and(report_text, data), parsing_and(in_cpp, data)) for data in graphs]
    ours, theirs = (sum(cost.seconds for cost in column) for column in zip(*costs, strict=True))
    row = compared(f"`pc.check` and its text, all {len(graphs)} corpus graphs", ours, "onnx.shape_inference", theirs)
    ratios = [own.seconds / peer.seconds for own, peer in costs]
    spread = f"by graph, {min(ratios):.1f} to {max(ratios):.0f}, with a geometric mean of {geometric_mean(ratios):.1f}"
    yield row._replace(ratio=f"{row.ratio} ({spread})")


def awkward_graphs() -> Iterator[Row]:
    graphs = corpus_graphs()

    def seconds(data: bytes) -> float:
        return cold_best_of(1, parsing_and(report_text, data))[0].seconds

    plain = sum(map(seconds, graphs.values()))
    for how, change in (
        ("an early operator that has no rule", with_unknown_operator),
        ("no names on its axes", unnamed),
    ):
        costs = {name: seconds(change(data)) for name, data in graphs.items()}
        total, worst = sum(costs.values()), max(costs, key=costs.__getitem__)
        ratio = f"{total / plain:.1f}x the time (at most {duration(costs[worst])}, for {worst})"
        yield Row(f"check each corpus graph with {how}", duration(total), f"unchanged: {duration(plain)}", ratio)


def scaling() -> Iterator[Row]:
    warmed_up()
    with tempfile.TemporaryDirectory() as folder:
        paths = {nodes: Path(folder, f"{nodes}.onnx") for nodes in (20_000, 200_000)}
        # Built in a fork, since a measurement would reuse the memory that building them had freed.
        cold_best_of(1, lambda: [onnx.save(long_chain(nodes), path) for nodes, path in paths.items()])
        graphs = [path.read_bytes() for path in paths.values()]
    small, large, *peer = cold_best_of(5, *(parsing_and(f, data) for f in (pc.infer_shapes, in_cpp) for data in graphs))
    yield Row(
        "annotate 20,000 nodes, then 200,000",
        f"{duration(small.seconds)}, then {duration(large.seconds)}",
        f"onnx.shape_inference: {duration(peer[0].seconds)}, then {duration(peer[1].seconds)}",
        f"{large.seconds / small.seconds:.1f}x the time, {large.megabytes / small.megabytes:.1f}x the memory",
    )


def many_conditions() -> Iterator[Row]:
    warmed_up()
    for work, make, count in (
        ("Reshapes with different divisors", distinct_divisors, 400),
        ("inputs of one Concat, with unnamed batch axes", partial(unnamed_batches, "Concat", axis=1), 3200),
        ("inputs of one Sum, with unnamed batch axes", partial(unnamed_batches, "Sum"), 300),
    ):
        whole, half = cold_best_of(2, *(partial(report_text, make(each)) for each in (count, count // 2)))
        yield Row(
            f"check {count:,} {work}",
            f"{duration(whole.seconds)}, {whole.megabytes:,.0f} MB",
            f"half as many: {duration(half.seconds)}",
            f"{whole.seconds / half.seconds:.1f}x the time",
        )


def report_text(model: onnx.ModelProto) -> str:
    return str(pc.check(model))


def heavy_file() -> Iterator[Row]:
    warmed_up()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "heavy.onnx")
        cold_best_of(1, lambda: onnx.save(heavy(500), path))  # in a fork, so that this process stays small
        ours, theirs = cold_best_of(3, partial(pc.check, path), lambda: in_cpp(onnx.load(path)))
    row = compared("check a 500 MB file", ours.seconds, "onnx.load and inference", theirs.seconds)
    yield row._replace(ours=f"{row.ours}, {ours.megabytes:,.0f} MB", peer=f"{row.peer}, {theirs.megabytes:,.0f} MB")


def start_up() -> Iterator[Row]:
    check = command([sys.executable, "-m", "primcheck", "check", ROOT / "examples" / "unet.onnx"])
    ours, theirs = best_of(7, check, command([sys.executable, "-c", "import onnx"]))
    yield compared("`primcheck check` on a small model, whole process", ours, "`import onnx`", theirs)
