"""What the code at and around a frame's current instruction does."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, takewhile
from types import CodeType, FrameType

_UNPACK_SEQUENCE = dis.opmap["UNPACK_SEQUENCE"]
_OPERATORS = frozenset({dis.opmap["BINARY_OP"], dis.opmap["COMPARE_OP"]})
_MATCHES = ("CHECK_EXC_MATCH", "CHECK_EG_MATCH")


@lru_cache(maxsize=256)
def instructions_of(code: CodeType) -> tuple[dis.Instruction, ...]:
    return tuple(dis.get_instructions(code))


def names_in(code: CodeType) -> Iterator[str]:
    """The globals and attributes that it names, with those of the functions within it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def closed_over(function: object) -> Iterator[object]:
    """What the cells of its closure hold."""
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # it is empty
            yield cell.cell_contents


def _from(code: CodeType, offset: int) -> list[dis.Instruction]:
    return [each for each in instructions_of(code) if each.offset >= offset]


def unpacking_count(frame: FrameType) -> int | None:
    """The number of targets, if `frame` is in the middle of an assignment such as `a, b, c = value`."""
    instruction = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 2]
    return instruction[1] if instruction[0] == _UNPACK_SEQUENCE else None


def is_at_operator(frame: FrameType) -> bool:
    """Whether it is in the middle of `a + b` or `a < b`, rather than of a call."""
    return frame.f_code.co_code[frame.f_lasti] in _OPERATORS


@lru_cache(maxsize=256)
def has_identity_test(code: CodeType) -> bool:
    """Whether it has an `id`, or an `is` other than with a constant such as None."""
    pairs = pairwise(instructions_of(code))
    return "id" in code.co_names or any(b.opname == "IS_OP" and a.opname != "LOAD_CONST" for a, b in pairs)


def is_raise(code: CodeType, offset: int) -> bool:
    """Whether the instruction is that of a `raise` or of a failed `assert`."""
    return dis.opname[code.co_code[offset]] == "RAISE_VARARGS"


def leads_to_raise(code: CodeType, offset: int) -> bool:
    """Whether nothing but a `raise` can come of the instruction, as of one that builds an error's message."""
    is_reached, targets = True, set()
    for each in _from(code, offset):
        is_reached = is_reached or each.offset in targets
        if not is_reached:
            continue
        if each.opname.startswith(("RETURN", "YIELD", "RERAISE")) or "BACKWARD" in each.opname:
            return False
        if each.opcode in dis.hasjrel:
            targets.add(each.argval)
        is_reached = each.opname not in ("RAISE_VARARGS", "JUMP_FORWARD")
    return True


def is_only_shown(frame: FrameType) -> bool:
    """Whether what the frame is computing goes only into an error, a `with` or a call whose result is dropped."""

    def goes_nowhere(offset: int, followed: frozenset[str]) -> bool:
        if leads_to_raise(code, offset):
            return True
        for each in _from(code, offset):
            if each.opname in ("POP_TOP", "BEFORE_WITH"):
                return True
            if each.opname == "RETURN_VALUE":
                return frame.f_back is not None and is_only_shown(frame.f_back)
            if each.opname == "STORE_FAST":
                name = each.argval
                return name in followed or all(goes_nowhere(at, followed | {name}) for at in _loads_of(code, name))
            if each.opcode in dis.hasjrel or each.opname.startswith(("STORE", "YIELD", "UNPACK")):
                break
        return False

    code = frame.f_code
    return goes_nowhere(frame.f_lasti, frozenset())


def _loads_of(code: CodeType, name: str) -> Iterator[int]:
    for each in instructions_of(code):
        names = each.argval if isinstance(each.argval, tuple) else (each.argval,)
        if "LOAD_FAST" in each.opname and name in names:
            yield each.offset


@lru_cache(maxsize=4096)
def may_catch(code: CodeType, offset: int) -> bool:
    """Whether the instruction is in the `try` block of an `except`, or under `contextlib.suppress`."""
    entries = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
    seen = set()
    # A handler's own instructions are covered by the handler around it.
    while offset not in seen and (entry := next((e for e in entries if e.start <= offset < e.end), None)):
        seen.add(offset)
        offset = entry.target
        first, *rest = (each.opname for each in _from(code, offset))
        if first == "PUSH_EXC_INFO" and _catches(rest, code):
            return True
    return False


def _catches(handler: list[str], code: CodeType) -> bool:
    """A bare `except` drops the error at once, and any other first tests its class.

    A `finally` does neither, and drops the error only if it leaves early, as by `return`.
    """
    if handler[0] == "WITH_EXCEPT_START":
        return "suppress" in code.co_names
    if "POP_EXCEPT" in takewhile("RERAISE".__ne__, handler):
        return True
    ends = (name for name in handler if name in (*_MATCHES, "POP_TOP", "RERAISE") or name.startswith("STORE"))
    return handler[0] == "POP_TOP" or next(ends, None) in _MATCHES
