import os
import stat
import threading

import pytest

from drm_lights import InputError
from drm_lights.core.files import MEGABYTE, read_bytes, replacing, write_text

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs Unix permissions, links and pipes")


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(tmp_path, mode):
    path, link = tmp_path / "night.json", tmp_path / "latest.json"
    path.touch(), path.chmod(mode), link.symlink_to(path)
    write_text(link, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", mode)
    assert link.is_symlink()


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "report.json")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(pipe, "text")
        assert reader.read() == "text" and pipe.is_fifo()


def test_two_writers_at_once_leave_one_whole_file(tmp_path):
    path = tmp_path / "夜 é" / "night.json"
    with replacing(path) as first, replacing(path) as second:
        first.write_text("first"), second.write_text("second")
    assert [file.read_text() for file in path.parent.iterdir()] == ["first"]


@posix_only
@pytest.mark.parametrize("size", [0, 5000, MEGABYTE, MEGABYTE + 1])
def test_a_pipe_is_read_whole_up_to_the_limit(tmp_path, size):
    os.mkfifo(pipe := tmp_path / "points.csv")
    threading.Thread(target=pipe.write_bytes, args=[b"7" * size]).start()
    if size <= MEGABYTE:
        assert read_bytes(pipe, 1) == b"7" * size
    else:
        with pytest.raises(InputError, match="limit of 1 MB"):
            read_bytes(pipe, 1)
