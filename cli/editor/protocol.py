"""Speaks the Language Server Protocol: documents come in, and diagnostics, inlay hints and hovers go out."""

from __future__ import annotations

import asyncio
import os
import re
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from ... import __version__
from ...report.json import Json
from ..options import UsageError
from .projects import Projects

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}


class Server(LanguageServer):
    def __init__(self, limit: float, arguments: Sequence[str]) -> None:
        super().__init__("primcheck", __version__, lsp.TextDocumentSyncKind.Full)
        self.was_shut_down = False
        self._projects = Projects(limit, arguments, self._publish, self._log)
        self._published: dict[str, list[lsp.Diagnostic]] = {}
        self._hinted: dict[str, object] = {}  # the shapes that each document had when its hints were last asked for
        self._unsaved: set[str] = set()
        self._news = asyncio.Event()  # wakes the requests that wait for a check
        self._add_features()

    def _add_features(self) -> None:
        @self.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
        def opened(params: lsp.DidOpenTextDocumentParams) -> None:
            self._check(params.text_document.uri, is_changed=False)

        @self.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
        def saved(params: lsp.DidSaveTextDocumentParams) -> None:
            self._check(params.text_document.uri, is_changed=True)

        @self.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
        def changed(params: lsp.DidChangeTextDocumentParams) -> None:
            self._unsaved.add(params.text_document.uri)
            if self._hinted.get(params.text_document.uri):
                self._refresh_hints()

        @self.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
        async def hints(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
            # An editor that cannot be told to ask again, such as Helix, gets its answer once there is one.
            while not self._can_refresh and self._awaits_a_check(params.text_document.uri):
                self._news.clear()
                await self._news.wait()
            return self._hints(params.text_document.uri, params.range)

        @self.feature(lsp.TEXT_DOCUMENT_HOVER)
        def hover(params: lsp.HoverParams) -> lsp.Hover | None:
            return self._hover(params.text_document.uri, params.position.line)

        @self.feature(lsp.SHUTDOWN)
        def shut_down(params: None) -> None:
            self.was_shut_down = True
            self._projects.stop()

    def _check(self, uri: str, *, is_changed: bool) -> None:
        self._unsaved.discard(uri)
        self._news.set()
        if (file := _file_of(uri)) is None:
            return
        try:
            self._projects.check(Path(file), is_changed=is_changed)
        except UsageError as error:
            self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Error, f"primcheck: {error}"))

    def _log(self, message: str) -> None:
        self.window_log_message(lsp.LogMessageParams(lsp.MessageType.Info, message))

    # Diagnostics

    def _publish(self) -> None:
        """For each file whose diagnostics have changed, or gone."""
        current: dict[str, list[lsp.Diagnostic]] = {}
        for subject, result in self._projects.results():
            for problem in result["problems"]:
                uri = self._uri_of(problem["place"]["file"])
                current.setdefault(uri, []).append(self._diagnostic(subject, problem))
        for uri in self._published | current:
            if current.get(uri) != self._published.get(uri):
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, current.get(uri, [])))
        self._published = current
        self._news.set()
        self._refresh_hints()

    def _diagnostic(self, subject: str, problem: Json) -> lsp.Diagnostic:
        related = [
            lsp.DiagnosticRelatedInformation(self._location(each["place"]), each["message"])
            for each in problem["related"]
        ]
        is_of_subject = problem["code"] not in ("configuration", "unreadable")
        return lsp.Diagnostic(
            range=self._location(problem["place"]).range,
            message=problem["message"] + (f"\nin {subject}" if is_of_subject else ""),
            severity=_SEVERITIES[problem["severity"]],
            code=problem["code"],
            source="primcheck",
            related_information=related or None,
        )

    def _location(self, place: Json) -> lsp.Location:
        span = lsp.Range(self._after(*place["start"]), self._after(*place["end"]))
        return lsp.Location(self._uri_of(place["file"]), span)

    def _after(self, line: int, text: str) -> lsp.Position:
        """In the units that were agreed with the editor: UTF-16, unless it prefers others."""
        return lsp.Position(line, self.workspace.position_codec.client_num_units(text))

    def _uri_of(self, file: str) -> str:
        """As the editor spells it, which may be through a link."""
        documents = self.workspace.text_documents.values()
        return next((each.uri for each in documents if _file_of(each.uri) == file), Path(file).as_uri())

    # Shapes

    def _shapes(self, uri: str) -> tuple[list[str], dict[int, dict[str, Json]]]:
        """The document's lines, and each subject's shapes at them. An edit may change any, so it hides them all."""
        file = _file_of(uri)
        results = [(subject, result) for subject, result in self._projects.results() if file in result["sources"]]
        lines = _lines(self.workspace.get_text_document(uri).source) if results else []
        by_line: dict[int, dict[str, Json]] = {}
        for subject, result in results:
            if _lines(result["sources"][file]) == lines:
                for shapes in result["shapes"]:
                    if shapes["file"] == file:
                        by_line.setdefault(shapes["line"] - 1, {})[subject] = shapes
        return lines, by_line

    def _hints(self, uri: str, within: lsp.Range) -> list[lsp.InlayHint]:
        lines, by_line = self._shapes(uri)
        if self._hinted.get(uri, {}) != by_line:
            # Neovim keeps its old hints if it draws while it waits for new ones, until it is told to refresh again.
            asyncio.get_running_loop().call_soon(self._refresh_hints)
        self._hinted[uri] = by_line
        return [
            lsp.InlayHint(
                position=self._after(line, lines[line]),
                label=" | ".join(dict.fromkeys(each["hint"] for each in by_subject.values())),
                kind=lsp.InlayHintKind.Type,
                padding_left=True,
            )
            for line, by_subject in sorted(by_line.items())
            if within.start.line <= line <= within.end.line
        ]

    def _hover(self, uri: str, line: int) -> lsp.Hover | None:
        by_subject = self._shapes(uri)[1].get(line)
        if not by_subject:
            return None
        text = "\n\n".join("\n".join([f"# {subject}", *each["rows"]]) for subject, each in by_subject.items())
        document = self.client_capabilities.text_document
        if document and document.hover and lsp.MarkupKind.Markdown in (document.hover.content_format or ()):
            return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, f"```python\n{text}\n```"))
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text))

    def _awaits_a_check(self, uri: str) -> bool:
        return self._projects.is_busy or (uri in self._unsaved and not self._shapes(uri)[1])

    @property
    def _can_refresh(self) -> bool:
        workspace = self.client_capabilities.workspace
        return bool(workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support)

    def _refresh_hints(self) -> None:
        if self._can_refresh:
            self.workspace_inlay_hint_refresh(None)


def _file_of(uri: str) -> str | None:
    """None for a buffer that is no file."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return None if path is None else os.path.realpath(path)


def _lines(text: str) -> list[str]:
    """As both Python and the protocol split them, which `splitlines` does not."""
    return re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff").rstrip("\r\n"))
