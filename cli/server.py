"""`primcheck server`."""

from __future__ import annotations

import argparse
import os
import sys

from .console import Status
from .options import UsageError


def execute(options: argparse.Namespace) -> Status:
    try:
        from .editor.protocol import Server
    except ImportError as error:
        if (error.name or "").partition(".")[0] not in ("pygls", "lsprotocol"):
            raise
        raise UsageError(
            "the language server needs pygls 2 or later; install primcheck's `server` extra, or `pip install -U pygls`"
        ) from None
    # A check runs in the folder of its configuration.
    plugins = [os.path.abspath(each) if os.path.isfile(each) else each for each in options.plugin]
    server = Server(options.timeout, [f"--plugin={each}" for each in plugins])
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes its stream
        server.start_io(stdout=output)
    return Status.OK if server.was_shut_down else Status.FAULTS
