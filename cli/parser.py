"""The commands and their options."""

from __future__ import annotations

import argparse
import contextlib
import os
from collections.abc import Callable, Sequence
from typing import NoReturn

from .. import __version__
from .console import Status, complain
from .options import UsageError, pick

_EXIT_STATUS = """exit status:
  0  no error
  1  errors; with --strict, also warnings or an undecided verdict
  2  unreadable input or bad usage"""

_DIFF_STATUS = """exit status:
  0  NEW can replace OLD
  1  it cannot, or that could not be proved
  2  unreadable input or bad usage"""

_MODEL = "an ONNX or MindIR file, FILE.py:FUNCTION, 'MODULE:BUILD()', or - for standard input"


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(prog, None, description, epilog, formatter_class=formatter, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        complain(f"{message} (see `{self.prog} --help`)")
        raise SystemExit(Status.BAD_INPUT)

    def repeatable(self, flag: str, metavar: str, help: str) -> None:
        self.add_argument(flag, action="append", default=[], metavar=metavar, help=help)

    def choice(self, flags: Sequence[str], choices: Sequence[str], help: str) -> None:
        """An option with named values, of which the first is the default."""

        def read(text: str) -> str:
            try:
                return pick(text, choices, "choice")
            except UsageError as error:
                raise argparse.ArgumentTypeError(error) from None

        self.add_argument(*flags, type=read, choices=choices, default=choices[0], help=help)

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Options and files in any order. A mistyped option gets a suggestion."""
        parse = self.parse_known_args if "--" in arguments else self.parse_known_intermixed_args
        options, extra = parse(arguments)
        for word in extra:
            if word.startswith("-"):
                flags = [flag for action in self._actions for flag in action.option_strings]
                try:
                    meant = pick(word.partition("=")[0], flags, "option")
                except UsageError as error:
                    self.error(str(error))
                self.error(f"there is no option `{word}`; did you mean `{meant}`?")
        if extra:
            self.error(f"unexpected argument `{extra[0]}`; quote a value that holds spaces")
        return options


def _count(text: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 20):
        raise argparse.ArgumentTypeError(f"`{text}` is not a whole number of at least 0")
    return int(text)


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= 86_400:
            return float(text)
    raise argparse.ArgumentTypeError(f"`{text}` is not a number of seconds above 0 and up to 86400")


def _jobs(text: str) -> int:
    return (0 if text.strip().lower() == "auto" else _count(text)) or os.cpu_count() or 1


def _common(parser: _Parser) -> None:
    parser.repeatable("--plugin", "MODULE", "import a module or a .py file that defines operators")
    parser.add_argument("--no-import", action="store_true", help="run no Python model or plugin, configured or not")
    parser.choice(["--color", "--colour"], ["auto", "always", "never"], "auto: on a terminal, unless NO_COLOR is set")


def _sizes(parser: _Parser, dim_help: str) -> None:
    parser.repeatable("--dim", "NAME=SIZES", dim_help)
    parser.repeatable("--assume", "RELATION", "a relation between sizes, such as 'total == past + seq'")
    parser.repeatable("--input", "NAME=SPEC", "replace an input's type: x=float32[batch,3,h,w], x=float16 or x=[1,3]")
    parser.repeatable("--value", "NAME=VALUE", "an input's elements: flag=true, sr=16000, ids=0..30521 or ids=FILE.npy")


def _check(parser: _Parser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help=f"a folder, {_MODEL}; by default, the configured ones")
    parser.choice(
        ["--format"], ["text", "concise", "json", "sarif", "github", "html"], "the report's form (default: text)"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write the report to a file")
    _sizes(parser, "sizes that must work: batch=8, seq=1..512 or height=32..1024:32")
    parser.repeatable("--expect", "NAME=SPEC", "an output's type, as part of the contract: logits=float32[batch,1000]")
    parser.add_argument("--target", metavar="RUNTIME", help="it must load and run in onnxruntime, or onnxruntime==1.22")
    parser.add_argument("--strict", action="store_true", help="fail on warnings and on an undecided verdict too")
    parser.repeatable("--select", "CODES", "report only these codes, joined by commas")
    parser.repeatable("--ignore", "CODES", "do not report these codes")
    parser.add_argument("-j", "--jobs", type=_jobs, default=1, metavar="N", help="use N processes; auto for one a core")
    parser.add_argument("--config", metavar="FILE", help="read this file, and not the nearest pyproject.toml")
    parser.add_argument("--no-config", action="store_true", help="read no configuration")
    parser.epilog = _EXIT_STATUS


def _diff(parser: _Parser) -> None:
    parser.add_argument("old", metavar="OLD", help="an ONNX or MindIR file, or - for standard input")
    parser.add_argument("new", metavar="NEW", help="the model that is to replace it")
    parser.choice(["--format"], ["text", "json"], "the report's form (default: text)")
    _sizes(parser, "compare only these sizes, by the old model's names: batch=8, seq=1..512 or x[0]=1..64")
    parser.add_argument("--target", metavar="RUNTIME", help="compare them in onnxruntime, or onnxruntime==1.22")
    parser.add_argument("--by-position", action="store_true", help="pair inputs and outputs by position, not by name")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.epilog = _DIFF_STATUS


def _infer(parser: _Parser) -> None:
    parser.add_argument("file", metavar="FILE", help=_MODEL)
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument("-o", "--output", metavar="ANNOTATED", help="write the shapes into a copy of the model")
    destination.add_argument("--in-place", action="store_true", help="write the shapes into the model itself")
    parser.choice(["--format"], ["text", "table", "json"], "text: Python source with its shapes, or else a table")
    _sizes(parser, "fix a size, as in batch=8; with all of them fixed, memory is estimated too")


def _fix(parser: _Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="an ONNX file, or - for standard input")
    destination = parser.add_mutually_exclusive_group()
    destination.add_argument("-o", "--output", metavar="OUT", help="where to write the mended model")
    destination.add_argument("--in-place", action="store_true", help="replace the model itself")
    parser.repeatable("--dynamic", "INPUT[AXIS]=NAME", "an axis to free, as in 'x[0]=batch'; one name is one size")
    parser.repeatable(
        "--dim", "NAME=SIZE", "the exported value of an axis that is declared dynamic, if it is asked for"
    )
    parser.add_argument("--target", metavar="RUNTIME", help="it must load and run in onnxruntime, or onnxruntime==1.22")
    parser.add_argument("--dry-run", action="store_true", help="print the edits, and write nothing")
    parser.epilog = (
        "exit status:\n  0  OUT is written\n  1  refused, and nothing is written\n  2  unreadable input or bad usage"
    )


def _run(parser: _Parser) -> None:
    parser.add_argument("file", metavar="FILE", help=_MODEL)
    parser.repeatable("--input", "[NAME=]ARRAYS", "a .npy file for one input, or a .npz file of several")
    parser.repeatable("--dim", "NAME=SIZE", "a size of the random inputs; implies --random")
    parser.add_argument("--random", action="store_true", help="make up missing inputs (the default with no --input)")
    parser.add_argument("--seed", type=_count, default=0, metavar="N", help="of the random inputs (default: 0)")
    parser.add_argument("--verify", action="store_true", help="hold every actual shape against the inferred one")
    parser.add_argument("--backend", default="cpu", metavar="NAME", help="whose kernels to use (default: cpu)")
    parser.add_argument("-o", "--output", metavar="OUT.npz", help="save the outputs; a single one may go to .npy")


def _server(parser: _Parser) -> None:
    parser.add_argument(
        "--timeout", type=_seconds, default=60, metavar="SECONDS", help="the time limit of one check (default: 60)"
    )
    parser.add_argument("--stdio", action="store_true", help="speak on standard input and output, as it always does")


def _explain(parser: _Parser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="such as dim-mismatch; with none, all are listed")
    parser.choice(["--format"], ["text", "markdown"], "the form (default: text)")


def _ops(parser: _Parser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="such as Stack; with none, all are listed")


_COMMANDS: dict[str, tuple[Callable[[_Parser], None], str]] = {
    "check": (_check, "Find a model's faults, and the input sizes that it accepts."),
    "diff": (_diff, "Say whether a new model can replace an old one: its inputs, outputs and sizes."),
    "infer": (_infer, "Give every tensor's shape, beside the source, as a table or written into the model."),
    "fix": (_fix, "Free the sizes that an export baked in, and mend the faults that have one remedy."),
    "run": (_run, "Run a model on saved or random inputs."),
    "server": (_server, "Serve an editor with findings and shapes, over the Language Server Protocol."),
    "explain": (_explain, "Say what a diagnostic code means, and what to do about it."),
    "ops": (_ops, "List the primitives, with their signatures, dtypes and backends."),
}


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    """Only the chosen command's parser is built: argparse's subparsers cannot mix options and files."""
    listing = "\n".join(f"  {name:<9}{summary}" for name, (_, summary) in _COMMANDS.items())
    top = _Parser(
        "primcheck",
        f"Check the shapes and dtypes of a tensor program without running it.\n\ncommands:\n{listing}",
        "example:\n  primcheck check model.onnx --dim batch=1..64\n\n" + _EXIT_STATUS,
    )
    top.add_argument("--version", action="version", version=f"primcheck {__version__}")
    top.add_argument("command", metavar="COMMAND", help="one of the above; COMMAND --help lists its options")
    if not arguments:
        top.print_help()
        raise SystemExit(Status.BAD_INPUT)
    given = top.parse_args(arguments[:1]).command
    try:
        command = pick(given, _COMMANDS, "command")
    except UsageError as error:
        top.error(f"a command comes first: primcheck check {given}" if os.path.exists(given) else str(error))
    add_options, summary = _COMMANDS[command]
    parser = _Parser(f"primcheck {command}", summary)
    add_options(parser)
    _common(parser)
    parser.set_defaults(command=command)
    return parser.read(arguments[1:])
