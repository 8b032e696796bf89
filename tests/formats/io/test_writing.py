import os
import stat

import pytest

from primcheck.formats.io.files import atomic_writer, write_atomically


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (target := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_writer(target) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert target.read_text() == "old"
    assert os.listdir(tmp_path) == ["out"]


def test_replacing_a_file_keeps_its_mode_and_its_links(tmp_path):
    (target := tmp_path / "out").write_text("old")
    target.chmod(0o640)
    (link := tmp_path / "link").symlink_to(target)
    write_atomically(link, "née")
    assert link.is_symlink()
    assert target.read_bytes() == "née".encode()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_failure_names_the_target(tmp_path):
    with pytest.raises(FileNotFoundError) as raised:
        write_atomically(tmp_path / "nowhere" / "out", b"")
    assert raised.value.filename == str(tmp_path / "nowhere" / "out")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, b"data")
    assert os.read(reader, 9) == b"data"
    os.close(reader)
