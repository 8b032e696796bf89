"""The language server, through pygls's client and the real command."""

import asyncio
import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

lsp = pytest.importorskip("lsprotocol.types", reason="the `server` extra is not installed")
LanguageClient = pytest.importorskip("pygls.lsp.client", reason="the `server` extra is not installed").LanguageClient

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="processes are looked up in /proc")

PATIENCE = 90  # seconds, after which a test fails
CONFIG = '[tool.primcheck.models."net.py:{}"]\ninputs = {{ x = "float32[n,4]" }}\n'
FAULTY = """from primcheck import ops
def f(x):
    print("{not a report}")
    y = x[:, :3]  # 😀
    note = "😀"; return x + y
"""
SOUND = FAULTY.replace(":3", ":4")
# It starts a process of its own, and names both in a file.
HANGING = """import os, subprocess, sys, time
def f(x):
    helper = subprocess.Popen(["sleep", "600"])
    with open("writing", "w") as file:
        print(os.getpid(), helper.pid, file=file)
    os.rename("writing", "pids")
    time.sleep(600)
"""


class Editor(LanguageClient):
    def __init__(self, root):
        super().__init__("test", "1")
        self.root, self.file = root, root / "net.py"
        self.uri = self.file.as_uri()
        self.diagnostics, self.logged, self.shown, self.refreshes = {}, [], [], []
        self.feature(lsp.WINDOW_LOG_MESSAGE)(lambda params: self.logged.append(params.message))
        self.feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: self.shown.append(params.message))
        self.feature(lsp.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: self.refreshes.append(params))
        self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.diagnostics.update({params.uri: list(params.diagnostics)})
        )

    def open(self, text):
        self.file.write_text(text, "utf-8")
        self.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(self.uri, "python", 1, text)))

    def type(self, text):
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        document = lsp.VersionedTextDocumentIdentifier(version=2, uri=self.uri)
        self.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def save(self, text):
        self.type(text)
        self.file.write_text(text, "utf-8")
        self.text_document_did_save(lsp.DidSaveTextDocumentParams(lsp.TextDocumentIdentifier(self.uri)))

    async def checked(self, name="f"):
        """The file's diagnostics, once the next check of this subject is over."""
        start = len(self.logged)
        await until(lambda: any(each.startswith(f"checked net.py:{name} ") for each in self.logged[start:]))
        return self.diagnostics.get(self.uri, [])

    async def hints(self):
        everywhere = lsp.Range(lsp.Position(0, 0), lsp.Position(99, 0))
        params = lsp.InlayHintParams(text_document=lsp.TextDocumentIdentifier(self.uri), range=everywhere)
        found = await self.text_document_inlay_hint_async(params)
        return {(each.position.line, each.position.character): each.label for each in found}

    async def hover(self, line):
        params = lsp.HoverParams(lsp.TextDocumentIdentifier(self.uri), lsp.Position(line, 4))
        found = await self.text_document_hover_async(params)
        return found and found.contents.value

    async def hanging(self):
        """The processes of a check of HANGING, once it has got that far."""
        await until((self.root / "pids").exists)
        pids = (self.root / "pids").read_text().split()
        (self.root / "pids").unlink()
        assert all(map(is_running, pids))
        return pids


async def until(is_done):
    async with asyncio.timeout(PATIENCE):
        while not is_done():
            await asyncio.sleep(0.02)


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def units(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.fixture
def session(folder):
    """Runs a script against a server, in a project whose path has a space. Gives the server's exit status."""
    root = folder / "my prøject"
    root.mkdir()
    (root / "pyproject.toml").write_text(CONFIG.format("f"))

    async def run(script, options, can_refresh):
        editor = Editor(root)
        await editor.start_io(sys.executable, "-m", "primcheck", "server", *options)
        process = editor._server
        try:
            hints = lsp.InlayHintWorkspaceClientCapabilities(refresh_support=can_refresh)
            capabilities = lsp.ClientCapabilities(workspace=lsp.WorkspaceClientCapabilities(inlay_hint=hints))
            await editor.initialize_async(lsp.InitializeParams(capabilities, os.getpid(), root_uri=root.as_uri()))
            editor.initialized(lsp.InitializedParams())
            await script(editor)
            if process.returncode is None:
                await editor.shutdown_async(None)
                editor.exit(None)
            return await asyncio.wait_for(process.wait(), PATIENCE)
        finally:
            if process.returncode is None:
                process.kill()
            await editor.stop()

    return lambda script, *options, can_refresh=True: asyncio.run(run(script, options, can_refresh))


def test_a_fault_is_shown_with_its_origins_and_shapes_until_it_is_mended(session):
    lines = FAULTY.splitlines()

    async def script(editor):
        editor.open(FAULTY)
        [fault] = await editor.checked()
        assert (fault.code, fault.severity) == ("broadcast-mismatch", lsp.DiagnosticSeverity.Error)
        end = units(lines[4])
        assert fault.range == lsp.Range(lsp.Position(4, end - len("x + y")), lsp.Position(4, end))
        origins = [(each.location.uri, each.location.range.start.line) for each in fault.related_information]
        assert (editor.uri, 3) in origins
        assert (await editor.hints())[3, units(lines[3])] == "y: float32[n, 3]"
        assert "y: float32[n, 3]" in await editor.hover(3)
        assert await editor.hover(0) is None
        assert any("{not a report}" in each for each in editor.logged)

        editor.refreshes.clear()
        editor.type("\n" + FAULTY)
        assert (await editor.hints(), await editor.hover(3)) == ({}, None)
        assert editor.refreshes

        # Of the same size and time, as after a quick edit, so that cached bytecode would pass for it.
        before = editor.file.stat()
        editor.save(SOUND)
        os.utime(editor.file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert await editor.checked() == []
        assert (await editor.hints())[3, units(lines[3])] == "y: float32[n, 4]"

        editor.save(FAULTY.replace("x + y", "x + y  # primcheck: ignore[broadcast-mismatch]"))
        assert [each.code for each in await editor.checked()] == ["invalid"]

        editor.save(SOUND.replace("y = ", "y = = "))
        [fault] = await editor.checked()
        assert ("SyntaxError" in fault.message, fault.range.start.line) == (True, 3)
        assert await editor.hints() == {}

        (editor.root / "pyproject.toml").write_text("[tool.primcheck]\nstrikt = true\n")
        editor.save(SOUND)
        await until(lambda: editor.shown)
        assert ("strikt" in editor.shown[0], editor.diagnostics[editor.uri]) == (True, [])

    assert session(script) == 0


def test_an_editor_that_cannot_refresh_gets_its_hints_after_the_next_check(session):
    async def script(editor):
        editor.uri = editor.uri.replace("net.py", "n%65t.py")  # editors differ in what they escape
        editor.open("")
        editor.type(SOUND)
        hints = asyncio.create_task(editor.hints())
        assert await editor.hover(3) is None
        editor.save(SOUND)
        assert "y: float32[n, 4]" in (await asyncio.wait_for(hints, PATIENCE)).values()
        assert editor.refreshes == []

    assert session(script, can_refresh=False) == 0


def test_code_that_ends_its_process_is_reported_and_spares_the_other_subjects(session):
    source = """import os, signal, sys
def leaves(x):
    sys.exit(3)
def crashes(x):
    os.write(1, b"last words")
    os.kill(os.getpid(), signal.SIGKILL)
def f(x):
    assert sys.stdin.read() == ""
    return x
"""

    async def script(editor):
        (editor.root / "pyproject.toml").write_text("".join(map(CONFIG.format, ["leaves", "crashes", "f"])))
        editor.open(source)
        left, crashed = await editor.checked()
        assert ("SystemExit" in left.message, left.range.start.line) == (True, 2)
        assert (crashed.code, crashed.range.start.line) == ("check-failed", 3)
        assert "signal 9" in crashed.message
        assert "last words" in crashed.message
        assert "return: float32[n, 4]" in (await editor.hints()).values()
        assert "x: float32[n, 4]" in await editor.hover(1)

    assert session(script) == 0


def test_a_hang_is_stopped_at_the_limit(session):
    async def script(editor):
        editor.open(HANGING)
        [fault] = await editor.checked()
        assert (fault.code, fault.range.start.line) == ("check-failed", 1)
        assert "after 0.5 s" in fault.message

    assert session(script, "--timeout", "0.5") == 0


@pytest.mark.parametrize("ending", ["shutdown", "kill"])
def test_no_process_outlives_a_newer_save_or_the_server(session, ending):
    pids = []

    async def script(editor):
        editor.open(HANGING)
        pids.extend(await editor.hanging())
        if ending == "kill":
            editor._server.kill()
            await editor._server.wait()
            return
        editor.save(HANGING)
        await until(lambda: not any(map(is_running, pids)))
        pids.extend(await editor.hanging())
        assert editor.diagnostics == {}

    assert session(script, "--timeout", "600") == (0 if ending == "shutdown" else -9)
    asyncio.run(until(lambda: not any(map(is_running, pids))))


def test_imports_can_be_refused(session):
    async def script(editor):
        editor.open("open('imported', 'w')\n")
        [fault] = await editor.checked()
        assert "--no-import" in fault.message
        assert not (editor.root / "imported").exists()

    assert session(script, "--no-import") == 0


def test_the_missing_extra_is_named():
    code = "import sys; sys.modules['pygls'] = None; from primcheck.cli import main; sys.exit(main(['server']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, input="", check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "`server` extra" in done.stderr


@pytest.mark.parametrize("limit", ["0", "nan", "soon"])
def test_a_bad_limit_is_refused(primcheck, limit):
    assert primcheck("server --timeout", limit).refuses("seconds")
