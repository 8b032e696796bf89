"""Reading files without copying them, and writing them whole or not at all."""

from __future__ import annotations

import contextlib
import io
import mmap
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypeAlias

from ...checks import LoadError

PathLike: TypeAlias = "str | os.PathLike[str]"

STANDARD_INPUT = "-"
LARGE_FILE = 16 << 20  # from this size on, a file is mapped and its weights are skipped
MAX_MODEL_BYTES = 2 << 30  # protobuf's own limit
# Past the first allowance, a gzip file may grow by this factor. Weights shrink by a tenth, and bare graphs 30-fold.
GZIP_ALLOWANCE, MAX_GZIP_RATIO = 256 << 20, 100
_CHUNK = 1 << 20


def display_name(path: PathLike) -> str:
    """A path as a one-line message names it."""
    text = os.fspath(path)
    return "standard input" if text == STANDARD_INPUT else text if text.isprintable() and text else repr(text)


def read_bytes(path: PathLike) -> memoryview:
    """The contents of a file, a pipe, or standard input."""
    name = display_name(path)
    try:
        if os.fspath(path) != STANDARD_INPUT:
            with open(path, "rb") as file:
                return contents_of(file) if os.path.isfile(path) else _spooled(file, name)
        if sys.stdin is None or sys.stdin.isatty():
            raise LoadError("nothing is piped to standard input; pipe a model in, or name a file")
        return _spooled(sys.stdin.buffer, name)
    except (FileNotFoundError, NotADirectoryError):
        raise LoadError(_missing(Path(path), name)) from None
    except (OSError, ValueError) as error:
        if os.path.isdir(path):
            raise LoadError(f"{name} is a folder; name a model file inside it") from None
        if isinstance(error, PermissionError):
            raise LoadError(f"there is no permission to read {name}; change its mode or its owner") from None
        reason = getattr(error, "strerror", None) or error
        raise LoadError(f"{name} cannot be read ({reason}); check the path and the disk") from None


def contents_of(file: IO[bytes]) -> memoryview:
    """All of a regular file. A large one is mapped, so that only the parts that are looked at are read."""
    if os.fstat(file.fileno()).st_size >= LARGE_FILE:
        with contextlib.suppress(OSError):  # some file systems cannot map
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    file.seek(0)
    return memoryview(file.read())


def release(data: memoryview) -> None:
    """Give back the pages of a mapped file. Touching one byte can map megabytes, which count as memory in use."""
    if isinstance(data.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.obj.madvise(mmap.MADV_DONTNEED)


def _missing(path: Path, name: str) -> str:
    import difflib

    if "://" in name:
        return f"{name} is a web address; download the model, and name the file"
    try:
        if path.is_symlink():
            return f"{name} is a link to {display_name(os.readlink(path))}, which does not exist; restore that file"
        near = difflib.get_close_matches(path.name, os.listdir(path.parent), 1, 0.8)
    except OSError:
        near = []
    advice = f"did you mean {display_name(path.with_name(near[0]))}?" if near else "check the path"
    return f"{name} does not exist; {advice}"


def _spooled(stream: IO[bytes] | io.BufferedIOBase, name: str, limit: int = MAX_MODEL_BYTES) -> memoryview:
    """All of a stream. A long one goes through a temporary file, so it need not fit in memory."""
    start = stream.read(LARGE_FILE)
    if len(start) < LARGE_FILE:
        return memoryview(start)
    import tempfile

    with tempfile.TemporaryFile() as spool:
        spool.write(start)
        while chunk := stream.read(_CHUNK):
            if spool.tell() + len(chunk) > limit:
                raise LoadError(f"{name} is over {limit >> 20:,} MiB, which is the limit; pass it as a plain file")
            spool.write(chunk)
        spool.flush()
        return contents_of(spool)


def decompress(data: memoryview, name: str) -> memoryview:
    """The contents of a gzip file."""
    import gzip
    import zlib

    limit = min(MAX_MODEL_BYTES, max(GZIP_ALLOWANCE, MAX_GZIP_RATIO * len(data)))
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            return _spooled(stream, f"{name}, once decompressed,", limit)
    except EOFError:
        raise LoadError(f"{name} is a truncated gzip file; download or copy it again") from None
    except (gzip.BadGzipFile, zlib.error):
        raise LoadError(f"{name} is a damaged gzip file; download or copy it again") from None
    except OSError as error:
        raise LoadError(f"{name} cannot be decompressed ({error.strerror}); decompress it yourself") from None


def is_same_file(a: PathLike, b: PathLike) -> bool:
    """Whether two paths lead to one file, by whatever links."""
    try:
        return os.path.samefile(a, b)
    except (OSError, ValueError):
        return False


def write_atomically(path: PathLike, data: bytes | str) -> None:
    """Give `path` these contents, with text as UTF-8, or leave it as it was and raise OSError."""
    with atomic_writer(path) as file:
        file.write(data.encode(errors="backslashreplace") if isinstance(data, str) else data)


@contextlib.contextmanager
def atomic_writer(path: PathLike) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` if the block ends well."""
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must be written to, not replaced
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None  # the draft's name would confuse
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
